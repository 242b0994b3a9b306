//! The two encodings of a row.
//!
//! A query's row is each value as a counted string, or a marker for NULL. A prepared statement's
//! row is a zero byte, a bitmap of its NULLs, and the other values: integers, floating-point
//! numbers and times in binary, and everything else as in a query.

use sinter_types::{
    Charset, DataType, DateTime, ResultColumn, ResultFormat, Time, Value, write_text,
};

use crate::payload::Put;
use crate::{column, field_type};

pub const NULL_MARKER: u8 = 0xFB;
const RESERVED_BITMAP_BITS: usize = 2;

#[derive(Clone, Copy)]
pub enum RowEncoding {
    Text,
    Binary,
}

impl RowEncoding {
    pub fn write(
        self,
        columns: &[ResultColumn],
        values: &[Value],
        format: &ResultFormat,
        out: &mut Vec<u8>,
    ) {
        let cells = columns.iter().zip(values);
        match self {
            Self::Text => cells.for_each(|(column, value)| put_text(value, column, format, out)),
            Self::Binary => {
                out.push(0);
                let bitmap = out.len();
                out.resize(bitmap + (RESERVED_BITMAP_BITS + columns.len()).div_ceil(8), 0);
                for (bit, (column, value)) in (RESERVED_BITMAP_BITS..).zip(cells) {
                    if value.is_null() {
                        out[bitmap + bit / 8] |= 1 << (bit % 8);
                    } else {
                        put_binary(value, column, format, out);
                    }
                }
            }
        }
    }
}

fn put_text(value: &Value, column: &ResultColumn, format: &ResultFormat, out: &mut Vec<u8>) {
    let charset = column::value_charset(column, format.collation);
    match value {
        Value::Null => out.push(NULL_MARKER),
        Value::Text(text) => out.put_counted(&charset.encode(text)),
        Value::Bytes(bytes) => out.put_counted(bytes),
        Value::Property(property) if property.is_binary() => out.put_counted(&property.text()),
        // Only a column of years is padded with zeros.
        Value::Int(year) if column.data_type == DataType::Year && column.origin.is_none() => {
            out.put_counted(year.to_string().as_bytes());
        }
        _ => out.put_counted_with(|out| {
            let start = out.len();
            write_text(value, &column.data_type, &format.time_zone, out);
            // The labels of an ENUM or a SET, and JSON, were written as UTF-8.
            if !matches!(charset, Charset::Binary | Charset::Utf8mb4) && !out[start..].is_ascii() {
                let text = out.split_off(start);
                out.extend_from_slice(&charset.encode(&String::from_utf8_lossy(&text)));
            }
        }),
    }
}

fn put_binary(value: &Value, column: &ResultColumn, format: &ResultFormat, out: &mut Vec<u8>) {
    match (value, &column.data_type) {
        (Value::Int(integer), data_type) => {
            match field_type::integer_bytes(field_type::of(data_type)) {
                Some(width) => out.extend_from_slice(&integer.to_le_bytes()[..width]),
                None => put_text(value, column, format, out),
            }
        }
        (Value::Double(double), DataType::Float { .. }) => {
            out.extend_from_slice(&(*double as f32).to_le_bytes());
        }
        (Value::Double(double), _) => out.extend_from_slice(&double.to_le_bytes()),
        (Value::DateTime(utc), DataType::Timestamp { .. }) => {
            put_date_time(format.time_zone.to_local(*utc), out);
        }
        (Value::DateTime(moment), _) => put_date_time(*moment, out),
        (Value::Time(time), _) => put_time(*time, out),
        _ => put_text(value, column, format, out),
    }
}

fn put_date_time(moment: DateTime, out: &mut Vec<u8>) {
    let [year_low, year_high] = moment.year().to_le_bytes();
    let date = [year_low, year_high, moment.month(), moment.day()];
    let clock = [moment.hour(), moment.minute(), moment.second()];
    put_groups(&[&date, &clock, &moment.microsecond().to_le_bytes()], out);
}

fn put_time(time: Time, out: &mut Vec<u8>) {
    let (days, hour) = ((time.hour() / 24) as u8, (time.hour() % 24) as u8);
    let whole = [time.is_negative().into(), days, 0, 0, 0, hour, time.minute(), time.second()];
    put_groups(&[&whole, &time.microsecond().to_le_bytes()], out);
}

/// A counted string of the groups, without the trailing ones that are all zero.
fn put_groups(groups: &[&[u8]], out: &mut Vec<u8>) {
    let last = groups.iter().rposition(|group| group.iter().any(|&byte| byte != 0));
    out.put_counted_with(|out| {
        for group in &groups[..last.map_or(0, |last| last + 1)] {
            out.extend_from_slice(group);
        }
    });
}
