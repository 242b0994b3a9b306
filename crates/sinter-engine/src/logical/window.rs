//! Window functions, gathered by the order in which they need their rows.

use sinter_expr::{Aggregate, Expr};
use sinter_sql::ast::WindowFunction;

use super::SortKey;

/// The calls that share a partitioning and an order, and so one sort.
#[derive(Clone)]
pub struct Window {
    /// As error messages name it.
    pub name: String,
    pub partition: Vec<Expr>,
    pub order: Vec<SortKey>,
    pub calls: Vec<WindowCall>,
}

#[derive(Clone)]
pub struct WindowCall {
    pub function: Windowed,
    pub extent: Extent,
    /// Receives the result.
    pub slot: usize,
}

#[derive(Clone)]
pub enum Windowed {
    Aggregate(Aggregate),
    Positional(Positional),
}

/// A function that ranks a row, or fetches a value from another.
#[derive(Clone)]
pub struct Positional {
    pub function: WindowFunction,
    pub value: Option<Expr>,
    /// The N of NTILE, LAG, LEAD and NTH_VALUE.
    pub count: Option<Expr>,
    pub default: Option<Expr>,
}

/// The rows around the current one that a call sees: what SQL calls the window's frame.
#[derive(Clone)]
pub struct Extent {
    /// Of the window that declared it.
    pub name: String,
    pub start: Edge,
    pub end: Edge,
}

#[derive(Clone)]
pub enum Edge {
    Partition,
    CurrentRow,
    /// The rows that sort as the current one does.
    Peers,
    Rows {
        distance: Expr,
        is_following: bool,
    },
    Range(Box<RangeEdge>),
}

/// Lies where the rows' `key` passes the current row's `limit`.
#[derive(Clone)]
pub struct RangeEdge {
    pub key: Expr,
    pub limit: Expr,
    pub distance: Expr,
    pub is_following: bool,
}

impl Window {
    /// Everything that reads a row.
    pub fn expressions_mut(&mut self) -> impl Iterator<Item = &mut Expr> {
        let order = self.order.iter_mut().map(|key| &mut key.expr);
        let calls = self.calls.iter_mut().flat_map(WindowCall::expressions_mut);
        self.partition.iter_mut().chain(order).chain(calls)
    }
}

impl WindowCall {
    pub fn expressions_mut(&mut self) -> impl Iterator<Item = &mut Expr> {
        let edges = [&mut self.extent.start, &mut self.extent.end];
        let ranges = edges.into_iter().filter_map(|edge| match edge {
            Edge::Range(range) => Some([&mut range.key, &mut range.limit]),
            _ => None,
        });
        self.function.operands_mut().into_iter().chain(ranges.flatten())
    }
}

impl Windowed {
    pub fn operands(&self) -> Vec<&Expr> {
        match self {
            Self::Aggregate(aggregate) => aggregate.expressions().collect(),
            Self::Positional(call) => call.value.iter().chain(&call.default).collect(),
        }
    }

    pub fn operands_mut(&mut self) -> Vec<&mut Expr> {
        match self {
            Self::Aggregate(aggregate) => aggregate.expressions_mut().collect(),
            Self::Positional(call) => call.value.iter_mut().chain(&mut call.default).collect(),
        }
    }
}

/// The call whose result is in `slot`.
pub fn window_call_in(windows: &[Window], slot: usize) -> Option<&WindowCall> {
    windows.iter().flat_map(|window| &window.calls).find(|call| call.slot == slot)
}
