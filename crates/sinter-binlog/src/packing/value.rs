//! Values as MySQL packs them into a row event.

use sinter_types::errors::internal;
use sinter_types::{DataType, DateTime, MICROSECONDS_PER_SECOND, Result, StringForm, Time, Value};

use super::scalar::{packed_date_time, packed_time, write_decimal};
use super::{Put, json};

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
