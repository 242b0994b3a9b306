//! Assignment to ENUM and SET columns, by label or by number.

use super::Assignment;
use crate::convert::Number;
use crate::number_prefix::Prefix;
use crate::{Collation, Result, Rounding, Value};

/// Longer text is never taken for an ordinal.
const MAX_ORDINAL_LENGTH: usize = 5;

impl Assignment<'_> {
    pub fn ordinal(&self, value: &Value, members: &[String]) -> Result<i128> {
        let count = members.len() as i128;
        let ordinal = match self.member_number(value) {
            Some(number) if self.from == self.to => Some(number),
            Some(number) => Some(number).filter(|number| (1..=count).contains(number)),
            None => {
                let text = self.label(value);
                let text = self.unpadded(&text);
                self.position(text, members).map(|position| position as i128 + 1).or_else(|| {
                    whole_number(text).filter(|number| {
                        text.len() <= MAX_ORDINAL_LENGTH && (0..=count).contains(number)
                    })
                })
            }
        };
        ordinal.map_or_else(|| self.settle(self.truncated(), 0), Ok)
    }

    pub fn mask(&self, value: &Value, members: &[String]) -> Result<i128> {
        let all = (1 << members.len().min(64)) - 1;
        if let Some(number) = self.member_number(value) {
            let mask = i128::from(number as u64);
            return if mask > all { self.settle(self.truncated(), mask & all) } else { Ok(mask) };
        }
        let text = self.label(value);
        let list = self.unpadded(&text);
        let (mut mask, mut has_unknown) = (0, false);
        for label in list.split(',').filter(|_| !text.is_empty()) {
            match self.position(label, members) {
                Some(position @ ..64) => mask |= 1 << position,
                _ => has_unknown = true,
            }
        }
        match whole_number(&text) {
            Some(number) if mask == 0 && (0..=all).contains(&number) => Ok(number),
            _ if has_unknown => self.settle(self.truncated(), mask),
            _ => Ok(mask),
        }
    }

    /// The value, if it picks members by number.
    fn member_number(&self, value: &Value) -> Option<i128> {
        if !self.from.is_numeric() && self.from != self.to {
            return None;
        }
        match Number::of(value, self.from, self.context) {
            Number::Int(integer) => Some(integer),
            Number::Decimal(decimal) => Some(decimal.to_integer(Rounding::TowardZero)),
            Number::Double(double) => Some((double as i64).into()),
            Number::Text(_) => None,
        }
    }

    fn label(&self, value: &Value) -> String {
        let text = self.text(value);
        match self.to.collation().charset().decode(&text) {
            Ok(decoded) if matches!(value, Value::Bytes(_)) => decoded.into_owned(),
            _ => String::from_utf8_lossy(&text).into_owned(),
        }
    }

    fn unpadded<'t>(&self, text: &'t str) -> &'t str {
        if self.to.collation() == Collation::Binary { text } else { text.trim_end_matches(' ') }
    }

    fn position(&self, label: &str, members: &[String]) -> Option<usize> {
        let collation = self.to.collation();
        members.iter().position(|member| collation.compare(member, label).is_eq())
    }
}

fn whole_number(text: &str) -> Option<i128> {
    let prefix = Prefix::integer(text.as_bytes());
    (prefix.is_clean() && text.ends_with(|last: char| last.is_ascii_digit()))
        .then_some(prefix.number)
}
