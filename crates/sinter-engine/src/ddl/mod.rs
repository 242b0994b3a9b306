//! Statements that change the catalog.
//!
//! Each change claims the names that it touches from the [`Coordinator`], checks the whole new
//! definition against MySQL's rules, and only then publishes it, as one catalog version. So a
//! statement that fails changes nothing. Only an ALTER TABLE that must look at the rows takes more
//! steps, which `alter::job` explains.
//!
//! Reads and writes never wait for a schema change. One that removes or renames a table first
//! waits for the transactions that are writing to it. A later writer of a removed table fails when
//! it commits.
//!
//! Each of these uses only those before it: `change`, `history`, `retention` and `sequel`,
//! `publish`, `safeguards`, `alter`, `undo`, `control`.

mod alter;
mod change;
mod column;
mod constraint;
mod control;
mod coordinator;
mod database;
mod definition;
mod errors;
mod expression;
mod fed;
mod from_query;
mod functional;
mod index;
mod lineage;
mod pairs;
mod private;
mod properties;
mod publish;
mod replacement;
mod retention;
mod rules;
mod safeguards;
mod sequel;
mod sequence;
mod sequence_defaults;
mod sequence_options;
mod shard;
mod table;
mod view;
mod widening;

pub mod derived_column;
pub mod effects;
pub mod history;
pub mod show_create;
pub mod undo;

use sinter_sql::ast::Ddl;
use sinter_types::{Outcome, Result};

pub use self::alter::control::{Jobs, progress};
pub use self::alter::{release_jobs, resume_jobs};
pub use self::change::{Change, claim_table};
pub use self::control::control;
pub use self::coordinator::{Claim, Coordinator, take_turn};
pub use self::from_query::{create_unnamed, name_table};
pub use self::index::PRIMARY;
pub use self::lineage::amend_lineage;
pub use self::private::{drop_abandoned, drop_private};
pub use self::replacement::{create_successor, replace};
pub use self::retention::send_back_abandoned;
pub use self::safeguards::needs::needs_of as needs_of_undo;
use crate::state::State;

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
