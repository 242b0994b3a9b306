//! The text of a value, as clients see it and as string functions receive it.

use std::borrow::Cow;
use std::fmt::Arguments;
use std::io::Write;

use crate::float_text::{DOUBLE_DIGITS, FLOAT_DIGITS, format_fixed, format_general, format_within};
use crate::{DataType, DateTime, TimeZone, Value};

/// The characters that a FLOAT and a DOUBLE may take as strings.
const FLOAT_WIDTH: usize = 12;
const DOUBLE_WIDTH: usize = 24;

/// Appends the form of the text protocol: UTF-8, or raw bytes for BIT and binary strings.
///
/// A TIMESTAMP shows in `zone`. NULL appends nothing.
pub fn write_text(value: &Value, data_type: &DataType, zone: &TimeZone, out: &mut Vec<u8>) {
    let start = out.len();
    match (value, data_type) {
        (Value::Null, _) => return,
        (Value::Text(text), _) => out.extend_from_slice(text.as_bytes()),
        (Value::Bytes(bytes), _) => out.extend_from_slice(bytes),
        (Value::Int(integer), _) => write_integer(*integer, data_type, out),
        (Value::Decimal(decimal), DataType::Decimal { scale, .. }) => {
            append(out, format_args!("{}", decimal.with_scale(*scale)));
        }
        (Value::Decimal(decimal), _) => append(out, format_args!("{decimal}")),
        (Value::Double(double), _) => {
            out.extend_from_slice(double_text(*double, data_type).as_bytes());
        }
        (Value::DateTime(moment), _) => write_date_time(*moment, data_type, zone, out),
        (Value::Time(time), DataType::Time { precision }) => {
            append(out, format_args!("{time:.*}", usize::from(*precision)));
        }
        (Value::Time(time), _) => append(out, format_args!("{time}")),
        (Value::Json(json), _) => append(out, format_args!("{json}")),
        (Value::Property(property), _) => out.extend_from_slice(&property.text()),
    }
    if data_type.is_zerofill() {
        let missing = (data_type.display_length() as usize).saturating_sub(out.len() - start);
        out.splice(start..start, std::iter::repeat_n(b'0', missing));
    }
}

/// The text that a string function receives, without copying a string.
///
/// It is what [`write_text`] writes, except that a long floating-point number gets an exponent.
pub fn text_of<'a>(value: &'a Value, data_type: &DataType, zone: &TimeZone) -> Cow<'a, [u8]> {
    if let Some(bytes) = value.as_bytes() {
        return bytes.into();
    }
    if let Value::Double(double) = value
        && data_type.scale() == DataType::FLOATING_SCALE
        && !data_type.is_zerofill()
    {
        let width =
            if matches!(data_type, DataType::Float { .. }) { FLOAT_WIDTH } else { DOUBLE_WIDTH };
        let (Ok(text) | Err(text)) = format_within(*double, shown_digits(data_type), width);
        return text.into_bytes().into();
    }
    let mut text = Vec::new();
    write_text(value, data_type, zone, &mut text);
    text.into()
}

/// The most significant digits that a floating-point type shows.
fn shown_digits(data_type: &DataType) -> usize {
    if matches!(data_type, DataType::Float { .. }) { FLOAT_DIGITS } else { DOUBLE_DIGITS }
}

fn append(out: &mut Vec<u8>, text: Arguments<'_>) {
    // Writing to a vector cannot fail.
    _ = out.write_fmt(text);
}

fn write_integer(integer: i128, data_type: &DataType, out: &mut Vec<u8>) {
    match data_type {
        DataType::Year => append(out, format_args!("{integer:04}")),
        DataType::Decimal { scale: scale @ 1.., .. } => {
            append(out, format_args!("{integer}.{:01$}", 0, usize::from(*scale)));
        }
        DataType::Bit { bits } => {
            let length = usize::from(bits.div_ceil(8));
            out.extend(integer.to_le_bytes().iter().take(length).rev());
        }
        DataType::Enum { members, .. } => {
            let member = usize::try_from(integer - 1).ok().and_then(|index| members.get(index));
            out.extend_from_slice(member.map_or(&[], String::as_bytes));
        }
        DataType::Set { members, .. } => {
            let present = members.iter().zip(0..64).filter(|(_, bit)| integer >> bit & 1 == 1);
            let start = out.len();
            for (member, _) in present {
                if out.len() > start {
                    out.push(b',');
                }
                out.extend_from_slice(member.as_bytes());
            }
        }
        _ => {
            let mut buffer = itoa::Buffer::new();
            let text = match i64::try_from(integer) {
                Ok(narrow) => buffer.format(narrow),
                Err(_) => buffer.format(integer),
            };
            out.extend_from_slice(text.as_bytes());
        }
    }
}

fn double_text(double: f64, data_type: &DataType) -> String {
    match data_type.scale() {
        scale @ ..DataType::FLOATING_SCALE if data_type.is_floating() => {
            format_fixed(double, scale.into())
        }
        _ => format_general(double, shown_digits(data_type)),
    }
}

fn write_date_time(moment: DateTime, data_type: &DataType, zone: &TimeZone, out: &mut Vec<u8>) {
    let precision = usize::from(data_type.scale());
    match data_type {
        DataType::Date => append(out, format_args!("{moment:#}")),
        DataType::DateTime { .. } => append(out, format_args!("{moment:.precision$}")),
        DataType::Timestamp { .. } => {
            append(out, format_args!("{:.precision$}", zone.to_local(moment)));
        }
        _ => append(out, format_args!("{moment}")),
    }
}
