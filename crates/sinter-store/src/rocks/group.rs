//! Group commit: the commits that arrive during one sync share the next.
//!
//! A commit that finds no leader leads. The leader takes the whole queue and writes it. It then makes
//! the first new arrival the leader, so that the disk is busy again before the others are woken. A
//! waiting thread wakes once: either to lead, or to learn its outcome.

use std::sync::Arc;
use std::thread::{self, Thread};

use parking_lot::Mutex;
use sinter_types::Result;

use super::mutations::Commit;

#[derive(Default)]
pub struct CommitQueue(Mutex<Queue>);

#[derive(Default)]
struct Queue {
    has_leader: bool,
    /// The next leader is the first.
    members: Vec<Member>,
}

pub struct Member {
    pub commit: Commit,
    pub outcome: Result<()>,
    /// `None` for a commit that did not wait.
    waiter: Option<Arc<Waiter>>,
}

struct Waiter {
    thread: Thread,
    turn: Mutex<Option<Turn>>,
}

enum Turn {
    Lead,
    Done(Result<()>),
}

impl Waiter {
    fn wake(&self, turn: Turn) {
        *self.turn.lock() = Some(turn);
        self.thread.unpark();
    }

    fn wait(&self) -> Turn {
        loop {
            if let Some(turn) = self.turn.lock().take() {
                return turn;
            }
            thread::park();
        }
    }
}

impl CommitQueue {
    /// If this commit leads, `write` gets its group and sets the outcome of those that fail.
    pub fn commit(&self, commit: Commit, write: impl FnOnce(&mut [Member])) -> Result<()> {
        let mut queue = self.0.lock();
        let waiter = queue
            .has_leader
            .then(|| Arc::new(Waiter { thread: thread::current(), turn: Mutex::new(None) }));
        queue.has_leader = true;
        queue.members.push(Member { commit, outcome: Ok(()), waiter: waiter.clone() });
        drop(queue);
        if let Some(Turn::Done(outcome)) = waiter.map(|waiter| waiter.wait()) {
            return outcome;
        }

        let mut group = std::mem::take(&mut self.0.lock().members);
        write(&mut group);
        self.pass_lead();
        let mut members = group.into_iter();
        let own = members.next();
        for Member { outcome, waiter, .. } in members {
            if let Some(waiter) = waiter {
                waiter.wake(Turn::Done(outcome));
            }
        }
        own.map_or(Ok(()), |own| own.outcome)
    }

    fn pass_lead(&self) {
        let mut queue = self.0.lock();
        let next = queue.members.first().and_then(|member| member.waiter.clone());
        queue.has_leader = next.is_some();
        drop(queue);
        if let Some(next) = next {
            next.wake(Turn::Lead);
        }
    }
}
