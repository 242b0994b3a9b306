//! Clients that take no row lock: they scan, take snapshots, follow the log and draw ids.

use sinter_catalog::ColumnId;
use sinter_cluster::{Time, Timestamp};
use sinter_store::{Isolation, Series, Shift, Store};
use sinter_types::{Interrupt, Result};

use super::invariant::require;
use super::process::Process;
use super::query::{Query, check_snapshot};
use super::schema::Kind;
use super::writer::LOCK_TIMEOUT;

#[derive(Default)]
pub struct Reader {
    /// Of the last record that it has read.
    position: u64,
    records_read: usize,
}

impl Reader {
    pub fn read(&mut self, process: &Process) -> Result<()> {
        match process.world().dice.roll(0..10) {
            0 => self.follow_log(process).map(drop),
            1..3 => draw_ids(process),
            _ => read_latest(process),
        }
    }

    /// Reads a few records. True if it has come to the end.
    pub fn follow_log(&mut self, process: &Process) -> Result<bool> {
        let (world, store) = (process.world(), process.store());
        let mut acknowledged = Timestamp::default();
        if world.is_calm() || world.dice.one_in(2) {
            acknowledged = world.history.lock().acknowledged;
            store.position()?;
        }
        for _ in 0..4 {
            let records = store.changes_after(self.position, world.dice.roll(1..40))?;
            world.check(|history| {
                let mut unread = history.log.iter().skip(self.records_read);
                for record in &records {
                    let is_next = unread.next().is_some_and(|(_, it)| it.change == record.change);
                    require!(RowsEqualTheLog, is_next, "the log's reader is given {record:?}");
                }
                let next = unread.next().map(|((committed, _), _)| *committed);
                let is_short = records.is_empty() && next.is_some_and(|it| it <= acknowledged);
                require!(AnswersMatchTheLog, !is_short, "the log's reader is not given {next:?}");
                Ok(())
            });
            let Some(last) = records.last() else { return Ok(true) };
            world.history.lock().note_closed(Timestamp(last.time_microseconds));
            world.count("read of the log");
            (self.position, self.records_read) = (last.number, self.records_read + records.len());
        }
        Ok(false)
    }
}

fn read_latest(process: &Process) -> Result<()> {
    let (world, since) = (process.world(), process.world().history.lock().moment());
    let mut transaction = process.store().begin(Isolation::ReadCommitted, Interrupt::default());
    let catalog = transaction.begin_statement(LOCK_TIMEOUT);
    let query = Query::random(world.any_theme().kind().table(&catalog), &world.dice);
    let rows = query.run(&*transaction, &catalog, None, &|| dawdle(process, 4))?;
    world.check(|history| query.check_latest(&rows, since, history));
    if world.history.lock().moment() > since {
        world.count(if query.index == 0 { "scan among writes" } else { "index scan among writes" });
    }
    Ok(())
}

pub fn read_snapshot(process: &Process) -> Result<()> {
    let (world, acknowledged) = (process.world(), process.world().history.lock().acknowledged);
    let mut transaction = process.store().begin(Isolation::RepeatableRead, Interrupt::default());
    let mut answers = Vec::new();
    for _ in 0..world.dice.roll(2..5) {
        let catalog = transaction.begin_statement(LOCK_TIMEOUT);
        let query = Query::random(world.any_theme().kind().table(&catalog), &world.dice);
        let rows = query.run(&*transaction, &catalog, None, &|| {})?;
        answers.push((query, rows));
        world.check(|history| check_snapshot(&answers, acknowledged, history));
        dawdle(process, 1);
    }
    world.count("snapshot");
    Ok(())
}

fn draw_ids(process: &Process) -> Result<()> {
    let (world, store) = (process.world(), process.store());
    let counter = (Kind::Accounts.table(&store.catalog()).id, ColumnId(0));
    let series = Series { cache: Some(world.dice.roll(1..20)), ..Series::ALL };
    let ids = store.counters().take(counter, world.dice.roll(1..20), series)?;
    world.check(|history| {
        let is_new = ids.clone().all(|id| history.ids.insert(id)) && !ids.is_empty();
        require!(IdsAreUnique, is_new, "{ids:?} has an id that was drawn before");
        Ok(())
    });
    world.count("draw of ids");
    match world.dice.roll(0..12) {
        0 => store.counters().shift(counter, Shift::UpTo(ids.end + 10)).map(drop),
        1 => store.counters().observe(counter, ids.end + 10),
        2..6 => store.counters().release_all(),
        _ => Ok(()),
    }
}

/// Gives the writers and the cleaner time to get ahead.
pub fn dawdle(process: &Process, haste: u32) {
    let longest = process.world().weather.lock().dawdle_milliseconds;
    process.host.sleep(process.world().dice.milliseconds(0..longest) / haste);
}
