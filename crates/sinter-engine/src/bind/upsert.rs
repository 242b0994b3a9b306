//! ON DUPLICATE KEY UPDATE, which sees the stored row, the one that was not inserted, and the
//! columns of the statement's query.

use std::borrow::Cow;

use sinter_catalog::Table;
use sinter_sql::ast::{self, QueryBody};
use sinter_types::{Result, ResultColumn};

use super::Binder;
use super::level::{Block, Properties, Shape, written};
use super::property::Place;
use crate::errors;
use crate::write::Assignment;

impl Binder<'_> {
    /// Adds to the select list the columns that the assignments name and the target lacks.
    pub(super) fn with_borrowed_columns<'q>(
        &self,
        query: &'q ast::Query,
        assignments: &[ast::Assignment],
        borrowed: &mut Vec<ast::ColumnName>,
    ) -> Result<Cow<'q, ast::Query>> {
        let mut query = Cow::Borrowed(query);
        if !matches!(&query.body, QueryBody::Select(select) if select.group_by.is_empty()) {
            return Ok(query);
        }
        let own_properties = self.assigned_properties(&query, assignments)?;
        for assignment in assignments {
            assignment.value.walk(&mut |node| {
                if let ast::Expr::Column(name) = node
                    && matches!(self.level.block.find(name), Ok(None))
                    && !borrowed.contains(name)
                    && !own_properties.contains(name)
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

    /// The names in the assignments that mean properties of the target, and no columns of the query.
    fn assigned_properties(
        &self,
        query: &ast::Query,
        assignments: &[ast::Assignment],
    ) -> Result<Vec<ast::ColumnName>> {
        let mut names = Vec::new();
        for assignment in assignments {
            assignment.value.walk(&mut |node| match node {
                ast::Expr::Column(name) if self.is_own_property(name) => {
                    names.push((**name).clone())
                }
                _ => {}
            });
        }
        let (QueryBody::Select(select), false) = (&query.body, names.is_empty()) else {
            return Ok(names);
        };
        let mut source = Binder::new(self.session, self.catalog, self.parameter_types);
        source.with_common_tables(query.with.as_ref(), |binder| binder.from(&select.from))?;
        let is_column = |name: &ast::ColumnName| !matches!(source.level.block.find(name), Ok(None));
        let given = &self.level.block.given_properties;
        if let Some(name) = names.iter().find(|it| is_column(it) && given.contains(&it.name)) {
            return Err(errors::ambiguous_column(written(name), "field list"));
        }
        names.retain(|name| !is_column(name));
        Ok(names)
    }

    pub(super) fn add_borrowed_columns(
        &mut self,
        names: &[ast::ColumnName],
        columns: &[ResultColumn],
    ) {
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
    pub(super) fn add_inserted_row(
        &mut self,
        alias: Option<&ast::RowAlias>,
        table: &Table,
        positions: &[usize],
        properties: &[String],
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
        let listed = positions.iter().zip(&alias.columns).filter_map(|(position, name)| {
            Some((
                name.clone(),
                properties.get(position.checked_sub(table.columns.len())?)?.clone(),
            ))
        });
        if let (Some(row), Some((body, _))) = (block.relations.last_mut(), table.body()) {
            let listed = match alias.columns.is_empty() {
                true => None,
                false => Some(listed.collect()),
            };
            row.properties = Some(Properties { body, listed });
        }
        Ok(())
    }

    pub(super) fn conflict_assignments(
        &mut self,
        assignments: &[ast::Assignment],
        table: &Table,
    ) -> Result<Vec<Assignment>> {
        let bind = |ast::Assignment { column, value }: &ast::Assignment| {
            let is_own = column.table.as_ref().is_none_or(|name| *name == table.name);
            let found = self.level.block.inserted_place(&column.name).filter(|_| is_own);
            let place =
                found.ok_or_else(|| errors::unknown_column(written(column), "field list"))?;
            self.assignment(value, table, place)
        };
        assignments.iter().map(bind).collect()
    }
}

impl Block {
    /// What a name means in the target of an INSERT.
    pub fn inserted_place(&self, name: &str) -> Option<Place> {
        let target = self.relations.first()?;
        let column = self.only_named(target.slots(), name).ok().flatten();
        column.map(Place::column).or_else(|| target.property(name))
    }
}
