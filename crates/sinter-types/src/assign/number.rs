//! Assignment to numeric columns.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use super::Assignment;
use crate::convert::{Number, expand_year, to_bytes, to_integer, year_of};
use crate::number_prefix::Prefix;
use crate::quote::quoted;
use crate::{DataType, Decimal, Result, Rounding, Value, to_decimal, to_double};

impl Assignment<'_> {
    pub fn integer(&self, value: &Value, range: RangeInclusive<i128>) -> Result<i128> {
        let (integer, has_garbage) = match value {
            Value::Int(integer) => (*integer, false),
            _ => self.rounded(value)?,
        };
        let is_negative = matches!(value, Value::Decimal(decimal) if decimal.is_negative());
        if !range.contains(&integer) || (is_negative && *range.start() == 0) {
            return self.settle(self.out_of_range(), integer.clamp(*range.start(), *range.end()));
        }
        if has_garbage { self.settle(self.truncated(), integer) } else { Ok(integer) }
    }

    /// The nearest integer, and whether it is from text that goes on with something else.
    fn rounded(&self, value: &Value) -> Result<(i128, bool)> {
        Ok(match Number::of_whole(value, self.from, self.context) {
            Number::Int(integer) => (integer, false),
            Number::Decimal(decimal) => (decimal.to_integer(Rounding::HalfAwayFromZero), false),
            Number::Double(double) => (double.round_ties_even() as i128, false),
            Number::Text(_) if *self.from == DataType::Json => {
                (to_integer(value, self.from, self.to.is_unsigned(), self.context)?, false)
            }
            Number::Text(text) => {
                let prefix = Prefix::rounded(text);
                if !prefix.has_digits {
                    return self
                        .settle(self.incorrect("integer", &quoted(text, self.from)), (0, false));
                }
                (prefix.number, prefix.has_garbage)
            }
        })
    }

    pub fn decimal(&self, value: &Value, precision: u8, scale: u8) -> Result<Decimal> {
        let exact = match Number::of(value, self.from, self.context) {
            Number::Int(integer) => Cow::Owned(integer.into()),
            Number::Decimal(decimal) => decimal,
            Number::Double(double) => Cow::Owned(
                Decimal::from_f64(double).unwrap_or_else(|| Decimal::extreme(double < 0.0)),
            ),
            Number::Text(_) if *self.from == DataType::Json => {
                Cow::Owned(to_decimal(value, self.from, self.context)?)
            }
            Number::Text(text) => Cow::Owned(self.decimal_from_text(text)?),
        };
        if exact.is_negative() && self.to.is_unsigned() {
            return self.settle(self.out_of_range(), Decimal::new(0, scale));
        }
        let rounded = exact.with_scale(scale);
        if rounded.integer_digits() > precision.saturating_sub(scale) {
            let largest = Decimal::largest(precision, scale);
            let nearest = if exact.is_negative() { largest.negated() } else { largest };
            return self.settle(self.out_of_range(), nearest);
        }
        if exact.scale() > scale && exact.compare(&rounded).is_ne() {
            self.context.note(self.truncated());
        }
        Ok(rounded)
    }

    fn decimal_from_text(&self, text: &[u8]) -> Result<Decimal> {
        let prefix = Prefix::decimal(text);
        if !prefix.has_digits || (!prefix.is_clean() && self.context.strict) {
            self.context.complain(self.incorrect("decimal", &quoted(text, self.from)))?;
        } else if prefix.has_garbage {
            self.context.note(self.truncated());
        }
        Ok(prefix.number)
    }

    pub fn floating(&self, value: &Value, digits: Option<(u8, u8)>) -> Result<f64> {
        let mut double = match Number::of(value, self.from, self.context) {
            Number::Text(text) if *self.from != DataType::Json => match Prefix::double(text) {
                prefix if prefix.overflows => self.settle(self.out_of_range(), prefix.number)?,
                prefix if !prefix.is_clean() => self.settle(self.truncated(), prefix.number)?,
                prefix => prefix.number,
            },
            _ => to_double(value, self.from, self.context)?,
        };
        let is_single = matches!(self.to, DataType::Float { .. });
        let mut largest = if is_single { f32::MAX.into() } else { f64::MAX };
        let smallest = |largest: f64| if self.to.is_unsigned() { 0.0 } else { -largest };
        if let Some((length, scale)) = digits {
            let unit = 10_f64.powi(scale.into());
            largest = largest.min(10_f64.powi(length.saturating_sub(scale).into()) - 1.0 / unit);
            if double >= smallest(f64::MAX) {
                double =
                    double.floor() + ((double - double.floor()) * unit).round_ties_even() / unit;
            }
        }
        if double < smallest(largest) || double > largest {
            double =
                self.settle(self.out_of_range(), double.min(largest).max(smallest(largest)))?;
        }
        Ok(if is_single { (double as f32).into() } else { double })
    }

    pub fn bits(&self, value: &Value, bits: u8) -> Result<i128> {
        let integer = match value {
            Value::Int(integer) => (*integer as u64).into(),
            Value::Double(double) => (*double as i64 as u64).into(),
            Value::Decimal(decimal) if decimal.is_negative() => {
                self.settle(self.out_of_range(), 0)?
            }
            Value::Decimal(decimal) => decimal.to_integer(Rounding::HalfAwayFromZero),
            _ => to_bytes(value, self.from, &self.context.time_zone)
                .into_iter()
                .fold(0, |sum: i128, byte| sum.saturating_mul(256).saturating_add(byte.into())),
        };
        let largest = (1 << bits.min(64)) - 1;
        if integer <= largest {
            return Ok(integer);
        }
        let is_strict = self.context.sql_mode.is_strict();
        self.settle(if is_strict { self.too_long() } else { self.out_of_range() }, largest)
    }

    pub fn year(&self, value: &Value) -> Result<i128> {
        let (number, has_garbage) = match value {
            Value::DateTime(_) | Value::Time(_) => (year_of(value, self.from, self.context), false),
            Value::Double(double @ 0.0..=2155.0) => (*double as i128, false),
            Value::Double(_) => return self.settle(self.out_of_range(), 0),
            Value::Decimal(decimal) if decimal.is_negative() => {
                return self.settle(self.out_of_range(), 0);
            }
            _ => self.rounded(value)?,
        };
        // As text, only '0000' is the zero year.
        let is_short_zero = number == 0
            && value
                .as_bytes()
                .is_some_and(|text| text.len() != 4 && Prefix::rounded(text).has_digits);
        match expand_year(if is_short_zero { 2000 } else { number }) {
            None => self.settle(self.out_of_range(), 0),
            Some(year) if has_garbage => self.settle(self.truncated(), year),
            Some(year) => Ok(year),
        }
    }
}
