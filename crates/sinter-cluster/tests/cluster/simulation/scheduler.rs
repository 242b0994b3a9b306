//! Threads that run one at a time, on virtual time.
//!
//! An *actor* runs until it sleeps. Time then jumps to whichever actor is due first, so the order of
//! all steps follows from the lengths of the sleeps alone.

use std::collections::BTreeMap;
use std::thread::{self, JoinHandle, Thread, ThreadId};
use std::time::Duration;

use parking_lot::Mutex;

/// The thread that makes it is its first actor.
pub struct Scheduler(Mutex<State>);

struct State {
    now: Duration,
    running: ThreadId,
    /// By the time that they are due, and then by arrival.
    sleepers: BTreeMap<(Duration, u64), Thread>,
    arrivals: u64,
    threads: Vec<JoinHandle<()>>,
}

impl Scheduler {
    pub fn new() -> Self {
        let (now, sleepers, arrivals, threads) = Default::default();
        Self(Mutex::new(State {
            now,
            running: thread::current().id(),
            sleepers,
            arrivals,
            threads,
        }))
    }

    pub fn now(&self) -> Duration {
        self.0.lock().now
    }

    pub fn sleep(&self, duration: Duration) {
        self.0.lock().enqueue(thread::current(), duration);
        self.hand_on();
        self.await_turn();
    }

    /// Makes an actor of a thread that begins with `await_turn` and ends with `hand_on`.
    pub fn adopt(&self, thread: JoinHandle<()>) {
        self.admit(thread.thread().clone());
        self.0.lock().threads.push(thread);
    }

    /// The same, for one that another thread will join.
    pub fn admit(&self, thread: Thread) {
        self.0.lock().enqueue(thread, Duration::ZERO);
    }

    pub fn await_turn(&self) {
        while self.0.lock().running != thread::current().id() {
            thread::park();
        }
    }

    /// Does nothing on a thread that has handed on already.
    pub fn hand_on(&self) {
        let mut state = self.0.lock();
        if state.running != thread::current().id() {
            return;
        }
        let ((due, _), next) = state.sleepers.pop_first().expect("the first actor ends last");
        (state.now, state.running) = (due, next.id());
        drop(state);
        next.unpark();
    }

    /// Lets all other actors run to their ends.
    pub fn join(&self) {
        while !self.0.lock().sleepers.is_empty() {
            self.sleep(Duration::from_secs(3600));
        }
        let threads = std::mem::take(&mut self.0.lock().threads);
        threads.into_iter().for_each(|thread| thread.join().unwrap());
    }
}

impl State {
    fn enqueue(&mut self, thread: Thread, duration: Duration) {
        self.arrivals += 1;
        self.sleepers.insert((self.now + duration, self.arrivals), thread);
    }
}
