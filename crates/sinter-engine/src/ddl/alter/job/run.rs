//! A job that is running, and the recording of its state.

use std::sync::Arc;

use sinter_catalog::{CatalogEdit, ChangeState, Job, JobState, Table};
use sinter_store::Throttle;
use sinter_types::Result;

use super::commit_step;
use super::control::{self, Registration};
use crate::ddl::change::Change;

/// A job, with the definition that holds it.
pub struct Run<'a> {
    pub change: &'a Change<'a>,
    pub table: Arc<Table>,
    pub job: Arc<Job>,
    pub throttle: Throttle<'a>,
    pub rows_rewritten: u64,
    _registration: Registration<'a>,
}

impl<'a> Run<'a> {
    /// From here on the job can be paused and cancelled.
    pub fn new(change: &'a Change<'a>, table: Arc<Table>, job: Arc<Job>) -> Self {
        let (engine, process) = (change.state.engine, &change.state.process);
        if engine.store.catalog().change(job.id).is_some_and(|it| it.state == ChangeState::Paused) {
            control::ask_to_pause(process);
        }
        let (throttle, _registration) =
            (engine.job_throttle(process), engine.jobs.register(job.id, process));
        Self { change, table, job, throttle, rows_rewritten: 0, _registration }
    }

    /// Makes `table` the definition, with the job in `state`.
    pub fn record(&mut self, state: JobState, table: Table, edit: CatalogEdit) -> Result<()> {
        self.job = Arc::new(Job { state, ..Job::clone(&self.job) });
        let table = Table { job: Some(Arc::clone(&self.job)), ..table };
        self.table = commit_step(table, edit, self.change)?;
        Ok(())
    }

    pub fn enter(&mut self, state: JobState) -> Result<()> {
        self.record(state, Table::clone(&self.table), self.change.store().catalog().edit())
    }
}
