//! Id counters.
//!
//! Ids are handed out from memory, below a ceiling that is on disk. After a crash a counter starts at
//! its ceiling. The ceiling moves ahead in proportion to the counter, so that a busy table seldom
//! waits for it and a crash cannot use up a small integer type.

use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::Mutex;
use rocksdb::{DB, WriteBatch};
use sinter_catalog::Catalog;
use sinter_types::Result;

use super::instance::{self, Durability};
use super::metadata;
use crate::{CounterId, Counters};

const LEASE_FRACTION: u64 = 8;
const MIN_LEASE: u64 = 8;
const MAX_LEASE: u64 = 1 << 14;

pub struct RocksCounters {
    db: Arc<DB>,
    counters: Mutex<HashMap<CounterId, Counter>>,
}

#[derive(Clone, Copy)]
struct Counter {
    next: u64,
    ceiling: u64,
    /// Of the ceiling.
    durability: Durability,
}

impl Counter {
    const FIRST: Self = Self::at(1);

    const fn at(next: u64) -> Self {
        Self { next, ceiling: next, durability: Durability::Synced }
    }
}

impl RocksCounters {
    /// Removes the counters of tables that no longer exist.
    pub fn load(db: &Arc<DB>, catalog: &Catalog) -> Result<Self> {
        let (mut counters, mut orphans) = (HashMap::default(), WriteBatch::new());
        for (counter, next) in metadata::load_counters(db)? {
            match catalog.table_by_id(counter.0) {
                Some(_) => drop(counters.insert(counter, Counter::at(next))),
                None => metadata::add_counter(counter, None, &mut orphans)?,
            }
        }
        if !orphans.is_empty() {
            instance::write(db, orphans, Durability::WithNextSync)?;
        }
        Ok(Self { db: db.clone(), counters: Mutex::new(counters) })
    }

    /// Lowers every ceiling to its counter, so that a restart skips no id.
    pub fn settle(&self) -> Result<()> {
        let mut batch = WriteBatch::new();
        let mut counters = self.counters.lock();
        for (&id, counter) in counters.iter_mut() {
            *counter = Counter::at(counter.next);
            metadata::add_counter(id, Some(counter.next), &mut batch)?;
        }
        instance::write(&self.db, batch, Durability::Synced)
    }

    /// Moves the counter to `next`, first raising the ceiling if that is needed.
    fn advance(
        &self,
        id: CounterId,
        counter: &mut Counter,
        next: u64,
        durability: Durability,
    ) -> Result<()> {
        let next = next.max(counter.next);
        if next > counter.ceiling || durability > counter.durability {
            let ceiling = next.saturating_add((next / LEASE_FRACTION).clamp(MIN_LEASE, MAX_LEASE));
            self.store_ceiling(id, ceiling, durability)?;
            *counter = Counter { next, ceiling, durability };
        }
        counter.next = next;
        Ok(())
    }

    fn store_ceiling(&self, id: CounterId, ceiling: u64, durability: Durability) -> Result<()> {
        let mut batch = WriteBatch::new();
        metadata::add_counter(id, Some(ceiling), &mut batch)?;
        instance::write(&self.db, batch, durability)
    }
}

impl Counters for RocksCounters {
    fn take(&self, id: CounterId, count: u64, step: u64, offset: u64, max: u64) -> Result<u64> {
        let mut counters = self.counters.lock();
        let counter = counters.entry(id).or_insert(Counter::FIRST);
        let step = step.max(1);
        let first = counter.next.saturating_sub(offset).div_ceil(step).saturating_mul(step);
        let first = first.saturating_add(offset).min(max);
        let last = first.saturating_add(count.saturating_sub(1).saturating_mul(step)).min(max);
        self.advance(id, counter, last.saturating_add(1), Durability::Synced)?;
        Ok(first)
    }

    fn observe(&self, id: CounterId, observed: u64) -> Result<()> {
        let mut counters = self.counters.lock();
        let counter = counters.entry(id).or_insert(Counter::FIRST);
        // The id matters only once its row is committed, and that sync covers this write.
        self.advance(id, counter, observed.saturating_add(1), Durability::WithNextSync)
    }

    fn peek(&self, id: CounterId) -> u64 {
        self.counters.lock().get(&id).unwrap_or(&Counter::FIRST).next
    }

    fn reset(&self, id: CounterId, seen: u64, next: u64) -> Result<()> {
        let mut counters = self.counters.lock();
        if counters.get(&id).unwrap_or(&Counter::FIRST).next != seen {
            return Ok(());
        }
        let counter = Counter::at(next.max(1));
        self.store_ceiling(id, counter.ceiling, counter.durability)?;
        counters.insert(id, counter);
        Ok(())
    }
}
