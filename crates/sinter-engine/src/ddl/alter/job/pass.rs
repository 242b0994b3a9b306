//! A job's way through the rows, in the order of the primary key and in short steps.
//!
//! The pass begins after a fence, so a row that is written later needs nothing from it. It therefore
//! ends at the row that was last when it began, however fast the table grows.
//!
//! A step that rewrites rows locks them until it commits. It never waits while it holds a lock: it
//! ends before a row that is locked, and the next step waits for that row alone.

use std::sync::Arc;
use std::time::{Duration, Instant};

use sinter_catalog::{JobState, Progress, Table};
use sinter_store::errors::{DEADLOCK, LOCK_NOT_AVAILABLE, LOCK_WAIT_TIMEOUT, lock_wait_timeout};
use sinter_store::{Isolation, KeyRange, Lock, LockMode, LockWait, Scan, Transaction, Visit};
use sinter_types::{Result, Row, Value};

use super::Run;
use crate::write::{Transition, verify_parent};

const ROWS_PER_STEP: usize = 512;
const BYTES_PER_STEP: usize = 1 << 20;
/// Whoever wants a row after the job does waits this much longer at most.
const ROW_PATIENCE: Duration = Duration::from_millis(20);
/// A crash repeats about this much of a pass.
const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(2);

/// Does a row's share of the work. It is given the row's number, from 1.
type Work<'a> = dyn Fn(&Arc<Table>, &[Value], u64, &mut dyn Transaction) -> Result<()> + 'a;

/// Verifies, converts and fills the rows after `progress`. Returns the number of all that are done.
pub fn over_columns(run: &mut Run, progress: Progress) -> Result<u64> {
    let state = run.change.state;
    let transition = Transition::new(&run.table, &run.job, state)?;
    let rewrites = run.job.plan.rewrites_values();
    let work: &Work = &|table, row, number, transaction| {
        let completed = transition.complete_old(row, number, state)?;
        if completed == row { Ok(()) } else { transaction.update(table, row, &completed) }
    };
    Pass { run, progress, state_at: JobState::Columns, rewrites, work }.run()
}

/// Checks that the rows have the parents that the new foreign keys ask for.
pub fn over_foreign_keys(run: &mut Run) -> Result<()> {
    let catalog = run.change.store().catalog();
    let work: &Work = &|table, row, _, transaction| {
        let mut keys = table.unverified_keys();
        keys.try_for_each(|key| verify_parent(table, key, row, transaction, &catalog))
    };
    let progress = Progress::default();
    Pass { run, progress, state_at: JobState::ForeignKeys, rewrites: false, work }.run().map(drop)
}

struct Pass<'a, 'r> {
    run: &'a mut Run<'r>,
    progress: Progress,
    state_at: fn(Progress) -> JobState,
    rewrites: bool,
    work: &'a Work<'a>,
}

#[derive(Clone, Copy, PartialEq)]
enum Next {
    Rows,
    LockedRow,
    Nothing,
}

impl<'r> Pass<'_, 'r> {
    fn run(mut self) -> Result<u64> {
        let Some(last) = self.last_row()? else { return Ok(self.progress.rows) };
        let timeout = self.run.change.state.settings().metadata_lock_timeout;
        let state = self.run.change.state;
        let throttle = state.engine.job_throttle(&state.process);
        throttle.begin("checking rows", 0);
        let (mut next, mut advanced, mut recorded) = (Next::Rows, Instant::now(), Instant::now());
        while next != Next::Nothing {
            let done = self.progress.rows;
            next = self.step(&last, next)?;
            throttle.advance(self.progress.rows - done)?;
            if self.progress.rows > done {
                advanced = Instant::now();
            } else if next == Next::LockedRow && advanced.elapsed() > timeout {
                return Err(lock_wait_timeout());
            }
            if advanced.duration_since(recorded) > CHECKPOINT_INTERVAL {
                self.run.record((self.state_at)(self.progress.clone()))?;
                recorded = Instant::now();
            }
        }
        Ok(self.progress.rows)
    }

    fn last_row(&self) -> Result<Option<Row>> {
        let whole = [KeyRange::whole(self.run.table.primary_key().id)];
        let columns = vec![true; self.run.table.columns.len()];
        let mut last = None;
        self.begin().scan(&Scan { reverse: true, ..self.scan(&whole, &columns) }, &mut |row| {
            last = Some(row.to_vec());
            Ok(Visit::Stop)
        })?;
        Ok(last)
    }

    fn step(&mut self, last: &[Value], kind: Next) -> Result<Next> {
        let mut transaction = self.begin();
        let (mut rows, next) = self.read(last, kind, &*transaction)?;
        for (number, row) in (self.progress.rows + 1..).zip(&rows) {
            (self.work)(&self.run.table, row, number, &mut *transaction)?;
        }
        transaction.commit()?;
        self.progress.rows += rows.len() as u64;
        if let Some(row) = rows.pop() {
            self.progress.after = Some(only_key(row, &self.run.table));
        }
        Ok(next)
    }

    fn read(
        &self,
        last: &[Value],
        kind: Next,
        transaction: &dyn Transaction,
    ) -> Result<(Vec<Row>, Next)> {
        let range = [KeyRange::rows(&self.run.table, self.progress.after.as_deref(), last)];
        let columns = vec![true; self.run.table.columns.len()];
        let (wait, limit) = match kind {
            Next::LockedRow => (LockWait::Wait, 1),
            _ => (LockWait::NoWait, ROWS_PER_STEP),
        };
        let lock = self.rewrites.then_some(Lock { mode: LockMode::Exclusive, wait });
        let (mut rows, mut bytes, mut next) = (Vec::new(), 0, Next::Nothing);
        let scanned = transaction.scan(&Scan { lock, ..self.scan(&range, &columns) }, &mut |row| {
            bytes += row.iter().map(Value::memory_bytes).sum::<usize>();
            rows.push(row.iter_mut().map(std::mem::take).collect());
            if rows.len() < limit && bytes < BYTES_PER_STEP {
                return Ok(Visit::Matched);
            }
            next = Next::Rows;
            Ok(Visit::Stop)
        });
        match scanned {
            Err(error)
                if [LOCK_NOT_AVAILABLE, LOCK_WAIT_TIMEOUT, DEADLOCK].contains(&error.code()) =>
            {
                Ok((rows, Next::LockedRow))
            }
            _ => scanned.map(|()| (rows, next)),
        }
    }

    fn begin(&self) -> Box<dyn Transaction + 'r> {
        let change = self.run.change;
        let interrupt = change.state.process.interrupt.clone();
        let mut transaction = change.store().begin(Isolation::ReadCommitted, interrupt);
        transaction.begin_statement(ROW_PATIENCE);
        transaction
    }

    fn scan<'s>(&'s self, ranges: &'s [KeyRange], columns: &'s [bool]) -> Scan<'s> {
        let (table, index) = (&self.run.table, self.run.table.primary_key());
        Scan { table, index, ranges, reverse: false, columns, lock: None, may_match: None }
    }
}

fn only_key(mut row: Row, table: &Table) -> Row {
    for (value, column) in row.iter_mut().zip(&table.columns) {
        if table.primary_key().parts.iter().all(|part| part.column != column.id) {
            *value = Value::Null;
        }
    }
    row
}
