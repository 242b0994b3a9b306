//! Background work: how its threads start and stop, and how it gives way to statements.

use std::cell::Cell;
use std::thread::{self, Scope, Thread};

use parking_lot::Mutex;
use sinter_store::Throttle;
use sinter_types::limits::THREAD_STACK_BYTES;
use sinter_types::{Interrupt, Result, clock};

use crate::Engine;
use crate::peers::{Responder, Steward};
use crate::process::Process;
use crate::replication::Keeper;

impl Engine {
    /// Starts the cleaner, the keeper of the binary log, the unfinished jobs and the work with
    /// other nodes, as threads that end with [`shut_down`](Self::shut_down). Call it before the
    /// first session.
    pub fn start_background_work<'s>(&'s self, scope: &'s Scope<'s, '_>) -> Result<()> {
        let thread = thread::Builder::new().name("cleaner".to_owned());
        let thread = thread.stack_size(THREAD_STACK_BYTES);
        clock::spawn(thread, scope, || self.cleaner.run(self))?;
        Keeper::start(self, scope)?;
        Responder::start(self, scope)?;
        Steward::start(self, scope)
    }

    /// Holds work to `cpu_percent` of one core, but only while statements run.
    pub(crate) fn throttle<'a>(
        &'a self,
        interrupt: Interrupt,
        cpu_percent: impl Fn() -> u64 + 'a,
    ) -> Throttle<'a> {
        let questions = Cell::new(self.processes.questions());
        Throttle::new(interrupt, move || {
            let has_had_questions = questions.replace(self.processes.questions()) < questions.get();
            if has_had_questions || self.processes.any_in_foreground() {
                cpu_percent()
            } else {
                100
            }
        })
    }

    /// For a statement's own pass over a table. The process list shows its stage.
    pub(crate) fn job_throttle<'a>(&'a self, process: &'a Process) -> Throttle<'a> {
        let cpu_percent = || self.store.catalog().policy().job_cpu_percent;
        let throttle = self.throttle(process.interrupt.clone(), cpu_percent);
        throttle.reporting_to(|stage| process.activity.lock().stage = Some(stage))
    }
}

/// The background threads that park between turns.
#[derive(Default)]
pub struct Attendants(Mutex<Attending>);

#[derive(Default)]
struct Attending {
    threads: Vec<Thread>,
    is_stopping: bool,
}

impl Attendants {
    pub fn stop(&self) {
        let mut attending = self.0.lock();
        attending.is_stopping = true;
        attending.threads.iter().for_each(Thread::unpark);
    }

    /// Has `stop` unpark the calling thread.
    pub fn enlist(&self) {
        self.0.lock().threads.push(thread::current());
    }

    pub fn is_stopping(&self) -> bool {
        self.0.lock().is_stopping
    }
}
