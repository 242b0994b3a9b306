//! Verifying indexes in the background, and mending them.
//!
//! Each turn looks at the rows of the newest commits that it has not seen, and then takes one step
//! of a round through all indexes. On a busy server the commits outrun it, and the round gets to
//! the rows that it skips.

use std::collections::{HashSet, VecDeque};
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use sinter_catalog::{Bookmark, IndexId, TableId};
use sinter_store::{Remedy, Step};
use sinter_types::{Result, clock};

use super::describe;
use crate::Engine;

const ROUND_INTERVAL: Duration = Duration::from_secs(24 * 60 * 60);
/// How many of the commits before the start, or between two turns, count as recent.
const CHANGES_PER_RUN: u64 = 1024;
const MAX_RUNS_OF_CHANGES: usize = 64;
const CHANGED_ROWS_PER_TURN: u64 = 256;
const FAULTS_LOGGED_PER_STEP: usize = 8;

pub struct Verifier<'a> {
    engine: &'a Engine,
    /// Runs of change records that are yet to be verified, newest last.
    changes: VecDeque<Run>,
    newest_change: u64,
    /// They take turns, so that a huge table does not keep the others waiting.
    round: VecDeque<Walk>,
    next_round: Instant,
}

struct Run {
    numbers: RangeInclusive<u64>,
    verified: u64,
}

struct Walk {
    table: TableId,
    index: IndexId,
    rest: Option<Bookmark>,
}

impl<'a> Verifier<'a> {
    pub fn new(engine: &'a Engine) -> Self {
        let (changes, newest_change, round) = Default::default();
        Self { engine, changes, newest_change, round, next_round: clock::now() }
    }

    /// Tells whether there is more to do.
    pub fn take_turn(&mut self) -> bool {
        if self.next_round <= clock::now() {
            self.begin_round();
        }
        self.verify_changes();
        self.continue_round();
        !self.changes.is_empty() || !self.round.is_empty()
    }

    fn verify_changes(&mut self) {
        let upkeep = self.engine.store.upkeep();
        let last = upkeep.known_position();
        if last > self.newest_change {
            self.changes.push_back(Run { numbers: self.newest_change + 1..=last, verified: 0 });
            self.changes.drain(..self.changes.len().saturating_sub(MAX_RUNS_OF_CHANGES));
            self.newest_change = last;
        }
        let mut rows = 0;
        while rows < CHANGED_ROWS_PER_TURN
            && let Some(Run { numbers, verified }) = self.changes.pop_back()
        {
            let first = *numbers.start();
            let Some(outcome) = upkeep.mend_last_change(numbers).transpose() else { continue };
            let earlier = outcome.as_ref().map_or(0, |(number, _)| number.saturating_sub(1));
            rows += self.note(outcome.map(|(_, step)| step)).entries.max(1);
            if first <= earlier && verified + 1 < CHANGES_PER_RUN {
                self.changes.push_back(Run { numbers: first..=earlier, verified: verified + 1 });
            }
        }
    }

    fn begin_round(&mut self) {
        let unfinished: HashSet<_> = self.round.iter().map(|walk| walk.index).collect();
        for table in self.engine.store.catalog().permanent_tables() {
            let indexes = table.ordinary_indexes().filter(|index| !unfinished.contains(&index.id));
            self.round.extend(indexes.map(|it| Walk { table: table.id, index: it.id, rest: None }));
        }
        self.next_round = clock::now() + ROUND_INTERVAL;
        self.count_round();
    }

    fn continue_round(&mut self) {
        let Some(walk) = self.round.pop_front() else { return };
        let upkeep = self.engine.store.upkeep();
        let step = upkeep.verify(walk.table, walk.index, walk.rest.as_ref(), Remedy::Mend);
        if let rest @ Some(_) = self.note(step).rest {
            self.round.push_back(Walk { rest, ..walk });
        }
        self.count_round();
    }

    fn count_round(&self) {
        self.engine.cleaner.tally.lock().indexes_to_verify = self.round.len() as u64;
    }

    /// Logs and counts what a step found. One that failed ends its walk.
    fn note(&self, step: Result<Step>) -> Step {
        let cleaner = &self.engine.cleaner;
        let step = step.inspect_err(|error| cleaner.complain("verify an index", error));
        let step = step.unwrap_or_default();
        for fault in step.faults.iter().take(FAULTS_LOGGED_PER_STEP) {
            tracing::warn!("the cleaner found in {}: {}", fault.table, describe(fault, true));
        }
        if let more @ 1.. = step.faults.len().saturating_sub(FAULTS_LOGGED_PER_STEP) {
            tracing::warn!("the cleaner found {more} more faults");
        }
        let mended = step.faults.iter().filter(|fault| fault.is_mended).count();
        let mut tally = cleaner.tally.lock();
        tally.entries_verified += step.entries;
        tally.faults_mended += mended as u64;
        tally.faults_unmended += (step.faults.len() - mended) as u64;
        step
    }
}
