//! Reading a date or a time from any value, before deciding how to complain of its flaws.

use std::borrow::Cow;

use super::cursor::{Fraction, OddDelimiter};
use super::{date_parse, time_parse};
use crate::value_text::text_of;
use crate::{Context, DataType, DateTime, Decimal, Json, Rounding, SqlMode, Time, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    /// Not in any format, or followed by something else.
    Malformed,
    /// In a format, but past the type's range or forbidden by the SQL mode.
    OutOfRange,
}

/// A date or a time, and how its source spelled it.
#[derive(Clone, Copy, Debug)]
pub struct Reading<T> {
    pub value: T,
    /// The source has a date and a time of day.
    pub has_both_parts: bool,
    /// The decimals of a second that the source has.
    pub precision: u8,
    /// A flaw in spite of which there is a value.
    pub flaw: Option<Flaw>,
    pub(super) odd_delimiter: Option<OddDelimiter>,
    /// The moment in UTC, if the source fixes it. Local time is ambiguous in a repeated hour.
    pub(crate) instant: Option<DateTime>,
}

impl<T> Reading<T> {
    pub(super) fn exact(value: T, has_both_parts: bool, precision: u8) -> Self {
        Self { value, has_both_parts, precision, flaw: None, odd_delimiter: None, instant: None }
    }

    /// Warns if `source`, from which this was read, has a delimiter that MySQL deprecates.
    pub fn warn_of_delimiter(&self, source: &Value, row: u64, context: &Context) {
        if let Some((delimiter, text)) = self.odd_delimiter.zip(source.as_bytes()) {
            context.warn(delimiter.warning(text, row));
        }
    }

    pub(super) fn map<U>(self, change: impl FnOnce(T) -> U) -> Reading<U> {
        let Self { value, has_both_parts, precision, flaw, odd_delimiter, instant } = self;
        Reading { value: change(value), has_both_parts, precision, flaw, odd_delimiter, instant }
    }
}

impl DateTime {
    /// Reads a value in the session's zone, and raises no warning. A time is placed on today.
    ///
    /// Only strings and numbers are held to the date rules of `mode`.
    pub fn read(
        value: &Value,
        data_type: &DataType,
        mode: SqlMode,
        context: &Context,
    ) -> Result<Reading<Self>, Flaw> {
        let zone = &context.time_zone;
        match Source::of(value, data_type, context)? {
            Source::DateTime(reading) => Ok(reading),
            Source::Time(Reading { value, precision, .. }) => {
                let today = zone.to_local(context.now).date();
                let moment = today.add_microseconds(value.total_microseconds());
                Ok(Reading::exact(moment.ok_or(Flaw::OutOfRange)?, true, precision))
            }
            Source::Text(text) => date_parse::from_text(&text, mode, zone),
            Source::Number(whole, fraction) => date_parse::from_number(whole, fraction, mode),
        }
    }

    /// Whether `mode` lets a statement write this date.
    pub fn is_allowed(self, mode: SqlMode) -> bool {
        if self == Self::ZERO {
            !mode.contains(SqlMode::NO_ZERO_DATE)
        } else if self.has_zero_month_or_day() {
            !mode.contains(SqlMode::NO_ZERO_IN_DATE)
        } else {
            self.is_real_day() || mode.contains(SqlMode::ALLOW_INVALID_DATES)
        }
    }
}

impl Time {
    /// Reads a value in the session's zone, and raises no warning. A date gives its time of day.
    pub fn read(
        value: &Value,
        data_type: &DataType,
        context: &Context,
    ) -> Result<Reading<Self>, Flaw> {
        match Source::of(value, data_type, context)? {
            Source::DateTime(reading) => Ok(reading.map(DateTime::time)),
            Source::Time(reading) => Ok(reading),
            Source::Text(text) => {
                time_parse::from_text(&text, context.sql_mode, &context.time_zone)
            }
            Source::Number(whole, fraction) => {
                time_parse::from_number(whole, fraction, context.sql_mode)
            }
        }
    }
}

/// The part of a number before its point.
#[derive(Clone, Copy)]
pub(super) struct Whole {
    pub negative: bool,
    pub magnitude: u128,
}

enum Source<'a> {
    DateTime(Reading<DateTime>),
    Time(Reading<Time>),
    Text(Cow<'a, [u8]>),
    Number(Whole, Fraction),
}

impl<'a> Source<'a> {
    fn of(value: &'a Value, data_type: &DataType, context: &Context) -> Result<Self, Flaw> {
        let zone = &context.time_zone;
        let precision = data_type.scale();
        Ok(match (value, data_type) {
            (Value::DateTime(utc), DataType::Timestamp { .. }) => {
                let local = Reading::exact(zone.to_local(*utc), true, precision);
                Self::DateTime(Reading { instant: Some(*utc), ..local })
            }
            (Value::DateTime(moment), _) => {
                Self::DateTime(Reading::exact(*moment, *data_type != DataType::Date, precision))
            }
            (Value::Time(time), _) => Self::Time(Reading::exact(*time, false, precision)),
            (Value::Int(integer), _) if data_type.is_numeric() => Self::number(&(*integer).into()),
            (Value::Decimal(decimal), _) => Self::number(decimal),
            (Value::Double(double), _) => {
                let exact = Decimal::parse(&format!("{:.9}", double.clamp(-1e30, 1e30)));
                Self::number(&exact.ok_or(Flaw::Malformed)?)
            }
            (Value::Json(json), _) => match &**json {
                Json::Date(date) => Self::DateTime(Reading::exact(*date, false, 0)),
                Json::DateTime(moment) => Self::DateTime(Reading::exact(*moment, true, 6)),
                Json::Time(time) => Self::Time(Reading::exact(*time, false, 6)),
                Json::String(text) => Self::Text(text.as_bytes().into()),
                _ => return Err(Flaw::Malformed),
            },
            _ => Self::Text(text_of(value, data_type, zone)),
        })
    }

    fn number(number: &Decimal) -> Self {
        let magnitude = number.to_integer(Rounding::TowardZero).unsigned_abs();
        let (_, fraction) = number.abs().floor_and_fraction();
        let scale = usize::from(fraction.scale());
        let digits = if scale == 0 { String::new() } else { fraction.to_string().split_off(2) };
        Self::Number(
            Whole { negative: number.is_negative(), magnitude },
            Fraction::from_digits(digits.as_bytes()),
        )
    }
}
