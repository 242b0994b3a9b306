//! One client's conversation: its statements, its transaction and its state.

mod approval;
mod dispatch;
mod filling;
mod guards;
mod kill;
mod locking;
mod login;
mod observation;
mod owner;
mod plan_cache;
mod prepared;
mod replication;
mod reply;
mod request;
mod schema;
mod set;
mod single_row;
mod statement;
mod templates;
mod ticket;
mod transaction;
mod transfer;

use std::sync::Arc;
use std::time::Duration;

use sinter_catalog::Tenure;
use sinter_sql::{Parser, ast};
use sinter_store::errors::OUTCOME_UNKNOWN;
use sinter_types::{Charset, Level, Result, ResultSink, SqlMode, Status, heap};

use self::observation::Observation;
use self::prepared::PreparedStatements;
use self::reply::Reply;
use self::request::Request;
pub use self::ticket::Ticket;
use self::transaction::TransactionState;
use crate::process::{Process, StatementKind};
use crate::state::State;
use crate::transfer::Transfer;
use crate::{Engine, ddl, variables};

/// A session stays on one thread. Dropping it rolls its transaction back.
pub struct Session<'e> {
    state: State<'e>,
    observation: Observation,
    transaction: TransactionState<'e>,
    transfer: Option<Transfer<'e>>,
    prepared: PreparedStatements,
    templates: templates::Templates,
    is_released: bool,
    is_observed: bool,
    /// That of the last statement. It is kept for its capacity.
    shape: Vec<u8>,
}

impl<'e> Session<'e> {
    pub(crate) fn new(engine: &'e Engine, process: Arc<Process>) -> Self {
        Self {
            state: State::new(engine, process, variables::global(&*engine.store)),
            observation: Observation::default(),
            transaction: TransactionState::default(),
            transfer: None,
            prepared: PreparedStatements::default(),
            templates: Default::default(),
            is_released: false,
            is_observed: true,
            shape: Vec::new(),
        }
    }

    pub fn id(&self) -> u32 {
        self.state.process.id
    }

    pub fn status(&self) -> Status {
        let settings = self.state.settings();
        Status {
            in_transaction: self.transaction.is_open(),
            read_only_transaction: self.transaction.is_read_only(),
            autocommit: settings.autocommit,
            no_backslash_escapes: settings.sql_mode.contains(SqlMode::NO_BACKSLASH_ESCAPES),
            more_results: false,
            warnings: self.state.context.warnings.count().try_into().unwrap_or(u16::MAX),
        }
    }

    /// The client has asked, with RELEASE, to be disconnected after the reply.
    pub fn is_released(&self) -> bool {
        self.is_released
    }

    pub fn max_allowed_packet(&self) -> usize {
        self.state.settings().max_allowed_packet
    }

    pub fn wait_timeout(&self) -> Duration {
        self.state.settings().wait_timeout
    }

    pub fn write_timeout(&self) -> Duration {
        self.state.settings().write_timeout
    }

    pub fn client_charset(&self) -> Charset {
        self.state.settings().client_charset
    }

    pub fn result_charset(&self) -> Option<Charset> {
        self.state.settings().result_collation.map(|collation| collation.charset())
    }

    /// Rolls back and forgets everything but the user and the current database.
    pub fn reset(&mut self) {
        (self.transaction, self.transfer) = Default::default();
        self.drop_private_tables(|_| true);
        self.prepared.clear();
        self.templates = Default::default();
        self.state.process.forget_transaction();
        self.observation = Observation::default();
        let engine = self.state.engine;
        self.state = State {
            identity: std::mem::take(&mut self.state.identity),
            database: self.state.database.take(),
            counts_matched_rows: self.state.counts_matched_rows,
            ..State::new(engine, Arc::clone(&self.state.process), variables::global(&*engine.store))
        };
    }

    /// Runs the statements of `sql` in turn, up to the first that fails.
    pub fn query(
        &mut self,
        sql: &[u8],
        multi_statements: bool,
        sink: &mut dyn ResultSink,
    ) -> Result<()> {
        if let Some(outcome) = self.query_by_template(sql, sink) {
            return outcome;
        }
        let mut parser = Parser::new(sql, self.state.dialect(false));
        loop {
            heap::watch();
            let parsed = parser.next_statement().and_then(|parsed| {
                if !multi_statements {
                    parser.expect_end()?;
                }
                Ok(parsed)
            });
            let parsed = parsed.inspect_err(|error| self.refuse(error))?;
            let more_results = parser.has_more();
            let request = Request::new(&parsed.statement, &sql[parsed.span.clone()]);
            self.answer(request, sink, more_results)?;
            if !more_results {
                return Ok(());
            }
            parser.set_dialect(self.state.dialect(false));
        }
    }

    /// Runs one statement, and keeps its diagnostics for the next.
    fn answer(
        &mut self,
        request: Request,
        sink: &mut dyn ResultSink,
        more_results: bool,
    ) -> Result<()> {
        let shown = match request.statement {
            ast::Statement::Account(_) => sinter_sql::CONCEALED.as_bytes(),
            _ => request.sql,
        };
        self.state.engine.store.peers().require_membership()?;
        self.state.process.begin_statement(shown, StatementKind::of(request.statement))?;
        self.state.refresh_context();
        heap::watch();
        let keeps_diagnostics = reads_diagnostics(request.statement);
        if !keeps_diagnostics {
            self.clear_diagnostics();
        }
        let mut reply = Reply::new(sink, more_results);
        let result = self.dispatch(request, &mut reply);
        if let Err(error) = &result
            && error.code() == OUTCOME_UNKNOWN
        {
            // Any answer could be a lie.
            tracing::warn!("closing connection {}: {error}", self.id());
            self.state.process.kill_connection();
        }
        if !self.transaction.is_open()
            && self.transfer.is_none()
            && self.state.has_unnamed_tables.take()
        {
            self.drop_private_tables(|tenure| matches!(tenure, Tenure::Unnamed(_)));
        }
        self.state.locks.end_statement();
        if !self.transaction.is_open() {
            heap::unwatch();
        }
        self.end_statement(&request, &result, reply.rows_sent());
        let outcome = result.inspect_err(|error| self.record_failure(error))?;
        self.state.previous.row_count = match reply.rows_sent() {
            Some(_) => -1,
            None => outcome.affected_rows.try_into().unwrap_or(i64::MAX),
        };
        let mut status = self.status();
        if keeps_diagnostics {
            status.warnings = 0;
        }
        reply.finish(&outcome, status)
    }

    /// Only a store that takes no more changes can fail here, and the steward drops them later.
    fn drop_private_tables(&self, unwanted: fn(Tenure) -> bool) {
        let is_due = |tenure: Tenure| tenure.session() == Some(self.id()) && unwanted(tenure);
        let store = &*self.state.engine.store;
        // Once this node has rejoined, the id may be another node's.
        if store.peers().session_ids().contains(&self.id()) {
            let _ = ddl::drop_private(store, is_due);
        }
    }

    /// Records the error of a statement that never started.
    fn refuse(&mut self, error: &sinter_types::Error) {
        self.clear_diagnostics();
        self.record_failure(error);
    }

    fn record_failure(&mut self, error: &sinter_types::Error) {
        if self.is_observed {
            self.state.engine.monitor.count_error(error);
        }
        self.state.context.warnings.push(Level::Error, error.clone());
        self.state.previous.row_count = -1;
    }

    fn clear_diagnostics(&mut self) {
        let State { context, previous, .. } = &mut self.state;
        previous.warning_count = context.warnings.count();
        previous.error_count = 0;
        if previous.warning_count > 0 {
            let conditions = context.warnings.list();
            let errors = conditions.iter().filter(|(level, _)| *level == Level::Error);
            previous.error_count = errors.count() as u64;
            context.warnings.clear();
        }
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        // Locks go first: whoever sees the session gone may count on that.
        (self.transaction, self.transfer) = Default::default();
        self.state.locks.end_session();
        self.drop_private_tables(|_| true);
        self.state.engine.processes.remove(&self.state.process);
    }
}

fn reads_diagnostics(statement: &ast::Statement) -> bool {
    use ast::ShowSubject::{WarningCount, Warnings};
    matches!(statement, ast::Statement::Show(show)
        if matches!(show.subject, Warnings { .. } | WarningCount { .. }))
}
