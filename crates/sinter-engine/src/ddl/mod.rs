//! Statements that change the catalog, and those that check and repair tables (`maintenance`).
//!
//! Each change claims the names that it touches from the [`Coordinator`], checks the whole new
//! definition against MySQL's rules, and only then publishes it, as one catalog version. So a
//! statement that fails changes nothing. Only an ALTER TABLE that must look at the rows takes more
//! steps, which `alter::job` explains.
//!
//! Reads and writes never wait for a schema change. One that removes or renames a table first
//! waits for the transactions that are writing to it. A later writer of a removed table fails when
//! it commits.

mod alter;
mod change;
mod checksum;
mod column;
mod coordinator;
mod data_type;
mod database;
mod definition;
mod errors;
mod expression;
mod fed;
mod from_query;
mod functional;
mod index;
mod lineage;
mod maintenance;
mod name;
mod pairs;
mod private;
mod properties;
mod replacement;
mod rules;
mod sequel;
mod shard;
mod table;

pub mod constraint;
pub mod derived_column;
pub mod effects;
pub mod history;
pub mod sequence;
pub mod sequence_defaults;
pub mod show_create;
pub mod undo;
pub mod view;

use sinter_sql::ast::Ddl;
use sinter_types::{Outcome, Result};

pub use self::alter::control::{Jobs, Order, progress};
pub use self::alter::{release_jobs, resume_jobs};
pub use self::change::{Change, claim_table};
pub use self::coordinator::{Claim, Coordinator, take_turn};
pub use self::data_type::resolve as resolve_type;
pub use self::errors::{array_is_not_json, wrong_kind};
pub use self::from_query::{create_unnamed, name_table};
pub use self::index::{PRIMARY, part_bytes};
pub use self::lineage::amend_lineage;
pub use self::maintenance::maintain;
pub use self::name::FullName;
pub use self::private::{drop_abandoned, drop_private};
pub use self::replacement::{create_successor, replace};
use crate::session::State;

pub fn execute(ddl: &Ddl, sql: &[u8], state: &State) -> Result<Outcome> {
    let change = Change { state, sql };
    match ddl {
        Ddl::CreateDatabase { name, if_not_exists, encoding } => {
            return database::create(name, *if_not_exists, *encoding, &change);
        }
        Ddl::AlterDatabase { name, encoding } => {
            return database::alter(name.as_deref(), *encoding, &change);
        }
        Ddl::DropDatabase { name, if_exists } => return database::drop(name, *if_exists, &change),
        Ddl::AlterTable(alteration) => return alter::table(alteration, &change),
        Ddl::CreateTable(creation) => table::create(creation, &change),
        Ddl::DropTables { tables, if_exists, temporary: true } => {
            table::drop_temporary(tables, *if_exists, &change)
        }
        Ddl::DropTables { tables, if_exists, .. } => table::drop(tables, *if_exists, &change),
        Ddl::RenameTables(renamings) => table::rename(renamings, &change),
        Ddl::Truncate(name) => table::truncate(name, &change),
        Ddl::CreateView(creation) => view::create(creation, &change),
        Ddl::DropViews { views, if_exists } => view::drop(views, *if_exists, &change),
        Ddl::AlterSequence(alteration) => sequence::alter(alteration, &change),
        Ddl::DropSequences { sequences, if_exists } => {
            sequence::drop(sequences, *if_exists, &change)
        }
    }?;
    Ok(Outcome::default())
}
