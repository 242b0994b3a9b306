//! A query with its names and types resolved, before any choice of index or join order.
//!
//! Each SELECT has a **frame**: one row of numbered slots, in which its expressions find the
//! columns of all its tables and the results of its aggregates. A nested query has a frame of its
//! own, and gets what it needs of the enclosing one as **arguments** (`ExprKind::Outer`).

mod expr;
mod window;

use std::ops::Range;
use std::sync::Arc;

use sinter_catalog::Table;
use sinter_expr::{Aggregate, Coercibility, Comparison, Expr, ExprKind, JsonTable};
use sinter_sql::ast;
use sinter_store::Lock;
use sinter_types::ResultColumn;

pub use self::expr::*;
pub use self::window::*;
use crate::system_table::SystemTable;

#[derive(Clone, Default)]
pub struct Select {
    /// FROM and WHERE.
    pub from: Join,
    pub grouping: Option<Grouping>,
    pub having: Option<Expr>,
    pub windows: Vec<Window>,
    pub outputs: Vec<Expr>,
    pub columns: Vec<ResultColumn>,
    pub distinct: bool,
    pub order: Vec<SortKey>,
    pub limit: Option<ast::Limit>,
    /// SQL_CALC_FOUND_ROWS: rows past the limit are counted.
    pub counts_all_rows: bool,
    /// The number of slots in the frame.
    pub width: usize,
}

/// An inner join, whose members may be read in any order.
#[derive(Clone, Default)]
pub struct Join {
    pub members: Vec<Member>,
    pub conditions: Vec<Expr>,
    /// STRAIGHT_JOIN: the members are read as written.
    pub keeps_order: bool,
    pub drivers: Vec<Driver>,
}

/// The distinct rows of an IN subquery among the conditions. Joining with them changes no
/// result, and may let an index find the rows that the condition would otherwise sift out.
#[derive(Clone)]
pub struct Driver {
    pub source: Source,
    pub conditions: Vec<Expr>,
}

#[derive(Clone)]
pub enum Member {
    Source(Source),
    /// The inner side of an outer join, with ON among its conditions. Where it has no row, its
    /// slots are NULL.
    Optional(Join),
}

#[derive(Clone)]
pub struct Source {
    pub alias: String,
    pub slots: Range<usize>,
    pub kind: SourceKind,
}

#[derive(Clone)]
pub enum SourceKind {
    Table(TableSource),
    System(&'static SystemTable),
    Derived {
        query: Box<Select>,
        arguments: Vec<Expr>,
    },
    Values(Vec<Vec<Expr>>),
    Json(Box<JsonTable>),
    /// UNION, EXCEPT and INTERSECT, from left to right.
    Set {
        first: Box<Branch>,
        rest: Vec<SetTerm>,
    },
    Recursive(Box<Recursion>),
    /// Inside the steps of the recursion with this id: the rows of the round before.
    PreviousRound(usize),
}

#[derive(Clone)]
pub struct TableSource {
    pub table: Arc<Table>,
    /// By position among the table's indexes: what hints and visibility allow.
    pub usable_indexes: Vec<bool>,
    /// FORCE INDEX: a full scan is the last resort.
    pub avoids_scan: bool,
    pub lock: Option<Lock>,
    /// An UPDATE, which under READ COMMITTED passes over locked rows that do not match.
    pub skips_mismatches: bool,
}

/// One operand of a set operation. It shares the arguments of the query that holds it.
#[derive(Clone)]
pub struct Branch {
    pub query: Select,
    /// From the query's output row to the operation's column types.
    pub conversions: Vec<Expr>,
}

#[derive(Clone)]
pub struct SetTerm {
    pub operator: ast::SetOperator,
    pub all: bool,
    pub branch: Branch,
}

#[derive(Clone)]
pub struct Recursion {
    pub id: usize,
    pub anchor: Select,
    pub steps: Vec<Select>,
    pub distinct: bool,
}

#[derive(Clone, Default)]
pub struct Grouping {
    pub keys: Vec<Expr>,
    /// Each with the slot that receives its result.
    pub aggregates: Vec<(Aggregate, usize)>,
    pub rollup: Option<Rollup>,
}

#[derive(Clone)]
pub struct Rollup {
    /// Where the keys' values start. A total has NULL for those that it sums over.
    pub first_slot: usize,
    /// Each GROUPING(): the places of its arguments among the keys, and the slot for its result.
    pub masks: Vec<(Vec<usize>, usize)>,
}

#[derive(Clone, PartialEq)]
pub struct SortKey {
    pub expr: Expr,
    pub descending: bool,
}

/// A query inside an expression. `Q` is the query: logical at first, then planned.
pub struct Subquery<Q> {
    pub query: Q,
    pub kind: SubqueryKind,
}

pub enum SubqueryKind {
    Scalar,
    Exists,
    Comparison(Box<RowComparison>),
}

/// IN, ANY and ALL, or a row against a one-row query. The operands follow the query's arguments.
pub struct RowComparison {
    pub operand_count: usize,
    /// Over the operands followed by one row of the query.
    pub test: Expr,
    pub quantifier: Quantifier,
    /// For IN: the operands' sides of the test's equalities, and the rows' sides.
    pub equalities: Option<(Vec<Side>, Vec<Side>)>,
    /// For a test that the lowest and the highest row decide: the rows' side of it.
    pub ordered_by: Option<Side>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Quantifier {
    Any,
    All,
    OnlyRow,
}

impl RowComparison {
    pub fn new(operand_count: usize, test: Expr, quantifier: Quantifier) -> Self {
        let terms = match &test.kind {
            ExprKind::And(terms) => terms.as_slice(),
            _ => std::slice::from_ref(&test),
        };
        let equality = |term| match sides_of(term)? {
            (Comparison::Equal, left, right) if quantifier == Quantifier::Any => {
                Some((left, right))
            }
            _ => None,
        };
        let equalities: Option<_> = terms.iter().map(equality).collect();
        let ordered_by = sides_of(&test).filter(|_| equalities.is_none()).map(|(.., right)| right);
        Self { operand_count, test, quantifier, equalities, ordered_by }
    }
}

impl Select {
    /// What is evaluated after FROM and WHERE.
    pub fn later_expressions_mut(&mut self) -> impl Iterator<Item = &mut Expr> {
        let grouping = self.grouping.iter_mut().flat_map(|grouping| {
            let arguments =
                grouping.aggregates.iter_mut().flat_map(|(call, _)| call.expressions_mut());
            grouping.keys.iter_mut().chain(arguments)
        });
        let order = self.order.iter_mut().map(|key| &mut key.expr);
        let windows = self.windows.iter_mut().flat_map(Window::expressions_mut);
        grouping.chain(&mut self.having).chain(windows).chain(&mut self.outputs).chain(order)
    }

    /// Whether two runs with the same arguments may give different rows.
    pub fn is_volatile(&mut self) -> bool {
        let mut found = self.later_expressions_mut().any(|expr| expr.is_volatile());
        self.from.for_each_expression_mut(&mut |expr| found |= expr.is_volatile());
        self.from.for_each_source_mut(&mut |source| {
            found |= match &mut source.kind {
                SourceKind::Derived { query, .. } => query.is_volatile(),
                SourceKind::Values(rows) => rows.iter().flatten().any(Expr::is_volatile),
                SourceKind::Set { first, rest } => {
                    first.query.is_volatile()
                        || rest.iter_mut().any(|term| term.branch.query.is_volatile())
                }
                SourceKind::Recursive(recursion) => {
                    recursion.anchor.is_volatile()
                        || recursion.steps.iter_mut().any(Self::is_volatile)
                }
                _ => false,
            };
        });
        found
    }

    /// As a derived table. A bare aggregate then holds to its collation as a stored column does.
    fn column_coercibilities(&self) -> Vec<Coercibility> {
        let aggregates = self.grouping.iter().flat_map(|grouping| &grouping.aggregates);
        let results: foldhash::HashSet<usize> = aggregates.map(|(_, slot)| *slot).collect();
        let coercibility = |output: &Expr| match output.kind {
            ExprKind::Column(slot) if results.contains(&slot) => {
                Coercibility::Implicit.for_type(&output.data_type)
            }
            _ => output.coercibility,
        };
        self.outputs.iter().map(coercibility).collect()
    }
}

impl Join {
    pub fn of(source: Source) -> Self {
        Self { members: vec![Member::Source(source)], ..Self::default() }
    }

    pub fn add_condition(&mut self, condition: Expr) {
        match condition.kind {
            ExprKind::And(terms) => terms.into_iter().for_each(|term| self.add_condition(term)),
            _ => self.conditions.push(condition),
        }
    }

    pub fn absorb(&mut self, other: Join) {
        self.members.extend(other.members);
        self.conditions.extend(other.conditions);
        self.keeps_order |= other.keeps_order;
        self.drivers.extend(other.drivers);
    }

    /// Every source, those of outer joins included.
    pub fn sources(&self) -> Vec<&Source> {
        self.members.iter().flat_map(Member::sources).collect()
    }

    pub fn for_each_source_mut(&mut self, visit: &mut impl FnMut(&mut Source)) {
        self.drivers.iter_mut().for_each(|driver| visit(&mut driver.source));
        for member in &mut self.members {
            match member {
                Member::Source(source) => visit(source),
                Member::Optional(join) => join.for_each_source_mut(visit),
            }
        }
    }

    /// Visits the expressions that read this join's frame.
    pub fn for_each_expression_mut(&mut self, visit: &mut impl FnMut(&mut Expr)) {
        let of_drivers = self.drivers.iter_mut().flat_map(|driver| &mut driver.conditions);
        self.conditions.iter_mut().chain(of_drivers).for_each(&mut *visit);
        for member in &mut self.members {
            match member {
                Member::Optional(join) => join.for_each_expression_mut(visit),
                Member::Source(Source { kind: SourceKind::Derived { arguments, .. }, .. }) => {
                    arguments.iter_mut().for_each(&mut *visit);
                }
                Member::Source(Source { kind: SourceKind::Json(table), .. }) => {
                    visit(&mut table.document)
                }
                Member::Source(_) => {}
            }
        }
    }
}

impl TableSource {
    pub fn without_log_fed(&self) -> Self {
        let indexes = self.usable_indexes.iter().zip(&self.table.indexes);
        Self {
            usable_indexes: indexes.map(|(usable, it)| *usable && !it.is_log_fed()).collect(),
            ..self.clone()
        }
    }
}

impl SourceKind {
    /// Those of the source's columns, if a query computes them.
    pub fn coercibilities(&self) -> Vec<Coercibility> {
        let of = |row: &[Expr]| row.iter().map(|expr| expr.coercibility).collect();
        match self {
            Self::Derived { query, .. } => query.column_coercibilities(),
            Self::Values(rows) => of(rows.first().map_or(&[], Vec::as_slice)),
            Self::Set { first, .. } => of(&first.conversions),
            Self::Recursive(recursion) => of(&recursion.anchor.outputs),
            _ => Vec::new(),
        }
    }
}

impl Member {
    pub fn sources(&self) -> Vec<&Source> {
        match self {
            Self::Source(source) => vec![source],
            Self::Optional(join) => join.sources(),
        }
    }

    pub fn slots(&self) -> impl Iterator<Item = usize> + '_ {
        self.sources().into_iter().flat_map(|source| source.slots.clone())
    }
}
