//! PAUSE, RESUME and CANCEL SCHEMA CHANGE, and the progress of a job.
//!
//! All three act on the interrupt of the job's process, which every phase and every wait polls.
//! The job alone writes its record, and the statement returns once the record shows the effect.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use parking_lot::Mutex;
use sinter_catalog::{ChangeId, ChangeState, SchemaChange};
use sinter_store::Stage;
use sinter_types::{Outcome, Result};

use super::POLL_INTERVAL;
use super::errors::{self, PAUSED};
use crate::ddl::change::Change;
use crate::ddl::history::wrong_state;
use crate::process::Process;

/// The jobs that this server is running, or holding paused.
#[derive(Default)]
pub struct Jobs {
    processes: Mutex<HashMap<ChangeId, Arc<Process>>>,
    is_stopping: AtomicBool,
}

/// Keeps a job within reach of the statements.
pub struct Registration<'a> {
    jobs: &'a Jobs,
    id: ChangeId,
    process: &'a Process,
}

impl Jobs {
    pub fn stage(&self, id: ChangeId) -> Option<Stage> {
        self.processes.lock().get(&id)?.activity.lock().stage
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

    /// Under the lock, so that no signal reaches a later statement of the process.
    fn signal(&self, id: ChangeId, send: impl FnOnce(&Process)) -> Result<Arc<Process>> {
        let processes = self.processes.lock();
        let process = processes.get(&id).ok_or_else(|| errors::no_job(id))?;
        send(process);
        Ok(Arc::clone(process))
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
        thread::sleep(POLL_INTERVAL);
    }
    // A new pause may have come since, which the next phase meets.
    match state.process.interrupt.check() {
        Err(error) if error.code() != PAUSED => Err(error),
        _ => mark(ChangeState::Running),
    }
}

pub fn pause(record: &SchemaChange, change: &Change) -> Result<Outcome> {
    require(record.id, record.state, ChangeState::Running)?;
    let process = change.state.engine.jobs.signal(record.id, ask_to_pause)?;
    // Another session may resume the job before this one has seen it paused.
    let state = wait_while(record.id, change, |state| {
        state == ChangeState::Running && is_asked_to_pause(&process)
    })?;
    require(record.id, state, ChangeState::Paused)
}

pub fn resume(record: &SchemaChange, change: &Change) -> Result<Outcome> {
    require(record.id, record.state, ChangeState::Paused)?;
    let withdraw = |process: &Process| process.interrupt.exchange(Some(PAUSED), None);
    let process = change.state.engine.jobs.signal(record.id, withdraw)?;
    let is_due = |state| state == ChangeState::Paused && !is_asked_to_pause(&process);
    wait_while(record.id, change, is_due).map(|_| Outcome::default())
}

pub fn cancel(record: &SchemaChange, change: &Change) -> Result<Outcome> {
    if record.state != ChangeState::Paused {
        require(record.id, record.state, ChangeState::Running)?;
    }
    let raise = |process: &Process| process.interrupt.raise(errors::cancelled(record.id));
    change.state.engine.jobs.signal(record.id, raise)?;
    let state = wait_while(record.id, change, ChangeState::is_open)?;
    require(record.id, state, ChangeState::Cancelled)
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
    is_due: impl Fn(ChangeState) -> bool,
) -> Result<ChangeState> {
    let state = || change.store().catalog().change(id).map(|it| it.state);
    while state().is_some_and(&is_due) {
        change.state.process.interrupt.check()?;
        thread::sleep(POLL_INTERVAL);
    }
    state().ok_or_else(|| errors::no_job(id))
}
