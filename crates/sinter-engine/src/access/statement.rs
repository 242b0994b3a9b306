//! What each kind of statement needs.

use sinter_catalog::Privileges;
use sinter_sql::ast::{
    self, Duplicates, FeedAction, FeedSubject, Flush, FlushTarget, Maintenance, SetItem,
    ShowSubject, Statement, TableName, TransferStep, VariableScope,
};
use sinter_types::Result;

use super::guard::Guard;
use crate::rights::SCHEMA_APPROVE;
use crate::state::State;
use crate::system_database::MYSQL;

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
        // The session asks `needs_of` and `require_to_control`, whose answers it records.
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

fn is_restricted(variable: &ast::SystemVariable) -> bool {
    variable.scope == Some(VariableScope::Global)
        || RESTRICTED_VARIABLES.iter().any(|name| variable.name.eq_ignore_ascii_case(name))
}

#[deny(clippy::wildcard_enum_match_arm)]
impl Guard<'_> {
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

    fn load(&self, load: &ast::LoadData) -> Result<()> {
        let mut wanted = Privileges::INSERT;
        wanted.set(Privileges::DELETE, load.duplicates == Duplicates::Replace);
        self.unless_temporary(&load.table, |table| self.table(wanted, table))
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
                rights.require_use_of(self.state.database_or_current(database.as_deref())?)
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
