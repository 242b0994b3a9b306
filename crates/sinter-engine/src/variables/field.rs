//! Between the typed fields that hold variables and the values that SQL sees.

use std::time::Duration;

use sinter_sql::ast::IsolationLevel;
use sinter_types::{
    Charset, Collation, DateTime, MICROSECONDS_PER_SECOND, SqlMode, TimeZone, Value,
};

use crate::state::Seconds;

/// The values of `transaction_isolation`, in the order of [`ISOLATION_LEVELS`].
pub const ISOLATION_NAMES: [&str; 4] =
    ["READ-UNCOMMITTED", "READ-COMMITTED", "REPEATABLE-READ", "SERIALIZABLE"];
const ISOLATION_LEVELS: [IsolationLevel; 4] = [
    IsolationLevel::ReadUncommitted,
    IsolationLevel::ReadCommitted,
    IsolationLevel::RepeatableRead,
    IsolationLevel::Serializable,
];

pub trait Field: Sized {
    fn to_value(&self) -> Value;

    /// Reads a value that the variable's kind has accepted.
    fn from_value(value: &Value) -> Option<Self>;
}

macro_rules! integer_fields {
    ($($integer:ty),*) => {$(
        impl Field for $integer {
            fn to_value(&self) -> Value {
                Value::Int(*self as i128)
            }

            fn from_value(value: &Value) -> Option<Self> {
                value.as_int()?.try_into().ok()
            }
        }
    )*};
}

macro_rules! named_fields {
    ($($field:ty: $to_name:expr, $from_name:expr;)*) => {$(
        impl Field for $field {
            fn to_value(&self) -> Value {
                $to_name(self.clone()).into()
            }

            fn from_value(value: &Value) -> Option<Self> {
                $from_name(value.as_text()?)
            }
        }
    )*};
}

integer_fields!(u8, u64, usize);

named_fields! {
    Charset: Charset::name, Charset::from_name;
    Collation: Collation::name, Collation::from_name;
    SqlMode: |mode: SqlMode| mode.to_string(), |list| SqlMode::parse(list).ok();
    TimeZone: |zone: TimeZone| zone.to_string(), |name| TimeZone::parse(name).ok();
    IsolationLevel: isolation_name, isolation_named;
}

fn isolation_name(level: IsolationLevel) -> Option<&'static str> {
    ISOLATION_LEVELS.iter().position(|known| *known == level).map(|place| ISOLATION_NAMES[place])
}

fn isolation_named(name: &str) -> Option<IsolationLevel> {
    ISOLATION_NAMES.iter().position(|known| *known == name).map(|place| ISOLATION_LEVELS[place])
}

impl Field for bool {
    fn to_value(&self) -> Value {
        (*self).into()
    }

    fn from_value(value: &Value) -> Option<Self> {
        Some(value.as_int()? != 0)
    }
}

impl Field for Duration {
    fn to_value(&self) -> Value {
        self.as_secs().into()
    }

    fn from_value(value: &Value) -> Option<Self> {
        u64::from_value(value).map(Self::from_secs)
    }
}

impl Field for Seconds {
    fn to_value(&self) -> Value {
        Value::Double(self.0.as_secs_f64())
    }

    fn from_value(value: &Value) -> Option<Self> {
        let Value::Double(seconds) = value else { return None };
        Duration::try_from_secs_f64(*seconds).ok().map(Self)
    }
}

/// Seconds since 1970.
impl Field for DateTime {
    fn to_value(&self) -> Value {
        Value::Double(self.unix_microseconds() as f64 / MICROSECONDS_PER_SECOND as f64)
    }

    fn from_value(value: &Value) -> Option<Self> {
        let Value::Double(seconds) = value else { return None };
        Self::from_unix_microseconds((seconds * MICROSECONDS_PER_SECOND as f64).round() as i64)
    }
}

impl<T: Field> Field for Option<T> {
    fn to_value(&self) -> Value {
        self.as_ref().map_or(Value::Null, T::to_value)
    }

    fn from_value(value: &Value) -> Option<Self> {
        if value.is_null() { Some(None) } else { T::from_value(value).map(Some) }
    }
}
