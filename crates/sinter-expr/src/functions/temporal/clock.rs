//! The current time, Unix time and time zones.

use std::ops::RangeInclusive;

use sinter_types::errors::wrong_arguments;
use sinter_types::{
    DataType, DateTime, Decimal, MICROSECONDS_PER_SECOND, Result, TimeZone, Value, convert,
};

use super::{date, datetime, microseconds};
use crate::functions::Takes::{self, Any, RealDate, Text};
use crate::functions::{self, Call, Function, Signature, integer};
use crate::typing::{DATETIME, INTEGER, decimal_type};
use crate::{Expr, Settings, cast};

/// Unix time in microseconds, up to the start of 3001-01-19.
const UNIX_RANGE: RangeInclusive<i64> = 0..=32_536_771_200 * MICROSECONDS_PER_SECOND - 1;

pub(in crate::functions) static FUNCTIONS: &[Function] = &[
    Function::new("now", 0..=1, &[Any], datetime_of_precision, |call| shown(call, local(call)))
        .per_statement(),
    Function::new("curdate", 0..=0, &[], date, |call| shown(call, local(call))).per_statement(),
    Function::new("curtime", 0..=1, &[Any], time_of_precision, |call| shown(call, local(call)))
        .per_statement(),
    Function::new("utc_timestamp", 0..=1, &[Any], datetime_of_precision, utc).per_statement(),
    Function::new("utc_date", 0..=0, &[], date, utc).per_statement(),
    Function::new("utc_time", 0..=1, &[Any], time_of_precision, utc).per_statement(),
    Function::new("sysdate", 0..=1, &[Any], datetime_of_precision, system_clock).volatile(),
    Function::rewritten("unix_timestamp", 0..=1, |arguments, settings| {
        if arguments.is_empty() { &UNIX_NOW } else { &TO_UNIX }.bind(arguments, settings)
    }),
    Function::rewritten("from_unixtime", 1..=2, from_unix_formatted),
    Function::new("convert_tz", 3..=3, &[RealDate, Text], datetime, convert_zone).nullable(),
];

static UNIX_NOW: Function = Function::new("unix_timestamp", 0..=0, &[], integer, |call| {
    Ok((call.context.now.unix_microseconds() / MICROSECONDS_PER_SECOND).into())
})
.per_statement();
static TO_UNIX: Function = Function::new("unix_timestamp", 1..=1, &[Any], unix_type, to_unix);
static FROM_UNIX: Function =
    Function::new("from_unixtime", 1..=1, &[Takes::Decimal], datetime, from_unix).nullable();

fn requested_precision(signature: &Signature) -> Result<u8> {
    match (signature.arguments.is_empty(), signature.literal(0)) {
        (true, _) => Ok(0),
        (_, Some(Value::Int(digits))) => cast::time_precision(*digits, signature.name),
        _ => Err(wrong_arguments(signature.name)),
    }
}

fn datetime_of_precision(signature: &mut Signature) -> Result<DataType> {
    Ok(DataType::DateTime { precision: requested_precision(signature)? })
}

fn time_of_precision(signature: &mut Signature) -> Result<DataType> {
    Ok(DataType::Time { precision: requested_precision(signature)? })
}

fn local(call: &Call) -> DateTime {
    call.context.time_zone.to_local(call.context.now)
}

fn utc(call: &Call) -> Result<Value> {
    shown(call, call.context.now)
}

fn system_clock(call: &Call) -> Result<Value> {
    shown(call, call.context.time_zone.to_local(DateTime::now_utc()))
}

/// The part of `moment` that the result's type shows. A clock never rounds up.
fn shown(call: &Call, moment: DateTime) -> Result<Value> {
    let moment = moment.truncate(call.data_type.scale());
    Ok(match call.data_type {
        DataType::Date => moment.date().into(),
        DataType::Time { .. } => moment.time().into(),
        _ => moment.into(),
    })
}

fn unix_type(signature: &mut Signature) -> Result<DataType> {
    let precision = super::precision(signature);
    if signature.argument(0)?.folded(&DATETIME).is_some() {
        signature.convert(0, Takes::DateTime);
    }
    Ok(if precision == 0 { INTEGER } else { decimal_type(11, precision.into()) })
}

/// 0 for what is no date, or is outside Unix time.
fn to_unix(call: &Call) -> Result<Value> {
    let utc = DataType::Timestamp { precision: DATETIME.scale() };
    let total = match convert(call.value(0), call.argument_type(0), &utc, call.context)? {
        Value::DateTime(utc) if !utc.has_zero_month_or_day() => utc.unix_microseconds(),
        _ => 0,
    };
    let total =
        if (MICROSECONDS_PER_SECOND..=*UNIX_RANGE.end()).contains(&total) { total } else { 0 };
    Ok(match call.data_type.scale() {
        0 => (total / MICROSECONDS_PER_SECOND).into(),
        _ if total % MICROSECONDS_PER_SECOND == 0 => {
            Decimal::from(i128::from(total / MICROSECONDS_PER_SECOND)).into()
        }
        _ => Decimal::new(total.into(), DATETIME.scale()).into(),
    })
}

fn from_unix_formatted(mut arguments: Vec<Expr>, settings: &Settings) -> Result<Expr> {
    let format = arguments.split_off(1).pop();
    let moment = FROM_UNIX.bind(arguments, settings)?;
    match format {
        Some(format) => functions::bind("date_format", vec![moment, format], settings),
        None => Ok(moment),
    }
}

fn from_unix(call: &Call) -> Result<Value> {
    let seconds = call.decimal(0)?;
    let total = microseconds(seconds, call.context.sql_mode);
    let is_in_range = UNIX_RANGE.contains(&total) && !seconds.is_negative();
    let utc = DateTime::from_unix_microseconds(total).filter(|_| is_in_range);
    let utc = utc.and_then(|utc| utc.round(call.data_type.scale()));
    Ok(utc.map(|utc| call.context.time_zone.to_local(utc)).into())
}

/// A moment outside Unix time stays as it is.
fn convert_zone(call: &Call) -> Result<Value> {
    let (Ok(from), Ok(to)) = (TimeZone::parse(call.text(1)?), TimeZone::parse(call.text(2)?))
    else {
        return Ok(Value::Null);
    };
    let moment = call.datetime(0)?;
    let utc = from.to_utc(moment);
    let converts = UNIX_RANGE.contains(&utc.unix_microseconds())
        && utc.unix_microseconds() >= MICROSECONDS_PER_SECOND;
    Ok(if converts { to.to_local(utc) } else { moment }.into())
}
