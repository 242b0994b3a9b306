//! Threads that are kept to wait on servers, so that a round costs its slowest part and no more.
//!
//! A job never queues: a slow server would then hold up requests to the others.

use std::sync::mpsc::{self, Receiver, SendError, Sender};
use std::sync::{Arc, Weak};
use std::thread;

use parking_lot::Mutex;
use sinter_types::Result;
use sinter_types::errors::internal;

/// Threads beyond these end with their job.
const MAX_IDLE_THREADS: usize = 256;

/// A thread's inbox travels with its job. So the thread ends once the idle ones are dropped.
struct Assignment {
    work: Box<dyn FnOnce() + Send>,
    inbox: Sender<Assignment>,
}

type Idle = Mutex<Vec<Sender<Assignment>>>;

#[derive(Default)]
pub struct Workers(Arc<Idle>);

impl Workers {
    /// The first job runs on the caller's thread.
    pub fn side_by_side<T: Send + 'static>(
        &self,
        jobs: impl IntoIterator<Item = impl FnOnce() -> T + Send + 'static>,
    ) -> Vec<Result<T>> {
        let mut jobs = jobs.into_iter();
        let own = jobs.next();
        let started: Vec<_> = jobs.map(|job| self.start(job)).collect();
        let finish = |reply: Result<Receiver<T>>| {
            reply?.recv().map_err(|_| internal("a request to a storage server panicked"))
        };
        own.map(|job| Ok(job())).into_iter().chain(started.into_iter().map(finish)).collect()
    }

    fn start<T: Send + 'static>(
        &self,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> Result<Receiver<T>> {
        let (answer, reply) = mpsc::sync_channel(1);
        let idle = self.0.lock().pop();
        let inbox = idle.map_or_else(|| self.hire(), Ok)?;
        let work = Box::new(move || drop(answer.send(job())));
        let sent = inbox.send(Assignment { work, inbox: inbox.clone() });
        sent.map(|()| reply).map_err(|SendError(_)| internal("a worker thread has ended"))
    }

    fn hire(&self) -> Result<Sender<Assignment>> {
        let (idle, (inbox, assignments)) = (Arc::downgrade(&self.0), mpsc::channel());
        let thread = thread::Builder::new().name("request".to_owned());
        thread.spawn(move || serve(&assignments, &idle)).map(|_| inbox).map_err(internal)
    }
}

fn serve(assignments: &Receiver<Assignment>, idle: &Weak<Idle>) {
    for Assignment { work, inbox } in assignments {
        work();
        let Some(idle) = idle.upgrade() else { return };
        let mut idle = idle.lock();
        if idle.len() < MAX_IDLE_THREADS {
            idle.push(inbox);
        }
    }
}
