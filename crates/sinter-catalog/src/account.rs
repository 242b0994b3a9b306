//! Accounts, and what they have been granted.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use sinter_types::login::Plugin;

/// Never reused, so a session gains nothing from a later account of the same name. 0 is nobody's.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct AccountId(pub u64);

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct AccountName {
    pub user: String,
    /// A pattern for the client's address, in lower case.
    pub host: String,
}

impl fmt::Display for AccountName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "'{}'@'{}'", self.user, self.host)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Account {
    pub id: AccountId,
    pub name: AccountName,
    pub plugin: Plugin,
    pub password: Option<PasswordHash>,
    pub requires_tls: bool,
    pub is_locked: bool,
    pub grants: Grants,
}

/// In the form that MySQL keeps for the account's plugin.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct PasswordHash(pub String);

impl fmt::Debug for PasswordHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("<secret>")
    }
}

/// Grants go by name, so they outlive what they are on. No entry is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grants {
    pub global: Privileges,
    /// What MySQL calls dynamic privileges, each with whether it may be passed on.
    pub named: BTreeMap<String, bool>,
    /// By a pattern for the database's name.
    pub databases: BTreeMap<String, Privileges>,
    /// By database, then table.
    pub tables: BTreeMap<String, BTreeMap<String, Privileges>>,
}

/// A set of what MySQL calls static privileges.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Privileges(u32);

bitflags::bitflags! {
    // Named as in SQL, and in the order that MySQL lists them.
    impl Privileges: u32 {
        const SELECT = 1;
        const INSERT = 1 << 1;
        const UPDATE = 1 << 2;
        const DELETE = 1 << 3;
        const CREATE = 1 << 4;
        const DROP = 1 << 5;
        const RELOAD = 1 << 6;
        const SHUTDOWN = 1 << 7;
        const PROCESS = 1 << 8;
        const FILE = 1 << 9;
        const GRANT_OPTION = 1 << 10;
        const REFERENCES = 1 << 11;
        const INDEX = 1 << 12;
        const ALTER = 1 << 13;
        const SHOW_DATABASES = 1 << 14;
        const SUPER = 1 << 15;
        const CREATE_TEMPORARY_TABLES = 1 << 16;
        const LOCK_TABLES = 1 << 17;
        const EXECUTE = 1 << 18;
        const REPLICATION_SLAVE = 1 << 19;
        const REPLICATION_CLIENT = 1 << 20;
        const CREATE_VIEW = 1 << 21;
        const SHOW_VIEW = 1 << 22;
        const CREATE_ROUTINE = 1 << 23;
        const ALTER_ROUTINE = 1 << 24;
        const CREATE_USER = 1 << 25;
        const EVENT = 1 << 26;
        const TRIGGER = 1 << 27;
        const CREATE_TABLESPACE = 1 << 28;
        const CREATE_ROLE = 1 << 29;
        const DROP_ROLE = 1 << 30;
    }
}

impl Privileges {
    /// What ALL means on a table.
    pub const OF_TABLE: Self = Self::SELECT
        .union(Self::INSERT)
        .union(Self::UPDATE)
        .union(Self::DELETE)
        .union(Self::CREATE)
        .union(Self::DROP)
        .union(Self::REFERENCES)
        .union(Self::INDEX)
        .union(Self::ALTER)
        .union(Self::CREATE_VIEW)
        .union(Self::SHOW_VIEW)
        .union(Self::TRIGGER);

    /// What ALL means on a database.
    pub const OF_DATABASE: Self = Self::OF_TABLE
        .union(Self::CREATE_TEMPORARY_TABLES)
        .union(Self::LOCK_TABLES)
        .union(Self::EXECUTE)
        .union(Self::CREATE_ROUTINE)
        .union(Self::ALTER_ROUTINE)
        .union(Self::EVENT);

    /// What ALL means on `*.*`, beside the named privileges.
    pub const OF_SERVER: Self = Self::all().difference(Self::GRANT_OPTION);

    /// The privilege with this name, in upper case.
    pub fn named(name: &str) -> Option<Self> {
        Self::from_name(&name.replace(' ', "_")).filter(|_| !name.contains('_'))
    }

    pub fn names(self) -> impl Iterator<Item = String> {
        self.iter_names().map(|(name, _)| name.replace('_', " "))
    }
}
