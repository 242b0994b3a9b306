//! Deciding between the claims of one node's sessions.
//!
//! 1. Each session keeps its claims under a mutex of its own. While no table lock is held or
//!    awaited, a use takes only that mutex.
//! 2. A lock raises `is_contested` before it looks through the sessions' claims, and a use reads
//!    the flag while it holds its session's mutex. So one of the two sees the other.
//! 3. A use queues behind a lock that is waiting, which a busy table would otherwise starve. A
//!    session that anyone is waiting for never queues, so queueing closes no cycle.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use foldhash::{HashMap, HashSet};
use parking_lot::{Condvar, Mutex, MutexGuard};
use sinter_store::errors::{deadlock, lock_wait_timeout};
use sinter_types::{Interrupt, Result, clock};

use super::TransactionId;
use crate::claim::{Claim, Mode, Resource, Term};

const INTERRUPT_CHECK_INTERVAL: Duration = Duration::from_millis(50);

#[derive(Default)]
pub struct LocalLocks {
    registry: Mutex<Registry>,
    released: Condvar,
    /// Mirrors `!registry.lockers.is_empty()`.
    is_contested: AtomicBool,
}

type MemberId = u64;

#[derive(Default)]
struct Registry {
    members: HashMap<MemberId, Arc<Member>>,
    /// Those that hold or await a lock that a use could meet.
    lockers: HashSet<MemberId>,
    waiting: HashMap<MemberId, Vec<Claim>>,
    last_id: MemberId,
}

struct Member {
    id: MemberId,
    session: u32,
    held: Mutex<Held>,
    /// Read and written under `held`.
    ended_transactions: AtomicU64,
}

/// By term.
#[derive(Default)]
struct Held([HashMap<Resource, Mode>; Term::ALL.len()]);

/// Its claims end when it is dropped.
pub struct LocalClaimant {
    pub service: Arc<LocalLocks>,
    member: Arc<Member>,
    interrupt: Interrupt,
}

impl Held {
    /// Returns whether any claim is new.
    fn add(&mut self, claims: &[Claim]) -> bool {
        let mut is_new = false;
        for Claim { resource, mode, term } in claims {
            let held = &mut self.0[*term as usize];
            if held.get(resource).is_none_or(|known| known < mode) {
                held.insert(resource.clone(), *mode);
                is_new = true;
            }
        }
        is_new
    }

    fn excludes(&self, claims: &[Claim]) -> bool {
        claims.iter().any(|claim| {
            let mut modes = self.0.iter().filter_map(|held| held.get(&claim.resource));
            modes.any(|mode| mode.excludes(claim.mode))
        })
    }

    fn has_table_locks(&self) -> bool {
        Term::ALL.iter().any(|&term| locks_tables(term) && !self.0[term as usize].is_empty())
    }
}

fn locks_tables(term: Term) -> bool {
    matches!(term, Term::LockTables | Term::GlobalReadLock)
}

pub fn are_uses(claims: &[Claim]) -> bool {
    !claims.iter().any(|claim| claim.mode.is_lock())
}

impl Registry {
    /// The other members that hold something which excludes the claims.
    fn blockers(&self, asker: MemberId, claims: &[Claim]) -> Vec<MemberId> {
        let blocks =
            |member: &&Arc<Member>| member.id != asker && member.held.lock().excludes(claims);
        if are_uses(claims) {
            let lockers = self.lockers.iter().filter_map(|id| self.members.get(id));
            lockers.filter(blocks).map(|member| member.id).collect()
        } else {
            self.members.values().filter(blocks).map(|member| member.id).collect()
        }
    }

    fn must_queue(&self, asker: &Member, claims: &[Claim]) -> bool {
        let others = self.waiting.iter().filter(|(id, _)| **id != asker.id).map(|(_, it)| it);
        let meets = |lock: &Claim| claims.iter().any(|own| own.meets(lock));
        are_uses(claims)
            && others.clone().flatten().any(meets)
            && !others.clone().any(|awaited| asker.held.lock().excludes(awaited))
    }

    /// Whether one of `blockers` waits, directly or not, for `asker`.
    fn leads_back(&self, asker: MemberId, mut blockers: Vec<MemberId>) -> bool {
        let mut seen = HashSet::default();
        while let Some(id) = blockers.pop() {
            if id == asker {
                return true;
            }
            if let Some(awaited) = self.waiting.get(&id).filter(|_| seen.insert(id)) {
                blockers.extend(self.blockers(id, awaited));
            }
        }
        false
    }
}

impl LocalLocks {
    pub fn join(self: Arc<Self>, session: u32, interrupt: Interrupt) -> LocalClaimant {
        let mut registry = self.registry.lock();
        registry.last_id += 1;
        let (held, ended_transactions) = Default::default();
        let member = Arc::new(Member { id: registry.last_id, session, held, ended_transactions });
        registry.members.insert(member.id, Arc::clone(&member));
        drop(registry);
        LocalClaimant { service: self, member, interrupt }
    }

    pub fn holder(&self, resource: &Resource) -> Option<u32> {
        let reading = [resource.clone().claim(Mode::Read, Term::Statement)];
        let registry = self.registry.lock();
        let holder = registry.members.values().find(|member| member.held.lock().excludes(&reading));
        holder.map(|member| member.session)
    }

    pub fn transactions_using(&self, resource: &Resource) -> Vec<TransactionId> {
        let transaction = |member: &Arc<Member>| {
            let held = member.held.lock();
            let id = (member.session, member.ended_transactions.load(Ordering::Relaxed));
            held.0[Term::Transaction as usize].contains_key(resource).then_some(id)
        };
        self.registry.lock().members.values().filter_map(transaction).collect()
    }
}

impl LocalClaimant {
    fn await_turn(
        &self,
        registry: &mut MutexGuard<Registry>,
        claims: &[Claim],
        timeout: Duration,
    ) -> Result<()> {
        let (id, started) = (self.member.id, clock::now());
        loop {
            let blockers = registry.blockers(id, claims);
            if blockers.is_empty() && !registry.must_queue(&self.member, claims) {
                return Ok(());
            }
            self.interrupt.check()?;
            let left = timeout.checked_sub(clock::since(started)).ok_or_else(lock_wait_timeout)?;
            if registry.leads_back(id, blockers) {
                return Err(deadlock());
            }
            registry.waiting.entry(id).or_insert_with(|| claims.to_vec());
            clock::wait_for(&self.service.released, registry, left.min(INTERRUPT_CHECK_INTERVAL));
        }
    }

    fn set_locker(&self, registry: &mut Registry, is_locker: bool) {
        if is_locker {
            registry.lockers.insert(self.member.id);
        } else {
            registry.lockers.remove(&self.member.id);
        }
        self.service.is_contested.store(!registry.lockers.is_empty(), Ordering::SeqCst);
    }

    /// Tells the others that this member holds or awaits less than it did.
    fn announce(&self, registry: &mut Registry) {
        let is_locker = self.member.held.lock().has_table_locks();
        self.set_locker(registry, is_locker);
        self.service.released.notify_all();
    }

    pub fn acquire(&self, claims: &[Claim], timeout: Duration) -> Result<bool> {
        let mut held = self.member.held.lock();
        if are_uses(claims) && !self.service.is_contested.load(Ordering::SeqCst) {
            return Ok(held.add(claims));
        }
        drop(held);
        let mut registry = self.service.registry.lock();
        if claims.iter().any(|claim| locks_tables(claim.term)) {
            self.set_locker(&mut registry, true);
        }
        let turn = self.await_turn(&mut registry, claims, timeout);
        registry.waiting.remove(&self.member.id);
        turn.inspect_err(|_| self.announce(&mut registry))?;
        Ok(self.member.held.lock().add(claims))
    }

    pub fn release(&self, term: Term, only: Option<&Resource>) {
        let mut guard = self.member.held.lock();
        let held = &mut guard.0[term as usize];
        if held.is_empty() {
            return;
        }
        match only {
            Some(resource) => drop(held.remove(resource)),
            None => held.clear(),
        }
        if term == Term::Transaction && only.is_none() {
            self.member.ended_transactions.fetch_add(1, Ordering::Relaxed);
        }
        drop(guard);
        if term == Term::NamedLock || self.service.is_contested.load(Ordering::SeqCst) {
            self.announce(&mut self.service.registry.lock());
        }
    }
}

impl Drop for LocalClaimant {
    fn drop(&mut self) {
        let mut registry = self.service.registry.lock();
        registry.members.remove(&self.member.id);
        self.set_locker(&mut registry, false);
        self.service.released.notify_all();
    }
}
