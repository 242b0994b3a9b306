//! Aggregate functions: an [`Aggregate`] is bound once, and each group has an [`Accumulator`].

mod group_concat;
mod state;

use std::borrow::Cow;

use foldhash::HashSet;
use sinter_sql::ast::{self, AggregateFunction};
use sinter_types::{Collation, DataType, Result, Value, key};

use self::group_concat::GroupConcat;
use self::state::State;
use crate::coercibility::Coercibility;
use crate::conversion::is_byte_operand;
use crate::typing::{INTEGER, Numeric, UNSIGNED, decimal_type, double_type, string_type};
use crate::{Env, Expr, ExprKind, Scope, Settings, bind, cast, errors};

/// The digits that a sum has beyond those of its terms.
const SUM_EXTRA_DIGITS: u32 = 22;
/// The longest binary string that BIT_AND and its kin take.
const MAX_BIT_OPERAND_BYTES: u64 = 511;

#[derive(Clone, Debug, PartialEq)]
pub struct Aggregate {
    pub data_type: DataType,
    pub nullable: bool,
    pub coercibility: Coercibility,
    function: AggregateFunction,
    arguments: Vec<Expr>,
    distinct: bool,
    div_precision_increment: u8,
    concatenation: Option<GroupConcat>,
}

/// What an aggregate has gathered from one group so far.
#[derive(Clone, Debug)]
pub struct Accumulator {
    state: State,
    /// Under DISTINCT, the keys of the arguments that were counted.
    seen: Option<Box<Seen>>,
}

#[derive(Clone, Debug, Default)]
struct Seen {
    keys: HashSet<Box<[u8]>>,
    bytes: usize,
}

/// What a set spends on an entry, beside its key.
const ENTRY_BYTES: usize = 48;

type Arguments<'a> = smallvec::SmallVec<[Cow<'a, Value>; 2]>;

impl Accumulator {
    /// The memory that it holds beyond its own size.
    pub fn heap_bytes(&self) -> usize {
        self.state.heap_bytes() + self.seen.as_ref().map_or(0, |seen| seen.bytes)
    }
}

impl Aggregate {
    pub fn bind(call: &ast::Aggregate, scope: &mut dyn Scope) -> Result<Self> {
        let arguments = call.arguments.iter().map(|argument| bind(argument, scope));
        let mut aggregate = Self {
            data_type: INTEGER,
            nullable: true,
            coercibility: Coercibility::Numeric,
            function: call.function,
            arguments: arguments.collect::<Result<_>>()?,
            distinct: call.distinct,
            div_precision_increment: scope.settings().div_precision_increment,
            concatenation: None,
        };
        if call.function == AggregateFunction::GroupConcat {
            GroupConcat::bind(&mut aggregate, call, scope)?;
        } else {
            aggregate.settle_types(&scope.settings())?;
        }
        Ok(aggregate)
    }

    /// Whether it is a COUNT that every row adds one to.
    pub fn counts_rows(&self) -> bool {
        // An outer query's column may be NULL in a total, whatever its own definition says.
        let is_there = |it: &Expr| {
            !it.nullable && (matches!(it.kind, ExprKind::Column(_)) || it.as_literal().is_some())
        };
        self.function == AggregateFunction::Count
            && !self.distinct
            && self.arguments.iter().all(is_there)
    }

    fn settle_types(&mut self, settings: &Settings) -> Result<()> {
        use AggregateFunction::*;
        let Some(first) = self.arguments.first().filter(|_| self.function != Count).cloned() else {
            self.nullable = false;
            return Ok(());
        };
        let numeric = first.numeric().max(Numeric::Decimal);
        let (argument, data_type) = match self.function {
            Sum | Avg if first.is_property() => (first.into_numeric_property(), DataType::Property),
            Sum | Avg => {
                let (digits, scale) = (first.integer_digits(), first.scale());
                let (digits, scale) = match self.function {
                    Sum => (digits + SUM_EXTRA_DIGITS, scale),
                    _ => (digits, scale + u32::from(self.div_precision_increment)),
                };
                let is_exact = numeric == Numeric::Decimal;
                (
                    first.into_number(),
                    if is_exact { decimal_type(digits, scale) } else { double_type(17, scale) },
                )
            }
            Min | Max => {
                self.distinct = false;
                self.coercibility = first.coercibility;
                let is_member =
                    matches!(first.data_type, DataType::Enum { .. } | DataType::Set { .. });
                let first =
                    if is_member { first.into_own_string(settings.collation) } else { first };
                let data_type = first.data_type.clone();
                (first, data_type)
            }
            BitAnd | BitOr | BitXor => {
                self.nullable = false;
                bit_operand(first)?
            }
            JsonArrayAgg => (cast::into_json_value(first), DataType::Json),
            JsonObjectAgg => {
                let member = self.arguments.pop().map(cast::into_json_value);
                self.arguments.extend(member);
                (member_name(first)?, DataType::Json)
            }
            _ => (first.into_numeric(Numeric::Double), DataType::DOUBLE),
        };
        self.arguments.splice(..1, [argument]);
        if !matches!(self.function, Min | Max) {
            self.coercibility = Coercibility::Implicit.for_type(&data_type);
        }
        self.data_type = data_type;
        Ok(())
    }

    /// Everything that it evaluates for a row.
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        let order = self.concatenation.iter().flat_map(|concatenation| &concatenation.order);
        self.arguments.iter().chain(order.map(|(expr, _)| expr))
    }

    pub fn expressions_mut(&mut self) -> impl Iterator<Item = &mut Expr> {
        let order =
            self.concatenation.iter_mut().flat_map(|concatenation| &mut concatenation.order);
        self.arguments.iter_mut().chain(order.map(|(expr, _)| expr))
    }

    /// The operand of MIN or MAX, and whether it is MAX.
    pub fn extreme(&self) -> Option<(&Expr, bool)> {
        let is_max = self.function == AggregateFunction::Max;
        let is_extreme = is_max || self.function == AggregateFunction::Min;
        self.arguments.first().filter(|_| is_extreme).map(|operand| (operand, is_max))
    }

    pub fn name(&self) -> &'static str {
        self.function.name()
    }

    pub fn is_distinct(&self) -> bool {
        self.distinct
    }

    /// Whether an accumulator may come to hold much memory.
    #[inline]
    pub fn can_grow(&self) -> bool {
        self.distinct
            || matches!(
                self.data_type,
                DataType::String { .. } | DataType::Json | DataType::Property
            )
    }

    pub fn can_merge(&self) -> bool {
        use AggregateFunction::*;
        !self.distinct && !matches!(self.function, GroupConcat | JsonArrayAgg | JsonObjectAgg)
    }

    /// Whether its accumulators are small, and merge into the very result of one pass. A sum of
    /// doubles does not.
    pub fn merges_exactly(&self) -> bool {
        let is_exact = self.extreme().is_some() || !self.data_type.is_floating();
        self.can_merge() && !self.can_grow() && is_exact
    }

    /// Adds to an accumulator the rows of a later one.
    pub fn merge(&self, accumulator: &mut Accumulator, later: &Accumulator) -> Result<()> {
        accumulator.state.merge(self, &later.state)
    }

    pub fn start(&self) -> Accumulator {
        Accumulator { state: State::new(self), seen: self.distinct.then(Box::default) }
    }

    #[inline]
    pub fn add(&self, accumulator: &mut Accumulator, row: &[Value], env: &Env) -> Result<()> {
        match (&mut accumulator.state, self.arguments.as_slice()) {
            (State::Count(count), []) => {
                *count += 1;
                Ok(())
            }
            (state, [argument]) if !self.distinct && state.takes_one_value() => {
                let value = argument.eval(row, env)?;
                if value.is_null() { Ok(()) } else { state.add(self, &value) }
            }
            _ => self.add_all(accumulator, row, env),
        }
    }

    fn add_all(&self, accumulator: &mut Accumulator, row: &[Value], env: &Env) -> Result<()> {
        let values = self.evaluate(row, env)?;
        if let State::JsonArray { .. } | State::JsonObject { .. } = accumulator.state {
            return accumulator.state.add_json(&values);
        }
        if values.iter().any(|value| value.is_null()) {
            return Ok(());
        }
        if let Some(seen) = &mut accumulator.seen {
            let mut identity = Vec::new();
            self.write_identity(&values, &mut identity);
            let bytes = identity.len() + ENTRY_BYTES;
            if !seen.keys.insert(identity.into()) {
                return Ok(());
            }
            seen.bytes += bytes;
        }
        match (&mut accumulator.state, &self.concatenation, values.first()) {
            (State::Pieces(pieces), Some(concatenation), _) => {
                concatenation.add(self, pieces, &values, row, env)
            }
            (state, _, Some(value)) => state.add(self, value),
            _ => Ok(()),
        }
    }

    /// Whether DISTINCT would let the row in, as far as the accumulator knows. If so, appends to
    /// `identity` bytes that the row shares with its duplicates.
    pub fn is_new(
        &self,
        accumulator: &Accumulator,
        row: &[Value],
        env: &Env,
        identity: &mut Vec<u8>,
    ) -> Result<bool> {
        let Some(seen) = &accumulator.seen else { return Ok(true) };
        let (values, start) = (self.evaluate(row, env)?, identity.len());
        self.write_identity(&values, identity);
        Ok(!values.iter().any(|value| value.is_null()) && !seen.keys.contains(&identity[start..]))
    }

    /// Adds a row that is no duplicate. From here on, finding duplicates is up to the caller.
    pub fn add_new(&self, accumulator: &mut Accumulator, row: &[Value], env: &Env) -> Result<()> {
        accumulator.seen = None;
        self.add(accumulator, row, env)
    }

    fn evaluate<'a>(&'a self, row: &'a [Value], env: &Env<'a>) -> Result<Arguments<'a>> {
        self.arguments.iter().map(|argument| argument.eval(row, env)).collect()
    }

    fn write_identity(&self, values: &[Cow<Value>], out: &mut Vec<u8>) {
        for (value, argument) in values.iter().zip(&self.arguments) {
            key::encode(value, argument.data_type.collation(), false, out);
        }
    }

    pub fn finish(&self, accumulator: Accumulator, env: &Env) -> Result<Value> {
        match (accumulator.state, &self.concatenation) {
            (State::Pieces(pieces), Some(concatenation)) => {
                concatenation.finish(*pieces, &self.data_type, env.context)
            }
            (state, _) => state.finish(self),
        }
    }
}

fn bit_operand(operand: Expr) -> Result<(Expr, DataType)> {
    if !is_byte_operand(&operand) {
        return Ok((operand.into_numeric(Numeric::Int), UNSIGNED));
    }
    if operand.text_length() > MAX_BIT_OPERAND_BYTES {
        return Err(errors::binary_aggregate_too_long());
    }
    let data_type = string_type(operand.text_length(), Collation::Binary);
    Ok((operand, data_type))
}

fn member_name(name: Expr) -> Result<Expr> {
    if crate::conversion::is_binary(&name.data_type) {
        return Err(errors::json_from_binary());
    }
    Ok(name.into_string(Collation::default()))
}
