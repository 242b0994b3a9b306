//! The allocator behind AUTO_INCREMENT columns, hidden row ids and sequences.
//!
//! Ids are handed out from memory, out of a *lease* that the store has made durable. When half of a
//! lease is used, a background thread extends it, so a statement waits for the store only if it is
//! a counter's first, or outruns that thread. A store supplies the [`Leases`], and nothing else.
//!
//! 1. Every id that is handed out lies in a durable lease, and a lease is never granted twice. So a
//!    crash skips the rest of a lease and repeats nothing, whether or not the id reached a row.
//! 2. The store has been told of every observed id, no later than the commit of its row.
//! 3. The counters' lock is held across a sync only to give up a lease, which DDL does.

use std::ops::Range;
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};

use foldhash::HashMap;
use parking_lot::{MappedMutexGuard, Mutex, MutexGuard, RwLock};
use sinter_catalog::{ColumnId, TableId};
use sinter_types::Result;

/// Unless its series has a cache, a lease is in proportion to its counter. None takes more than this
/// fraction of the ids that are left, so that a crash cannot use up a short series.
const LEASE_FRACTION: u64 = 8;
const MIN_LEASE: u64 = 8;
const MAX_LEASE: u64 = 1 << 14;

pub type CounterId = (TableId, ColumnId);

/// The durable side of the counters. Each starts at 1.
pub trait Leases: Send + Sync {
    /// The lowest id that is neither leased nor excluded.
    fn first_free(&self, counter: CounterId) -> u64;

    /// Reserves `wanted` durably. If other nodes have some of it, reserves a later block.
    fn lease(&self, counter: CounterId, wanted: Range<u64>) -> Result<Range<u64>>;

    /// Keeps the ids below `end` from whoever leases after a crash. It is durable with the next
    /// commit at the latest.
    fn exclude(&self, counter: CounterId, end: u64) -> Result<()>;

    /// Durably frees the ids of each counter from the given one on, and none below it.
    fn release(&self, counters: &[(CounterId, u64)]) -> Result<()>;
}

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

    /// The span of `count` ids from `id` on, or of as many as are left.
    fn block(self, id: u64, count: u64) -> Range<u64> {
        let first = self.round_up(id);
        let last = first.saturating_add(count.saturating_sub(1).saturating_mul(self.step));
        first..last.min(self.max).saturating_add(1)
    }

    fn lease_size(self, next: u64) -> u64 {
        let in_proportion = (next / LEASE_FRACTION).clamp(MIN_LEASE, MAX_LEASE);
        let wanted = self.cache.map_or(in_proportion, |cache| cache.saturating_mul(self.step));
        wanted.min(self.max.saturating_sub(next) / LEASE_FRACTION)
    }
}

/// Ids that never repeat, even after a crash. A clean stop skips none.
pub struct Counters {
    shared: Arc<Shared>,
    renewer: Option<(mpsc::Sender<Renewal>, JoinHandle<()>)>,
}

/// A counter, and where its lease should end.
type Renewal = (CounterId, u64);

struct Shared {
    leases: Box<dyn Leases>,
    counters: Mutex<HashMap<CounterId, Counter>>,
    /// Shared while a lease is extended, and held alone while leases are given up.
    leasing: RwLock<()>,
}

struct Counter {
    next: u64,
    /// Above every observed id.
    floor: u64,
    lease_end: u64,
    /// The store needs to hear of no observed id below this.
    excluded_end: u64,
    is_renewing: bool,
}

impl Counter {
    fn at(next: u64) -> Self {
        Self { next, floor: next, lease_end: next, excluded_end: next, is_renewing: false }
    }
}

impl Counters {
    pub fn start(leases: impl Leases + 'static) -> std::io::Result<Self> {
        let (leases, counters, leasing) = (Box::new(leases), Mutex::default(), RwLock::default());
        let shared = Arc::new(Shared { leases, counters, leasing });
        let (sender, renewals) = mpsc::channel();
        let renewing = Arc::clone(&shared);
        let thread = thread::Builder::new().name("id leases".into()).spawn(move || {
            for (id, end) in renewals {
                // A statement meets the same failure once the lease has run out, and reports it.
                let _ = renewing.extend_lease(id, end, |counter| counter.is_renewing);
                renewing.counter(id).is_renewing = false;
            }
        })?;
        Ok(Self { shared, renewer: Some((sender, thread)) })
    }

    /// The span of the next `count` ids of the series. Near its end there are fewer, and then none.
    pub fn take(&self, id: CounterId, count: u64, series: Series) -> Result<Range<u64>> {
        loop {
            let mut counter = self.shared.counter(id);
            let block = series.block(counter.next, count);
            if block.is_empty() {
                return Ok(block);
            }
            let ahead = series.lease_size(block.end);
            let wanted_end = block.end.saturating_add(ahead);
            let Some(left) = counter.lease_end.checked_sub(block.end) else {
                drop(counter);
                self.shared.extend_lease(id, wanted_end, |_| true)?;
                continue;
            };
            counter.next = block.end;
            if left < ahead.div_ceil(2)
                && !counter.is_renewing
                && let Some((renewer, _)) = &self.renewer
            {
                counter.is_renewing = renewer.send((id, wanted_end)).is_ok();
            }
            return Ok(block);
        }
    }

    /// Makes the block that ends at `end` end at `new_end` instead, unless later ids have been
    /// taken. That is how a statement gives back the ids that it did not use.
    pub fn resize(&self, id: CounterId, end: u64, new_end: u64) {
        let mut counter = self.shared.counter(id);
        if counter.next == end {
            counter.next = new_end.max(counter.floor);
        }
    }

    /// Moves the counter past an id that a row holds.
    pub fn observe(&self, id: CounterId, observed: u64) -> Result<()> {
        let (mut counter, above) = (self.shared.counter(id), observed.saturating_add(1));
        if above > counter.excluded_end.max(counter.lease_end) {
            let end = above.saturating_add(Series::ALL.lease_size(above));
            self.shared.leases.exclude(id, end)?;
            counter.excluded_end = end;
        }
        counter.floor = counter.floor.max(above);
        counter.next = counter.next.max(above);
        Ok(())
    }

    /// Durably moves the counter up to `next`. False if it was further on already.
    pub fn advance(&self, id: CounterId, next: u64) -> Result<bool> {
        self.shared.extend_lease(id, next, |_| true)?;
        let mut counter = self.shared.counter(id);
        counter.floor = counter.floor.max(next);
        counter.next = counter.next.max(next);
        Ok(counter.next == next)
    }

    /// The lowest id that is still free.
    pub fn peek(&self, id: CounterId) -> u64 {
        self.shared.counter(id).next
    }

    /// Sets the counter to `next`, unless it has moved since `peek` returned `seen`.
    pub fn reset(&self, id: CounterId, seen: u64, next: u64) -> Result<()> {
        self.release(id, next, |counter| counter.next == seen)
    }

    /// Sets the counter to `next`, wherever it stands.
    pub fn restart(&self, id: CounterId, next: u64) -> Result<()> {
        self.release(id, next, |_| true)
    }

    /// Gives up what is left of every lease, so that a restart skips no id.
    pub(crate) fn close(&self) -> Result<()> {
        let (_alone, mut counters) = (self.shared.leasing.write(), self.shared.counters.lock());
        counters.values_mut().for_each(|counter| *counter = Counter::at(counter.next));
        let free: Vec<_> = counters.iter().map(|(id, counter)| (*id, counter.next)).collect();
        self.shared.leases.release(&free)
    }

    fn release(&self, id: CounterId, next: u64, is_due: impl Fn(&Counter) -> bool) -> Result<()> {
        let (_alone, mut counter) = (self.shared.leasing.write(), self.shared.counter(id));
        if !is_due(&counter) {
            return Ok(());
        }
        // Should the store fail, it may or may not have ended the lease.
        *counter = Counter::at(counter.next);
        self.shared.leases.release(&[(id, next.max(1))])?;
        *counter = Counter::at(next.max(1));
        Ok(())
    }
}

impl Drop for Counters {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.renewer.take() {
            drop(sender);
            let _ = thread.join();
        }
    }
}

impl Shared {
    fn counter(&self, id: CounterId) -> MappedMutexGuard<'_, Counter> {
        MutexGuard::map(self.counters.lock(), |counters| {
            counters.entry(id).or_insert_with(|| Counter::at(self.leases.first_free(id)))
        })
    }

    fn extend_lease(&self, id: CounterId, end: u64, is_due: fn(&Counter) -> bool) -> Result<()> {
        let _leasing = self.leasing.read();
        let wanted = self.counter(id).lease_end..end;
        if wanted.is_empty() || !is_due(&self.counter(id)) {
            return Ok(());
        }
        let granted = self.leases.lease(id, wanted)?;
        let mut counter = self.counter(id);
        if granted.start > counter.lease_end {
            counter.floor = counter.floor.max(granted.start);
            counter.next = counter.next.max(granted.start);
        }
        counter.lease_end = counter.lease_end.max(granted.end);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ID: CounterId = (TableId(1), ColumnId(0));

    /// One ceiling that several nodes lease from. It reports who asks for each lease.
    #[derive(Clone)]
    struct Ceiling(Arc<Mutex<u64>>, mpsc::Sender<thread::ThreadId>);

    impl Leases for Ceiling {
        fn first_free(&self, _: CounterId) -> u64 {
            *self.0.lock()
        }

        fn lease(&self, _: CounterId, wanted: Range<u64>) -> Result<Range<u64>> {
            let mut ceiling = self.0.lock();
            let start = wanted.start.max(*ceiling);
            *ceiling = start + (wanted.end - wanted.start);
            self.1.send(thread::current().id()).unwrap();
            Ok(start..*ceiling)
        }

        fn exclude(&self, _: CounterId, _: u64) -> Result<()> {
            Ok(())
        }

        fn release(&self, _: &[(CounterId, u64)]) -> Result<()> {
            Ok(())
        }
    }

    fn ceiling() -> (Ceiling, mpsc::Receiver<thread::ThreadId>) {
        let (sender, askers) = mpsc::channel();
        (Ceiling(Arc::new(Mutex::new(1)), sender), askers)
    }

    #[test]
    fn only_the_first_lease_is_waited_for() {
        let (ceiling, askers) = ceiling();
        let counters = Counters::start(ceiling).unwrap();
        for id in 1..=1000 {
            assert_eq!(counters.take(ID, 1, Series::ALL).unwrap(), id..id + 1);
            while counters.shared.counter(ID).is_renewing {
                thread::yield_now();
            }
        }
        assert_eq!(askers.try_iter().filter(|asker| *asker == thread::current().id()).count(), 1);
    }

    #[test]
    fn nodes_that_lease_from_one_store_share_no_id() {
        let (ceiling, _askers) = ceiling();
        let nodes = [(); 3].map(|()| Counters::start(ceiling.clone()).unwrap());
        let mut seen = std::collections::HashSet::new();
        for (turn, node) in (0..3000).zip(nodes.iter().cycle()) {
            let count = 1 + turn % 20;
            let block = node.take(ID, count, Series::ALL).unwrap();
            assert_eq!(block.end - block.start, count);
            block.for_each(|id| assert!(seen.insert(id), "{id} twice"));
        }
    }

    #[test]
    fn only_ids_that_nobody_else_has_passed_are_given_back() {
        let (ceiling, _askers) = ceiling();
        let counters = Counters::start(ceiling).unwrap();
        let take = |count| counters.take(ID, count, Series::ALL).unwrap();
        assert_eq!(take(10), 1..11);
        counters.observe(ID, 6).unwrap();
        counters.resize(ID, 11, 3);
        assert_eq!((take(10), take(1)), (7..17, 17..18));
        counters.resize(ID, 17, 8);
        assert_eq!(take(1), 18..19);
    }
}
