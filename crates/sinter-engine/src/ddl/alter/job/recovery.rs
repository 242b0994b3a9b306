//! Going on with the jobs that a stop or a crash cut short, on this node or another.
//!
//! Such a job is first *released*: its record then names no session. Whoever claims its table and
//! writes itself into that record runs it.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::{Arc, mpsc};
use std::thread::{self, Scope};
use std::time::Duration;

use sinter_catalog::{
    Catalog, CatalogEdit, Job, JobState, Origin, Parent, SchemaChange, Subject, Table,
};
use sinter_store::errors::{DEFINITION_CHANGED, LOCK_WAIT_TIMEOUT, definition_changed};
use sinter_types::errors::internal;
use sinter_types::limits::THREAD_STACK_BYTES;
use sinter_types::{Context, Result, SqlMode, TimeZone, Value, clock};

use super::run::Run;
use super::{interim, take_back};
use crate::ddl::change::Change;
use crate::ddl::coordinator::Claim;
use crate::ddl::history::errors::SUSPENDED;
use crate::peers::Whereabouts;
use crate::process::StatementKind;
use crate::state::State;
use crate::table_name::subject;
use crate::underway::Underway;
use crate::{Engine, variables};

/// Whom the process list shows for a job without a client, as MySQL does for its own threads.
const USER: &str = "system user";

/// Also sets back those that were past building their indexes. Those must catch up with the log,
/// and a new foreign key cannot be enforced until then.
pub fn release_jobs(edit: &mut CatalogEdit, whereabouts: &Whereabouts) -> Result<()> {
    let catalog = edit.base().clone();
    for (table, job) in catalog.jobs() {
        let record = catalog.change(job.id);
        let Some((record, runner)) = record.and_then(|it| Some((it, it.runner?))) else { continue };
        if whereabouts.engine.jobs.is_running(job.id) || whereabouts.is_elsewhere(runner)? {
            continue;
        }
        edit.put_change(SchemaChange { runner: None, ..SchemaChange::clone(record) });
        if matches!(job.state, JobState::ForeignKeys(_) | JobState::Publishing) {
            let job = Some(Arc::new(Job { state: JobState::Indexes, ..Job::clone(job) }));
            let mut table = Table { job, ..Table::clone(table) };
            table.forget_unverified();
            edit.put_table(table);
        }
    }
    Ok(())
}

/// Gives each released job a thread in `scope`, and returns once they have claimed their tables.
/// One whose table is claimed already is left for the next call.
pub fn resume_jobs<'s>(engine: &'s Engine, scope: &'s Scope<'s, '_>) -> Result<()> {
    let catalog = engine.store.catalog();
    for (table, job) in catalog.jobs().filter(|(_, job)| is_released(job, &catalog)) {
        let (table, job, (report, reported)) =
            (Arc::clone(table), Arc::clone(job), mpsc::channel());
        let thread = thread::Builder::new().name("schema change".to_owned());
        let work = move || drop(resume(engine, table, &job, report));
        clock::spawn(thread.stack_size(THREAD_STACK_BYTES), scope, work)?;
        match clock::receive(&reported) {
            Some(Err(error)) if !matches!(error.code(), LOCK_WAIT_TIMEOUT | DEFINITION_CHANGED) => {
                return Err(error);
            }
            _ => {}
        }
    }
    Ok(())
}

fn is_released(job: &Job, catalog: &Catalog) -> bool {
    catalog.change(job.id).is_none_or(|record| record.runner.is_none())
}

/// The job runs as a process, so that the process list shows it and KILL takes it back. `report`
/// hears whether it could begin.
fn resume(
    engine: &Engine,
    table: Arc<Table>,
    job: &Arc<Job>,
    report: mpsc::Sender<Result<()>>,
) -> Result<()> {
    let nowhere = SocketAddr::from((Ipv4Addr::UNSPECIFIED, 0));
    let process = engine.processes.admit(nowhere, None, usize::MAX)?;
    USER.clone_into(&mut process.activity.lock().user);
    let mut state = State::new(engine, Arc::clone(&process), variables::global(&*engine.store));
    state.set_database(job.origin.database.clone());
    state.schema_change = Underway::of(job.id);
    state.schema_change.undoes.set(job.plan.undoing.as_ref().map(|it| it.change));
    state.context = context_of(&job.origin).inspect_err(|_| engine.processes.remove(&process))?;
    let change = &Change { state: &state, sql: job.origin.sql.as_bytes() };
    let adopted = process
        .begin_statement(change.sql, StatementKind::Schema)
        .and_then(|()| adopt(table, job, change));
    // The caller waits for this.
    let _ = report.send(adopted.as_ref().map(drop).map_err(Clone::clone));
    if let Ok((Some(run), _claim)) = adopted {
        match run.finish().inspect_err(|error| change.record_failure(error)) {
            Ok(_) => tracing::info!("finished after a restart: {}", job.origin.sql),
            Err(error) if error.code() == SUSPENDED => {}
            Err(error) => tracing::warn!("failed after a restart: {}: {error}", job.origin.sql),
        }
    }
    engine.processes.remove(&process);
    Ok(())
}

/// That of the job's statement, which the binary log is to get.
fn context_of(origin: &Origin) -> Result<Context> {
    let Value::DateTime(now) = origin.now else { return Err(internal("a job has no time")) };
    let (sql_mode, time_zone) =
        (SqlMode::parse(&origin.sql_mode)?, TimeZone::parse(&origin.time_zone)?);
    Ok(Context { sql_mode, time_zone, now, ..Context::default() })
}

/// A job that had failed, and could not be taken back then, is taken back now instead.
fn adopt<'a>(
    table: Arc<Table>,
    job: &Arc<Job>,
    change: &'a Change<'a>,
) -> Result<(Option<Run<'a>>, Claim<'a>)> {
    let subjects = subjects(&table, job, &change.store().catalog());
    let (claim, catalog) = change.claim_within(subjects, Duration::ZERO)?;
    if catalog.table_by_id(table.id) != Some(&table) || !is_released(job, &catalog) {
        return Err(definition_changed());
    }
    let failure = change.state.engine.jobs.failure(job.id);
    if failure.is_some() || !catalog.change(job.id).is_some_and(|record| record.state.is_open()) {
        take_back(&table, change)?;
        failure.inspect(|error| change.record_failure(error));
        return Ok((None, claim));
    }
    let (run, mut edit) = (Run::new(change, table, Arc::clone(job)), catalog.edit());
    let record = change.record(&mut edit)?;
    edit.put_change(record);
    change.store().change_catalog(edit, Vec::new())?;
    Ok((Some(run), claim))
}

/// What the job's statement had claimed.
fn subjects(table: &Table, job: &Job, catalog: &Catalog) -> Vec<Subject> {
    let of_old_rows = table.old_rows().into_iter().flat_map(|old| &old.foreign_keys);
    let parents =
        interim::new_keys(&job.plan).chain(of_old_rows).filter_map(|key| match key.parent {
            Parent::Present { table, .. } => catalog.table_by_id(table).map(AsRef::as_ref),
            Parent::Missing { .. } => None,
        });
    parents.chain([table, &job.plan.target]).map(subject).collect()
}
