//! What it takes to act on a schema change of the history.

use sinter_catalog::{Catalog, ChangeState, Need, SchemaChange};
use sinter_sql::ast::SchemaChangeAction;
use sinter_types::Result;

use crate::ddl::needs_of_undo;
use crate::rights::{Rights, SCHEMA_APPROVE};

/// Returns the privileges that the action takes on the change's subjects.
pub fn require_to_control(
    rights: Rights,
    action: SchemaChangeAction,
    record: &SchemaChange,
    catalog: &Catalog,
) -> Result<Vec<Need>> {
    let mut needs = record.needs.clone();
    let is_request = record.state == ChangeState::Requested;
    match action {
        SchemaChangeAction::Cancel if is_request && rights.made(record) => needs.clear(),
        SchemaChangeAction::Cancel if is_request => rights.require_one_of(SCHEMA_APPROVE)?,
        SchemaChangeAction::Approve | SchemaChangeAction::Reject => {
            rights.require_one_of(SCHEMA_APPROVE)?;
        }
        SchemaChangeAction::Undo => needs.extend(needs_of_undo(record.id, catalog)),
        SchemaChangeAction::Purge
        | SchemaChangeAction::Pause
        | SchemaChangeAction::Resume
        | SchemaChangeAction::Cancel => {}
    }
    needs.iter().try_for_each(|need| rights.require(need))?;
    Ok(needs)
}
