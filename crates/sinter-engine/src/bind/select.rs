//! One SELECT, clause by clause.

use std::mem;

use sinter_catalog::Visibility;
use sinter_expr::{Expr, ExprKind};
use sinter_sql::ast::{self, Literal, QueryBody};
use sinter_store::{Lock, LockMode, LockWait};
use sinter_types::limits::MAX_RESULT_COLUMNS;
use sinter_types::{Result, ResultColumn, SqlMode};

use super::level::{Block, Clause, Relation};
use super::{Binder, full_group_by};
use crate::errors;
use crate::logical::{Grouping, Join, Select, SortKey, Source, SourceKind};
use crate::system_database::INFORMATION_SCHEMA;

/// The tables of information_schema that are not views in MySQL.
const UNMERGED_SYSTEM_TABLES: [&str; 7] = [
    "COLUMN_PRIVILEGES",
    "ENGINES",
    "PLUGINS",
    "PROCESSLIST",
    "SCHEMA_PRIVILEGES",
    "TABLE_PRIVILEGES",
    "USER_PRIVILEGES",
];

/// The clauses that follow a query's body.
#[derive(Clone, Copy, Default)]
pub struct Tail<'a> {
    pub order_by: &'a [ast::OrderItem],
    pub limit: Option<ast::Limit>,
    pub locks: &'a [ast::LockClause],
}

impl Binder<'_> {
    pub fn query(&mut self, query: &ast::Query) -> Result<Select> {
        self.query_with_locks(query, &query.locks)
    }

    pub(super) fn query_with_locks(
        &mut self,
        query: &ast::Query,
        locks: &[ast::LockClause],
    ) -> Result<Select> {
        let tail = Tail { order_by: &query.order_by, limit: query.limit, locks };
        self.with_common_tables(query.with.as_ref(), |binder| binder.body(&query.body, tail))
    }

    /// Binds a query's body in a block of its own, on the current level.
    pub(super) fn body(&mut self, body: &QueryBody, tail: Tail) -> Result<Select> {
        self.count_query()?;
        self.level.block = Default::default();
        match body {
            QueryBody::Select(select) => self.select(select, tail),
            QueryBody::Values(rows) => self.values(rows, tail),
            QueryBody::Nested(query) => self.parenthesized(query, tail),
            QueryBody::SetOperation { first, rest } => self.set_operation(first, rest, tail),
        }
    }

    fn select(&mut self, select: &ast::Select, tail: Tail) -> Result<Select> {
        self.level.block.has_rollup = select.rollup;
        let mut from = self.from(&select.from)?;
        from.keeps_order |= select.straight_join;
        self.lock(tail.locks, &mut from)?;
        self.named_windows(&select.windows)?;
        self.select_list(&select.items, &from)?;
        if let Some(condition) = &select.filter {
            self.filter(condition, Clause::Where, &mut from)?;
        }
        for key in &select.group_by {
            let key = self.group_key(key)?;
            self.level.block.group_keys.push(key);
        }
        let having = select.having.as_ref().map(|having| self.expression(having, Clause::Having));
        let (having, distinct) = (having.transpose()?, select.distinct);
        let counts_all_rows = select.calc_found_rows;
        let select = Select { from, having, distinct, counts_all_rows, ..Select::default() };
        let mut select = self.finish(select, tail)?;
        if !self.findings.searched_tables.is_empty() {
            super::text_match::order_by_relevance(&mut select);
        }
        Ok(select)
    }

    /// Adds ORDER BY and LIMIT, and moves the block's select list and grouping into `select`.
    pub(super) fn finish(&mut self, mut select: Select, tail: Tail) -> Result<Select> {
        let block = &self.level.block;
        let is_grouped = !block.group_keys.is_empty() || !block.aggregates.is_empty();
        for (number, item) in (1..).zip(tail.order_by) {
            let expr = self.order_key(&item.expr)?;
            if !is_grouped && !self.level.block.aggregates.is_empty() {
                return Err(errors::aggregate_in_order_by(number));
            }
            select.order.push(SortKey { expr, descending: item.descending });
        }
        let block = &mut self.level.block;
        select.windows = mem::take(&mut block.windows);
        select.windows.retain(|window| !window.calls.is_empty());
        let rollup = block.has_rollup.then(|| block.roll_up(&mut select)).transpose()?;
        for (name, expr) in mem::take(&mut block.items) {
            let origin = match expr.kind {
                ExprKind::Column(slot) => block.origin(slot),
                _ => None,
            };
            let is_of_all_rows = is_grouped && block.group_keys.is_empty();
            let nullable = expr.nullable || (is_of_all_rows && is_null_without_rows(&expr, block));
            select.columns.push(ResultColumn {
                name,
                data_type: expr.data_type.clone(),
                nullable,
                origin,
            });
            select.outputs.push(expr);
        }
        if is_grouped {
            let (keys, aggregates) =
                (mem::take(&mut block.group_keys), mem::take(&mut block.aggregates));
            select.grouping = Some(Grouping { keys, aggregates, rollup });
        }
        (select.limit, select.width) = (tail.limit, block.width);
        if self.session.context.sql_mode.contains(SqlMode::ONLY_FULL_GROUP_BY) {
            full_group_by::check(&select, block)?;
        }
        Ok(select)
    }

    pub(super) fn select_list(&mut self, items: &[ast::SelectItem], from: &Join) -> Result<()> {
        for item in items {
            match item {
                ast::SelectItem::Expr { expr, name } => {
                    let expr = self.expression(expr, Clause::Select)?;
                    self.level.block.items.push((name.clone(), expr));
                }
                ast::SelectItem::Column(name) => self.selected_column(name, from)?,
                ast::SelectItem::Wildcard(table) => self.wildcard(table.as_ref())?,
            }
            if self.level.block.items.len() > MAX_RESULT_COLUMNS {
                return Err(errors::too_many_columns());
            }
        }
        Ok(())
    }

    /// Its heading is spelled as in the query, unless its source is one that MySQL merges.
    fn selected_column(&mut self, name: &ast::ColumnName, from: &Join) -> Result<()> {
        let enclosing = mem::replace(&mut self.level.block.clause, Clause::Select);
        let expr = self.column(name);
        let block = &mut self.level.block;
        block.clause = enclosing;
        let (expr, mut heading) = (expr?, name.name.as_str());
        if let ExprKind::Column(slot) = expr.kind
            && block.column_name(slot) != heading
            && from.sources().iter().any(|it| it.slots.contains(&slot) && is_merged(&it.kind))
        {
            heading = block.column_name(slot);
        }
        block.items.push((heading.to_owned(), expr));
        Ok(())
    }

    fn wildcard(&mut self, table: Option<&ast::TableName>) -> Result<()> {
        let block = &mut self.level.block;
        let slots: Vec<usize> = match table {
            None => block.visible.columns.clone(),
            Some(name) => block
                .relations_named(name.database.as_deref(), &name.name)
                .flat_map(Relation::slots)
                .collect(),
        };
        if slots.is_empty() {
            return Err(table.map_or_else(errors::no_tables, |name| errors::bad_table(&name.name)));
        }
        for slot in slots {
            if block.visibility(slot) == Visibility::Visible {
                block.items.push((block.column_name(slot).to_owned(), block.column(slot)));
            }
        }
        Ok(())
    }

    /// Adds the terms of WHERE or ON to a join.
    pub(super) fn filter(
        &mut self,
        condition: &ast::Expr,
        clause: Clause,
        join: &mut Join,
    ) -> Result<()> {
        match condition {
            ast::Expr::And(terms) => {
                terms.iter().try_for_each(|term| self.filter(term, clause, join))
            }
            ast::Expr::InSubquery { operand, query, negated: false } if clause == Clause::Where => {
                self.semijoin(operand, query, join)
            }
            _ => self.expression(condition, clause).map(|bound| join.add_condition(bound)),
        }
    }

    fn group_key(&mut self, key: &ast::Expr) -> Result<Expr> {
        let expr = match self.item_at(key, Clause::GroupBy)? {
            Some(item) => self.repeatable(item)?,
            None => self.expression(key, Clause::GroupBy)?,
        };
        let block = &self.level.block;
        if block.reads_aggregate(&expr) || block.reads_window(&expr) || block.reads_grouping(&expr)
        {
            let item = block.items.iter().find(|(_, item)| *item == expr);
            return Err(errors::cannot_group_on(
                item.map_or_else(|| key.to_string(), |(name, _)| name.clone()),
            ));
        }
        Ok(expr)
    }

    pub(super) fn order_key(&mut self, key: &ast::Expr) -> Result<Expr> {
        self.level.block.clause = Clause::OrderBy;
        let item = match key {
            ast::Expr::Column(name) if name.table.is_none() => {
                self.level.block.item(&name.name)?.cloned()
            }
            _ => self.item_at(key, Clause::OrderBy)?,
        };
        item.map_or_else(|| self.expression(key, Clause::OrderBy), Ok)
    }

    /// The select-list item that an integer stands for.
    fn item_at(&self, key: &ast::Expr, clause: Clause) -> Result<Option<Expr>> {
        let ast::Expr::Literal(Literal::Integer(number)) = key else { return Ok(None) };
        let place = usize::try_from(*number).ok().and_then(|number| number.checked_sub(1));
        match place.and_then(|place| self.level.block.items.get(place)) {
            Some((_, item)) => Ok(Some(item.clone())),
            None => Err(errors::unknown_column(number, clause.name())),
        }
    }

    /// FOR UPDATE and FOR SHARE.
    fn lock(&mut self, clauses: &[ast::LockClause], from: &mut Join) -> Result<()> {
        for clause in clauses {
            let block = &self.level.block;
            let mut named = Vec::new();
            for name in &clause.tables {
                let relation = block.relations_named(name.database.as_deref(), &name.name).next();
                named.push(
                    relation.ok_or_else(|| errors::unresolved_locked_table(&name.name))?.first_slot,
                );
            }
            let mode = if clause.exclusive { LockMode::Exclusive } else { LockMode::Shared };
            let wait = match clause.wait {
                ast::LockWait::Wait => LockWait::Wait,
                ast::LockWait::NoWait => LockWait::NoWait,
                ast::LockWait::SkipLocked => LockWait::SkipLocked,
            };
            let mut outcome = Ok(());
            from.for_each_source_mut(&mut |source| {
                if outcome.is_err() || !(named.is_empty() || named.contains(&source.slots.start)) {
                    return;
                }
                outcome = self.lock_view(source, Lock { mode, wait });
                if let SourceKind::Table(table) = &mut source.kind {
                    self.findings.locks_rows = true;

                    if table.lock.replace(Lock { mode, wait }).is_some() {
                        outcome = Err(errors::table_locked_twice(&source.alias));
                    } else if clause.exclusive && !table.table.is_private() {
                        outcome = self
                            .permit_exclusive_lock(&table.table.database, &table.table.name)
                            .and_then(|()| self.claim(&table.table, &source.alias, true));
                    }
                }
            });
            outcome?;
        }
        Ok(())
    }
}

/// Whether MySQL has this source as a view or a derived table, and merges it into its reader.
fn is_merged(source: &SourceKind) -> bool {
    match source {
        SourceKind::System(table) => {
            table.database == INFORMATION_SCHEMA && !UNMERGED_SYSTEM_TABLES.contains(&table.name)
        }
        SourceKind::Derived { query, .. } => {
            let sources = query.from.sources();
            let is_table = |source: &&Source| {
                !matches!(
                    source.kind,
                    SourceKind::Set { .. } | SourceKind::Recursive(_) | SourceKind::Values(_)
                )
            };
            query.grouping.is_none()
                && query.having.is_none()
                && query.windows.is_empty()
                && query.limit.is_none()
                && !query.distinct
                && sources.first().is_some_and(is_table)
        }
        _ => false,
    }
}

/// With no rows to group, there is no row for a column to come from.
fn is_null_without_rows(item: &Expr, block: &Block) -> bool {
    let mut item = item.clone();
    item.admit_null(
        &|part| matches!(part.kind, ExprKind::Column(slot) if block.owner(slot).is_some()),
    );
    item.nullable
}
