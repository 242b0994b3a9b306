//! Leases of ids. With one node, a counter's lease is a ceiling, where it starts after a crash.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use foldhash::HashMap;
use parking_lot::Mutex;
use rocksdb::{DB, WriteBatch};
use sinter_catalog::Catalog;
use sinter_types::Result;

use super::instance::{self, Durability};
use super::metadata;
use crate::{CounterId, Leases, Shift, Wish, errors};

/// A small part of a sync.
const PAUSE: Duration = Duration::from_micros(20);

pub struct Ceilings {
    db: Arc<DB>,
    /// Held during each write, so that the last one has the highest ceiling.
    written: Mutex<HashMap<CounterId, u64>>,
}

impl Ceilings {
    /// Removes the counters of tables that no longer exist.
    pub fn load(db: &Arc<DB>, catalog: &Catalog) -> Result<Self> {
        let (mut written, mut orphans) = (HashMap::default(), WriteBatch::new());
        for (counter, ceiling) in metadata::load_counters(db)? {
            match catalog.keepers(counter.0).next() {
                Some(_) => drop(written.insert(counter, ceiling)),
                None => metadata::add_counter(counter, None, &mut orphans)?,
            }
        }
        if !orphans.is_empty() {
            instance::write(db, orphans, Durability::WithNextSync)?;
        }
        Ok(Self { db: db.clone(), written: Mutex::new(written) })
    }

    /// Returns the ceiling before.
    fn change(&self, counter: CounterId, shift: Shift) -> Result<u64> {
        let mut written = self.written.lock();
        let before = written.get(&counter).copied().unwrap_or(1);
        let ceiling = shift.apply(before);
        if ceiling != before {
            let mut batch = WriteBatch::new();
            metadata::add_counter(counter, Some(ceiling), &mut batch)?;
            instance::write(&self.db, batch, Durability::WithNextSync)?;
            written.insert(counter, ceiling);
        }
        Ok(before)
    }
}

impl Leases for Ceilings {
    fn first_free(&self, counter: CounterId) -> u64 {
        self.written.lock().get(&counter).copied().unwrap_or(1)
    }

    fn lease(
        &self,
        counter: CounterId,
        from: u64,
        wish: &dyn Fn(u64) -> Wish,
    ) -> Result<Range<u64>> {
        let ids = wish(from).ids;
        self.shift(counter, Shift::UpTo(ids.end)).map(|_| ids)
    }

    fn exclude(&self, counter: CounterId, spare: Range<u64>) -> Result<Range<u64>> {
        self.change(counter, Shift::UpTo(spare.end)).map(|_| spare.end..spare.end)
    }

    fn release(&self, counter: CounterId, unused: Range<u64>) -> Result<()> {
        self.change(counter, Shift::To(unused.start)).map(drop)
    }

    fn shift(&self, counter: CounterId, shift: Shift) -> Result<u64> {
        let before = self.change(counter, shift)?;
        self.db.flush_wal(true).map(|()| before).map_err(errors::storage)
    }

    fn forget(&self, counter: CounterId) {
        self.written.lock().remove(&counter);
        let mut batch = WriteBatch::new();
        let _removed_at_the_next_start_otherwise = metadata::add_counter(counter, None, &mut batch)
            .and_then(|()| instance::write(&self.db, batch, Durability::WithNextSync));
    }

    fn pause(&self) {
        std::thread::sleep(PAUSE);
    }
}
