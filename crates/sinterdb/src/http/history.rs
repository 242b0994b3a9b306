//! The last minutes of throughput, latency and errors, so that a page opens with full charts.

use std::collections::VecDeque;
use std::time::Duration;

use parking_lot::Mutex;
use serde::Serialize;
use sinter_engine::{StatementKind, Vitals};

pub const INTERVAL: Duration = Duration::from_secs(1);
const SAMPLES: usize = 180;

#[derive(Default)]
pub struct History(Mutex<(Option<Vitals>, VecDeque<Sample>)>);

/// Counts are for one second, and times in microseconds.
#[derive(Clone, Serialize)]
pub struct Sample {
    reads: f64,
    writes: f64,
    errors: f64,
    median: Option<f64>,
    p99: Option<f64>,
}

impl History {
    pub fn add(&self, now: Vitals) {
        let (last, samples) = &mut *self.0.lock();
        samples.extend(last.as_ref().map(|before| Sample::between(before, &now)));
        samples.drain(..samples.len().saturating_sub(SAMPLES));
        *last = Some(now);
    }

    /// The oldest first.
    pub fn samples(&self) -> VecDeque<Sample> {
        self.0.lock().1.clone()
    }
}

impl Sample {
    fn between(before: &Vitals, now: &Vitals) -> Self {
        let (tally, time) = (now.tally.since(&before.tally), now.uptime - before.uptime);
        let rate = |count: u64| count as f64 / time.as_secs_f64();
        let errors = |vitals: &Vitals| vitals.errors.values().sum::<u64>();
        Self {
            reads: rate(tally.of_kind(StatementKind::Read)),
            writes: rate(tally.of_kind(StatementKind::Write)),
            errors: rate(errors(now) - errors(before)),
            median: tally.quantile(0.5),
            p99: tally.quantile(0.99),
        }
    }
}
