//! Notes on RocksDB. The write-ahead log keeps them in order with commits.

use std::ops::Range;

use rocksdb::{IteratorMode, ReadOptions, WriteBatch};
use sinter_types::Result;

use super::RocksStore;
use super::instance::{self, Durability};
use crate::{Note, Notes, errors};

impl Notes for RocksStore {
    fn put(&self, name: &str, value: Vec<u8>) -> Result<()> {
        let mut batch = WriteBatch::new();
        batch.put(Note::key(name), value);
        instance::write(&self.db, batch, Durability::WithNextSync)
    }

    fn list(&self, names: Range<&str>, reverse: bool, limit: usize) -> Result<Vec<Note>> {
        let mut options = ReadOptions::default();
        options.set_iterate_range(Note::key(names.start)..Note::key(names.end));
        options.fill_cache(false);
        let mode = if reverse { IteratorMode::End } else { IteratorMode::Start };
        let items = self.db.iterator_opt(mode, options).take(limit);
        items
            .map(|item| item.map(|(key, value)| Note::stored(&key, value.into())))
            .collect::<Result<_, _>>()
            .map_err(errors::storage)
    }

    fn delete(&self, names: Range<&str>) -> Result<()> {
        // Every read pays for a deleted range, until it is compacted away.
        if self.list(names.clone(), false, 1)?.is_empty() {
            return Ok(());
        }
        let mut batch = WriteBatch::new();
        batch.delete_range(Note::key(names.start), Note::key(names.end));
        instance::write(&self.db, batch, Durability::WithNextSync)
    }
}
