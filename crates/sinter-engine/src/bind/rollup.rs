//! WITH ROLLUP and GROUPING().
//!
//! A total's row has NULL for the keys that it sums over. So each key gets a slot, and whatever is
//! evaluated after the grouping reads that slot in place of the key's expression.

use std::mem;

use sinter_expr::{Expr, ExprKind};
use sinter_sql::ast;
use sinter_types::errors::wrong_arguments;
use sinter_types::limits::MAX_ROLLUP_KEYS;
use sinter_types::{DataType, IntSize, Result, Value};

use super::Binder;
use super::level::{Block, Clause};
use crate::errors;
use crate::logical::{Rollup, Select};

const MASK: DataType =
    DataType::Int { size: IntSize::Big, unsigned: false, width: Some(21), zerofill: false };

impl Binder<'_> {
    pub(super) fn grouping_call(&mut self, arguments: &[ast::Expr]) -> Result<Expr> {
        let block = &mut self.level.block;
        if block.clause == Clause::GroupBy {
            return Err(errors::cannot_group_on("GROUPING function"));
        }
        if !block.has_rollup || !block.clause.allows_aggregates() {
            return Err(errors::misplaced_aggregate());
        }
        let is_position =
            |it: &ast::Expr| matches!(it, ast::Expr::Literal(ast::Literal::Integer(_)));
        if arguments.len() > u64::BITS as usize || arguments.iter().any(is_position) {
            return Err(wrong_arguments("GROUPING function"));
        }
        let inside_aggregate = mem::replace(&mut block.inside_aggregate, true);
        let arguments = arguments.iter().map(|argument| sinter_expr::bind(argument, self));
        let arguments = arguments.collect::<Result<_>>()?;
        let block = &mut self.level.block;
        block.inside_aggregate = inside_aggregate;
        let known = block.grouping_calls.iter().find(|(other, _)| *other == arguments);
        let slot = known.map(|(_, slot)| *slot).unwrap_or_else(|| {
            let slot = block.allocate(1).start;
            block.grouping_calls.push((arguments, slot));
            slot
        });
        // An aggregate reads the rows before any total is made of them.
        Ok(if inside_aggregate {
            Expr::literal(Value::Int(0), MASK)
        } else {
            Expr::column(slot, MASK, true)
        })
    }
}

impl Block {
    pub fn reads_grouping(&self, expr: &Expr) -> bool {
        expr.contains(&|kind| {
            self.grouping_calls.iter().any(|(_, slot)| *kind == ExprKind::Column(*slot))
        })
    }

    /// Makes the select list, and the later clauses of `select`, read the keys' slots.
    pub fn roll_up(&mut self, select: &mut Select) -> Result<Rollup> {
        if self.group_keys.len() > MAX_ROLLUP_KEYS {
            return Err(errors::too_many_rollup_keys(MAX_ROLLUP_KEYS));
        }
        let first_slot = self.allocate(self.group_keys.len()).start;
        let keys = &self.group_keys;
        for (_, item) in &mut self.items {
            read_keys(item, keys, first_slot);
        }
        for expr in select.later_expressions_mut() {
            read_keys(expr, keys, first_slot);
        }
        let masks = self.grouping_calls.iter().map(|(arguments, slot)| {
            let places = (1..).zip(arguments).map(|(number, argument)| {
                let place = keys.iter().position(|key| key == argument);
                place.ok_or_else(|| errors::grouping_of_no_key(number))
            });
            Ok((places.collect::<Result<_>>()?, *slot))
        });
        Ok(Rollup { first_slot, masks: masks.collect::<Result<_>>()? })
    }
}

fn read_keys(expr: &mut Expr, keys: &[Expr], first_slot: usize) {
    expr.admit_null(&|part| {
        let place = keys.iter().position(|key| key == part);
        place.inspect(|place| part.kind = ExprKind::Column(first_slot + place)).is_some()
    });
}
