//! The definition that a table has while its job runs.

use std::sync::Arc;

use sinter_catalog::{
    Column, ColumnDefault, ColumnId, ConstraintState, ForeignKey, Index, IndexState, Job, Parent,
    Plan, Table, Visibility,
};
use sinter_types::Result;
use sinter_types::errors::unsupported;

/// The old definition, with the job and with room for what it builds.
pub fn begin(old: &Table, job: &Arc<Job>) -> Table {
    let Plan { target, first_new_field, indexes, .. } = &job.plan;
    let mut table = old.clone();
    table.job = Some(Arc::clone(job));
    table.next_column_id = target.next_column_id;
    table.lineage.fence += u64::from(job.plan.has_row_rules());
    let is_new = |column: &&Column| column.field >= *first_new_field;
    table.columns.extend(target.columns.iter().filter(is_new).map(stand_in));
    // The indexes of moved rows lead to another primary key, so the store finds them in the job.
    if !job.plan.moves_rows() {
        let built = target.indexes.iter().filter(|index| indexes.contains(&index.id));
        table.indexes.extend(built.map(|index| building(index, &job.plan)));
    }
    table
}

/// The definition that enforces the new foreign keys, once their indexes are built.
pub fn with_foreign_keys(interim: &Table, plan: &Plan) -> Result<Table> {
    let mut table = interim.clone();
    table.lineage.fence += 1;
    let restate = |ids: &mut [ColumnId]| ids.iter_mut().for_each(|id| *id = interim_id(*id, plan));
    for key in plan.target.foreign_keys.iter().filter(|it| plan.foreign_keys.contains(&it.name)) {
        let mut key = ForeignKey { state: ConstraintState::Verifying, ..key.clone() };
        restate(&mut key.columns);
        let mut is_indexed = table.index_starting_with(&key.columns).is_some();
        if let Parent::Present { table: parent, columns } = &mut key.parent
            && *parent == table.id
        {
            restate(columns);
            is_indexed &= table.unique_key_on(columns).is_some();
        }
        if !is_indexed {
            return Err(unsupported("a new primary key and a new foreign key in one ALTER TABLE"));
        }
        table.foreign_keys.push(key);
    }
    Ok(table)
}

/// A column that stores the same field, and that no statement sees or computes.
fn stand_in(column: &Column) -> Column {
    Column {
        id: column.field,
        nullable: true,
        default: ColumnDefault::Value(column.absent_value.clone()),
        on_update_now: false,
        auto_increment: false,
        generated: None,
        visibility: Visibility::Hidden,
        ..column.clone()
    }
}

fn building(index: &Index, plan: &Plan) -> Index {
    let mut index = Index { state: IndexState::Building, ..index.clone() };
    index.parts.iter_mut().for_each(|part| part.column = interim_id(part.column, plan));
    index
}

fn interim_id(id: ColumnId, plan: &Plan) -> ColumnId {
    plan.target.column(id).map_or(id, |(_, column)| plan.stand_in(column))
}
