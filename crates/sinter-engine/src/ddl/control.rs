//! The statements that act on a schema change of the history.

use sinter_catalog::{ChangeState, SchemaChange};
use sinter_sql::ast::SchemaChangeAction;
use sinter_types::errors::internal;
use sinter_types::{Outcome, Result};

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
