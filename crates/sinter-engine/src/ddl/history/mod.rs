//! The history of schema changes, and the statements that act on one of them.
//!
//! A session describes its statement in an [`Underway`], from which `record` writes the change's
//! record. `requests` keeps those that await approval.

mod record;
mod requests;
mod underway;

pub mod errors;

use sinter_catalog::{ChangeState, SchemaChange};
use sinter_sql::ast::SchemaChangeAction;
use sinter_types::errors::internal;
use sinter_types::{Outcome, Result};

pub use self::errors::wrong_state;
pub use self::record::end_abandoned;
pub use self::underway::Underway;
use super::alter::control as job;
use super::change::Change;
use super::undo;

/// `change` is the statement that acts, and its account may do so.
pub fn control(
    action: SchemaChangeAction,
    record: &SchemaChange,
    change: &Change,
) -> Result<Outcome> {
    let end_request = |state| change.decide(record.id, state).map(|_| Outcome::default());
    match action {
        SchemaChangeAction::Cancel if record.state == ChangeState::Requested => {
            end_request(ChangeState::Cancelled)
        }
        SchemaChangeAction::Undo => undo::undo(record.id, change),
        SchemaChangeAction::Purge => undo::purge(record.id, change),
        SchemaChangeAction::Pause => job::pause(record, change),
        SchemaChangeAction::Resume => job::resume(record, change),
        SchemaChangeAction::Cancel => job::cancel(record, change),
        SchemaChangeAction::Reject => end_request(ChangeState::Rejected),
        SchemaChangeAction::Approve => Err(internal("only a session can run a request")),
    }
}
