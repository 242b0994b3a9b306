//! The value of a schemaless table's property: JSON whose type is known only when it is read.
//!
//! Properties are ordered by [`Class`] and then by content. That is JSON's order, except that text,
//! binary strings, dates and times form one class, ordered by the bytes that a client sees of them.
//! Drivers send all four as strings, so a value must equal its own text.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::sync::Arc;

use crate::{Collation, DataType, Json, MICROSECONDS_PER_SECOND, Time, TimeZone, Value, to_json};

/// From here on a time has three digits for its hours, and its text no longer sorts as it does.
const LONG_TIME_MICROSECONDS: i64 = 100 * 3600 * MICROSECONDS_PER_SECOND;

/// Never JSON's null, which reads as SQL's. `==` is identity.
#[derive(Clone, Debug, PartialEq)]
pub struct Property(Arc<Json>);

/// The numbers are frozen, for keys start with them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Class {
    Number = 2,
    NegativeTime = 3,
    String = 4,
    LongTime = 5,
    /// Objects, arrays and booleans.
    Other = 6,
}

impl Property {
    /// That of its text, under which strings compare as properties do.
    pub const COLLATION: Collation = Collation::Utf8mb4_0900Bin;

    pub fn new(json: impl Into<Arc<Json>>) -> Option<Self> {
        let json = json.into();
        match *json {
            Json::Null => None,
            Json::Unsigned(natural) => Some(Self(Json::Int(natural).into())),
            _ => Some(Self(json)),
        }
    }

    /// An SQL value as a property. Text becomes a string: it is not parsed.
    pub fn of(value: &Value, data_type: &DataType, zone: &TimeZone) -> Option<Self> {
        match (value, data_type) {
            (Value::Property(property), _) => Some(property.clone()),
            (Value::Json(json), _) => Self::new(Arc::clone(json)),
            (Value::Int(bits), DataType::Bit { .. }) => Self::new(Json::Int(*bits)),
            // A quotient has more digits than it shows.
            (Value::Decimal(number), DataType::Decimal { scale, .. })
                if number.scale() > *scale =>
            {
                Self::new(Json::Decimal(number.with_scale(*scale)))
            }
            _ => Self::new(to_json(value, data_type, zone)),
        }
    }

    pub fn json(&self) -> &Arc<Json> {
        &self.0
    }

    /// What a client sees: the text without quotes, or the bytes of a binary string.
    pub fn text(&self) -> Cow<'_, [u8]> {
        let text = match &*self.0 {
            Json::String(text) => return text.as_bytes().into(),
            Json::Opaque { bytes, .. } => return bytes.into(),
            Json::Date(date) => format!("{date:#}"),
            Json::DateTime(moment) => moment.to_string(),
            Json::Time(time) => time.to_string(),
            other => other.to_string(),
        };
        text.into_bytes().into()
    }

    pub fn is_binary(&self) -> bool {
        matches!(*self.0, Json::Opaque { .. })
    }

    /// The SQL value that it stands for on its way to a value of type `to`.
    pub fn unquoted(&self, to: &DataType) -> (Value, DataType) {
        let is_wanted_as_text =
            matches!(to, DataType::String { .. } | DataType::Enum { .. } | DataType::Set { .. });
        let value = match &*self.0 {
            _ if *to == DataType::Json => Value::Json(Arc::clone(&self.0)),
            Json::Opaque { bytes, .. } => Value::Bytes(bytes.clone()),
            _ if is_wanted_as_text => self.as_text(),
            Json::Bool(truth) => (*truth).into(),
            Json::Int(integer) => Value::Int(*integer),
            Json::Decimal(decimal) => decimal.clone().into(),
            Json::Double(double) => Value::Double(*double),
            Json::Date(date) => return (Value::DateTime(*date), DataType::Date),
            Json::DateTime(moment) => Value::DateTime(*moment),
            Json::Time(time) => Value::Time(*time),
            _ => self.as_text(),
        };
        let data_type = DataType::of(&value, Self::COLLATION);
        (value, data_type)
    }

    fn as_text(&self) -> Value {
        Value::Text(String::from_utf8_lossy(&self.text()).into_owned())
    }

    pub fn compare(&self, other: &Self) -> Ordering {
        match (self.class(), other.class()) {
            (Class::String, Class::String) => self.text().cmp(&other.text()),
            (own, others) => own.cmp(&others).then_with(|| self.0.compare(&other.0)),
        }
    }

    /// Bytes that order, and are equal, exactly as [`compare`](Self::compare) says. Those of a
    /// string begin those of every string that starts with it.
    pub(crate) fn key(&self) -> Vec<u8> {
        let mut key = vec![self.class() as u8];
        match self.class() {
            Class::String => key.extend_from_slice(&self.text()),
            _ => self.0.write_key(&mut key),
        }
        key
    }

    /// The lowest string, and the lowest value above all strings.
    pub fn edges_of_strings() -> [Value; 2] {
        let long_time = Time::from_microseconds(LONG_TIME_MICROSECONDS).map(Json::Time);
        [Self::new(Json::String(String::new())).into(), long_time.and_then(Self::new).into()]
    }

    fn class(&self) -> Class {
        match &*self.0 {
            Json::Int(_) | Json::Unsigned(_) | Json::Decimal(_) | Json::Double(_) => Class::Number,
            Json::Time(time) => match time.total_microseconds() {
                ..0 => Class::NegativeTime,
                0..LONG_TIME_MICROSECONDS => Class::String,
                _ => Class::LongTime,
            },
            Json::String(_) | Json::Opaque { .. } | Json::Date(_) | Json::DateTime(_) => {
                Class::String
            }
            Json::Null | Json::Bool(_) | Json::Array(_) | Json::Object(_) => Class::Other,
        }
    }
}
