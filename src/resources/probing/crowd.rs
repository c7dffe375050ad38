//! How many gates and guards wait at once. Each takes one of the CLI's `-parallelism` slots.

use std::collections::BTreeMap;

use crate::resources::Context;

/// The waits in progress, each with the most that have been in progress during it.
#[derive(Clone, Default)]
struct Crowd {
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
        let number = context.shared(|crowd: &mut Crowd| {
            crowd.next_seat += 1;
            crowd.peaks.insert(crowd.next_seat, 0);
            let size = crowd.peaks.len();
            crowd.peaks.values_mut().for_each(|peak| *peak = size.max(*peak));
            crowd.next_seat
        });
        Self { number, context }
    }

    pub fn largest_crowd(&self) -> usize {
        self.context
            .shared(|crowd: &mut Crowd| crowd.peaks.get(&self.number).copied().unwrap_or_default())
    }
}

impl Drop for Seat<'_> {
    fn drop(&mut self) {
        self.context.shared(|crowd: &mut Crowd| crowd.peaks.remove(&self.number));
    }
}
