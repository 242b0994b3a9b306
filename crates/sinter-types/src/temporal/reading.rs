//! A date or a time as it was read, before deciding how to complain of its flaws.

use super::cursor::OddDelimiter;
use crate::{DateTime, SqlMode};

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
    pub(crate) odd_delimiter: Option<OddDelimiter>,
    /// The moment in UTC, if the source fixes it. Local time is ambiguous in a repeated hour.
    pub(crate) instant: Option<DateTime>,
}

impl<T> Reading<T> {
    pub(crate) fn exact(value: T, has_both_parts: bool, precision: u8) -> Self {
        Self { value, has_both_parts, precision, flaw: None, odd_delimiter: None, instant: None }
    }

    pub(crate) fn map<U>(self, change: impl FnOnce(T) -> U) -> Reading<U> {
        let Self { value, has_both_parts, precision, flaw, odd_delimiter, instant } = self;
        Reading { value: change(value), has_both_parts, precision, flaw, odd_delimiter, instant }
    }
}

impl DateTime {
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

/// The part of a number before its point.
#[derive(Clone, Copy)]
pub(crate) struct Whole {
    pub negative: bool,
    pub magnitude: u128,
}
