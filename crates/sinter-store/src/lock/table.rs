//! Who holds what, and who waits for whom.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, VecDeque};
use std::ops::Bound::{Excluded, Included};
use std::ops::{Deref, RangeInclusive};
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread::Thread;
use std::time::Duration;

use foldhash::{HashMap, HashSet};
use parking_lot::{Condvar, Mutex, MutexGuard};
use sinter_catalog::TableId;
use sinter_types::clock;
use smallvec::{SmallVec, smallvec};

use super::range_set::RangeSet;
use crate::LockMode;
use crate::format::keys::Key;

/// How soon a waiter notices an interrupt.
pub(super) const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// A transaction.
pub(super) type Owner = u64;
pub(super) type Owners = SmallVec<[Owner; 2]>;

#[derive(Default)]
pub struct LockTable {
    state: Mutex<State>,
    last_owner: AtomicU64,
    reopened: Condvar,
}

/// Keeps new members out of a table until it is dropped.
pub struct Closure<Locks: Deref<Target = LockTable>>(Locks, TableId);

impl<Locks: Deref<Target = LockTable>> Closure<Locks> {
    pub fn new(locks: Locks, table: TableId) -> Self {
        locks.state().closed.push(table);
        Self(locks, table)
    }
}

impl<Locks: Deref<Target = LockTable>> Drop for Closure<Locks> {
    fn drop(&mut self) {
        let closed = &mut self.0.state().closed;
        if let Some(place) = closed.iter().position(|table| *table == self.1) {
            closed.swap_remove(place);
        }
        self.0.reopened.notify_all();
    }
}

/// The transactions that locked or wrote a table at some moment.
pub struct Members(TableId, Owners);

impl LockTable {
    pub fn members(&self, table: TableId) -> Members {
        Members(table, self.state().members(table))
    }

    pub fn have_left(&self, Members(table, owners): &Members) -> bool {
        let state = self.state();
        !owners.iter().any(|&owner| state.members.contains_key(&(*table, owner)))
    }

    /// Whether any transaction holds the key alone.
    pub fn is_exclusive(&self, key: &[u8]) -> bool {
        self.state().queues.get(key).is_some_and(|queue| queue.mode == LockMode::Exclusive)
    }

    pub(super) fn join(&self, owner: Owner, table: TableId) {
        let mut state = self.state();
        while state.closed.contains(&table) {
            clock::wait_for(&self.reopened, &mut state, POLL_INTERVAL);
        }
        state.join(owner, table);
    }

    pub(super) fn new_owner(&self) -> Owner {
        self.last_owner.fetch_add(1, Ordering::Relaxed) + 1
    }

    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }
}

/// Wakes the threads whose waits are over, once the mutex that they need is free.
pub(super) fn unlock_and_wake(mut state: MutexGuard<'_, State>) {
    let woken = std::mem::take(&mut state.woken);
    drop(state);
    woken.iter().for_each(Thread::unpark);
}

#[derive(Default)]
pub(super) struct State {
    queues: BTreeMap<Key, Queue>,
    /// The transactions that lock or write each table, with their ranges in its indexes.
    members: BTreeMap<(TableId, Owner), RangeSet>,
    closed: Vec<TableId>,
    waits: HashMap<Owner, Wait>,
    /// Those whose wait was ended to break a deadlock, until they notice.
    victims: HashSet<Owner>,
    woken: SmallVec<[Thread; 2]>,
}

struct Queue {
    mode: LockMode,
    holders: Owners,
    waiters: VecDeque<(Owner, LockMode)>,
}

impl Queue {
    fn admits(&self, owner: Owner, mode: LockMode) -> bool {
        let is_shared = mode == LockMode::Shared && self.mode == LockMode::Shared;
        is_shared || self.holders.iter().all(|&holder| holder == owner)
    }

    fn add_holder(&mut self, owner: Owner, mode: LockMode) {
        self.mode = mode;
        if !self.holders.contains(&owner) {
            self.holders.push(owner);
        }
    }
}

/// What a granted request changed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Gain {
    Nothing,
    Upgrade,
    Lock,
}

pub(super) struct Wait {
    pub target: Target,
    /// How much work a rollback would lose.
    pub weight: usize,
    pub thread: Thread,
}

pub(super) enum Target {
    /// A place in the key's queue. The wait ends with the lock granted.
    Lock(Key),
    /// Until no other transaction's range holds the key.
    Ranges(TableId, Key),
    /// Until these have left the table.
    Members(TableId, Owners),
}

fn members_of(table: TableId) -> RangeInclusive<(TableId, Owner)> {
    (table, Owner::MIN)..=(table, Owner::MAX)
}

impl State {
    /// `None` if the request would have to wait.
    pub fn try_lock(&mut self, owner: Owner, key: &[u8], mode: LockMode) -> Option<Gain> {
        let queue = match self.queues.entry(Key::from_slice(key)) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                entry.insert(Queue { mode, holders: smallvec![owner], waiters: VecDeque::new() });
                return Some(Gain::Lock);
            }
        };
        let holds = queue.holders.contains(&owner);
        if holds && queue.mode >= mode {
            return Some(Gain::Nothing);
        }
        if !queue.admits(owner, mode) || !(holds || queue.waiters.is_empty()) {
            return None;
        }
        queue.add_holder(owner, mode);
        Some(if holds { Gain::Upgrade } else { Gain::Lock })
    }

    /// Queues a request that `try_lock` refused, and tells what it will gain.
    pub fn enqueue(&mut self, owner: Owner, key: &[u8], mode: LockMode) -> Gain {
        let Some(queue) = self.queues.get_mut(key) else { return Gain::Nothing };
        // Everybody in the queue waits for a holder, which therefore cannot wait behind them.
        if queue.holders.contains(&owner) {
            queue.waiters.push_front((owner, mode));
            return Gain::Upgrade;
        }
        queue.waiters.push_back((owner, mode));
        Gain::Lock
    }

    pub fn unlock(&mut self, owner: Owner, key: &[u8]) {
        self.change_queue(key, |queue| queue.holders.retain(|holder| *holder != owner));
    }

    /// Makes the caller's exclusive lock a shared one.
    pub fn downgrade(&mut self, key: &[u8]) {
        self.change_queue(key, |queue| queue.mode = LockMode::Shared);
    }

    /// Then serves the waiters that the change lets in.
    fn change_queue(&mut self, key: &[u8], change: impl FnOnce(&mut Queue)) {
        let Entry::Occupied(mut entry) = self.queues.entry(Key::from_slice(key)) else { return };
        let queue = entry.get_mut();
        change(queue);
        while let Some(&(owner, mode)) = queue.waiters.front()
            && queue.admits(owner, mode)
        {
            queue.waiters.pop_front();
            queue.add_holder(owner, mode);
            self.woken.extend(self.waits.remove(&owner).map(|wait| wait.thread));
        }
        if queue.holders.is_empty() {
            entry.remove();
        }
    }

    pub fn holds_exclusively(&self, owner: Owner, key: &[u8]) -> bool {
        self.queues.get(key).is_some_and(|queue| {
            queue.mode == LockMode::Exclusive && queue.holders.contains(&owner)
        })
    }

    /// The lowest key from `start` up to `end` that another transaction holds exclusively.
    pub fn foreign_claim(&self, owner: Owner, start: &[u8], end: &[u8]) -> Option<Key> {
        if start >= end {
            return None;
        }
        let mut queues = self.queues.range::<[u8], _>((Included(start), Excluded(end)));
        let claim = queues.find(|(_, queue)| {
            queue.mode == LockMode::Exclusive && !queue.holders.contains(&owner)
        });
        claim.map(|(key, _)| key.clone())
    }

    /// Makes the owner a member of the table, and gives its ranges there.
    pub fn join(&mut self, owner: Owner, table: TableId) -> &mut RangeSet {
        self.members.entry((table, owner)).or_default()
    }

    /// Returns the owner's ranges, for it to free outside the mutex.
    pub fn leave(&mut self, owner: Owner, table: TableId) -> Option<RangeSet> {
        let ranges = self.members.remove(&(table, owner));
        let is_over = |(&waiter, wait): (&Owner, &Wait)| match wait.target {
            Target::Ranges(awaited, _) | Target::Members(awaited, _) if awaited == table => {
                self.blockers(waiter, &wait.target).is_empty().then_some(waiter)
            }
            _ => None,
        };
        for waiter in self.waits.iter().filter_map(is_over).collect::<Owners>() {
            self.woken.extend(self.waits.remove(&waiter).map(|wait| wait.thread));
        }
        ranges
    }

    pub fn members(&self, table: TableId) -> Owners {
        self.members.range(members_of(table)).map(|(&(_, owner), _)| owner).collect()
    }

    /// The other transactions whose ranges hold the key.
    pub fn range_holders(&self, owner: Owner, table: TableId, key: &[u8]) -> Owners {
        (self.members.range(members_of(table)))
            .filter(|&(&(_, member), ranges)| member != owner && ranges.contains(key))
            .map(|(&(_, member), _)| member)
            .collect()
    }

    /// Those ahead in a queue wait for its holders too, so the holders alone show every cycle.
    fn blockers(&self, waiter: Owner, target: &Target) -> Owners {
        match target {
            Target::Lock(key) => {
                let holders = self.queues.get(key).into_iter().flat_map(|queue| &queue.holders);
                holders.copied().filter(|&holder| holder != waiter).collect()
            }
            Target::Ranges(table, key) => self.range_holders(waiter, *table, key),
            Target::Members(table, owners) => {
                let remains = |&owner: &Owner| self.members.contains_key(&(*table, owner));
                owners.iter().copied().filter(remains).collect()
            }
        }
    }

    /// Breaks each cycle that the wait closes, at its lightest transaction.
    pub fn start_wait(&mut self, owner: Owner, wait: Wait) {
        self.waits.insert(owner, wait);
        while let Some(cycle) = self.cycle_through(owner) {
            let cost =
                |member: &Owner| (self.waits.get(member).map(|wait| wait.weight), *member != owner);
            let victim = cycle.into_iter().min_by_key(cost).unwrap_or(owner);
            self.victims.insert(victim);
            let thread = self.cancel_wait(victim);
            self.woken.extend(thread);
        }
    }

    pub fn is_waiting(&self, owner: Owner) -> bool {
        self.waits.contains_key(&owner)
    }

    /// Whether the wait that has just ended lost a deadlock.
    pub fn take_victim(&mut self, owner: Owner) -> bool {
        self.victims.remove(&owner)
    }

    pub fn cancel_wait(&mut self, owner: Owner) -> Option<Thread> {
        let wait = self.waits.remove(&owner)?;
        if let Target::Lock(key) = &wait.target {
            self.change_queue(key, |queue| queue.waiters.retain(|&(waiter, _)| waiter != owner));
        }
        Some(wait.thread)
    }

    fn cycle_through(&self, start: Owner) -> Option<Vec<Owner>> {
        let mut reached_from = HashMap::default();
        let mut pending: Owners = smallvec![start];
        while let Some(waiter) = pending.pop() {
            for blocker in self.blockers(waiter, &self.waits.get(&waiter)?.target) {
                if blocker == start {
                    let path =
                        std::iter::successors(Some(waiter), |step| reached_from.get(step).copied());
                    return Some(path.collect());
                }
                if self.is_waiting(blocker) && !reached_from.contains_key(&blocker) {
                    reached_from.insert(blocker, waiter);
                    pending.push(blocker);
                }
            }
        }
        None
    }
}
