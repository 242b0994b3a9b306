//! DATE_FORMAT, TIME_FORMAT and GET_FORMAT.

use std::fmt::Write;

use sinter_types::{DataType, DateTime, Result, Time, Value};

use super::week::WeekRule;
use crate::functions::Takes::{self, PartialDate, Text};
use crate::functions::{Call, Function, Signature, text};

pub(super) const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
pub(super) const WEEKDAYS: [&str; 7] =
    ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

/// Each standard with its formats of a date, a time, and both.
const STANDARD_FORMATS: [(&str, [&str; 3]); 5] = [
    ("USA", ["%m.%d.%Y", "%h:%i:%s %p", "%Y-%m-%d %H.%i.%s"]),
    ("JIS", ["%Y-%m-%d", "%H:%i:%s", "%Y-%m-%d %H:%i:%s"]),
    ("ISO", ["%Y-%m-%d", "%H:%i:%s", "%Y-%m-%d %H:%i:%s"]),
    ("EUR", ["%d.%m.%Y", "%H.%i.%s", "%Y-%m-%d %H.%i.%s"]),
    ("INTERNAL", ["%Y%m%d", "%H%i%s", "%Y%m%d%H%i%s"]),
];

pub(in crate::functions) static FUNCTIONS: &[Function] = &[
    Function::new("date_format", 2..=2, &[PartialDate, Text], formatted_type, format).nullable(),
    Function::new("time_format", 2..=2, &[Takes::Time, Text], formatted_type, format).nullable(),
    Function::new("get_format", 2..=2, &[Text], text::<17>, standard_format).ascii().nullable(),
];

#[derive(Clone, Copy)]
pub(super) enum Piece {
    Literal(char),
    /// The character after a `%`.
    Specifier(char),
}

pub(super) fn pieces(format: &str) -> impl Iterator<Item = Piece> {
    let mut characters = format.chars();
    std::iter::from_fn(move || match characters.next()? {
        '%' => Some(characters.next().map_or(Piece::Literal('%'), Piece::Specifier)),
        other => Some(Piece::Literal(other)),
    })
}

fn formatted_type(signature: &mut Signature) -> Result<DataType> {
    let width = |piece| match piece {
        Piece::Specifier('M' | 'W') => 64,
        Piece::Specifier('a' | 'b') => 32,
        Piece::Specifier('r') => 11,
        Piece::Specifier('T') => 8,
        Piece::Specifier('H' | 'k') => 7,
        Piece::Specifier('f') => 6,
        Piece::Specifier('D' | 'Y' | 'x' | 'X') => 4,
        Piece::Specifier('j') => 3,
        Piece::Specifier(letter) if "UuVvymcdehIilpSs".contains(letter) => 2,
        _ => 1,
    };
    let length = match signature.literal(1).and_then(Value::as_text) {
        Some(format) => pieces(format).map(width).sum(),
        None => signature.length(1) * 10,
    };
    signature.coercibility = signature.coercibility.min(signature.argument(1)?.coercibility);
    text::<0>(signature)?;
    signature.string(length)
}

fn format(call: &Call) -> Result<Value> {
    let (date, time) = match call.value(0) {
        Value::DateTime(moment) => (Some(*moment), moment.time()),
        _ => (None, call.time(0)?),
    };
    let format = call.text(1)?;
    let mut out = String::from(if time.is_negative() { "-" } else { "" });
    for piece in pieces(format) {
        let written = match piece {
            Piece::Literal(character) => out.write_char(character).ok(),
            Piece::Specifier(letter) => write_date_field(&mut out, letter, date, time),
        };
        if written.is_none() || !call.allows_bytes(out.len())? {
            return Ok(Value::Null);
        }
    }
    Ok((!format.is_empty()).then_some(out).into())
}

/// `None` if the value lacks the field. A time has a date of zeros, but no weekday or week.
fn write_date_field(
    out: &mut String,
    letter: char,
    date: Option<DateTime>,
    time: Time,
) -> Option<()> {
    let numbers = date.unwrap_or(DateTime::ZERO);
    let month_name = || MONTHS.get(usize::from(numbers.month()).checked_sub(1)?);
    let weekday = || date.filter(|date| date.year() > 0 || date.month() > 0).map(DateTime::weekday);
    let day_name = || WEEKDAYS.get(usize::from(weekday()?));
    let week = |mode| date.map(|date| WeekRule::from_mode(mode).year_and_week(date));
    match letter {
        'Y' => write!(out, "{:04}", numbers.year()),
        'y' => write!(out, "{:02}", numbers.year() % 100),
        'm' => write!(out, "{:02}", numbers.month()),
        'c' => write!(out, "{}", numbers.month()),
        'M' => out.write_str(month_name()?),
        'b' => write!(out, "{:.3}", month_name()?),
        'd' => write!(out, "{:02}", numbers.day()),
        'e' => write!(out, "{}", numbers.day()),
        'D' => write!(out, "{}{}", date?.day(), ordinal_suffix(numbers.day())),
        'j' => write!(out, "{:03}", date?.day_of_year()),
        'W' => out.write_str(day_name()?),
        'a' => write!(out, "{:.3}", day_name()?),
        'w' => write!(out, "{}", (weekday()? + 1) % 7),
        'U' => write!(out, "{:02}", week(0)?.1),
        'u' => write!(out, "{:02}", week(1)?.1),
        'V' => write!(out, "{:02}", week(2)?.1),
        'v' => write!(out, "{:02}", week(3)?.1),
        'X' => write!(out, "{:04}", week(2)?.0),
        'x' => write!(out, "{:04}", week(3)?.0),
        _ => write_time_field(out, letter, time),
    }
    .ok()
}

fn write_time_field(out: &mut String, letter: char, time: Time) -> std::fmt::Result {
    let (hour, minute, second) = (time.hour(), time.minute(), time.second());
    let (clock_hour, half) = ((hour + 11) % 12 + 1, if hour % 24 < 12 { "AM" } else { "PM" });
    match letter {
        'H' => write!(out, "{hour:02}"),
        'k' => write!(out, "{hour}"),
        'h' | 'I' => write!(out, "{clock_hour:02}"),
        'l' => write!(out, "{clock_hour}"),
        'i' => write!(out, "{minute:02}"),
        'S' | 's' => write!(out, "{second:02}"),
        'f' => write!(out, "{:06}", time.microsecond()),
        'p' => out.write_str(half),
        'r' => write!(out, "{clock_hour:02}:{minute:02}:{second:02} {half}"),
        'T' => write!(out, "{hour:02}:{minute:02}:{second:02}"),
        other => out.write_char(other),
    }
}

fn ordinal_suffix(day: u8) -> &'static str {
    match day {
        1 | 21 | 31 => "st",
        2 | 22 => "nd",
        3 | 23 => "rd",
        _ => "th",
    }
}

fn standard_format(call: &Call) -> Result<Value> {
    let (kind, standard) = (call.text(0)?, call.text(1)?);
    let formats = STANDARD_FORMATS.iter().find(|(name, _)| name.eq_ignore_ascii_case(standard));
    let format = formats.map(|(_, [date, time, both])| match kind {
        "DATE" => *date,
        "TIME" => *time,
        _ => *both,
    });
    Ok(format.into())
}
