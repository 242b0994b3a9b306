//! One client's conversation: its statements, its transaction and its state.

mod dispatch;
mod locking;
mod plan_cache;
mod prepared;
mod reply;
mod set;
mod state;
mod statement;
mod transaction;

use std::sync::Arc;
use std::time::Duration;

use sinter_sql::{Parser, ast};
use sinter_types::{Charset, Collation, Level, Result, ResultSink, SqlMode, Status};

use self::dispatch::Request;
use self::prepared::PreparedStatements;
use self::reply::Reply;
pub(crate) use self::state::State;
use self::transaction::TransactionState;
use crate::process::Process;
use crate::variables::Variables;
use crate::{Engine, errors, system};

/// What a client says of itself when it logs in.
#[derive(Clone, Default)]
pub struct Login {
    pub user: String,
    pub password_given: bool,
    pub database: Option<String>,
    pub collation_id: u16,
    pub found_rows: bool,
    pub ignore_space: bool,
}

/// A session stays on one thread. Dropping it rolls its transaction back.
pub struct Session<'e> {
    state: State<'e>,
    transaction: TransactionState<'e>,
    prepared: PreparedStatements,
    is_released: bool,
}

impl<'e> Session<'e> {
    pub(crate) fn new(engine: &'e Engine, process: Arc<Process>) -> Self {
        Self {
            state: State::new(engine, process),
            transaction: TransactionState::default(),
            prepared: PreparedStatements::default(),
            is_released: false,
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
        self.state.settings().result_charset
    }

    /// Logs in, or changes the user. Nothing of the earlier session is left.
    pub fn log_in(&mut self, login: Login) -> Result<()> {
        self.reset();
        self.state.set_database(None);
        if login.user != "root" || login.password_given {
            let password = if login.password_given { "YES" } else { "NO" };
            return Err(errors::access_denied(login.user, "localhost", password));
        }
        self.state.process.activity.lock().user = login.user;
        self.state.counts_matched_rows = login.found_rows;
        let collation = Collation::from_id(login.collation_id);
        self.state.variables =
            Variables::at_login(&self.state.engine.globals, collation, login.ignore_space);
        login.database.map_or(Ok(()), |name| self.use_database(&name))
    }

    /// Rolls back and forgets everything but the user and the current database.
    pub fn reset(&mut self) {
        self.transaction = TransactionState::default();
        self.prepared.clear();
        self.state = State {
            database: self.state.database.take(),
            counts_matched_rows: self.state.counts_matched_rows,
            ..State::new(self.state.engine, Arc::clone(&self.state.process))
        };
    }

    pub fn use_database(&mut self, name: &str) -> Result<()> {
        let name = match system::database(name) {
            Some(canonical) => canonical,
            None if name.is_empty() => return Err(errors::no_database()),
            None if self.state.engine.store.catalog().database(name).is_some() => name,
            None => return Err(errors::unknown_database(name)),
        };
        self.state.set_database(Some(name.to_owned()));
        Ok(())
    }

    /// Ends the connection with this id.
    pub fn kill(&mut self, id: u64) -> Result<()> {
        self.state.engine.processes.find(id)?.kill_connection();
        Ok(())
    }

    /// Runs the statements of `sql` in turn, up to the first that fails.
    pub fn query(
        &mut self,
        sql: &[u8],
        multi_statements: bool,
        sink: &mut dyn ResultSink,
    ) -> Result<()> {
        let mut parser = Parser::new(sql, self.state.dialect(false));
        loop {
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
        self.state.process.begin_statement(request.sql)?;
        self.state.refresh_context();
        let keeps_diagnostics = reads_diagnostics(request.statement);
        if !keeps_diagnostics {
            self.clear_diagnostics();
        }
        let mut reply = Reply::new(sink, more_results);
        let result = self.dispatch(request, &mut reply);
        self.state.locks.end_statement();
        self.state.process.end_statement();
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

    /// Records the error of a statement that never started.
    fn refuse(&mut self, error: &sinter_types::Error) {
        self.clear_diagnostics();
        self.record_failure(error);
    }

    fn record_failure(&mut self, error: &sinter_types::Error) {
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
        self.transaction = TransactionState::default();
        self.state.locks.end_session();
        self.state.engine.processes.remove(&self.state.process);
    }
}

fn reads_diagnostics(statement: &ast::Statement) -> bool {
    use ast::ShowSubject::{WarningCount, Warnings};
    matches!(statement, ast::Statement::Show(show)
        if matches!(show.subject, Warnings { .. } | WarningCount { .. }))
}
