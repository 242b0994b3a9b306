//! How two operands of any types are compared.
//!
//! The pair picks a [`Domain`], and each side is converted into it. Where MySQL fits a constant to
//! the column beside it, the column stays bare, which also lets the planner use its indexes.

mod time_or_text;

use std::sync::Arc;

use sinter_types::{
    Collation, Context, DataType, DateTime, Decimal, IntSize, Json, Result, Rounding, Value,
    convert, full_year,
};

use crate::coercibility::{Coercibility, Derivation};
use crate::conversion::{quoted, temporal_or_zero};
use crate::functions::{Call, Function};
use crate::typing::{DATETIME, INTEGER, Numeric, TIME, WIDEST_DECIMAL};
use crate::{Comparison, Expr, ExprKind, cast, errors, literal};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Domain {
    /// One side is NULL, so nothing is converted.
    Unknown,
    /// Integers and decimals.
    Exact,
    Double,
    String,
    Json,
    Property,
    DateTime,
    /// UTC, to which a constant is converted once so that a TIMESTAMP need not be.
    Timestamp,
    Time,
    /// `Time` or `String`, as the value of a computed constant turns out.
    TimeOrText,
    /// A YEAR, against which 24 means 2024.
    Year,
    /// An ENUM's ordinal, against which a string means the member of that name.
    Member,
}

impl Domain {
    pub fn of(left: &Expr, right: &Expr) -> Self {
        let either =
            |wanted: fn(&DataType) -> bool| wanted(&left.data_type) || wanted(&right.data_type);
        let both =
            |wanted: fn(&DataType) -> bool| wanted(&left.data_type) && wanted(&right.data_type);
        if either(|data_type| *data_type == DataType::Null) {
            return Self::Unknown;
        }
        if either(|data_type| *data_type == DataType::Property) {
            let is_collated = left.coercibility.min(right.coercibility) == Coercibility::Explicit;
            return if is_collated { Self::String } else { Self::Property };
        }
        if either(|data_type| *data_type == DataType::Json) {
            return Self::Json;
        }
        if let Some(domain) = Self::of_column(left, right).or_else(|| Self::of_column(right, left))
        {
            return domain;
        }
        if both(|data_type| matches!(data_type, DataType::Timestamp { .. })) {
            Self::Timestamp
        } else if both(|data_type| matches!(data_type, DataType::Time { .. })) {
            Self::Time
        } else if !either(DataType::is_numeric) {
            if either(DataType::has_date) { Self::DateTime } else { Self::String }
        } else if left.numeric().max(right.numeric()) != Numeric::Double
            || is_decimal_against_text(left, right)
            || is_decimal_against_text(right, left)
        {
            Self::Exact
        } else {
            Self::Double
        }
    }

    /// Like `of`, for a test that asks only whether the two are equal.
    pub fn of_equality(left: &Expr, right: &Expr) -> Self {
        let names_member = |column: &Expr, other: &Expr| match &column.data_type {
            DataType::Enum { members, collation } => {
                // Ordinal 0 also reads as '', so an empty member would be ambiguous.
                members.iter().all(|member| !member.is_empty())
                    && *collation != Collation::Binary
                    && other.data_type.is_string()
                    && other.coercibility > column.coercibility
                    && other.is_constant()
            }
            _ => false,
        };
        if names_member(left, right) { Self::Member } else { Self::of(left, right) }
    }

    /// The constants that only a comparison operator fits to the column beside them.
    fn of_operator(column: &Expr, constant: &Expr) -> Option<Self> {
        if !column.is_column() || !constant.is_constant() {
            return None;
        }
        let is_date = constant.data_type.has_date() && constant.is_deterministic();
        match (&column.data_type, constant.data_type == DataType::Json) {
            (DataType::Int { size: IntSize::Big, .. }, true) => Some(Self::Exact),
            (DataType::Time { .. }, is_json) if is_json || is_date => Some(Self::Time),
            _ => None,
        }
    }

    /// The rules for a column against a constant.
    fn of_column(column: &Expr, constant: &Expr) -> Option<Self> {
        let other = &constant.data_type;
        let is_number = other.is_numeric();
        if !column.is_column() || !constant.is_constant() {
            return None;
        }
        // A number that is no date or time is compared as a number.
        let is_unlike = |temporal: &DataType| {
            let is_misfit = constant.as_literal().is_some() && constant.folded(temporal).is_none();
            is_number && (is_misfit || constant.is_correlated())
        };
        match column.data_type {
            DataType::Year | DataType::Time { .. } if constant.is_correlated() => None,
            DataType::Year if is_number || other.is_string() => Some(Self::Year),
            DataType::Int { .. } | DataType::Bit { .. } => Some(Self::Exact),
            // Below 16 digits, distinct decimals are distinct doubles.
            DataType::Decimal { precision: ..=15, .. } => Some(Self::Exact),
            DataType::Enum { .. } | DataType::Set { .. } if is_number => Some(Self::Exact),
            DataType::Time { .. } if is_number => (!is_unlike(&TIME)).then_some(Self::Time),
            DataType::Time { .. } if other.is_string() => Some(time_or_text::domain(constant)),
            _ if !column.data_type.has_date() || is_unlike(&DATETIME) => None,
            DataType::Timestamp { .. } => Some(Self::Timestamp),
            _ => Some(Self::DateTime),
        }
    }

    /// The collation under which `operands` are compared.
    pub fn collation(self, operands: &[&Expr], operation: &str) -> Result<Collation> {
        let is_collated = matches!(self, Self::String | Self::Member);
        // Where another order decides, strings must still go together.
        let has_number = operands.iter().any(|operand| operand.data_type.is_numeric());
        if self == Self::Property || has_number && !is_collated && self != Self::Json {
            return Ok(Collation::Binary);
        }
        let common = Derivation::for_comparison(operands, operation, Collation::default())?;
        Ok(if is_collated { common.collation } else { Collation::Binary })
    }

    /// Converts one side. `other` is the type of the side that it is compared with.
    pub fn admit(self, operand: Expr, other: &DataType, collation: Collation) -> Expr {
        match self {
            _ if operand.data_type == DataType::Null => operand,
            Self::Unknown => operand,
            Self::Exact => exact(operand),
            Self::Double => operand.into_numeric(Numeric::Double),
            Self::String => operand.into_string(collation),
            Self::Json => cast::into_json_value(operand),
            Self::Property => operand.converted_to(&DataType::Property),
            Self::DateTime => temporal_or_zero(operand, DATETIME),
            // Text and numbers are rounded as the column would store them.
            Self::Time
                if matches!(other, DataType::Time { .. }) && !operand.data_type.is_temporal() =>
            {
                temporal_or_zero(operand, other.clone())
            }
            Self::Time | Self::TimeOrText => temporal_or_zero(operand, TIME),
            Self::Timestamp if matches!(operand.data_type, DataType::Timestamp { .. }) => operand,
            Self::Timestamp => {
                temporal_or_zero(operand, DATETIME).retyped(DataType::Timestamp { precision: 6 })
            }
            Self::Year if operand.data_type == DataType::Year => operand,
            Self::Year => year(operand),
            Self::Member => match other {
                DataType::Enum { members, .. } => ordinal(operand, members, collation),
                _ => operand,
            },
        }
    }
}

fn is_decimal_against_text(decimal: &Expr, text: &Expr) -> bool {
    matches!(decimal.data_type, DataType::Decimal { .. })
        && text.data_type.is_string()
        && text.is_constant()
        && !decimal.is_constant()
}

impl Expr {
    pub fn compare(
        operator: Comparison,
        left: Self,
        right: Self,
        context: &Context,
    ) -> Result<Self> {
        check_date_literal(&left, &right, context)?;
        check_date_literal(&right, &left, context)?;
        match Domain::of_operator(&left, &right).or(Domain::of_operator(&right, &left)) {
            Some(domain) => Self::compare_in(domain, operator, left, right, operator.symbol()),
            None => Self::compare_leniently(operator, left, right, operator.symbol()),
        }
    }

    /// Compares as CASE and BETWEEN do, for which a malformed date is only worth a warning.
    pub(crate) fn compare_leniently(
        operator: Comparison,
        left: Self,
        right: Self,
        operation: &str,
    ) -> Result<Self> {
        let domain = match operator {
            Comparison::Equal | Comparison::NullSafeEqual => Domain::of_equality(&left, &right),
            _ => Domain::of(&left, &right),
        };
        Self::compare_in(domain, operator, left, right, operation)
    }

    pub(crate) fn compare_in(
        domain: Domain,
        operator: Comparison,
        left: Self,
        right: Self,
        operation: &str,
    ) -> Result<Self> {
        if domain == Domain::TimeOrText {
            return time_or_text::compare(operator, &left, &right, operation);
        }
        let collation = domain.collation(&[&left, &right], operation)?;
        let shown_scale = left.scale().max(right.scale());
        let is_inexact = |side: &Self| match side.data_type {
            DataType::Float { .. } => true,
            DataType::Double { .. } => !side.is_column(),
            _ => false,
        };
        // FLOAT(M, D) and what is computed from it are equal when they are shown alike.
        let rounds = domain == Domain::Double
            && shown_scale < DataType::FLOATING_SCALE.into()
            && (is_inexact(&left) || is_inexact(&right));
        let types = (left.data_type.clone(), right.data_type.clone());
        let [left, right] = [(left, types.1), (right, types.0)].map(|(side, other)| {
            let side = domain.admit(side, &other, collation);
            Box::new(if rounds { rounded(side, shown_scale) } else { side })
        });
        let mut comparison =
            Self::predicate(ExprKind::Compare { operator, left, right, collation });
        comparison.nullable &= operator != Comparison::NullSafeEqual;
        Ok(comparison)
    }
}

fn check_date_literal(date: &Expr, text: &Expr, context: &Context) -> Result<()> {
    let Some(value) = text.as_literal().filter(|_| text.data_type.is_string()) else {
        return Ok(());
    };
    let kind = match date.data_type {
        DataType::Date => "DATE",
        DataType::DateTime { .. } => "DATETIME",
        DataType::Timestamp { .. } => "TIMESTAMP",
        _ => return Ok(()),
    };
    if value.is_null() || DateTime::read(value, &text.data_type, context.sql_mode, context).is_ok()
    {
        return Ok(());
    }
    context.complain(errors::incorrect_value(kind.to_lowercase(), quoted(value)))?;
    Err(errors::wrong_value(kind, quoted(value)))
}

fn rounded(operand: Expr, scale: u32) -> Expr {
    static ROUNDED: Function = Function::operator("rounded", |call| {
        let (double, unit) = (call.double(0)?, 10_f64.powi(call.int(1)? as i32));
        let scaled = (double * unit).round();
        Ok(if scaled.is_finite() { scaled / unit } else { double }.into())
    });
    let scale = Expr::literal(u64::from(scale).into(), INTEGER);
    ROUNDED.applied_to(vec![operand, scale], DataType::DOUBLE)
}

fn exact(operand: Expr) -> Expr {
    static EXACT: Function = Function::operator("exact", |call| {
        exact_value(call.value(0), call.argument_type(0), call.context)
    });
    let operand = operand.assigned_to(&INTEGER);
    match operand.data_type {
        DataType::Enum { .. } | DataType::Set { .. } => operand,
        _ if operand.numeric() != Numeric::Double => operand.into_number(),
        _ => exact_number(operand, &EXACT, exact_value),
    }
}

/// A call of `function`, or for a literal that is a clean number what `compute` makes of it.
fn exact_number(
    operand: Expr,
    function: &'static Function,
    compute: fn(&Value, &DataType, &Context) -> Result<Value>,
) -> Expr {
    let strict = || Context { strict: true, ..Context::default() };
    match operand.as_literal().map(|value| compute(value, &operand.data_type, &strict())) {
        Some(Ok(number)) => literal::typed(number, Collation::Binary),
        _ => function.applied_to(vec![operand], WIDEST_DECIMAL),
    }
}

/// A string, a double or JSON as an exact number that orders alike against integers and decimals.
fn exact_value(value: &Value, data_type: &DataType, context: &Context) -> Result<Value> {
    let text = match value {
        Value::Json(json) => match &**json {
            Json::Int(integer) | Json::Unsigned(integer) => {
                return Ok(Decimal::from(*integer).into());
            }
            Json::Decimal(decimal) => return Ok(decimal.clone().into()),
            Json::String(text) => Some(text.as_str()),
            _ => None,
        },
        _ => value.as_bytes().and_then(|bytes| str::from_utf8(bytes).ok()),
    };
    if let Some(integer) = text.and_then(|text| text.parse::<i64>().ok()) {
        return Ok(integer.into());
    }
    if let Some(decimal) = text.and_then(|text| Decimal::parse(text.trim_matches(' '))) {
        return Ok(decimal.into());
    }
    Ok(match convert(value, data_type, &DataType::DOUBLE, context)? {
        Value::Double(double) if double.fract() == 0.0 && double.abs() < 1e20 => {
            Decimal::from(double as i128).into()
        }
        Value::Double(double) => {
            Decimal::from_f64(double.abs().clamp(1e-40, 1e70).copysign(double)).into()
        }
        other => other,
    })
}

fn year(operand: Expr) -> Expr {
    static YEAR: Function = Function::operator("full_year", |call| {
        year_value(call.value(0), call.argument_type(0), call.context)
    });
    exact_number(operand.assigned_to(&INTEGER), &YEAR, year_value)
}

fn year_value(value: &Value, data_type: &DataType, context: &Context) -> Result<Value> {
    let number = match value {
        Value::Int(_) | Value::Decimal(_) => value.clone(),
        _ => exact_value(value, data_type, context)?,
    };
    let whole = match &number {
        Value::Decimal(decimal) if decimal.compare(&decimal.with_scale(0)).is_eq() => {
            decimal.to_integer(Rounding::Floor)
        }
        other => other.as_int().unwrap_or(-1),
    };
    let is_short_text = (value.as_bytes())
        .is_some_and(|text| text.len() != 4 && text.iter().any(u8::is_ascii_digit));
    Ok(match whole {
        0 if !is_short_text => number,
        0..100 => Value::Int(full_year(whole)),
        _ => number,
    })
}

fn ordinal(name: Expr, members: &Arc<[String]>, collation: Collation) -> Expr {
    static ORDINAL: Function = Function::operator("ordinal", find_ordinal);
    let name = name.into_string(collation);
    match name.as_literal().and_then(Value::as_text) {
        Some(text) => Expr::literal(position(members, text, collation), INTEGER),
        None => ORDINAL.applied_to(vec![name], INTEGER).prepared_with((members.clone(), collation)),
    }
}

fn find_ordinal(call: &Call) -> Result<Value> {
    let name = call.text(0)?;
    let prepared = call.prepared::<(Arc<[String]>, Collation)>();
    Ok(prepared.map(|(members, collation)| position(members, name, *collation)).into())
}

/// -1, which no ENUM holds, stands for a name that is no member.
fn position(members: &[String], name: &str, collation: Collation) -> Value {
    let mut labels = std::iter::once("").chain(members.iter().map(String::as_str));
    let position = labels.position(|label| collation.compare(label, name).is_eq());
    position.map_or(Value::Int(-1), Value::from)
}
