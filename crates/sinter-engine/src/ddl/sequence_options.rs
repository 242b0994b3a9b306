//! What the options of a statement make of a sequence.

use sinter_catalog::{Column, Sequence, Table};
use sinter_sql::ast::{SequenceOptions, TableOptions};
use sinter_types::{DataType, Result};

use crate::sequence::errors;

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

pub fn with_options(old: Sequence, options: SequenceOptions, table: &Table) -> Result<Sequence> {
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

pub fn within(clause: &str, value: u64, low: u64, high: u64, table: &Table) -> Result<u64> {
    match (low..=high).contains(&value) {
        true => Ok(value),
        false => Err(errors::out_of_range(clause, table.full_name(), low, high)),
    }
}
