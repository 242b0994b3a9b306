//! INSERT and REPLACE.

use std::mem;
use std::sync::Arc;

use sinter_catalog::{Privileges, Table, Visibility};
use sinter_expr::Expr;
use sinter_sql::ast::{self, InsertSource};
use sinter_types::limits::MAX_COLUMNS;
use sinter_types::{DataType, Result, Value};

use super::Binder;
use super::level::{Clause, Shape};
use super::property::Place;
use crate::errors;
use crate::logical::Select;
use crate::write::{Assignment, Given, Insert, NewRows, OnConflict, TableRules};

/// A table, or the one behind a view.
pub(super) struct InsertTarget {
    pub table: Arc<Table>,
    /// What a row gives when the statement lists no columns.
    pub starred: Vec<Place>,
    /// The properties that a view shows, each after its name there.
    pub listed: Option<Vec<(String, String)>>,
    pub rules: TableRules,
}

impl Binder<'_> {
    pub fn insert(&mut self, insert: &ast::Insert) -> Result<Insert<Select>> {
        let wanted = self.permit_insert(insert)?;
        let InsertTarget { table, starred, rules, .. } =
            self.insert_target(&insert.table, wanted)?;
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
                let mut select = self.query(&query)?;
                self.level = target;
                if select.outputs.len() != positions.len() + borrowed.len() {
                    return Err(errors::value_count_mismatch(1));
                }
                positions.iter().try_for_each(|&position| check_not_generated(&table, position))?;
                keep_booleans(&mut select, &positions, &table);
                NewRows::Selected(select)
            }
        };
        let properties = mem::take(&mut self.level.block.given_properties);
        let on_conflict = if insert.replace {
            OnConflict::Replace
        } else if insert.on_duplicate.is_empty() {
            OnConflict::Fail
        } else {
            let types = match &rows {
                NewRows::Selected(select) => &select.columns[positions.len()..],
                NewRows::Listed(_) | NewRows::Loaded(_) => &[],
            };
            self.add_inserted_row(insert.row_alias.as_ref(), &table, &positions, &properties)?;
            self.add_borrowed_columns(&borrowed, types);
            OnConflict::Update(self.conflict_assignments(&insert.on_duplicate, &table)?)
        };
        self.permit_columns_read(0, &insert.table)?;

        Ok(Insert { rules, positions, properties, rows, on_conflict, ignore: insert.ignore })
    }

    /// Makes the target's columns the block's first slots.
    pub(super) fn insert_target(
        &mut self,
        name: &ast::TableName,
        wanted: Privileges,
    ) -> Result<InsertTarget> {
        let mut target = if let Some(view) =
            self.find_view(name)?.filter(|_| self.session.filled_table.is_none())
        {
            self.insertable_view(&view, wanted)?
        } else {
            let filled = self.session.filled_table.and_then(|id| self.catalog.table_by_id(id));
            let table = filled.cloned().map_or_else(|| self.table(name), Ok)?;
            let is_visible =
                |&position: &usize| table.columns[position].visibility == Visibility::Visible;
            let starred = (0..table.columns.len()).filter(is_visible).map(Place::column).collect();
            let rules = self.target_rules(&table, 0, &table.name, wanted)?;
            InsertTarget { table, starred, listed: None, rules }
        };
        self.findings.uses_tables = true;
        let (block, table) = (&mut self.level.block, &target.table);
        let shape = Shape::Table(Arc::clone(table));
        (_, block.visible) = block.add_relation(&table.name, Some(&table.database), shape);
        if let Some(properties) = block.relations.last_mut().and_then(|it| it.properties.as_mut()) {
            properties.listed = target.listed.take();
        }
        Ok(target)
    }

    fn inserted_columns(
        &mut self,
        insert: &ast::Insert,
        table: &Table,
        starred: Vec<Place>,
    ) -> Result<Vec<usize>> {
        if insert.columns.is_empty() {
            let has_no_values =
                matches!(&insert.source, InsertSource::Values(rows) if rows[0].is_empty());
            let given = starred.into_iter().filter(|_| !has_no_values);
            return given.map(|place| self.level.block.given_position(place)).collect();
        }
        let mut positions = Vec::with_capacity(insert.columns.len());
        for name in &insert.columns {
            let place = self.own_place(name)?;
            let position = self.level.block.given_position(place)?;
            if positions.contains(&position) {
                let declared = table.columns.get(position).map(|column| &column.name);
                return Err(errors::column_given_twice(declared.unwrap_or(&name.name)));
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

    /// `place` is within a row of the table.
    pub(super) fn assignment(
        &mut self,
        value: &ast::Expr,
        table: &Table,
        place: Place,
    ) -> Result<Assignment> {
        let Place { slot: position, property } = place;
        self.level.block.assigned_property_count += usize::from(property.is_some());
        if self.level.block.assigned_property_count > MAX_COLUMNS {
            return Err(errors::too_many_columns());
        }
        let value = match property {
            Some(_) => self.given_property(value)?,
            None => self.given(value, table, position)?,
        };
        Ok(Assignment { position, property, value })
    }

    fn given_property(&mut self, value: &ast::Expr) -> Result<Given> {
        let value = match value {
            ast::Expr::Default => Expr::literal(Value::Null, DataType::Null),
            _ => self.expression(value, Clause::Values)?,
        };
        Ok(Given::Value(value.converted_to(&DataType::Property)))
    }

    /// A value for one column, in VALUES or SET.
    fn given(&mut self, value: &ast::Expr, table: &Table, position: usize) -> Result<Given> {
        if position >= table.columns.len() {
            return self.given_property(value);
        }
        if matches!(value, ast::Expr::Default) {
            return Ok(Given::Default);
        }
        let value = self.expression(value, Clause::Values)?;
        check_not_generated(table, position)?;
        Ok(Given::Value(value.assigned_to(&table.columns[position].data_type)))
    }
}

/// Once it is a result, a condition looks like any integer, so it becomes a property before.
fn keep_booleans(select: &mut Select, positions: &[usize], table: &Table) {
    let results = select.outputs.iter_mut().zip(&mut select.columns);
    for ((output, column), position) in results.zip(positions) {
        if *position >= table.columns.len()
            && output.data_type.is_integer()
            && !output.is_volatile()
        {
            *output = output.clone().converted_to(&DataType::Property);
            column.data_type = DataType::Property;
        }
    }
}

fn check_not_generated(table: &Table, position: usize) -> Result<()> {
    match table.columns.get(position).filter(|column| column.generated.is_some()) {
        Some(column) => Err(errors::generated_column_assigned(&column.name, &table.name)),
        None => Ok(()),
    }
}
