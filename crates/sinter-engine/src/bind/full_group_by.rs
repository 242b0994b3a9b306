//! ONLY_FULL_GROUP_BY: a grouped query may read only what has one value in each group.

use sinter_catalog::{IndexState, Table};
use sinter_expr::{Comparison, Expr, ExprKind};
use sinter_types::Result;

use super::level::Block;
use super::property::Place;
use crate::errors;
use crate::logical::{Grouping, Join, Member, Select, Source, SourceKind, Window, window_call_in};

pub fn check(select: &Select, block: &Block) -> Result<()> {
    if let Some(grouping) = &select.grouping {
        check_grouped(select, grouping, block)?;
    }
    let is_one_row = select.grouping.as_ref().is_some_and(|grouping| grouping.keys.is_empty());
    if select.distinct && !select.order.is_empty() && !is_one_row {
        let known =
            Known { expressions: select.outputs.iter().collect(), ..Known::nothing(select) };
        if let Some((number, column)) =
            known.first_unknown(select.order.iter().map(|key| &key.expr), block)
        {
            return Err(match column.is_empty() {
                true => errors::aggregate_not_in_distinct(number),
                false => errors::column_not_in_distinct(number, column),
            });
        }
    }
    Ok(())
}

fn check_grouped(select: &Select, grouping: &Grouping, block: &Block) -> Result<()> {
    let mut known = Known::nothing(select);
    match &grouping.rollup {
        None => {
            known = Known { windows: known.windows, ..Known::new(select, grouping.keys.iter()) }
        }
        // A total has no key that could settle another column.
        Some(rollup) => {
            known.slots[rollup.first_slot..][..grouping.keys.len()].fill(true);
            rollup.masks.iter().for_each(|(_, slot)| known.slots[*slot] = true);
        }
    }
    known.expressions.extend(&grouping.keys);
    grouping.aggregates.iter().for_each(|(_, slot)| known.slots[*slot] = true);
    let require =
        |clause: &str, expressions: Vec<&Expr>| match known.first_unknown(expressions, block) {
            None => Ok(()),
            Some((number, column)) if grouping.keys.is_empty() => {
                Err(errors::ungrouped_column(number, clause, column))
            }
            Some((number, column)) => Err(errors::column_not_in_group_by(number, clause, column)),
        };
    require("SELECT list", select.outputs.iter().collect())?;
    require("HAVING clause", select.having.iter().collect())?;
    let order = select.order.iter().filter(|_| !grouping.keys.is_empty());
    require("ORDER BY clause", order.map(|key| &key.expr).collect())?;
    select.windows.iter().try_for_each(|window| {
        let clause = format!("PARTITION BY or ORDER BY clause of window '{}'", window.name);
        require(&clause, window.partition.iter().collect())?;
        require(&clause, window.order.iter().map(|key| &key.expr).collect())
    })
}

/// What has a single value once some expressions do.
struct Known<'a> {
    slots: Vec<bool>,
    expressions: Vec<&'a Expr>,
    /// Their functions are judged by their operands.
    windows: &'a [Window],
}

impl<'a> Known<'a> {
    fn nothing(select: &'a Select) -> Self {
        Self { slots: vec![false; select.width], expressions: Vec::new(), windows: &select.windows }
    }

    fn new(select: &'a Select, given: impl Iterator<Item = &'a Expr>) -> Self {
        let mut known =
            Self { expressions: given.collect(), windows: &[], ..Self::nothing(select) };
        for expr in &known.expressions {
            if let ExprKind::Column(slot) = expr.kind {
                known.slots[slot] = true;
            }
        }
        let count = |known: &Self| {
            known.slots.iter().filter(|slot| **slot).count() + known.expressions.len()
        };
        loop {
            let before = count(&known);
            known.follow(&select.from, None);
            if count(&known) == before {
                return known;
            }
        }
    }

    /// The number of the first expression that reads something unknown, and that column's name.
    fn first_unknown(
        &self,
        expressions: impl IntoIterator<Item = &'a Expr>,
        block: &Block,
    ) -> Option<(usize, String)> {
        let (number, Place { slot, property }) = (1..)
            .zip(expressions)
            .find_map(|(number, expr)| Some((number, self.unknown_place(expr)?)))?;
        let name = block.owner(slot).map(|(relation, position)| {
            let parts = relation.database.as_deref().into_iter().chain([
                &*relation.alias,
                property.as_deref().unwrap_or(relation.shape.name(position)),
            ]);
            parts.collect::<Vec<_>>().join(".")
        });
        Some((number, name.unwrap_or_default()))
    }

    fn unknown_place(&self, expr: &Expr) -> Option<Place> {
        match &expr.kind {
            _ if self.expressions.contains(&expr) => None,
            ExprKind::Call(call) if call.name() == "any_value" => None,
            ExprKind::Column(slot) => match window_call_in(self.windows, *slot) {
                Some(call) => {
                    call.function.operands().into_iter().find_map(|it| self.unknown_place(it))
                }
                None => (!self.slots[*slot]).then(|| Place::column(*slot)),
            },
            _ => {
                let unknown = expr.children().find_map(|child| self.unknown_place(child))?;
                Some(Place::of(expr).unwrap_or(unknown))
            }
        }
    }

    /// Marks what the join's equalities and keys add. `optional` are the slots of an outer join.
    fn follow(&mut self, join: &'a Join, optional: Option<&[usize]>) {
        // Whether an outer join finds a match depends on all that its condition reads outside it.
        let is_settled = optional.is_none_or(|own| {
            let mut is_settled = true;
            for condition in &join.conditions {
                crate::logical::for_each_slot(condition, &mut |slot| {
                    is_settled &= own.contains(&slot) || self.slots[slot]
                });
            }
            is_settled
        });
        for condition in join.conditions.iter().filter(|_| is_settled) {
            let ExprKind::Compare { operator: Comparison::Equal, left, right, .. } =
                &condition.kind
            else {
                continue;
            };
            for (column, value) in [(left, right), (right, left)] {
                let sees_through = column.data_type.is_floating() || column.data_type.has_date();
                let column = match &column.kind {
                    ExprKind::Convert(inner) if sees_through => inner,
                    _ => column,
                };
                if let Some(Place { slot, property }) = Place::of(column)
                    && optional.is_none_or(|own| own.contains(&slot))
                    && !value.is_volatile()
                    && self.unknown_place(value).is_none()
                {
                    match property {
                        None => self.slots[slot] = true,
                        Some(_) if self.expressions.contains(&&**column) => {}
                        Some(_) => self.expressions.push(column),
                    }
                }
            }
        }
        for member in &join.members {
            match member {
                Member::Optional(inner) => {
                    self.follow(inner, Some(&member.slots().collect::<Vec<_>>()))
                }
                Member::Source(source) => self.follow_source(source, &join.conditions),
            }
        }
    }

    fn follow_source(&mut self, source: &Source, conditions: &[Expr]) {
        let first_slot = source.slots.start;
        let slots = &mut self.slots[source.slots.clone()];
        match &source.kind {
            SourceKind::Table(source) => {
                let is_compared = |position| {
                    conditions.iter().any(|condition| compares(condition, first_slot + position))
                };
                follow_table(&source.table, slots, is_compared);
            }
            SourceKind::Derived { query, .. } => {
                let given = query.outputs.iter().zip(&*slots).filter(|(_, known)| **known);
                let mut inner = Known::new(query, given.map(|(output, _)| output));
                if let Some(grouping) = &query.grouping
                    && grouping.rollup.is_none()
                    && grouping.keys.iter().all(|key| inner.unknown_place(key).is_none())
                {
                    inner.slots.fill(true);
                }
                for (known, output) in slots.iter_mut().zip(&query.outputs) {
                    *known |= inner.unknown_place(output).is_none();
                }
            }
            _ => {}
        }
    }
}

/// A unique key without NULLs settles the row, and a generated column's sources settle it.
fn follow_table(table: &Table, known: &mut [bool], is_compared: impl Fn(usize) -> bool) {
    let identifies = |position: usize| {
        known[position] && (!table.columns[position].nullable || is_compared(position))
    };
    let mut keys =
        table.indexes.iter().filter(|index| index.unique && index.state == IndexState::Ready);
    if keys
        .any(|key| key.parts.iter().all(|part| table.position(part.column).is_some_and(identifies)))
    {
        return known.fill(true);
    }
    for (position, column) in table.columns.iter().enumerate() {
        let Some(generated) = &column.generated else { continue };
        let mut sources = generated.expression.columns.iter();
        known[position] |=
            sources.all(|(_, id)| table.position(*id).is_some_and(|source| known[source]));
    }
}

/// Whether `condition` is a comparison that no row with NULL in `slot` passes.
fn compares(condition: &Expr, slot: usize) -> bool {
    matches!(&condition.kind, ExprKind::Compare { operator, left, right, .. }
        if *operator != Comparison::NullSafeEqual
            && [left, right].iter().any(|side| side.kind == ExprKind::Column(slot)))
}
