//! Histories in which one thing goes wrong and then another, with what must come of each.
