//! String functions. Most work on bytes, through [`Characters`], and so serve text and binary
//! strings alike: a match of one UTF-8 string in another always falls on character boundaries.

pub(super) mod cut;
pub(super) mod encode;
mod errors;
pub(super) mod inspect;
pub(super) mod join;
pub(super) mod rewrite;

use std::borrow::Cow;

use sinter_types::errors::internal;
use sinter_types::{Collation, DataType, Result, Value};

use super::{Call, Signature};

pub(crate) use self::cut::bind_trim;
pub(crate) use self::encode::bind_char;

/// The length of a result that only `max_allowed_packet` limits.
pub(super) const UNBOUNDED: u64 = 1 << 24;

/// A string whose characters are those of UTF-8 text, or else single bytes.
#[derive(Clone, Copy)]
struct Characters<'a> {
    bytes: &'a [u8],
    /// `None` if every character is one byte.
    wide: Option<&'a str>,
}

impl<'a> Characters<'a> {
    fn of(value: &'a Value) -> Self {
        let wide = value.as_text().filter(|text| !text.is_ascii());
        Self { bytes: value.as_bytes().unwrap_or_default(), wide }
    }

    fn count(self) -> usize {
        self.wide.map_or(self.bytes.len(), |text| text.chars().count())
    }

    /// The first `count` characters, or all if there are fewer, and the rest.
    fn split(self, count: usize) -> (Self, Self) {
        let Some(text) = self.wide else {
            let (head, tail) = self.bytes.split_at(count.min(self.bytes.len()));
            return (Self { bytes: head, wide: None }, Self { bytes: tail, wide: None });
        };
        let offset = text.char_indices().nth(count).map_or(text.len(), |(offset, _)| offset);
        let (head, tail) = text.split_at(offset);
        let part = |text: &'a str| Self { bytes: text.as_bytes(), wide: Some(text) };
        (part(head), part(tail))
    }
}

/// An integer argument as a count: nothing if it is negative.
fn saturating_count(integer: i128) -> usize {
    usize::try_from(integer.max(0)).unwrap_or(usize::MAX)
}

pub(super) fn as_long_as_first(signature: &mut Signature) -> Result<DataType> {
    signature.string(signature.length(0))
}

impl Signature<'_> {
    fn literal_count(&self, position: usize) -> Option<u64> {
        Some(saturating_count(self.literal(position)?.as_int()?) as u64)
    }
}

impl<'a> Call<'a> {
    fn count(&self, position: usize) -> Result<usize> {
        self.int(position).map(saturating_count)
    }

    fn characters(&self, position: usize) -> Characters<'a> {
        Characters::of(self.value(position))
    }

    /// A string argument in the call's character set, which must be able to hold it.
    fn adapted(&self, position: usize) -> Result<Cow<'a, Value>> {
        let value = self.value(position);
        let (from, to) =
            (self.argument_type(position).collation().charset(), self.collation.charset());
        let refuse = |bytes| crate::errors::cannot_convert(bytes, from, to);
        match (value, self.collation) {
            (Value::Text(text), Collation::Binary) => {
                Ok(Cow::Owned(Value::Bytes(from.encode(text).into())))
            }
            (Value::Text(text), _) if to.first_missing(text).is_some() => {
                Err(refuse(&from.encode(text)))
            }
            (Value::Bytes(bytes), collation) if collation != Collation::Binary => {
                let text = to.decode(bytes).map_err(|_| refuse(bytes))?;
                Ok(Cow::Owned(Value::Text(text.into())))
            }
            _ => Ok(Cow::Borrowed(value)),
        }
    }

    /// The result for bytes that were made of whole characters of the arguments.
    fn string(&self, bytes: impl Into<Vec<u8>>) -> Result<Value> {
        if self.collation == Collation::Binary {
            return Ok(Value::Bytes(bytes.into()));
        }
        String::from_utf8(bytes.into()).map(Value::Text).map_err(internal)
    }

    /// Builds a result of `length` bytes, unless that is too many.
    fn bounded(&self, length: usize, build: impl FnOnce() -> Vec<u8>) -> Result<Value> {
        if self.allows_bytes(length)? { self.string(build()) } else { Ok(Value::Null) }
    }

    fn joined(&self, parts: &[&[u8]], separator: &[u8]) -> Result<Value> {
        let separators = separator.len().saturating_mul(parts.len().saturating_sub(1));
        let length = parts.iter().fold(separators, |sum, part| sum.saturating_add(part.len()));
        self.bounded(length, || parts.join(separator))
    }
}
