//! Undoing what was created, dropped or renamed: tables, views and databases, all in one edit.

use std::sync::Arc;

use sinter_catalog::{CatalogEdit, Database, Edited, Table, TableEvent, Trace, View};
use sinter_sql::quote_identifier;
use sinter_types::Result;
use sinter_types::errors::internal;

use super::merge;
use crate::ddl::alter::control;
use crate::ddl::change::Change;
use crate::ddl::retention::errors;
use crate::ddl::retention::scope::{Undo, revert};
use crate::ddl::safeguards::{Watch, returning};
use crate::ddl::table;

pub fn run(undo: &Undo, change: &Change) -> Result<()> {
    let planned = edit(undo, change)?;
    if change.is_rehearsal() {
        return change.publish(planned);
    }
    let publish = || {
        // Verifying has moved the catalog on.
        let catalog = change.store().catalog();
        change.publish(edit(&Undo::new(undo.original, undo.reversal, &catalog), change)?)
    };
    let staying = planned.tables().values().flatten().map(|table| table.id);
    change.wait_for_writers(staying.filter(|&id| undo.catalog.table_by_id(id).is_some()))?;
    control::steered(change, || {
        returning::verified(&planned, undo, change, || match Watch::begin(undo.id, change)? {
            Some(watch) => watch.publish(&publish),
            None => publish(),
        })
    })
}

fn edit(undo: &Undo, change: &Change) -> Result<CatalogEdit> {
    let mut edit = undo.catalog.edit();
    returning::tables(undo, change.state)?.into_iter().for_each(|table| edit.put_table(table));
    for (trace, event) in &undo.reversal.tables {
        revert_table(trace, event, &mut edit, undo, change)?;
    }
    undo.reversal.views.iter().try_for_each(|view| revert_view(view, &mut edit, undo))?;
    undo.reversal.databases.iter().try_for_each(|it| revert_database(it, &mut edit, undo))?;
    check_names(&edit, undo)?;
    Ok(edit)
}

fn revert_table(
    trace: &Trace,
    event: &TableEvent,
    edit: &mut CatalogEdit,
    undo: &Undo,
    change: &Change,
) -> Result<()> {
    match event {
        TableEvent::Dropped { .. } => {}
        TableEvent::Created { .. } => edit.drop_table(undo.require_table(trace)?.id),
        TableEvent::Altered(renaming) => {
            let present = undo.require_table(trace)?;
            edit.put_table(merge::table(present, trace, renaming, undo, change.state)?);
        }
        TableEvent::Refilled { .. } => {
            let refills = |event: &TableEvent| matches!(event, TableEvent::Refilled { .. });
            let mut later = undo.later().flat_map(|(_, reversal)| &reversal.tables);
            if later.any(|(it, event)| it.first_id == trace.first_id && refills(event)) {
                let by = undo.blame_event(trace.first_id, refills);
                return Err(errors::changed_since(undo.id, format!("table '{}'", trace.name), by));
            }
            table::replace_by_empty(undo.require_table(trace)?, edit, change)?;
        }
        TableEvent::Truncated => return Err(internal("TRUNCATE changes one table alone")),
    }
    Ok(())
}

fn revert_view(view: &Edited<Arc<View>>, edit: &mut CatalogEdit, undo: &Undo) -> Result<()> {
    let Some(edited) = view.either() else { return Ok(()) };
    let changed = || {
        let is_it = |other: &Edited<Arc<View>>| other.either().is_some_and(|it| it.id == edited.id);
        let by = undo.blame(|later| later.views.iter().any(is_it));
        errors::changed_since(undo.id, format_args!("view '{}'", edited.name), by)
    };
    let query = |view: &View| View { name: String::new(), ..view.clone() };
    match (&view.before, &view.after, undo.catalog.view_by_id(edited.id)) {
        (Some(before), None, None) => edit.put_view(View::clone(before)),
        (None, Some(after), Some(present)) if query(after) == query(present) => {
            edit.drop_view(present.id);
        }
        (Some(before), Some(after), Some(present)) => {
            let name = revert(&before.name, &after.name, &present.name).ok_or_else(changed)?;
            let view = revert(query(before), query(after), query(present)).ok_or_else(changed)?;
            edit.put_view(View { name: name.clone(), ..view });
        }
        _ => return Err(changed()),
    }
    Ok(())
}

fn revert_database(
    database: &Edited<Arc<Database>>,
    edit: &mut CatalogEdit,
    undo: &Undo,
) -> Result<()> {
    let Some(name) = database.either().map(|it| &it.name) else { return Ok(()) };
    let object = format!("database '{name}'");
    match (&database.before, &database.after, undo.catalog.database(name)) {
        (Some(before), after, present) if after.as_ref() == present => {
            edit.put_database(Database::clone(before));
        }
        (_, None, _) => {
            return Err(errors::name_taken(undo.id, object, blame_database(name, undo)));
        }
        (None, _, Some(_)) => {
            let tables = undo.catalog.tables(name).filter(|it| !edit.tables().contains_key(&it.id));
            let views = undo.catalog.views(name).filter(|it| !edit.views().contains_key(&it.id));
            if let Some(newer) = tables.map(|it| &it.name).chain(views.map(|it| &it.name)).next() {
                let statement = format!("DROP DATABASE {}", quote_identifier(name));
                let data = format_args!("'{newer}', which is in the database now");
                return Err(errors::would_discard(undo.id, data, statement));
            }
            edit.drop_database(name);
        }
        _ => return Err(errors::changed_since(undo.id, object, blame_database(name, undo))),
    }
    Ok(())
}

fn blame_database(name: &str, undo: &Undo) -> String {
    undo.blame(|later| later.databases.iter().filter_map(Edited::either).any(|it| it.name == name))
}

/// Each table and view that the edit puts must find its database, and its name free.
pub fn check_names(edit: &CatalogEdit, undo: &Undo) -> Result<()> {
    let name_of = |table: &'_ Arc<Table>| (table.database.clone(), table.name.clone());
    let tables = edit.tables().values().flatten().map(name_of);
    let views = edit.views().values().flatten().map(|it| (it.database.clone(), it.name.clone()));
    for (database, name) in tables.chain(views) {
        let catalog = undo.catalog;
        if catalog.database(&database).is_none() && !edit.databases().contains_key(&database) {
            let (object, by) = (format!("database '{database}'"), blame_database(&database, undo));
            return Err(errors::changed_since(undo.id, object, by));
        }
        if catalog.table(&database, &name).is_some_and(|it| !edit.tables().contains_key(&it.id))
            || catalog.view(&database, &name).is_some_and(|it| !edit.views().contains_key(&it.id))
        {
            return Err(undo.name_is_taken(&database, &name));
        }
    }
    Ok(())
}
