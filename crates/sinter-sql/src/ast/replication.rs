//! Statements about the binary log and feeds.

use super::{Expr, TableName};

/// The first file that PURGE BINARY LOGS keeps.
#[derive(Clone, Debug, PartialEq)]
pub enum PurgeLimit {
    To(String),
    Before(Expr),
}

#[derive(Clone, Debug, PartialEq)]
pub struct FeedStatement {
    pub name: String,
    pub action: FeedAction,
}

#[derive(Clone, Debug, PartialEq)]
pub enum FeedAction {
    Create { if_not_exists: bool, definition: FeedDefinition },
    Pause,
    Resume,
    Drop { if_exists: bool },
}

#[derive(Clone, Debug, PartialEq)]
pub struct FeedDefinition {
    pub subjects: Vec<FeedSubject>,
    pub queue: String,
    pub format: FeedFormat,
    pub with_snapshot: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum FeedSubject {
    Table(TableName),
    /// `database.*`
    Database(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FeedFormat {
    Debezium,
    Canal,
    Binlog,
}
