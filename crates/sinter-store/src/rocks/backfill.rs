//! Giving a new index the entries of the rows that are there: read, sort, write files, ingest.
//!
//! An index that is not unique is filled in segments of the table, each of them as much as the sort
//! holds in memory and each read in a view of its own. That is enough, because such an entry's key
//! names its row: replaying the log from the first view on leaves every key as the last record that
//! touched it says. A unique index needs one view and one sort, in which duplicates meet.
//!
//! Several threads read and write a segment. On a busy machine, one would get too few turns.

use std::path::PathBuf;

use rocksdb::perf::{PerfStatsLevel, set_perf_stats};
use rocksdb::{IngestExternalFileOptions, Options, SstFileWriter};
use sinter_catalog::{Index, Table};
use sinter_types::{Error, Result};
use tempfile::TempDir;

use super::cursor::dangling_entry;
use super::milestone::Unread;
use super::view::View;
use super::{RocksStore, halving, instance};
use crate::format::entry::{self, Entries, EntryReader};
use crate::format::keys::{Key, PartFormat};
use crate::format::row;
use crate::sorter::{Buffer, Stretch};
use crate::{KeyRange, Sorter, Stage, Store, Throttle, errors};

const THREADS: usize = 4;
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
}

/// Kept from one segment to the next. Giving it back and faulting it in again would stall commits.
#[derive(Default)]
pub struct SortMemory(Vec<Buffer>);

impl Backfill<'_> {
    pub fn all_rows(&self) -> Unread {
        let tables = self.source.old_rows().map(AsRef::as_ref).into_iter().chain([self.source]);
        unread(tables.map(|table| KeyRange::whole(table.primary_key().id)), 0)
    }

    /// Ingests the entries of the next segment, and returns what is left.
    pub fn segment(
        &self,
        view: &View,
        left: Unread,
        memory: &mut SortMemory,
        throttle: &Throttle,
    ) -> Result<Unread> {
        let ranges = left.ranges.into_iter();
        let ranges: Vec<_> =
            ranges.map(|it| KeyRange::spanning(it.start.into(), it.end.into())).collect();
        let rows_left = self.store.estimate_rows(self.source, self.source.primary_key(), &ranges);
        let (phase, rows) = ("building an index", left.rows_before);
        throttle.resume(Stage { phase, rows, expected_rows: rows + rows_left });
        let (files, ranges) = match self.index.unique {
            true => (vec![self.sort_all(view, &ranges, throttle)?], Vec::new()),
            false => self.sort_some(view, ranges, memory, throttle)?,
        };
        let paths: Vec<_> = files.iter().flat_map(|files| &files.paths).collect();
        for paths in paths.chunks(FILES_AT_ONCE) {
            instance::yield_to_compaction(&self.store.db, throttle.interrupt())?;
            let mut options = IngestExternalFileOptions::default();
            options.set_move_files(true);
            let ingested = self.store.db.ingest_external_file_opts(&options, paths.to_vec());
            ingested.map_err(errors::storage)?;
        }
        Ok(unread(ranges, throttle.stage().rows))
    }

    fn sort_all(&self, view: &View, ranges: &[KeyRange], throttle: &Throttle) -> Result<Files> {
        let mut sorter = Sorter::new(self.store.scratch_directory(), self.store.sort_bytes);
        for range in ranges {
            self.read(view, range, throttle, |key, value| sorter.push(key, value).map(|()| true))?;
        }
        throttle.begin("writing a sorted index", throttle.stage().rows);
        let (mut entries, mut previous_key) = (sorter.finish()?, Vec::new());
        Files::write(self.store, self.index, |files| {
            while let Some((key, value)) = entries.next_record()? {
                if key == previous_key {
                    return Err(self.duplicate(view, key, value)?);
                }
                key.clone_into(&mut previous_key);
                files.put(key, value)?;
                throttle.advance(1)?;
            }
            Ok(())
        })
    }

    /// Takes as many rows as fit in memory, and returns the ranges of the others too.
    fn sort_some(
        &self,
        view: &View,
        mut ranges: Vec<KeyRange>,
        SortMemory(buffers): &mut SortMemory,
        throttle: &Throttle,
    ) -> Result<(Vec<Files>, Vec<KeyRange>)> {
        halving::cut(&self.store.db, view, &mut ranges, THREADS);
        let (threads, room) = (ranges.len(), self.store.sort_bytes / ranges.len().max(1));
        buffers.resize_with(threads, Buffer::default);
        let shares = ranges.into_iter().zip(buffers.iter_mut()).collect();
        let rest = throttle.in_parallel(shares, |(range, buffer), throttle| {
            buffer.clear();
            let rest = self.read(view, &range, throttle, |key, value| {
                buffer.push(key, value).map_err(errors::storage)?;
                Ok(buffer.memory_bytes() < room)
            })?;
            buffer.sort();
            throttle.pace().map(|()| rest)
        })?;
        let write = |entries, throttle: &Throttle| self.write_stretch(entries, throttle);
        let files = throttle.in_parallel(Stretch::all(buffers, threads), write)?;
        Ok((files, rest.into_iter().flatten().collect()))
    }

    fn write_stretch(&self, entries: Stretch, throttle: &Throttle) -> Result<Files> {
        let mut previous_key: &[u8] = &[];
        Files::write(self.store, self.index, |files| {
            for (key, value) in entries {
                // Only a duplicate of a new primary key repeats one, and fails the build of that.
                if key != std::mem::replace(&mut previous_key, key) {
                    files.put(key, value)?;
                }
                // The rows were counted as they were read.
                throttle.advance(0)?;
            }
            Ok(())
        })
    }

    /// Gives `add` the entries of whole rows for as long as it has room. Returns the rest of the range.
    fn read(
        &self,
        view: &View,
        range: &KeyRange,
        throttle: &Throttle,
        mut add: impl FnMut(&[u8], &[u8]) -> Result<bool>,
    ) -> Result<Option<KeyRange>> {
        set_perf_stats(PerfStatsLevel::Disable);
        let columns = entry::columns_of(self.table, std::slice::from_ref(self.index));
        let (mut row, mut entries) = (row::blank(self.table), Entries::default());
        let (is_primary, mut has_room) = (self.is_primary(), true);
        let parts: Vec<_> = PartFormat::all(self.table, self.index).collect();
        let mut images = view.sweeper(range);
        while let Some((key, image)) = images.item() {
            if !has_room {
                return Ok(Some(KeyRange::spanning(Key::from_slice(key), range.end.clone())));
            }
            row::read(self.table, &columns, image, &mut row)?;
            for entry in entries.set_by_parts(self.table, self.index, &parts, &row)? {
                has_room = add(entry.key(), if is_primary { image } else { entry.value() })?;
            }
            throttle.advance(1)?;
            images.next();
        }
        images.status().map(|()| None).map_err(errors::storage)
    }

    fn is_primary(&self) -> bool {
        self.index.id == self.table.primary_key().id
    }

    fn duplicate(&self, view: &View, key: &[u8], value: &[u8]) -> Result<Error> {
        if self.is_primary() {
            return entry::duplicate_in_build(self.source, self.table, self.index, value);
        }
        let mut row_key = Vec::new();
        EntryReader::new(self.table, self.index).write_row_key(key, value, &mut row_key)?;
        let image = view.get(&self.store.db, &row_key)?.ok_or_else(dangling_entry)?;
        entry::duplicate_in_build(self.source, self.table, self.index, &image)
    }
}

fn unread(ranges: impl IntoIterator<Item = KeyRange>, rows_before: u64) -> Unread {
    let ranges = ranges.into_iter().map(|it| it.start.to_vec()..it.end.to_vec()).collect();
    Unread { ranges, rows_before }
}

/// Sorted files, which are removed unless they have been ingested.
struct Files {
    directory: TempDir,
    paths: Vec<PathBuf>,
}

struct FileWriter<'a> {
    files: Files,
    options: &'a Options,
    open: Option<SstFileWriter<'a>>,
}

impl Files {
    fn write(
        store: &RocksStore,
        index: &Index,
        fill: impl FnOnce(&mut FileWriter) -> Result<()>,
    ) -> Result<Self> {
        let directory = tempfile::tempdir_in(store.scratch_directory()).map_err(errors::storage)?;
        let (files, options) =
            (Self { directory, paths: Vec::new() }, &instance::file_options(index.unique));
        let mut writer = FileWriter { files, options, open: None };
        fill(&mut writer)?;
        writer.finish_file().map(|()| writer.files)
    }
}

impl FileWriter<'_> {
    fn put(&mut self, key: &[u8], value: &[u8]) -> Result<()> {
        let file = match &mut self.open {
            Some(file) => file,
            none => {
                let path = self.files.directory.path().join(self.files.paths.len().to_string());
                let file = SstFileWriter::create(self.options);
                file.open(&path).map_err(errors::storage)?;
                self.files.paths.push(path);
                none.insert(file)
            }
        };
        file.put(key, value).map_err(errors::storage)?;
        if file.file_size() < FILE_BYTES { Ok(()) } else { self.finish_file() }
    }

    fn finish_file(&mut self) -> Result<()> {
        self.open.take().map_or(Ok(()), |mut file| file.finish().map_err(errors::storage))
    }
}
