//! Bringing dropped tables back, with foreign keys that hold in both directions.
//!
//! While its keys are verified, a table is in the catalog as `Returning`: it has no name, but
//! writers to its parents see it, and may not take a parent from its rows. It stays retained all the
//! while, so a failure or a crash only has to forget it again.

use std::collections::HashMap;
use std::sync::Arc;

use sinter_catalog::{
    CatalogEdit, ChangeId, ConstraintState, ForeignKey, KeptKey, Parent, Privileges, Table,
    TableEvent, Tenure,
};
use sinter_store::describe_row;
use sinter_store::errors::definition_changed;
use sinter_types::Result;
use sinter_types::errors::internal;

use super::{respect_locks, rows};
use crate::ddl::change::Change;
use crate::ddl::constraint;
use crate::ddl::retention::scope::Undo;
use crate::ddl::retention::{errors, send_back};
use crate::state::State;
use crate::write::{NO_PARENT_ROW, verify_parent};

/// The tables that the change dropped, each with its foreign keys.
pub fn tables(undo: &Undo, state: &State) -> Result<Vec<Table>> {
    let mut dropped = HashMap::new();
    for (trace, event) in &undo.reversal.tables {
        if let TableEvent::Dropped { foreign_keys } = event {
            let table = undo.catalog.retained_table(trace.id);
            let table = table.ok_or_else(|| internal("a retained table is gone"))?;
            dropped.insert(trace.first_id, (table, foreign_keys));
        }
    }
    let restore = |&(table, keys): &(&Arc<Table>, &Vec<KeptKey>)| {
        let link = |kept: &KeptKey| {
            let fellow = kept.parent.as_ref().and_then(|(first_id, _)| dropped.get(first_id));
            let parent = fellow.map(|(parent, _)| *parent).or_else(|| undo.parent(kept));
            link(kept, table, parent.map(AsRef::as_ref), undo, state)
        };
        let foreign_keys = keys.iter().map(link).collect::<Result<_>>()?;
        Ok(Table { foreign_keys, ..Table::clone(table) })
    };
    dropped.values().map(restore).collect()
}

/// The key as `child` would have it.
pub fn link(
    kept: &KeptKey,
    child: &Table,
    parent: Option<&Table>,
    undo: &Undo,
    state: &State,
) -> Result<ForeignKey> {
    match (parent, &kept.parent, &kept.key.parent) {
        (Some(parent), ..) => {
            constraint::restore(kept, child, parent, state).map_err(|error| undo.misfit(error))
        }
        (None, Some((first_id, _)), Parent::Missing { table, .. })
            if state.settings().foreign_key_checks =>
        {
            Err(undo.table_is_gone(*first_id, table))
        }
        _ => Ok(kept.key.clone()),
    }
}

/// Runs `publish` once the tables that `planned` brings back agree with those that stayed.
pub fn verified(
    planned: &CatalogEdit,
    undo: &Undo,
    change: &Change,
    publish: impl FnOnce() -> Result<()>,
) -> Result<()> {
    let (catalog, state) = (undo.catalog, change.state);
    let stayed = |id| catalog.table_by_id(id).is_some();
    let (mut candidates, mut orphans) = (Vec::new(), Vec::new());
    let arriving = planned.tables().values().flatten().filter(|it| !stayed(it.id));
    for table in arriving.filter(|it| catalog.retained_table(it.id).is_some()) {
        let has_outer_parent = |key: &&ForeignKey| matches!(key.parent, Parent::Present { table, .. } if stayed(table));
        let candidate = candidate(table, table.foreign_keys.iter().filter(has_outer_parent));
        let adopted = constraint::adopted(table, catalog, state).map_err(|it| undo.misfit(it))?;
        if !candidate.foreign_keys.is_empty() || !adopted.is_empty() {
            candidates.push(candidate);
            orphans.extend(adopted);
        }
    }
    if candidates.is_empty() || !state.settings().foreign_key_checks {
        return publish();
    }
    rows::announce(change)?;
    let outcome = admit(&candidates, change).and_then(|()| {
        for table in &candidates {
            verify_keys(table, &table.foreign_keys, undo.id, change)?;
        }
        for (child, key) in orphans {
            verify_keys(child, &[key], undo.id, change)?;
        }
        respect_locks(undo.id, change)?;
        publish()
    });
    if outcome.is_err() {
        change.store().amend_catalog(&mut |edit| {
            candidates.iter().for_each(|table| send_back(table.id, edit));
            Ok(())
        })?;
    }
    outcome
}

/// A retained table as it is while `keys` are verified.
pub fn candidate<'k>(table: &Table, keys: impl Iterator<Item = &'k ForeignKey>) -> Arc<Table> {
    let keys = keys.map(|key| ForeignKey { state: ConstraintState::Verifying, ..key.clone() });
    Arc::new(Table { tenure: Tenure::Returning, foreign_keys: keys.collect(), ..table.clone() })
}

/// From its return on, no write takes a parent from the candidates' rows.
pub fn admit(candidates: &[Arc<Table>], change: &Change) -> Result<()> {
    let mut edit = change.store().catalog().edit();
    for table in candidates {
        // Putting it again makes the edit conflict with a purge.
        let retained = edit.retained_table(table.id).ok_or_else(definition_changed)?;
        edit.retain_table(Table::clone(retained));
        edit.put_table(Table::clone(table));
    }
    let catalog = change.store().change_catalog(edit, Vec::new())?;
    for key in candidates.iter().flat_map(|table| &table.foreign_keys) {
        if let Parent::Present { table, .. } = key.parent
            && let Some(parent) = catalog.table_by_id(table)
        {
            change.wait_for_writers([parent.id])?;
        }
    }
    Ok(())
}

pub fn verify_keys(
    child: &Arc<Table>,
    keys: &[ForeignKey],
    undone: ChangeId,
    change: &Change,
) -> Result<()> {
    if keys.is_empty() {
        return Ok(());
    }
    let (state, catalog) = (change.state, change.store().catalog());
    let rights = state.identity.rights(&catalog).on_table(&child.database, &child.name);
    let name_row = |row: &[_]| match rights.contains(Privileges::SELECT) {
        true => {
            format!("{} of '{}'", describe_row(child, row, &state.context.time_zone), child.name)
        }
        false => "a row of a table that you may not read".to_owned(),
    };
    let checked = rows::any(child, change, |row, reader| {
        for key in keys {
            verify_parent(child, key, row, reader, &catalog).map_err(|error| {
                match error.code() {
                    NO_PARENT_ROW => errors::no_parent(undone, name_row(row), &key.name),
                    _ => error,
                }
            })?;
        }
        Ok(false)
    });
    checked.map(drop)
}
