//! The data of one SQL value, without its type.

use std::cmp::Ordering;
use std::ops::RangeInclusive;
use std::sync::Arc;

use crate::{Collation, DateTime, Decimal, Json, Property, Time};

pub type Row = Vec<Value>;

/// What BIGINT and BIGINT UNSIGNED hold between them.
pub(crate) const ANY_INTEGER: RangeInclusive<i128> = i64::MIN as i128..=u64::MAX as i128;

/// `==` is identity. SQL equality is [`Value::compare`].
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    #[default]
    Null,
    /// In `i64::MIN..=u64::MAX`. Also YEAR, BIT, an ENUM's ordinal (0 is '') and a SET's mask.
    Int(i128),
    Decimal(Decimal),
    /// Always finite. A FLOAT is a double that an `f32` holds exactly.
    Double(f64),
    /// UTF-8, whatever character set is declared.
    Text(String),
    /// A string of the binary collation.
    Bytes(Vec<u8>),
    /// DATE (at midnight), DATETIME, and TIMESTAMP (in UTC).
    DateTime(DateTime),
    Time(Time),
    Json(Arc<Json>),
    Property(Property),
}

const _: () = assert!(size_of::<Value>() <= 32);

impl Value {
    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    pub fn as_int(&self) -> Option<i128> {
        match self {
            Self::Int(integer) => Some(*integer),
            _ => None,
        }
    }

    pub fn as_bytes(&self) -> Option<&[u8]> {
        match self {
            Self::Text(text) => Some(text.as_bytes()),
            Self::Bytes(bytes) => Some(bytes),
            _ => None,
        }
    }

    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    /// An estimate for memory budgets, including the value itself.
    pub fn memory_bytes(&self) -> usize {
        size_of::<Self>()
            + match self {
                Self::Text(text) => text.capacity(),
                Self::Bytes(bytes) => bytes.capacity(),
                Self::Json(json) => json_memory_bytes(json),
                Self::Property(property) => json_memory_bytes(property.json()),
                _ => 0,
            }
    }

    /// Orders values of one representation, or an integer and a decimal. NULL comes first.
    ///
    /// Any other pair is ordered by representation alone, so convert it first.
    pub fn compare(&self, other: &Self, collation: Collation) -> Ordering {
        match (self, other) {
            (Self::Int(left), Self::Int(right)) => left.cmp(right),
            (Self::Text(left), Self::Text(right)) => collation.compare(left, right),
            (Self::Int(left), Self::Decimal(right)) => Decimal::from(*left).compare(right),
            (Self::Decimal(left), Self::Int(right)) => left.compare(&Decimal::from(*right)),
            (Self::Decimal(left), Self::Decimal(right)) => left.compare(right),
            // Adding zero turns -0.0 into 0.0.
            (Self::Double(left), Self::Double(right)) => (left + 0.0).total_cmp(&(right + 0.0)),
            (Self::Bytes(left), Self::Bytes(right)) => left.cmp(right),
            (Self::DateTime(left), Self::DateTime(right)) => left.cmp(right),
            (Self::Time(left), Self::Time(right)) => left.cmp(right),
            (Self::Json(left), Self::Json(right)) => left.compare(right),
            (Self::Property(left), Self::Property(right)) => left.compare(right),
            _ => self.rank().cmp(&other.rank()),
        }
    }

    fn rank(&self) -> u8 {
        match self {
            Self::Null => 0,
            Self::Int(_) | Self::Decimal(_) => 1,
            Self::Double(_) => 2,
            Self::Text(_) => 3,
            Self::Bytes(_) => 4,
            Self::DateTime(_) => 5,
            Self::Time(_) => 6,
            Self::Json(_) => 7,
            Self::Property(_) => 8,
        }
    }
}

fn json_memory_bytes(json: &Json) -> usize {
    size_of::<Json>()
        + match json {
            Json::String(text) => text.capacity(),
            Json::Opaque { bytes, .. } => bytes.capacity(),
            Json::Array(items) => items.iter().map(json_memory_bytes).sum(),
            Json::Object(members) => members
                .iter()
                .map(|(name, member)| size_of::<String>() + name.len() + json_memory_bytes(member))
                .sum(),
            _ => 0,
        }
}

macro_rules! value_from {
    ($($source:ty => $build:expr),* $(,)?) => {$(
        impl From<$source> for Value {
            fn from(source: $source) -> Self {
                $build(source)
            }
        }
    )*};
}

value_from! {
    bool => |truth| Self::Int(i128::from(truth)),
    i64 => |integer| Self::Int(i128::from(integer)),
    u64 => |integer| Self::Int(i128::from(integer)),
    usize => |count| Self::Int(count as i128),
    f64 => Self::Double,
    &str => |text| Self::Text(String::from(text)),
    String => Self::Text,
    Decimal => Self::Decimal,
    DateTime => Self::DateTime,
    Time => Self::Time,
    Property => Self::Property,
    Json => |json| Self::Json(Arc::new(json)),
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(source: Option<T>) -> Self {
        source.map_or(Self::Null, Into::into)
    }
}
