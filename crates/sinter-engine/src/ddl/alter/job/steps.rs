//! Taking a job from its recorded state to its end.

use sinter_catalog::{JobState, Parent, Progress, Table};
use sinter_types::errors::{DUPLICATE_ENTRY, INTERRUPTED};
use sinter_types::{Error, Result};

use super::control;
use super::run::Run;
use super::{errors, interim, pass, publish, readers, take_back};
use crate::claim::{Claim, Mode, Resource, Term};
use crate::ddl::history::errors::suspended;
use crate::ddl::retention::errors::row_in_the_way;
use crate::ddl::safeguards;
use crate::fed;

/// A copy of the table writes far more than an index does.
const COPY_WEIGHT: f32 = 2.0;

impl Run<'_> {
    /// Leaves the table changed, or as it was, or to the next start if the server is stopping.
    /// Returns the number of rows that were rewritten.
    pub fn finish(mut self) -> Result<u64> {
        let change = self.change;
        let Err(error) = control::between_pauses(change, || self.advance()) else {
            return Ok(self.rows_rewritten);
        };
        if error.code() == INTERRUPTED && self.change.state.engine.jobs.is_stopping() {
            return Err(suspended(self.job.id));
        }
        take_back(&self.table, change)
            .inspect_err(|_| change.state.engine.jobs.note_failure(self.job.id, &error, change))?;
        Err(self.naming_row(error))
    }

    fn advance(&mut self) -> Result<()> {
        // LOCK TABLES would wait for the statement's claims, and writes would queue behind it.
        self.change.state.locks.end_statement();
        loop {
            self.throttle.interrupt().check()?;
            match self.job.state.clone() {
                JobState::Columns(progress) => self.complete_columns(progress)?,
                JobState::Indexes => self.build_indexes()?,
                JobState::ForeignKeys(progress) => self.verify_foreign_keys(progress)?,
                JobState::Publishing => return self.publish(),
            }
        }
    }

    fn complete_columns(&mut self, progress: Progress) -> Result<()> {
        self.wait_for_writers(&self.table)?;
        let rows = pass::over_columns(self, progress)?;
        if self.job.plan.rewrites_values() {
            self.rows_rewritten = rows;
            // These may have read a row before the pass, and would log it without its new fields.
            self.wait_for_writers(&self.table)?;
        }
        self.enter(JobState::Indexes)
    }

    fn build_indexes(&mut self) -> Result<()> {
        let (table, store) = (&self.table, self.change.store());
        safeguards::verify_old_rows(table, &self.job.plan, self.change)?;
        let timeout = self.change.state.settings().metadata_lock_timeout;
        self.throttle.set_weight(if self.job.plan.moves_rows() { COPY_WEIGHT } else { 1.0 });
        for index in table.stored_indexes().filter(|index| table.building(index.id).is_some()) {
            store.build_index(table, index.id, timeout, &self.throttle)?;
        }
        let catalog = store.catalog();
        for index in
            fed::indexes_of(table, &catalog).filter(|it| table.building(it.index.id).is_some())
        {
            fed::build(&self.change.state.engine.fed, &index, &self.throttle)?;
        }
        if self.job.plan.foreign_keys.is_empty() {
            return self.enter(JobState::Publishing);
        }
        let table = interim::with_foreign_keys(table, &self.job.plan);
        self.record(JobState::ForeignKeys(Progress::default()), table, store.catalog().edit())
    }

    fn verify_foreign_keys(&mut self, progress: Progress) -> Result<()> {
        self.wait_for_writers(&self.table)?;
        let catalog = self.change.store().catalog();
        for key in self.table.unverified_keys() {
            if let Parent::Present { table, .. } = key.parent
                && let Some(parent) = catalog.table_by_id(table)
            {
                self.wait_for_writers(parent)?;
            }
        }
        pass::over_foreign_keys(self, progress)?;
        self.enter(JobState::Publishing)
    }

    fn publish(&self) -> Result<()> {
        let (plan, state) = (&self.job.plan, self.change.state);
        let mut oldest_snapshot = self.table.lineage.oldest_snapshot;
        if !plan.columns.is_empty() || plan.moves_rows() {
            oldest_snapshot = self.change.store().catalog().version();
            self.throttle.begin("waiting for older snapshots", 0);
            readers::wait(&self.table, oldest_snapshot, self.change)?;
        }
        self.throttle.begin("publishing", 0);
        if !self.table.is_private() {
            let [old, new] = [&*self.table, &plan.target].map(|table| {
                Resource::table(&table.database, &table.name).claim(Mode::Write, Term::Statement)
            });
            let timeout = state.settings().metadata_lock_timeout;
            state.locks.acquire(&[old, new, Claim::CHANGES], timeout)?;
        }
        state.process.interrupt.check()?;
        publish(plan, &self.table, oldest_snapshot, self.change)
    }

    fn wait_for_writers(&self, table: &Table) -> Result<()> {
        self.throttle.begin("waiting for open transactions", 0);
        self.change.wait_for_writers([table.id])
    }

    /// Clients parse the message of a duplicate to its end, so there only the note has the row.
    fn naming_row(&self, error: Error) -> Error {
        let Some(row) = error.row() else { return error };
        if let Some(undoing) = &self.job.plan.undoing {
            return row_in_the_way(undoing.change, error.message_with_row());
        }
        self.change.state.context.note(errors::misfit(row));
        match error.code() {
            DUPLICATE_ENTRY => error,
            code => Error::new(code, error.sql_state(), error.message_with_row()),
        }
    }
}
