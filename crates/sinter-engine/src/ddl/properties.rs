//! The PROPERTIES option, and the key parts that name properties.

use sinter_catalog::{Column, ColumnId, Generated, StoredExpr, Table, Visibility};
use sinter_sql::ast::{IndexKind, TableOptions};
use sinter_sql::quote_identifier;
use sinter_types::{DataType, Property, Result};

use super::column::{columns_of, new_column_id};
use super::errors;
use super::rules::check_name;

sinter_types::mysql_errors! {
    wrong_body(column) = 9073 "HY000"
        "Column '{column}' cannot hold properties: it must be of type JSON, and not generated";
    body_dropped(column) = 9074 "HY000"
        "Column '{column}' holds the table's properties. To drop it, set PROPERTIES = NONE";
    property_indexed(index, property) = 9075 "HY000"
        "Index '{index}' needs the property '{property}'. Drop the index in the same statement";
    property_in_primary_key(property) = 9076 "HY000"
        "The property '{property}' cannot be part of the primary key. Declare it as a column";
}

/// Needs the table's columns, and the indexes that stay.
pub fn apply(options: &TableOptions, table: &mut Table) -> Result<()> {
    let Some(choice) = &options.properties else { return Ok(()) };
    let find = |name: &String| match table.column_named(name) {
        Some((_, column)) => Ok(column.id),
        None => Err(crate::errors::unknown_column(name, "PROPERTIES")),
    };
    let body = choice.as_ref().map(find).transpose()?;
    if body != table.properties {
        refuse_indexed(table, |_| true)?;
        table.columns.retain(|column| !column.is_property());
        table.properties = body;
    }
    Ok(())
}

/// The hidden column for a key part that names no declared one.
pub fn key_column(name: &str, kind: IndexKind, table: &mut Table) -> Result<ColumnId> {
    if table.properties.is_none() {
        return Err(errors::unknown_key_column(name));
    }
    if kind == IndexKind::Primary {
        return Err(property_in_primary_key(name));
    }
    check_name(name, || errors::unknown_key_column(name))?;
    if let Some(known) = table.columns.iter().find(|it| it.is_property() && it.name == name) {
        return Ok(known.id);
    }
    let (id, sql) = (new_column_id(table), quote_identifier(name).to_string());
    let expression = StoredExpr { sql, columns: Vec::new(), collation: Property::COLLATION };
    table.columns.push(Column {
        generated: Some(Generated { expression, stored: false }),
        visibility: Visibility::Hidden,
        ..Column::new(id, name, DataType::Property)
    });
    Ok(id)
}

/// Fits together the indexes that an undo has brought back, those that stayed, and the option.
pub fn follow_undo(old: &Table, table: &mut Table) -> Result<()> {
    let has_other_body = table.properties != old.properties;
    refuse_indexed(table, |property| {
        table.properties.is_none() || (has_other_body && old.column(property.id).is_some())
    })?;
    for own in old.columns.iter().filter(|column| column.is_property()) {
        let is_twin = |it: &&Column| it.is_property() && it.name == own.name && it.id != own.id;
        let Some(twin) = table.columns.iter().find(is_twin).map(|twin| twin.id) else { continue };
        if table.column(own.id).is_some() {
            let parts = table.indexes.iter_mut().flat_map(|index| &mut index.parts);
            parts.filter(|part| part.column == twin).for_each(|part| part.column = own.id);
        }
    }
    Ok(())
}

/// The rules for a finished definition. `old` is the one that it replaces.
pub fn check(old: Option<&Table>, table: &Table) -> Result<()> {
    match (table.properties, table.body()) {
        (Some(_), Some((_, body)))
            if body.data_type != DataType::Json || body.generated.is_some() =>
        {
            return Err(wrong_body(&body.name));
        }
        (Some(_), None) => {
            return Err(body_dropped(old.and_then(Table::body).map_or("", |(_, it)| &it.name)));
        }
        _ => {}
    }
    refuse_indexed(table, |property| table.column_named(&property.name).is_some())
}

fn refuse_indexed(table: &Table, is_lost: impl Fn(&Column) -> bool) -> Result<()> {
    table.indexes.iter().try_for_each(|index| {
        match columns_of(&index.parts, table).find(|column| column.is_property() && is_lost(column))
        {
            Some(property) => Err(property_indexed(&index.name, &property.name)),
            None => Ok(()),
        }
    })
}
