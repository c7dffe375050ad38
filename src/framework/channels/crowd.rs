//! How many waits are in progress at once. Each takes one of the CLI's `-parallelism` slots.
//!
//! - Written by every wait, as it starts and ends.
//! - Read by a wait that has timed out, to say whether it may have starved what it waited for.
//! - Missing are the waits of other aliases of the provider. The advice is then to wait longer.

use std::collections::BTreeMap;

use crate::framework::Context;

/// The waits in progress, each with the most that have been in progress during it.
#[derive(Default)]
pub struct Crowd {
    peaks: BTreeMap<u64, usize>,
    next_seat: u64,
}

/// One wait's place in the crowd, until it is dropped.
pub struct Seat<'a> {
    number: u64,
    context: &'a Context,
}

impl<'a> Seat<'a> {
    pub fn take(context: &'a Context) -> Self {
        let crowd = &mut context.channels().crowd;
        crowd.next_seat += 1;
        crowd.peaks.insert(crowd.next_seat, 0);
        let size = crowd.peaks.len();
        crowd.peaks.values_mut().for_each(|peak| *peak = size.max(*peak));
        Self { number: crowd.next_seat, context }
    }

    pub fn largest_crowd(&self) -> usize {
        self.context.channels().crowd.peaks.get(&self.number).copied().unwrap_or_default()
    }
}

impl Drop for Seat<'_> {
    fn drop(&mut self) {
        self.context.channels().crowd.peaks.remove(&self.number);
    }
}
