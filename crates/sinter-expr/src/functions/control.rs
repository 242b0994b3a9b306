//! Functions that choose among their arguments.

use std::cmp::Ordering;

use sinter_types::{Collation, DataType, Result, Value};

use super::Takes::Any;
use super::{Call, Function, MANY, Signature, narrow};
use crate::bind::{exactly, only};
use crate::coercibility::Derivation;
use crate::conditional::{case, coalesce};
use crate::expr::Sharing;
use crate::typing::{Numeric, common_temporal, string_type, unify};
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
    let is_member = matches!(value.data_type, DataType::Enum { .. } | DataType::Set { .. });
    let value = if is_member { value.into_own_string(settings.collation) } else { value };
    let typed = Expr { nullable: true, ..value.stand_in(ExprKind::Shared(0)) };
    Ok(sharing.finish(Expr { kind: ExprKind::Case(vec![equal, Expr::null(), value]), ..typed }))
}

/// The arguments are compared in their common type, except that a date makes dates of the others.
fn extreme(function: &'static Function, arguments: Vec<Expr>, settings: &Settings) -> Result<Expr> {
    let operands: Vec<_> = arguments.iter().collect();
    let (mut result, coercibility) = unify(&operands, function.name, settings.collation)?;
    if result == DataType::Json {
        result = string_type(u32::MAX.into(), Collation::Utf8mb4Bin);
    }
    let dates: Vec<_> = operands.iter().copied().filter(|each| each.data_type.has_date()).collect();
    let compared = match &result {
        DataType::String { .. } if !dates.is_empty() => match common_temporal(&dates) {
            DataType::Date => DataType::Date,
            other => DataType::DateTime { precision: other.scale() },
        },
        DataType::String { .. } => {
            Derivation::for_comparison(&operands, function.name, settings.collation)?;
            result.clone()
        }
        _ => result.clone(),
    };
    let arguments =
        arguments.into_iter().map(|argument| match compared.has_date() && result.is_string() {
            true => crate::compare::temporal(argument, compared.clone()),
            false => argument.converted_to(&compared),
        });
    let picked = function.applied_to(arguments.collect(), compared.clone());
    Ok(picked.converted_to(&result).with_coercibility(coercibility))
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
