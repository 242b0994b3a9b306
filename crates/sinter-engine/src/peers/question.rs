//! What one node can ask of the others, and how each answers.

use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sinter_catalog::ChangeId;
use sinter_store::errors::lock_wait_timeout;
use sinter_store::format::json;
use sinter_store::{Peers, Posted};
use sinter_types::errors::internal;
use sinter_types::{Interrupt, Result, clock};

use crate::Engine;
use crate::claim::{Resource, Wish};
use crate::process::Owner;

const POLL_INTERVAL: Duration = Duration::from_millis(5);

#[derive(Serialize, Deserialize)]
pub enum Question {
    /// Is answered once the node holds these table locks against its own sessions. It does so until
    /// the question is withdrawn.
    Lock(Wish),
    /// Which open transactions have used the resource.
    Users(Resource),
    /// The session's [`Owner`].
    Owner(u32),
    Kill {
        session: u32,
        query_only: bool,
    },
    /// The job's report, once it has the order.
    Job(ChangeId, Order),
    /// Its connections that read the binary log.
    LogReaders,
}

/// What a job is told.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Order {
    Report,
    Pause,
    Resume,
    Cancel,
}

impl Question {
    /// One answer for each other node. The question stands until the notice is dropped.
    pub fn ask<'a, T: DeserializeOwned>(
        &self,
        peers: &'a dyn Peers,
        timeout: Duration,
        interrupt: &Interrupt,
    ) -> Result<(Vec<T>, Posted<'a>)> {
        let (started, summons) = (clock::now(), Posted(peers, peers.summon(json::write(self)?)?));
        loop {
            if let Some(answers) = peers.answers(summons.1)? {
                let answers = answers.iter().map(|text| json::read("answer", text));
                return Ok((answers.collect::<Result<_>>()?, summons));
            }
            interrupt.check()?;
            timeout.checked_sub(clock::since(started)).ok_or_else(lock_wait_timeout)?;
            clock::sleep(POLL_INTERVAL);
        }
    }

    /// For a question about something that is on one node at most. This node is tried first.
    pub fn find<T: DeserializeOwned>(
        &self,
        engine: &Engine,
        timeout: Duration,
        interrupt: &Interrupt,
    ) -> Result<Option<T>> {
        if let found @ Some(_) = json::read("answer", self.answer(engine)?)? {
            return Ok(found);
        }
        let peers = engine.store.peers();
        let (answers, _) = self.ask::<Option<T>>(peers, timeout, interrupt)?;
        Ok(answers.into_iter().flatten().next())
    }

    pub fn answer(&self, engine: &Engine) -> Result<String> {
        match *self {
            Self::Lock(_) => Err(internal("a lock is answered by the thread that holds it")),
            Self::Users(ref resource) => json::write(&engine.locks.transactions_using(resource)),
            Self::Owner(session) => json::write(&engine.processes.find(session).map(|process| {
                let activity = process.activity.lock();
                Owner { user: activity.user.clone(), account: activity.account }
            })),
            Self::Kill { session, query_only } => {
                let process = engine.processes.find(session);
                match &process {
                    Some(process) if query_only => process.kill_query(),
                    Some(process) => process.kill_connection(),
                    None => {}
                }
                json::write(&process.map(|process| process.id))
            }
            Self::Job(id, order) => json::write(&engine.jobs.steer(id, order)),
            Self::LogReaders => json::write(&engine.processes.log_readers()),
        }
    }
}
