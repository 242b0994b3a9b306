//! What one account's grants add up to.

mod history;
mod privileges;

pub mod errors;
pub mod pattern;

use std::sync::Arc;

use sinter_catalog::{Account, AccountName, Catalog, Privileges};
use sinter_sql::ast;
use sinter_types::login::TlsDetails;
use sinter_types::{Error, Result};

pub use self::history::SCHEMA_APPROVE;
pub use self::privileges::{NAMED_PRIVILEGES, Scope, Selection};
use crate::process::Owner;
use crate::report::yes_or_no;
use crate::system_database::{self, INFORMATION_SCHEMA, MYSQL, PERFORMANCE_SCHEMA};

const MISSING_DEFINER: &str = "SUPER or ALLOW_NONEXISTENT_DEFINER";

/// Who a session has logged in as. The default is nobody.
#[derive(Clone, Default)]
pub struct Identity {
    /// The account's id and name, and no grants: all that is left if it is dropped.
    pub account: Account,
    client_host: String,
    pub tls: Option<TlsDetails>,
}

impl Identity {
    pub fn new(account: &Account, client_host: String, tls: Option<TlsDetails>) -> Self {
        let account = Account { id: account.id, name: account.name.clone(), ..Account::default() };
        Self { account, client_host, tls }
    }

    /// The value of `USER()`.
    pub fn client(&self) -> String {
        format!("{}@{}", self.account.name.user, self.client_host)
    }

    pub fn rights<'a>(&'a self, catalog: &'a Catalog) -> Rights<'a> {
        let account = catalog.account_by_id(self.account.id).map_or(&self.account, Arc::as_ref);
        Rights { account, client_host: &self.client_host }
    }
}

#[derive(Clone, Copy)]
pub struct Rights<'a> {
    pub account: &'a Account,
    /// Some errors name the client's host, and others the account's.
    client_host: &'a str,
}

impl<'a> Rights<'a> {
    pub fn of(account: &'a Account) -> Self {
        Self { account, client_host: &account.name.host }
    }

    /// The name that a statement means by `account`.
    pub fn name_of(self, account: &ast::Account) -> AccountName {
        match account {
            ast::Account::Current => self.account.name.clone(),
            ast::Account::Named { user, host } => {
                AccountName { user: user.clone(), host: host.clone() }
            }
        }
    }

    /// Whether the account has this privilege, static or named, on the whole server.
    pub fn holds(self, name: &str) -> bool {
        let grants = &self.account.grants;
        grants.named.contains_key(name)
            || Privileges::named(name).is_some_and(|wanted| grants.global.contains(wanted))
    }

    /// `choices` are worded as the error lists them: `A, B or C`.
    pub fn require_one_of(self, choices: &str) -> Result<()> {
        let mut names = choices.split(", ").flat_map(|part| part.split(" or "));
        require(names.any(|name| self.holds(name)), || errors::privilege_needed(choices))
    }

    pub fn on_database(self, database: &str) -> Privileges {
        let database = system_database::named(database).unwrap_or(database);
        let granted = self.on_databases(|own| pattern::matches(own, database));
        match database {
            INFORMATION_SCHEMA => Privileges::SELECT,
            PERFORMANCE_SCHEMA => granted | Privileges::SELECT,
            _ => granted,
        }
    }

    /// As in MySQL, only the most precise of the patterns that apply counts.
    fn on_databases(self, applies: impl Fn(&str) -> bool) -> Privileges {
        let grants = &self.account.grants;
        let applying = grants.databases.iter().filter(|(own, _)| applies(own));
        let closest = applying.max_by_key(|(own, _)| pattern::precision(own));
        grants.global | closest.map(|(_, granted)| *granted).unwrap_or_default()
    }

    pub fn on_table(self, database: &str, table: &str) -> Privileges {
        let own = self.account.grants.tables.get(database).and_then(|tables| tables.get(table));
        self.on_database(database) | own.copied().unwrap_or_default()
    }

    pub fn may_use_database(self, database: &str) -> bool {
        self.on_database(database).intersects(Privileges::OF_DATABASE)
            || self.account.grants.tables.contains_key(database)
    }

    pub fn sees_database(self, database: &str) -> bool {
        self.account.grants.global.contains(Privileges::SHOW_DATABASES)
            || self.may_use_database(database)
    }

    pub fn sees_table(self, database: &str, table: &str) -> bool {
        self.on_table(database, table).intersects(Privileges::OF_TABLE)
    }

    /// Whether it may know of other accounts and their grants.
    pub fn sees_accounts(self) -> bool {
        self.on_table(MYSQL, "user").contains(Privileges::SELECT)
    }

    /// A hash helps to guess a password, so it is shown only to those who could replace it.
    pub fn sees_hash_of(self, account: &Account) -> bool {
        self.holds("CREATE USER") && self.require_power_over(account).is_ok()
    }

    /// Whether it may make or leave a view without its definer, or give such a view one.
    pub fn allows_missing_definer(self) -> bool {
        self.require_one_of(MISSING_DEFINER).is_ok()
    }

    pub fn sees_sessions_of(self, user: &str) -> bool {
        user == self.account.name.user || self.account.grants.global.contains(Privileges::PROCESS)
    }

    pub fn require_use_of(self, database: &str) -> Result<()> {
        require(self.may_use_database(database), || self.database_denied(database))
    }

    pub fn require_on_database(self, wanted: Privileges, database: &str) -> Result<()> {
        require(self.on_database(database).contains(wanted), || self.database_denied(database))
    }

    pub fn require_on_table(self, wanted: Privileges, database: &str, table: &str) -> Result<()> {
        let missing = wanted - self.on_table(database, table);
        require(missing.is_empty(), || {
            let names = missing.names().collect::<Vec<_>>().join(", ");
            self.table_denied(&names.replace("GRANT OPTION", "GRANT"), database, table)
        })
    }

    /// Any one of `choices` will do. The error names `command`.
    pub fn require_some_on_table(
        self,
        choices: Privileges,
        command: &str,
        database: &str,
        table: &str,
    ) -> Result<()> {
        let is_granted = self.on_table(database, table).intersects(choices);
        require(is_granted, || self.table_denied(command, database, table))
    }

    /// For a statement that writes to the table and also reads this column of it.
    pub fn require_column(self, database: &str, table: &str, column: &str) -> Result<()> {
        require(self.on_table(database, table).contains(Privileges::SELECT), || {
            errors::column_denied(&self.account.name.user, self.client_host, column, table)
        })
    }

    /// To grant or revoke a privilege takes that privilege, and GRANT OPTION.
    pub fn require_to_pass_on(self, selection: &Selection) -> Result<()> {
        let Account { name, password, grants, .. } = self.account;
        let wanted = selection.privileges | Privileges::GRANT_OPTION;
        match selection.scope {
            Scope::Table(database, table) => self.require_on_table(wanted, database, table),
            Scope::Databases(other) => {
                let granted = self.on_databases(|own| pattern::covers(own, other));
                let is_fixed = system_database::named(other) == Some(INFORMATION_SCHEMA);
                require(granted.contains(wanted) && !is_fixed, || self.database_denied(other))
            }
            Scope::Server => {
                require(selection.is_only_named() || grants.global.contains(wanted), || {
                    errors::denied(&name.user, &name.host, yes_or_no(password.is_some()))
                })?;
                let is_grantable = |named: &&str| grants.named.get(*named) == Some(&true);
                require(selection.named.iter().all(is_grantable), || {
                    errors::privilege_needed("GRANT OPTION")
                })
            }
        }
    }

    /// Only an account with SYSTEM_USER may change, stand for or disconnect another that has it.
    pub fn require_power_over(self, account: &Account) -> Result<()> {
        match Rights::of(account).holds("SYSTEM_USER") {
            true => self.require_one_of("SYSTEM_USER"),
            false => Ok(()),
        }
    }

    /// To give a view this definer.
    pub fn require_to_define_as(self, definer: &AccountName, catalog: &Catalog) -> Result<()> {
        if *definer == self.account.name {
            return Ok(());
        }
        self.require_one_of("SUPER or SET_ANY_DEFINER")?;
        match catalog.account(definer) {
            Some(account) => self.require_power_over(account),
            None => self.require_one_of(MISSING_DEFINER),
        }
    }

    pub fn require_to_kill(self, session: u32, owner: &Owner, catalog: &Catalog) -> Result<()> {
        let is_allowed = (owner.user == self.account.name.user
            || self.require_one_of("SUPER or CONNECTION_ADMIN").is_ok())
            && (catalog.account_by_id(owner.account))
                .is_none_or(|owner| self.require_power_over(owner).is_ok());
        require(is_allowed, || errors::not_own_thread(session))
    }

    pub fn database_denied(self, database: &str) -> Error {
        errors::database_denied(
            &self.account.name,
            system_database::named(database).unwrap_or(database),
        )
    }

    fn table_denied(self, command: &str, database: &str, table: &str) -> Error {
        match system_database::named(database) {
            Some(INFORMATION_SCHEMA) => self.database_denied(database),
            _ => errors::table_denied(command, &self.account.name.user, self.client_host, table),
        }
    }
}

fn require(is_allowed: bool, refusal: impl FnOnce() -> Error) -> Result<()> {
    if is_allowed { Ok(()) } else { Err(refusal()) }
}
