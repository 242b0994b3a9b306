//! ASYNC indexes on RocksDB.
//!
//! Their entries lie where an ordinary index's would, with empty values. Nothing is synced: the
//! write-ahead log keeps entries and marks in order. A reader takes both from its own snapshot, so
//! the index is never ahead of it, however old it is.

use std::time::Duration;

use foldhash::HashSet;
use parking_lot::Mutex;
use rocksdb::{DB, WriteBatch};
use sinter_catalog::IndexId;
use sinter_types::{Interrupt, Result, Uuid};

use super::instance::{self, Durability};
use super::metadata::{self, MARK};
use super::view::View;
use super::writer::Overwrite;
use super::{RocksStore, reclaim};
use crate::fed::{EntryPage, EntryView, FedIndex, Fill, Mark, Sink, net_entries};
use crate::format::json;
use crate::format::keys::{self, Key};
use crate::{KeyRange, errors};

/// The indexes that somebody is writing.
#[derive(Default)]
pub struct Writers(Mutex<HashSet<IndexId>>);

impl Writers {
    fn alone(&self, index: IndexId, write: impl FnOnce() -> Result<()>) -> Result<()> {
        if !self.0.lock().insert(index) {
            return Err(errors::mark_moved());
        }
        let outcome = write();
        self.0.lock().remove(&index);
        outcome
    }
}

impl Sink for RocksStore {
    fn name(&self) -> &'static str {
        "store"
    }

    fn is_shared(&self) -> bool {
        true
    }

    fn interval(&self) -> Duration {
        Duration::from_millis(50)
    }

    fn opening_cost(&self) -> f64 {
        20.0
    }

    fn mark(&self, index: &FedIndex) -> Result<Option<Mark>> {
        let stored = self.db.get_pinned(mark_key(index.index.id)).map_err(errors::storage)?;
        Ok(stored.and_then(|it| json::read("mark", it).ok()))
    }

    fn create(&self, index: &FedIndex, mark: &Mark) -> Result<()> {
        let id = index.index.id;
        self.async_writers.alone(id, || self.clear(id).and_then(|()| self.set_mark(id, mark)))
    }

    fn advance(&self, index: &FedIndex, from: &Mark, reach: u64, fill: &mut Fill) -> Result<()> {
        let id = index.index.id;
        self.async_writers.alone(id, || {
            if self.mark(index)?.as_ref() != Some(from) {
                return Err(errors::mark_moved());
            }
            let interim = metadata::to_json(&from.reaching(reach))?;
            let next = fill(&mut |changes| {
                let mut batch = WriteBatch::new();
                batch.put(mark_key(id), &interim);
                for (key, is_there) in net_entries(changes) {
                    if is_there { batch.put(key, []) } else { batch.delete(key) }
                }
                instance::yield_to_compaction(&self.db, &Interrupt::default())?;
                instance::write(&self.db, batch, Durability::WithNextSync)
            })?;
            self.set_mark(id, &next)
        })
    }

    fn retain(&self, _: Uuid, is_wanted: &dyn Fn(IndexId) -> bool) -> Result<()> {
        let held = metadata::load(&self.db, MARK, |id, _| Ok(keys::index_of(id)))?;
        let mut unwanted = held.into_iter().flatten().filter(|id| !is_wanted(*id));
        unwanted.try_for_each(|id| {
            self.async_writers.alone(id, || self.clear(id))?;
            self.reclaimer.discard(id, self.writer.catalog().version());
            Ok(())
        })
    }

    fn bytes(&self, index: &FedIndex) -> Result<Option<u64>> {
        Ok(Some(reclaim::file_bytes(&self.db, &KeyRange::whole(index.index.id))))
    }
}

impl RocksStore {
    fn clear(&self, index: IndexId) -> Result<()> {
        // Every read pays for a deleted range, until it is compacted away.
        if self.db.get_pinned(mark_key(index)).map_err(errors::storage)?.is_none() {
            return Ok(());
        }
        let mut batch = WriteBatch::new();
        batch.delete(mark_key(index));
        instance::add_index_deletion(index, &mut batch);
        instance::write(&self.db, batch, Durability::WithNextSync)
    }

    /// Through the writer, which publishes a view that has it.
    fn set_mark(&self, index: IndexId, mark: &Mark) -> Result<()> {
        let write =
            Overwrite { key: mark_key(index).into(), value: Some(metadata::to_json(mark)?) };
        self.writer.overwrite(Durability::WithNextSync, |_| Ok(vec![write]))
    }
}

fn mark_key(index: IndexId) -> Vec<u8> {
    let mut key = MARK.to_vec();
    keys::write_index_id(index, &mut key);
    key
}

struct Entries<'a> {
    db: &'a DB,
    view: &'a View,
    mark: Mark,
}

pub fn open<'a>(
    db: &'a DB,
    view: &'a View,
    index: IndexId,
) -> Result<Option<Box<dyn EntryView + 'a>>> {
    let mark = view.get(db, &mark_key(index))?.and_then(|it| json::read("mark", it).ok());
    Ok(mark.map(|mark| Box::new(Entries { db, view, mark }) as _))
}

impl EntryView for Entries<'_> {
    fn mark(&self) -> &Mark {
        &self.mark
    }

    fn page(&self, range: &KeyRange, reverse: bool, limit: usize) -> Result<EntryPage> {
        let (mut entries, mut keys) = (self.view.iterate(self.db, range, reverse), Vec::new());
        while let Some(key) = entries.key().filter(|_| keys.len() < limit) {
            keys.push(Key::from_slice(key));
            if reverse { entries.prev() } else { entries.next() }
        }
        entries.status().map_err(errors::storage)?;
        let rest = keys.last().filter(|_| entries.valid()).map(|last| match reverse {
            true => KeyRange::spanning(range.start.clone(), last.clone()),
            false => KeyRange::spanning(keys::successor(last), range.end.clone()),
        });
        Ok(EntryPage { keys, rest, reach: self.mark.reach })
    }
}
