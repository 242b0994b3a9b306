//! The record of a request for approval, from its filing to its end.
//!
//! APPROVE first marks the request as running, which only one session can do. The edit that makes
//! the change also marks it as done. So a request that a crash leaves running, with no job, has
//! altered nothing, and is a request again.

use std::sync::Arc;

use sinter_catalog::{ChangeId, ChangeRequest, ChangeState, SchemaChange};
use sinter_types::limits::{MAX_REQUEST_BYTES, MAX_REQUESTS_PER_ACCOUNT};
use sinter_types::{Outcome, Result};

use super::errors;
use crate::ddl::change::Change;
use crate::ddl::take_turn;

impl Change<'_> {
    /// Keeps the statement as a request, unless its account has an equal one.
    pub fn file(&self, request: ChangeRequest) -> Result<ChangeId> {
        if request.text.len() > MAX_REQUEST_BYTES {
            return Err(errors::request_too_long(MAX_REQUEST_BYTES));
        }
        let (state, request) = (self.state, Some(Arc::new(request)));
        let account = state.identity.account.id;
        let _turn = take_turn(&format!("requests of {}", account.0), state)?;
        self.store().amend_catalog(&mut |edit| {
            let is_own = |it: &&Arc<SchemaChange>| it.account_id == account && it.request.is_some();
            let own: Vec<_> = edit.base().open_changes().filter(is_own).collect();
            let equal =
                own.iter().find(|it| it.request == request && it.origin.database == state.database);
            if let Some(record) = equal {
                return Ok(record.id);
            }
            if own.len() >= MAX_REQUESTS_PER_ACCOUNT {
                return Err(errors::too_many_requests(MAX_REQUESTS_PER_ACCOUNT));
            }
            let record = self.record(edit)?.in_state(ChangeState::Requested);
            let id = record.id;
            edit.put_change(SchemaChange { request: request.clone(), ..record });
            Ok(id)
        })
    }

    /// Moves a request on to `state`, and returns its record.
    pub fn decide(&self, id: ChangeId, state: ChangeState) -> Result<SchemaChange> {
        self.store().amend_catalog(&mut |edit| {
            let record = edit.change(id).ok_or_else(|| errors::unknown_change(id))?;
            if record.state != ChangeState::Requested {
                return Err(errors::wrong_state(id, record.state.name(), "requested"));
            }
            let account = self.state.identity.rights(edit.base()).account;
            let withdraws = state == ChangeState::Cancelled && account.id == record.account_id;
            let reviewer = (!withdraws).then(|| account.name.clone());
            let runner = Some(self.state.process.id);
            let record =
                SchemaChange { reviewer, runner, ..SchemaChange::clone(record) }.in_state(state);
            edit.put_change(record.clone());
            Ok(record)
        })
    }

    /// Ends the record of an approved change that is still running: one that failed, or that
    /// found nothing to do.
    pub fn conclude(&self, outcome: &Result<Outcome>) -> Result<()> {
        if let Err(error) = outcome {
            self.record_failure(error);
            return Ok(());
        }
        self.store().amend_catalog(&mut |edit| {
            let record = self.state.schema_change.id().and_then(|id| edit.change(id));
            if record.is_some_and(|record| record.state.is_open()) {
                self.mark(ChangeState::Done, edit)?;
            }
            Ok(())
        })
    }
}
