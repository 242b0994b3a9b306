//! What a transaction reads at.

use std::cell::{OnceCell, RefCell};
use std::sync::Arc;

use sinter_catalog::{Catalog, Index};
use sinter_store::errors::definition_changed;
use sinter_store::{Isolation, Scan};
use sinter_types::Result;

use super::ClusterTransaction;
use crate::close::close_highest;
use crate::{Base, Node, Timestamp, log};

#[derive(Default)]
pub struct Reading {
    /// Of the catalog that the running statement uses.
    pub(crate) statement_version: u64,
    /// Held only if several of its scans need the same hints.
    pub(crate) statement_base: RefCell<Option<Base>>,
    snapshot: OnceCell<Snapshot>,
}

struct Snapshot {
    base: Base,
    /// In force at the base.
    catalog: Arc<Catalog>,
}

impl Snapshot {
    fn take(node: &Node) -> Result<Self> {
        let _keeps_the_horizon_back = node.hold_base();
        loop {
            let (catalog, time) = (node.catalog(), close_highest(node)?);
            // Under an older one it could show a table that was truncated before that time.
            if node.refresh_catalog()?.version() == catalog.version() {
                return Ok(Self { base: node.hold_base_at(time), catalog });
            }
        }
    }
}

pub fn begin_statement(transaction: &mut ClusterTransaction<'_>) -> Arc<Catalog> {
    let catalog = transaction.node.catalog();
    transaction.reading.statement_version = catalog.version();
    transaction.reading.statement_base.take();
    if transaction.isolation == Isolation::ReadCommitted {
        transaction.reading.snapshot.take();
    }
    catalog
}

pub fn start_snapshot(transaction: &ClusterTransaction<'_>) -> Result<u64> {
    Ok(log::position_after(taken(transaction)?.base.time()))
}

pub fn can_read(transaction: &ClusterTransaction<'_>, index: &Index) -> bool {
    transaction.reading.snapshot.get().is_none_or(|snapshot| snapshot.catalog.is_ready(index.id))
}

/// What a plain read is as of. `None` if it takes the latest rows.
pub fn time_of(transaction: &ClusterTransaction<'_>, scan: &Scan<'_>) -> Result<Option<Timestamp>> {
    // A private table has no other writer, and may be newer than the snapshot.
    if scan.table.is_private() {
        return Ok(None);
    }
    let Some(Snapshot { base, catalog }) = snapshot(transaction)? else { return Ok(None) };
    if catalog.version() < scan.table.lineage.oldest_snapshot || !catalog.is_ready(scan.index.id) {
        return Err(definition_changed());
    }
    Ok(Some(base.time()))
}

/// The first call takes it. READ COMMITTED has none, unless the statement has asked for one.
fn snapshot<'t>(transaction: &'t ClusterTransaction<'_>) -> Result<Option<&'t Snapshot>> {
    let cell = &transaction.reading.snapshot;
    match transaction.isolation {
        Isolation::ReadCommitted => Ok(cell.get()),
        Isolation::RepeatableRead => taken(transaction).map(Some),
    }
}

fn taken<'t>(transaction: &'t ClusterTransaction<'_>) -> Result<&'t Snapshot> {
    let cell = &transaction.reading.snapshot;
    if let Some(snapshot) = cell.get() {
        return Ok(snapshot);
    }
    let snapshot = Snapshot::take(transaction.node)?;
    Ok(cell.get_or_init(|| snapshot))
}
