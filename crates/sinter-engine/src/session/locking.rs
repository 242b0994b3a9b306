//! LOCK TABLES, UNLOCK TABLES and FLUSH, and how schema changes respect them.

use foldhash::HashSet;
use sinter_sql::ast::{self, AlterAction, Ddl, Flush, TableName};
use sinter_types::Result;

use super::Session;
use crate::bind::Binder;
use crate::errors;
use crate::locks::{Claim, LockedTable, Mode, Resource, Term};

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

    /// No table, log or privilege is held back in a cache, so only the locks are left to do.
    pub(super) fn flush(&mut self, flush: &Flush) -> Result<()> {
        self.transaction.commit()?;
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
        ddl: &Ddl,
        change: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let Affected { database, tables, new_names } = self.affected_by(ddl)?;
        let timeout = self.state.settings().metadata_lock_timeout;
        let locks = &mut self.state.locks;
        for (database, name) in tables.iter().filter(|name| !new_names.contains(name)) {
            locks.permit(database, name, None, true)?;
        }
        let names = || tables.iter().chain(&new_names);
        let resources = names().map(|(database, name)| Resource::table(database, name));
        let claims = resources.chain(database).map(|it| it.claim(Mode::Write, Term::Statement));
        locks.acquire(&claims.chain([Claim::CHANGES]).collect::<Vec<_>>(), timeout)?;
        if !locks.has_tables() {
            return change(self);
        }
        let lock = |(database, name): &(String, String)| {
            let (database, name, alias) = (database.clone(), name.clone(), name.clone());
            LockedTable { database, name, alias, writes: true }
        };
        let is_unlocked = |it: &&(String, String)| locks.permit(&it.0, &it.1, None, false).is_err();
        let added: Vec<_> = new_names.iter().filter(is_unlocked).collect();
        locks.lock_tables(added.iter().copied().map(lock).collect(), timeout)?;
        let result = change(self);
        let catalog = self.state.engine.store.catalog();
        for full @ (database, name) in names() {
            if catalog.table(database, name).is_none() || (result.is_err() && added.contains(&full))
            {
                self.state.locks.forget_table(database, name);
            }
        }
        result
    }

    fn affected_by(&self, ddl: &Ddl) -> Result<Affected> {
        let (mut tables, mut new_names, mut database) = (Vec::new(), Vec::new(), None);
        match ddl {
            Ddl::CreateDatabase { .. } => {}
            Ddl::AlterDatabase { name, .. } => {
                database = name.as_ref().or(self.state.database.as_ref())
            }
            Ddl::DropDatabase { name, .. } => database = Some(name),
            Ddl::CreateTable(creation) => tables.push(&creation.name),
            Ddl::AlterTable(alteration) => {
                tables.push(&alteration.table);
                new_names.extend(alteration.actions.iter().filter_map(|action| match action {
                    AlterAction::Rename(name) => Some(name),
                    _ => None,
                }));
            }
            Ddl::DropTables { tables: names, .. } | Ddl::DropViews { views: names, .. } => {
                tables.extend(names);
            }
            Ddl::RenameTables(renamings) => {
                (tables, new_names) = renamings.iter().map(|(from, to)| (from, to)).unzip();
            }
            Ddl::Truncate(name) => tables.push(name),
            Ddl::CreateView(creation) => tables.push(&creation.name),
        }
        if tables.is_empty() || matches!(ddl, Ddl::CreateView(_) | Ddl::DropViews { .. }) {
            self.state.locks.require_no_tables()?;
        }
        let full =
            |name: &TableName| Ok((self.state.database_of(name)?.to_owned(), name.name.clone()));
        Ok(Affected {
            database: database.map(|name| Resource::database(name)),
            tables: tables.into_iter().map(full).collect::<Result<_>>()?,
            new_names: new_names.into_iter().map(full).collect::<Result<_>>()?,
        })
    }
}

/// What a schema change touches. A table goes by its database and its name.
struct Affected {
    database: Option<Resource>,
    tables: Vec<(String, String)>,
    new_names: HashSet<(String, String)>,
}
