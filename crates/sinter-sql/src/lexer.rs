//! Bytes to tokens.
//!
//! A token is a range of the input, so lexing allocates nothing. It cannot fail either: what is
//! malformed becomes an `Invalid` token, which no rule of the grammar accepts.
//!
//! Every client character set extends ASCII, so the lexer needs no decoding.

use std::borrow::Cow;

use memchr::{memchr, memchr2};
use sinter_types::SqlMode;

use crate::keywords::{self, Keyword};

/// The version that executable comments are compared with.
const SERVER_VERSION: u32 = 80402;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    /// An unquoted name, or a keyword that may serve as one.
    Word,
    Reserved,
    QuotedName,
    Symbol,
    /// `@` and the name, if any, that directly follows it.
    AtName,
    String,
    NationalString,
    Integer,
    Decimal,
    Double,
    Hex,
    Bit,
    Invalid,
    #[default]
    End,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Token {
    pub kind: Kind,
    /// A symbol, or a keyword in upper case. Empty for every other token.
    pub spelling: &'static str,
    pub start: usize,
    pub end: usize,
}

/// Cheap to copy, which is how the parser looks ahead.
#[derive(Clone, Copy)]
pub struct Lexer<'a> {
    pub sql: &'a [u8],
    pub position: usize,
    pub sql_mode: SqlMode,
    in_executable_comment: bool,
    /// The next word directly follows a dot, which makes it a name whatever it looks like.
    qualified: bool,
}

/// Longer symbols come before their prefixes.
const COMPOUND_SYMBOLS: [&str; 13] =
    ["<=>", "->>", "<=", ">=", "<>", "!=", "<<", ">>", "&&", "||", ":=", "->", "@@"];
const SIMPLE_SYMBOLS: &str = "=*+-/%<>!&|^~?;{}";

pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

pub fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

impl<'a> Lexer<'a> {
    pub fn new(sql: &'a [u8], sql_mode: SqlMode) -> Self {
        Self { sql, position: 0, sql_mode, in_executable_comment: false, qualified: false }
    }

    pub fn next_token(&mut self) -> Token {
        let comments_closed = self.skip_blanks();
        let start = self.position;
        let (kind, spelling) = match self.rest().first() {
            Some(&first) if comments_closed => self.scan(first),
            None if !self.in_executable_comment => (Kind::End, ""),
            _ => (Kind::Invalid, ""),
        };
        Token { kind, spelling, start, end: self.position }
    }

    /// The first byte of the next token. Cheaper than reading it.
    pub fn next_byte(mut self) -> u8 {
        self.skip_blanks();
        self.byte(0)
    }

    /// The content of a string or a quoted name, with its escapes resolved.
    pub fn unquote(&self, token: Token) -> Cow<'a, [u8]> {
        let start = token.start + usize::from(token.kind == Kind::NationalString);
        let Some([quote, content @ .., _]) = self.sql.get(start..token.end) else {
            return Cow::Borrowed(&[]);
        };
        let escape = self.escape_byte(token.kind, *quote);
        let mut rest = content;
        let mut resolved = Vec::new();
        while let Some(index) = memchr2(*quote, escape, rest) {
            let (plain, [_, escaped, tail @ ..]) = rest.split_at(index) else { break };
            resolved.reserve(rest.len());
            resolved.extend_from_slice(plain);
            match escaped {
                b'0' => resolved.push(0),
                b'b' => resolved.push(0x08),
                b'n' => resolved.push(b'\n'),
                b'r' => resolved.push(b'\r'),
                b't' => resolved.push(b'\t'),
                b'Z' => resolved.push(0x1A),
                // These keep their backslash for LIKE to see.
                b'%' | b'_' => resolved.extend([b'\\', *escaped]),
                _ => resolved.push(*escaped),
            }
            rest = tail;
        }
        if resolved.is_empty() {
            return Cow::Borrowed(content);
        }
        resolved.extend_from_slice(rest);
        Cow::Owned(resolved)
    }

    pub fn rest(&self) -> &'a [u8] {
        self.sql.get(self.position..).unwrap_or_default()
    }

    /// The byte `offset` ahead, or 0 past the end.
    fn byte(&self, offset: usize) -> u8 {
        self.sql.get(self.position + offset).copied().unwrap_or(0)
    }

    pub fn skip_while(&mut self, test: impl Fn(u8) -> bool) -> usize {
        let length = self.rest().iter().take_while(|&&byte| test(byte)).count();
        self.position += length;
        length
    }

    /// Skips white space and comments. Returns false at a comment that never ends.
    fn skip_blanks(&mut self) -> bool {
        loop {
            self.skip_while(is_space);
            match self.rest() {
                [b'#', ..] | [b'-', b'-'] | [b'-', b'-', ..=b' ' | 0x7F, ..] => {
                    self.position += memchr(b'\n', self.rest()).unwrap_or(self.rest().len());
                }
                [b'/', b'*', body @ ..] => match self.block_comment_length(body) {
                    Some(length) => self.position += "/*".len() + length,
                    None => return false,
                },
                [b'*', b'/', ..] if self.in_executable_comment => {
                    self.in_executable_comment = false;
                    self.position += "*/".len();
                }
                _ => return true,
            }
        }
    }

    /// How much to skip after `/*`: the whole comment, or only the mark of an executable one.
    fn block_comment_length(&mut self, body: &[u8]) -> Option<usize> {
        let mark_length = match body {
            [b'S', b'!', ..] => "S!".len(),
            [b'!', rest @ ..] => match comment_version(rest) {
                (version, _) if version > SERVER_VERSION => return comment_end(body, true),
                (_, digits) => "!".len() + digits,
            },
            _ => return comment_end(body, false),
        };
        self.in_executable_comment = true;
        Some(mark_length)
    }

    fn scan(&mut self, first: u8) -> (Kind, &'static str) {
        if std::mem::take(&mut self.qualified) {
            self.skip_while(is_name_byte);
            return (Kind::Word, "");
        }
        let kind = match (first, self.byte(1)) {
            (b',', _) => return self.take_symbol(","),
            (b'(', _) => return self.take_symbol("("),
            (b')', _) => return self.take_symbol(")"),
            (b'0'..=b'9', _) => self.number(),
            (b'"', _) if self.sql_mode.contains(SqlMode::ANSI_QUOTES) => {
                self.quoted(Kind::QuotedName)
            }
            (b'\'' | b'"', _) => self.quoted(Kind::String),
            (b'`', _) => self.quoted(Kind::QuotedName),
            (b'n' | b'N', b'\'') => {
                self.position += 1;
                self.quoted(Kind::NationalString)
            }
            (b'x' | b'X', b'\'') => self.quoted_digits(Kind::Hex, 16),
            (b'b' | b'B', b'\'') => self.quoted_digits(Kind::Bit, 2),
            (b'.', b'0'..=b'9') if !self.follows_name() => self.number(),
            (b'.', next) => {
                self.qualified = is_name_byte(next);
                return self.take_symbol(".");
            }
            (b'@', next) if next != b'@' => {
                self.position += 1;
                self.skip_while(|byte| is_name_byte(byte) || byte == b'.');
                Kind::AtName
            }
            _ if is_name_byte(first) => return self.word(),
            _ => return self.operator(first),
        };
        (kind, "")
    }

    fn follows_name(&self) -> bool {
        let previous = self.position.checked_sub(1).and_then(|index| self.sql.get(index));
        previous.is_some_and(|&byte| is_name_byte(byte) || byte == b'`')
    }

    fn take_symbol(&mut self, symbol: &'static str) -> (Kind, &'static str) {
        self.position += symbol.len();
        (Kind::Symbol, symbol)
    }

    fn operator(&mut self, first: u8) -> (Kind, &'static str) {
        let rest = self.rest();
        let compound = COMPOUND_SYMBOLS.iter().find(|symbol| rest.starts_with(symbol.as_bytes()));
        let simple = || {
            let index = SIMPLE_SYMBOLS.bytes().position(|symbol| symbol == first)?;
            SIMPLE_SYMBOLS.get(index..=index)
        };
        compound.copied().or_else(simple).map_or((Kind::Invalid, ""), |it| self.take_symbol(it))
    }

    fn word(&mut self) -> (Kind, &'static str) {
        let rest = self.rest();
        let word = &rest[..self.skip_while(is_name_byte)];
        if self.byte(0) == b'.' && is_name_byte(self.byte(1)) {
            return (Kind::Word, "");
        }
        match word {
            // `$tag$` quotes the body of a stored program.
            [b'$', tag @ ..] if tag.contains(&b'$') => (Kind::Invalid, ""),
            _ => match keywords::find(word) {
                Some(Keyword { spelling, is_reserved: true }) => (Kind::Reserved, spelling),
                Some(Keyword { spelling, is_reserved: false }) => (Kind::Word, spelling),
                None => (Kind::Word, ""),
            },
        }
    }

    /// A number, or a name that starts with digits.
    fn number(&mut self) -> Kind {
        let rest = self.rest();
        self.skip_while(|byte| byte.is_ascii_digit());
        if self.byte(0) == b'.' {
            self.position += 1;
            self.skip_while(|byte| byte.is_ascii_digit());
            return match self.byte(0) {
                b'e' | b'E' if self.skip_exponent() => Kind::Double,
                b'e' | b'E' => Kind::Invalid,
                _ => Kind::Decimal,
            };
        }
        if !is_name_byte(self.byte(0)) {
            return Kind::Integer;
        }
        if matches!(self.byte(0), b'e' | b'E') && self.skip_exponent() {
            return Kind::Double;
        }
        self.skip_while(is_name_byte);
        let in_radix = |digits: &[u8], radix| {
            !digits.is_empty() && digits.iter().all(|&byte| char::from(byte).is_digit(radix))
        };
        match &rest[..rest.len() - self.rest().len()] {
            [b'0', b'x', digits @ ..] if in_radix(digits, 16) => Kind::Hex,
            [b'0', b'b', digits @ ..] if in_radix(digits, 2) => Kind::Bit,
            _ => Kind::Word,
        }
    }

    fn skip_exponent(&mut self) -> bool {
        let digits_at = 1 + usize::from(matches!(self.byte(1), b'+' | b'-'));
        let found = self.byte(digits_at).is_ascii_digit();
        if found {
            self.position += digits_at;
            self.skip_while(|byte| byte.is_ascii_digit());
        }
        found
    }

    /// The byte, besides the quote itself, that takes the meaning off the next one.
    fn escape_byte(&self, kind: Kind, quote: u8) -> u8 {
        let plain =
            kind == Kind::QuotedName || self.sql_mode.contains(SqlMode::NO_BACKSLASH_ESCAPES);
        if plain { quote } else { b'\\' }
    }

    fn quoted(&mut self, kind: Kind) -> Kind {
        let quote = self.byte(0);
        let escape = self.escape_byte(kind, quote);
        self.position += 1;
        while let Some(index) = memchr2(quote, escape, self.rest()) {
            self.position += index;
            if self.byte(0) == quote && self.byte(1) != quote {
                self.position += 1;
                return kind;
            }
            self.position += 2;
        }
        self.position = self.sql.len();
        Kind::Invalid
    }

    /// `x'1F'` or `b'101'`
    fn quoted_digits(&mut self, kind: Kind, radix: u32) -> Kind {
        self.position += "x'".len();
        let digits = self.skip_while(|byte| char::from(byte).is_digit(radix));
        if self.byte(0) != b'\'' || (kind == Kind::Hex && digits % 2 == 1) {
            return Kind::Invalid;
        }
        self.position += 1;
        kind
    }
}

/// The version that follows `/*!`, and its length: five digits, six before a space, or none.
fn comment_version(text: &[u8]) -> (u32, usize) {
    let length = match text.iter().take(7).take_while(|byte| byte.is_ascii_digit()).count() {
        ..=4 => 0,
        6 if text.get(6).copied().is_some_and(is_space) => 6,
        _ => 5,
    };
    let digits = text.iter().take(length);
    (digits.fold(0, |version, digit| version * 10 + u32::from(digit - b'0')), length)
}

/// The length of a comment's body with its closing mark. One for a later version may hold others.
fn comment_end(body: &[u8], may_nest: bool) -> Option<usize> {
    let mut nested = false;
    let mut index = 0;
    loop {
        match body.get(index..index + 2)? {
            b"/*" if may_nest && !nested => nested = true,
            b"*/" if nested => nested = false,
            b"*/" => return Some(index + 2),
            _ => {
                index += 1;
                continue;
            }
        }
        index += 2;
    }
}
