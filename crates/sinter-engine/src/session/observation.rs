//! Counting each statement that has ended, and logging the slow ones.

use std::rc::Rc;
use std::time::Duration;

use sinter_sql::ast::Statement;
use sinter_types::{Outcome, Result};

use super::Session;
use super::request::Request;
use crate::monitor::Run;
use crate::process::StatementKind;
use crate::program::Program;
use crate::variables;

/// What the running statement has done so far.
#[derive(Default)]
pub struct Observation {
    pub program: Option<Rc<Program>>,
    pub rows_examined: u64,
}

impl Session<'_> {
    /// For a session that watches the server, and would otherwise watch itself.
    pub fn leave_out_of_statistics(&mut self) {
        self.is_observed = false;
    }

    pub(super) fn end_statement(
        &mut self,
        request: &Request,
        outcome: &Result<Outcome>,
        rows_sent: Option<u64>,
    ) {
        let (state, Observation { program, rows_examined }) =
            (&self.state, std::mem::take(&mut self.observation));
        let patience =
            self.transaction.is_open().then(|| state.settings().idle_transaction_timeout);
        let time = state.process.end_statement(patience, self.is_observed);
        if !self.is_observed {
            return;
        }
        let shape = match (request.statement, request.shape) {
            (Statement::Account(_), _) => sinter_sql::CONCEALED.as_bytes(),
            (_, Some(shape)) => shape,
            (_, None) => {
                sinter_sql::write_shape(request.sql, state.context.sql_mode, &mut self.shape);
                &self.shape
            }
        };
        let rows = rows_sent.unwrap_or(outcome.as_ref().map_or(0, |it| it.affected_rows));
        let (has_failed, program) = (outcome.is_err(), program.as_deref());
        let run = Run { shape, time, has_failed, rows_examined, rows, program };
        state.engine.monitor.shapes.add(&run, state);
        if time >= state.settings().slow_time.0 {
            self.log_slow(&run, StatementKind::of(request.statement));
        }
    }

    /// The shape has no values, so the log holds no user's data.
    fn log_slow(&self, run: &Run, kind: StatementKind) {
        let is_wanted = variables::global(&*self.state.engine.store).settings.logs_slow_statements;
        if is_wanted && matches!(kind, StatementKind::Read | StatementKind::Write) {
            tracing::warn!(
                seconds = Duration::from_micros(run.time.as_micros() as u64).as_secs_f64(),
                connection = self.id(),
                user = self.state.identity.account.name.user,
                database = self.state.database,
                rows_examined = run.rows_examined,
                rows = run.rows,
                shape = &*String::from_utf8_lossy(run.shape),
                "slow statement"
            );
        }
    }
}
