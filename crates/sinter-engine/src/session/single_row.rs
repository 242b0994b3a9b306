//! Queries whose one row stays on the server: SELECT INTO, and expressions that stand alone.

use sinter_expr::Host;
use sinter_sql::ast::{self, Statement};
use sinter_types::{DataType, Outcome, Result, Value};

use super::Session;
use super::request::Request;
use crate::errors;
use crate::execute::Flow;
use crate::program::Parameters;

impl Session<'_> {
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

    pub(super) fn select_into(
        &mut self,
        request: &Request,
        variables: &[String],
    ) -> Result<Outcome> {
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
}
