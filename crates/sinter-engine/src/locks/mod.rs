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
//! [`LocalLocks`] decides between the sessions of one node, and a [`Claimant`] carries locks to the
//! others. [`SessionLocks`] adds MySQL's rules.

mod claimant;
pub mod errors;
mod local;
mod session;

use serde::{Deserialize, Serialize};

pub use self::claimant::{Claimant, Wish};
pub use self::local::LocalLocks;
pub use self::session::{LockedTable, SessionLocks, TransactionLocks};

/// A session, and how many of its transactions have ended.
pub type TransactionId = (u32, u64);

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Claim {
    pub resource: Resource,
    pub mode: Mode,
    pub term: Term,
}

/// Tables and views go by a hash of their name. Two that share one only wait for each other.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Resource {
    /// Used by every statement that changes something.
    Changes,
    /// Used by the commit of a transaction whose changes were earlier statements.
    Commits,

    Table(u64),
    /// A name given to GET_LOCK.
    Named(String),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Mode {
    Read,
    Write,
    Shared,
    Exclusive,
}

/// What a claim lasts for.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Term {
    Statement,
    Transaction,
    LockTables,
    GlobalReadLock,
    NamedLock,
}

impl Claim {
    pub const CHANGES: Self = Resource::Changes.claim(Mode::Write, Term::Statement);

    fn meets(&self, other: &Self) -> bool {
        self.resource == other.resource && self.mode.excludes(other.mode)
    }
}

impl Resource {
    /// The hash is FNV-1a, which nodes of different builds agree on.
    pub fn table(database: &str, name: &str) -> Self {
        let mix = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
        let bytes = database.bytes().chain([0]).chain(name.bytes());
        Self::Table(bytes.fold(0xcbf2_9ce4_8422_2325, mix))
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
