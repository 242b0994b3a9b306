//! Changes schemas, with the steps that a job of the engine takes.
//!
//! A job's state is its table's definition, and the oldest notice is the claim to it. So when a node
//! is expelled, its claim goes and another takes the job over.
//!
//! The engine holds writers back while it publishes a new primary key. That would block a thread
//! outside the scheduler, so here the store must do without.

use std::sync::Arc;
use std::time::Duration;

use sinter_catalog::{
    Catalog, CatalogEdit, ChangeId, Index, IndexState, Job, JobState, Origin, Plan, Table,
};
use sinter_store::{KeyRange, Posted, Store, Throttle, Visit};
use sinter_types::errors::DUPLICATE_ENTRY;
use sinter_types::{Interrupt, Result, Value};

use super::invariant::require;
use super::process::Process;
use super::schema::{self, BULK, CODE, ID, Kind, SPARE, column_of, index_on};
use super::theme::Theme;
use crate::protocol::rig;

const CLAIM: &str = "job";
/// Long enough to outlast the lease of a node that is dead.
const TIMEOUT: Duration = Duration::from_secs(30);

/// Once it is calm, this only finishes what was begun.
pub fn alter(process: &Process) -> Result<()> {
    let (world, store) = (process.world(), process.store());
    if world.is_calm() && unfinished(&store.catalog()).is_none() {
        return Ok(());
    }
    let peers = store.peers();
    let claim = Posted(peers, peers.post(CLAIM, String::new())?);
    if peers.notices(CLAIM)?.first().is_none_or(|oldest| oldest.id != claim.1) {
        return Ok(());
    }
    if let Some(kind) = unfinished(&store.catalog()) {
        return finish(process, kind).inspect(|()| world.count("job taken over"));
    }
    let has_spare_index = index_on(Kind::Parents.table(&store.catalog()), SPARE).is_some();
    // A fence stops what the horizon does, so runs that are not about schemas have few.
    let theme = if world.dice.one_in(4) { world.any_theme() } else { world.theme };
    match theme {
        _ if world.is_calm() => Ok(()),
        Theme::MovingValues | Theme::Transfers | Theme::ForeignKeys => rewrite_rows(process),
        Theme::NewPrimaryKey => begin_move(process).and_then(|()| finish(process, Kind::Seats)),
        _ if has_spare_index => drop_index(process),
        _ => begin_index(process).and_then(|()| finish(process, Kind::Parents)),
    }
}

fn unfinished(catalog: &Catalog) -> Option<Kind> {
    Kind::ALL.into_iter().find(|kind| building(kind.table(catalog)).next().is_some())
}

fn building(table: &Table) -> impl Iterator<Item = &Index> {
    table.stored_indexes().filter(|index| table.building(index.id).is_some())
}

fn begin_index(process: &Process) -> Result<()> {
    step(process, Kind::Parents, |table, edit| {
        let index = rig::index(SPARE, !process.world().dice.one_in(4), edit);
        table.indexes.push(Index { state: IndexState::Building, ..index });
    })
}

fn drop_index(process: &Process) -> Result<()> {
    step(process, Kind::Parents, |table, _| table.indexes.retain(|it| column_of(it) != SPARE))?;
    process.world().count("index dropped");
    Ok(())
}

fn begin_move(process: &Process) -> Result<()> {
    step(process, Kind::Seats, |table, edit| {
        let key = if column_of(table.primary_key()) == ID { CODE } else { ID };
        let target = Table { indexes: schema::indexes_of_seats(key, edit), ..table.clone() };
        let indexes = target.indexes.iter().map(|index| index.id).collect();
        let plan = Plan { indexes, ..Plan::instant(table, target) };
        let (sql, database, sql_mode, time_zone, now) = Default::default();
        let origin = Origin { sql, database, sql_mode, time_zone, now };
        table.job = Some(Arc::new(Job { id: ChangeId(1), origin, plan, state: JobState::Indexes }));
    })
}

/// Builds and publishes what the table's job asks for, or takes it back.
fn finish(process: &Process, kind: Kind) -> Result<()> {
    let (world, store) = (process.world(), process.store());
    let (catalog, since) = (store.catalog(), world.history.lock().moment());
    let (table, throttle) = (kind.table(&catalog), Throttle::open(Interrupt::default()));
    for index in building(table) {
        match store.build_index(table, index.id, TIMEOUT, &throttle) {
            Err(error) if error.code() == DUPLICATE_ENTRY => {
                world.check(|history| {
                    let mut moments = history.moments_since(since);
                    let is_true = moments.any(|it| it.duplicate(kind, column_of(index)).is_some());
                    require!(NodesStaySound, is_true, "a build finds a duplicate that never was");
                    Ok(())
                });
                world.count("build that met a duplicate");
                return step(process, kind, |table, _| *table = table.without_job());
            }
            outcome => outcome?,
        }
    }
    match &table.job {
        Some(job) => publish_move(process, job),
        None => publish_index(process, building(table).any(|index| index.unique)),
    }
}

fn publish_index(process: &Process, is_unique: bool) -> Result<()> {
    step(process, Kind::Parents, |table, _| {
        table.indexes.iter_mut().for_each(|index| index.state = IndexState::Ready);
    })?;
    process.world().count(if is_unique { "unique index built" } else { "other index built" });
    Ok(())
}

fn publish_move(process: &Process, job: &Job) -> Result<()> {
    let publishing = Job { state: JobState::Publishing, ..job.clone() };
    step(process, Kind::Seats, |table, _| table.job = Some(Arc::new(publishing)))?;
    let mut target = job.plan.target.clone();
    target.lineage.oldest_snapshot = process.store().catalog().version();
    process.store().wait_for_writers(&[target.id], TIMEOUT, &Interrupt::default())?;
    step(process, Kind::Seats, |table, _| *table = target)?;
    process.world().count("new primary key");
    Ok(())
}

/// It must undo no commit, and lose no intent.
fn rewrite_rows(process: &Process) -> Result<()> {
    let (catalog, mark) = (process.store().catalog(), process.world().dice.roll(0..u8::MAX));
    let table = process.world().any_theme().kind().table(&catalog);
    let all = KeyRange::whole(table.primary_key().id);
    process.store().rewrite_rows(table, &all, &Interrupt::default(), &mut |row| {
        row[BULK] = Value::Bytes(vec![mark]);
        Ok(Visit::Matched)
    })?;
    process.world().count("rewrite of rows");
    Ok(())
}

fn step(
    process: &Process,
    kind: Kind,
    change: impl FnOnce(&mut Table, &mut CatalogEdit),
) -> Result<()> {
    let catalog = process.store().catalog();
    let (mut table, mut edit) = (Table::clone(kind.table(&catalog)), catalog.edit());
    change(&mut table, &mut edit);
    edit.put_table(table);
    process.store().change_catalog(edit, None).map(drop)
}
