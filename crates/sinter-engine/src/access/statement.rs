//! What each kind of statement needs.

use std::cell::RefCell;

use sinter_catalog::{Catalog, Need, Privileges, Subject};
use sinter_sql::ast::{
    self, AlterAction, Ddl, Duplicates, FeedAction, FeedSubject, Flush, FlushTarget, IndexKind,
    Maintenance, SetItem, ShowSubject, Statement, TableElement, TableName, TableSource,
    TransferStep, VariableScope, ViewMode,
};
use sinter_types::Result;

use super::Rights;
use super::history::SCHEMA_APPROVE;

use crate::session::State;
use crate::system::MYSQL;

const GLOBAL_VARIABLES: &str = "SUPER or SYSTEM_VARIABLES_ADMIN";
const SESSION_VARIABLES: &str = "SUPER, SYSTEM_VARIABLES_ADMIN or SESSION_VARIABLES_ADMIN";

/// Variables whose value in one session affects what others get.
const RESTRICTED_VARIABLES: [&str; 5] =
    ["binlog_format", "binlog_row_image", "gtid_next", "pseudo_thread_id", "sql_log_bin"];

/// Fails unless the session's account may run the statement.
#[deny(clippy::wildcard_enum_match_arm)]
pub fn authorize(statement: &Statement, state: &State) -> Result<()> {
    let check =
        |ask: &dyn Fn(&Guard) -> Result<()>| ask(&Guard::new(state, &state.engine.store.catalog()));
    match statement {
        // The binder checks these, and the expressions in all the others.
        Statement::Query(_)
        | Statement::SelectInto { .. }
        | Statement::Do(_)
        | Statement::Insert(_)
        | Statement::Update(_)
        | Statement::Delete(_) => Ok(()),
        Statement::Explain { statement, .. } => authorize(statement, state),
        // The prepared statement comes here each time that it runs.
        Statement::Prepare { .. } | Statement::Execute { .. } | Statement::Deallocate(_) => Ok(()),
        // The protocol has commands for these too, so the session asks where both ways meet.
        Statement::Use(_) | Statement::Kill { .. } => Ok(()),
        // The session asks `needs_of` and `Rights::require_to_control`, whose answers it records.
        Statement::Ddl(_) | Statement::ControlSchemaChange { .. } => Ok(()),
        // An import's table is in its argument, so the session asks `needs_of_import`.
        Statement::Transfer(
            TransferStep::ImportDescribe
            | TransferStep::ImportBegin
            | TransferStep::ImportRows
            | TransferStep::ImportCommit,
        ) => Ok(()),
        // A backup holds every row, and the hash of every password.
        Statement::Transfer(
            TransferStep::BackupBegin | TransferStep::BackupLog | TransferStep::BackupTable,
        ) => check(&|guard| {
            guard.rights.require_one_of("SUPER or BACKUP_ADMIN")?;
            guard.rights.require_one_of("SELECT")
        }),
        // These concern the session alone.
        Statement::Empty
        | Statement::Begin { .. }
        | Statement::Commit(_)
        | Statement::Rollback(_)
        | Statement::Savepoint(_)
        | Statement::RollbackToSavepoint(_)
        | Statement::ReleaseSavepoint(_)
        | Statement::UnlockTables
        | Statement::SetTransaction { scope: None | Some(VariableScope::Session), .. } => Ok(()),

        Statement::SetTransaction { scope: Some(VariableScope::Global), .. } => {
            check(&|guard| guard.rights.require_one_of(GLOBAL_VARIABLES))
        }
        Statement::Set(items) => items.iter().try_for_each(|item| match item {
            SetItem::SystemVariable { variable, .. } if is_restricted(variable) => {
                check(&|guard| guard.set(variable))
            }
            SetItem::SystemVariable { .. }
            | SetItem::UserVariable { .. }
            | SetItem::Names { .. }
            | SetItem::CharacterSet(_) => Ok(()),
        }),
        Statement::LoadData(load) => check(&|guard| guard.load(load)),
        Statement::Account(change) => check(&|guard| guard.account_change(change)),
        Statement::Show(show) => check(&|guard| guard.show(&show.subject)),
        Statement::LockTables(locks) => {
            check(&|guard| locks.iter().try_for_each(|lock| guard.lock(&lock.table)))
        }
        Statement::Flush(flush) => check(&|guard| guard.flush(flush)),
        Statement::PurgeBinaryLogs(_) => {
            check(&|guard| guard.rights.require_one_of("SUPER or BINLOG_ADMIN"))
        }
        Statement::Feed(feed) => check(&|guard| guard.feed(&feed.action)),
        Statement::Maintain { operation, tables, .. } => {
            check(&|guard| tables.iter().try_for_each(|table| guard.maintain(*operation, table)))
        }
    }
}

/// Fails unless the session's account may make the change. Returns what that takes.
pub fn needs_of(change: &Ddl, state: &State) -> Result<Vec<Need>> {
    let catalog = state.engine.store.catalog();
    let guard = Guard::new(state, &catalog);
    guard.schema_change(change)?;
    guard.new_defaults(change)?;
    Ok(guard.needs.take())
}

/// As [`needs_of`], for an import that takes `privileges` on the table.
pub fn needs_of_import(
    table: &Subject,
    privileges: Privileges,
    state: &State,
) -> Result<Vec<Need>> {
    let catalog = state.engine.store.catalog();
    let guard = Guard::new(state, &catalog);
    guard.require(privileges, table.clone()).map(|()| guard.needs.take())
}

fn is_restricted(variable: &ast::SystemVariable) -> bool {
    variable.scope == Some(VariableScope::Global)
        || RESTRICTED_VARIABLES.iter().any(|name| variable.name.eq_ignore_ascii_case(name))
}

/// The rights of a session, with what it takes to resolve the names in its statement.
pub(super) struct Guard<'a> {
    pub state: &'a State<'a>,
    pub catalog: &'a Catalog,
    pub rights: Rights<'a>,
    /// What it has asked for so far.
    needs: RefCell<Vec<Need>>,
}

#[deny(clippy::wildcard_enum_match_arm)]
impl<'a> Guard<'a> {
    fn new(state: &'a State, catalog: &'a Catalog) -> Self {
        Self { state, catalog, rights: state.identity.rights(catalog), needs: RefCell::default() }
    }

    pub(super) fn require(&self, privileges: Privileges, subject: Subject) -> Result<()> {
        self.meet(Need { subject, privileges, is_choice: false })
    }

    fn meet(&self, need: Need) -> Result<()> {
        self.rights.require(&need)?;
        self.needs.borrow_mut().push(need);
        Ok(())
    }

    fn subject(&self, table: &TableName) -> Result<Subject> {
        Ok(Subject::table(self.state.database_of(table)?, &table.name))
    }

    fn table(&self, wanted: Privileges, table: &TableName) -> Result<()> {
        self.require(wanted, self.subject(table)?)
    }

    fn set(&self, variable: &ast::SystemVariable) -> Result<()> {
        if variable.scope != Some(VariableScope::Global) {
            return self.rights.require_one_of(SESSION_VARIABLES);
        }
        self.rights.require_one_of(GLOBAL_VARIABLES)?;
        // A shorter retention purges, which takes approval too.
        let is = |name| variable.name.eq_ignore_ascii_case(name);
        if is("sinter_schema_approval")
            || (is("sinter_undo_retention") && self.catalog.policy().schema_approval)
        {
            self.rights.require_one_of(SCHEMA_APPROVE)?;
        }
        Ok(())
    }

    /// A session may do anything with its temporary tables.
    fn unless_temporary(
        &self,
        table: &TableName,
        check: impl FnOnce(&TableName) -> Result<()>,
    ) -> Result<()> {
        if self.state.is_temporary(self.catalog, table) { Ok(()) } else { check(table) }
    }

    fn tables(&self, wanted: Privileges, tables: &[TableName]) -> Result<()> {
        tables.iter().try_for_each(|table| self.table(wanted, table))
    }

    fn some_on_table(&self, choices: Privileges, command: &str, table: &TableName) -> Result<()> {
        let database = self.state.database_of(table)?;
        self.unless_temporary(table, |table| {
            self.rights.require_some_on_table(choices, command, database, &table.name)
        })
    }

    fn database_or_current<'n>(&'n self, name: &'n Option<String>) -> Result<&'n str> {
        name.as_deref().or(self.state.database.as_deref()).ok_or_else(crate::errors::no_database)
    }

    fn load(&self, load: &ast::LoadData) -> Result<()> {
        let mut wanted = Privileges::INSERT;
        wanted.set(Privileges::DELETE, load.duplicates == Duplicates::Replace);
        self.unless_temporary(&load.table, |table| self.table(wanted, table))
    }

    fn schema_change(&self, change: &Ddl) -> Result<()> {
        let database = |wanted, name| self.require(wanted, Subject::database(name));
        let drop_rows =
            |table| self.unless_temporary(table, |table| self.table(Privileges::DROP, table));
        match change {
            Ddl::CreateDatabase { name, .. } => database(Privileges::CREATE, name),
            Ddl::AlterDatabase { name, .. } => {
                database(Privileges::ALTER, self.database_or_current(name)?)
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

    fn show(&self, subject: &ShowSubject) -> Result<()> {
        let rights = self.rights;
        match subject {
            // Open to all, or filtered by the listing.
            ShowSubject::Databases
            | ShowSubject::OpenTables { .. }
            | ShowSubject::Variables(_)
            | ShowSubject::Status(_)
            | ShowSubject::Warnings { .. }
            | ShowSubject::WarningCount { .. }
            | ShowSubject::ProcessList { .. }
            | ShowSubject::CharacterSets
            | ShowSubject::Collations
            | ShowSubject::Engines
            | ShowSubject::Plugins
            | ShowSubject::Privileges
            | ShowSubject::SchemaChanges { .. }
            | ShowSubject::RoutineStatus => Ok(()),
            ShowSubject::Tables { database, .. }
            | ShowSubject::TableStatus { database }
            | ShowSubject::Triggers { database }
            | ShowSubject::Events { database } => {
                rights.require_use_of(self.database_or_current(database)?)
            }
            ShowSubject::CreateDatabase { name, .. } => rights.require_use_of(name),
            ShowSubject::Columns { table, .. } | ShowSubject::Indexes { table } => {
                self.some_on_table(Privileges::OF_TABLE, "SELECT", table)
            }
            ShowSubject::CreateTable(table) | ShowSubject::CreateSequence(table) => {
                self.some_on_table(Privileges::OF_TABLE, "SHOW", table)
            }
            ShowSubject::CreateView(view) => self.show_view(view),
            ShowSubject::CreateUser(account) | ShowSubject::Grants(account)
                if self.is_self(account) || rights.sees_accounts() =>
            {
                Ok(())
            }
            ShowSubject::CreateUser(_) => Err(rights.database_denied(MYSQL)),
            ShowSubject::Grants(_) => rights.require_on_table(Privileges::SELECT, MYSQL, "user"),
            ShowSubject::BinaryLogs | ShowSubject::BinaryLogStatus | ShowSubject::ReplicaStatus => {
                rights.require_one_of("SUPER, REPLICATION CLIENT")
            }
            ShowSubject::Feeds => {
                rights.require_one_of("SUPER, REPLICATION CLIENT or REPLICATION_SLAVE_ADMIN")
            }
            ShowSubject::BinlogEvents { .. } | ShowSubject::Replicas => {
                rights.require_one_of("REPLICATION SLAVE")
            }
        }
    }

    fn feed(&self, action: &FeedAction) -> Result<()> {
        self.rights.require_one_of("SUPER or REPLICATION_SLAVE_ADMIN")?;
        let FeedAction::Create { definition, .. } = action else { return Ok(()) };
        definition.subjects.iter().try_for_each(|subject| match subject {
            FeedSubject::Table(table) => self.table(Privileges::SELECT, table),
            FeedSubject::Database(name) => {
                self.rights.require_on_database(Privileges::SELECT, name)
            }
        })
    }

    fn show_view(&self, view: &TableName) -> Result<()> {
        self.table(Privileges::SELECT, view)?;
        self.table(Privileges::SHOW_VIEW, view)
    }

    fn lock(&self, table: &TableName) -> Result<()> {
        let database = self.state.database_of(table)?;
        self.unless_temporary(table, |table| {
            self.rights.require_on_database(Privileges::LOCK_TABLES, database)?;
            self.table(Privileges::SELECT, table)
        })
    }

    fn flush(&self, flush: &Flush) -> Result<()> {
        match flush {
            Flush::Tables { tables, read_lock } => {
                self.rights.require_one_of("RELOAD or FLUSH_TABLES")?;
                tables.iter().filter(|_| *read_lock).try_for_each(|table| self.lock(table))
            }
            Flush::Targets(targets) => targets.iter().try_for_each(|target| {
                self.rights.require_one_of(match target {
                    FlushTarget::BinaryLogs | FlushTarget::OtherLogs => "RELOAD",
                    FlushTarget::Privileges => "RELOAD or FLUSH_PRIVILEGES",
                    FlushTarget::Status => "RELOAD or FLUSH_STATUS",
                    FlushTarget::OptimizerCosts => "RELOAD or FLUSH_OPTIMIZER_COSTS",
                    FlushTarget::UserResources => "RELOAD or FLUSH_USER_RESOURCES",
                })
            }),
        }
    }

    fn maintain(&self, operation: Maintenance, table: &TableName) -> Result<()> {
        self.unless_temporary(table, |table| match operation {
            Maintenance::Check => self.some_on_table(Privileges::OF_TABLE, "SELECT", table),
            Maintenance::Checksum => self.table(Privileges::SELECT, table),
            Maintenance::Analyze | Maintenance::Optimize | Maintenance::Repair => {
                self.table(Privileges::SELECT | Privileges::INSERT, table)
            }
        })
    }
}
