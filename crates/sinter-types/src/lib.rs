//! Values, coercion, collation, JSON, and errors with MySQL's codes.
//!
//! Typing is static, as in MySQL. A [`Value`] holds only the data; the [`DataType`] that travels
//! beside it says how to show, compare and convert it.

mod charset;
mod context;
mod data_type;
mod decimal;
mod error;
mod interrupt;
mod json;
mod number_text;
mod results;
mod sql_mode;
mod temporal;
mod value;

pub mod collation;
pub mod errors;
pub mod limits;

pub use charset::Charset;
pub use collation::Collation;
pub use context::{Context, Level, Warnings};
pub use data_type::{DataType, IntSize, StringForm};
pub use decimal::{Decimal, Rounding};
pub use error::{Error, Result};
pub use interrupt::Interrupt;
pub use json::{Json, JsonEdit, JsonObject, JsonPath, JsonQuoted, JsonSyntaxError, base64_lines};
pub use results::{
    ColumnOrigin, Outcome, Parameter, PreparedStatement, ResultColumn, ResultFormat, ResultSink,
    Status,
};
pub use sql_mode::SqlMode;
pub use temporal::{DateTime, MICROSECONDS_PER_DAY, MICROSECONDS_PER_SECOND, Time, TimeZone};
pub use value::{Row, Value};
