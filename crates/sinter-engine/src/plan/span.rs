//! The stored values of one column that can pass a test.
//!
//! A constant is never cast to the column's type. Where the two differ, the span is widened.

use std::cmp::Ordering;
use std::ops::Bound::{self, Excluded, Included, Unbounded};

use sinter_expr::{Comparison, Env};
use sinter_store::Interval;
use sinter_types::{Collation, DataType, Decimal, Json, Property, Result, Value};

use super::restriction::{Test, View, Wanted};
use crate::elements;

#[derive(Clone, Debug)]
pub enum Span {
    Everything,
    Point(Value),
    Between(Bound<Value>, Bound<Value>),
    StartsWith(Value),
}

impl Span {
    const NOT_NULL: Self = Self::Between(Excluded(Value::Null), Unbounded);

    /// Spans that together hold every value that passes `test`.
    pub fn passing(test: &Test, frame: &[Value], env: &Env) -> Result<Vec<Self>> {
        Ok(match test {
            Test::IsNull => vec![Self::Point(Value::Null)],
            Test::IsNotNull => vec![Self::NOT_NULL],
            Test::Like { pattern, escape, is_on_property } => {
                match literal_prefix(pattern.eval(frame, env)?.as_ref(), *escape) {
                    Some(Self::StartsWith(Value::Text(prefix))) if *is_on_property => {
                        properties_starting_with(prefix)
                    }
                    span => span.into_iter().collect(),
                }
            }
            Test::BinaryLike { negated: true, .. } => vec![Self::NOT_NULL],
            Test::BinaryLike { pattern, escape, .. } => {
                literal_prefix(pattern.eval(frame, env)?.as_ref(), *escape).into_iter().collect()
            }
            Test::Elements { operand, wanted, element_type } => {
                match elements::document(operand.eval(frame, env)?.as_ref()) {
                    Ok(Some(values)) => holding(values.as_elements(), *wanted, element_type),
                    Ok(None) => Vec::new(),
                    // The condition itself reports it.
                    Err(_) => vec![Self::Everything],
                }
            }
            Test::Compare { operator, operand, view } => {
                match (operand.eval(frame, env)?.into_owned(), view) {
                    (Value::Null, _) if test.admits_null() => vec![Self::Point(Value::Null)],
                    (Value::Null, _) => Vec::new(),
                    (value, View::AsStored) => compared_exactly(*operator, value),
                    (Value::Double(number), View::AsDouble) => {
                        let exact = |number| Decimal::from_f64(number).map(Value::Decimal);
                        let (low, high) = (number.next_down(), number.next_up());
                        vec![compared_roughly(*operator, exact(low), exact(high))]
                    }
                    _ => vec![Self::NOT_NULL],
                }
            }
        })
    }

    /// A span that holds all that both hold, or `None` if they share nothing.
    pub fn intersect(&self, other: &Self, collation: Collation) -> Option<Self> {
        match (self, other) {
            (Self::Everything, span) | (span, Self::Everything) => Some(span.clone()),
            (Self::Point(a), Self::Point(b)) => {
                a.compare(b, collation).is_eq().then(|| self.clone())
            }
            (point @ Self::Point(value), Self::Between(low, high))
            | (Self::Between(low, high), point @ Self::Point(value)) => {
                let at = Included(value);
                let inside = is_ordered(low.as_ref(), at, collation)
                    && is_ordered(at, high.as_ref(), collation);
                inside.then(|| point.clone())
            }
            (Self::Between(low_a, high_a), Self::Between(low_b, high_b)) => {
                let low = tighter(low_a, low_b, Ordering::Greater, collation);
                let high = tighter(high_a, high_b, Ordering::Less, collation);
                is_ordered(low.as_ref(), high.as_ref(), collation)
                    .then(|| Self::Between(low.clone(), high.clone()))
            }
            (point @ Self::Point(_), _) | (_, point @ Self::Point(_)) => Some(point.clone()),
            (prefix @ Self::StartsWith(_), _) | (_, prefix) => Some(prefix.clone()),
        }
    }

    pub fn into_interval(self) -> Interval {
        match self {
            Self::Everything => Interval::All,
            Self::Point(value) => Interval::Between(Included(value.clone()), Included(value)),
            Self::Between(low, high) => Interval::Between(low, high),
            Self::StartsWith(prefix) => Interval::StartsWith(prefix),
        }
    }
}

/// An array that has all of the values is found by any one of them.
fn holding(values: &[Json], wanted: Wanted, element_type: &DataType) -> Vec<Span> {
    let span = |value: &Json| match value {
        // Values that are equal may be written in different ways.
        Json::Int(_) | Json::Unsigned(_) | Json::Decimal(_) | Json::Double(_)
            if !element_type.is_numeric() =>
        {
            Some(Span::NOT_NULL)
        }
        Json::Date(_) | Json::DateTime(_) if element_type.is_string() => Some(Span::NOT_NULL),
        // No array has what the index would refuse.
        _ => elements::element(value, element_type, "").ok().map(Span::Point),
    };
    match (wanted, values.first()) {
        (Wanted::Any, _) => values.iter().filter_map(span).collect(),
        (Wanted::All, Some(first)) => span(first).into_iter().collect(),
        (Wanted::All, None) => vec![Span::Everything],
    }
}

fn compared_exactly(operator: Comparison, value: Value) -> Vec<Span> {
    let below = |bound| Span::Between(Excluded(Value::Null), bound);
    let above = |bound| Span::Between(bound, Unbounded);
    match operator {
        Comparison::Equal | Comparison::NullSafeEqual => vec![Span::Point(value)],
        Comparison::NotEqual => vec![below(Excluded(value.clone())), above(Excluded(value))],
        Comparison::Less => vec![below(Excluded(value))],
        Comparison::LessOrEqual => vec![below(Included(value))],
        Comparison::Greater => vec![above(Excluded(value))],
        Comparison::GreaterOrEqual => vec![above(Included(value))],
    }
}

/// For a constant that only stored values from `low` to `high` can equal.
fn compared_roughly(operator: Comparison, low: Option<Value>, high: Option<Value>) -> Span {
    let (low, high) = match operator {
        Comparison::Equal | Comparison::NullSafeEqual => (low, high),
        Comparison::NotEqual => (None, None),
        Comparison::Less | Comparison::LessOrEqual => (None, high),
        Comparison::Greater | Comparison::GreaterOrEqual => (low, None),
    };
    Span::Between(low.map_or(Excluded(Value::Null), Included), high.map_or(Unbounded, Included))
}

/// The span of strings that start as `pattern` does before its first wildcard or escape.
pub fn literal_prefix(pattern: &Value, escape: Option<char>) -> Option<Span> {
    let is_special = |character| matches!(character, '%' | '_') || Some(character) == escape;
    let prefix = match pattern {
        Value::Null => return None,
        Value::Text(text) => Value::Text(text.chars().take_while(|c| !is_special(*c)).collect()),
        Value::Bytes(bytes) if escape.is_none_or(|escape| escape.is_ascii()) => {
            let literal = bytes.iter().take_while(|byte| !is_special(char::from(**byte)));
            Value::Bytes(literal.copied().collect())
        }
        _ => return Some(Span::NOT_NULL),
    };
    Some(Span::StartsWith(prefix))
}

/// Any property but a string may show text that starts with `prefix`, wherever it sorts.
fn properties_starting_with(prefix: String) -> Vec<Span> {
    let [lowest_string, above_strings] = Property::edges_of_strings();
    vec![
        Span::Between(Excluded(Value::Null), Excluded(lowest_string)),
        Span::StartsWith(Property::new(Json::String(prefix)).into()),
        Span::Between(Included(above_strings), Unbounded),
    ]
}

/// Whether some value can lie between the two bounds.
fn is_ordered(low: Bound<&Value>, high: Bound<&Value>, collation: Collation) -> bool {
    match (low, high) {
        (Unbounded, _) | (_, Unbounded) => true,
        (Included(low), Included(high)) => low.compare(high, collation).is_le(),
        (Included(low) | Excluded(low), Included(high) | Excluded(high)) => {
            low.compare(high, collation).is_lt()
        }
    }
}

/// The bound that lies further `inward`.
fn tighter<'a>(
    a: &'a Bound<Value>,
    b: &'a Bound<Value>,
    inward: Ordering,
    collation: Collation,
) -> &'a Bound<Value> {
    match (a, b) {
        (Unbounded, bound) | (bound, Unbounded) => bound,
        (Included(x) | Excluded(x), Included(y) | Excluded(y)) => match x.compare(y, collation) {
            Ordering::Equal if matches!(a, Excluded(_)) => a,
            order if order == inward => a,
            _ => b,
        },
    }
}
