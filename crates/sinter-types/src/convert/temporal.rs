//! Reading a date or a time from any value.

use std::borrow::Cow;

use crate::temporal::{Fraction, Whole, date_parse, time_parse};
use crate::value_text::text_of;
use crate::{
    Context, DataType, DateTime, Decimal, Flaw, Json, Reading, Rounding, SqlMode, Time, Value,
};

impl<T> Reading<T> {
    /// Warns if `source`, from which this was read, has a delimiter that MySQL deprecates.
    pub fn warn_of_delimiter(&self, source: &Value, row: u64, context: &Context) {
        if let Some((delimiter, text)) = self.odd_delimiter.zip(source.as_bytes()) {
            context.warn(delimiter.warning(text, row));
        }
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
