//! Bit operators: on 64 unsigned bits, or on whole binary strings.

use sinter_types::{Collation, DataType, Result, Value};

use crate::conversion::{is_binary, is_byte_operand};
use crate::functions::{Call, Function};
use crate::typing::{Numeric, UNSIGNED, string_type};
use crate::{Expr, errors};

pub(crate) static AND: Function = Function::operator("&", |call| combine(call, |a, b| a & b));
pub(crate) static OR: Function = Function::operator("|", |call| combine(call, |a, b| a | b));
pub(crate) static XOR: Function = Function::operator("^", |call| combine(call, |a, b| a ^ b));
pub(crate) static INVERT: Function = Function::operator("~", invert);
pub(crate) static SHIFT_LEFT: Function = Function::operator("<<", |call| shift(call, true));
pub(crate) static SHIFT_RIGHT: Function = Function::operator(">>", |call| shift(call, false));

pub(crate) fn bind(operator: &'static Function, operands: Vec<Expr>) -> Expr {
    let is_shift = *operator == SHIFT_LEFT || *operator == SHIFT_RIGHT;
    let patterns = if is_shift { 1 } else { operands.len() };
    let each_pattern = || operands.iter().take(patterns);
    let on_bytes = each_pattern().any(is_byte_operand)
        && each_pattern()
            .all(|each| is_binary(&each.data_type) || each.data_type == DataType::Null);
    let length = each_pattern().map(Expr::text_length).max().unwrap_or(0);
    let data_type = if on_bytes { string_type(length, Collation::Binary) } else { UNSIGNED };
    let operands = operands.into_iter().enumerate().map(|(position, operand)| {
        if on_bytes && position < patterns { operand } else { operand.into_numeric(Numeric::Int) }
    });
    operator.applied_to(operands.collect(), data_type)
}

pub(crate) fn combine_values(
    left: &Value,
    right: &Value,
    operation: fn(u64, u64) -> u64,
) -> Result<Value> {
    match (left, right) {
        (Value::Int(left), Value::Int(right)) => Ok(operation(*left as u64, *right as u64).into()),
        (Value::Bytes(left), Value::Bytes(right)) if left.len() == right.len() => {
            let pairs = left.iter().zip(right);
            Ok(Value::Bytes(
                pairs.map(|(a, b)| operation((*a).into(), (*b).into()) as u8).collect(),
            ))
        }
        _ => Err(errors::unequal_binary_operands()),
    }
}

fn combine(call: &Call, operation: fn(u64, u64) -> u64) -> Result<Value> {
    combine_values(call.value(0), call.value(1), operation)
}

fn invert(call: &Call) -> Result<Value> {
    combine_values(call.value(0), call.value(0), |bits, _| !bits)
}

fn shift(call: &Call, leftward: bool) -> Result<Value> {
    let distance = u32::try_from(call.int(1)?).unwrap_or(u32::MAX);
    let Value::Bytes(bytes) = call.value(0) else {
        let shift = if leftward { u64::checked_shl } else { u64::checked_shr };
        return Ok(shift(call.int(0)? as u64, distance).unwrap_or(0).into());
    };
    let byte_at = |index: i64| usize::try_from(index).ok().and_then(|index| bytes.get(index));
    let offset = if leftward { i64::from(distance) } else { -i64::from(distance) };
    let shifted = (0..bytes.len() as i64).map(|index| {
        let first = index + offset.div_euclid(8);
        let pair = [first, first + 1].map(|index| byte_at(index).copied().unwrap_or(0));
        (u16::from_be_bytes(pair) << offset.rem_euclid(8) >> 8) as u8
    });
    Ok(Value::Bytes(shifted.collect()))
}
