//! What a table's definition makes of the values given to it. Nothing here touches the store.

use std::borrow::Cow;
use std::sync::Arc;

use sinter_catalog::{Column, ColumnDefault, Index, Table};
use sinter_expr::{Env, Expr};
use sinter_types::{Context, DataType, Json, Result, Row, Target, Value, assign, convert};

use super::errors::{blame_index, check_violated};
use super::{Assignment, Given, Transition, ids};
use crate::sequence::Numbering;
use crate::sequence::errors::too_large_for;
use crate::state::State;
use crate::{elements, errors, stored_expr};

pub struct TableRules {
    table: Arc<Table>,
    /// By position: what computes a generated column, or a default that is an expression.
    expressions: Vec<Option<Expr>>,
    /// The conditions of the enforced checks, each with its place among all.
    checks: Vec<(usize, Expr)>,
    /// The columns that a sequence numbers, each with its position.
    pub(super) numbered: Vec<(usize, Numbering)>,
    /// What the table's job asks of each row besides.
    pub transition: Option<Box<Transition>>,
    pub view_check: Option<ViewCheck>,
}

/// WITH CHECK OPTION: a row that is written through the view must be one that it shows.
pub struct ViewCheck {
    pub view: String,
    pub conditions: Vec<Expr>,
}

/// The row being written, among those of its statement.
#[derive(Clone, Copy)]
pub struct Occasion<'a> {
    pub env: &'a Env<'a>,
    /// Counted from 1.
    pub row: u64,
    /// A lone INSERT refuses a NULL that does not fit, even outside strict mode.
    pub refuses_null: bool,
}

impl TableRules {
    pub fn of(table: &Arc<Table>, session: &State) -> Result<Self> {
        let expression = |column: &Column| match (&column.generated, &column.default) {
            (Some(generated), _) => {
                stored_expr::bind(&generated.expression, table, session).map(Some)
            }
            (None, ColumnDefault::Expression(default)) => {
                stored_expr::bind(default, table, session).map(Some)
            }
            _ => Ok(None),
        };
        let expressions = table.columns.iter().map(expression).collect::<Result<_>>()?;
        let enforced = table.checks.iter().enumerate().filter(|(_, check)| check.enforced);
        let checks = enforced
            .map(|(place, it)| Ok((place, stored_expr::bind(&it.condition, table, session)?)));
        let mut rules = Self::new(Arc::clone(table), expressions, checks.collect::<Result<_>>()?);
        rules.transition = Transition::of(table, session)?;
        Ok(rules)
    }

    fn new(table: Arc<Table>, expressions: Vec<Option<Expr>>, checks: Vec<(usize, Expr)>) -> Self {
        let columns = table.columns.iter().enumerate();
        let numbered = columns.filter_map(|(at, it)| Some((at, Numbering::of(it)?))).collect();
        Self { table, expressions, checks, numbered, transition: None, view_check: None }
    }

    pub fn table(&self) -> &Arc<Table> {
        &self.table
    }

    pub fn numbering(&self, position: usize) -> Option<&Numbering> {
        self.numbered.iter().find(|(own, _)| *own == position).map(|(_, numbering)| numbering)
    }

    /// A row of the constant defaults, which is what a value in VALUES sees of later columns.
    pub fn blank_row(&self) -> Row {
        let blank = |column: &Column| match &column.default {
            ColumnDefault::Value(value) => value.clone(),
            _ if column.nullable => Value::Null,
            _ => column.data_type.implicit_default(),
        };
        self.table.columns.iter().map(blank).collect()
    }

    /// The value as the column stores it. Past the columns are the properties of a new row.
    pub fn fit(
        &self,
        position: usize,
        value: Value,
        from: &DataType,
        occasion: Occasion,
    ) -> Result<Value> {
        let context = occasion.env.context;
        let Some(column) = self.table.columns.get(position) else {
            return convert(&value, from, &DataType::Property, context);
        };
        if self.table.properties == Some(column.id)
            && let Some(Ok(body)) = value.as_text().map(Json::parse_with_types)
        {
            return Ok(body.into());
        }
        if !value.is_null() || column.nullable {
            let target =
                Target { table: &self.table.name, column: &column.name, row: occasion.row };
            return assign(value, from, &column.data_type, target, context);
        }
        if occasion.refuses_null {
            return Err(errors::null_not_allowed(&column.name));
        }
        context.complain(errors::null_not_allowed(&column.name))?;
        Ok(zero_of(&column.data_type))
    }

    /// Gives the columns at `positions` their defaults. Expressions come last, as they read the row.
    pub fn set_defaults(
        &self,
        positions: impl Iterator<Item = usize> + Clone,
        row: &mut [Value],
        occasion: Occasion,
    ) -> Result<()> {
        for is_computed in [false, true] {
            for position in positions.clone() {
                if self.expressions[position].is_some() == is_computed {
                    row[position] = self.default_of(position, row, occasion)?;
                }
            }
        }
        Ok(())
    }

    /// Computes a default that is an expression again, unless it varies and the row has drawn it.
    pub fn refresh_default(
        &self,
        position: usize,
        row: &mut [Value],
        occasion: Occasion,
    ) -> Result<()> {
        let is_due = |expr: &Expr| expr.is_deterministic() || row[position].is_null();
        if self.expressions[position].as_ref().is_some_and(is_due) {
            row[position] = self.default_of(position, row, occasion)?;
        }
        Ok(())
    }

    fn default_of(&self, position: usize, row: &[Value], occasion: Occasion) -> Result<Value> {
        let column = &self.table.columns[position];
        match &column.default {
            _ if column.generated.is_some() => Ok(row[position].clone()),
            ColumnDefault::Value(value) => Ok(value.clone()),
            ColumnDefault::Now => now_for(column, occasion.env.context),
            ColumnDefault::Expression(_) => self.computed(position, row, occasion),
            ColumnDefault::None => {
                let is_implied =
                    column.auto_increment || matches!(column.data_type, DataType::Enum { .. });
                if !is_implied && occasion.row == 1 {
                    occasion.env.context.complain(errors::no_default(&column.name))?;
                }
                Ok(if column.nullable { Value::Null } else { column.data_type.implicit_default() })
            }
        }
    }

    fn computed(&self, position: usize, row: &[Value], occasion: Occasion) -> Result<Value> {
        let Some(expr) = &self.expressions[position] else { return Ok(Value::Null) };
        let column = &self.table.columns[position];
        let value = expr.eval(row, occasion.env).map(Cow::into_owned);
        // Outside strict mode it would be cut to fit, and so repeat an id.
        if let (Some(sequence), Ok(id)) = (self.numbering(position), &value)
            && ids::id_in(id) > Some(ids::largest_id(column))
        {
            return Err(too_large_for(sequence, &column.name));
        }
        if column.is_declared() {
            return self.fit(position, value?, &expr.data_type, occasion);
        }
        let holds_column = |index: &&Index| index.has_column(column.id);
        let index = self.table.indexes.iter().find(holds_column).map_or("", |index| &index.name);
        let stored = value.and_then(|value| match column.is_array {
            true => elements::pack(&value, &column.data_type, index),
            false => self.fit(position, value, &expr.data_type, occasion),
        });
        stored.map_err(|error| blame_index(error, index, occasion.row))
    }

    /// A check refuses a row only if its condition is false.
    pub fn check(&self, row: &[Value], env: &Env) -> Result<()> {
        for (place, condition) in &self.checks {
            if condition.test(row, env)? == Some(false) {
                return Err(check_violated(&self.table.checks[*place].name));
            }
        }
        Ok(())
    }

    /// Makes `new` a change to `current`, where it was one to `old`.
    pub fn rebase(
        &self,
        old: &[Value],
        current: &[Value],
        new: &mut [Value],
        env: &Env,
    ) -> Result<()> {
        if old == current {
            return Ok(());
        }
        let values = new.iter_mut().zip(old).zip(current);
        values.filter(|((new, old), _)| *new == *old).for_each(|((new, _), it)| new.clone_from(it));
        self.generate(new, Occasion { env, row: 1, refuses_null: false })
    }

    /// The last step for every row.
    pub fn generate(&self, row: &mut [Value], occasion: Occasion) -> Result<()> {
        for (position, column) in self.table.columns.iter().enumerate() {
            if column.generated.is_some() {
                row[position] = self.computed(position, row, occasion)?;
            }
        }
        Ok(())
    }

    /// Applies SET, from left to right, to the row at `first_slot` of a frame. Returns the row as
    /// it was, if that changed it.
    pub fn update(
        &self,
        assignments: &[Assignment],
        frame: &mut [Value],
        first_slot: usize,
        occasion: Occasion,
    ) -> Result<Option<Row>> {
        let slots = first_slot..first_slot + self.table.columns.len();
        let old = frame[slots.clone()].to_vec();
        for &Assignment { position, ref property, ref value } in assignments {
            if let (Some(name), Given::Value(expr)) = (property, value) {
                let value = expr.eval(frame, occasion.env)?.into_owned();
                self.set_property(&mut frame[slots.clone()], name, value)?;
                continue;
            }
            frame[first_slot + position] = match value {
                Given::Default => self.default_of(
                    position,
                    &frame[slots.clone()],
                    Occasion { row: 1, ..occasion },
                )?,
                Given::Value(expr) => self.fit(
                    position,
                    expr.eval(frame, occasion.env)?.into_owned(),
                    &expr.data_type,
                    occasion,
                )?,
            };
        }
        let row = &mut frame[slots];
        if *row == *old {
            return Ok(None);
        }
        if assignments.iter().any(|assignment| assignment.property.is_some()) {
            self.check_body_size(row, occasion.env.context)?;
        }
        let is_assigned = |position| assignments.iter().any(|given| given.position == position);
        self.finish_update(row, is_assigned, occasion).map(|()| Some(old))
    }

    /// Gives a row that has changed its automatic timestamps and its generated columns.
    pub fn finish_update(
        &self,
        row: &mut [Value],
        is_assigned: impl Fn(usize) -> bool,
        occasion: Occasion,
    ) -> Result<()> {
        for (position, column) in self.table.columns.iter().enumerate() {
            if column.on_update_now && !is_assigned(position) {
                row[position] = now_for(column, occasion.env.context)?;
            }
        }
        self.generate(row, occasion)
    }
}

/// The statement's time, cut to the column's precision.
pub fn now_for(column: &Column, context: &Context) -> Result<Value> {
    let precision = column.data_type.scale();
    let instant = context.now.truncate(precision).into();
    convert(&instant, &DataType::Timestamp { precision }, &column.data_type, context)
}

/// What takes the place of a NULL that a column refuses.
pub fn zero_of(data_type: &DataType) -> Value {
    match data_type {
        DataType::Enum { .. } => Value::Int(0),
        other => other.implicit_default(),
    }
}
