//! Syntax tree to text.
//!
//! The style is that of MySQL's SHOW CREATE output: lower case, every name quoted and every
//! operation in parentheses. The text parses back to an equal tree in the default SQL mode. In
//! any other mode, no quoted name or string ends early.
//!
//! The alternate form, `{:#}`, also marks each string, and each cast to one, as `_utf8mb4`, as MySQL does.

use std::fmt::{self, Display, Formatter};

use sinter_types::{quote_identifier, quote_string};

/// Writes each part in turn. Unlike `write!`, it hands the alternate flag down.
macro_rules! emit {
    ($f:expr, $($part:expr),+ $(,)?) => {
        $crate::print::emit_all($f, &[$(&$part),+])
    };
}

mod expr;
mod query;
mod types;

fn emit_all(f: &mut Formatter<'_>, parts: &[&dyn Display]) -> fmt::Result {
    parts.iter().try_for_each(|part| part.fmt(f))
}

struct Hex<'a>(&'a [u8]);

impl Display for Hex<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02X}"))
    }
}

/// Items with a separator between them.
struct Joined<I>(I, &'static str);

impl<I: IntoIterator<Item: Display> + Clone> Display for Joined<I> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut items = self.0.clone().into_iter().enumerate();
        items.try_for_each(|(index, item)| emit!(f, when(index > 0, self.1), item))
    }
}

fn commas<T: Display>(items: &[T]) -> impl Display {
    Joined(items, ",")
}

fn quoted_names(names: &[String]) -> impl Display {
    Joined(names.iter().map(|name| quote_identifier(name)), ",")
}

/// Something between two fixed texts, or nothing at all.
#[derive(Clone)]
struct Clause<T>(&'static str, Option<T>, &'static str);

impl<T: Display> Display for Clause<T> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.1.as_ref().map_or(Ok(()), |content| emit!(f, self.0, content, self.2))
    }
}

fn clause<T: Display>(keyword: &'static str, content: Option<T>) -> impl Display {
    Clause(keyword, content, "")
}

fn list_clause<T: Display>(keyword: &'static str, items: &[T]) -> impl Display {
    clause(keyword, (!items.is_empty()).then(|| commas(items)))
}

fn qualifier(name: Option<&String>) -> impl Display {
    Clause("", name.map(|name| quote_identifier(name)), ".")
}

fn when(condition: bool, text: &'static str) -> &'static str {
    if condition { text } else { "" }
}
