//! Going on with the jobs that a stop or a crash cut short.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::{Arc, mpsc};
use std::thread::{self, Scope};

use sinter_catalog::{Catalog, Job, JobState, Parent, Table};
use sinter_store::Store;
use sinter_types::Result;
use sinter_types::errors::internal;
use sinter_types::limits::THREAD_STACK_BYTES;

use super::run::Run;
use super::{SUSPENDED, interim};
use crate::Engine;
use crate::ddl::change::Change;
use crate::ddl::coordinator::Subject;
use crate::ddl::history::Underway;
use crate::ddl::undo;
use crate::session::State;

/// Whom the process list shows for a job without a client, as MySQL does for its own threads.
const USER: &str = "system user";

/// Sets back the jobs that were past building their indexes. Those must catch up with the log,
/// and a new foreign key cannot be enforced until then.
pub fn recover(store: &dyn Store) -> Result<()> {
    undo::recover(store)?;
    let catalog = store.catalog();
    for (table, job) in catalog.jobs() {
        if matches!(job.state, JobState::ForeignKeys(_) | JobState::Publishing) {
            let job = Some(Arc::new(Job { state: JobState::Indexes, ..Job::clone(job) }));
            let mut table = Table { job, ..Table::clone(table) };
            table.forget_unverified();
            let mut edit = catalog.edit();
            edit.put_table(table);
            store.change_catalog(edit, None)?;
        }
    }
    Ok(())
}

impl Engine {
    /// Gives each unfinished job a thread in `scope`, and returns once they have claimed their
    /// tables. Call it before the first session.
    pub(crate) fn resume_schema_changes<'s>(&'s self, scope: &'s Scope<'s, '_>) -> Result<()> {
        let catalog = self.store.catalog();
        for (table, job) in catalog.jobs() {
            let (table, job) = (Arc::clone(table), Arc::clone(job));
            let (claiming, claimed) = mpsc::channel::<()>();
            let thread = thread::Builder::new().name("schema change".to_owned());
            let work = move || match resume(self, table, &job, || drop(claiming)) {
                Ok(()) => tracing::info!("finished after a restart: {}", job.origin.sql),
                Err(error) if error.code() == SUSPENDED => {}
                Err(error) => tracing::warn!("failed after a restart: {}: {error}", job.origin.sql),
            };
            thread.stack_size(THREAD_STACK_BYTES).spawn_scoped(scope, work).map_err(internal)?;
            // Nothing is sent: this ends when the sender is dropped.
            claimed.iter().for_each(drop);
        }
        Ok(())
    }
}

/// The job runs as a process, so that the process list shows it and KILL takes it back.
fn resume(
    engine: &Engine,
    table: Arc<Table>,
    job: &Arc<Job>,
    on_claimed: impl FnOnce(),
) -> Result<()> {
    let nowhere = SocketAddr::from((Ipv4Addr::UNSPECIFIED, 0));
    let process = engine.processes.admit(nowhere, Box::new(|| ()), usize::MAX)?;
    USER.clone_into(&mut process.activity.lock().user);
    let mut state = State::new(engine, Arc::clone(&process));
    state.set_database(job.origin.database.clone());
    state.schema_change = Underway::of(job.id);
    let change = &Change { state: &state, sql: job.origin.sql.as_bytes() };
    let outcome = process.begin_statement(change.sql).and_then(|()| {
        let _claim = change.claim(subjects(&table, job, &engine.store.catalog()))?;
        let run = Run::new(change, table, Arc::clone(job));
        on_claimed();
        run.finish().map(drop).inspect_err(|error| change.record_failure(error))
    });
    engine.processes.remove(&process);
    outcome
}

/// What the job's statement had claimed.
fn subjects(table: &Table, job: &Job, catalog: &Catalog) -> Vec<Subject> {
    let of_old_rows = table.old_rows().into_iter().flat_map(|old| &old.foreign_keys);
    let parents =
        interim::new_keys(&job.plan).chain(of_old_rows).filter_map(|key| match key.parent {
            Parent::Present { table, .. } => catalog.table_by_id(table).map(AsRef::as_ref),
            Parent::Missing { .. } => None,
        });
    let tables = parents.chain([table, &job.plan.target]);
    tables.map(|table| Subject::table(&table.database, &table.name)).collect()
}
