//! JSON text to a document, failing for MySQL's reasons at MySQL's positions.

use super::{Json, errors, marks};
use crate::Error;
use crate::limits::MAX_JSON_DEPTH;
use crate::number_text::{take_byte, take_digits, take_sign, take_while};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct JsonSyntaxError {
    pub reason: &'static str,
    /// In bytes.
    pub position: usize,
}

const TOO_DEEP: &str = "Terminate parsing due to Handler error.";
const INVALID_VALUE: &str = "Invalid value.";
const INVALID_SURROGATE: &str = "The surrogate pair in string is invalid.";

impl JsonSyntaxError {
    /// Error 3157 for a document that nests too deeply, and otherwise the caller's wording.
    pub fn into_error(self, describe: impl FnOnce(&'static str, usize) -> Error) -> Error {
        if self.is_too_deep() { errors::too_deep() } else { describe(self.reason, self.position) }
    }

    pub fn is_too_deep(self) -> bool {
        self.reason == TOO_DEEP
    }
}

type Parsed<T> = Result<T, JsonSyntaxError>;

impl Json {
    /// Parses a function's argument, numbered from 1, and fails with the error for that.
    pub fn parse_argument(text: &str, number: usize, function: &str) -> Result<Self, Error> {
        let describe =
            |reason, position| errors::invalid_argument(number, function, reason, position);
        Self::parse(text).map_err(|error| error.into_error(describe))
    }

    pub fn parse(text: &str) -> Parsed<Self> {
        Self::read(text, false)
    }

    /// Also gives values the types that their [`marks`] name.
    pub fn parse_with_types(text: &str) -> Parsed<Self> {
        Self::read(text, true)
    }

    fn read(text: &str, reads_marks: bool) -> Parsed<Self> {
        // MySQL reads no further than a NUL.
        let text = text.split_once('\0').map_or(text, |(before, _)| before);
        let mut parser = Parser { text, rest: text.as_bytes(), reads_marks };
        parser.skip_whitespace();
        if parser.rest.is_empty() {
            return Err(parser.error("The document is empty."));
        }
        let document = parser.value(0)?;
        if !parser.rest.is_empty() {
            return Err(parser.error("The document root must not be followed by other values."));
        }
        Ok(document)
    }
}

struct Parser<'a> {
    text: &'a str,
    rest: &'a [u8],
    reads_marks: bool,
}

impl<'a> Parser<'a> {
    fn position(&self) -> usize {
        self.text.len() - self.rest.len()
    }

    fn text_since(&self, start: usize) -> &'a str {
        &self.text[start..self.position()]
    }

    fn error(&self, reason: &'static str) -> JsonSyntaxError {
        JsonSyntaxError { reason, position: self.position() }
    }

    fn skip_whitespace(&mut self) {
        take_while(&mut self.rest, |byte| matches!(byte, b' ' | b'\t' | b'\n' | b'\r'));
    }

    /// Takes a punctuation mark with the whitespace around it.
    fn take_mark(&mut self, mark: u8) -> bool {
        self.skip_whitespace();
        let found = take_byte(&mut self.rest, mark);
        self.skip_whitespace();
        found
    }

    fn value(&mut self, depth: usize) -> Parsed<Json> {
        let start = self.position();
        let mut value = match self.rest.first() {
            Some(b'[' | b'{') if depth == MAX_JSON_DEPTH => return Err(self.error(TOO_DEEP)),
            Some(b'[') => {
                let unclosed = "Missing a comma or ']' after an array element.";
                Json::Array(self.list(*b"[]", unclosed, |parser| parser.value(depth + 1))?)
            }
            Some(b'{') => {
                let unclosed = "Missing a comma or '}' after an object member.";
                let members = self.list(*b"{}", unclosed, |parser| parser.member(depth + 1))?;
                Json::Object(members.into_iter().collect())
            }
            Some(b'"') => Json::String(self.string()?),
            Some(b'n') => self.keyword("null", Json::Null)?,
            Some(b't') => self.keyword("true", Json::Bool(true))?,
            Some(b'f') => self.keyword("false", Json::Bool(false))?,
            _ => self.number()?,
        };
        if self.reads_marks {
            value = marks::read(self.text_since(start), &value).unwrap_or(value);
        }
        self.skip_whitespace();
        Ok(value)
    }

    fn list<Item>(
        &mut self,
        [open, close]: [u8; 2],
        unclosed: &'static str,
        item: impl Fn(&mut Self) -> Parsed<Item>,
    ) -> Parsed<Vec<Item>> {
        self.take_mark(open);
        let mut items = Vec::new();
        while !self.take_mark(close) {
            if !items.is_empty() && !self.take_mark(b',') {
                return Err(self.error(unclosed));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn member(&mut self, depth: usize) -> Parsed<(String, Json)> {
        if !self.rest.starts_with(b"\"") {
            return Err(self.error("Missing a name for object member."));
        }
        let name = self.string()?;
        if !self.take_mark(b':') {
            return Err(self.error("Missing a colon after a name of object member."));
        }
        Ok((name, self.value(depth)?))
    }

    fn keyword(&mut self, word: &str, value: Json) -> Parsed<Json> {
        let found = word.bytes().all(|letter| take_byte(&mut self.rest, letter));
        if found { Ok(value) } else { Err(self.error(INVALID_VALUE)) }
    }

    fn number(&mut self) -> Parsed<Json> {
        let too_big = self.error("Number too big to be stored in double.");
        take_byte(&mut self.rest, b'-');
        if !take_byte(&mut self.rest, b'0') {
            self.digits(INVALID_VALUE)?;
        }
        if take_byte(&mut self.rest, b'.') {
            self.digits("Miss fraction part in number.")?;
        }
        if take_byte(&mut self.rest, b'e') || take_byte(&mut self.rest, b'E') {
            take_sign(&mut self.rest);
            self.digits("Miss exponent in number.")?;
        }
        let number = self.text_since(too_big.position);
        match number.parse() {
            Ok(integer) if (i64::MIN.into()..=u64::MAX.into()).contains(&integer) => {
                Ok(if integer > u32::MAX.into() {
                    Json::Unsigned(integer)
                } else {
                    Json::Int(integer)
                })
            }
            _ => {
                number.parse().ok().filter(|n: &f64| n.is_finite()).map(Json::Double).ok_or(too_big)
            }
        }
    }

    fn digits(&mut self, missing: &'static str) -> Parsed<()> {
        if take_digits(&mut self.rest).is_empty() { Err(self.error(missing)) } else { Ok(()) }
    }

    fn string(&mut self) -> Parsed<String> {
        take_byte(&mut self.rest, b'"');
        let mut string = String::new();
        loop {
            let start = self.position();
            take_while(&mut self.rest, |byte| !matches!(byte, b'"' | b'\\' | ..b' '));
            string.push_str(self.text_since(start));
            let position = self.position();
            let fail = |reason| JsonSyntaxError { reason, position };
            match self.rest.split_off_first() {
                Some(b'"') => return Ok(string),
                Some(b'\\') => string.push(self.escape().map_err(fail)?),
                Some(_) => return Err(fail("Invalid encoding in string.")),
                None => return Err(fail("Missing a closing quotation mark in string.")),
            }
        }
    }

    fn escape(&mut self) -> Result<char, &'static str> {
        Ok(match self.rest.split_off_first() {
            Some(&same @ (b'"' | b'\\' | b'/')) => same.into(),
            Some(b'b') => '\u{8}',
            Some(b'f') => '\u{C}',
            Some(b'n') => '\n',
            Some(b'r') => '\r',
            Some(b't') => '\t',
            Some(b'u') => return self.unicode_escape(),
            _ => return Err("Invalid escape character in string."),
        })
    }

    fn unicode_escape(&mut self) -> Result<char, &'static str> {
        let first = self.code_unit()?;
        let mut second = None;
        if (0xD800..0xDC00).contains(&first) {
            self.rest = self.rest.strip_prefix(b"\\u").ok_or(INVALID_SURROGATE)?;
            second = Some(self.code_unit()?);
        }
        let mut decoded = char::decode_utf16([first].into_iter().chain(second));
        decoded.next().and_then(Result::ok).ok_or(INVALID_SURROGATE)
    }

    fn code_unit(&mut self) -> Result<u16, &'static str> {
        let add_digit = |sum, &digit| Some(sum << 4 | char::from(digit).to_digit(16)? as u16);
        let unit = self.rest.split_off(..4).and_then(|digits| digits.iter().try_fold(0, add_digit));
        unit.ok_or("Incorrect hex digit after \\u escape in string.")
    }
}
