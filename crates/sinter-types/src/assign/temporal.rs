//! Assignment to date and time columns.

use std::ops::Range;

use super::{Assignment, errors};
use crate::convert::{invalid_json_for_temporal, round_date_time};
use crate::quote::quoted;
use crate::{
    DataType, DateTime, Error, Flaw, MICROSECONDS_PER_SECOND, Reading, Result, SqlMode, Time, Value,
};

/// From 1970-01-01 00:00:01 to 2038-01-19 03:14:07 in UTC, as microseconds since the epoch.
const TIMESTAMP_RANGE: Range<i64> = MICROSECONDS_PER_SECOND..(1 << 31) * MICROSECONDS_PER_SECOND;

impl Assignment<'_> {
    pub fn date_time(&self, value: &Value) -> Result<DateTime> {
        let is_timestamp = matches!(self.to, DataType::Timestamp { .. });
        let mut mode = self.context.sql_mode;
        if is_timestamp {
            mode = (mode | SqlMode::NO_ZERO_IN_DATE) - SqlMode::ALLOW_INVALID_DATES;
        }
        let reading = DateTime::read(value, self.from, mode, self.context).and_then(|reading| {
            if reading.value.is_allowed(mode) { Ok(reading) } else { Err(Flaw::OutOfRange) }
        });
        let Some(reading) = self.accept(reading, value)? else { return Ok(DateTime::ZERO) };
        let stored = match round_date_time(reading.value, self.to.scale(), self.context)? {
            Some(local) if is_timestamp => self.timestamp(local, &reading, value)?,
            Some(moment) if *self.to == DataType::Date => {
                if moment != moment.date() && reading.flaw.is_none() {
                    self.context.note(self.flawed(Flaw::Malformed, value));
                }
                Some(moment.date())
            }
            rounded => rounded,
        };
        stored.map_or_else(|| self.settle(self.flawed(Flaw::OutOfRange, value), DateTime::ZERO), Ok)
    }

    /// The instant in UTC, unless it is out of range.
    fn timestamp(
        &self,
        local: DateTime,
        reading: &Reading<DateTime>,
        value: &Value,
    ) -> Result<Option<DateTime>> {
        if local == DateTime::ZERO {
            return Ok(Some(local));
        }
        let zone = &self.context.time_zone;
        let utc = match reading.instant {
            Some(instant) => instant.fit(self.to.scale(), self.context.sql_mode),
            None => Some(zone.to_utc(local)),
        };
        let utc = utc.filter(|utc| TIMESTAMP_RANGE.contains(&utc.unix_microseconds()));
        if reading.instant.is_none() && utc.is_some_and(|utc| zone.to_local(utc) != local) {
            self.context.complain(if self.context.strict {
                self.flawed(Flaw::OutOfRange, value)
            } else {
                errors::skipped_timestamp(self.target.column, self.target.row)
            })?;
        }
        Ok(utc)
    }

    pub fn time(&self, value: &Value, precision: u8) -> Result<Time> {
        if value.as_bytes().is_some_and(|text| text.trim_ascii().is_empty()) {
            return Ok(Time::ZERO);
        }
        let reading = Time::read(value, self.from, self.context);
        let Some(reading) = self.accept(reading, value)? else { return Ok(Time::ZERO) };
        if reading.has_both_parts && reading.flaw.is_none() && !self.from.is_temporal() {
            self.context.note(self.flawed(Flaw::Malformed, value));
        }
        Ok(reading.value.fit(precision, self.context.sql_mode))
    }

    /// Raises the conditions of a reading, and gives it back if it has a value.
    fn accept<T: Copy>(
        &self,
        reading: Result<Reading<T>, Flaw>,
        value: &Value,
    ) -> Result<Option<Reading<T>>> {
        if let Ok(reading) = &reading {
            reading.warn_of_delimiter(value, self.target.row, self.context);
        }
        if let Err(flaw) | Ok(Reading { flaw: Some(flaw), .. }) = reading {
            self.context.complain(match value {
                Value::Json(_) => invalid_json_for_temporal(),
                _ => self.flawed(flaw, value),
            })?;
        }
        Ok(reading.ok())
    }

    fn flawed(&self, flaw: Flaw, value: &Value) -> Error {
        let kind = match self.to {
            DataType::Date => "date",
            DataType::Time { .. } => "time",
            _ => "datetime",
        };
        match flaw {
            _ if self.context.strict => {
                let text = quoted(&self.text(value), self.from);
                errors::incorrect_temporal(kind, text, self.target.column, self.target.row)
            }
            Flaw::Malformed => self.truncated(),
            Flaw::OutOfRange => self.out_of_range(),
        }
    }
}
