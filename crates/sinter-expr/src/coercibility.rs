//! Which collation an operation uses when its operands disagree.

use std::fmt;

use sinter_types::{Charset, Collation, DataType, Error, Result, Value};

use crate::{Expr, errors};

/// How readily an expression gives up its collation. The lowest wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Coercibility {
    /// `COLLATE`.
    Explicit,
    /// The result of mixing two collations of equal strength, which cannot be compared.
    None,
    /// Columns, user variables and casts.
    Implicit,
    /// `USER()`, system variables and the like.
    SystemConstant,
    /// Literals and parameters.
    Coercible,
    /// Numbers and temporal values.
    Numeric,
    /// NULL.
    Ignorable,
}

impl Coercibility {
    /// Only strings have a choice.
    pub(crate) fn for_type(self, data_type: &DataType) -> Self {
        match data_type {
            DataType::Null => Self::Ignorable,
            _ if has_collation(data_type) => self,
            _ => Self::Numeric,
        }
    }
}

pub(crate) fn has_collation(data_type: &DataType) -> bool {
    matches!(
        data_type,
        DataType::String { .. } | DataType::Enum { .. } | DataType::Set { .. } | DataType::Json
    )
}

/// A collation, with what decides whether it prevails over another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Derivation {
    pub collation: Collation,
    pub coercibility: Coercibility,
}

impl Derivation {
    /// `numbers` is the collation that values other than strings take when they are written out.
    pub fn of(expr: &Expr, numbers: Collation) -> Self {
        let collation = match &expr.data_type {
            DataType::Json => Collation::Utf8mb4Bin,
            DataType::Bit { .. } => {
                return Self { collation: Collation::Binary, coercibility: Coercibility::Implicit };
            }
            data_type if has_collation(data_type) => data_type.collation(),
            DataType::Null => Collation::Binary,
            _ => numbers,
        };
        Self { collation, coercibility: expr.coercibility }
    }

    /// The collation of a string that is made of `operands`.
    pub fn for_result(operands: &[&Expr], operation: &str, numbers: Collation) -> Result<Self> {
        let illegal = || illegal_mix(operands, operation, numbers);
        let mut merged =
            Self { collation: Collation::Binary, coercibility: Coercibility::Ignorable };
        let mut merged_is_ascii = true;
        for operand in operands {
            let is_ascii = is_ascii(operand);
            merged = merged
                .merge(Self::of(operand, numbers), merged_is_ascii, is_ascii)
                .ok_or_else(illegal)?;
            merged_is_ascii &= is_ascii;
        }
        let charset = merged.collation.charset();
        let loses_characters = |operand: &&Expr| {
            let text = operand.as_literal().and_then(Value::as_text);
            charset != Charset::Binary
                && text.is_some_and(|text| charset.first_missing(text).is_some())
        };
        if operands.iter().any(loses_characters) {
            return Err(illegal());
        }
        if merged.coercibility == Coercibility::Numeric {
            merged.coercibility = Coercibility::Coercible;
        }
        Ok(merged)
    }

    /// The collation under which `operands` are compared.
    pub fn for_comparison(operands: &[&Expr], operation: &str, numbers: Collation) -> Result<Self> {
        let merged = Self::for_result(operands, operation, numbers)?;
        if merged.coercibility == Coercibility::None {
            return Err(illegal_mix(operands, operation, numbers));
        }
        let charset = merged.collation.charset();
        for operand in operands.iter().filter(|_| charset != Charset::Binary) {
            if let Some(Value::Bytes(bytes)) = operand.as_literal()
                && charset.decode(bytes).is_err()
            {
                let shown = bytes.iter().take(6).map(|byte| match byte {
                    b' '..=b'~' => char::from(*byte).to_string(),
                    _ => format!("\\x{byte:02X}"),
                });
                return Err(errors::not_text(shown.collect::<String>(), charset));
            }
        }
        Ok(merged)
    }

    fn merge(self, other: Self, is_ascii: bool, other_is_ascii: bool) -> Option<Self> {
        let charset = self.collation.charset();
        if self.coercibility != other.coercibility {
            let (strong, weak, weak_is_ascii) = if self.coercibility < other.coercibility {
                (self, other, other_is_ascii)
            } else {
                (other, self, is_ascii)
            };
            let converts = charset == other.collation.charset()
                || weak.collation == Collation::Binary
                || weak.coercibility >= Coercibility::SystemConstant
                || weak_is_ascii
                || strong.can_hold(weak)
                || strong.collation.charset().is_unicode();
            return converts.then_some(strong);
        }
        if self.collation == other.collation {
            return Some(self);
        }
        let has_binary = [self, other].iter().any(|each| each.collation == Collation::Binary);
        if self.coercibility == Coercibility::Explicit && !has_binary {
            return None;
        }
        if charset != other.collation.charset() {
            return match (self.can_hold(other), other.can_hold(self)) {
                (true, _) => Some(self),
                (_, true) => Some(other),
                _ if is_ascii != other_is_ascii => Some(if is_ascii { other } else { self }),
                _ => None,
            };
        }
        match (self.collation.is_binary_order(), other.collation.is_binary_order()) {
            (true, true) => None,
            (true, false) => Some(self),
            (false, true) => Some(other),
            (false, false) => Some(Self {
                collation: charset.binary_collation(),
                coercibility: Coercibility::None,
            }),
        }
    }

    /// Whether this character set is the wider of two different ones.
    fn can_hold(self, other: Self) -> bool {
        let width = |derivation: Self| match derivation.collation.charset() {
            Charset::Ascii => 0,
            Charset::Latin1 => 1,
            Charset::Utf8mb3 => 2,
            Charset::Utf8mb4 => 3,
            Charset::Binary => 4,
        };
        width(self) > width(other)
    }
}

impl fmt::Display for Derivation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let strength = match self.coercibility {
            Coercibility::Explicit => "EXPLICIT",
            Coercibility::None => "NONE",
            Coercibility::Implicit => "IMPLICIT",
            Coercibility::SystemConstant => "SYSCONST",
            Coercibility::Coercible => "COERCIBLE",
            Coercibility::Numeric => "NUMERIC",
            Coercibility::Ignorable => "IGNORABLE",
        };
        write!(f, "({},{strength})", self.collation.name())
    }
}

/// Whether every value of `expr` is known to be ASCII, which any character set can take.
fn is_ascii(expr: &Expr) -> bool {
    match expr.as_literal().and_then(Value::as_bytes) {
        Some(bytes) => bytes.is_ascii(),
        None => {
            !has_collation(&expr.data_type)
                || expr.data_type.collation().charset() == Charset::Ascii
        }
    }
}

fn illegal_mix(operands: &[&Expr], operation: &str, numbers: Collation) -> Error {
    let of = |operand| Derivation::of(operand, numbers);
    match operands {
        [first, second] => errors::two_collations(of(first), of(second), operation),
        [first, second, third] => {
            errors::three_collations(of(first), of(second), of(third), operation)
        }
        _ => errors::many_collations(operation),
    }
}
