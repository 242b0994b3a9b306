//! An index's definition, and the rules for the indexes of a table together.

use sinter_catalog::{Column, Index, IndexId, IndexMethod, IndexPart, IndexState, Table};
use sinter_sql::ast::{IndexDefinition, IndexKind, KeyPart, KeySource};
use sinter_types::errors::unsupported;
use sinter_types::limits::{
    MAX_COMMENT_CHARS, MAX_INDEXES, MAX_KEY_BYTES, MAX_KEY_PARTS, MAX_NAME_CHARS,
};
use sinter_types::{DataType, Result};

use super::column::{columns_of, is_virtual};
use super::rules::{check_name, fit_comment};
use super::{errors, fed, functional, properties, shard};
use crate::column_type::{bytes_per_char, is_large, part_bytes, value_bytes};
use crate::state::State;

pub const PRIMARY: &str = "PRIMARY";
/// The name of a hidden primary key. InnoDB uses the same, so no index that MySQL accepts has it.
pub const ROW_ID_KEY: &str = "GEN_CLUST_INDEX";

/// Appends the index, as ready. Call [`arrange`] after the last.
pub fn add(
    definition: &IndexDefinition,
    id: IndexId,
    table: &mut Table,
    state: &State,
) -> Result<()> {
    let method = fed::method(definition, table)?;
    check_count(table, 1)?;
    let is_functional =
        !definition.parts.iter().all(|it| matches!(it.source, KeySource::Column { .. }));
    if is_functional && definition.kind == IndexKind::Primary {
        return Err(errors::functional_primary_key());
    }
    // Errors in an expression name the index.
    let given = (definition.name.clone())
        .or_else(|| is_functional.then(|| free_name("functional_index", table)));
    let parts = parts(definition, given.as_deref().unwrap_or_default(), table, state)?;
    if method == IndexMethod::Ordinary {
        drop_implicit(&parts, table);
    }
    let name = match (definition.kind, given) {
        (IndexKind::Primary, _) if table.index_named(PRIMARY).is_some() => {
            return Err(errors::multiple_primary_keys());
        }
        (IndexKind::Primary, _) => PRIMARY.to_owned(),
        (_, Some(name)) => check_new_name(&name, table).map(|()| name)?,
        (_, None) => free_name(columns_of(&parts, table).next().map_or("", |it| &it.name), table),
    };
    let too_long = |limit| errors::index_comment_too_long(&name, limit);
    let comment = fit_comment(&definition.comment, MAX_COMMENT_CHARS, too_long, state)?;
    let unique = matches!(definition.kind, IndexKind::Primary | IndexKind::Unique);
    let is_twin =
        |other: &Index| (&other.parts, other.unique, other.method) == (&parts, unique, method);
    if name != PRIMARY && table.indexes.iter().any(|other| other.name != PRIMARY && is_twin(other))
    {
        state.context.warn(errors::duplicate_index(&name, &table.database, &table.name));
    }
    let shard_parts = shard::count_parts(&definition.shard_by, &name, &parts, table)?;
    let index = Index {
        shard_parts,
        id,
        name,
        method,
        parts,
        unique,
        visible: !definition.invisible,
        implicit: false,
        state: IndexState::Ready,
        comment,
    };
    check_size(&index, table)?;
    table.indexes.push(index);
    Ok(())
}

pub fn check_count(table: &Table, to_add: usize) -> Result<()> {
    let count = table.indexes.iter().filter(|index| index.name != ROW_ID_KEY).count() + to_add;
    if count > MAX_INDEXES { Err(errors::too_many_keys(MAX_INDEXES)) } else { Ok(()) }
}

/// An index that was made for a foreign key gives way to a new one that starts with its columns.
fn drop_implicit(parts: &[IndexPart], table: &mut Table) {
    let is_covered = |index: &Index| {
        index.parts.len() <= parts.len()
            && (index.parts.iter().zip(parts))
                .all(|(own, other)| own.holds_same_as(other) && !other.descending)
    };
    table.indexes.retain(|index| !(index.implicit && is_covered(index)));
}

pub fn is_reserved(name: &str) -> bool {
    [PRIMARY, ROW_ID_KEY].iter().any(|reserved| reserved.eq_ignore_ascii_case(name))
}

pub fn check_new_name(name: &str, table: &Table) -> Result<()> {
    check_name(name, || errors::wrong_index_name(name))?;
    if is_reserved(name) {
        return Err(errors::wrong_index_name(name));
    }
    table.index_named(name).map_or(Ok(()), |_| Err(errors::duplicate_key_name(name)))
}

/// An unnamed index takes the name of its first column, with a number if that is in use.
fn free_name(column: &str, table: &Table) -> String {
    let stem: String = column.chars().take(MAX_NAME_CHARS - "_99".len()).collect();
    let (mut name, mut number) = (column.to_owned(), 1);
    while is_reserved(&name) || table.index_named(&name).is_some() {
        number += 1;
        name = format!("{stem}_{number}");
    }
    name
}

fn parts(
    definition: &IndexDefinition,
    index: &str,
    table: &mut Table,
    state: &State,
) -> Result<Vec<IndexPart>> {
    if definition.parts.len() > MAX_KEY_PARTS {
        return Err(errors::too_many_key_parts(MAX_KEY_PARTS));
    }
    let mut parts: Vec<IndexPart> = Vec::new();
    let is_array = |part: &&KeyPart| matches!(part.source, KeySource::Elements(_));
    if definition.parts.iter().filter(is_array).count() > 1 {
        return Err(unsupported("more than one multi-valued key part per index"));
    }
    for part @ KeyPart { source, descending } in &definition.parts {
        let KeySource::Column { name, prefix } = source else {
            let column = functional::add_column(part, index, table, state)?;
            parts.push(IndexPart { column, prefix: None, descending: *descending });
            continue;
        };
        let id = match table.column_named(name) {
            Some((_, column)) => column.id,
            None => properties::key_column(name, definition.kind, table)?,
        };
        let (_, column) = table.column(id).ok_or_else(|| errors::unknown_key_column(name))?;
        if parts.iter().any(|part| part.column == column.id) {
            return Err(crate::errors::duplicate_column(name));
        }
        if is_virtual(column) && definition.kind == IndexKind::Primary {
            return Err(errors::virtual_primary_key());
        }
        let prefix = match definition.kind {
            // MySQL ignores a prefix there.
            IndexKind::FullText | IndexKind::Search => None,
            kind => fit_prefix(check_prefix(*prefix, column)?, column, kind, state)?,
        };
        parts.push(IndexPart { column: column.id, prefix, descending: *descending });
    }
    Ok(parts)
}

/// Whether the index has room for its columns.
pub fn check_size(index: &Index, table: &Table) -> Result<()> {
    if !index.is_ordered() {
        return fed::check_columns(index, table);
    }
    let parts = &index.parts;
    let lengths = parts.iter().zip(columns_of(parts, table));
    if lengths.map(|(part, column)| part_bytes(part.prefix, column)).sum::<u64>() > MAX_KEY_BYTES {
        return Err(errors::key_too_long(MAX_KEY_BYTES));
    }
    Ok(())
}

/// A prefix as long as its column is none.
pub fn check_prefix(prefix: Option<u32>, column: &Column) -> Result<Option<u32>> {
    let name = &column.name;
    match (prefix, &column.data_type) {
        (Some(0), _) => Err(errors::empty_prefix(name)),
        (_, DataType::Json) => Err(errors::json_key(name)),
        (None, large) if is_large(large) => Err(errors::prefix_required(name)),
        (None, DataType::String { length: 0, .. }) => Err(errors::column_not_indexable(name)),
        (None, _) => Ok(None),
        (Some(_), large) if is_large(large) => Ok(prefix),
        (Some(characters), DataType::String { length, .. }) if characters <= *length => {
            Ok(prefix.filter(|_| characters < *length))
        }
        (Some(_), _) => Err(errors::wrong_prefix()),
    }
}

/// Outside strict mode, a part that is too long is cut, unless that would change what is unique.
pub fn fit_prefix(
    prefix: Option<u32>,
    column: &Column,
    kind: IndexKind,
    state: &State,
) -> Result<Option<u32>> {
    let limit = value_bytes(&column.data_type).min(MAX_KEY_BYTES);
    if part_bytes(prefix, column) <= limit {
        return Ok(prefix);
    }
    if kind != IndexKind::Plain {
        return Err(errors::key_too_long(limit));
    }
    state.complain_of_definition(errors::key_too_long(limit))?;
    Ok(Some((limit / bytes_per_char(column)) as u32))
}

/// Puts the indexes in MySQL's order, which decides the key that a duplicate is reported for, and
/// checks the rules that span them. A unique key that can be the primary key replaces a hidden one.
pub fn arrange(table: &mut Table) -> Result<()> {
    let mut indexes = std::mem::take(&mut table.indexes);
    let weaknesses = |index: &Index| {
        let has_prefix = index.parts.iter().any(|part| part.prefix.is_some());
        (columns_of(&index.parts, table).any(|column| column.nullable), has_prefix)
    };
    indexes.sort_by_cached_key(|index| {
        let is_virtual = columns_of(&index.parts, table).any(is_virtual);
        let weaknesses = index.unique.then(|| weaknesses(index));
        (!is_reserved(&index.name), !index.unique, index.is_log_fed(), weaknesses, is_virtual)
    });
    // Where no primary key is declared, MySQL gives the role to a unique key that can fill it.
    let first = indexes.iter().find(|index| index.name != ROW_ID_KEY);
    let hides_primary_key = first.is_some_and(|index| {
        !index.visible
            && (index.name == PRIMARY || (index.unique && weaknesses(index) == (false, false)))
    });
    table.indexes = indexes;
    if hides_primary_key {
        return Err(errors::invisible_primary_key());
    }
    if table.secondary_indexes().next().is_some_and(|index| can_be_primary(index, table)) {
        drop_row_id(table);
    }
    let Some((_, counted)) = table.auto_increment() else { return Ok(()) };
    let row_id = usize::from(table.row_id().is_some());
    let counters = table.columns.iter().filter(|column| column.auto_increment).count() - row_id;
    if counters > 1 || led_by(counted, table).is_none() {
        return Err(errors::wrong_auto_increment_key());
    }
    Ok(())
}

fn can_be_primary(index: &Index, table: &Table) -> bool {
    index.unique
        && index.parts.iter().all(|part| part.prefix.is_none())
        && columns_of(&index.parts, table)
            .all(|column| column.is_declared() && !column.nullable && !is_virtual(column))
}

/// Takes away the hidden primary key, if there is one.
pub fn drop_row_id(table: &mut Table) {
    if let Some(position) = table.indexes.iter().position(|index| index.name == ROW_ID_KEY) {
        let key = table.indexes.remove(position);
        table.columns.retain(|column| key.parts.iter().all(|part| part.column != column.id));
    }
}

/// An ordinary index that starts with the column.
pub fn led_by<'a>(column: &Column, table: &'a Table) -> Option<&'a Index> {
    table
        .ordinary_indexes()
        .find(|index| index.parts.first().is_some_and(|it| it.column == column.id))
}
