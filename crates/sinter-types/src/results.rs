//! What passes between the engine, which produces results, and the protocol, which sends them.

use std::time::Duration;

use crate::{Collation, DataType, Result, TimeZone, Value};

/// Receives each statement's answer: `columns` and `row`s if it has a result set, then `finish`.
///
/// An error from the engine replaces whatever is left of the answer.
pub trait ResultSink {
    fn columns(
        &mut self,
        columns: &[ResultColumn],
        format: &ResultFormat,
        status: Status,
    ) -> Result<()>;

    fn row(&mut self, columns: &[ResultColumn], values: &[Value]) -> Result<()>;

    fn finish(&mut self, outcome: &Outcome, status: Status) -> Result<()>;

    /// Asks the client for a file, ahead of `finish`. The limits are those of each part.
    fn request_file(
        &mut self,
        name: &str,
        max_bytes: usize,
        timeout: Duration,
    ) -> Result<Box<dyn ClientFile + '_>>;
}

/// A file that the client is sending.
pub trait ClientFile {
    /// Empty at the end of the file.
    fn next_part(&mut self) -> Result<&[u8]>;
}

#[derive(Clone, Debug, PartialEq)]
pub struct ResultColumn {
    pub name: String,
    pub data_type: DataType,
    pub nullable: bool,
    pub origin: Option<ColumnOrigin>,
}

/// The table column that a result column shows unchanged.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ColumnOrigin {
    pub database: String,
    pub table_alias: String,
    pub table: String,
    pub column: String,
    pub primary_key: bool,
    pub unique_key: bool,
    pub multiple_key: bool,
    pub part_of_key: bool,
    pub auto_increment: bool,
    pub no_default: bool,
    pub default_now: bool,
    pub on_update_now: bool,
}

/// The session state that the protocol reports after each statement.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Status {
    pub in_transaction: bool,
    pub read_only_transaction: bool,
    pub autocommit: bool,
    pub no_backslash_escapes: bool,
    pub more_results: bool,
    pub warnings: u16,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outcome {
    pub affected_rows: u64,
    pub last_insert_id: u64,
    /// Such as "Rows matched: 1  Changed: 1  Warnings: 0".
    pub info: String,
}

#[derive(Clone, Debug, Default)]
pub struct ResultFormat {
    /// Of `character_set_results`. With `None`, each column is sent in its own character set.
    pub collation: Option<Collation>,
    pub time_zone: TimeZone,
}

/// An argument of a prepared statement.
///
/// A string arrives as [`Value::Bytes`]. It is typed VARBINARY if the client sent a BLOB, and
/// otherwise VARCHAR, which the engine decodes by `character_set_client`.
#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    pub value: Value,
    pub data_type: DataType,
}

#[derive(Clone, Debug)]
pub struct PreparedStatement {
    pub id: u32,
    pub parameter_count: usize,
    pub columns: Vec<ResultColumn>,
    pub format: ResultFormat,
}
