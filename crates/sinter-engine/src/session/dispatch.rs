//! Sends each kind of statement to the code that runs it.

use sinter_expr::Host;
use sinter_sql::Dialect;
use sinter_sql::ast::{self, Statement};
use sinter_types::errors::internal;
use sinter_types::{DataType, Outcome, Result, Value, convert};

use super::plan_cache::PlanCache;
use super::{Reply, Session, State};
use crate::execute::Flow;
use crate::locks::Claim;
pub use crate::program::Parameters;
use crate::{access, accounts, ddl, errors, replication, show};

/// A statement to run.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub statement: &'a Statement,
    pub sql: &'a [u8],
    /// The one that `sql` was parsed in, if that was earlier.
    pub dialect: Option<Dialect>,
    pub parameters: Parameters<'a>,
    pub cache: Option<&'a PlanCache>,
    /// That of `sql`, if it is known.
    pub shape: Option<&'a [u8]>,
    pub is_explained: bool,
}

impl<'a> Request<'a> {
    pub fn new(statement: &'a Statement, sql: &'a [u8]) -> Self {
        Self {
            statement,
            sql,
            dialect: None,
            parameters: Parameters::default(),
            cache: None,
            shape: None,
            is_explained: false,
        }
    }

    pub(super) fn dialect(&self, state: &State) -> Dialect {
        self.dialect.unwrap_or_else(|| state.dialect(false))
    }

    /// A statement that runs on this one's behalf.
    pub(super) fn standing_for(&self, statement: &'a Statement) -> Self {
        Self { parameters: self.parameters, ..Self::new(statement, self.sql) }
    }
}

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
                let report = ddl::maintain(*operation, tables, index.as_deref(), &self.state)?;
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

    /// The value of an expression that stands alone, as in SET.
    pub(super) fn evaluate(
        &mut self,
        expr: &ast::Expr,
        parameters: Parameters,
    ) -> Result<(Value, DataType)> {
        let items = vec![ast::SelectItem::Expr { expr: expr.clone(), name: String::new() }];
        let body = ast::QueryBody::Select(Box::new(ast::Select { items, ..Default::default() }));
        let query = Box::new(body.into());
        let statement = Statement::SelectInto { query, variables: Vec::new() };
        let request = Request { parameters, ..Request::new(&statement, b"") };
        Ok(self.single_row(&request, 1)?.pop().unwrap_or((Value::Null, DataType::Null)))
    }

    fn select_into(&mut self, request: &Request, variables: &[String]) -> Result<Outcome> {
        let row = self.single_row(request, variables.len())?;
        if row.is_empty() {
            self.state.context.warn(errors::no_data());
        }
        let affected_rows = u64::from(!row.is_empty());
        for (name, (value, data_type)) in variables.iter().zip(row) {
            let (value, data_type) =
                sinter_expr::as_user_variable(value, &data_type, &self.state.context)?;
            self.state.set_user_variable(name, value, data_type);
        }
        Ok(Outcome { affected_rows, ..Outcome::default() })
    }

    /// The values of a query's only row; none if it has no row.
    fn single_row(&mut self, request: &Request, width: usize) -> Result<Vec<(Value, DataType)>> {
        self.run_program(request, &mut |program, execution, transaction| {
            let query = program.query()?;
            if query.columns.len() != width {
                return Err(errors::different_column_counts());
            }
            let mut found = Vec::new();
            execution.reader(transaction).rows(query, &mut |row| {
                if !found.is_empty() {
                    return Err(errors::more_than_one_row());
                }
                let types = query.columns.iter().map(|column| column.data_type.clone());
                found.extend(row.iter().cloned().zip(types));
                Ok(Flow::More)
            })?;
            Ok(found)
        })
    }

    /// A change to the catalog is no part of any transaction.
    pub(super) fn commit_before_change(&mut self) -> Result<()> {
        if self.transaction.refuses_writes(&self.state) {
            return Err(errors::read_only_transaction());
        }
        self.transaction.commit()
    }

    fn kill_by_expression(
        &mut self,
        id: &ast::Expr,
        query_only: bool,
        request: &Request,
    ) -> Result<()> {
        let (value, data_type) = self.evaluate(id, request.parameters)?;
        let id = convert(&value, &data_type, &DataType::BIGINT_UNSIGNED, &self.state.context)?;
        let id = id.as_int().and_then(|id| u64::try_from(id).ok()).unwrap_or(0);
        self.kill_on_any_node(id, query_only)?;
        self.state.process.interrupt.check()
    }
}
