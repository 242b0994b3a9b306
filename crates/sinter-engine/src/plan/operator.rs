//! A planned query: a tree of operators that fill the slots of one frame, row after row.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use sinter_catalog::{Index, Table};
use sinter_expr::{Expr, ExprKind, JsonTable};
use sinter_sql::ast;
use sinter_store::{Lock, Spread};
use sinter_types::ResultColumn;

use super::ranges::KeyColumn;
use super::restriction::Restriction;
use crate::logical::{Grouping, Side, SortKey, Window};
use crate::system_table::SystemTable;

pub struct Query {
    pub root: Operator,
    pub width: usize,
    /// The slots that hold a row of the result.
    pub outputs: Range<usize>,
    pub columns: Vec<ResultColumn>,
    pub estimate: Estimate,
}

#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    pub rows: f64,
    /// In rows read in key order.
    pub cost: f64,
}

pub enum Operator {
    /// One row, with no columns.
    OneRow,
    Read(Box<TableRead>),
    /// Reads of one table, of which no two give the same row.
    IndexUnion(Vec<Operator>),
    JsonTable {
        table: Box<JsonTable>,
        first_slot: usize,
    },
    System {
        table: &'static SystemTable,
        database: Option<Expr>,
        name: Option<Expr>,
        first_slot: usize,
    },
    Values {
        rows: Vec<Vec<Expr>>,
        first_slot: usize,
    },
    Nested(Box<Nested>),
    Recursive(Box<Recursive>),
    PreviousRound {
        id: usize,
        first_slot: usize,
    },

    /// Runs `inner` for each row of `outer`.
    Join {
        outer: Box<Operator>,
        inner: Box<Operator>,
        batching: Option<Box<Batching>>,
    },
    /// The rows of `input` or, if it has none, one with NULL in `slots`.
    Optional {
        input: Box<Operator>,
        slots: Vec<usize>,
    },
    HashLookup(Box<HashLookup>),
    Append(Vec<Operator>),
    Compare(Box<SetComparison>),

    Filter {
        input: Box<Operator>,
        condition: Expr,
    },
    Group(Box<Group>),
    Window(Box<WindowPass>),
    Project {
        input: Box<Operator>,
        expressions: Vec<Expr>,
        first_slot: usize,
    },
    Distinct {
        input: Box<Operator>,
        keys: Vec<Expr>,
        carried: Vec<usize>,
    },
    Sort(Box<Sort>),
    Limit {
        input: Box<Operator>,
        limit: ast::Limit,
        counts_all_rows: bool,
    },
}

pub struct TableRead {
    pub table: Arc<Table>,
    pub alias: String,
    pub first_slot: usize,
    /// By column position.
    pub wanted: Vec<bool>,
    pub restriction: Restriction,
    pub condition: Option<Expr>,
    pub path: Path,
    pub lock: Option<Lock>,
    pub skips_mismatches: bool,
    /// By FORCE INDEX.
    pub is_forced: bool,
    /// The indexes that could have narrowed the read.
    pub candidates: Vec<usize>,
    /// The index's order saves a sort.
    pub is_for_order: bool,
    /// It is one of several reads, between which a row may move. Its repeats are removed later.
    pub takes_candidates: bool,
    /// For EXPLAIN, if the store has partitions.
    pub spread: Option<Spread>,
}

/// One way to read a table.
#[derive(Clone)]
pub struct Path {
    /// A position among the table's indexes.
    pub index: usize,
    /// The leading key columns that the restriction narrows.
    pub narrowed: Vec<KeyColumn>,
    /// How many of those have a single value.
    pub pinned: usize,
    /// At most one row is read.
    pub is_unique: bool,
    pub is_covering: bool,
    /// The rows come in the order that the query wants.
    pub is_ordered: bool,
    pub reverse: bool,
    pub estimate: Estimate,
    /// For a SEARCH or FULLTEXT index, which has no key. `narrowed` then has what it is asked about.
    pub search: Option<Rc<Search>>,
    /// A log-fed index gives no order, but can leave out the rows that a sort would drop.
    pub top: Option<Top>,
}

pub struct Search {
    /// Made [for a search](Restriction::for_search).
    pub restriction: Restriction,
    pub order: SearchOrder,
    /// The read feeds a count for each combination of these value fields, which the index can give.
    pub tallied: Option<Vec<usize>>,
}

pub enum SearchOrder {
    Any,
    /// Value fields, and whether each descends.
    Values(Vec<(usize, bool)>),
    /// By this MATCH, descending.
    Rank(Expr),
}

#[derive(Clone, Copy)]
pub struct Top {
    pub limit: ast::Limit,
    /// Otherwise the index has only the first keys of the order.
    pub has_whole_order: bool,
}

/// A derived table, or one operand of a set operation.
pub struct Nested {
    pub query: Query,
    /// Without arguments of its own, the query gets those of the one that holds it.
    pub arguments: Option<Vec<Expr>>,
    /// From the query's row to the slots' types.
    pub conversions: Option<Vec<Expr>>,
    pub first_slot: usize,
}

/// How a join fetches the matches of many outer rows at once.
pub struct Batching {
    /// Over a row of the inner table alone.
    pub stored_keys: Vec<Side>,
    pub sought_keys: Vec<Side>,
    /// What an outer row must keep while it waits.
    pub outer_slots: Vec<usize>,
    /// Where a LIMIT is expected to stop the join.
    pub rows_wanted: Option<f64>,
}

/// The rows of `input` whose `stored_keys` equal the frame's `sought_keys`. The input is read
/// once in a statement, so it may depend on no other table and no argument.
pub struct HashLookup {
    pub id: usize,
    pub input: Operator,
    pub stored_keys: Vec<Side>,
    pub sought_keys: Vec<Side>,
    pub carried: Vec<usize>,
}

/// EXCEPT and INTERSECT. Both sides fill the same slots.
pub struct SetComparison {
    pub left: Operator,
    pub right: Operator,
    pub operator: ast::SetOperator,
    pub all: bool,
    pub keys: Vec<Expr>,
    pub slots: Vec<usize>,
}

pub struct Recursive {
    pub id: usize,
    pub anchor: Query,
    pub steps: Vec<Query>,
    pub distinct: bool,
    pub first_slot: usize,
}

pub struct Group {
    pub input: Operator,
    pub grouping: Grouping,
    /// The slots that later operators read. They get the values of each group's first row.
    pub carried: Vec<usize>,
    /// The slots that the aggregates read.
    pub argument_slots: Vec<usize>,
    /// The rows of each group come together.
    pub is_presorted: bool,
}

/// Sorts the rows as one window wants them, and fills the slots of its calls.
pub struct WindowPass {
    pub input: Operator,
    pub window: Window,
    /// Operands of the calls, each with the slot in which they find it.
    pub computed: Vec<(Expr, usize)>,
    /// The slots that the calls read.
    pub argument_slots: Vec<usize>,
    /// The other slots that later operators read.
    pub carried: Vec<usize>,
}

pub struct Sort {
    pub input: Operator,
    pub keys: Vec<SortKey>,
    pub carried: Vec<usize>,
    /// Of rows with equal keys, only the first is kept.
    pub unique: bool,
    /// No row past this limit is wanted.
    pub limit: Option<ast::Limit>,
}

impl Recursive {
    pub fn queries(&self) -> impl Iterator<Item = &Query> {
        [&self.anchor].into_iter().chain(&self.steps)
    }
}

impl TableRead {
    pub fn index(&self) -> &Index {
        &self.table.indexes[self.path.index]
    }

    /// Whether its rows come in the order that the query wants.
    pub fn is_ordered(&self) -> bool {
        self.path.is_ordered && !self.index().is_log_fed()
    }

    /// Whether it tests its rows, and no index could have found them.
    pub fn lacks_index(&self) -> bool {
        let slots = self.first_slot..self.first_slot + self.wanted.len();
        let reads_row =
            |kind: &ExprKind| matches!(kind, ExprKind::Column(slot) if slots.contains(slot));
        self.candidates.is_empty()
            && self.condition.as_ref().is_some_and(|it| it.contains(&reads_row))
    }

    pub fn wanted_positions(&self) -> impl Iterator<Item = usize> {
        (0..self.wanted.len()).filter(|&position| self.wanted[position])
    }
}

impl Operator {
    /// The operators below this one that fill the same frame.
    pub fn inputs(&self) -> Vec<&Operator> {
        match self {
            Self::OneRow
            | Self::Read(_)
            | Self::System { .. }
            | Self::Values { .. }
            | Self::JsonTable { .. }
            | Self::Nested(_)
            | Self::Recursive(_)
            | Self::PreviousRound { .. } => Vec::new(),
            Self::Join { outer, inner, .. } => vec![outer, inner],
            Self::HashLookup(lookup) => vec![&lookup.input],
            Self::Append(inputs) | Self::IndexUnion(inputs) => inputs.iter().collect(),
            Self::Compare(sets) => vec![&sets.left, &sets.right],
            Self::Group(group) => vec![&group.input],
            Self::Window(pass) => vec![&pass.input],
            Self::Sort(sort) => vec![&sort.input],
            Self::Optional { input, .. }
            | Self::Filter { input, .. }
            | Self::Project { input, .. }
            | Self::Distinct { input, .. }
            | Self::Limit { input, .. } => vec![input],
        }
    }

    /// The read, if the operator is no more than one read.
    pub fn only_read(&self) -> Option<&TableRead> {
        match self {
            Self::Read(read) => Some(read),
            Self::Filter { input, .. } | Self::Optional { input, .. } => input.only_read(),
            _ => None,
        }
    }

    pub fn filtered(self, conditions: Vec<Expr>) -> Self {
        match all_of(conditions) {
            Some(condition) => Self::Filter { input: Box::new(self), condition },
            None => self,
        }
    }

    pub fn joined(self, inner: Self, batching: Option<Batching>) -> Self {
        match self {
            Self::OneRow => inner,
            outer => Self::Join {
                outer: Box::new(outer),
                inner: Box::new(inner),
                batching: batching.map(Box::new),
            },
        }
    }
}

pub fn all_of(mut conditions: Vec<Expr>) -> Option<Expr> {
    if conditions.len() > 1 { Some(Expr::and(conditions)) } else { conditions.pop() }
}
