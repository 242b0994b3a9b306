//! Numbers and strings.

use std::borrow::Cow;

use sinter_types::errors::undecodable;
use sinter_types::{Charset, Result};

use super::Parser;
use crate::ast::{Expr, Literal};
use crate::charsets::find_charset;
use crate::errors;
use crate::lexer::Kind;

fn parse_digits(digits: &[u8]) -> Option<u64> {
    digits.iter().try_fold(0u64, |number, &digit| {
        number.checked_mul(10)?.checked_add(char::from(digit).to_digit(10)?.into())
    })
}

/// The bytes of a hexadecimal or bit literal, padded with zeros at the front.
fn pack_digits(literal: &[u8], bits_per_digit: usize) -> Vec<u8> {
    let digits = literal.get(2..).unwrap_or_default();
    let digits = digits.strip_suffix(b"'").unwrap_or(digits);
    let pack = |chunk: &[u8]| {
        let values = chunk.iter().filter_map(|&digit| char::from(digit).to_digit(16));
        values.fold(0, |byte, value| byte << bits_per_digit | value as u8)
    };
    digits.rchunks(8 / bits_per_digit).rev().map(pack).collect()
}

impl<'a> Parser<'a> {
    pub(super) fn decode(&self, bytes: &[u8]) -> Result<String> {
        let charset = self.dialect.charset;
        let text = charset.decode(bytes).map_err(|valid| undecodable(charset, bytes, valid))?;
        Ok(text.into_owned())
    }

    /// The literal that starts here, if one does.
    pub(super) fn literal(&mut self) -> Result<Option<Literal>> {
        let source = self.source(self.token);
        let digits = || String::from_utf8_lossy(source);
        let literal = match self.token.kind {
            Kind::Integer | Kind::Decimal => parse_digits(source)
                .map_or_else(|| Literal::Decimal(digits().into_owned()), Literal::Integer),
            Kind::Double => match digits().parse::<f64>() {
                Ok(number) if number.is_finite() => Literal::Double(number),
                _ => return Err(errors::illegal_double(digits())),
            },
            Kind::Hex => Literal::Hex(pack_digits(source, 4)),
            Kind::Bit => Literal::Bit(pack_digits(source, 1)),
            Kind::String => {
                let bytes = self.adjacent_strings();
                return Ok(Some(match self.dialect.charset.decode(&bytes) {
                    Ok(text) => Literal::Text(text.into_owned()),
                    Err(_) => Literal::Bytes(bytes.into_owned()),
                }));
            }
            Kind::NationalString => return self.introduced(Charset::Utf8mb3).map(Some),
            Kind::Word => return self.prefixed_literal(),
            _ => match self.token.spelling {
                "NULL" => Literal::Null,
                "TRUE" => Literal::Bool(true),
                "FALSE" => Literal::Bool(false),
                _ => return Ok(None),
            },
        };
        self.last_literal = self.advance();
        Ok(Some(literal))
    }

    /// A literal that starts with a word: `DATE '..'` or `_utf8mb4 '..'`.
    fn prefixed_literal(&mut self) -> Result<Option<Literal>> {
        let temporal = match self.token.spelling {
            "DATE" => Literal::Date,
            "TIME" => Literal::Time,
            "TIMESTAMP" => Literal::Timestamp,
            _ => {
                let name = self.word().strip_prefix(b"_").map(String::from_utf8_lossy);
                let Some(charset) = name.and_then(|name| find_charset(&name)) else {
                    return Ok(None);
                };
                self.advance();
                return self.introduced(charset?).map(Some);
            }
        };
        if self.peek().kind != Kind::String {
            return Ok(None);
        }
        self.advance();
        Ok(Some(temporal(self.string()?)))
    }

    fn introduced(&mut self, charset: Charset) -> Result<Literal> {
        self.last_literal = self.token;
        let bytes = match self.token.kind {
            Kind::String | Kind::NationalString => self.adjacent_strings().into_owned(),
            _ => self.bytes()?,
        };
        if charset.is_unicode() {
            charset.decode(&bytes).map_err(|valid| undecodable(charset, &bytes, valid))?;
        }
        Ok(Literal::Introduced { charset, bytes: bytes.into() })
    }

    fn adjacent_strings(&mut self) -> Cow<'a, [u8]> {
        self.last_literal = self.advance();
        let mut bytes = self.lexer.unquote(self.last_literal);
        while self.token.kind == Kind::String {
            bytes.to_mut().extend_from_slice(&self.lexer.unquote(self.token));
            self.advance();
        }
        bytes
    }

    /// A literal, or a number with a sign.
    pub(super) fn signed_literal(&mut self) -> Result<Expr> {
        let negative = self.eat_choice(&[("-", true), ("+", false)]);
        if negative.is_some() && !self.at_number() {
            return Err(self.unexpected());
        }
        let literal = Expr::Literal(self.literal()?.ok_or_else(|| self.unexpected())?);
        Ok(if negative == Some(true) { Expr::Negate(Box::new(literal)) } else { literal })
    }

    pub(super) fn at_number(&self) -> bool {
        matches!(self.token.kind, Kind::Integer | Kind::Decimal | Kind::Double)
    }

    /// One string in quotes, as text.
    pub(super) fn string(&mut self) -> Result<String> {
        if self.token.kind != Kind::String {
            return Err(self.unexpected());
        }
        let token = self.advance();
        self.decode(&self.lexer.unquote(token))
    }

    /// One string in quotes, hexadecimal or bits.
    pub(super) fn bytes(&mut self) -> Result<Vec<u8>> {
        let bytes = match self.token.kind {
            Kind::String => self.lexer.unquote(self.token).into_owned(),
            Kind::Hex => pack_digits(self.source(self.token), 4),
            Kind::Bit => pack_digits(self.source(self.token), 1),
            _ => return Err(self.unexpected()),
        };
        self.advance();
        Ok(bytes)
    }

    /// Like [`bytes`](Self::bytes), as text.
    pub(super) fn text(&mut self) -> Result<String> {
        let bytes = self.bytes()?;
        self.decode(&bytes)
    }

    pub(super) fn unsigned(&mut self) -> Result<u64> {
        let digits = (self.token.kind == Kind::Integer).then(|| self.source(self.token));
        let number = digits.and_then(parse_digits).ok_or_else(|| self.unexpected())?;
        self.advance();
        Ok(number)
    }
}
