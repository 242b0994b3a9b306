//! CREATE, ALTER, RENAME and DROP USER.

use sinter_catalog::{Account, AccountName};
use sinter_sql::ast::{self, AccountOptions, Credential, Secret, UserSpec};
use sinter_types::Result;
use sinter_types::errors::unsupported;
use sinter_types::limits::{MAX_HOST_CHARS, MAX_USER_CHARS};
use sinter_types::login::Plugin;

use super::draft::Draft;
use super::{errors, password};
use crate::rights::pattern;

impl Draft<'_> {
    pub fn create(
        &mut self,
        users: &[UserSpec],
        options: AccountOptions,
        if_not_exists: bool,
    ) -> Result<()> {
        let mut failed = Vec::new();
        for user in users {
            let name = self.new_name(&user.account)?;
            match self.find(&user.account) {
                Some(_) if if_not_exists => self.state.context.note(errors::exists(name)),
                Some(_) => failed.push(name),
                None => {
                    self.check_definer("CREATE USER", &name)?;
                    let id = self.edit.new_account_id();
                    self.configure(Account { id, name, ..Account::default() }, user, options)?;
                }
            }
        }
        report("CREATE USER", &failed)
    }

    pub fn alter(
        &mut self,
        users: &[UserSpec],
        options: AccountOptions,
        if_exists: bool,
    ) -> Result<()> {
        let mut failed = Vec::new();
        for user in users {
            if let Some(account) = self.existing(&user.account, if_exists, &mut failed) {
                self.configure(account, user, options)?;
            }
        }
        report("ALTER USER", &failed)
    }

    pub fn drop(&mut self, accounts: &[ast::Account], if_exists: bool) -> Result<()> {
        let mut failed = Vec::new();
        for account in accounts {
            if let Some(account) = self.existing(account, if_exists, &mut failed) {
                self.check_definer("DROP USER", &account.name)?;
                self.remove(&account);
            }
        }
        report("DROP USER", &failed)
    }

    pub fn rename(&mut self, renamings: &[(ast::Account, ast::Account)]) -> Result<()> {
        let mut failed = Vec::new();
        for (from, to) in renamings {
            let name = self.new_name(to)?;
            match (self.find(from), self.find(to)) {
                (Some(account), None) => {
                    self.check_definer("RENAME USER", &account.name)?;
                    self.check_definer("RENAME USER", &name)?;
                    self.remove(&account);
                    self.put(Account { name, ..account });
                }
                _ => failed.push(self.rights.name_of(from)),
            }
        }
        report("RENAME USER", &failed)
    }

    /// Gives the account what the statement says of it.
    pub fn configure(
        &mut self,
        mut account: Account,
        user: &UserSpec,
        options: AccountOptions,
    ) -> Result<()> {
        self.state.process.interrupt.check()?;
        if let Some(Secret(current)) = &user.current_password {
            self.check_current_password(&account, current)?;
        }
        if let Some(name) = &user.plugin {
            let plugin = Plugin::named(name.as_bytes());
            account.plugin = plugin.ok_or_else(|| errors::unknown_plugin(name))?;
        }
        account.password = match &user.credential {
            Some(Credential::Password(Secret(text))) => password::hash(account.plugin, text)?,
            Some(Credential::Hash(Secret(text))) => password::import(account.plugin, text)?,
            // MySQL would leave the account with an empty password that has expired.
            None if user.plugin.is_some() && account.password.is_some() => {
                return Err(unsupported("IDENTIFIED WITH and no new password"));
            }
            None => account.password,
        };
        account.requires_tls = options.require_tls.unwrap_or(account.requires_tls);
        account.is_locked = options.locked.unwrap_or(account.is_locked);
        self.put(account);
        Ok(())
    }

    fn check_current_password(&self, account: &Account, given: &[u8]) -> Result<()> {
        if account.id != self.rights.account.id {
            return Err(errors::current_password_of_other());
        }
        let is_right = match &account.password {
            Some(hash) => password::is_hash_of(Some(hash), given),
            None => given.is_empty(),
        };
        if is_right { Ok(()) } else { Err(errors::wrong_current_password()) }
    }

    fn existing(
        &self,
        account: &ast::Account,
        if_exists: bool,
        failed: &mut Vec<AccountName>,
    ) -> Option<Account> {
        let found = self.find(account);
        match (&found, self.rights.name_of(account)) {
            (Some(_), _) => {}
            (None, name) if if_exists => self.state.context.note(errors::missing(name)),
            (None, name) => failed.push(name),
        }
        found
    }

    fn new_name(&self, account: &ast::Account) -> Result<AccountName> {
        let name = self.rights.name_of(account);
        let AccountName { user, host } = &name;
        for (text, part, limit) in [(user, "user", MAX_USER_CHARS), (host, "host", MAX_HOST_CHARS)]
        {
            if text.chars().count() > limit {
                return Err(errors::name_too_long(text, part, limit));
            }
        }
        if user.is_empty() {
            return Err(unsupported("anonymous accounts"));
        }
        if pattern::is_host_name(host) {
            self.state.context.warn(errors::host_never_matches(host));
        }
        Ok(name)
    }
}

fn report(operation: &str, failed: &[AccountName]) -> Result<()> {
    if failed.is_empty() {
        return Ok(());
    }
    let names: Vec<_> = failed.iter().map(AccountName::to_string).collect();
    Err(errors::operation_failed(operation, names.join(",")))
}
