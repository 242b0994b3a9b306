//! Visiting what is below an expression. Subqueries are not entered.

use super::{Expr, Query, Window};

/// The one body of the shared and the mutable visit.
macro_rules! visit_children {
    ($expr:ident, $visit:ident, $iter:ident, $of_window:ident $(, $mut:tt)?) => {
        match $expr {
            Expr::Literal(_)
            | Expr::Column(_)
            | Expr::Parameter(_)
            | Expr::UserVariable(_)
            | Expr::SystemVariable(_)
            | Expr::Default
            | Expr::DefaultOf(_)
            | Expr::InsertedValue(_)
            | Expr::Subquery(_)
            | Expr::Exists(_) => {}
            Expr::Assign { value: operand, .. }
            | Expr::Not(operand)
            | Expr::Negate(operand)
            | Expr::BitNot(operand)
            | Expr::IsNull { operand, .. }
            | Expr::IsTruth { operand, .. }
            | Expr::Collate { operand, .. }
            | Expr::InSubquery { operand, .. }
            | Expr::Quantified { operand, .. }
            | Expr::Cast { operand, .. }
            | Expr::ConvertCharset { operand, .. }
            | Expr::Extract { operand, .. } => $visit(operand),
            Expr::Xor(left, right)
            | Expr::Binary { left, right, .. }
            | Expr::Compare { left, right, .. }
            | Expr::MemberOf { operand: left, array: right }
            | Expr::AddInterval { operand: left, amount: right, .. }
            | Expr::TimestampDiff { start: left, end: right, .. } => {
                $visit(left);
                $visit(right);
            }
            Expr::Row(list) | Expr::And(list) | Expr::Or(list) => list.$iter().for_each($visit),
            Expr::Char { codes, .. } => codes.$iter().for_each($visit),
            Expr::Call(call) => call.arguments.$iter().for_each($visit),
            Expr::SequenceCall(call) => call.value.$iter().for_each($visit),
            Expr::JsonValue(call) => $visit(&$($mut)? call.document),
            Expr::Match(search) => {
                search.columns.$iter().chain([&$($mut)? search.query]).for_each($visit);
            }
            Expr::Between { operand, low, high, .. } => {
                [operand, low, high].into_iter().for_each(|child| $visit(child));
            }
            Expr::InList { operand, list, .. } => {
                $visit(operand);
                list.$iter().for_each($visit);
            }
            Expr::Like { operand, pattern, escape, .. } => {
                [operand, pattern].into_iter().chain(escape).for_each(|child| $visit(child));
            }
            Expr::Trim { remove, operand, .. } => {
                remove.$iter().chain([operand]).for_each(|child| $visit(child));
            }
            Expr::Case(case) => {
                let branches = case.branches.$iter().flat_map(|(when, then)| [when, then]);
                case.operand.$iter().chain(branches).chain(case.otherwise.$iter()).for_each($visit);
            }
            Expr::Aggregate(call) => {
                let order = call.order_by.$iter().map(|item| &$($mut)? item.expr);
                let window = call.window.$iter().flat_map(Window::$of_window);
                call.arguments.$iter().chain(order).chain(window).for_each($visit);
            }
            Expr::WindowCall(call) => {
                call.arguments.$iter().chain(call.window.$of_window()).for_each($visit);
            }
        }
    };
}

impl Expr {
    pub fn for_each_child<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        visit_children!(self, visit, iter, expressions);
    }

    pub fn for_each_child_mut(&mut self, visit: &mut dyn FnMut(&mut Expr)) {
        visit_children!(self, visit, iter_mut, expressions_mut, mut);
    }

    /// Whether this node or one below it passes `test`.
    pub fn any<'a>(&'a self, test: &mut impl FnMut(&'a Expr) -> bool) -> bool {
        let mut found = test(self);
        if !found {
            self.for_each_child(&mut |child| found = found || child.any(test));
        }
        found
    }

    /// Visits this node and all below it, parents first.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        self.for_each_child(&mut |child| child.walk(visit));
    }

    /// The query that this node itself holds.
    pub fn query(&self) -> Option<&Query> {
        match self {
            Self::Subquery(query)
            | Self::Exists(query)
            | Self::InSubquery { query, .. }
            | Self::Quantified { query, .. } => Some(query),
            _ => None,
        }
    }

    pub fn query_mut(&mut self) -> Option<&mut Query> {
        match self {
            Self::Subquery(query)
            | Self::Exists(query)
            | Self::InSubquery { query, .. }
            | Self::Quantified { query, .. } => Some(query),
            _ => None,
        }
    }
}
