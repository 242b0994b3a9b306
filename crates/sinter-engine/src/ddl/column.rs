//! A column's definition, from its clauses, and what other parts of a definition ask of columns.

use sinter_catalog::{Column, ColumnDefault, ColumnId, Generated, IndexPart, Table, Visibility};
use sinter_sql::ast::{ColumnDefinition, ColumnType, DefaultClause, Encoding, Expr, Literal};
use sinter_sql::errors::wrong_usage;
use sinter_types::{
    Collation, Context, DataType, Result, SqlMode, Target, Value, Warnings, assign, limits, text_of,
};

use super::rules::{check_name, fit_comment};
use super::{errors, expression, sequence_defaults};
use crate::column_type;
use crate::column_type::errors::wrong_column_specifier;
use crate::state::State;

/// The name of a hidden primary key's column. InnoDB reserves the same.
pub const ROW_ID: &str = "DB_ROW_ID";

/// The column, without what [`set_source`] adds. `inherited` is the table's collation.
pub fn define(
    definition: &ColumnDefinition,
    id: ColumnId,
    inherited: Collation,
    state: &State,
) -> Result<Column> {
    let name = &definition.name;
    check_column_name(name)?;
    let data_type = column_type::resolve(&definition.column_type, name, inherited, state)?;
    check_attributes(definition, &data_type)?;
    let too_long = |limit| errors::column_comment_too_long(name, limit);
    Ok(Column {
        nullable: definition.nullable != Some(false),
        on_update_now: definition.on_update_now.is_some(),
        auto_increment: definition.auto_increment,
        visibility: if definition.invisible { Visibility::Invisible } else { Visibility::Visible },
        names_collation: matches!(
            definition.column_type,
            ColumnType::String { encoding, .. } if encoding != Encoding::default()
        ),
        comment: fit_comment(&definition.comment, limits::MAX_COMMENT_CHARS, too_long, state)?,
        ..Column::new(id, name, data_type)
    })
}

pub fn new_column_id(table: &mut Table) -> ColumnId {
    let id = table.next_column_id;
    table.next_column_id.0 += 1;
    id
}

pub fn is_virtual(column: &Column) -> bool {
    column.generated.as_ref().is_some_and(|generated| !generated.stored)
}

pub fn columns_of<'a>(
    parts: &'a [IndexPart],
    table: &'a Table,
) -> impl Iterator<Item = &'a Column> {
    parts.iter().filter_map(|part| table.column(part.column)).map(|(_, column)| column)
}

pub fn check_column_name(name: &str) -> Result<()> {
    check_name(name, || errors::wrong_column_name(name))?;
    if name.eq_ignore_ascii_case(ROW_ID) { Err(errors::wrong_column_name(name)) } else { Ok(()) }
}

/// Whether CURRENT_TIMESTAMP with this precision suits the type.
pub fn takes_now(data_type: &DataType, precision: u32) -> bool {
    matches!(data_type, DataType::DateTime { .. } | DataType::Timestamp { .. })
        && u32::from(data_type.scale()) == precision
}

fn check_attributes(definition: &ColumnDefinition, data_type: &DataType) -> Result<()> {
    let name = &definition.name;
    if definition.generated.is_some() {
        let attributes = [
            ("DEFAULT", definition.default.is_some()),
            ("ON UPDATE", definition.on_update_now.is_some()),
            ("AUTO_INCREMENT", definition.auto_increment),
        ];
        if let Some((attribute, _)) = attributes.iter().find(|(_, present)| *present) {
            return Err(wrong_usage(attribute, "generated column"));
        }
    }
    if definition.auto_increment && !matches!(data_type, DataType::Int { .. }) {
        return Err(wrong_column_specifier(name));
    }
    if definition.on_update_now.is_some_and(|precision| !takes_now(data_type, precision)) {
        return Err(errors::invalid_on_update(name));
    }
    let default_fits = match &definition.default {
        None => true,
        Some(DefaultClause::Literal(Expr::Literal(Literal::Null))) => {
            definition.nullable != Some(false) || definition.auto_increment
        }
        Some(DefaultClause::Now(precision)) => takes_now(data_type, *precision),
        Some(_) => !definition.auto_increment,
    };
    if default_fits { Ok(()) } else { Err(errors::invalid_default(name)) }
}

/// Says where a column's value comes from when a statement gives none: from its default, or from
/// its generating expression. Either may name other columns, so `table` must have them all.
pub fn set_source(
    definition: &ColumnDefinition,
    position: usize,
    table: &mut Table,
    state: &State,
) -> Result<()> {
    let column = &table.columns[position];
    let default = default(definition.default.as_ref(), column, table, state)?;
    if let Some(clause) = &definition.generated {
        let expression = expression::generating(&clause.expression, &column.name, table, state)?;
        table.columns[position].generated = Some(Generated { expression, stored: clause.stored });
    }
    table.columns[position].default = default;
    Ok(())
}

pub fn absent_default(is_nullable: bool) -> ColumnDefault {
    if is_nullable { ColumnDefault::Value(Value::Null) } else { ColumnDefault::None }
}

pub fn default(
    clause: Option<&DefaultClause>,
    column: &Column,
    table: &Table,
    state: &State,
) -> Result<ColumnDefault> {
    let unset = absent_default(column.nullable);
    Ok(match clause {
        None | Some(DefaultClause::Literal(Expr::Literal(Literal::Null))) => unset,
        Some(DefaultClause::Now(_)) => ColumnDefault::Now,
        Some(DefaultClause::Expression(expr)) => {
            let stored = expression::default(expr, &column.name, table, state)?;
            sequence_defaults::check_default(column, &stored, state)?;
            ColumnDefault::Expression(stored)
        }
        Some(DefaultClause::Literal(literal)) if column_type::is_large(&column.data_type) => {
            let refusal = errors::default_on_large_type(&column.name);
            if *literal != Expr::text("") {
                return Err(refusal);
            }
            state.complain_of_definition(refusal).map(|()| unset)?
        }
        Some(DefaultClause::Literal(literal)) => {
            ColumnDefault::Value(default_value(literal, column, table, state)?)
        }
    })
}

/// A default must fit its column in every SQL mode, but only strict mode forbids zero dates.
fn default_value(literal: &Expr, column: &Column, table: &Table, state: &State) -> Result<Value> {
    let bound = expression::bind(literal, table, state)?.assigned_to(&column.data_type);
    let value = bound.eval(&[], &state.env())?.into_owned();
    // A number would be taken for a position, so MySQL accepts it only if it is also a label.
    if let DataType::Enum { members, .. } | DataType::Set { members, .. } = &column.data_type
        && bound.data_type.is_numeric()
    {
        let label = text_of(&value, &bound.data_type, &state.context.time_zone);
        if !members.iter().any(|member| member.as_bytes() == &*label) {
            return Err(errors::invalid_default(&column.name));
        }
    }
    let mut context =
        Context { strict: true, warnings: Warnings::default(), ..state.context.clone() };
    if !context.sql_mode.is_strict() {
        context.sql_mode -= SqlMode::NO_ZERO_DATE | SqlMode::NO_ZERO_IN_DATE;
    }
    let target = Target { table: &table.name, column: &column.name, row: 1 };
    let value = assign(value, &bound.data_type, &column.data_type, target, &context)
        .map_err(|_| errors::invalid_default(&column.name))?;
    for (level, condition) in context.warnings.list() {
        state.context.warnings.push(level, condition);
    }
    Ok(value)
}
