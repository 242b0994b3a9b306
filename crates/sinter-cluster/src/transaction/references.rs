//! The two sides of a foreign key.
//!
//! On one node they meet at the parent's row lock, as on RocksDB. For the sake of other nodes, what
//! each side has found is recorded, and the commit looks again. A parent that is only held gets no
//! intent, so any number of nodes can add children to it at once.

use std::sync::Arc;

use sinter_catalog::{IndexId, Table, TableId};
use sinter_store::errors::definition_changed;
use sinter_store::{Isolation, KeyRange, LockMode, Lookup};
use sinter_types::Result;
use sinter_types::errors::internal;

use super::ClusterTransaction;
use crate::Placement;
use crate::backend::{Address, Key, Scan};

pub enum Reference {
    Parent(HeldParent),
    /// The ranges have no row but those that the transaction writes.
    NoChildren {
        table: TableId,
        index: IndexId,
        ranges: Vec<KeyRange>,
        /// The transaction's [reads](super::Grounds::reads) by then.
        after_reads: u64,
    },
}

/// A stored row that must keep a key in a unique index.
pub struct HeldParent {
    pub table: Arc<Table>,
    pub index: IndexId,
    pub key: Key,
    pub row: Address,
}

impl ClusterTransaction<'_> {
    pub(crate) fn share_parent(&self, parent: &Lookup<'_>) -> Result<bool> {
        let Lookup { table, index, .. } = *parent;
        self.locks.join(table.id);
        if !self.node.catalog().is_ready(index.id) {
            return Err(definition_changed());
        }
        let range = parent.ranges().pop().filter(|range| range.is_point);
        let range = range.ok_or_else(|| internal("a foreign key refers to no unique key"))?;
        let key = range.start.as_slice();
        if let Some(own) = self.own_holder(table, index, key)? {
            return Ok(own.is_some());
        }
        let holder = || self.stored_holder(table, index, key, |row, _| Ok(row.clone()));
        loop {
            let Some(row) = holder()? else {
                if self.pass_missing(table, &range)? && holder()?.is_none() {
                    return Ok(false);
                }
                continue;
            };
            let grant = self.locks.lock(&row.key, LockMode::Shared)?;
            if holder()?.as_ref() == Some(&row) {
                let parent =
                    HeldParent { table: table.clone(), index: index.id, key: key.into(), row };
                self.references.borrow_mut().push(Reference::Parent(parent));
                return Ok(true);
            }
            self.locks.release(&row.key, grant);
        }
    }

    /// Their parents are locked, so this node adds no child there but the transaction's own.
    pub(crate) fn find_childless(&self, children: &[Lookup<'_>]) -> Result<()> {
        let link = &self.node.link;
        let ranges =
            children.iter().flat_map(|it| it.ranges().into_iter().map(move |range| (it, range)));
        let placed = ranges.map(|(Lookup { table, index, .. }, range)| {
            let placement = Placement::of(table, index, link.layout);
            (placement.partitions(&range.start, &range.end), range.to_bytes())
        });
        let placed: Vec<_> = placed.collect();
        let scans = placed.iter().map(|(partitions, keys)| Scan {
            partitions,
            keys: keys.clone(),
            reverse: false,
            limit: 1,
        });
        let pages = link.scan(&scans.collect::<Vec<_>>())?;
        let empty = placed
            .into_iter()
            .zip(pages)
            .filter(|(_, it)| it.items.is_empty() && it.rest.is_none());
        self.childless.replace(empty.map(|((_, keys), _)| keys.start).collect());
        Ok(())
    }

    pub(crate) fn are_known_absent(&self, children: &Lookup<'_>) -> Result<bool> {
        let Lookup { table, index, .. } = *children;
        let [KeyRange { start, end, .. }] = &children.ranges()[..] else { return Ok(false) };
        if !self.childless.borrow().contains(start.as_slice()) {
            return Ok(false);
        }
        self.locks.join(table.id);
        let Some(writes) = self.writes.of_table(table) else { return Ok(true) };
        let keys = start.clone()..end.clone();
        Ok(match index.id == table.primary_key().id {
            true => writes.rows.range(keys).next().is_none(),
            false => {
                self.writes.entries(writes, table, index)?.entries.range(keys).next().is_none()
            }
        })
    }

    pub(crate) fn expect_no_children(&self, children: &Lookup<'_>) {
        let (table, index, ranges) = (children.table.id, children.index.id, children.ranges());
        let after_reads = self.grounds.borrow().reads;
        self.references.borrow_mut().push(Reference::NoChildren {
            table,
            index,
            ranges,
            after_reads,
        });
    }

    /// Does what a locking read does about a missing key. False if it has waited for an insert.
    fn pass_missing(&self, table: &Table, range: &KeyRange) -> Result<bool> {
        let gap = Some((range.start.as_slice(), range.end.as_slice()));
        let kept = gap.filter(|_| self.isolation == Isolation::RepeatableRead);
        let Some(claim) = self.locks.pass_gap(table.id, gap, kept) else { return Ok(true) };
        self.locks.release(&claim, self.locks.lock(&claim, LockMode::Shared)?);
        Ok(false)
    }
}
