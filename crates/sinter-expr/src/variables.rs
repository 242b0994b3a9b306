//! User variables, which hold only integers, decimals, doubles and strings.

use std::borrow::Cow;

use sinter_types::{Collation, Context, DataType, Result, Value};

use crate::conversion::convert;
use crate::typing::{bigint, decimal_type, string_type};
use crate::{Env, Expr, ExprKind};

/// What a user variable holds after `value` is assigned to it.
pub fn as_user_variable(
    value: Value,
    data_type: &DataType,
    context: &Context,
) -> Result<(Value, DataType)> {
    let held = match &value {
        Value::Property(property) => {
            let (value, data_type) = property.unquoted(&DataType::Null);
            return as_user_variable(value, &data_type, context);
        }
        Value::Decimal(_) => DataType::of(&value, Collation::Binary),
        _ => held_type(data_type),
    };
    Ok((convert(Cow::Owned(value), data_type, &held, context)?.into_owned(), held))
}

fn held_type(assigned: &DataType) -> DataType {
    const LENGTH: u64 = 0x3F_FFFF;
    match assigned {
        integer if integer.is_integer() => bigint(21, integer.is_unsigned()),
        floating if floating.is_floating() => DataType::DOUBLE,
        DataType::Decimal { scale, .. } => decimal_type(65, (*scale).into()),
        DataType::Json => string_type(LENGTH, Collation::Utf8mb4Bin),
        temporal if temporal.is_temporal() => string_type(LENGTH, Collation::Latin1SwedishCi),
        other => string_type(LENGTH, other.collation()),
    }
}

pub(crate) fn reference(name: &str, current: &DataType) -> Expr {
    Expr::new(
        ExprKind::UserVariable { name: name.to_owned(), changes: false },
        held_type(current),
        true,
    )
}

impl Expr {
    /// A variable that the statement also assigns.
    pub fn changing_variable(name: &str, current: &DataType) -> Self {
        Self::new(
            ExprKind::UserVariable { name: name.to_owned(), changes: true },
            held_type(current),
            true,
        )
    }
}

pub(crate) fn assignment(variable: &str, value: Expr, connection: Collation) -> Expr {
    let keeps_type = value.data_type.is_numeric() || value.is_property();
    let value = if keeps_type { value } else { value.into_own_string(connection) };
    let (data_type, nullable) = (value.data_type.clone(), value.nullable);
    let kind = ExprKind::Assignment { variable: variable.to_owned(), value: Box::new(value) };
    Expr::new(kind, data_type, nullable)
}

/// The variable may have changed its type since the expression was bound.
pub(crate) fn read(name: &str, expected: &DataType, env: &Env) -> Result<Value> {
    let (value, held) = env.host.user_variable(name);
    convert(Cow::Owned(value), &held, expected, env.context).map(Cow::into_owned)
}

pub(crate) fn write(name: &str, value: Value, data_type: &DataType, env: &Env) -> Result<Value> {
    let (held, held_type) = as_user_variable(value.clone(), data_type, env.context)?;
    env.host.set_user_variable(name, held, held_type);
    Ok(value)
}
