//! Carrying out a [`Plan`], while reads and writes go on.
//!
//! A plan with nothing to do to the rows is one catalog edit. Any other becomes a [`Job`], which is
//! kept in the table's definition. Until its last step, statements see the table as it was.
//!
//! 1. **Maintain and enforce.** The table gets a hidden *stand-in* for each new field, and its new
//!    indexes as `Building`. Each write now fills the stand-ins, and must obey the new definition
//!    too (`write::Transition`).
//! 2. **Fence.** A statement that was planned before step 1 starts again if it tries to write. The
//!    job waits for the transactions that have written already. Nobody waits for the job.
//! 3. **Columns.** The rows get what a write would give them, in short steps without locks (`pass`).
//! 4. **Indexes.** The store builds them.
//! 5. **Foreign keys** are enforced, fenced in the child and the parent, and verified.
//! 6. **Publish.** Once older snapshots are done with the table (`readers`), one edit puts the new
//!    definition in place of the old.
//!
//! Every transaction that is open at step 6 has written rows that suit both definitions, so it
//! goes on and commits. Only a new primary key cannot take over its locks. It is therefore
//! published at a moment when the table has no writer.
//!
//! No step before the last changes a value that statements see. So a job that fails is taken back
//! by forgetting it. One that was paused (`control`), or that a stop or a crash cut short
//! (`recovery`), goes on from its recorded state. A job does not need its client.

mod counter;
mod errors;
mod interim;
mod pass;
mod readers;
mod recovery;
mod run;
mod steps;

pub mod control;

use std::sync::Arc;
use std::time::Duration;

use sinter_catalog::{CatalogEdit, ChangeId, ChangeState, Job, JobState, Plan, Progress, Table};
use sinter_store::errors::definition_changed;
use sinter_types::Result;
use sinter_types::errors::internal;

pub use self::recovery::{release_jobs, resume_jobs};
use self::run::Run;
use crate::ddl::change::Change;
use crate::ddl::{retention, safeguards, sequence_defaults};

/// How soon a job, or a statement that controls one, notices what it waits for.
const POLL_INTERVAL: Duration = Duration::from_millis(5);

/// The caller has claimed the table. Returns the number of rows that were rewritten.
pub fn carry_out(plan: Plan, table: &Arc<Table>, change: &Change) -> Result<u64> {
    change.propose_plan(&plan, table)?;
    // A full disk can keep a failed job from being taken back. A plan made over it is void.
    if table.job.is_some() {
        return take_back(table, change).and(Err(definition_changed()));
    }
    if (&plan.target.database, &plan.target.name) != (&table.database, &table.name) {
        change.wait_for_writers([table.id])?;
    }
    if plan.is_instant() {
        let publish = || publish(&plan, table, table.lineage.oldest_snapshot, change);
        // An undo may first have to look at what it drops.
        return if plan.undoing.is_some() { control::steered(change, publish) } else { publish() }
            .map(|()| 0);
    }
    counter::prepare(&plan, table, change)?;
    let mut edit = change.store().catalog().edit();
    // Once the job is recorded, its defaults count as the table's and keep their sequences.
    let mut outcome = edit.clone();
    outcome.put_table(plan.target.clone());
    let exclusion = sequence_defaults::check_uses(&outcome, change.state)?;
    let state = if plan.has_row_rules() {
        JobState::Columns(Progress::default())
    } else {
        JobState::Indexes
    };
    let id = match table.is_private() {
        true => ChangeId::default(),
        false => change.mark(ChangeState::Running, &mut edit)?,
    };
    let job = Arc::new(Job { id, origin: change.origin(), plan, state });
    let interim = interim::begin(table, &job, &mut edit);
    let mut run = Run::new(change, Arc::clone(table), Arc::clone(&job));
    run.record(job.state.clone(), interim, edit)?;
    drop(exclusion);
    run.finish()
}

fn take_back(table: &Table, change: &Change) -> Result<()> {
    let mut edit = change.store().catalog().edit();
    // A step whose outcome was not known may have been the last.
    if edit.table(table.id).is_none_or(|latest| latest.job.is_none()) {
        return Ok(());
    }
    if let Some(old_rows) = table.old_rows() {
        retention::send_back(old_rows.id, &mut edit);
    }
    commit_step(table.without_job(), edit, change).map(drop)
}

/// Publishes a definition that is not the outcome of a statement.
fn commit_step(table: Table, mut edit: CatalogEdit, change: &Change) -> Result<Arc<Table>> {
    let id = table.id;
    edit.put_table(table);
    let catalog = change.store().change_catalog(edit, Vec::new())?;
    catalog.table_by_id(id).cloned().ok_or_else(|| internal("a claimed table is gone"))
}

fn publish(plan: &Plan, table: &Arc<Table>, oldest_snapshot: u64, change: &Change) -> Result<()> {
    counter::apply_option(plan, table, change)?;
    let mut target = plan.target.clone();
    target.lineage.oldest_snapshot = oldest_snapshot;
    target.lineage.fence = table.lineage.fence
        + u64::from(
            plan.has_row_rules() || !plan.revived.is_empty() || changes_reading(plan, table),
        );
    let publish = || {
        let mut edit = change.store().catalog().edit();
        edit.put_table(target.clone());
        change.publish(edit)
    };
    if let Some(undoing) = &plan.undoing
        && let Some(watch) = safeguards::Watch::begin(undoing.change, change)?
    {
        return watch.publish(&publish);
    }
    if !plan.moves_rows() {
        return publish();
    }
    let (timeout, interrupt) =
        (change.state.settings().metadata_lock_timeout, &change.state.process.interrupt);
    change.store().between_writers(&[table.id], timeout, interrupt, &publish)
}

/// Whether rows of the new definition may hold values that `table` would misread.
fn changes_reading(plan: &Plan, table: &Table) -> bool {
    table.columns.iter().filter(|before| before.id < plan.first_new_field).any(|before| {
        plan.target.column(before.id).is_none_or(|(_, column)| {
            (column.field, &column.data_type, column.nullable, &column.generated)
                != (before.field, &before.data_type, before.nullable, &before.generated)
        })
    })
}
