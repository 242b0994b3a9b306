//! Runs a statement that reads or changes rows: all of it, or nothing.

use std::rc::Rc;
use std::time::{Duration, Instant};

use sinter_catalog::Catalog;
use sinter_sql::ast::{ExplainFormat, IsolationLevel, Statement};
use sinter_store::errors::{
    DEADLOCK, DEFINITION_CHANGED, INDEX_UNAVAILABLE, definition_changed, lock_wait_timeout,
    overtaken,
};
use sinter_store::{Lock, LockMode, LockWait, Transaction};
use sinter_types::{Outcome, Result, clock, heap};

use super::observation::Observation;
use super::request::Request;
use super::transaction::OpenTransaction;
use super::{Reply, Session, guards};
use crate::execute::{Execution, Flow};
use crate::program::{Action, Bound, Program};
use crate::report::Report;
use crate::state::{Rewind, State};
use crate::{errors, explain};

/// A statement that meets a schema change is planned and run again, up to this many times in all.
const MAX_ATTEMPTS: usize = 10;
const MAX_REST: Duration = Duration::from_millis(10);

type Body<'a, T> = dyn FnMut(&Program, &Execution, &mut dyn Transaction) -> Result<T> + 'a;

impl Session<'_> {
    pub(super) fn select(&mut self, request: &Request, reply: &mut Reply) -> Result<Outcome> {
        let heading = self.heading();
        self.state.previous.found_rows =
            self.run_program(request, &mut |program, execution, transaction| {
                if reply.rows_sent().is_some() {
                    return Err(definition_changed());
                }
                let query = program.query()?;
                let mut send =
                    |row: &mut [_]| reply.row(&query.columns, &heading, row).map(|()| Flow::More);
                match execution.reader(transaction).rows(query, &mut send) {
                    Err(error)
                        if error.code() == INDEX_UNAVAILABLE && reply.rows_sent().is_some() =>
                    {
                        return Err(errors::index_failed_midway(error.message()));
                    }
                    outcome => outcome?,
                }
                if program.uses_tables {
                    // An interrupted SLEEP gives a value, which must not pass for a result.
                    execution.session.process.interrupt.check()?;
                }
                reply.begin(&query.columns, &heading)?;
                Ok(execution.rows_found.get().or(reply.rows_sent()).unwrap_or(0))
            })?;
        Ok(Outcome::default())
    }

    pub(super) fn write(&mut self, request: &Request) -> Result<Outcome> {
        let ignore = match request.statement {
            Statement::Insert(insert) => insert.ignore,
            Statement::Update(update) => update.ignore,
            Statement::Delete(delete) => delete.ignore,
            _ => false,
        };
        self.state.context.strict = self.state.context.sql_mode.is_strict() && !ignore;
        self.run_program(request, &mut |program, execution, transaction| {
            program.write(execution, transaction)
        })
    }

    pub(super) fn explain(
        &mut self,
        request: Request,
        analyze: bool,
        format: Option<ExplainFormat>,
    ) -> Result<Report> {
        let request = Request { is_explained: true, ..request };
        self.run_program(&request, &mut |program, execution, transaction| match analyze {
            true => explain::analyze(program, format, execution, transaction),
            false => explain::report(program, format),
        })
    }

    pub(super) fn run_program<T>(&mut self, request: &Request, body: &mut Body<T>) -> Result<T> {
        let _time_limit = guards::TimeLimit::start(request, &self.state);
        let (rewind, mut attempts, mut rivalry) = (Rewind::begin(&self.state), 1, None);
        let mut avoids_log_fed = false;
        loop {
            heap::watch();
            let open = self.transaction.current(&self.state);
            let (savepoint, isolation) = (open.store.savepoint(), open.isolation);
            let result = attempt(
                &self.state,
                &mut self.observation,
                open,
                request,
                rivalry.is_none(),
                avoids_log_fed,
                body,
            );
            let is_overtaken =
                open.is_single_statement && result.as_ref().is_err_and(|it| *it == overtaken());
            match &result {
                Ok(_) => {}
                Err(error) if error.code() == DEADLOCK => self.transaction.roll_back(),
                Err(_) => open.store.rollback_to(savepoint),
            }
            let outcome = match (self.transaction.end_statement(), request.statement) {
                (Ok(()), _) if !is_overtaken => result.map(Some),
                (Err(error), _) if error.code() != DEADLOCK => Err(error),
                (_, _) if result.is_err() && !is_overtaken => result.map(Some),
                (_, Statement::Insert(_) | Statement::Update(_) | Statement::Delete(_)) => Ok(None),
                // A client sends its file once.
                (Err(error), Statement::LoadData(_)) => Err(error),
                // A query's locks would have ended here anyway.
                _ => result.map(Some),
            };
            match outcome {
                Ok(Some(answer)) => return Ok(answer),
                Ok(None) => {
                    give_way(*rivalry.get_or_insert_with(clock::now), &self.state)?;
                    self.transaction.configure_next(Some(isolation), Some(false))?;
                }
                Err(error) if error.code() == DEFINITION_CHANGED && attempts < MAX_ATTEMPTS => {
                    attempts += 1;
                    request.cache.inspect(|cache| cache.forget());
                }
                Err(error) if error.code() == INDEX_UNAVAILABLE && !avoids_log_fed => {
                    avoids_log_fed = true;
                    request.cache.inspect(|cache| cache.forget());
                }
                Err(error) => return Err(error),
            }
            rewind.apply(&self.state);
        }
    }
}

/// Rests before a statement runs again that has lost to another node. It keeps trying for
/// as long as it would wait for a lock.
fn give_way(first_loss: Instant, state: &State) -> Result<()> {
    let waited = clock::since(first_loss);
    if waited >= state.settings().lock_timeout {
        return Err(lock_wait_timeout());
    }
    clock::sleep(waited.min(MAX_REST).mul_f64(rand::random()));
    state.process.interrupt.check()
}

fn attempt<T>(
    state: &State,
    observation: &mut Observation,
    open: &mut OpenTransaction,
    request: &Request,
    is_first_run: bool,
    avoids_log_fed: bool,
    body: &mut Body<T>,
) -> Result<T> {
    let (program, values) =
        (claimed_program(state, open, request, avoids_log_fed)?, request.parameters.values);
    if !request.is_explained {
        guards::check_plan(&program, state.settings())?;
    }
    open.require_same_tables(&program.tables)?;
    open.is_started |= program.uses_tables;
    if is_first_run
        && open.is_single_statement
        && matches!(&program.action, Action::Insert(insert) if insert.may_presume_key_free())
    {
        open.store.presume_key_free();
    }
    let execution = Execution::new(
        state,
        values,
        &program.subqueries,
        &program.searched_tables,
        default_lock(open, &program),
    );
    let result = body(&program, &execution, &mut *open.store);
    request.cache.inspect(|cache| cache.review(execution.rows_examined.get()));
    observation.rows_examined += execution.rows_examined.get();
    observation.program = Some(Rc::clone(&program));
    result.inspect(|_| open.note_locked_tables(&program.tables))
}

/// The statement's program, once no other session's lock is in its way. That session may have
/// renamed or altered a table, so a program from before the claims is good only if nothing changed.
fn claimed_program(
    state: &State,
    open: &mut OpenTransaction,
    request: &Request,
    avoids_log_fed: bool,
) -> Result<Rc<Program>> {
    let settings = state.settings();
    loop {
        let catalog = open.store.begin_statement(settings.lock_timeout);
        let program = program(state, &*open.store, &catalog, request, avoids_log_fed)?;
        if open.read_only && program.needs_write_access {
            return Err(errors::read_only_transaction());
        }
        let is_new = state.locks.acquire(&program.claims, settings.metadata_lock_timeout)?;
        if program.needs_write_access && !open.is_single_statement {
            open.locks.commit_timeout = Some(settings.metadata_lock_timeout);
        }
        if !is_new || catalog.version() == state.engine.store.catalog().version() {
            return Ok(program);
        }
        state.context.warnings.clear();
    }
}

fn program(
    state: &State,
    transaction: &dyn Transaction,
    catalog: &Catalog,
    request: &Request,
    avoids_log_fed: bool,
) -> Result<Rc<Program>> {
    let (values, types) = (request.parameters.values, request.parameters.types);
    let versions = (catalog.version(), state.variables.generation);
    // It is binding that holds a statement to the tables that LOCK TABLES named.
    let cache = request.cache.filter(|_| !state.locks.has_tables());
    if let Some(program) = cache.and_then(|cache| cache.get(versions, types)) {
        return Ok(program);
    }
    let bound = Bound::new(request.statement, state, catalog, request.parameters)?;
    let estimates_all = request.is_explained || !state.settings().allows_big_selects;
    let program = Rc::new(bound.plan(state, transaction, values, estimates_all, avoids_log_fed)?);
    cache.inspect(|cache| cache.put(versions, types, &program, state));
    Ok(program)
}

/// As in InnoDB, a write under REPEATABLE READ locks all that it reads, and so does every
/// statement of a SERIALIZABLE transaction.
fn default_lock(open: &OpenTransaction, program: &Program) -> Option<Lock> {
    let writes = !matches!(program.action, Action::Query(_));
    let locks = match open.isolation {
        IsolationLevel::ReadUncommitted | IsolationLevel::ReadCommitted => false,
        IsolationLevel::RepeatableRead => writes,
        IsolationLevel::Serializable => writes || !open.is_single_statement,
    };
    locks.then_some(Lock { mode: LockMode::Shared, wait: LockWait::Wait })
}
