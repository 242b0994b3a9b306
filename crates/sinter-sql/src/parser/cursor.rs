//! What every rule is built from: moving over tokens, lists, and the bound on depth.

use std::borrow::Cow;

use sinter_types::errors::unsupported;
use sinter_types::{Error, Result, limits};

use super::Parser;
use crate::lexer::{Kind, Token};
use crate::{errors, keywords};

impl<'a> Parser<'a> {
    /// Moves on, and returns the token that was current.
    pub(super) fn advance(&mut self) -> Token {
        self.previous_end = self.token.end;
        std::mem::replace(&mut self.token, self.lexer.next_token())
    }

    /// The token after the current one.
    pub(super) fn peek(&self) -> Token {
        let mut lexer = self.lexer;
        lexer.next_token()
    }

    pub(super) fn source(&self, token: Token) -> &'a [u8] {
        self.lexer.sql.get(token.start..token.end).unwrap_or_default()
    }

    /// The current token's text, if it is an unquoted word.
    pub(super) fn word(&self) -> &'a [u8] {
        match self.token.kind {
            Kind::Word | Kind::Reserved => self.source(self.token),
            _ => &[],
        }
    }

    /// Whether the current token is this symbol or keyword.
    #[inline]
    pub(super) fn at(&self, spelling: &str) -> bool {
        self.token.spelling == spelling
    }

    pub(super) fn at_pair(&self, first: &str, second: &str) -> bool {
        self.at(first) && self.peek().spelling == second
    }

    pub(super) fn at_statement_end(&self) -> bool {
        self.token.kind == Kind::End || self.at(";")
    }

    #[inline]
    pub(super) fn eat(&mut self, spelling: &str) -> bool {
        debug_assert!(keywords::can_match(spelling), "{spelling} is not in the keyword list");
        let found = self.at(spelling);
        if found {
            self.advance();
        }
        found
    }

    pub(super) fn eat_any(&mut self, spellings: &[&str]) -> bool {
        spellings.iter().any(|spelling| self.eat(spelling))
    }

    /// Takes both tokens or neither.
    pub(super) fn eat_pair(&mut self, first: &str, second: &str) -> bool {
        self.at_pair(first, second) && self.eat(first) && self.eat(second)
    }

    /// Takes several tokens, written with spaces between. The first commits to the rest.
    #[inline]
    pub(super) fn eat_phrase(&mut self, phrase: &str) -> Result<bool> {
        let rest = phrase.strip_prefix(self.token.spelling).and_then(|rest| rest.strip_prefix(' '));
        let Some(rest) = rest else { return Ok(false) };
        self.advance();
        self.expect(rest).map(|()| true)
    }

    /// Takes a token or a phrase.
    pub(super) fn expect(&mut self, phrase: &str) -> Result<()> {
        if self.eat(phrase) || self.eat_phrase(phrase)? { Ok(()) } else { Err(self.unexpected()) }
    }

    pub(super) fn expect_any(&mut self, spellings: &[&str]) -> Result<()> {
        if self.eat_any(spellings) { Ok(()) } else { Err(self.unexpected()) }
    }

    /// Takes one of the keywords, and returns what it stands for.
    pub(super) fn eat_choice<T: Copy>(&mut self, choices: &[(&str, T)]) -> Option<T> {
        choices.iter().find(|(spelling, _)| self.eat(spelling)).map(|choice| choice.1)
    }

    pub(super) fn choice<T: Copy>(&mut self, choices: &[(&str, T)]) -> Result<T> {
        self.eat_choice(choices).ok_or_else(|| self.unexpected())
    }

    /// Runs `rule` if `keyword` comes first.
    #[inline]
    pub(super) fn after<T>(
        &mut self,
        keyword: &str,
        rule: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        if self.eat(keyword) || self.eat_phrase(keyword)? { rule(self).map(Some) } else { Ok(None) }
    }

    /// One or more items between commas.
    pub(super) fn list<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        loop {
            items.push(item(self)?);
            if !self.eat(",") {
                return Ok(items);
            }
        }
    }

    pub(super) fn in_parentheses<T>(
        &mut self,
        rule: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.expect("(")?;
        let inner = rule(self)?;
        self.expect(")")?;
        Ok(inner)
    }

    pub(super) fn parenthesized_list<T>(
        &mut self,
        item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.in_parentheses(|parser| parser.list(item))
    }

    /// Runs `rule` one level further down the tree. Every recursion passes through here.
    #[inline]
    pub(super) fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let deepest_beside = std::mem::replace(&mut self.deepest, self.depth);
        self.deepen()?;
        self.depth += 1;
        let result = rule(self);
        self.depth -= 1;
        self.deepest = self.deepest.max(deepest_beside);
        result
    }

    /// Accounts for a node that a loop puts on top of the current subtree.
    pub(super) fn deepen(&mut self) -> Result<()> {
        self.deepest += 1;
        if self.deepest > limits::MAX_SYNTAX_DEPTH {
            return Err(errors::too_deep(limits::MAX_SYNTAX_DEPTH));
        }
        sinter_types::heap::check()
    }

    /// Fails with "not supported" if the current token is one of `keywords`.
    pub(super) fn refuse(&self, keywords: &[&str], feature: &str) -> Result<()> {
        if keywords.contains(&self.token.spelling) { Err(unsupported(feature)) } else { Ok(()) }
    }

    #[cold]
    pub(super) fn unexpected(&self) -> Error {
        self.syntax_error(self.token)
    }

    #[cold]
    pub(super) fn syntax_error(&self, token: Token) -> Error {
        const NEAR_BYTES: usize = 320;
        let sql = self.lexer.sql;
        let before = sql.get(self.statement_start..token.start).unwrap_or_default();
        let end = sql.len().min(token.start + NEAR_BYTES);
        let secret = match self.is_confidential {
            true => Some(0),
            false => sql.get(self.statement_start..end).and_then(crate::start_of_secret),
        };
        let shown_end = secret.map_or(end, |offset| self.statement_start + offset);
        let mut near = self.decode_lossily(sql.get(token.start..shown_end).unwrap_or_default());
        if shown_end.max(token.start) < end {
            near.to_mut().push_str(crate::CONCEALED);
        }
        let line = 1 + memchr::memchr_iter(b'\n', before).count();
        errors::syntax(near, line)
    }

    pub(super) fn decode_lossily<'b>(&self, bytes: &'b [u8]) -> Cow<'b, str> {
        self.dialect.charset.decode(bytes).unwrap_or_else(|_| String::from_utf8_lossy(bytes))
    }
}
