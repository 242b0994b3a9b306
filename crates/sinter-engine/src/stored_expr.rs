//! Expressions that the catalog keeps as text: defaults, generated columns and checks.

use sinter_catalog::{Column, ColumnDefault, StoredExpr, Table, same_name};
use sinter_expr::{Expr, Scope, Settings};
use sinter_sql::{ast, parse_expression};
use sinter_types::{Collation, Context, DataType, Result, Value};

use crate::errors;
use crate::state::State;

/// MySQL's default. A stored quotient has the same digits, whichever session writes its row.
const DIV_PRECISION_INCREMENT: u8 = 4;

/// The result reads a row of `table`.
pub fn bind(stored: &StoredExpr, table: &Table, session: &State) -> Result<Expr> {
    bind_in(stored, table, &session.context)
}

pub fn bind_in(stored: &StoredExpr, table: &Table, context: &Context) -> Result<Expr> {
    let column = |name: &str| {
        let id = stored.columns.iter().find(|(own, _)| same_name(own, name)).map(|(_, id)| *id);
        let (position, column) = table.column(id.or(table.properties)?)?;
        let column = Expr::column(position, column.data_type.clone(), column.nullable);
        Some(if id.is_some() { column } else { Expr::property(column, name) })
    };
    let mut scope = RowScope {
        column: &column,
        context,
        database: &table.database,
        collation: stored.collation,
    };
    sinter_expr::bind(&parse_expression(&stored.sql)?, &mut scope)
}

/// `DEFAULT(column)`.
pub fn constant_default(column: &Column) -> Result<Expr> {
    let value = match &column.default {
        ColumnDefault::Value(value) => value.clone(),
        ColumnDefault::Expression(_) => return Err(errors::default_is_expression()),
        ColumnDefault::Now if column.nullable => Value::Null,
        ColumnDefault::None if !column.auto_increment => {
            return Err(errors::no_default(&column.name));
        }
        ColumnDefault::Now | ColumnDefault::None => column.data_type.implicit_default(),
    };
    Ok(Expr::literal(value, column.data_type.clone()))
}

struct RowScope<'a> {
    column: &'a dyn Fn(&str) -> Option<Expr>,
    context: &'a Context,
    database: &'a str,
    collation: Collation,
}

impl Scope for RowScope<'_> {
    fn resolve(&mut self, expr: &ast::Expr) -> Result<Option<Expr>> {
        let ast::Expr::Column(name) = expr else { return Ok(None) };
        (self.column)(&name.name)
            .map(Some)
            .ok_or_else(|| errors::unknown_column(&name.name, "field list"))
    }

    fn user_variable_type(&mut self, _: &str) -> DataType {
        DataType::Null
    }

    fn settings(&self) -> Settings<'_> {
        Settings {
            context: self.context,
            collation: self.collation,
            div_precision_increment: DIV_PRECISION_INCREMENT,
            group_concat_max_len: 0,
            database: Some(self.database),
        }
    }
}
