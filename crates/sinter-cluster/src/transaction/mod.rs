//! A transaction on a cluster.
//!
//! Until it commits, it is what it would be on RocksDB: locks in its node, and writes in memory. It also
//! keeps what it has relied on, because other nodes heed none of its locks.

mod grounds;
mod lookups;
mod references;
mod row_write;
pub mod snapshot;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use sinter_catalog::{Catalog, Table};
use sinter_store::Isolation;
use sinter_store::lock::Locker;
use sinter_store::staging::Staging;
use sinter_store::writes::WriteSet;
use sinter_types::{Interrupt, Result, Value};

pub use self::grounds::{Grounds, Known};
use self::lookups::Sightings;
pub use self::references::{HeldParent, Reference};
use self::snapshot::Reading;
use crate::backend::{Address, Key};
use crate::format::NodeId;
use crate::{Node, traffic};

pub struct ClusterTransaction<'s> {
    pub node: &'s Node,
    pub isolation: Isolation,
    pub locks: Locker<'s>,
    pub writes: WriteSet,
    pub(crate) reading: Reading,
    /// The node's id when the transaction began.
    pub(crate) lease: NodeId,
    /// Of the first write. The statements have heeded all its foreign keys.
    pub(crate) first_catalog: Option<Arc<Catalog>>,
    pub(crate) grounds: RefCell<Grounds>,
    pub(crate) references: RefCell<Vec<Reference>>,
    sightings: RefCell<Sightings>,
    /// Where the statement has found no children, by the starts of the ranges.
    childless: RefCell<BTreeSet<Key>>,
    pub(crate) presumes_key_free: bool,
}

impl<'s> ClusterTransaction<'s> {
    pub fn new(node: &'s Node, isolation: Isolation, interrupt: Interrupt) -> Self {
        traffic::note_thread_runs_statements();
        Self {
            node,
            isolation,
            locks: Locker::new(&node.locks, interrupt, Locker::DEFAULT_TIMEOUT),
            writes: WriteSet::default(),
            reading: Reading::default(),
            lease: node.id(),
            first_catalog: None,
            grounds: RefCell::default(),
            references: RefCell::default(),
            sightings: RefCell::default(),
            childless: RefCell::default(),
            presumes_key_free: false,
        }
    }

    pub(crate) fn has_written(&self, table: &Table, row: &Address) -> bool {
        self.writes.row(table, &row.key).is_some()
    }

    /// What storage showed of keys is good for one statement only.
    pub(crate) fn forget_lookups(&mut self) {
        self.sightings.get_mut().clear();
        self.childless.get_mut().clear();
    }

    pub(crate) fn change(
        &mut self,
        table: &Arc<Table>,
        old: Option<&[Value]>,
        new: Option<&[Value]>,
    ) -> Result<()> {
        self.first_catalog.get_or_insert_with(|| self.node.catalog());
        self.write(table, old, new)
    }
}
