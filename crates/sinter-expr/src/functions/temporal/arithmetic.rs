//! Sums and differences of dates, times and periods.

use sinter_types::errors::wrong_arguments;
use sinter_types::{DataType, Result, StringForm, Value, full_year};

use super::{Moment, clamped_time, precision, time};
use crate::conversion::quoted;
use crate::expr::only;
use crate::functions::Takes::{Any, Int, RealDate};
use crate::functions::{self, Call, Function, Signature, integer, narrow};
use crate::{Expr, Settings, errors};

pub(in crate::functions) static FUNCTIONS: &[Function] = &[
    Function::new("addtime", 2..=2, &[Any], sum_type, |call| add_time(call, 1)).nullable(),
    Function::new("subtime", 2..=2, &[Any], sum_type, |call| add_time(call, -1)).nullable(),
    Function::rewritten("timestamp", 1..=2, timestamp),
    Function::new("timediff", 2..=2, &[Any], time, time_difference).nullable(),
    Function::new("datediff", 2..=2, &[RealDate], narrow::<9>, |call| {
        Ok((call.datetime(0)?.day_number() - call.datetime(1)?.day_number()).into())
    }),
    Function::new("period_add", 2..=2, &[Int], integer, add_to_period),
    Function::new("period_diff", 2..=2, &[Int], integer, |call| {
        Ok(((months(call, 0)? - months(call, 1)?) as i64).into())
    }),
];

/// The type of a result that is a date or a time, whichever its string argument turns out to be.
pub(super) fn date_or_time_string(settings: &Settings) -> DataType {
    let collation = Some(settings.collation).filter(|collation| collation.charset().is_unicode());
    DataType::String {
        form: StringForm::Fixed,
        length: 29,
        collation: collation.unwrap_or_default(),
    }
}

fn sum_type(signature: &mut Signature) -> Result<DataType> {
    let precision = precision(signature);
    Ok(match &signature.argument(0)?.data_type {
        DataType::Time { .. } => DataType::Time { precision },
        date if date.has_date() => DataType::DateTime { precision },
        _ => date_or_time_string(&signature.settings),
    })
}

fn add_time(call: &Call, sign: i64) -> Result<Value> {
    let Some(start) = Moment::of(call, 0)? else { return Ok(Value::Null) };
    let Some(Moment::Time(duration)) = Moment::of(call, 1)? else { return Ok(Value::Null) };
    let duration = sign * duration.total_microseconds();
    let sum = match start {
        Moment::Time(time) => {
            clamped_time(time.total_microseconds() + duration, call.context)?.into()
        }
        Moment::Date(date) if date.has_zero_month_or_day() => Value::Null,
        Moment::Date(date) => match date.add_microseconds(duration) {
            None if duration > 0 => return call.reject(errors::temporal_overflow("add_time")),
            sum => sum.into(),
        },
    };
    let is_text = call.data_type.is_string() && !sum.is_null();
    Ok(if is_text { quoted(&sum).into() } else { sum })
}

fn timestamp(mut arguments: Vec<Expr>, settings: &Settings) -> Result<Expr> {
    let duration = arguments.split_off(1).pop();
    let date = only(arguments)?;
    let precision = date.time_precision();
    let moment = date.cast_to(DataType::DateTime { precision });
    match duration {
        Some(duration) => functions::bind("addtime", vec![moment, duration], settings),
        None => Ok(moment),
    }
}

/// NULL unless both are dates or both are times.
fn time_difference(call: &Call) -> Result<Value> {
    let is_date = |position| *call.argument_type(position) == DataType::Date;
    let difference = match (Moment::of(call, 0)?, Moment::of(call, 1)?) {
        (Some(Moment::Date(end)), Some(Moment::Date(start))) if is_date(0) == is_date(1) => {
            end.total_microseconds() - start.total_microseconds()
        }
        (Some(Moment::Time(end)), Some(Moment::Time(start))) => {
            end.total_microseconds() - start.total_microseconds()
        }
        _ => return Ok(Value::Null),
    };
    Ok(clamped_time(difference, call.context)?.into())
}

/// The months from year 0 to a period, which is written YYYYMM or YYMM.
fn months(call: &Call, position: usize) -> Result<i128> {
    let period = call.int(position)?;
    if period <= 0 || !(1..=12).contains(&(period % 100)) {
        return Err(wrong_arguments(call.name()));
    }
    Ok(full_year(period / 100) * 12 + period % 100 - 1)
}

fn add_to_period(call: &Call) -> Result<Value> {
    let months = (months(call, 0)? + call.int(1)?) as u64;
    let period = full_year((months / 12).into()) * 100 + i128::from(months % 12) + 1;
    Ok(if months == 0 { 0 } else { period as i64 }.into())
}
