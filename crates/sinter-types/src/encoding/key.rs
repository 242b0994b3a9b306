//! Keys: bytes that sort as their values do, for indexes, sorting, grouping and hashing.
//!
//! Values that compare equal have equal keys, and no key begins another, so keys can be
//! concatenated. A descending key is the ascending one with every bit inverted. A key starts with
//! a tag, which is neither 0x00 nor 0xFF in either direction. After the tag:
//!
//! - An integer or a decimal `x` is the integer `2 * floor(x)`, plus 1 if `x` has a fraction, in
//!   as few big-endian bytes as it needs. The tag gives its sign and length. The digits of
//!   `x - floor(x)` follow in pairs, without trailing zeros: a byte is twice its pair, plus 1 if
//!   another follows. So a key depends on no declared width, sign or scale.
//! - A double is its bits, with the sign flipped, or with all flipped if it is negative.
//! - Text is its collation's key.
//! - Bytes end with 0x00. Within them, 0x00 is written 0x01 0x01, and 0x01 is written 0x01 0x02.
//! - JSON and a property each have a key of their own, which is escaped as bytes are.
//! - Dates and times are as in the row [`codec`](super::codec).

use bigdecimal::Signed;
use bigdecimal::num_bigint::BigInt;

use super::{
    Reader, damaged, finite, significant_bytes, sql_integer, write_date_time, write_low_bytes,
    write_time,
};
use crate::{Collation, DataType, Decimal, Result, Value, collation};

const NULL: u8 = 0x01;
const LONGEST_NEGATIVE: u8 = NEGATIVE - MAX_NUMBER_BYTES;
/// Less the number's length.
const NEGATIVE: u8 = POSITIVE - 1;
/// Plus the number's length.
const POSITIVE: u8 = 0x40;
const LONGEST_POSITIVE: u8 = POSITIVE + MAX_NUMBER_BYTES;
const DOUBLE: u8 = 0x80;
const TEXT: u8 = 0x81;
const BYTES: u8 = 0x82;
const DATE_TIME: u8 = 0x83;
const TIME: u8 = 0x84;
const JSON: u8 = 0x85;
const PROPERTY: u8 = 0x86;

/// Holds 115 digits, well past the point where decimal arithmetic overflows.
const MAX_NUMBER_BYTES: u8 = 48;
const END_OF_BYTES: u8 = 0x00;
const ESCAPE: u8 = 0x01;
const SIGN_BIT: u64 = 1 << 63;

pub fn encode(value: &Value, collation: Collation, descending: bool, out: &mut Vec<u8>) {
    let start = out.len();
    match value {
        Value::Null => out.push(NULL),
        Value::Int(integer) => write_number(integer << 1, out),
        Value::Decimal(decimal) => write_decimal(decimal, out),
        Value::Double(double) => {
            let bits = if *double < 0.0 { !double.to_bits() } else { double.to_bits() | SIGN_BIT };
            out.push(DOUBLE);
            out.extend_from_slice(&bits.to_be_bytes());
        }
        Value::Text(text) => {
            out.push(TEXT);
            collation.write_key(text, out);
        }
        Value::Bytes(bytes) => {
            write_escaped(BYTES, bytes, out);
            out.push(END_OF_BYTES);
        }
        Value::DateTime(moment) => {
            out.push(DATE_TIME);
            write_date_time(*moment, out);
        }
        Value::Time(time) => {
            out.push(TIME);
            write_time(*time, out);
        }
        Value::Json(json) => {
            let mut key = Vec::new();
            json.write_key(&mut key);
            write_escaped(JSON, &key, out);
            out.push(END_OF_BYTES);
        }
        Value::Property(property) => {
            write_escaped(PROPERTY, &property.key(), out);
            out.push(END_OF_BYTES);
        }
    }
    if descending {
        invert(&mut out[start..]);
    }
}

/// Writes bytes that begin the key of every string that matches `LIKE 'prefix%'`.
///
/// Writes nothing if `prefix` is not a string.
pub fn encode_prefix(prefix: &Value, collation: Collation, descending: bool, out: &mut Vec<u8>) {
    let start = out.len();
    match prefix {
        Value::Text(text) => {
            out.push(TEXT);
            collation.write_key_prefix(text, out);
        }
        Value::Bytes(bytes) => write_escaped(BYTES, bytes, out),
        Value::Property(string) => write_escaped(PROPERTY, &string.key(), out),
        _ => {}
    }
    if descending {
        invert(&mut out[start..]);
    }
}

/// Whether [`decode`] gives back exactly the stored value.
///
/// A key forgets the case and accents of text, the spelling of JSON, and the sign of `-0.0`.
pub fn is_decodable(data_type: &DataType) -> bool {
    match data_type {
        DataType::String { collation, .. } => *collation == Collation::Binary,
        DataType::Float { .. } | DataType::Double { .. } => false,
        DataType::Json | DataType::Property => false,
        _ => true,
    }
}

pub fn decode(input: &mut &[u8], data_type: &DataType, descending: bool) -> Result<Value> {
    let mut reader = Reader::new(input, descending);
    Ok(match (reader.byte()?, data_type) {
        (NULL, _) => Value::Null,
        (tag @ LONGEST_NEGATIVE..=LONGEST_POSITIVE, DataType::Decimal { scale, .. }) => {
            read_decimal(tag, &mut reader)?.with_scale(*scale).into()
        }
        (tag @ LONGEST_NEGATIVE..=LONGEST_POSITIVE, _) => read_integer(tag, &mut reader)?,
        (DOUBLE, _) => {
            let bits = reader.bits()?;
            finite(if bits & SIGN_BIT == 0 { !bits } else { bits ^ SIGN_BIT })?.into()
        }
        (BYTES, _) => Value::Bytes(read_escaped(&mut reader)?),
        (DATE_TIME, _) => reader.date_time()?.into(),
        (TIME, _) => reader.time()?.into(),
        _ => return Err(damaged()),
    })
}

pub fn skip(input: &mut &[u8], descending: bool) -> Result<()> {
    let mut reader = Reader::new(input, descending);
    match reader.byte()? {
        NULL => {}
        tag @ LONGEST_NEGATIVE..=LONGEST_POSITIVE => {
            let mut has_more = reader.integer(number_length(tag), tag <= NEGATIVE)? & 1 == 1;
            while has_more {
                has_more = reader.byte()? & 1 == 1;
            }
        }
        DOUBLE => _ = reader.bits()?,
        TEXT => collation::skip_key(input, descending)?,
        BYTES | JSON | PROPERTY => while reader.byte()? != END_OF_BYTES {},
        DATE_TIME => _ = reader.date_time()?,
        TIME => _ = reader.time()?,
        _ => return Err(damaged()),
    }
    Ok(())
}

pub fn is_null(mut part: &[u8], descending: bool) -> bool {
    Reader::new(&mut part, descending).byte().is_ok_and(|tag| tag == NULL)
}

fn invert(bytes: &mut [u8]) {
    bytes.iter_mut().for_each(|byte| *byte = !*byte);
}

fn number_tag(negative: bool, length: usize) -> u8 {
    let length = length.min(MAX_NUMBER_BYTES.into()) as u8;
    if negative { NEGATIVE - length } else { POSITIVE + length }
}

fn number_length(tag: u8) -> usize {
    usize::from(if tag <= NEGATIVE { NEGATIVE - tag } else { tag - POSITIVE })
}

#[inline]
fn write_number(number: i128, out: &mut Vec<u8>) {
    let length = significant_bytes(number);
    out.push(number_tag(number < 0, length));
    write_low_bytes(number, length, out);
}

fn write_big_number(number: &BigInt, out: &mut Vec<u8>) {
    let sign_byte = if number.is_negative() { 0xFF } else { 0 };
    let bytes = number.to_signed_bytes_be();
    let bytes = bytes.strip_prefix(&[sign_byte]).unwrap_or(&bytes);
    out.push(number_tag(number.is_negative(), bytes.len()));
    out.extend_from_slice(bytes);
}

fn write_decimal(decimal: &Decimal, out: &mut Vec<u8>) {
    let (floor, fraction) = decimal.floor_and_fraction();
    let has_fraction = !fraction.is_zero();
    match floor.small().and_then(|floor| floor.checked_mul(2)) {
        Some(doubled) => write_number(doubled + i128::from(has_fraction), out),
        None => write_big_number(&(&*floor.big() * 2 + u8::from(has_fraction)), out),
    }
    if !has_fraction {
        return;
    }
    fraction.with_digits(|digits| {
        let zeros = usize::from(fraction.scale()).saturating_sub(digits.len());
        let significant = digits.trim_end_matches('0').bytes().map(|digit| digit - b'0');
        let mut digits = std::iter::repeat_n(0, zeros).chain(significant).peekable();
        while let Some(tens) = digits.next() {
            let pair = tens * 10 + digits.next().unwrap_or(0);
            out.push(pair * 2 + u8::from(digits.peek().is_some()));
        }
    });
}

fn read_integer(tag: u8, reader: &mut Reader<'_, '_>) -> Result<Value> {
    let length = number_length(tag);
    let doubled = reader.integer(length, tag <= NEGATIVE)?;
    if length >= size_of::<i128>() || doubled & 1 == 1 {
        return Err(damaged());
    }
    sql_integer(doubled >> 1)
}

fn read_decimal(tag: u8, reader: &mut Reader<'_, '_>) -> Result<Decimal> {
    let (length, negative) = (number_length(tag), tag <= NEGATIVE);
    let (floor, mut has_more) = if length < size_of::<i128>() {
        let doubled = reader.integer(length, negative)?;
        (Decimal::from(doubled >> 1), doubled & 1 == 1)
    } else {
        let bytes = reader.raw(length)?.iter().map(|byte| byte ^ reader.mask);
        let doubled = bytes.fold(-BigInt::from(negative), |sum, byte| sum * 256 + byte);
        (Decimal::from_big(&doubled >> 1, 0), doubled.bit(0))
    };
    let mut digits = Vec::new();
    while has_more {
        let byte @ ..200 = reader.byte()? else { return Err(damaged()) };
        digits.extend([b'0' + byte / 20, b'0' + byte / 2 % 10]);
        has_more = byte & 1 == 1;
    }
    Decimal::from_digits(false, digits.iter().copied(), 0)
        .and_then(|fraction| floor.checked_add(&fraction))
        .ok_or_else(damaged)
}

fn write_escaped(tag: u8, bytes: &[u8], out: &mut Vec<u8>) {
    out.reserve(bytes.len() + 2);
    out.push(tag);
    for &byte in bytes {
        if byte <= ESCAPE {
            out.extend([ESCAPE, byte + 1]);
        } else {
            out.push(byte);
        }
    }
}

fn read_escaped(reader: &mut Reader<'_, '_>) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    loop {
        bytes.push(match reader.byte()? {
            END_OF_BYTES => return Ok(bytes),
            ESCAPE => match reader.byte()? {
                escaped @ (1 | 2) => escaped - 1,
                _ => return Err(damaged()),
            },
            byte => byte,
        });
    }
}
