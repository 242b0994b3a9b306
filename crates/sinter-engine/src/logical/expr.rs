//! Looking into bound expressions, and rewriting them.

use sinter_expr::{Comparison, Expr, ExprKind};
use sinter_types::Collation;

/// Calls `visit` with each slot that `expr` reads.
pub fn for_each_slot(expr: &Expr, visit: &mut impl FnMut(usize)) {
    expr.visit(&mut |node| {
        if let ExprKind::Column(slot) = node.kind {
            visit(slot);
        }
    });
}

/// Sorted, and each once.
pub fn slots_of<'a>(expressions: impl IntoIterator<Item = &'a Expr>) -> Vec<usize> {
    let mut slots = Vec::new();
    expressions.into_iter().for_each(|expr| for_each_slot(expr, &mut |slot| slots.push(slot)));
    slots.sort_unstable();
    slots.dedup();
    slots
}

/// Whether `expr` reads any slot of its frame.
pub fn reads_frame(expr: &Expr) -> bool {
    expr.contains(&|kind| matches!(kind, ExprKind::Column(_)))
}

/// One side of a comparison. As keys, the two sides order as the comparison orders them.
#[derive(Clone)]
pub struct Side {
    pub expr: Expr,
    pub collation: Collation,
}

pub fn sides_of(comparison: &Expr) -> Option<(Comparison, Side, Side)> {
    let ExprKind::Compare { operator, left, right, collation } = &comparison.kind else {
        return None;
    };
    let side = |expr: &Expr| Side { expr: expr.clone(), collation: *collation };
    Some((*operator, side(left), side(right)))
}

/// Replaces each node for which `replacement` has an answer, and does not look inside it.
pub fn substitute(expr: &mut Expr, replacement: &mut impl FnMut(&Expr) -> Option<Expr>) {
    match replacement(expr) {
        Some(new) => *expr = new,
        None => expr.children_mut().for_each(|child| substitute(child, replacement)),
    }
}
