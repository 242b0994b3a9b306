//! Dates in any order, with months by number or by English name, and their times and offsets.

use sinter_types::{DateTime, Time};

use super::Readings;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] =
    ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
/// As in MySQL, a year of two digits is from 1970 to 2069.
const FIRST_SHORT_YEAR: u16 = 70;
const MAX_BYTES: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub struct Moment {
    pub local: DateTime,
    pub has_time: bool,
    /// It has more digits than `local` holds.
    pub is_finer: bool,
    /// Minutes ahead of UTC.
    pub offset: Option<i32>,
}

#[derive(Clone, Copy, Default)]
pub struct Clock {
    pub time: Time,
    pub is_finer: bool,
    offset: Option<i32>,
}

/// Whether it starts as in ISO 8601, which has one meaning.
pub fn is_plain(text: &str) -> bool {
    let shape = text.bytes().take(10).map(|byte| if byte.is_ascii_digit() { b'0' } else { byte });
    shape.eq(*b"0000-00-00")
}

/// By day, month and year; by month, day and year; and by year, month and day.
pub fn read(text: &str) -> Readings<Moment, 3> {
    let Some((words, clock)) = split(text) else { return Readings([None; 3]) };
    let moment = |[year, month, day]: [usize; 3]| {
        let date = date(words[year], words[month], words[day])?;
        let Clock { time, is_finer, offset } = clock.unwrap_or_default();
        Some(Moment { local: date.with_time(time)?, has_time: clock.is_some(), is_finer, offset })
    };
    let [dmy, mdy, ymd] = [[2, 1, 0], [2, 0, 1], [0, 1, 2]];
    // These mean the same in every country.
    if words[0].len() == 4 && month_named(words[0]).is_none() {
        Readings([moment(ymd); 3])
    } else if month_named(words[0]).is_some() {
        Readings([moment(mdy); 3])
    } else if month_named(words[1]).is_some() {
        Readings([moment(dmy); 3])
    } else {
        Readings([dmy, mdy, ymd].map(moment))
    }
}

/// `H:MM`, with any of seconds, a fraction, AM or PM, and an offset.
pub fn read_clock(text: &str) -> Option<Clock> {
    let end =
        text.find(|it: char| !it.is_ascii_digit() && !":.,".contains(it)).unwrap_or(text.len());
    let (digits, fraction) = text[..end].split_once(['.', ',']).unwrap_or((&text[..end], ""));
    let mut parts =
        digits.split(':').map(|part| part.parse::<i64>().ok().filter(|_| part.len() <= 2));
    let (mut hour, minute, second) =
        (parts.next()??, parts.next()??, parts.next().unwrap_or(Some(0))?);
    let mut rest = text[end..].trim_start();
    if let Some((half, later)) = rest.split_at_checked(2)
        && let Some(is_pm) = ["am", "pm"].iter().position(|it| it.eq_ignore_ascii_case(half))
    {
        hour = Some(hour).filter(|hour| (1..=12).contains(hour))? % 12 + 12 * is_pm as i64;
        rest = later.trim_start();
    }
    let is_valid = hour < 24 && minute < 60 && second < 60 && parts.next().is_none();
    if !is_valid || !fraction.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let padded = fraction.bytes().chain(std::iter::repeat(b'0')).take(6);
    let seconds = (hour * 60 + minute) * 60 + second;
    let time = Time::from_microseconds(
        padded.fold(seconds, |it, digit| it * 10 + i64::from(digit - b'0')),
    )?;
    let is_finer = fraction.bytes().skip(6).any(|digit| digit != b'0');
    Some(Clock { time, is_finer, offset: if rest.is_empty() { None } else { Some(offset(rest)?) } })
}

impl Clock {
    pub fn is_local(&self) -> bool {
        self.offset.is_none()
    }
}

/// The three words of the date, and the time if there is one.
fn split(text: &str) -> Option<([&str; 3], Option<Clock>)> {
    let colon = text.bytes().take(MAX_BYTES).position(|byte| byte == b':');
    let end = colon
        .map_or(text.len(), |at| text[..at].trim_end_matches(|it: char| it.is_ascii_digit()).len());
    let (date, time) = text.split_at(end);
    let clock = if time.is_empty() { None } else { Some(read_clock(time)?) };
    let date = date.strip_suffix('T').filter(|_| clock.is_some()).unwrap_or(date);
    if date.len() > MAX_BYTES {
        return None;
    } else if date.trim_end().len() == 8 && date.trim_end().bytes().all(|it| it.is_ascii_digit()) {
        return Some(([&date[..4], &date[4..6], &date[6..8]], clock));
    }
    let is_filler = |word: &str| {
        word.is_empty()
            || (!word.starts_with(|it: char| it.is_ascii_digit())
                && (["at", "of"].contains(&word)
                    || WEEKDAYS.iter().any(|day| abbreviates(word, day))))
    };
    let mut words =
        date.split([' ', '-', '/', '.', ',', '年', '月', '日']).filter(|it| !is_filler(it));
    let three = [words.next()?, words.next()?, words.next()?];
    words.next().is_none().then_some((three, clock))
}

fn abbreviates(word: &str, name: &str) -> bool {
    word.len() >= 3 && name.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
}

fn month_named(word: &str) -> Option<u8> {
    let is_word = word.starts_with(|it: char| it.is_ascii_alphabetic());
    is_word
        .then(|| MONTHS.iter().position(|it| abbreviates(word, it)))?
        .map(|place| place as u8 + 1)
}

fn date(year: &str, month: &str, day: &str) -> Option<DateTime> {
    let short =
        |word: &str| word.parse::<u8>().ok().filter(|_| word.len() <= 2 && !word.starts_with('+'));
    let year = match (year.len(), year.parse::<u16>().ok()?) {
        (4, year) => year,
        (2, year) => year + if year < FIRST_SHORT_YEAR { 2000 } else { 1900 },
        _ => return None,
    };
    let day = ["st", "nd", "rd", "th"].iter().find_map(|it| day.strip_suffix(it)).unwrap_or(day);
    let date = DateTime::from_date(year, short(month).or_else(|| month_named(month))?, short(day)?);
    date.filter(|date| date.is_real_day())
}

fn offset(text: &str) -> Option<i32> {
    let rest = ["UTC", "GMT", "Z", "z"].iter().find_map(|it| text.strip_prefix(it)).unwrap_or(text);
    let Some(digits) = rest.strip_prefix(['+', '-']) else { return rest.is_empty().then_some(0) };
    let (hours, minutes) =
        digits.split_once(':').or(digits.split_at_checked(2)).unwrap_or((digits, ""));
    let (hours, minutes): (u8, u8) =
        (hours.parse().ok()?, if minutes.is_empty() { 0 } else { minutes.parse().ok()? });
    let total =
        (hours <= 14 && minutes < 60).then(|| i32::from(hours) * 60 + i32::from(minutes))?;
    Some(if rest.starts_with('-') { -total } else { total })
}
