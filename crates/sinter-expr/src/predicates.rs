//! IN, BETWEEN, LIKE, IS and the logical operators.

use sinter_types::errors::wrong_arguments;
use sinter_types::{Collation, DataType, Property, Result, SqlMode, Value};

use crate::coercibility::Derivation;
use crate::compare::Domain;
use crate::eval::is_like;
use crate::expr::Sharing;
use crate::functions::{Call, Function};
use crate::typing::BOOLEAN;
use crate::{Comparison, Expr, ExprKind, Settings};

impl Expr {
    pub(crate) fn boolean(truth: bool) -> Self {
        Self::literal(truth.into(), BOOLEAN)
    }

    /// Flattens nested conjunctions. No terms make TRUE, and one makes itself.
    pub fn and(terms: Vec<Self>) -> Self {
        let mut flat = Vec::with_capacity(terms.len());
        for term in terms {
            match term.kind {
                ExprKind::And(inner) => flat.extend(inner),
                _ => flat.push(term.into_condition()),
            }
        }
        Self::connect(flat, ExprKind::And, true)
    }

    /// No terms make FALSE, and one makes itself.
    pub fn or(terms: Vec<Self>) -> Self {
        Self::connect(terms.into_iter().map(Self::into_condition).collect(), ExprKind::Or, false)
    }

    fn connect(mut terms: Vec<Self>, kind: fn(Vec<Self>) -> ExprKind, neutral: bool) -> Self {
        if terms.len() > 1 {
            return Self::predicate(kind(terms));
        }
        terms.pop().unwrap_or_else(|| Self::boolean(neutral))
    }

    pub(crate) fn into_condition(self) -> Self {
        self.assigned_to(&BOOLEAN)
    }

    pub fn negated_if(self, negated: bool) -> Self {
        if negated { Self::predicate(ExprKind::Not(Box::new(self.into_condition()))) } else { self }
    }

    pub fn null_test(self) -> Self {
        Self::new(ExprKind::IsNull(Box::new(self)), BOOLEAN, false)
    }

    /// `IS TRUE` or `IS FALSE`, which are never NULL.
    pub fn truth_test(self, truth: bool) -> Self {
        let condition = self.into_condition().negated_if(!truth);
        let branches = vec![condition, Self::boolean(true), Self::boolean(false)];
        Self::new(ExprKind::Case(branches), BOOLEAN, false)
    }
}

pub(crate) fn xor(operands: Vec<Expr>) -> Expr {
    static XOR: Function =
        Function::operator("xor", |call| Ok((call.value(0) != call.value(1)).into()));
    XOR.applied_to(operands.into_iter().map(|operand| operand.negated_if(true)).collect(), BOOLEAN)
}

pub(crate) fn between(operand: Expr, low: Expr, high: Expr) -> Result<Expr> {
    let domain = match (Domain::of(&operand, &low), Domain::of(&operand, &high)) {
        (Domain::TimeOrText, _) | (_, Domain::TimeOrText) => {
            return between_apart(operand, low, high);
        }
        (domain, Domain::Unknown) | (Domain::Unknown, domain) => domain,
        (first, second) if first == second => first,
        (Domain::DateTime, Domain::String) | (Domain::String, Domain::DateTime) => Domain::DateTime,
        (Domain::Time, Domain::String) | (Domain::String, Domain::Time) => Domain::Time,
        (
            Domain::Double | Domain::Exact | Domain::String,
            Domain::Double | Domain::Exact | Domain::String,
        ) => Domain::Double,
        _ => return between_apart(operand, low, high),
    };
    let collation = domain.collation(&[&operand, &low, &high], "between")?;
    let own = operand.data_type.clone();
    let [operand, low, high] =
        [operand, low, high].map(|each| Box::new(domain.admit(each, &own, collation)));
    Ok(Expr::predicate(ExprKind::Between { operand, low, high, collation }))
}

/// For bounds that share no domain.
fn between_apart(operand: Expr, low: Expr, high: Expr) -> Result<Expr> {
    let mut sharing = Sharing::default();
    let operand = sharing.share(operand);
    let bound =
        |operator, bound| Expr::compare_leniently(operator, operand.clone(), bound, "between");
    let terms =
        vec![bound(Comparison::GreaterOrEqual, low)?, bound(Comparison::LessOrEqual, high)?];
    Ok(sharing.finish(Expr::and(terms)))
}

/// Each item is compared as `=` would compare it, so the list is split by domain.
pub(crate) fn in_list(operand: Expr, list: Vec<Expr>) -> Result<Expr> {
    let mut groups: Vec<(Domain, Vec<Expr>)> = Vec::new();
    // A leaf stands for a large operand, which is then not examined again for each item.
    let leaf = operand.children().next().map(|_| operand.stand_in(ExprKind::Shared(0)));
    for item in list {
        let domain = match Domain::of_equality(leaf.as_ref().unwrap_or(&operand), &item) {
            // In a list, 24 does not stand for 2024.
            Domain::Year => Domain::Exact,
            domain => domain,
        };
        let accepts =
            |known: Domain| [domain, Domain::Unknown].contains(&known) || domain == Domain::Unknown;
        match groups.iter_mut().find(|(known, _)| accepts(*known)) {
            Some((known, items)) => {
                if *known == Domain::Unknown {
                    *known = domain;
                }
                items.push(item);
            }
            None => groups.push((domain, vec![item])),
        }
    }
    if let [(domain, items)] = groups.as_mut_slice() {
        return in_domain(*domain, operand, std::mem::take(items));
    }
    let mut sharing = Sharing::default();
    let operand = sharing.share(operand);
    let tests = groups.into_iter().map(|(domain, items)| in_domain(domain, operand.clone(), items));
    Ok(sharing.finish(Expr::or(tests.collect::<Result<_>>()?)))
}

fn in_domain(domain: Domain, operand: Expr, items: Vec<Expr>) -> Result<Expr> {
    if domain == Domain::TimeOrText {
        let equals =
            |item| Expr::compare_leniently(Comparison::Equal, operand.clone(), item, " IN ");
        return Ok(Expr::or(items.into_iter().map(equals).collect::<Result<_>>()?));
    }
    let operands: Vec<_> = std::iter::once(&operand).chain(&items).collect();
    let collation = domain.collation(&operands, " IN ")?;
    let (mut list, others): (Vec<_>, Vec<_>) = items
        .into_iter()
        .map(|item| domain.admit(item, &operand.data_type, collation))
        .partition(|item| item.as_literal().is_some_and(|value| !value.is_null()));
    list.sort_by(|left, right| {
        let [left, right] = [left, right].map(|item| item.as_literal().unwrap_or(&Value::Null));
        left.compare(right, collation)
    });
    let sorted = list.len();
    list.extend(others);
    let operand = Box::new(domain.admit(operand, &DataType::Null, collation));
    Ok(Expr::predicate(ExprKind::InList { operand, list, collation, sorted }))
}

pub(crate) fn like(
    operand: Expr,
    pattern: Expr,
    escape: Option<Expr>,
    settings: &Settings,
) -> Result<Expr> {
    static COMPUTED_ESCAPE: Function =
        Function::operator("like", like_with_escape).sees_nulls().nullable();
    let operands: Vec<_> = [&operand, &pattern].into_iter().chain(&escape).collect();
    let Derivation { collation, .. } =
        Derivation::for_comparison(&operands, "like", settings.collation)?;
    // A property may be a binary string, which no conversion to text would keep.
    let is_left_alone = operand.is_property() && collation == Property::COLLATION;
    let operand = Box::new(if is_left_alone { operand } else { operand.into_string(collation) });
    let pattern = Box::new(pattern.into_string(collation));
    let escape = match escape.map(|escape| escape.into_string(Collation::default())) {
        None if settings.context.sql_mode.contains(SqlMode::NO_BACKSLASH_ESCAPES) => None,
        None => Some('\\'),
        Some(escape) => match escape.as_literal() {
            Some(value) => escape_character(value)?,
            None if escape.is_constant() => {
                let operands = vec![*operand, *pattern, escape];
                return Ok(COMPUTED_ESCAPE.applied_to(operands, BOOLEAN).prepared_with(collation));
            }
            None => return Err(wrong_arguments("ESCAPE")),
        },
    };
    Ok(Expr::predicate(ExprKind::Like { operand, pattern, escape, collation }))
}

fn like_with_escape(call: &Call) -> Result<Value> {
    let (escape, collation) = (escape_character(call.value(2))?, call.prepared().copied());
    let (collation, interrupt) = (collation.unwrap_or_default(), call.host.interrupt());
    Ok(is_like(call.value(0), call.value(1), escape, collation, interrupt)?.into())
}

fn escape_character(escape: &Value) -> Result<Option<char>> {
    match escape {
        Value::Text(text) if text.chars().count() <= 1 => Ok(text.chars().next()),
        Value::Null => Ok(Some('\\')),

        _ => Err(wrong_arguments("ESCAPE")),
    }
}
