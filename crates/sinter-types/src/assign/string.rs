//! Assignment to text and binary columns.

use super::Assignment;
use crate::convert::{text_charset, to_bytes};
use crate::float_text::{DOUBLE_DIGITS, format_within};
use crate::number_text::is_space;
use crate::quote::excerpt;
use crate::{Charset, Error, Result, StringForm, Value};

impl Assignment<'_> {
    pub fn string(
        &self,
        value: Value,
        form: StringForm,
        length: usize,
        charset: Charset,
    ) -> Result<Value> {
        let value = match value {
            _ if form == StringForm::Large => value,
            Value::Double(double) => match format_within(double, DOUBLE_DIGITS, length) {
                Ok(text) => text.into(),
                Err(text) => self.settle(self.overlong(), text)?.into(),
            },
            // BIT, YEAR and ZEROFILL are stored as plain numbers, not as they show.
            Value::Int(integer) if self.from.is_numeric() => integer.to_string().into(),
            Value::Decimal(decimal) if self.from.is_zerofill() => decimal.to_string().into(),
            _ => value,
        };
        if charset == Charset::Binary {
            return self.binary(value, form, length).map(Value::Bytes);
        }
        let source = text_charset(&value, self.from);
        let (mut text, undecoded) = self.decode(value, charset);
        let kept = match form {
            _ if text.len() <= length => text.len(),
            StringForm::Large if charset.is_unicode() => text.floor_char_boundary(length),
            _ => text.char_indices().nth(length).map_or(text.len(), |(offset, _)| offset),
        };
        let (fitting, excess) = text.split_at(kept);
        if let Some(missing) = charset.first_missing(fitting) {
            self.context.complain(self.invalid_string(&source.encode(&text[missing..])))?;
            text = charset.restrict(fitting).into_owned();
        } else if !undecoded.is_empty() && excess.is_empty() && fitting.chars().count() < length {
            self.context.complain(self.invalid_string(&undecoded))?;
        } else if !undecoded.is_empty() || !excess.as_bytes().iter().all(is_space) {
            self.context.complain(self.overlong())?;
            text.truncate(kept);
        } else if !excess.is_empty() {
            if form != StringForm::Fixed {
                self.context.note(self.truncated());
            }
            text.truncate(kept);
        }
        if form == StringForm::Fixed {
            text.truncate(text.trim_end_matches(' ').len());
        }
        Ok(Value::Text(text))
    }

    fn binary(&self, value: Value, form: StringForm, length: usize) -> Result<Vec<u8>> {
        let mut bytes = match value {
            Value::Bytes(bytes) => bytes,
            _ => to_bytes(&value, self.from, &self.context.time_zone),
        };
        if bytes.len() > length {
            self.context.complain(self.overlong())?;
        }
        if bytes.len() > length || form == StringForm::Fixed {
            bytes.resize(length, 0);
        }
        Ok(bytes)
    }

    /// The value's text, and the raw bytes from the first that is not valid in `charset`.
    fn decode(&self, value: Value, charset: Charset) -> (String, Vec<u8>) {
        if let Value::Text(text) = value {
            return (text, Vec::new());
        }
        let bytes = self.text(&value);
        let valid = match value {
            Value::Bytes(_) => match charset.decode(&bytes) {
                Ok(text) => return (text.into_owned(), Vec::new()),
                Err(valid) => valid,
            },
            _ => bytes.len(),
        };
        let (text, undecoded) = bytes.split_at(valid);
        (String::from_utf8_lossy(text).into_owned(), undecoded.to_vec())
    }

    fn invalid_string(&self, rest: &[u8]) -> Error {
        self.incorrect("string", &excerpt(rest))
    }

    fn overlong(&self) -> Error {
        if self.context.strict { self.too_long() } else { self.truncated() }
    }
}
