//! A position in the text of a date or a time, with the pieces that both grammars share.

use super::errors;
use crate::Error;
use crate::limits::MAX_TIME_PRECISION;
use crate::number_text::{digits_value, is_space, take_digits, take_while};

/// A delimiter that MySQL reads but warns of.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OddDelimiter {
    position: usize,
    /// What belongs there, if anything does.
    standard: Option<u8>,
}

impl OddDelimiter {
    pub fn warning(self, text: &[u8], row: u64) -> Error {
        let found = match text.get(self.position).copied().unwrap_or_default() {
            0x0B => "\\v".to_owned(),
            0x0C => "\\f".to_owned(),
            space if is_space(&space) => space.escape_ascii().to_string(),
            punctuation => char::from(punctuation).to_string(),
        };
        let text = String::from_utf8_lossy(text);
        match self.standard.map(char::from) {
            Some(standard) => errors::wrong_delimiter(found, self.position, text, row, standard),
            None => errors::superfluous_delimiter(found, self.position, text, row),
        }
    }
}

/// The decimals of a second.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Fraction {
    pub microsecond: u32,
    pub precision: u8,
    /// The seventh digit is 5 or more.
    pub rounds_up: bool,
}

impl Fraction {
    pub fn from_digits(digits: &[u8]) -> Self {
        let (kept, dropped) = digits.split_at(digits.len().min(MAX_TIME_PRECISION.into()));
        let precision = kept.len() as u8;
        Self {
            microsecond: digits_value(kept) as u32 * super::fraction_unit(precision),
            precision,
            rounds_up: matches!(dropped, [b'5'..=b'9', ..]),
        }
    }
}

pub(super) struct Cursor<'a> {
    length: usize,
    pub rest: &'a [u8],
    /// The first one met.
    pub odd_delimiter: Option<OddDelimiter>,
}

impl<'a> Cursor<'a> {
    /// Starts after any leading spaces.
    pub fn new(text: &'a [u8]) -> Self {
        let mut cursor = Self { length: text.len(), rest: text, odd_delimiter: None };
        cursor.delimiters(is_space, None);
        cursor
    }

    pub fn at_digit(&self) -> bool {
        self.rest.first().is_some_and(u8::is_ascii_digit)
    }

    /// Takes `delimiter` if a digit follows it.
    pub fn take_before_digit(&mut self, delimiter: u8) -> bool {
        matches!(self.rest, [first, b'0'..=b'9', ..] if *first == delimiter)
            && self.rest.split_off_first().is_some()
    }

    pub fn digits(&mut self) -> &'a [u8] {
        take_digits(&mut self.rest)
    }

    pub fn digits_up_to(&mut self, most: usize) -> &'a [u8] {
        let length = self.rest.iter().take(most).take_while(|byte| byte.is_ascii_digit()).count();
        self.rest.split_off(..length).unwrap_or_default()
    }

    /// Takes a run of delimiters, of which only a single `standard` one passes without a warning.
    pub fn delimiters(&mut self, accepted: fn(&u8) -> bool, standard: Option<u8>) -> &'a [u8] {
        let position = self.length - self.rest.len();
        let run = take_while(&mut self.rest, accepted);
        let odd = match run {
            [first, ..] if Some(*first) != standard => Some(OddDelimiter { position, standard }),
            [_, _, ..] => Some(OddDelimiter { position: position + 1, standard: None }),
            _ => None,
        };
        self.odd_delimiter = self.odd_delimiter.or(odd);
        run
    }

    /// Takes trailing spaces, and returns whether anything else is left.
    pub fn has_garbage(&mut self) -> bool {
        self.delimiters(is_space, None);
        !self.rest.is_empty()
    }
}
