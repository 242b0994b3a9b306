//! The value of a TIME: a time of day, or a signed duration.

use std::fmt;

use super::{MICROSECONDS_PER_SECOND, fraction_unit, write_fraction};
use crate::{Decimal, SqlMode};

/// Within `-838:59:59..=838:59:59`. Formatting with `{:.N}` shows N decimals.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(i64);

impl Time {
    pub const ZERO: Self = Self(0);
    pub const MAX: Self = Self((839 * 3600 - 1) * MICROSECONDS_PER_SECOND);
    pub const MIN: Self = Self(-Self::MAX.0);

    /// `None` if a field or the whole is out of range.
    pub fn new(
        negative: bool,
        hour: u32,
        minute: u8,
        second: u8,
        microsecond: u32,
    ) -> Option<Self> {
        if minute > 59 || second > 59 || i64::from(microsecond) >= MICROSECONDS_PER_SECOND {
            return None;
        }
        let seconds = i64::from(hour) * 3600 + i64::from(minute) * 60 + i64::from(second);
        let total =
            seconds.checked_mul(MICROSECONDS_PER_SECOND)?.checked_add(microsecond.into())?;
        Self::from_microseconds(if negative { -total } else { total })
    }

    /// `None` if out of range.
    pub fn from_microseconds(total: i64) -> Option<Self> {
        (Self::MIN.0..=Self::MAX.0).contains(&total).then_some(Self(total))
    }

    /// The nearest time in range.
    pub fn saturating_from_microseconds(total: i64) -> Self {
        Self(total.clamp(Self::MIN.0, Self::MAX.0))
    }

    pub fn total_microseconds(self) -> i64 {
        self.0
    }

    pub fn is_negative(self) -> bool {
        self.0 < 0
    }

    /// Like the other fields, it ignores the sign.
    pub fn hour(self) -> u32 {
        self.whole_seconds() / 3600
    }

    pub fn minute(self) -> u8 {
        (self.whole_seconds() / 60 % 60) as u8
    }

    pub fn second(self) -> u8 {
        (self.whole_seconds() % 60) as u8
    }

    pub fn microsecond(self) -> u32 {
        (self.0.abs() % MICROSECONDS_PER_SECOND) as u32
    }

    /// Rounds half away from zero to `precision` decimals.
    pub fn round(self, precision: u8) -> Self {
        Self(self.0 + self.0.signum() * i64::from(fraction_unit(precision) / 2)).truncate(precision)
    }

    /// Rounds, or truncates under TIME_TRUNCATE_FRACTIONAL.
    pub fn fit(self, precision: u8, mode: SqlMode) -> Self {
        if mode.contains(SqlMode::TIME_TRUNCATE_FRACTIONAL) {
            return self.truncate(precision);
        }
        self.round(precision)
    }

    pub fn truncate(self, precision: u8) -> Self {
        Self(self.0 - self.0 % i64::from(fraction_unit(precision)))
    }

    /// The number `hhmmss.ffffff`.
    pub fn to_number(self) -> Decimal {
        let whole =
            self.hour() * 10_000 + u32::from(self.minute()) * 100 + u32::from(self.second());
        let total = i64::from(whole) * MICROSECONDS_PER_SECOND + i64::from(self.microsecond());
        Decimal::new((total * self.0.signum()).into(), 6)
    }

    fn whole_seconds(self) -> u32 {
        (self.0.abs() / MICROSECONDS_PER_SECOND) as u32
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.is_negative() { "-" } else { "" };
        write!(f, "{sign}{:02}:{:02}:{:02}", self.hour(), self.minute(), self.second())?;
        write_fraction(f, self.microsecond())
    }
}
