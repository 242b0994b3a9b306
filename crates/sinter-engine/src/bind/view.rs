//! Views that are read. Each is bound as a derived table, which the planner merges where it can.

use std::mem;
use std::sync::Arc;

use sinter_catalog::{Table, View};
use sinter_sql::ast;
use sinter_store::{Lock, LockMode};
use sinter_types::{ColumnOrigin, Result, ResultColumn};

use super::Binder;
use super::from::{Joined, renamed};
use super::level::{Relation, Shape};
use crate::claim::Resource;
use crate::errors;
use crate::logical::{Select, Source, SourceKind};

/// The errors that mean a view's tables, columns or privileges are no longer there.
const BROKEN_VIEW_CODES: [u16; 10] = [1044, 1049, 1052, 1054, 1142, 1143, 1146, 1176, 1305, 1356];

impl Binder<'_> {
    /// The view that a name means, unless a temporary table hides it.
    pub(super) fn find_view(&self, name: &ast::TableName) -> Result<Option<Arc<View>>> {
        let database = self.session.database_of(name)?;
        let view = self.catalog.view(database, &name.name);
        Ok(view.filter(|_| self.temporary_table(database, &name.name).is_none()).cloned())
    }

    pub(super) fn view(
        &mut self,
        view: &Arc<View>,
        named: &ast::NamedTable,
        alias: &str,
    ) -> Result<Joined> {
        if let Some(index) = named.hints.iter().flat_map(|hint| &hint.indexes).next() {
            return Err(errors::unknown_key(index, alias));
        }
        self.claim_name(&view.database, &view.name, alias, false)?;
        if self.level.merges_views
            && let Some(merged) = self.merged_view(view, alias)?
        {
            return Ok(merged);
        }
        let (query, arguments) = self.nested(|binder| {
            binder.level.is_derived = true;
            binder.inside_view(view, Self::query)
        })?;
        let shape = Shape::Columns(shown_columns(view, &query.columns)?);
        let kind = SourceKind::Derived { query: Box::new(query), arguments };
        self.add_source(alias, Some(&view.database), shape, kind)
    }

    /// Binds a view's query apart from the statement's names, and with the view's own rights.
    pub(super) fn inside_view<T>(
        &mut self,
        view: &Arc<View>,
        bind: impl FnOnce(&mut Self, &ast::Query) -> Result<T>,
    ) -> Result<T> {
        if self.views.iter().any(|enclosing| enclosing.id == view.id) {
            return Err(errors::view_recursion(&view.database, &view.name));
        }
        if !view.invoker_rights && self.catalog.account(&view.definer).is_none() {
            return Err(errors::unknown_definer(&view.definer.user, &view.definer.host));
        }
        let query = sinter_sql::parse_query(&view.query)?;
        let outside = (mem::take(&mut self.enclosing), self.common_tables.take());
        self.views.push(Arc::clone(view));
        self.findings.views.push(Arc::clone(view));
        let bound = bind(self, &query);
        self.views.pop();
        (self.enclosing, self.common_tables) = outside;
        bound.map_err(|error| match BROKEN_VIEW_CODES.contains(&error.code()) {
            true => errors::invalid_view(view.full_name()),
            false => error,
        })
    }

    /// A locking clause reaches the tables behind a source that is a view.
    pub(super) fn lock_view(&mut self, source: &mut Source, lock: Lock) -> Result<()> {
        let SourceKind::Derived { query, .. } = &mut source.kind else { return Ok(()) };
        let Some((Relation { database: Some(database), shape: Shape::Columns(columns), .. }, _)) =
            self.level.block.owner(source.slots.start)
        else {
            return Ok(());
        };
        let mut tables = Vec::new();
        lock_tables(query, lock, &mut tables);
        if lock.mode == LockMode::Shared {
            return Ok(());
        }
        let origin = columns.first().and_then(|column| column.origin.as_ref());
        self.permit_exclusive_lock(database, origin.map_or("", |origin| &origin.table))?;
        tables.iter().try_for_each(|table| self.claim(table, &table.name, true))
    }

    /// A view's columns, with the origins that its query gives them.
    pub fn view_columns(&mut self, view: &Arc<View>) -> Result<Vec<ResultColumn>> {
        renamed(&self.inside_view(view, Self::query)?.columns, &view.column_names)
    }

    /// The columns that `*` gives of a table or a view.
    pub fn columns_of(&mut self, name: &ast::TableName) -> Result<Vec<ResultColumn>> {
        let table = ast::NamedTable { name: name.clone(), alias: None, hints: Vec::new() };
        let (items, from) =
            (vec![ast::SelectItem::Wildcard(None)], vec![ast::TableRef::Table(table)]);
        let select = ast::Select { items, from, ..ast::Select::default() };
        Ok(self.query(&ast::QueryBody::Select(Box::new(select)).into())?.columns)
    }

    /// Binds the query of CREATE VIEW as it was written, and with its author's rights.
    pub fn check_view_query(&mut self, creation: &ast::CreateView) -> Result<()> {
        self.query(&creation.query)?;
        let (database, name) = (self.session.database_of(&creation.name)?, &creation.name.name);
        let itself = Resource::table(database, name);
        match self.findings.claims.iter().any(|claim| claim.resource == itself) {
            true if self.catalog.view(database, name).is_some() => {
                Err(errors::unknown_table(database, name))
            }
            _ => Ok(()),
        }
    }

    /// Binds a view as it will be stored. Returns whether it is updatable.
    pub fn check_new_view(&mut self, view: &View) -> Result<bool> {
        // A dump may name a definer that does not exist yet.
        let view = Arc::new(View { invoker_rights: true, ..view.clone() });
        self.view_columns(&view)?;
        self.level = Default::default();
        self.level.merges_views = true;
        let merged = self.merged_view(&view, &view.name).ok().flatten();
        let is_stored = |source: &&Source| matches!(source.kind, SourceKind::Table(_));
        Ok(merged.is_some_and(|(join, _)| join.sources().iter().any(is_stored)))
    }
}

/// To a client, the view is the table that its columns come from.
pub(super) fn shown_columns(view: &View, columns: &[ResultColumn]) -> Result<Vec<ResultColumn>> {
    let mut columns = renamed(columns, &view.column_names)?;
    for column in &mut columns {
        let (database, table) = (view.database.clone(), view.name.clone());
        column.origin =
            Some(ColumnOrigin { database, table, ..column.origin.take().unwrap_or_default() });
    }
    Ok(columns)
}

fn lock_tables(query: &mut Select, lock: Lock, locked: &mut Vec<Arc<Table>>) {
    query.from.for_each_source_mut(&mut |source| match &mut source.kind {
        SourceKind::Table(table) => {
            table.lock = Some(lock);
            locked.push(Arc::clone(&table.table));
        }
        SourceKind::Derived { query, .. } => lock_tables(query, lock, locked),
        _ => {}
    });
}
