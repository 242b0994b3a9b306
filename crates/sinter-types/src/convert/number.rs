//! Conversion to numbers.

use std::borrow::Cow;

use super::errors;
use crate::number_prefix::Prefix;
use crate::quote::quoted;
use crate::temporal::full_year;
use crate::value::ANY_INTEGER;
use crate::{
    Context, DataType, DateTime, Decimal, Json, Result, Rounding, SqlMode, StringForm, Value,
};

/// What a value offers to a numeric context.
pub(crate) enum Number<'a> {
    Int(i128),
    Decimal(Cow<'a, Decimal>),
    Double(f64),
    /// Yet to be parsed. JSON that is no number or string is empty text.
    Text(&'a [u8]),
}

impl<'a> Number<'a> {
    pub fn of(value: &'a Value, data_type: &DataType, context: &Context) -> Self {
        let temporal =
            |number: Decimal| Self::Decimal(Cow::Owned(number.with_scale(data_type.scale())));
        match (value, data_type) {
            (Value::Null, _) => Self::Int(0),
            (Value::Int(integer), _) => Self::Int(*integer),
            (Value::Decimal(decimal), _) => Self::Decimal(Cow::Borrowed(decimal)),
            (Value::Double(double), _) => Self::Double(*double),
            (Value::Text(text), _) => Self::Text(text.as_bytes()),
            (Value::Bytes(bytes), _) => Self::Text(bytes),
            (Value::DateTime(date), DataType::Date) => Self::Int(date.date_number().into()),
            (Value::DateTime(utc), DataType::Timestamp { .. }) => {
                temporal(context.time_zone.to_local(*utc).to_number())
            }
            (Value::DateTime(moment), _) => temporal(moment.to_number()),
            (Value::Time(time), _) => temporal(time.to_number()),
            (Value::Json(json), _) => Self::of_json(json),
            (Value::Property(property), _) => match &**property.json() {
                Json::Opaque { bytes, .. } => Self::Text(bytes),
                Json::Date(date) => Self::Int(date.date_number().into()),
                Json::DateTime(moment) => Self::Decimal(Cow::Owned(moment.to_number())),
                Json::Time(time) => Self::Decimal(Cow::Owned(time.to_number())),
                Json::Array(_) => Self::Text(b"[...]"),
                Json::Object(_) | Json::Null => Self::Text(b"{...}"),
                scalar => Self::of_json(scalar),
            },
        }
    }

    fn of_json(json: &'a Json) -> Self {
        match json {
            Json::Bool(truth) => Self::Int((*truth).into()),
            Json::Int(integer) | Json::Unsigned(integer) => Self::Int(*integer),
            Json::Decimal(decimal) => Self::Decimal(Cow::Borrowed(decimal)),
            Json::Double(double) => Self::Double(*double),
            Json::String(text) => Self::Text(text.as_bytes()),
            _ => Self::Text(b""),
        }
    }

    /// Like [`Self::of`], but a time is rounded to a second, so that 59.5 carries into the minute.
    pub fn of_whole(value: &'a Value, data_type: &DataType, context: &Context) -> Self {
        let rounded = match value {
            Value::DateTime(moment) => moment.round(0).unwrap_or(moment.truncate(0)).into(),
            Value::Time(time) => Value::Time(time.round(0)),
            _ => return Self::of(value, data_type, context),
        };
        match Number::of(&rounded, data_type, context) {
            Number::Decimal(number) => Self::Int(number.to_integer(Rounding::TowardZero)),
            _ => Self::of(value, data_type, context),
        }
    }
}

/// The value as a double. NULL is 0.
pub fn to_double(value: &Value, from: &DataType, context: &Context) -> Result<f64> {
    Ok(match Number::of(value, from, context) {
        Number::Int(integer) => integer as f64,
        Number::Decimal(decimal) => decimal.to_f64(),
        Number::Double(double) => double,
        Number::Text(text) => {
            let prefix = Prefix::double(text);
            let is_blank = !prefix.has_digits && !prefix.has_garbage && *from != DataType::Json;
            // MySQL never complains of a TEXT or a BLOB here, not even in a strict statement.
            let is_large = matches!(from, DataType::String { form: StringForm::Large, .. });
            if !prefix.is_clean() && !is_blank && !is_large {
                complain_of_text("DOUBLE", text, from, context)?;
            }
            prefix.number
        }
    })
}

/// The value as a decimal of its own scale. NULL is 0.
pub fn to_decimal(value: &Value, from: &DataType, context: &Context) -> Result<Decimal> {
    Ok(match Number::of(value, from, context) {
        Number::Int(integer) => integer.into(),
        Number::Decimal(decimal) => decimal.into_owned(),
        Number::Double(double) => match Decimal::from_f64(double) {
            Some(decimal) => decimal,
            None => {
                context.complain(errors::truncated_value("DECIMAL", ""))?;
                Decimal::extreme(double < 0.0)
            }
        },
        Number::Text(text) => {
            let prefix = Prefix::decimal(text);
            if !prefix.is_clean() {
                complain_of_text("DECIMAL", text, from, context)?;
            }
            prefix.number
        }
    })
}

pub(super) fn to_float(value: &Value, from: &DataType, context: &Context) -> Result<f64> {
    let double = to_double(value, from, context)?;
    if double.abs() > f32::MAX.into() {
        return Err(errors::float_out_of_range(crate::format_double(double)));
    }
    Ok((double as f32).into())
}

pub(crate) fn to_integer(
    value: &Value,
    from: &DataType,
    unsigned: bool,
    context: &Context,
) -> Result<i128> {
    let wrap =
        |integer: i128| if unsigned { (integer as u64).into() } else { (integer as i64).into() };
    let highest: i128 = if unsigned { u64::MAX.into() } else { i64::MAX.into() };
    Ok(wrap(match Number::of_whole(value, from, context) {
        Number::Int(integer) => integer,
        Number::Double(double) => (double.round_ties_even() as i64).into(),
        Number::Decimal(decimal) => {
            let integer = decimal.to_integer(Rounding::HalfAwayFromZero);
            let nearest = integer.clamp(*ANY_INTEGER.start(), highest);
            if nearest != integer {
                context.complain(errors::truncated_value("DECIMAL", decimal))?;
            }
            nearest
        }
        Number::Text(text) => {
            let prefix = Prefix::integer(text);
            if !prefix.is_clean() {
                complain_of_text("INTEGER", text, from, context)?;
            }
            if wrap(prefix.number) != prefix.number && !prefix.overflows && *from != DataType::Json
            {
                let wrapped =
                    if unsigned { errors::wrapped_to_unsigned } else { errors::wrapped_to_signed };
                context.warn(wrapped());
            }
            prefix.number
        }
    }))
}

pub(super) fn to_year(value: &Value, from: &DataType, context: &Context) -> Result<Value> {
    let year = match value.as_bytes() {
        Some(text) => {
            let prefix = Prefix::integer(text);
            if !prefix.has_digits || prefix.number < 0 {
                return context
                    .complain(errors::incorrect_year(quoted(text, from)))
                    .map(|()| Value::Null);
            }
            if prefix.has_garbage {
                context.complain(errors::truncated_value("YEAR", quoted(text, from)))?;
            }
            if prefix.number == 0 { 2000 } else { prefix.number }
        }
        None if from.is_temporal() => year_of(value, from, context),
        None => to_integer(value, from, false, context)?,
    };
    match expand_year(year) {
        Some(year) => Ok(Value::Int(year)),
        None => context.complain(errors::truncated_value("YEAR", year)).map(|()| Value::Null),
    }
}

/// The year of a date. A time is in the current year.
pub(crate) fn year_of(value: &Value, from: &DataType, context: &Context) -> i128 {
    let reading = DateTime::read(value, from, SqlMode::empty(), context);
    reading.map_or(0, |reading| reading.value.year().into())
}

/// The YEAR that a number stands for.
pub(crate) fn expand_year(number: i128) -> Option<i128> {
    match number {
        0 | 1901..=2155 => Some(number),
        1..=99 => Some(full_year(number)),
        _ => None,
    }
}

fn complain_of_text(kind: &str, text: &[u8], from: &DataType, context: &Context) -> Result<()> {
    context.complain(match from {
        DataType::Json => errors::invalid_json_for_cast(kind),
        _ => errors::truncated_value(kind, quoted(text, from)),
    })
}
