//! PAUSE, RESUME and CANCEL SCHEMA CHANGE, and the progress of a job.
//!
//! All three act on the interrupt of the job's process, which every phase and every wait polls, on
//! whichever node that is.
//! The job alone writes its record, and the statement returns once the record shows the effect.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use sinter_catalog::{ChangeId, ChangeState, SchemaChange};
use sinter_types::{Error, Outcome, Result, clock};

use super::POLL_INTERVAL;
use super::errors::{self, PAUSED};
use crate::ddl::change::Change;
use crate::ddl::history::wrong_state;
use crate::peers::{Order, Question};
use crate::process::Process;
use crate::state::State;

/// A listing goes without the progress of a job whose node takes longer to tell it.
const PROGRESS_PATIENCE: Duration = Duration::from_secs(2);

/// The jobs that this server is running, or holding paused.
#[derive(Default)]
pub struct Jobs {
    processes: Mutex<HashMap<ChangeId, Arc<Process>>>,
    /// Those that failed here and could not be taken back.
    failures: Mutex<HashMap<ChangeId, Error>>,
    is_stopping: AtomicBool,
}

#[derive(Serialize, Deserialize)]
pub struct Report {
    is_asked_to_pause: bool,
    stage: Option<String>,
}

/// Keeps a job within reach of the statements.
pub struct Registration<'a> {
    jobs: &'a Jobs,
    id: ChangeId,
    process: &'a Process,
}

impl Jobs {
    /// `None` if the job is not here. It acts under the lock, so that no signal reaches a later
    /// statement of the process.
    pub fn steer(&self, id: ChangeId, order: Order) -> Option<Report> {
        let processes = self.processes.lock();
        let process = processes.get(&id)?;
        match order {
            Order::Report => {}
            Order::Pause => ask_to_pause(process),
            Order::Resume => process.interrupt.exchange(Some(PAUSED), None),
            Order::Cancel => process.interrupt.raise(errors::cancelled(id)),
        }
        let stage = process.activity.lock().stage.map(|stage| stage.to_string());
        Some(Report { is_asked_to_pause: is_asked_to_pause(process), stage })
    }

    /// From now on, a job that is interrupted is left for the next start.
    pub fn stop(&self) {
        self.is_stopping.store(true, Ordering::SeqCst);
    }

    pub(super) fn is_stopping(&self) -> bool {
        self.is_stopping.load(Ordering::SeqCst)
    }

    pub(super) fn register<'a>(
        &'a self,
        id: ChangeId,
        process: &'a Arc<Process>,
    ) -> Registration<'a> {
        self.processes.lock().insert(id, Arc::clone(process));
        Registration { jobs: self, id, process }
    }

    pub(super) fn is_running(&self, id: ChangeId) -> bool {
        self.processes.lock().contains_key(&id)
    }

    /// The job of a node that has been expelled is for another to finish.
    pub(super) fn note_failure(&self, id: ChangeId, error: &Error, change: &Change) {
        if change.store().peers().require_membership().is_ok() {
            self.failures.lock().insert(id, error.clone());
        }
    }

    pub(super) fn failure(&self, id: ChangeId) -> Option<Error> {
        self.failures.lock().get(&id).cloned()
    }
}

impl Drop for Registration<'_> {
    fn drop(&mut self) {
        self.jobs.processes.lock().remove(&self.id);
        self.process.interrupt.exchange(Some(PAUSED), None);
    }
}

pub fn ask_to_pause(process: &Process) {
    process.interrupt.exchange(None, Some(errors::paused()));
}

pub fn is_asked_to_pause(process: &Process) -> bool {
    process.interrupt.check().is_err_and(|cause| cause.code() == PAUSED)
}

/// Runs work that is no job, within reach of PAUSE and CANCEL once its record shows it as running.
pub fn steered(change: &Change, work: impl FnMut() -> Result<()>) -> Result<()> {
    let (state, id) = (change.state, change.record(&mut change.store().catalog().edit())?.id);
    let _registration = state.engine.jobs.register(id, &state.process);
    between_pauses(change, work)
}

/// Runs `work` again after each pause that unwinds it.
pub fn between_pauses(change: &Change, mut work: impl FnMut() -> Result<()>) -> Result<()> {
    let mut outcome = work();
    while outcome.as_ref().is_err_and(|error| error.code() == PAUSED) {
        hold(change)?;
        outcome = work();
    }
    outcome
}

/// Waits to be resumed, with no snapshot, lock or sort. Writes still obey the new rules.
fn hold(change: &Change) -> Result<()> {
    let (state, store) = (change.state, change.store());
    let mark = |as_state| store.amend_catalog(&mut |edit| change.mark(as_state, edit).map(drop));
    state.locks.end_statement();
    state.process.activity.lock().stage.get_or_insert_default().phase = "paused";
    mark(ChangeState::Paused)?;
    while is_asked_to_pause(&state.process) {
        clock::sleep(POLL_INTERVAL);
    }
    // A new pause may have come since, which the next phase meets.
    match state.process.interrupt.check() {
        Err(error) if error.code() != PAUSED => Err(error),
        _ => mark(ChangeState::Running),
    }
}

pub fn progress(record: &SchemaChange, state: &State) -> Option<String> {
    let question = record.runner.map(|_| Question::Job(record.id, Order::Report))?;
    question.find::<Report>(state.engine, PROGRESS_PATIENCE, &state.process.interrupt).ok()??.stage
}

pub fn pause(record: &SchemaChange, change: &Change) -> Result<Outcome> {
    require(record.id, record.state, ChangeState::Running)?;
    command(record.id, Order::Pause, change)?;
    // Another session may resume the job before this one has seen it paused.
    let state = wait_while(record.id, change, |state| {
        Ok(state == ChangeState::Running && is_to_pause(record.id, change)?)
    })?;
    require(record.id, state, ChangeState::Paused)
}

pub fn resume(record: &SchemaChange, change: &Change) -> Result<Outcome> {
    require(record.id, record.state, ChangeState::Paused)?;
    command(record.id, Order::Resume, change)?;
    let is_due = |state| Ok(state == ChangeState::Paused && !is_to_pause(record.id, change)?);
    wait_while(record.id, change, is_due).map(|_| Outcome::default())
}

pub fn cancel(record: &SchemaChange, change: &Change) -> Result<Outcome> {
    if record.state != ChangeState::Paused {
        require(record.id, record.state, ChangeState::Running)?;
    }
    command(record.id, Order::Cancel, change)?;
    let state = wait_while(record.id, change, |state| Ok(state.is_open()))?;
    require(record.id, state, ChangeState::Cancelled)
}

fn send(id: ChangeId, order: Order, change: &Change) -> Result<Option<Report>> {
    let State { engine, process, .. } = change.state;
    Question::Job(id, order).find(engine, Duration::MAX, &process.interrupt)
}

/// A job that is between nodes gets the order once it is resumed.
fn command(id: ChangeId, order: Order, change: &Change) -> Result<()> {
    while send(id, order, change)?.is_none() {
        if !change.store().catalog().jobs().any(|(_, job)| job.id == id) {
            return Err(errors::no_job(id));
        }
        change.state.process.interrupt.check()?;
        clock::sleep(POLL_INTERVAL);
    }
    Ok(())
}

fn is_to_pause(id: ChangeId, change: &Change) -> Result<bool> {
    Ok(send(id, Order::Report, change)?.is_some_and(|report| report.is_asked_to_pause))
}

fn require(id: ChangeId, state: ChangeState, wanted: ChangeState) -> Result<Outcome> {
    match state == wanted {
        true => Ok(Outcome::default()),
        false => Err(wrong_state(id, state.name(), wanted.name())),
    }
}

/// Returns the state in which the change is then.
fn wait_while(
    id: ChangeId,
    change: &Change,
    is_due: impl Fn(ChangeState) -> Result<bool>,
) -> Result<ChangeState> {
    let state = || change.store().catalog().change(id).map(|it| it.state);
    while state().map_or(Ok(false), &is_due)? {
        change.state.process.interrupt.check()?;
        clock::sleep(POLL_INTERVAL);
    }
    state().ok_or_else(|| errors::no_job(id))
}
