//! Sessions for the program that has opened the store itself.

use std::net::Ipv4Addr;
use std::sync::Arc;

use sinter_catalog::Table;
use sinter_types::Result;

use super::Session;
use crate::rights::Identity;
use crate::rights::pattern::LOCALHOST;
use crate::{Engine, accounts, errors};

impl Engine {
    /// A session with every privilege, whatever has become of the accounts. It goes by root's name.
    pub fn connect_as_owner(&self) -> Result<Session<'_>> {
        let mut session = self.connect((Ipv4Addr::LOCALHOST, 0).into(), None)?;
        let catalog = self.store.catalog();
        let root = catalog.accounts_of(accounts::ROOT).next();
        let account = accounts::root(root.map_or(LOCALHOST, |root| &root.name.host));
        // The catalog has no account with its id, so these are the grants that count.
        let mut identity = Identity::new(&account, LOCALHOST.to_owned(), None);
        identity.account = account;
        session.state.set_identity(identity);
        session.state.counts_matched_rows = true;
        Ok(session)
    }
}

impl Session<'_> {
    /// The definition of a table of the current database. It asks for no privilege.
    pub fn table(&self, name: &str) -> Result<Arc<Table>> {
        let catalog = self.state.engine.store.catalog();
        let database = self.state.database_or_current(None)?;
        let temporary = self.state.temporary_table(&catalog, database, name);
        let table = temporary.or(catalog.table(database, name)).cloned();
        table.ok_or_else(|| errors::unknown_table(database, name))
    }
}
