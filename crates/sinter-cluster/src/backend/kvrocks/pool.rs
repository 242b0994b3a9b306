//! The connections that reads and writes share.
//!
//! Kvrocks serves a connection on one thread, and syncs each of its writes before it reads the next.
//! So a round is spread over a few connections, its *lanes*, and all are sent before any is read.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};
use redis::{Cmd, Value};
use sinter_types::{Error, Result};

use super::connection::{Connection, Endpoint, TIMEOUT};

const MAX_CONNECTIONS: usize = 64;
const MAX_LANES: usize = 4;
/// A connection that has been idle for longer is tried before it is used. A write to a server that
/// has restarted since would otherwise end in doubt.
const TRUSTED_IDLENESS: Duration = Duration::from_millis(500);

/// Commands that run in order.
pub type Job = Vec<Cmd>;

pub type Outcome = Result<Vec<Value>, Failure>;

#[derive(Clone)]
pub enum Failure {
    /// No command of the job has run, or will.
    Unsent(Error),
    /// Any of them may have run, or may yet.
    Lost(Error),
}

impl From<Failure> for Error {
    fn from((Failure::Unsent(error) | Failure::Lost(error)): Failure) -> Self {
        error
    }
}

pub struct Pool {
    endpoint: Arc<Endpoint>,
    state: Mutex<State>,
    returned: Condvar,
}

#[derive(Default)]
struct State {
    idle: Vec<Pooled>,
    lent: usize,
}

struct Pooled {
    connection: Connection,
    /// The Kvrocks node at its other end.
    node: String,
    last_used: Instant,
}

/// The right to one connection.
struct Lane<'p> {
    pool: &'p Pool,
    pooled: Option<Pooled>,
}

impl Pool {
    pub fn new(endpoint: &Arc<Endpoint>) -> Self {
        let (state, returned) = Default::default();
        Self { endpoint: Arc::clone(endpoint), state, returned }
    }

    /// The connection is tried first, so this is not for hot paths.
    pub fn run<T>(&self, work: impl FnOnce(&mut Connection) -> Result<T>) -> Result<T> {
        work(&mut self.lend()?.ready(Duration::ZERO)?.connection)
    }

    /// For jobs that may run twice. They do if a connection breaks, unless that took long.
    pub fn query(&self, node: &str, jobs: &[Job], lanes: usize) -> Vec<Outcome> {
        let begun = Instant::now();
        let outcomes = self.exchange(node, jobs, lanes);
        let is_lost = |outcome: &Outcome| matches!(outcome, Err(Failure::Lost(_)));
        match outcomes.iter().any(is_lost) && begun.elapsed() < TIMEOUT {
            true => self.exchange(node, jobs, lanes),
            false => outcomes,
        }
    }

    /// The replies to each job. Jobs are sent only to the given node, and only once.
    pub fn exchange(&self, node: &str, jobs: &[Job], lanes: usize) -> Vec<Outcome> {
        let mut lent = match self.lend() {
            Ok(lane) => vec![lane],
            Err(error) => return vec![Err(Failure::Unsent(error)); jobs.len()],
        };
        let extra = lanes.min(jobs.len()).min(MAX_LANES).saturating_sub(1);
        lent.extend((0..extra).map_while(|_| self.take_lane(&mut self.state.lock())));
        let shares = jobs.chunks(jobs.len().div_ceil(lent.len()).max(1));

        // After a failure the later lanes are given up, so that their timeouts do not add up.
        let (mut sent, mut stop) = (Vec::new(), None::<Error>);
        for (lane, share) in lent.iter_mut().zip(shares) {
            let outcome = match stop.clone() {
                Some(error) => Err(Failure::Unsent(error)),
                None => lane.send(node, share),
            };
            stop = outcome.as_ref().err().cloned().map(Error::from);
            sent.push((outcome, share));
        }
        let (mut replies, mut stop) = (Vec::with_capacity(jobs.len()), None);
        for (mut outcome, share) in sent {
            replies.extend(share.iter().map(|job| {
                let connection = outcome.as_mut().map_err(|failure| failure.clone())?;
                stop.clone().map_or(Ok(()), Err)?;
                let replies = job.iter().map(|_| connection.receive().map_err(Failure::Lost));
                replies.collect::<Result<_, _>>().inspect_err(|lost| stop = Some(lost.clone()))
            }));
        }
        replies
    }

    fn lend(&self) -> Result<Lane<'_>> {
        let mut state = self.state.lock();
        self.returned.wait_while_for(&mut state, |state| state.lent >= MAX_CONNECTIONS, TIMEOUT);
        self.take_lane(&mut state).ok_or_else(|| {
            self.endpoint.unavailable(format!("all {MAX_CONNECTIONS} connections to it are busy"))
        })
    }

    fn take_lane(&self, state: &mut State) -> Option<Lane<'_>> {
        (state.lent < MAX_CONNECTIONS).then(|| {
            state.lent += 1;
            Lane { pool: self, pooled: state.idle.pop() }
        })
    }
}

impl Lane<'_> {
    fn ready(&mut self, trusted_idleness: Duration) -> Result<&mut Pooled> {
        if let Some(mut pooled) = self.pooled.take() {
            let asked = Instant::now();
            if asked - pooled.last_used < trusted_idleness {
                return Ok(self.pooled.insert(pooled));
            }
            match pooled.connection.node_id() {
                Ok(node) => return Ok(self.pooled.insert(Pooled { node, ..pooled })),
                Err(error) => {
                    self.pool.state.lock().idle.clear();
                    if asked.elapsed() >= TIMEOUT {
                        return Err(error);
                    }
                }
            }
        }
        let mut connection = Connection::open(&self.pool.endpoint)?;
        let node = connection.node_id()?;
        Ok(self.pooled.insert(Pooled { connection, node, last_used: Instant::now() }))
    }

    fn send(&mut self, node: &str, jobs: &[Job]) -> Result<&mut Connection, Failure> {
        let Pooled { connection, node: reached, .. } =
            self.ready(TRUSTED_IDLENESS).map_err(Failure::Unsent)?;
        if reached != node {
            *reached = connection.node_id().map_err(Failure::Unsent)?;
        }
        if reached != node {
            let cause = "another Kvrocks node has taken its address";
            return Err(Failure::Unsent(connection.endpoint.unavailable(cause)));
        }
        connection.send(jobs.iter().flatten()).map_err(Failure::Lost)?;
        Ok(connection)
    }
}

impl Drop for Lane<'_> {
    fn drop(&mut self) {
        let mut state = self.pool.state.lock();
        state.lent -= 1;
        match self.pooled.take() {
            Some(pooled) if pooled.connection.is_fit() => {
                state.idle.push(Pooled { last_used: Instant::now(), ..pooled });
            }
            // The others most likely lead to the same dead process.
            Some(_) => state.idle.clear(),
            None => {}
        }
        self.pool.returned.notify_one();
    }
}
