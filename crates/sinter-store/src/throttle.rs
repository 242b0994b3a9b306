//! Pacing work that looks at every row, so that statements keep most of the machine.
//!
//! The work counts its rows here. Every few milliseconds the throttle rests in proportion to the
//! processor time that the thread has used. Time spent waiting for a core or for the disk counts as
//! rest, so a machine that already holds the work back does not slow it twice.

use std::cell::Cell;
use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use rustix::time::{ClockId, clock_gettime};
use sinter_types::errors::internal;
use sinter_types::{Interrupt, Result, clock};

/// The work goes on for about this long between rests.
const SLICE: Duration = Duration::from_millis(4);
/// Rest that was not asked for is made up for, as far as this.
const MAX_CREDIT: Duration = Duration::from_millis(100);
/// How soon a rest notices an interrupt.
const NAP: Duration = Duration::from_millis(20);
const ROWS_BETWEEN_CLOCK_READS: u64 = 64;
/// Reading so many rows also takes from statements by crowding their rows out of every cache.
const LARGE_TABLE_ROWS: u64 = 2_000_000;
const LARGE_TABLE_WEIGHT: f32 = 1.65;

/// Belongs to the thread that does the work.
pub struct Throttle<'a> {
    interrupt: Interrupt,
    cpu_percent: Box<dyn Fn() -> u64 + 'a>,
    report: Box<dyn Fn(Stage) + 'a>,
    stage: Cell<Stage>,
    weight: Cell<f32>,
    slice: Cell<Slice>,
    rows_since_clock_read: Cell<u64>,
}

/// How far some work has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stage {
    pub phase: &'static str,
    pub rows: u64,
    /// An estimate, or zero for a phase that counts no rows.
    pub expected_rows: u64,
}

#[derive(Clone, Copy)]
struct Slice {
    began: Instant,
    cpu_time_before: Duration,
    /// When the rests would have ended, if there had been no other delay.
    due: Instant,
}

impl<'a> Throttle<'a> {
    /// `cpu_percent` is asked after each slice for the share of one core that the work may take.
    pub fn new(interrupt: Interrupt, cpu_percent: impl Fn() -> u64 + 'a) -> Self {
        Self {
            interrupt,
            cpu_percent: Box::new(cpu_percent),
            report: Box::new(drop),
            stage: Cell::default(),
            weight: Cell::new(1.0),
            slice: Cell::new(Slice::begin(clock::now())),
            rows_since_clock_read: Cell::new(0),
        }
    }

    /// One that never rests.
    pub fn open(interrupt: Interrupt) -> Self {
        Self::new(interrupt, || 100)
    }

    pub fn reporting_to(self, report: impl Fn(Stage) + 'a) -> Self {
        Self { report: Box::new(report), ..self }
    }

    pub fn interrupt(&self) -> &Interrupt {
        &self.interrupt
    }

    pub fn stage(&self) -> Stage {
        self.stage.get()
    }

    pub fn begin(&self, phase: &'static str, expected_rows: u64) {
        self.resume(Stage { phase, rows: 0, expected_rows });
    }

    /// Begins a phase of which some rows are done.
    pub fn resume(&self, stage: Stage) {
        self.stage.set(stage);
        (self.report)(stage);
    }

    /// Counts each moment of the work so many times, for the load that it causes elsewhere.
    pub fn set_weight(&self, weight: f32) {
        self.weight.set(weight);
    }

    pub(crate) fn weight(&self) -> f32 {
        self.weight.get()
    }

    /// Counts rows that are done, and fails if the work is interrupted. It may rest, so the caller
    /// must hold no lock.
    #[inline]
    pub fn advance(&self, rows: u64) -> Result<()> {
        self.stage.update(|stage| Stage { rows: stage.rows + rows, ..stage });
        let unclocked = self.rows_since_clock_read.get() + rows.max(1);
        self.rows_since_clock_read.set(unclocked);
        if unclocked < ROWS_BETWEEN_CLOCK_READS { self.interrupt.check() } else { self.pace() }
    }

    /// As `advance`, after a piece of work that the number of its rows does not measure.
    pub fn pace(&self) -> Result<()> {
        self.rows_since_clock_read.set(0);
        let is_due = clock::since(self.slice.get().began) >= SLICE;
        if is_due { self.end_slice() } else { self.interrupt.check() }
    }

    fn end_slice(&self) -> Result<()> {
        let slice = self.slice.get();
        (self.report)(self.stage.get());
        let used = cpu_time().saturating_sub(slice.cpu_time_before);
        let due = match (self.cpu_percent)() {
            100.. => slice.next_due(used, 100),
            percent => slice.next_due(used.mul_f32(self.weight()), percent),
        };
        while let Some(rest) = due.checked_duration_since(clock::now()).filter(|it| !it.is_zero()) {
            self.interrupt.check()?;
            clock::sleep(rest.min(NAP));
        }
        self.slice.set(Slice::begin(due));
        self.interrupt.check()
    }

    /// Does each part on a thread of its own. Together they take this throttle's share, and their
    /// rows count as its rows.
    pub(crate) fn in_parallel<P: Send, R: Send>(
        &self,
        parts: Vec<P>,
        work: impl Fn(P, &Throttle) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let unfinished = AtomicU64::new(parts.len() as u64);
        let share = || match (self.cpu_percent)() {
            100.. => 100,
            percent => percent / unfinished.load(Relaxed).max(1),
        };
        let (percent, rows) = (AtomicU64::new(share()), AtomicU64::new(self.stage().rows));
        let (interrupt, weight, overseer) = (&self.interrupt, self.weight(), thread::current());
        let run = |part| {
            let counted = Cell::new(0);
            let count = |stage: Stage| {
                rows.fetch_add(stage.rows - counted.replace(stage.rows), Relaxed);
            };
            let own =
                Throttle::new(interrupt.clone(), || percent.load(Relaxed)).reporting_to(count);
            own.set_weight(weight);
            // Otherwise parts that are shorter than a slice would never rest.
            let outcome = work(part, &own).and_then(|result| own.end_slice().map(|()| result));
            count(own.stage());
            unfinished.fetch_sub(1, Relaxed);
            overseer.unpark();
            outcome
        };
        thread::scope(|scope| {
            let spawn =
                |part| thread::Builder::new().name("job".into()).spawn_scoped(scope, || run(part));
            let workers = parts.into_iter().map(spawn).collect::<Result<Vec<_>, _>>();
            let workers = workers.map_err(internal)?;
            while unfinished.load(Relaxed) > 0 && !workers.iter().all(|it| it.is_finished()) {
                thread::park_timeout(NAP);
                percent.store(share(), Relaxed);
                self.resume(Stage { rows: rows.load(Relaxed), ..self.stage() });
            }
            let results = workers.into_iter().map(|worker| worker.join());
            results.map(|result| result.map_err(|_| internal("a worker panicked"))?).collect()
        })
    }
}

impl Slice {
    fn begin(due: Instant) -> Self {
        Self { began: clock::now(), cpu_time_before: cpu_time(), due }
    }

    fn next_due(&self, used: Duration, cpu_percent: u64) -> Instant {
        let earliest = self.began.checked_sub(MAX_CREDIT).unwrap_or(self.began);
        self.due.max(earliest) + used * 100 / cpu_percent.clamp(1, 100) as u32
    }
}

impl Stage {
    /// The [weight](Throttle::set_weight) that the number of its rows calls for.
    pub fn weight(&self) -> f32 {
        if self.expected_rows >= LARGE_TABLE_ROWS { LARGE_TABLE_WEIGHT } else { 1.0 }
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { phase, rows, expected_rows } = *self;
        if expected_rows == 0 {
            return f.write_str(phase);
        }
        let expected_rows = expected_rows.max(rows);
        let percent = (rows.saturating_mul(100) / expected_rows).min(99);
        write!(f, "{phase}: {rows} of about {expected_rows} rows ({percent}%)")
    }
}

fn cpu_time() -> Duration {
    if clock::is_simulated() {
        return Duration::ZERO;
    }
    clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rests_in_proportion_and_keeps_little_credit() {
        let (start, used) = (clock::now(), Duration::from_millis(10));
        let slice = Slice { began: start, cpu_time_before: Duration::ZERO, due: start };
        assert_eq!(slice.next_due(used, 100), start + used);
        assert_eq!(slice.next_due(used, 25), start + 4 * used);
        let delayed = Slice { began: start + 10 * MAX_CREDIT, ..slice };
        assert_eq!(delayed.next_due(used, 25), start + 9 * MAX_CREDIT + 4 * used);
    }

    #[test]
    fn a_stage_that_outruns_its_estimate_is_not_shown_as_done() {
        let stage = Stage { phase: "reading rows", rows: 120, expected_rows: 100 };
        assert_eq!(stage.to_string(), "reading rows: 120 of about 120 rows (99%)");
    }
}
