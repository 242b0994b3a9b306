//! Tokens to syntax tree, by recursive descent.
//!
//! Each submodule adds the rules for one part of the grammar to [`Parser`]. A rule starts at its
//! first token, unless its comment says what has been read already, and stops after its last.
//! Rules look only a few tokens ahead and never go back, so parsing takes linear time.

mod account;
mod alter;
mod column;
mod cursor;
mod ddl;
mod dml;
mod expr;
mod from;
mod function;
mod literal;
mod names;
mod operand;
mod query;
mod replication;
mod sequence;
mod set;
mod show;
mod statement;
mod table;
mod transfer;
mod types;
mod window;

use std::ops::Range;

use sinter_types::{Charset, Result, SqlMode};

use crate::ast::{Expr, Query, Statement};
use crate::errors;
use crate::lexer::{Kind, Lexer, Token, is_space};

/// The session's settings that decide how text is read.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Dialect {
    pub sql_mode: SqlMode,
    /// `character_set_client`
    pub charset: Charset,
    /// Whether `?` may stand for a value.
    pub allow_parameters: bool,
}

#[derive(Clone, Debug)]
pub struct Parsed {
    pub statement: Statement,
    pub parameter_count: usize,
    /// Where the statement is in the input, with its comments and without its semicolon.
    pub span: Range<usize>,
}

/// Reads the statements of one text, one at a time.
pub struct Parser<'a> {
    lexer: Lexer<'a>,
    dialect: Dialect,
    token: Token,
    previous_end: usize,
    /// The latest number or string, which may have to name a result column.
    last_literal: Token,
    statement_start: usize,
    parameter_count: usize,
    /// The level of the tree that is being parsed.
    depth: usize,
    /// The lowest level that the current subtree reaches so far.
    deepest: usize,
    query_depth: usize,
    /// The statement may hold a password from here on, so a syntax error must not quote it.
    is_confidential: bool,
    into: query::IntoClause,
    /// Whether the next cast may be to an array, as it may in a key part.
    array_cast: function::ArrayCast,
}

impl<'a> Parser<'a> {
    pub fn new(sql: &'a [u8], dialect: Dialect) -> Self {
        let last = sql.iter().rposition(|&byte| !is_space(byte) && byte != b';');
        let sql = &sql[..last.map_or(0, |index| index + 1)];
        Self::resume(Lexer::new(sql, dialect.sql_mode), dialect)
    }

    fn resume(lexer: Lexer<'a>, dialect: Dialect) -> Self {
        Self {
            lexer,
            dialect,
            token: Token::default(),
            previous_end: 0,
            last_literal: Token::default(),
            statement_start: 0,
            parameter_count: 0,
            depth: 0,
            deepest: 0,
            query_depth: 0,
            is_confidential: false,
            into: query::IntoClause::Forbidden,
            array_cast: function::ArrayCast::Forbidden,
        }
    }

    /// Applies from the next statement on.
    pub fn set_dialect(&mut self, dialect: Dialect) {
        self.dialect = dialect;
        self.lexer.sql_mode = dialect.sql_mode;
    }

    /// Reads up to the next semicolon, and nothing after it.
    pub fn next_statement(&mut self) -> Result<Parsed> {
        *self = Self::resume(self.lexer, self.dialect);
        self.lexer.skip_while(is_space);
        if !self.has_more() {
            return Err(errors::empty_query());
        }
        self.statement_start = self.lexer.position;
        self.advance();
        let statement = match self.token.kind {
            Kind::End => Statement::Empty,
            _ if self.at(";") && self.token.start > self.statement_start => Statement::Empty,
            _ => self.statement()?,
        };
        if !self.at_statement_end() {
            return Err(self.unexpected());
        }
        let span = self.statement_start..self.token.start;
        Ok(Parsed { statement, parameter_count: self.parameter_count, span })
    }

    /// Whether anything, if only a comment, follows the statements that have been read.
    pub fn has_more(&self) -> bool {
        !self.lexer.rest().is_empty()
    }

    /// Fails if another statement follows.
    pub fn expect_end(&self) -> Result<()> {
        match self.peek() {
            Token { kind: Kind::End, .. } => Ok(()),
            token => Err(self.syntax_error(token)),
        }
    }
}

/// Reads back what an expression's `Display` wrote.
pub fn parse_expression(sql: &str) -> Result<Expr> {
    parse_whole(sql, Parser::expr)
}

/// Reads back what a query's `Display` wrote.
pub fn parse_query(sql: &str) -> Result<Box<Query>> {
    parse_whole(sql, Parser::query)
}

fn parse_whole<'a, T>(sql: &'a str, rule: fn(&mut Parser<'a>) -> Result<T>) -> Result<T> {
    let mut parser = Parser::new(sql.as_bytes(), Dialect::default());
    parser.advance();
    let parsed = rule(&mut parser)?;
    if parser.token.kind == Kind::End { Ok(parsed) } else { Err(parser.unexpected()) }
}
