//! The syntax that names a unit: `+ INTERVAL`, EXTRACT and TIMESTAMPDIFF.

use std::ops::RangeInclusive;

use sinter_sql::ast::IntervalUnit;
use sinter_types::limits::MAX_TIME_PRECISION;
use sinter_types::{
    Collation, Context, DataType, DateTime, MICROSECONDS_PER_DAY, MICROSECONDS_PER_SECOND, Result,
    SqlMode, Time, Value,
};

use super::arithmetic::date_or_time_string;
use super::week::WeekRule;
use super::{Moment, into_partial_date, into_real_date, microseconds, real_date};
use crate::functions::{Call, Function};
use crate::typing::{DATETIME, INTEGER, Numeric, bigint};
use crate::{Coercibility, Expr, Settings, errors};

const YEAR: usize = 0;
const MONTH: usize = 1;
const DAY: usize = 2;
const HOUR: usize = 3;
const MINUTE: usize = 4;
const SECOND: usize = 5;
const MICROSECOND: usize = 6;

/// The size of each field: in months for the first two, and in microseconds for the rest.
const SIZES: [i64; 7] = [
    12,
    1,
    MICROSECONDS_PER_DAY,
    3600 * MICROSECONDS_PER_SECOND,
    60 * MICROSECONDS_PER_SECOND,
    MICROSECONDS_PER_SECOND,
    1,
];

/// A run of fields, such as DAY to SECOND.
#[derive(Clone, Copy)]
struct Unit {
    first: usize,
    last: usize,
    /// 7 days for WEEK, 3 months for QUARTER, and otherwise 1.
    multiple: i64,
}

impl Unit {
    fn new(unit: IntervalUnit) -> Self {
        use IntervalUnit::*;
        let (first, last, multiple) = match unit {
            Year => (YEAR, YEAR, 1),
            Quarter => (MONTH, MONTH, 3),
            Month => (MONTH, MONTH, 1),
            Week => (DAY, DAY, 7),
            Day => (DAY, DAY, 1),
            Hour => (HOUR, HOUR, 1),
            Minute => (MINUTE, MINUTE, 1),
            Second => (SECOND, SECOND, 1),
            Microsecond => (MICROSECOND, MICROSECOND, 1),
            YearMonth => (YEAR, MONTH, 1),
            DayHour => (DAY, HOUR, 1),
            DayMinute => (DAY, MINUTE, 1),
            DaySecond => (DAY, SECOND, 1),
            DayMicrosecond => (DAY, MICROSECOND, 1),
            HourMinute => (HOUR, MINUTE, 1),
            HourSecond => (HOUR, SECOND, 1),
            HourMicrosecond => (HOUR, MICROSECOND, 1),
            MinuteSecond => (MINUTE, SECOND, 1),
            MinuteMicrosecond => (MINUTE, MICROSECOND, 1),
            SecondMicrosecond => (SECOND, MICROSECOND, 1),
        };
        Self { first, last, multiple }
    }

    /// The unit travels as the last three arguments, so that it counts when calls are compared.
    fn call(
        self,
        function: &'static Function,
        mut arguments: Vec<Expr>,
        data_type: DataType,
    ) -> Expr {
        let parts = [self.first as i64, self.last as i64, self.multiple];
        arguments.extend(parts.map(|part| Expr::literal(part.into(), INTEGER)));
        function.applied_to(arguments, data_type)
    }

    fn of(call: &Call) -> Result<Self> {
        let start = call.values.len().saturating_sub(3);
        let (first, last) = (call.int(start)? as usize, call.int(start + 1)? as usize);
        Ok(Self { first, last, multiple: call.int(start + 2)? as i64 })
    }

    fn fields(self) -> RangeInclusive<usize> {
        self.first..=self.last
    }

    fn counts_months(self) -> bool {
        self.last <= MONTH
    }

    fn size(self) -> i64 {
        SIZES[self.last] * self.multiple
    }
}

static ADD: Function = Function::operator("date_add", |call| add(call, 1)).nullable();
static SUBTRACT: Function = Function::operator("date_sub", |call| add(call, -1)).nullable();
static EXTRACT: Function = Function::operator("extract", extract_fields).nullable();
static DIFFERENCE: Function = Function::operator("timestampdiff", count_units);

pub(crate) fn bind_addition(
    operand: Expr,
    amount: Expr,
    unit: IntervalUnit,
    subtract: bool,
    settings: &Settings,
) -> Expr {
    let unit = Unit::new(unit);
    let added_precision = match (unit.first, unit.last) {
        (_, MICROSECOND) => MAX_TIME_PRECISION,
        (SECOND, _) => amount.scale().min(MAX_TIME_PRECISION.into()) as u8,
        _ => 0,
    };
    let precision = operand.data_type.scale().max(added_precision);
    let data_type = match operand.data_type {
        DataType::Date if unit.last <= DAY => DataType::Date,
        DataType::Time { .. } if unit.first > DAY || unit.last == MICROSECOND => {
            DataType::Time { precision }
        }
        ref temporal if temporal.is_temporal() => DataType::DateTime { precision },
        _ => date_or_time_string(settings),
    };
    let amount = match unit.first {
        _ if unit.first != unit.last => amount.into_string(Collation::Binary),
        SECOND => amount.into_numeric(Numeric::Decimal),
        _ => amount.into_numeric(Numeric::Int),
    };
    let function = if subtract { &SUBTRACT } else { &ADD };
    unit.call(function, vec![parsed_if_literal(operand, settings), amount], data_type)
        .with_coercibility(Coercibility::Coercible)
}

/// Spares every row the reading of a literal date.
fn parsed_if_literal(operand: Expr, settings: &Settings) -> Expr {
    let Some(date) = operand.folded(&DATETIME).filter(|_| !operand.data_type.is_temporal()) else {
        return operand;
    };
    let has_time = operand
        .as_literal()
        .is_some_and(|value| has_time(value, &operand.data_type, settings.context));
    Expr::literal(date, if has_time { DATETIME } else { DataType::Date })
}

fn has_time(value: &Value, from: &DataType, context: &Context) -> bool {
    DateTime::read(value, from, context.sql_mode, context).is_ok_and(|date| date.has_both_parts)
}

fn add(call: &Call, sign: i64) -> Result<Value> {
    let (unit, operand, from) = (Unit::of(call)?, call.value(0), call.argument_type(0));
    let start = match (operand, call.data_type) {
        (Value::Time(time), DataType::Time { .. }) => Moment::Time(*time),
        _ => match real_date(operand, from, call.context)? {
            Some(date) => Moment::Date(date),
            None => return Ok(Value::Null),
        },
    };
    let Some(amount) = amount(call, unit) else {
        return call.reject(errors::temporal_overflow("date_add_interval"));
    };
    let amount = amount.saturating_mul(sign);
    let date = match start {
        Moment::Date(date) => date,
        Moment::Time(time) => {
            return match Time::from_microseconds(time.total_microseconds().saturating_add(amount)) {
                Some(sum) => Ok(sum.round(call.data_type.scale()).into()),
                None => call.reject(errors::temporal_overflow("time")),
            };
        }
    };
    let sum =
        if unit.counts_months() { date.add_months(amount) } else { add_duration(date, amount) };
    match sum {
        None => call.reject(errors::temporal_overflow("datetime")),
        Some(sum) if !call.data_type.is_string() => Ok(sum.truncate(call.data_type.scale()).into()),
        Some(sum) if unit.last > DAY || has_time(operand, from, call.context) => {
            Ok(sum.to_string().into())
        }
        Some(sum) => Ok(format!("{sum:#}").into()),
    }
}

/// MySQL gives the zero date for any day of year 0.
fn add_duration(date: DateTime, duration: i64) -> Option<DateTime> {
    let total = date.total_microseconds().checked_add(duration).filter(|total| *total >= 0)?;
    if total >= 366 * MICROSECONDS_PER_DAY {
        return DateTime::from_total_microseconds(total);
    }
    DateTime::ZERO.with_time(Time::from_microseconds(total % MICROSECONDS_PER_DAY)?)
}

/// In months or in microseconds, saturating. `None` if it has more fields than the unit.
fn amount(call: &Call, unit: Unit) -> Option<i64> {
    match call.value(1) {
        Value::Int(count) => Some(
            ((*count).clamp(i64::MIN.into(), i64::MAX.into()) as i64).saturating_mul(unit.size()),
        ),
        Value::Decimal(seconds) => Some(microseconds(seconds, SqlMode::TIME_TRUNCATE_FRACTIONAL)),
        other => written_amount(other.as_bytes()?, unit),
    }
}

/// Numbers between any separators. If some are missing, they are the leading ones.
fn written_amount(text: &[u8], unit: Unit) -> Option<i64> {
    let mut numbers = text.split(|byte| !byte.is_ascii_digit()).filter(|digits| !digits.is_empty());
    let mut total = 0_i64;
    for (field, digits) in unit.fields().rev().zip(numbers.by_ref().rev()) {
        let mut number = str::from_utf8(digits).ok()?.parse::<i64>().ok()?;
        if field == MICROSECOND {
            number *= 10_i64.pow(6_usize.saturating_sub(digits.len()) as u32);
        }
        total = total.saturating_add(number.saturating_mul(SIZES[field]));
    }
    let sign = if text.trim_ascii_start().starts_with(b"-") { -1 } else { 1 };
    numbers.next().is_none().then_some(sign * total)
}

pub(crate) fn bind_extraction(operand: Expr, unit: IntervalUnit) -> Expr {
    let unit = Unit::new(unit);
    let width = |field| {
        if field == YEAR {
            4
        } else if field == MICROSECOND {
            6
        } else {
            2
        }
    };
    let data_type = bigint(unit.fields().map(width).sum::<u8>() + 1, false);
    let operand = match unit {
        Unit { first: DAY, multiple: 7, .. } => into_real_date(operand),
        Unit { last: ..=DAY, .. } => into_partial_date(operand),
        _ => operand,
    };
    unit.call(&EXTRACT, vec![operand], data_type)
}

/// Writes the fields of the unit one after another, as the digits of one number.
fn extract_fields(call: &Call) -> Result<Value> {
    let unit = Unit::of(call)?;
    let (date, time) = match Moment::of(call, 0)? {
        Some(Moment::Date(date)) => (date, date.time()),
        Some(Moment::Time(time)) => (DateTime::ZERO, time),
        None => return Ok(Value::Null),
    };
    let fields: [i64; 7] = [
        date.year().into(),
        date.month().into(),
        date.day().into(),
        time.hour().into(),
        time.minute().into(),
        time.second().into(),
        time.microsecond().into(),
    ];
    let append =
        |number, field| number * if field == MICROSECOND { 1_000_000 } else { 100 } + fields[field];
    Ok(match unit.multiple {
        7 => WeekRule::from_mode(0).year_and_week(date).1,
        3 => date.month().div_ceil(3).into(),
        _ => unit.fields().fold(0, append) * if time.is_negative() { -1 } else { 1 },
    }
    .into())
}

pub(crate) fn bind_difference(start: Expr, end: Expr, unit: IntervalUnit) -> Expr {
    Unit::new(unit).call(&DIFFERENCE, vec![into_real_date(start), into_real_date(end)], INTEGER)
}

/// The whole units from the first date to the second.
fn count_units(call: &Call) -> Result<Value> {
    let (unit, start, end) = (Unit::of(call)?, call.datetime(0)?, call.datetime(1)?);
    if !unit.counts_months() {
        return Ok(((end.total_microseconds() - start.total_microseconds()) / unit.size()).into());
    }
    let (earlier, later) = (start.min(end), start.max(end));
    let month = |date: DateTime| i64::from(date.year()) * 12 + i64::from(date.month());
    let falls_short = (later.day(), later.time()) < (earlier.day(), earlier.time());
    let months = month(later) - month(earlier) - i64::from(falls_short);
    Ok((if end < start { -months } else { months } / unit.size()).into())
}
