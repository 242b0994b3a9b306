//! Taking dates and times apart, and putting them together.

use sinter_types::{DataType, DateTime, MICROSECONDS_PER_SECOND, Result, Time, Value, full_year};

use super::format::{MONTHS, WEEKDAYS};
use super::week::WeekRule;
use super::{clamped_time, date, microseconds, time};
use crate::conversion::quoted;
use crate::errors;
use crate::expr::only;
use crate::functions::Takes::{self, Decimal, Int, PartialDate, RealDate};
use crate::functions::{Call, Function, Signature, integer, narrow, text};

/// The day number of 10000-01-01.
const END_OF_CALENDAR: i128 = 3_652_425;

pub(in crate::functions) static FUNCTIONS: &[Function] = &[
    Function::rewritten("date", 1..=1, |arguments, _| Ok(only(arguments)?.cast_to(DataType::Date))),
    Function::rewritten("time", 1..=1, |arguments, _| {
        let value = only(arguments)?;
        let precision = value.time_precision();
        Ok(value.cast_to(DataType::Time { precision }))
    }),
    Function::new(
        "year",
        1..=1,
        &[PartialDate],
        |_| Ok(DataType::Year),
        |call| of_date(call, DateTime::year),
    )
    .nullable(),
    Function::new("quarter", 1..=1, &[PartialDate], narrow::<2>, |call| {
        of_date(call, |date| date.month().div_ceil(3))
    })
    .nullable(),
    Function::new("month", 1..=1, &[PartialDate], narrow::<3>, |call| {
        of_date(call, DateTime::month)
    })
    .nullable(),
    Function::new("day", 1..=1, &[PartialDate], narrow::<3>, |call| of_date(call, DateTime::day))
        .nullable(),
    Function::new("dayofyear", 1..=1, &[RealDate], narrow::<4>, |call| {
        of_date(call, DateTime::day_of_year)
    }),
    Function::new("weekday", 1..=1, &[RealDate], narrow::<2>, |call| {
        of_date(call, DateTime::weekday)
    }),
    Function::new("dayofweek", 1..=1, &[RealDate], narrow::<2>, |call| {
        of_date(call, |date| (date.weekday() + 1) % 7 + 1)
    }),
    Function::new("week", 1..=2, &[RealDate, Int], narrow::<3>, |call| {
        week(call, call.int_or(1, 0))
    })
    .sees_nulls()
    .nullable(),
    Function::new("weekofyear", 1..=1, &[RealDate], narrow::<3>, |call| week(call, 3)),
    Function::new("yearweek", 1..=2, &[RealDate, Int], narrow::<7>, year_week)
        .sees_nulls()
        .nullable(),
    Function::new("monthname", 1..=1, &[PartialDate], text::<9>, month_name).wide().nullable(),
    Function::new("dayname", 1..=1, &[RealDate], text::<9>, day_name).wide(),
    Function::new("hour", 1..=1, &[Takes::Time], narrow::<4>, |call| of_time(call, Time::hour))
        .nullable(),
    Function::new("minute", 1..=1, &[Takes::Time], narrow::<3>, |call| of_time(call, Time::minute))
        .nullable(),
    Function::new("second", 1..=1, &[Takes::Time], narrow::<3>, |call| of_time(call, Time::second))
        .nullable(),
    Function::new("microsecond", 1..=1, &[Takes::Time], integer, |call| {
        of_time(call, Time::microsecond)
    })
    .nullable(),
    Function::new("to_days", 1..=1, &[RealDate], narrow::<8>, |call| {
        of_date(call, DateTime::day_number)
    }),
    Function::new("to_seconds", 1..=1, &[RealDate], integer, |call| {
        of_date(call, |date| date.total_microseconds() / MICROSECONDS_PER_SECOND)
    }),
    Function::new("time_to_sec", 1..=1, &[Takes::Time], narrow::<10>, |call| {
        of_time(call, |time| time.total_microseconds() / MICROSECONDS_PER_SECOND)
    })
    .nullable(),
    Function::new("last_day", 1..=1, &[PartialDate], date, last_day).nullable(),
    Function::new("from_days", 1..=1, &[Int], date, from_days).nullable(),
    Function::new("makedate", 2..=2, &[Int], date, make_date).nullable(),
    Function::new("maketime", 3..=3, &[Int, Int, Decimal], made_time_type, make_time).nullable(),
    Function::new("sec_to_time", 1..=1, &[Decimal], time, seconds_to_time).nullable(),
];

fn of_date<Field: Into<i128>>(call: &Call, field: fn(DateTime) -> Field) -> Result<Value> {
    Ok(Value::Int(field(call.datetime(0)?).into()))
}

fn of_time<Field: Into<i128>>(call: &Call, field: fn(Time) -> Field) -> Result<Value> {
    Ok(Value::Int(field(call.time(0)?).into()))
}

fn week(call: &Call, mode: i128) -> Result<Value> {
    let Value::DateTime(date) = call.value(0) else { return Ok(Value::Null) };
    Ok(WeekRule::from_mode(mode).year_and_week(*date).1.into())
}

fn year_week(call: &Call) -> Result<Value> {
    let Value::DateTime(date) = call.value(0) else { return Ok(Value::Null) };
    let rule = WeekRule { spans_years: true, ..WeekRule::from_mode(call.int_or(1, 0)) };
    let (year, week) = rule.year_and_week(*date);
    Ok((year * 100 + week).into())
}

fn month_name(call: &Call) -> Result<Value> {
    let month = usize::from(call.datetime(0)?.month());
    Ok(month.checked_sub(1).and_then(|index| MONTHS.get(index)).copied().into())
}

fn day_name(call: &Call) -> Result<Value> {
    Ok(WEEKDAYS.get(usize::from(call.datetime(0)?.weekday())).copied().into())
}

fn last_day(call: &Call) -> Result<Value> {
    let date = call.datetime(0)?;
    let (year, month) = (date.year(), date.month());
    if month == 0 {
        return call.reject(errors::incorrect_value("datetime", format_args!("{date:#}")));
    }
    Ok(DateTime::from_date(year, month, DateTime::days_in_month(year, month)).into())
}

/// The year after the calendar's end is an overflow; other days outside it are the zero date.
fn from_days(call: &Call) -> Result<Value> {
    let day = call.int(0)?;
    if (END_OF_CALENDAR..END_OF_CALENDAR + 75).contains(&day) {
        return call.reject(errors::temporal_overflow("from_days"));
    }
    Ok(DateTime::from_day_number(day as i64).unwrap_or(DateTime::ZERO).into())
}

fn make_date(call: &Call) -> Result<Value> {
    let (year, day) = (full_year(call.int(0)?), call.int(1)?);
    let new_year = u16::try_from(year).ok().and_then(|year| DateTime::from_date(year, 1, 1));
    let new_year = new_year.filter(|_| (1..END_OF_CALENDAR).contains(&day));
    Ok(new_year
        .and_then(|first| DateTime::from_day_number(first.day_number() + day as i64 - 1))
        .into())
}

fn made_time_type(signature: &mut Signature) -> Result<DataType> {
    Ok(DataType::Time { precision: signature.precisions.last().copied().unwrap_or(0) })
}

fn make_time(call: &Call) -> Result<Value> {
    let (hour, minute, seconds) = (call.int(0)?, call.int(1)?, call.decimal(2)?);
    if !(0..60).contains(&minute) || seconds.is_negative() || seconds.compare(&60.into()).is_ge() {
        return Ok(Value::Null);
    }
    let minutes = hour.abs().min(1 << 30) as i64 * 60 + minute as i64;
    let total =
        minutes * 60 * MICROSECONDS_PER_SECOND + microseconds(seconds, call.context.sql_mode);
    let time = clamped_time(if hour < 0 { -total } else { total }, call.context)?;
    Ok(time.round(call.data_type.scale()).into())
}

fn seconds_to_time(call: &Call) -> Result<Value> {
    let total = microseconds(call.decimal(0)?, call.context.sql_mode);
    if Time::from_microseconds(total).is_none() {
        call.context.complain(errors::truncated_value("time", quoted(call.value(0))))?;
    }
    Ok(Time::saturating_from_microseconds(total).round(call.data_type.scale()).into())
}
