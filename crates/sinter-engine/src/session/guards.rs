//! Limits that a session sets on its own statements: `max_execution_time`, `sql_safe_updates`,
//! `max_join_size` and `sinter_require_index`.

use std::time::{Duration, Instant};

use sinter_sql::ast::{QueryBody, Statement};
use sinter_types::{Interrupt, Result};

use super::request::Request;
use crate::plan::{Operator, require_indexes};
use crate::program::{Action, Program};
use crate::state::{Settings, State};

sinter_types::mysql_errors! {
    select_is_too_big() = 1104 "42000"
        "The SELECT would examine more than MAX_JOIN_SIZE rows; check your WHERE and use SET \
         SQL_BIG_SELECTS=1 or SET MAX_JOIN_SIZE=# if the SELECT is okay";
    change_without_key() = 1175 "HY000" "You are using safe update mode and you tried to update a \
        table without a WHERE that uses a KEY column. ";
}

/// While it lives, the statement is interrupted once its time is up.
pub struct TimeLimit(Interrupt);

impl TimeLimit {
    /// Only a SELECT that the client sent has a limit.
    pub fn start(request: &Request, state: &State) -> Option<Self> {
        let (Statement::Query(query) | Statement::SelectInto { query, .. }) = request.statement
        else {
            return None;
        };
        let milliseconds = hinted_limit(&query.body).filter(|&hinted| hinted > 0);
        let milliseconds = milliseconds.unwrap_or(state.settings().time_limit_milliseconds);
        if milliseconds == 0 || request.sql.is_empty() {
            return None;
        }
        let interrupt = state.process.interrupt.clone();
        interrupt.set_deadline(Instant::now().checked_add(Duration::from_millis(milliseconds)));
        Some(Self(interrupt))
    }
}

impl Drop for TimeLimit {
    fn drop(&mut self) {
        self.0.set_deadline(None);
    }
}

/// The hint counts after the statement's first SELECT.
fn hinted_limit(body: &QueryBody) -> Option<u64> {
    match body {
        QueryBody::Select(select) => select.time_limit_milliseconds,
        QueryBody::Nested(query) => hinted_limit(&query.body),
        QueryBody::SetOperation { first, .. } => hinted_limit(first),
        QueryBody::Values(_) => None,
    }
}

/// Refuses a plan that reads more than the session allows.
pub fn check_plan(program: &Program, settings: &Settings) -> Result<()> {
    if settings.requires_index {
        program.queries().try_for_each(|query| require_indexes(&query.root))?;
    }
    match &program.action {
        Action::Query(query)
            if !settings.allows_big_selects
                && program.uses_tables
                && query.estimate.cost > settings.max_join_size as f64 =>
        {
            return Err(select_is_too_big());
        }
        Action::Change(change) if settings.safe_updates => {
            let root = &change.rows.root;
            if change.targets.iter().any(|target| scans_whole(root, target.first_slot)) {
                return Err(change_without_key());
            }
        }
        _ => {}
    }
    Ok(())
}

/// Whether neither a key nor a LIMIT confines the read of the table at `first_slot`.
fn scans_whole(operator: &Operator, first_slot: usize) -> bool {
    match operator {
        Operator::Limit { .. } => false,
        Operator::Read(read) => read.first_slot == first_slot && read.candidates.is_empty(),
        _ => operator.inputs().into_iter().any(|input| scans_whole(input, first_slot)),
    }
}
