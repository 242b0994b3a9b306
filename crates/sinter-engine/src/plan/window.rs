//! Stacks one operator for each window, with the slots that it must keep for those above it.

use std::mem;

use sinter_expr::{Expr, ExprKind};
use sinter_types::DataType;

use super::{Operator, WindowPass};
use crate::logical::{Select, slots_of};

pub fn add_windows(mut root: Operator, select: &mut Select) -> Operator {
    let mut passes = Vec::new();
    let mut wanted =
        slots_of(select.outputs.iter().chain(select.order.iter().map(|key| &key.expr)));
    for mut window in mem::take(&mut select.windows).into_iter().rev() {
        let mut carried = wanted.clone();
        carried.retain(|&slot| window.calls.iter().all(|call| call.slot != slot));
        wanted = slots_of(window.expressions_mut().map(|expr| &*expr));
        wanted.extend(&carried);
        wanted.sort_unstable();
        wanted.dedup();

        let operands = window.calls.iter_mut().flat_map(|call| call.function.operands_mut());
        let computed =
            operands.filter_map(|operand| precompute(operand, &mut select.width)).collect();
        let expressions = window.calls.iter_mut().flat_map(|call| call.expressions_mut());
        let argument_slots = slots_of(expressions.map(|expr| &*expr));
        carried.retain(|slot| !argument_slots.contains(slot));
        passes.push(WindowPass {
            input: Operator::OneRow,
            window,
            computed,
            argument_slots,
            carried,
        });
    }
    for pass in passes.into_iter().rev() {
        root = Operator::Window(Box::new(WindowPass { input: root, ..pass }));
    }
    root
}

/// Gives an operand a slot, so that it is evaluated once for a row, however many frames hold it.
fn precompute(operand: &mut Expr, width: &mut usize) -> Option<(Expr, usize)> {
    match &mut operand.kind {
        ExprKind::Column(_) | ExprKind::Literal(_) => return None,
        // As in MySQL, a quotient is rounded to its type before it becomes a double.
        ExprKind::Convert(inner) if matches!(inner.data_type, DataType::Decimal { .. }) => {
            return precompute(inner, width);
        }
        _ => {}
    }
    let slot = *width;
    *width += 1;
    let column = operand.stand_in(ExprKind::Column(slot));
    Some((mem::replace(operand, column), slot))
}
