//! The thread that keeps the binary log's head near its end, and the log within its retention.

use std::thread::{self, Scope};
use std::time::{Duration, Instant};

use sinter_binlog::{FileNumber, Point};
use sinter_store::errors::shutting_down;
use sinter_types::{Interrupt, Result, clock};

use super::{feeds, oldest_wanted, rotate};
use crate::Engine;

/// How soon it notices a schema change, whose rows readers may be waiting for.
const TICK: Duration = Duration::from_millis(100);
const TURN_INTERVAL: Duration = Duration::from_secs(1);
/// Copying a table for the log also keeps the disk busy.
const WEIGHT: f32 = 1.5;

#[derive(Default)]
pub struct Keeper {
    stop: Interrupt,
}

/// What its last turn saw.
#[derive(Default)]
struct Memory {
    time: Option<Instant>,
    catalog_version: u64,
    trimmed_before: Option<FileNumber>,
}

impl Keeper {
    pub fn start<'s>(engine: &'s Engine, scope: &'s Scope<'s, '_>) -> Result<()> {
        let thread = thread::Builder::new().name("binlog".to_owned());
        clock::spawn(thread, scope, || engine.keeper.run(engine))
    }

    pub fn stop(&self) {
        self.stop.raise(shutting_down());
    }

    fn run(&self, engine: &Engine) {
        engine.attendants.enlist();
        let (mut memory, mut is_failing) = (Memory::default(), false);
        while !engine.attendants.is_stopping() {
            let is_due = memory.time.is_none_or(|time| clock::since(time) >= TURN_INTERVAL)
                || (!is_failing && memory.catalog_version != engine.store.catalog().version());
            if is_due && engine.store.peers().is_leader() {
                let outcome = self.take_turn(engine, &mut memory);
                if let (Err(error), false, Ok(())) = (&outcome, is_failing, self.stop.check()) {
                    tracing::warn!("cannot keep the binary log up: {error}");
                }
                (memory.time, is_failing) = (Some(clock::now()), outcome.is_err());
            }
            clock::park(TICK);
        }
    }

    fn take_turn(&self, engine: &Engine, memory: &mut Memory) -> Result<()> {
        let (store, binlog) = (&*engine.store, &engine.binlog);
        let version = store.catalog().version();
        // To ask a cluster for its position is to write to it.
        let position = match version == memory.catalog_version {
            true => store.upkeep().known_position(),
            false => store.position()?,
        };
        let throttle = engine.throttle(self.stop.clone(), || match binlog.is_awaited() {
            true => 100,
            false => store.catalog().policy().job_cpu_percent,
        });
        throttle.set_weight(WEIGHT);
        let head = binlog.advance(position, &throttle)?;
        memory.catalog_version = version;
        if binlog.is_due_to_rotate(&head) {
            rotate(store)?;
        }
        let first = self.expire(engine, &head)?;
        if first > memory.trimmed_before && trim_unless_read(engine)? {
            memory.trimmed_before = first;
        }
        Ok(())
    }

    /// Returns the first file that is left.
    fn expire(&self, engine: &Engine, head: &Point) -> Result<Option<FileNumber>> {
        let (binlog, files) = (&engine.binlog, engine.binlog.files(head)?);
        let first = files.first().map(|file| file.start.file);
        // Each further question costs more, and is seldom needed.
        if binlog.first_to_keep(&files, None) == first
            || binlog.first_to_keep(&files, feeds::oldest_wanted(engine)?) == first
        {
            return Ok(first);
        }
        let wanted = oldest_wanted(engine, &self.stop)?;
        let Some(kept) = binlog.first_to_keep(&files, wanted) else { return Ok(first) };
        if let Some(wanted) = wanted.filter(|&wanted| wanted < kept) {
            tracing::error!(
                "{wanted} is purged before a feed or a reader has finished it, because the binary \
                 log has passed sinter_binlog_space_limit"
            );
        }
        binlog.purge_before(kept).map(|()| Some(kept))
    }
}

/// A job or an undo that is under way may read the log from its start on, and a log-fed index from its
/// mark. Tells whether none was in the way.
pub fn trim_unless_read(engine: &Engine) -> Result<bool> {
    let catalog = engine.store.catalog();
    let is_read = catalog.begun_changes().next().is_some()
        || catalog.private_tables().any(|table| table.job.is_some());
    if is_read { Ok(false) } else { engine.binlog.trim(engine.fed.oldest_position()) }
}
