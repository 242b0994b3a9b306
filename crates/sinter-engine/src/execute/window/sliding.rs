//! An aggregate over a frame that moves forward, at a constant cost for each row.
//!
//! MIN cannot take a row back out, and a sum of doubles cannot do so exactly. So the frame is kept
//! in two parts. Rows enter the **back**, which is one accumulator. They leave from the **front**,
//! which holds for each of its rows the aggregate from there to the front's end. When the front
//! runs out, the back's rows become the new front. To bound memory, only the front's first block
//! has an accumulator for each row; the other blocks have one each.

use std::ops::Range;

use sinter_expr::{Accumulator, Aggregate};
use sinter_types::{DataType, Result, Value};

use super::Partition;
use super::tape::Cursor;

const BLOCK_ROWS: u64 = 256;
/// Up to this many doubles are added up afresh and in order, so that they round as in MySQL.
const MAX_ROWS_READ_AGAIN: u64 = 64;

#[derive(Clone)]
pub struct Sliding<'a> {
    pub aggregate: &'a Aggregate,
    rows: Range<u64>,
    result: Option<Value>,
    /// The front, last row first. Each accumulator reaches to the front's end.
    first_rows: Vec<Accumulator>,
    later_blocks: Vec<Accumulator>,
    back_start: u64,
    back: Accumulator,
    leaving: Cursor,
    entering: Cursor,
}

impl<'a> Sliding<'a> {
    pub fn new(aggregate: &'a Aggregate) -> Self {
        Self {
            aggregate,
            rows: 0..0,
            result: None,
            first_rows: Vec::new(),
            later_blocks: Vec::new(),
            back_start: 0,
            back: aggregate.start(),
            leaving: Cursor::default(),
            entering: Cursor::default(),
        }
    }

    pub fn over(&mut self, rows: Range<u64>, partition: &mut Partition) -> Result<Value> {
        if let Some(result) = self.result.as_ref().filter(|_| rows == self.rows) {
            return Ok(result.clone());
        }
        let (aggregate, env) = (self.aggregate, &partition.runner.env);
        if rows.start > self.rows.start && self.starts_afresh(&rows) {
            self.restart_at(rows.start, partition)?;
        }
        while self.rows.start < rows.start {
            self.remove_first(partition)?;
        }
        for row in self.rows.end..rows.end {
            aggregate.add(&mut self.back, partition.arguments(&mut self.entering, row)?, env)?;
        }
        self.rows = rows;
        let mut total = self.back.clone();
        if let Some(front) = self.first_rows.last().or(self.later_blocks.last()) {
            total = front.clone();
            aggregate.merge(&mut total, &self.back)?;
        }
        Ok(self.result.insert(aggregate.finish(total, env)?).clone())
    }

    fn starts_afresh(&self, rows: &Range<u64>) -> bool {
        let is_approximate = matches!(self.aggregate.data_type, DataType::Double { .. });
        rows.start >= self.rows.end
            || !self.aggregate.can_merge()
            || (is_approximate && rows.end - rows.start <= MAX_ROWS_READ_AGAIN)
    }

    fn restart_at(&mut self, row: u64, partition: &Partition) -> Result<()> {
        self.first_rows.clear();
        self.later_blocks.clear();
        (self.rows, self.back_start, self.back) = (row..row, row, self.aggregate.start());
        self.leaving.seek(&partition.tape, row - 1)?;
        self.entering.clone_from(&self.leaving);
        Ok(())
    }

    fn remove_first(&mut self, partition: &mut Partition) -> Result<()> {
        let first = self.rows.start;
        if first == self.back_start {
            (self.back_start, self.back) = (self.rows.end, self.aggregate.start());
            self.leaving.seek(&partition.tape, first)?;
            let (rows, mut cursor) = (first..self.rows.end, self.leaving.clone());
            self.later_blocks =
                suffixes(self.aggregate, rows, BLOCK_ROWS, None, &mut cursor, partition)?;
        }
        if self.first_rows.is_empty() {
            self.later_blocks.pop();
            let (rows, rest) =
                (first..self.back_start.min(first + BLOCK_ROWS), self.later_blocks.last());
            self.first_rows =
                suffixes(self.aggregate, rows, 1, rest, &mut self.leaving, partition)?;
        }
        self.first_rows.pop();
        self.rows.start += 1;
        Ok(())
    }
}

/// For each `step` rows, the last first: the aggregate from there on, with `rest` at its end.
fn suffixes(
    aggregate: &Aggregate,
    rows: Range<u64>,
    step: u64,
    rest: Option<&Accumulator>,
    cursor: &mut Cursor,
    partition: &mut Partition,
) -> Result<Vec<Accumulator>> {
    let env = &partition.runner.env;
    let mut parts = Vec::new();
    for first in rows.clone().step_by(step as usize) {
        let mut part = aggregate.start();
        for row in first..rows.end.min(first + step) {
            aggregate.add(&mut part, partition.arguments(cursor, row)?, env)?;
        }
        parts.push(part);
    }
    parts.reverse();
    let mut later = rest;
    for part in &mut parts {
        later.map_or(Ok(()), |later| aggregate.merge(part, later))?;
        later = Some(part);
    }
    Ok(parts)
}
