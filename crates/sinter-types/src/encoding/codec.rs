//! The compact form of a value, for rows and spill files. It needs no type to be read.
//!
//! A value is a tag and what the tag calls for:
//!
//! - An integer is as few big-endian bytes as it needs. The tag gives its sign and length.
//! - A decimal is a length, its scale, and its coefficient in big-endian two's complement.
//! - A double is its 8 bytes, big-endian.
//! - Text, bytes, JSON and properties are a length and the content. Short text has its length in
//!   the tag.
//! - A date and time is 5 or 8 bytes, and a time is 6.
//!
//! A length has 7 bits in each byte, lowest first. A high bit says that another byte follows.

use bigdecimal::num_bigint::BigInt;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{
    Reader, damaged, finite, significant_bytes, sql_integer, write_date_time, write_low_bytes,
    write_time,
};
use crate::{Decimal, Json, Property, Result, Value};

const NULL: u8 = 0x00;
const DECIMAL: u8 = 0x01;
const DOUBLE: u8 = 0x02;
const TEXT: u8 = 0x03;
const BYTES: u8 = 0x04;
const DATE_TIME: u8 = 0x05;
const TIME: u8 = 0x06;
const JSON: u8 = 0x07;
const PROPERTY: u8 = 0x08;
/// Plus the integer's length.
const POSITIVE: u8 = 0x10;
const LONGEST_POSITIVE: u8 = POSITIVE + 8;
/// Plus the integer's length.
const NEGATIVE: u8 = 0x30;
const LONGEST_NEGATIVE: u8 = NEGATIVE + 8;
/// Plus the text's length.
const SHORT_TEXT: u8 = 0x80;

/// The scale, and a coefficient of more digits than decimal arithmetic produces.
const MAX_DECIMAL_BYTES: usize = 72;
const CONTINUES: u8 = 0x80;

pub fn encode(value: &Value, out: &mut Vec<u8>) {
    match value {
        Value::Null => out.push(NULL),
        Value::Int(integer) => {
            let length = significant_bytes(*integer);
            out.push(if *integer < 0 { NEGATIVE } else { POSITIVE } + length as u8);
            write_low_bytes(*integer, length, out);
        }
        Value::Decimal(decimal) => write_decimal(decimal, out),
        Value::Double(double) => {
            out.push(DOUBLE);
            out.extend_from_slice(&double.to_be_bytes());
        }
        Value::Text(text) if text.len() <= usize::from(u8::MAX - SHORT_TEXT) => {
            out.push(SHORT_TEXT + text.len() as u8);
            out.extend_from_slice(text.as_bytes());
        }
        Value::Text(text) => write_counted(TEXT, text.as_bytes(), out),
        Value::Bytes(bytes) => write_counted(BYTES, bytes, out),
        Value::DateTime(moment) => {
            out.push(DATE_TIME);
            write_date_time(*moment, out);
        }
        Value::Time(time) => {
            out.push(TIME);
            write_time(*time, out);
        }
        Value::Json(json) => write_json(JSON, json, out),
        Value::Property(property) => write_json(PROPERTY, property.json(), out),
    }
}

fn write_json(tag: u8, json: &Json, out: &mut Vec<u8>) {
    let mut content = Vec::new();
    json.encode(&mut content);
    write_counted(tag, &content, out);
}

#[inline]
pub fn decode(input: &mut &[u8]) -> Result<Value> {
    let mut reader = Reader::new(input, false);
    Ok(match reader.byte()? {
        NULL => Value::Null,
        tag @ POSITIVE..=LONGEST_POSITIVE => {
            Value::Int(reader.integer((tag - POSITIVE).into(), false)?)
        }
        tag @ NEGATIVE..=LONGEST_NEGATIVE => {
            sql_integer(reader.integer((tag - NEGATIVE).into(), true)?)?
        }
        tag @ SHORT_TEXT.. => as_text(reader.raw((tag - SHORT_TEXT).into())?)?.into(),
        TEXT => as_text(read_counted(&mut reader)?)?.into(),
        BYTES => Value::Bytes(read_counted(&mut reader)?.to_vec()),
        DECIMAL => read_decimal(read_counted(&mut reader)?)?.into(),
        DOUBLE => finite(reader.bits()?)?.into(),
        DATE_TIME => reader.date_time()?.into(),
        TIME => reader.time()?.into(),
        JSON => Json::decode(read_counted(&mut reader)?)?.into(),
        PROPERTY => Property::new(Json::decode(read_counted(&mut reader)?)?).into(),
        _ => return Err(damaged()),
    })
}

/// As `decode`, but short text takes the room of short text that it replaces.
#[inline]
pub fn decode_into(input: &mut &[u8], value: &mut Value) -> Result<()> {
    match (input.split_first(), value) {
        (Some((tag @ SHORT_TEXT.., rest)), Value::Text(text))
            if text.capacity() <= u8::MAX.into() =>
        {
            let bytes;
            (bytes, *input) =
                rest.split_at_checked((tag - SHORT_TEXT).into()).ok_or_else(damaged)?;
            as_text(bytes)?.clone_into(text);
        }
        (_, value) => *value = decode(input)?,
    }
    Ok(())
}

#[inline]
pub fn skip(input: &mut &[u8]) -> Result<()> {
    let mut reader = Reader::new(input, false);
    match reader.byte()? {
        NULL => {}
        tag @ POSITIVE..=LONGEST_POSITIVE => _ = reader.raw((tag - POSITIVE).into())?,
        tag @ NEGATIVE..=LONGEST_NEGATIVE => _ = reader.raw((tag - NEGATIVE).into())?,
        tag @ SHORT_TEXT.. => _ = reader.raw((tag - SHORT_TEXT).into())?,
        TEXT | BYTES | DECIMAL | JSON | PROPERTY => _ = read_counted(&mut reader)?,
        DOUBLE => _ = reader.bits()?,
        DATE_TIME => _ = reader.date_time()?,
        TIME => _ = reader.time()?,
        _ => return Err(damaged()),
    }
    Ok(())
}

fn as_text(bytes: &[u8]) -> Result<&str> {
    simdutf8::basic::from_utf8(bytes).map_err(|_| damaged())
}

fn write_counted(tag: u8, content: &[u8], out: &mut Vec<u8>) {
    out.push(tag);
    let mut length = content.len();
    while length >= CONTINUES.into() {
        out.push(length as u8 | CONTINUES);
        length >>= 7;
    }
    out.push(length as u8);
    out.extend_from_slice(content);
}

fn read_counted<'b>(reader: &mut Reader<'_, 'b>) -> Result<&'b [u8]> {
    let mut length = 0;
    for shift in (0..usize::BITS).step_by(7) {
        let byte = reader.byte()?;
        length |= usize::from(byte & !CONTINUES) << shift;
        if byte < CONTINUES {
            return reader.raw(length);
        }
    }
    Err(damaged())
}

fn write_decimal(decimal: &Decimal, out: &mut Vec<u8>) {
    let Some(small) = decimal.small() else {
        let content = [vec![decimal.scale()], decimal.big().to_signed_bytes_be()].concat();
        return write_counted(DECIMAL, &content, out);
    };
    // Doubling makes room for the sign bit.
    let length = significant_bytes(small.saturating_mul(2)).max(1);
    out.extend([DECIMAL, length as u8 + 1, decimal.scale()]);
    write_low_bytes(small, length, out);
}

fn read_decimal(mut content: &[u8]) -> Result<Decimal> {
    if content.len() > MAX_DECIMAL_BYTES {
        return Err(damaged());
    }
    let scale = *content.split_off_first().ok_or_else(damaged)?;
    let length = content.len();
    if length > size_of::<i128>() {
        return Ok(Decimal::from_big(BigInt::from_signed_bytes_be(content), scale));
    }
    let negative = content.first().ok_or_else(damaged)?.cast_signed() < 0;
    Ok(Decimal::new(Reader::new(&mut content, false).integer(length, negative)?, scale))
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut bytes = Vec::new();
        encode(self, &mut bytes);
        bytes.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        decode(&mut Vec::deserialize(deserializer)?.as_slice()).map_err(serde::de::Error::custom)
    }
}
