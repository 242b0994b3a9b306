//! STR_TO_DATE.

use sinter_types::{DataType, DateTime, Result, SqlMode, Time, Value, full_year};

use super::format::{MONTHS, Piece, WEEKDAYS, pieces};
use super::week::WeekRule;
use crate::errors;
use crate::functions::Takes::Text;
use crate::functions::{Call, Function, Signature};
use crate::typing::DATETIME;

pub(in crate::functions) static FUNCTIONS: &[Function] =
    &[Function::new("str_to_date", 2..=2, &[Text], parsed_type, parse).nullable()];

/// A literal format shows whether the result is a date, a time or both.
fn parsed_type(signature: &mut Signature) -> Result<DataType> {
    let Some(format) = signature.literal(1).and_then(Value::as_text) else { return Ok(DATETIME) };
    let has = |letters: &str| {
        pieces(format)
            .any(|piece| matches!(piece, Piece::Specifier(letter) if letters.contains(letter)))
    };
    let precision = if has("f") { DATETIME.scale() } else { 0 };
    Ok(match (has("MVUXYWabcjmvuxyw"), has("HISThiklrsf")) {
        (true, true) => DataType::DateTime { precision },
        (false, true) => DataType::Time { precision },
        (_, false) => DataType::Date,
    })
}

fn parse(call: &Call) -> Result<Value> {
    let text = call.text(0)?;
    let mut fields = Fields { rest: text, ..Fields::default() };
    let moment = fields.read(call.text(1)?).and_then(|()| fields.assemble());
    let mode = call.context.sql_mode;
    let (value, kind) = match (moment, call.data_type) {
        (Some(moment), DataType::Time { .. }) => {
            let hours = u32::from(moment.day()) * 24 + u32::from(moment.hour());
            let time =
                Time::new(false, hours, moment.minute(), moment.second(), moment.microsecond());
            (
                time.filter(|_| moment.day() == 0 || !mode.contains(SqlMode::NO_ZERO_IN_DATE))
                    .into(),
                "time",
            )
        }
        (Some(moment), _) if !is_allowed(moment, mode) => (Value::Null, "datetime"),
        (Some(moment), DataType::Date) => (moment.date().into(), "date"),
        (moment, _) => (moment.into(), "datetime"),
    };
    if value.is_null() {
        return call.reject(errors::wrong_value_for_function("datetime", text, call.name()));
    }
    if !fields.rest.trim_ascii().is_empty() {
        call.context.complain(errors::truncated_value(kind, text))?;
    }
    Ok(value)
}

/// Here NO_ZERO_DATE forbids every zero field.
fn is_allowed(date: DateTime, mode: SqlMode) -> bool {
    let has_zero = date.year() == 0 || date.has_zero_month_or_day();
    date.is_allowed(mode) && !(has_zero && mode.contains(SqlMode::NO_ZERO_DATE))
}

#[derive(Default)]
struct Fields<'a> {
    rest: &'a str,
    year: u32,
    month: u32,
    day: u32,
    hour: u32,
    minute: u32,
    second: u32,
    microsecond: u32,
    has_clock_hour: bool,
    is_afternoon: bool,
    day_of_year: u32,
    /// Monday is 0.
    weekday: Option<u32>,
    /// The number, with the specifier that read it.
    week: Option<(u32, char)>,
    week_year: Option<(u32, char)>,
}

impl<'a> Fields<'a> {
    /// The text may end before the format does.
    fn read(&mut self, format: &str) -> Option<()> {
        for piece in pieces(format) {
            self.rest = self.rest.trim_ascii_start();
            match piece {
                _ if self.rest.is_empty() => break,
                Piece::Specifier(letter) => self.read_field(letter)?,
                Piece::Literal(space) if space.is_ascii_whitespace() => {}
                Piece::Literal(character) => self.rest = self.rest.strip_prefix(character)?,
            }
        }
        Some(())
    }

    fn read_field(&mut self, letter: char) -> Option<()> {
        let before = self.rest.len();
        match letter {
            'Y' | 'y' => {
                self.year = self.number(if letter == 'Y' { 4 } else { 2 })?;
                if before - self.rest.len() <= 2 {
                    self.year = full_year(self.year.into()) as u32;
                }
            }
            'm' | 'c' => self.month = self.number(2)?,
            'M' | 'b' => self.month = self.name(&MONTHS, letter == 'b')? + 1,
            'd' | 'e' => self.day = self.number(2)?,
            'D' => {
                self.day = self.number(2)?;
                self.take(2, |_| true);
            }
            'H' | 'k' | 'h' | 'I' | 'l' => {
                self.hour = self.number(2)?;
                self.has_clock_hour |= !matches!(letter, 'H' | 'k');
            }
            'i' => self.minute = self.number(2)?,
            's' | 'S' => self.second = self.number(2)?,
            'f' => {
                self.microsecond =
                    self.number(6)? * 10_u32.pow(6 - (before - self.rest.len()) as u32)
            }
            'p' => {
                let half = self.take(2, |_| true).to_ascii_uppercase();
                self.is_afternoon = half == "PM";
                (self.has_clock_hour && (self.is_afternoon || half == "AM")).then_some(())?;
            }
            'r' => self.read("%I:%i:%S %p")?,
            'T' => self.read("%H:%i:%S")?,
            'j' => self.day_of_year = self.number(3)?,
            'W' | 'a' => self.weekday = Some(self.name(&WEEKDAYS, letter == 'a')?),
            'w' => self.weekday = Some((self.number(1).filter(|day| *day < 7)? + 6) % 7),
            'U' | 'u' | 'V' | 'v' => {
                let lowest = u32::from(matches!(letter, 'V' | 'v'));
                self.week =
                    Some((self.number(2).filter(|week| (lowest..=53).contains(week))?, letter));
            }
            'X' | 'x' => self.week_year = Some((self.number(4)?, letter)),
            '.' => drop(self.take(usize::MAX, char::is_ascii_punctuation)),
            '@' => drop(self.take(usize::MAX, char::is_ascii_alphabetic)),
            '#' => drop(self.take(usize::MAX, char::is_ascii_digit)),
            _ => return None,
        }
        Some(())
    }

    fn take(&mut self, most: usize, wanted: fn(&char) -> bool) -> &'a str {
        let length = self.rest.chars().take(most).take_while(wanted).map(char::len_utf8).sum();
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        taken
    }

    fn number(&mut self, most_digits: usize) -> Option<u32> {
        self.take(most_digits, char::is_ascii_digit).parse().ok()
    }

    /// The position of the only name that starts with the next word.
    fn name(&mut self, names: &[&str], abbreviated: bool) -> Option<u32> {
        let word = self.take(usize::MAX, char::is_ascii_alphabetic);
        let mut matches = (0..).zip(names).filter(|(_, name)| {
            name.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
        });
        let (position, _) = matches.next()?;
        (matches.next().is_none() && (!abbreviated || word.len() <= 3)).then_some(position)
    }

    fn assemble(&self) -> Option<DateTime> {
        let hour = match self.hour {
            1..=12 if self.has_clock_hour => {
                self.hour % 12 + if self.is_afternoon { 12 } else { 0 }
            }
            _ if self.has_clock_hour => return None,
            hour => hour,
        };
        let date = match (self.week.zip(self.weekday), self.day_of_year) {
            (Some((week, weekday)), _) => self.day_in_week(week, weekday)?,
            (None, 0) => DateTime::from_date(self.year as u16, self.month as u8, self.day as u8)?,
            (None, day) => {
                let new_year = DateTime::from_date(self.year as u16, 1, 1)?;
                DateTime::from_day_number(new_year.day_number() + i64::from(day) - 1)?
            }
        };
        date.with_time(Time::new(
            false,
            hour,
            self.minute as u8,
            self.second as u8,
            self.microsecond,
        )?)
    }

    /// `%V` goes with `%X`, `%v` with `%x`, and the other two with the plain year.
    fn day_in_week(&self, (week, letter): (u32, char), weekday: u32) -> Option<DateTime> {
        let year = match (letter, self.week_year) {
            ('V', Some((year, 'X'))) | ('v', Some((year, 'x'))) => year,
            ('U' | 'u', None) => self.year,
            _ => return None,
        };
        let rule = WeekRule::from_mode(letter.is_ascii_lowercase().into());
        let days_into_week = (weekday + u32::from(!rule.starts_on_monday)) % 7;
        let week_start = rule.first_day(year.into()) + (i64::from(week) - 1) * 7;
        DateTime::from_day_number(week_start + i64::from(days_into_week))
    }
}
