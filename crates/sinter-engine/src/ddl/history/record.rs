//! Writes a statement's own record.

use std::collections::HashSet;

use sinter_catalog::{
    CatalogEdit, ChangeId, ChangeState, Failure, Origin, Retention, SchemaChange,
};
use sinter_store::errors::{DEADLOCK, LOCK_WAIT_TIMEOUT};
use sinter_types::errors::INTERRUPTED;
use sinter_types::{Error, Result, clock};

use super::errors::{self, SUSPENDED};
use crate::ddl::change::Change;
use crate::peers::Whereabouts;

impl Change<'_> {
    pub fn origin(&self) -> Origin {
        let context = &self.state.context;
        Origin {
            sql: self.text(),
            database: self.state.database.clone(),
            sql_mode: context.sql_mode.to_string(),
            time_zone: context.time_zone.to_string(),
            now: context.now.into(),
        }
    }

    /// The statement's record as `edit` has it, or else a new one. Fails if it has ended.
    pub fn record(&self, edit: &mut CatalogEdit) -> Result<SchemaChange> {
        let underway = &self.state.schema_change;
        let id = underway.id().map_or_else(|| self.store().new_change_id(), Ok)?;
        let runner = Some(self.state.process.id);
        underway.id.set(Some(id));
        match edit.change(id) {
            Some(record) if record.state.is_open() => {
                Ok(SchemaChange { runner, ..SchemaChange::clone(record) })
            }
            Some(record) => Err(errors::wrong_state(id, record.state.name(), "running")),
            None => {
                let account = self.state.identity.rights(edit.base()).account;
                Ok(SchemaChange {
                    id,
                    account: account.name.clone(),
                    account_id: account.id,
                    origin: self.origin(),
                    needs: underway.needs.clone(),
                    has_query: underway.has_query,
                    requested_at: underway.began_at.unwrap_or_else(clock::wall),
                    ended_at: None,
                    state: ChangeState::Running,
                    runner,
                    error: None,
                    reviewer: None,
                    request: None,
                    undoes: underway.undoes.get(),
                    retention: Retention::Nothing,
                })
            }
        }
    }

    /// Has `edit` put the statement's record in `state`.
    pub fn mark(&self, state: ChangeState, edit: &mut CatalogEdit) -> Result<ChangeId> {
        let record = self.record(edit)?.in_state(state);
        let id = record.id;
        edit.put_change(record);
        Ok(id)
    }

    /// Ends the statement's record with `error`, unless it has ended. Beyond that, only a store
    /// that takes no more changes can fail here, and the steward ends the record later.
    pub fn record_failure(&self, error: &Error) {
        if error.code() == SUSPENDED {
            return;
        }
        let _ = self.store().amend_catalog(&mut |edit| {
            let record = failed(&self.record(edit)?, error);
            edit.put_change(record);
            Ok(())
        });
    }
}

/// A request that was only kept from running can be approved again.
fn failed(record: &SchemaChange, error: &Error) -> SchemaChange {
    let may_pass = matches!(error.code(), DEADLOCK | LOCK_WAIT_TIMEOUT | errors::CUT_SHORT);
    if may_pass && record.request.is_some() {
        return SchemaChange { reviewer: None, ..record.in_state(ChangeState::Requested) };
    }
    let failure = Failure { code: error.code(), message: error.message_with_row() };
    let state =
        if error.code() == INTERRUPTED { ChangeState::Cancelled } else { ChangeState::Failed };
    SchemaChange { error: Some(failure), ..record.in_state(state) }
}

/// Ends the records whose statements are gone, and have left no job to finish them.
pub fn end_abandoned(edit: &mut CatalogEdit, whereabouts: &Whereabouts) -> Result<()> {
    let (catalog, processes) = (edit.base().clone(), &whereabouts.engine.processes);
    let jobs: HashSet<_> = catalog.jobs().map(|(_, job)| job.id).collect();
    for record in catalog.begun_changes().filter(|record| !jobs.contains(&record.id)) {
        let is_run = |session| -> Result<bool> {
            let is_here = processes.find(session).is_some_and(|it| it.is_in_statement());
            Ok(is_here || whereabouts.is_elsewhere(session)?)
        };
        if !record.runner.map_or(Ok(false), is_run)? {
            edit.put_change(failed(record, &errors::cut_short()));
        }
    }
    Ok(())
}
