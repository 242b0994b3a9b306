//! SHARD BY: the leading parts of a key that decide where a cluster keeps its entries.
//!
//! A table's shard key is that of its primary key. One machine makes no use of it, but changes it by
//! the same job as a cluster.

use sinter_catalog::{Column, IndexPart, Table, same_name};
use sinter_sql::ast::TableOptions;
use sinter_types::Result;

use super::column::columns_of;

sinter_types::mysql_errors! {
    not_a_prefix(columns, index) = 9077 "HY000"
        "SHARD BY ({columns}) must name the first parts of key '{index}', in their order";
}

/// The number of parts that `names` stand for.
pub fn count_parts(
    names: &[String],
    index: &str,
    parts: &[IndexPart],
    table: &Table,
) -> Result<usize> {
    let is_named = |column: &Column, name: &String| match column.is_property() {
        true => column.name == *name,
        false => column.is_declared() && same_name(&column.name, name),
    };
    let columns = columns_of(parts, table);
    if columns.zip(names).filter(|(column, name)| is_named(column, name)).count() < names.len() {
        return Err(not_a_prefix(names.join(", "), index));
    }
    Ok(names.len())
}

/// Needs the table's indexes in their final order.
pub fn apply(options: &TableOptions, table: &mut Table) -> Result<()> {
    options.shard_by.as_ref().map_or(Ok(()), |names| set(names, table))
}

/// A new primary key takes over the table's shard key, unless it declares its own.
pub fn keep(old: &Table, table: &mut Table) -> Result<()> {
    let (before, after) = (old.primary_key(), table.primary_key());
    if before.id == after.id || after.shard_parts > 0 {
        return Ok(());
    }
    let parts = before.parts.iter().take(before.shard_parts);
    let names: Vec<_> =
        parts.filter_map(|part| table.column(part.column)).map(|(_, it)| it.name.clone()).collect();
    set(&names, table)
}

fn set(names: &[String], table: &mut Table) -> Result<()> {
    let parts = count_parts(names, super::PRIMARY, &table.primary_key().parts, table)?;
    table.indexes[0].shard_parts = parts;
    Ok(())
}
