//! Paths into the JSON that a probe reads.
