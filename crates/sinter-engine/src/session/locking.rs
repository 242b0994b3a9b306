//! LOCK TABLES, UNLOCK TABLES and FLUSH, and how schema changes respect them.

use foldhash::HashSet;
use sinter_catalog::Catalog;
use sinter_sql::ast::{self, AlterAction, Ddl, Flush, FlushTarget, TableName};
use sinter_types::Result;

use super::Session;
use crate::bind::Binder;
use crate::claim::{Claim, Mode, Resource, Term};
use crate::locks::LockedTable;
use crate::{errors, replication};

impl Session<'_> {
    pub(super) fn lock_tables(&mut self, locks: &[ast::TableLock]) -> Result<()> {
        let mut aliases = HashSet::default();
        for lock in locks {
            let alias = lock.alias.as_ref().unwrap_or(&lock.table.name);
            if !aliases.insert((self.state.database_of(&lock.table)?, alias)) {
                return Err(errors::duplicate_alias(alias));
            }
        }
        self.transaction.commit()?;
        self.state.locks.unlock_tables();
        let tables = self.tables_behind(locks)?;
        let timeout = self.state.settings().metadata_lock_timeout;
        self.state.locks.lock_tables(tables, timeout)?;
        // The session that was waited for may have dropped one of them.
        self.tables_behind(locks).map(drop).inspect_err(|_| self.state.locks.unlock_tables())
    }

    fn tables_behind(&self, locks: &[ast::TableLock]) -> Result<Vec<LockedTable>> {
        let catalog = self.state.engine.store.catalog();
        let mut tables = Vec::new();
        for lock in locks {
            tables.extend(Binder::new(&self.state, &catalog, &[]).locked_tables(lock)?);
        }
        Ok(tables)
    }

    pub(super) fn unlock_tables(&mut self) -> Result<()> {
        if self.state.locks.has_tables() {
            self.transaction.commit()?;
        }
        self.state.locks.unlock_tables();
        self.state.locks.release_global_read_lock();
        Ok(())
    }

    /// No table, log or privilege is held back in a cache, so only rotation and locks are left to do.
    pub(super) fn flush(&mut self, flush: &Flush) -> Result<()> {
        self.transaction.commit()?;
        if matches!(flush, Flush::Targets(targets) if targets.contains(&FlushTarget::BinaryLogs)) {
            return replication::rotate(&*self.state.engine.store);
        }
        let Flush::Tables { tables, read_lock: true } = flush else { return Ok(()) };
        self.state.locks.require_no_tables()?;
        if tables.is_empty() {
            let timeout = self.state.settings().metadata_lock_timeout;
            return self.state.locks.take_global_read_lock(timeout);
        }
        let lock =
            |table: &TableName| ast::TableLock { table: table.clone(), alias: None, write: false };
        self.lock_tables(&tables.iter().map(lock).collect::<Vec<_>>())
    }

    /// Runs a schema change once no other session's lock is in its way. The session's own locks
    /// follow the tables that it renames or drops.
    pub(super) fn respecting_locks<T>(
        &mut self,
        Affected { tables, new_names }: Affected,
        change: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let timeout = self.state.settings().metadata_lock_timeout;
        let locks = &mut self.state.locks;
        for (database, name) in tables.iter().filter(|name| !new_names.contains(name)) {
            locks.permit(database, name, None, true)?;
        }
        let names = || tables.iter().chain(&new_names);
        let resources = names().map(|(database, name)| Resource::table(database, name));
        let claims = resources.map(|it| it.claim(Mode::Write, Term::Statement));
        locks.acquire(&claims.chain([Claim::CHANGES]).collect::<Vec<_>>(), timeout)?;
        if !locks.has_tables() {
            return change(self);
        }
        let lock = |(database, name): &(String, String)| LockedTable {
            resource: Resource::table(database, name),
            alias: Some(name.clone()),
            writes: true,
        };
        let is_unlocked = |it: &&(String, String)| locks.permit(&it.0, &it.1, None, false).is_err();
        let added: Vec<_> = new_names.iter().filter(is_unlocked).collect();
        locks.lock_tables(added.iter().copied().map(lock).collect(), timeout)?;
        let result = change(self);
        let catalog = self.state.engine.store.catalog();
        for full @ (database, name) in names() {
            let is_gone =
                catalog.table(database, name).is_none() && catalog.view(database, name).is_none();
            if is_gone || (result.is_err() && added.contains(&full)) {
                self.state.locks.forget_table(database, name);
            }
        }
        result
    }

    /// `None` if the change concerns temporary tables alone.
    pub(super) fn affected_by(&self, ddl: &Ddl) -> Result<Option<Affected>> {
        let (state, catalog) = (&self.state, self.state.engine.store.catalog());
        let is_shared = |name: &&TableName| !state.is_temporary(&catalog, name);
        let (mut tables, mut new_names) = (Vec::new(), Vec::new());
        match ddl {
            _ if ddl.is_temporary() => {}
            Ddl::CreateDatabase { .. } | Ddl::AlterDatabase { .. } | Ddl::DropDatabase { .. } => {
                state.locks.require_no_tables()?;
                return Ok(Some(Affected::inside(ddl, &catalog)));
            }
            Ddl::CreateTable(creation) => tables.push(&creation.name),
            Ddl::AlterTable(alteration) => {
                tables.extend(Some(&alteration.table).filter(is_shared));
                new_names.extend(alteration.actions.iter().filter_map(|action| match action {
                    AlterAction::Rename(name) => Some(name),
                    _ => None,
                }));
            }
            Ddl::DropTables { tables: names, .. } => tables.extend(names.iter().filter(is_shared)),
            Ddl::RenameTables(renamings) => {
                (tables, new_names) = renamings.iter().map(|(from, to)| (from, to)).unzip();
            }
            Ddl::Truncate(name) => tables.extend(Some(name).filter(is_shared)),
            Ddl::CreateView(creation) => tables.push(&creation.name),
            Ddl::AlterSequence(alteration) => tables.push(&alteration.name),
            Ddl::DropViews { views: names, .. } | Ddl::DropSequences { sequences: names, .. } => {
                tables.extend(names)
            }
        }
        if matches!(ddl, Ddl::CreateView(_) | Ddl::DropViews { .. }) {
            state.locks.require_no_tables()?;
        }
        let full = |name: &TableName| Ok((state.database_of(name)?.to_owned(), name.name.clone()));
        let tables: Vec<_> = tables.into_iter().map(full).collect::<Result<_>>()?;
        let new_names = new_names.into_iter().map(full).collect::<Result<_>>()?;
        Ok((!tables.is_empty()).then_some(Affected { tables, new_names }))
    }
}

/// What a schema change touches. A table goes by its database and its name.
pub(super) struct Affected {
    tables: Vec<(String, String)>,
    new_names: HashSet<(String, String)>,
}

impl Affected {
    /// Of the changes to a database, only dropping it touches what it holds.
    fn inside(ddl: &Ddl, catalog: &Catalog) -> Self {
        let mut tables = Vec::new();
        if let Ddl::DropDatabase { name: database, .. } = ddl {
            let views = catalog.views(database).map(|view| &view.name);
            let names = catalog.tables(database).map(|table| &table.name).chain(views);
            tables.extend(names.map(|name| (database.clone(), name.clone())));
        }
        Self { tables, new_names: HashSet::default() }
    }
}
