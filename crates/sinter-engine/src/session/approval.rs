//! Schema changes that need approval: making the request, and running it once it is approved.

use std::sync::Arc;

use sinter_catalog::{ChangeId, ChangeRequest, ChangeState, SchemaChange};
use sinter_sql::ast::Statement;
use sinter_sql::{Dialect, Parser};
use sinter_types::errors::{internal, unsupported};
use sinter_types::{Outcome, Result, SqlMode};

use super::Session;
use super::request::Request;
use crate::claim::Claim;
use crate::ddl::Change;
use crate::ddl::history::errors;
use crate::rights::{Identity, SCHEMA_APPROVE};
use crate::state::State;
use crate::underway::{Effect, Underway};
use crate::variables;

impl<'e> Session<'e> {
    pub(super) fn needs_approval(&self) -> bool {
        let catalog = self.state.engine.store.catalog();
        catalog.policy().schema_approval
            && !self.state.identity.rights(&catalog).holds(SCHEMA_APPROVE)
    }

    /// Fails, unless the statement has nothing to do.
    pub(super) fn request_approval(
        &mut self,
        underway: Underway,
        request: &Request,
        run: impl FnOnce(&mut Self) -> Result<Outcome>,
    ) -> Result<Outcome> {
        self.state.schema_change = underway.requested();
        let rehearsal = run(self);
        let outcome = match (self.state.schema_change.take_effects(), request.statement) {
            (None, _) => rehearsal,
            (Some(effects), Statement::Ddl(_)) if effects.is_empty() => Ok(Outcome::default()),
            (Some(effects), _) => self.file_request(request, effects).and_then(|id| {
                self.state.last_schema_change = Some(id);
                Err(errors::awaits_approval(id))
            }),
        };
        self.state.schema_change = Underway::default();
        outcome
    }

    fn file_request(&self, request: &Request, effects: Vec<Effect>) -> Result<ChangeId> {
        if self.state.schema_change.rests_on_session.get() || !request.parameters.values.is_empty()
        {
            return Err(unsupported(
                "approval of a statement with parameters, user variables or temporary tables",
            ));
        }
        let dialect = request.dialect(&self.state);
        let change = Change { state: &self.state, sql: request.sql };
        let kept = ChangeRequest {
            text: request.sql.to_vec(),
            charset: dialect.charset,
            sql_mode: dialect.sql_mode.to_string(),
            variables: variables::save(&self.state.variables),
            premises: change.premises(effects),
        };
        if parse(&kept).ok().as_ref() != Some(request.statement) {
            return Err(unsupported(
                "approval of a statement that begins or ends inside a comment",
            ));
        }
        change.file(kept)
    }

    pub(super) fn approve(&mut self, id: ChangeId, sql: &[u8]) -> Result<Outcome> {
        // The change would wait for the session's own locks.
        self.state.locks.require_no_tables()?;
        self.state.locks.acquire(&[Claim::CHANGES], self.state.settings().metadata_lock_timeout)?;
        self.state.locks.end_statement();

        let record = Change { state: &self.state, sql }.decide(id, ChangeState::Running)?;
        let record = Arc::new(record);
        let catalog = self.state.engine.store.catalog();
        // The reviewer may have no right to the rows that the request reads.
        let is_discreet =
            record.reads_further() && !self.state.identity.rights(&catalog).sees_error_of(&record);
        let outcome = self.in_place_of_requester(&record, Self::run_request);
        self.state.last_schema_change = Some(id);
        self.state.schema_change = Underway::of(id);
        let conclusion = Change { state: &self.state, sql }.conclude(&outcome);
        self.state.schema_change = Underway::default();
        conclusion?;
        if !is_discreet {
            return outcome;
        }
        self.state.context.warnings.clear();
        outcome.map_err(|error| match error.code() {
            errors::OUTDATED => error,
            code => errors::failed_discreetly(id, code),
        })
    }

    /// Gives `run` a session that has nothing of this one's but its place in the process list.
    fn in_place_of_requester(
        &mut self,
        record: &Arc<SchemaChange>,
        run: fn(&mut Self, &ChangeRequest) -> Result<Outcome>,
    ) -> Result<Outcome> {
        let request =
            record.request.as_ref().ok_or_else(|| internal("a request has no statement"))?;
        let requester = self.state_of_requester(record, request)?;
        let own = std::mem::replace(&mut self.state, requester);
        // The reviewer's statistics must not show the plan of the requester's query.
        let own_observation = std::mem::take(&mut self.observation);
        let outcome = run(self, request);
        self.observation = own_observation;
        self.transaction.roll_back();
        let requester = std::mem::replace(&mut self.state, own);
        requester.locks.end_session();
        self.state.set_database(self.state.database.clone());
        self.state.has_unnamed_tables.update(|has| has || requester.has_unnamed_tables.get());
        self.state.context.warnings = requester.context.warnings;
        outcome
    }

    fn state_of_requester(
        &self,
        record: &Arc<SchemaChange>,
        request: &ChangeRequest,
    ) -> Result<State<'e>> {
        let engine = self.state.engine;
        let catalog = engine.store.catalog();
        let account = catalog.account_by_id(record.account_id).filter(|it| !it.is_locked);
        let account = account.ok_or_else(|| errors::no_requester(&record.account))?;
        let variables = variables::restore(&request.variables)?;
        let mut state = State {
            identity: Identity::new(account, account.name.host.clone(), None),
            database: record.origin.database.clone(),
            approved: Some(Arc::clone(record)),
            ..State::new(engine, Arc::clone(&self.state.process), variables)
        };
        state.refresh_context();
        Ok(state)
    }

    fn run_request(&mut self, kept: &ChangeRequest) -> Result<Outcome> {
        let statement = parse(kept)?;
        let request =
            Request { dialect: Some(dialect(kept)?), ..Request::new(&statement, &kept.text) };
        match &statement {
            Statement::Ddl(change) => self.change_schema(change, &request),
            Statement::ControlSchemaChange { action, id } => {
                self.control_schema_change(*action, id, request.parameters)
            }
            _ => Err(internal("a request holds no schema change")),
        }
    }
}

fn dialect(request: &ChangeRequest) -> Result<Dialect> {
    let sql_mode = SqlMode::parse(&request.sql_mode)?;
    Ok(Dialect { sql_mode, charset: request.charset, allow_parameters: false })
}

fn parse(request: &ChangeRequest) -> Result<Statement> {
    Ok(Parser::new(&request.text, dialect(request)?).next_statement()?.statement)
}
