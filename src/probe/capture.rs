//! `capture`: the values that a probe hands on.
