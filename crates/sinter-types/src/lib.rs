//! Values, coercion, collation, JSON, and errors with MySQL's codes.
//!
//! Typing is static, as in MySQL. A [`Value`] holds only the data; the [`DataType`] that travels
//! beside it says how to show, compare and convert it.

mod error;

pub mod errors;

pub use error::{Error, Result};
