//! The tables that a statement uses, as the locks of `crate::locks` need to know them.

use sinter_catalog::Table;
use sinter_sql::ast;
use sinter_types::Result;

use super::Binder;
use crate::locks::{Claim, LockedTable, Mode, Resource, Term};

impl Binder<'_> {
    pub(super) fn claim(&mut self, table: &Table, alias: &str, writes: bool) -> Result<()> {
        self.session.locks.permit(&table.database, &table.name, Some(alias), writes)?;
        let resource = Resource::table(&table.database, &table.name);
        self.findings.claims.push(resource.claim(Mode::of_use(writes), Term::Transaction));
        self.findings.claims.extend(writes.then_some(Claim::CHANGES));
        Ok(())
    }

    /// What one item of LOCK TABLES locks.
    pub fn locked_tables(&mut self, lock: &ast::TableLock) -> Result<Vec<LockedTable>> {
        let table = self.table(&lock.table)?;
        let alias = lock.alias.as_ref().unwrap_or(&table.name).clone();
        let (database, name) = (table.database.clone(), table.name.clone());
        Ok(vec![LockedTable { database, name, alias, writes: lock.write }])
    }
}
