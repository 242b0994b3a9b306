//! One transaction's side of the lock table.

use std::cell::{Cell, RefCell};
use std::thread;
use std::time::Duration;

use parking_lot::MutexGuard;
use sinter_catalog::TableId;
use sinter_types::{Interrupt, Result, clock};
use smallvec::SmallVec;

use super::table::{Gain, LockTable, Owner, POLL_INTERVAL, State, Target, Wait, unlock_and_wake};
use crate::format::keys::Key;
use crate::{LockMode, errors};

/// A large transaction lets others at the mutex this often while it releases its locks.
const RELEASES_AT_ONCE: usize = 256;

/// Dropping it releases everything.
pub struct Locker<'a> {
    table: &'a LockTable,
    owner: Owner,
    pub interrupt: Interrupt,
    pub timeout: Duration,
    locks: Held,
    /// These guard keys that only this transaction's writes would add.
    claims: Held,
    joined: RefCell<SmallVec<[TableId; 2]>>,
    rows_written: Cell<usize>,
}

/// Keys in order of acquisition. One that was given back may leave a hole.
#[derive(Default)]
struct Held(RefCell<Vec<Option<Key>>>);

impl Held {
    fn push(&self, key: &[u8]) -> usize {
        let mut keys = self.0.borrow_mut();
        keys.push(Some(Key::from_slice(key)));
        keys.len() - 1
    }

    fn remove(&self, place: usize) {
        let mut keys = self.0.borrow_mut();
        if place + 1 == keys.len() {
            keys.pop();
        } else if let Some(key) = keys.get_mut(place) {
            *key = None;
        }
    }
}

/// The receipt for a request, with which it can be taken back.
#[derive(Clone, Copy)]
pub struct Grant {
    gain: Gain,
    is_claim: bool,
    /// Of a new lock, among those held.
    place: usize,
}

impl Grant {
    /// Whether the transaction held no lock on the key before.
    pub fn is_new(self) -> bool {
        self.gain == Gain::Lock
    }
}

impl<'a> Locker<'a> {
    /// For a transaction whose first statement has not begun.
    pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(50);

    pub fn new(table: &'a LockTable, interrupt: Interrupt, timeout: Duration) -> Self {
        let (locks, claims, joined, rows_written) = Default::default();
        Self {
            table,
            owner: table.new_owner(),
            interrupt,
            timeout,
            locks,
            claims,
            joined,
            rows_written,
        }
    }

    /// Must precede any lock, range or write in the table.
    pub fn join(&self, table: TableId) {
        let mut joined = self.joined.borrow_mut();
        if !joined.contains(&table) {
            joined.push(table);
            self.table.join(self.owner, table);
        }
    }

    /// Makes the transaction a less likely victim of a deadlock.
    pub fn count_write(&self) {
        self.rows_written.set(self.rows_written.get() + 1);
    }

    pub fn try_lock(&self, key: &[u8], mode: LockMode) -> Option<Grant> {
        let gain = self.table.state().try_lock(self.owner, key, mode)?;
        Some(self.record(key, gain, false))
    }

    pub fn lock(&self, key: &[u8], mode: LockMode) -> Result<Grant> {
        let gain = self.acquire(key, mode)?;
        Ok(self.record(key, gain, false))
    }

    pub fn try_claim(&self, table: TableId, key: &[u8]) -> Option<Grant> {
        let mut state = self.table.state();
        if self.is_fenced(&state, table, key) {
            return None;
        }
        let gain = state.try_lock(self.owner, key, LockMode::Exclusive)?;
        drop(state);
        Some(self.record(key, gain, true))
    }

    pub fn claim(&self, table: TableId, key: &[u8]) -> Result<Grant> {
        loop {
            if let Some(grant) = self.try_claim(table, key) {
                return Ok(grant);
            }
            // The key stays free meanwhile, because a range's holder may want to add it.
            let state = self.table.state();
            if self.is_fenced(&state, table, key) {
                self.wait(state, Target::Ranges(table, Key::from_slice(key)))?;
                continue;
            }
            drop(state);
            let grant = self.record(key, self.acquire(key, LockMode::Exclusive)?, true);
            if self.table.state().range_holders(self.owner, table, key).is_empty() {
                return Ok(grant);
            }
            self.release(key, grant);
        }
    }

    /// Turns a claim on a key that proved to be taken into an ordinary lock.
    pub fn keep_as(&self, key: &[u8], claim: Grant, mode: LockMode) {
        if claim.is_new() {
            self.claims.remove(claim.place);
            self.locks.push(key);
        }
        if mode == LockMode::Shared && claim.gain != Gain::Nothing {
            self.change(|state| state.downgrade(key));
        }
    }

    /// Goes back to what the transaction held before the grant.
    pub fn release(&self, key: &[u8], grant: Grant) {
        match grant.gain {
            Gain::Nothing => {}
            Gain::Upgrade => self.change(|state| state.downgrade(key)),
            Gain::Lock => {
                self.change(|state| state.unlock(self.owner, key));
                self.held(grant.is_claim).remove(grant.place);
            }
        }
    }

    /// Returns another transaction's claim within `gap`. If there is none, locks `range` at once.
    pub fn pass_gap(
        &self,
        table: TableId,
        gap: Option<(&[u8], &[u8])>,
        range: Option<(&[u8], &[u8])>,
    ) -> Option<Key> {
        let mut state = self.table.state();
        let claim = gap.and_then(|(start, end)| state.foreign_claim(self.owner, start, end));
        if let (None, Some((start, end))) = (&claim, range) {
            state.join(self.owner, table).insert(start, end);
        }
        claim
    }

    pub fn claim_mark(&self) -> usize {
        self.claims.0.borrow().len()
    }

    pub fn release_claims_since(&self, mark: usize) {
        let mut claims = self.claims.0.borrow_mut();
        let kept = mark.min(claims.len());
        let later = claims.split_off(kept);
        for key in later.iter().flatten() {
            self.change(|state| state.unlock(self.owner, key));
        }
    }

    /// Waits for the table's present members, and not for later ones.
    pub fn wait_for_members(&self, table: TableId) -> Result<()> {
        let state = self.table.state();
        let members = state.members(table);
        if members.is_empty() { Ok(()) } else { self.wait(state, Target::Members(table, members)) }
    }

    /// Whether another transaction's range stands in the way of a claim.
    fn is_fenced(&self, state: &State, table: TableId, key: &[u8]) -> bool {
        !state.range_holders(self.owner, table, key).is_empty()
            && !state.holds_exclusively(self.owner, key)
    }

    fn acquire(&self, key: &[u8], mode: LockMode) -> Result<Gain> {
        let mut state = self.table.state();
        if let Some(gain) = state.try_lock(self.owner, key, mode) {
            return Ok(gain);
        }
        let gain = state.enqueue(self.owner, key, mode);
        self.wait(state, Target::Lock(Key::from_slice(key)))?;
        Ok(gain)
    }

    fn record(&self, key: &[u8], gain: Gain, is_claim: bool) -> Grant {
        let place = if gain == Gain::Lock { self.held(is_claim).push(key) } else { 0 };
        Grant { gain, is_claim, place }
    }

    fn held(&self, is_claim: bool) -> &Held {
        if is_claim { &self.claims } else { &self.locks }
    }

    fn change(&self, change: impl FnOnce(&mut State)) {
        let mut state = self.table.state();
        change(&mut state);
        unlock_and_wake(state);
    }

    fn wait(&self, mut state: MutexGuard<'a, State>, target: Target) -> Result<()> {
        let started = clock::now();
        let weight = self.rows_written.get();
        state.start_wait(self.owner, Wait { target, weight, thread: thread::current() });
        let outcome = loop {
            if !state.is_waiting(self.owner) {
                break if state.take_victim(self.owner) { Err(errors::deadlock()) } else { Ok(()) };
            }
            let remaining = self.timeout.checked_sub(clock::since(started));
            match self
                .interrupt
                .check()
                .and_then(|()| remaining.ok_or_else(errors::lock_wait_timeout))
            {
                Ok(remaining) => {
                    unlock_and_wake(state);
                    clock::park(remaining.min(POLL_INTERVAL));
                    state = self.table.state();
                }
                Err(error) => {
                    state.cancel_wait(self.owner);
                    break Err(error);
                }
            }
        };
        unlock_and_wake(state);
        outcome
    }
}

impl Drop for Locker<'_> {
    fn drop(&mut self) {
        if self.joined.get_mut().is_empty() {
            return;
        }
        let mut state = self.table.state();
        let keys = self.locks.0.get_mut().iter().chain(self.claims.0.get_mut().iter()).flatten();
        for (count, key) in (1..).zip(keys) {
            state.unlock(self.owner, key);
            if count % RELEASES_AT_ONCE == 0 {
                MutexGuard::bump(&mut state);
            }
        }
        let tables = self.joined.get_mut().iter();
        let _freed_after_unlocking: SmallVec<[_; 2]> =
            tables.map(|&table| state.leave(self.owner, table)).collect();
        unlock_and_wake(state);
    }
}
