//! The value of a DATE, DATETIME or TIMESTAMP.
//!
//! MySQL's calendar is the proleptic Gregorian one, except that year 0 has no leap day. A value may
//! also name no real day: its month or day may be 0, and its day may be past the end of the month.

use std::fmt;

use super::{MICROSECONDS_PER_DAY, MICROSECONDS_PER_SECOND, Time, fraction_unit, write_fraction};
use crate::{Decimal, SqlMode};

/// The day number of 1970-01-01.
const UNIX_EPOCH_DAY: i64 = 719_528;
const MAX_YEAR: u16 = 9999;

/// Formatting with `{:.N}` shows N decimals, and `{:#}` shows the date alone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DateTime {
    year: u16,
    month: u8,
    day: u8,
    hour: u8,
    minute: u8,
    second: u8,
    microsecond: u32,
}

impl DateTime {
    pub const ZERO: Self =
        Self { year: 0, month: 0, day: 0, hour: 0, minute: 0, second: 0, microsecond: 0 };

    /// Checks each field against its own range only. See [`is_real_day`](Self::is_real_day).
    pub fn new(
        year: u16,
        month: u8,
        day: u8,
        hour: u8,
        minute: u8,
        second: u8,
        microsecond: u32,
    ) -> Option<Self> {
        let date_fits = year <= MAX_YEAR && month <= 12 && day <= 31;
        let time_fits = hour < 24 && minute < 60 && second < 60 && microsecond < 1_000_000;
        (date_fits && time_fits).then_some(Self {
            year,
            month,
            day,
            hour,
            minute,
            second,
            microsecond,
        })
    }

    pub fn from_date(year: u16, month: u8, day: u8) -> Option<Self> {
        Self::new(year, month, day, 0, 0, 0, 0)
    }

    pub fn now_utc() -> Self {
        let now = jiff::Timestamp::try_from(crate::clock::wall()).unwrap_or_default();
        Self::from_unix_microseconds(now.as_microsecond()).unwrap_or_default()
    }

    /// The inverse of [`day_number`](Self::day_number), for years 1 to 9999.
    pub fn from_day_number(day_number: i64) -> Option<Self> {
        let since_epoch = i32::try_from(day_number.checked_sub(UNIX_EPOCH_DAY)?).ok()?;
        let date = jiff::civil::date(1970, 1, 1)
            .checked_add(jiff::SignedDuration::from_hours(i64::from(since_epoch) * 24))
            .ok()
            .filter(|date| date.year() > 0)?;
        Self::from_date(date.year() as u16, date.month() as u8, date.day() as u8)
    }

    /// The inverse of [`total_microseconds`](Self::total_microseconds), for years 1 to 9999.
    pub fn from_total_microseconds(total: i64) -> Option<Self> {
        let date = Self::from_day_number(total.div_euclid(MICROSECONDS_PER_DAY))?;
        date.with_time(Time::from_microseconds(total.rem_euclid(MICROSECONDS_PER_DAY))?)
    }

    pub fn from_unix_microseconds(since_epoch: i64) -> Option<Self> {
        Self::from_total_microseconds(
            since_epoch.checked_add(UNIX_EPOCH_DAY * MICROSECONDS_PER_DAY)?,
        )
    }

    pub fn year(self) -> u16 {
        self.year
    }

    pub fn month(self) -> u8 {
        self.month
    }

    pub fn day(self) -> u8 {
        self.day
    }

    pub fn hour(self) -> u8 {
        self.hour
    }

    pub fn minute(self) -> u8 {
        self.minute
    }

    pub fn second(self) -> u8 {
        self.second
    }

    pub fn microsecond(self) -> u32 {
        self.microsecond
    }

    /// Midnight of the same day.
    pub fn date(self) -> Self {
        Self { year: self.year, month: self.month, day: self.day, ..Self::ZERO }
    }

    pub fn time(self) -> Time {
        Time::new(false, self.hour.into(), self.minute, self.second, self.microsecond)
            .unwrap_or_default()
    }

    /// The same day at another time. `None` unless `time` is a time of day.
    pub fn with_time(self, time: Time) -> Option<Self> {
        let hour = u8::try_from(time.hour()).ok().filter(|_| !time.is_negative())?;
        let Self { year, month, day, .. } = self;
        Self::new(year, month, day, hour, time.minute(), time.second(), time.microsecond())
    }

    pub fn has_zero_month_or_day(self) -> bool {
        self.month == 0 || self.day == 0
    }

    pub fn is_real_day(self) -> bool {
        !self.has_zero_month_or_day() && self.day <= Self::days_in_month(self.year, self.month)
    }

    pub fn is_leap_year(year: u16) -> bool {
        year.is_multiple_of(4)
            && (!year.is_multiple_of(100) || year.is_multiple_of(400))
            && year != 0
    }

    pub fn days_in_month(year: u16, month: u8) -> u8 {
        match month {
            2 => 28 + u8::from(Self::is_leap_year(year)),
            4 | 6 | 9 | 11 => 30,
            _ => 31,
        }
    }

    /// TO_DAYS: 0000-01-01 is day 1.
    pub fn day_number(self) -> i64 {
        if self.year == 0 && self.month == 0 {
            return 0;
        }
        let past_years = (i64::from(self.year) - 1).max(0);
        let leap_days = past_years / 4 - past_years / 100 + past_years / 400;
        i64::from(self.year) * 365 + leap_days + i64::from(self.day_of_year())
    }

    /// January 1 is day 1.
    pub fn day_of_year(self) -> u16 {
        let past_months = (1..self.month).map(|month| Self::days_in_month(self.year, month));
        past_months.map(u16::from).sum::<u16>() + u16::from(self.day)
    }

    /// Monday is 0.
    pub fn weekday(self) -> u8 {
        ((self.day_number() + 5) % 7) as u8
    }

    /// Microseconds since the start of day number 0.
    pub fn total_microseconds(self) -> i64 {
        self.day_number() * MICROSECONDS_PER_DAY + self.time().total_microseconds()
    }

    pub fn unix_microseconds(self) -> i64 {
        self.total_microseconds() - UNIX_EPOCH_DAY * MICROSECONDS_PER_DAY
    }

    /// `None` if the result is outside years 1 to 9999.
    pub fn add_microseconds(self, microseconds: i64) -> Option<Self> {
        Self::from_total_microseconds(self.total_microseconds().checked_add(microseconds)?)
    }

    /// Ends on the last day of a month that is too short. `None` outside years 0 to 9999.
    pub fn add_months(self, months: i64) -> Option<Self> {
        let total = (i64::from(self.year) * 12 + i64::from(self.month) - 1).checked_add(months)?;
        let year = u16::try_from(total.div_euclid(12)).ok().filter(|year| *year <= MAX_YEAR)?;
        let month = total.rem_euclid(12) as u8 + 1;
        Some(Self { year, month, day: self.day.min(Self::days_in_month(year, month)), ..self })
    }

    /// Rounds half up to `precision` decimals. `None` if that carries into no valid second.
    pub fn round(self, precision: u8) -> Option<Self> {
        Some(self.add_to_fraction(fraction_unit(precision) / 2)?.truncate(precision))
    }

    /// Rounds, or truncates under TIME_TRUNCATE_FRACTIONAL.
    pub fn fit(self, precision: u8, mode: SqlMode) -> Option<Self> {
        if mode.contains(SqlMode::TIME_TRUNCATE_FRACTIONAL) {
            return Some(self.truncate(precision));
        }
        self.round(precision)
    }

    /// Adds less than a second. Only a carry needs the date to be in the calendar.
    pub(super) fn add_to_fraction(self, microseconds: u32) -> Option<Self> {
        let microsecond = self.microsecond + microseconds;
        if i64::from(microsecond) < MICROSECONDS_PER_SECOND {
            return Some(Self { microsecond, ..self });
        }
        self.add_microseconds(microseconds.into()).filter(|_| self.is_real_day())
    }

    pub fn truncate(self, precision: u8) -> Self {
        Self { microsecond: self.microsecond - self.microsecond % fraction_unit(precision), ..self }
    }

    /// The number `YYYYMMDD`.
    pub fn date_number(self) -> u32 {
        u32::from(self.year) * 10_000 + u32::from(self.month) * 100 + u32::from(self.day)
    }

    /// The number `YYYYMMDDhhmmss.ffffff`.
    pub fn to_number(self) -> Decimal {
        let fields = [self.hour, self.minute, self.second].map(i128::from);
        let whole = fields.iter().fold(self.date_number().into(), |sum: i128, n| sum * 100 + n);
        Decimal::new(whole * 1_000_000 + i128::from(self.microsecond), 6)
    }
}

impl fmt::Display for DateTime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Filled by hand: every date in a result passes here, and padded `write!` is slow.
        let mut text = *b"0000-00-00 00:00:00";
        let (century, year) = ((self.year / 100) as u8, (self.year % 100) as u8);
        let pairs = [century, year, self.month, self.day, self.hour, self.minute, self.second];
        for (offset, pair) in [0, 2, 5, 8, 11, 14, 17].into_iter().zip(pairs) {
            text[offset] += pair / 10;
            text[offset + 1] += pair % 10;
        }
        let text = str::from_utf8(&text).map_err(|_| fmt::Error)?;
        if f.alternate() {
            return f.write_str(&text[.."0000-00-00".len()]);
        }
        f.write_str(text)?;
        write_fraction(f, self.microsecond)
    }
}
