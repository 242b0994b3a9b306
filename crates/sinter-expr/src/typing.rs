//! Result types: how long and how precise they are.

use sinter_types::limits::{MAX_DECIMAL_PRECISION, MAX_DECIMAL_SCALE, MAX_TIME_PRECISION};
use sinter_types::{Collation, DataType, IntSize, StringForm, Value};

use crate::{Expr, ExprKind};

/// The type of a condition. No other computed integer is both signed and one character wide.
pub(crate) const BOOLEAN: DataType = bigint(1, false);
pub(crate) const DATETIME: DataType = DataType::DateTime { precision: MAX_TIME_PRECISION };
pub(crate) const TIME: DataType = DataType::Time { precision: MAX_TIME_PRECISION };
pub(crate) const WIDEST_DECIMAL: DataType =
    DataType::decimal(MAX_DECIMAL_PRECISION, MAX_DECIMAL_SCALE);
/// What MySQL reports for an integer whose digits it does not count.
pub(crate) const INTEGER: DataType = bigint(21, false);
pub(crate) const UNSIGNED: DataType = bigint(21, true);

/// A BIGINT of `width` characters, the sign included.
pub(crate) const fn bigint(width: u8, unsigned: bool) -> DataType {
    DataType::Int { size: IntSize::Big, unsigned, width: Some(width), zerofill: false }
}

pub(crate) fn integer_type(digits: u32, unsigned: bool) -> DataType {
    bigint(digits.clamp(1, MAX_DECIMAL_PRECISION.into()) as u8 + u8::from(!unsigned), unsigned)
}

pub(crate) fn decimal_type(integer_digits: u32, scale: u32) -> DataType {
    let scale = scale.min(MAX_DECIMAL_SCALE.into());
    let precision = (integer_digits + scale).clamp(1, MAX_DECIMAL_PRECISION.into());
    DataType::decimal(precision as u8, scale as u8)
}

/// A DOUBLE that shows `scale` decimals, or as many as it needs if no type can have that many.
pub(crate) fn double_type(integer_digits: u32, scale: u32) -> DataType {
    let length = u8::try_from(integer_digits + scale).unwrap_or(u8::MAX);
    let digits = (scale <= MAX_DECIMAL_SCALE.into()).then_some((length, scale as u8));
    DataType::double(digits)
}

/// The narrowest VARCHAR or TEXT for `characters`.
pub(crate) fn string_type(characters: u64, collation: Collation) -> DataType {
    let large = |length| DataType::String { form: StringForm::Large, length, collation };
    match characters.saturating_mul(collation.charset().max_bytes_per_char().into()) {
        ..=0xFFFF => DataType::varchar(characters as u32, collation),
        0x1_0000..=0xFF_FFFF => large(0xFF_FFFF),
        _ => large(u32::MAX),
    }
}

/// The three kinds of arithmetic. Mixed operands use the greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Numeric {
    Int,
    Decimal,
    Double,
}

impl Expr {
    /// What this expression becomes where a number is wanted.
    pub(crate) fn numeric(&self) -> Numeric {
        match &self.data_type {
            _ if matches!(self.kind, ExprKind::BinaryLiteral { .. }) => Numeric::Int,
            DataType::Decimal { .. } => Numeric::Decimal,
            temporal if temporal.is_temporal() && temporal.scale() > 0 => Numeric::Decimal,
            exact if exact.is_integer() || exact.is_temporal() => Numeric::Int,
            _ => Numeric::Double,
        }
    }

    /// The most digits before the point that it has as a number.
    pub(crate) fn integer_digits(&self) -> u32 {
        match &self.data_type {
            // A column's declared width does not limit its values.
            DataType::Int { size: IntSize::Big, width: Some(width), unsigned, .. }
                if !self.is_column() || *width > 20 =>
            {
                u32::from(*width).saturating_sub(u32::from(!unsigned)).max(1)
            }
            DataType::Int { size, unsigned, .. } => match size {
                IntSize::Medium => 8,
                _ => size.range(*unsigned).end().ilog10() + 1,
            },
            DataType::Decimal { precision, scale, .. } => precision.saturating_sub(*scale).into(),
            DataType::Float { digits: Some((length, scale)), .. }
            | DataType::Double { digits: Some((length, scale)), .. } => {
                length.saturating_sub(*scale).into()
            }
            DataType::Date => 8,
            DataType::Time { .. } => 7,
            DataType::DateTime { .. } | DataType::Timestamp { .. } => 14,
            other => other.display_length().min(MAX_DECIMAL_PRECISION.into()),
        }
    }

    /// The digits after the point that it has as a number. A string can have any number of them.
    pub(crate) fn scale(&self) -> u32 {
        let is_fixed = self.numeric() != Numeric::Double
            || self.data_type.is_floating()
            || self.data_type == DataType::Null;
        if is_fixed { self.data_type.scale() } else { DataType::FLOATING_SCALE }.into()
    }

    /// The decimals of a second that it has as a date or a time. A literal shows how many.
    pub(crate) fn time_precision(&self) -> u8 {
        match self.as_literal().and_then(Value::as_bytes) {
            Some(text) => {
                let fraction = text.iter().rposition(|byte| *byte == b'.').map_or(0, |point| {
                    text.iter().skip(point + 1).take_while(|byte| byte.is_ascii_digit()).count()
                });
                fraction.min(MAX_TIME_PRECISION.into()) as u8
            }
            None => self.scale().min(MAX_TIME_PRECISION.into()) as u8,
        }
    }

    /// The most characters that it has as a string.
    pub(crate) fn text_length(&self) -> u64 {
        match &self.data_type {
            DataType::Bit { bits } => bits.div_ceil(8).into(),
            DataType::Int { size, unsigned, .. } if self.is_column() => {
                let natural = DataType::integer(*size, *unsigned).display_length();
                natural.max(self.data_type.display_length()).into()
            }
            // A computed double may outgrow the digits that its type names.
            floating if floating.is_floating() => {
                floating.display_length().max(DataType::DOUBLE.display_length()).into()
            }
            other => other.display_length().into(),
        }
    }

    /// The most characters that it has once converted to a string of `collation`.
    pub(crate) fn length_in(&self, collation: Collation) -> u64 {
        let counts_characters =
            !matches!(self.data_type, DataType::String { form: StringForm::Large, .. });
        let widest = self.data_type.collation().charset().max_bytes_per_char();
        let factor = if collation == Collation::Binary && counts_characters { widest } else { 1 };
        self.text_length() * u64::from(factor)
    }

    /// Whether JSON shows it as `true` or `false`.
    pub(crate) fn is_boolean(&self) -> bool {
        self.data_type == BOOLEAN && !self.is_column()
    }
}
