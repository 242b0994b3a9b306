//! Giving a new index the entries of the rows that are there: read, sort, write files, ingest.
//!
//! An index that is not unique is filled in segments of the table, each sorted on its own and read in
//! a view of its own, so that a pause or a crash loses one segment at most. That is enough, because
//! such an entry's key names its row: replaying the log from the first view on leaves every key as
//! the last record that touched it says. A unique index is one segment, in which duplicates meet.
//!
//! Several threads read and write a segment. On a busy machine, one would get too few turns.

use rocksdb::perf::{PerfStatsLevel, set_perf_stats};
use sinter_catalog::{Index, Table};
use sinter_types::{Error, Result};

use super::cursor::dangling_entry;
use super::files::{self, FileWriter, Files};
use super::milestone::Unread;
use super::view::View;
use super::{RocksStore, halving, instance};
use crate::format::entry::{self, Entries, EntryReader};
use crate::format::keys::{Key, PartFormat};
use crate::format::row;
use crate::sorter::{Merge, Pause, Run};
use crate::{KeyRange, Sorter, Stage, Store, Throttle, errors, naming};

const THREADS: usize = 4;
/// Longer runs would save no work, and miss the processor's caches more.
const MAX_RUN_BYTES: usize = 16 << 20;
/// For each thread. The files of different segments overlap, and merging those is left to
/// compaction, which costs far more than the sort does.
const RUNS_PER_SEGMENT: usize = 64;
/// A sort that spills also takes from statements by keeping the disk busy.
const SPILLING_WEIGHT: f32 = 1.4;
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

impl Backfill<'_> {
    pub fn all_rows(&self) -> Unread {
        let tables = self.source.old_rows().map(AsRef::as_ref).into_iter().chain([self.source]);
        unread(tables.map(|table| KeyRange::whole(table.primary_key().id)), 0)
    }

    /// Ingests the entries of the next segment, and returns what is left.
    pub fn segment(&self, view: &View, left: Unread, throttle: &Throttle) -> Result<Unread> {
        let ranges = left.ranges.into_iter();
        let ranges: Vec<_> =
            ranges.map(|it| KeyRange::spanning(it.start.into(), it.end.into())).collect();
        let rows_left = self.store.estimate_rows(self.source, self.source.primary_key(), &ranges);
        let (phase, rows) = ("building an index", left.rows_before);
        throttle.resume(Stage { phase, rows, expected_rows: rows + rows_left });
        let (runs, ranges) = self.sort(view, ranges, throttle)?;
        let left = unread(ranges, throttle.stage().rows);
        throttle.begin("writing a sorted index", left.rows_before - rows);
        let stretches = Merge::stretches(&runs, THREADS, self.store.sort_bytes)?;
        let has_spilled = runs.into_iter().any(|run| run.is_spilled());
        let weight = throttle.weight() * if has_spilled { SPILLING_WEIGHT } else { 1.0 };
        let write = |entries, throttle: &Throttle| {
            throttle.set_weight(weight);
            self.write(view, entries, throttle)
        };
        let files = throttle.in_parallel(stretches, write)?;
        let paths: Vec<_> = files.iter().flat_map(|files| &files.paths).collect();
        for paths in paths.chunks(FILES_AT_ONCE) {
            instance::yield_to_compaction(&self.store.db, throttle.interrupt())?;
            files::ingest(&self.store.db, paths.to_vec())?;
        }
        Ok(left)
    }

    /// Returns the entries of a segment, and the ranges of the rows after it.
    fn sort(
        &self,
        view: &View,
        mut ranges: Vec<KeyRange>,
        throttle: &Throttle,
    ) -> Result<(Vec<Run>, Vec<KeyRange>)> {
        halving::cut(&self.store.db, view, &mut ranges, THREADS);
        let room = MAX_RUN_BYTES.min(self.store.sort_bytes / ranges.len().max(1));
        let weight = throttle.weight() * throttle.stage().weight();
        let spilling_weight = weight.max(throttle.weight() * SPILLING_WEIGHT);
        let shares = throttle.in_parallel(ranges, |range, throttle| {
            throttle.set_weight(weight);
            let mut sorter = Sorter::new(self.store.scratch_directory(), room);
            let pause: Pause = Some(&|| throttle.pace());
            let rest = self.read(view, &range, throttle, |key, value| {
                sorter.push_with(pause, key, value)?;
                if sorter.has_spilled() {
                    throttle.set_weight(spilling_weight);
                }
                Ok(self.index.unique || sorter.spilled_runs() < RUNS_PER_SEGMENT)
            })?;
            Ok((sorter.into_runs(pause)?, rest))
        })?;
        let (runs, rest): (Vec<_>, Vec<_>) = shares.into_iter().unzip();
        Ok((runs.into_iter().flatten().collect(), rest.into_iter().flatten().collect()))
    }

    fn write(&self, view: &View, mut entries: Merge, throttle: &Throttle) -> Result<Files> {
        let mut previous_key = Vec::new();
        let options = instance::file_options(self.index.unique);
        let mut files = FileWriter::new(self.store.scratch_directory(), &options, FILE_BYTES)?;
        while let Some((key, value)) = entries.next_record()? {
            if key != previous_key {
                key.clone_into(&mut previous_key);
                files.set(key, Some(value))?;
            } else if self.index.unique {
                return Err(self.duplicate(view, key, value)?);
            }
            // Otherwise only a duplicate of a new primary key repeats one, and fails that build.
            throttle.advance(1)?;
        }
        files.finish()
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
            return naming::duplicate_in_build(self.source, self.table, self.index, value);
        }
        let mut row_key = Vec::new();
        EntryReader::new(self.table, self.index).write_row_key(key, value, &mut row_key)?;
        let image = view.get(&self.store.db, &row_key)?.ok_or_else(dangling_entry)?;
        naming::duplicate_in_build(self.source, self.table, self.index, &image)
    }
}

fn unread(ranges: impl IntoIterator<Item = KeyRange>, rows_before: u64) -> Unread {
    let ranges = ranges.into_iter().map(|it| it.start.to_vec()..it.end.to_vec()).collect();
    Unread { ranges, rows_before }
}
