//! Stacks the operators of one SELECT on its join.

use std::mem;

use sinter_catalog::Index;
use sinter_expr::{Expr, ExprKind};
use sinter_sql::ast::Limit;
use sinter_types::Result;

use super::access::{FirstRows, Goal};
use super::computed::Computed;
use super::slice::Slice;
use super::{Estimate, Group, Operator, Planner, Query, Sort, rewrite, window};
use crate::logical::{
    Grouping, Join, Member, Select, SortKey, Source, SourceKind, for_each_slot, slots_of,
};
use crate::stack::check_stack;

/// The share of rows guessed to start a new group.
const SHARE_DISTINCT: f64 = 0.1;

impl Planner<'_> {
    pub fn plan(&mut self, mut select: Select) -> Result<Query> {
        check_stack()?;
        rewrite::simplify(&mut select);
        select.order.retain(|key| !key.expr.is_constant());
        let limit = select.limit.filter(|_| !select.counts_all_rows);
        let (mut root, mut estimate) = self.rows_and_groups(&mut select, limit)?;
        root = root.filtered(select.having.take().into_iter().collect());
        if !select.windows.is_empty() {
            root = window::add_windows(root, &mut select);
        }

        let outputs = select.width..select.width + select.outputs.len();
        root = project_and_sort(root, &mut select, limit);
        if let Some(limit) = select.limit {
            let counts_all_rows = select.counts_all_rows;
            root = Operator::Limit { input: Box::new(root), limit, counts_all_rows };
            estimate.rows = estimate.rows.min(self.rows_wanted(limit).unwrap_or(f64::MAX)).max(1.0);
        }
        Ok(Query { root, width: outputs.end, outputs, columns: select.columns, estimate })
    }

    /// FROM, WHERE and GROUP BY. Clears the query's order if the rows already have it.
    fn rows_and_groups(
        &mut self,
        select: &mut Select,
        limit: Option<Limit>,
    ) -> Result<(Operator, Estimate)> {
        let mut needed = vec![false; select.width];
        let mut mark = |expr: &mut Expr| for_each_slot(expr, &mut |slot| needed[slot] = true);
        select.from.for_each_expression_mut(&mut mark);
        select.later_expressions_mut().for_each(mark);
        let mut from = mem::take(&mut select.from);
        let (computed, has_log_fed) =
            (self.computed_keys(select, &mut from), is_one_log_fed_table(&from));

        let Some(grouping) = select.grouping.take() else {
            let order =
                column_order(&select.order, &computed).filter(|_| select.windows.is_empty());
            let stops_early = order.is_some() && select.having.is_none() && !select.distinct;
            let first_rows =
                limit.filter(|_| has_log_fed && sorts_rows_as_read(select)).and_then(|limit| {
                    Some(FirstRows {
                        keys: select.order.clone(),
                        limit,
                        count: self.rows_wanted(limit)?,
                    })
                });
            let limit = limit.filter(|_| stops_early).and_then(|limit| self.rows_wanted(limit));
            let is_wanted = order.is_some();
            let goal = Goal { order: order.unwrap_or_default(), limit, first_rows, tallied: None };
            let joined = self.join(from, &needed, &goal)?;
            if is_wanted && joined.is_ordered {
                select.order.clear();
            }
            return Ok((joined.operator, joined.estimate));
        };

        let mut carried = slots_of(select.later_expressions_mut().map(|expr| &*expr));
        carried.retain(|slot| grouping.aggregates.iter().all(|(_, result)| result != slot));
        if grouping.keys.is_empty() {
            select.order.clear();
        }
        if carried.is_empty()
            && let Some(extremes) = self.extremes(&from, &grouping, &needed)
        {
            return Ok((extremes, Estimate { rows: 1.0, cost: 1.0 }));
        }
        let (order, serves_order_by) = group_order(&grouping, &select.order, &computed).unzip();
        let is_wanted = order.is_some();
        let tallied = (has_log_fed && only_counts(&grouping, &carried))
            .then(|| grouping.keys.iter().map(|key| computed.column_of(key)).collect());
        let goal = Goal {
            order: order.unwrap_or_default(),
            tallied: tallied.flatten(),
            ..Goal::default()
        };
        let joined = self.join(from, &needed, &goal)?;
        let is_presorted = is_wanted && joined.is_ordered;
        if is_presorted && serves_order_by == Some(true) && select.windows.is_empty() {
            select.order.clear();
        }
        let share = if grouping.keys.is_empty() { 0.0 } else { SHARE_DISTINCT };
        let estimate =
            Estimate { rows: (joined.estimate.rows * share).max(1.0), ..joined.estimate };
        let argument_slots =
            slots_of(grouping.aggregates.iter().flat_map(|(call, _)| call.expressions()));
        let mut group =
            Group { input: joined.operator, grouping, carried, argument_slots, is_presorted };
        if group.grouping.rollup.is_some() && !is_presorted {
            group = presorted(group);
        }
        Ok((Operator::Group(Box::new(group)), estimate))
    }

    /// What indexes hold, if the query is ordered or grouped by an expression.
    fn computed_keys(&self, select: &Select, from: &mut Join) -> Computed {
        let mut computed = Computed::default();
        let grouped = select.grouping.iter().flat_map(|grouping| &grouping.keys);
        let mut keys = select.order.iter().map(|key| &key.expr).chain(grouped);
        if keys.any(|key| !matches!(key.kind, ExprKind::Column(_))) {
            from.for_each_source_mut(&mut |source| {
                if let SourceKind::Table(stored) = &source.kind {
                    computed.add(&stored.table, source.slots.start, self.env.context);
                }
            });
        }
        computed
    }

    fn rows_wanted(&self, limit: Limit) -> Option<f64> {
        Slice::of(limit, &self.env).ok().map(|slice| slice.end() as f64)
    }
}

fn is_one_log_fed_table(from: &Join) -> bool {
    matches!(&from.members[..], [Member::Source(Source { kind: SourceKind::Table(stored), .. })]
        if stored.table.indexes.iter().any(Index::is_log_fed))
}

fn sorts_rows_as_read(select: &Select) -> bool {
    !select.order.is_empty()
        && select.windows.is_empty()
        && select.having.is_none()
        && !select.distinct
}

/// Whether one row of each group, and their number, are all that the query needs.
fn only_counts(grouping: &Grouping, carried: &[usize]) -> bool {
    grouping.rollup.is_none()
        && grouping.aggregates.iter().all(|(call, _)| call.counts_rows())
        && (carried.is_empty() || !grouping.keys.is_empty())
}

fn presorted(group: Group) -> Group {
    let keys = &group.grouping.keys;
    let mut carried = [&slots_of(keys)[..], &group.carried, &group.argument_slots].concat();
    carried.sort_unstable();
    carried.dedup();
    let keys = keys.iter().map(|key| SortKey { expr: key.clone(), descending: false }).collect();
    let sort = Sort { input: group.input, keys, carried, unique: false, limit: None };
    Group { input: Operator::Sort(Box::new(sort)), is_presorted: true, ..group }
}

/// The select list, DISTINCT and ORDER BY.
fn project_and_sort(input: Operator, select: &mut Select, limit: Option<Limit>) -> Operator {
    let (expressions, mut keys) = (mem::take(&mut select.outputs), mem::take(&mut select.order));
    let first_slot = select.width;
    let project =
        |input, expressions| Operator::Project { input: Box::new(input), expressions, first_slot };
    let sort = |input, keys: Vec<SortKey>, carried, unique| match keys.is_empty() {
        true => input,
        false => Operator::Sort(Box::new(Sort { input, keys, carried, unique, limit })),
    };
    // As in MySQL, the select list is evaluated after the sort where it can be: `@rank := @rank + 1`
    // counts on that, and rows that the limit drops cost less.
    let shares_volatile = |key: &SortKey| key.expr.is_volatile() && expressions.contains(&key.expr);
    if !select.distinct && !keys.iter().any(shares_volatile) {
        let carried = if keys.is_empty() { Vec::new() } else { slots_of(&expressions) };
        return project(sort(input, keys, carried, false), expressions);
    }

    let columns = expressions.iter().zip(first_slot..);
    let columns: Vec<Expr> = columns
        .map(|(expr, slot)| Expr::column(slot, expr.data_type.clone(), expr.nullable))
        .collect();
    for key in &mut keys {
        if let Some(place) = expressions.iter().position(|output| *output == key.expr) {
            key.expr = columns[place].clone();
        }
    }
    let outputs = slots_of(&columns);
    let mut root = project(input, expressions);
    let sorts_outputs = !keys.is_empty() && keys.iter().all(|key| columns.contains(&key.expr));
    if select.distinct && sorts_outputs && limit.is_none() {
        // One sort by all the columns finds the duplicates too.
        let rest = columns.iter().filter(|column| keys.iter().all(|key| key.expr != **column));
        let rest: Vec<SortKey> =
            rest.map(|expr| SortKey { expr: expr.clone(), descending: false }).collect();
        keys.extend(rest);
        return sort(root, keys, outputs, true);
    }
    if select.distinct {
        let carried = slots_of(columns.iter().chain(keys.iter().map(|key| &key.expr)));
        root = Operator::Distinct { input: Box::new(root), keys: columns, carried };
    }
    sort(root, keys, outputs, false)
}

type SlotOrder = Vec<(usize, Option<bool>)>;

/// The order as an index could give it, if every key is a plain column.
fn column_order(keys: &[SortKey], computed: &Computed) -> Option<SlotOrder> {
    keys.iter().map(|key| Some((computed.column_of(&key.expr)?, Some(key.descending)))).collect()
}

/// An order that brings each group's rows together, and whether it is also `order_by`.
fn group_order(
    grouping: &Grouping,
    order_by: &[SortKey],
    computed: &Computed,
) -> Option<(SlotOrder, bool)> {
    if grouping.rollup.is_some() {
        let order = grouping.keys.iter().map(|key| Some((computed.column_of(key)?, Some(false))));
        return Some((order.collect::<Option<_>>()?, false));
    }
    let serves_order_by = order_by.iter().all(|key| grouping.keys.contains(&key.expr));
    let mut order = if serves_order_by { column_order(order_by, computed)? } else { Vec::new() };
    for key in &grouping.keys {
        order.push((computed.column_of(key)?, None));
    }
    Some((order, serves_order_by))
}
