//! Values, coercion, collation, JSON, and errors with MySQL's codes.
//!
//! Typing is static, as in MySQL. A [`Value`] holds only the data; the [`DataType`] that travels
//! beside it says how to show, compare and convert it.

mod assign;
mod charset;
mod context;
mod convert;
mod data_type;
mod decimal;
mod encoding;
mod error;
mod float_text;
mod gtid;
mod interrupt;
mod json;
mod number_prefix;
mod number_text;
mod property;
mod quote;
mod results;
mod sql_mode;
mod sql_text;
#[cfg(test)]
mod strategies;
mod temporal;
mod value;
mod value_text;

pub mod clock;
pub mod collation;
pub mod errors;
pub mod field_type;
pub mod heap;
pub mod limits;
pub mod login;
pub mod replication;

pub use assign::{Target, assign};
pub use charset::Charset;
pub use collation::Collation;
pub use context::{Context, Level, Warnings};
pub use convert::{convert, to_decimal, to_double, to_json};
pub use data_type::{DataType, IntSize, StringForm};
pub use decimal::{Decimal, Rounding};
pub use encoding::{codec, key};
pub use error::{Error, Result};
pub use float_text::{format_double, format_fixed};
pub use gtid::GtidSet;
pub use interrupt::Interrupt;
pub use json::{
    JSON_TOO_DEEP, Json, JsonEdit, JsonObject, JsonPath, JsonQuoted, JsonSyntaxError, base64_lines,
};
pub use property::Property;
pub use quote::{escaped, excerpt};
pub use results::{
    ClientFile, ColumnOrigin, Outcome, Parameter, PreparedStatement, ResultColumn, ResultFormat,
    ResultSink, Status,
};
pub use sql_mode::SqlMode;
pub use sql_text::{quote_identifier, quote_string};
pub use temporal::{
    DateTime, Flaw, MICROSECONDS_PER_DAY, MICROSECONDS_PER_SECOND, Reading, Time, TimeZone,
    full_year,
};
pub use uuid::Uuid;
pub use value::{Row, Value};
pub use value_text::{text_of, write_text};
