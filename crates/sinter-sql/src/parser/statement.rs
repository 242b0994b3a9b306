//! The choice of statement, and the short ones: transactions, locks, EXPLAIN and upkeep.

use sinter_types::Result;
use sinter_types::errors::unsupported;

use super::Parser;
use crate::ast::{
    Completion, ExplainFormat, Expr, FeedAction, Flush, FlushTarget, Maintenance,
    SchemaChangeAction, Statement, TableLock,
};
use crate::errors;
use crate::lexer::Kind;

/// The feature that a statement belongs to, if its first word shows that Sinter lacks it.
fn missing_feature(keyword: &'static str) -> Option<&'static str> {
    Some(match keyword {
        "CALL" | "SIGNAL" | "RESIGNAL" | "GET" => "stored programs",
        "XA" => "XA transactions",
        "CHANGE" | "STOP" => "replication commands",
        "INSTALL" | "UNINSTALL" => "plugins and components",
        "BINLOG" | "CACHE" | "CLONE" | "HANDLER" | "HELP" | "RESET" | "RESTART" | "SHUTDOWN" => {
            keyword
        }
        _ => return None,
    })
}

impl Parser<'_> {
    pub(super) fn statement(&mut self) -> Result<Statement> {
        if self.at_explainable() {
            return self.data_statement();
        }
        let rule: fn(&mut Self) -> Result<Statement> = match self.token.spelling {
            "BEGIN" => |parser| {
                parser.eat("WORK");
                Ok(Statement::Begin { read_only: None, consistent_snapshot: false })
            },
            "START" => Self::start_transaction,
            "COMMIT" => |parser| {
                parser.eat("WORK");
                parser.completion().map(Statement::Commit)
            },
            "ROLLBACK" => Self::rollback,
            "SAVEPOINT" => |parser| parser.name().map(Statement::Savepoint),
            "RELEASE" => |parser| {
                parser.expect("SAVEPOINT")?;
                parser.name().map(Statement::ReleaseSavepoint)
            },
            "LOCK" => Self::lock_tables,
            "UNLOCK" => |parser| parser.lock_subject().map(|()| Statement::UnlockTables),
            "SET" => Self::set,
            "USE" => |parser| parser.database_name().map(Statement::Use),
            "DO" => |parser| parser.list(Self::expr).map(Statement::Do),
            "SHOW" => Self::show,
            "EXPLAIN" | "DESCRIBE" | "DESC" => Self::explain,
            "LOAD" => Self::load_data,
            "CREATE" => Self::create,
            "ALTER" => Self::alter,
            "DROP" => Self::drop,
            "RENAME" => Self::rename,
            "TRUNCATE" => Self::truncate,
            "GRANT" => Self::grant,
            "REVOKE" => Self::revoke,
            "UNDO" => |parser| parser.control(SchemaChangeAction::Undo),
            "PURGE" if self.peek().spelling == "SCHEMA" => {
                |parser| parser.control(SchemaChangeAction::Purge)
            }
            "PURGE" => Self::purge_binary_logs,
            "PAUSE" => |parser| match parser.eat("FEED") {
                true => parser.feed(FeedAction::Pause),
                false => parser.control(SchemaChangeAction::Pause),
            },
            "RESUME" => |parser| match parser.eat("FEED") {
                true => parser.feed(FeedAction::Resume),
                false => parser.control(SchemaChangeAction::Resume),
            },
            "CANCEL" => |parser| parser.control(SchemaChangeAction::Cancel),
            "APPROVE" => |parser| parser.control(SchemaChangeAction::Approve),
            "REJECT" => |parser| parser.control(SchemaChangeAction::Reject),
            "IMPORT" => Self::import,
            "BACKUP" => Self::backup,
            "KILL" => Self::kill,
            "PREPARE" => Self::prepare,
            "EXECUTE" => Self::execute,
            "DEALLOCATE" => Self::deallocate,
            "FLUSH" => Self::flush,
            "ANALYZE" => |parser| parser.maintain(Maintenance::Analyze),
            "CHECK" => |parser| parser.maintain(Maintenance::Check),
            "CHECKSUM" => |parser| parser.maintain(Maintenance::Checksum),
            "OPTIMIZE" => |parser| parser.maintain(Maintenance::Optimize),
            "REPAIR" => |parser| parser.maintain(Maintenance::Repair),
            other => {
                return Err(missing_feature(other).map_or_else(|| self.unexpected(), unsupported));
            }
        };
        self.advance();
        rule(self)
    }

    fn at_explainable(&self) -> bool {
        self.at_query()
            || matches!(self.token.spelling, "INSERT" | "REPLACE" | "UPDATE" | "DELETE" | "(")
    }

    fn at_definition(&self) -> bool {
        // A table may be named `truncate`.
        let is_followed =
            || matches!(self.peek().kind, Kind::Word | Kind::Reserved | Kind::QuotedName);
        matches!(self.token.spelling, "CREATE" | "ALTER" | "DROP" | "RENAME")
            || (self.at("TRUNCATE") && is_followed())
    }

    /// A statement that reads or changes rows.
    fn data_statement(&mut self) -> Result<Statement> {
        if let Some(replace) = self.eat_choice(&[("INSERT", false), ("REPLACE", true)]) {
            return self.insert(replace);
        }
        let with = self.after("WITH", Self::with)?;
        if self.eat("UPDATE") {
            self.update(with)
        } else if self.eat("DELETE") {
            self.delete(with)
        } else {
            self.query_statement(with)
        }
    }

    fn explain(&mut self) -> Result<Statement> {
        let analyze = self.eat("ANALYZE");
        let format = self.eat_pair("FORMAT", "=").then(|| self.explain_format()).transpose()?;
        self.refuse(&["FOR"], "EXPLAIN FOR")?;
        self.refuse(&["INTO"], "EXPLAIN INTO")?;
        if self.at_definition() {
            let statement = Box::new(self.statement()?);
            let is_plain = !analyze && format.is_none_or(|it| it == ExplainFormat::Traditional);
            return match *statement {
                Statement::Ddl(_) if is_plain => {
                    Ok(Statement::Explain { analyze, format, statement })
                }
                Statement::Ddl(_) => Err(unsupported("this form of EXPLAIN for a schema change")),
                _ => Err(unsupported("EXPLAIN of this statement")),
            };
        }
        if !analyze && format.is_none() && !self.at_explainable() {
            return self.describe();
        }
        let statement = match self.data_statement()? {
            Statement::SelectInto { query, .. } => Statement::Query(query),
            statement => statement,
        };
        Ok(Statement::Explain { analyze, format, statement: Box::new(statement) })
    }

    fn explain_format(&mut self) -> Result<ExplainFormat> {
        let name = self.name_or_string()?;
        match name.to_ascii_uppercase().as_str() {
            "TRADITIONAL" => Ok(ExplainFormat::Traditional),
            "TREE" => Ok(ExplainFormat::Tree),
            "JSON" => Ok(ExplainFormat::Json),
            _ => Err(errors::unknown_explain_format(name)),
        }
    }

    fn start_transaction(&mut self) -> Result<Statement> {
        self.refuse(&["REPLICA", "GROUP_REPLICATION"], "replication commands")?;
        self.expect("TRANSACTION")?;
        let (mut read_only, mut consistent_snapshot) = (None, false);
        if !self.at_statement_end() {
            self.list(|parser| {
                if parser.eat_phrase("WITH CONSISTENT SNAPSHOT")? {
                    consistent_snapshot = true;
                    return Ok(());
                }
                let mode = parser.access_mode()?;
                let conflicts = read_only.replace(mode) == Some(!mode);
                if conflicts { Err(parser.unexpected()) } else { Ok(()) }
            })?;
        }
        Ok(Statement::Begin { read_only, consistent_snapshot })
    }

    /// Whether it is READ ONLY rather than READ WRITE.
    pub(super) fn access_mode(&mut self) -> Result<bool> {
        self.expect("READ")?;
        self.choice(&[("ONLY", true), ("WRITE", false)])
    }

    fn completion(&mut self) -> Result<Completion> {
        let chain = self.after("AND", |parser| {
            let chain = !parser.eat("NO");
            parser.expect("CHAIN").map(|()| chain)
        })?;
        let release = if self.eat_phrase("NO RELEASE")? {
            Some(false)
        } else {
            (chain != Some(true) && self.eat("RELEASE")).then_some(true)
        };
        Ok(Completion { chain, release })
    }

    fn rollback(&mut self) -> Result<Statement> {
        self.eat("WORK");
        if !self.eat("TO") {
            return self.completion().map(Statement::Rollback);
        }
        if matches!(self.peek().kind, Kind::Word | Kind::QuotedName) {
            self.eat("SAVEPOINT");
        }
        self.name().map(Statement::RollbackToSavepoint)
    }

    pub(super) fn expect_tables(&mut self) -> Result<()> {
        self.expect_any(&["TABLE", "TABLES"])
    }

    fn lock_subject(&mut self) -> Result<()> {
        self.refuse(&["INSTANCE"], "LOCK INSTANCE")?;
        self.expect_tables()
    }

    fn lock_tables(&mut self) -> Result<Statement> {
        self.lock_subject()?;
        let locks = self.list(|parser| {
            let (table, alias) = (parser.table_name()?, parser.table_alias()?);
            let write = parser.choice(&[("READ", false), ("WRITE", true)])?;
            if !write {
                parser.eat("LOCAL");
            }
            Ok(TableLock { table, alias, write })
        })?;
        Ok(Statement::LockTables(locks))
    }

    fn control(&mut self, action: SchemaChangeAction) -> Result<Statement> {
        self.expect("SCHEMA CHANGE")?;
        Ok(Statement::ControlSchemaChange { action, id: self.expr()? })
    }

    fn kill(&mut self) -> Result<Statement> {
        let query_only = !self.eat("CONNECTION") && self.eat("QUERY");
        Ok(Statement::Kill { query_only, id: self.expr()? })
    }

    fn prepare(&mut self) -> Result<Statement> {
        let name = self.name()?;
        self.expect("FROM")?;
        let text = match self.token.kind {
            Kind::AtName => Expr::UserVariable(self.at_sign_name()?),
            _ => Expr::text(self.string()?),
        };
        Ok(Statement::Prepare { name, text })
    }

    fn execute(&mut self) -> Result<Statement> {
        let name = self.name()?;
        let variables = self.after("USING", |parser| parser.list(Self::at_sign_name))?;
        Ok(Statement::Execute { name, variables: variables.unwrap_or_default() })
    }

    pub(super) fn deallocate(&mut self) -> Result<Statement> {
        self.expect("PREPARE")?;
        self.name().map(Statement::Deallocate)
    }

    fn flush(&mut self) -> Result<Statement> {
        self.eat_any(&["LOCAL", "NO_WRITE_TO_BINLOG"]);
        if !self.eat_any(&["TABLE", "TABLES"]) {
            return Ok(Statement::Flush(Flush::Targets(self.list(Self::flush_target)?)));
        }
        let tables = if self.at_name() { self.list(Self::table_name)? } else { Vec::new() };
        self.refuse(&["FOR"], "FLUSH TABLES FOR EXPORT")?;
        let read_lock = self.eat_phrase("WITH READ LOCK")?;
        Ok(Statement::Flush(Flush::Tables { tables, read_lock }))
    }

    fn flush_target(&mut self) -> Result<FlushTarget> {
        if self.eat_any(&["ENGINE", "ERROR", "GENERAL", "RELAY", "SLOW"]) {
            return self.expect("LOGS").map(|()| FlushTarget::OtherLogs);
        }
        if self.eat_phrase("BINARY LOGS")? {
            return Ok(FlushTarget::BinaryLogs);
        }
        self.choice(&[
            ("LOGS", FlushTarget::BinaryLogs),
            ("PRIVILEGES", FlushTarget::Privileges),
            ("STATUS", FlushTarget::Status),
            ("OPTIMIZER_COSTS", FlushTarget::OptimizerCosts),
            ("USER_RESOURCES", FlushTarget::UserResources),
        ])
    }

    fn maintain(&mut self, operation: Maintenance) -> Result<Statement> {
        self.eat_any(&["LOCAL", "NO_WRITE_TO_BINLOG"]);
        self.expect_tables()?;
        let tables = self.list(Self::table_name)?;
        let takes_index = matches!(operation, Maintenance::Check | Maintenance::Repair);
        let index = (takes_index && self.eat("INDEX")).then(|| self.index_name()).transpose()?;
        // These choose how thorough to be, and every check here is complete.
        let options: &[&str] = match operation {
            Maintenance::Check => &["QUICK", "FAST", "MEDIUM", "EXTENDED", "CHANGED"],
            Maintenance::Checksum => &["QUICK", "EXTENDED"],
            Maintenance::Repair => &["QUICK", "EXTENDED", "USE_FRM"],
            Maintenance::Analyze | Maintenance::Optimize => &[],
        };
        while self.eat_any(options) || self.eat_phrase("FOR UPGRADE")? {}
        self.refuse(&["UPDATE", "DROP"], "histograms")?;
        Ok(Statement::Maintain { operation, tables, index })
    }
}
