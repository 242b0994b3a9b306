//! CAST, CONVERT and COLLATE.

use sinter_sql::ast::CastType;
use sinter_types::limits::{MAX_DECIMAL_PRECISION, MAX_DECIMAL_SCALE, MAX_TIME_PRECISION};
use sinter_types::{
    Collation, DataType, Decimal, Json, Result, StringForm, TimeZone, Value, to_json,
};

use crate::coercibility::{Coercibility, Derivation};
use crate::conversion::quoted;
use crate::functions::{Call, Function};
use crate::typing::{INTEGER, Numeric, UNSIGNED, string_type};
use crate::{Expr, Settings, errors};

static TO_DECIMAL: Function = Function::operator("cast_as_decimal", fit_decimal);
static TO_LENGTH: Function = Function::operator("cast_as_char", fit_length).nullable();
static JSON_SCALAR: Function = Function::operator("json_scalar", |call| {
    Ok(to_json(call.value(0), call.argument_type(0), &call.context.time_zone).into())
});
static JSON_BOOLEAN: Function =
    Function::operator("json_boolean", |call| Ok(Json::Bool(call.int(0)? != 0).into()));

impl Expr {
    pub(crate) fn cast_to(self, target: DataType) -> Self {
        let is_bytes = matches!(self.data_type, DataType::Bit { .. }) && target.is_temporal();
        let operand = if is_bytes { self.into_string(Collation::Binary) } else { self };
        let mut cast = operand.assigned_to(&target).retyped(target);
        cast.nullable |= !cast.data_type.is_numeric() || cast.data_type == DataType::Year;
        cast
    }
}

pub(crate) fn bind(operand: Expr, target: CastType, settings: &Settings) -> Result<Expr> {
    Ok(match target {
        CastType::Signed => operand.cast_to(INTEGER),
        CastType::Unsigned => operand.cast_to(UNSIGNED),
        CastType::Decimal { precision, scale } => {
            let data_type = decimal(precision, scale)?;
            TO_DECIMAL.applied_to(vec![operand.into_numeric(Numeric::Decimal)], data_type)
        }
        CastType::Float => operand.cast_to(DataType::float(None)),
        CastType::Double => operand.cast_to(DataType::DOUBLE),
        CastType::Char { length, charset } => {
            let collation =
                charset.map_or(settings.collation, |charset| charset.default_collation());
            to_string(operand, length, collation)
        }
        CastType::Binary { length } => to_string(operand, length, Collation::Binary),
        CastType::Date => operand.cast_to(DataType::Date),
        CastType::Time { precision } => {
            operand.cast_to(DataType::Time { precision: time_precision(precision.into(), "CAST")? })
        }
        CastType::DateTime { precision } => operand
            .cast_to(DataType::DateTime { precision: time_precision(precision.into(), "CAST")? }),
        CastType::Year => operand.cast_to(DataType::Year),
        CastType::Json if operand.data_type.is_string() => {
            operand.cast_to(DataType::Json).with_coercibility(Coercibility::Implicit)
        }
        CastType::Json => Expr { nullable: true, ..into_json_value(operand) },
    })
}

pub(crate) fn time_precision(digits: i128, name: &str) -> Result<u8> {
    (u8::try_from(digits).ok().filter(|digits| *digits <= MAX_TIME_PRECISION))
        .ok_or_else(|| errors::precision_too_big(digits, name, MAX_TIME_PRECISION))
}

fn decimal(precision: u32, scale: u32) -> Result<DataType> {
    let precision = if precision == 0 && scale == 0 { 10 } else { precision };
    if precision < scale {
        return Err(errors::scale_above_precision(""));
    }
    if precision > MAX_DECIMAL_PRECISION.into() {
        return Err(errors::precision_too_big(precision, "CAST", MAX_DECIMAL_PRECISION));
    }
    if scale > MAX_DECIMAL_SCALE.into() {
        return Err(errors::scale_too_big(scale, "CAST", MAX_DECIMAL_SCALE));
    }
    Ok(DataType::decimal(precision as u8, scale as u8))
}

fn fit_decimal(call: &Call) -> Result<Value> {
    let DataType::Decimal { precision, scale, .. } = *call.data_type else {
        return Ok(Value::Null);
    };
    let rounded = call.decimal(0)?.with_scale(scale);
    if rounded.integer_digits() <= precision - scale {
        return Ok(rounded.into());
    }
    let cast = format!("cast({} as {})", call.decimal(0)?, call.data_type);
    call.context.complain(errors::column_out_of_range(cast))?;
    let largest = Decimal::largest(precision, scale);
    Ok(if rounded.is_negative() { largest.negated() } else { largest }.into())
}

pub(crate) fn to_string(operand: Expr, length: Option<u32>, collation: Collation) -> Expr {
    let whole = string_type(operand.length_in(collation), collation);
    let string = operand.assigned_to(&whole).retyped(whole);
    let cast = match length {
        Some(length) => {
            let limit = Expr::literal(u64::from(length).into(), INTEGER);
            TO_LENGTH.applied_to(vec![string, limit], string_type(length.into(), collation))
        }
        None => string,
    };
    Expr { nullable: true, coercibility: Coercibility::Implicit, ..cast }
}

/// Cuts a string to the length, and pads a binary one to it.
fn fit_length(call: &Call) -> Result<Value> {
    let length = call.int(1)? as usize;
    let complain = |kind: &str| {
        let kind = format!("{kind}({length})");
        call.context.complain(errors::truncated_value(kind, quoted(call.value(0))))
    };
    if let Value::Text(text) = call.value(0) {
        let end = text.char_indices().nth(length).map_or(text.len(), |(end, _)| end);
        if end < text.len() {
            complain("CHAR")?;
        }
        return Ok(text[..end].into());
    }
    if !call.allows_bytes(length)? {
        return Ok(Value::Null);
    }
    let mut bytes = call.bytes(0)?.to_vec();
    if bytes.len() > length {
        complain("BINARY")?;
    }
    bytes.resize(length, 0);
    Ok(Value::Bytes(bytes))
}

pub(crate) fn collate(operand: Expr, collation: Collation) -> Result<Expr> {
    let charset = Derivation::of(&operand, collation).collation.charset();
    if charset != collation.charset() {
        return Err(errors::collation_mismatch(collation.name(), charset.name()));
    }
    let data_type = match operand.data_type {
        DataType::String { form: StringForm::Large, length, .. } => {
            DataType::String { form: StringForm::Large, length, collation }
        }
        _ => string_type(operand.text_length(), collation),
    };
    let collated = operand.assigned_to(&data_type).retyped(data_type);
    Ok(Expr { nullable: true, coercibility: Coercibility::Explicit, ..collated })
}

/// Any value as a JSON one. Text becomes a JSON string: it is not parsed.
pub(crate) fn into_json_value(operand: Expr) -> Expr {
    match (&operand.data_type, operand.as_literal()) {
        (DataType::Json, _) => operand,
        _ if operand.is_boolean() => JSON_BOOLEAN.applied_to(vec![operand], DataType::Json),
        (from, Some(value @ (Value::Int(_) | Value::Text(_)))) => {
            Expr::literal(to_json(value, from, &TimeZone::UTC).into(), DataType::Json)
        }
        _ => JSON_SCALAR.applied_to(vec![operand], DataType::Json),
    }
}
