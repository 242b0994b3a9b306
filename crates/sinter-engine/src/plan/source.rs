//! Plans the sources that are not stored tables.

use std::mem;

use sinter_expr::{Expr, ExprKind};
use sinter_sql::ast::SetOperator;
use sinter_types::Result;

use super::restriction::{Restriction, Test, View};
use super::{Estimate, Nested, Operator, Planner, Query, Recursive, SetComparison};
use crate::logical::{Branch, Recursion, Select, SetTerm, Source, SourceKind};
use crate::system_table::SystemTable;

/// The guess for a source whose size is unknown until it is read.
const UNKNOWN_SIZE: Estimate = Estimate { rows: 100.0, cost: 100.0 };
const JSON_TABLE_SIZE: Estimate = Estimate { rows: 2.0, cost: 2.0 };

impl Planner<'_> {
    /// Plans a source that needs no choice of index. `conditions` are those of its join.
    pub(super) fn plan_source(
        &mut self,
        source: Source,
        conditions: &[Expr],
    ) -> Result<(Operator, Estimate)> {
        let first_slot = source.slots.start;
        match source.kind {
            SourceKind::Table(_) => Err(sinter_types::errors::internal("a table without an index")),
            SourceKind::System(table) => {
                Ok((system_read(table, source.slots, conditions), UNKNOWN_SIZE))
            }
            SourceKind::Values(rows) => {
                let count = rows.len() as f64;
                Ok((Operator::Values { rows, first_slot }, Estimate { rows: count, cost: count }))
            }
            SourceKind::Json(table) => {
                Ok((Operator::JsonTable { table, first_slot }, JSON_TABLE_SIZE))
            }
            SourceKind::PreviousRound(id) => {
                Ok((Operator::PreviousRound { id, first_slot }, Estimate { rows: 2.0, cost: 2.0 }))
            }
            SourceKind::Derived { query, arguments } => {
                let query = self.nested(*query, !arguments.is_empty())?;
                Ok(Nested { query, arguments: Some(arguments), conversions: None, first_slot }
                    .into_source())
            }
            SourceKind::Set { first, rest } => self.plan_set(*first, rest, first_slot),
            SourceKind::Recursive(recursion) => self.plan_recursion(*recursion, first_slot),
        }
    }

    /// Plans a query that lies inside another.
    pub fn nested(&mut self, select: Select, is_correlated: bool) -> Result<Query> {
        let enclosing = mem::replace(&mut self.is_correlated, is_correlated);
        let query = self.plan(select);
        self.is_correlated = enclosing;
        query
    }

    fn plan_branch(&mut self, branch: Branch, first_slot: usize) -> Result<(Operator, Estimate)> {
        let (query, conversions) = (self.plan(branch.query)?, Some(branch.conversions));
        Ok(Nested { query, arguments: None, conversions, first_slot }.into_source())
    }

    fn plan_set(
        &mut self,
        first: Branch,
        rest: Vec<SetTerm>,
        first_slot: usize,
    ) -> Result<(Operator, Estimate)> {
        let slots: Vec<usize> = (first_slot..first_slot + first.conversions.len()).collect();
        let keys = slots.iter().zip(&first.conversions);
        let keys: Vec<Expr> =
            keys.map(|(&slot, like)| Expr::column(slot, like.data_type.clone(), true)).collect();
        let (first, mut total) = self.plan_branch(first, first_slot)?;

        // A run of unions stays flat: its leading `distinct` operands share one set of seen rows.
        let (mut united, mut distinct) = (vec![first], 0);
        let unite = |mut operands: Vec<Operator>, distinct: usize| {
            if distinct > 0 {
                let input = Box::new(Operator::Append(operands.drain(..distinct).collect()));
                operands.insert(
                    0,
                    Operator::Distinct { input, keys: keys.clone(), carried: slots.clone() },
                );
            }
            Operator::Append(operands)
        };
        for SetTerm { operator, all, branch } in rest {
            let (right, estimate) = self.plan_branch(branch, first_slot)?;
            total.cost += estimate.cost;
            if operator == SetOperator::Union {
                total.rows += estimate.rows;
                united.push(right);
                distinct = if all { distinct } else { united.len() };
            } else {
                let left = unite(mem::take(&mut united), mem::take(&mut distinct));
                let (keys, slots) = (keys.clone(), slots.clone());
                let comparison = SetComparison { left, right, operator, all, keys, slots };
                united.push(Operator::Compare(Box::new(comparison)));
            }
        }
        Ok((unite(united, distinct), total))
    }

    fn plan_recursion(
        &mut self,
        recursion: Recursion,
        first_slot: usize,
    ) -> Result<(Operator, Estimate)> {
        let Recursion { id, anchor, steps, distinct } = recursion;
        let anchor = self.plan(anchor)?;
        let steps = steps.into_iter().map(|step| self.nested(step, true)).collect::<Result<_>>()?;
        let recursive = Recursive { id, anchor, steps, distinct, first_slot };
        Ok((Operator::Recursive(Box::new(recursive)), UNKNOWN_SIZE))
    }
}

impl Nested {
    fn into_source(self) -> (Operator, Estimate) {
        let estimate = self.query.estimate;
        (Operator::Nested(Box::new(self)), estimate)
    }
}

/// Passes on the conditions that name one database or one table.
fn system_read(
    table: &'static SystemTable,
    slots: std::ops::Range<usize>,
    conditions: &[Expr],
) -> Operator {
    let is_constant = |operand: &Expr| {
        !operand.contains(&|kind| matches!(kind, ExprKind::Column(_) | ExprKind::Outer(_)))
    };
    let name_in = |column: Option<usize>| {
        conditions.iter().find_map(|condition| {
            match Restriction::implied_by(condition, slots.clone()) {
                Restriction::Column {
                    position,
                    test:
                        Test::Compare {
                            operator: sinter_expr::Comparison::Equal,
                            operand,
                            view: View::AsStored,
                        },
                } if Some(position) == column && is_constant(&operand) => Some(operand),
                _ => None,
            }
        })
    };
    let (database, name) = (name_in(table.database_column), name_in(table.table_column));
    Operator::System { table, database, name, first_slot: slots.start }
}
