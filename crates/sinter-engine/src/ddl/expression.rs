//! The expressions that a definition holds: those of generated columns, defaults, checks and indexes.

use sinter_catalog::{ColumnDefault, StoredExpr, Table};
use sinter_sql::ast::{Expr, SequenceFunction};
use sinter_types::errors::unsupported;
use sinter_types::{DataType, Error, Result};

use super::errors;
use crate::state::State;
use crate::stored_expr;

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
    Checking,
    Indexing,
}

/// `owner` is the name of the column, check or index that has the expression.
impl Purpose {
    /// Without a function's name, it is a subquery or the like that is refused.
    fn disallow(self, function: Option<&str>, owner: &str) -> Error {
        match (self, function) {
            (Self::Generating, Some(function)) => errors::generated_with_function(owner, function),
            (Self::Generating, None) => errors::generated_with_subquery(owner),
            (Self::Default, Some(function)) => errors::default_with_function(owner, function),
            (Self::Default, None) => errors::default_with_subquery(owner),
            (Self::Checking, Some(function)) => errors::check_with_function(owner, function),
            (Self::Checking, None) => errors::check_with_subquery(owner),
            (Self::Indexing, _) => errors::functional_index_with_function(owner),
        }
    }

    fn unknown_column(self, name: &str, owner: &str) -> Error {
        let clause = match self {
            Self::Generating => "generated column function",
            Self::Default => "default value expression",
            Self::Checking => return errors::check_on_unknown_column(owner, name),
            Self::Indexing => "functional index",
        };
        crate::errors::unknown_column(name, clause)
    }

    /// What is wrong with this node itself, if anything.
    fn objection(self, node: &Expr, owner: &str, table: &Table) -> Option<Error> {
        Some(match node {
            Expr::Column(name) if table.column_named(&name.name).is_none() => {
                self.unknown_column(&name.name, owner)
            }
            Expr::UserVariable(_) | Expr::SystemVariable(_) | Expr::Assign { .. } => match self {
                Self::Checking => errors::check_with_variable(owner),
                _ => errors::expression_with_variable(owner),
            },
            Expr::Call(call) if NOT_IN_DEFAULTS.contains(&call.name.as_str()) => {
                self.disallow(Some(&call.name), owner)
            }
            Expr::SequenceCall(call)
                if self != Self::Default || call.function != SequenceFunction::Next =>
            {
                self.disallow(Some(call.function.name()), owner)
            }
            Expr::WindowCall(call) => errors::misplaced_window_function(call.function.name()),
            // Its result depends on the session's time zone.
            Expr::Call(call) if self != Self::Default && call.name == "unix_timestamp" => {
                self.disallow(Some(&call.name), owner)
            }
            Expr::InsertedValue(_) => self.disallow(Some("values"), owner),
            Expr::DefaultOf(_) => unsupported("DEFAULT() in a column's definition"),
            _ if node.query().is_none() && !matches!(node, Expr::Parameter(_)) => return None,
            _ => self.disallow(None, owner),
        })
    }

    /// Returns the expression as the catalog keeps it, and its type. Only a default may vary.
    fn accept(
        self,
        expr: &Expr,
        owner: &str,
        table: &Table,
        state: &State,
    ) -> Result<(StoredExpr, DataType)> {
        let mut objection = None;
        expr.any(&mut |node| {
            objection = self.objection(node, owner, table);
            objection.is_some()
        });
        objection.map_or(Ok(()), Err)?;
        match (self, expr) {
            (Self::Generating, Expr::Row(_)) => return Err(errors::generated_row(owner)),
            (Self::Default, Expr::Row(_)) => return Err(errors::default_row(owner)),
            (Self::Indexing, Expr::Row(_)) => return Err(errors::functional_index_on_row(owner)),
            _ => {}
        }
        let bound = bind(expr, table, state)?;
        if self == Self::Default || bound.is_deterministic() {
            return Ok((to_stored(expr, table, state), bound.data_type));
        }
        // The last call that varies has no varying call below it, so it is the cause.
        let mut calls = Vec::new();
        expr.walk(&mut |node| {
            if let Expr::Call(call) = node {
                calls.push((node, call.name.as_str()));
            }
        });
        let varies = |node| bind(node, table, state).is_ok_and(|bound| !bound.is_deterministic());
        let cause = calls.into_iter().rfind(|(node, _)| varies(node));
        Err(self.disallow(cause.map(|(_, function)| function), owner))
    }
}

/// A sequence without a database is in the table's.
pub fn default(expr: &Expr, column: &str, table: &Table, state: &State) -> Result<StoredExpr> {
    let mut expr = expr.clone();
    expr.rename_sequences(&|name| {
        name.database.get_or_insert_with(|| table.database.clone());
    });
    Ok(Purpose::Default.accept(&expr, column, table, state)?.0)
}

pub fn generating(expr: &Expr, column: &str, table: &Table, state: &State) -> Result<StoredExpr> {
    Ok(Purpose::Generating.accept(expr, column, table, state)?.0)
}

pub fn checking(expr: &Expr, check: &str, table: &Table, state: &State) -> Result<StoredExpr> {
    Ok(Purpose::Checking.accept(expr, check, table, state)?.0)
}

pub fn indexed(
    expr: &Expr,
    index: &str,
    table: &Table,
    state: &State,
) -> Result<(StoredExpr, DataType)> {
    Purpose::Indexing.accept(expr, index, table, state)
}

/// Goes by way of the stored text, as every later use will.
pub fn bind(expr: &Expr, table: &Table, state: &State) -> Result<sinter_expr::Expr> {
    stored_expr::bind(&to_stored(expr, table, state), table, state)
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
    for (position, column) in table.columns.iter().enumerate().filter(|(_, it)| it.is_declared()) {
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
