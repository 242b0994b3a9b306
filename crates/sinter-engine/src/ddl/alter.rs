//! ALTER TABLE, which also stands for CREATE INDEX and DROP INDEX.
//!
//! The whole new definition is worked out first. If it has new indexes:
//!
//! 1. The *old* definition is published again with those indexes added as `Building`.
//! 2. The store fills each of them, while reads and writes go on.
//! 3. The new definition is published. Only now does any part of the statement show.
//!
//! If a step fails, the indexes that are `Building` are removed. After a crash, [`recover`] does
//! the same.

use std::sync::Arc;

use sinter_catalog::{Catalog, CatalogEdit, Column, Index, IndexState, Table};
use sinter_sql::ast::{AlterAction, AlterTable, IndexKind};
use sinter_store::{Isolation, KeyRange, Scan, Store, Visit};
use sinter_types::errors::{internal, unsupported};
use sinter_types::{Outcome, Result};

use super::change::{Change, FullName};
use super::{definition, errors, index};
use crate::session::State;

pub fn table(alteration: &AlterTable, change: &Change) -> Result<Outcome> {
    let (state, actions) = (change.state, &alteration.actions[..]);
    let name = FullName::new(&alteration.table, state)?;
    let (mut new_name, mut next_id) = (name, None);
    for action in actions {
        match action {
            AlterAction::Rename(to) => new_name = FullName::new(to, state)?,
            AlterAction::SetOptions(options) => next_id = options.auto_increment.or(next_id),
            _ => {}
        }
    }
    let (_claim, catalog) = change.claim_tables([name, new_name])?;
    let old = name.require(&catalog)?;
    new_name.require_database(&catalog)?;
    if new_name != name && new_name.find(&catalog).is_some() {
        return Err(errors::table_exists(new_name.table));
    }
    let new = redefine(new_name.given_to(old), actions, &mut catalog.edit(), state)?;
    if new_name != name {
        change.wait_for_writers(old)?;
    }
    let published = build_new_indexes(old, &new, change).and_then(|()| {
        if let (Some((_, column)), Some(next_id)) = (old.auto_increment(), next_id) {
            set_next_id(next_id, column, old, change)?;
        }
        let mut edit = change.store().catalog().edit();
        edit.put_table(new);
        change.publish(edit)
    });
    if let Err(error) = published {
        let catalog = change.store().catalog();
        remove_unfinished_indexes(
            catalog.table_by_id(old.id).map(AsRef::as_ref),
            &catalog,
            change.store(),
        )?;
        return Err(error);
    }
    let is_minor =
        |action| matches!(action, &AlterAction::Rename(_) | &AlterAction::SetKeysEnabled(_));
    if actions.iter().all(is_minor) {
        return Ok(Outcome::default());
    }
    let info = format!("Records: 0  Duplicates: 0  Warnings: {}", state.context.warnings.count());
    Ok(Outcome { info, ..Outcome::default() })
}

/// Whatever their order, the actions name indexes as the table had them before the statement.
fn redefine(
    mut table: Table,
    actions: &[AlterAction],
    ids: &mut CatalogEdit,
    state: &State,
) -> Result<Table> {
    let (mut renamed, mut added) = (Vec::new(), Vec::new());
    for action in actions {
        match action {
            AlterAction::AddIndex(definition) => added.push(definition),
            AlterAction::DropIndex(name) => {
                let position =
                    position(name, &table).ok_or_else(|| errors::no_key_to_drop(name))?;
                if table.indexes.remove(position).name == index::PRIMARY {
                    return Err(unsupported("DROP PRIMARY KEY"));
                }
            }
            AlterAction::RenameIndex { from, .. } if index::is_reserved(from) => {
                return Err(errors::wrong_index_name(from));
            }
            AlterAction::RenameIndex { from, to } => {
                let index = existing(from, &mut table)?;
                // Its old name is free for another index of this statement to take.
                index.name.clear();
                renamed.push((index.id, to));
            }
            AlterAction::SetIndexVisible { index, visible } => {
                existing(index, &mut table)?.visible = *visible;
            }
            AlterAction::SetOptions(options) => {
                definition::apply_options(options, &mut table, state)?
            }
            AlterAction::SetKeysEnabled(_) => {
                state.context.note(errors::option_without_effect(&table.name));
            }
            AlterAction::Rename(_) | AlterAction::Force => {}
            other => return Err(unsupported(feature_of(other))),
        }
    }
    for (id, name) in renamed {
        index::check_new_name(name, &table)?;
        table.indexes.iter_mut().filter(|it| it.id == id).for_each(|it| it.name.clone_from(name));
    }
    for definition in added {
        if definition.kind == IndexKind::Primary && table.row_id().is_some() {
            return Err(unsupported("ADD PRIMARY KEY"));
        }
        index::add(definition, ids.new_index_id(), &mut table, state)?;
    }
    index::arrange(&mut table)?;
    Ok(table)
}

fn feature_of(action: &AlterAction) -> &'static str {
    match action {
        AlterAction::AddColumn { .. } => "ADD COLUMN",
        AlterAction::DropColumn(_) => "DROP COLUMN",
        AlterAction::RenameColumn { .. } => "RENAME COLUMN",
        AlterAction::ChangeColumn { .. } => "CHANGE and MODIFY COLUMN",
        AlterAction::SetColumnDefault { .. } | AlterAction::SetColumnVisible { .. } => {
            "ALTER COLUMN"
        }
        AlterAction::AddForeignKey(_) | AlterAction::DropForeignKey(_) => "foreign keys",
        AlterAction::DropConstraint(_) => "DROP CONSTRAINT",
        AlterAction::Convert(_) => "CONVERT TO CHARACTER SET",
        AlterAction::OrderBy(_) => "ALTER TABLE ... ORDER BY",
        _ => "CHECK constraints",
    }
}

fn position(name: &str, table: &Table) -> Option<usize> {
    let found =
        table.index_named(name).filter(|it| !name.is_empty() && it.name != index::ROW_ID_KEY)?;
    table.indexes.iter().position(|index| index.id == found.id)
}

fn existing<'a>(name: &str, table: &'a mut Table) -> Result<&'a mut Index> {
    let position =
        position(name, table).ok_or_else(|| crate::errors::unknown_key(name, &table.name))?;
    Ok(&mut table.indexes[position])
}

fn build_new_indexes(old: &Table, new: &Table, change: &Change) -> Result<()> {
    let added = new.indexes.iter().filter(|index| old.index(index.id).is_none());
    let mut interim = old.clone();
    interim
        .indexes
        .extend(added.clone().map(|it| Index { state: IndexState::Building, ..it.clone() }));
    if interim.indexes.len() == old.indexes.len() {
        return Ok(());
    }
    let (store, state) = (change.store(), change.state);
    let mut edit = store.catalog().edit();
    edit.put_table(interim);
    let catalog = store.change_catalog(edit, None)?;
    let interim = catalog.table_by_id(old.id).ok_or_else(|| internal("a claimed table is gone"))?;
    let (timeout, interrupt) = (state.settings().metadata_lock_timeout, &state.process.interrupt);
    added.into_iter().try_for_each(|index| store.build_index(interim, index.id, timeout, interrupt))
}

/// Takes back the changes that a crash cut short.
pub fn recover(store: &dyn Store) -> Result<()> {
    let catalog = store.catalog();
    let tables = catalog.databases().flat_map(|database| catalog.tables(&database.name));
    remove_unfinished_indexes(tables.map(AsRef::as_ref), &catalog, store)
}

fn remove_unfinished_indexes<'a>(
    tables: impl IntoIterator<Item = &'a Table>,
    catalog: &Catalog,
    store: &dyn Store,
) -> Result<()> {
    let is_ready = |index: &Index| index.state == IndexState::Ready;
    for table in tables.into_iter().filter(|table| !table.indexes.iter().all(is_ready)) {
        let mut table = table.clone();
        table.indexes.retain(is_ready);
        let mut edit = catalog.edit();
        edit.put_table(table);
        store.change_catalog(edit, None)?;
    }
    Ok(())
}

/// The counter goes back no further than to just above the largest id, and not at all while ids
/// are being drawn from it.
fn set_next_id(wanted: u64, column: &Column, table: &Arc<Table>, change: &Change) -> Result<()> {
    let (counters, counter) = (change.store().counters(), (table.id, column.id));
    let current = counters.peek(counter);
    if wanted >= current {
        return counters.observe(counter, wanted.saturating_sub(1));
    }
    change.wait_for_writers(table)?;
    let next = wanted.max(largest_id(column, table, change)?.saturating_add(1));
    counters.reset(counter, current, next)
}

fn largest_id(column: &Column, table: &Arc<Table>, change: &Change) -> Result<u64> {
    let index = index::led_by(column, table).ok_or_else(errors::wrong_auto_increment_key)?;
    let wanted: Vec<bool> = table.columns.iter().map(|other| other.id == column.id).collect();
    let scan = Scan {
        table,
        index,
        ranges: &[KeyRange::whole(index.id)],
        reverse: index.parts.first().is_some_and(|part| !part.descending),
        columns: &wanted,
        lock: None,
        may_match: None,
    };
    let mut reader =
        change.store().begin(Isolation::ReadCommitted, change.state.process.interrupt.clone());
    reader.begin_statement(change.state.settings().lock_timeout);
    let mut largest = 0;
    reader.scan(&scan, &mut |row| {
        let id = table.position(column.id).and_then(|position| row.get(position)?.as_int());
        largest = id.and_then(|id| u64::try_from(id).ok()).unwrap_or(0);
        Ok(Visit::Stop)
    })?;
    Ok(largest)
}
