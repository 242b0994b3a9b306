//! The SHOW family.

use super::{Account, Expr, Limit, TableName, VariableScope};

#[derive(Clone, Debug, PartialEq)]
pub struct Show {
    pub subject: ShowSubject,
    pub filter: Option<ShowFilter>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ShowFilter {
    Like(String),
    Where(Expr),
}

#[derive(Clone, Debug, PartialEq)]
pub enum ShowSubject {
    Databases,
    Tables {
        full: bool,
        database: Option<String>,
    },
    TableStatus {
        database: Option<String>,
    },
    OpenTables {
        database: Option<String>,
    },
    Triggers {
        database: Option<String>,
    },
    Events {
        database: Option<String>,
    },
    Columns {
        full: bool,
        table: TableName,
    },
    Indexes {
        table: TableName,
    },
    CreateDatabase {
        name: String,
        if_not_exists: bool,
    },
    CreateTable(TableName),
    CreateView(TableName),
    CreateSequence(TableName),
    CreateUser(Account),
    Variables(VariableScope),
    Status(VariableScope),
    /// SHOW WARNINGS and SHOW ERRORS.
    Warnings {
        errors_only: bool,
        limit: Option<Limit>,
    },
    /// `SHOW COUNT(*) WARNINGS` and `SHOW COUNT(*) ERRORS`.
    WarningCount {
        errors_only: bool,
    },
    ProcessList {
        full: bool,
    },
    CharacterSets,
    Collations,
    Engines,
    Plugins,
    Privileges,
    Grants(Account),
    /// SHOW FUNCTION STATUS and SHOW PROCEDURE STATUS.
    RoutineStatus,
    SchemaChanges {
        limit: Option<Limit>,
    },
    BinaryLogs,
    BinaryLogStatus,
    BinlogEvents {
        file: Option<String>,
        position: Option<u64>,
        limit: Option<Limit>,
    },
    Replicas,
    ReplicaStatus,
    Feeds,
}
