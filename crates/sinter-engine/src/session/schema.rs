//! Statements that change the schema, and those that act on such a change.

use sinter_catalog::ChangeId;
use sinter_sql::ast::{self, Ddl, SchemaChangeAction};
use sinter_types::errors::wrong_arguments;
use sinter_types::{Outcome, Result};

use super::Session;
use super::dispatch::{Parameters, Request};
use crate::access;
use crate::ddl::history::{self, Underway};
use crate::ddl::{self, Change};
use crate::locks::{Claim, Mode, Resource, Term};

impl Session<'_> {
    pub(super) fn change_schema(&mut self, change: &Ddl, request: &Request) -> Result<Outcome> {
        let underway = Underway::new(access::needs_of(change, &self.state)?, change.has_query());
        if !change.is_temporary() {
            self.commit_before_change()?;
        }
        let run = |session: &mut Self| {
            if let Ddl::CreateTable(creation) = change
                && let Some(query) = creation.query()
            {
                return session.create_filled(creation, query, request);
            }
            ddl::execute(change, request.sql, &session.state)
        };
        let outcome = match self.affected_by(change)? {
            None => run(self)?,
            Some(affected) => self.respecting_locks(affected, |session| {
                session.recording(underway, request.sql, run)
            })?,
        };
        if let Ddl::DropDatabase { name, .. } = change
            && self.state.database.as_ref() == Some(name)
        {
            self.state.set_database(None);
        }
        Ok(outcome)
    }

    pub(super) fn control_schema_change(
        &mut self,
        action: SchemaChangeAction,
        id: &ast::Expr,
        parameters: Parameters,
    ) -> Result<Outcome> {
        let id = self.change_id(action, id, parameters)?;
        let catalog = self.state.engine.store.catalog();
        let rights = self.state.identity.rights(&catalog);
        let record = catalog.change(id).filter(|record| rights.sees_change(record));
        let record = record.ok_or_else(|| history::unknown_change(id))?;
        let needs = rights.require_to_control(action, record)?;
        self.commit_before_change()?;
        let sql = format!("{} SCHEMA CHANGE {id}", action.name()).into_bytes();
        let run = |session: &mut Self| {
            history::control(action, record, &Change { state: &session.state, sql: &sql })
        };
        if !matches!(action, SchemaChangeAction::Undo | SchemaChangeAction::Purge) {
            return run(self);
        }
        self.state.locks.require_no_tables()?;
        let tables = record.subjects().filter_map(|it| Some((&it.database, it.table.as_ref()?)));
        let claims = tables.map(|(database, table)| {
            Resource::table(database, table).claim(Mode::Write, Term::Statement)
        });
        let claims: Vec<_> = claims.chain([Claim::CHANGES]).collect();
        self.state.locks.acquire(&claims, self.state.settings().metadata_lock_timeout)?;
        self.recording(Underway::new(needs, record.has_query), &sql, run)
    }

    fn change_id(
        &mut self,
        action: SchemaChangeAction,
        id: &ast::Expr,
        parameters: Parameters,
    ) -> Result<ChangeId> {
        let (value, _) = self.evaluate(id, parameters)?;
        let number = value.as_int().or_else(|| value.as_text()?.parse().ok());
        let id = number.and_then(|number| number.try_into().ok()).map(ChangeId);
        id.ok_or_else(|| wrong_arguments(format_args!("{} SCHEMA CHANGE", action.name())))
    }

    /// Runs a change that belongs in the history.
    fn recording(
        &mut self,
        underway: Underway,
        sql: &[u8],
        run: impl FnOnce(&mut Self) -> Result<Outcome>,
    ) -> Result<Outcome> {
        self.state.schema_change = underway;
        let outcome = run(self);
        if let Err(error) = &outcome {
            Change { state: &self.state, sql }.record_failure(error);
        }
        let id = std::mem::take(&mut self.state.schema_change).id();
        self.state.last_schema_change = id.or(self.state.last_schema_change);
        outcome
    }
}
