//! The `Store` contract on one node.

mod transaction;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use sinter_catalog::{Catalog, CatalogEdit, ChangeId, Index, IndexId, Table, TableId};
use sinter_store::fed::Sink;
use sinter_store::{
    ChangeRecord, Counters, Isolation, KeyRange, Notes, Peers, Remote, Sequel, Store, Throttle,
    Transaction, Upkeep, Visitor,
};
use sinter_types::{Interrupt, Result};

use crate::background::Background;
use crate::{ClusterTransaction, Ids, Link, Node, build, log, read, rewrite};

/// Dropping it without [`close`](Self::close) is a crash: the others wait until they expel it.
pub struct ClusterStore {
    node: Arc<Node>,
    ids: Arc<Ids>,
    background: Mutex<Option<Background>>,
}

impl ClusterStore {
    /// Joins the cluster. Until its background work starts, the node answers no other.
    pub fn open(link: Link, scratch: PathBuf) -> Result<Self> {
        let node = Arc::new(Node::start(link, scratch)?);
        Ok(Self { ids: Arc::new(Ids::new(&node)), node, background: Mutex::default() })
    }

    pub fn node(&self) -> &Arc<Node> {
        &self.node
    }

    pub fn ids(&self) -> &Ids {
        &self.ids
    }

    pub fn start_background_work(&self) -> io::Result<()> {
        *self.background.lock() = Some(Background::start(&self.node, &self.ids)?);
        self.counters().start_renewing()
    }

    /// Ends the background work, and leaves the cluster.
    pub fn close(&self) -> Result<()> {
        drop(self.background.lock().take());
        let _leaves_gaps_otherwise = self.counters().release_all();
        self.node.leave()
    }
}

impl Store for ClusterStore {
    fn catalog(&self) -> Arc<Catalog> {
        self.node.catalog()
    }

    fn begin(&self, isolation: Isolation, interrupt: Interrupt) -> Box<dyn Transaction + '_> {
        Box::new(ClusterTransaction::new(&self.node, isolation, interrupt))
    }

    /// A snapshot needs every server, and a write to each.
    fn default_isolation(&self) -> Isolation {
        Isolation::ReadCommitted
    }

    fn change_catalog(&self, edit: CatalogEdit, sequels: Vec<Sequel>) -> Result<Arc<Catalog>> {
        self.node.change_catalog(edit, sequels)
    }

    fn new_change_id(&self) -> Result<ChangeId> {
        self.node.new_change_id()
    }

    fn peers(&self) -> &dyn Peers {
        &*self.node
    }

    fn wait_for_writers(
        &self,
        tables: &[TableId],
        timeout: Duration,
        interrupt: &Interrupt,
    ) -> Result<()> {
        self.node.wait_for_writers(tables, timeout, interrupt)
    }

    fn between_writers(
        &self,
        tables: &[TableId],
        timeout: Duration,
        interrupt: &Interrupt,
        action: &dyn Fn() -> Result<()>,
    ) -> Result<()> {
        self.node.between_writers(tables, timeout, interrupt, action)
    }

    /// There may be some while the leases cannot be read.
    fn has_snapshots_before(&self, version: u64) -> bool {
        !self.node.oldest_version_of_all().is_ok_and(|oldest| oldest >= version)
    }

    fn rewrite_rows(
        &self,
        table: &Table,
        range: &KeyRange,
        interrupt: &Interrupt,
        visit: &mut Visitor<'_>,
    ) -> Result<()> {
        rewrite::rewrite_rows(&self.node, table, range, interrupt, visit)
    }

    fn build_index(
        &self,
        table: &Arc<Table>,
        index: IndexId,
        timeout: Duration,
        throttle: &Throttle,
    ) -> Result<()> {
        build::build_index(&self.node, table, index, timeout, throttle)
    }

    fn counters(&self) -> &Counters {
        self.ids.counters()
    }

    fn estimate_rows(&self, table: &Table, index: &Index, ranges: &[KeyRange]) -> u64 {
        read::estimate_rows(&self.node, table, index, ranges)
    }

    fn remote(&self) -> Option<&dyn Remote> {
        Some(&self.node.link)
    }

    fn upkeep(&self) -> &dyn Upkeep {
        &*self.node
    }

    fn position(&self) -> Result<u64> {
        log::position(&self.node)
    }

    fn changes_after(&self, position: u64, limit: usize) -> Result<Vec<ChangeRecord>> {
        log::changes_after(&self.node, position, limit)
    }

    fn await_changes(&self, position: u64, timeout: Duration) -> Result<()> {
        log::await_changes(&self.node, position, timeout)
    }

    fn trim_log(&self, position: u64) -> Result<()> {
        log::trim(&self.node, position)
    }

    fn notes(&self) -> &dyn Notes {
        &*self.node
    }

    fn sink(&self) -> &dyn Sink {
        &*self.node
    }

    fn scratch_directory(&self) -> &Path {
        self.node.scratch_directory()
    }
}
