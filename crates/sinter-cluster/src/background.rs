//! The threads that call a node's background steps. Nothing else in the protocol starts one.

use std::io;
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use sinter_types::Result;

use crate::{Cleaner, Ids, Node, commit, read};

/// A step that takes longer, such as deleting a large table, is left to end with the process.
const STOP_PATIENCE: Duration = Duration::from_secs(5);

/// Its name, its step, and the rest between steps. Each has a thread, so none holds up another.
type Chore = (&'static str, Box<dyn FnMut(&Node) -> Result<()> + Send>, Duration);

fn chores(ids: Arc<Ids>) -> Vec<Chore> {
    let counted = Arc::clone(&ids);
    let forget_counters = move |_: &Node| {
        counted.forget_dropped();
        Ok(())
    };
    let serve_recalls = move |_: &Node| {
        ids.serve_recalls();
        Ok(())
    };
    let mut cleaner = Cleaner::default();
    vec![
        ("lease", Box::new(Node::keep_lease), Node::POLL_INTERVAL),
        ("fence", Box::new(Node::finish_fences), Duration::from_millis(250)),
        ("catalog", Box::new(Node::tidy_catalog), Duration::from_millis(500)),
        ("estimates", Box::new(read::refresh_estimates), Duration::from_secs(1)),
        ("recalls", Box::new(serve_recalls), Duration::from_millis(10)),
        ("counters", Box::new(forget_counters), Duration::from_secs(60)),
        ("horizon", Box::new(move |node| cleaner.step(node)), Cleaner::INTERVAL),
        ("settler", Box::new(settle), Duration::from_millis(20)),
    ]
}

fn settle(node: &Node) -> Result<()> {
    while commit::settle_some(node) {}
    Ok(())
}

/// Dropping it ends the threads, once their steps have.
pub struct Background(Vec<Running>);

/// Nothing is sent: each channel tells by the drop of its sender.
struct Running {
    stop: mpsc::Sender<()>,
    ended: mpsc::Receiver<()>,
}

impl Background {
    pub fn start(node: &Arc<Node>, ids: &Arc<Ids>) -> io::Result<Self> {
        let mut background = Self(Vec::new());
        for chore in chores(Arc::clone(ids)) {
            let (node, (stop, stopped)) = (Arc::clone(node), mpsc::channel());
            let (running, ended) = mpsc::channel();
            let thread = thread::Builder::new().name(chore.0.to_owned());
            thread.spawn(move || {
                repeat(chore, &node, &stopped);
                drop(running);
            })?;
            background.0.push(Running { stop, ended });
        }
        Ok(background)
    }
}

impl Drop for Background {
    /// The lease is kept until the other chores have ended.
    fn drop(&mut self) {
        for Running { stop, ended } in self.0.drain(..).rev() {
            drop(stop);
            let _ = ended.recv_timeout(STOP_PATIENCE);
        }
    }
}

/// Logs a failure when it begins, and not each time that it recurs.
fn repeat((name, mut step, rest): Chore, node: &Node, stopped: &mpsc::Receiver<()>) {
    let mut is_failing = false;
    while stopped.recv_timeout(rest) == Err(mpsc::RecvTimeoutError::Timeout) {
        let outcome = step(node);
        match &outcome {
            Err(error) if !is_failing => tracing::warn!("the {name} thread is held up: {error}"),
            Ok(()) if is_failing => tracing::info!("the {name} thread goes on"),
            _ => {}
        }
        is_failing = outcome.is_err();
    }
}
