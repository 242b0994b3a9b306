//! Week numbers, under each of the eight modes of WEEK().

use sinter_types::DateTime;

#[derive(Clone, Copy)]
pub(super) struct WeekRule {
    pub starts_on_monday: bool,
    /// The days before week 1 are in the last week of the year before, and not in week 0.
    pub spans_years: bool,
    /// Week 1 is the first with four days in the year, and not the first whole one.
    pub needs_four_days: bool,
}

impl WeekRule {
    pub fn from_mode(mode: i128) -> Self {
        let starts_on_monday = mode & 1 != 0;
        Self {
            starts_on_monday,
            spans_years: mode & 2 != 0,
            needs_four_days: starts_on_monday != (mode & 4 != 0),
        }
    }

    /// The day number on which week 1 of `year` starts.
    pub fn first_day(self, year: i64) -> i64 {
        let past_years = (year - 1).max(0);
        let new_year = year * 365 + past_years / 4 - past_years / 100 + past_years / 400 + 1;
        let days_into_week = (new_year + if self.starts_on_monday { 5 } else { 6 }).rem_euclid(7);
        let counts = days_into_week <= if self.needs_four_days { 3 } else { 0 };
        new_year - days_into_week + if counts { 0 } else { 7 }
    }

    /// The year that the week of `date` belongs to, and its number.
    pub fn year_and_week(self, date: DateTime) -> (i64, i64) {
        let (day, mut year) = (date.day_number(), i64::from(date.year()));
        if self.spans_years && day < self.first_day(year) {
            year -= 1;
        } else if self.spans_years && day >= self.first_day(year + 1) {
            year += 1;
        }
        (year, (day - self.first_day(year)).div_euclid(7) + 1)
    }
}
