//! Statements that change rows.

use sinter_types::Charset;

use super::{ColumnName, Expr, OrderItem, Query, RowCount, TableName, TableRef, With};

/// INSERT and REPLACE. `INSERT .. SET a = 1` arrives as `INSERT .. (a) VALUES (1)`.
#[derive(Clone, Debug, PartialEq)]
pub struct Insert {
    pub replace: bool,
    pub ignore: bool,
    pub table: TableName,
    /// Empty for all visible columns.
    pub columns: Vec<ColumnName>,
    pub source: InsertSource,
    pub row_alias: Option<RowAlias>,
    /// ON DUPLICATE KEY UPDATE
    pub on_duplicate: Vec<Assignment>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum InsertSource {
    /// Rows may be empty, differ in length, and hold [`Expr::Default`].
    Values(Vec<Vec<Expr>>),
    Query(Box<Query>),
}

/// `VALUES (..) AS name (columns)`
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RowAlias {
    pub name: String,
    pub columns: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Assignment {
    pub column: ColumnName,
    /// May be [`Expr::Default`].
    pub value: Expr,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Update {
    pub with: Option<With>,
    pub ignore: bool,
    pub tables: Vec<TableRef>,
    pub assignments: Vec<Assignment>,
    pub filter: Option<Expr>,
    pub order_by: Vec<OrderItem>,
    pub limit: Option<RowCount>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Delete {
    pub with: Option<With>,
    pub ignore: bool,
    /// The tables to delete from. Empty in the single-table form, where `tables` is that table.
    pub targets: Vec<TableName>,
    pub tables: Vec<TableRef>,
    pub filter: Option<Expr>,
    pub order_by: Vec<OrderItem>,
    pub limit: Option<RowCount>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LoadData {
    pub local: bool,
    pub file: String,
    pub duplicates: Duplicates,
    pub table: TableName,
    pub charset: Option<Charset>,
    pub format: TextFormat,
    pub ignore_lines: u64,
    /// Columns and user variables.
    pub targets: Vec<Expr>,
    pub assignments: Vec<Assignment>,
}

/// What becomes of a row that repeats a unique key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Duplicates {
    Fail,
    Ignore,
    Replace,
}

/// The FIELDS and LINES clauses, with their defaults filled in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextFormat {
    pub field_end: Vec<u8>,
    pub enclosure: Vec<u8>,
    pub escape: Vec<u8>,
    pub line_start: Vec<u8>,
    pub line_end: Vec<u8>,
}
