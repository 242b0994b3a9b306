//! Types as text.

use std::fmt::{self, Display, Formatter};

use sinter_types::Charset;

use super::{Clause, Joined, clause, quote_string, when};
use crate::ast::{CastType, ColumnType, Sign, StringKind};

fn size(size: Option<u32>) -> impl Display {
    Clause("(", size, ")")
}

fn fraction(precision: &u32) -> impl Display {
    size(Some(*precision).filter(|&digits| digits > 0))
}

fn digits(precision: Option<u32>, scale: Option<u32>) -> impl Display {
    Clause("(", precision.map(|_| Joined(precision.into_iter().chain(scale), ",")), ")")
}

fn members(members: &[String]) -> impl Display {
    Joined(members.iter().map(|text| quote_string(text)), ",")
}

impl Display for CastType {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Signed => f.write_str("signed"),
            Self::Unsigned => f.write_str("unsigned"),
            Self::Decimal { precision, scale } => write!(f, "decimal({precision},{scale})"),
            Self::Float => f.write_str("float"),
            Self::Double => f.write_str("double"),
            Self::Char { length, charset } => {
                let charset = charset.or(f.alternate().then_some(Charset::Utf8mb4));
                emit!(f, "char", size(*length), clause(" charset ", charset))
            }
            Self::Binary { length } => emit!(f, "binary", size(*length)),
            Self::Date => f.write_str("date"),
            Self::Time { precision } => emit!(f, "time", fraction(precision)),
            Self::DateTime { precision } => emit!(f, "datetime", fraction(precision)),
            Self::Year => f.write_str("year"),
            Self::Json => f.write_str("json"),
        }
    }
}

impl Display for ColumnType {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int { size: int_size, width, sign } => {
                emit!(f, int_size.name(), size(*width), sign)
            }
            Self::Bool => f.write_str("bool"),
            Self::Decimal { precision, scale, sign } => {
                emit!(f, "decimal", digits(*precision, *scale), sign)
            }
            Self::Float { precision, scale, sign } => {
                emit!(f, "float", digits(*precision, *scale), sign)
            }
            Self::Double { digits: pair, sign } => {
                let (precision, scale) = pair.unzip();
                emit!(f, "double", digits(precision, scale), sign)
            }
            Self::Bit { bits } => write!(f, "bit({bits})"),
            Self::Year { width } => emit!(f, "year", size(*width)),
            Self::Date => f.write_str("date"),
            Self::Time { precision } => emit!(f, "time", fraction(precision)),
            Self::DateTime { precision } => emit!(f, "datetime", fraction(precision)),
            Self::Timestamp { precision } => emit!(f, "timestamp", fraction(precision)),
            Self::Json => f.write_str("json"),
            Self::String { kind, encoding, binary_order } => emit!(
                f,
                kind,
                clause(" character set ", encoding.charset),
                when(*binary_order, " binary"),
                clause(" collate ", encoding.collation),
            ),
        }
    }
}

impl Display for Sign {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        emit!(
            f,
            when(*self != Self::Signed, " unsigned"),
            when(*self == Self::Zerofill, " zerofill")
        )
    }
}

impl Display for StringKind {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Char(length) => write!(f, "char({length})"),
            Self::VarChar(length) => write!(f, "varchar({length})"),
            Self::TinyText => f.write_str("tinytext"),
            Self::Text(length) => emit!(f, "text", size(*length)),
            Self::MediumText => f.write_str("mediumtext"),
            Self::LongText => f.write_str("longtext"),
            Self::Enum(labels) => emit!(f, "enum(", members(labels), ")"),
            Self::Set(labels) => emit!(f, "set(", members(labels), ")"),
        }
    }
}
