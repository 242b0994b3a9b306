//! Locks on names: LOCK TABLES, the global read lock and GET_LOCK. Row locks are the store's.
//!
//! A statement claims the **use** of each table that it reads or writes. Uses never exclude one
//! another, so they cost next to nothing. A **lock** excludes other sessions' uses and locks:
//!
//! | | Read | Write | Shared | Exclusive |
//! |---|---|---|---|---|
//! | **Shared** | | waits | | waits |
//! | **Exclusive** | waits | waits | waits | waits |
//!
//! [`LockService`] is all that sessions share. [`SessionLocks`] adds MySQL's rules to it.

pub mod errors;
mod local;
mod session;

use std::hash::BuildHasher;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use foldhash::quality::FixedState;
use sinter_types::{Interrupt, Result};

pub use self::local::LocalLocks;
pub use self::session::{LockedTable, SessionLocks, TransactionLocks};

/// Decides between the claims of all sessions.
pub trait LockService: Send + Sync {
    fn join(self: Arc<Self>, session: u32, interrupt: Interrupt) -> Rc<dyn Claimant>;
}

/// One session's standing with the service. Its claims end when it is dropped, so a service that
/// spans servers can keep them under one lease.
pub trait Claimant {
    /// Grants all the claims or none. Fails with `LOCK_WAIT_TIMEOUT`, with `DEADLOCK`, or with the
    /// interrupt. Returns whether any of them was not held before.
    fn acquire(&self, claims: &[Claim], timeout: Duration) -> Result<bool>;

    /// Ends the claims of a term: all of them, or `only` those on one resource.
    fn release(&self, term: Term, only: Option<&Resource>);

    /// The session that has an exclusive lock on the resource.
    fn holder(&self, resource: &Resource) -> Option<u32>;

    /// The open transactions that have used the resource.
    fn transactions_using(&self, resource: &Resource) -> Vec<TransactionId>;
}

/// A session, and how many of its transactions have ended.
pub type TransactionId = (u32, u64);

#[derive(Clone)]
pub struct Claim {
    pub resource: Resource,
    pub mode: Mode,
    pub term: Term,
}

/// Tables and views go by a hash of their name. Two that share one only wait for each other.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Resource {
    /// Used by every statement that changes something.
    Changes,
    /// Used by the commit of a transaction whose changes were earlier statements.
    Commits,

    Table(u64),
    /// A name given to GET_LOCK.
    Named(String),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mode {
    Read,
    Write,
    Shared,
    Exclusive,
}

/// What a claim lasts for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Term {
    Statement,
    Transaction,
    LockTables,
    GlobalReadLock,
    NamedLock,
}

impl Claim {
    pub const CHANGES: Self = Resource::Changes.claim(Mode::Write, Term::Statement);
}

impl Resource {
    pub fn table(database: &str, name: &str) -> Self {
        Self::Table(FixedState::default().hash_one((database, name)))
    }

    pub const fn claim(self, mode: Mode, term: Term) -> Claim {
        Claim { resource: self, mode, term }
    }
}

impl Mode {
    pub fn of_use(writes: bool) -> Self {
        if writes { Self::Write } else { Self::Read }
    }

    fn is_lock(self) -> bool {
        self >= Self::Shared
    }

    fn excludes(self, other: Self) -> bool {
        matches!(
            (self.min(other), self.max(other)),
            (_, Self::Exclusive) | (Self::Write, Self::Shared)
        )
    }
}

impl Term {
    const ALL: [Self; 5] = [
        Self::Statement,
        Self::Transaction,
        Self::LockTables,
        Self::GlobalReadLock,
        Self::NamedLock,
    ];
}
