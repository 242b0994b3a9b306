//! Accounts: logging in, and the statements that change and show them. `access` enforces grants.
//!
//! Accounts are part of the catalog. A statement changes all the accounts that it names in one
//! catalog version, or none. Its text is not logged, and followers learn nothing of it.

mod draft;
mod errors;
mod failures;
mod grants;
mod login;
mod password;
pub mod show;
mod users;

use std::collections::HashMap;
use std::hash::RandomState;
use std::time::Duration;

use parking_lot::Mutex;
use sinter_catalog::{Account, AccountId, AccountName, Catalog, Grants, PasswordHash, Privileges};
use sinter_sql::ast::{AccountOptions, AccountStatement, Statement};
use sinter_store::Store;
use sinter_types::login::Plugin;
use sinter_types::{Error, Interrupt, Result};

use self::draft::Draft;
use self::failures::Failures;
use self::password::Verifier;
use crate::access;
use crate::claim::Claim;
use crate::ddl::{self, Coordinator};
use crate::rights::NAMED_PRIVILEGES;
use crate::rights::pattern::LOCALHOST;
use crate::state::State;

pub const ROOT: &str = "root";
/// A statement holds it from its check until it has published.
const TURN: &str = "accounts";

/// How a server is set up for its accounts.
#[derive(Clone, Copy, Default)]
pub struct Security<'a> {
    /// For the root account of a new store. Empty for none.
    pub root_password: &'a str,
    /// Other hosts can connect, so every account must have a password.
    pub is_exposed: bool,
}

/// Why an engine did not start.
#[derive(Debug)]
pub enum StartFailure {
    /// The server would be exposed, and the root account of its new store has no password.
    NoRootPassword,
    /// The server would be exposed, and this account has no password.
    NoPassword(String),
    Other(Error),
}

impl From<Error> for StartFailure {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

pub struct Accounts {
    is_exposed: bool,
    /// Of the passwords that clients have shown since the start. Each goes with the hash it fitted.
    verifiers: Mutex<HashMap<AccountId, (PasswordHash, Verifier)>>,
    /// Picks the plugin that an unknown user seems to have.
    decoys: RandomState,
    wrong_passwords: Failures,
    /// A client that hangs up when it is asked for the password has still learnt that its guess was wrong.
    wrong_scrambles: Failures,
}

impl Accounts {
    /// Gives a new store its root account.
    pub fn open(
        store: &dyn Store,
        coordinator: &Coordinator,
        security: Security,
    ) -> Result<Self, StartFailure> {
        let Security { root_password, is_exposed } = security;
        let take_turn =
            || coordinator.take_turn(store.peers(), TURN, Duration::MAX, &Interrupt::default());
        let _turn = (store.catalog().version() == 0).then(take_turn).transpose()?;
        let catalog = store.catalog();
        if catalog.version() == 0 {
            if is_exposed && root_password.is_empty() {
                return Err(StartFailure::NoRootPassword);
            }
            create_root(store, &catalog, root_password)?;
        } else if is_exposed
            && let Some(open) = catalog.accounts().find(|account| account.password.is_none())
        {
            return Err(StartFailure::NoPassword(open.name.to_string()));
        }
        let (verifiers, decoys, wrong_passwords, wrong_scrambles) = Default::default();
        Ok(Self { is_exposed, verifiers, decoys, wrong_passwords, wrong_scrambles })
    }
}

/// An account with every privilege, and as yet no id and no password.
pub fn root(host: &str) -> Account {
    let named = NAMED_PRIVILEGES.iter().map(|name| (name.to_string(), true)).collect();
    Account {
        name: AccountName { user: ROOT.to_owned(), host: host.to_owned() },
        grants: Grants { global: Privileges::all(), named, ..Grants::default() },
        ..Account::default()
    }
}

fn create_root(store: &dyn Store, catalog: &Catalog, password: &str) -> Result<()> {
    let password = password::hash(Plugin::default(), password.as_bytes())?;
    let host = if password.is_some() { "%" } else { LOCALHOST };
    let mut edit = catalog.edit();
    let id = edit.new_account_id();
    edit.put_account(Account { id, password, ..root(host) });
    store.change_catalog(edit, Vec::new()).map(drop)
}

/// Runs `change`, which is what `statement` holds.
pub fn execute(statement: &Statement, change: &AccountStatement, state: &State) -> Result<()> {
    state.locks.acquire(&[Claim::CHANGES], state.settings().metadata_lock_timeout)?;
    let _turn = ddl::take_turn(TURN, state)?;
    // The accounts may have changed while the statement waited for its turn.
    access::authorize(statement, state)?;
    let catalog = state.engine.store.catalog();
    let mut draft = Draft::new(state, &catalog);
    match change {
        AccountStatement::CreateUser { if_not_exists, users, options } => {
            draft.create(users, *options, *if_not_exists)
        }
        AccountStatement::AlterUser { if_exists, users, options } => {
            draft.alter(users, *options, *if_exists)
        }
        AccountStatement::SetPassword(user) => {
            let account = draft.find(&user.account).ok_or_else(errors::no_such_account)?;
            draft.configure(account, user, AccountOptions::default())
        }
        AccountStatement::DropUser { if_exists, accounts } => draft.drop(accounts, *if_exists),
        AccountStatement::RenameUser(renamings) => draft.rename(renamings),
        AccountStatement::Grant(grant) => draft.grant(grant),
        AccountStatement::Revoke { grant, if_exists, ignore_unknown_user } => {
            draft.revoke(grant, *if_exists, *ignore_unknown_user)
        }
        AccountStatement::RevokeAll { accounts, ignore_unknown_user } => {
            draft.revoke_all(accounts, *ignore_unknown_user)
        }
    }?;
    draft.publish()
}
