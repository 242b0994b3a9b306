//! Function calls, and the functions that have a syntax of their own.

use std::ops::RangeInclusive;

use sinter_types::errors::unsupported;
use sinter_types::{Charset, Result};

use super::Parser;
use super::expr::Level;
use crate::ast::{
    Aggregate, AggregateFunction, BinaryOperator, Expr, IntervalUnit, JsonFallback, JsonValue,
    Literal, SequenceFunction, TrimSide, WindowFunction,
};
use crate::lexer::{Kind, is_name_byte};
use crate::{errors, keywords};

/// `CAST(.. AS type ARRAY)` may only be the whole of a key part.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ArrayCast {
    Forbidden,
    Allowed,
    Found,
}

pub(super) const MISPLACED_ARRAY_CAST: &str = "Use of CAST( .. AS .. ARRAY) outside of functional \
    index in CREATE(non-SELECT)/ALTER TABLE or in general expressions";

const ANY_COUNT: RangeInclusive<usize> = 0..=usize::MAX;
const ONE_OR_MORE: RangeInclusive<usize> = 1..=usize::MAX;

/// The functions for which a wrong number of arguments is a syntax error.
fn argument_counts(keyword: &str) -> Option<RangeInclusive<usize>> {
    Some(match keyword {
        "DATABASE" | "SCHEMA" | "USER" | "ROW_COUNT" => 0..=0,
        "ASCII" | "CHARSET" | "COLLATION" | "DATE" | "DAY" | "HOUR" | "MICROSECOND" | "MINUTE"
        | "MONTH" | "QUARTER" | "REVERSE" | "SECOND" | "TIME" | "YEAR" => 1..=1,
        "TIMESTAMP" | "WEEK" => 1..=2,
        "COALESCE" | "GROUPING" => ONE_OR_MORE,
        "LEFT" | "RIGHT" | "REPEAT" | "TRUNCATE" => 2..=2,
        "FORMAT" => 2..=3,
        "IF" | "REPLACE" => 3..=3,
        "INSERT" => 4..=4,
        _ => return None,
    })
}

/// The function that a keyword calls with or without parentheses, and whether it has a precision.
fn niladic_function(keyword: &str) -> Option<(&'static str, bool)> {
    Some(match keyword {
        "CURRENT_TIMESTAMP" | "LOCALTIME" | "LOCALTIMESTAMP" | "NOW" => ("now", true),
        "CURRENT_TIME" | "CURTIME" => ("curtime", true),
        "CURRENT_DATE" | "CURDATE" => ("curdate", false),
        "SYSDATE" => ("sysdate", true),
        "UTC_TIMESTAMP" => ("utc_timestamp", true),
        "UTC_TIME" => ("utc_time", true),
        "UTC_DATE" => ("utc_date", false),
        "CURRENT_USER" => ("current_user", false),
        _ => return None,
    })
}

impl<'a> Parser<'a> {
    pub(super) fn at_call(&self) -> bool {
        self.lexer.next_byte() == b'('
    }

    /// A call whose name is a reserved word.
    pub(super) fn reserved_call(&mut self) -> Result<Expr> {
        let keyword = self.token.spelling;
        let callable = niladic_function(keyword).is_some()
            || argument_counts(keyword).is_some()
            || Self::special_rule(keyword).is_some()
            || WindowFunction::from_name(self.word()).is_some();
        if callable { self.call() } else { Err(self.unexpected()) }
    }

    pub(super) fn call(&mut self) -> Result<Expr> {
        let keyword = self.token.spelling;
        if let Some(function) = AggregateFunction::from_name(self.word()) {
            self.advance();
            return self.aggregate(function);
        }
        if let Some(function) = WindowFunction::from_name(self.word()) {
            self.advance();
            return self.window_call(function);
        }
        if let Some((name, has_precision)) = niladic_function(keyword) {
            self.advance();
            let precision = self.call_precision(has_precision)?;
            let arguments = precision.map(|digits| Expr::Literal(Literal::Integer(digits)));
            return Ok(Expr::call(name, arguments.into_iter().collect()));
        }
        if let Some(rule) = Self::special_rule(keyword) {
            self.advance();
            return self.in_parentheses(rule);
        }
        let name = self.function_name()?;
        let counts = argument_counts(keyword).unwrap_or(ANY_COUNT);
        Ok(Expr::call(name, self.in_parentheses(|parser| parser.arguments(counts))?))
    }

    fn function_name(&mut self) -> Result<String> {
        let quoted = self.token.kind == Kind::QuotedName;
        if !quoted {
            self.token.kind = Kind::Word;
        }
        let mut name = self.name()?;
        // Quotes keep a name from meaning a keyword, and no built-in function needs them.
        let plain = name.starts_with(|first: char| first.is_ascii_alphabetic())
            && name.bytes().all(is_name_byte);
        if quoted && (!plain || keywords::find(name.as_bytes()).is_some()) {
            return Err(errors::unknown_function(name));
        }
        name.make_ascii_lowercase();
        Ok(name)
    }

    /// Nothing, `()`, or where it is allowed `(precision)`.
    pub(super) fn call_precision(&mut self, allowed: bool) -> Result<Option<u64>> {
        if !self.eat("(") {
            return Ok(None);
        }
        let precision = if allowed && !self.at(")") { Some(self.unsigned()?) } else { None };
        self.expect(")")?;
        Ok(precision)
    }

    /// Arguments between commas, up to the closing parenthesis.
    fn arguments(&mut self, counts: RangeInclusive<usize>) -> Result<Vec<Expr>> {
        let mut arguments = Vec::new();
        while arguments.len() < *counts.start()
            || (arguments.len() < *counts.end() && !self.at(")"))
        {
            if !arguments.is_empty() {
                self.expect(",")?;
            }
            arguments.push(self.expr()?);
        }
        Ok(arguments)
    }

    /// The rule for what stands between the parentheses of a function with its own syntax.
    fn special_rule(keyword: &str) -> Option<fn(&mut Parser<'a>) -> Result<Expr>> {
        Some(match keyword {
            "ROW" => |parser| parser.arguments(2..=usize::MAX).map(Expr::Row),
            "DEFAULT" => |parser| Ok(Expr::DefaultOf(Box::new(parser.column_name()?))),
            "VALUES" => |parser| Ok(Expr::InsertedValue(Box::new(parser.column_name()?))),
            "CAST" => Self::cast,
            "CONVERT" => Self::convert,
            "CHAR" => Self::char,
            "MOD" => Self::modulo,
            "TRIM" => Self::trim,
            "SUBSTRING" | "SUBSTR" => Self::substring,
            "POSITION" => Self::position,
            "EXTRACT" => Self::extract,
            "DATE_ADD" => |parser| parser.date_arithmetic(false, None),
            "DATE_SUB" => |parser| parser.date_arithmetic(true, None),
            "ADDDATE" => |parser| parser.date_arithmetic(false, Some(IntervalUnit::Day)),
            "SUBDATE" => |parser| parser.date_arithmetic(true, Some(IntervalUnit::Day)),
            "TIMESTAMPADD" => |parser| {
                let (unit, amount, operand) = parser.unit_and_pair()?;
                Ok(Expr::AddInterval { operand, amount, unit, subtract: false })
            },
            "TIMESTAMPDIFF" => |parser| {
                let (unit, start, end) = parser.unit_and_pair()?;
                Ok(Expr::TimestampDiff { unit, start, end })
            },
            "GET_FORMAT" => Self::get_format,
            "JSON_VALUE" => Self::json_value,
            "NEXTVAL" => |parser| parser.sequence_call(SequenceFunction::Next),
            "LASTVAL" => |parser| parser.sequence_call(SequenceFunction::Last),
            "SETVAL" => |parser| parser.sequence_call(SequenceFunction::Set),
            "WEIGHT_STRING" => |parser| {
                let text = parser.expr()?;
                parser.refuse(&["AS"], "WEIGHT_STRING(... AS ...)")?;
                Ok(Expr::call("weight_string", vec![text]))
            },
            _ => return None,
        })
    }

    /// An argument, and the token that must follow it.
    fn argument_before(&mut self, separator: &str) -> Result<Box<Expr>> {
        let argument = self.boxed_expr()?;
        self.expect(separator)?;
        Ok(argument)
    }

    fn cast(&mut self) -> Result<Expr> {
        let array_cast = std::mem::replace(&mut self.array_cast, ArrayCast::Forbidden);
        let operand = self.boxed_expr()?;
        self.refuse(&["AT"], "CAST(... AT TIME ZONE)")?;
        self.expect("AS")?;
        let target = self.cast_type()?;
        self.array_cast = match (self.eat("ARRAY"), array_cast) {
            (false, unchanged) => unchanged,
            (true, ArrayCast::Allowed) => ArrayCast::Found,
            (true, _) => return Err(unsupported(MISPLACED_ARRAY_CAST)),
        };
        Ok(Expr::Cast { operand, target })
    }

    fn convert(&mut self) -> Result<Expr> {
        let operand = self.boxed_expr()?;
        if self.eat("USING") {
            return Ok(Expr::ConvertCharset { operand, charset: self.charset()? });
        }
        self.expect(",")?;
        Ok(Expr::Cast { operand, target: self.cast_type()? })
    }

    fn char(&mut self) -> Result<Expr> {
        let codes = self.list(Self::expr)?.into();
        let charset = self.after("USING", Self::charset)?.unwrap_or(Charset::Binary);
        Ok(Expr::Char { codes, charset })
    }

    fn modulo(&mut self) -> Result<Expr> {
        let left = self.argument_before(",")?;
        Ok(Expr::Binary { operator: BinaryOperator::Modulo, left, right: self.boxed_expr()? })
    }

    fn trim(&mut self) -> Result<Expr> {
        use TrimSide::{Both, Leading, Trailing};
        let side = self.eat_choice(&[("BOTH", Both), ("LEADING", Leading), ("TRAILING", Trailing)]);
        let remove =
            if side.is_some() && self.at("FROM") { None } else { Some(self.boxed_expr()?) };
        match (side, remove) {
            (None, Some(operand)) if !self.at("FROM") => {
                Ok(Expr::Trim { side: Both, remove: None, operand })
            }
            (_, remove) => {
                self.expect("FROM")?;
                Ok(Expr::Trim { side: side.unwrap_or(Both), remove, operand: self.boxed_expr()? })
            }
        }
    }

    fn substring(&mut self) -> Result<Expr> {
        let mut arguments = vec![self.expr()?];
        let before_length = self.choice(&[(",", ","), ("FROM", "FOR")])?;
        arguments.push(self.expr()?);
        arguments.extend(self.after(before_length, Self::expr)?);
        Ok(Expr::call("substring", arguments))
    }

    fn position(&mut self) -> Result<Expr> {
        let needle = self.expr_from(Level::BitOr)?;
        self.expect("IN")?;
        Ok(Expr::call("locate", vec![needle, self.expr()?]))
    }

    fn extract(&mut self) -> Result<Expr> {
        let unit = self.interval_unit()?;
        self.expect("FROM")?;
        Ok(Expr::Extract { unit, operand: self.boxed_expr()? })
    }

    /// `plain_unit` is that of an amount without INTERVAL, where one is allowed.
    fn date_arithmetic(
        &mut self,
        subtract: bool,
        plain_unit: Option<IntervalUnit>,
    ) -> Result<Expr> {
        let operand = self.argument_before(",")?;
        let (amount, unit) = match plain_unit {
            Some(unit) if !self.at("INTERVAL") => (self.boxed_expr()?, unit),
            _ => {
                self.expect("INTERVAL")?;
                (self.boxed_expr()?, self.interval_unit()?)
            }
        };
        Ok(Expr::AddInterval { operand, amount, unit, subtract })
    }

    /// The arguments of TIMESTAMPADD and TIMESTAMPDIFF.
    fn unit_and_pair(&mut self) -> Result<(IntervalUnit, Box<Expr>, Box<Expr>)> {
        let token = self.token;
        let unit = self.interval_unit()?;
        if unit.name().contains('_') {
            return Err(self.syntax_error(token));
        }
        self.expect(",")?;
        Ok((unit, self.argument_before(",")?, self.boxed_expr()?))
    }

    fn get_format(&mut self) -> Result<Expr> {
        let kind = if self.at("TIMESTAMP") { "DATETIME" } else { self.token.spelling };
        self.expect_any(&["DATE", "TIME", "DATETIME", "TIMESTAMP"])?;
        self.expect(",")?;
        Ok(Expr::call("get_format", vec![Expr::text(kind), self.expr()?]))
    }

    fn json_value(&mut self) -> Result<Expr> {
        let document = *self.argument_before(",")?;
        let path = self.json_path()?;
        let returning = self.after("RETURNING", Self::cast_type)?;
        let (on_empty, on_error) = self.json_fallbacks()?;
        Ok(Expr::JsonValue(Box::new(JsonValue { document, path, returning, on_empty, on_error })))
    }

    /// A string literal, perhaps with an introducer, as a dump writes it.
    pub(super) fn json_path(&mut self) -> Result<String> {
        let token = self.token;
        match self.literal()? {
            Some(Literal::Text(path)) => Some(path),
            Some(Literal::Introduced { charset, bytes }) => {
                charset.decode(&bytes).ok().map(String::from)
            }
            _ => None,
        }
        .ok_or_else(|| self.syntax_error(token))
    }

    /// The ON EMPTY and ON ERROR clauses.
    pub(super) fn json_fallbacks(&mut self) -> Result<(JsonFallback, JsonFallback)> {
        let (mut on_empty, mut on_error) = (None, None);
        loop {
            let fallback = if self.eat("NULL") {
                JsonFallback::Null
            } else if self.eat("ERROR") {
                JsonFallback::Error
            } else if self.eat("DEFAULT") {
                JsonFallback::Default(self.signed_literal()?)
            } else {
                let or_null = |clause: Option<_>| clause.unwrap_or(JsonFallback::Null);
                return Ok((or_null(on_empty), or_null(on_error)));
            };
            self.expect("ON")?;
            if on_empty.is_none() && self.eat("EMPTY") {
                on_empty = Some(fallback);
            } else if on_error.is_none() && self.eat("ERROR") {
                on_error = Some(fallback);
            } else {
                return Err(self.unexpected());
            }
        }
    }

    /// What follows an aggregate function's name.
    fn aggregate(&mut self, function: AggregateFunction) -> Result<Expr> {
        use AggregateFunction::{Avg, Count, GroupConcat, JsonObjectAgg, Max, Min, Sum};
        self.expect("(")?;
        let distinct = matches!(function, Count | Sum | Avg | Min | Max | GroupConcat)
            && self.eat_any(&["DISTINCT", "DISTINCTROW"]);
        self.eat("ALL");
        let arguments = match function {
            Count if !distinct && self.eat("*") => Vec::new(),
            Count if distinct => self.list(Self::expr)?,
            GroupConcat => self.list(Self::expr)?,
            JsonObjectAgg => self.arguments(2..=2)?,
            _ => self.arguments(1..=1)?,
        };
        let (order_by, separator) = match function {
            GroupConcat => (self.order_by()?, self.after("SEPARATOR", Self::text)?),
            _ => (Vec::new(), None),
        };
        self.expect(")")?;
        let window = self.after("OVER", Self::window)?;
        if window.is_some() && function == GroupConcat {
            return Err(unsupported("group_concat as window function"));
        }
        if window.is_some() && distinct && !matches!(function, Min | Max) {
            return Err(unsupported("<window function>(DISTINCT ..)"));
        }
        let call = Aggregate { function, arguments, distinct, order_by, separator, window };
        Ok(Expr::Aggregate(Box::new(call)))
    }
}
