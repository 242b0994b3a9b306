//! The tables that a statement uses, as the locks of `crate::locks` need to know them.

use foldhash::HashSet;
use sinter_catalog::{ForeignKey, Table, TableId};
use sinter_sql::ast;
use sinter_types::Result;

use super::Binder;
use crate::claim::{Claim, Mode, Resource, Term};
use crate::locks::LockedTable;

/// The table that a name stood for.
pub struct NamedTable {
    pub name: Resource,
    pub id: TableId,
    /// The statement writes or locks its rows.
    pub is_locked: bool,
}

impl Binder<'_> {
    pub(super) fn claim(&mut self, table: &Table, alias: &str, writes: bool) -> Result<()> {
        if table.is_private() {
            return Ok(());
        }
        let name = Resource::table(&table.database, &table.name);
        self.findings.tables.push(NamedTable { name, id: table.id, is_locked: writes });
        self.claim_name(&table.database, &table.name, alias, writes)
    }

    pub(super) fn claim_name(
        &mut self,
        database: &str,
        name: &str,
        alias: &str,
        writes: bool,
    ) -> Result<()> {
        // A lock on a view covers all that is behind it.
        if self.views.is_empty() {
            self.session.locks.permit(database, name, Some(alias), writes)?;
        }
        let resource = Resource::table(database, name);
        self.findings.claims.push(resource.claim(Mode::of_use(writes), Term::Transaction));
        self.findings.claims.extend(writes.then_some(Claim::CHANGES));
        Ok(())
    }

    /// A change to the table's rows may change those of its children, and of theirs.
    pub(super) fn claim_cascades(&mut self, table: &Table) {
        let (mut next, mut pending, mut seen) = (Some(table.id), Vec::new(), HashSet::default());
        while let Some(parent) = next {
            let cascades = |key: &ForeignKey| {
                key.columns_in(parent).is_some()
                    && (key.on_delete.changes_children() || key.on_update.changes_children())
            };
            for child in self.catalog.children(parent) {
                if child.foreign_keys.iter().any(cascades) && seen.insert(child.id) {
                    let resource = Resource::table(&child.database, &child.name);
                    self.findings.claims.push(resource.claim(Mode::Write, Term::Transaction));
                    pending.push(child.id);
                }
            }
            next = pending.pop();
        }
    }

    /// What one item of LOCK TABLES locks.
    pub fn locked_tables(mut self, lock: &ast::TableLock) -> Result<Vec<LockedTable>> {
        let ast::TableLock { table: name, alias, write: writes } = lock.clone();
        self.is_locking = true;
        match self.find_view(&name)? {
            // A broken view can be locked, with as many of its tables as are found.
            Some(view) => drop(self.view_columns(&view)),
            None if self.table(&name)?.is_private() => return Ok(Vec::new()),
            None => {}
        }
        let resource = Resource::table(self.session.database_of(&name)?, &name.name);
        let named = LockedTable { resource, alias: alias.or(Some(name.name)), writes };
        let behind = self.findings.claims.into_iter().filter(|claim| claim.mode == Mode::Read);
        let behind =
            behind.map(|claim| LockedTable { resource: claim.resource, alias: None, writes });
        Ok(behind.chain([named]).collect())
    }
}
