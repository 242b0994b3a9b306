//! Finds the joins that can look up many outer rows with one scan.

use sinter_expr::{Comparison, Expr, ExprKind};

use super::restriction::Test;
use super::{Batching, Operator, TableRead};
use crate::logical::{Side, reads_frame};

/// `outer_slots` are those that are filled before `inner` runs, and that something reads.
pub fn batching(
    inner: &Operator,
    outer_slots: Vec<usize>,
    rows_wanted: Option<f64>,
) -> Option<Batching> {
    let read = inner.only_read().filter(|read| !read.index().is_log_fed())?;
    let constants = read.restriction.of_constants();
    let joined = read.path.narrowed.iter().filter(|key| !constants.narrows(key.position));
    let (stored_keys, sought_keys): (Vec<Side>, Vec<Side>) =
        joined.map(|key| equality(read, key.position)).collect::<Option<_>>()?;
    sought_keys.iter().any(|side| reads_frame(&side.expr)).then_some(Batching {
        stored_keys,
        sought_keys,
        outer_slots,
        rows_wanted,
    })
}

/// The column, in a row of its table alone, and the value that it must equal.
fn equality(read: &TableRead, position: usize) -> Option<(Side, Side)> {
    let Test::Compare { operator: Comparison::Equal, operand, .. } =
        read.restriction.pin(position)?
    else {
        return None;
    };
    let data_type = &read.table.columns[position].data_type;
    let side = |expr| Side { expr, collation: data_type.collation() };
    let runs_query = operand.contains(&|kind| matches!(kind, ExprKind::Subquery { .. }));
    (read.wanted[position] && !runs_query)
        .then(|| (side(Expr::column(position, data_type.clone(), true)), side(operand.clone())))
}
