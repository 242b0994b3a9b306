//! A record, as any format gives it.

use std::borrow::Cow;

use sinter_types::{Collation, DataType, Decimal, IntSize, Json, TimeZone, Value, to_json};

pub const BOOLEAN: DataType =
    DataType::Int { size: IntSize::Tiny, unsigned: false, width: Some(1), zerofill: false };
pub const TEXT: DataType = DataType::varchar(u32::MAX, Collation::Utf8mb4_0900AiCi);
/// A double tells any two numbers of so many digits apart.
pub const DOUBLE_DIGITS: usize = 15;

pub struct Record<'a> {
    /// The line that it starts on, or its number in a file that has no lines. No two have
    /// the same: see [`BY_COUNT`](crate::read::BY_COUNT).
    pub line: u64,
    /// Those of the chunk. In JSON Lines, later records may add to them.
    pub names: &'a [String],
    /// Each with the place of its name.
    pub cells: Vec<(usize, Cell<'a>)>,
    /// Why it is no proper record, and its text.
    pub flaw: Option<(String, String)>,
}

#[derive(Clone, Debug)]
pub enum Cell<'a> {
    Null,
    Text(Cow<'a, str>, Style),
    /// An instant is a TIMESTAMP, whatever its range.
    Typed(Value, DataType),
    /// A value that no column can hold, as text, and the reason.
    Unfit(String, &'static str),
}

/// What a format says about a piece of text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// It may stand for a value of any type.
    Loose,
    /// The same, in a file whose semicolons hint at decimal commas.
    BetweenSemicolons,
    /// A string of JSON, which is never a document itself.
    Json,
    /// A string of a typed file.
    Declared,
}

impl Style {
    pub fn is_loose(self) -> bool {
        matches!(self, Self::Loose | Self::BetweenSemicolons)
    }
}

impl Cell<'_> {
    pub fn integer(integer: impl Into<i128>) -> Self {
        let integer = integer.into();
        let is_unsigned = integer > i64::MAX.into();
        Self::Typed(Value::Int(integer), DataType::integer(IntSize::Big, is_unsigned))
    }

    pub fn decimal(decimal: Decimal) -> Self {
        let value = Value::Decimal(decimal);
        let data_type = DataType::of(&value, Collation::Binary);
        Self::Typed(value, data_type)
    }

    pub fn double(double: f64) -> Self {
        match double.is_finite() {
            true => Self::Typed(double.into(), DataType::DOUBLE),
            false => Self::Unfit(double.to_string(), "is a number that MySQL does not have"),
        }
    }

    /// A number with nothing but a sign, digits, a point and an exponent. It loses no digit.
    pub fn number(plain: &str) -> Option<Self> {
        if let Ok(integer) = plain.parse::<i64>() {
            return Some(Self::integer(integer));
        } else if let Ok(integer) = plain.parse::<u64>() {
            return Some(Self::integer(integer));
        } else if plain.contains(['e', 'E']) {
            return plain.parse().ok().map(Self::double);
        }
        let decimals = plain.split_once('.').map_or(0, |(_, decimals)| decimals.len());
        Decimal::parse(plain).filter(|it| usize::from(it.scale()) == decimals).map(Self::decimal)
    }

    /// The reason, if it is unfit.
    pub fn into_json(self, zone: &TimeZone) -> Result<Json, String> {
        Ok(match self {
            Self::Null => Json::Null,
            Self::Text(text, _) => Json::String(text.into_owned()),
            Self::Typed(value, BOOLEAN) => Json::Bool(value != Value::Int(0)),
            // As if it had been in a document's text, unless that would lose digits.
            Self::Typed(Value::Decimal(decimal), _)
                if decimal.scale() > 0
                    && usize::from(decimal.integer_digits() + decimal.scale()) <= DOUBLE_DIGITS =>
            {
                Json::Double(decimal.to_f64())
            }
            Self::Typed(value, data_type) => to_json(&value, &data_type, zone),
            Self::Unfit(text, reason) => return Err(format!("{text} {reason}")),
        })
    }
}

/// Whether text that is not meant as text stands for no value.
pub fn means_null(text: &str) -> bool {
    let words = ["", "NULL", "NA", "N/A", "#N/A", "None"];
    text.len() <= 4 && words.iter().any(|word| word.eq_ignore_ascii_case(text))
}
