//! Expressions over the properties of schemaless tables, whose types are known only row by row.
//!
//! Where a property meets another value, in a comparison, a CASE or arithmetic, the other value
//! becomes a property too. So `views + 1` is exact for whatever kind of number `views` is.

use std::borrow::Cow;

use sinter_types::errors::internal;
use sinter_types::limits::MAX_DECIMAL_SCALE;
use sinter_types::{
    Collation, Context, DataType, Decimal, Json, Property, Result, Rounding, SqlMode, Value,
    convert, to_double,
};

use crate::arithmetic::fit_integer;
use crate::expr::Sharing;
use crate::functions::{Call, Function};
use crate::typing::{BOOLEAN, WIDEST_DECIMAL};
use crate::{Arithmetic, Expr, ExprKind, Settings, conditional};

/// Below this, an integer can be negated or rounded up within a BIGINT.
const SAFE_INTEGERS: i128 = 1_000_000_000_000_000_000;

static MEMBER: Function = Function::operator("property", member).nullable();
static NUMBER: Function =
    Function::operator("number", |call| Ok(from_number(number(call.value(0), call.context)?)));
static AS_COLUMN: Function = Function::operator("as_column", as_column).nullable();
static WITH_TYPES: Function =
    Function::operator("with_types", |call| Ok(format!("{:+}", call.json(0)?).into()));

impl Expr {
    /// The property `name` of the document in `body`.
    pub fn property(body: Self, name: &str) -> Self {
        // An outer join must not make two mentions of one property differ.
        let body = Self { nullable: true, ..body };
        let name = Self::literal(name.into(), DataType::varchar(0, Property::COLLATION));
        MEMBER.applied_to(vec![body, name], DataType::Property)
    }

    /// The body and the name, if this is what [`property`](Self::property) gives.
    pub fn as_property(&self) -> Option<(&Self, &str)> {
        let ExprKind::Call(call) = &self.kind else { return None };
        match &call.arguments[..] {
            [body, name] if call.is_of(&MEMBER) => Some((body, name.as_literal()?.as_text()?)),
            _ => None,
        }
    }

    pub fn is_property(&self) -> bool {
        self.data_type == DataType::Property
    }

    /// A value that finds, in an index on a column of type `to`, every value which equals this
    /// property. `None` if one value cannot find them all.
    pub fn as_key_of(&self, to: &DataType) -> Option<Self> {
        use DataType::*;
        matches!(to, Int { .. } | Decimal { .. } | String { .. } | Date | DateTime { .. })
            .then(|| AS_COLUMN.applied_to(vec![self.clone()], to.clone()))
    }

    /// A document as the text from which a schemaless table gets back the types of its values.
    pub fn with_types_marked(self) -> Self {
        WITH_TYPES.applied_to(vec![self], DataType::Json)
    }

    /// A property as one that is a number.
    pub(crate) fn into_numeric_property(self) -> Self {
        NUMBER.applied_to(vec![self], DataType::Property)
    }
}

fn member(call: &Call) -> Result<Value> {
    let Json::Object(body) = call.json(0)? else { return Ok(Value::Null) };
    Ok(body.get(call.text(1)?).cloned().and_then(Property::new).into())
}

/// A property that no value of the type can equal may give any result.
fn as_column(call: &Call) -> Result<Value> {
    let Value::Property(property) = call.value(0) else { return Ok(Value::Null) };
    Ok(match (&**property.json(), call.data_type) {
        (_, DataType::String { collation: Collation::Binary, .. }) => {
            Value::Bytes(property.text().into_owned())
        }
        (_, DataType::String { .. }) => str::from_utf8(&property.text()).ok().into(),
        (_, to) if to.has_date() => {
            let any_date = Context { sql_mode: SqlMode::ALLOW_INVALID_DATES, ..Context::default() };
            let text = Value::Bytes(property.text().into_owned());
            convert(&text, &DataType::varbinary(0), to, &any_date)?
        }
        (Json::Int(integer), _) => Value::Int(*integer),
        (Json::Decimal(decimal), _) => decimal.clone().into(),
        (Json::Double(double), _) => Decimal::from_f64(*double).into(),
        _ => Value::Null,
    })
}

/// The integer, decimal or double that a property stands for. Text that spells an exact number is one.
fn number(value: &Value, context: &Context) -> Result<Value> {
    let Value::Property(property) = value else { return Ok(value.clone()) };
    let (value, data_type) = property.unquoted(&DataType::DOUBLE);
    let text = value.as_bytes().and_then(|bytes| str::from_utf8(bytes).ok());
    Ok(match (text.and_then(Decimal::parse), &value) {
        (Some(whole), _) if whole.scale() == 0 => narrowed(whole),
        (Some(decimal), _) => decimal.into(),
        (None, Value::Int(_) | Value::Decimal(_)) => value,
        (None, _) => to_double(&value, &data_type, context)?.into(),
    })
}

/// A whole number as an integer, if one of 64 bits holds it.
fn narrowed(whole: Decimal) -> Value {
    let integer = whole.to_integer(Rounding::TowardZero);
    let sizes = [DataType::BIGINT, DataType::BIGINT_UNSIGNED];
    sizes.iter().find_map(|size| fit_integer(integer, size)).unwrap_or_else(|| whole.into())
}

fn from_number(number: Value) -> Value {
    Property::of(&number, &DataType::Property, &Default::default()).into()
}

impl Arithmetic {
    pub(crate) fn bind_to_properties(self, left: Expr, right: Expr) -> Expr {
        let [left, right] =
            [left, right].map(|operand| Box::new(operand.converted_to(&DataType::Property)));
        Expr::new(ExprKind::Arithmetic { operator: self, left, right }, DataType::Property, true)
    }

    /// As for columns of the types that the operands turn out to have, except that an integer
    /// which outgrows 64 bits becomes a decimal.
    pub(crate) fn apply_to_properties(
        self,
        left: &Value,
        right: &Value,
        context: &Context,
    ) -> Result<Value> {
        let operands = [number(left, context)?, number(right, context)?];
        let is_whole = operands.iter().all(|number| matches!(number, Value::Int(_)));
        let is_exact = !operands.iter().any(|number| matches!(number, Value::Double(_)));
        let common =
            if is_exact || self == Self::IntegerDivide { WIDEST_DECIMAL } else { DataType::DOUBLE };
        let [left, right] = operands.map(|number| {
            crate::conversion::convert(Cow::Owned(number), &DataType::Property, &common, context)
        });
        let (left, right) = (left?, right?);
        Ok(from_number(match (self.apply(&left, &right, &common, context)?, self, &*left) {
            (Value::Decimal(quotient), Self::Divide { increment }, Value::Decimal(dividend)) => {
                let scale = dividend.scale().saturating_add(increment).min(MAX_DECIMAL_SCALE);
                quotient.with_scale(scale).into()
            }
            (Value::Decimal(whole), ..) if is_whole => narrowed(whole),
            (Value::Decimal(decimal), ..) => {
                decimal.with_scale(decimal.scale().min(MAX_DECIMAL_SCALE)).into()
            }
            (other, ..) => other,
        }))
    }
}

/// Binds a function of a number once for each kind of number that its first argument may be.
pub(crate) fn bind_for_each_number(
    arguments: Vec<Expr>,
    settings: &Settings,
    bind: impl Fn(Vec<Expr>) -> Result<Expr>,
) -> Result<Expr> {
    static IS_INTEGER: Function = Function::operator("is_integer", |call| {
        is_kind(call, |json| matches!(json, Json::Int(it) if it.abs() < SAFE_INTEGERS))
    });
    static IS_DOUBLE: Function = Function::operator("is_double", |call| {
        is_kind(call, |json| matches!(json, Json::Double(_)))
    });

    let (mut sharing, mut arguments) = (Sharing::default(), arguments.into_iter());
    let first = arguments.next().ok_or_else(|| internal("a function of no number"))?;
    let first = sharing.share(first.into_numeric_property());
    let others: Vec<_> = arguments.map(|argument| sharing.share(argument)).collect();
    let result = |kind: DataType| -> Result<Expr> {
        let result = bind([&[first.clone().retyped(kind)], &others[..]].concat())?;
        let is_number = result.data_type.is_numeric();
        Ok(if is_number { result.converted_to(&DataType::Property) } else { result })
    };
    let branches = vec![
        IS_INTEGER.applied_to(vec![first.clone()], BOOLEAN),
        result(DataType::BIGINT)?,
        IS_DOUBLE.applied_to(vec![first.clone()], BOOLEAN),
        result(DataType::DOUBLE)?,
        result(WIDEST_DECIMAL)?,
    ];
    Ok(sharing.finish(conditional::case(branches, "case", settings)?))
}

fn is_kind(call: &Call, test: fn(&Json) -> bool) -> Result<Value> {
    Ok(matches!(call.value(0), Value::Property(property) if test(property.json())).into())
}

/// Binds the one function for a property that is a number, and the other for any other.
pub(crate) fn bind_by_kind(
    operand: Expr,
    of_number: &'static Function,
    of_other: &'static Function,
    settings: &Settings,
) -> Result<Expr> {
    static IS_NUMBER: Function = Function::operator("is_number", |call| {
        is_kind(call, |json| matches!(json, Json::Int(_) | Json::Decimal(_) | Json::Double(_)))
    });
    let mut sharing = Sharing::default();
    let operand = vec![sharing.share(operand)];
    let branches = vec![
        IS_NUMBER.applied_to(operand.clone(), BOOLEAN),
        of_number.bind(operand.clone(), settings)?,
        of_other.bind(operand, settings)?,
    ];
    Ok(sharing.finish(conditional::case(branches, "case", settings)?))
}
