//! Loading many rows into a table that is in use, past the write-ahead log and the memtable.
//!
//! 1. The rows gather in sorted runs.
//! 2. In one view, they are merged and held against the stored rows (`edit`). The outcome is
//!    written as files: rows, index entries and change records (`stage`, `entries`).
//! 3. The change log shows which of them the commits since that view have touched. Those are
//!    worked out again, and go into files that override the first (`amend`).
//! 4. Between writers, the last commits are taken in, and all files are ingested at once.
//!
//! Nothing is in the store before the ingest, so a crash leaves only scratch files.

mod amend;
mod edit;
mod entries;
mod parents;
mod register;
mod stage;

use std::cell::RefCell;
use std::time::Duration;

use rocksdb::Options;
use sinter_catalog::{Catalog, Index, Parent, Table, TableId};
use sinter_types::errors::internal;
use sinter_types::{Result, Value};

use self::amend::Amendments;
use self::edit::NewRow;
use self::stage::Staged;
use super::files::FileWriter;
use super::load_log::{LoadId, LoggedLoad};
use super::{RocksStore, instance};
use crate::format::entry::Entries;
use crate::format::{retained, row};
use crate::{Load, LoadPlan, Loaded, Sorter, Store, Throttle, Update, errors};

const FILE_BYTES: u64 = 128 << 20;
/// Writers are held back while the last so many commits are taken in.
const LAST_RECORDS: u64 = 256;

pub struct Gathering<'a> {
    job: Job<'a>,
    rows: Sorter,
    count: u64,
    entries: Entries,
    record: Vec<u8>,
}

/// What all steps share.
struct Job<'a> {
    store: &'a RocksStore,
    plan: LoadPlan,
    id: LoadId,
    /// For files that are looked up by key, and for those that are not.
    file_options: [Options; 2],
}

impl<'a> Gathering<'a> {
    pub fn new(store: &'a RocksStore, plan: LoadPlan) -> Self {
        let id = LoadId { table: plan.table.id, began_at: store.latest().position };
        let job = Job { store, plan, id, file_options: [true, false].map(instance::file_options) };
        let rows = Sorter::new(store.scratch_directory(), store.sort_bytes);
        Self { job, rows, count: 0, entries: Entries::default(), record: Vec::new() }
    }
}

impl Load for Gathering<'_> {
    fn add(&mut self, values: &[Value], origin: u64, note: &[u8]) -> Result<()> {
        let table = self.job.table();
        let [entry] = self.entries.set(table, self.job.key()?, values)? else {
            return Err(internal("a loaded row has no place in its key"));
        };
        self.record.clear();
        NewRow::write_start(origin, note, &mut self.record);
        row::write(table, values, &mut self.record);
        retained::write_inserted(table, &mut self.record);
        self.count += 1;
        self.rows.push(entry.key(), &self.record)
    }

    fn end_run(&mut self) -> Result<()> {
        self.rows.end_run()
    }

    fn commit(
        self: Box<Self>,
        update: Option<&Update<'_>>,
        timeout: Duration,
        throttle: &Throttle,
    ) -> Result<Loaded> {
        let (job, runs) = (&self.job, self.rows.into_runs(None)?);
        let mut staged = stage::all(job, &runs, self.count, update, throttle)?;
        drop(runs);
        if !job.is_refused(&staged.loaded) && staged.loaded.inserted + staged.loaded.updated > 0 {
            job.publish(&mut staged, update, timeout, throttle)?;
        }
        let mut loaded = staged.loaded;
        if job.is_refused(&loaded) {
            (loaded.inserted, loaded.updated) = (0, 0);
        }
        loaded.refusals.sort_by_key(|(origin, _)| *origin);
        Ok(loaded)
    }
}

impl Job<'_> {
    fn table(&self) -> &Table {
        &self.plan.table
    }

    fn key(&self) -> Result<&Index> {
        self.table().index(self.plan.key).ok_or_else(errors::definition_changed)
    }

    fn is_refused(&self, loaded: &Loaded) -> bool {
        loaded.refusals.len() > self.plan.max_refusals
    }

    fn file_writer(&self, serves_lookups: bool) -> Result<FileWriter<'_>> {
        let options = &self.file_options[usize::from(!serves_lookups)];
        FileWriter::new(self.store.scratch_directory(), options, FILE_BYTES)
    }

    /// Those whose writers could spoil the load.
    fn watched_tables(&self) -> Vec<TableId> {
        let parents = self.foreign_keys().filter_map(|key| match key.parent {
            Parent::Present { table, .. } => Some(table),
            Parent::Missing { .. } => None,
        });
        parents.chain([self.id.table]).collect()
    }

    fn publish(
        &self,
        staged: &mut Staged,
        update: Option<&Update<'_>>,
        timeout: Duration,
        throttle: &Throttle,
    ) -> Result<()> {
        let (store, tables, interrupt) = (self.store, self.watched_tables(), throttle.interrupt());
        throttle.begin("waiting for open transactions", 0);
        store.wait_for_writers(&tables, timeout, interrupt)?;
        throttle.begin("applying recent writes to a load", 0);
        let (mut amendments, mut backlog) = (Amendments::new(self, staged, update), u64::MAX);
        instance::tolerate_files(&store.db, amendments.staged_files())?;
        while backlog > LAST_RECORDS {
            interrupt.check()?;
            // The ingest would flush what overlaps its files, and hold every commit back for that.
            store.db.flush().map_err(errors::storage)?;
            // If it does not gain on the writers, they must wait for it.
            backlog = Some(amendments.catch_up()?).filter(|&it| it < backlog).unwrap_or(0);
        }
        // The rows' ids must not be given out again after a crash.
        store.db.flush_wal(true).map_err(errors::storage)?;
        let amendments = RefCell::new(amendments);
        let outcome = store.between_writers(&tables, timeout, interrupt, &|| {
            let mut amendments = amendments.borrow_mut();
            amendments.catch_up()?;
            self.ingest(amendments.finish()?)
        });
        let _left_higher_otherwise =
            instance::tolerate_files(&store.db, instance::level_0_files(&store.db) as usize);
        outcome
    }

    fn ingest(&self, staged: &Staged) -> Result<()> {
        let number = |first, time_microseconds, catalog: &Catalog| {
            let present = catalog.table_by_id(self.id.table);
            if present.is_none_or(|it| it.job.is_some() || it.indexes != self.table().indexes) {
                return Err(errors::definition_changed());
            }
            let (stretches, schema_version) = (staged.chunks.clone(), catalog.version());
            let load =
                LoggedLoad { id: self.id, first, time_microseconds, schema_version, stretches };
            let mut files = self.file_writer(false)?;
            if load.last() >= first {
                load.write(&mut files)?;
            }
            Ok((files.finish()?, load.last()))
        };
        match self.is_refused(&staged.loaded) {
            true => Ok(()),
            false => self.store.writer.ingest(&staged.files, staged.loaded.updated > 0, number),
        }
    }
}
