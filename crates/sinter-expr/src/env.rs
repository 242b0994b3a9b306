//! What expressions need from the engine: a [`Scope`] while binding, a [`Host`] while running.

use std::time::Duration;

use sinter_sql::ast;
use sinter_types::{Collation, Context, DataType, Interrupt, Result, Value};

use crate::{Expr, TextSearch};

/// Everything but the current row that an expression can read.
#[derive(Clone, Copy)]
pub struct Env<'a> {
    pub context: &'a Context,
    pub parameters: &'a [Value],
    /// Values that an enclosing query passed in.
    pub outer: &'a [Value],
    pub host: &'a dyn Host,
}

/// The running session. A bound expression outlives its statement, so it never folds any of this.
pub trait Host {
    fn subquery(&self, id: usize, arguments: &[Value]) -> Result<Value>;
    /// The relevance of a row's texts. Unless it `ranks`, any that is not zero will do.
    fn relevance(
        &self,
        search: TextSearch,
        query: &Value,
        texts: &[Value],
        ranks: bool,
    ) -> Result<f64>;
    fn user_variable(&self, name: &str) -> (Value, DataType);
    fn set_user_variable(&self, name: &str, value: Value, data_type: DataType);
    fn session(&self, fact: SessionFact) -> Value;
    fn set_last_insert_id(&self, id: u64);
    fn named_locks(&self) -> &dyn NamedLocks;
    fn sequences(&self) -> &dyn Sequences;
    fn executed_gtids(&self) -> Result<sinter_types::GtidSet>;
    fn interrupt(&self) -> &Interrupt;
}

/// The locks of GET_LOCK. A session may take one several times, and must release it as often.
pub trait NamedLocks {
    /// False if the time ran out.
    fn take(&self, name: &str, timeout: Duration) -> Result<bool>;
    /// False if the session does not hold it.
    fn release(&self, name: &str) -> bool;
    /// Returns how many releases that took the place of.
    fn release_all(&self) -> u64;
    /// The id of the connection that holds it.
    fn holder(&self, name: &str) -> Result<Option<u32>>;
}

/// Each goes by its database and its name.
pub trait Sequences {
    fn next(&self, database: &str, name: &str) -> Result<u64>;
    /// The last value that this session drew.
    fn last(&self, database: &str, name: &str) -> Result<Option<u64>>;
    /// Moves it past `value`. False if it was further on already.
    fn pass(&self, database: &str, name: &str, value: i128) -> Result<bool>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SessionFact {
    Database,
    User,
    CurrentUser,
    ConnectionId,
    LastInsertId,
    RowCount,
    FoundRows,
    Version,
}

/// The names that are visible where an expression stands.
pub trait Scope {
    /// Offered every node first. Answers columns, parameters, system variables, aggregates,
    /// windows, subqueries, `VALUES(c)` and `DEFAULT(c)`; `None` leaves the node to `bind`.
    fn resolve(&mut self, expr: &ast::Expr) -> Result<Option<Expr>>;
    fn user_variable_type(&mut self, name: &str) -> DataType;
    fn settings(&self) -> Settings<'_>;
}

/// The session settings that a bound expression depends on, `sql_mode` among them.
#[derive(Clone, Copy)]
pub struct Settings<'a> {
    pub context: &'a Context,
    /// `collation_connection`.
    pub collation: Collation,
    pub div_precision_increment: u8,
    pub group_concat_max_len: usize,
    pub database: Option<&'a str>,
}
