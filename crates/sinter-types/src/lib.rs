//! Values, coercion, collation, JSON, and errors with MySQL's codes.
//!
//! Typing is static, as in MySQL. A [`Value`] holds only the data; the [`DataType`] that travels
//! beside it says how to show, compare and convert it.

mod charset;
mod error;

pub mod collation;
pub mod errors;

pub use charset::Charset;
pub use collation::Collation;
pub use error::{Error, Result};
