//! Which collation an operation uses when its operands disagree.

use std::fmt;

use sinter_types::{Charset, Collation, DataType, Error, Result, Value};

use crate::functions::Repertoire;
use crate::{Expr, ExprKind, errors};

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
    pub fn for_type(self, data_type: &DataType) -> Self {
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
        DataType::String { .. }
            | DataType::Enum { .. }
            | DataType::Set { .. }
            | DataType::Json
            | DataType::Property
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
        let merged = Self::of_all(operands, operation, numbers)?;
        if operands.iter().any(|operand| merged.may_lack_characters_of(operand, numbers)) {
            return Err(illegal_mix(operands, operation, numbers));
        }
        Ok(merged)
    }

    /// The collation of a column of a set operation, whose operands are merged one at a time.
    pub fn for_union(operands: &[&Expr]) -> Result<Self> {
        const OPERATION: &str = "UNION";
        let mut merged =
            Self { collation: Collation::Binary, coercibility: Coercibility::Ignorable };
        let mut merged_is_ascii = true;
        for operand in operands {
            let own = Self::of(operand, Collation::default());
            let illegal = || errors::two_collations(merged, own, OPERATION);
            let next = match merged.merge(own, merged_is_ascii, is_ascii(operand)) {
                Some(next) if next.coercibility != Coercibility::None || operands.len() == 1 => {
                    next
                }
                Some(_) => return Err(errors::many_collations(OPERATION)),
                None => return Err(illegal()),
            };
            if next.lacks_literal(operand)
                || next.may_lack_characters_of(operand, Collation::default())
                || !merged_is_ascii && next.is_narrower_than(merged)
            {
                return Err(illegal());
            }
            merged_is_ascii &= is_ascii(operand) || !reads_wide_text(operand);
            merged = next;
        }
        Ok(merged.written_out())
    }

    fn of_all(operands: &[&Expr], operation: &str, numbers: Collation) -> Result<Self> {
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
        if operands.iter().any(|operand| merged.lacks_literal(operand)) {
            return Err(illegal());
        }
        Ok(merged.written_out())
    }

    /// Numbers that have become a string give way as a literal does.
    fn written_out(self) -> Self {
        match self.coercibility {
            Coercibility::Numeric => Self { coercibility: Coercibility::Coercible, ..self },
            _ => self,
        }
    }

    /// Whether `operand` is a literal with a character that this character set lacks.
    fn lacks_literal(self, operand: &Expr) -> bool {
        let (charset, text) =
            (self.collation.charset(), operand.as_literal().and_then(Value::as_text));
        charset != Charset::Binary && text.is_some_and(|text| charset.first_missing(text).is_some())
    }

    fn may_lack_characters_of(self, operand: &Expr, numbers: Collation) -> bool {
        self.is_narrower_than(Self::of(operand, numbers))
            && !operand.is_constant()
            && reads_wide_text(operand)
    }

    fn is_narrower_than(self, other: Self) -> bool {
        matches!(self.collation.charset(), Charset::Ascii | Charset::Latin1)
            && other.collation.charset().is_unicode()
    }

    /// The collation under which `operands` are compared.
    pub fn for_comparison(operands: &[&Expr], operation: &str, numbers: Collation) -> Result<Self> {
        let merged = Self::of_all(operands, operation, numbers)?;
        if merged.coercibility == Coercibility::None {
            return Err(illegal_mix(operands, operation, numbers));
        }
        let charset = merged.collation.charset();
        for operand in operands.iter().filter(|_| charset != Charset::Binary) {
            if let Some(Value::Bytes(bytes)) = operand.as_literal()
                && charset.decode(bytes).is_err()
            {
                return Err(errors::cannot_convert(bytes, Charset::Binary, charset));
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
                || can_hold(strong.collation.charset(), weak.collation.charset())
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
            return Some(if can_hold(charset, other.collation.charset()) { self } else { other });
        }
        match (self.collation.is_binary_order(), other.collation.is_binary_order()) {
            (true, false) => Some(self),
            (false, true) => Some(other),
            _ => Some(Self {
                collation: charset.binary_collation(),
                coercibility: Coercibility::None,
            }),
        }
    }
}

/// Whether `wider` has every character of `narrower`.
pub(crate) fn can_hold(wider: Charset, narrower: Charset) -> bool {
    let width = |charset| match charset {
        Charset::Ascii => 0,
        Charset::Latin1 => 1,
        Charset::Utf8mb3 => 2,
        Charset::Utf8mb4 => 3,
        Charset::Binary => 4,
    };
    width(wider) >= width(narrower)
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

/// Whether text beyond ASCII is known to go into the value of `expr`.
fn reads_wide_text(expr: &Expr) -> bool {
    match &expr.kind {
        _ if !has_collation(&expr.data_type) => false,
        ExprKind::Literal(_) => !is_ascii(expr),
        ExprKind::Column(_) | ExprKind::Outer(_) | ExprKind::Subquery { .. } => {
            expr.coercibility <= Coercibility::Implicit
        }
        ExprKind::Call(call) if call.repertoire() == Repertoire::Ascii => false,
        ExprKind::Call(call) if call.repertoire() == Repertoire::Wide => true,
        _ => expr.children().any(reads_wide_text),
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
