//! MySQL's dialect of SQL: text to syntax tree, and back.

pub mod ast;
