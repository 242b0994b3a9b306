//! Accounts and their privileges.

use std::fmt;

use super::TableName;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AccountStatement {
    CreateUser {
        if_not_exists: bool,
        users: Vec<UserSpec>,
        options: AccountOptions,
    },
    AlterUser {
        if_exists: bool,
        users: Vec<UserSpec>,
        options: AccountOptions,
    },
    SetPassword(UserSpec),
    DropUser {
        if_exists: bool,
        accounts: Vec<Account>,
    },
    RenameUser(Vec<(Account, Account)>),
    /// WITH GRANT OPTION arrives as one more privilege.
    Grant(Grant),
    Revoke {
        grant: Grant,
        if_exists: bool,
        ignore_unknown_user: bool,
    },
    /// `REVOKE ALL, GRANT OPTION FROM ..`
    RevokeAll {
        accounts: Vec<Account>,
        ignore_unknown_user: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Account {
    Current,
    /// The host is `%` unless one is written.
    Named {
        user: String,
        host: String,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UserSpec {
    pub account: Account,
    pub plugin: Option<String>,
    pub credential: Option<Credential>,
    /// `REPLACE 'current password'`
    pub current_password: Option<Secret>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Credential {
    Password(Secret),
    /// `IDENTIFIED WITH plugin AS 'hash'`
    Hash(Secret),
}

/// Bytes that debugging output leaves out.
#[derive(Clone, PartialEq, Eq)]
pub struct Secret(pub Vec<u8>);

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(crate::CONCEALED)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct AccountOptions {
    /// REQUIRE SSL or REQUIRE NONE.
    pub require_tls: Option<bool>,
    /// ACCOUNT LOCK or ACCOUNT UNLOCK.
    pub locked: Option<bool>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grant {
    /// In upper case, with one space between words: `ALL`, `SELECT`, `GRANT OPTION`, `BACKUP_ADMIN`.
    pub privileges: Vec<String>,
    pub level: GrantLevel,
    pub accounts: Vec<Account>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum GrantLevel {
    Global,
    /// No name means the current database.
    Database(Option<String>),
    Table(TableName),
}
