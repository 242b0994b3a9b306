//! What the statements about accounts need.

use sinter_sql::ast::{self, AccountOptions, AccountStatement, Credential, UserSpec};
use sinter_types::Result;

use super::guard::Guard;
use super::selection_of;
use crate::system_database::MYSQL;

const CREATE_USER: &str = "CREATE USER";

impl Guard<'_> {
    #[deny(clippy::wildcard_enum_match_arm)]
    pub fn account_change(&self, statement: &AccountStatement) -> Result<()> {
        match statement {
            AccountStatement::CreateUser { .. } => self.rights.require_one_of(CREATE_USER),
            AccountStatement::AlterUser { users, options, .. } => match users.as_slice() {
                [user] if self.is_own_password(user) && *options == AccountOptions::default() => {
                    Ok(())
                }
                _ => users.iter().try_for_each(|user| self.manage(&user.account)),
            },
            AccountStatement::SetPassword(user) if self.is_own_password(user) => Ok(()),
            AccountStatement::SetPassword(user) if self.rights.holds(CREATE_USER) => {
                self.power_over(&user.account)
            }
            AccountStatement::SetPassword(_) => Err(self.rights.database_denied(MYSQL)),
            AccountStatement::DropUser { accounts, .. }
            | AccountStatement::RevokeAll { accounts, .. } => {
                accounts.iter().try_for_each(|account| self.manage(account))
            }
            AccountStatement::RenameUser(renamings) => {
                renamings.iter().try_for_each(|(from, _)| self.manage(from))
            }
            AccountStatement::Grant(grant) | AccountStatement::Revoke { grant, .. } => {
                self.rights.require_to_pass_on(&selection_of(grant, self.state)?)?;
                grant.accounts.iter().try_for_each(|account| self.power_over(account))
            }
        }
    }

    /// A session whose account was dropped is not a later account of the same name.
    pub fn is_self(&self, account: &ast::Account) -> bool {
        let named = self.catalog.account(&self.rights.name_of(account));
        named.is_some_and(|named| named.id == self.rights.account.id)
    }

    pub fn power_over(&self, account: &ast::Account) -> Result<()> {
        let named = self.catalog.account(&self.rights.name_of(account));
        named.map_or(Ok(()), |named| self.rights.require_power_over(named))
    }

    fn manage(&self, account: &ast::Account) -> Result<()> {
        self.rights.require_one_of(CREATE_USER)?;
        self.power_over(account)
    }

    /// Anybody may change their own password, and nothing else of their account.
    fn is_own_password(&self, user: &UserSpec) -> bool {
        self.is_self(&user.account)
            && user.plugin.is_none()
            && matches!(user.credential, Some(Credential::Password(_)))
    }
}
