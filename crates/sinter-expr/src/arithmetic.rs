//! `+`, `-`, `*`, `/`, `DIV`, `%` and the unary minus.

use sinter_types::errors::internal;
use sinter_types::{Context, DataType, Decimal, Error, Result, Rounding, SqlMode, Value};

use crate::conversion::quoted;
use crate::functions::{Call, Function};
use crate::typing::{Numeric, decimal_type, double_type, integer_type};
use crate::{Expr, ExprKind, Settings, errors};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    /// `increment` is `div_precision_increment`.
    Divide {
        increment: u8,
    },
    IntegerDivide,
    Modulo,
}

impl Arithmetic {
    pub(crate) fn bind(self, left: Expr, right: Expr, settings: &Settings) -> Expr {
        let (left, right) =
            (left.assigned_to(&DataType::BIGINT), right.assigned_to(&DataType::BIGINT));
        if left.is_property() || right.is_property() {
            return self.bind_to_properties(left, right);
        }
        let numeric = match (self, left.numeric().max(right.numeric())) {
            (Self::Divide { .. }, Numeric::Int) | (Self::IntegerDivide, Numeric::Double) => {
                Numeric::Decimal
            }
            (_, numeric) => numeric,
        };
        let (digits, scale) = self.result_digits(&left, &right);
        let data_type = match numeric {
            _ if numeric == Numeric::Int || self == Self::IntegerDivide => {
                integer_type(digits, self.is_unsigned(&left, &right, settings.context.sql_mode))
            }
            Numeric::Double => double_type(digits, scale),
            _ => decimal_type(digits, scale),
        };
        let nullable = left.nullable || right.nullable || self.divides();
        let [left, right] = [left, right].map(|operand| Box::new(operand.into_numeric(numeric)));
        Expr::new(ExprKind::Arithmetic { operator: self, left, right }, data_type, nullable)
    }

    fn divides(self) -> bool {
        matches!(self, Self::Divide { .. } | Self::IntegerDivide | Self::Modulo)
    }

    /// The digits of the result before and after the point.
    fn result_digits(self, left: &Expr, right: &Expr) -> (u32, u32) {
        let (left_digits, right_digits) = (left.integer_digits(), right.integer_digits());
        let widest_scale = left.scale().max(right.scale());
        let is_double = left.numeric().max(right.numeric()) == Numeric::Double;
        match self {
            Self::IntegerDivide => ((left_digits + right.scale()).min(20), 0),
            Self::Divide { increment } if is_double => {
                (left_digits, widest_scale + u32::from(increment))
            }
            _ if is_double => (left_digits.max(right_digits), widest_scale),
            Self::Add | Self::Subtract => (left_digits.max(right_digits) + 1, widest_scale),
            Self::Multiply => (left_digits + right_digits, left.scale() + right.scale()),
            Self::Divide { increment } => {
                (left_digits + right.scale(), left.scale() + u32::from(increment))
            }
            Self::Modulo => (left_digits.max(right_digits), widest_scale),
        }
    }

    fn is_unsigned(self, left: &Expr, right: &Expr, mode: SqlMode) -> bool {
        match self {
            Self::Subtract if mode.contains(SqlMode::NO_UNSIGNED_SUBTRACTION) => false,
            Self::Modulo => left.data_type.is_unsigned(),
            _ => left.data_type.is_unsigned() || right.data_type.is_unsigned(),
        }
    }

    pub(crate) fn apply(
        self,
        left: &Value,
        right: &Value,
        data_type: &DataType,
        context: &Context,
    ) -> Result<Value> {
        let result = match (left, right) {
            (Value::Null, _) | (_, Value::Null) => return Ok(Value::Null),
            (Value::Property(_), _) => return self.apply_to_properties(left, right, context),
            _ if self.divides() && is_zero(right) => {
                if context.sql_mode.contains(SqlMode::ERROR_FOR_DIVISION_BY_ZERO) {
                    context.complain(errors::division_by_zero())?;
                }
                return Ok(Value::Null);
            }
            (Value::Int(left), Value::Int(right)) => {
                self.on_integers(*left, *right).and_then(|result| fit_integer(result, data_type))
            }
            (Value::Double(left), Value::Double(right)) => Some(self.on_doubles(*left, *right))
                .filter(|result| result.is_finite())
                .map(Value::Double),
            (Value::Decimal(left), Value::Decimal(right)) => {
                self.on_decimals(left, right, data_type)
            }
            _ => return Err(internal("arithmetic on unconverted operands")),
        };
        result.ok_or_else(|| {
            overflow(data_type, format!("({} {} {})", quoted(left), self.symbol(), quoted(right)))
        })
    }

    fn on_integers(self, left: i128, right: i128) -> Option<i128> {
        match self {
            Self::Add => left.checked_add(right),
            Self::Subtract => left.checked_sub(right),
            Self::Multiply => left.checked_mul(right),
            Self::Divide { .. } | Self::IntegerDivide => left.checked_div(right),
            Self::Modulo => left.checked_rem(right),
        }
    }

    fn on_doubles(self, left: f64, right: f64) -> f64 {
        match self {
            Self::Add => left + right,
            Self::Subtract => left - right,
            Self::Multiply => left * right,
            Self::Divide { .. } | Self::IntegerDivide => left / right,
            Self::Modulo => left % right,
        }
    }

    fn on_decimals(self, left: &Decimal, right: &Decimal, data_type: &DataType) -> Option<Value> {
        let result = match self {
            Self::Add => left.checked_add(right),
            Self::Subtract => left.checked_sub(right),
            Self::Multiply => left.checked_mul(right),
            Self::Divide { increment } => divide(left, right, increment),
            Self::Modulo => left.checked_rem(right),
            Self::IntegerDivide => {
                let quotient = left.checked_div(right)?.to_integer(Rounding::TowardZero);
                return fit_integer(quotient, data_type);
            }
        };
        // MySQL drops the decimals of a zero that it has worked out, which JSON shows.
        let is_worked_out = self != Self::Add || !left.is_zero();
        result
            .map(|result| if result.is_zero() && is_worked_out { 0.into() } else { result })
            .map(Value::Decimal)
    }

    pub fn symbol(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide { .. } => "/",
            Self::IntegerDivide => "DIV",
            Self::Modulo => "%",
        }
    }
}

/// A quotient with at least `increment` more decimals than `dividend`.
pub(crate) fn divide(dividend: &Decimal, divisor: &Decimal, increment: u8) -> Option<Decimal> {
    match increment.saturating_sub(Decimal::DIVISION_SCALE_INCREMENT) {
        0 => dividend.checked_div(divisor),
        extra => dividend.with_scale(dividend.scale().saturating_add(extra)).checked_div(divisor),
    }
}

fn is_zero(number: &Value) -> bool {
    match number {
        Value::Int(integer) => *integer == 0,
        Value::Decimal(decimal) => decimal.is_zero(),
        other => *other == Value::Double(0.0),
    }
}

/// `None` unless a BIGINT with the sign of `data_type` holds `integer`.
pub(crate) fn fit_integer(integer: i128, data_type: &DataType) -> Option<Value> {
    let fits = if data_type.is_unsigned() {
        u64::try_from(integer).is_ok()
    } else {
        i64::try_from(integer).is_ok()
    };
    fits.then_some(Value::Int(integer))
}

pub(crate) fn overflow(data_type: &DataType, expression: String) -> Error {
    let kind = match data_type {
        DataType::Decimal { .. } => "DECIMAL",
        floating if floating.is_floating() => "DOUBLE",
        integer if integer.is_unsigned() => "BIGINT UNSIGNED",
        _ => "BIGINT",
    };
    errors::out_of_range(kind, expression)
}

static NEGATE: Function = Function::operator("-", negate_value);

pub(crate) fn negate(operand: Expr) -> Expr {
    if operand.is_property() {
        let zero = Expr::literal(Value::Int(0), DataType::BIGINT);
        return Arithmetic::Subtract.bind_to_properties(zero, operand);
    }
    let numeric = match operand.as_literal() {
        _ if !operand.data_type.is_numeric() => Numeric::Double,
        Some(Value::Int(integer)) if *integer < 0 || i64::try_from(-integer).is_err() => {
            Numeric::Decimal
        }
        _ => operand.numeric(),
    };
    let data_type = match numeric {
        Numeric::Int => integer_type(operand.integer_digits(), false),
        Numeric::Decimal => decimal_type(operand.integer_digits(), operand.scale()),
        Numeric::Double => double_type(17, operand.scale()),
    };
    let operand = operand.into_numeric(numeric);
    match operand.as_literal().and_then(|value| negated(value, &data_type)) {
        Some(value) => Expr::literal(value, data_type),
        None => NEGATE.applied_to(vec![operand], data_type),
    }
}

fn negate_value(call: &Call) -> Result<Value> {
    negated(call.value(0), call.data_type).ok_or_else(|| call.overflow())
}

pub(crate) fn negated(number: &Value, data_type: &DataType) -> Option<Value> {
    match number {
        Value::Int(integer) => fit_integer(-integer, data_type),
        Value::Decimal(decimal) => Some(decimal.negated().into()),
        Value::Double(double) => Some(Value::Double(-double)),
        _ => None,
    }
}
