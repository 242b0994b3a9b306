//! Undoing TRUNCATE: the old rows come back beside those written since.
//!
//! The job is the one that gives a table a new primary key, except that the store reads the rows of
//! two tables into it. So readers see all old rows or none, a clash of keys is a duplicate in the
//! build, and neither table is written to. The old rows are copied as they are stored. They must
//! therefore have the table's present fields, and are first held against its present rules.

use sinter_catalog::{
    Column, ColumnDefault, ForeignKey, Parent, Plan, Retirement, Table, Trace, Undoing,
};
use sinter_types::Result;
use sinter_types::errors::internal;

use crate::ddl::alter;
use crate::ddl::change::Change;
use crate::ddl::retention::errors;
use crate::ddl::retention::scope::Undo;
use crate::ddl::safeguards::returning;
use crate::ddl::widening::keeps_every_value;

pub fn run(trace: &Trace, undo: &Undo, change: &Change) -> Result<()> {
    let table = undo.require_table(trace)?;
    let old = undo.catalog.retained_table(trace.id);
    let old = old.ok_or_else(|| internal("a retained table is gone"))?;
    check_fields(old, table, undo)?;
    let keys =
        if change.state.settings().foreign_key_checks { &table.foreign_keys[..] } else { &[] };
    let keys = keys.iter().map(|key| key_of_old_rows(key, old, table, undo));
    let keys = keys.collect::<Result<Vec<_>>>()?;
    let named =
        Table { database: table.database.clone(), name: table.name.clone(), ..Table::clone(old) };
    let old_rows = Some(returning::candidate(&named, keys.iter()));
    let plan = plan(table, old, Undoing { old_rows, ..undo.undoing() }, undo);
    alter::carry_out(plan, table, change).map(drop)
}

/// Builds every index anew.
fn plan(table: &Table, old: &Table, undoing: Undoing, undo: &Undo) -> Plan {
    let (mut target, mut ids) = (table.clone(), undo.catalog.edit());
    target.indexes.iter_mut().for_each(|index| index.id = ids.new_index_id());
    let retained = old.lineage.retained_fields.iter().map(|retained| retained.field);
    let fields = old.columns.iter().map(|column| column.field).chain(retained);
    let fields = fields.chain(old.lineage.purged_fields.iter().copied());
    let is_shown = |field| table.columns.iter().any(|column| column.field == field);
    target
        .lineage
        .purge(fields.filter(|&it| !is_shown(it) && table.lineage.retained(it).is_none()));
    Plan {
        indexes: target.indexes.iter().map(|index| index.id).collect(),
        undoing: Some(undoing),
        ..Plan::instant(table, target)
    }
}

/// Refuses a column that would misread the old rows, now or after a further undo.
fn check_fields(old: &Table, table: &Table, undo: &Undo) -> Result<()> {
    // They may have a property of a column's name, which it would hide.
    let misreads = |column: &&Column| !reads(column, old) || old.is_shadowed_by(column);
    if let Some(column) = table.columns.iter().find(misreads) {
        return Err(undo.column_has_changed(table, column));
    }
    // Nothing will verify a dropped column when it returns.
    let is_safe = |column: &Column| match old.column(column.id) {
        Some((_, own)) => {
            own.field == column.field
                && keeps_every_value(&own.data_type, &column.data_type)
                && (column.nullable || !own.nullable)
        }
        None => column.id >= old.next_column_id && reads(column, old),
    };
    for (id, reversal) in undo.later() {
        let own = reversal.tables.iter().filter(|(trace, _)| trace.first_id == table.first_id());
        let edits = own.filter_map(|(_, event)| event.alteration()).flat_map(|it| &it.columns);
        let mut dropped =
            edits.filter(|it| it.column.after.is_none()).filter_map(|it| it.retired());
        if let Some(column) = dropped.find(|column| !is_safe(column)) {
            return Err(errors::old_rows_lack(undo.id, id, &column.name));
        }
    }
    Ok(())
}

/// Whether the rows of `old` have the column's field, or rightly lack it.
fn reads(column: &Column, old: &Table) -> bool {
    if let Some((_, own)) = old.column(column.id) {
        return own.field == column.field;
    }
    if let Some(retained) = old.lineage.retained(column.field) {
        let unset = Some(column.unset_value());
        return matches!(&retained.cause, Retirement::Dropped { inserted } if *inserted != unset);
    }
    let was_filled = column.generated.is_some()
        || column.auto_increment
        || (column.absent_value.is_null()
            && (!column.nullable || matches!(column.default, ColumnDefault::Expression(_))));
    column.field == column.id && !was_filled
}

/// Writers to the parent look for the old rows in their own indexes.
fn key_of_old_rows(
    key: &ForeignKey,
    old: &Table,
    table: &Table,
    undo: &Undo,
) -> Result<ForeignKey> {
    let mut key = key.clone();
    let mut is_served = old.index_starting_with(&key.columns).is_some();
    if let Parent::Present { table: parent, columns } = &mut key.parent
        && *parent == table.id
    {
        *parent = old.id;
        is_served &= old.unique_key_on(columns).is_some();
    }
    if is_served {
        return Ok(key);
    }
    let by = undo.blame_alteration(table, |later| !later.foreign_keys.is_empty());
    Err(errors::changed_since(undo.id, format_args!("foreign key '{}'", key.name), by))
}
