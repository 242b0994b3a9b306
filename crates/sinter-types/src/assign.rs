//! Assignment to a column.
//!
//! A value that does not fit fails a strict statement. In any other it raises a warning, and the
//! nearest value that fits is stored. Losing only decimals or trailing spaces is just a note.

mod errors;
mod member;
mod number;
mod string;
mod temporal;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

use crate::convert::text_charset;
use crate::value_text::text_of;
use crate::{Charset, Context, DataType, Error, Json, Property, Result, Value};

/// Where a value is going, for messages.
#[derive(Clone, Copy, Debug)]
pub struct Target<'a> {
    pub table: &'a str,
    pub column: &'a str,
    /// Counted from 1.
    pub row: u64,
}

/// The value that a column of type `to` stores, in its one canonical form. NULL stays NULL.
pub fn assign(
    value: Value,
    from: &DataType,
    to: &DataType,
    target: Target<'_>,
    context: &Context,
) -> Result<Value> {
    if value.is_null() {
        return Ok(value);
    }
    if let Value::Property(property) = &value
        && *to != DataType::Property
    {
        let (value, from) = property.unquoted(to);
        return assign(value, &from, to, target, context);
    }
    let assignment = Assignment { from, to, target, context };
    Ok(match to {
        DataType::Null => Value::Null,
        DataType::Int { size, unsigned, .. } => {
            Value::Int(assignment.integer(&value, size.range(*unsigned))?)
        }
        DataType::Decimal { precision, scale, .. } => {
            assignment.decimal(&value, *precision, *scale)?.into()
        }
        DataType::Float { digits, .. } | DataType::Double { digits, .. } => {
            assignment.floating(&value, *digits)?.into()
        }
        DataType::Bit { bits } => Value::Int(assignment.bits(&value, *bits)?),
        DataType::Year => Value::Int(assignment.year(&value)?),
        DataType::String { form, length, collation } => {
            assignment.string(value, *form, *length as usize, collation.charset())?
        }
        DataType::Date | DataType::DateTime { .. } | DataType::Timestamp { .. } => {
            assignment.date_time(&value)?.into()
        }
        DataType::Time { precision } => assignment.time(&value, *precision)?.into(),
        DataType::Enum { members, .. } => Value::Int(assignment.ordinal(&value, members)?),
        DataType::Set { members, .. } => Value::Int(assignment.mask(&value, members)?),
        DataType::Json => assignment.json(value)?,
        DataType::Property => Property::of(&value, from, &context.time_zone).into(),
    })
}

struct Assignment<'a> {
    from: &'a DataType,
    to: &'a DataType,
    target: Target<'a>,
    context: &'a Context,
}

impl Assignment<'_> {
    fn json(&self, value: Value) -> Result<Value> {
        let Target { table, column, .. } = self.target;
        let invalid =
            |reason: &str, position| errors::invalid_json(reason, position, table, column);
        if let Value::Json(document) = &value {
            return document.check_keys().map(|()| value.clone());
        }
        if self.from.is_numeric() || self.from.is_temporal() {
            return Err(invalid("not a JSON text, may need CAST", 0));
        }
        if text_charset(&value, self.from) == Charset::Binary {
            return Err(crate::errors::json_from_binary());
        }
        let document = Json::parse(&String::from_utf8_lossy(&self.text(&value)));
        let document = document.map_err(|error| error.into_error(invalid))?;
        document.check_keys().map(|()| document.into())
    }

    fn text<'v>(&self, value: &'v Value) -> Cow<'v, [u8]> {
        text_of(value, self.from, &self.context.time_zone)
    }

    /// Complains, and stores `nearest` if the statement goes on.
    fn settle<T>(&self, condition: Error, nearest: T) -> Result<T> {
        self.context.complain(condition).map(|()| nearest)
    }

    fn out_of_range(&self) -> Error {
        errors::out_of_range(self.target.column, self.target.row)
    }

    fn truncated(&self) -> Error {
        errors::truncated(self.target.column, self.target.row)
    }

    fn too_long(&self) -> Error {
        errors::too_long(self.target.column, self.target.row)
    }

    fn incorrect(&self, kind: &str, shown: &str) -> Error {
        errors::incorrect_value(kind, shown, self.target.column, self.target.row)
    }
}
