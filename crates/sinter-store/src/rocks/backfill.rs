//! Giving a new index the entries of the rows that are there: read, sort, write files, ingest.
//!
//! An index that is not unique is filled in segments of the table, each of them as much as the sort
//! holds in memory and each read in a view of its own. That is enough, because such an entry's key
//! names its row: replaying the log from the first view on leaves every key as the last record that
//! touched it says. A unique index needs one view and one sort, in which duplicates meet.

use std::path::{Path, PathBuf};

use rocksdb::{IngestExternalFileOptions, SstFileWriter};
use sinter_catalog::{Index, Table};
use sinter_types::{Error, Result};

use super::RocksStore;
use super::cursor::dangling_entry;
use super::follower::duplicate;
use super::instance;
use super::milestone::Unread;
use super::view::View;
use crate::format::entry::{self, Entries, EntryReader};
use crate::format::keys::Key;
use crate::format::row;
use crate::{KeyRange, Sorted, Sorter, Stage, Store, Throttle, errors};

/// A commit's sync may have to wait for that of one file.
const FILE_BYTES: u64 = 32 << 20;
/// They may all land in level 0, where too many slow every write down.
const FILES_AT_ONCE: usize = 4;

pub struct Backfill<'a> {
    pub store: &'a RocksStore,
    /// The definition whose primary key holds the rows now.
    pub source: &'a Table,
    /// The definition that the entries follow.
    pub table: &'a Table,
    pub index: &'a Index,
    pub throttle: &'a Throttle<'a>,
}

impl Backfill<'_> {
    /// Ingests the entries of the next segment. Returns what is left, if any is.
    pub fn segment(&self, view: &View, unread: &Unread) -> Result<Option<Unread>> {
        let mut sorter = Sorter::new(self.store.scratch_directory(), self.store.sort_bytes);
        let (rows, rest) = self.read(view, unread, &mut sorter)?;
        if self.index.unique {
            self.throttle.begin("writing a sorted index", rows);
        }
        let directory =
            tempfile::tempdir_in(self.store.scratch_directory()).map_err(errors::storage)?;
        let files = self.write_files(view, sorter.finish()?, directory.path())?;
        for files in files.chunks(FILES_AT_ONCE) {
            instance::yield_to_compaction(&self.store.db, self.throttle.interrupt())?;
            let mut options = IngestExternalFileOptions::default();
            options.set_move_files(true);
            let ingested = self.store.db.ingest_external_file_opts(&options, files.to_vec());
            ingested.map_err(errors::storage)?;
        }
        Ok(rest.map(|first_key| Unread { first_key, rows_before: unread.rows_before + rows }))
    }

    /// Returns how many rows it read, and the key of the next.
    fn read(
        &self,
        view: &View,
        unread: &Unread,
        sorter: &mut Sorter,
    ) -> Result<(u64, Option<Vec<u8>>)> {
        let rest = self.ranges_from(&unread.first_key);
        let rows_left = self.store.estimate_rows(self.source, self.source.primary_key(), &rest);
        let (phase, rows) = ("building an index", unread.rows_before);
        self.throttle.resume(Stage { phase, rows, expected_rows: rows + rows_left });

        let columns = entry::columns_of(self.table, std::slice::from_ref(self.index));
        let (mut row, mut entries) = (row::blank(self.table), Entries::default());
        let (is_primary, mut count) = (self.is_primary(), 0);
        for range in &rest {
            let mut images = view.sweeper(range);
            while let Some((key, image)) = images.item() {
                if !self.index.unique && sorter.is_nearly_full() {
                    return Ok((count, Some(key.to_vec())));
                }
                row::read(self.table, &columns, image, &mut row)?;
                for entry in entries.set(self.table, self.index, &row)? {
                    sorter.push(entry.key(), if is_primary { image } else { entry.value() })?;
                }
                count += 1;
                self.throttle.advance(1)?;
                images.next();
            }
            images.status().map_err(errors::storage)?;
        }
        Ok((count, None))
    }

    /// Where the rows are, in order. A truncated table's ids are lower than its successor's.
    fn ranges_from(&self, first_key: &[u8]) -> Vec<KeyRange> {
        let tables = self.source.old_rows().map(AsRef::as_ref).into_iter().chain([self.source]);
        let ranges = tables.map(|table| KeyRange::whole(table.primary_key().id));
        let clipped = |range: KeyRange| KeyRange {
            start: Key::from_slice(first_key.max(&range.start)),
            ..range
        };
        ranges.filter(|range| first_key < &range.end[..]).map(clipped).collect()
    }

    fn write_files(&self, view: &View, mut entries: Sorted, into: &Path) -> Result<Vec<PathBuf>> {
        let options = instance::file_options();
        let (mut paths, mut previous_key) = (Vec::new(), Vec::new());
        let mut next = entries.next_record()?;
        while next.is_some() {
            let path = into.join(format!("{}.sst", paths.len()));
            let mut file = SstFileWriter::create(&options);
            file.open(&path).map_err(errors::storage)?;
            while let Some((key, value)) = next.filter(|_| file.file_size() < FILE_BYTES) {
                if self.index.unique {
                    if key == previous_key {
                        return Err(self.duplicate(view, key, value)?);
                    }
                    key.clone_into(&mut previous_key);
                }
                file.put(key, value).map_err(errors::storage)?;
                // The rows of a segment were counted as they were read.
                self.throttle.advance(self.index.unique.into())?;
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

    fn duplicate(&self, view: &View, key: &[u8], value: &[u8]) -> Result<Error> {
        if self.is_primary() {
            return duplicate(self.source, self.table, self.index, value);
        }
        let mut row_key = Vec::new();
        EntryReader::new(self.table, self.index).write_row_key(key, value, &mut row_key)?;
        let image = view.get(&self.store.db, &row_key)?.ok_or_else(dangling_entry)?;
        duplicate(self.source, self.table, self.index, &image)
    }
}
