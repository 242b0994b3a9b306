//! The ids that a statement gives its rows: those of AUTO_INCREMENT columns, of columns whose default
//! is a sequence, and of the hidden keys of tables that declare none.
//!
//! A statement that knows how many rows it has takes an id for each at once, so they are consecutive.
//! When it ends, it gives back those that no row has used, except for the gap that MySQL would leave
//! in an AUTO_INCREMENT column.

use std::ops::Range;

use sinter_catalog::{Column, Table};
use sinter_store::{CounterId, Series};
use sinter_types::{Result, Value};

use super::TableRules;
use crate::sequence::{Numbering, Source, errors};
use crate::state::State;

/// The number of times that blocks double in size.
const MAX_DOUBLINGS: u32 = 16;

/// How many rows a statement has left, the present one included.
#[derive(Clone, Copy)]
pub enum RowsLeft {
    Listed(u64),
    Selected(u64),
    Unknown,
}

/// The ids of one column in one statement.
pub struct IdBlock<'a> {
    session: &'a State<'a>,
    pub position: usize,
    counter: CounterId,
    series: Series,
    /// What the statement has taken from the counter and not yet used.
    reserved: Range<u64>,
    /// MySQL takes one block for a list of rows, and otherwise blocks of 1, 2, 4 and so on. This
    /// many ids would be left of its present one.
    left_in_mysql: u64,
    blocks_in_mysql: u32,
    leaves_gaps: bool,
}

impl<'a> IdBlock<'a> {
    pub fn auto_increment(session: &'a State<'a>, table: &Table) -> Option<Self> {
        let ((position, column), settings) = (table.auto_increment()?, session.settings());
        let (step, offset) = (settings.auto_increment_increment, settings.auto_increment_offset);
        let series = Series { step, offset, max: largest_id(column), cache: None };
        let mut ids = Self::new(session, position, (table.id, column.id), series);
        ids.leaves_gaps = true;
        Some(ids)
    }

    pub fn row_ids(session: &'a State<'a>, table: &Table) -> Option<Self> {
        let (position, column) = table.row_id()?;
        Some(Self::new(session, position, (table.id, column.id), Series::ALL))
    }

    fn new(session: &'a State<'a>, position: usize, counter: CounterId, series: Series) -> Self {
        let (reserved, left_in_mysql, blocks_in_mysql, leaves_gaps) = Default::default();
        Self {
            session,
            position,
            counter,
            series,
            reserved,
            left_in_mysql,
            blocks_in_mysql,
            leaves_gaps,
        }
    }

    pub fn step(&self) -> u64 {
        self.series.step
    }

    pub fn is_untouched(&self) -> bool {
        self.blocks_in_mysql == 0
    }

    /// The id for the next row, unless the series has ended. It is offered again until it is passed.
    pub fn peek(&mut self, rows_left: RowsLeft) -> Result<Option<u64>> {
        if self.left_in_mysql == 0 {
            self.left_in_mysql = match rows_left {
                RowsLeft::Listed(rows) => rows,
                _ => 1 << self.blocks_in_mysql,
            };
            self.blocks_in_mysql = (self.blocks_in_mysql + 1).min(MAX_DOUBLINGS);
        }
        if self.reserved.is_empty() {
            let count = match rows_left {
                RowsLeft::Selected(rows) => rows,
                _ => self.left_in_mysql,
            };
            let counters = self.session.engine.store.counters();
            self.reserved = counters.take(self.counter, count, self.series)?;
        }
        Ok(self.reserved.clone().next())
    }

    /// Moves past the id that the row has.
    pub fn pass(&mut self, row: &[Value]) {
        let ahead = id_in(&row[self.position]).and_then(|id| id.checked_sub(self.reserved.start));
        let Some(ahead) = ahead.filter(|_| !self.is_untouched()) else { return };
        let used = (ahead / self.series.step).saturating_add(1);
        self.left_in_mysql = self.left_in_mysql.saturating_sub(used);
        self.reserved.start = self.after(used);
    }

    /// Has the counter skip this many ids from the present one on, unless that would end the series.
    pub fn leap(&self, ids: u64) -> Result<()> {
        let last =
            Some(self.after(ids)).filter(|last| *last < self.series.max - self.series.max / 8);
        last.map_or(Ok(()), |id| self.session.engine.store.counters().observe(self.counter, id))
    }

    fn after(&self, ids: u64) -> u64 {
        self.reserved.start.saturating_add(ids.saturating_mul(self.series.step))
    }
}

impl Drop for IdBlock<'_> {
    fn drop(&mut self) {
        let gap = if self.leaves_gaps { self.left_in_mysql } else { 0 };
        if self.reserved.is_empty() && gap == 0 {
            return;
        }
        let used_end = self.reserved.start.min(self.reserved.end);
        let gap_end = gap.checked_sub(1).map_or(0, |others| self.after(others).saturating_add(1));
        // A gap never takes the last id.
        let end = used_end.max(gap_end.min(self.series.max));
        if end != self.reserved.end {
            self.session.engine.store.counters().resize(self.counter, self.reserved.end, end);
        }
    }
}

/// The ids of a column whose default is a sequence.
pub struct SequenceIds<'a> {
    pub position: usize,
    numbering: &'a Numbering,
    column: &'a Column,
    /// From the first row that needs an id.
    pub block: Option<IdBlock<'a>>,
}

impl<'a> SequenceIds<'a> {
    pub fn all(rules: &'a TableRules) -> Vec<Self> {
        let of = |&(position, ref numbering): &'a (usize, Numbering)| Self {
            position,
            numbering,
            column: &rules.table().columns[position],
            block: None,
        };
        rules.numbered.iter().map(of).collect()
    }

    pub fn peek(&mut self, rows_left: RowsLeft, session: &'a State<'a>) -> Result<u64> {
        let block = match &mut self.block {
            Some(block) => block,
            none => {
                let Source { counter, mut series, .. } = self.numbering.source(session.engine)?;
                series.max = series.max.min(largest_id(self.column));
                none.insert(IdBlock::new(session, self.position, counter, series))
            }
        };
        block.peek(rows_left)?.ok_or_else(|| match self.numbering.source(session.engine) {
            Ok(source) if source.series.max > block.series.max => {
                errors::too_large_for(self.numbering, &self.column.name)
            }
            _ => errors::exhausted(self.numbering),
        })
    }

    pub fn pass(&mut self, row: &[Value]) {
        let Some(block) = &mut self.block else { return };
        let Some(id) = id_in(&row[self.position]).filter(|id| *id <= block.series.max) else {
            return;
        };
        if id == block.reserved.start {
            block.session.remember_drawn(block.counter, id);
        }
        block.pass(row);
    }
}

/// Keeps the counters above the ids that a row was stored with.
pub fn observe(session: &State, rules: &TableRules, row: &[Value]) -> Result<()> {
    observe_sequences(session, rules, row)?;
    let table = rules.table();
    let Some((position, column)) = table.auto_increment() else { return Ok(()) };
    let counters = session.engine.store.counters();
    id_in(&row[position]).map_or(Ok(()), |id| counters.observe((table.id, column.id), id))
}

pub fn observe_sequences(session: &State, rules: &TableRules, row: &[Value]) -> Result<()> {
    rules.numbered.iter().try_for_each(|(position, numbering)| {
        id_in(&row[*position]).map_or(Ok(()), |id| numbering.observe(id, session.engine))
    })
}

pub fn largest_id(column: &Column) -> u64 {
    let range = column.data_type.integer_range();
    range.and_then(|range| u64::try_from(*range.end()).ok()).unwrap_or(u64::MAX)
}

pub fn id_in(value: &Value) -> Option<u64> {
    value.as_int()?.try_into().ok()
}
