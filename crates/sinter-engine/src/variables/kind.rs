//! The types of system variables: what each accepts, and how it shows.

use sinter_sql::errors::{unknown_charset, unknown_collation};
use sinter_sql::{charset_named, collation_named};
use sinter_types::errors::{unsupported, wrong_value_for_variable};
use sinter_types::{
    Collation, Context, DataType, Error, IntSize, Result, SqlMode, TimeZone, Value,
};

use super::errors;
use crate::state::SECONDS_PER_YEAR;

const SWITCH_NAMES: [&str; 2] = ["OFF", "ON"];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// Held as 0 or 1.
    Switch,
    /// A value outside the range becomes the nearer end.
    Integer(u64, u64),
    /// With a fraction, up to a year.
    Seconds,
    /// Seconds since 1970, or NULL while the clock runs.
    Timestamp,
    /// One of these names, which may also be given by its position.
    Choice(&'static [&'static str]),
    Text,
    SqlMode,
    TimeZone,
    Charset,
    CharsetOrNull,
    Collation,
}

impl Kind {
    pub fn data_type(self) -> DataType {
        let integer = |unsigned, width| DataType::Int {
            size: IntSize::Big,
            unsigned,
            width: Some(width),
            zerofill: false,
        };
        match self {
            Self::Switch => integer(false, 1),
            Self::Integer(..) => integer(true, 21),
            Self::Seconds | Self::Timestamp => DataType::double(Some((21, 6))),
            _ => DataType::varchar(21_845, Collation::Utf8mb3GeneralCi),
        }
    }

    /// The value as SHOW VARIABLES prints it.
    pub fn show(self, value: &Value) -> String {
        match value {
            Value::Int(number) if self == Self::Switch => {
                SWITCH_NAMES[usize::from(*number != 0)].to_owned()
            }
            Value::Int(number) => number.to_string(),
            Value::Double(number) => format!("{number:.6}"),
            _ => value.as_text().unwrap_or_default().to_owned(),
        }
    }

    /// The reverse of [`show`](Self::show), for the values in the table of definitions.
    pub fn read(self, shown: &str) -> Value {
        match self {
            Self::Switch => (shown == "ON").into(),
            Self::Integer(..) => shown.parse::<u64>().ok().into(),
            _ => shown.into(),
        }
    }

    /// Checks what SET offers to the variable `name`, and returns it in its one spelling.
    pub fn accept(self, name: &str, value: &Value, context: &Context) -> Result<Value> {
        let refused = || refusal(name, value);
        match (self, value) {
            (Self::Integer(least, most), Value::Int(number)) => {
                let nearest = (*number).clamp(least.into(), most.into());
                if nearest != *number {
                    report_clamping(name, number.to_string(), context)?;
                }
                Ok(Value::Int(nearest))
            }
            (Self::Seconds | Self::Timestamp, Value::Int(seconds)) => {
                self.accept(name, &Value::Double(*seconds as f64), context)
            }
            (Self::Seconds | Self::Timestamp, Value::Decimal(seconds)) => {
                self.accept(name, &Value::Double(seconds.to_f64()), context)
            }
            (Self::Seconds, Value::Double(seconds)) => {
                let nearest = seconds.clamp(0.0, SECONDS_PER_YEAR as f64);
                if nearest != *seconds {
                    report_clamping(name, seconds.to_string(), context)?;
                }
                Ok(Value::Double(nearest))
            }
            (Self::Timestamp, Value::Double(seconds)) => timestamp(name, *seconds, context),
            (Self::Integer(..) | Self::Seconds | Self::Timestamp, _)
            | (Self::Text | Self::TimeZone, Value::Int(_))
            | (_, Value::Decimal(_) | Value::Double(_)) => Err(errors::wrong_type(name)),
            (Self::CharsetOrNull, Value::Null) => Ok(Value::Null),
            (Self::Switch, _) => choose(&SWITCH_NAMES, value).map(Value::from).ok_or_else(refused),
            (Self::Choice(names), _) => {
                choose(names, value).map(|place| names[place].into()).ok_or_else(refused)
            }
            (Self::Text, Value::Text(_)) => Ok(value.clone()),
            (Self::TimeZone, Value::Text(zone)) => Ok(TimeZone::parse(zone)?.to_string().into()),
            (Self::SqlMode, Value::Text(list)) => sql_mode(list, context),
            (Self::SqlMode, Value::Int(bits)) => {
                let mode = u64::try_from(*bits).ok().and_then(SqlMode::from_bits);
                sql_mode(&mode.ok_or_else(refused)?.to_string(), context)
            }
            (Self::Charset | Self::CharsetOrNull, Value::Text(charset)) => {
                Ok(charset_named(charset)?.name().into())
            }
            (Self::Charset | Self::CharsetOrNull, Value::Int(id)) => Ok(collation_with_id(*id)
                .ok_or_else(|| unknown_charset(id))?
                .charset()
                .name()
                .into()),
            (Self::Collation, Value::Text(collation)) => {
                Ok(collation_named(collation)?.name().into())
            }
            (Self::Collation, Value::Int(id)) => {
                Ok(collation_with_id(*id).ok_or_else(|| unknown_collation(id))?.name().into())
            }
            _ => Err(refused()),
        }
    }
}

fn refusal(name: &str, value: &Value) -> Error {
    let shown = if value.is_null() { "NULL".to_owned() } else { Kind::Text.show(value) };
    wrong_value_for_variable(name, shown)
}

fn report_clamping(name: &str, offered: String, context: &Context) -> Result<()> {
    if context.sql_mode.contains(SqlMode::STRICT_ALL_TABLES) {
        return Err(wrong_value_for_variable(name, offered));
    }
    context.warn(errors::clamped(name, offered));
    Ok(())
}

fn choose(names: &[&str], value: &Value) -> Option<usize> {
    match value {
        Value::Int(place) => usize::try_from(*place).ok().filter(|place| *place < names.len()),
        Value::Text(text) => names.iter().position(|name| name.eq_ignore_ascii_case(text)),
        _ => None,
    }
}

fn collation_with_id(id: i128) -> Option<Collation> {
    Collation::from_id(id.try_into().ok()?)
}

fn timestamp(name: &str, seconds: f64, context: &Context) -> Result<Value> {
    if seconds < 0.0 {
        report_clamping(name, seconds.to_string(), context)?;
    }
    if seconds <= 0.0 {
        Ok(Value::Null)
    } else if (1.0..=f64::from(i32::MAX)).contains(&seconds) {
        Ok(Value::Double(seconds))
    } else {
        Err(wrong_value_for_variable(name, seconds))
    }
}

fn sql_mode(list: &str, context: &Context) -> Result<Value> {
    let mode = SqlMode::parse(list)?;
    if mode.contains(SqlMode::PAD_CHAR_TO_FULL_LENGTH) {
        return Err(unsupported("sql_mode PAD_CHAR_TO_FULL_LENGTH"));
    }
    let companions =
        SqlMode::NO_ZERO_DATE | SqlMode::NO_ZERO_IN_DATE | SqlMode::ERROR_FOR_DIVISION_BY_ZERO;
    let expected = if mode.is_strict() { companions } else { SqlMode::empty() };
    if mode & companions != expected {
        context.warn(errors::partly_strict_mode());
    }
    Ok(mode.to_string().into())
}
