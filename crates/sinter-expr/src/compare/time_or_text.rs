//! A TIME column beside constant text: times are compared if the text is one, and else texts.
//!
//! A literal settles that when it is bound. Computed text settles it when the statement runs.

use sinter_types::{Context, DataType, Result, Time, Value};

use super::Domain;
use crate::conversion::temporal_or_zero;
use crate::functions::Function;
use crate::typing::BOOLEAN;
use crate::{Comparison, Expr, ExprKind};

pub(super) fn domain(text: &Expr) -> Domain {
    match &text.kind {
        ExprKind::Literal(value) if !is_time(value, &text.data_type) => Domain::String,
        // A parameter takes the type of the column.
        ExprKind::Literal(_) | ExprKind::Parameter(_) => Domain::Time,
        _ => Domain::TimeOrText,
    }
}

fn is_time(text: &Value, data_type: &DataType) -> bool {
    text.is_null()
        || Time::read(text, data_type, &Context::default()).is_ok_and(|time| time.flaw.is_none())
}

pub(super) fn compare(
    operator: Comparison,
    left: &Expr,
    right: &Expr,
    operation: &str,
) -> Result<Expr> {
    let is_column_first = left.is_column();
    let (column, text) = if is_column_first { (left, right) } else { (right, left) };
    let compared =
        |domain| Expr::compare_in(domain, operator, left.clone(), right.clone(), operation);
    let answer = if_time(text, compared(Domain::Time)?, compared(Domain::String)?);
    // A second test, which holds wherever the answer does, lets the planner use an index.
    let (wider, farthest) = match (operator, is_column_first) {
        (Comparison::NotEqual | Comparison::NullSafeEqual, _) => return Ok(answer),
        (Comparison::Equal, _) => (Comparison::Equal, Time::MAX),
        (Comparison::Less | Comparison::LessOrEqual, true)
        | (Comparison::Greater | Comparison::GreaterOrEqual, false) => {
            (Comparison::LessOrEqual, Time::MAX)
        }
        _ => (Comparison::GreaterOrEqual, Time::MIN),
    };
    let time = temporal_or_zero(text.clone(), column.data_type.clone());
    let bound = if_time(text, time, Expr::literal(farthest.into(), column.data_type.clone()));
    let within = Expr::compare_in(Domain::Time, wider, column.clone(), bound, operation)?;
    Ok(Expr::and(vec![within, answer]))
}

fn if_time(text: &Expr, then: Expr, otherwise: Expr) -> Expr {
    static IS_TIME: Function = Function::operator("is_time", |call| {
        Ok(is_time(call.value(0), call.argument_type(0)).into())
    })
    .sees_nulls();
    let (data_type, nullable) = (then.data_type.clone(), then.nullable);
    let branches = vec![IS_TIME.applied_to(vec![text.clone()], BOOLEAN), then, otherwise];
    Expr::new(ExprKind::Case(branches), data_type, nullable)
}
