//! The thread that answers other nodes, and brings this one back once it has been expelled.

use std::collections::BTreeMap;
use std::sync::{Arc, mpsc};
use std::thread::{self, Scope};
use std::time::Duration;

use sinter_store::errors::shutting_down;
use sinter_store::format::json;
use sinter_store::{Notice, NoticeId};
use sinter_types::errors::interrupted;
use sinter_types::{Error, Interrupt, Result, clock};

use super::clear_leftovers;
use crate::Engine;
use crate::claim::Wish;
use crate::peers::Question;

const SESSION_END_INTERVAL: Duration = Duration::from_millis(10);
/// A wait on a channel parks too, and can use up the wake-up that was meant for the responder.
const MAX_REST: Duration = Duration::from_millis(500);
const RETRY_PAUSE: Duration = Duration::from_secs(1);

pub struct Responder<'s, 'e> {
    engine: &'s Engine,
    scope: &'s Scope<'s, 'e>,
    /// The summonses that it has taken up, with the thread that holds the locks of some.
    served: BTreeMap<NoticeId, Option<Proxy>>,
}

/// Stands in for another node's session, until it is dropped.
struct Proxy {
    stop: Interrupt,
    _holding: mpsc::Sender<()>,
}

impl<'s, 'e> Responder<'s, 'e> {
    /// Returns once the table locks of other nodes are in force here.
    pub fn start(engine: &'s Engine, scope: &'s Scope<'s, 'e>) -> Result<()> {
        let mut responder = Self { engine, scope, served: BTreeMap::new() };
        responder.serve();
        let thread = thread::Builder::new().name("responder".to_owned());
        clock::spawn(thread, scope, move || responder.run())
    }

    fn run(mut self) {
        let (peers, attendants) = (self.engine.store.peers(), &self.engine.attendants);
        attendants.enlist();
        peers.wake_at_news(thread::current());
        let mut is_out = false;
        while !attendants.is_stopping() {
            if let Err(error) = peers.require_membership() {
                // Their locks and claims are lost, which a client can learn in no other way.
                self.end_sessions(error);
                is_out = true;
            }
            if is_out && let Err(error) = self.come_back() {
                tracing::warn!("cannot rejoin the cluster: {error}");
                clock::sleep(RETRY_PAUSE);
                continue;
            }
            is_out = false;
            self.serve();
            clock::park(MAX_REST);
        }
        // A statement that waits for another node's lock must not get past it now.
        if self.served.values().any(Option::is_some) {
            self.end_sessions(shutting_down());
        }
    }

    /// A program may keep an idle session for any time, but that runs no more statements.
    fn end_sessions(&self, cause: Error) {
        self.engine.processes.close(cause);
        while self.engine.processes.list().iter().any(|process| process.is_in_statement()) {
            clock::sleep(SESSION_END_INTERVAL);
        }
    }

    fn come_back(&mut self) -> Result<()> {
        let peers = self.engine.store.peers();
        if peers.require_membership().is_err() {
            self.served.clear();
            peers.rejoin()?;
        }
        self.serve();
        clear_leftovers(self.engine)?;
        self.engine.processes.open(peers.session_ids());
        if self.engine.attendants.is_stopping() {
            self.engine.shut_down();
        }
        tracing::info!("rejoined the cluster");
        Ok(())
    }

    fn serve(&mut self) {
        let summonses = self.engine.store.peers().summonses();
        self.served.retain(|id, _| summonses.iter().any(|summons| summons.id == *id));
        for summons in summonses {
            if !self.served.contains_key(&summons.id) {
                match self.take_up(&summons) {
                    Ok(proxy) => drop(self.served.insert(summons.id, proxy)),
                    Err(error) => tracing::warn!("cannot answer another node: {error}"),
                }
            }
        }
    }

    fn take_up(&self, Notice { id, text }: &Notice) -> Result<Option<Proxy>> {
        match json::read("summons", text)? {
            Question::Lock(wish) => self.stand_in(*id, wish).map(Some),
            question => {
                self.engine.store.peers().answer(*id, question.answer(self.engine)?);
                Ok(None)
            }
        }
    }

    /// Returns once the locks are held, if nothing is in their way. Where the proxy loses a
    /// deadlock it gives no answer, and the asker tries again.
    fn stand_in(&self, summons: NoticeId, Wish { session, claims }: Wish) -> Result<Proxy> {
        let (engine, stop) = (self.engine, Interrupt::default());
        let ((_holding, held), (trying, tried)) = (mpsc::channel(), mpsc::channel::<()>());
        let (interrupt, answer) = (stop.clone(), json::write(&())?);
        let hold = move || {
            let claimant = Arc::clone(&engine.locks).join(session, interrupt);
            let at_once = claimant.acquire(&claims, Duration::ZERO);
            drop(trying);
            if at_once.or_else(|_| claimant.acquire(&claims, Duration::MAX)).is_ok() {
                engine.store.peers().answer(summons, answer);
                clock::receive(&held);
            }
        };
        let thread = thread::Builder::new().name("lock proxy".to_owned());
        clock::spawn(thread, self.scope, hold)?;
        // Nothing is sent on either channel: a wait ends when its sender is dropped.
        clock::receive(&tried);
        Ok(Proxy { stop, _holding })
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.stop.raise(interrupted());
    }
}
