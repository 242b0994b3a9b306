//! Giving a new row its ids, and others if it meets a row that has them.
//!
//! An id is drawn before its row is written. In between, another session may insert the same id
//! explicitly, and another node may have done so before. That must neither fail the statement
//! nor make it replace or update a stranger's row.

use sinter_store::duplicate_in_zone;
use sinter_types::{Error, Result, SqlMode, Value};

use super::Inserter;
use crate::errors::ids_exhausted;
use crate::write::ids::{IdBlock, RowsLeft, largest_id};
use crate::write::writer::violated_key;

const COLLISIONS_BEFORE_LEAPS: u64 = 32;
const MAX_LEAP_DOUBLINGS: u64 = 14;

pub struct NewRow {
    pub values: Vec<Value>,
    /// The columns that take their default.
    pub defaulted: Vec<usize>,
    pub has_generated_id: bool,
}

impl<'a> Inserter<'a> {
    /// Adds ids, defaults and generated columns to the given values. False if IGNORE passes over
    /// the row.
    pub(super) fn complete(&mut self, row: &mut NewRow) -> Result<bool> {
        Ok(self.derive(row)? && self.number(row)?)
    }

    /// The first part of `complete`: the sequences' ids, and all that may depend on them.
    pub(super) fn derive(&mut self, row: &mut NewRow) -> Result<bool> {
        let (rules, session) = (&self.insert.rules, self.writer.execution.session);
        let rows_left = self.rows_left(self.tally.records - 1);
        for ids in self.sequences.iter_mut().filter(|ids| row.defaulted.contains(&ids.position)) {
            row.values[ids.position] = ids.peek(rows_left, session)?.into();
        }
        let reader = self.writer.execution.reader(self.writer.transaction);
        let env = reader.env();
        let occasion = self.occasion(&env);
        let others = row.defaulted.iter().copied().filter(|it| rules.numbering(*it).is_none());
        rules.set_defaults(others, &mut row.values, occasion)?;
        rules.generate(&mut row.values, occasion)?;
        self.writer.tolerate(rules.check(&row.values, occasion.env))
    }

    /// The second part: the ids on which nothing depends.
    pub(super) fn number(&mut self, row: &mut NewRow) -> Result<bool> {
        let rows_left = self.rows_left(self.tally.records - 1);
        if let Some(ids) = &mut self.row_ids {
            row.values[ids.position] = ids.peek(rows_left)?.ok_or_else(ids_exhausted)?.into();
        }
        self.add_auto_increment(row)
    }

    fn rows_left(&self, rows_done: u64) -> RowsLeft {
        match self.rows {
            RowsLeft::Listed(rows) => RowsLeft::Listed(rows - rows_done),
            RowsLeft::Selected(rows) => RowsLeft::Selected(rows - rows_done),
            RowsLeft::Unknown => RowsLeft::Unknown,
        }
    }

    fn add_auto_increment(&mut self, row: &mut NewRow) -> Result<bool> {
        let rows_left = self.rows_left(self.tally.records - 1);
        let Some(ids) = &mut self.auto_increment else { return Ok(true) };
        let (position, mode) = (ids.position, self.writer.execution.session.context.sql_mode);
        row.has_generated_id |= match row.values[position] {
            Value::Null => true,
            Value::Int(0) if !mode.contains(SqlMode::NO_AUTO_VALUE_ON_ZERO) => true,
            _ => row.defaulted.contains(&position),
        };
        if !row.has_generated_id {
            return Ok(true);
        }
        // As in MySQL, the first block has room for every row, also those that gave an id.
        let is_first = ids.is_untouched();
        match ids.peek(if is_first { self.rows } else { rows_left })? {
            Some(id) => row.values[position] = id.into(),
            None if self.tally.first_generated_id.is_some() => return Err(ids_exhausted()),
            None => return self.refuse_for_lack_of_ids(row, position),
        }
        Ok(true)
    }

    /// MySQL offers the largest id again, so its clients know the end of the ids as a duplicate key.
    fn refuse_for_lack_of_ids(&self, row: &mut NewRow, position: usize) -> Result<bool> {
        let table = self.insert.rules.table();
        let (column, zone) =
            (&table.columns[position], &self.writer.execution.session.context.time_zone);
        let largest = Some(largest_id(column)).filter(|id| *id < u64::MAX);
        row.values[position] = largest.ok_or_else(ids_exhausted)?.into();
        let holder = self.writer.transaction.find_conflict(table, &row.values, None)?;
        let mut keys = table.indexes.iter().filter(|index| index.unique);
        match keys.find(|index| index.has_column(column.id)) {
            Some(key) if holder.is_some_and(|it| it[position] == row.values[position]) => {
                self.writer.tolerate(Err(duplicate_in_zone(table, key, &row.values, zone)))
            }
            _ => Err(ids_exhausted()),
        }
    }

    /// The positions of the ids that were drawn for the row, AUTO_INCREMENT's first.
    pub(super) fn drawn(&self, row: &NewRow) -> impl Iterator<Item = usize> {
        let generated = self.auto_increment.iter().filter(|_| row.has_generated_id);
        let numbered = self.sequences.iter().map(|ids| ids.position);
        generated.map(|ids| ids.position).chain(numbered.filter(|it| row.defaulted.contains(it)))
    }

    /// The blocks that those ids came from.
    pub(super) fn blocks_drawn_from(&self, row: &NewRow) -> impl Iterator<Item = &IdBlock<'a>> {
        let generated = self.auto_increment.iter().filter(|_| row.has_generated_id);
        let numbered = self.sequences.iter().filter(|ids| row.defaulted.contains(&ids.position));
        generated.chain(numbered.filter_map(|ids| ids.block.as_ref()))
    }

    /// Whether a duplicate key is one that other ids would avoid.
    pub(super) fn is_caused_by_id(&self, error: &Error, row: &NewRow) -> bool {
        let table = self.insert.rules.table();
        let Some(index) = violated_key(error, table) else { return false };
        let mut drawn = self.drawn(row).map(|position| table.columns[position].id);
        drawn.any(|id| index.has_column(id))
    }

    /// Gets out of a long run of ids that are taken, in ever longer steps.
    pub(super) fn leap_ids(&self, row: &NewRow, collisions: u64) -> Result<()> {
        let Some(doublings) = collisions.checked_sub(COLLISIONS_BEFORE_LEAPS) else {
            return Ok(());
        };
        self.blocks_drawn_from(row)
            .try_for_each(|ids| ids.leap(1 << doublings.min(MAX_LEAP_DOUBLINGS)))
    }

    /// Moves past the row's ids, so that the next row is offered others.
    pub(super) fn pass_ids(&mut self, row: &[Value]) {
        self.auto_increment.iter_mut().chain(&mut self.row_ids).for_each(|ids| ids.pass(row));
        self.sequences.iter_mut().for_each(|ids| ids.pass(row));
    }
}
