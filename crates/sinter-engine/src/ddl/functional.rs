//! The expressions of functional and multi-valued indexes. Each is a hidden generated column.
//!
//! A multi-valued part's column has the type of the elements, and its expression is the array.

use sinter_catalog::{Column, ColumnId, Generated, StoredExpr, Table, Visibility, same_name};
use sinter_sql::ast::{CastType, Expr, KeyPart, KeySource};
use sinter_sql::errors::wrong_usage;
use sinter_types::errors::unsupported;
use sinter_types::{Collation, DataType, Result, StringForm};

use super::column::new_column_id;
use super::{errors, expression};
use crate::elements::errors::array_is_not_json;
use crate::state::State;
use crate::stored_expr;

/// MySQL makes a TEXT or a BLOB of a longer result.
const MAX_STRING_CHARS: u32 = 512;

/// Adds the column for a part that is an expression.
pub fn add_column(
    part: &KeyPart,
    index: &str,
    table: &mut Table,
    state: &State,
) -> Result<ColumnId> {
    let (expr, data_type) = match &part.source {
        KeySource::Elements(_) if part.descending => {
            return Err(wrong_usage("multi-valued index", "explicit index order"));
        }
        KeySource::Elements(cast @ Expr::Cast { operand, target }) => {
            let bind =
                |expr| expression::indexed(expr, index, table, state).map(|(_, result)| result);
            let array_type = bind(operand)?;
            if array_type != DataType::Json && !array_type.is_string() {
                return Err(array_is_not_json());
            }
            (&**operand, element_type(*target, || bind(cast))?)
        }
        KeySource::Expression(expr) if !matches!(expr, Expr::Column(_)) => {
            (expr, stored_type(expression::indexed(expr, index, table, state)?.1, expr)?)
        }
        _ => return Err(errors::functional_index_on_column()),
    };
    let (expression, _) = expression::indexed(expr, index, table, state)?;
    check_operands(&expression, index, table)?;
    let id = new_column_id(table);
    let column = Column {
        generated: Some(Generated { expression, stored: false }),
        visibility: Visibility::Hidden,
        is_array: matches!(part.source, KeySource::Elements(_)),
        ..Column::new(id, format!("!hidden!{index}!{}", id.0), data_type)
    };
    table.columns.push(column);
    Ok(id)
}

/// The expression is computed before an id is drawn.
fn check_operands(expression: &StoredExpr, index: &str, table: &Table) -> Result<()> {
    let mut operands = expression.columns.iter().filter_map(|(_, id)| table.column(*id));
    if operands.any(|(_, operand)| operand.auto_increment) {
        return Err(errors::functional_index_on_auto_increment(index));
    }
    Ok(())
}

/// A type that holds every result of the expression just as it is.
fn stored_type(result: DataType, expr: &Expr) -> Result<DataType> {
    match result {
        DataType::Json => Err(errors::functional_index_on_json()),
        DataType::Null | DataType::String { length: 0, .. } => {
            Err(errors::expression_not_indexable(expr))
        }
        DataType::String { form, length, .. }
            if form == StringForm::Large || length > MAX_STRING_CHARS =>
        {
            Err(errors::functional_index_on_large_type())
        }
        DataType::String { length, collation, .. } => Ok(DataType::varchar(length, collation)),
        DataType::Int { unsigned: true, .. } => Ok(DataType::BIGINT_UNSIGNED),
        DataType::Int { .. } => Ok(DataType::BIGINT),
        DataType::Float { .. } | DataType::Double { .. } => Ok(DataType::DOUBLE),
        other => Ok(other),
    }
}

fn element_type(target: CastType, bound: impl FnOnce() -> Result<DataType>) -> Result<DataType> {
    let refused = match target {
        CastType::Char { charset: Some(_), .. } => {
            return Err(unsupported("specifying charset for multi-valued index"));
        }
        CastType::Char { length: Some(length @ ..=MAX_STRING_CHARS), .. } => {
            return Ok(DataType::varchar(length, Collation::Utf8mb4_0900Bin));
        }
        CastType::Binary { length: Some(length @ ..=MAX_STRING_CHARS) } => {
            return Ok(DataType::varbinary(length));
        }
        CastType::Char { .. } | CastType::Binary { .. } => "char/binary BLOBs",
        CastType::Float => "FLOAT",
        CastType::Double => "DOUBLE",
        CastType::Year => "YEAR",
        CastType::Json => "JSON",
        _ => return bound(),
    };
    Err(unsupported(format_args!("CAST-ing data to array of {refused}")))
}

/// The cast that gives the elements of a multi-valued part their type.
pub fn element_cast(element_type: &DataType) -> CastType {
    match *element_type {
        DataType::Int { unsigned: true, .. } => CastType::Unsigned,
        DataType::Decimal { precision, scale, .. } => {
            CastType::Decimal { precision: precision.into(), scale: scale.into() }
        }
        DataType::String { length, collation: Collation::Binary, .. } => {
            CastType::Binary { length: Some(length) }
        }
        DataType::String { length, .. } => CastType::Char { length: Some(length), charset: None },
        DataType::Date => CastType::Date,
        DataType::Time { precision } => CastType::Time { precision: precision.into() },
        DataType::DateTime { precision } => CastType::DateTime { precision: precision.into() },
        _ => CastType::Signed,
    }
}

/// Drops the columns of indexes that are gone, and brings the others in line with their operands.
pub fn follow_change(old: &Table, new: &mut Table, state: &State) -> Result<()> {
    let indexes = &new.indexes;
    let owner = |id| indexes.iter().find(|index| index.has_column(id));
    new.columns.retain(|column| !column.is_index_expression() || owner(column.id).is_some());
    for position in 0..new.columns.len() {
        let column = &new.columns[position];
        let Some(generated) = column.generated.as_ref().filter(|_| !column.is_declared()) else {
            continue;
        };
        check_operands(&generated.expression, owner(column.id).map_or("", |it| &it.name), new)?;
        // One that an undo brings back may be older than its operands' types.
        let mut is_retyped = column.id < old.next_column_id && old.column(column.id).is_none();
        for (_, before) in generated.expression.columns.iter().filter_map(|(_, id)| old.column(*id))
        {
            let after = new.column(before.id).filter(|(_, it)| same_name(&it.name, &before.name));
            let (_, after) = after.ok_or_else(|| errors::functional_index_needs(&before.name))?;
            is_retyped |= after.data_type != before.data_type;
        }
        if is_retyped && !column.is_array {
            let expr = sinter_sql::parse_expression(&generated.expression.sql)?;
            let result = stored_expr::bind(&generated.expression, new, state)?.data_type;
            new.columns[position].data_type = stored_type(result, &expr)?;
        }
    }
    Ok(())
}
