//! What a session can claim, and which claims exclude each other. `locks` grants them.

use serde::{Deserialize, Serialize};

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

    pub fn meets(&self, other: &Self) -> bool {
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

    pub fn is_lock(self) -> bool {
        self >= Self::Shared
    }

    pub fn excludes(self, other: Self) -> bool {
        matches!(
            (self.min(other), self.max(other)),
            (_, Self::Exclusive) | (Self::Write, Self::Shared)
        )
    }
}

impl Term {
    pub const ALL: [Self; 5] = [
        Self::Statement,
        Self::Transaction,
        Self::LockTables,
        Self::GlobalReadLock,
        Self::NamedLock,
    ];
}

/// The claims of one session, as other nodes learn of them.
#[derive(Clone, Serialize, Deserialize)]
pub struct Wish {
    pub session: u32,
    pub claims: Vec<Claim>,
}

impl Wish {
    pub fn meets(&self, claims: &[Claim]) -> bool {
        self.claims.iter().any(|own| claims.iter().any(|claim| own.meets(claim)))
    }
}
