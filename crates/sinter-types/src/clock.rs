//! Real time, as work sees it that waits for other threads or nodes.
//!
//! Such work tells the time, waits and starts its threads only through here. A [`Simulation`] can
//! then run the same code one step at a time, in an order of its choosing.

use std::cell::OnceCell;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, TryRecvError};
use std::thread::{self, Builder, Scope, Thread};
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use parking_lot::{Condvar, MutexGuard};

use crate::errors::internal;
use crate::{Result, Uuid};

/// Nobody wakes a simulated thread early, so it looks again after this long.
const SIMULATED_POLL_INTERVAL: Duration = Duration::from_millis(50);

pub trait Simulation: Send + Sync {
    fn now(&self) -> Instant;

    fn wall(&self) -> SystemTime;

    /// One that is the same in every run.
    fn new_uuid(&self) -> Uuid;

    /// Lets other threads run.
    fn sleep(&self, duration: Duration);

    /// Learns of a new thread, from the one that started it.
    fn admit(&self, thread: Thread);

    /// The whole life of such a thread.
    fn run(&self, work: Box<dyn FnOnce() + '_>);
}

thread_local! {
    static SIMULATION: OnceCell<Arc<dyn Simulation>> = const { OnceCell::new() };
}

/// Puts the calling thread, and those that it will [`spawn`], under the simulation for good.
pub fn simulate(simulation: Arc<dyn Simulation>) {
    SIMULATION.with(|own| drop(own.set(simulation)));
}

pub fn is_simulated() -> bool {
    simulated(|_| ()).is_some()
}

fn simulated<T>(ask: impl FnOnce(&Arc<dyn Simulation>) -> T) -> Option<T> {
    SIMULATION.with(|own| own.get().map(ask))
}

pub fn now() -> Instant {
    simulated(|it| it.now()).unwrap_or_else(Instant::now)
}

pub fn since(start: Instant) -> Duration {
    now().saturating_duration_since(start)
}

pub fn wall() -> SystemTime {
    simulated(|it| it.wall()).unwrap_or_else(SystemTime::now)
}

/// Since the epoch.
pub fn microseconds() -> u64 {
    wall().duration_since(UNIX_EPOCH).unwrap_or_default().as_micros() as u64
}

/// The age of a timestamp in microseconds since the epoch. Zero if it is in the future.
pub fn age_of(microseconds: u64) -> Duration {
    let since_epoch = wall().duration_since(UNIX_EPOCH).unwrap_or_default();
    since_epoch.saturating_sub(Duration::from_micros(microseconds))
}

pub fn new_uuid() -> Uuid {
    simulated(|it| it.new_uuid()).unwrap_or_else(Uuid::new_v4)
}

pub fn sleep(duration: Duration) {
    simulated(|it| it.sleep(duration)).unwrap_or_else(|| thread::sleep(duration));
}

pub fn park(timeout: Duration) {
    simulated(|it| it.sleep(timeout)).unwrap_or_else(|| thread::park_timeout(timeout));
}

/// May return early, as any wait on a condition variable may.
pub fn wait_for<T>(condition: &Condvar, guard: &mut MutexGuard<'_, T>, timeout: Duration) {
    if simulated(|it| MutexGuard::unlocked(guard, || it.sleep(timeout))).is_none() {
        condition.wait_for(guard, timeout);
    }
}

/// `None` once all senders are gone.
pub fn receive<T>(receiver: &Receiver<T>) -> Option<T> {
    while is_simulated() {
        match receiver.try_recv() {
            Err(TryRecvError::Empty) => sleep(SIMULATED_POLL_INTERVAL),
            outcome => return outcome.ok(),
        }
    }
    receiver.recv().ok()
}

pub fn spawn<'s>(
    thread: Builder,
    scope: &'s Scope<'s, '_>,
    work: impl FnOnce() + Send + 's,
) -> Result<()> {
    let simulation = simulated(Arc::clone);
    let live = move || match simulation {
        None => work(),
        Some(simulation) => {
            simulate(Arc::clone(&simulation));
            simulation.run(Box::new(work));
        }
    };
    let thread = thread.spawn_scoped(scope, live).map_err(internal)?;
    simulated(|it| it.admit(thread.thread().clone()));
    Ok(())
}
