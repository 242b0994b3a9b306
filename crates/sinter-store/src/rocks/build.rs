//! Building an index while writes go on.
//!
//! Commits never write to an index that is being built. It gets its entries in log order instead,
//! so none is missed or revived, and every duplicate shows.
//!
//! 1. Sort the entries of one view, and ingest them as files.
//! 2. Apply the change records since that view, until few are left.
//! 3. Hand the rest to the [`Writer`](super::writer::Writer), which from then on updates the index
//!    before each commit is visible. Writers now check their rows against it.
//! 4. Wait for the transactions that wrote without checking. A duplicate of theirs fails the build,
//!    not the transaction.
//!
//! A new primary key is built in the same way, with whole rows for entries, and so are the indexes
//! that lead to it. Writers never check against those, so any duplicate fails the build.

use std::path::{Path, PathBuf};
use std::time::Duration;

use rocksdb::{IngestExternalFileOptions, SstFileWriter, WriteBatch};
use sinter_catalog::{Index, IndexId, Table};
use sinter_types::{Error, Interrupt, Result};

use super::cursor::dangling_entry;
use super::follower::IndexFollower;
use super::instance::{self, Durability};
use super::view::View;
use super::{RocksStore, reclaim};
use crate::format::entry::{self, Entries, EntryReader};
use crate::format::row;
use crate::{KeyRange, Sorted, Sorter, Store, errors};

const FILE_BYTES: u64 = 64 << 20;
/// Commits wait while the writer applies at most this many records.
const MAX_HANDOVER_RECORDS: u64 = 256;
/// How many records are applied between looks at the interrupt.
const CATCH_UP_RECORDS: u64 = 16 << 10;

pub fn build(
    store: &RocksStore,
    table: &Table,
    index: IndexId,
    timeout: Duration,
    interrupt: &Interrupt,
) -> Result<()> {
    store.writer.detach(index)?;
    // An earlier attempt may have been cut short by a crash.
    clear(store, index)?;
    let built = fill(store, table, index, interrupt)
        .and_then(|follower| store.writer.attach(follower))
        .and_then(|()| store.wait_for_writers(table.id, timeout, interrupt))
        .and_then(|()| store.writer.require_following(index));
    if built.is_err() {
        store.writer.detach(index)?;
        clear(store, index)?;
    }
    built
}

fn clear(store: &RocksStore, index: IndexId) -> Result<()> {
    let mut entries = store.db.raw_iterator();
    let range = KeyRange::whole(index);
    entries.seek(&range.start);
    entries.status().map_err(errors::storage)?;
    if entries.key().is_some_and(|key| key < range.end.as_slice()) {
        let mut batch = WriteBatch::new();
        reclaim::add_deletion(index, &mut batch);
        instance::write(&store.db, batch, Durability::WithNextSync)?;
        store.reclaimer.reclaim(index);
    }
    Ok(())
}

fn fill(
    store: &RocksStore,
    table: &Table,
    index: IndexId,
    interrupt: &Interrupt,
) -> Result<IndexFollower> {
    let view = store.latest();
    let table = view.catalog.table_by_id(table.id).ok_or_else(errors::definition_changed)?;
    let rows = table.primary_key().id;
    let (table, index) = table.building(index).ok_or_else(errors::definition_changed)?;
    let mut follower = IndexFollower::new(table, index, view.position);
    Backfill { store, view: &view, rows, table, index, interrupt }.run()?;
    drop(view);
    loop {
        interrupt.check()?;
        let last = store.latest().position;
        if last - follower.position <= MAX_HANDOVER_RECORDS {
            follower.catch_up(&store.db, last)?;
            return Ok(follower);
        }
        follower.catch_up(&store.db, last.min(follower.position + CATCH_UP_RECORDS))?;
    }
}

struct Backfill<'a> {
    store: &'a RocksStore,
    view: &'a View,
    /// The primary key that holds the rows now.
    rows: IndexId,
    table: &'a Table,
    index: &'a Index,
    interrupt: &'a Interrupt,
}

impl Backfill<'_> {
    fn run(&self) -> Result<()> {
        let directory =
            tempfile::tempdir_in(self.store.scratch_directory()).map_err(errors::storage)?;
        let files = self.write_files(self.sort_entries()?, directory.path())?;
        if files.is_empty() {
            return Ok(());
        }
        let mut options = IngestExternalFileOptions::default();
        options.set_move_files(true);
        self.store.db.ingest_external_file_opts(&options, files).map_err(errors::storage)
    }

    fn sort_entries(&self) -> Result<Sorted> {
        let mut sorter = Sorter::new(self.store.scratch_directory(), self.store.sort_bytes);
        let columns = entry::columns_of(self.table, std::slice::from_ref(self.index));
        let (mut row, mut entries) = (row::blank(self.table), Entries::default());
        self.view.sweep(&KeyRange::whole(self.rows), |_, image| {
            self.interrupt.check()?;
            row::read(self.table, &columns, image, &mut row)?;
            entries.set(self.table, self.index, &row)?.iter().try_for_each(|entry| {
                sorter.push(entry.key(), if self.is_primary() { image } else { entry.value() })
            })
        })?;
        sorter.finish()
    }

    fn write_files(&self, mut entries: Sorted, directory: &Path) -> Result<Vec<PathBuf>> {
        let options = instance::file_options();
        let (mut paths, mut previous_key) = (Vec::new(), Vec::new());
        let mut next = entries.next_record()?;
        while next.is_some() {
            let path = directory.join(format!("{}.sst", paths.len()));
            let mut file = SstFileWriter::create(&options);
            file.open(&path).map_err(errors::storage)?;
            while let Some((key, value)) = next.filter(|_| file.file_size() < FILE_BYTES) {
                self.interrupt.check()?;
                if key == previous_key {
                    return Err(self.duplicate(key, value)?);
                }
                file.put(key, value).map_err(errors::storage)?;
                key.clone_into(&mut previous_key);
                next = entries.next_record()?;
            }
            file.finish().map_err(errors::storage)?;
            paths.push(path);
        }
        Ok(paths)
    }

    fn is_primary(&self) -> bool {
        self.index.id == self.table.primary_key().id
    }

    fn duplicate(&self, key: &[u8], value: &[u8]) -> Result<Error> {
        let error = |image| {
            Ok(entry::duplicate(self.table, self.index, &row::read_whole(self.table, image)?))
        };
        if self.is_primary() {
            return error(value);
        }
        let mut row_key = Vec::new();
        EntryReader::new(self.table, self.index).write_row_key(key, value, &mut row_key)?;
        let image = self.view.get(&self.store.db, &row_key)?.ok_or_else(dangling_entry)?;
        error(&image)
    }
}
