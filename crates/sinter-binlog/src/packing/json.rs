//! MySQL's binary form of a JSON document: a type and a value.
//!
//! An array or an object has its count and size, an offset and a length for each key, a type and an
//! offset for each value, and then the keys and the values. Counts and offsets take two bytes, or
//! four if two are too few. A value that fits takes the place of its offset.

use sinter_store::format::varint;
use sinter_types::{DateTime, Json, field_type};

use super::Put;
use super::scalar::{packed_date_time, packed_time, write_decimal};

const OBJECT: u8 = 0;
const ARRAY: u8 = 2;
/// Added to the type of a container.
const LARGE: u8 = 1;
const LITERAL: u8 = 4;
const INT16: u8 = 5;
const UINT16: u8 = 6;
const INT32: u8 = 7;
const UINT32: u8 = 8;
const INT64: u8 = 9;
const UINT64: u8 = 10;
const DOUBLE: u8 = 11;
const STRING: u8 = 12;
const OPAQUE: u8 = 15;

const FRACTION_BITS: u32 = 24;

type Typed = (u8, Vec<u8>);

pub fn encode(document: &Json) -> Vec<u8> {
    let (kind, mut bytes) = typed(document);
    bytes.insert(0, kind);
    bytes
}

fn typed(json: &Json) -> Typed {
    match json {
        Json::Null => (LITERAL, vec![0]),
        Json::Bool(truth) => (LITERAL, vec![if *truth { 1 } else { 2 }]),
        &Json::Int(integer) if i64::try_from(integer).is_ok() => signed(integer as i64),
        &Json::Int(integer) | &Json::Unsigned(integer) => unsigned(integer as u64),
        Json::Double(double) => (DOUBLE, double.to_le_bytes().into()),
        Json::String(text) => {
            let mut bytes = Vec::with_capacity(text.len() + 5);
            varint::write_bytes(text.as_bytes(), &mut bytes);
            (STRING, bytes)
        }
        Json::Array(elements) => container(ARRAY, &[], elements.iter().map(typed).collect()),
        Json::Object(object) => {
            let keys: Vec<_> = object.iter().map(|(key, _)| key.as_bytes()).collect();
            container(OBJECT, &keys, json.children().map(typed).collect())
        }
        Json::Decimal(decimal) => {
            let precision = decimal.integer_digits().max(1) + decimal.scale();
            let mut bytes = vec![precision, decimal.scale()];
            write_decimal(decimal, precision, decimal.scale(), &mut bytes);
            opaque(field_type::DECIMAL, &bytes)
        }
        Json::Date(date) => moment(field_type::DATE, *date),
        Json::DateTime(date_time) => moment(field_type::DATETIME, *date_time),
        &Json::Time(time) => {
            let packed =
                (packed_time(time) << FRACTION_BITS | u64::from(time.microsecond())) as i64;
            opaque(
                field_type::TIME,
                &if time.is_negative() { -packed } else { packed }.to_le_bytes(),
            )
        }
        Json::Opaque { field_type, bytes } => opaque(*field_type, bytes),
    }
}

fn signed(integer: i64) -> Typed {
    match (i16::try_from(integer), i32::try_from(integer)) {
        (Ok(short), _) => (INT16, short.to_le_bytes().into()),
        (_, Ok(medium)) => (INT32, medium.to_le_bytes().into()),
        _ => (INT64, integer.to_le_bytes().into()),
    }
}

fn unsigned(integer: u64) -> Typed {
    match (u16::try_from(integer), u32::try_from(integer)) {
        (Ok(short), _) => (UINT16, short.to_le_bytes().into()),
        (_, Ok(medium)) => (UINT32, medium.to_le_bytes().into()),
        _ => (UINT64, integer.to_le_bytes().into()),
    }
}

fn moment(field_type: u8, moment: DateTime) -> Typed {
    let packed = packed_date_time(moment) << FRACTION_BITS | u64::from(moment.microsecond());
    opaque(field_type, &packed.to_le_bytes())
}

fn opaque(field_type: u8, content: &[u8]) -> Typed {
    let mut bytes = vec![field_type];
    varint::write_bytes(content, &mut bytes);
    (OPAQUE, bytes)
}

fn container(kind: u8, keys: &[&[u8]], values: Vec<Typed>) -> Typed {
    let is_inline =
        |(kind, bytes): &Typed, width| (LITERAL..=UINT32).contains(kind) && bytes.len() <= width;
    let entries = |width| 2 * width + keys.len() * (width + 2) + values.len() * (width + 1);
    let size = |width| {
        let apart = values.iter().filter(|value| !is_inline(value, width)).map(|it| it.1.len());
        entries(width) + keys.iter().map(|key| key.len()).chain(apart).sum::<usize>()
    };
    let (kind, width) = if size(2) <= u16::MAX.into() { (kind, 2) } else { (kind + LARGE, 4) };

    let (mut out, mut contents) = (Vec::with_capacity(size(width)), Vec::new());
    let mut place = |content: &[u8], out: &mut Vec<u8>| {
        out.put((entries(width) + contents.len()) as u64, width);
        contents.extend_from_slice(content);
    };
    out.put(values.len() as u64, width);
    out.put(size(width) as u64, width);
    for key in keys {
        place(key, &mut out);
        out.put(key.len() as u64, 2);
    }
    for value @ (kind, bytes) in &values {
        out.push(*kind);
        if is_inline(value, width) {
            let is_negative = *kind == INT16 && bytes.last() >= Some(&0x80);
            let extension = std::iter::repeat(if is_negative { u8::MAX } else { 0 });
            out.extend(bytes.iter().copied().chain(extension).take(width));
        } else {
            place(bytes, &mut out);
        }
    }
    out.append(&mut contents);
    (kind, out)
}
