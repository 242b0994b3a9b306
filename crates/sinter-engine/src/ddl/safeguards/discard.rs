//! Keeps an undo from dropping a table or a column that holds something written since.
//!
//! 1. A scan looks for a row that holds something. If there is none, only later writes matter.
//! 2. If there is one, and the table or column came with data, all writes since then matter.
//! 3. The change log shows those writes. Its last records are read, and the undo is published, at a
//!    moment when the tables have no writer.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::sync::Arc;

use sinter_catalog::{
    ChangeId, Column, ColumnDefault, ColumnEdit, Edited, Table, TableEvent, TableId, same_name,
};
use sinter_sql::quote_identifier;
use sinter_store::errors::LOG_TRIMMED;
use sinter_store::{Change as Logged, ChangeRecord, RowChange};
use sinter_types::{Error, Json, Result, Value};

use super::{respect_locks, rows};
use crate::ddl::change::Change;
use crate::ddl::retention::scope::Undo;
use crate::ddl::retention::{errors, retained};
use crate::table_name::quoted_name;

const RECORDS_PER_READ: usize = 64;
/// Writers wait through at most this many reads.
const MAX_FINAL_READS: usize = 16;

pub struct Watch<'a> {
    change: &'a Change<'a>,
    undone: ChangeId,
    /// By the first id of their table.
    stakes: HashMap<TableId, Vec<Stake>>,
    /// The definitions of those tables as of `position`.
    tables: RefCell<HashMap<TableId, Arc<Table>>>,
    position: Cell<u64>,
}

/// Something that the undo drops.
struct Stake {
    table: Arc<Table>,
    loss: Loss,
    /// If it came with data, the position of the log from which on the data is new.
    brought_at: Option<u64>,
    /// Writes after this position matter.
    watched_from: u64,
}

enum Loss {
    Table,
    Rows,
    /// As it was added.
    Column(Box<Column>),
}

impl<'a> Watch<'a> {
    /// `None` if undoing the change drops nothing that could hold data.
    pub fn begin(undone: ChangeId, change: &'a Change<'a>) -> Result<Option<Self>> {
        let catalog = change.store().catalog();
        let (original, reversal) = retained(undone, &catalog)?;
        let mut all = stakes(&Undo::new(original, reversal, &catalog))?;
        if all.is_empty() {
            return Ok(None);
        }
        rows::announce(change)?;
        for stake in &mut all {
            stake.watched_from = change.store().position()?;
            if rows::any(&stake.table, change, |row, _| Ok(stake.is_held_by(row, &stake.table)))? {
                stake.watched_from = stake.brought_at.ok_or_else(|| stake.refusal(undone))?;
            }
        }
        let position = Cell::new(all.iter().map(|it| it.watched_from).min().unwrap_or_default());
        let tables = RefCell::new(all.iter().map(|it| (it.table.id, it.table.clone())).collect());
        let mut stakes: HashMap<_, Vec<_>> = HashMap::new();
        all.into_iter().for_each(|it| stakes.entry(it.table.first_id()).or_default().push(it));
        Ok(Some(Self { change, undone, stakes, tables, position }))
    }

    /// Runs `publish` unless something is written first.
    pub fn publish(self, publish: &dyn Fn() -> Result<()>) -> Result<()> {
        let (state, store) = (self.change.state, self.change.store());
        let tables: Vec<_> = self.tables.borrow().keys().copied().collect();
        let throttle = state.engine.job_throttle(&state.process);
        throttle.begin("checking the writes made since", 0);
        let (timeout, is_published) = (state.settings().metadata_lock_timeout, Cell::new(false));
        while !is_published.get() {
            self.catch_up(usize::MAX, || throttle.pace())?;
            respect_locks(self.undone, self.change)?;
            store.between_writers(&tables, timeout, &state.process.interrupt, &|| {
                if !self.catch_up(MAX_FINAL_READS, || Ok(()))? {
                    return Ok(());
                }
                is_published.set(true);
                publish()
            })?;
        }
        Ok(())
    }

    /// Tells whether `reads` were enough to reach the present.
    fn catch_up(&self, reads: usize, pace: impl Fn() -> Result<()>) -> Result<bool> {
        let store = self.change.store();
        let last = store.position()?;
        for _ in 0..reads {
            let records = store.changes_after(self.position.get(), RECORDS_PER_READ);
            let records = records.map_err(|error| match error.code() {
                LOG_TRIMMED => errors::writes_unknown(self.undone),
                _ => error,
            })?;
            records.iter().try_for_each(|record| self.follow(record))?;
            if records.is_empty() || self.position.get() >= last {
                return Ok(true);
            }
            pace()?;
        }
        Ok(false)
    }

    fn follow(&self, record: &ChangeRecord) -> Result<()> {
        self.position.set(record.number);
        let mut tables = self.tables.borrow_mut();
        match &record.change {
            Logged::Schema(schema) => {
                let put = schema.difference.tables.values().flatten();
                let watched = put.filter(|table| self.stakes.contains_key(&table.first_id()));
                tables.extend(watched.map(|table| (table.id, table.clone())));
            }
            Logged::Rows(writes) => {
                for (write, table) in
                    writes.iter().filter_map(|it| Some((it, tables.get(&it.table)?)))
                {
                    for stake in self.stakes.get(&table.first_id()).into_iter().flatten() {
                        if record.number > stake.watched_from
                            && stake.is_written_by(write, table)?
                        {
                            return Err(stake.refusal(self.undone));
                        }
                    }
                }
            }
        }
        Ok(())
    }
}

fn stakes(undo: &Undo) -> Result<Vec<Stake>> {
    let (mut stakes, position) = (Vec::new(), undo.reversal.position);
    for (trace, event) in &undo.reversal.tables {
        let losses = match event {
            TableEvent::Dropped { .. } | TableEvent::Truncated => continue,
            TableEvent::Created { brought_rows } => {
                vec![(Loss::Table, brought_rows.then_some(position))]
            }
            TableEvent::Refilled { truncated_at } => vec![(Loss::Rows, Some(*truncated_at))],
            TableEvent::Altered(alteration) => {
                let loss = |column: &Column| {
                    let brought_values = undo.original.undoes.is_some()
                        || undo.table(trace.first_id).is_some_and(|it| it.properties.is_some())
                        || column.auto_increment
                        || matches!(column.default, ColumnDefault::Expression(_));
                    (Loss::Column(Box::new(column.clone())), brought_values.then_some(position))
                };
                alteration.columns.iter().filter_map(added_with_room_for_data).map(loss).collect()
            }
        };
        for (loss, brought_at) in losses {
            let table = Arc::clone(undo.require_table(trace)?);
            stakes.push(Stake { table, loss, brought_at, watched_from: 0 });
        }
    }
    Ok(stakes)
}

fn added_with_room_for_data(edit: &ColumnEdit) -> Option<&Column> {
    let Edited { before: None, after: Some(column) } = &edit.column else { return None };
    column.generated.is_none().then_some(column)
}

fn has_property(name: &str, row: &[Value], table: &Table) -> bool {
    let Some(Value::Json(body)) = table.body().and_then(|(position, _)| row.get(position)) else {
        return false;
    };
    let Json::Object(members) = &**body else { return false };
    members.iter().any(|(key, value)| same_name(key, name) && *value != Json::Null)
}

impl Stake {
    fn is_held_by(&self, row: &[Value], table: &Table) -> bool {
        let Loss::Column(added) = &self.loss else { return true };
        // A property that the column took over would return in place of what was written since.
        self.differs(row, table, added.absent_value.clone())
            || has_property(&added.name, row, table)
    }

    fn is_written_by(&self, write: &RowChange, table: &Table) -> Result<bool> {
        let (Some(new), Loss::Column(added)) = (&write.new, &self.loss) else {
            return Ok(write.new.is_some());
        };
        let unwritten = match (&write.old, table.position(added.id)) {
            (Some(old), Some(position)) => old.decode(table)?.swap_remove(position),
            _ => added.value_while_dropped(),
        };
        Ok(self.differs(&new.decode(table)?, table, unwritten))
    }

    /// Whether the row has the column, and another value than `expected` in it.
    fn differs(&self, row: &[Value], table: &Table, mut expected: Value) -> bool {
        let Loss::Column(added) = &self.loss else { return false };
        table.column(added.id).is_some_and(|(position, column)| {
            column.widen(&mut expected);
            row.get(position) != Some(&expected)
        })
    }

    fn refusal(&self, undone: ChangeId) -> Error {
        let (name, table) = (&self.table.name, quoted_name(&self.table));
        let rows = format!("the rows written to '{name}' since");
        match &self.loss {
            Loss::Table => errors::would_discard(undone, rows, format!("DROP TABLE {table}")),
            Loss::Rows => errors::would_discard(undone, rows, format!("TRUNCATE TABLE {table}")),
            Loss::Column(added) => {
                let name = &self.table.column(added.id).map_or(&**added, |(_, it)| it).name;
                let values = format!("the values written to column '{name}' since");
                let statement =
                    format!("ALTER TABLE {table} DROP COLUMN {}", quote_identifier(name));
                errors::would_discard(undone, values, statement)
            }
        }
    }
}
