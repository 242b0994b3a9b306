//! The `time_zone` variable: SYSTEM, an offset, or a zone of the system's tz database.

use std::fmt;
use std::sync::LazyLock;

use jiff::tz::{self, AmbiguousOffset, Offset};

use super::{DateTime, MICROSECONDS_PER_SECOND};
use crate::number_text::{digits_value, take_byte, take_digits, take_sign};
use crate::{Result, errors};

static SYSTEM: LazyLock<tz::TimeZone> = LazyLock::new(tz::TimeZone::system);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TimeZone(Kind);

#[derive(Clone, Debug, Default, PartialEq)]
enum Kind {
    #[default]
    System,
    Offset {
        seconds: i32,
    },
    Named(tz::TimeZone),
}

impl TimeZone {
    pub const UTC: Self = Self(Kind::Offset { seconds: 0 });

    pub fn parse(name: &str) -> Result<Self> {
        if name.eq_ignore_ascii_case("SYSTEM") {
            return Ok(Self(Kind::System));
        }
        let named = || tz::TimeZone::get(name).ok().filter(|zone| !zone.is_unknown());
        Self::parse_offset(name.as_bytes())
            .or_else(|| named().map(|zone| Self(Kind::Named(zone))))
            .ok_or_else(|| errors::unknown_time_zone(name))
    }

    /// What [`parse`](Self::parse) reads as the same zone on another machine.
    pub fn portable_name(&self) -> String {
        let system = matches!(self.0, Kind::System).then(tz::TimeZone::system);
        system.and_then(|it| it.iana_name().map(str::to_owned)).unwrap_or_else(|| self.to_string())
    }

    /// Reads all of `+hh:mm`, from -13:59 to +14:00.
    pub(super) fn parse_offset(mut text: &[u8]) -> Option<Self> {
        let has_sign = matches!(text, [b'+' | b'-', _, _, _, ..]);
        let sign = if take_sign(&mut text) { -1 } else { 1 };
        let hours = digits_value(take_digits(&mut text));
        let has_minutes = take_byte(&mut text, b':') && !text.is_empty();
        let minutes = digits_value(take_digits(&mut text));
        let total = sign * (hours * 60 + minutes);
        let in_range = minutes < 60 && (-14 * 60 + 1..=14 * 60).contains(&total);
        (has_sign && has_minutes && text.is_empty() && in_range)
            .then(|| Self(Kind::Offset { seconds: total as i32 * 60 }))
    }

    /// A date that names no real day, or would leave the calendar, is returned unchanged.
    pub fn to_local(&self, utc: DateTime) -> DateTime {
        shift(utc, self.offset_seconds(utc))
    }

    /// A repeated local time means its first occurrence, and a skipped one the end of the gap.
    ///
    /// A date that names no real day, or would leave the calendar, is returned unchanged.
    pub fn to_utc(&self, local: DateTime) -> DateTime {
        match &self.0 {
            Kind::Offset { seconds } => shift(local, -seconds),
            Kind::System => resolve(&SYSTEM, local).unwrap_or(local),
            Kind::Named(rules) => resolve(rules, local).unwrap_or(local),
        }
    }

    fn offset_seconds(&self, utc: DateTime) -> i32 {
        match &self.0 {
            Kind::Offset { seconds } => *seconds,
            Kind::System => offset_at(&SYSTEM, utc),
            Kind::Named(rules) => offset_at(rules, utc),
        }
    }
}

fn shift(moment: DateTime, seconds: i32) -> DateTime {
    if seconds == 0 || !moment.is_real_day() {
        return moment;
    }
    moment.add_microseconds(i64::from(seconds) * MICROSECONDS_PER_SECOND).unwrap_or(moment)
}

fn instant(utc: DateTime) -> Option<jiff::Timestamp> {
    jiff::Timestamp::from_microsecond(utc.truncate(0).unix_microseconds()).ok()
}

fn offset_at(rules: &tz::TimeZone, utc: DateTime) -> i32 {
    rules.to_offset(instant(utc).unwrap_or(jiff::Timestamp::MAX)).seconds()
}

fn resolve(rules: &tz::TimeZone, local: DateTime) -> Option<DateTime> {
    let civil = Offset::UTC.to_datetime(instant(local).filter(|_| local.is_real_day())?);
    match rules.to_ambiguous_timestamp(civil).offset() {
        AmbiguousOffset::Unambiguous { offset } | AmbiguousOffset::Fold { before: offset, .. } => {
            Some(shift(local, -offset.seconds()))
        }
        AmbiguousOffset::Gap { after, .. } => {
            let change = rules.following(after.to_timestamp(civil).ok()?).next()?.timestamp();
            DateTime::from_unix_microseconds(
                change.as_microsecond() + i64::from(local.microsecond()),
            )
        }
    }
}

impl fmt::Display for TimeZone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Kind::System => f.write_str("SYSTEM"),
            Kind::Offset { seconds } => {
                let (sign, minutes) = (if *seconds < 0 { '-' } else { '+' }, seconds.abs() / 60);
                write!(f, "{sign}{:02}:{:02}", minutes / 60, minutes % 60)
            }
            Kind::Named(rules) => f.write_str(rules.iana_name().unwrap_or_default()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Summer time in 2024 is from March 31 to October 27, both at 01:00 UTC.
    fn central_europe() -> TimeZone {
        TimeZone(Kind::Named(tz::TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap()))
    }

    fn at(month: u8, day: u8, hour: u8, minute: u8) -> DateTime {
        DateTime::new(2024, month, day, hour, minute, 0, 0).unwrap()
    }

    #[test]
    fn skipped_and_repeated_times_resolve_as_in_mysql() {
        let zone = central_europe();
        assert_eq!(zone.to_utc(at(7, 1, 12, 0)), at(7, 1, 10, 0));
        assert_eq!(zone.to_utc(at(3, 31, 2, 30)), at(3, 31, 1, 0));
        assert_eq!(zone.to_utc(at(10, 27, 2, 30)), at(10, 27, 0, 30));
        assert_eq!(zone.to_local(at(10, 27, 1, 30)), at(10, 27, 2, 30));
    }

    #[test]
    fn offsets_are_checked_and_shown_padded() {
        for (text, shown) in [("+5:30", "+05:30"), ("-13:59", "-13:59"), ("system", "SYSTEM")] {
            assert_eq!(TimeZone::parse(text).unwrap().to_string(), shown);
        }
        for text in ["", "+14:01", "-14:00", "05:30", "+05:60", "+05", "+99999999999:00", "Mars"] {
            assert_eq!(TimeZone::parse(text).unwrap_err().code(), 1298, "{text}");
        }
    }
}
