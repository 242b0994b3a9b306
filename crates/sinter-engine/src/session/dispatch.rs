//! Sends each kind of statement to the code that runs it.

use sinter_sql::ast::Statement;
use sinter_types::errors::internal;
use sinter_types::{Outcome, Result};

use super::request::Request;
use super::{Reply, Session};
use crate::claim::Claim;
use crate::{access, accounts, maintenance, replication, show};

impl Session<'_> {
    pub(super) fn dispatch(&mut self, request: Request, reply: &mut Reply) -> Result<Outcome> {
        self.transfer.take_if(|_| !matches!(request.statement, Statement::Transfer(_)));
        access::authorize(request.statement, &self.state)?;
        if let Statement::Ddl(_)
        | Statement::ControlSchemaChange { .. }
        | Statement::Maintain { .. } = request.statement
        {
            // A job keeps to a share of its own, and what it hands to other threads would count as held.
            sinter_types::heap::unwatch();
        }
        match request.statement {
            Statement::Query(_) => self.select(&request, reply),
            Statement::Insert(_) | Statement::Update(_) | Statement::Delete(_) => {
                self.write(&request)
            }
            Statement::SelectInto { variables, .. } => self.select_into(&request, variables),
            Statement::Explain { analyze, format, statement } => {
                let request = request.standing_for(statement);
                let report = match &**statement {
                    Statement::Ddl(change) => self.explain_schema_change(change, &request)?,
                    _ => self.explain(request, *analyze, *format)?,
                };
                reply.report(&report, &self.heading())
            }
            Statement::Show(show) => match show::answer(show, &self.state)? {
                show::Answer::Report(report) => reply.report(&report, &self.heading()),
                show::Answer::Events { file, offset, limit } => {
                    self.show_binlog_events((file, offset), limit, reply)
                }
                show::Answer::Query(query) => {
                    self.select(&request.standing_for(&Statement::Query(query)), reply)
                }
            },
            Statement::Transfer(step) => self.transfer(*step, &request, reply),
            Statement::LoadData(load) => self.load(load, &request, reply),
            Statement::Ddl(change) => self.change_schema(change, &request),
            Statement::ControlSchemaChange { action, id } => {
                self.control_schema_change(*action, id, request.parameters)
            }
            Statement::Maintain { operation, tables, index } => {
                self.transaction.commit()?;
                let report =
                    maintenance::maintain(*operation, tables, index.as_deref(), &self.state)?;
                reply.report(&report, &self.heading())
            }
            Statement::Prepare { name, text } => {
                self.prepare_named(name, text)?;
                Ok(Outcome { info: "Statement prepared".to_owned(), ..Outcome::default() })
            }
            Statement::Execute { name, variables } => self.execute_named(name, variables, reply),
            _ => self.control(&request).map(|()| Outcome::default()),
        }
    }

    /// Runs a statement that has nothing to report.
    fn control(&mut self, request: &Request) -> Result<()> {
        match request.statement {
            Statement::Empty => Ok(()),
            Statement::Begin { read_only, consistent_snapshot } => {
                self.begin(*read_only, *consistent_snapshot)
            }
            Statement::Commit(completion) => self.complete(true, *completion),
            Statement::Rollback(completion) => self.complete(false, *completion),
            Statement::Savepoint(name) => self.set_savepoint(name),
            Statement::RollbackToSavepoint(name) => self.transaction.roll_back_to(name),
            Statement::ReleaseSavepoint(name) => self.transaction.release(name),
            Statement::SetTransaction { scope, isolation, read_only } => {
                self.set_transaction(*scope, *isolation, *read_only)
            }
            Statement::Set(items) => self.set(items, request.parameters),
            Statement::Use(database) => self.use_database(database),
            Statement::Do(expressions) => expressions
                .iter()
                .try_for_each(|expr| self.evaluate(expr, request.parameters).map(drop)),
            Statement::Kill { query_only, id } => self.kill_by_expression(id, *query_only, request),
            Statement::Deallocate(name) => self.deallocate(name),

            Statement::Account(change) => {
                self.commit_before_change()?;
                let timeout = self.state.settings().metadata_lock_timeout;
                self.state.locks.acquire(&[Claim::CHANGES], timeout)?;
                accounts::execute(request.statement, change, &self.state)
            }
            Statement::LockTables(locks) => self.lock_tables(locks),
            Statement::UnlockTables => self.unlock_tables(),
            Statement::Flush(flush) => self.flush(flush),
            Statement::PurgeBinaryLogs(limit) => self.purge_binary_logs(limit, request.parameters),
            Statement::Feed(statement) => {
                self.commit_before_change()?;
                replication::feeds::execute(statement, &self.state)
            }
            _ => Err(internal("this statement has something to report")),
        }
    }
}
