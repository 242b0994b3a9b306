//! A job's way through the rows, in the order of the primary key and in short steps.
//!
//! The pass begins after a fence, so a row that is written later needs nothing from it. It therefore
//! locks no row, passes over those that are written during a step, and ends at the row that was last
//! when it began, however fast the table grows.

use std::sync::Arc;
use std::time::Duration;

use sinter_catalog::{JobState, Progress, Table};
use sinter_store::{Isolation, KeyRange, Scan, Stage, Transaction, Visit, Visitor, describe_row};
use sinter_types::{Result, Row, Value, clock};

use super::run::Run;
use crate::write::{Transition, verify_parent};

const ROWS_PER_STEP: u64 = 256;
const BYTES_PER_STEP: usize = 256 << 10;
/// Flushing and compacting a rewritten row costs two to three times what rewriting it does.
const REWRITE_WEIGHT: f32 = 3.5;
/// Unlike an index build, a check reads through the block cache.
const CHECK_WEIGHT: f32 = 1.2;
/// A crash repeats about this much of a pass.
const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(2);

/// Does a row's share of the work. It is given the row's number, from 1, and the step's reader.
type Work<'a> = dyn Fn(&mut [Value], u64, &dyn Transaction) -> Result<()> + 'a;

/// Verifies, converts and fills the rows after `progress`. Returns the number of all that are done.
pub fn over_columns(run: &mut Run, progress: Progress) -> Result<u64> {
    let state = run.change.state;
    let transition = Transition::new(&run.table, &run.job, state)?;
    let rewrites = run.job.plan.rewrites_values();
    let phase = if rewrites { "converting rows" } else { "checking rows" };
    let work: &Work = &|row, number, _| {
        transition.complete_old(row, number, state)?.swap_with_slice(row);
        Ok(())
    };
    Pass { run, progress, state_at: JobState::Columns, rewrites, work }.run(phase)
}

/// Checks that the rows after `progress` have the parents that the new foreign keys ask for.
pub fn over_foreign_keys(run: &mut Run, progress: Progress) -> Result<()> {
    let (catalog, table) = (run.change.store().catalog(), Arc::clone(&run.table));
    let work: &Work = &|row, _, reader| {
        table
            .unverified_keys()
            .try_for_each(|key| verify_parent(&table, key, row, reader, &catalog))
    };
    let pass = Pass { run, progress, state_at: JobState::ForeignKeys, rewrites: false, work };
    pass.run("checking foreign keys").map(drop)
}

struct Pass<'a, 'r> {
    run: &'a mut Run<'r>,
    progress: Progress,
    state_at: fn(Progress) -> JobState,
    rewrites: bool,
    work: &'a Work<'a>,
}

impl<'r> Pass<'_, 'r> {
    /// Records how far it came, however it ends.
    fn run(mut self, phase: &'static str) -> Result<u64> {
        let outcome = self.walk(phase);
        self.checkpoint().and(outcome).map(|()| self.progress.rows)
    }

    fn walk(&mut self, phase: &'static str) -> Result<()> {
        let Some(last) = self.last_row()? else { return Ok(()) };
        loop {
            let (table, rows) = (&self.run.table, self.progress.rows);
            let unread = [self.unread(&last)];
            let left = self.run.change.store().estimate_rows(table, table.primary_key(), &unread);
            let stage = Stage { phase, rows, expected_rows: rows + left };
            let weight = if self.rewrites { REWRITE_WEIGHT } else { CHECK_WEIGHT };
            self.run.throttle.set_weight(weight * stage.weight());
            self.run.throttle.resume(stage);
            let started = clock::now();
            while clock::since(started) < CHECKPOINT_INTERVAL {
                let done = self.progress.rows;
                if !self.step(&last)? {
                    return Ok(());
                }
                self.run.throttle.advance(self.progress.rows - done)?;
                self.run.throttle.pace()?;
            }
            self.checkpoint()?;
        }
    }

    fn checkpoint(&mut self) -> Result<()> {
        self.run.enter((self.state_at)(self.progress.clone()))
    }

    fn unread(&self, last: &[Value]) -> KeyRange {
        KeyRange::rows(&self.run.table, self.progress.after.as_deref(), last)
    }

    fn last_row(&self) -> Result<Option<Row>> {
        let (whole, mut last) = (KeyRange::whole(self.run.table.primary_key().id), None);
        self.scan(&*self.begin(), whole, true, &mut |row| {
            last = Some(row.to_vec());
            Ok(Visit::Stop)
        })?;
        Ok(last)
    }

    /// Returns whether rows may be left.
    fn step(&mut self, last: &[Value]) -> Result<bool> {
        let (table, change, reader) = (&self.run.table, self.run.change, self.begin());
        let (mut number, mut bytes, mut stopped_at) = (self.progress.rows, 0, None);
        let visit: &mut Visitor = &mut |row| {
            number += 1;
            bytes += row.iter().map(Value::memory_bytes).sum::<usize>();
            (self.work)(row, number, &*reader).map_err(|error| {
                match self.run.throttle.interrupt().check() {
                    Ok(()) => {
                        error.about_row(describe_row(table, row, &change.state.context.time_zone))
                    }
                    Err(cause) => cause,
                }
            })?;
            if number - self.progress.rows < ROWS_PER_STEP && bytes < BYTES_PER_STEP {
                return Ok(Visit::Matched);
            }
            stopped_at = Some(only_key(row, table));
            Ok(Visit::Stop)
        };
        let (unread, interrupt) = (self.unread(last), self.run.throttle.interrupt());
        match self.rewrites {
            true => change.store().rewrite_rows(table, &unread, interrupt, visit)?,
            false => self.scan(&*reader, unread, false, visit)?,
        }
        let goes_on = stopped_at.is_some();
        let after = stopped_at.unwrap_or_else(|| only_key(last, table));
        self.progress = Progress { rows: number, after: Some(after) };
        Ok(goes_on)
    }

    fn begin(&self) -> Box<dyn Transaction + 'r> {
        let state = self.run.change.state;
        let interrupt = state.process.interrupt.clone();
        let mut transaction = self.run.change.store().begin(Isolation::ReadCommitted, interrupt);
        transaction.begin_statement(state.settings().lock_timeout);
        transaction
    }

    fn scan(
        &self,
        reader: &dyn Transaction,
        range: KeyRange,
        reverse: bool,
        visit: &mut Visitor,
    ) -> Result<()> {
        let table = &self.run.table;
        let (ranges, columns) = (&[range], &vec![true; table.columns.len()]);
        reader.scan(&Scan { reverse, ..Scan::of_rows(table, ranges, columns) }, visit)
    }
}

fn only_key(row: &[Value], table: &Table) -> Row {
    let is_key = |id| table.primary_key().has_column(id);
    let values = row.iter().zip(&table.columns);
    values.map(|(value, it)| if is_key(it.id) { value.clone() } else { Value::Null }).collect()
}
