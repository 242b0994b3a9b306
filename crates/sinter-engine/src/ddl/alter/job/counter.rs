//! What a change does to the AUTO_INCREMENT counter.

use std::sync::Arc;

use sinter_catalog::{Column, ColumnId, Plan, Table};
use sinter_store::{Isolation, KeyRange, Scan, Shift, Visit};
use sinter_types::Result;

use crate::ddl::change::Change;
use crate::ddl::{errors, index};

/// The AUTO_INCREMENT column that the table has both before the change and after it.
fn kept<'a>(plan: &Plan, table: &'a Table) -> Option<&'a Column> {
    let (_, before) = table.auto_increment()?;
    plan.target.auto_increment().filter(|(_, column)| column.id == before.id).map(|_| before)
}

/// Starts the counter of a column that is about to be numbered, or moves it past the old rows' ids.
pub fn prepare(plan: &Plan, table: &Table, change: &Change) -> Result<()> {
    if let Some(old) = plan.undoing.as_ref().and_then(|undoing| undoing.old_rows.as_ref()) {
        let counters = change.store().counters();
        // A column that is dropped may have a counter too, and may yet return.
        return (0..old.next_column_id.0).map(ColumnId).try_for_each(|column| {
            match counters.peek((old.id, column)) {
                0 | 1 => Ok(()),
                next => counters.shift((table.id, column), Shift::UpTo(next)).map(drop),
            }
        });
    }
    match plan.target.auto_increment() {
        Some((_, column)) if kept(plan, table).is_none() => {
            let start = Shift::To(plan.next_id.unwrap_or(1));
            change.store().counters().shift((table.id, column.id), start).map(drop)
        }
        _ => Ok(()),
    }
}

/// The counter goes back no further than to just above the largest id, and not at all while ids
/// are being drawn from it.
pub fn apply_option(plan: &Plan, table: &Arc<Table>, change: &Change) -> Result<()> {
    let Some((column, wanted)) = kept(plan, table).zip(plan.next_id) else { return Ok(()) };
    let (counters, counter) = (change.store().counters(), (table.id, column.id));
    let from = counters.shift(counter, Shift::UpTo(wanted))?;
    if wanted >= from {
        return Ok(());
    }
    change.wait_for_writers([table.id])?;
    let to = wanted.max(largest_id(column, table, change)?.saturating_add(1));
    counters.shift(counter, Shift::Back { from, to }).map(drop)
}

fn largest_id(column: &Column, table: &Arc<Table>, change: &Change) -> Result<u64> {
    let index = index::led_by(column, table).ok_or_else(errors::wrong_auto_increment_key)?;
    let wanted: Vec<bool> = table.columns.iter().map(|other| other.id == column.id).collect();
    let scan = Scan {
        table,
        index,
        ranges: &[KeyRange::whole(index.id)],
        reverse: index.parts.first().is_some_and(|part| !part.descending),
        columns: &wanted,
        lock: None,
        may_match: None,
    };
    let mut reader =
        change.store().begin(Isolation::ReadCommitted, change.state.process.interrupt.clone());
    reader.begin_statement(change.state.settings().lock_timeout);
    let mut largest = 0;
    reader.scan(&scan, &mut |row| {
        let id = table.position(column.id).and_then(|position| row.get(position)?.as_int());
        largest = id.and_then(|id| u64::try_from(id).ok()).unwrap_or(0);
        Ok(Visit::Stop)
    })?;
    Ok(largest)
}
