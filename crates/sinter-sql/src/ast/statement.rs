//! The statement, and the kinds of it that concern the session.

use sinter_types::{Charset, Collation};

use super::{
    AccountStatement, Ddl, Delete, Expr, FeedStatement, Insert, LoadData, PurgeLimit, Query, Show,
    SystemVariable, TableName, TransferStep, Update, VariableScope,
};

#[derive(Clone, Debug, PartialEq)]
pub enum Statement {
    /// Nothing but comments.
    Empty,
    Query(Box<Query>),
    /// `SELECT .. INTO @a, @b`
    SelectInto {
        query: Box<Query>,
        variables: Vec<String>,
    },
    Do(Vec<Expr>),
    Insert(Box<Insert>),
    Update(Box<Update>),
    Delete(Box<Delete>),
    LoadData(Box<LoadData>),
    Ddl(Box<Ddl>),
    /// `UNDO SCHEMA CHANGE 7` and its kin.
    ControlSchemaChange {
        action: SchemaChangeAction,
        id: Expr,
    },
    Account(Box<AccountStatement>),
    /// Also DESCRIBE, which is SHOW COLUMNS.
    Show(Box<Show>),
    /// The statement is a query, an INSERT, an UPDATE, a DELETE or a schema change.
    Explain {
        analyze: bool,
        format: Option<ExplainFormat>,
        statement: Box<Statement>,
    },

    /// BEGIN and START TRANSACTION.
    Begin {
        read_only: Option<bool>,
        consistent_snapshot: bool,
    },
    Commit(Completion),
    Rollback(Completion),
    Savepoint(String),
    RollbackToSavepoint(String),
    ReleaseSavepoint(String),
    /// Without a scope, it concerns the next transaction alone.
    SetTransaction {
        scope: Option<VariableScope>,
        isolation: Option<IsolationLevel>,
        read_only: Option<bool>,
    },
    LockTables(Vec<TableLock>),
    UnlockTables,

    Use(String),
    Set(Vec<SetItem>),
    Kill {
        query_only: bool,
        id: Expr,
    },
    /// The text is a string literal or a user variable.
    Prepare {
        name: String,
        text: Expr,
    },
    Execute {
        name: String,
        variables: Vec<String>,
    },
    Deallocate(String),
    Flush(Flush),
    PurgeBinaryLogs(PurgeLimit),
    Feed(Box<FeedStatement>),
    Transfer(TransferStep),
    Maintain {
        operation: Maintenance,
        tables: Vec<TableName>,
        /// The only one to check or repair.
        index: Option<String>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SchemaChangeAction {
    Undo,
    Purge,
    Pause,
    Resume,
    Cancel,
    Approve,
    Reject,
}

impl SchemaChangeAction {
    pub fn name(self) -> &'static str {
        match self {
            Self::Undo => "UNDO",
            Self::Purge => "PURGE",
            Self::Pause => "PAUSE",
            Self::Resume => "RESUME",
            Self::Cancel => "CANCEL",
            Self::Approve => "APPROVE",
            Self::Reject => "REJECT",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExplainFormat {
    Traditional,
    Tree,
    Json,
}

/// `AND [NO] CHAIN` and `[NO] RELEASE`, where they are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Completion {
    pub chain: Option<bool>,
    pub release: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IsolationLevel {
    ReadUncommitted,
    ReadCommitted,
    RepeatableRead,
    Serializable,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TableLock {
    pub table: TableName,
    pub alias: Option<String>,
    pub write: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum SetItem {
    UserVariable {
        name: String,
        value: Expr,
    },
    /// The value may be [`Expr::Default`]. A bare word, such as `ON`, arrives as a string. Only
    /// `@@name` has no scope: a plain name takes the statement's last one, or else the session.
    SystemVariable {
        variable: SystemVariable,
        value: Expr,
    },
    /// `SET NAMES`. No character set means DEFAULT.
    Names {
        charset: Option<Charset>,
        collation: Option<Collation>,
    },
    /// `SET CHARACTER SET`. No character set means DEFAULT.
    CharacterSet(Option<Charset>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Flush {
    /// Every table, if none is named.
    Tables {
        tables: Vec<TableName>,
        read_lock: bool,
    },
    Targets(Vec<FlushTarget>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FlushTarget {
    /// Also plain LOGS.
    BinaryLogs,
    /// ENGINE, ERROR, GENERAL, RELAY and SLOW LOGS.
    OtherLogs,
    Privileges,
    Status,
    OptimizerCosts,
    UserResources,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Maintenance {
    Analyze,
    Check,
    Checksum,
    Optimize,
    Repair,
}
