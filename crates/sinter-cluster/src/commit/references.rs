//! Foreign keys between nodes: each side writes, then looks.
//!
//! A child has announced its hint when it reads its parent. A parent has announced the intent that
//! takes its key away when it searches for children. So at least one of them sees the other.
//!
//! The statements have judged the transaction's own rows, which no other can change. The look is for
//! what others have done since.

use std::collections::{BTreeMap, BTreeSet};

use sinter_catalog::{Catalog, Table};
use sinter_store::errors::overtaken;
use sinter_store::format::entry::Entries;
use sinter_types::Result;

use super::attempt::Attempt;
use super::{Commits, ROWS_AT_ONCE};
use crate::backend::{Address, Partition};
use crate::format::{AttemptId, indexed_values};
use crate::survey::{Search, survey};
use crate::transaction::{HeldParent, Reference};
use crate::{ClusterTransaction, read};

pub struct Look<'a> {
    parents: Vec<&'a HeldParent>,
    /// Those that the transaction has written since it held them.
    written_parents: Vec<&'a HeldParent>,
    children: Vec<Search<'a>>,
}

impl<'a> Look<'a> {
    pub fn new(
        transaction: &ClusterTransaction<'_>,
        catalog: &'a Catalog,
        references: &'a [Reference],
        late_searches: &[Search<'a>],
    ) -> Self {
        let (mut parents, mut children) = (BTreeMap::new(), late_searches.to_vec());
        let mut written_parents = Vec::new();
        for reference in references {
            match reference {
                Reference::Parent(parent)
                    if transaction.has_written(&parent.table, &parent.row) =>
                {
                    written_parents.push(parent);
                }
                Reference::Parent(parent) => {
                    parents.insert((&parent.row, &parent.key), parent);
                }
                // If the index is gone, so is the key, or it counts as a new one.
                Reference::NoChildren { table, index, ranges, .. } => {
                    let Some(table) = catalog.table_by_id(*table) else { continue };
                    let Some(index) = table.index(*index) else { continue };
                    let search = |range| Search::new(&transaction.node.link, table, index, range);
                    children.extend(ranges.iter().map(search));
                }
            }
        }
        Self { parents: parents.into_values().collect(), written_parents, children }
    }

    pub fn is_empty(&self) -> bool {
        self.parents.is_empty() && self.children.is_empty()
    }

    /// A node that does not know the foreign key yet would not look for children. So a parent's
    /// partition must refuse such nodes before the parent is read.
    pub fn unfenced_partitions(&self, commits: &Commits, version: u64) -> BTreeSet<Partition> {
        let partitions = self.parents.iter().map(|parent| parent.row.partition);
        partitions.filter(|&partition| !commits.has_fenced(partition, version)).collect()
    }

    /// Everything is announced.
    pub fn run(&self, attempt: &Attempt<'_>) -> Result<()> {
        // The write may rest on a later version than the hold did, and only that one is checked.
        for parent in &self.written_parents {
            if !has_key(parent, attempt.found(&parent.row).and_then(|found| found.image()))? {
                return Err(overtaken());
            }
        }
        for parents in self.parents.chunks(ROWS_AT_ONCE) {
            require_parents(attempt, parents.to_vec())?;
        }
        if self.children.is_empty() { Ok(()) } else { self.require_no_children(attempt) }
    }

    fn require_no_children(&self, attempt: &Attempt<'_>) -> Result<()> {
        let Attempt { link, transaction, patience, .. } = *attempt;
        loop {
            let closed = attempt.base.max(link.marks().horizon);
            let is_own = |table: &Table, row: &Address| transaction.has_written(table, row);
            let surveys = survey(link, &self.children, &is_own)?;
            if surveys.iter().any(|survey| !survey.holders.is_empty()) {
                return Err(overtaken());
            }
            let rivals: BTreeSet<_> = surveys.into_iter().flat_map(|it| it.undecided).collect();
            // Past that horizon, the cleaner may have taken a hint before the scan came to it.
            if rivals.is_empty() && link.marks().horizon <= closed {
                return Ok(());
            }
            patience.spend()?;
            patience.outlast(attempt.plan.attempt, rivals)?;
        }
    }
}

fn require_parents(attempt: &Attempt<'_>, mut parents: Vec<&HeldParent>) -> Result<()> {
    while !parents.is_empty() {
        let rows: Vec<_> = parents.iter().map(|parent| parent.row.clone()).collect();
        let mut threats = Vec::<(&HeldParent, AttemptId)>::new();
        for (parent, found) in parents.iter().zip(read::latest(attempt.link, &rows)?) {
            if !has_key(parent, found.image())? {
                return Err(overtaken());
            }
            let next = found.cell.intent.as_ref().and_then(|intent| intent.next.as_ref());
            if let Some((rival, next)) = found.rival().zip(next)
                && !has_key(parent, next.image.as_deref())?
            {
                threats.push((parent, rival));
            }
        }
        let rivals;
        (parents, rivals) = threats.into_iter().unzip();
        attempt.patience.outlast(attempt.plan.attempt, rivals)?;
    }
    Ok(())
}

fn has_key(parent: &HeldParent, image: Option<&[u8]>) -> Result<bool> {
    let Some((image, index)) = image.zip(parent.table.index(parent.index)) else {
        return Ok(false);
    };
    let (row, mut entries) = (indexed_values(&parent.table, index, image)?, Entries::default());
    Ok(entries.set(&parent.table, index, &row)?.iter().any(|entry| entry.key() == parent.key))
}
