//! A transaction on RocksDB: its snapshot, its locks and its writes.

use std::cell::OnceCell;
use std::sync::Arc;
use std::time::Duration;

use foldhash::HashSet;
use sinter_catalog::{Catalog, Index, Table};
use sinter_types::{Interrupt, Result, Row, Value};

use super::cursor::IndexSource;
use super::locking_scan::LatestWalk;
use super::mutations::Commit;
use super::scan::SnapshotScan;
use super::view::View;
use super::{RocksStore, parts, sink};
use crate::fed::{EntryView, FedIndex};
use crate::format::entry;
use crate::lock::{Locker, LockingScan};
use crate::staging::Staging;
use crate::writes::WriteSet;
use crate::{Isolation, Lookup, Savepoint, Scan, ScanPart, Transaction, Visit, Visitor};

pub struct RocksTransaction<'s> {
    pub store: &'s RocksStore,
    pub isolation: Isolation,
    pub locks: Locker<'s>,
    pub writes: WriteSet,
    snapshot: OnceCell<Arc<View>>,
    /// Of the catalog that the running statement uses.
    statement_version: u64,
}

impl<'s> RocksTransaction<'s> {
    pub fn new(store: &'s RocksStore, isolation: Isolation, interrupt: Interrupt) -> Self {
        let locks = Locker::new(&store.locks, interrupt, Locker::DEFAULT_TIMEOUT);
        let (writes, snapshot) = Default::default();
        Self { store, isolation, locks, writes, snapshot, statement_version: 0 }
    }

    pub fn source<'a>(
        &'a self,
        table: &'a Arc<Table>,
        index: &'a Index,
    ) -> Result<IndexSource<'a>> {
        IndexSource::new(&self.store.db, &self.writes, table, index)
    }

    fn scan_entries(&self, scan: &Scan<'_>, visit: &mut Visitor<'_>) -> Result<()> {
        let source = self.source(scan.table, scan.index)?;
        if let Some(lock) = scan.lock {
            let walk = &mut LatestWalk::new(self.store, self.statement_version, scan, &source);
            return LockingScan::new(&self.locks, self.isolation, scan, lock, walk).run(visit);
        }
        // A private table has no other writer, and may be newer than the snapshot.
        let latest = scan.table.is_private().then(|| self.store.latest());
        let snapshot = latest.as_deref().unwrap_or_else(|| self.snapshot());
        snapshot.require_readable(scan, self.statement_version)?;
        SnapshotScan::new(scan, &source, snapshot, visit).run(&self.locks.interrupt)
    }

    /// A row that was rejected is offered again, so that its lock is released again.
    fn scan_distinct_rows(&self, scan: &Scan<'_>, visit: &mut Visitor<'_>) -> Result<()> {
        let mut columns = entry::columns_of(scan.table, &scan.table.indexes[..1]);
        columns.iter_mut().zip(scan.columns).for_each(|(column, wanted)| *column |= wanted);
        let mut matched = HashSet::default();
        self.scan_entries(&Scan { columns: &columns, ..*scan }, &mut |row| {
            let row_key = entry::row_key(scan.table, row);
            if matched.contains(&row_key) {
                return Ok(Visit::Matched);
            }
            let verdict = visit(row)?;
            matched.extend((verdict == Visit::Matched).then_some(row_key));
            Ok(verdict)
        })
    }

    fn reads_snapshot_alone(&self, Scan { table, lock, .. }: &Scan<'_>) -> bool {
        lock.is_none() && !table.is_private() && self.writes.of_table(table).is_none()
    }

    fn snapshot(&self) -> &View {
        self.snapshot.get_or_init(|| self.store.latest())
    }
}

impl Transaction for RocksTransaction<'_> {
    fn begin_statement(&mut self, lock_timeout: Duration) -> Arc<Catalog> {
        self.locks.timeout = lock_timeout;
        if self.isolation == Isolation::ReadCommitted {
            self.snapshot.take();
        }
        let catalog = self.store.writer.catalog();
        self.statement_version = catalog.version();
        catalog
    }

    fn isolation(&self) -> Isolation {
        self.isolation
    }

    fn start_snapshot(&self) -> Result<u64> {
        Ok(self.snapshot().position)
    }

    fn withhold(&mut self) {
        self.writes.is_withheld = true;
    }

    fn writes(&self) -> &WriteSet {
        &self.writes
    }

    fn open_entries(&self, index: &FedIndex) -> Result<Option<Box<dyn EntryView + '_>>> {
        sink::open(&self.store.db, self.snapshot(), index.index.id)
    }

    fn can_read(&self, index: &Index) -> bool {
        self.snapshot.get().is_none_or(|snapshot| snapshot.enforces(index.id))
    }

    fn scan(&self, scan: &Scan<'_>, visit: &mut Visitor<'_>) -> Result<()> {
        if !scan.is_primary() && scan.table.is_multi_valued(scan.index) {
            return self.scan_distinct_rows(scan, visit);
        }
        self.scan_entries(scan, visit)
    }

    fn scan_start<'a>(
        &'a self,
        scan: &Scan<'a>,
        visit: &mut Visitor<'_>,
    ) -> Result<Vec<Box<ScanPart<'a>>>> {
        if !self.reads_snapshot_alone(scan)
            || scan.reverse
            || scan.table.is_multi_valued(scan.index)
        {
            return self.scan(scan, visit).map(|()| Vec::new());
        }
        self.snapshot().require_readable(scan, self.statement_version)?;
        parts::scan_start(&self.store.db, self.snapshot(), scan, &self.locks.interrupt, visit)
    }

    fn count_rows(&self, scan: &Scan<'_>, count: &mut dyn FnMut() -> Result<u64>) -> Result<u64> {
        if !self.reads_snapshot_alone(scan) {
            return count();
        }
        self.snapshot().require_readable(scan, self.statement_version)?;
        self.snapshot().census.rows(scan.table.id, count)
    }

    fn find_conflict(
        &self,
        table: &Arc<Table>,
        row: &[Value],
        except: Option<&[Value]>,
    ) -> Result<Option<Row>> {
        self.lock_conflict(table, row, except)
    }

    fn hold_parent(&self, parent: &Lookup<'_>) -> Result<bool> {
        parent.share_first(self)
    }

    fn has_children(&self, children: &Lookup<'_>) -> Result<bool> {
        children.share_first(self)
    }

    fn lock_children(&self, children: &Lookup<'_>) -> Result<Vec<Row>> {
        children.lock_all(self)
    }

    fn insert(&mut self, table: &Arc<Table>, row: &[Value]) -> Result<()> {
        self.write(table, None, Some(row))
    }

    fn update(&mut self, table: &Arc<Table>, old: &[Value], new: &[Value]) -> Result<()> {
        self.write(table, Some(old), Some(new))
    }

    fn delete(&mut self, table: &Arc<Table>, old: &[Value]) -> Result<()> {
        self.write(table, Some(old), None)
    }

    fn savepoint(&self) -> Savepoint {
        Savepoint { writes: self.writes.len(), claims: self.locks.claim_mark(), references: 0 }
    }

    fn rollback_to(&mut self, savepoint: Savepoint) {
        self.writes.truncate(savepoint.writes);
        self.locks.release_claims_since(savepoint.claims);
    }

    fn commit(self: Box<Self>) -> Result<()> {
        let Self { store, mut writes, locks, .. } = *self;
        let (_room, bytes) = (std::mem::take(&mut writes.room_to_commit), writes.body().len());
        if !writes.is_empty() {
            store.commit(Commit::prepare(writes, &store.writer.catalog())?)?;
        }
        // Only now, so that whoever takes a lock next finds the commit visible.
        drop(locks);
        // Its copies in the memtables would otherwise outlast the room that was kept for them.
        if bytes > store.sort_bytes {
            let _committed_anyway = store.flush();
        }
        Ok(())
    }
}
