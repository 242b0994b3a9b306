//! The latest values of keys that were lately looked up one at a time.
//!
//! A RocksDB lookup visits a filter, an index and a block on each level, even when all are cached.
//! This visits one slot. Each key has one possible slot, and a newcomer takes it over.
//!
//! 1. A slot's `since` is the position of the last commit that wrote any key of that slot.
//! 2. The writer brings the slots up to date before it publishes a view.
//! 3. So every view at or after `since` has the same value for the slot's keys. Only those views
//!    read the slot or fill it.
//! 4. A schema change writes entries without a commit, so a value serves one catalog version only.

use std::hash::BuildHasher;
use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use parking_lot::Mutex;

const BUDGET_BYTES_PER_SLOT: usize = 384;
const MAX_SLOTS: usize = 1 << 20;
/// For a larger value, finding it is the lesser part of the work.
const MAX_ENTRY_BYTES: usize = 8 << 10;

pub struct PointCache {
    slots: Box<[Mutex<Slot>]>,
    hasher: foldhash::fast::RandomState,
    free_bytes: AtomicUsize,
}

#[derive(Default)]
struct Slot {
    since: u64,
    entry: Option<CachedValue>,
}

#[derive(Clone)]
pub struct CachedValue {
    /// The key, then the value.
    bytes: Arc<[u8]>,
    key_length: usize,
    catalog_version: u64,
}

/// Names a view.
#[derive(Clone, Copy)]
pub struct Moment {
    pub position: u64,
    pub catalog_version: u64,
}

impl PointCache {
    pub fn new(memory_bytes: usize) -> Self {
        let count = (memory_bytes / BUDGET_BYTES_PER_SLOT).clamp(1, MAX_SLOTS);
        let slots: Box<[Mutex<Slot>]> = (0..count).map(|_| Mutex::default()).collect();
        let free_bytes = AtomicUsize::new(memory_bytes.saturating_sub(size_of_val(&*slots)));
        Self { slots, hasher: Default::default(), free_bytes }
    }

    /// The key's value in the view at `moment`, if it is known.
    pub fn get(&self, key: &[u8], moment: Moment) -> Option<CachedValue> {
        let slot = self.slot(key).lock();
        let entry = slot.entry.as_ref().filter(|_| slot.since <= moment.position)?;
        (entry.catalog_version == moment.catalog_version && entry.key() == key)
            .then(|| entry.clone())
    }

    /// Offers the value that the view at `moment` has for the key.
    pub fn fill(&self, key: &[u8], value: &[u8], moment: Moment) {
        let mut slot = self.slot(key).lock();
        if slot.since <= moment.position {
            self.replace(&mut slot, key, Some(value), moment);
        }
    }

    /// Follows a put, or without a value a delete, of the commits that end at `moment`.
    pub fn follow(&self, key: &[u8], value: Option<&[u8]>, moment: Moment) {
        let mut slot = self.slot(key).lock();
        slot.since = moment.position;
        if slot.entry.as_ref().is_some_and(|entry| entry.key() == key) {
            self.replace(&mut slot, key, value, moment);
        }
    }

    fn replace(&self, slot: &mut Slot, key: &[u8], value: Option<&[u8]>, moment: Moment) {
        let freed = slot.entry.take().map_or(0, |old| old.bytes.len());
        let wanted =
            value.map(|value| key.len() + value.len()).filter(|bytes| *bytes <= MAX_ENTRY_BYTES);
        let mut fits = false;
        let _ = self.free_bytes.fetch_update(Relaxed, Relaxed, |free| {
            let left = wanted.and_then(|wanted| (free + freed).checked_sub(wanted));
            fits = left.is_some();
            Some(left.unwrap_or(free + freed))
        });
        slot.entry = value.filter(|_| fits).map(|value| CachedValue {
            bytes: [key, value].concat().into(),
            key_length: key.len(),
            catalog_version: moment.catalog_version,
        });
    }

    /// Busy rows tend to have neighbouring ids. They get neighbouring slots, which share the
    /// processor's caches. A key holds an integer doubled, so consecutive ones end two apart.
    fn slot(&self, key: &[u8]) -> &Mutex<Slot> {
        let (last, start) = key.split_last().unwrap_or((&0, key));
        let run = self.hasher.hash_one(start) as usize;
        &self.slots[run.wrapping_add(usize::from(last / 2)) % self.slots.len()]
    }
}

impl CachedValue {
    fn key(&self) -> &[u8] {
        &self.bytes[..self.key_length]
    }
}

impl Deref for CachedValue {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes[self.key_length..]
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
        let at = |position: usize| Moment { position: position as u64, catalog_version: 1 };
        let mut hits = 0;
        for _ in 0..5000 {
            let key = [random.random_range(0..8)];
            if random.random_ratio(1, 8) {
                let value = vec![random.random(); random.random_range(0..budget / 2)];
                let value = random.random_ratio(3, 4).then_some(value);
                let mut next = views[views.len() - 1].clone();
                next.remove(&key);
                next.extend(value.clone().map(|value| (key, value)));
                cache.follow(&key, value.as_deref(), at(views.len()));
                views.push(next);
                continue;
            }
            let position = (views.len() - 1).saturating_sub(random.random_range(0..3));
            match (cache.get(&key, at(position)), views[position].get(&key)) {
                (Some(cached), stored) => {
                    assert_eq!(Some(&*cached), stored.map(Vec::as_slice));
                    hits += 1;
                }
                (None, Some(stored)) => cache.fill(&key, stored, at(position)),
                (None, None) => {}
            }
            let held =
                cache.slots.iter().filter_map(|slot| Some(slot.lock().entry.as_ref()?.bytes.len()));
            assert!(held.sum::<usize>() <= budget);
        }
        assert!(hits > 500, "{hits} hits");
    }
}
