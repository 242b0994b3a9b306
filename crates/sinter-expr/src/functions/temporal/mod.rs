//! Date and time functions.
//!
//! A date that a function receives is in the session's zone. It may have a zero month or day only
//! if the function takes a `PartialDate`, or a `DateTime` under a mode that allows it.

pub(super) mod arithmetic;
pub(super) mod clock;
pub(super) mod fields;
pub(super) mod format;
pub(crate) mod interval;
pub(super) mod parse;
mod week;

use sinter_types::{
    Context, DataType, DateTime, Decimal, MICROSECONDS_PER_SECOND, Result, Rounding, SqlMode, Time,
    Value, convert,
};

use super::{Call, Function, Signature};
use crate::conversion::quoted;
use crate::typing::{DATETIME, TIME};
use crate::{Expr, ExprKind, errors};

static PARTIAL_DATE: Function = Function::operator("partial_date", read_partial_date).nullable();
static REAL_DATE: Function = Function::operator("real_date", |call| {
    Ok(real_date(call.value(0), call.argument_type(0), call.context)?.into())
})
.nullable();

pub(super) fn into_partial_date(argument: Expr) -> Expr {
    if argument.data_type.is_temporal() || argument.folded(&DATETIME).is_some() {
        return argument.converted_to(&DATETIME);
    }
    PARTIAL_DATE.applied_to(vec![argument], DATETIME)
}

pub(super) fn into_real_date(argument: Expr) -> Expr {
    match argument.folded(&DATETIME) {
        Some(Value::DateTime(date)) if date.is_real_day() => {
            Expr { nullable: true, ..Expr::literal(date.into(), DATETIME) }
        }
        _ => REAL_DATE.applied_to(vec![argument], DATETIME),
    }
}

fn read_partial_date(call: &Call) -> Result<Value> {
    let (value, from) = (call.value(0), call.argument_type(0));
    let mut mode = call.context.sql_mode - SqlMode::NO_ZERO_IN_DATE;
    if from.is_numeric() {
        mode -= SqlMode::NO_ZERO_DATE;
    }
    match DateTime::read(value, from, mode, call.context) {
        Ok(reading) if reading.value.has_zero_month_or_day() => Ok(reading.value.into()),
        _ => convert(value, from, &DATETIME, call.context),
    }
}

fn real_date(value: &Value, from: &DataType, context: &Context) -> Result<Option<DateTime>> {
    match convert(value, from, &DATETIME, context)? {
        Value::DateTime(date) if !date.has_zero_month_or_day() => Ok(Some(date)),
        Value::DateTime(_) if !from.is_temporal() => {
            context.complain(errors::incorrect_value("datetime", quoted(value))).map(|()| None)
        }
        _ => Ok(None),
    }
}

/// Whether it computes a date or a time from a string, and so gives it as a string.
pub(crate) fn is_written_out(expr: &Expr) -> bool {
    let ExprKind::Call(call) = &expr.kind else { return false };
    expr.data_type.is_string()
        && ["date_add", "date_sub", "addtime", "subtime"].contains(&call.name())
}

/// Such a string counts as its digits, as a date does: '2024-02-29' is 20240229.
pub(crate) fn as_number(written_out: Expr) -> Expr {
    static DIGITS: Function = Function::operator("digits", |call| {
        let text = call.text(0)?;
        let magnitude = text.replace(['-', ':', ' '], "").parse::<f64>().unwrap_or_default();
        Ok(if text.starts_with('-') { -magnitude } else { magnitude }.into())
    });
    DIGITS.applied_to(vec![written_out], DataType::DOUBLE)
}

/// An argument of a function that treats dates and times differently, read as whichever it is.
enum Moment {
    Date(DateTime),
    Time(Time),
}

impl Moment {
    fn of(call: &Call, position: usize) -> Result<Option<Self>> {
        let (value, from) = (call.value(position), call.argument_type(position));
        let has_date = from.has_date()
            || Time::read(value, from, call.context).is_ok_and(|reading| reading.has_both_parts);
        Ok(match convert(value, from, if has_date { &DATETIME } else { &TIME }, call.context)? {
            Value::DateTime(date) => Some(Self::Date(date)),
            Value::Time(time) => Some(Self::Time(time)),
            _ => None,
        })
    }
}

/// The finest precision among the arguments.
fn precision(signature: &Signature) -> u8 {
    signature.precisions.iter().copied().max().unwrap_or(0)
}

fn date(_: &mut Signature) -> Result<DataType> {
    Ok(DataType::Date)
}

fn time(signature: &mut Signature) -> Result<DataType> {
    Ok(DataType::Time { precision: precision(signature) })
}

/// As precise as the first argument.
fn datetime(signature: &mut Signature) -> Result<DataType> {
    Ok(DataType::DateTime { precision: signature.precisions.first().copied().unwrap_or(0) })
}

/// Seconds in microseconds, saturating far outside the calendar.
fn microseconds(seconds: &Decimal, mode: SqlMode) -> i64 {
    const LIMIT: i128 = i64::MAX as i128 / 2;
    let truncates = mode.contains(SqlMode::TIME_TRUNCATE_FRACTIONAL);
    let rounding = if truncates { Rounding::TowardZero } else { Rounding::HalfAwayFromZero };
    let scaled = seconds.checked_mul(&i128::from(MICROSECONDS_PER_SECOND).into());
    scaled.as_ref().unwrap_or(seconds).to_integer(rounding).clamp(-LIMIT, LIMIT) as i64
}

/// The nearest TIME to a duration, with a complaint if that is not the duration itself.
fn clamped_time(total: i64, context: &Context) -> Result<Time> {
    if Time::from_microseconds(total).is_none() {
        let (sign, seconds) =
            (if total < 0 { "-" } else { "" }, total.abs() / MICROSECONDS_PER_SECOND);
        let text = format!("{sign}{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
        context.complain(errors::truncated_value("time", text))?;
    }
    Ok(Time::saturating_from_microseconds(total))
}
