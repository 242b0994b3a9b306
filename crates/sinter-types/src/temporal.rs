//! Dates, times and time zones.

mod cursor;
pub(crate) mod date_parse;
mod date_time;
mod errors;
mod reading;
#[cfg(test)]
mod tests;
mod time;
pub(crate) mod time_parse;
mod time_zone;

pub(crate) use cursor::Fraction;
pub use date_time::DateTime;
pub(crate) use reading::Whole;
pub use reading::{Flaw, Reading};
pub use time::Time;
pub use time_zone::TimeZone;

use std::fmt;

use crate::limits::MAX_TIME_PRECISION;

pub const MICROSECONDS_PER_SECOND: i64 = 1_000_000;
pub const MICROSECONDS_PER_DAY: i64 = 86_400 * MICROSECONDS_PER_SECOND;

/// A year of two digits is in 1970 to 2069. Any other stays as it is.
pub fn full_year(year: i128) -> i128 {
    match year {
        0..70 => year + 2000,
        70..100 => year + 1900,
        _ => year,
    }
}

/// The microseconds in one unit of the last digit that `precision` keeps.
fn fraction_unit(precision: u8) -> u32 {
    10_u32.pow(MAX_TIME_PRECISION.saturating_sub(precision).into())
}

/// Writes as many decimals as the formatter's precision asks for, or else six unless all are zero.
fn write_fraction(f: &mut fmt::Formatter<'_>, microsecond: u32) -> fmt::Result {
    let most = usize::from(MAX_TIME_PRECISION);
    match f.precision().unwrap_or(if microsecond == 0 { 0 } else { most }).min(most) {
        0 => Ok(()),
        digits => write!(f, ".{:0digits$}", microsecond / fraction_unit(digits as u8)),
    }
}
