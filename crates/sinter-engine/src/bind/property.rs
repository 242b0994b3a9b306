//! Names that no table declares, which a schemaless table takes as its properties.
//!
//! A property is the last meaning tried: any column or alias of its query comes first. Unlike the
//! name of a column, a property's is case-sensitive.

use sinter_catalog::same_name;
use sinter_expr::{Expr, ExprKind};
use sinter_sql::ast;
use sinter_types::limits::MAX_COLUMNS;
use sinter_types::{DataType, Result, ResultColumn};

use super::Binder;
use super::level::{Block, Clause, Namespace, Properties, Relation, Shape, written};
use crate::errors;
use crate::logical::{Select, SourceKind};

/// What a name stands for: a column, or a property of the body in that column.
#[derive(Clone)]
pub struct Place {
    pub slot: usize,
    pub property: Option<String>,
}

impl Place {
    pub fn column(slot: usize) -> Self {
        Self { slot, property: None }
    }

    /// `None` unless the expression is just a column or a property.
    pub fn of(expr: &Expr) -> Option<Self> {
        let (column, property) = match expr.as_property() {
            Some((body, name)) => (body, Some(name.to_owned())),
            None => (expr, None),
        };
        let ExprKind::Column(slot) = column.kind else { return None };
        Some(Self { slot, property })
    }
}

impl Relation {
    pub fn property(&self, name: &str) -> Option<Place> {
        let Properties { body, listed } = self.properties.as_ref()?;
        let property = match listed {
            None => name,
            Some(listed) => &listed.iter().find(|(own, _)| same_name(own, name))?.1,
        };
        Some(Place { slot: self.first_slot + body, property: Some(property.to_owned()) })
    }

    fn lists_properties(&self) -> bool {
        self.properties.as_ref().is_some_and(|it| it.listed.is_some())
    }
}

impl Block {
    /// The property that a name means, if it means no visible column.
    fn property(&self, name: &ast::ColumnName) -> Result<Option<Place>> {
        if self.find(name)?.is_some() {
            return Ok(None);
        }
        match &name.table {
            Some(table) => {
                let mut relations = self.relations_named(name.database.as_deref(), table);
                Ok(relations.find_map(|relation| relation.property(&name.name)))
            }
            None => self.only_property(&self.visible, &name.name, self.clause.name()),
        }
    }

    fn only_property(&self, names: &Namespace, name: &str, clause: &str) -> Result<Option<Place>> {
        let relations = || names.relations.iter().map(|&place| &self.relations[place]);
        let listed =
            relations().filter(|it| it.lists_properties()).find_map(|it| it.property(name));
        let tables = relations().filter(|it| matches!(it.shape, Shape::Table(_)));
        let mut open = tables.filter_map(|relation| relation.property(name));
        match (listed, open.next(), open.next()) {
            (Some(listed), ..) => Ok(Some(listed)),
            (None, _, Some(_)) => Err(errors::ambiguous_column(name, clause)),
            (None, only, None) => Ok(only),
        }
    }

    pub fn read(&self, place: &Place) -> Expr {
        let column = self.column(place.slot);
        let Some(name) = &place.property else { return column };
        match self.given_properties.iter().position(|given| given == name) {
            Some(number) => Expr::column(self.width + number, DataType::Property, true),
            None => Expr::property(column, name),
        }
    }

    /// The property that a name means in the current clause.
    pub fn resolve_property(
        &self,
        name: &ast::ColumnName,
        from_subquery: bool,
    ) -> Result<Option<Expr>> {
        let is_restricted =
            self.clause == Clause::Having && !self.inside_aggregate && !from_subquery;
        let is_seen = |property: &Expr| {
            !is_restricted
                || self.group_keys.contains(property)
                || self.items.iter().any(|(_, item)| item == property)
        };
        Ok(self.property(name)?.map(|place| self.read(&place)).filter(is_seen))
    }

    /// The property of this name, if the select list or GROUP BY reads it. The query then treats it
    /// as a column, so it comes before an alias wherever a column would.
    pub fn mentioned_property(&self, name: &ast::ColumnName) -> Option<Expr> {
        if self.relations.iter().all(|relation| relation.properties.is_none()) {
            return None;
        }
        let property = self.read(&self.property(name).ok()??);
        let aggregated = self.aggregates.iter().flat_map(|(call, _)| call.expressions());
        let mut is_mentioned = false;
        for expr in
            self.items.iter().map(|(_, item)| item).chain(aggregated).chain(&self.group_keys)
        {
            expr.visit(&mut |node| is_mentioned |= *node == property);
        }
        is_mentioned.then_some(property)
    }

    /// For USING: gives one side of a join a column that stands for its property, if it has no such
    /// column.
    pub fn name_property(&mut self, side: &mut Namespace, name: &str) -> Result<()> {
        if !matches!(self.only_named(side.columns.iter().copied(), name), Ok(None)) {
            return Ok(());
        }
        let Some(place) = self.only_property(side, name, "from clause")? else { return Ok(()) };
        if self.joined_properties.len() == MAX_COLUMNS {
            return Err(errors::too_many_columns());
        }
        let (name, data_type) = (name.to_owned(), DataType::Property);
        let column = ResultColumn { name, data_type, nullable: true, origin: None };
        let property = self.read(&place);
        let (slots, _) = self.add_relation("", None, Shape::Columns(vec![column]));
        self.joined_properties.push((slots.start, property));
        side.columns.push(slots.start);
        Ok(())
    }

    /// The position, in a row that is being inserted, of what a statement gives a value. Properties
    /// follow the table's columns.
    pub fn given_position(&mut self, place: Place) -> Result<usize> {
        let Some(name) = place.property else { return Ok(place.slot) };
        let given = &mut self.given_properties;
        let number = given.iter().position(|other| *other == name).unwrap_or(given.len());
        if number == MAX_COLUMNS {
            return Err(errors::too_many_columns());
        }
        if number == given.len() {
            given.push(name);
        }
        Ok(self.width + number)
    }
}

impl Binder<'_> {
    /// In `a IN (SELECT a FROM schemaless)`, taking the second `a` for the enclosing query's would
    /// match every row. `depth` is that of the query which has the name.
    pub(super) fn refuse_hidden_property(
        &self,
        name: &ast::ColumnName,
        depth: usize,
    ) -> Result<()> {
        for level in self.enclosing[depth + 1..].iter().chain([&self.level]) {
            if level.block.property(name)?.is_some() {
                return Err(errors::ambiguous_column(
                    written(name),
                    self.level.block.clause.name(),
                ));
            }
        }
        Ok(())
    }

    /// What a name means as the target of a value.
    pub(super) fn own_place(&self, name: &ast::ColumnName) -> Result<Place> {
        let block = &self.level.block;
        let Some(slot) = block.find(name)? else {
            let unknown = || errors::unknown_column(written(name), block.clause.name());
            return block.property(name)?.ok_or_else(unknown);
        };
        let property =
            block.merged_column(slot).and_then(Place::of).filter(|it| it.property.is_some());
        Ok(property.unwrap_or(Place::column(slot)))
    }

    /// Whether a name means a property of the innermost query.
    pub(super) fn is_own_property(&self, name: &ast::ColumnName) -> bool {
        !matches!(self.level.block.property(name), Ok(None))
            && self
                .enclosing
                .iter()
                .all(|level| matches!(level.block.resolve(name, true), Ok(None)))
    }
}

impl Select {
    /// Makes the bodies among the results show the types that plain JSON text would lose.
    pub fn mark_property_types(&mut self) {
        let mut bodies = Vec::new();
        for source in self.from.sources() {
            if let SourceKind::Table(stored) = &source.kind {
                bodies
                    .extend(stored.table.body().map(|(position, _)| source.slots.start + position));
            }
        }
        for output in self.outputs.iter_mut().filter(|_| !self.distinct) {
            if matches!(output.kind, ExprKind::Column(slot) if bodies.contains(&slot)) {
                *output = output.clone().with_types_marked();
            }
        }
    }
}
