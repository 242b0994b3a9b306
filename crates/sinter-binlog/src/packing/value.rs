//! Values as MySQL packs them into a row event.

use sinter_types::errors::internal;
use sinter_types::{
    DataType, DateTime, Decimal, MICROSECONDS_PER_SECOND, Result, StringForm, Time, Value,
};

use super::{Put, json};

const DIGITS_PER_GROUP: usize = 9;
/// Of a group of so many digits.
const GROUP_BYTES: [usize; DIGITS_PER_GROUP + 1] = [0, 1, 1, 2, 2, 3, 3, 4, 4, 4];

/// The bytes of an integer, or of the length before a string. Of a time, those of its fraction.
pub fn width(data_type: &DataType) -> usize {
    let bytes_of = |number: u32| (number.max(1).ilog2() / 8 + 1) as usize;
    match data_type {
        DataType::Int { size, .. } => size.bits() as usize / 8,
        DataType::Bit { bits } => bits.div_ceil(8).into(),
        DataType::Enum { members, .. } => bytes_of(members.len() as u32),
        DataType::Set { members, .. } if members.len() > 32 => 8,
        DataType::Set { members, .. } => members.len().div_ceil(8),
        DataType::String { .. } => bytes_of(max_bytes(data_type)),
        _ if data_type.is_temporal() => data_type.scale().div_ceil(2).into(),
        _ => 4,
    }
}

pub fn max_bytes(string: &DataType) -> u32 {
    match *string {
        DataType::String { form: StringForm::Large, length, .. } => length,
        _ => string.display_length() * string.collation().charset().max_bytes_per_char(),
    }
}

/// NULL takes no bytes.
pub fn write(value: &Value, data_type: &DataType, out: &mut Vec<u8>) -> Result<()> {
    let width = width(data_type);
    match (value, data_type) {
        (Value::Null, _) => {}
        (&Value::Int(year), DataType::Year) => out.put((year as u64).saturating_sub(1900), 1),
        (&Value::Int(bits), DataType::Bit { .. }) => out.put_big_endian(bits as u64, width),
        (
            &Value::Int(integer),
            DataType::Int { .. } | DataType::Enum { .. } | DataType::Set { .. },
        ) => {
            out.put(integer as u64, width);
        }
        (&Value::Double(float), DataType::Float { .. }) => out.extend((float as f32).to_le_bytes()),
        (Value::Double(double), DataType::Double { .. }) => out.extend(double.to_le_bytes()),
        (Value::Decimal(decimal), &DataType::Decimal { precision, scale, .. }) => {
            write_decimal(decimal, precision, scale, out);
        }
        (Value::Text(text), DataType::String { collation, .. }) => {
            write_string(&collation.charset().encode(text), width, out);
        }
        (Value::Bytes(bytes), DataType::String { form: StringForm::Fixed, .. }) => {
            let padding = bytes.iter().rev().take_while(|&&byte| byte == 0).count();
            write_string(&bytes[..bytes.len() - padding], width, out);
        }
        (Value::Bytes(bytes), DataType::String { .. }) => write_string(bytes, width, out),
        (Value::Json(document), DataType::Json) => {
            write_string(&json::encode(document), width, out)
        }
        (&Value::Time(time), DataType::Time { .. }) => write_time(time, width, out),
        (Value::DateTime(date), DataType::Date) => {
            let (year, month) = (u64::from(date.year()), u64::from(date.month()));
            out.put(year << 9 | month << 5 | u64::from(date.day()), 3);
        }
        (&Value::DateTime(moment), DataType::DateTime { .. }) => {
            out.put_big_endian(1 << 39 | packed_date_time(moment), 5);
            out.put_big_endian(fraction(moment.microsecond(), width), width);
        }
        (&Value::DateTime(moment), DataType::Timestamp { .. }) => {
            let since_epoch = if moment == DateTime::ZERO { 0 } else { moment.unix_microseconds() };
            out.put_big_endian((since_epoch / MICROSECONDS_PER_SECOND) as u64, 4);
            out.put_big_endian(fraction(moment.microsecond(), width), width);
        }
        _ => return Err(internal(format_args!("a logged value is no {data_type}"))),
    }
    Ok(())
}

fn write_string(bytes: &[u8], length_width: usize, out: &mut Vec<u8>) {
    out.put(bytes.len() as u64, length_width);
    out.extend_from_slice(bytes);
}

/// Groups of nine digits, counted from the point. The first bit is set unless the number is
/// negative, in which case all are inverted.
pub fn write_decimal(decimal: &Decimal, precision: u8, scale: u8, out: &mut Vec<u8>) {
    let (start, text) = (out.len(), decimal.with_scale(scale).abs().to_string());
    let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
    let whole_digits = usize::from(precision.saturating_sub(scale));
    let whole = format!("{:0>whole_digits$}", whole.trim_start_matches('0'));
    let groups = whole.as_bytes().rchunks(DIGITS_PER_GROUP).rev();
    for group in groups.chain(fraction.as_bytes().chunks(DIGITS_PER_GROUP)) {
        let number = group.iter().fold(0, |number, digit| number * 10 + u64::from(digit - b'0'));
        out.put_big_endian(number, GROUP_BYTES[group.len()]);
    }
    let inversion = if decimal.is_negative() { u8::MAX } else { 0 };
    for (place, byte) in out[start..].iter_mut().enumerate() {
        *byte ^= inversion ^ if place == 0 { 0x80 } else { 0 };
    }
}

/// One signed number with its fraction, raised so that it sorts as bytes do.
fn write_time(time: Time, fraction_width: usize, out: &mut Vec<u8>) {
    let bits = 8 * fraction_width;
    let magnitude = packed_time(time) << bits | fraction(time.microsecond(), fraction_width);
    let zero = 1 << (23 + bits);
    let raised = if time.is_negative() { zero - magnitude } else { zero + magnitude };
    out.put_big_endian(raised, 3 + fraction_width);
}

/// Each byte holds two digits' worth.
fn fraction(microsecond: u32, width: usize) -> u64 {
    u64::from(microsecond) / 100_u64.pow(3 - width as u32)
}

/// Without its sign and its fraction.
pub fn packed_time(time: Time) -> u64 {
    u64::from(time.hour()) << 12 | u64::from(time.minute()) << 6 | u64::from(time.second())
}

/// Without its fraction.
pub fn packed_date_time(moment: DateTime) -> u64 {
    let months = u64::from(moment.year()) * 13 + u64::from(moment.month());
    (months << 5 | u64::from(moment.day())) << 17 | packed_time(moment.time())
}
