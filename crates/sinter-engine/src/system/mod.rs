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

use sinter_types::Collation;

pub use self::listing::{ListedTable, Listing};
use crate::system_database::{INFORMATION_SCHEMA, MYSQL, PERFORMANCE_SCHEMA};
use crate::system_table::{SystemDatabase, SystemTables};

/// The only catalog that MySQL has.
const CATALOG: &str = "def";
/// Clients test for this name before they rely on transactions.
const ENGINE: &str = "InnoDB";

pub static SYSTEM_TABLES: SystemTables = SystemTables(&DATABASES);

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
