//! The formats in which MySQL reads a date, with or without a time of day.
//!
//! Text is either delimited, with any punctuation between its fields (`2024-1-5 9:30`), or compact
//! (`20240105093000`, `240105`). The seconds may be followed by a fraction and a zone offset.
//! A number is compact without its leading zeros. A year of two digits is in 1970 to 2069.

use super::cursor::{Cursor, Fraction};
use super::full_year;
use super::reading::{Flaw, Reading, Whole};
use crate::number_text::{digits_value, is_space, take_byte};
use crate::{DateTime, SqlMode, TimeZone};

/// What stands after each of the year, month, day, hour and minute.
const STANDARD_DELIMITERS: [u8; 5] = *b"-- ::";
const DAY: usize = 2;
const MAX_FIELD: i128 = 999_999;

/// The text of a date, divided but not yet checked.
pub(super) struct DateText<'a> {
    cursor: Cursor<'a>,
    /// Year, month, day, hour, minute and second.
    fields: [u32; 6],
    count: usize,
    short_year: bool,
    fraction: Fraction,
    offset: Option<TimeZone>,
    /// It has delimiters, and no space among them, so it could as well be a time.
    pub could_be_time: bool,
}

impl<'a> DateText<'a> {
    pub fn scan(text: &'a [u8]) -> Option<Self> {
        let mut date = Self {
            cursor: Cursor::new(text),
            fields: [0; 6],
            count: 0,
            short_year: false,
            fraction: Fraction::default(),
            offset: None,
            could_be_time: false,
        };
        date.scan_fields()?;
        if date.count == date.fields.len() {
            date.scan_after_seconds()?;
        }
        (date.count > 0).then_some(date)
    }

    fn scan_fields(&mut self) -> Option<()> {
        let rest = self.cursor.rest;
        let run = rest.iter().take_while(|byte| matches!(byte, b'0'..=b'9' | b'T')).count();
        let compact = matches!(rest.get(run), None | Some(b'.'));
        let mut width = if matches!(run, 4 | 8 | 14..) { 4 } else { 2 };
        let (mut has_delimiter, mut has_space) = (false, false);
        while self.cursor.at_digit() {
            let digits = self.cursor.digits_up_to(if compact { width } else { usize::MAX });
            let (field, number) = (self.count, digits_value(digits));
            *self.fields.get_mut(field).filter(|_| number <= MAX_FIELD)? = number as u32;
            self.short_year |= field == 0 && if compact { width } else { digits.len() } == 2;
            self.count += 1;
            width = 2;
            let Some(standard) = STANDARD_DELIMITERS.get(field) else { break };
            if field == DAY && take_byte(&mut self.cursor.rest, b'T') {
                continue;
            }
            let is_last = self.cursor.rest.iter().all(is_space);
            let accepted = |byte: &u8| byte.is_ascii_punctuation() || is_space(byte);
            let delimiters = self.cursor.delimiters(accepted, Some(*standard).filter(|_| !is_last));
            let spaced = delimiters.iter().any(is_space);
            if spaced && field != DAY {
                return None;
            }
            has_delimiter |= !delimiters.is_empty();
            has_space |= spaced;
        }
        self.could_be_time = has_delimiter && !has_space;
        Some(())
    }

    fn scan_after_seconds(&mut self) -> Option<()> {
        if take_byte(&mut self.cursor.rest, b'.') {
            self.fraction = Fraction::from_digits(self.cursor.digits());
        }
        if let [b'+' | b'-', ..] = self.cursor.rest {
            let offset = self.cursor.rest.split_off(.."+00:00".len())?;
            let is_padded = matches!(offset, [_, _, _, b':', _, _]);
            if !is_padded || offset == b"-00:00" || !self.cursor.rest.iter().all(is_space) {
                return None;
            }
            self.offset = Some(TimeZone::parse_offset(offset)?);
        }
        Some(())
    }

    pub fn check(mut self, mode: SqlMode, zone: &TimeZone) -> Result<Reading<DateTime>, Flaw> {
        let has_garbage = self.cursor.has_garbage();
        let is_zero = self.fields == [0; 6] && self.fraction.microsecond == 0;
        if self.count <= DAY {
            return Err(if is_zero && !has_garbage { Flaw::OutOfRange } else { Flaw::Malformed });
        }
        if self.short_year && !is_zero {
            self.fields[0] = full_year(self.fields[0].into()) as u32;
        }
        let mut moment = assemble(self.fields, self.fraction).ok_or(Flaw::Malformed)?;
        if !moment.is_allowed(mode) {
            return Err(Flaw::OutOfRange);
        }
        moment = round_up(moment, self.fraction, mode)?;
        if self.offset.is_some() && !moment.is_real_day() {
            return Err(Flaw::Malformed);
        }
        let instant = self.offset.map(|offset| offset.to_utc(moment));
        let moment = instant.map_or(moment, |utc| zone.to_local(utc));
        Ok(Reading {
            instant,
            flaw: has_garbage.then_some(Flaw::Malformed),
            odd_delimiter: self.cursor.odd_delimiter,
            ..Reading::exact(moment, self.count > DAY + 1, self.fraction.precision)
        })
    }
}

pub(crate) fn from_text(
    text: &[u8],
    mode: SqlMode,
    zone: &TimeZone,
) -> Result<Reading<DateTime>, Flaw> {
    DateText::scan(text).ok_or(Flaw::Malformed)?.check(mode, zone)
}

pub(crate) fn from_number(
    whole: Whole,
    fraction: Fraction,
    mode: SqlMode,
) -> Result<Reading<DateTime>, Flaw> {
    let (number, has_time) = match whole.magnitude {
        _ if whole.negative => return Err(Flaw::OutOfRange),
        0 => (0, true),
        date @ 101..=691_231 => (date + 20_000_000, false),
        date @ 700_101..=991_231 => (date + 19_000_000, false),
        date @ 991_232..=99_991_231 => (date, false),
        moment @ 101_000_000..=691_231_235_959 => (moment + 20_000_000_000_000, true),
        moment @ 700_101_000_000..=991_231_235_959 => (moment + 19_000_000_000_000, true),
        moment @ 991_231_235_960..=99_999_999_999_999 => (moment, true),
        100_000_000_000_000.. => return Err(Flaw::OutOfRange),
        _ => return Err(Flaw::Malformed),
    };
    let flaw = (!has_time && fraction.microsecond != 0).then_some(Flaw::Malformed);
    let (number, fraction) = if has_time {
        (number as u64, fraction)
    } else {
        (number as u64 * 1_000_000, Fraction::default())
    };
    let pair = |place: u32| (number / 100_u64.pow(place) % 100) as u32;
    let fields = [pair(6) * 100 + pair(5), pair(4), pair(3), pair(2), pair(1), pair(0)];
    let moment = assemble(fields, fraction).ok_or(Flaw::Malformed)?;
    if !moment.is_allowed(mode) {
        return Err(if number == 0 { Flaw::OutOfRange } else { Flaw::Malformed });
    }
    let moment = round_up(moment, fraction, mode)?;
    Ok(Reading { flaw, ..Reading::exact(moment, has_time, fraction.precision) })
}

fn assemble([year, rest @ ..]: [u32; 6], fraction: Fraction) -> Option<DateTime> {
    let [month, day, hour, minute, second] = rest.map(|field| field.min(u8::MAX.into()) as u8);
    DateTime::new(year.try_into().ok()?, month, day, hour, minute, second, fraction.microsecond)
}

fn round_up(moment: DateTime, fraction: Fraction, mode: SqlMode) -> Result<DateTime, Flaw> {
    if !fraction.rounds_up || mode.contains(SqlMode::TIME_TRUNCATE_FRACTIONAL) {
        return Ok(moment);
    }
    moment.add_to_fraction(1).ok_or(Flaw::OutOfRange)
}
