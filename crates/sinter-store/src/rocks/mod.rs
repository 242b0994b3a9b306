//! The store on RocksDB. `docs/storage.md` describes it as a whole.

mod backfill;
mod build;
mod census;
mod change_log;
mod consecutive;
mod cursor;
mod cutover;
mod directory;
mod estimate;
mod files;
mod follower;
mod gaps;
mod group;
mod halving;
mod instance;
mod journal;
mod leases;
mod load;
mod load_log;
mod locking_scan;
mod metadata;
mod milestone;
mod mutations;
mod notes;
mod parts;
mod point_cache;
mod reclaim;
mod rewrite;
mod row_write;
mod scan;
mod shortcuts;
mod sink;
mod transaction;
mod upkeep;
mod view;
mod writer;

use std::io;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rocksdb::{DB, ErrorKind, FlushOptions};
use sinter_catalog::{Catalog, CatalogEdit, Index, IndexId, Table, TableId};
use sinter_types::{Error, Interrupt, Result};

use self::directory::Directory;
pub use self::directory::{FORMAT_FILE, OpenError, OpenFailure};
use self::group::CommitQueue;
use self::journal::Journal;
use self::leases::Ceilings;
use self::mutations::Commit;
use self::point_cache::PointCache;
use self::reclaim::Reclaimer;
use self::transaction::RocksTransaction;
use self::view::View;
use self::writer::Writer;
use crate::fed::Sink;
use crate::format::log;
use crate::lock::{LockTable, Locker};
use crate::{
    ChangeRecord, Counters, Isolation, KeyRange, Load, LoadPlan, Notes, Sequel, Store, Throttle,
    Transaction, Upkeep, Visitor, errors,
};

/// Dropping it without [`close`](Self::close) loses no commit, but skips some ids, as a crash does.
pub struct RocksStore {
    db: Arc<DB>,
    writer: Arc<Writer>,
    commits: CommitQueue,
    locks: LockTable,
    counters: Counters,
    reclaimer: Reclaimer,
    async_writers: sink::Writers,
    /// What an index build or a load may take for its sort.
    sort_bytes: usize,
    /// Last, so that the lock outlives everything that uses the directory.
    directory: Directory,
}

impl RocksStore {
    /// Creates the store if `directory` is missing or empty. Caches and memtables share `memory_bytes`.
    pub fn open(directory: &Path, memory_bytes: usize) -> Result<RocksStore, OpenError> {
        Self::open_in(directory, memory_bytes)
            .map_err(|cause| OpenError { path: directory.into(), cause })
    }

    /// The one part of `memory_bytes` that RocksDB does not allocate.
    pub fn point_cache_bytes(memory_bytes: usize) -> usize {
        memory_bytes / 8
    }

    /// Refuses later commits, and leaves the next start nothing to recover.
    pub fn close(&self) -> Result<()> {
        self.writer.close();
        self.counters.release_all()?;
        self.flush()
    }

    fn flush(&self) -> Result<()> {
        let families = [instance::data_family(&self.db)?, instance::log_family(&self.db)?];
        self.db.flush_cfs_opt(&families, &FlushOptions::default()).map_err(errors::storage)
    }

    fn open_in(path: &Path, memory_bytes: usize) -> Result<RocksStore, OpenFailure> {
        let mut directory = Directory::open(path)?;
        let point_bytes = Self::point_cache_bytes(memory_bytes);
        let db = instance::open(&directory.rocksdb(), memory_bytes - point_bytes, directory.is_new);
        let db = Arc::new(db.map_err(|error| match error.kind() {
            ErrorKind::IOError => OpenFailure::Unusable(io::Error::other(error)),
            _ => OpenFailure::Damaged(error.into_string()),
        })?);
        Journal::create(&directory.journal(), &directory.scratch)?;
        if directory.is_new {
            directory.mark_created()?;
        }
        let damaged = |error: Error| OpenFailure::Damaged(error.message().into());
        let journal = Journal::recover(&directory.journal(), &db).map_err(damaged)?;
        let catalog = Arc::new(metadata::load_catalog(&db).map_err(damaged)?);
        let counters = Counters::new(Ceilings::load(&db, &catalog).map_err(damaged)?);
        counters.start_renewing()?;
        let writer = Writer::new(&db, journal, catalog, PointCache::new(point_bytes));
        let writer = Arc::new(writer.map_err(damaged)?);
        Ok(RocksStore {
            counters,
            commits: CommitQueue::default(),
            locks: LockTable::default(),
            reclaimer: Reclaimer::start(db.clone(), writer.clone())?,
            async_writers: sink::Writers::default(),
            writer,
            sort_bytes: memory_bytes / 8,
            db,
            directory,
        })
    }

    fn latest(&self) -> Arc<View> {
        self.writer.latest()
    }

    fn is_latest(&self, view: &Arc<View>) -> bool {
        self.writer.is_latest(view)
    }

    fn commit(&self, commit: Commit) -> Result<()> {
        self.commits.commit(commit, |group| self.writer.write_group(group))
    }
}

impl Drop for RocksStore {
    fn drop(&mut self) {
        // Ends a compaction that the reclaimer would otherwise wait for.
        self.db.cancel_all_background_work(false);
    }
}

impl Store for RocksStore {
    fn catalog(&self) -> Arc<Catalog> {
        self.writer.catalog()
    }

    fn begin(&self, isolation: Isolation, interrupt: Interrupt) -> Box<dyn Transaction + '_> {
        instance::prepare_thread();
        Box::new(RocksTransaction::new(self, isolation, interrupt))
    }

    fn change_catalog(&self, edit: CatalogEdit, sequels: Vec<Sequel>) -> Result<Arc<Catalog>> {
        let (catalog, dropped) = self.writer.change_catalog(edit, sequels)?;
        if !dropped.is_empty() {
            self.counters.forget_dropped(|table| self.catalog().keepers(table).next().is_some());
        }
        dropped.into_iter().for_each(|index| self.reclaimer.discard(index, catalog.version()));
        Ok(catalog)
    }

    fn wait_for_writers(
        &self,
        tables: &[TableId],
        timeout: Duration,
        interrupt: &Interrupt,
    ) -> Result<()> {
        let started = Instant::now();
        tables.iter().try_for_each(|&table| {
            let left = timeout.saturating_sub(started.elapsed());
            Locker::new(&self.locks, interrupt.clone(), left).wait_for_members(table)
        })
    }

    fn between_writers(
        &self,
        tables: &[TableId],
        timeout: Duration,
        interrupt: &Interrupt,
        action: &dyn Fn() -> Result<()>,
    ) -> Result<()> {
        cutover::between_writers(self, tables, timeout, interrupt, action)
    }

    fn has_snapshots_before(&self, version: u64) -> bool {
        self.writer.has_views_before(version)
    }

    fn rewrite_rows(
        &self,
        table: &Table,
        range: &KeyRange,
        interrupt: &Interrupt,
        visit: &mut Visitor<'_>,
    ) -> Result<()> {
        rewrite::rewrite_rows(self, table, range, interrupt, visit)
    }

    fn build_index(
        &self,
        table: &Arc<Table>,
        index: IndexId,
        timeout: Duration,
        throttle: &Throttle,
    ) -> Result<()> {
        build::build(self, table, index, timeout, throttle)
    }

    fn begin_load(&self, plan: LoadPlan) -> Option<Box<dyn Load + '_>> {
        Some(Box::new(load::Gathering::new(self, plan)))
    }

    fn counters(&self) -> &Counters {
        &self.counters
    }

    fn estimate_rows(&self, _: &Table, _: &Index, ranges: &[KeyRange]) -> u64 {
        estimate::estimate_entries(&self.db, &self.latest(), ranges)
    }

    fn estimate_bytes(&self, index: IndexId) -> Option<u64> {
        estimate::estimate_bytes(&self.db, &KeyRange::whole(index))
    }

    fn upkeep(&self) -> &dyn Upkeep {
        self
    }

    fn position(&self) -> Result<u64> {
        Ok(self.latest().position)
    }

    fn changes_after(&self, position: u64, limit: usize) -> Result<Vec<ChangeRecord>> {
        let last = self.latest().position.min(position.saturating_add(limit as u64));
        let (mut records, mut bytes) = (Vec::new(), 0);
        change_log::read_while(&self.db, None, position, last, |number, record| {
            records.push(log::read_record(number, record)?);
            bytes += record.len();
            let has_room = bytes < ChangeRecord::BYTES_PER_READ;
            Ok(if has_room { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
        })?;
        Ok(records)
    }

    fn await_changes(&self, position: u64, timeout: Duration) -> Result<()> {
        self.writer.await_view_after(position, timeout);
        Ok(())
    }

    /// The last record stays, because a start takes its position from it.
    fn trim_log(&self, position: u64) -> Result<()> {
        change_log::delete_before(&self.db, self.latest().position.min(position.saturating_add(1)))
    }

    fn notes(&self) -> &dyn Notes {
        self
    }

    fn sink(&self) -> &dyn Sink {
        self
    }

    fn scratch_directory(&self) -> &Path {
        &self.directory.scratch
    }
}
