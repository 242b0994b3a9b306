//! One run: a storm of faults and work, then calm until the garbage has drained, then an exam.

use std::sync::Arc;
use std::sync::mpsc::{self, TryRecvError};
use std::time::Duration;

use super::audit::Audit;
use super::exam::examine;
use super::invariant::Invariant;
use super::process::Process;
use super::safeguard::Safeguard;
use super::schema;
use super::theme::Theme;
use super::weather::Weather;
use super::world::{Report, World};

const NODES: usize = 3;
const STORM: Duration = Duration::from_secs(30);
/// Longer than a round of the sweep and its rest.
const QUIET: Duration = Duration::from_secs(13);
const MAX_WAIT: Duration = Duration::from_secs(120);
const GLANCE_INTERVAL: Duration = Duration::from_secs(1);

struct Run {
    world: Arc<World>,
    processes: Vec<Arc<Process>>,
    started: usize,
}

pub fn run(seed: u64, dropped: Option<Safeguard>) -> Report {
    let mut run = Run { world: World::new(seed, dropped), processes: Vec::new(), started: 0 };
    run.storm();
    run.drain();
    run.examine();
    run.world.report.lock().is_over = true;
    run.world.scheduler.join();
    std::mem::take(&mut run.world.report.lock())
}

impl Run {
    fn storm(&mut self) {
        // The first node makes the tables.
        self.start_nodes(1);
        self.wait_until(|run| schema::is_created(&run.world.history.lock().catalog));
        let faults = self.world.dropped.map(Safeguard::guards_against);
        *self.world.weather.lock() = Weather::stormy(&self.world.dice, faults);
        // A job takes seconds.
        let end = if self.world.theme == Theme::Alterations { 2 * STORM } else { STORM };
        self.wait_until(|run| {
            run.start_nodes(NODES);
            run.world.scheduler.now() >= end
        });
        *self.world.weather.lock() = Weather::calm();
        self.world.check(|history| history.check_merged_log());
    }

    fn drain(&mut self) {
        let mut remains = None;
        let is_drained = self.wait_until(|Run { world, .. }| {
            let history = world.history.lock();
            remains = match world.scheduler.now() < history.last_busy + QUIET {
                true => Some("writing".into()),
                false if history.catalog.jobs().next().is_some() => Some("a job".into()),
                false => Audit::new(&world.memory, &history).garbage(),
            };
            remains.is_none()
        });
        if !is_drained {
            let detail = format!("there is still {}", remains.unwrap_or_default());
            self.world.fail(Invariant::GarbageDrains, detail);
        }
    }

    fn examine(&mut self) {
        for (number, process) in (0..).zip(self.processes.clone()) {
            let (examining, done) = mpsc::channel::<()>();
            process.spawn("examiner", move |process| {
                if let Err(error) = examine(process, number) {
                    process
                        .world()
                        .fail(Invariant::NodesStaySound, format!("without faults: {error}"));
                }
                drop(examining);
            });
            if !self.wait_until(|_| done.try_recv() == Err(TryRecvError::Disconnected)) {
                return self
                    .world
                    .fail(Invariant::NodesStaySound, "a node hangs without faults".into());
            }
        }
        self.world.check(|history| history.check_merged_log());
    }

    /// Replaces those that have crashed.
    fn start_nodes(&mut self, count: usize) {
        self.processes.retain(|process| !process.host.state.lock().has_crashed);
        while self.processes.len() < count {
            self.started += 1;
            self.processes.push(Process::start(&self.world, self.started));
        }
    }

    /// False if it has waited in vain.
    fn wait_until(&mut self, mut is_reached: impl FnMut(&mut Self) -> bool) -> bool {
        let deadline = self.world.scheduler.now() + MAX_WAIT;
        while !self.world.is_over() && self.world.scheduler.now() < deadline {
            if is_reached(self) {
                return true;
            }
            self.world.scheduler.sleep(GLANCE_INTERVAL);
        }
        false
    }
}
