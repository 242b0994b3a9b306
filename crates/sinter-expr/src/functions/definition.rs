//! How a function is declared.

use std::fmt;
use std::ops::RangeInclusive;

use sinter_types::{DataType, Result, Value};

use super::{Call, Signature};
use crate::{Expr, Settings};

/// The upper end of the arity of a function that takes any number of arguments.
pub(crate) const MANY: usize = usize::MAX;

/// What an argument is converted to before the function sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Takes {
    /// Unconverted.
    Any,
    /// Rounded to an integer, signed or not.
    Int,
    Decimal,
    Double,
    /// A number as it is, and anything else as a double.
    Number,
    /// Text or bytes, in its own collation.
    String,
    /// Text or bytes, in the one collation that all such arguments of the call agree on.
    Collated,
    /// Text; bytes are read as UTF-8.
    Text,
    /// Bytes; text is encoded in its character set.
    Bytes,
    /// A date and time in the session's zone, or NULL with a warning.
    DateTime,
    /// Like `DateTime`, but its month and day may be zero.
    PartialDate,
    /// Like `DateTime`, but its month and day are never zero.
    RealDate,
    /// A time, or NULL with a warning.
    Time,
    /// A JSON value. Text becomes a JSON string: it is not parsed.
    JsonValue,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Volatility {
    /// The arguments decide the result.
    Deterministic,
    /// The result stays the same during a statement.
    Statement,
    /// Every call may differ, or has an effect.
    Volatile,
}

/// The characters that MySQL expects in a function's text, which decide what it may be mixed with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Repertoire {
    OfArguments,
    Ascii,
    Wide,
}

pub(super) type Returns = fn(&mut Signature) -> Result<DataType>;
pub(super) type Body = fn(&Call) -> Result<Value>;
pub(super) type Rewrite = fn(Vec<Expr>, &Settings) -> Result<Expr>;

#[derive(Clone, Copy)]
pub(super) enum Implementation {
    Computed { returns: Returns, body: Body },
    Rewritten(Rewrite),
    Operator(Body),
}

/// An entry of the registry.
///
/// Unless the entry says otherwise, a function is deterministic, and gives NULL when an argument
/// is NULL (without running its body) and at no other time.
pub(crate) struct Function {
    pub(super) name: &'static str,
    pub(super) arity: RangeInclusive<usize>,
    pub(super) implementation: Implementation,
    pub(super) volatility: Volatility,
    pub(super) repertoire: Repertoire,
    pub(super) nullable: bool,
    pub(super) sees_nulls: bool,
    pub(super) compares: bool,
    takes: &'static [Takes],
    repeated: usize,
}

impl Function {
    /// The last of `takes` also serves any further arguments.
    pub const fn new(
        name: &'static str,
        arity: RangeInclusive<usize>,
        takes: &'static [Takes],
        returns: Returns,
        body: Body,
    ) -> Self {
        Self { takes, ..Self::with(name, arity, Implementation::Computed { returns, body }) }
    }

    /// A function that is another spelling of some expression.
    pub const fn rewritten(name: &'static str, arity: RangeInclusive<usize>, to: Rewrite) -> Self {
        Self::with(name, arity, Implementation::Rewritten(to))
    }

    /// The body of special syntax. It has no name in SQL, and is typed by the code that binds it.
    pub const fn operator(name: &'static str, body: Body) -> Self {
        Self::with(name, 0..=MANY, Implementation::Operator(body))
    }

    const fn with(
        name: &'static str,
        arity: RangeInclusive<usize>,
        implementation: Implementation,
    ) -> Self {
        Self {
            name,
            arity,
            implementation,
            volatility: Volatility::Deterministic,
            repertoire: Repertoire::OfArguments,
            nullable: false,
            sees_nulls: false,
            compares: false,
            takes: &[],
            repeated: 1,
        }
    }

    /// It can give NULL for arguments that are not.
    pub const fn nullable(self) -> Self {
        Self { nullable: true, ..self }
    }

    /// Its body runs for NULL arguments too, and gives NULL only if it is also `nullable`.
    pub const fn sees_nulls(self) -> Self {
        Self { sees_nulls: true, ..self }
    }

    /// It compares its `Collated` arguments, so they must settle on a definite collation.
    pub const fn compares(self) -> Self {
        Self { compares: true, ..self }
    }

    /// Its text is ASCII, whatever its arguments hold.
    pub const fn ascii(self) -> Self {
        Self { repertoire: Repertoire::Ascii, ..self }
    }

    /// Its text counts as more than ASCII, whatever its arguments hold.
    pub const fn wide(self) -> Self {
        Self { repertoire: Repertoire::Wide, ..self }
    }

    /// The last `count` of `takes` serve further arguments in turn.
    pub const fn repeating(self, count: usize) -> Self {
        Self { repeated: count, ..self }
    }

    /// It reads the clock or the session.
    pub const fn per_statement(self) -> Self {
        Self { volatility: Volatility::Statement, ..self }
    }

    pub const fn volatile(self) -> Self {
        Self { volatility: Volatility::Volatile, ..self }
    }

    pub(super) fn takes(&self) -> impl Iterator<Item = Takes> {
        let repeated = self.takes.iter().skip(self.takes.len().saturating_sub(self.repeated));
        self.takes.iter().chain(repeated.cycle()).copied().chain(std::iter::repeat(Takes::Any))
    }
}

impl PartialEq for Function {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl fmt::Debug for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
