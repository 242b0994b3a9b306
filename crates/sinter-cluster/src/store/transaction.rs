//! The `Transaction` contract, which joins a transaction's state to its scans and its commit.

use std::sync::Arc;
use std::time::Duration;

use sinter_catalog::{Catalog, Index, Table};
use sinter_store::fed::{EntryView, FedIndex};
use sinter_store::staging::Staging;
use sinter_store::writes::WriteSet;
use sinter_store::{Isolation, Lookup, Outlook, Savepoint, Scan, Transaction, Visitor};
use sinter_types::{Result, Row, Value};

use crate::transaction::snapshot;
use crate::{ClusterTransaction, commit, scan, sink};

/// Enough for a round trip to cost each row little.
const LOOKAHEAD_ROWS: usize = 1000;

impl Transaction for ClusterTransaction<'_> {
    fn begin_statement(&mut self, lock_timeout: Duration) -> Arc<Catalog> {
        self.locks.timeout = lock_timeout;
        self.forget_lookups();
        snapshot::begin_statement(self)
    }

    fn isolation(&self) -> Isolation {
        self.isolation
    }

    fn start_snapshot(&self) -> Result<u64> {
        snapshot::start_snapshot(self)
    }

    fn withhold(&mut self) {
        self.writes.is_withheld = true;
    }

    fn writes(&self) -> &WriteSet {
        &self.writes
    }

    fn open_entries(&self, index: &FedIndex) -> Result<Option<Box<dyn EntryView + '_>>> {
        sink::open(&self.node.link, index)
    }

    fn can_read(&self, index: &Index) -> bool {
        snapshot::can_read(self, index)
    }

    fn scan(&self, scan: &Scan<'_>, visit: &mut Visitor<'_>) -> Result<()> {
        scan::rows(self, scan, visit)
    }

    fn scan_candidates(&self, scan: &Scan<'_>, visit: &mut Visitor<'_>) -> Result<()> {
        scan::candidates(self, scan, visit)
    }

    fn lookahead(&self) -> usize {
        if self.presumes_key_free { 1 } else { LOOKAHEAD_ROWS }
    }

    fn prefetch(&self, outlook: &Outlook<'_>) -> Result<()> {
        self.sight_ahead(outlook)?;
        self.find_childless(outlook.children)
    }

    fn presume_key_free(&mut self) {
        self.presumes_key_free = true;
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
        self.share_parent(parent)
    }

    fn has_children(&self, children: &Lookup<'_>) -> Result<bool> {
        let exist = !self.are_known_absent(children)? && children.share_first(self)?;
        if !exist {
            self.expect_no_children(children);
        }
        Ok(exist)
    }

    fn lock_children(&self, children: &Lookup<'_>) -> Result<Vec<Row>> {
        let rows =
            if self.are_known_absent(children)? { Vec::new() } else { children.lock_all(self)? };
        self.expect_no_children(children);
        Ok(rows)
    }

    fn insert(&mut self, table: &Arc<Table>, row: &[Value]) -> Result<()> {
        if std::mem::take(&mut self.presumes_key_free) {
            self.presume_vacant(table, row)?;
        }
        self.change(table, None, Some(row))
    }

    fn update(&mut self, table: &Arc<Table>, old: &[Value], new: &[Value]) -> Result<()> {
        self.change(table, Some(old), Some(new))
    }

    fn delete(&mut self, table: &Arc<Table>, old: &[Value]) -> Result<()> {
        self.change(table, Some(old), None)
    }

    fn savepoint(&self) -> Savepoint {
        let (writes, claims) = (self.writes.len(), self.locks.claim_mark());
        Savepoint { writes, claims, references: self.references.borrow().len() }
    }

    fn rollback_to(&mut self, savepoint: Savepoint) {
        self.writes.truncate(savepoint.writes);
        self.locks.release_claims_since(savepoint.claims);
        self.references.get_mut().truncate(savepoint.references);
    }

    fn commit(self: Box<Self>) -> Result<()> {
        commit::commit(*self)
    }
}
