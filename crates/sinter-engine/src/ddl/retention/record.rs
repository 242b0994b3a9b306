//! What a schema change leaves behind as it is published.

use std::collections::HashSet;
use std::sync::Arc;

use sinter_catalog::{
    AccountId, Catalog, CatalogEdit, ChangeState, ColumnEdit, Edited, Privileges, RetainedField,
    Retention, Retirement, Reversal, SchemaChange, Table, TableEvent, TableId, Trace,
};
use sinter_store::Store;
use sinter_types::Result;

use super::{Families, difference, discard_data, retained, send_back};
use crate::ddl::change::Change;
use crate::ddl::constraint;
use crate::rights::Rights;
use crate::sequence::Source;

fn describe(edit: &CatalogEdit, record: &SchemaChange, change: &Change) -> Result<Reversal> {
    let base = edit.base();
    let undone = record.undoes.map(|id| retained(id, base)).transpose()?.map(|(_, it)| &**it);
    let databases = edit.databases().iter().map(|(name, after)| (base.database(name), after));
    let views = edit.views().iter().map(|(id, after)| (base.view_by_id(*id), after));
    let tables = table_events(edit, undone, change.store());
    Ok(Reversal {
        position: change.store().position()?,
        time_zone: undone.map_or(&record.origin.time_zone, |undone| &undone.time_zone).clone(),
        readers: readers(&tables, base),
        databases: databases.filter_map(edited).collect(),
        views: views.filter_map(edited).collect(),
        tables,
    })
}

fn edited<T: Clone + PartialEq>((before, after): (Option<&T>, &Option<T>)) -> Option<Edited<T>> {
    (before != after.as_ref()).then(|| Edited { before: before.cloned(), after: after.clone() })
}

fn table_events(
    edit: &CatalogEdit,
    undone: Option<&Reversal>,
    store: &dyn Store,
) -> Vec<(Trace, TableEvent)> {
    let base = edit.base();
    let arriving = edit.tables().values().flatten().filter(|it| base.table_by_id(it.id).is_none());
    let successors: HashSet<_> = (arriving.filter(|it| base.retained_table(it.id).is_none()))
        .filter_map(|table| table.lineage.first_id)
        .collect();
    let event = |(id, new): (&TableId, &Option<Arc<Table>>)| {
        let old = base.table_by_id(*id).filter(|table| table.is_permanent());
        let new = new.as_ref().filter(|table| table.is_permanent());
        let table = old.or(new)?;
        let event = match (old, new) {
            (Some(_), None) if successors.contains(&table.first_id()) => TableEvent::Truncated,
            (Some(old), None) => {
                let keys = old.without_job().foreign_keys;
                let foreign_keys = keys.iter().map(|key| constraint::keep(key, base)).collect();
                TableEvent::Dropped { foreign_keys }
            }
            (Some(old), Some(_)) if old.old_rows().is_some() => {
                TableEvent::Refilled { truncated_at: undone?.position }
            }
            (Some(old), Some(new)) => {
                let mut old = old.without_job();
                // A renaming leaves a sequence where it stands, and so must its undo.
                let keeps_name = (&old.database, &old.name) == (&new.database, &new.name);
                let source = Source::of(&old).filter(|_| keeps_name);
                if let Some((source, sequence)) = source.zip(old.sequence.as_mut()) {
                    sequence.origin = source.upcoming(store);
                }
                TableEvent::Altered(difference::between(&old, new, base)?)
            }
            (None, _) if successors.contains(&table.first_id()) => return None,
            (None, _) => {
                let brought_rows = base.table_by_id(*id).or(base.retained_table(*id)).is_some();
                TableEvent::Created { brought_rows }
            }
        };
        Some((Trace::of(table), event))
    };
    edit.tables().iter().filter_map(event).collect()
}

fn readers(tables: &[(Trace, TableEvent)], catalog: &Catalog) -> Vec<AccountId> {
    let losers: Vec<_> = tables.iter().filter(|(_, event)| event.retains_data()).collect();
    let reads = |rights: Rights| {
        let held = |trace: &Trace| rights.on_table(&trace.database, &trace.name);
        !losers.is_empty() && losers.iter().all(|(it, _)| held(it).contains(Privileges::SELECT))
    };
    catalog.accounts().filter(|account| reads(Rights::of(account))).map(|it| it.id).collect()
}

/// Has `edit` keep the data that it takes away, and end the change that it undoes. `asked` is the
/// same edit without what follows from it for other tables.
pub fn retain(asked: &CatalogEdit, edit: &mut CatalogEdit, change: &Change) -> Result<()> {
    let (mut record, base) = (change.record(edit)?, asked.base());
    let reversal = describe(asked, &record, change)?;
    if let Some(id) = record.undoes {
        let (original, undone) = retained(id, base)?;
        release_tables(undone, edit);
        let retention = Retention::Nothing;
        edit.put_change(SchemaChange { retention, ..original.in_state(ChangeState::Undone) });
    }
    for (trace, event) in &reversal.tables {
        let Some(old) = base.table_by_id(trace.id) else { continue };
        if event.retains_table() {
            edit.retain_table(Table { foreign_keys: Vec::new(), ..old.without_job() });
        } else if let Some((alteration, new)) = event.alteration().zip(edit.table(trace.id)) {
            edit.put_table(with_retained_fields(old, new, &alteration.columns));
        }
    }
    let is_empty =
        reversal.databases.is_empty() && reversal.views.is_empty() && reversal.tables.is_empty();
    record.retention = if is_empty {
        Retention::Nothing
    } else if base.policy().undo_retention.is_zero() {
        discard_data(&reversal, &Families::of(base), edit);
        Retention::Expired
    } else {
        Retention::Kept(Arc::new(reversal))
    };
    edit.put_change(record);
    Ok(())
}

/// A dropped table is back. A truncated one has given its rows to its successor, and goes.
fn release_tables(undone: &Reversal, edit: &mut CatalogEdit) {
    for (trace, event) in undone.tables.iter().filter(|(_, event)| event.retains_table()) {
        edit.release_table(trace.id);
        if *event == TableEvent::Truncated {
            send_back(trace.id, edit);
        }
    }
}

/// The fields that `old` has lost and that an undo would compute again are purged at once.
fn with_retained_fields(old: &Table, new: &Table, edits: &[ColumnEdit]) -> Table {
    let mut table = new.clone();
    let shown: HashSet<_> = table.columns.iter().map(|column| column.field).collect();
    table.lineage.retained_fields.retain(|retained| !shown.contains(&retained.field));
    table.lineage.retain(edits.iter().filter_map(|edit| {
        let column = edit.retired()?;
        let cause = if edit.column.after.is_some() {
            Retirement::Converted { column: column.id }
        } else {
            let inserted = Some(column.value_while_dropped());
            Retirement::Dropped { inserted: inserted.filter(|it| *it != column.absent_value) }
        };
        Some(RetainedField { field: column.field, cause })
    }));
    let lost = old.columns.iter().map(|column| column.field).filter(|it| !shown.contains(it));
    let computed: Vec<_> = lost.filter(|&field| table.lineage.retained(field).is_none()).collect();
    table.lineage.purge(computed);
    table
}
