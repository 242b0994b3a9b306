//! Views that are written through.
//!
//! A statement can change only the tables of its own frame. So such a view brings its tables and
//! its WHERE into the statement's block, and each of its columns stands for an expression there.

use std::mem;
use std::ops::Range;
use std::sync::Arc;

use sinter_catalog::{CheckOption, Privileges, Table, View, ViewAlgorithm, Visibility};
use sinter_expr::{Expr, ExprKind};
use sinter_sql::ast::{self, JoinKind, QueryBody, SelectItem, TableRef};
use sinter_types::errors::unsupported;
use sinter_types::{Result, ResultColumn};

use super::Binder;
use super::from::Joined;
use super::insert::InsertTarget;
use super::level::{Block, Clause, MergedView, Relation, Shape};
use super::property::Place;
use super::view::shown_columns;
use crate::errors;
use crate::logical::{SortKey, for_each_slot, substitute};
use crate::sequence::require_base_table;
use crate::write::{TableRules, ViewCheck};

/// A column is copied to each place that reads it, so views over views could multiply its size.
const MAX_COLUMN_NODES: usize = 1000;

/// Whether each row of the query is one row of its FROM clause.
pub fn is_mergeable(query: &ast::Query) -> bool {
    let QueryBody::Select(select) = &query.body else { return false };
    let combines_rows = |item: &SelectItem| {
        matches!(item, SelectItem::Expr { expr, .. }
            if expr.any(&mut |node| matches!(node, ast::Expr::Aggregate(_) | ast::Expr::WindowCall(_))))
    };
    query.limit.is_none()
        && !select.distinct
        && !select.from.is_empty()
        && select.group_by.is_empty()
        && select.having.is_none()
        && !select.items.iter().any(combines_rows)
}

fn has_outer_join(reference: &TableRef) -> bool {
    matches!(reference, TableRef::Join(join)
        if matches!(join.kind, JoinKind::Left | JoinKind::Right)
            || has_outer_join(&join.left)
            || has_outer_join(&join.right))
}

impl Binder<'_> {
    /// `None` if the view is not updatable.
    pub(super) fn merged_view(&mut self, view: &Arc<View>, alias: &str) -> Result<Option<Joined>> {
        self.count_query()?;
        let block = &mut self.level.block;
        let (first_slot, visible) = (block.width, mem::take(&mut block.visible));
        // Neither the statement nor the view sees the other's aliases.
        let aliases: Vec<_> =
            block.relations.iter_mut().map(|it| mem::take(&mut it.alias)).collect();
        let undecided = self.level.undecided.take();
        let body = self.inside_view(view, |binder, query| match &query.body {
            QueryBody::Select(select)
                if is_mergeable(query)
                    && view.algorithm != ViewAlgorithm::TempTable
                    && !select.from.iter().any(has_outer_join) =>
            {
                binder.with_common_tables(query.with.as_ref(), |binder| {
                    let mut join = binder.from(&select.from)?;
                    binder.select_list(&select.items, &join)?;
                    let filter =
                        select.filter.as_ref().map(|it| binder.expression(it, Clause::Where));
                    let filter = filter.transpose()?;
                    filter.iter().for_each(|filter| join.add_condition(filter.clone()));
                    let mut order = Vec::new();
                    for item in &query.order_by {
                        order.push(SortKey {
                            expr: binder.order_key(&item.expr)?,
                            descending: item.descending,
                        });
                    }
                    Ok(Some((join, filter, order)))
                })
            }
            _ => Ok(None),
        })?;
        self.level.undecided = undecided;
        let block = &mut self.level.block;
        block.visible = visible;
        let mut aliases = aliases.into_iter();
        block.relations.iter_mut().for_each(|it| it.alias = aliases.next().unwrap_or_default());
        let Some((join, filter, mut order)) = body else { return Ok(None) };
        if order.is_empty() {
            order = block.view_order(first_slot);
        }
        if block.relations.iter().any(|relation| relation.is_named(Some(&view.database), alias)) {
            return Err(errors::duplicate_alias(alias));
        }
        if block.items.iter().any(|(_, expr)| is_too_large(expr)) {
            return Err(unsupported("writing through a view with so large an expression"));
        }
        let describe = |(name, expr): (String, Expr)| {
            let (data_type, nullable) = (expr.data_type.clone(), expr.nullable);
            (ResultColumn { name, data_type, nullable, origin: None }, expr)
        };
        let (described, columns): (Vec<_>, _) =
            mem::take(&mut block.items).into_iter().map(describe).unzip();
        let shape = Shape::Columns(shown_columns(view, &described)?);
        let (slots, names) = block.add_relation(alias, Some(&view.database), shape);
        block.merged_views.push(MergedView {
            view: Arc::clone(view),
            alias: alias.to_owned(),
            tables: first_slot..slots.start,
            columns,
            order,
            is_join: join.sources().len() > 1,
            checked: match view.check_option {
                Some(CheckOption::Cascaded) => join.conditions.clone(),
                Some(CheckOption::Local) => filter.into_iter().collect(),
                None => Vec::new(),
            },
        });
        Ok(Some((join, names)))
    }

    /// The rules for writing the table at `first_slot`, through any views that enclose it.
    pub(super) fn target_rules(
        &mut self,
        table: &Arc<Table>,
        first_slot: usize,
        alias: &str,
        wanted: Privileges,
    ) -> Result<TableRules> {
        require_base_table(table)?;
        let mut rules = TableRules::of(table, self.session)?;
        if wanted.intersects(Privileges::UPDATE | Privileges::DELETE) {
            self.claim_cascades(table);
        }
        let around = self.level.block.views_around(first_slot);
        let around: Vec<_> =
            around.map(|it| (it.view.clone(), it.alias.clone(), it.checked.clone())).collect();
        let Some((outermost, ..)) = around.first() else {
            return self.claim(table, alias, true).map(|()| rules);
        };
        let (mut conditions, view) = (Vec::new(), outermost.full_name());
        let names = around.iter().map(|(view, alias, _)| (&view.database, &view.name, alias));
        for (depth, (database, name, alias)) in
            names.chain([(&table.database, &table.name, &table.name)]).enumerate()
        {
            let permitted = self.rights().require_on_table(wanted, database, name);
            permitted
                .map_err(|denial| if depth == 0 { denial } else { errors::invalid_view(&view) })?;
            self.claim_name(database, name, alias, true)?;
            self.views.extend(around.get(depth).map(|(view, ..)| Arc::clone(view)));
        }
        self.views.clear();
        for condition in around.into_iter().flat_map(|(.., checked)| checked) {
            conditions.push(over_row(condition, first_slot..first_slot + table.columns.len())?);
        }
        rules.view_check = (!conditions.is_empty()).then_some(ViewCheck { view, conditions });
        Ok(rules)
    }

    /// The table behind a view, as INSERT sees it: under the view's names and with only its columns.
    pub(super) fn insertable_view(
        &mut self,
        view: &Arc<View>,
        wanted: Privileges,
    ) -> Result<InsertTarget> {
        let refusal = || errors::not_insertable(&view.name);
        self.level.merges_views = true;
        self.merged_view(view, &view.name)?.ok_or_else(refusal)?;
        let block = &self.level.block;
        let merged = block.merged_views.last().ok_or_else(refusal)?;
        if merged.is_join {
            return Err(unsupported("INSERT through a join view"));
        }
        let Some((Relation { shape: Shape::Table(table), .. }, 0)) = block.owner(0) else {
            return Err(refusal());
        };
        let mut seen = Table {
            database: view.database.clone(),
            name: view.name.clone(),
            ..Table::clone(table)
        };
        seen.columns.iter_mut().for_each(|column| column.visibility = Visibility::Hidden);
        let (mut starred, mut listed) = (Vec::new(), Vec::new());
        for (slot, expr) in (merged.tables.end..).zip(&merged.columns) {
            let Place { slot: position, property } = Place::of(expr).ok_or_else(refusal)?;
            starred.push(Place { slot: position, property: property.clone() });
            if let Some(property) = property {
                listed.push((block.column_name(slot).to_owned(), property));
                continue;
            }
            let column = seen
                .columns
                .get_mut(position)
                .filter(|it| !it.is_declared())
                .ok_or_else(refusal)?;
            (column.name, column.visibility) =
                (block.column_name(slot).to_owned(), Visibility::Visible);
        }
        let rules = self.target_rules(&Arc::clone(table), 0, &view.name, wanted)?;
        self.level = Default::default();
        Ok(InsertTarget { table: Arc::new(seen), starred, listed: Some(listed), rules })
    }
}

fn is_too_large(expr: &Expr) -> bool {
    let mut nodes = 0;
    expr.visit(&mut |_| nodes += 1);
    nodes > MAX_COLUMN_NODES
}

/// Moves a condition from the frame to one table's row.
fn over_row(mut condition: Expr, slots: Range<usize>) -> Result<Expr> {
    let mut reads_others = false;
    for_each_slot(&condition, &mut |slot| reads_others |= !slots.contains(&slot));
    if reads_others {
        return Err(unsupported("a CHECK OPTION over several tables"));
    }
    substitute(&mut condition, &mut |node| match node.kind {
        ExprKind::Column(slot) => Some(node.stand_in(ExprKind::Column(slot - slots.start))),
        _ => None,
    });
    Ok(condition)
}

impl Block {
    /// What a column of a merged view, or one that USING made of a property, stands for.
    pub fn merged_column(&self, slot: usize) -> Option<&Expr> {
        let joined = || self.joined_properties.iter().find(|(own, _)| *own == slot);
        self.merged_views
            .iter()
            .find_map(|view| view.columns.get(slot.checked_sub(view.tables.end)?))
            .or_else(|| joined().map(|(_, property)| property))
    }

    /// The relation that a statement's name for the table at `slot` stands for.
    pub fn named_relation(&self, slot: usize) -> Option<(&Relation, usize)> {
        self.owner(self.views_around(slot).next().map_or(slot, |view| view.tables.end))
    }

    /// The order that the views around a slot give to a statement with none of its own.
    pub fn view_order(&self, slot: usize) -> Vec<SortKey> {
        self.views_around(slot).next().map(|view| view.order.clone()).unwrap_or_default()
    }

    /// Outermost first.
    fn views_around(&self, slot: usize) -> impl Iterator<Item = &MergedView> {
        self.merged_views.iter().rev().filter(move |view| view.tables.contains(&slot))
    }

    /// The slot of the table column that UPDATE changes when it sets the one at `slot`.
    pub fn updated_slot(&self, slot: usize, earlier_targets: &[Range<usize>]) -> Result<usize> {
        let stored = match self.merged_column(slot) {
            None => slot,
            Some(Expr { kind: ExprKind::Column(stored), .. }) => *stored,
            Some(_) => return Err(errors::column_not_updatable(self.column_name(slot))),
        };
        let has_other_target = |view: &&MergedView| {
            earlier_targets
                .iter()
                .any(|it| view.tables.contains(&it.start) && !it.contains(&stored))
        };
        match self.views_around(stored).find(has_other_target) {
            Some(merged) => Err(errors::join_view_updated_twice(merged.view.full_name())),
            None => Ok(stored),
        }
    }

    /// A slot of the table that DELETE removes rows from when it names the relation at `slot`.
    pub fn deleted_slot(&self, slot: usize) -> Result<usize> {
        let has_slot = |view: &&MergedView| (view.tables.start..=view.tables.end).contains(&slot);
        match self.merged_views.iter().rfind(has_slot) {
            None => Ok(slot),
            Some(merged) if merged.is_join => {
                Err(errors::join_view_deleted(merged.view.full_name()))
            }
            Some(merged) => Ok(merged.tables.start),
        }
    }
}
