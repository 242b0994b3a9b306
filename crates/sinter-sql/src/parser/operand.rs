//! What stands between infix operators.

use sinter_types::{Result, limits};

use super::Parser;
use super::expr::Level;
use crate::ast::{Case, CastType, Expr, Literal, Match};
use crate::errors;
use crate::lexer::Kind;

impl Parser<'_> {
    /// A value, with the prefix operators before it.
    pub(super) fn operand(&mut self) -> Result<Expr> {
        if let Some(literal) = self.literal()? {
            return Ok(Expr::Literal(literal));
        }
        match self.token.kind {
            Kind::Word | Kind::QuotedName if self.at_call() => self.call(),
            Kind::Word | Kind::QuotedName => self.column(),
            Kind::AtName => self.user_variable(),
            _ => self.keyword_operand(),
        }
    }

    fn keyword_operand(&mut self) -> Result<Expr> {
        let rule: fn(&mut Self) -> Result<Expr> = match self.token.spelling {
            "(" => return self.parenthesized(),
            "?" => return self.parameter().map(Expr::Parameter),
            "+" => |parser| parser.expr_from(Level::Collate),
            "-" => |parser| parser.boxed_from(Level::Collate).map(Expr::Negate),
            "~" => |parser| parser.boxed_from(Level::Collate).map(Expr::BitNot),
            "!" | "NOT" => |parser| parser.boxed_from(Level::Collate).map(Expr::Not),
            "BINARY" => |parser| {
                let operand = parser.boxed_from(Level::Collate)?;
                Ok(Expr::Cast { operand, target: CastType::Binary { length: None } })
            },
            "@@" => |parser| Ok(Expr::SystemVariable(Box::new(parser.system_variable()?))),
            "EXISTS" => |parser| parser.subquery().map(Expr::Exists),
            "CASE" => Self::case,
            "INTERVAL" => Self::leading_interval,
            "{" => Self::odbc_escape,
            "MATCH" => Self::text_match,
            _ => return self.reserved_call(),
        };
        self.advance();
        rule(self)
    }

    /// What follows MATCH.
    fn text_match(&mut self) -> Result<Expr> {
        let column = |parser: &mut Self| Ok(Expr::Column(Box::new(parser.column_name()?)));
        let columns =
            if self.at("(") { self.parenthesized_list(column)? } else { self.list(column)? };
        self.expect("AGAINST (")?;
        let query = self.expr_from(Level::BitOr)?;
        let is_boolean = self.eat_pair("IN", "BOOLEAN");
        if is_boolean {
            self.expect("MODE")?;
        } else {
            self.eat_phrase("IN NATURAL LANGUAGE MODE")?;
            self.refuse(&["WITH"], "MATCH ... WITH QUERY EXPANSION")?;
        }
        self.expect(")")?;
        Ok(Expr::Match(Box::new(Match { columns, query, is_boolean })))
    }

    pub(super) fn parameter(&mut self) -> Result<usize> {
        if !self.dialect.allow_parameters {
            return Err(self.unexpected());
        }
        if self.parameter_count == limits::MAX_PARAMETERS {
            return Err(errors::too_many_parameters());
        }
        self.expect("?")?;
        self.parameter_count += 1;
        Ok(self.parameter_count - 1)
    }

    fn column(&mut self) -> Result<Expr> {
        let name = self.column_name()?;
        if let (true, Some(database)) = (self.at("("), &name.table) {
            return Err(errors::unknown_function(format_args!("{database}.{}", name.name)));
        }
        let column = Expr::Column(Box::new(name));
        let Some(unquote) = self.eat_choice(&[("->", false), ("->>", true)]) else {
            return Ok(column);
        };
        let value = Expr::call("json_extract", vec![column, Expr::text(self.string()?)]);
        Ok(if unquote { Expr::call("json_unquote", vec![value]) } else { value })
    }

    fn user_variable(&mut self) -> Result<Expr> {
        let name = self.at_sign_name()?;
        Ok(match self.after(":=", Self::boxed_expr)? {
            Some(value) => Expr::Assign { variable: name.into(), value },
            None => Expr::UserVariable(name),
        })
    }

    /// A subquery, a row or a plain expression.
    pub(super) fn parenthesized(&mut self) -> Result<Expr> {
        let values = self.parenthesized_values()?;
        Ok(<[Expr; 1]>::try_from(values).map_or_else(Expr::Row, |[only]| only))
    }

    /// Expressions in parentheses. A query counts as one.
    pub(super) fn parenthesized_values(&mut self) -> Result<Vec<Expr>> {
        self.expect("(")?;
        let mut values = Vec::new();
        if self.at_query() {
            values.push(Expr::Subquery(self.query()?));
        } else {
            // `((SELECT 1) UNION ..)` shows itself to be a query only after its first operand.
            values.push(match self.expr()? {
                Expr::Subquery(first) if self.at_query_continuation() => {
                    Expr::Subquery(self.continue_query(first)?)
                }
                first => first,
            });
            while self.eat(",") {
                values.push(self.expr()?);
            }
        }
        self.expect(")")?;
        Ok(values)
    }

    /// What follows CASE.
    fn case(&mut self) -> Result<Expr> {
        let operand = if self.at("WHEN") { None } else { Some(self.expr()?) };
        let mut branches = Vec::new();
        while branches.is_empty() || self.at("WHEN") {
            self.expect("WHEN")?;
            let condition = self.expr()?;
            self.expect("THEN")?;
            branches.push((condition, self.expr()?));
        }
        let otherwise = self.after("ELSE", Self::expr)?;
        self.expect("END")?;
        Ok(Expr::Case(Box::new(Case { operand, branches, otherwise })))
    }

    /// What follows the brace of `{d '2020-01-31'}` or `{fn now()}`.
    fn odbc_escape(&mut self) -> Result<Expr> {
        let escape = self.name()?;
        let inner = self.expr()?;
        self.expect("}")?;
        let Expr::Literal(Literal::Text(text)) = inner else { return Ok(inner) };
        Ok(Expr::Literal(match escape.as_str() {
            "d" => Literal::Date(text),
            "t" => Literal::Time(text),
            "ts" => Literal::Timestamp(text),
            _ => Literal::Text(text),
        }))
    }
}
