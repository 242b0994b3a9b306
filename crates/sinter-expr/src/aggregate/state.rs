//! The running value of each aggregate function.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::collections::BTreeMap;

use sinter_sql::ast::AggregateFunction;
use sinter_types::errors::internal;
use sinter_types::{Context, Decimal, Error, Json, Result, Value};

use super::Aggregate;
use super::group_concat::Pieces;
use crate::arithmetic::{divide, overflow};
use crate::{Arithmetic, bits, errors};

#[derive(Clone, Debug)]
pub(super) enum State {
    Count(u64),
    /// SUM and AVG. An `i128` holds the sum of more 64-bit integers than a scan can produce.
    Sum {
        total: Value,
        count: u64,
    },
    Extreme(Value),
    Bits(Value),
    /// Welford's method, as in MySQL, so that the last digits agree.
    Variance {
        count: u64,
        mean: f64,
        squares: f64,
    },
    Pieces(Box<Pieces>),
    JsonArray {
        elements: Vec<Json>,
        bytes: usize,
    },
    JsonObject {
        members: BTreeMap<String, Json>,
        bytes: usize,
    },
}

impl State {
    pub fn new(aggregate: &Aggregate) -> Self {
        use AggregateFunction::*;
        match aggregate.function {
            Count => Self::Count(0),
            Sum | Avg => Self::Sum { total: Value::Null, count: 0 },
            Min | Max => Self::Extreme(Value::Null),
            BitAnd | BitOr | BitXor => Self::Bits(Value::Null),
            StddevPop | StddevSamp | VarPop | VarSamp => {
                Self::Variance { count: 0, mean: 0.0, squares: 0.0 }
            }
            GroupConcat => Self::Pieces(Box::default()),
            JsonArrayAgg => Self::JsonArray { elements: Vec::new(), bytes: 0 },
            JsonObjectAgg => Self::JsonObject { members: BTreeMap::new(), bytes: 0 },
        }
    }

    /// Whether [`State::add`] is all that it needs.
    pub fn takes_one_value(&self) -> bool {
        !matches!(self, Self::Pieces(_) | Self::JsonArray { .. } | Self::JsonObject { .. })
    }

    pub fn heap_bytes(&self) -> usize {
        match self {
            Self::Extreme(value) | Self::Bits(value) if !value.is_null() => value.memory_bytes(),
            Self::Pieces(pieces) => pieces.memory_bytes,
            Self::JsonArray { bytes, .. } | Self::JsonObject { bytes, .. } => *bytes,
            _ => 0,
        }
    }

    /// Takes in a value that is not NULL.
    #[inline]
    pub fn add(&mut self, aggregate: &Aggregate, value: &Value) -> Result<()> {
        match (self, value) {
            (Self::Count(count), _) => *count += 1,
            (Self::Sum { total: Value::Int(total), count }, Value::Int(term)) => {
                *total = total.saturating_add(*term);
                *count += 1;
            }
            (Self::Sum { total: Value::Decimal(total), count }, Value::Decimal(term)) => {
                *total = total.checked_add(term).ok_or_else(|| sum_overflow(aggregate))?;
                *count += 1;
            }
            (Self::Sum { total, count }, _) => {
                *total = sum(total, value).ok_or_else(|| sum_overflow(aggregate))?;
                *count += 1;
            }
            (Self::Extreme(best) | Self::Bits(best), _) if best.is_null() => *best = value.clone(),
            (Self::Extreme(best), _) => {
                let is_max = aggregate.function == AggregateFunction::Max;
                let better = if is_max { Ordering::Greater } else { Ordering::Less };
                if value.compare(best, aggregate.data_type.collation()) == better {
                    best.clone_from(value);
                }
            }
            (Self::Bits(bits), _) => {
                let operation: fn(u64, u64) -> u64 = match aggregate.function {
                    AggregateFunction::BitAnd => |a, b| a & b,
                    AggregateFunction::BitOr => |a, b| a | b,
                    _ => |a, b| a ^ b,
                };
                *bits = bits::combine_values(bits, value, operation)?;
            }
            (Self::Variance { count, mean, squares }, Value::Double(sample)) => {
                *count += 1;
                let deviation = sample - *mean;
                *mean += deviation / *count as f64;
                *squares += deviation * (sample - *mean);
            }
            _ => return Err(internal("an aggregate's argument is unconverted")),
        }
        Ok(())
    }

    pub fn merge(&mut self, aggregate: &Aggregate, later: &Self) -> Result<()> {
        match (&mut *self, later) {
            (_, Self::Sum { count: 0, .. } | Self::Variance { count: 0, .. }) => {}
            (_, Self::Extreme(Value::Null) | Self::Bits(Value::Null)) => {}
            (_, Self::Extreme(value) | Self::Bits(value)) => self.add(aggregate, value)?,
            (Self::Count(count), Self::Count(more)) => *count += more,
            (Self::Sum { count, .. }, Self::Sum { total, count: more }) => {
                *count += more - 1;
                self.add(aggregate, total)?;
            }
            (
                Self::Variance { count, mean, squares },
                Self::Variance { count: more, mean: later_mean, squares: later_squares },
            ) => {
                let (deviation, share) =
                    (later_mean - *mean, *more as f64 / (*count + more) as f64);
                *squares += later_squares + deviation * (deviation * *count as f64 * share);
                *mean += deviation * share;
                *count += more;
            }
            _ => return Err(internal("these aggregates do not merge")),
        }
        Ok(())
    }

    /// JSON aggregates keep NULLs.
    pub fn add_json(&mut self, values: &[Cow<Value>]) -> Result<()> {
        let json = match values.last().map(Cow::as_ref) {
            Some(Value::Json(json)) => Json::clone(json),
            _ => Json::Null,
        };
        match (self, values.first().and_then(|name| name.as_text())) {
            (Self::JsonArray { elements, bytes }, _) => {
                *bytes += size_of::<Json>() + json.approximate_bytes();
                elements.push(json);
            }
            (Self::JsonObject { members, bytes }, Some(name)) => {
                let size = |json: &Json| {
                    size_of::<(String, Json)>() + name.len() + json.approximate_bytes()
                };
                *bytes += size(&json);
                *bytes -= members.insert(name.to_owned(), json).as_ref().map_or(0, size);
            }
            _ => return Err(errors::null_member_name()),
        }
        Ok(())
    }

    pub fn finish(self, aggregate: &Aggregate) -> Result<Value> {
        Ok(match self {
            Self::Count(count) => count.into(),
            Self::Sum { total, count } => finish_sum(aggregate, total, count),
            Self::Extreme(best) => best,
            Self::Bits(Value::Null) => {
                let is_and = aggregate.function == AggregateFunction::BitAnd;
                let neutral = if is_and { u64::MAX } else { 0 };
                if aggregate.data_type.is_string() {
                    Value::Bytes(vec![neutral as u8; aggregate.data_type.display_length() as usize])
                } else {
                    neutral.into()
                }
            }
            Self::Bits(Value::Int(bits)) => (bits as u64).into(),
            Self::Bits(bytes) => bytes,
            Self::Variance { count, squares, .. } => finish_variance(aggregate, count, squares)?,
            Self::JsonArray { elements, .. } if !elements.is_empty() => {
                Json::Array(elements).within_depth_limit()?.into()
            }
            Self::JsonObject { members, .. } if !members.is_empty() => {
                Json::Object(members.into_iter().collect()).within_depth_limit()?.into()
            }
            Self::JsonArray { .. } | Self::JsonObject { .. } | Self::Pieces(_) => Value::Null,
        })
    }
}

fn sum_overflow(aggregate: &Aggregate) -> Error {
    overflow(&aggregate.data_type, "sum".into())
}

/// `None` on overflow.
fn sum(total: &Value, term: &Value) -> Option<Value> {
    match (total, term) {
        (Value::Double(total), Value::Double(term)) => {
            Some(total + term).filter(|total| total.is_finite()).map(Value::from)
        }
        (Value::Property(_), _) => {
            Arithmetic::Add.apply_to_properties(total, term, &Context::default()).ok()
        }
        _ => Some(term.clone()),
    }
}

fn finish_sum(aggregate: &Aggregate, total: Value, count: u64) -> Value {
    let total = match total {
        Value::Int(integer) => Decimal::from(integer).into(),
        other => other,
    };
    match total {
        _ if aggregate.function == AggregateFunction::Sum => total,
        Value::Decimal(total) => {
            divide(&total, &i128::from(count).into(), aggregate.div_precision_increment).into()
        }
        Value::Double(total) => (total / count as f64).into(),
        Value::Property(_) => {
            let divide = Arithmetic::Divide { increment: aggregate.div_precision_increment };
            divide
                .apply_to_properties(&total, &count.into(), &Context::default())
                .unwrap_or_default()
        }
        _ => Value::Null,
    }
}

fn finish_variance(aggregate: &Aggregate, count: u64, squares: f64) -> Result<Value> {
    use AggregateFunction::*;
    let divisor = count.saturating_sub(matches!(aggregate.function, StddevSamp | VarSamp).into());
    if divisor == 0 {
        return Ok(Value::Null);
    }
    let variance = squares / divisor as f64;
    if !variance.is_finite() {
        return Err(overflow(&aggregate.data_type, "variance".into()));
    }
    let is_deviation = matches!(aggregate.function, StddevPop | StddevSamp);
    Ok(if is_deviation { variance.sqrt() } else { variance }.into())
}
