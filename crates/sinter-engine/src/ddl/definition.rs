//! A new table's definition, from the elements and options of CREATE TABLE.

use sinter_catalog::{
    CatalogEdit, Column, ColumnDefault, ColumnId, Database, Index, IndexMethod, IndexPart,
    IndexState, Lineage, Table, Visibility,
};
use sinter_sql::ast::{
    ColumnDefinition, DefaultClause, Expr, IndexDefinition, IndexKind, KeySource, Literal,
    TableElement, TableOptions,
};
use sinter_types::errors::unsupported;
use sinter_types::{DataType, Result, SqlMode, limits};

use super::column::{self, new_column_id};
use super::rules::fit_comment;
use super::{constraint, errors, expression, index, properties, shard};
use crate::column_type::{self, collation_of};
use crate::state::State;
use crate::table_name::FullName;

pub fn table(
    name: FullName,
    database: &Database,
    elements: &[TableElement],
    options: &TableOptions,
    edit: &mut CatalogEdit,
    state: &State,
) -> Result<Table> {
    let (mut columns, mut keys) = (Vec::new(), Vec::new());
    for element in elements {
        match element {
            TableElement::Column(column) => columns.push(column),
            TableElement::Index(key) => keys.push(key),
            TableElement::ForeignKey(_) | TableElement::Check(_) => {}
        }
    }
    let mut table = Table {
        id: edit.new_table_id(),
        database: database.name.clone(),
        name: name.table.to_owned(),
        tenure: name.tenure(),
        columns: Vec::new(),
        indexes: Vec::new(),
        foreign_keys: Vec::new(),
        checks: Vec::new(),
        next_column_id: ColumnId(0),
        properties: None,
        collation: database.collation,
        comment: String::new(),
        sequence: None,
        lineage: Lineage::default(),
        job: None,
    };
    apply_options(options, &mut table, state)?;
    add_columns(&columns, &mut table, state)?;
    let primary = keys.iter().find(|key| key.kind == IndexKind::Primary);
    match primary {
        Some(key) => forbid_nulls(key, &columns, &mut table)?,
        None => add_row_id(&mut table, edit),
    }
    for (position, definition) in columns.iter().enumerate() {
        column::set_source(definition, position, &mut table, state)?;
    }
    expression::check_references(&table)?;
    properties::apply(options, &mut table)?;
    for element in elements {
        match element {
            TableElement::Index(key) => index::add(key, edit.new_index_id(), &mut table, state)?,
            TableElement::ForeignKey(key) => constraint::add_index(key, &mut table, edit, state)?,
            TableElement::Column(_) | TableElement::Check(_) => {}
        }
    }
    index::arrange(&mut table)?;
    shard::apply(options, &mut table)?;
    properties::check(None, &table)?;
    constraint::define(elements, &mut table, edit, state)?;
    table.sequence = super::sequence_options::define(&table, options)?;
    check_row_size(&table)?;
    Ok(table)
}

/// Applies the options that name no column. AUTO_INCREMENT is not part of the definition.
pub fn apply_options(options: &TableOptions, table: &mut Table, state: &State) -> Result<()> {
    if let Some(engine) = &options.engine {
        check_engine(engine, &table.name, state)?;
    }
    table.collation = collation_of(options.encoding, table.collation)?;
    if let Some(comment) = &options.comment {
        let too_long = |limit| errors::table_comment_too_long(&table.name, limit);
        table.comment = fit_comment(comment, limits::MAX_TABLE_COMMENT_CHARS, too_long, state)?;
    }
    Ok(())
}

/// Every table behaves as an InnoDB one. That also serves for the engines that only promise less.
fn check_engine(engine: &str, table: &str, state: &State) -> Result<()> {
    match engine.to_ascii_uppercase().as_str() {
        "INNODB" => return Ok(()),
        "MYISAM" | "MEMORY" | "HEAP" => {}
        "ARCHIVE" | "BLACKHOLE" | "CSV" | "MERGE" | "MRG_MYISAM" => {
            return Err(unsupported(format_args!("the {engine} storage engine")));
        }
        _ if state.context.sql_mode.contains(SqlMode::NO_ENGINE_SUBSTITUTION) => {
            return Err(errors::unknown_engine(engine));
        }
        _ => state.context.warn(errors::unknown_engine(engine)),
    }
    state.context.warn(errors::engine_substituted(table));
    Ok(())
}

fn add_columns(definitions: &[&ColumnDefinition], table: &mut Table, state: &State) -> Result<()> {
    if definitions.len() > limits::MAX_COLUMNS {
        return Err(crate::errors::too_many_columns());
    }
    for definition in definitions {
        let column = column::define(definition, new_column_id(table), table.collation, state)?;
        if table.column_named(&column.name).is_some() {
            return Err(crate::errors::duplicate_column(&column.name));
        }
        table.columns.push(column);
    }
    if definitions.iter().all(|definition| definition.invisible) {
        return Err(errors::no_visible_column());
    }
    Ok(())
}

/// The columns of a primary key are NOT NULL, and may not have been declared otherwise.
fn forbid_nulls(
    primary: &IndexDefinition,
    definitions: &[&ColumnDefinition],
    table: &mut Table,
) -> Result<()> {
    for part in &primary.parts {
        let KeySource::Column { name, .. } = &part.source else { continue };
        let Some((position, _)) = table.column_named(name) else { continue };
        if asks_for_nulls(definitions[position]) {
            return Err(errors::nullable_primary_key());
        }
        table.columns[position].nullable = false;
    }
    Ok(())
}

pub fn asks_for_nulls(definition: &ColumnDefinition) -> bool {
    definition.nullable == Some(true)
        || definition.default == Some(DefaultClause::Literal(Expr::Literal(Literal::Null)))
}

/// Gives a table that declares no primary key a hidden one.
pub fn add_row_id(table: &mut Table, edit: &mut CatalogEdit) {
    let id = new_column_id(table);
    table.columns.push(Column {
        nullable: false,
        default: ColumnDefault::None,
        auto_increment: true,
        visibility: Visibility::Hidden,
        ..Column::new(id, column::ROW_ID, DataType::BIGINT_UNSIGNED)
    });
    table.indexes.push(Index {
        id: edit.new_index_id(),
        name: index::ROW_ID_KEY.to_owned(),
        method: IndexMethod::Ordinary,
        parts: vec![IndexPart { column: id, prefix: None, descending: false }],
        shard_parts: 0,
        unique: true,
        visible: true,
        implicit: false,
        state: IndexState::Ready,
        comment: String::new(),
    });
}

/// Sinter's rows have no such limit, but a dump or a replica must be able to hold the table.
pub fn check_row_size(table: &Table) -> Result<()> {
    let declared = table.columns.iter().filter(|column| column.is_declared());
    let null_flags = declared.clone().filter(|column| column.nullable).count().div_ceil(8) as u64;
    let values: u64 = declared.map(|column| column_type::row_bytes(&column.data_type)).sum();
    if null_flags + values > limits::MAX_ROW_BYTES {
        return Err(errors::row_too_large(limits::MAX_ROW_BYTES));
    }
    Ok(())
}
