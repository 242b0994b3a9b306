//! The allocator behind AUTO_INCREMENT columns, hidden row ids and sequences.
//!
//! Ids are handed out from memory, out of a *lease* that the store has made durable. When half of a
//! lease is used, a background thread extends it, so a statement waits for the store only if it is
//! a counter's first, or outruns that thread. A store supplies the [`Leases`], and nothing else.
//!
//! 1. Every id that is handed out lies in a durable lease, and a lease is never granted twice. So a
//!    crash skips the rest of a lease and repeats nothing, whether or not the id reached a row.
//! 2. The store has been told of every observed id, no later than the commit of its row.
//! 3. No lock is held across a call of the store. The threads that need one for the same counter take
//!    *turns*, so that a node's leases join up unless another node's lies between.

mod counter;
mod leases;

use std::ops::Range;
use std::sync::{Arc, OnceLock, mpsc};
use std::thread::{self, JoinHandle};

use foldhash::HashMap;
use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};
use sinter_catalog::TableId;
use sinter_types::Result;

use self::counter::Counter;
pub use self::counter::Series;
pub use self::leases::{CounterId, Leases, Shift, Wish};

/// Ids that never repeat, even after a crash. A clean stop skips none.
pub struct Counters {
    shared: Arc<Shared>,
    renewer: OnceLock<(mpsc::Sender<Renewal>, JoinHandle<()>)>,
}

type Renewal = (CounterId, Series);

struct Shared {
    leases: Box<dyn Leases>,
    slots: Mutex<HashMap<CounterId, Slot>>,
}

#[derive(Default)]
struct Slot {
    counter: Counter,
    /// A thread has its turn.
    is_busy: bool,
    suspensions: usize,
}

/// The right to call the store for a counter.
struct Turn<'a>(&'a Shared, CounterId);

/// While it lasts, this node has no lease of the counter, and whoever needs one waits.
pub struct Suspension(Arc<Shared>, CounterId);

impl Counters {
    /// Until [`start_renewing`](Self::start_renewing), each lease is waited for.
    pub fn new(leases: impl Leases + 'static) -> Self {
        let shared = Arc::new(Shared { leases: Box::new(leases), slots: Mutex::default() });
        Self { shared, renewer: OnceLock::new() }
    }

    pub fn start_renewing(&self) -> std::io::Result<()> {
        let (shared, (sender, renewals)) = (Arc::clone(&self.shared), mpsc::channel());
        let thread = thread::Builder::new().name("id leases".into()).spawn(move || {
            for (id, series) in renewals {
                // A statement meets the same failure once the lease has run out, and reports it.
                let _ = shared.await_turn(id).renew(series);
            }
        })?;
        self.renewer.get_or_init(|| (sender, thread));
        Ok(())
    }

    /// The span of the next `count` ids of the series. Near its end there are fewer, and then none.
    pub fn take(&self, id: CounterId, count: u64, series: Series) -> Result<Range<u64>> {
        loop {
            let mut counter = self.shared.counter(id);
            let Some(block) = counter.leased_block(count, series) else {
                drop(counter);
                self.shared.try_turn(id).map_or(Ok(()), |turn| turn.provide(count, series))?;
                continue;
            };
            if !block.is_empty() {
                counter.next = block.end;
                if !counter.is_renewing
                    && counter.is_running_low(series)
                    && let Some((renewer, _)) = self.renewer.get()
                {
                    counter.is_renewing = renewer.send((id, series)).is_ok();
                }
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

    /// Moves the counter past an id that a row holds. Other nodes first use up their leases.
    pub fn observe(&self, id: CounterId, observed: u64) -> Result<()> {
        let above = observed.saturating_add(1);
        loop {
            let mut counter = self.shared.counter(id);
            if above <= counter.known_end() {
                counter.pass(above);
                return Ok(());
            }
            drop(counter);
            self.shared.try_turn(id).map_or(Ok(()), |turn| turn.exclude(above))?;
        }
    }

    /// Above all ids that are taken. If this node has the last lease, it is the next id here.
    pub fn peek(&self, id: CounterId) -> u64 {
        let _turn = self.shared.await_turn(id);
        let (free, counter) = (self.shared.leases.first_free(id), self.shared.counter(id));
        counter.next.max(if free > counter.known_end() { free } else { counter.spare.start })
    }

    /// Moves the counter durably, for every node. Returns its next id before that.
    pub fn shift(&self, id: CounterId, shift: Shift) -> Result<u64> {
        let _suspension = self.suspend(id);
        self.shared.leases.shift(id, shift)
    }

    pub fn suspend(&self, id: CounterId) -> Suspension {
        self.shared.slot(id).suspensions += 1;
        // A lease that the store does not take back leaves a gap, as in a crash.
        let _ = self.shared.await_turn(id).release();
        Suspension(Arc::clone(&self.shared), id)
    }

    /// Drops what it holds for tables that are gone. `exists` must go by the latest catalog.
    pub fn forget_dropped(&self, exists: impl Fn(TableId) -> bool) {
        let mut slots = self.shared.slots.lock();
        let gone =
            slots.extract_if(|id, slot| !slot.is_busy && slot.suspensions == 0 && !exists(id.0));
        // One that has never counted may be of a table that is about to be created.
        let used: Vec<_> = gone.filter(|(_, slot)| slot.counter.is_loaded()).collect();
        drop(slots);
        used.into_iter().for_each(|(id, _)| self.shared.leases.forget(id));
    }

    /// Gives up every lease, even if it fails, so that a restart skips no id.
    pub fn release_all(&self) -> Result<()> {
        let mut ids: Vec<_> = self.shared.slots.lock().keys().copied().collect();
        ids.sort_unstable();
        ids.into_iter().map(|id| self.shared.await_turn(id).release()).fold(Ok(()), Result::and)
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

impl Drop for Suspension {
    fn drop(&mut self) {
        self.0.slot(self.1).suspensions -= 1;
    }
}

impl Shared {
    fn slot(&self, id: CounterId) -> MappedMutexGuard<'_, Slot> {
        MutexGuard::map(self.slots.lock(), |slots| slots.entry(id).or_default())
    }

    fn counter(&self, id: CounterId) -> MappedMutexGuard<'_, Counter> {
        MappedMutexGuard::map(self.slot(id), |slot| &mut slot.counter)
    }

    /// A turn in which to lease, with the counter loaded. If there is none now, it pauses.
    fn try_turn(&self, id: CounterId) -> Option<Turn<'_>> {
        let turn = self.turn_if(id, |slot| slot.suspensions == 0)?;
        if !self.counter(id).is_loaded() {
            let free = self.leases.first_free(id);
            *self.counter(id) = Counter::at(free);
        }
        Some(turn)
    }

    fn await_turn(&self, id: CounterId) -> Turn<'_> {
        loop {
            if let Some(turn) = self.turn_if(id, |_| true) {
                return turn;
            }
        }
    }

    fn turn_if(&self, id: CounterId, is_allowed: fn(&Slot) -> bool) -> Option<Turn<'_>> {
        let mut slot = self.slot(id);
        if slot.is_busy || !is_allowed(&slot) {
            drop(slot);
            self.leases.pause();
            return None;
        }
        slot.is_busy = true;
        Some(Turn(self, id))
    }
}

impl Turn<'_> {
    fn counter(&self) -> MappedMutexGuard<'_, Counter> {
        self.0.counter(self.1)
    }

    fn provide(self, count: u64, series: Series) -> Result<()> {
        if self.counter().leased_block(count, series).is_some() {
            return Ok(());
        }
        let lease = self.lease(count.max(1), series)?;
        if lease.is_empty() {
            // Other nodes have the rest of the series.
            self.counter().pass(lease.start);
        }
        Ok(())
    }

    fn renew(self, series: Series) -> Result<()> {
        let is_due = self.counter().is_running_low(series);
        let outcome =
            if is_due && self.counter().is_renewing { self.lease(0, series) } else { Ok(0..0) };
        self.counter().is_renewing = false;
        outcome.map(drop)
    }

    fn lease(&self, count: u64, series: Series) -> Result<Range<u64>> {
        let before = self.counter().clone();
        let wish = |free| before.wish(free, count, series);
        let lease = self.0.leases.lease(self.1, before.lease_end, &wish)?;
        self.counter().add_lease(lease.clone());
        Ok(lease)
    }

    fn exclude(self, above: u64) -> Result<()> {
        if above <= self.counter().known_end() {
            return Ok(());
        }
        let end = Series::ALL.lease_end(above);
        let lease = self.0.leases.exclude(self.1, above..end)?;
        let mut counter = self.counter();
        counter.excluded_end = end.min(lease.end).max(above);
        counter.add_lease(lease);
        Ok(())
    }

    fn release(self) -> Result<()> {
        let counter = std::mem::take(&mut *self.counter());
        if counter.is_loaded() {
            self.0.leases.release(self.1, counter.into_unused())
        } else {
            Ok(())
        }
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.0.slot(self.1).is_busy = false;
    }
}

#[cfg(test)]
mod tests;
