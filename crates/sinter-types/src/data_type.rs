//! The SQL type of a column or an expression.

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::limits::{MAX_DECIMAL_PRECISION, MAX_DECIMAL_SCALE};
use crate::{Collation, DateTime, Decimal, Json, Property, Time, Value, quote_string};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum DataType {
    Null,
    Int {
        size: IntSize,
        unsigned: bool,
        width: Option<u8>,
        zerofill: bool,
    },
    Decimal {
        precision: u8,
        scale: u8,
        unsigned: bool,
        zerofill: bool,
    },
    Float {
        digits: Option<(u8, u8)>,
        unsigned: bool,
        zerofill: bool,
    },
    Double {
        digits: Option<(u8, u8)>,
        unsigned: bool,
        zerofill: bool,
    },
    Bit {
        bits: u8,
    },
    Year,
    String {
        form: StringForm,
        length: u32,
        collation: Collation,
    },
    Date,
    Time {
        precision: u8,
    },
    DateTime {
        precision: u8,
    },
    Timestamp {
        precision: u8,
    },
    Enum {
        members: Arc<[String]>,
        collation: Collation,
    },
    Set {
        members: Arc<[String]>,
        collation: Collation,
    },
    Json,
    /// Of a property and what is computed from it. No declared column has it.
    Property,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum IntSize {
    Tiny,
    Small,
    Medium,
    Regular,
    Big,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum StringForm {
    /// CHAR and BINARY. The length counts characters.
    Fixed,
    /// VARCHAR and VARBINARY. The length counts characters.
    Varying,
    /// TEXT and BLOB. The length counts bytes.
    Large,
}

impl IntSize {
    pub fn bits(self) -> u32 {
        match self {
            Self::Tiny => 8,
            Self::Small => 16,
            Self::Medium => 24,
            Self::Regular => 32,
            Self::Big => 64,
        }
    }

    pub fn range(self, unsigned: bool) -> RangeInclusive<i128> {
        let count = 1_i128 << self.bits();
        if unsigned { 0..=count - 1 } else { -count / 2..=count / 2 - 1 }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Tiny => "tinyint",
            Self::Small => "smallint",
            Self::Medium => "mediumint",
            Self::Regular => "int",
            Self::Big => "bigint",
        }
    }

    fn default_width(self, unsigned: bool) -> u8 {
        let sign = u8::from(!unsigned);
        match self {
            Self::Tiny => 3 + sign,
            Self::Small => 5 + sign,
            Self::Medium => 8 + sign,
            Self::Regular => 10 + sign,
            Self::Big => 20,
        }
    }
}

impl DataType {
    pub const INT: Self = Self::integer(IntSize::Regular, false);
    pub const BIGINT: Self = Self::integer(IntSize::Big, false);
    pub const BIGINT_UNSIGNED: Self = Self::integer(IntSize::Big, true);
    pub const DOUBLE: Self = Self::double(None);

    /// The [`scale`](Self::scale) of a type whose number of decimals is not fixed.
    pub const FLOATING_SCALE: u8 = 31;

    pub const fn integer(size: IntSize, unsigned: bool) -> Self {
        Self::Int { size, unsigned, width: None, zerofill: false }
    }

    pub const fn decimal(precision: u8, scale: u8) -> Self {
        Self::Decimal { precision, scale, unsigned: false, zerofill: false }
    }

    pub const fn float(digits: Option<(u8, u8)>) -> Self {
        Self::Float { digits, unsigned: false, zerofill: false }
    }

    pub const fn double(digits: Option<(u8, u8)>) -> Self {
        Self::Double { digits, unsigned: false, zerofill: false }
    }

    pub const fn varchar(length: u32, collation: Collation) -> Self {
        Self::String { form: StringForm::Varying, length, collation }
    }

    pub const fn varbinary(length: u32) -> Self {
        Self::varchar(length, Collation::Binary)
    }

    /// The type of a literal or a user variable. `text` is the collation if it is text.
    pub fn of(value: &Value, text: Collation) -> Self {
        let length = |count: usize| u32::try_from(count).unwrap_or(u32::MAX);
        match value {
            Value::Null => Self::Null,
            Value::Int(integer) => {
                let unsigned = *integer > i128::from(i64::MAX);
                let digits = integer.unsigned_abs().checked_ilog10().unwrap_or(0) as u8 + 1;
                let width = Some(digits + u8::from(!unsigned));
                Self::Int { size: IntSize::Big, unsigned, width, zerofill: false }
            }
            Value::Decimal(decimal) => {
                let scale = decimal.scale().min(MAX_DECIMAL_SCALE);
                let precision =
                    (decimal.integer_digits().max(1) + scale).min(MAX_DECIMAL_PRECISION);
                Self::decimal(precision, scale)
            }
            Value::Double(_) => Self::DOUBLE,
            Value::Text(string) => Self::varchar(length(string.chars().count()), text),
            Value::Bytes(bytes) => Self::varbinary(length(bytes.len())),
            Value::DateTime(moment) => {
                Self::DateTime { precision: if moment.microsecond() == 0 { 0 } else { 6 } }
            }
            Value::Time(time) => {
                Self::Time { precision: if time.microsecond() == 0 { 0 } else { 6 } }
            }
            Value::Json(_) => Self::Json,
            Value::Property(_) => Self::Property,
        }
    }

    /// [`Collation::Binary`] for everything but text, ENUM, SET and properties.
    pub fn collation(&self) -> Collation {
        match self {
            Self::String { collation, .. }
            | Self::Enum { collation, .. }
            | Self::Set { collation, .. } => *collation,
            Self::Property => Property::COLLATION,
            _ => Collation::Binary,
        }
    }

    /// An integer, a decimal or a floating-point number.
    pub fn is_numeric(&self) -> bool {
        self.is_integer() || self.is_floating() || matches!(self, Self::Decimal { .. })
    }

    /// The integer types, BIT and YEAR.
    pub fn is_integer(&self) -> bool {
        matches!(self, Self::Int { .. } | Self::Bit { .. } | Self::Year)
    }

    pub fn is_floating(&self) -> bool {
        matches!(self, Self::Float { .. } | Self::Double { .. })
    }

    /// Text and binary strings. Not ENUM or SET, whose values are integers.
    pub fn is_string(&self) -> bool {
        matches!(self, Self::String { .. })
    }

    /// DATE, TIME, DATETIME and TIMESTAMP. Not YEAR.
    pub fn is_temporal(&self) -> bool {
        self.has_date() || matches!(self, Self::Time { .. })
    }

    pub fn has_date(&self) -> bool {
        matches!(self, Self::Date | Self::DateTime { .. } | Self::Timestamp { .. })
    }

    pub fn is_unsigned(&self) -> bool {
        match self {
            Self::Int { unsigned, .. }
            | Self::Decimal { unsigned, .. }
            | Self::Float { unsigned, .. }
            | Self::Double { unsigned, .. } => *unsigned,
            Self::Bit { .. } | Self::Year => true,
            _ => false,
        }
    }

    /// Its values show with leading zeros, up to the [`display_length`](Self::display_length).
    pub fn is_zerofill(&self) -> bool {
        match self {
            Self::Int { zerofill, .. }
            | Self::Decimal { zerofill, .. }
            | Self::Float { zerofill, .. }
            | Self::Double { zerofill, .. } => *zerofill,
            _ => false,
        }
    }

    /// The length in characters that result metadata reports.
    pub fn display_length(&self) -> u32 {
        let fraction = |digits: u8| if digits == 0 { 0 } else { u32::from(digits) + 1 };
        let characters = |member: &String| member.chars().count() as u32;
        match self {
            Self::Null => 0,
            Self::Int { size, unsigned, width, .. } => {
                width.unwrap_or(size.default_width(*unsigned)).into()
            }
            Self::Decimal { precision, scale, unsigned, .. } => {
                u32::from(*precision) + u32::from(*scale > 0) + u32::from(!unsigned)
            }
            Self::Float { digits, .. } => digits.map_or(12, |(length, _)| length.into()),
            Self::Double { digits, .. } => digits.map_or(22, |(length, _)| length.into()),
            Self::Bit { bits } => (*bits).into(),
            Self::Year => 4,
            Self::String { length, .. } => *length,
            Self::Date => 10,
            Self::Time { precision } => 10 + fraction(*precision),
            Self::DateTime { precision } | Self::Timestamp { precision } => {
                19 + fraction(*precision)
            }
            Self::Enum { members, .. } => members.iter().map(characters).max().unwrap_or(0),
            Self::Set { members, .. } => {
                members.iter().map(|member| characters(member) + 1).sum::<u32>().saturating_sub(1)
            }
            Self::Json | Self::Property => u32::MAX,
        }
    }

    /// Digits after the point: [`Self::FLOATING_SCALE`] for plain FLOAT and DOUBLE, 0 for strings.
    pub fn scale(&self) -> u8 {
        match self {
            Self::Decimal { scale, .. } => *scale,
            Self::Float { digits, .. } | Self::Double { digits, .. } => {
                digits.map_or(Self::FLOATING_SCALE, |(_, scale)| scale)
            }
            Self::Time { precision }
            | Self::DateTime { precision }
            | Self::Timestamp { precision } => *precision,
            _ => 0,
        }
    }

    /// What a NOT NULL column gets when a lenient statement gives it no value.
    pub fn implicit_default(&self) -> Value {
        match self {
            Self::Null | Self::Property => Value::Null,
            Self::Int { .. } | Self::Bit { .. } | Self::Year | Self::Set { .. } => Value::Int(0),
            Self::Enum { .. } => Value::Int(1),
            Self::Decimal { scale, .. } => Decimal::new(0, *scale).into(),
            Self::Float { .. } | Self::Double { .. } => Value::Double(0.0),
            Self::String { form, length, collation: Collation::Binary } => {
                Value::Bytes(vec![0; if *form == StringForm::Fixed { *length as usize } else { 0 }])
            }
            Self::String { .. } => Value::Text(String::new()),
            Self::Date | Self::DateTime { .. } | Self::Timestamp { .. } => DateTime::ZERO.into(),
            Self::Time { .. } => Time::ZERO.into(),
            Self::Json => Json::Null.into(),
        }
    }

    /// Bounds the values of a type for which [`is_integer`](Self::is_integer) holds.
    pub fn integer_range(&self) -> Option<RangeInclusive<i128>> {
        match self {
            Self::Int { size, unsigned, .. } => Some(size.range(*unsigned)),
            Self::Bit { bits } => Some(0..=(1 << (*bits).min(64)) - 1),
            Self::Year => Some(0..=2155),
            _ => None,
        }
    }
}

/// The spelling of SHOW CREATE TABLE, without the character set.
impl fmt::Display for DataType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = match self {
            _ if self.is_zerofill() => " unsigned zerofill",
            _ if self.is_unsigned() => " unsigned",
            _ => "",
        };
        match self {
            Self::Null => f.write_str("binary(0)"),
            Self::Int { size, zerofill: true, .. } => {
                write!(f, "{}({}){sign}", size.name(), self.display_length())
            }
            // Connectors read this width as BOOLEAN, so MySQL keeps it while dropping the others.
            Self::Int { size: IntSize::Tiny, unsigned: false, width: Some(1), .. } => {
                f.write_str("tinyint(1)")
            }
            Self::Int { size, .. } => write!(f, "{}{sign}", size.name()),
            Self::Decimal { precision, scale, .. } => {
                write!(f, "decimal({precision},{scale}){sign}")
            }
            Self::Float { digits, .. } | Self::Double { digits, .. } => {
                f.write_str(if matches!(self, Self::Float { .. }) { "float" } else { "double" })?;
                if let Some((length, scale)) = digits {
                    write!(f, "({length},{scale})")?;
                }
                f.write_str(sign)
            }
            Self::Bit { bits } => write!(f, "bit({bits})"),
            Self::Year => f.write_str("year"),
            Self::String { form, length, collation } => {
                write_string_type(f, *form, *length, *collation == Collation::Binary)
            }
            Self::Date => f.write_str("date"),
            Self::Time { precision } => write_temporal_type(f, "time", *precision),
            Self::DateTime { precision } => write_temporal_type(f, "datetime", *precision),
            Self::Timestamp { precision } => write_temporal_type(f, "timestamp", *precision),
            Self::Enum { members, .. } => write_member_type(f, "enum", members),
            Self::Set { members, .. } => write_member_type(f, "set", members),
            Self::Json => f.write_str("json"),
            Self::Property => f.write_str("property"),
        }
    }
}

fn write_string_type(
    f: &mut fmt::Formatter<'_>,
    form: StringForm,
    length: u32,
    binary: bool,
) -> fmt::Result {
    let (short, large) = if binary { ("binary", "blob") } else { ("char", "text") };
    match (form, length) {
        (StringForm::Fixed, _) => write!(f, "{short}({length})"),
        (StringForm::Varying, _) => write!(f, "var{short}({length})"),
        (StringForm::Large, ..=0xFF) => write!(f, "tiny{large}"),
        (StringForm::Large, ..=0xFFFF) => f.write_str(large),
        (StringForm::Large, ..=0xFF_FFFF) => write!(f, "medium{large}"),
        (StringForm::Large, _) => write!(f, "long{large}"),
    }
}

fn write_temporal_type(f: &mut fmt::Formatter<'_>, name: &str, precision: u8) -> fmt::Result {
    if precision == 0 { f.write_str(name) } else { write!(f, "{name}({precision})") }
}

fn write_member_type(f: &mut fmt::Formatter<'_>, name: &str, members: &[String]) -> fmt::Result {
    write!(f, "{name}(")?;
    for (position, member) in members.iter().enumerate() {
        write!(f, "{}{}", if position == 0 { "" } else { "," }, quote_string(member))?;
    }
    f.write_str(")")
}
