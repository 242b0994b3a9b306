//! The accounts as a statement has left them so far.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use sinter_catalog::{Account, AccountName, Catalog, CatalogEdit};
use sinter_sql::ast;
use sinter_types::Result;

use super::errors;
use crate::rights::Rights;
use crate::state::State;

pub struct Draft<'a> {
    pub state: &'a State<'a>,
    pub rights: Rights<'a>,
    pub edit: CatalogEdit,
    catalog: &'a Catalog,
    /// `None` where an account has gone from the name.
    changed: BTreeMap<AccountName, Option<Account>>,
    definers: OnceCell<BTreeSet<&'a AccountName>>,
}

impl<'a> Draft<'a> {
    pub fn new(state: &'a State, catalog: &'a Catalog) -> Self {
        let rights = state.identity.rights(catalog);
        Self {
            state,
            rights,
            edit: catalog.edit(),
            catalog,
            changed: BTreeMap::new(),
            definers: OnceCell::new(),
        }
    }

    /// A copy, to change and to [`put`](Self::put) back.
    pub fn find(&self, account: &ast::Account) -> Option<Account> {
        let name = self.rights.name_of(account);
        match self.changed.get(&name) {
            Some(changed) => changed.clone(),
            None => self.catalog.account(&name).map(|stored| Account::clone(stored)),
        }
    }

    pub fn put(&mut self, account: Account) {
        self.changed.insert(account.name.clone(), Some(account));
    }

    pub fn remove(&mut self, account: &Account) {
        self.edit.drop_account(account.id);
        self.changed.insert(account.name.clone(), None);
    }

    /// An account that leaves a definer's name breaks its views, and one that takes it gains them.
    pub fn check_definer(&self, operation: &str, name: &AccountName) -> Result<()> {
        let definers = self.definers.get_or_init(|| {
            let views =
                self.catalog.databases().flat_map(|database| self.catalog.views(&database.name));
            views.map(|view| &view.definer).collect()
        });
        if definers.contains(name) {
            if !self.rights.allows_missing_definer() {
                return Err(errors::definer_needed(operation, name));
            }
            self.state.context.warn(errors::is_definer(name));
        }
        Ok(())
    }

    pub fn publish(mut self) -> Result<()> {
        let engine = self.state.engine;
        for account in self.changed.into_values().flatten() {
            if engine.accounts.is_exposed && account.password.is_none() {
                let reason = "every account needs one while the server listens beyond loopback";
                return Err(errors::password_refused(reason));
            }
            self.edit.put_account(account);
        }
        engine.store.change_catalog(self.edit, Vec::new())?;
        let catalog = engine.store.catalog();
        engine.accounts.verifiers.lock().retain(|id, (hash, _)| {
            catalog
                .account_by_id(*id)
                .is_some_and(|account| account.password.as_ref() == Some(hash))
        });
        Ok(())
    }
}
