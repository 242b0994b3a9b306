//! The history of schema changes, and the statements that act on one of them.

mod errors;
mod record;

use sinter_catalog::SchemaChange;
use sinter_sql::ast::SchemaChangeAction;
use sinter_types::errors::unsupported;
use sinter_types::{Outcome, Result};

pub use self::errors::{unknown_change, wrong_state};
pub use self::record::{Underway, recover};
use super::alter::control as job;
use super::change::Change;

/// `change` is the statement that acts, and its account may do so.
pub fn control(
    action: SchemaChangeAction,
    record: &SchemaChange,
    change: &Change,
) -> Result<Outcome> {
    let missing = |_: &SchemaChange, _: &Change| {
        Err(unsupported(format_args!("{} SCHEMA CHANGE", action.name())))
    };
    match action {
        SchemaChangeAction::Undo => missing(record, change),
        SchemaChangeAction::Purge => missing(record, change),
        SchemaChangeAction::Pause => job::pause(record, change),
        SchemaChangeAction::Resume => job::resume(record, change),
        SchemaChangeAction::Cancel => job::cancel(record, change),
        SchemaChangeAction::Approve => missing(record, change),
        SchemaChangeAction::Reject => missing(record, change),
    }
}
