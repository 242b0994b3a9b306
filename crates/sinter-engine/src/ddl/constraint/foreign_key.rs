//! A foreign key's definition, and what it asks of its child and its parent.

use std::mem::discriminant;

use sinter_catalog::{
    Catalog, CatalogEdit, Column, ColumnId, ConstraintState, ForeignKey, Index, Parent,
    ReferenceAction, Table, same_name,
};
use sinter_sql::ast::{self, IndexDefinition, IndexKind, KeyPart, KeySource};
use sinter_types::{Collation, DataType, Result};

use super::errors;
use crate::ddl::column::is_virtual;
use crate::ddl::errors::{no_key_to_drop, unknown_key_column};
use crate::ddl::index;
use crate::sequence::require_base_table;
use crate::state::State;
use crate::table_name::FullName;

/// A parent is in its child's database, unless it says otherwise.
pub fn parent_name<'a>(clause: &'a ast::ForeignKey, database: &'a str) -> FullName<'a> {
    let database = clause.parent.database.as_deref().unwrap_or(database);
    FullName { database, table: &clause.parent.name, session: None }
}

fn own_columns(clause: &ast::ForeignKey, table: &Table) -> Result<Vec<ColumnId>> {
    if clause.columns.len() != clause.parent_columns.len() {
        let name = clause.name.as_deref().or(clause.index_name.as_deref());
        return Err(errors::column_counts_differ(name.unwrap_or("foreign key without name")));
    }
    let id =
        |name: &String| Ok(table.column_named(name).ok_or_else(|| unknown_key_column(name))?.1.id);
    clause.columns.iter().map(id).collect()
}

/// Gives the child an index for the key, unless it has one that was declared or that is longer.
pub fn add_index(
    clause: &ast::ForeignKey,
    table: &mut Table,
    edit: &mut CatalogEdit,
    state: &State,
) -> Result<()> {
    let columns = own_columns(clause, table)?;
    let prevails = |index: &Index| {
        let ascends = index.parts.iter().take(columns.len()).all(|part| !part.descending);
        ascends && (!index.implicit || index.parts.len() > columns.len())
    };
    if table.indexes.iter().any(|index| index.starts_with(&columns) && prevails(index)) {
        return Ok(());
    }
    let part = |name: &String| KeyPart {
        source: KeySource::Column { name: name.clone(), prefix: None },
        descending: false,
    };
    let definition = IndexDefinition {
        kind: IndexKind::Plain,
        name: clause.name.clone().or_else(|| clause.index_name.clone()),
        parts: clause.columns.iter().map(part).collect(),
        shard_by: Vec::new(),
        is_async: false,
        parser: None,
        invisible: false,
        comment: String::new(),
    };
    index::add(&definition, edit.new_index_id(), table, state)?;
    // Outside strict mode, a column that is too long has been cut to a prefix.
    let added = table.indexes.last_mut().filter(|index| index.starts_with(&columns));
    added.ok_or_else(errors::cannot_add_foreign_key)?.implicit = true;
    Ok(())
}

pub fn define(
    clause: &ast::ForeignKey,
    name: String,
    child: &Table,
    catalog: &Catalog,
    state: &State,
) -> Result<ForeignKey> {
    if child.is_private() {
        return Err(errors::cannot_add_foreign_key());
    }
    let FullName { database, table, .. } = parent_name(clause, &child.database);
    let mut key = ForeignKey {
        name,
        columns: own_columns(clause, child)?,
        parent: Parent::Missing {
            database: database.to_owned(),
            table: table.to_owned(),
            columns: clause.parent_columns.clone(),
        },
        on_delete: action(clause.on_delete),
        on_update: action(clause.on_update),
        state: ConstraintState::Ready,
    };
    check_child(&key, child)?;
    let parent = match catalog.table(database, table) {
        _ if (database, table) == (&child.database, &child.name) => child,
        Some(parent) if parent.id == child.id => child,
        Some(parent) => parent,
        None if state.settings().foreign_key_checks => return Err(errors::unknown_parent(table)),
        None => return Ok(key),
    };
    key.parent = link(&key, &clause.parent_columns, child, parent, state)?;
    Ok(key)
}

fn action(written: Option<ast::ReferenceAction>) -> ReferenceAction {
    match written {
        None | Some(ast::ReferenceAction::NoAction) => ReferenceAction::NoAction,
        Some(ast::ReferenceAction::Restrict) => ReferenceAction::Restrict,
        Some(ast::ReferenceAction::Cascade) => ReferenceAction::Cascade,
        Some(ast::ReferenceAction::SetNull) => ReferenceAction::SetNull,
        Some(ast::ReferenceAction::SetDefault) => ReferenceAction::SetDefault,
    }
}

pub fn drop(name: &str, table: &mut Table) -> Result<()> {
    let found = table.foreign_keys.iter().position(|key| same_name(&key.name, name));
    table.foreign_keys.remove(found.ok_or_else(|| no_key_to_drop(name))?);
    Ok(())
}

/// Finds the named columns in the parent, and checks that the key can refer to them.
pub fn link(
    key: &ForeignKey,
    names: &[String],
    child: &Table,
    parent: &Table,
    state: &State,
) -> Result<Parent> {
    require_base_table(parent)?;
    let mut columns = Vec::new();
    for name in names {
        let unknown = || errors::unknown_parent_column(name, &key.name, &parent.name);
        let (_, column) = parent.column_named(name).ok_or_else(unknown)?;
        if is_virtual(column) {
            return Err(errors::virtual_column(&key.name, name));
        }
        columns.push(column.id);
    }
    check_types(key, child, parent, &columns, state)?;
    let refers_to_itself = parent.id == child.id && columns == key.columns;
    if refers_to_itself || parent.unique_key_on(&columns).is_none() {
        return Err(errors::no_unique_key(&key.name, &parent.name));
    }
    Ok(Parent::Present { table: parent.id, columns })
}

fn columns_of<'a>(table: &'a Table, ids: &'a [ColumnId]) -> impl Iterator<Item = &'a Column> {
    ids.iter().filter_map(|id| table.column(*id)).map(|(_, column)| column)
}

/// With `foreign_key_checks` off, tables can be given another collation one after the other.
fn check_types(
    key: &ForeignKey,
    child: &Table,
    parent: &Table,
    parent_columns: &[ColumnId],
    state: &State,
) -> Result<()> {
    for (own, other) in columns_of(child, &key.columns).zip(columns_of(parent, parent_columns)) {
        let is_compatible = match (&own.data_type, &other.data_type) {
            (left @ DataType::Int { .. }, right @ DataType::Int { .. }) => {
                left.integer_range() == right.integer_range()
            }
            (
                DataType::String { collation: left, .. },
                DataType::String { collation: right, .. },
            ) => {
                let are_text = ![*left, *right].contains(&Collation::Binary);
                left == right || (are_text && !state.settings().foreign_key_checks)
            }
            (left, right) => discriminant(left) == discriminant(right),
        };
        if !is_compatible {
            return Err(errors::incompatible_columns(&own.name, &other.name, &key.name));
        }
    }
    Ok(())
}

/// The key's actions must be able to set its columns.
pub fn check_child(key: &ForeignKey, child: &Table) -> Result<()> {
    let setting = match (key.on_update, key.on_delete) {
        (ReferenceAction::SetNull, _) => Some("ON UPDATE SET NULL"),
        (_, ReferenceAction::SetNull) => Some("ON DELETE SET NULL"),
        (ReferenceAction::Cascade, _) => Some("ON UPDATE CASCADE"),
        _ => None,
    };
    for column in columns_of(child, &key.columns) {
        match (&column.generated, setting) {
            (Some(generated), _) if !generated.stored => {
                return Err(errors::virtual_column(&key.name, &column.name));
            }
            (Some(_), Some(clause)) => return Err(errors::action_on_generated_column(clause)),
            _ => {}
        }
        if !column.nullable && [key.on_update, key.on_delete].contains(&ReferenceAction::SetNull) {
            return Err(errors::column_must_be_nullable(&column.name, &key.name));
        }
    }
    let stored = child.columns.iter().filter_map(|it| it.generated.as_ref()).filter(|it| it.stored);
    let mut operands = stored.flat_map(|generated| &generated.expression.columns);
    if (key.on_update.changes_children() || key.on_delete.changes_children())
        && operands.any(|(_, id)| key.columns.contains(id))
    {
        return Err(errors::cannot_add_foreign_key());
    }
    Ok(())
}

/// Refuses a change of columns or indexes that would break a foreign key from or to the table.
pub fn follow_change(old: &Table, new: &Table, catalog: &Catalog, state: &State) -> Result<()> {
    let checks_keys = state.settings().foreign_key_checks;
    for key in &new.foreign_keys {
        if let Some(column) = dropped(&key.columns, old, new) {
            return Err(errors::dropping_child_column(column, &key.name));
        }
        if new.index_starting_with(&key.columns).is_none() {
            return Err(index_is_needed(old.index_starting_with(&key.columns)));
        }
        let Some(column) = converted(&key.columns, old, new) else { continue };
        if let Parent::Present { table, columns } = &key.parent
            && let Some(parent) = catalog.table_by_id(*table)
        {
            check_types(key, new, if parent.id == new.id { new } else { parent }, columns, state)?;
        }
        if checks_keys {
            return Err(errors::changing_child_column(column, &key.name));
        }
    }
    for child in catalog.children(new.id).map(|it| if it.id == new.id { new } else { it }) {
        for key in &child.foreign_keys {
            let Some(columns) = key.columns_in(new.id) else { continue };
            if let Some(column) = dropped(columns, old, new) {
                return Err(errors::dropping_parent_column(column, &key.name, &child.name));
            }
            if new.unique_key_on(columns).is_none() {
                return Err(index_is_needed(old.unique_key_on(columns)));
            }
            let Some(column) = converted(columns, old, new) else { continue };
            check_types(key, child, new, columns, state)?;
            if checks_keys {
                let Table { database, name, .. } = child;
                return Err(errors::changing_parent_column(column, &key.name, database, name));
            }
        }
    }
    Ok(())
}

fn index_is_needed(index: Option<&Index>) -> sinter_types::Error {
    errors::index_is_needed(index.map_or("", |index| &index.name))
}

fn dropped<'a>(columns: &'a [ColumnId], old: &'a Table, new: &Table) -> Option<&'a str> {
    columns_of(old, columns).find(|column| new.column(column.id).is_none()).map(|it| &*it.name)
}

/// The first of the columns whose new type does not hold every old value just as it was.
fn converted<'a>(columns: &'a [ColumnId], old: &'a Table, new: &'a Table) -> Option<&'a str> {
    let keeps_values = |before: &DataType, after: &DataType| match (before, after) {
        (DataType::Int { .. }, DataType::Int { .. }) => {
            before.integer_range() == after.integer_range()
        }
        (DataType::String { length, collation, .. }, DataType::String { length: longer, .. }) => {
            before == after || (length < longer && *after == DataType::varchar(*longer, *collation))
        }
        (DataType::Enum { members, .. }, DataType::Enum { members: more, .. })
        | (DataType::Set { members, .. }, DataType::Set { members: more, .. }) => {
            more.starts_with(members)
        }
        _ => before == after,
    };
    let mut pairs = columns_of(old, columns).zip(columns_of(new, columns));
    let found = pairs.find(|(before, after)| !keeps_values(&before.data_type, &after.data_type));
    found.map(|(before, _)| &*before.name)
}
