//! MySQL's dialect of SQL: text to syntax tree, and back.
//!
//! [`Parser`] reads the bytes that a client sent into [`ast::Statement`]s. It knows no catalog: it
//! resolves the names of character sets and collations, and no others. Valid MySQL that the tree
//! has no place for fails with error 1235, naming the feature.
//!
//! Expressions and queries turn back into SQL through `Display`.

mod charsets;
mod keywords;
mod lexer;
mod parser;
mod print;
mod secrets;
mod shape;
mod template;

pub mod ast;
pub mod errors;

pub use charsets::{charset_named, collation_named};
pub use keywords::keywords;
pub use parser::{Dialect, Parsed, Parser, parse_expression, parse_query};
pub use secrets::{CONCEALED, start_of_secret};
pub use shape::write_shape;
pub use sinter_types::{quote_identifier, quote_string};
pub use template::Template;
