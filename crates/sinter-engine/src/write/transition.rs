//! What a table's job makes of each row, be it an old one or one that is being written.
//!
//! The row is restated as the job's target would have it, and must pass the target's rules. Its new
//! fields go to their hidden stand-ins. Values are converted by the settings of the statement that
//! began the job, so the result is the same whichever session writes the row.

use std::borrow::Cow;
use std::sync::Arc;

use sinter_catalog::{Column, ColumnDefault, ColumnWork, Job, Table, Undoing};
use sinter_expr::Env;
use sinter_store::Series;
use sinter_types::errors::internal;
use sinter_types::{Context, DataType, Result, Row, SqlMode, Target, TimeZone, Value, assign};

use super::exactness::require_exact;
use super::parents::primary_key_differs;
use super::retype::{retype, truncated};
use super::rules::{Occasion, now_for, zero_of};
use super::{TableRules, properties};
use crate::errors::{ids_exhausted, null_not_allowed};
use crate::state::State;

sinter_types::mysql_errors! {
    invalid_null() = 1138 "22004" "Invalid use of NULL value";
    hidden_by_returning_column(name) = 9028 "HY000"
        "Column '{name}' would hide a property of that name, which has another value";
}

pub struct Transition {
    /// The table as it is while the job runs, whose rows come and go.
    table: Arc<Table>,
    target: TableRules,
    /// One for each column of the target.
    routes: Vec<Route>,
    context: Context,
    /// An undo may round or cut nothing.
    is_exact: bool,
}

/// Where a row of the table has a column of the target.
struct Route {
    /// The value that the target will show.
    stored: usize,
    /// The value that statements see now. For a new column it is `stored`.
    source: usize,
    work: Option<ColumnWork>,
    /// The column takes a name that meant a property.
    hides_property: bool,
}

#[derive(Clone, Copy)]
enum Age {
    /// The job's own pass has met the row, as the one with this number.
    Old(u64),
    Written,
}

impl TableRules {
    /// The row to store in place of `old`: `new`, with what the table's job adds to it.
    pub fn completed<'r>(
        &self,
        old: Option<&[Value]>,
        new: &'r [Value],
        session: &State,
    ) -> Result<Cow<'r, [Value]>> {
        match &self.transition {
            None => Ok(Cow::Borrowed(new)),
            Some(transition) => transition.complete_written(old, new, session).map(Cow::Owned),
        }
    }
}

impl Transition {
    /// `None` unless the table has a job that rows must be held against.
    pub fn of(table: &Arc<Table>, session: &State) -> Result<Option<Box<Self>>> {
        let job = table.job.as_ref().filter(|job| job.plan.has_row_rules());
        job.map(|job| Self::new(table, job, session).map(Box::new)).transpose()
    }

    pub fn new(table: &Arc<Table>, job: &Job, session: &State) -> Result<Self> {
        let Job { plan, origin, .. } = job;
        let route = |column: &Column| {
            let work = plan.columns.iter().find(|(id, _)| *id == column.id).map(|(_, work)| *work);
            let stored = table.position(plan.stand_in(column))?;
            Some(Route {
                stored,
                source: table.position(column.id).unwrap_or(stored),
                work,
                hides_property: table.is_shadowed_by(column),
            })
        };
        let routes = plan.target.columns.iter().map(route).collect::<Option<_>>();
        let (Some(routes), &Value::DateTime(now)) = (routes, &origin.now) else {
            return Err(internal("a job does not match its table"));
        };
        let (sql_mode, time_zone) = match &plan.undoing {
            Some(undoing) => (Undoing::SQL_MODE, TimeZone::parse(&undoing.time_zone)?),
            None => (SqlMode::parse(&origin.sql_mode)?, TimeZone::parse(&origin.time_zone)?),
        };
        Ok(Self {
            table: Arc::clone(table),
            target: TableRules::of(&Arc::new(plan.target.clone()), session)?,
            routes,
            is_exact: plan.undoing.is_some(),
            context: Context {
                sql_mode,
                time_zone,
                now,
                strict: sql_mode.is_strict(),
                ..Context::default()
            },
        })
    }

    /// The row that the job's pass stores. The session gets the warnings.
    pub fn complete_old(&self, row: &[Value], number: u64, session: &State) -> Result<Row> {
        let completed = self.complete(row, Age::Old(number), session);
        for (level, condition) in self.context.warnings.list() {
            session.context.warnings.push(level, condition);
        }
        completed
    }

    fn complete_written(
        &self,
        old: Option<&[Value]>,
        new: &[Value],
        session: &State,
    ) -> Result<Row> {
        let new = &*self.without_outdated(old, new);
        self.complete(new, Age::Written, session).or_else(|error| match old {
            // The row did not fit before, so it lies ahead of the pass, and fails the job there.
            Some(old) if !primary_key_differs(&self.table, old, new) => {
                self.complete(old, Age::Written, session).map_or(Ok(new.to_vec()), |_| Err(error))
            }
            _ => Err(error),
        })
    }

    /// A write to a column ends the claim of the value that it had before it was converted.
    fn without_outdated<'r>(&self, old: Option<&[Value]>, new: &'r [Value]) -> Cow<'r, [Value]> {
        let mut row = Cow::Borrowed(new);
        for route in self.routes.iter().filter(|route| route.work == Some(ColumnWork::Restore)) {
            if old.is_some_and(|old| old[route.source] != new[route.source]) {
                row.to_mut()[route.stored] = self.table.columns[route.stored].unset_value();
            }
        }
        row
    }

    fn complete(&self, row: &[Value], age: Age, session: &State) -> Result<Row> {
        self.context.warnings.clear();
        let env = Env { context: &self.context, ..session.env() };
        let number = if let Age::Old(number) = age { number } else { 1 };
        let occasion = Occasion { env: &env, row: number, refuses_null: false };
        let columns = &self.target.table().columns;
        let (mut next, mut defaulted) = (Row::with_capacity(columns.len()), Vec::new());
        for (route, column) in self.routes.iter().zip(columns) {
            let is_unset = route.work == Some(ColumnWork::Restore)
                && row[route.stored] == column.unset_value();
            let stored = if is_unset { &Value::Null } else { &row[route.stored] };
            let converts = matches!(route.work, Some(ColumnWork::Verify | ColumnWork::Convert))
                || (is_unset && route.source != route.stored);
            let mut value = match converts {
                true => self.convert(&row[route.source], route, column, age, number)?,
                false => restated(stored, column),
            };
            if column.auto_increment && route.work.is_some_and(|it| it != ColumnWork::Verify) {
                value = self.id(value, stored, column, session)?;
            } else if is_unset && !converts {
                defaulted.push(next.len());
            }
            next.push(value);
        }
        self.target.set_defaults(defaulted.into_iter(), &mut next, occasion)?;
        for (position, route) in self.routes.iter().enumerate() {
            if route.work == Some(ColumnWork::Fill) {
                self.target.refresh_default(position, &mut next, occasion)?;
            }
            if route.hides_property {
                self.adopt_property(row, &columns[position], number, &mut next[position])?;
            }
        }
        super::ids::observe_sequences(session, &self.target, &next)?;
        self.target.generate(&mut next, occasion)?;
        self.target.check(&next, &env)?;
        if self.is_exact {
            self.require_exact(row, &next, number)?;
        }
        let mut completed = row.to_vec();
        for (route, value) in self.routes.iter().zip(next) {
            if route.work.is_some_and(|work| work != ColumnWork::Verify) {
                completed[route.stored] = value;
            }
        }
        Ok(completed)
    }

    /// Gives a new column the value of the property whose name it takes, or else its default.
    fn adopt_property(
        &self,
        row: &[Value],
        column: &Column,
        number: u64,
        value: &mut Value,
    ) -> Result<()> {
        let (to, context) = (&column.data_type, &self.context);
        let target = Target { table: &self.table.name, column: &column.name, row: number };
        let adopted = properties::hidden_by(column, &self.table, row)?
            .map(|property| assign(property.into(), &DataType::Property, to, target, context));
        let is_revived = self.table.lineage.retained(column.field).is_some();
        *value = match (adopted.transpose()?, &column.default) {
            (Some(adopted), _) if is_revived && adopted != *value => {
                return Err(hidden_by_returning_column(&column.name));
            }
            (Some(adopted), _) => adopted,
            (None, _) if is_revived => return Ok(()),
            (None, ColumnDefault::Expression(_)) => return Ok(()),
            (None, _) if !self.table.is_adopted_by(column) => return Ok(()),
            // The SQL mode may forbid a zero date.
            (None, ColumnDefault::None)
                if matches!(to, DataType::Date | DataType::DateTime { .. }) =>
            {
                retype(&column.absent_value, to, to, target, context)?
            }
            (None, _) => column.absent_value.clone(),
        };
        Ok(())
    }

    /// Each value that was written must be in `next` whole, unless its earlier form has returned.
    fn require_exact(&self, row: &[Value], next: &[Value], number: u64) -> Result<()> {
        for ((route, column), value) in
            self.routes.iter().zip(&self.target.table().columns).zip(next)
        {
            let source = &self.table.columns[route.source];
            let is_replaced = match route.work {
                Some(ColumnWork::Restore) => row[route.stored] == column.unset_value(),
                work => matches!(work, Some(ColumnWork::Convert | ColumnWork::Fill)),
            };
            if is_replaced && source.is_declared() && source.generated.is_none() {
                let target = Target { table: &self.table.name, column: &column.name, row: number };
                let written = (&row[route.source], &source.data_type);
                require_exact(written, (value, &column.data_type), target, &self.context)?;
            }
        }
        Ok(())
    }

    fn convert(
        &self,
        value: &Value,
        route: &Route,
        column: &Column,
        age: Age,
        row: u64,
    ) -> Result<Value> {
        let (from, to) = (&self.table.columns[route.source].data_type, &column.data_type);
        if value.is_null() && !column.nullable && !column.auto_increment {
            if route.work == Some(ColumnWork::Convert) && matches!(to, DataType::Timestamp { .. }) {
                return now_for(column, &self.context);
            }
            self.context.complain(match age {
                Age::Written => null_not_allowed(&column.name),
                Age::Old(_) if from == to && self.context.strict => invalid_null(),
                Age::Old(_) => truncated(&column.name, row),
            })?;
            return Ok(zero_of(to));
        }
        // A new column that is verified has a value which the SQL mode may forbid.
        if from == to && self.table.columns[route.source].is_declared() {
            return Ok(value.clone());
        }
        let target = Target { table: &self.table.name, column: &column.name, row };
        let converted = retype(value, from, to, target, &self.context)?;
        if route.work == Some(ColumnWork::Verify) && converted != restated(value, column) {
            return Err(truncated(&column.name, row));
        }
        Ok(converted)
    }

    /// NULL and zero ask for an id. A row keeps the one that it has `drawn` already.
    fn id(&self, value: Value, drawn: &Value, column: &Column, session: &State) -> Result<Value> {
        let (counters, counter) = (session.engine.store.counters(), (self.table.id, column.id));
        let keeps_zero = self.context.sql_mode.contains(SqlMode::NO_AUTO_VALUE_ON_ZERO)
            || self.table.auto_increment().is_some_and(|(_, before)| before.id == column.id);
        match value.as_int() {
            Some(id) if id != 0 || keeps_zero => {
                counters.observe(counter, id.try_into().unwrap_or(0)).map(|()| value)
            }
            _ if !drawn.is_null() => Ok(drawn.clone()),
            _ => {
                let series = Series { max: super::ids::largest_id(column), ..Series::ALL };
                counters.take(counter, 1, series)?.next().map(Value::from).ok_or_else(ids_exhausted)
            }
        }
    }
}

/// A value that stays in its field, as the target's column reads it.
fn restated(value: &Value, column: &Column) -> Value {
    let mut value = value.clone();
    column.widen(&mut value);
    value
}
