//! Functions that choose among their arguments.

use std::cmp::Ordering;

use sinter_types::{Collation, DataType, Result, Value};

use super::Takes::Any;
use super::{Call, Function, MANY, Signature, narrow};
use crate::conditional::{bits_as_number, case, coalesce};
use crate::conversion::temporal_or_zero;
use crate::expr::{Sharing, exactly, only};
use crate::typing::{Numeric, string_type};
use crate::unify::unify;
use crate::{Comparison, Expr, ExprKind, Settings};

pub(super) static FUNCTIONS: &[Function] = &[
    Function::rewritten("if", 3..=3, |arguments, settings| case(arguments, "if", settings)),
    Function::rewritten("ifnull", 2..=2, |arguments, settings| {
        coalesce(arguments, "ifnull", settings)
    }),
    Function::rewritten("coalesce", 1..=MANY, |arguments, settings| {
        coalesce(arguments, "coalesce", settings)
    }),
    Function::rewritten("nullif", 2..=2, null_if),
    Function::rewritten("isnull", 1..=1, |arguments, _| Ok(only(arguments)?.null_test())),
    Function::rewritten("name_const", 2..=2, |arguments, _| {
        exactly(arguments).map(|[_, value]| value)
    }),
    Function::new("any_value", 1..=1, &[Any], unchanged, |call| Ok(call.value(0).clone())),
    Function::rewritten("greatest", 2..=MANY, |arguments, settings| {
        extreme(&GREATEST, arguments, settings)
    }),
    Function::rewritten("least", 2..=MANY, |arguments, settings| {
        extreme(&LEAST, arguments, settings)
    }),
    Function::new("interval", 2..=MANY, &[Any], same_numbers, interval).sees_nulls(),
];

static GREATEST: Function = Function::operator("greatest", |call| pick(call, Ordering::Greater));
static LEAST: Function = Function::operator("least", |call| pick(call, Ordering::Less));

fn unchanged(signature: &mut Signature) -> Result<DataType> {
    signature.coercibility = signature.argument(0)?.coercibility;
    Ok(signature.argument(0)?.data_type.clone())
}

fn null_if(arguments: Vec<Expr>, settings: &Settings) -> Result<Expr> {
    let [value, other] = exactly(arguments)?;
    let mut sharing = Sharing::default();
    let value = sharing.share(value);
    let equal = Expr::compare_leniently(Comparison::Equal, value.clone(), other, "nullif")?;
    let keeps_type = value.data_type.is_numeric()
        || matches!(value.data_type, DataType::Json | DataType::Property);
    let value = if keeps_type { value } else { value.into_own_string(settings.collation) };
    let typed = Expr { nullable: true, ..value.stand_in(ExprKind::Shared(0)) };
    Ok(sharing.finish(Expr { kind: ExprKind::Case(vec![equal, Expr::null(), value]), ..typed }))
}

/// The arguments are compared in their common type, except that a date makes dates of strings.
fn extreme(function: &'static Function, arguments: Vec<Expr>, settings: &Settings) -> Result<Expr> {
    let operands: Vec<_> = arguments.iter().collect();
    let (mut result, coercibility) = unify(&operands, function.name, settings.collation)?;
    if result == DataType::Json {
        result = string_type(u32::MAX.into(), Collation::Utf8mb4Bin);
    }
    let picked = match common_date(&operands).filter(|_| result.is_string()) {
        Some(date) => {
            let dates =
                arguments.into_iter().map(|argument| temporal_or_zero(argument, date.clone()));
            function.applied_to(dates.collect(), date).converted_to(&result)
        }
        None => {
            let values = arguments.into_iter().map(|argument| argument.converted_to(&result));
            function.applied_to(values.collect(), bits_as_number(result.clone()))
        }
    };
    Ok(picked.with_coercibility(coercibility))
}

/// `None` unless some operand is a date.
fn common_date(operands: &[&Expr]) -> Option<DataType> {
    let dates = || operands.iter().filter(|each| each.data_type.has_date());
    dates().next()?;
    if dates().all(|each| each.data_type == DataType::Date) {
        return Some(DataType::Date);
    }
    Some(DataType::DateTime { precision: operands.iter().map(|each| each.time_precision()).max()? })
}

fn pick(call: &Call, wanted: Ordering) -> Result<Value> {
    let best = call.values.iter().reduce(|best, value| {
        if value.compare(best, call.collation) == wanted { value } else { best }
    });
    Ok(best.map_or(Value::Null, |best| Value::clone(best)))
}

fn same_numbers(signature: &mut Signature) -> Result<DataType> {
    let numeric = signature.arguments.iter().map(Expr::numeric).max().unwrap_or(Numeric::Int);
    let arguments = std::mem::take(&mut signature.arguments).into_iter();
    signature.arguments = arguments.map(|argument| argument.into_numeric(numeric)).collect();
    narrow::<2>(signature)
}

/// How many of the other arguments the first has reached.
fn interval(call: &Call) -> Result<Value> {
    let number = call.value(0);
    if number.is_null() {
        return Ok(Value::Int(-1));
    }
    let bounds = call.values.iter().skip(1);
    Ok(bounds.take_while(|bound| bound.compare(number, Collation::Binary).is_le()).count().into())
}
