//! JSON text that keeps the types which JSON lacks. Dumps hold it, so the format is frozen.
//!
//! A type is marked by a spelling that means nothing to another parser, and that no printer chooses:
//!
//! - A decimal ends in `E-0`, as in `1.50E-0`.
//! - A date, a time or a binary string is its usual JSON string with the first character escaped,
//!   as in `"\u0032024-01-31"`.

use std::fmt::{self, Formatter};

use base64::prelude::{BASE64_STANDARD, Engine};

use super::Json;
use crate::{DateTime, Decimal, Time};

const DECIMAL_MARK: &str = "E-0";

/// `None` if plain text keeps the value's type.
pub(super) fn write(json: &Json, f: &mut Formatter<'_>) -> Option<fmt::Result> {
    match json {
        Json::Decimal(decimal) => Some(write!(f, "{decimal}{DECIMAL_MARK}")),
        Json::Date(_) | Json::DateTime(_) | Json::Time(_) | Json::Opaque { .. } => {
            let plain = json.to_string().replace('\n', "\\n");
            let (first, rest) = (plain.as_bytes().get(1)?, plain.get(2..)?);
            Some(write!(f, "\"\\u{first:04x}{rest}"))
        }
        _ => None,
    }
}

/// The value that a scalar's `spelling` marks, where any other parser reads `plain`.
pub(super) fn read(spelling: &str, plain: &Json) -> Option<Json> {
    match plain {
        Json::Double(_) => Decimal::parse(spelling.strip_suffix(DECIMAL_MARK)?).map(Json::Decimal),
        Json::String(text) if spelling.starts_with("\"\\u") => {
            let typed = binary(text).or_else(|| temporal(text))?;
            (typed.to_string().trim_matches('"') == text).then_some(typed)
        }
        _ => None,
    }
}

fn binary(text: &str) -> Option<Json> {
    let (field_type, digits) = text.strip_prefix("base64:type")?.split_once(':')?;
    let bytes = BASE64_STANDARD.decode(digits.replace('\n', "")).ok()?;
    Some(Json::Opaque { field_type: field_type.parse().ok()?, bytes })
}

fn temporal(text: &str) -> Option<Json> {
    let fields = text.trim_start_matches('-').splitn(7, ['-', ' ', ':', '.']);
    let fields: Vec<u32> = fields.map(|field| field.parse().ok()).collect::<Option<_>>()?;
    // What these casts cut is not printed again, so `read` refuses it.
    match fields[..] {
        [year, month, day] => {
            DateTime::from_date(year as u16, month as u8, day as u8).map(Json::Date)
        }
        [hour, minute, second, microsecond] => {
            Time::new(text.starts_with('-'), hour, minute as u8, second as u8, microsecond)
                .map(Json::Time)
        }
        [year, month, day, hour, minute, second, microsecond] => {
            let [month, day, hour, minute, second] =
                [month, day, hour, minute, second].map(|field| field as u8);
            DateTime::new(year as u16, month, day, hour, minute, second, microsecond)
                .map(Json::DateTime)
        }
        _ => None,
    }
}
