//! Statements that change the schema, and those that act on such a change.

use sinter_catalog::ChangeId;
use sinter_sql::ast::{self, Ddl, Literal, SchemaChangeAction, Statement};
use sinter_types::errors::wrong_arguments;
use sinter_types::{Outcome, Result};

use super::Session;
use super::request::Request;
use crate::access;
use crate::claim::{Claim, Mode, Resource, Term};
use crate::ddl::history::errors;
use crate::ddl::{self, Change, effects};
use crate::program::Parameters;
use crate::report::Report;
use crate::underway::Underway;

impl Session<'_> {
    pub(super) fn change_schema(&mut self, change: &Ddl, request: &Request) -> Result<Outcome> {
        let underway = self.authorized(change, request)?;
        if !change.is_temporary() {
            self.commit_before_change()?;
        }
        let outcome = match self.affected_by(change)? {
            None => self.define(change, request)?,
            Some(affected) => self.respecting_locks(affected, |session| {
                session.recording(underway, request, |session| session.define(change, request))
            })?,
        };
        if let Ddl::DropDatabase { name, .. } = change
            && self.state.database.as_ref() == Some(name)
        {
            self.state.set_database(None);
        }
        Ok(outcome)
    }

    /// It commits nothing, and waits for nobody.
    pub(super) fn explain_schema_change(
        &mut self,
        change: &Ddl,
        request: &Request,
    ) -> Result<Report> {
        self.state.schema_change = self.authorized(change, request)?.explained();
        let outcome = self.define(change, request);
        let found = std::mem::take(&mut self.state.schema_change).take_effects();
        found.map_or_else(|| outcome.map(|_| Vec::new()), Ok).map(effects::report)
    }

    fn authorized(&self, change: &Ddl, request: &Request) -> Result<Underway> {
        let needs = access::needs_of(change, &self.state)?;
        Ok(Underway::new(needs, change.has_query(), request.dialect(&self.state).charset))
    }

    fn define(&mut self, change: &Ddl, request: &Request) -> Result<Outcome> {
        if let Ddl::CreateTable(creation) = change
            && let Some(query) = creation.query()
        {
            return self.create_filled(creation, query, request);
        }
        ddl::execute(change, request.sql, &self.state)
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
        let record = record.ok_or_else(|| errors::unknown_change(id))?;
        let needs = access::require_to_control(rights, action, record, &catalog)?;
        self.commit_before_change()?;
        let sql = format!("{} SCHEMA CHANGE {id}", action.name()).into_bytes();
        if action == SchemaChangeAction::Approve {
            return self.approve(id, &sql);
        }
        let run = |session: &mut Self| {
            ddl::control(action, record, &Change { state: &session.state, sql: &sql })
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
        let underway = Underway::new(needs, record.has_query, self.state.settings().client_charset);
        let id = ast::Expr::Literal(Literal::Integer(id.0));
        let statement = Statement::ControlSchemaChange { action, id };
        self.recording(underway, &Request::new(&statement, &sql), run)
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

    /// Runs a change that belongs in the history, or keeps it there as a request.
    pub(super) fn recording(
        &mut self,
        underway: Underway,
        request: &Request,
        run: impl FnOnce(&mut Self) -> Result<Outcome>,
    ) -> Result<Outcome> {
        if let Some(record) = &self.state.approved {
            self.state.schema_change = underway.approved(record);
            return run(self);
        }
        if self.needs_approval() {
            return self.request_approval(underway, request, run);
        }
        self.state.schema_change = underway;
        let outcome = run(self);
        if let Err(error) = &outcome {
            Change { state: &self.state, sql: request.sql }.record_failure(error);
        }
        let id = std::mem::take(&mut self.state.schema_change).id();
        self.state.last_schema_change = id.or(self.state.last_schema_change);
        outcome
    }
}
