//! UPDATE and DELETE. Each is a locking query for whole frames, and what to do with its tables.

use std::sync::Arc;

use sinter_catalog::{Privileges, Table};
use sinter_expr::Expr;
use sinter_sql::ast;
use sinter_store::{Lock, LockMode, LockWait};
use sinter_types::errors::unsupported;
use sinter_types::{DataType, Result, Value};

use super::Binder;
use super::level::{Clause, Relation, Shape};
use super::property::Place;
use crate::errors;
use crate::logical::{Join, Select, SortKey, SourceKind, for_each_slot};
use crate::write::{Change, ChangeKind, Given, Target};

/// The clauses that pick the rows.
struct Selection<'a> {
    filter: Option<&'a ast::Expr>,
    order_by: &'a [ast::OrderItem],
    limit: Option<ast::RowCount>,
}

impl Binder<'_> {
    pub fn update(&mut self, update: &ast::Update) -> Result<Change<Select>> {
        self.with_common_tables(update.with.as_ref(), |binder| {
            let from = binder.tables_to_change(&update.tables, Privileges::UPDATE)?;
            let mut targets = Vec::new();
            let mut columns = Vec::new();
            for assignment in &update.assignments {
                let Place { slot, property } = binder.own_place(&assignment.column)?;
                let earlier: Vec<_> = targets.iter().map(Target::slots).collect();
                let slot = binder.level.block.updated_slot(slot, &earlier)?;
                columns.push((binder.target_with(slot, "UPDATE", &mut targets)?, property));
            }
            if (1..targets.len())
                .any(|n| binder.targets[..n].iter().any(|other| other.id == binder.targets[n].id))
            {
                return Err(unsupported("updating one table under two aliases"));
            }
            for (assignment, ((place, position), property)) in
                update.assignments.iter().zip(columns)
            {
                let target = &mut targets[place];
                let (table, place) = (target.rules.table(), Place { slot: position, property });
                target.assignments.push(binder.assignment(&assignment.value, table, place)?);
            }
            let selection = Selection {
                filter: update.filter.as_ref(),
                order_by: &update.order_by,
                limit: update.limit,
            };
            binder.change(ChangeKind::Update, from, targets, &selection, update.ignore)
        })
    }

    pub fn delete(&mut self, delete: &ast::Delete) -> Result<Change<Select>> {
        self.with_common_tables(delete.with.as_ref(), |binder| {
            let from = binder.tables_to_change(&delete.tables, Privileges::DELETE)?;
            let mut targets = Vec::new();
            if delete.targets.is_empty() {
                binder.target_with(binder.level.block.deleted_slot(0)?, "DELETE", &mut targets)?;
            }
            for name in &delete.targets {
                let relation =
                    binder.level.block.relations_named(name.database.as_deref(), &name.name).next();
                let slot = relation
                    .ok_or_else(|| errors::unknown_table_in(&name.name, "MULTI DELETE"))?
                    .first_slot;
                binder.target_with(
                    binder.level.block.deleted_slot(slot)?,
                    "DELETE",
                    &mut targets,
                )?;
            }
            let selection = Selection {
                filter: delete.filter.as_ref(),
                order_by: &delete.order_by,
                limit: delete.limit,
            };
            binder.change(ChangeKind::Delete, from, targets, &selection, delete.ignore)
        })
    }

    /// Makes a target of the table that has `slot`. Returns its place, and the column's position.
    fn target_with(
        &mut self,
        slot: usize,
        verb: &str,
        targets: &mut Vec<Target>,
    ) -> Result<(usize, usize)> {
        let (table, alias, position): (Arc<Table>, _, _) = match self.level.block.owner(slot) {
            Some((Relation { shape: Shape::Table(table), alias, .. }, position)) => {
                (table.clone(), alias.clone(), position)
            }
            _ => {
                return Err(errors::not_updatable(
                    self.level
                        .block
                        .named_relation(slot)
                        .map_or("", |(relation, _)| &relation.alias),
                    verb,
                ));
            }
        };
        let first_slot = slot - position;
        if let Some(place) = targets.iter().position(|target| target.first_slot == first_slot) {
            return Ok((place, position));
        }
        let wanted = if verb == "DELETE" { Privileges::DELETE } else { Privileges::UPDATE };
        let rules = self.target_rules(&table, first_slot, &alias, wanted)?;
        targets.push(Target { rules, first_slot, assignments: Vec::new() });
        self.targets.push(table);
        Ok((targets.len() - 1, position))
    }

    fn change(
        &mut self,
        kind: ChangeKind,
        mut from: Join,
        targets: Vec<Target>,
        selection: &Selection,
        ignore: bool,
    ) -> Result<Change<Select>> {
        let is_join = from.sources().len() > 1;
        if is_join && (selection.limit.is_some() || !selection.order_by.is_empty()) {
            let clause = if selection.order_by.is_empty() { "LIMIT" } else { "ORDER BY" };
            return Err(errors::wrong_usage("UPDATE", clause));
        }
        let mut needed = vec![false; self.level.block.width];
        for target in &targets {
            needed[target.slots()].fill(true);
            for assignment in &target.assignments {
                if let Given::Value(value) = &assignment.value {
                    for_each_slot(value, &mut |slot| needed[slot] = true);
                }
            }
        }
        from.for_each_source_mut(&mut |source| {
            if let SourceKind::Table(table) = &mut source.kind
                && targets.iter().any(|target| target.first_slot == source.slots.start)
            {
                table.lock = Some(Lock { mode: LockMode::Exclusive, wait: LockWait::Wait });
                table.skips_mismatches = kind == ChangeKind::Update && !is_join;
            }
        });
        if let Some(condition) = selection.filter {
            self.filter(condition, Clause::Where, &mut from)?;
        }
        let mut order = Vec::new();
        for item in selection.order_by {
            order.push(SortKey { expr: self.order_key(&item.expr)?, descending: item.descending });
        }
        self.permit_change(&targets)?;
        let block = &self.level.block;
        if order.is_empty() && !is_join {
            order = block.view_order(0);
        }
        if !block.aggregates.is_empty() {
            return Err(errors::misplaced_aggregate());
        }
        let output = |(slot, &is_needed)| match is_needed {
            true => block.column(slot),
            false => Expr::literal(Value::Null, DataType::Null),
        };
        let outputs = needed.iter().enumerate().map(output).collect();
        let limit = selection.limit.map(|count| ast::Limit { count, offset: None });
        let rows = Select { from, outputs, order, limit, width: block.width, ..Select::default() };
        Ok(Change { kind, rows, targets, is_join, ignore })
    }
}
