//! Writes bound expressions as text, with a name for each slot.

use std::cell::RefCell;

use foldhash::HashMap;
use sinter_expr::{Aggregate, Expr, ExprKind};
use sinter_types::{Context, DataType, Value, convert};

use crate::logical::{SortKey, Windowed};

/// A shared operand is written at each of its uses, so nested ones would multiply without a limit.
const MAX_TEXT_BYTES: usize = 2048;

/// The names of one query's slots and arguments.
pub struct Names<'a> {
    pub slots: Vec<String>,
    pub arguments: Vec<String>,
    /// By id: the arguments of the subqueries written so far.
    pub subqueries: &'a RefCell<HashMap<usize, Vec<String>>>,
}

impl Names<'_> {
    pub fn assign(&mut self, first_slot: usize, names: impl IntoIterator<Item = String>) {
        self.slots.iter_mut().skip(first_slot).zip(names).for_each(|(slot, name)| *slot = name);
    }

    pub fn of(&self, expr: &Expr) -> String {
        self.write(expr, &[])
    }

    pub fn each<'e>(&self, expressions: impl IntoIterator<Item = &'e Expr>) -> Vec<String> {
        expressions.into_iter().map(|expr| self.of(expr)).collect()
    }

    pub fn list<'e>(&self, expressions: impl IntoIterator<Item = &'e Expr>) -> String {
        self.each(expressions).join(", ")
    }

    pub fn order(&self, keys: &[SortKey]) -> String {
        let key = |key: &SortKey| self.of(&key.expr) + if key.descending { " DESC" } else { "" };
        keys.iter().map(key).collect::<Vec<_>>().join(", ")
    }

    pub fn aggregate(&self, call: &Aggregate) -> String {
        let arguments = Some(self.list(call.expressions())).filter(|list| !list.is_empty());
        let distinct = if call.is_distinct() { "distinct " } else { "" };
        format!("{}({distinct}{})", call.name(), arguments.as_deref().unwrap_or("*"))
    }

    pub fn windowed(&self, function: &Windowed) -> String {
        match function {
            Windowed::Aggregate(call) => self.aggregate(call),
            Windowed::Positional(call) => {
                let arguments = call.value.iter().chain(&call.count).chain(&call.default);
                format!("{}({})", call.function.name(), self.list(arguments))
            }
        }
    }

    fn write(&self, expr: &Expr, shared: &[String]) -> String {
        if let ExprKind::Let { values, body } = &expr.kind {
            let values: Vec<String> =
                values.iter().map(|value| self.write(value, shared)).collect();
            return self.write(body, &values);
        }
        let operands: Vec<String> =
            expr.children().map(|child| self.write(child, shared)).collect();
        let mut text = self.node(expr, operands, shared);
        if text.len() > MAX_TEXT_BYTES {
            text.truncate(text.floor_char_boundary(MAX_TEXT_BYTES));
            text.push_str("...");
        }
        text
    }

    fn node(&self, expr: &Expr, operands: Vec<String>, shared: &[String]) -> String {
        let infix = |word: &str| format!("({})", operands.join(&format!(" {word} ")));
        let name = |names: &[String], place: &usize| names.get(*place).cloned().unwrap_or_default();
        let (first, rest) =
            operands.split_first().map_or(("", &[][..]), |(first, rest)| (first.as_str(), rest));
        if let Some((_, property)) = expr.as_property() {
            return format!("{first}.{property}");
        }
        match &expr.kind {
            ExprKind::Literal(Value::Property(property)) => property.json().to_string(),
            ExprKind::Convert(_) if expr.is_property() => first.to_owned(),
            ExprKind::Literal(value) | ExprKind::BinaryLiteral { value, .. } => {
                literal(value, &expr.data_type)
            }
            ExprKind::Column(slot) => name(&self.slots, slot),
            ExprKind::Outer(place) => name(&self.arguments, place),
            ExprKind::Shared(place) => name(shared, place),
            ExprKind::Parameter(_) => "?".to_owned(),
            ExprKind::UserVariable { name: variable, .. } => format!("@{variable}"),
            ExprKind::Assignment { variable, .. } => format!("(@{variable} := {first})"),
            ExprKind::Subquery { id, .. } => {
                self.subqueries.borrow_mut().insert(*id, operands.clone());
                format!("subquery #{}({})", id + 1, operands.join(", "))
            }
            ExprKind::Match { search, .. } => {
                let (query, columns) = operands.split_last().unzip();
                let mode = if search.is_boolean { " in boolean mode" } else { "" };
                let (query, columns) =
                    (query.map_or("", String::as_str), columns.unwrap_or_default());
                format!("(match {} against ({query}{mode}))", columns.join(","))
            }
            ExprKind::Convert(_) | ExprKind::Let { .. } => {
                format!("cast({first} as {})", expr.data_type)
            }
            ExprKind::Compare { operator, .. } => infix(operator.symbol()),
            ExprKind::Arithmetic { operator, .. } => infix(operator.symbol()),
            ExprKind::Between { .. } => format!("({first} between {})", rest.join(" and ")),
            ExprKind::InList { .. } => format!("({first} in ({}))", rest.join(", ")),
            ExprKind::Like { .. } => infix("like"),
            ExprKind::IsNull(_) => format!("({first} is null)"),
            ExprKind::Not(_) => format!("(not {first})"),
            ExprKind::And(_) => infix("and"),
            ExprKind::Or(_) => infix("or"),
            ExprKind::Case(_) => {
                let branches = operands.chunks(2).map(|branch| match branch {
                    [when, then] => format!("when {when} then {then}"),
                    _ => format!("else {}", branch.concat()),
                });
                format!("(case {} end)", branches.collect::<Vec<_>>().join(" "))
            }
            ExprKind::Coalesce(_) => format!("coalesce({})", operands.join(", ")),
            ExprKind::Call(call) => format!("{}({})", call.name(), operands.join(", ")),
        }
    }
}

fn literal(value: &Value, data_type: &DataType) -> String {
    let text = convert(value, data_type, &crate::report::Report::TEXT, &Context::default())
        .unwrap_or_default();
    match text.as_text() {
        None => "NULL".to_owned(),
        Some(text) if data_type.is_numeric() => text.to_owned(),
        Some(text) => format!("'{}'", text.replace('\'', "''").replace('\n', "\\n")),
    }
}
