//! Prepared statements: those of the binary protocol, and PREPARE and EXECUTE.

use std::collections::HashMap;
use std::rc::Rc;

use sinter_expr::Host;
use sinter_sql::ast::{self, Statement};
use sinter_sql::{Dialect, Parser};
use sinter_types::errors::wrong_arguments;
use sinter_types::limits::MAX_PREPARED_STATEMENTS;
use sinter_types::{
    Charset, Collation, DataType, Outcome, Parameter, PreparedStatement, Result, ResultColumn,
    ResultSink, Value, text_of,
};

use super::plan_cache::PlanCache;
use super::request::Request;
use super::{Reply, Session};
use crate::errors;
use crate::program::{Bound, Parameters};

/// The length of a parameter's type while its value is unknown.
pub const PARAMETER_LENGTH: u32 = 16_383;

#[derive(Default)]
pub struct PreparedStatements {
    by_id: foldhash::HashMap<u32, Rc<Prepared>>,
    /// By name in lower case.
    by_name: HashMap<String, Rc<Prepared>>,
    last_id: u32,
}

struct Prepared {
    statement: Statement,
    sql: Vec<u8>,
    shape: Vec<u8>,
    dialect: Dialect,
    parameter_count: usize,
    /// Its table names keep the meaning that they had when it was prepared.
    database: Option<String>,
    cache: PlanCache,
}

impl PreparedStatements {
    /// Ids go on counting, so that a stale one finds nothing.
    pub fn clear(&mut self) {
        *self = Self { last_id: self.last_id, ..Self::default() };
    }
}

impl Session<'_> {
    pub fn prepare(&mut self, sql: &[u8]) -> Result<PreparedStatement> {
        self.state.refresh_context();
        self.clear_diagnostics();
        let prepared = self.parse_and_check(sql, self.state.settings().client_charset);
        let (prepared, columns) = prepared.inspect_err(|error| self.record_failure(error))?;
        let (id, parameter_count) =
            (self.prepared.last_id.wrapping_add(1), prepared.parameter_count);
        self.prepared.last_id = id;
        self.prepared.by_id.insert(id, Rc::new(prepared));
        Ok(PreparedStatement { id, parameter_count, columns, format: self.result_format() })
    }

    pub fn execute(
        &mut self,
        id: u32,
        parameters: Vec<Parameter>,
        sink: &mut dyn ResultSink,
    ) -> Result<()> {
        let prepared = self.prepared.by_id.get(&id).cloned();
        let prepared =
            prepared.ok_or_else(|| errors::unknown_statement(id, "mysqld_stmt_execute"))?;
        let (values, types): (Vec<_>, Vec<_>) =
            parameters.into_iter().map(|given| self.decoded(given)).unzip();
        let request = prepared.request(&values, &types)?;
        self.in_database_of(&prepared, |session| session.answer(request, sink, false))
    }

    pub fn close_statement(&mut self, id: u32) {
        self.prepared.by_id.remove(&id);
    }

    pub(super) fn prepare_named(&mut self, name: &str, text: &ast::Expr) -> Result<()> {
        self.prepared.by_name.remove(&name.to_lowercase());
        let (value, data_type) = self.evaluate(text, Parameters::default())?;
        let sql = match value {
            Value::Null => b"NULL".to_vec(),
            _ => text_of(&value, &data_type, &self.state.context.time_zone).into_owned(),
        };
        let (prepared, _) = self.parse_and_check(&sql, Charset::Utf8mb4)?;
        self.prepared.by_name.insert(name.to_lowercase(), Rc::new(prepared));
        Ok(())
    }

    pub(super) fn execute_named(
        &mut self,
        name: &str,
        variables: &[String],
        reply: &mut Reply,
    ) -> Result<Outcome> {
        let prepared = self.prepared.by_name.get(&name.to_lowercase()).cloned();
        let prepared = prepared.ok_or_else(|| errors::unknown_statement(name, "EXECUTE"))?;
        let (values, types): (Vec<_>, Vec<_>) =
            variables.iter().map(|name| self.state.user_variable(name)).unzip();
        let request = prepared.request(&values, &types)?;
        self.in_database_of(&prepared, |session| session.dispatch(request, reply))
    }

    pub(super) fn deallocate(&mut self, name: &str) -> Result<()> {
        let removed = self.prepared.by_name.remove(&name.to_lowercase());
        removed.map(drop).ok_or_else(|| errors::unknown_statement(name, "DEALLOCATE PREPARE"))
    }

    /// Also returns the columns of the result, as far as they are known without parameters.
    fn parse_and_check(
        &self,
        sql: &[u8],
        charset: Charset,
    ) -> Result<(Prepared, Vec<ResultColumn>)> {
        if self.prepared.by_id.len() + self.prepared.by_name.len() >= MAX_PREPARED_STATEMENTS {
            return Err(errors::too_many_prepared_statements(MAX_PREPARED_STATEMENTS));
        }
        sinter_types::heap::require_room()?;
        sinter_types::heap::watch();
        let dialect = Dialect { charset, ..self.state.dialect(true) };
        let mut parser = Parser::new(sql, dialect);
        let sinter_sql::Parsed { statement, parameter_count, span } = parser.next_statement()?;
        parser.expect_end()?;
        let unknown =
            DataType::varchar(PARAMETER_LENGTH, self.state.settings().connection_collation);
        let parameters =
            Parameters { types: &vec![unknown; parameter_count], ..Parameters::default() };
        let bind =
            || Bound::new(&statement, &self.state, &self.state.engine.store.catalog(), parameters);
        let columns = match &statement {
            Statement::Query(_)
            | Statement::Insert(_)
            | Statement::Update(_)
            | Statement::Delete(_) => bind()?.into_columns(),
            Statement::SelectInto { .. } => bind().map(|_| Vec::new())?,
            Statement::Prepare { .. }
            | Statement::Execute { .. }
            | Statement::Deallocate(_)
            | Statement::LoadData(_)
            | Statement::Use(_) => {
                return Err(errors::not_preparable());
            }
            _ => Vec::new(),
        };
        let (sql, database) = (sql[span].to_vec(), self.state.database.clone());
        let mut shape = Vec::new();
        sinter_sql::write_shape(&sql, dialect.sql_mode, &mut shape);
        Ok((
            Prepared {
                statement,
                sql,
                shape,
                dialect,
                parameter_count,
                database,
                cache: PlanCache::default(),
            },
            columns,
        ))
    }

    /// Text arrives in the client's character set. Drivers send blobs as text too, so what does not
    /// decode stays bytes.
    fn decoded(&self, Parameter { value, data_type }: Parameter) -> (Value, DataType) {
        let (settings, length) = (self.state.settings(), data_type.display_length());
        match value {
            Value::Bytes(bytes) if data_type.collation() != Collation::Binary => {
                let is_text = settings.client_charset != Charset::Binary
                    && settings.connection_collation != Collation::Binary;
                match settings.client_charset.decode(&bytes) {
                    Ok(text) if is_text => (
                        text.into_owned().into(),
                        DataType::varchar(length, settings.connection_collation),
                    ),
                    _ => (Value::Bytes(bytes), DataType::varbinary(length)),
                }
            }
            value => (value, data_type),
        }
    }

    fn in_database_of<T>(&mut self, prepared: &Prepared, run: impl FnOnce(&mut Self) -> T) -> T {
        if prepared.database == self.state.database {
            return run(self);
        }
        let current = std::mem::replace(&mut self.state.database, prepared.database.clone());
        let result = run(self);
        self.state.set_database(current);
        result
    }
}

impl Prepared {
    fn request<'a>(&'a self, values: &'a [Value], types: &'a [DataType]) -> Result<Request<'a>> {
        if values.len() != self.parameter_count {
            return Err(wrong_arguments("EXECUTE"));
        }
        let parameters = Parameters { values, types, are_stand_ins: false };
        Ok(Request {
            parameters,
            dialect: Some(self.dialect),
            cache: Some(&self.cache),
            shape: Some(&self.shape),
            ..Request::new(&self.statement, &self.sql)
        })
    }
}
