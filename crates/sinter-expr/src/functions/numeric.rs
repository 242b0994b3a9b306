//! Mathematical functions.

use std::f64::consts::PI;

use parking_lot::Mutex;
use sinter_types::limits::MAX_DECIMAL_SCALE;
use sinter_types::{DataType, DateTime, Decimal, Result, Rounding, Value};

use super::Takes::{Any, Bytes, Double, Int, Number};
use super::{Call, Function, Signature, double, integer, text};
use crate::arithmetic::{fit_integer, negated};
use crate::conversion::is_byte_operand;
use crate::typing::{INTEGER, Numeric, bigint, decimal_type, double_type, integer_type};
use crate::{ExprKind, errors};

pub(super) static FUNCTIONS: &[Function] = &[
    Function::new("abs", 1..=1, &[Number], absolute_type, absolute),
    Function::new("sign", 1..=1, &[Double], integer, sign),
    Function::new("ceiling", 1..=1, &[Number], whole_type, |call| whole(call, Rounding::Ceiling)),
    Function::new("floor", 1..=1, &[Number], whole_type, |call| whole(call, Rounding::Floor)),
    Function::new("round", 1..=2, &[Number, Int], rounded_type, |call| {
        round(call, Rounding::HalfAwayFromZero)
    }),
    Function::new("truncate", 2..=2, &[Number, Int], rounded_type, |call| {
        round(call, Rounding::TowardZero)
    }),
    Function::new("pi", 0..=0, &[], |_| Ok(double_type(2, 6)), |_| Ok(PI.into())),
    Function::new("sqrt", 1..=1, &[Double], double, |call| real(call, f64::sqrt)).nullable(),
    Function::new("exp", 1..=1, &[Double], double, |call| real(call, f64::exp)).nullable(),
    Function::new("pow", 2..=2, &[Double], double, power).nullable(),
    Function::new("ln", 1..=1, &[Double], double, |call| logarithm(call, f64::ln)).nullable(),
    Function::new("log", 1..=2, &[Double], double, |call| logarithm(call, f64::ln)).nullable(),
    Function::new("log2", 1..=1, &[Double], double, |call| logarithm(call, f64::log2)).nullable(),
    Function::new("log10", 1..=1, &[Double], double, |call| logarithm(call, f64::log10)).nullable(),
    Function::new("sin", 1..=1, &[Double], double, |call| real(call, f64::sin)).nullable(),
    Function::new("cos", 1..=1, &[Double], double, |call| real(call, f64::cos)).nullable(),
    Function::new("tan", 1..=1, &[Double], double, |call| real(call, f64::tan)).nullable(),
    Function::new("cot", 1..=1, &[Double], double, |call| real(call, |x| 1.0 / x.tan())).nullable(),
    Function::new("asin", 1..=1, &[Double], double, |call| real(call, f64::asin)).nullable(),
    Function::new("acos", 1..=1, &[Double], double, |call| real(call, f64::acos)).nullable(),
    Function::new("atan", 1..=2, &[Double], double, arc_tangent).nullable(),
    Function::new("degrees", 1..=1, &[Double], double, |call| {
        real(call, |x| x * (180.0 / PI) + 0.0)
    }),
    Function::new("radians", 1..=1, &[Double], double, |call| {
        real(call, |x| x * (PI / 180.0) + 0.0)
    }),
    Function::new("rand", 0..=1, &[Int], random_type, random).sees_nulls().volatile(),
    Function::new("bit_count", 1..=1, &[Any], bit_count_type, bit_count),
    Function::new("conv", 3..=3, &[Any, Int], digits_type, |call| {
        rebase(call, call.int(1)?, call.int(2)?)
    })
    .wide()
    .nullable(),
    Function::new("bin", 1..=1, &[Any], digits_type, |call| rebase(call, 10, 2)).wide().nullable(),
    Function::new("oct", 1..=1, &[Any], digits_type, |call| rebase(call, 10, 8)).wide().nullable(),
];

fn absolute_type(signature: &mut Signature) -> Result<DataType> {
    let number = signature.argument(0)?;
    Ok(match number.numeric() {
        Numeric::Int => integer_type(number.integer_digits(), number.data_type.is_unsigned()),
        Numeric::Decimal => decimal_type(number.integer_digits(), number.scale()),
        Numeric::Double => double_type(17, number.scale()),
    })
}

fn absolute(call: &Call) -> Result<Value> {
    match call.value(0) {
        Value::Int(..0) => negated(call.value(0), call.data_type).ok_or_else(|| call.overflow()),
        Value::Decimal(decimal) => Ok(decimal.abs().into()),
        Value::Double(double) => Ok(double.abs().into()),
        other => Ok(other.clone()),
    }
}

fn sign(call: &Call) -> Result<Value> {
    let number = call.double(0)?;
    Ok(Value::Int(i128::from(number > 0.0) - i128::from(number < 0.0)))
}

fn whole_type(signature: &mut Signature) -> Result<DataType> {
    let number = signature.argument(0)?;
    let digits = number.integer_digits() + u32::from(number.scale() > 0);
    Ok(match number.numeric() {
        Numeric::Int => bigint(21, number.data_type.is_unsigned()),
        Numeric::Decimal if digits < 19 => INTEGER,
        Numeric::Decimal => decimal_type(digits, 0),
        Numeric::Double => DataType::DOUBLE,
    })
}

fn whole(call: &Call, rounding: Rounding) -> Result<Value> {
    Ok(match call.value(0) {
        Value::Decimal(decimal) if call.data_type.is_integer() => {
            let whole = decimal.to_integer(rounding);
            fit_integer(whole, call.data_type).ok_or_else(|| call.overflow())?
        }
        Value::Decimal(decimal) => decimal.round(0, rounding).into(),
        Value::Double(double) if rounding == Rounding::Floor => double.floor().into(),
        Value::Double(double) => double.ceil().into(),
        other => other.clone(),
    })
}

fn rounded_type(signature: &mut Signature) -> Result<DataType> {
    let number = signature.argument(0)?;
    if number.numeric() != Numeric::Decimal {
        return whole_type(signature);
    }
    let places = match signature.arguments.get(1).map(|places| places.as_literal()) {
        None => 0,
        Some(Some(places)) => places.as_int().unwrap_or(0),
        Some(None) => number.scale().into(),
    };
    let scale = places.clamp(0, number.scale().into()) as u32;
    let carries = signature.name == "round" && places < number.scale().into();
    Ok(decimal_type(number.integer_digits() + u32::from(carries), scale))
}

fn round(call: &Call, rounding: Rounding) -> Result<Value> {
    let places = call.int_or(1, 0).clamp(-400, 400) as i32;
    match call.value(0) {
        Value::Int(integer) if places < 0 => {
            let rounded = Decimal::from(*integer).round(places, rounding).to_integer(rounding);
            fit_integer(rounded, call.data_type).ok_or_else(|| call.overflow())
        }
        Value::Decimal(decimal) => {
            let places = places.min(call.data_type.scale().min(MAX_DECIMAL_SCALE).into());
            Ok(decimal.round(places, rounding).into())
        }
        Value::Double(double) => finite(call, round_double(*double, places, rounding)),
        other => Ok(other.clone()),
    }
}

/// Unlike an exact number, a double rounds half to even.
fn round_double(double: f64, places: i32, rounding: Rounding) -> f64 {
    let whole = if rounding == Rounding::TowardZero { f64::trunc } else { f64::round_ties_even };
    // Parsing gives the nearest double to each power, which repeated multiplication does not.
    let unit = match places.unsigned_abs() {
        exponent @ ..=22 => 10_u128.pow(exponent) as f64,
        exponent => format!("1e{exponent}").parse().unwrap_or(f64::INFINITY),
    };
    match places {
        ..0 if unit.is_infinite() => 0.0,
        ..0 => whole(double / unit) * unit,
        _ if (double * unit).is_finite() => whole(double * unit) / unit,
        _ => double,
    }
}

fn finite(call: &Call, result: f64) -> Result<Value> {
    if result.is_finite() { Ok(result.into()) } else { Err(call.overflow()) }
}

/// NULL outside the function's domain.
fn real(call: &Call, function: fn(f64) -> f64) -> Result<Value> {
    let result = function(call.double(0)?);
    if result.is_nan() { Ok(Value::Null) } else { finite(call, result) }
}

fn power(call: &Call) -> Result<Value> {
    finite(call, call.double(0)?.powf(call.double(1)?))
}

fn logarithm(call: &Call, function: fn(f64) -> f64) -> Result<Value> {
    match (call.double(0)?, call.value(1)) {
        (number, Value::Null) if number > 0.0 => Ok(function(number).into()),
        (base, Value::Double(number)) if base > 0.0 && base != 1.0 && *number > 0.0 => {
            Ok((function(*number) / function(base)).into())
        }
        _ => call.reject(errors::invalid_logarithm()),
    }
}

fn arc_tangent(call: &Call) -> Result<Value> {
    match call.value(1) {
        Value::Double(x) => Ok(call.double(0)?.atan2(*x).into()),
        _ => real(call, f64::atan),
    }
}

/// MySQL's generator, because a seed promises a sequence.
#[derive(Clone, Copy)]
struct Generator(u64, u64);

/// The sequence of a constant seed, with the start of the statement that is drawing from it.
type Sequence = Mutex<Option<(DateTime, Generator)>>;

impl Generator {
    const MODULUS: u64 = 0x3FFF_FFFF;

    fn new(seed: u32) -> Self {
        let first = seed.wrapping_mul(0x1_0001).wrapping_add(55_555_555);
        let second = seed.wrapping_mul(0x1000_0001);
        Self(u64::from(first) % Self::MODULUS, u64::from(second) % Self::MODULUS)
    }

    fn draw(&mut self) -> f64 {
        self.0 = (self.0 * 3 + self.1) % Self::MODULUS;
        self.1 = (self.0 + self.1 + 33) % Self::MODULUS;
        self.0 as f64 / Self::MODULUS as f64
    }
}

fn random_type(signature: &mut Signature) -> Result<DataType> {
    if signature.arguments.first().is_some_and(|seed| seed.is_constant()) {
        signature.prepare(Sequence::default());
    }
    double(signature)
}

fn random(call: &Call) -> Result<Value> {
    if call.values.is_empty() {
        return Ok(rand::random::<f64>().into());
    }
    let mut seeded = Generator::new(call.int_or(0, 0) as u32);
    let Some(sequence) = call.prepared::<Sequence>() else { return Ok(seeded.draw().into()) };
    let mut sequence = sequence.lock();
    sequence.take_if(|(started, _)| *started != call.context.now);
    Ok(sequence.get_or_insert((call.context.now, seeded)).1.draw().into())
}

fn bit_count_type(signature: &mut Signature) -> Result<DataType> {
    if !is_byte_operand(signature.argument(0)?) {
        signature.convert(0, Int);
    }
    integer(signature)
}

fn bit_count(call: &Call) -> Result<Value> {
    Ok(match call.value(0) {
        Value::Bytes(bytes) => bytes.iter().map(|byte| u64::from(byte.count_ones())).sum(),
        _ => u64::from((call.int(0)? as u64).count_ones()),
    }
    .into())
}

fn digits_type(signature: &mut Signature) -> Result<DataType> {
    let number = signature.argument(0)?;
    let is_bits = matches!(number.data_type, DataType::Bit { .. })
        || matches!(number.kind, ExprKind::BinaryLiteral { .. });
    signature.convert(0, if is_bits { Int } else { Bytes });
    text::<65>(signature)
}

/// A negative base reads or writes the number as signed.
fn rebase(call: &Call, from: i128, to: i128) -> Result<Value> {
    if ![from, to].iter().all(|base| (2..=36).contains(&base.abs())) {
        return Ok(Value::Null);
    }
    let bits = match call.value(0) {
        Value::Bytes(digits) if digits.is_empty() => return Ok(Value::Null),
        Value::Bytes(digits) => read_digits(call, digits, from)?,
        _ => call.int(0)? as u64,
    };
    let is_negative = to < 0 && (bits as i64) < 0;
    let (magnitude, base) =
        (if is_negative { bits.wrapping_neg() } else { bits }, to.unsigned_abs() as u64);
    let quotients =
        std::iter::successors(Some(magnitude), |rest| Some(rest / base).filter(|rest| *rest > 0));
    let digits = quotients.filter_map(|rest| char::from_digit((rest % base) as u32, base as u32));
    let backwards: String = digits.chain(is_negative.then_some('-')).collect();
    Ok(backwards.chars().rev().collect::<String>().to_ascii_uppercase().into())
}

fn read_digits(call: &Call, text: &[u8], base: i128) -> Result<u64> {
    let (sign, digits) = match text.trim_ascii_start() {
        [b'-', digits @ ..] => (-1, digits),
        [b'+', digits @ ..] | digits => (1, digits),
    };
    let digits =
        digits.iter().map_while(|digit| char::from(*digit).to_digit(base.unsigned_abs() as u32));
    let magnitude =
        digits.map(i128::from).reduce(|sum, digit| (sum * base.abs() + digit).min(1 << 65));
    let number = sign * magnitude.unwrap_or(0);
    let fitted = match base {
        ..0 => number.clamp(i64::MIN.into(), i64::MAX.into()),
        _ if number.abs() > u64::MAX.into() => u64::MAX.into(),
        _ => number,
    };
    if magnitude.is_none() || fitted != number {
        call.context.complain(errors::truncated_value("DECIMAL", String::from_utf8_lossy(text)))?;
    }
    Ok(fitted as u64)
}
