//! How long work gives way to statements.

use std::cell::Cell;

use sinter_store::Throttle;
use sinter_types::Interrupt;

use crate::Engine;
use crate::process::Process;

impl Engine {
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
