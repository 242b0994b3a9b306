//! The indexes of an altered table. Clauses name them as the table had them before the statement.

use sinter_catalog::{CatalogEdit, ColumnId, Index, IndexPart, Table};
use sinter_sql::ast::{AlterAction, IndexDefinition, IndexKind, KeySource};
use sinter_types::{DataType, Result};

use crate::column_type;
use crate::ddl::index::{self, PRIMARY, ROW_ID_KEY};
use crate::ddl::{constraint, definition, errors};
use crate::state::State;

/// Drops, renames and hides indexes, and fits those that stay to the table's new columns.
///
/// The table may lack a primary key from here until [`add`].
pub fn edit(actions: &[AlterAction], old: &Table, table: &mut Table, state: &State) -> Result<()> {
    let mut renamed = Vec::new();
    for action in actions {
        match action {
            AlterAction::DropIndex(name) => drop(name, table)?,
            AlterAction::DropConstraint(name) if constraint::is_index(name, old) => {
                drop(name, table)?
            }
            AlterAction::RenameIndex { from, .. } if index::is_reserved(from) => {
                return Err(errors::wrong_index_name(from));
            }
            AlterAction::RenameIndex { from, to } => {
                let index = existing(from, table)?;
                // Its old name is free for another index of this statement to take.
                index.name.clear();
                renamed.push((index.id, to));
            }
            AlterAction::SetIndexVisible { index, visible } => {
                existing(index, table)?.visible = *visible;
            }
            _ => {}
        }
    }
    for mut index in std::mem::take(&mut table.indexes) {
        fit_parts(&mut index, table, state)?;
        if !index.parts.is_empty() {
            table.indexes.push(index);
        }
    }
    for (id, name) in renamed {
        index::check_new_name(name, table)?;
        table.indexes.iter_mut().filter(|it| it.id == id).for_each(|it| it.name.clone_from(name));
    }
    Ok(())
}

fn drop(name: &str, table: &mut Table) -> Result<()> {
    table.indexes.remove(position(name, table).ok_or_else(|| errors::no_key_to_drop(name))?);
    Ok(())
}

fn position(name: &str, table: &Table) -> Option<usize> {
    let found = table.index_named(name).filter(|it| !name.is_empty() && it.name != ROW_ID_KEY)?;
    table.indexes.iter().position(|index| index.id == found.id)
}

fn existing<'a>(name: &str, table: &'a mut Table) -> Result<&'a mut Index> {
    let position =
        position(name, table).ok_or_else(|| crate::errors::unknown_key(name, &table.name))?;
    Ok(&mut table.indexes[position])
}

/// A part goes with its column, and a prefix goes where the column's new type has no room for it.
fn fit_parts(index: &mut Index, table: &Table, state: &State) -> Result<()> {
    let kind = if index.unique { IndexKind::Unique } else { IndexKind::Plain };
    let stays = |part: &IndexPart| table.column(part.column).is_some();
    index.shard_parts = index.parts.iter().take(index.shard_parts).filter(|it| stays(it)).count();
    index.parts.retain(stays);
    let is_ordered = index.is_ordered();
    for part in index.parts.iter_mut().filter(|_| is_ordered) {
        let Some((_, column)) = table.column(part.column) else { continue };
        let prefix = part.prefix.filter(|&prefix| match column.data_type {
            DataType::String { length, .. } => {
                prefix <= length || column_type::is_large(&column.data_type)
            }
            _ => false,
        });
        part.prefix = index::fit_prefix(index::check_prefix(prefix, column)?, column, kind, state)?;
    }
    index::check_size(index, table)
}

fn additions(actions: &[AlterAction]) -> impl Iterator<Item = &IndexDefinition> {
    actions.iter().filter_map(|action| match action {
        AlterAction::AddIndex(definition) => Some(definition),
        _ => None,
    })
}

/// The columns of the declared primary key, whether it stays or is about to be added.
pub fn primary_columns(actions: &[AlterAction], table: &Table) -> Vec<ColumnId> {
    if let Some(primary) = table.index_named(PRIMARY) {
        return primary.parts.iter().map(|part| part.column).collect();
    }
    let added = additions(actions).filter(|definition| definition.kind == IndexKind::Primary);
    let columns = added.flat_map(|key| &key.parts).filter_map(|part| match &part.source {
        KeySource::Column { name, .. } => table.column_named(name),
        _ => None,
    });
    columns.map(|(_, column)| column.id).collect()
}

/// Adds the new indexes.
pub fn add(
    actions: &[AlterAction],
    table: &mut Table,
    ids: &mut CatalogEdit,
    state: &State,
) -> Result<()> {
    let (primary, secondary): (Vec<_>, Vec<_>) =
        additions(actions).partition(|definition| definition.kind == IndexKind::Primary);
    for definition in primary {
        index::drop_row_id(table);
        index::add(definition, ids.new_index_id(), table, state)?;
    }
    provide_primary_key(table, ids);
    secondary.into_iter().try_for_each(|key| index::add(key, ids.new_index_id(), table, state))
}

/// A table that declares none gets a hidden one. It comes first.
pub fn provide_primary_key(table: &mut Table, ids: &mut CatalogEdit) {
    if !table.indexes.iter().any(|index| index::is_reserved(&index.name)) {
        definition::add_row_id(table, ids);
    }
    table.indexes.sort_by_key(|index| !index::is_reserved(&index.name));
}
