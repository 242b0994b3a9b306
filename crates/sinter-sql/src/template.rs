//! A statement's text with `?` for the values that vary from run to run, so that one parse serves all.
//!
//! Only values in WHERE, SET and VALUES are taken out. Elsewhere the text of an expression matters: it
//! names a result column, or is matched against GROUP BY.

use sinter_types::{Decimal, Value};

use crate::Dialect;
use crate::lexer::{Kind, Lexer, Token};

/// A longer statement is seldom repeated, and a longer list is searched faster as sorted literals.
const MAX_SQL_BYTES: usize = 8 << 10;
const MAX_VALUES: usize = 64;
/// So that any scale is one that a type can have.
const MAX_DECIMAL_BYTES: usize = 30;

#[derive(Default)]
pub struct Template {
    pub text: Vec<u8>,
    /// Integers, decimals and text. A sign stays in the text.
    pub values: Vec<Value>,
}

/// Where in a statement the lexer is.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Before,
    Among,
    /// The rows of an INSERT, or the list of an IN.
    List,
    After,
}

impl Template {
    /// `None` unless `sql` is one short SELECT, INSERT, UPDATE or DELETE without a subquery.
    pub fn read(&mut self, sql: &[u8], dialect: Dialect) -> Option<()> {
        let mut lexer = Lexer::new(sql, dialect.sql_mode);
        let mut previous = lexer.next_token();
        let verb = previous.spelling;
        if sql.len() > MAX_SQL_BYTES || !matches!(verb, "SELECT" | "INSERT" | "UPDATE" | "DELETE") {
            return None;
        }
        self.text.clear();
        self.values.clear();
        let (mut place, mut copied) = (Place::Before, 0);
        loop {
            let token = lexer.next_token();
            match (token.kind, token.spelling, place) {
                (Kind::End, ..) => break,
                (Kind::Invalid, ..) | (_, "?" | "SELECT" | "TABLE", _) => return None,
                (_, ";", _) if !lexer.rest().trim_ascii().is_empty() => return None,
                (_, "WHERE", Place::Before) => place = Place::Among,
                (_, "SET", Place::Before) if verb == "UPDATE" => place = Place::Among,
                (_, "VALUES", Place::Before) if verb == "INSERT" => place = Place::List,
                (_, "IN", Place::Among) => place = Place::List,
                (_, ")", Place::List) if verb != "INSERT" => place = Place::Among,
                (
                    _,
                    "GROUP" | "HAVING" | "WINDOW" | "ORDER" | "LIMIT" | "ON",
                    Place::Among | Place::List,
                ) => {
                    place = Place::After;
                }
                (_, "-", _) if expects_value(previous, place) => continue,
                (Kind::Integer | Kind::Decimal | Kind::String, ..)
                    if expects_value(previous, place) =>
                {
                    if let Some(value) = value_of(token, &lexer, dialect) {
                        self.values.push(value);
                        self.text.extend_from_slice(&sql[copied..token.start]);
                        self.text.push(b'?');
                        copied = token.end;
                    }
                }
                _ => {}
            }
            previous = token;
        }
        self.text.extend_from_slice(&sql[copied..]);
        (self.values.len() <= MAX_VALUES).then_some(())
    }
}

fn expects_value(previous: Token, place: Place) -> bool {
    match previous.spelling {
        "=" | "<>" | "!=" | "<" | "<=" | ">" | ">=" | "BETWEEN" | "AND" => place == Place::Among,
        "(" | "," => place == Place::List,
        _ => false,
    }
}

fn value_of(token: Token, lexer: &Lexer, dialect: Dialect) -> Option<Value> {
    let digits = || str::from_utf8(&lexer.sql[token.start..token.end]).ok();
    Some(match token.kind {
        Kind::Integer => digits()?.parse::<i64>().ok()?.into(),
        Kind::Decimal => {
            Decimal::parse(digits().filter(|it| it.len() <= MAX_DECIMAL_BYTES)?)?.into()
        }
        _ => dialect.charset.decode(&lexer.unquote(token)).ok()?.into_owned().into(),
    })
}
