//! What a catalog version asks of those who follow the log. Names here are part of the disk format.

use serde::{Deserialize, Serialize};
use sinter_catalog::{ColumnId, Subject, Table};
use sinter_types::Collation;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Sequel {
    Run(LoggedStatement),
    /// The rows that a table has as of this version, which no statement would give a follower.
    Copy(Box<RowCopy>),
    /// The binary log goes on in a new file.
    Rotate,
}

/// A statement that MySQL can run, with the settings to run it under.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LoggedStatement {
    pub sql: String,
    pub effects: Vec<(Verb, Subject)>,
    pub database: Option<String>,
    pub sql_mode: u64,
    /// Given only where it can matter, because a follower may know no names of zones.
    pub time_zone: Option<String>,
    /// In microseconds since the Unix epoch.
    pub now: u64,
    pub connection_collation: Collation,
    pub server_collation: Collation,
}

/// What a statement does to a table or a database.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Verb {
    Create,
    Alter,
    Rename,
    Truncate,
    Drop,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RowCopy {
    /// As the follower has it at that point.
    pub table: Table,
    /// The follower has the rows already, with NULL in these columns. If there are none, it has no row.
    pub missing: Vec<ColumnId>,
}
