//! One session's claims, against the sessions of all nodes.
//!
//! A use is claimed on its own node alone. A lock is claimed in three steps:
//!
//! 1. It waits its turn among the locks of other nodes.
//! 2. If it is on tables, each other node takes it too, against the uses there.
//! 3. Its own node takes it.
//!
//! No node sees a cycle that passes through uses on several. So a table lock that has waited for a
//! while lets go of them all, and tries again for twice as long.

use std::cell::RefCell;
use std::sync::Arc;
use std::time::Duration;

use foldhash::HashMap;
use sinter_store::errors::{LOCK_WAIT_TIMEOUT, deadlock};
use sinter_store::{NoticeId, Posted, Store};
use sinter_types::{Interrupt, Result, clock};

use super::TransactionId;
use super::local::{LocalClaimant, are_uses};
use crate::Engine;
use crate::claim::{Claim, Resource, Term, Wish};
use crate::peers::{Question, Queue};
use crate::process::Process;

const TABLES_TOPIC: &str = "tables";
/// Then the length of the lock's name, and the name. So no topic starts with another.
const NAMED_TOPIC: &str = "named ";
const FIRST_PATIENCE: Duration = Duration::from_secs(1);

/// Its claims end when it is dropped.
pub struct Claimant {
    local: LocalClaimant,
    store: Arc<dyn Store>,
    session: u32,
    interrupt: Interrupt,
    /// What other nodes know of its table locks.
    standing: RefCell<Vec<Standing>>,
    /// The same for its named locks.
    named: RefCell<HashMap<Resource, NoticeId>>,
}

struct Standing {
    claims: Vec<Claim>,
    /// In the order in which they are withdrawn.
    notices: [NoticeId; 2],
}

impl Claimant {
    pub fn new(engine: &Engine, process: &Process) -> Self {
        let (session, interrupt) = (process.id, process.interrupt.clone());
        let local = Arc::clone(&engine.locks).join(session, interrupt.clone());
        let (standing, named) = Default::default();
        Self { local, store: Arc::clone(&engine.store), session, interrupt, standing, named }
    }

    /// Grants all the claims or none. Fails with `LOCK_WAIT_TIMEOUT`, with `DEADLOCK`, or with the
    /// interrupt. Returns whether any of them was not held before.
    pub fn acquire(&self, claims: &[Claim], timeout: Duration) -> Result<bool> {
        match claims {
            _ if are_uses(claims) => self.local.acquire(claims, timeout),
            [claim @ Claim { resource: Resource::Named(_), .. }] => self.lock_name(claim, timeout),
            _ => self.lock_tables(claims, timeout),
        }
    }

    /// Ends the claims of a term: all of them, or `only` those on one resource. Other nodes give up
    /// table locks only with their whole term.
    pub fn release(&self, term: Term, only: Option<&Resource>) {
        self.local.release(term, only);
        let ended: Vec<_> = match (term, only) {
            (Term::NamedLock, Some(name)) => Vec::from_iter(self.named.borrow_mut().remove(name)),
            (Term::NamedLock, None) => self.named.take().into_values().collect(),
            (Term::LockTables | Term::GlobalReadLock, None) => {
                let is_due = |it: &mut Standing| it.claims.iter().any(|claim| claim.term == term);
                self.standing
                    .borrow_mut()
                    .extract_if(.., is_due)
                    .flat_map(|it| it.notices)
                    .collect()
            }
            _ => return,
        };
        ended.into_iter().for_each(|notice| self.store.peers().withdraw(notice));
    }

    /// The session that has a named lock.
    pub fn holder(&self, name: &Resource) -> Result<Option<u32>> {
        if let holder @ Some(_) = self.local.service.holder(name) {
            return Ok(holder);
        }
        let wishes = self.queue(&topic_of(name)).wishes::<Wish>()?;
        Ok(wishes.first().map(|(_, wish)| wish.session))
    }

    /// The open transactions that have used the resource.
    pub fn transactions_using(&self, resource: &Resource) -> Result<Vec<TransactionId>> {
        let question = Question::Users(resource.clone());
        let (others, _) =
            question.ask::<Vec<_>>(self.store.peers(), Duration::MAX, &self.interrupt)?;
        let own = self.local.service.transactions_using(resource);
        Ok(others.into_iter().flatten().chain(own).collect())
    }

    fn queue<'t>(&self, topic: &'t str) -> Queue<'_, 't> {
        Queue { peers: self.store.peers(), topic }
    }

    fn lock_name(&self, claim: &Claim, timeout: Duration) -> Result<bool> {
        if self.named.borrow().contains_key(&claim.resource) {
            return Ok(false);
        }
        let started = clock::now();
        loop {
            let outcome = self.queue_for_name(claim, timeout.saturating_sub(clock::since(started)));
            let is_late = outcome.as_ref().is_err_and(|error| error.code() == LOCK_WAIT_TIMEOUT);
            // What was in the way may have been a try that failed too. Each looks after it has
            // withdrawn, so the last of them finds the lock free.
            if !is_late || self.holder(&claim.resource)?.is_some() {
                return outcome.map(|()| true);
            }
        }
    }

    fn queue_for_name(&self, claim: &Claim, timeout: Duration) -> Result<()> {
        let (wish, started) =
            (Wish { session: self.session, claims: vec![claim.clone()] }, clock::now());
        let topic = topic_of(&claim.resource);
        // Also behind this node's sessions: other nodes take the first wish for the holder's.
        let turn = self.queue(&topic).await_notices(&wish, timeout, &self.interrupt, |_, _| {
            if !timeout.is_zero() && self.closes_cycle()? { Err(deadlock()) } else { Ok(true) }
        })?;
        self.local.acquire(&wish.claims, timeout.saturating_sub(clock::since(started)))?;
        self.named.borrow_mut().insert(claim.resource.clone(), turn.keep());
        Ok(())
    }

    /// Whether this session waits for itself through named locks. Of those in a cycle, only the
    /// last to come finds it.
    fn closes_cycle(&self) -> Result<bool> {
        if self.named.borrow().is_empty() {
            return Ok(false);
        }
        let (mut holders, mut waits) = (HashMap::default(), HashMap::default());
        let wishes = self.queue(NAMED_TOPIC).wishes::<Wish>()?;
        for (place, (_, Wish { session, claims })) in wishes.iter().enumerate() {
            let name = claims.first().map(|claim| &claim.resource);
            let holder = *holders.entry(name).or_insert(*session);
            if holder != *session {
                waits.insert(*session, (holder, place));
            }
        }
        let Some(&(_, own_place)) = waits.get(&self.session) else { return Ok(false) };
        let mut waiter = self.session;
        while let Some((holder, _)) = waits.remove(&waiter).filter(|(_, place)| *place <= own_place)
        {
            if holder == self.session {
                return Ok(true);
            }
            waiter = holder;
        }
        Ok(false)
    }

    fn lock_tables(&self, claims: &[Claim], timeout: Duration) -> Result<bool> {
        let wish = Wish { session: self.session, claims: self.unknown_to_others(claims) };
        if are_uses(&wish.claims) {
            return self.local.acquire(claims, timeout);
        }
        let (started, mut patience) = (clock::now(), FIRST_PATIENCE);
        let left = || timeout.saturating_sub(clock::since(started));
        let turn =
            self.queue(TABLES_TOPIC).await_turn(&wish, timeout, &self.interrupt, |other| {
                // One that waits for this session's locks cannot be waited for in turn.
                let standing = self.standing.borrow();
                let waits_for_this = standing.iter().any(|held| other.meets(&held.claims));
                Ok(other.meets(&wish.claims) && !waits_for_this)
            })?;
        let question = Question::Lock(wish.clone());
        loop {
            match self.lock_everywhere(&question, claims, patience.min(left()), left) {
                Ok((is_new, summons)) => {
                    let notices = [summons.keep(), turn.keep()];
                    self.standing.borrow_mut().push(Standing { claims: wish.claims, notices });
                    return Ok(is_new);
                }
                Err(error) if error.code() == LOCK_WAIT_TIMEOUT && !left().is_zero() => {}
                Err(error) => return Err(error),
            }
            patience = patience.saturating_mul(2);
        }
    }

    /// A node that is alone sees every cycle, so it waits for all the time that is `left`.
    fn lock_everywhere(
        &self,
        question: &Question,
        claims: &[Claim],
        patience: Duration,
        left: impl Fn() -> Duration,
    ) -> Result<(bool, Posted<'_>)> {
        let (others, summons) =
            question.ask::<()>(self.store.peers(), patience, &self.interrupt)?;
        let timeout = if others.is_empty() { left() } else { patience.min(left()) };
        Ok((self.local.acquire(claims, timeout)?, summons))
    }

    /// On another node, a second proxy for one of these would wait for the first.
    fn unknown_to_others(&self, claims: &[Claim]) -> Vec<Claim> {
        let standing = self.standing.borrow();
        let known: foldhash::HashSet<_> = standing.iter().flat_map(|it| &it.claims).collect();
        claims.iter().filter(|claim| !known.contains(claim)).cloned().collect()
    }
}

impl Drop for Claimant {
    fn drop(&mut self) {
        Term::ALL.into_iter().for_each(|term| self.release(term, None));
    }
}

fn topic_of(name: &Resource) -> String {
    match name {
        Resource::Named(name) => format!("{NAMED_TOPIC}{} {name}", name.len()),
        _ => TABLES_TOPIC.to_owned(),
    }
}
