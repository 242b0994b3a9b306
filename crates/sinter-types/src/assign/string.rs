//! Assignment to text and binary columns.

use super::Assignment;
use crate::convert::{escaped, text_charset, to_bytes};
use crate::float_text::format_within;
use crate::number_text::is_space;
use crate::value_text::shown_digits;
use crate::{Charset, Error, Result, StringForm, Value};

/// How much of an invalid string a message shows.
const SHOWN_BYTES: usize = 6;

impl Assignment<'_> {
    pub fn string(
        &self,
        value: Value,
        form: StringForm,
        length: usize,
        charset: Charset,
    ) -> Result<Value> {
        let value = match value {
            Value::Double(double) if form != StringForm::Large => {
                match format_within(double, shown_digits(self.from), length) {
                    Ok(text) => text.into(),
                    Err(text) => self.settle(self.overlong(), text)?.into(),
                }
            }
            _ => value,
        };
        if charset == Charset::Binary {
            return self.binary(value, form, length).map(Value::Bytes);
        }
        let source = text_charset(&value, self.from);
        let (mut text, mut invalid) = self.decode(value, charset);
        let kept = match form {
            _ if text.len() <= length => text.len(),
            StringForm::Large if charset.is_unicode() => text.floor_char_boundary(length),
            _ => text.char_indices().nth(length).map_or(text.len(), |(offset, _)| offset),
        };
        let (fitting, excess) = text.split_at(kept);
        if let Some(missing) = charset.first_missing(fitting) {
            invalid = Some(self.invalid_string(&source.encode(&text[missing..])));
            text = charset.restrict(fitting).into_owned();
        } else if !excess.is_empty() {
            invalid = None;
            if !excess.as_bytes().iter().all(is_space) {
                self.context.complain(self.overlong())?;
            } else if form != StringForm::Fixed {
                self.context.note(self.truncated());
            }
            text.truncate(kept);
        }
        if let Some(condition) = invalid {
            self.context.complain(condition)?;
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

    /// The value's text. Of raw bytes, the part that is valid in `charset`, and an error if more follows.
    fn decode(&self, value: Value, charset: Charset) -> (String, Option<Error>) {
        if let Value::Text(text) = value {
            return (text, None);
        }
        let bytes = self.text(&value);
        if text_charset(&value, self.from) != Charset::Binary {
            return (String::from_utf8_lossy(&bytes).into_owned(), None);
        }
        match charset.decode(&bytes) {
            Ok(text) => (text.into_owned(), None),
            Err(valid) => {
                let (valid, invalid) = bytes.split_at(valid);
                (String::from_utf8_lossy(valid).into_owned(), Some(self.invalid_string(invalid)))
            }
        }
    }

    fn invalid_string(&self, rest: &[u8]) -> Error {
        let (shown, hidden) = rest.split_at(rest.len().min(SHOWN_BYTES));
        self.incorrect("string", &(escaped(shown) + if hidden.is_empty() { "" } else { "..." }))
    }

    fn overlong(&self) -> Error {
        if self.context.strict { self.too_long() } else { self.truncated() }
    }
}
