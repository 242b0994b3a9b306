//! The formats in which MySQL reads a time.
//!
//! They are `[-][days ]hours[:minutes[:seconds]][.fraction]`, the compact `[-]hhmmss[.fraction]`
//! read from the right, and a date with a time of day.

use super::MICROSECONDS_PER_SECOND;
use super::cursor::{Cursor, Fraction};
use super::date_parse::{self, DateText};
use super::reading::{Flaw, Reading, Whole};
use crate::number_text::{digits_value, is_space, take_byte};
use crate::{DateTime, SqlMode, Time, TimeZone};

/// `YYMMDDhhmmss`.
const SHORTEST_DATE_TIME: usize = 12;
const LARGEST_TIME_NUMBER: u128 = 8_385_959;
const SMALLEST_DATE_TIME_NUMBER: u128 = 10_000_000_000;

pub(crate) fn from_text(
    text: &[u8],
    mode: SqlMode,
    zone: &TimeZone,
) -> Result<Reading<Time>, Flaw> {
    let mut cursor = Cursor::new(text);
    let negative = take_byte(&mut cursor.rest, b'-');
    if cursor.rest.is_empty() {
        return Err(Flaw::Malformed);
    }
    if cursor.rest.len() >= SHORTEST_DATE_TIME
        && let Some(date) = DateText::scan(cursor.rest).filter(|date| !date.could_be_time)
    {
        return Ok(date.check(without_date_rules(mode), zone)?.map(DateTime::time));
    }
    let start = cursor.rest.len();
    let fields = scan_fields(&mut cursor)?;
    let mut fraction = Fraction::default();
    if cursor.take_before_digit(b'.') || (cursor.rest == b"." && take_byte(&mut cursor.rest, b'.'))
    {
        fraction = Fraction::from_digits(cursor.digits());
    }
    let has_exponent = matches!(
        cursor.rest,
        [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..]
    );
    if has_exponent || cursor.rest.len() == start {
        return Err(Flaw::Malformed);
    }
    let reading = assemble(negative, fields, fraction, mode)?;
    let garbage = cursor.has_garbage().then_some(Flaw::Malformed);
    Ok(Reading { flaw: garbage.or(reading.flaw), odd_delimiter: cursor.odd_delimiter, ..reading })
}

pub(crate) fn from_number(
    whole: Whole,
    fraction: Fraction,
    mode: SqlMode,
) -> Result<Reading<Time>, Flaw> {
    if whole.magnitude <= LARGEST_TIME_NUMBER {
        return assemble(whole.negative, split_compact(whole.magnitude as u32), fraction, mode);
    }
    if whole.magnitude >= SMALLEST_DATE_TIME_NUMBER
        && let Ok(reading) = date_parse::from_number(whole, fraction, without_date_rules(mode))
        && reading.value.is_real_day()
    {
        return Ok(reading.map(DateTime::time));
    }
    let nearest = if whole.negative { Time::MIN } else { Time::MAX };
    Ok(Reading { flaw: Some(Flaw::OutOfRange), ..Reading::exact(nearest, false, 0) })
}

fn without_date_rules(mode: SqlMode) -> SqlMode {
    mode & SqlMode::TIME_TRUNCATE_FRACTIONAL
}

/// Hours, minutes and seconds.
fn scan_fields(cursor: &mut Cursor<'_>) -> Result<[u32; 3], Flaw> {
    let number = |cursor: &mut Cursor<'_>| {
        u32::try_from(digits_value(cursor.digits())).map_err(|_| Flaw::Malformed)
    };
    let first = number(cursor)?;
    let has_space = cursor.take_before_digit(b' ') || !cursor.delimiters(is_space, None).is_empty();
    let mut fields = [first, 0, 0];
    if has_space && cursor.at_digit() && cursor.rest.len() > 1 {
        fields[0] = first.saturating_mul(24).saturating_add(number(cursor)?);
    } else if !matches!(cursor.rest, [b':', b'0'..=b'9', ..]) {
        return Ok(split_compact(first));
    }
    for field in fields.iter_mut().skip(1) {
        if !cursor.take_before_digit(b':') {
            break;
        }
        *field = number(cursor)?;
    }
    Ok(fields)
}

fn split_compact(number: u32) -> [u32; 3] {
    [number / 10_000, number / 100 % 100, number % 100]
}

fn assemble(
    negative: bool,
    [hour, minute, second]: [u32; 3],
    fraction: Fraction,
    mode: SqlMode,
) -> Result<Reading<Time>, Flaw> {
    if minute > 59 || second > 59 {
        return Err(Flaw::OutOfRange);
    }
    let seconds = i64::from(hour.min(1_000_000)) * 3600 + i64::from(minute * 60 + second);
    let written = seconds * MICROSECONDS_PER_SECOND + i64::from(fraction.microsecond);
    let rounds_up = fraction.rounds_up && !mode.contains(SqlMode::TIME_TRUNCATE_FRACTIONAL);
    let total = (written + i64::from(rounds_up)) * if negative { -1 } else { 1 };
    Ok(Reading {
        flaw: Time::from_microseconds(total).is_none().then_some(Flaw::OutOfRange),
        ..Reading::exact(Time::saturating_from_microseconds(total), false, fraction.precision)
    })
}
