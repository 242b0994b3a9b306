//! CREATE, ALTER and DROP SEQUENCE.

use sinter_catalog::{Column, Sequence, Table};
use sinter_sql::ast::{AlterSequence, Restart, SequenceOptions, TableName, TableOptions};
use sinter_store::Shift;
use sinter_types::{DataType, Result};

use super::change::Change;
use super::table;
use crate::sequence::{Source, errors};
use crate::table_name::FullName;

const DEFAULT_CACHE: u64 = 1000;
/// A crash skips a cache's worth of values, so this keeps it from ending a sequence.
const MAX_CACHE: u64 = 1_000_000_000;

/// What the options make of a new table. AUTO_INCREMENT says where a dumped sequence stood.
pub fn define(table: &Table, options: &TableOptions) -> Result<Option<Sequence>> {
    let Some(clauses) = options.sequence else { return Ok(None) };
    let is_counter = |it: &Column| it.auto_increment && it.data_type == DataType::BIGINT;
    if table.is_private() || !matches!(&table.columns[..], [column] if is_counter(column)) {
        return Err(errors::wrong_definition());
    }
    let start = clauses.min.unwrap_or(SequenceOptions::LOWEST);
    let (min, max) = (SequenceOptions::LOWEST, SequenceOptions::HIGHEST);
    let plain = Sequence { start, origin: start, increment: 1, min, max, cache: DEFAULT_CACHE };
    let sequence = with_options(plain, clauses, table)?;
    let origin = options.auto_increment.map_or(sequence.start, |next| next.max(sequence.min));
    Ok(Some(Sequence { origin, ..sequence }))
}

fn with_options(old: Sequence, options: SequenceOptions, table: &Table) -> Result<Sequence> {
    let (lowest, highest) = (SequenceOptions::LOWEST, SequenceOptions::HIGHEST);
    let min = within("MINVALUE", options.min.unwrap_or(old.min), lowest, highest, table)?;
    let max = within("MAXVALUE", options.max.unwrap_or(old.max), min, highest, table)?;
    let increment = options.increment.unwrap_or(old.increment);
    Ok(Sequence {
        start: within("START", options.start.unwrap_or(old.start), min, max, table)?,
        origin: old.origin,
        increment: within("INCREMENT", increment, 1, highest, table)?,
        min,
        max,
        cache: within("CACHE", options.cache.unwrap_or(old.cache), 0, MAX_CACHE, table)?,
    })
}

fn within(clause: &str, value: u64, low: u64, high: u64, table: &Table) -> Result<u64> {
    match (low..=high).contains(&value) {
        true => Ok(value),
        false => Err(errors::out_of_range(clause, table.full_name(), low, high)),
    }
}

pub fn alter(alteration: &AlterSequence, change: &Change) -> Result<()> {
    let name = FullName::permanent(&alteration.name, change.state)?;
    let (_claim, catalog) = change.claim_tables([name])?;
    if !name.is_taken(&catalog) {
        return change.state.excuse(alteration.if_exists, name.unknown());
    }
    let source = Source::find(&catalog, name.database, name.table)?;
    let table = name.require(&catalog)?;
    let old = table.sequence.ok_or_else(|| name.unknown())?;
    let mut new = with_options(old, alteration.options, table)?;
    new.origin = match alteration.restart {
        Some(Restart::AtStart) => new.start,
        Some(Restart::With(value)) => within("RESTART", value, new.min, new.max, table)?,
        None => source.upcoming(change.store()).max(new.min),
    };
    let mut edit = catalog.edit();
    edit.put_table(Table { sequence: Some(new), ..Table::clone(table) });
    change.publish(edit)?;
    match alteration.restart {
        Some(_) => {
            change.store().counters().shift(source.counter, Shift::To(new.origin)).map(|_| ())
        }
        None => Ok(()),
    }
}

pub fn drop(names: &[TableName], if_exists: bool, change: &Change) -> Result<()> {
    let names = names.iter().map(|name| FullName::permanent(name, change.state));
    let names = names.collect::<Result<Vec<_>>>()?;
    let (_claim, catalog) = change.claim_tables(names.iter().copied())?;
    for name in names.iter().filter(|name| name.is_taken(&catalog)) {
        Source::find(&catalog, name.database, name.table)?;
    }
    table::drop_claimed(&names, if_exists, &catalog, change)
}
