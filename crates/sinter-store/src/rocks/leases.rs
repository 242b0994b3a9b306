//! Leases of ids. With one node, a counter's lease is a ceiling, where it starts after a crash.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::Mutex;
use rocksdb::{DB, WriteBatch};
use sinter_catalog::Catalog;
use sinter_types::Result;

use super::instance::{self, Durability};
use super::metadata;
use crate::{CounterId, Leases, errors};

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

    fn write(&self, ceilings: &[(CounterId, u64)]) -> Result<()> {
        let mut batch = WriteBatch::new();
        for &(counter, ceiling) in ceilings {
            metadata::add_counter(counter, Some(ceiling), &mut batch)?;
        }
        instance::write(&self.db, batch, Durability::WithNextSync)
    }

    fn sync(&self) -> Result<()> {
        self.db.flush_wal(true).map_err(errors::storage)
    }
}

impl Leases for Ceilings {
    fn first_free(&self, counter: CounterId) -> u64 {
        self.written.lock().get(&counter).copied().unwrap_or(1)
    }

    fn lease(&self, counter: CounterId, wanted: Range<u64>) -> Result<Range<u64>> {
        self.exclude(counter, wanted.end)?;
        self.sync().map(|()| wanted)
    }

    fn exclude(&self, counter: CounterId, end: u64) -> Result<()> {
        let mut written = self.written.lock();
        if written.get(&counter).is_none_or(|ceiling| *ceiling < end) {
            self.write(&[(counter, end)])?;
            written.insert(counter, end);
        }
        Ok(())
    }

    fn release(&self, counters: &[(CounterId, u64)]) -> Result<()> {
        let mut written = self.written.lock();
        self.write(counters)?;
        written.extend(counters.iter().copied());
        self.sync()
    }
}
