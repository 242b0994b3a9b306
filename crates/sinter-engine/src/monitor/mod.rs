//! What the server has done since its start, for metrics and for `STATEMENT_STATISTICS`.

mod shapes;

use std::collections::BTreeMap;
use std::time::Duration;

use parking_lot::Mutex;
use sinter_types::{Error, Result};

pub use self::shapes::{Run, Shape, Shapes};
use crate::Engine;
use crate::process::Tally;

#[derive(Default)]
pub struct Monitor {
    pub shapes: Shapes,
    errors: Mutex<BTreeMap<u16, u64>>,
}

/// Of this node. None of it tells anything of a user's data.
pub struct Vitals {
    pub uptime: Duration,
    pub tally: Tally,
    /// How many statements have failed with each code.
    pub errors: BTreeMap<u16, u64>,
    pub connections: usize,
    pub running_statements: usize,
    pub open_transactions: usize,
    pub log_readers: usize,
    /// What sorts, groupings and hash joins have borrowed.
    pub work_memory_bytes: usize,
}

impl Monitor {
    pub fn count_error(&self, error: &Error) {
        *self.errors.lock().entry(error.code()).or_default() += 1;
    }
}

impl Engine {
    pub fn vitals(&self) -> Vitals {
        let mut vitals = Vitals {
            uptime: self.started.elapsed(),
            tally: self.processes.tally(),
            errors: self.monitor.errors.lock().clone(),
            connections: 0,
            running_statements: 0,
            open_transactions: 0,
            log_readers: 0,
            work_memory_bytes: self.work_memory.lent_bytes(),
        };
        for process in self.processes.list().iter().filter(|it| it.client.is_some()) {
            let activity = process.activity.lock();
            vitals.connections += 1;
            vitals.running_statements += usize::from(!activity.sql.is_empty());
            vitals.open_transactions += usize::from(activity.is_in_transaction);
            vitals.log_readers += usize::from(activity.log_reader.is_some());
        }
        vitals
    }

    /// The line that `mysqladmin status` prints.
    pub fn statistics(&self) -> String {
        let uptime = self.started.elapsed().as_secs();
        let threads = self.processes.list().len();
        let questions = self.processes.questions();
        let rate = questions as f64 / uptime.max(1) as f64;
        format!(
            "Uptime: {uptime}  Threads: {threads}  Questions: {questions}  \
             Queries per second avg: {rate:.3}"
        )
    }

    /// Fails with the reason why a new client would not be served.
    pub fn require_ready(&self) -> Result<()> {
        self.processes.require_open()?;
        self.store.peers().require_membership()
    }
}
