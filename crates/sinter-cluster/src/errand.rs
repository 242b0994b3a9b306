//! Writes that belong to no transaction: those of index builds, of a job's pass and of repairs.
//!
//! Whoever makes them may be paused or dead by the time that they land. So each batch has an
//! admission. It is refused once its index is dropped, its job has gone on or its node is expelled,
//! because each of those is fenced. And it is refused once the cleaner may have removed the
//! tombstone of a row that was read for it.

use std::sync::Arc;

use sinter_catalog::{Catalog, IndexId, Table, TableId};
use sinter_store::errors::definition_changed;
use sinter_types::Result;

use crate::backend::{Address, Admission, Batch, Partition, Verdict, Write};
use crate::backlog::Backlog;
use crate::format::NodeId;
use crate::{Base, Node};

pub struct Errand<'a> {
    pub node: &'a Node,
    lease: NodeId,
    table: TableId,
    index: IndexId,
    /// It is of use for as long as the index stays so.
    is_ready: bool,
}

impl<'a> Errand<'a> {
    pub fn in_ready(node: &'a Node, table: TableId, index: IndexId) -> Self {
        Self { node, lease: node.id(), table, index, is_ready: true }
    }

    pub fn in_building(node: &'a Node, table: TableId, index: IndexId) -> Self {
        Self { is_ready: false, ..Self::in_ready(node, table, index) }
    }

    /// The table's definition in `catalog`, unless that has no use for the errand.
    pub fn table(&self, catalog: &Catalog) -> Result<Arc<Table>> {
        self.node.require_lease(self.lease)?;
        let is_wanted = |table: &&Arc<Table>| match self.is_ready {
            true => table.index(self.index).is_some() && catalog.is_ready(self.index),
            false => table.building(self.index).is_some(),
        };
        catalog.table_by_id(self.table).filter(is_wanted).cloned().ok_or_else(definition_changed)
    }

    /// `base` is from before the reads that the steps rest on. Returns the steps of the batches
    /// that found those reads out of date.
    pub fn write<Step>(
        &self,
        base: &Base,
        steps: impl IntoIterator<Item = (Partition, Step)>,
        add: impl Fn(&Step, &mut Batch),
    ) -> Result<Vec<Step>> {
        let (mut backlog, mut lost) = (Backlog::from_iter(steps), Vec::new());
        while !backlog.is_empty() {
            let catalog = self.node.catalog();
            self.table(&catalog)?;
            let admission = Admission { begun: base.time(), schema_version: catalog.version() };
            let (mut batches, contents) = backlog.next_round(&add);
            batches.iter_mut().for_each(|batch| batch.admission = Some(admission));
            for (verdict, (partition, steps)) in
                self.node.link.write(batches).into_iter().zip(contents)
            {
                match verdict {
                    Verdict::Committed { .. } => {}
                    Verdict::Conflict(_) | Verdict::Expired => lost.extend(steps),
                    Verdict::Fenced => backlog.extend(steps.into_iter().map(|it| (partition, it))),
                    Verdict::Failed(error) | Verdict::Unknown(error) => return Err(error),
                }
            }
            if self.node.link.marks().fence > self.node.catalog().version() {
                self.node.refresh_catalog()?;
            }
        }
        Ok(lost)
    }

    /// For what is harmless however old its reads are, as a hint is.
    pub fn put<'v>(&self, items: impl IntoIterator<Item = (Address, &'v [u8])>) -> Result<()> {
        let mut open: Vec<_> = items.into_iter().collect();
        while !open.is_empty() {
            let steps = open.into_iter().map(|item| (item.0.partition, item));
            open = self.write(&self.node.hold_base(), steps, |(address, value), batch| {
                batch.writes.push(Write::Put(address.key.clone(), value.to_vec()));
            })?;
        }
        Ok(())
    }

    pub fn put_hints(&self, hints: impl IntoIterator<Item = Address>) -> Result<()> {
        self.put(hints.into_iter().map(|hint| (hint, &[][..])))
    }
}
