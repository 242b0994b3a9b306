//! The committed state at one position of the change log.
//!
//! Each write of rows, entries or definitions ends by publishing a view, and every read goes through one. So a
//! snapshot costs a reader one reference count, its data and catalog always agree, and comparing two
//! pointers tells whether anything has been committed in between.

use std::ops::Deref;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rocksdb::{DB, DBPinnableSlice, DBRawIterator, ReadOptions, Snapshot};
use sinter_catalog::{Catalog, IndexId, Table};
use sinter_types::Result;

use super::census::Census;
use super::point_cache::PointCache;
use super::shortcuts::Shortcuts;
use crate::format::keys;
use crate::{KeyRange, Scan, errors, staging};

/// It may have stepped over a hundred deleted keys.
const SLOW_SEEK: Duration = Duration::from_micros(20);

self_cell::self_cell!(
    struct OwnedSnapshot {
        owner: Arc<DB>,
        #[covariant]
        dependent: Snapshot,
    }
);

pub struct View {
    /// Reads at `snapshot`.
    pub options: ReadOptions,
    snapshot: OwnedSnapshot,
    shortcuts: Arc<Shortcuts>,
    pub catalog: Arc<Catalog>,
    /// The number of the last change record.
    pub position: u64,
    pub census: Census,
    generation: u64,
    /// Indexes that are complete, but not yet published as ready.
    filled: Vec<IndexId>,
    _era: Era,
}

/// What the writer knows of the state that a view is to show.
#[derive(Clone)]
pub struct Moment {
    pub catalog: Arc<Catalog>,
    pub era: Era,
    pub position: u64,
    /// Its number among the views since the start. Several may have one position.
    pub generation: u64,
    pub census: Census,
}

/// Shared by the views of one catalog version, and by nothing else, to tell whether any is left.
pub type Era = Arc<()>;

/// A stored value, wherever it was found.
pub enum Found<'d> {
    Cached(Vec<u8>),
    Pinned(DBPinnableSlice<'d>),
}

impl Deref for Found<'_> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Cached(value) => value,
            Self::Pinned(value) => value,
        }
    }
}

impl View {
    pub fn new(
        db: &Arc<DB>,
        shortcuts: &Arc<Shortcuts>,
        Moment { catalog, era, position, generation, census }: Moment,
        filled: Vec<IndexId>,
    ) -> Self {
        let snapshot = OwnedSnapshot::new(db.clone(), |db| db.snapshot());
        let mut options = ReadOptions::default();
        options.set_snapshot(snapshot.borrow_dependent());
        let shortcuts = shortcuts.clone();
        Self {
            options,
            snapshot,
            shortcuts,
            catalog,
            position,
            census,
            generation,
            filled,
            _era: era,
        }
    }

    /// Whether the index is complete, so that it can be read, and writers must respect it.
    pub fn enforces(&self, index: IndexId) -> bool {
        self.catalog.is_ready(index) || self.filled.contains(&index)
    }

    /// Fails unless the scan's definition reads the view's rows rightly.
    pub fn require_readable(&self, scan: &Scan<'_>, statement_version: u64) -> Result<()> {
        let version = self.catalog.version();
        if version < scan.table.lineage.oldest_snapshot {
            return Err(errors::definition_changed());
        }
        if version > statement_version {
            self.successor(scan.table)?;
        }
        self.require(scan.index.id)
    }

    pub fn require(&self, index: IndexId) -> Result<()> {
        if self.enforces(index) { Ok(()) } else { Err(errors::definition_changed()) }
    }

    pub fn successor(&self, table: &Table) -> Result<&Arc<Table>> {
        staging::successor(&self.catalog, table)
    }

    pub fn get<'d>(&self, db: &'d DB, key: &[u8]) -> Result<Option<DBPinnableSlice<'d>>> {
        db.get_pinned_opt(key, &self.options).map_err(errors::storage)
    }

    /// As `get`, for a statement's own lookups, which are likely to come again.
    pub fn look_up<'d>(&self, db: &'d DB, key: &[u8]) -> Result<Option<Found<'d>>> {
        if let Some(cached) = self.read_cached(key, <[u8]>::to_vec) {
            return Ok(Some(Found::Cached(cached)));
        }
        let found = self.get(db, key)?;
        Ok(found.inspect(|value| self.remember(key, value)).map(Found::Pinned))
    }

    /// `read` must be quick, and must not read the store.
    pub fn read_cached<T>(&self, key: &[u8], read: impl FnOnce(&[u8]) -> T) -> Option<T> {
        self.points_for(key)?.read(key, self.generation, read)
    }

    pub fn warm(&self, first_key: &[u8]) {
        self.shortcuts.points.warm(first_key);
    }

    /// Offers the point cache what this view has.
    pub fn remember(&self, key: &[u8], value: &[u8]) {
        self.points_for(key).inspect(|points| points.fill(key, value, self.generation));
    }

    /// An index that is still being built is written behind the cache's back.
    fn points_for(&self, key: &[u8]) -> Option<&PointCache> {
        let is_ready = !self.filled.iter().any(|&index| keys::is_of_index(key, index));
        is_ready.then_some(&self.shortcuts.points)
    }

    /// An iterator at the range's first entry in the given direction. The view must outlive it.
    pub fn iterate<'d>(&self, db: &'d DB, range: &KeyRange, reverse: bool) -> DBRawIterator<'d> {
        let mut options = self.range_options(range);
        if reverse {
            options.set_iterate_lower_bound(range.start.as_slice());
        }
        let mut iterator = db.raw_iterator_opt(options);
        if reverse {
            iterator.seek_to_last()
        } else {
            iterator.seek(&range.start)
        }
        iterator
    }

    /// As `iterate` forward, for a statement's own scans of an ordinary index.
    pub fn seek<'d>(&self, db: &'d DB, range: &KeyRange) -> DBRawIterator<'d> {
        if !keys::index_of(&range.start).is_some_and(|index| self.catalog.is_ready(index)) {
            return self.iterate(db, range, false);
        }
        let gaps = &self.shortcuts.gaps;
        let (mut iterator, began) =
            (db.raw_iterator_opt(self.range_options(range)), Instant::now());
        iterator.seek(gaps.end_of(&range.start, self.generation).as_ref().unwrap_or(&range.start));
        if began.elapsed() >= SLOW_SEEK && iterator.status().is_ok() {
            gaps.report(range, iterator.key().unwrap_or(&range.end), self.generation);
        }
        iterator
    }

    /// Visits a range in order, without pushing other blocks out of the cache.
    pub fn sweep(
        &self,
        range: &KeyRange,
        mut visit: impl FnMut(&[u8], &[u8]) -> Result<()>,
    ) -> Result<()> {
        let mut iterator = self.sweeper(range);
        while let Some((key, value)) = iterator.item() {
            visit(key, value)?;
            iterator.next();
        }
        iterator.status().map_err(errors::storage)
    }

    /// The iterator of a [`sweep`](Self::sweep), at the range's first entry.
    pub fn sweeper(&self, range: &KeyRange) -> DBRawIterator<'_> {
        let mut options = self.range_options(range);
        options.fill_cache(false);
        let mut iterator = self.snapshot.borrow_owner().raw_iterator_opt(options);
        iterator.seek(&range.start);
        iterator
    }

    fn range_options(&self, range: &KeyRange) -> ReadOptions {
        let mut options = ReadOptions::default();
        options.set_snapshot(self.snapshot.borrow_dependent());
        options.set_iterate_upper_bound(range.end.as_slice());
        options
    }
}
