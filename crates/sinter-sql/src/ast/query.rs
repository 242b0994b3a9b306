//! Queries: SELECT, and what can stand in its place.

use super::{ColumnName, ColumnType, Expr, IntervalUnit, JsonFallback};

#[derive(Clone, Debug, PartialEq)]
pub struct Query {
    pub with: Option<With>,
    pub body: QueryBody,
    pub order_by: Vec<OrderItem>,
    pub limit: Option<Limit>,
    pub locks: Vec<LockClause>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum QueryBody {
    /// Also `TABLE t`, which is `SELECT * FROM t`.
    Select(Box<Select>),
    /// `VALUES ROW(..), ROW(..)`
    Values(Vec<Vec<Expr>>),
    /// A query in parentheses that has clauses of its own.
    Nested(Box<Query>),
    /// Operations that apply from left to right. INTERSECT binds tighter, so it nests.
    SetOperation { first: Box<QueryBody>, rest: Vec<SetTerm> },
}

#[derive(Clone, Debug, PartialEq)]
pub struct SetTerm {
    pub operator: SetOperator,
    pub all: bool,
    pub body: QueryBody,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SetOperator {
    Union,
    Except,
    Intersect,
}

#[derive(Clone, Debug, PartialEq)]
pub struct With {
    pub recursive: bool,
    pub tables: Vec<CommonTable>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CommonTable {
    pub name: String,
    pub columns: Vec<String>,
    pub query: Query,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Select {
    pub distinct: bool,
    pub straight_join: bool,
    pub calc_found_rows: bool,
    /// SQL_NO_CACHE, with which dump tools read a table.
    pub no_cache: bool,
    /// From the hint `/*+ MAX_EXECUTION_TIME(n) */`.
    pub time_limit_milliseconds: Option<u64>,
    pub items: Vec<SelectItem>,
    /// The references between commas. Empty without FROM, and for `FROM DUAL`.
    pub from: Vec<TableRef>,
    pub filter: Option<Expr>,
    pub group_by: Vec<Expr>,
    pub rollup: bool,
    pub having: Option<Expr>,
    pub windows: Vec<(String, Window)>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum SelectItem {
    /// `*`, or `table.*`
    Wildcard(Option<TableName>),
    /// A column without an alias.
    Column(Box<ColumnName>),
    /// `name` is the result column's: the alias, or else what MySQL takes from the source text.
    Expr { expr: Expr, name: String },
}

#[derive(Clone, Debug, PartialEq)]
pub struct OrderItem {
    /// An integer literal stands for a position in the select list.
    pub expr: Expr,
    pub descending: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limit {
    pub count: RowCount,
    pub offset: Option<RowCount>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RowCount {
    Literal(u64),
    Parameter(usize),
}

/// `FOR UPDATE`, `FOR SHARE` or `LOCK IN SHARE MODE`
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LockClause {
    pub exclusive: bool,
    /// Empty for every table.
    pub tables: Vec<TableName>,
    pub wait: LockWait,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LockWait {
    Wait,
    NoWait,
    SkipLocked,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TableName {
    pub database: Option<String>,
    pub name: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TableRef {
    Table(NamedTable),
    Derived(Box<DerivedTable>),
    JsonTable(Box<JsonTable>),
    /// Also `(a, b)`, as an inner join without a condition.
    Join(Box<Join>),
}

/// A table, a view or a common table expression.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamedTable {
    pub name: TableName,
    pub alias: Option<String>,
    pub hints: Vec<IndexHint>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IndexHint {
    pub kind: IndexHintKind,
    /// `None` for every purpose.
    pub purpose: Option<IndexHintPurpose>,
    pub indexes: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IndexHintKind {
    Use,
    Force,
    Ignore,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IndexHintPurpose {
    Join,
    OrderBy,
    GroupBy,
}

#[derive(Clone, Debug, PartialEq)]
pub struct DerivedTable {
    pub lateral: bool,
    pub query: Query,
    pub alias: String,
    pub columns: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Join {
    pub kind: JoinKind,
    pub left: TableRef,
    pub right: TableRef,
    pub condition: JoinCondition,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JoinKind {
    /// Also CROSS JOIN.
    Inner,
    /// An inner join that reads its left side first.
    Straight,
    Left,
    Right,
}

#[derive(Clone, Debug, PartialEq)]
pub enum JoinCondition {
    None,
    On(Expr),
    Using(Vec<String>),
    Natural,
}

#[derive(Clone, Debug, PartialEq)]
pub struct JsonTable {
    pub document: Expr,
    pub path: String,
    pub columns: Vec<JsonTableColumn>,
    pub alias: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum JsonTableColumn {
    Ordinality {
        name: String,
    },
    Exists {
        name: String,
        column_type: ColumnType,
        path: String,
    },
    Value {
        name: String,
        column_type: ColumnType,
        path: String,
        on_empty: JsonFallback,
        on_error: JsonFallback,
    },
    Nested {
        path: String,
        columns: Vec<JsonTableColumn>,
    },
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Window {
    /// The named window that this one builds on. `OVER w` has nothing else.
    pub base: Option<String>,
    pub partition_by: Vec<Expr>,
    pub order_by: Vec<OrderItem>,
    pub frame: Option<Frame>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    pub units: FrameUnits,
    pub start: FrameBound,
    pub end: FrameBound,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameUnits {
    Rows,
    Range,
}

#[derive(Clone, Debug, PartialEq)]
pub enum FrameBound {
    UnboundedPreceding,
    /// With a unit for `INTERVAL n unit PRECEDING`.
    Preceding(Expr, Option<IntervalUnit>),
    CurrentRow,
    Following(Expr, Option<IntervalUnit>),
    UnboundedFollowing,
}

impl From<QueryBody> for Query {
    fn from(body: QueryBody) -> Self {
        Self { with: None, body, order_by: Vec::new(), limit: None, locks: Vec::new() }
    }
}

impl Window {
    /// The expressions that partition and order the window.
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        self.partition_by.iter().chain(self.order_by.iter().map(|item| &item.expr))
    }

    pub fn expressions_mut(&mut self) -> impl Iterator<Item = &mut Expr> {
        self.partition_by.iter_mut().chain(self.order_by.iter_mut().map(|item| &mut item.expr))
    }
}
