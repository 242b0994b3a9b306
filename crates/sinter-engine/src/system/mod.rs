//! The tables of `information_schema`, `performance_schema` and `mysql`.
//!
//! Their rows are computed when a statement reads them, in the order that SHOW prints. To add a
//! table, declare it with `system_table!` and name it in [`DATABASES`].

#[macro_use]
mod declaration;

mod accounts;
mod columns;
mod constraints;
mod empty;
mod fed;
mod history;
mod keys;
mod listing;
mod sequences;
mod server;
mod statements;
mod tables;
mod views;

use sinter_types::{Collation, ColumnOrigin, Result, ResultColumn, Row};

use self::declaration::SystemColumn;
pub use self::listing::{ListedTable, Listing};
use crate::session::State;

pub const INFORMATION_SCHEMA: &str = "information_schema";
pub const MYSQL: &str = "mysql";
pub const PERFORMANCE_SCHEMA: &str = "performance_schema";

/// The only catalog that MySQL has.
const CATALOG: &str = "def";
/// Clients test for this name before they rely on transactions.
const ENGINE: &str = "InnoDB";

struct SystemDatabase {
    name: &'static str,
    collation: Collation,
    tables: &'static [&'static SystemTable],
}

static DATABASES: [SystemDatabase; 3] = [
    SystemDatabase {
        name: INFORMATION_SCHEMA,
        collation: Collation::Utf8mb3GeneralCi,
        tables: &[
            &server::CHARACTER_SETS,
            &constraints::CHECK_CONSTRAINTS,
            &server::COLLATIONS,
            &server::COLLATION_CHARACTER_SET_APPLICABILITY,
            &columns::COLUMNS,
            &accounts::COLUMN_PRIVILEGES,
            &empty::COLUMN_STATISTICS,
            &server::ENGINES,
            &empty::EVENTS,
            &empty::FILES,
            &keys::INDEX_SIZES,
            &server::KEYWORDS,
            &constraints::KEY_COLUMN_USAGE,
            &fed::LOG_FED_INDEXES,
            &empty::PARAMETERS,
            &tables::PARTITIONS,
            &empty::PLUGINS,
            &server::PROCESSLIST,
            &constraints::REFERENTIAL_CONSTRAINTS,
            &empty::ROUTINES,
            &tables::SCHEMATA,
            &history::SCHEMA_CHANGES,
            &accounts::SCHEMA_PRIVILEGES,
            &sequences::SEQUENCES,
            &statements::STATEMENT_STATISTICS,
            &keys::STATISTICS,
            &tables::TABLES,
            &constraints::TABLE_CONSTRAINTS,
            &accounts::TABLE_PRIVILEGES,
            &empty::TRIGGERS,
            &accounts::USER_PRIVILEGES,
            &views::VIEWS,
        ],
    },
    SystemDatabase {
        name: MYSQL,
        collation: Collation::Utf8mb4_0900AiCi,
        tables: &[&accounts::USER],
    },
    SystemDatabase {
        name: PERFORMANCE_SCHEMA,
        collation: Collation::Utf8mb4_0900AiCi,
        tables: &[
            &server::GLOBAL_STATUS,
            &server::GLOBAL_VARIABLES,
            &server::SESSION_STATUS,
            &server::SESSION_VARIABLES,
        ],
    },
];

pub struct SystemTable {
    pub database: &'static str,
    pub name: &'static str,
    /// The columns whose values [`Only`] narrows.
    pub database_column: Option<usize>,
    pub table_column: Option<usize>,
    columns: &'static [SystemColumn],
    rows: fn(&Listing) -> Vec<Row>,
}

/// The reader will keep only the rows about this database and this table.
#[derive(Default)]
pub struct Only {
    pub database: Option<String>,
    pub table: Option<String>,
}

fn database_named(name: &str) -> Option<&'static SystemDatabase> {
    DATABASES.iter().find(|database| database.name.eq_ignore_ascii_case(name))
}

/// The name of a system database, from any spelling of it.
pub fn database(name: &str) -> Option<&'static str> {
    database_named(name).map(|database| database.name)
}

pub fn table(database: &str, name: &str) -> Option<&'static SystemTable> {
    let tables = database_named(database)?.tables;
    tables.iter().copied().find(|table| table.name.eq_ignore_ascii_case(name))
}

impl SystemTable {
    pub fn columns(&self) -> Vec<ResultColumn> {
        let describe = |column: &SystemColumn| ResultColumn {
            name: column.name.to_owned(),
            data_type: column.data_type(),
            nullable: column.is_nullable(),
            origin: Some(ColumnOrigin {
                database: self.database.to_owned(),
                table_alias: self.name.to_owned(),
                table: self.name.to_owned(),
                column: column.name.to_owned(),
                ..ColumnOrigin::default()
            }),
        };
        self.columns.iter().map(describe).collect()
    }

    pub fn rows(&self, state: &State, only: &Only) -> Result<Vec<Row>> {
        state.process.interrupt.check()?;
        Ok((self.rows)(&Listing::new(state, only)))
    }
}

pub fn yes_or_no(fact: bool) -> &'static str {
    if fact { "YES" } else { "NO" }
}
