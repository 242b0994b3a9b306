//! What each schema change needs.

use sinter_catalog::{Need, Privileges, Subject};
use sinter_sql::ast::{
    self, AlterAction, Ddl, IndexKind, TableElement, TableName, TableSource, ViewMode,
};
use sinter_types::Result;

use super::guard::Guard;
use crate::state::State;

/// Fails unless the session's account may make the change. Returns what that takes.
pub fn needs_of(change: &Ddl, state: &State) -> Result<Vec<Need>> {
    let catalog = state.engine.store.catalog();
    let guard = Guard::new(state, &catalog);
    guard.schema_change(change)?;
    guard.new_defaults(change)?;
    Ok(guard.into_needs())
}

/// As [`needs_of`], for an import that takes `privileges` on the table.
pub fn needs_of_import(
    table: &Subject,
    privileges: Privileges,
    state: &State,
) -> Result<Vec<Need>> {
    let catalog = state.engine.store.catalog();
    let guard = Guard::new(state, &catalog);
    guard.require(privileges, table.clone()).map(|()| guard.into_needs())
}

#[deny(clippy::wildcard_enum_match_arm)]
impl Guard<'_> {
    fn schema_change(&self, change: &Ddl) -> Result<()> {
        let database = |wanted, name| self.require(wanted, Subject::database(name));
        let drop_rows =
            |table| self.unless_temporary(table, |table| self.table(Privileges::DROP, table));
        match change {
            Ddl::CreateDatabase { name, .. } => database(Privileges::CREATE, name),
            Ddl::AlterDatabase { name, .. } => {
                database(Privileges::ALTER, self.state.database_or_current(name.as_deref())?)
            }
            Ddl::DropDatabase { name, .. } => database(Privileges::DROP, name),
            Ddl::CreateTable(creation) => self.create_table(creation),
            Ddl::AlterTable(ast::AlterTable { table, actions, .. })
                if self.state.is_temporary(self.catalog, table) =>
            {
                actions.iter().try_for_each(|action| self.alter_temporary_table(action, table))
            }
            Ddl::AlterTable(alteration) => self.alter_table(alteration),
            Ddl::DropTables { temporary: true, .. } => Ok(()),
            Ddl::DropTables { tables, .. } => tables.iter().try_for_each(drop_rows),
            Ddl::DropViews { views: names, .. } | Ddl::DropSequences { sequences: names, .. } => {
                self.tables(Privileges::DROP, names)
            }
            Ddl::AlterSequence(alteration) => self.table(Privileges::ALTER, &alteration.name),
            Ddl::RenameTables(renamings) => {
                renamings.iter().try_for_each(|(from, to)| self.rename(from, to))
            }
            Ddl::Truncate(table) => drop_rows(table),
            Ddl::CreateView(view) => self.create_view(view),
        }
    }

    fn create_table(&self, creation: &ast::CreateTable) -> Result<()> {
        let name = &creation.name;
        let database = self.state.database_of(name)?;
        if creation.temporary {
            self.rights.require_on_database(Privileges::CREATE_TEMPORARY_TABLES, database)?;
        } else {
            let mut wanted = Privileges::CREATE;
            wanted.set(Privileges::INSERT, creation.query().is_some());
            self.table(wanted, name)?;
        }
        match &creation.source {
            TableSource::Like(model) => {
                self.unless_temporary(model, |model| self.table(Privileges::SELECT, model))
            }
            TableSource::Definition { elements, .. } => {
                elements.iter().try_for_each(|element| match element {
                    TableElement::ForeignKey(key) => self.reference(key, database),
                    TableElement::Column(_) | TableElement::Index(_) | TableElement::Check(_) => {
                        Ok(())
                    }
                })
            }
        }
    }

    fn alter_table(&self, alteration: &ast::AlterTable) -> Result<()> {
        let ast::AlterTable { table, actions, .. } = alteration;
        // CREATE INDEX and DROP INDEX arrive in this form.
        let is_index_alone = match actions.as_slice() {
            [AlterAction::AddIndex(index)] => index.kind != IndexKind::Primary,
            other => matches!(other, [AlterAction::DropIndex(_)]),
        };
        if is_index_alone {
            let privileges = Privileges::INDEX | Privileges::ALTER;
            return self.meet(Need { subject: self.subject(table)?, privileges, is_choice: true });
        }
        let mut databases = vec![self.state.database_of(table)?];
        for action in actions {
            if let AlterAction::Rename(new_name) = action {
                self.rename(table, new_name)?;
                databases.push(self.state.database_of(new_name)?);
            }
        }
        self.table(Privileges::ALTER, table)?;
        databases.sort_unstable();
        databases.dedup();
        for action in actions {
            if let AlterAction::AddForeignKey(key) = action {
                databases.iter().try_for_each(|database| self.reference(key, database))?;
            }
        }
        Ok(())
    }

    /// Only the other names in the statement need a privilege.
    fn alter_temporary_table(&self, action: &AlterAction, table: &TableName) -> Result<()> {
        if let AlterAction::Rename(new_name) = action {
            let database = self.state.database_of(new_name)?;
            self.rights.require_on_database(Privileges::CREATE_TEMPORARY_TABLES, database)
        } else if let AlterAction::AddForeignKey(key) = action {
            self.reference(key, self.state.database_of(table)?)
        } else {
            Ok(())
        }
    }

    /// A parent without a database is in its child's.
    fn reference(&self, key: &ast::ForeignKey, child_database: &str) -> Result<()> {
        let database = key.parent.database.as_deref().unwrap_or(child_database);
        self.require(Privileges::REFERENCES, Subject::table(database, &key.parent.name))
    }

    fn rename(&self, from: &TableName, to: &TableName) -> Result<()> {
        self.table(Privileges::ALTER | Privileges::DROP, from)?;
        self.table(Privileges::CREATE | Privileges::INSERT, to)
    }

    fn create_view(&self, view: &ast::CreateView) -> Result<()> {
        self.table(Privileges::CREATE_VIEW, &view.name)?;
        if view.mode != ViewMode::Create {
            self.table(Privileges::DROP, &view.name)?;
        }
        let definer = self.rights.name_of(view.definer.as_ref().unwrap_or(&ast::Account::Current));
        self.rights.require_to_define_as(&definer, self.catalog)
    }
}
