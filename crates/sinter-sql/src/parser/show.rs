//! SHOW and DESCRIBE.

use sinter_types::Result;

use super::Parser;
use crate::ast::{Account, Show, ShowFilter, ShowSubject, Statement, TableName, VariableScope};
use crate::lexer::Kind;

impl Parser<'_> {
    /// What follows SHOW.
    pub(super) fn show(&mut self) -> Result<Statement> {
        let (subject, filter) = match self.filterable_subject()? {
            Some(subject) => (subject, self.show_filter()?),
            None if self.eat_phrase("SCHEMA CHANGES")? => {
                let filter = self.show_filter()?;
                (ShowSubject::SchemaChanges { limit: self.limit()? }, filter)
            }
            None => (self.plain_subject()?, None),
        };
        Ok(Statement::Show(Box::new(Show { subject, filter })))
    }

    /// What follows DESCRIBE, when that is a table.
    pub(super) fn describe(&mut self) -> Result<Statement> {
        let subject = ShowSubject::Columns { full: false, table: self.table_name()? };
        let has_pattern = self.at_name() || self.token.kind == Kind::String;
        let filter = has_pattern.then(|| self.name_or_string()).transpose()?.map(ShowFilter::Like);
        Ok(Statement::Show(Box::new(Show { subject, filter })))
    }

    fn show_filter(&mut self) -> Result<Option<ShowFilter>> {
        if self.eat("LIKE") {
            return Ok(Some(ShowFilter::Like(self.string()?)));
        }
        Ok(self.after("WHERE", Self::expr)?.map(ShowFilter::Where))
    }

    /// The subjects that LIKE or WHERE may follow.
    fn filterable_subject(&mut self) -> Result<Option<ShowSubject>> {
        self.refuse(&["EXTENDED"], "SHOW EXTENDED")?;
        let full = !self.at_pair("FULL", "PROCESSLIST") && self.eat("FULL");
        let scope = if full { None } else { self.eat_scope() };
        let session_by_default = scope.unwrap_or(VariableScope::Session);
        Ok(Some(if !full && self.eat("VARIABLES") {
            ShowSubject::Variables(session_by_default)
        } else if !full && self.eat("STATUS") {
            ShowSubject::Status(session_by_default)
        } else if scope.is_some() {
            return Err(self.unexpected());
        } else if self.eat("TABLES") {
            ShowSubject::Tables { full, database: self.shown_database()? }
        } else if self.eat_any(&["COLUMNS", "FIELDS"]) {
            ShowSubject::Columns { full, table: self.shown_table()? }
        } else if self.eat("TRIGGERS") {
            ShowSubject::Triggers { database: self.shown_database()? }
        } else if full {
            return Err(self.unexpected());
        } else if self.eat_any(&["DATABASES", "SCHEMAS"]) {
            ShowSubject::Databases
        } else if self.eat_phrase("TABLE STATUS")? {
            ShowSubject::TableStatus { database: self.shown_database()? }
        } else if self.eat_phrase("OPEN TABLES")? {
            ShowSubject::OpenTables { database: self.shown_database()? }
        } else if self.eat("EVENTS") {
            ShowSubject::Events { database: self.shown_database()? }
        } else if self.eat_any(&["INDEX", "INDEXES", "KEYS"]) {
            ShowSubject::Indexes { table: self.shown_table()? }
        } else if self.eat_charset_keyword() {
            ShowSubject::CharacterSets
        } else if self.eat("COLLATION") {
            ShowSubject::Collations
        } else if self.eat_any(&["FUNCTION", "PROCEDURE"]) {
            self.refuse(&["CODE"], "stored programs")?;
            self.expect("STATUS")?;
            ShowSubject::RoutineStatus
        } else {
            return Ok(None);
        }))
    }

    fn plain_subject(&mut self) -> Result<ShowSubject> {
        const CONDITIONS: &[(&str, bool)] = &[("WARNINGS", false), ("ERRORS", true)];
        self.refuse(&["ENGINE"], "SHOW ENGINE")?;
        self.refuse(&["PROFILE", "PROFILES"], "SHOW PROFILE")?;
        self.refuse(&["RELAYLOG"], "replication commands")?;
        Ok(if self.eat("CREATE") {
            self.show_create()?
        } else if let Some(errors_only) = self.eat_choice(CONDITIONS) {
            ShowSubject::Warnings { errors_only, limit: self.limit()? }
        } else if self.eat_phrase("COUNT ( * )")? {
            ShowSubject::WarningCount { errors_only: self.choice(CONDITIONS)? }
        } else if self.eat_phrase("FULL PROCESSLIST")? {
            ShowSubject::ProcessList { full: true }
        } else if self.eat("PROCESSLIST") {
            ShowSubject::ProcessList { full: false }
        } else if self.eat("ENGINES") || self.eat_phrase("STORAGE ENGINES")? {
            ShowSubject::Engines
        } else if self.eat("PLUGINS") {
            ShowSubject::Plugins
        } else if self.eat("PRIVILEGES") {
            ShowSubject::Privileges
        } else if self.eat("GRANTS") {
            let account = self.after("FOR", Self::account)?.unwrap_or(Account::Current);
            self.refuse(&["USING"], "roles")?;
            ShowSubject::Grants(account)
        } else if self.eat_pair("BINARY", "LOGS") {
            ShowSubject::BinaryLogs
        } else if self.eat_phrase("BINARY LOG STATUS")? {
            ShowSubject::BinaryLogStatus
        } else if self.eat_phrase("BINLOG EVENTS")? {
            let file = self.after("IN", Self::string)?;
            let position = self.after("FROM", Self::unsigned)?;
            ShowSubject::BinlogEvents { file, position, limit: self.limit()? }
        } else if self.eat("FEEDS") {
            ShowSubject::Feeds
        } else if self.eat("REPLICAS") {
            ShowSubject::Replicas
        } else {
            self.expect("REPLICA STATUS")?;
            ShowSubject::ReplicaStatus
        })
    }

    /// What follows SHOW CREATE.
    fn show_create(&mut self) -> Result<ShowSubject> {
        self.refuse_missing_objects()?;
        if self.eat("TABLE") {
            self.table_name().map(ShowSubject::CreateTable)
        } else if self.eat("VIEW") {
            self.table_name().map(ShowSubject::CreateView)
        } else if self.eat("SEQUENCE") {
            self.table_name().map(ShowSubject::CreateSequence)
        } else if self.eat("USER") {
            self.account().map(ShowSubject::CreateUser)
        } else {
            self.expect_any(&["DATABASE", "SCHEMA"])?;
            let if_not_exists = self.if_not_exists()?;
            Ok(ShowSubject::CreateDatabase { name: self.database_name()?, if_not_exists })
        }
    }

    fn shown_database(&mut self) -> Result<Option<String>> {
        self.eat_any(&["FROM", "IN"]).then(|| self.database_name()).transpose()
    }

    fn shown_table(&mut self) -> Result<TableName> {
        self.expect_any(&["FROM", "IN"])?;
        let table = self.table_name()?;
        Ok(TableName { database: self.shown_database()?.or(table.database), name: table.name })
    }
}
