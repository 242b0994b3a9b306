//! What a node remembers of one counter, and how much it leases.

use std::ops::Range;

use super::Wish;

/// Unless its series has a cache, a lease is in proportion to its counter. None takes more than this
/// fraction of the ids that are left, so that a crash cannot use up a short series.
const LEASE_FRACTION: u64 = 8;
const MIN_LEASE: u64 = 8;
const MAX_LEASE: u64 = 1 << 14;

/// The ids `offset + n * step`, up to `max`.
#[derive(Clone, Copy, Debug)]
pub struct Series {
    pub offset: u64,
    pub step: u64,
    pub max: u64,
    /// How many of them to lease ahead of need.
    pub cache: Option<u64>,
}

impl Series {
    pub const ALL: Self = Self { offset: 1, step: 1, max: u64::MAX, cache: None };

    /// Its first id at or above `id`, which may be past `max`.
    pub fn round_up(self, id: u64) -> u64 {
        let step = self.step.max(1);
        let steps = id.saturating_sub(self.offset).div_ceil(step);
        steps.saturating_mul(step).saturating_add(self.offset)
    }

    /// Where a lease should end that is used as far as `next`.
    pub(super) fn lease_end(self, next: u64) -> u64 {
        let in_proportion = (next / LEASE_FRACTION).clamp(MIN_LEASE, MAX_LEASE);
        let wanted = self.cache.map_or(in_proportion, |cache| cache.saturating_mul(self.step));
        next + wanted.min(self.max.saturating_sub(next) / LEASE_FRACTION)
    }

    /// The span of `count` ids from `id` on, or of as many as are left.
    fn block(self, id: u64, count: u64) -> Range<u64> {
        let first = self.round_up(id);
        let last = first.saturating_add(count.saturating_sub(1).saturating_mul(self.step));
        first..last.min(self.max).saturating_add(1)
    }
}

/// The default knows nothing, and has no id to give.
#[derive(Clone, Default)]
pub struct Counter {
    pub next: u64,
    /// Above every observed id, and every id between this node's leases.
    pub floor: u64,
    pub lease_end: u64,
    /// The next lease, if it does not join the present one.
    pub spare: Range<u64>,
    /// The store needs to hear of no observed id below this.
    pub excluded_end: u64,
    pub is_renewing: bool,
}

impl Counter {
    pub fn at(next: u64) -> Self {
        Self { next, floor: next, lease_end: next, excluded_end: next, ..Self::default() }
    }

    pub fn is_loaded(&self) -> bool {
        self.next > 0
    }

    /// Whoever has told the store of an id from here on is another node.
    pub fn known_end(&self) -> u64 {
        self.lease_end.max(self.spare.end).max(self.excluded_end)
    }

    /// The span of the next `count` ids, if the leases hold them.
    pub fn leased_block(&mut self, count: u64, series: Series) -> Option<Range<u64>> {
        loop {
            let block = series.block(self.next, count);
            if block.is_empty() || block.end <= self.lease_end {
                return Some(block);
            }
            self.move_to_spare()?;
        }
    }

    pub fn is_running_low(&self, series: Series) -> bool {
        let ahead = series.lease_end(self.next) - self.next;
        self.lease_end.saturating_sub(self.next) < ahead.div_ceil(2) && self.spare.is_empty()
    }

    /// The lease for `count` ids in a row, if those from `free` on can be had.
    pub fn wish(&self, free: u64, count: u64, series: Series) -> Wish {
        let next = if free > self.lease_end { self.next.max(free) } else { self.next };
        let needed = if count == 0 { next..next } else { series.block(next, count) };
        let end = series.lease_end(needed.end);
        Wish { ids: free.max(needed.start)..end, needed_end: needed.end }
    }

    pub fn add_lease(&mut self, lease: Range<u64>) {
        match lease.start == self.lease_end && self.spare.is_empty() {
            _ if lease.is_empty() => {}
            true => self.lease_end = lease.end,
            false => self.spare = lease,
        }
    }

    pub fn pass(&mut self, end: u64) {
        self.floor = self.floor.max(end);
        self.next = self.next.max(end);
    }

    /// What is left of the last lease.
    pub fn into_unused(mut self) -> Range<u64> {
        self.move_to_spare();
        self.next..self.lease_end
    }

    fn move_to_spare(&mut self) -> Option<()> {
        let spare = Some(std::mem::take(&mut self.spare)).filter(|spare| !spare.is_empty())?;
        self.pass(spare.start);
        self.lease_end = spare.end;
        Some(())
    }
}
