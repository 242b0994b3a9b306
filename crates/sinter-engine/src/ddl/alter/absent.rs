//! What the rows that are already there show for a new column.

use sinter_catalog::{Column, ColumnDefault, ColumnWork, StoredExpr, Table};
use sinter_expr::Env;
use sinter_types::{Context, DataType, Result, SqlMode, Target, Value, assign};

use crate::state::State;
use crate::stored_expr;
use crate::write::now_for;

/// Fixes the value of the column at `position`, if that is the same for all rows.
pub fn freeze_or_fill(
    table: &mut Table,
    position: usize,
    state: &State,
) -> Result<Option<ColumnWork>> {
    let column = &table.columns[position];
    let value = match &column.default {
        _ if column.generated.is_some() || column.auto_increment => None,
        ColumnDefault::Expression(default) => uniform_value(default, column, table, state),
        ColumnDefault::Value(value) => Some(value.clone()),
        ColumnDefault::Now => Some(now_for(column, &state.context)?),
        ColumnDefault::None => Some(column.data_type.implicit_default()),
    };
    let Some(value) = value else { return Ok(Some(ColumnWork::Fill)) };
    // A zero date is refused only if there is a row to show it.
    let mode = state.context.sql_mode;
    let may_be_refused = column.default == ColumnDefault::None
        && matches!(column.data_type, DataType::Date | DataType::DateTime { .. })
        && mode.is_strict()
        && mode.contains(SqlMode::NO_ZERO_DATE);
    table.columns[position].absent_value = value;
    Ok(may_be_refused.then_some(ColumnWork::Verify))
}

/// `None` if it may differ by row, or raises any condition, which only a row may do.
fn uniform_value(
    default: &StoredExpr,
    column: &Column,
    table: &Table,
    state: &State,
) -> Option<Value> {
    let Context { sql_mode, now, max_allowed_packet, .. } = state.context;
    let (time_zone, warnings) = (state.context.time_zone.clone(), Default::default());
    let context = &Context { sql_mode, time_zone, now, strict: true, max_allowed_packet, warnings };
    let expr =
        stored_expr::bind_in(default, table, context).ok().filter(|expr| expr.is_constant())?;
    let value = expr.eval(&[], &Env { context, ..state.env() }).ok()?.into_owned();
    let target = Target { table: &table.name, column: &column.name, row: 1 };
    let value = assign(value, &expr.data_type, &column.data_type, target, context).ok()?;
    (context.warnings.count() == 0 && (column.nullable || !value.is_null())).then_some(value)
}
