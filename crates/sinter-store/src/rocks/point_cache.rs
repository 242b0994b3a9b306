//! The latest values of keys that were lately looked up one at a time, and of rows lately written.
//!
//! A RocksDB lookup visits a filter, an index and a block on each level, even when all are cached.
//! This visits one slot. Each key has one possible slot, and a newcomer takes it over.
//!
//! 1. Only keys of ready indexes get here, and only the `Writer` writes those.
//! 2. A slot's `since` is the generation of the first view after the last write to any of its keys.
//! 3. The writer brings the slots up to date before it publishes a view.
//! 4. So every view at or after `since` has the same value for the slot's keys. Only those views
//!    read the slot or fill it.

use std::hash::BuildHasher;
use std::hint::black_box;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use parking_lot::Mutex;
use smallvec::SmallVec;

use super::mutations::Mutation;

const BUDGET_BYTES_PER_SLOT: usize = 256;
const MAX_SLOTS: usize = 1 << 20;
/// For a larger value, finding it is the lesser part of the work.
const MAX_ENTRY_BYTES: usize = 8 << 10;
/// The allocator's share of an entry.
const ENTRY_OVERHEAD_BYTES: usize = 16;
/// How many entries are fetched from memory together, and how much of each.
pub const WARMED_ENTRIES: usize = 16;
const WARMED_LINES: usize = 3;
const LINE_BYTES: usize = 64;
const LENGTH_BYTES: usize = size_of::<usize>();

pub struct PointCache {
    slots: Box<[Mutex<Slot>]>,
    hasher: foldhash::fast::RandomState,
    free_bytes: AtomicUsize,
}

#[derive(Default)]
struct Slot {
    since: u64,
    /// The key's length, the key and its value.
    entry: Option<Box<[u8]>>,
}

impl PointCache {
    pub fn new(memory_bytes: usize) -> Self {
        let count = (memory_bytes / BUDGET_BYTES_PER_SLOT).clamp(1, MAX_SLOTS);
        let slots: Box<[Mutex<Slot>]> = (0..count).map(|_| Mutex::default()).collect();
        let free_bytes = AtomicUsize::new(memory_bytes.saturating_sub(size_of_val(&*slots)));
        Self { slots, hasher: Default::default(), free_bytes }
    }

    /// Reads the key's value in the view of `generation`, if it is known. The slot is locked meanwhile.
    /// A copy costs less than a reference count, which the cores would have to pass between them.
    pub fn read<T>(&self, key: &[u8], generation: u64, read: impl FnOnce(&[u8]) -> T) -> Option<T> {
        let slot = self.slot(key).lock();
        slot.value_of(key).filter(|_| slot.since <= generation).map(read)
    }

    /// Has the processor wait for the entries of consecutive ids together, and not for each in turn.
    pub fn warm(&self, first_key: &[u8]) {
        let slots = self.slots[self.place(first_key)..].iter().take(WARMED_ENTRIES);
        // Taking a lock waits for every read before it, so all are taken first.
        let slots: SmallVec<[_; WARMED_ENTRIES]> = slots.filter_map(Mutex::try_lock).collect();
        let entries = slots.iter().filter_map(|slot| slot.entry.as_deref());
        let lines = entries.flat_map(|entry| entry.iter().step_by(LINE_BYTES).take(WARMED_LINES));
        black_box(lines.fold(0, |all, byte| all | byte));
    }

    /// Offers the value that the view of `generation` has for the key.
    pub fn fill(&self, key: &[u8], value: &[u8], generation: u64) {
        let mut slot = self.slot(key).lock();
        if slot.since <= generation {
            self.replace(&mut slot, key, Some(value));
        }
    }

    /// Follows one mutation that the view of `generation` will be the first to show.
    pub fn follow(&self, Mutation { key, value, is_row }: Mutation<'_>, generation: u64) {
        let mut slot = self.slot(key).lock();
        slot.since = generation;
        if is_row || slot.value_of(key).is_some() {
            self.replace(&mut slot, key, value);
        }
    }

    /// Follows writes to unknown keys. Unless they `replace_values`, they only add keys.
    pub fn follow_load(&self, replace_values: bool, generation: u64) {
        for slot in &self.slots {
            let mut slot = slot.lock();
            slot.since = generation;
            if replace_values {
                self.replace(&mut slot, &[], None);
            }
        }
    }

    fn replace(&self, slot: &mut Slot, key: &[u8], value: Option<&[u8]>) {
        if let Some(old) = slot.entry.take() {
            self.free_bytes.fetch_add(old.len() + ENTRY_OVERHEAD_BYTES, Relaxed);
        }
        let reserve = |bytes: usize| {
            let take = |free: usize| free.checked_sub(bytes + ENTRY_OVERHEAD_BYTES);
            bytes <= MAX_ENTRY_BYTES && self.free_bytes.fetch_update(Relaxed, Relaxed, take).is_ok()
        };
        let kept = value.filter(|value| reserve(LENGTH_BYTES + key.len() + value.len()));
        slot.entry = kept.map(|value| [&key.len().to_le_bytes(), key, value].concat().into());
    }

    fn slot(&self, key: &[u8]) -> &Mutex<Slot> {
        &self.slots[self.place(key)]
    }

    /// Consecutive ids get consecutive slots. So they do not displace one another, and busy rows,
    /// which tend to be neighbours, share the processor's caches.
    fn place(&self, key: &[u8]) -> usize {
        let (start, end) = key.split_at(key.len().saturating_sub(3));
        // A key holds an integer doubled.
        let offset = end.iter().fold(0, |high, &byte| high << 8 | usize::from(byte)) / 2;
        let run = self.hasher.hash_one(start) as usize;
        run.wrapping_add(offset) % self.slots.len()
    }
}

impl Slot {
    fn value_of(&self, key: &[u8]) -> Option<&[u8]> {
        self.entry.as_ref()?.strip_prefix(&key.len().to_le_bytes())?.strip_prefix(key)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use rand::prelude::*;

    use super::*;

    #[test]
    fn every_view_gets_its_own_value_or_none() {
        let mut random = StdRng::seed_from_u64(1);
        let budget = 4 * BUDGET_BYTES_PER_SLOT;
        let cache = PointCache::new(budget);
        let mut views = vec![HashMap::<[u8; 1], Vec<u8>>::new()];
        let mut hits = 0;
        for _ in 0..5000 {
            let key = [random.random_range(0..12)];
            if random.random_ratio(1, 8) {
                let value = vec![random.random(); random.random_range(0..budget / 2)];
                let value = random.random_ratio(3, 4).then_some(value);
                let mut next = views[views.len() - 1].clone();
                next.remove(&key);
                next.extend(value.clone().map(|value| (key, value)));
                let is_row = value.is_some() && random.random();
                let mutation = Mutation { key: &key, value: value.as_deref(), is_row };
                cache.follow(mutation, views.len() as u64);
                views.push(next);
                continue;
            }
            let generation = (views.len() - 1).saturating_sub(random.random_range(0..3));
            match (cache.read(&key, generation as u64, <[u8]>::to_vec), views[generation].get(&key))
            {
                (Some(cached), stored) => {
                    assert_eq!(Some(&*cached), stored.map(Vec::as_slice));
                    hits += 1;
                }
                (None, Some(stored)) => cache.fill(&key, stored, generation as u64),
                (None, None) => {}
            }
            let held =
                cache.slots.iter().filter_map(|slot| Some(slot.lock().entry.as_ref()?.len()));
            assert!(held.sum::<usize>() <= budget);
        }
        assert!(hits > 300, "{hits} hits");
    }
}
