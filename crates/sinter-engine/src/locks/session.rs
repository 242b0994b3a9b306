//! The locks of one session, and what they forbid the session itself.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use foldhash::HashMap;
use sinter_expr::NamedLocks;
use sinter_store::errors::{DEADLOCK, LOCK_WAIT_TIMEOUT};
use sinter_types::Result;

use super::{Claimant, TransactionId, errors};
use crate::claim::{Claim, Mode, Resource, Term};

pub struct SessionLocks {
    claimant: Rc<Claimant>,
    /// While there are any, the session may use no other table.
    tables: HashMap<Resource, Vec<LockedTable>>,
    has_global_read_lock: bool,
    /// How many times each named lock was taken.
    named: RefCell<HashMap<String, u64>>,
}

pub struct LockedTable {
    pub resource: Resource,
    /// `None` for a table that is locked through a view.
    pub alias: Option<String>,
    pub writes: bool,
}

/// Ends a transaction's uses when it is dropped.
pub struct TransactionLocks {
    claimant: Rc<Claimant>,
    /// Set once the transaction has changed a table: how long its commit may wait.
    pub commit_timeout: Option<Duration>,
}

impl LockedTable {
    fn claims(&self) -> impl Iterator<Item = Claim> + use<> {
        let mode = if self.writes { Mode::Exclusive } else { Mode::Shared };
        let changes = self.writes.then_some((Resource::Changes, Mode::Write));
        let all = [(self.resource.clone(), mode)].into_iter().chain(changes);
        all.map(|(resource, mode)| resource.claim(mode, Term::LockTables))
    }
}

impl SessionLocks {
    pub fn new(claimant: Rc<Claimant>) -> Self {
        let (tables, named) = Default::default();
        Self { claimant, tables, has_global_read_lock: false, named }
    }

    pub fn for_transaction(&self) -> TransactionLocks {
        TransactionLocks { claimant: Rc::clone(&self.claimant), commit_timeout: None }
    }

    /// Returns whether any claim is new.
    pub fn acquire(&self, claims: &[Claim], timeout: Duration) -> Result<bool> {
        let changes = |claim: &Claim| claim.resource == Resource::Changes;
        if self.has_global_read_lock && claims.iter().any(changes) {
            return Err(errors::conflicting_read_lock());
        }
        Ok(!claims.is_empty() && self.claimant.acquire(claims, timeout)?)
    }

    pub fn transactions_using(&self, resource: &Resource) -> Result<Vec<TransactionId>> {
        self.claimant.transactions_using(resource)
    }

    pub fn end_statement(&self) {
        self.claimant.release(Term::Statement, None);
    }

    pub fn end_session(&self) {
        Term::ALL.into_iter().for_each(|term| self.claimant.release(term, None));
    }

    pub fn has_tables(&self) -> bool {
        !self.tables.is_empty()
    }

    pub fn require_no_tables(&self) -> Result<()> {
        if self.has_tables() { Err(errors::tables_are_locked()) } else { Ok(()) }
    }

    /// Refuses a use that LOCK TABLES has not provided for. Without an `alias`, any will do.
    pub fn permit(
        &self,
        database: &str,
        name: &str,
        alias: Option<&str>,
        writes: bool,
    ) -> Result<()> {
        if !self.has_tables() {
            return Ok(());
        }
        let locks = self.tables.get(&Resource::table(database, name)).into_iter().flatten();
        let locks = locks
            .filter(|lock| alias.zip(lock.alias.as_deref()).is_none_or(|(own, its)| own == its));
        match locks.map(|lock| lock.writes).max() {
            None => Err(errors::not_locked(alias.unwrap_or(name))),
            Some(false) if writes => Err(errors::locked_for_reading(alias.unwrap_or(name))),
            Some(_) => Ok(()),
        }
    }

    /// Adds to the locked tables.
    pub fn lock_tables(&mut self, tables: Vec<LockedTable>, timeout: Duration) -> Result<()> {
        let claims: Vec<_> = tables.iter().flat_map(LockedTable::claims).collect();
        self.acquire(&claims, timeout)?;
        for table in tables {
            self.tables.entry(table.resource.clone()).or_default().push(table);
        }
        Ok(())
    }

    /// Gives up the locks on a table that is gone.
    pub fn forget_table(&mut self, database: &str, name: &str) {
        let resource = Resource::table(database, name);
        self.tables.remove(&resource);
        self.claimant.release(Term::LockTables, self.has_tables().then_some(&resource));
    }

    pub fn unlock_tables(&mut self) {
        self.tables.clear();
        self.claimant.release(Term::LockTables, None);
    }

    /// Commits are stopped last: a running change may be waiting for one.
    pub fn take_global_read_lock(&mut self, timeout: Duration) -> Result<()> {
        for resource in [Resource::Changes, Resource::Commits] {
            let claims = [resource.claim(Mode::Shared, Term::GlobalReadLock)];
            self.claimant
                .acquire(&claims, timeout)
                .inspect_err(|_| self.release_global_read_lock())?;
        }
        self.has_global_read_lock = true;
        Ok(())
    }

    pub fn release_global_read_lock(&mut self) {
        self.has_global_read_lock = false;
        self.claimant.release(Term::GlobalReadLock, None);
    }
}

impl NamedLocks for SessionLocks {
    fn take(&self, name: &str, timeout: Duration) -> Result<bool> {
        let claim = Resource::Named(name.to_owned()).claim(Mode::Exclusive, Term::NamedLock);
        match self.claimant.acquire(&[claim], timeout) {
            Err(error) if error.code() == LOCK_WAIT_TIMEOUT => return Ok(false),
            Err(error) if error.code() == DEADLOCK => return Err(errors::named_lock_deadlock()),
            other => other?,
        };
        *self.named.borrow_mut().entry(name.to_owned()).or_default() += 1;
        Ok(true)
    }

    fn release(&self, name: &str) -> bool {
        let mut named = self.named.borrow_mut();
        let Some(count) = named.get_mut(name) else { return false };
        *count -= 1;
        if *count == 0 {
            named.remove(name);
            self.claimant.release(Term::NamedLock, Some(&Resource::Named(name.to_owned())));
        }
        true
    }

    fn release_all(&self) -> u64 {
        self.claimant.release(Term::NamedLock, None);
        self.named.take().into_values().sum()
    }

    fn holder(&self, name: &str) -> Result<Option<u32>> {
        self.claimant.holder(&Resource::Named(name.to_owned()))
    }
}

impl TransactionLocks {
    /// Waits while another session has the global read lock.
    pub fn admit_commit(&self) -> Result<()> {
        let Some(timeout) = self.commit_timeout else { return Ok(()) };
        let claim = Resource::Commits.claim(Mode::Write, Term::Statement);
        self.claimant.acquire(&[claim], timeout).map(drop)
    }
}

impl Drop for TransactionLocks {
    fn drop(&mut self) {
        self.claimant.release(Term::Transaction, None);
    }
}
