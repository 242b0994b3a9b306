//! Background work: how its threads start and stop.

mod responder;
mod steward;

use std::thread::{self, Scope, Thread};

use parking_lot::Mutex;
use sinter_types::limits::THREAD_STACK_BYTES;
use sinter_types::{Result, clock};

use self::responder::Responder;
use self::steward::Steward;
pub use self::steward::clear_leftovers;
use crate::Engine;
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
