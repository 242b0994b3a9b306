//! LOAD DATA LOCAL INFILE: a client's text file as rows for the row-write path.

pub mod errors;
mod lines;

use sinter_sql::ast::TextFormat;
use sinter_types::{Charset, DataType};

pub use self::lines::{Lines, NextPart, check_format};
use crate::write::Assignment;

/// The declared length of a variable that holds a field.
const MAX_FIELD_TYPE_CHARS: u32 = 0xFF_FFFF;

/// How the lines of a file become rows.
pub struct Load {
    pub format: TextFormat,
    pub charset: Charset,
    pub ignored_lines: u64,
    pub fields: Vec<Destination>,
    pub assignments: Vec<Assignment>,
}

/// Where a field goes.
pub enum Destination {
    Column(usize),
    Variable(String),
}

impl Load {
    pub fn field_type(charset: Charset) -> DataType {
        DataType::varchar(MAX_FIELD_TYPE_CHARS, charset.default_collation())
    }
}
