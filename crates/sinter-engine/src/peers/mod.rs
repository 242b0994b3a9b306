//! The engine as one of several nodes that share a store. A node that is alone takes the same paths,
//! and its store answers them at once.
//!
//! - What must exclude other nodes waits in a `queue` of notices: locks, and the claims of DDL.
//! - What must reach their sessions is a `question`, which each node's `responder` answers.
//! - The `steward` takes over what sessions that are gone have left in the catalog.

mod question;
mod queue;
mod responder;
mod steward;

use std::thread::Thread;

use parking_lot::Mutex;

pub use self::question::{Owner, Question};
pub use self::queue::Queue;
pub use self::responder::Responder;
pub use self::steward::{Steward, Whereabouts, clear_leftovers};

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
        self.0.lock().threads.push(std::thread::current());
    }

    pub fn is_stopping(&self) -> bool {
        self.0.lock().is_stopping
    }
}
