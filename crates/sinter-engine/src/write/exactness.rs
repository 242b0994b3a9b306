//! Tests that an undo loses nothing of a value, and that an old row obeys newer rules.

use sinter_expr::Env;
use sinter_types::{Context, DataType, Result, Target, Value};

use super::retype::{retype, truncated};
use super::{TableRules, ids};
use crate::errors::null_not_allowed;
use crate::state::State;

sinter_types::mysql_errors! {
    inexact(column) = 9027 "22000"
        "The earlier definition of column '{column}' cannot hold the value exactly";
}

/// Fails unless `converted`, of type `to`, tells all that `value` does.
pub fn require_exact(
    (value, from): (&Value, &DataType),
    (converted, to): (&Value, &DataType),
    target: Target,
    context: &Context,
) -> Result<()> {
    let as_type = |value, from, to| retype(value, from, to, target, context).ok();
    // Text has many ways to spell one number or time, so it is compared by what it means.
    let meaning = match to {
        _ if !from.is_string() && *from != DataType::Json => None,
        DataType::Int { .. } | DataType::Decimal { .. } => {
            Some(DataType::Decimal { precision: 65, scale: 30, unsigned: false, zerofill: false })
        }
        DataType::Date | DataType::DateTime { .. } => Some(DataType::DateTime { precision: 6 }),
        DataType::Timestamp { .. } => Some(DataType::Timestamp { precision: 6 }),
        DataType::Time { .. } => Some(DataType::Time { precision: 6 }),
        DataType::Float { .. } | DataType::Double { .. } | DataType::Json => Some(to.clone()),
        _ => None,
    };
    let means_the_same = |finest| {
        as_type(value, from, finest).is_some_and(|it| Some(it) == as_type(converted, to, finest))
    };
    let is_exact = meaning.as_ref().is_some_and(means_the_same)
        || as_type(converted, to, from).as_ref() == Some(value);
    if is_exact { Ok(()) } else { Err(inexact(target.column)) }
}

/// Fails unless a row that was stored under another definition obeys `rules` as it is. Their
/// sequences move past its ids.
pub fn check_stored(rules: &TableRules, row: &[Value], env: &Env, session: &State) -> Result<()> {
    let table = rules.table();
    for (value, column) in row.iter().zip(&table.columns).filter(|(_, it)| it.is_declared()) {
        if value.is_null() && !column.nullable {
            return Err(null_not_allowed(&column.name));
        }
        let (own, target) =
            (&column.data_type, Target { table: &table.name, column: &column.name, row: 1 });
        if retype(value, own, own, target, env.context)? != *value {
            return Err(truncated(&column.name, 1));
        }
    }
    rules.check(row, env)?;
    ids::observe_sequences(session, rules, row)
}
