//! INSERT and REPLACE.

use std::borrow::Cow;
use std::mem;
use std::sync::Arc;

use sinter_catalog::{Privileges, Table, Visibility};
use sinter_sql::ast::{self, InsertSource, QueryBody};
use sinter_types::{Result, ResultColumn};

use super::Binder;
use super::level::{Clause, Shape, written};
use crate::errors;
use crate::logical::Select;
use crate::write::{Assignment, Given, Insert, NewRows, OnConflict, TableRules};

impl Binder<'_> {
    pub fn insert(&mut self, insert: &ast::Insert) -> Result<Insert<Select>> {
        let wanted = self.permit_insert(insert)?;
        let (table, starred, rules) = self.insert_target(&insert.table, wanted)?;
        let positions = self.inserted_columns(insert, &table, starred)?;

        // ON DUPLICATE KEY UPDATE may read the SELECT's tables. Those columns come after its own.
        let mut borrowed = Vec::new();
        let rows = match &insert.source {
            InsertSource::Values(rows) => {
                self.inserts_values_into = Some(table.id);
                let rows = (1..)
                    .zip(rows)
                    .map(|(number, row)| self.given_row(number, row, &positions, &table));
                NewRows::Listed(rows.collect::<Result<_>>()?)
            }
            InsertSource::Query(query) => {
                let query =
                    self.with_borrowed_columns(query, &insert.on_duplicate, &mut borrowed)?;
                let target = mem::take(&mut self.level);
                let select = self.query(&query)?;
                self.level = target;
                if select.outputs.len() != positions.len() + borrowed.len() {
                    return Err(errors::value_count_mismatch(1));
                }
                positions.iter().try_for_each(|&position| check_not_generated(&table, position))?;
                NewRows::Selected(select)
            }
        };
        let on_conflict = if insert.replace {
            OnConflict::Replace
        } else if insert.on_duplicate.is_empty() {
            OnConflict::Fail
        } else {
            let types = match &rows {
                NewRows::Selected(select) => &select.columns[positions.len()..],
                NewRows::Listed(_) | NewRows::Loaded(_) => &[],
            };
            self.add_inserted_row(insert.row_alias.as_ref(), &table, &positions)?;
            self.add_borrowed_columns(&borrowed, types);
            OnConflict::Update(self.conflict_assignments(&insert.on_duplicate, &table)?)
        };
        self.permit_columns_read(0, &insert.table)?;

        Ok(Insert { rules, positions, rows, on_conflict, ignore: insert.ignore })
    }

    /// Makes the target's columns the block's first slots. Also returns the positions of those that
    /// a row gives when the statement lists none.
    pub(super) fn insert_target(
        &mut self,
        name: &ast::TableName,
        wanted: Privileges,
    ) -> Result<(Arc<Table>, Vec<usize>, TableRules)> {
        let (table, starred, rules) = if let Some(view) =
            self.find_view(name)?.filter(|_| self.session.filled_table.is_none())
        {
            self.insertable_view(&view, wanted)?
        } else {
            let filled = self.session.filled_table.and_then(|id| self.catalog.table_by_id(id));
            let table = filled.cloned().map_or_else(|| self.table(name), Ok)?;
            let is_visible =
                |&position: &usize| table.columns[position].visibility == Visibility::Visible;
            let starred = (0..table.columns.len()).filter(is_visible).collect();
            let rules = self.target_rules(&table, 0, &table.name, wanted)?;
            (table, starred, rules)
        };
        self.findings.uses_tables = true;
        let (block, shape) = (&mut self.level.block, Shape::Table(Arc::clone(&table)));
        (_, block.visible) = block.add_relation(&table.name, Some(&table.database), shape);
        Ok((table, starred, rules))
    }

    fn inserted_columns(
        &self,
        insert: &ast::Insert,
        table: &Table,
        starred: Vec<usize>,
    ) -> Result<Vec<usize>> {
        if insert.columns.is_empty() {
            let has_no_values =
                matches!(&insert.source, InsertSource::Values(rows) if rows[0].is_empty());
            return Ok(if has_no_values { Vec::new() } else { starred });
        }
        let mut positions = Vec::with_capacity(insert.columns.len());
        for name in &insert.columns {
            let position = self.own_column(name)?;
            if positions.contains(&position) {
                return Err(errors::column_given_twice(&table.columns[position].name));
            }
            positions.push(position);
        }
        Ok(positions)
    }

    fn given_row(
        &mut self,
        number: u64,
        row: &[ast::Expr],
        positions: &[usize],
        table: &Table,
    ) -> Result<Vec<Given>> {
        if row.len() != positions.len() {
            return Err(errors::value_count_mismatch(number));
        }
        row.iter()
            .zip(positions)
            .map(|(value, &position)| self.given(value, table, position))
            .collect()
    }

    /// A value for one column, in VALUES or SET.
    pub(super) fn given(
        &mut self,
        value: &ast::Expr,
        table: &Table,
        position: usize,
    ) -> Result<Given> {
        if matches!(value, ast::Expr::Default) {
            return Ok(Given::Default);
        }
        let value = self.expression(value, Clause::Values)?;
        check_not_generated(table, position)?;
        Ok(Given::Value(value.assigned_to(&table.columns[position].data_type)))
    }

    /// Adds to the select list the columns that the assignments name and the target lacks.
    fn with_borrowed_columns<'q>(
        &self,
        query: &'q ast::Query,
        assignments: &[ast::Assignment],
        borrowed: &mut Vec<ast::ColumnName>,
    ) -> Result<Cow<'q, ast::Query>> {
        let mut query = Cow::Borrowed(query);
        if !matches!(&query.body, QueryBody::Select(select) if select.group_by.is_empty()) {
            return Ok(query);
        }
        for assignment in assignments {
            assignment.value.walk(&mut |node| {
                if let ast::Expr::Column(name) = node
                    && matches!(self.level.block.find(name), Ok(None))
                    && !borrowed.contains(name)
                    && let QueryBody::Select(select) = &mut query.to_mut().body
                {
                    borrowed.push((**name).clone());
                    select
                        .items
                        .push(ast::SelectItem::Expr { expr: node.clone(), name: written(name) });
                }
            });
        }
        Ok(query)
    }

    fn add_borrowed_columns(&mut self, names: &[ast::ColumnName], columns: &[ResultColumn]) {
        let block = &mut self.level.block;
        for (name, column) in names.iter().zip(columns) {
            let shape =
                Shape::Columns(vec![ResultColumn { name: name.name.clone(), ..column.clone() }]);
            let (_, mut visible) =
                block.add_relation(name.table.as_deref().unwrap_or(""), None, shape);
            if name.table.is_some() {
                visible.columns.clear();
            }
            block.visible.extend(&visible);
        }
    }

    /// Gives the row that was not inserted its slots, and under an alias its names.
    fn add_inserted_row(
        &mut self,
        alias: Option<&ast::RowAlias>,
        table: &Table,
        positions: &[usize],
    ) -> Result<()> {
        let block = &mut self.level.block;
        block.inserted_row = Some(block.width);
        let Some(alias) = alias else {
            block.allocate(table.columns.len());
            return Ok(());
        };
        if !alias.columns.is_empty() && alias.columns.len() != positions.len() {
            return Err(errors::column_list_mismatch());
        }
        let column = |(position, column): (usize, &sinter_catalog::Column)| {
            let place = positions.iter().position(|given| *given == position);
            let name = place.map(|place| alias.columns.get(place).unwrap_or(&column.name).clone());
            let (data_type, nullable) = (column.data_type.clone(), column.nullable);
            ResultColumn { name: name.unwrap_or_default(), data_type, nullable, origin: None }
        };
        if alias.name == table.name {
            return Err(errors::duplicate_alias(&alias.name));
        }
        let shape = Shape::Columns(table.columns.iter().enumerate().map(column).collect());
        let (_, names) = block.add_relation(&alias.name, None, shape);
        block.visible.extend(&names);
        Ok(())
    }

    pub(super) fn conflict_assignments(
        &mut self,
        assignments: &[ast::Assignment],
        table: &Table,
    ) -> Result<Vec<Assignment>> {
        let bind = |ast::Assignment { column, value }: &ast::Assignment| {
            let is_own = column.table.as_ref().is_none_or(|name| *name == table.name);
            let found = table.column_named(&column.name).filter(|_| is_own);
            let (position, _) =
                found.ok_or_else(|| errors::unknown_column(written(column), "field list"))?;
            Ok(Assignment { position, value: self.given(value, table, position)? })
        };
        assignments.iter().map(bind).collect()
    }
}

fn check_not_generated(table: &Table, position: usize) -> Result<()> {
    let column = &table.columns[position];
    match column.generated {
        Some(_) => Err(errors::generated_column_assigned(&column.name, &table.name)),
        None => Ok(()),
    }
}
