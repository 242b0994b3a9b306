//! The definition that a table has while its job runs.

use std::sync::Arc;

use sinter_catalog::{
    CatalogEdit, Column, ColumnDefault, ColumnId, ConstraintState, ForeignKey, Index, IndexState,
    Job, Parent, Plan, Retirement, Table, Visibility,
};

/// The old definition, with the job and with room for what it builds.
pub fn begin(old: &Table, job: &Arc<Job>, ids: &mut CatalogEdit) -> Table {
    let Plan { target, first_new_field, indexes, revived, .. } = &job.plan;
    let mut table = old.clone();
    table.job = Some(Arc::clone(job));
    table.next_column_id = target.next_column_id;
    table.lineage.fence += u64::from(job.plan.has_row_rules() || !revived.is_empty());
    for column in &target.columns {
        let id = job.plan.stand_in(column);
        if id >= *first_new_field {
            table.columns.push(stand_in(id, column, old));
        }
    }
    if job.plan.moves_rows() {
        // The target's indexes lead to another primary key, so the store finds them in the job. New
        // foreign keys need theirs beforehand, and get copies that lead to the present one.
        for index in new_keys(&job.plan).flat_map(|key| serving(key, target)) {
            table.indexes.push(Index { id: ids.new_index_id(), ..building(index, &job.plan) });
        }
    } else {
        let built = target.indexes.iter().filter(|index| indexes.contains(&index.id));
        table.indexes.extend(built.map(|index| building(index, &job.plan)));
    }
    table
}

/// The definition that enforces the new foreign keys, once their indexes are built.
pub fn with_foreign_keys(interim: &Table, plan: &Plan) -> Table {
    let mut table = interim.clone();
    table.lineage.fence += 1;
    let restate = |ids: &mut [ColumnId]| ids.iter_mut().for_each(|id| *id = interim_id(*id, plan));
    for key in new_keys(plan) {
        let mut key = ForeignKey { state: ConstraintState::Verifying, ..key.clone() };
        restate(&mut key.columns);
        if let Parent::Present { table: parent, columns } = &mut key.parent
            && *parent == table.id
        {
            restate(columns);
        }
        table.foreign_keys.push(key);
    }
    table
}

pub fn new_keys(plan: &Plan) -> impl Iterator<Item = &ForeignKey> {
    plan.target.foreign_keys.iter().filter(|key| plan.foreign_keys.contains(&key.name))
}

/// The indexes of its own table that a foreign key uses.
fn serving<'a>(key: &ForeignKey, table: &'a Table) -> impl Iterator<Item = &'a Index> + use<'a> {
    let as_parent = key.columns_in(table.id).and_then(|columns| table.unique_key_on(columns));
    table.index_starting_with(&key.columns).into_iter().chain(as_parent)
}

/// A column that stores the same field, and that no statement sees or computes.
fn stand_in(id: ColumnId, column: &Column, old: &Table) -> Column {
    let (absent_value, inserted) = match old.lineage.retained(column.field).map(|it| &it.cause) {
        None => (column.absent_value.clone(), column.absent_value.clone()),
        Some(Retirement::Dropped { .. }) => {
            (column.absent_value.clone(), column.value_while_dropped())
        }
        Some(Retirement::Converted { .. }) => (column.unset_value(), column.unset_value()),
    };
    Column {
        id,
        nullable: true,
        default: ColumnDefault::Value(inserted),
        absent_value,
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
