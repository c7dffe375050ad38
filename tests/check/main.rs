//! `terraform-provider-trigger check`: its rule on made-up plans, its command line, and its advice
//! under a real CLI. `tests/losses` holds it against real systems.

#![allow(clippy::expect_used, clippy::indexing_slicing, clippy::panic, clippy::unwrap_used)]

mod advice;
mod clouds;
mod command;
mod counts;
mod following;
mod input;
mod made_up;
mod rule;
mod wiring;
