//! The stored form of a document. This format is frozen, for rows hold it.
//!
//! A value starts with a varint (7 bits a byte, lowest first) whose low four bits give its kind,
//! and the rest a number:
//!
//! | kind | number | then |
//! |---|---|---|
//! | `CONSTANT` | 0 null, 1 false, 2 true | |
//! | `NATURAL`, `NEGATIVE` | the integer, or its complement | |
//! | `UNSIGNED` | the integer | |
//! | `DOUBLE` | its bits with the bytes reversed, so that round numbers are short | |
//! | `DECIMAL`, `STRING` | length | the text |
//! | `ARRAY` | count | the elements |
//! | `OBJECT` | count | each name as a string, and its value |
//! | `DATE`, `DATE_TIME` | YYYYMMDD | the time of day as a `TIME` |
//! | `TIME` | microseconds, in 64-bit two's complement | |
//! | `OPAQUE` | length | the field type in one byte, and the bytes |

use super::{Json, errors};
use crate::limits::MAX_JSON_DEPTH;
use crate::{DateTime, Decimal, Result, Time};

const KIND_BITS: u32 = 4;
const CONSTANT: u8 = 0;
const NATURAL: u8 = 1;
const NEGATIVE: u8 = 2;
const DOUBLE: u8 = 3;
const DECIMAL: u8 = 4;
const STRING: u8 = 5;
const ARRAY: u8 = 6;
const OBJECT: u8 = 7;
const DATE: u8 = 8;
const DATE_TIME: u8 = 9;
const TIME: u8 = 10;
const OPAQUE: u8 = 11;
const UNSIGNED: u8 = 12;
const CONTINUES: u8 = 0x80;

impl Json {
    pub fn encode(&self, out: &mut Vec<u8>) {
        match self {
            Self::Null => write_header(CONSTANT, 0, out),
            Self::Bool(truth) => write_header(CONSTANT, 1 + u64::from(*truth), out),
            Self::Int(natural @ 0..) => write_header(NATURAL, *natural as u64, out),
            Self::Int(negative) => write_header(NEGATIVE, !negative as u64, out),
            Self::Unsigned(natural) => write_header(UNSIGNED, *natural as u64, out),
            Self::String(text) => write_text(STRING, text, out),
            Self::Array(elements) => {
                write_header(ARRAY, elements.len() as u64, out);
                elements.iter().for_each(|element| element.encode(out));
            }
            Self::Object(object) => {
                write_header(OBJECT, object.len() as u64, out);
                for (name, value) in object.iter() {
                    write_text(STRING, name, out);
                    value.encode(out);
                }
            }
            Self::Opaque { field_type, bytes } => {
                write_header(OPAQUE, bytes.len() as u64, out);
                out.push(*field_type);
                out.extend_from_slice(bytes);
            }
            Self::Double(double) => write_header(DOUBLE, double.to_bits().swap_bytes(), out),
            Self::Decimal(decimal) => write_text(DECIMAL, &decimal.to_string(), out),
            Self::Date(date) => write_moment(DATE, *date, out),
            Self::DateTime(moment) => write_moment(DATE_TIME, *moment, out),
            Self::Time(time) => write_header(TIME, time.total_microseconds().cast_unsigned(), out),
        }
    }

    pub fn decode(mut bytes: &[u8]) -> Result<Self> {
        read(&mut bytes, 0).filter(|_| bytes.is_empty()).ok_or_else(errors::invalid_binary)
    }
}

fn write_header(kind: u8, number: u64, out: &mut Vec<u8>) {
    let mut header = u128::from(number) << KIND_BITS | u128::from(kind);
    while header >= CONTINUES.into() {
        out.push(header as u8 | CONTINUES);
        header >>= 7;
    }
    out.push(header as u8);
}

fn write_text(kind: u8, text: &str, out: &mut Vec<u8>) {
    write_header(kind, text.len() as u64, out);
    out.extend_from_slice(text.as_bytes());
}

fn write_moment(kind: u8, moment: DateTime, out: &mut Vec<u8>) {
    write_header(kind, moment.date_number().into(), out);
    Json::Time(moment.time()).encode(out);
}

fn read(input: &mut &[u8], depth: usize) -> Option<Json> {
    let (kind, number) = read_header(input)?;
    Some(match (kind, number) {
        (CONSTANT, 0) => Json::Null,
        (CONSTANT, 1 | 2) => Json::Bool(number == 2),
        (NATURAL, _) => Json::Int(number.into()),
        (NEGATIVE, _) => Json::Int(!i128::from(i64::try_from(number).ok()?)),
        (UNSIGNED, _) => Json::Unsigned(number.into()),
        (DOUBLE, _) => {
            Json::Double(Some(f64::from_bits(number.swap_bytes())).filter(|n| n.is_finite())?)
        }
        (DECIMAL, length) => Json::Decimal(Decimal::parse(read_text(input, length)?)?),
        (STRING, length) => Json::String(read_text(input, length)?.into()),
        (ARRAY | OBJECT, _) if depth == MAX_JSON_DEPTH => return None,
        (ARRAY, count) => {
            Json::Array((0..count).map(|_| read(input, depth + 1)).collect::<Option<_>>()?)
        }
        (OBJECT, count) => {
            Json::Object((0..count).map(|_| read_member(input, depth + 1)).collect::<Option<_>>()?)
        }
        (DATE, date) => Json::Date(read_moment(input, date)?),
        (DATE_TIME, date) => Json::DateTime(read_moment(input, date)?),
        (TIME, _) => Json::Time(Time::from_microseconds(number.cast_signed())?),
        (OPAQUE, length) => {
            let field_type = *input.split_off_first()?;
            Json::Opaque { field_type, bytes: read_bytes(input, length)?.into() }
        }
        _ => return None,
    })
}

fn read_header(input: &mut &[u8]) -> Option<(u8, u64)> {
    let mut header = 0;
    for shift in (0..u64::BITS + KIND_BITS).step_by(7) {
        let byte = *input.split_off_first()?;
        header |= u128::from(byte & !CONTINUES) << shift;
        if byte < CONTINUES {
            return Some((header as u8 % (1 << KIND_BITS), (header >> KIND_BITS).try_into().ok()?));
        }
    }
    None
}

fn read_bytes<'a>(input: &mut &'a [u8], length: u64) -> Option<&'a [u8]> {
    input.split_off(..length.try_into().ok()?)
}

fn read_text<'a>(input: &mut &'a [u8], length: u64) -> Option<&'a str> {
    str::from_utf8(read_bytes(input, length)?).ok()
}

fn read_member(input: &mut &[u8], depth: usize) -> Option<(String, Json)> {
    let (STRING, length) = read_header(input)? else { return None };
    Some((read_text(input, length)?.into(), read(input, depth)?))
}

fn read_moment(input: &mut &[u8], date: u64) -> Option<DateTime> {
    let (TIME, microseconds) = read_header(input)? else { return None };
    let year = (date / 10_000).try_into().ok()?;
    DateTime::from_date(year, (date / 100 % 100) as u8, (date % 100) as u8)?
        .with_time(Time::from_microseconds(microseconds.cast_signed())?)
}
