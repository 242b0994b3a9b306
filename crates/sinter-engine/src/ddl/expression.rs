//! The expressions that a definition holds: those of generated columns, and defaults.

use sinter_catalog::{ColumnDefault, StoredExpr, Table};
use sinter_sql::ast::Expr;
use sinter_types::errors::unsupported;
use sinter_types::{Error, Result};

use super::errors;
use crate::bind::stored;
use crate::session::State;

/// A default may vary, as `UUID()` does, but it may not wait or depend on earlier statements.
const NOT_IN_DEFAULTS: &[&str] = &[
    "benchmark",
    "found_rows",
    "get_lock",
    "is_free_lock",
    "is_used_lock",
    "last_insert_id",
    "release_all_locks",
    "release_lock",
    "row_count",
    "sleep",
    "version",
];

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Generating,
    Default,
}

impl Purpose {
    fn disallow(self, function: &str, column: &str) -> Error {
        match self {
            Self::Generating => errors::generated_with_function(column, function),
            Self::Default => errors::default_with_function(column, function),
        }
    }

    /// What is wrong with this node itself, if anything.
    fn objection(self, node: &Expr, column: &str, table: &Table) -> Option<Error> {
        let generating = self == Self::Generating;
        Some(match node {
            Expr::Column(name) if table.column_named(&name.name).is_none() => {
                let clause = if generating {
                    "generated column function"
                } else {
                    "default value expression"
                };
                crate::errors::unknown_column(&name.name, clause)
            }
            Expr::UserVariable(_) | Expr::SystemVariable(_) | Expr::Assign { .. } => {
                errors::expression_with_variable(column)
            }
            Expr::Call(call) if NOT_IN_DEFAULTS.contains(&call.name.as_str()) => {
                self.disallow(&call.name, column)
            }
            Expr::WindowCall(call) => errors::misplaced_window_function(call.function.name()),
            // Its result depends on the session's time zone.
            Expr::Call(call) if generating && call.name == "unix_timestamp" => {
                self.disallow(&call.name, column)
            }
            Expr::InsertedValue(_) => self.disallow("values", column),
            Expr::DefaultOf(_) => unsupported("DEFAULT() in a column's definition"),
            _ if node.query().is_none() && !matches!(node, Expr::Parameter(_)) => return None,
            _ if generating => errors::generated_with_subquery(column),
            _ => errors::default_with_subquery(column),
        })
    }

    fn check(self, expr: &Expr, column: &str, table: &Table) -> Result<()> {
        let mut objection = None;
        expr.any(&mut |node| {
            objection = self.objection(node, column, table);
            objection.is_some()
        });
        objection.map_or(Ok(()), Err)
    }
}

pub fn default(expr: &Expr, column: &str, table: &Table, state: &State) -> Result<StoredExpr> {
    Purpose::Default.check(expr, column, table)?;
    bind(expr, table, state)?;
    Ok(to_stored(expr, table, state))
}

pub fn generating(expr: &Expr, column: &str, table: &Table, state: &State) -> Result<StoredExpr> {
    Purpose::Generating.check(expr, column, table)?;
    if matches!(expr, Expr::Row(_)) {
        return Err(errors::generated_row(column));
    }
    if bind(expr, table, state)?.is_deterministic() {
        return Ok(to_stored(expr, table, state));
    }
    // The last call that varies has no varying call below it, so it is the cause.
    let mut calls = Vec::new();
    expr.walk(&mut |node| {
        if let Expr::Call(call) = node {
            calls.push((node, &call.name));
        }
    });
    let varies = |node| bind(node, table, state).is_ok_and(|bound| !bound.is_deterministic());
    Err(match calls.into_iter().rfind(|(node, _)| varies(node)) {
        Some((_, function)) => Purpose::Generating.disallow(function, column),
        None => errors::generated_with_subquery(column),
    })
}

/// Goes by way of the stored text, as every later use will.
pub fn bind(expr: &Expr, table: &Table, state: &State) -> Result<sinter_expr::Expr> {
    stored::bind(&to_stored(expr, table, state), table, state)
}

fn to_stored(expr: &Expr, table: &Table, state: &State) -> StoredExpr {
    let mut columns = Vec::new();
    expr.walk(&mut |node| {
        if let Expr::Column(reference) = node
            && let Some((_, column)) = table.column_named(&reference.name)
        {
            columns.push((reference.name.clone(), column.id));
        }
    });
    columns.sort_unstable();
    columns.dedup();
    StoredExpr { sql: expr.to_string(), columns, collation: state.settings().connection_collation }
}

/// Columns are computed in order, and before an id is drawn, so none may need a later result.
pub fn check_references(table: &Table) -> Result<()> {
    for (position, column) in table.columns.iter().enumerate() {
        let (expression, generating) = match (&column.generated, &column.default) {
            (Some(generated), _) => (&generated.expression, true),
            (None, ColumnDefault::Expression(expression)) => (expression, false),
            (None, _) => continue,
        };
        let operands = expression.columns.iter().filter_map(|(_, id)| table.column(*id));
        for (operand_position, operand) in operands {
            let is_computed = operand.generated.is_some()
                || (!generating && matches!(operand.default, ColumnDefault::Expression(_)));
            let is_late = is_computed && operand_position >= position;
            return Err(match (generating, operand.auto_increment) {
                (true, true) => errors::generated_from_auto_increment(&column.name),
                (false, true) => errors::default_from_auto_increment(&column.name),
                (true, _) if is_late => errors::generated_from_later_column(),
                (false, _) if is_late => errors::default_from_later_column(&column.name),
                _ => continue,
            });
        }
    }
    Ok(())
}
