//! What the catalog of the moment asks of a commit, whichever definitions its statements used.

use std::sync::Arc;

use sinter_catalog::{Catalog, ConstraintState, Index, IndexId, JobState, Table};
use sinter_types::Result;

use crate::ClusterTransaction;

pub struct Rules {
    pub catalog: Arc<Catalog>,
    /// Those that the transaction wrote.
    pub tables: Vec<Arc<Table>>,
}

/// A foreign key, from the side of its parent.
pub struct Dependent<'a> {
    pub parent_index: &'a Index,
    pub child: &'a Table,
    pub index: &'a Index,
}

impl Rules {
    /// Fails if a table is gone, or if schema changes have stopped waiting for the transaction.
    pub fn of(transaction: &ClusterTransaction<'_>, catalog: Arc<Catalog>) -> Result<Self> {
        transaction.node.require_lease(transaction.lease)?;
        let tables = sinter_store::writes::definitions(&catalog, transaction.writes.tables())?;
        Ok(Self { catalog, tables })
    }

    /// Whether a plan that follows the one follows the other too.
    pub fn agree_with(&self, other: &Self) -> bool {
        self.tables.iter().zip(&other.tables).all(|(own, others)| {
            own.lineage.fence == others.lineage.fence
                && own.tenure == others.tenure
                && maintained(own).eq(maintained(others))
                && dependents(&self.catalog, own).map(|it| it.id()).eq(dependents(
                    &other.catalog,
                    others,
                )
                .map(|it| it.id()))
        })
    }
}

impl Dependent<'_> {
    pub fn id(&self) -> (IndexId, IndexId) {
        (self.parent_index.id, self.index.id)
    }
}

/// The definition under which the table's rows have copies, while a job moves them.
pub fn target_of(table: &Table) -> Option<&Table> {
    let job = table.job.as_ref().filter(|job| !matches!(job.state, JobState::Columns(_)))?;
    job.plan.moves_rows().then_some(&job.plan.target)
}

fn maintained(table: &Table) -> impl Iterator<Item = IndexId> {
    let of_copies = target_of(table).into_iter().flat_map(Table::ordinary_indexes);
    table.ordinary_indexes().chain(of_copies).map(|index| index.id)
}

/// Without those that are being verified: their job waits for the transaction, and then reads the rows.
pub fn dependents<'a>(
    catalog: &'a Catalog,
    parent: &'a Table,
) -> impl Iterator<Item = Dependent<'a>> {
    catalog.children(parent.id).flat_map(move |child| {
        let ready = child.foreign_keys.iter().filter(|key| key.state == ConstraintState::Ready);
        ready.filter_map(move |key| {
            let parent_index = parent.unique_key_on(key.columns_in(parent.id)?)?;
            Some(Dependent { parent_index, child, index: child.index_starting_with(&key.columns)? })
        })
    })
}
