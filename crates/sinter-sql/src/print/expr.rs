//! Expressions as text.

use std::fmt::{self, Display, Formatter};

use super::{
    Clause, Hex, Joined, clause, commas, list_clause, qualifier, quote_identifier, quote_string,
    when,
};
use crate::ast::{
    Aggregate, Call, Case, ColumnName, Expr, JsonFallback, JsonValue, Literal, SystemVariable,
    TrimSide, VariableScope,
};

fn not(negated: &bool) -> &'static str {
    when(*negated, " not")
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Literal(literal) => literal.fmt(f),
            Self::Column(column) => column.fmt(f),
            Self::Parameter(_) => f.write_str("?"),
            Self::UserVariable(name) => emit!(f, "@", quote_identifier(name)),
            Self::SystemVariable(variable) => variable.fmt(f),
            Self::Assign { variable, value } => {
                emit!(f, "(@", quote_identifier(variable), " := ", value, ")")
            }
            Self::Default => f.write_str("default"),
            Self::DefaultOf(column) => emit!(f, "default(", column, ")"),
            Self::InsertedValue(column) => emit!(f, "values(", column, ")"),
            Self::Row(values) => emit!(f, "row(", commas(values), ")"),
            Self::And(terms) => emit!(f, "(", Joined(terms, " and "), ")"),
            Self::Or(terms) => emit!(f, "(", Joined(terms, " or "), ")"),
            Self::Xor(left, right) => emit!(f, "(", left, " xor ", right, ")"),
            Self::Not(operand) => emit!(f, "(not(", operand, "))"),
            Self::Negate(operand) => emit!(f, "-(", operand, ")"),
            Self::BitNot(operand) => emit!(f, "~(", operand, ")"),
            Self::Binary { operator, left, right } => infix(f, left, operator.symbol(), right),
            Self::Compare { operator, left, right } => infix(f, left, operator.symbol(), right),
            Self::IsNull { operand, negated } => {
                emit!(f, "(", operand, " is", not(negated), " null)")
            }
            Self::IsTruth { operand, truth, negated } => {
                emit!(f, "(", operand, " is", not(negated), " ", truth, ")")
            }
            Self::Between { operand, low, high, negated } => {
                emit!(f, "(", operand, not(negated), " between ", low, " and ", high, ")")
            }
            Self::InList { operand, list, negated } => {
                emit!(f, "(", operand, not(negated), " in (", commas(list), "))")
            }
            Self::Like { operand, pattern, escape, negated } => {
                let escape = clause(" escape ", escape.as_ref());
                emit!(f, "(", operand, not(negated), " like ", pattern, escape, ")")
            }
            Self::MemberOf { operand, array } => {
                emit!(f, "(", operand, " member of (", array, "))")
            }
            Self::Match(search) => {
                let mode = when(search.is_boolean, " in boolean mode");
                emit!(f, "(match ", commas(&search.columns), " against (", search.query, mode, "))")
            }
            Self::Case(case) => case.fmt(f),
            // COLLATE binds tighter than a sign, so a signed operand needs parentheses.
            Self::Collate { operand, collation } => match **operand {
                Self::Negate(_) | Self::BitNot(_) => {
                    emit!(f, "((", operand, ") collate ", collation, ")")
                }
                _ => emit!(f, "(", operand, " collate ", collation, ")"),
            },
            Self::Subquery(query) => emit!(f, "(", query, ")"),
            Self::Exists(query) => emit!(f, "exists(", query, ")"),
            Self::InSubquery { operand, query, negated } => {
                emit!(f, "(", operand, not(negated), " in (", query, "))")
            }
            Self::Quantified { operator, operand, all, query } => {
                let quantifier = if *all { " all (" } else { " any (" };
                emit!(f, "(", operand, " ", operator.symbol(), quantifier, query, "))")
            }
            Self::Call(call) => call.fmt(f),
            Self::Aggregate(call) => call.fmt(f),
            Self::WindowCall(call) => {
                emit!(f, call.function.name(), "(", commas(&call.arguments), ") over ", call.window)
            }
            Self::Cast { operand, target } => emit!(f, "cast(", operand, " as ", target, ")"),
            Self::ConvertCharset { operand, charset } => {
                emit!(f, "convert(", operand, " using ", charset, ")")
            }
            Self::Char { codes, charset } => {
                emit!(f, "char(", commas(codes), " using ", charset, ")")
            }
            Self::Trim { side: TrimSide::Both, remove: None, operand } => {
                emit!(f, "trim(", operand, ")")
            }
            Self::Trim { side, remove, operand } => {
                emit!(f, "trim(", side, clause(" ", remove.as_ref()), " from ", operand, ")")
            }
            Self::AddInterval { operand, amount, unit, subtract } => {
                let sign = if *subtract { " - " } else { " + " };
                emit!(f, "(", operand, sign, "interval ", amount, " ", unit.name(), ")")
            }
            Self::Extract { unit, operand } => {
                emit!(f, "extract(", unit.name(), " from ", operand, ")")
            }
            Self::TimestampDiff { unit, start, end } => {
                emit!(f, "timestampdiff(", unit.name().to_uppercase(), ",", start, ",", end, ")")
            }
            Self::JsonValue(call) => call.fmt(f),
            Self::SequenceCall(call) => {
                let value = clause(", ", call.value.as_ref());
                emit!(f, call.function.name(), "(", call.sequence, value, ")")
            }
        }
    }
}

fn infix(f: &mut Formatter<'_>, left: &Expr, symbol: &str, right: &Expr) -> fmt::Result {
    emit!(f, "(", left, " ", symbol, " ", right, ")")
}

impl Display for Literal {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("NULL"),
            Self::Bool(truth) => truth.fmt(f),
            Self::Integer(number) => number.fmt(f),
            Self::Decimal(digits) => f.write_str(digits),
            Self::Double(number) => write!(f, "{number:e}"),
            Self::Text(text) => {
                let introducer = when(f.alternate(), "_utf8mb4");
                emit!(f, introducer, quote_string(text))
            }
            // Text cannot hold these bytes, so they come back as a binary string.
            Self::Bytes(bytes) => emit!(f, "_binary x'", Hex(bytes), "'"),
            Self::Introduced { charset, bytes } => match str::from_utf8(bytes) {
                Ok(text) if charset.is_unicode() || text.is_ascii() => {
                    emit!(f, "_", charset, quote_string(text))
                }
                _ => emit!(f, "_", charset, " x'", Hex(bytes), "'"),
            },
            Self::Hex(bytes) if bytes.is_empty() => f.write_str("x''"),
            Self::Hex(bytes) => emit!(f, "0x", Hex(bytes)),
            Self::Bit(bytes) => {
                f.write_str("b'")?;
                bytes.iter().try_for_each(|byte| write!(f, "{byte:08b}"))?;
                f.write_str("'")
            }
            Self::Date(text) => emit!(f, "DATE", quote_string(text)),
            Self::Time(text) => emit!(f, "TIME", quote_string(text)),
            Self::Timestamp(text) => emit!(f, "TIMESTAMP", quote_string(text)),
        }
    }
}

impl Display for ColumnName {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (database, table) = (qualifier(self.database.as_ref()), qualifier(self.table.as_ref()));
        emit!(f, database, table, quote_identifier(&self.name))
    }
}

impl Display for SystemVariable {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let scope = match self.scope {
            None => "",
            Some(VariableScope::Session) => "session.",
            Some(VariableScope::Global) => "global.",
        };
        emit!(f, "@@", scope, quote_identifier(&self.name))
    }
}

impl Display for Case {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        emit!(f, "(case", clause(" ", self.operand.as_ref()))?;
        for (condition, result) in &self.branches {
            emit!(f, " when ", condition, " then ", result)?;
        }
        emit!(f, clause(" else ", self.otherwise.as_ref()), " end)")
    }
}

impl Display for Call {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match (self.name.as_str(), &self.arguments[..]) {
            ("get_format", [Expr::Literal(Literal::Text(kind)), format]) => {
                emit!(f, "get_format(", kind, ", ", format, ")")
            }
            // After a comparison these words would start a subquery.
            (name @ ("any" | "some"), arguments) => {
                emit!(f, "(", name, "(", commas(arguments), "))")
            }
            (name, arguments) => emit!(f, name, "(", commas(arguments), ")"),
        }
    }
}

impl Display for Aggregate {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        emit!(
            f,
            self.function.name(),
            "(",
            when(self.distinct, "distinct "),
            when(self.arguments.is_empty(), "*"),
            commas(&self.arguments),
            list_clause(" order by ", &self.order_by),
            clause(" separator ", self.separator.as_deref().map(quote_string)),
            ")",
            clause(" over ", self.window.as_ref()),
        )
    }
}

impl Display for TrimSide {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Both => "both",
            Self::Leading => "leading",
            Self::Trailing => "trailing",
        })
    }
}

impl Display for JsonValue {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let returning = clause(" returning ", self.returning);
        emit!(f, "json_value(", self.document, ", ", quote_string(&self.path), returning)?;
        emit!(f, json_fallbacks(&self.on_empty, &self.on_error), ")")
    }
}

pub(super) fn json_fallbacks<'a>(
    on_empty: &'a JsonFallback,
    on_error: &'a JsonFallback,
) -> impl Display {
    let unless_null =
        |fallback: &'a JsonFallback| Some(fallback).filter(|it| **it != JsonFallback::Null);
    Joined(
        [(on_empty, " on empty"), (on_error, " on error")]
            .map(|(fallback, event)| Clause(" ", unless_null(fallback), event)),
        "",
    )
}

impl Display for JsonFallback {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("null"),
            Self::Error => f.write_str("error"),
            Self::Default(Expr::Negate(number)) => emit!(f, "default -", number),
            Self::Default(literal) => emit!(f, "default ", literal),
        }
    }
}
