//! The nodes of an expression that only the statement around it can resolve.

use std::mem;

use sinter_expr::{Aggregate, Coercibility, Expr, ExprKind, Host, Scope, Settings};
use sinter_sql::ast;
use sinter_types::errors::unsupported;
use sinter_types::limits::MAX_RESULT_COLUMNS;
use sinter_types::{DataType, Result, Value};

use super::Binder;
use super::level::{Block, Clause, Level, Relation, Shape, written};
use crate::{errors, stored_expr, variables};

impl Scope for Binder<'_> {
    fn resolve(&mut self, expr: &ast::Expr) -> Result<Option<Expr>> {
        if self.has_stand_ins() {
            self.review_comparison(expr);
        }
        Ok(Some(match expr {
            ast::Expr::Column(name) => self.column(name).and_then(|it| self.repeatable(it))?,
            ast::Expr::Parameter(index) => self.parameter(*index)?,
            ast::Expr::SystemVariable(variable) => {
                self.findings.uses_variables = true;
                let (value, data_type) = variables::read(variable, self.session)?;
                Expr {
                    coercibility: Coercibility::SystemConstant,
                    ..Expr::literal(value, data_type)
                }
            }
            ast::Expr::Assign { variable, .. } => {
                self.assigned_variables.insert(variable.to_lowercase());
                return Ok(None);
            }
            ast::Expr::UserVariable(name)
                if self.assigned_variables.contains(&name.to_lowercase()) =>
            {
                Expr::changing_variable(name, &self.user_variable_type(name))
            }
            ast::Expr::SequenceCall(call) => return self.permit_sequence(call).map(|()| None),
            ast::Expr::Match(call) => self.text_match(call)?,
            ast::Expr::DefaultOf(name) => self.default_of(name)?,
            ast::Expr::InsertedValue(name) => self.inserted_value(name)?,
            ast::Expr::Aggregate(call) => match &call.window {
                Some(window) => self.windowed_aggregate(call, window)?,
                None => self.aggregate(call)?,
            },
            ast::Expr::WindowCall(call) => self.window_call(call)?,
            ast::Expr::Call(call) if !self.views.is_empty() && call.name == "current_user" => {
                self.user_in_view()
            }
            ast::Expr::Call(call) if call.name == "grouping" => {
                self.grouping_call(&call.arguments)?
            }
            _ => return self.subquery_expression(expr),
        }))
    }

    fn user_variable_type(&mut self, name: &str) -> DataType {
        self.findings.uses_variables = true;
        self.session.user_variable(name).1
    }

    fn settings(&self) -> Settings<'_> {
        let own = self.session.settings().connection_collation;
        self.session.binding_settings(self.views.last().map_or(own, |view| view.collation))
    }
}

impl Binder<'_> {
    pub(super) fn column(&mut self, name: &ast::ColumnName) -> Result<Expr> {
        for resolve in [Block::resolve, Block::resolve_property] {
            if let Some(own) = resolve(&self.level.block, name, false)? {
                return Ok(own);
            }
            for depth in (0..self.enclosing.len()).rev() {
                if let Some(found) = resolve(&self.enclosing[depth].block, name, true)? {
                    self.refuse_hidden_property(name, depth)?;
                    let inner = self.enclosing[depth + 1..].iter_mut().chain([&mut self.level]);
                    return Ok(inner.fold(found, |outer, level| level.capture(outer)));
                }
            }
        }
        Err(errors::unknown_column(written(name), self.level.block.clause.name()))
    }

    /// An item of the select list is evaluated again wherever its alias stands. One that moves a
    /// sequence would show another value than the one that was tested or grouped by.
    pub(super) fn repeatable(&self, item: Expr) -> Result<Expr> {
        match self.moves_sequence && item.is_volatile() {
            true => Err(unsupported("an alias of NEXTVAL in GROUP BY, HAVING or an expression")),
            false => Ok(item),
        }
    }

    /// An aggregate belongs to the innermost query whose columns it reads.
    fn aggregate(&mut self, call: &ast::Aggregate) -> Result<Expr> {
        if self.reads_only_outer_columns(call)
            && let Some(enclosing) =
                self.enclosing.pop_if(|level| level.block.clause.allows_aggregates())
        {
            let own = mem::replace(&mut self.level, enclosing);
            let outer = self.aggregate(call);
            self.enclosing.push(mem::replace(&mut self.level, own));
            return Ok(self.level.capture(outer?));
        }
        let block = &mut self.level.block;
        if !block.clause.allows_aggregates() || mem::replace(&mut block.inside_aggregate, true) {
            return Err(errors::misplaced_aggregate());
        }
        let aggregate = Aggregate::bind(call, self)?;
        let block = &mut self.level.block;
        block.inside_aggregate = false;
        if aggregate.expressions().any(|argument| block.reads_aggregate(argument)) {
            return Err(errors::misplaced_aggregate());
        }
        let is_shareable = !aggregate.expressions().any(Expr::is_volatile);
        let known = block.aggregates.iter().find(|(other, _)| is_shareable && *other == aggregate);
        if let Some((_, slot)) = known {
            return Ok(unlike_a_column(result_of(&aggregate, *slot)));
        }
        if block.aggregates.len() >= MAX_RESULT_COLUMNS {
            return Err(errors::too_many_columns());
        }
        let slot = block.allocate(1).start;
        let result = unlike_a_column(result_of(&aggregate, slot));
        block.aggregates.push((aggregate, slot));
        Ok(result)
    }

    fn reads_only_outer_columns(&self, call: &ast::Aggregate) -> bool {
        let (mut outer, mut own) = (false, false);
        let is_own = |name| {
            let block = &self.level.block;
            !matches!(block.find(name), Ok(None))
                || self.is_own_property(name)
                || (block.clause != Clause::Select
                    && !matches!(block.item(&name.name), Ok(None))
                    && name.table.is_none())
        };
        for argument in &call.arguments {
            argument.walk(&mut |node| match node {
                ast::Expr::Column(name) if !is_own(name) => outer = true,
                ast::Expr::Column(_) => own = true,
                _ => own |= node.query().is_some(),
            });
        }
        outer && !own
    }

    fn default_of(&mut self, name: &ast::ColumnName) -> Result<Expr> {
        let (block, place) = (&self.level.block, self.own_place(name)?);
        match block.owner(block.updated_slot(place.slot, &[])?) {
            _ if place.property.is_some() => Ok(Expr::literal(Value::Null, DataType::Null)),
            Some((Relation { shape: Shape::Table(table), .. }, position)) => {
                stored_expr::constant_default(&table.columns[position])
            }
            _ => Err(errors::no_default(&name.name)),
        }
    }

    fn inserted_value(&mut self, name: &ast::ColumnName) -> Result<Expr> {
        let Level { block, .. } = &self.level;
        let (Some(first_slot), Some(place)) =
            (block.inserted_row, block.inserted_place(&name.name))
        else {
            return self.own_place(name).map(|_| Expr::literal(Value::Null, DataType::Null));
        };
        self.session.context.warn(errors::values_function_deprecated());
        let column =
            Expr::column(first_slot + place.slot, block.column(place.slot).data_type, true);
        Ok(match &place.property {
            Some(property) => Expr::property(column, property),
            None => column,
        })
    }
}

/// A TIME column reads a string beside it as a time. The result of an aggregate or a window
/// function is compared with it as text.
pub fn unlike_a_column(result: Expr) -> Expr {
    if matches!(result.data_type, DataType::Time { .. }) { result.into_computed() } else { result }
}

pub fn result_of(aggregate: &Aggregate, slot: usize) -> Expr {
    let column = Expr::column(slot, aggregate.data_type.clone(), aggregate.nullable);
    Expr { coercibility: aggregate.coercibility, ..column }
}

impl Block {
    /// What a column name means in the current clause, which may be an item of the select list.
    pub fn resolve(&self, name: &ast::ColumnName, from_subquery: bool) -> Result<Option<Expr>> {
        // GROUP BY has its own error for it.
        let may_name_window =
            !from_subquery && (self.admits_window() || self.clause == Clause::GroupBy);
        let item = || match name.table {
            None => match self.item(&name.name)? {
                Some(item) if self.reads_window(item) && !may_name_window => {
                    Err(errors::window::misplaced_alias(&name.name))
                }
                item => Ok(item.cloned()),
            },
            Some(_) => Ok(None),
        };
        let column = || Ok(self.find(name)?.map(|slot| self.column(slot)));
        let column_or_item = || match column()? {
            // A property waits for the columns of all queries, and the properties of inner ones.
            None if self.mentioned_property(name).is_some() => Ok(None),
            None => item(),
            column => Ok(column),
        };
        match self.clause {
            Clause::Having if !self.inside_aggregate => {
                // HAVING sees only what is grouped or selected, and the grouped first.
                let column = column();
                let known = column.as_ref().ok().cloned().flatten();
                if known.as_ref().is_some_and(|column| self.group_keys.contains(column)) {
                    return Ok(known);
                }
                let is_plain = |property: Expr| {
                    self.group_keys.contains(&property)
                        || (from_subquery && matches!(item(), Ok(Some(item)) if item == property))
                };
                if self.mentioned_property(name).is_some_and(is_plain) {
                    return Ok(None);
                }
                if let Some(item) = item()? {
                    return Ok(Some(item));
                }
                let is_selected = |column: &Expr| self.items.iter().any(|(_, item)| item == column);
                Ok(column?.filter(|column| from_subquery || is_selected(column)))
            }
            Clause::GroupBy | Clause::Having | Clause::OrderBy => column_or_item(),
            Clause::WindowPartition | Clause::WindowOrder => column_or_item(),
            Clause::Select if from_subquery => column_or_item(),
            _ => column(),
        }
    }

    pub fn reads_aggregate(&self, expr: &Expr) -> bool {
        let is_aggregate = |slot: usize| self.aggregates.iter().any(|(_, own)| *own == slot);
        expr.contains(&|kind| matches!(kind, ExprKind::Column(slot) if is_aggregate(*slot)))
    }
}
