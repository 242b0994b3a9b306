//! GRANT and REVOKE.

use sinter_catalog::{Account, AccountName, Grants, Privileges};
use sinter_sql::ast;
use sinter_types::{Error, Result};

use super::draft::Draft;
use super::errors;
use crate::access::selection_of;
use crate::errors::unknown_table;
use crate::rights::{Scope, Selection};
use crate::system::{Listing, SYSTEM_TABLES};
use crate::system_table::Only;

impl Draft<'_> {
    pub fn grant(&mut self, grant: &ast::Grant) -> Result<()> {
        let selection = selection_of(grant, self.state)?;
        if let Scope::Table(database, table) = selection.scope
            && !selection.privileges.contains(Privileges::CREATE)
            && SYSTEM_TABLES.find(database, table).is_none()
        {
            let only = Only { database: Some(database.to_owned()), table: Some(table.to_owned()) };
            if Listing::new(self.state, &only).tables().is_empty() {
                return Err(unknown_table(database, table));
            }
        }
        let is_grantable = selection.privileges.contains(Privileges::GRANT_OPTION);
        for account in &grant.accounts {
            let mut account = self.find(account).ok_or_else(errors::grant_creates_no_user)?;
            let grants = &mut account.grants;
            if !selection.is_only_named() {
                update(grants, selection.scope, |held| held | selection.privileges);
            }
            for name in &selection.named {
                *grants.named.entry(name.to_string()).or_default() |= is_grantable;
            }
            self.put(account);
        }
        Ok(())
    }

    pub fn revoke(
        &mut self,
        grant: &ast::Grant,
        if_exists: bool,
        ignores_unknown: bool,
    ) -> Result<()> {
        let selection = selection_of(grant, self.state)?;
        let Selection { scope, privileges, .. } = selection;
        let is_all = grant.privileges.iter().any(|name| name == "ALL");
        for account in &grant.accounts {
            let unknown = |name: &AccountName| no_such_grant(name, scope);
            let Some(mut account) = self.revoked_from(account, ignores_unknown, unknown)? else {
                continue;
            };
            let grants = &mut account.grants;
            let held = update(grants, scope, |held| held - privileges);
            grants.named.retain(|name, _| !selection.named.contains(&name.as_str()));
            match scope {
                // As in MySQL, this reaches the narrower scopes too.
                Scope::Server if is_all => *grants = Grants::default(),
                Scope::Server if privileges.contains(Privileges::GRANT_OPTION) => {
                    grants.named.values_mut().for_each(|is_grantable| *is_grantable = false);
                }
                Scope::Server => {}
                _ if !held.is_empty() && (is_all || held.contains(privileges)) => {}
                _ if if_exists => self.state.context.warn(unknown(&account.name)),
                _ => return Err(unknown(&account.name)),
            }
            self.put(account);
        }
        Ok(())
    }

    pub fn revoke_all(&mut self, accounts: &[ast::Account], ignores_unknown: bool) -> Result<()> {
        for account in accounts {
            let found =
                self.revoked_from(account, ignores_unknown, |_| errors::cannot_revoke_all())?;
            if let Some(account) = found {
                self.put(Account { grants: Grants::default(), ..account });
            }
        }
        Ok(())
    }

    fn revoked_from(
        &self,
        account: &ast::Account,
        ignores_unknown: bool,
        unknown: impl FnOnce(&AccountName) -> Error,
    ) -> Result<Option<Account>> {
        let (found, name) = (self.find(account), self.rights.name_of(account));
        match found {
            Some(_) => {}
            None if ignores_unknown => self.state.context.warn(errors::missing(name.user)),
            None => return Err(unknown(&name)),
        }
        Ok(found)
    }
}

/// Changes the privileges in one scope. Returns what they were.
fn update(
    grants: &mut Grants,
    scope: Scope,
    change: impl FnOnce(Privileges) -> Privileges,
) -> Privileges {
    let entry = match scope {
        Scope::Server => &mut grants.global,
        Scope::Databases(pattern) => grants.databases.entry(pattern.to_owned()).or_default(),
        Scope::Table(database, table) => {
            let tables = grants.tables.entry(database.to_owned()).or_default();
            tables.entry(table.to_owned()).or_default()
        }
    };
    let held = *entry;
    *entry = change(held);
    grants.databases.retain(|_, privileges| !privileges.is_empty());
    grants.tables.retain(|_, tables| {
        tables.retain(|_, privileges| !privileges.is_empty());
        !tables.is_empty()
    });
    held
}

fn no_such_grant(AccountName { user, host }: &AccountName, scope: Scope) -> Error {
    match scope {
        Scope::Table(_, table) => errors::no_such_table_grant(user, host, table),
        _ => errors::no_such_grant(user, host),
    }
}
