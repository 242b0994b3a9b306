//! Conversion within expressions: implicit coercion, and the core of CAST.

mod errors;
mod number;
mod temporal;

use crate::quote::quoted;
use crate::value_text::text_of;
use crate::{
    Charset, Collation, Context, DataType, DateTime, Error, Flaw, Json, Property, Reading, Result,
    StringForm, Time, TimeZone, Value, field_type,
};

pub(crate) use number::{Number, expand_year, to_integer, year_of};
pub use number::{to_decimal, to_double};

/// Changes a value's representation to that of `to`, and rounds it to the scale of `to`.
///
/// A value that does not convert cleanly is a complaint, and gives the nearest value or NULL.
/// Lengths, and widths below 64 bits, are not checked. An integer wraps into the other sign.
pub fn convert(value: &Value, from: &DataType, to: &DataType, context: &Context) -> Result<Value> {
    if value.is_null() {
        return Ok(Value::Null);
    }
    if let Value::Property(property) = value
        && *to != DataType::Property
    {
        let (value, from) = property.unquoted(to);
        return convert(&value, &from, to, context);
    }
    Ok(match to {
        DataType::Null => Value::Null,
        DataType::Int { .. } | DataType::Bit { .. } => {
            Value::Int(to_integer(value, from, to.is_unsigned(), context)?)
        }
        DataType::Year => number::to_year(value, from, context)?,
        DataType::Decimal { scale, .. } => {
            to_decimal(value, from, context)?.with_scale(*scale).into()
        }
        DataType::Float { .. } => number::to_float(value, from, context)?.into(),
        DataType::Double { .. } => to_double(value, from, context)?.into(),
        DataType::String { collation, .. } => to_string(value, from, *collation, context)?,
        DataType::Date | DataType::DateTime { .. } | DataType::Timestamp { .. } => {
            to_date_time(value, from, to, context)?.into()
        }
        DataType::Time { precision } => {
            to_time(value, from, context)?.map(|time| time.fit(*precision, context.sql_mode)).into()
        }
        DataType::Enum { .. } | DataType::Set { .. } if from == to => value.clone(),
        DataType::Enum { .. } | DataType::Set { .. } => {
            return Err(crate::errors::internal(format_args!("conversion from {from} to {to}")));
        }
        DataType::Json => parse_json(value, from, context)?,
        DataType::Property => Property::of(value, from, &context.time_zone).into(),
    })
}

/// A value as a JSON scalar. Text becomes a JSON string, and is not parsed.
pub fn to_json(value: &Value, data_type: &DataType, zone: &TimeZone) -> Json {
    let opaque =
        |field_type| Json::Opaque { field_type, bytes: text_of(value, data_type, zone).into() };
    match (value, data_type) {
        (Value::Null, _) => Json::Null,
        (Value::Int(_), DataType::Bit { .. }) => opaque(field_type::BIT),
        (Value::Int(_), DataType::Enum { .. } | DataType::Set { .. }) => {
            Json::String(String::from_utf8_lossy(&text_of(value, data_type, zone)).into())
        }
        (Value::Int(natural @ 0..), _) if data_type.is_unsigned() => Json::Unsigned(*natural),
        (Value::Int(integer), _) => Json::Int(*integer),
        (Value::Decimal(decimal), _) => Json::Decimal(decimal.clone()),
        (Value::Double(double), _) => Json::Double(*double),
        (Value::Text(text), _) => Json::String(text.clone()),
        (Value::Bytes(_), DataType::String { form: StringForm::Large, .. }) => {
            opaque(field_type::BLOB)
        }
        (Value::Bytes(_), _) => opaque(field_type::VARCHAR),
        (Value::DateTime(date), DataType::Date) => Json::Date(*date),
        (Value::DateTime(utc), DataType::Timestamp { .. }) => Json::DateTime(zone.to_local(*utc)),
        (Value::DateTime(moment), _) => Json::DateTime(*moment),
        (Value::Time(time), _) => Json::Time(*time),
        (Value::Json(json), _) => Json::clone(json),
        (Value::Property(property), _) => Json::clone(property.json()),
    }
}

/// The character set of a value's text. `Binary` if that is raw bytes.
pub(crate) fn text_charset(value: &Value, data_type: &DataType) -> Charset {
    match (value, data_type) {
        (Value::Bytes(_), _) | (_, DataType::Bit { .. }) => Charset::Binary,
        (_, DataType::String { collation, .. })
        | (_, DataType::Enum { collation, .. })
        | (_, DataType::Set { collation, .. }) => collation.charset(),
        _ => Charset::Utf8mb4,
    }
}

/// The bytes of a value's text in its own character set.
pub(crate) fn to_bytes(value: &Value, data_type: &DataType, zone: &TimeZone) -> Vec<u8> {
    let text = text_of(value, data_type, zone);
    match (text_charset(value, data_type), str::from_utf8(&text)) {
        (Charset::Latin1, Ok(text)) => Charset::Latin1.encode(text).into_owned(),
        _ => text.into_owned(),
    }
}

fn to_string(value: &Value, from: &DataType, to: Collation, context: &Context) -> Result<Value> {
    let charset = to.charset();
    if charset == Charset::Binary {
        return Ok(Value::Bytes(to_bytes(value, from, &context.time_zone)));
    }
    if let Value::Text(text) = value {
        return Ok(charset.restrict(text).into_owned().into());
    }
    let text = text_of(value, from, &context.time_zone);
    if text_charset(value, from) != Charset::Binary {
        return Ok(charset.restrict(&String::from_utf8_lossy(&text)).into_owned().into());
    }
    match charset.decode(&text) {
        Ok(text) => Ok(text.into_owned().into()),
        Err(valid) => {
            context.complain(errors::undecodable(charset, &text, valid))?;
            Ok(Value::Null)
        }
    }
}

fn parse_json(value: &Value, from: &DataType, context: &Context) -> Result<Value> {
    match value {
        Value::Json(_) => Ok(value.clone()),
        Value::Text(text) => Json::parse_argument(text, 1, "cast_as_json").map(Value::from),
        _ => Ok(to_json(value, from, &context.time_zone).into()),
    }
}

fn to_date_time(
    value: &Value,
    from: &DataType,
    to: &DataType,
    context: &Context,
) -> Result<Option<DateTime>> {
    let mut reading = DateTime::read(value, from, context.sql_mode, context);
    if let Ok(date) = &mut reading
        && from.is_numeric()
    {
        // The decimals of a number that is only a date are dropped in silence.
        date.flaw = None;
    }
    let kind = if reading.is_ok_and(|date| date.has_both_parts) { "datetime" } else { "date" };
    let Some(local) = accept(reading, kind, value, from, context)? else {
        return Ok(None);
    };
    match to {
        DataType::Date => Ok(Some(local.date())),
        DataType::Timestamp { precision } => {
            let instant = reading.ok().and_then(|reading| reading.instant);
            let utc = instant.unwrap_or_else(|| context.time_zone.to_utc(local));
            round_date_time(utc, *precision, context)
        }
        _ => round_date_time(local, to.scale(), context),
    }
}

/// Rounds as the SQL mode says, and complains if that passes the end of the calendar.
pub(crate) fn round_date_time(
    moment: DateTime,
    precision: u8,
    context: &Context,
) -> Result<Option<DateTime>> {
    let rounded = moment.fit(precision, context.sql_mode);
    if rounded.is_none() && moment.is_real_day() {
        context.complain(errors::date_overflow())?;
    }
    Ok(rounded)
}

fn to_time(value: &Value, from: &DataType, context: &Context) -> Result<Option<Time>> {
    // MySQL reads the 64 bits of an integer as signed here.
    let signed = value.as_int().filter(|_| from.is_numeric()).map(|it| Value::from(it as i64));
    match Time::read(signed.as_ref().unwrap_or(value), from, context) {
        // A number, unlike text, is not clamped.
        Ok(Reading { flaw: Some(flaw), .. }) if from.is_numeric() => {
            accept(Err(flaw), "time", value, from, context)
        }
        reading => accept(reading, "time", value, from, context),
    }
}

/// Raises the conditions of a reading, and gives its value if it has one.
fn accept<T>(
    reading: Result<Reading<T>, Flaw>,
    kind: &str,
    value: &Value,
    from: &DataType,
    context: &Context,
) -> Result<Option<T>> {
    if !reading.as_ref().is_ok_and(|reading| reading.flaw.is_none()) {
        let text = quoted(&text_of(value, from, &context.time_zone), from);
        context.complain(match reading {
            _ if *from == DataType::Json => invalid_json_for_temporal(),
            Err(_) if kind != "time" => errors::incorrect_value("datetime", text),
            _ => errors::truncated_value(kind, text),
        })?;
    }
    let Ok(reading) = reading else { return Ok(None) };
    reading.warn_of_delimiter(value, 1, context);
    Ok(Some(reading.value))
}

pub(crate) fn invalid_json_for_temporal() -> Error {
    errors::invalid_json_for_cast("DATE/TIME/DATETIME/TIMESTAMP")
}
