//! Rewrites a view's query so that its meaning cannot drift: `*` and NATURAL become lists of
//! columns, tables get their database, and columns and properties get their table.
//!
//! The query has been bound already, so a name that is not found here is no error. It belongs to an
//! enclosing query or is invisible, and stays as it was written.

use std::sync::Arc;

use sinter_catalog::{Catalog, Table, same_name};
use sinter_sql::ast::{
    ColumnName, Expr, Join, JoinCondition, JoinKind, JsonTableColumn, Literal, NamedTable,
    OrderItem, Query, QueryBody, RowCount, Select, SelectItem, TableRef,
};
use sinter_types::Result;
use sinter_types::limits::MAX_QUERIES_PER_STATEMENT;

use crate::bind::Binder;
use crate::ddl::errors;
use crate::state::State;

pub struct Rewriter<'a> {
    state: &'a State<'a>,
    catalog: &'a Catalog,
    /// The database that names leave out.
    home: Option<&'a str>,
    /// Those in scope, each with its columns.
    common_tables: Vec<(String, Vec<String>)>,
    /// The first part of a recursion is visited twice, so nested ones multiply.
    queries_visited: usize,
    /// Some table's name has kept its database.
    pub names_a_database: bool,
}

/// The columns of a FROM clause, by their full names.
#[derive(Default)]
struct Columns {
    all: Vec<ColumnName>,
    /// What `*` gives. A USING column is here once.
    starred: Vec<ColumnName>,
    /// The stored tables, each with the database and the name by which it goes here.
    tables: Vec<(Arc<Table>, Option<String>, String)>,
}

impl<'a> Rewriter<'a> {
    pub fn new(state: &'a State, catalog: &'a Catalog, home: Option<&'a str>) -> Self {
        Self {
            state,
            catalog,
            home,
            common_tables: Vec::new(),
            queries_visited: 0,
            names_a_database: false,
        }
    }

    /// Returns the names of the query's columns.
    pub fn query(&mut self, query: &mut Query) -> Result<Vec<String>> {
        self.queries_visited += 1;
        if self.queries_visited > MAX_QUERIES_PER_STATEMENT {
            return Err(crate::errors::too_many_queries(MAX_QUERIES_PER_STATEMENT));
        }
        let mut counts = query.limit.iter().flat_map(|limit| [Some(limit.count), limit.offset]);
        if counts.any(|count| matches!(count, Some(RowCount::Parameter(_)))) {
            return Err(errors::variable_in_view());
        }
        let outside = self.common_tables.len();
        if let Some(with) = &mut query.with {
            for table in &mut with.tables {
                let mut columns = table.columns.clone();
                if with.recursive {
                    self.name_recursion(&table.name, &table.query, &columns)?;
                }
                let own = self.query(&mut table.query)?;
                if columns.is_empty() {
                    columns = own;
                }
                self.common_tables.push((table.name.clone(), columns));
            }
        }
        let names = self.body(&mut query.body, &mut query.order_by)?;
        self.common_tables.truncate(outside);
        Ok(names)
    }

    /// Lets a common table expression read itself, under the names that its first part gives.
    fn name_recursion(&mut self, name: &str, query: &Query, listed: &[String]) -> Result<()> {
        let QueryBody::SetOperation { first, .. } = &query.body else { return Ok(()) };
        let columns = match listed {
            [] => {
                self.query(&mut Query { with: query.with.clone(), ..(**first).clone().into() })?
            }
            _ => listed.to_vec(),
        };
        self.common_tables.push((name.to_owned(), columns));
        Ok(())
    }

    fn body(&mut self, body: &mut QueryBody, order_by: &mut [OrderItem]) -> Result<Vec<String>> {
        let names = match body {
            QueryBody::Select(select) => return self.select(select, order_by),
            QueryBody::Nested(query) => self.query(query)?,
            QueryBody::Values(rows) => {
                rows.iter_mut()
                    .flatten()
                    .try_for_each(|it| self.expr(it, &Columns::default(), &[]))?;
                (0..rows.first().map_or(0, Vec::len))
                    .map(|place| format!("column_{place}"))
                    .collect()
            }
            QueryBody::SetOperation { first, rest } => {
                rest.iter_mut()
                    .try_for_each(|term| self.body(&mut term.body, &mut []).map(drop))?;
                self.body(first, &mut [])?
            }
        };
        order_by.iter_mut().try_for_each(|it| self.expr(&mut it.expr, &Columns::default(), &[]))?;
        Ok(names)
    }

    fn select(&mut self, select: &mut Select, order_by: &mut [OrderItem]) -> Result<Vec<String>> {
        select.no_cache = false;
        let mut columns = Columns::default();
        for reference in &mut select.from {
            let Columns { all, starred, tables } = self.table_reference(reference)?;
            columns.all.extend(all);
            columns.starred.extend(starred);
            columns.tables.extend(tables);
        }
        let mut items = Vec::new();
        for item in std::mem::take(&mut select.items) {
            match item {
                SelectItem::Expr { mut expr, name } => {
                    self.expr(&mut expr, &columns, &[])?;
                    items.push((expr, name));
                }
                SelectItem::Column(column) => {
                    let (name, mut expr) = (column.name.clone(), Expr::Column(column));
                    self.expr(&mut expr, &columns, &[])?;
                    items.push((expr, name));
                }
                SelectItem::Wildcard(table) => {
                    let starred = columns.of(table.as_ref().map(|it| (&it.database, &it.name)));
                    items.extend(
                        starred.map(|it| (Expr::Column(Box::new(it.clone())), it.name.clone())),
                    );
                }
            }
        }
        let names: Vec<_> = items.iter().map(|(_, name)| name.clone()).collect();
        select.items =
            items.into_iter().map(|(expr, name)| SelectItem::Expr { expr, name }).collect();
        select.filter.iter_mut().try_for_each(|filter| self.expr(filter, &columns, &[]))?;
        let windows = select.windows.iter_mut().flat_map(|(_, window)| window.expressions_mut());
        let order = order_by.iter_mut().map(|item| &mut item.expr);
        for expr in select.group_by.iter_mut().chain(&mut select.having).chain(windows).chain(order)
        {
            self.expr(expr, &columns, &names)?;
        }
        Ok(names)
    }

    /// A bare name among `aliases` may mean an item of the select list, so it stays bare.
    fn expr(&mut self, expr: &mut Expr, columns: &Columns, aliases: &[String]) -> Result<()> {
        match expr {
            Expr::UserVariable(_)
            | Expr::SystemVariable(_)
            | Expr::Assign { .. }
            | Expr::Parameter(_) => {
                return Err(errors::variable_in_view());
            }
            Expr::SequenceCall(call) => {
                let database = self.state.database_of(&call.sequence)?.to_owned();
                call.sequence.database = Some(database).filter(|it| Some(it.as_str()) != self.home);
                self.names_a_database |= call.sequence.database.is_some();
            }
            Expr::Column(name) | Expr::DefaultOf(name) => {
                name.database.take_if(|database| Some(database.as_str()) == self.home);
                let is_alias =
                    name.table.is_none() && aliases.iter().any(|it| same_name(it, &name.name));
                let full = columns.only(name).or_else(|| columns.property(name));
                if let Some(full) = full.filter(|_| !is_alias) {
                    **name = full;
                }
            }
            _ => {}
        }
        let mut outcome = expr.query_mut().map_or(Ok(()), |query| self.query(query).map(drop));
        expr.for_each_child_mut(&mut |child| {
            if outcome.is_ok() {
                outcome = self.expr(child, columns, aliases);
            }
        });
        outcome
    }

    fn table_reference(&mut self, reference: &mut TableRef) -> Result<Columns> {
        match reference {
            TableRef::Table(table) => self.named_table(table),
            TableRef::Join(join) => self.join(join),
            TableRef::Derived(derived) => {
                let own = self.query(&mut derived.query)?;
                let names = if derived.columns.is_empty() { own } else { derived.columns.clone() };
                Ok(Columns::new(None, &derived.alias, names))
            }
            TableRef::JsonTable(table) => {
                self.expr(&mut table.document, &Columns::default(), &[])?;
                Ok(Columns::new(None, &table.alias, json_column_names(&table.columns)))
            }
        }
    }

    fn named_table(&mut self, NamedTable { name, alias, .. }: &mut NamedTable) -> Result<Columns> {
        let common = self.common_tables.iter().rfind(|(common, _)| *common == name.name);
        let label = alias.as_ref().unwrap_or(&name.name);
        if let Some((_, columns)) = common.filter(|_| name.database.is_none()) {
            return Ok(Columns::new(None, label, columns.clone()));
        }
        let database = self.state.database_of(name)?.to_owned();
        if self.state.temporary_table(self.catalog, &database, &name.name).is_some() {
            return Err(errors::temporary_table_in_view(&name.name));
        }
        let columns = Binder::new(self.state, self.catalog, &[]).columns_of(name)?;
        let stored = self.catalog.table(&database, &name.name);
        name.database =
            Some(database).filter(|it| common.is_some() || Some(it.as_str()) != self.home);
        self.names_a_database |= name.database.is_some();
        let database = name.database.clone().filter(|_| alias.is_none());
        let tables = Vec::from_iter(stored.map(|it| (it.clone(), database.clone(), label.clone())));
        let names = columns.into_iter().map(|column| column.name).collect();
        Ok(Columns { tables, ..Columns::new(database, label, names) })
    }

    fn join(&mut self, join: &mut Join) -> Result<Columns> {
        let left = self.table_reference(&mut join.left)?;
        let right = self.table_reference(&mut join.right)?;
        let all = [&left.all[..], &right.all].concat();
        let tables = [&left.tables[..], &right.tables].concat();
        let both = Columns { all, starred: [&left.starred[..], &right.starred].concat(), tables };
        let (kept, other) =
            if join.kind == JoinKind::Right { (right, left) } else { (left, right) };
        if join.condition == JoinCondition::Natural {
            let names = kept.starred.iter().map(|column| column.name.clone());
            let shared: Vec<_> = names
                .filter(|name| other.starred.iter().any(|it| same_name(&it.name, name)))
                .collect();
            join.condition = match shared.is_empty() {
                true => JoinCondition::On(Expr::Literal(Literal::Bool(true))),
                false => JoinCondition::Using(shared),
            };
        }
        match &mut join.condition {
            JoinCondition::None | JoinCondition::Natural => Ok(both),
            JoinCondition::On(condition) => self.expr(condition, &both, &[]).map(|()| both),
            JoinCondition::Using(names) => {
                let is_shared =
                    |column: &ColumnName| names.iter().any(|it| same_name(it, &column.name));
                let (mut starred, rest): (Vec<_>, Vec<_>) =
                    kept.starred.into_iter().partition(is_shared);
                // What the kept side lacks is a property of it.
                for name in names.iter() {
                    if !starred.iter().any(|column| same_name(&column.name, name)) {
                        starred.push(ColumnName {
                            database: None,
                            table: None,
                            name: name.clone(),
                        });
                    }
                }
                starred.extend(rest.into_iter().chain(other.starred).filter(|it| !is_shared(it)));
                Ok(Columns { starred, ..both })
            }
        }
    }
}

impl Columns {
    fn new(database: Option<String>, table: &str, names: Vec<String>) -> Self {
        let full =
            |name| ColumnName { database: database.clone(), table: Some(table.to_owned()), name };
        let all: Vec<_> = names.into_iter().map(full).collect();
        Self { starred: all.clone(), all, tables: Vec::new() }
    }

    /// Those of one table, or without one those of `*`.
    fn of<'c>(
        &'c self,
        table: Option<(&'c Option<String>, &'c String)>,
    ) -> impl Iterator<Item = &'c ColumnName> {
        let candidates = if table.is_some() { &self.all } else { &self.starred };
        candidates.iter().filter(move |column| {
            table.is_none_or(|(database, name)| {
                let is_anywhere = database.is_none() || column.database.is_none();
                column.table.as_ref() == Some(name) && (is_anywhere || column.database == *database)
            })
        })
    }

    fn only(&self, name: &ColumnName) -> Option<ColumnName> {
        let candidates = self.of(name.table.as_ref().map(|table| (&name.database, table)));
        let mut found = candidates.filter(|column| same_name(&column.name, &name.name));
        found.next().filter(|_| found.next().is_none()).cloned()
    }

    /// The full name of a bare one that only a schemaless table can have.
    fn property(&self, name: &ColumnName) -> Option<ColumnName> {
        let is_column = self.starred.iter().any(|column| same_name(&column.name, &name.name))
            || self.tables.iter().any(|(table, ..)| table.column_named(&name.name).is_some());
        let mut schemaless = self.tables.iter().filter(|(table, ..)| table.properties.is_some());
        let (_, database, label) = schemaless.next().filter(|_| schemaless.next().is_none())?;
        let (database, table) = (database.clone(), Some(label.clone()));
        (name.table.is_none() && !is_column).then(|| ColumnName { database, table, ..name.clone() })
    }
}

fn json_column_names(columns: &[JsonTableColumn]) -> Vec<String> {
    let names = |column: &JsonTableColumn| match column {
        JsonTableColumn::Ordinality { name }
        | JsonTableColumn::Exists { name, .. }
        | JsonTableColumn::Value { name, .. } => vec![name.clone()],
        JsonTableColumn::Nested { columns, .. } => json_column_names(columns),
    };
    columns.iter().flat_map(names).collect()
}
