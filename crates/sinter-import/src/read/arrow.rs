//! The values of Arrow's arrays, in which Parquet and ORC arrive.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{Array, ArrayRef, downcast_dictionary_array};
use arrow_schema::{DataType as Arrow, TimeUnit};
use sinter_types::{DataType, DateTime, Decimal, Json, Time, TimeZone, Value};

use super::Visit;
use crate::cell::{BOOLEAN, Cell, Record, Style};
use crate::failure::Result;

const NANOSECONDS_PER_DAY: i128 = 86_400_000_000_000;
const OUTSIDE_CALENDAR: &str = "is outside MySQL's dates, which run from the year 0 to 9999";
const TOO_DEEP: &str = "is nested too deeply";

pub struct Columns {
    pub names: Arc<[String]>,
    pub arrays: Vec<ArrayRef>,
    pub wide: Vec<Option<Wide>>,
    pub first_row: u64,
}

/// An array of 128-bit decimals that stand for nanoseconds since 1970.
#[derive(Clone, Copy)]
pub struct Wide {
    is_instant: bool,
}

impl Wide {
    pub fn of(data_type: &Arrow) -> Option<Self> {
        let Arrow::Timestamp(TimeUnit::Nanosecond, zone) = data_type else { return None };
        Some(Self { is_instant: zone.is_some() })
    }
}

impl Columns {
    pub fn for_each(
        &self,
        mut names: Vec<String>,
        leading: &[(usize, Cell)],
        visit: &mut Visit,
    ) -> Result<()> {
        let first = names.len();
        names.extend_from_slice(&self.names);
        for row in 0..self.arrays.first().map_or(0, |array| array.len()) {
            let mut cells = Vec::with_capacity(names.len());
            cells.extend_from_slice(leading);
            cells.extend((first..).zip(self.arrays.iter().zip(&self.wide).map(
                |column| match column {
                    (array, Some(wide)) if array.is_valid(row) => {
                        moment(array.as_primitive::<Decimal128Type>().value(row), wide.is_instant)
                    }
                    (array, _) => cell(array, row),
                },
            )));
            visit(Record { line: self.first_row + row as u64, names: &names, cells, flaw: None })?;
        }
        Ok(())
    }
}

fn cell(array: &dyn Array, row: usize) -> Cell<'_> {
    macro_rules! at {
        ($type:ty) => {
            array.as_primitive::<$type>().value(row)
        };
    }
    let text = |text| Cell::Text(std::borrow::Cow::Borrowed(text), Style::Declared);
    let bytes =
        |bytes: &[u8]| Cell::Typed(Value::Bytes(bytes.into()), DataType::varbinary(u32::MAX));
    // By its shortest spelling, so that 1.1 does not become 1.100000023841858.
    let single = |single: f32| Cell::double(single.to_string().parse().unwrap_or(f64::NAN));
    match array.data_type() {
        _ if array.is_null(row) => Cell::Null,
        Arrow::Null => Cell::Null,
        Arrow::Boolean => Cell::Typed(array.as_boolean().value(row).into(), BOOLEAN),
        Arrow::Int8 => Cell::integer(at!(Int8Type)),
        Arrow::Int16 => Cell::integer(at!(Int16Type)),
        Arrow::Int32 => Cell::integer(at!(Int32Type)),
        Arrow::Int64 => Cell::integer(at!(Int64Type)),
        Arrow::UInt8 => Cell::integer(at!(UInt8Type)),
        Arrow::UInt16 => Cell::integer(at!(UInt16Type)),
        Arrow::UInt32 => Cell::integer(at!(UInt32Type)),
        Arrow::UInt64 => Cell::integer(at!(UInt64Type)),
        Arrow::Float16 => single(at!(Float16Type).to_f32()),
        Arrow::Float32 => single(at!(Float32Type)),
        Arrow::Float64 => Cell::double(at!(Float64Type)),
        Arrow::Decimal32(_, scale) => decimal(at!(Decimal32Type).into(), *scale),
        Arrow::Decimal64(_, scale) => decimal(at!(Decimal64Type).into(), *scale),
        Arrow::Decimal128(_, scale) => decimal(at!(Decimal128Type), *scale),
        Arrow::Decimal256(..) => {
            spelled(array.as_primitive::<Decimal256Type>().value_as_string(row))
        }
        Arrow::Utf8 => text(array.as_string::<i32>().value(row)),
        Arrow::LargeUtf8 => text(array.as_string::<i64>().value(row)),
        Arrow::Utf8View => text(array.as_string_view().value(row)),
        Arrow::Binary => bytes(array.as_binary::<i32>().value(row)),
        Arrow::LargeBinary => bytes(array.as_binary::<i64>().value(row)),
        Arrow::BinaryView => bytes(array.as_binary_view().value(row)),
        Arrow::FixedSizeBinary(_) => bytes(array.as_fixed_size_binary().value(row)),
        Arrow::Date32 => date(at!(Date32Type).into()),
        Arrow::Date64 => date(at!(Date64Type).div_euclid(86_400_000)),
        Arrow::Timestamp(unit, zone) => {
            let count = match unit {
                TimeUnit::Second => at!(TimestampSecondType),
                TimeUnit::Millisecond => at!(TimestampMillisecondType),
                TimeUnit::Microsecond => at!(TimestampMicrosecondType),
                TimeUnit::Nanosecond => at!(TimestampNanosecondType),
            };
            moment(nanoseconds(count, *unit), zone.is_some())
        }
        Arrow::Time32(unit) | Arrow::Time64(unit) | Arrow::Duration(unit) => {
            let count = match (array.data_type(), unit) {
                (Arrow::Duration(_), TimeUnit::Second) => at!(DurationSecondType),
                (Arrow::Duration(_), TimeUnit::Millisecond) => at!(DurationMillisecondType),
                (Arrow::Duration(_), TimeUnit::Microsecond) => at!(DurationMicrosecondType),
                (Arrow::Duration(_), TimeUnit::Nanosecond) => at!(DurationNanosecondType),
                (_, TimeUnit::Second) => at!(Time32SecondType).into(),
                (_, TimeUnit::Millisecond) => at!(Time32MillisecondType).into(),
                (_, TimeUnit::Microsecond) => at!(Time64MicrosecondType),
                (_, TimeUnit::Nanosecond) => at!(Time64NanosecondType),
            };
            time(nanoseconds(count, *unit))
        }
        Arrow::Dictionary(..) => downcast_dictionary_array!(
            array => array.key(row).map_or(Cell::Null, |key| cell(array.values(), key)),
            _ => Cell::Null
        ),
        Arrow::Union(..) => {
            let union = array.as_union();
            cell(union.child(union.type_id(row)), union.value_offset(row))
        }
        _ => {
            match nested(array, row).and_then(|it| it.within_depth_limit().map_err(|_| TOO_DEEP)) {
                Ok(document) => Cell::Typed(document.into(), DataType::Json),
                Err(reason) => Cell::Unfit("the value".into(), reason),
            }
        }
    }
}

fn nested(array: &dyn Array, row: usize) -> Result<Json, &'static str> {
    let list = |items: ArrayRef| {
        (0..items.len()).map(|item| json(&items, item)).collect::<Result<_, _>>().map(Json::Array)
    };
    match array.data_type() {
        Arrow::List(_) => list(array.as_list::<i32>().value(row)),
        Arrow::LargeList(_) => list(array.as_list::<i64>().value(row)),
        Arrow::FixedSizeList(..) => list(array.as_fixed_size_list().value(row)),
        Arrow::Struct(fields) => {
            let members = fields.iter().zip(array.as_struct().columns());
            let members = members.map(|(field, own)| Ok((field.name().clone(), json(own, row)?)));
            members.collect::<Result<_, _>>().map(Json::Object)
        }
        Arrow::Map(..) => {
            let entries = array.as_map().value(row);
            let members = (0..entries.len()).map(|entry| {
                let name = match json(entries.column(0), entry)? {
                    Json::String(name) => name,
                    other => other.to_string().trim_matches('"').to_owned(),
                };
                Ok((name, json(entries.column(1), entry)?))
            });
            members.collect::<Result<_, _>>().map(Json::Object)
        }
        _ => Err("is of a type that cannot be read"),
    }
}

/// Some writers do not mark their strings as such, and JSON has no bytes to speak of.
fn json(array: &dyn Array, row: usize) -> Result<Json, &'static str> {
    match cell(array, row) {
        Cell::Unfit(_, reason) => Err(reason),
        Cell::Typed(Value::Bytes(bytes), _) if str::from_utf8(&bytes).is_ok() => {
            Ok(Json::String(String::from_utf8_lossy(&bytes).into()))
        }
        cell => Ok(cell.into_json(&TimeZone::UTC).unwrap_or_default()),
    }
}

fn decimal(coefficient: i128, scale: i8) -> Cell<'static> {
    match u8::try_from(scale) {
        Ok(scale) => Cell::decimal(Decimal::new(coefficient, scale)),
        Err(_) => spelled(format!("{coefficient}{}", "0".repeat(scale.unsigned_abs().into()))),
    }
}

fn spelled(number: String) -> Cell<'static> {
    Cell::number(&number).unwrap_or(Cell::Text(number.into(), Style::Declared))
}

fn nanoseconds(count: i64, unit: TimeUnit) -> i128 {
    i128::from(count)
        * match unit {
            TimeUnit::Second => 1_000_000_000,
            TimeUnit::Millisecond => 1_000_000,
            TimeUnit::Microsecond => 1000,
            TimeUnit::Nanosecond => 1,
        }
}

fn date(days: i64) -> Cell<'static> {
    match moment(i128::from(days) * NANOSECONDS_PER_DAY, false) {
        Cell::Typed(value, _) => Cell::Typed(value, DataType::Date),
        unfit => unfit,
    }
}

/// One with nanoseconds comes as text, because no type of MySQL has those.
fn moment(nanoseconds: i128, is_instant: bool) -> Cell<'static> {
    let microseconds = i64::try_from(nanoseconds.div_euclid(1000)).ok();
    let Some(moment) = microseconds.and_then(DateTime::from_unix_microseconds) else {
        let year = 1970 + nanoseconds.div_euclid(NANOSECONDS_PER_DAY) * 400 / 146_097;
        return Cell::Unfit(format!("a date around the year {year}"), OUTSIDE_CALENDAR);
    };
    match (nanoseconds.rem_euclid(1000), is_instant) {
        (0, true) => Cell::Typed(moment.into(), DataType::Timestamp { precision: 6 }),
        (0, false) => Cell::Typed(moment.into(), DataType::DateTime { precision: 6 }),
        (rest, _) => {
            let text = format!("{moment:.6}{rest:03}{}", if is_instant { "Z" } else { "" });
            Cell::Text(text.into(), Style::Declared)
        }
    }
}

fn time(nanoseconds: i128) -> Cell<'static> {
    let time = i64::try_from(nanoseconds / 1000).ok().and_then(Time::from_microseconds);
    match (time, (nanoseconds % 1000).abs()) {
        (None, _) => Cell::Unfit("the time".into(), "is longer than MySQL's 838 hours"),
        (Some(time), 0) => Cell::Typed(time.into(), DataType::Time { precision: 6 }),
        (Some(time), rest) => Cell::Text(format!("{time:.6}{rest:03}").into(), Style::Declared),
    }
}
