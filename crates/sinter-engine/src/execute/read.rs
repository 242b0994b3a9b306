//! Reads a table into the frame.

use std::mem;

use sinter_expr::{Env, Expr};
use sinter_store::{KeyRange, RowFilter, Scan, Visit};
use sinter_types::{Result, Value};

use super::{Emit, Flow, Runner};
use crate::plan::{RangeBuilder, TableRead};

impl Runner<'_> {
    pub fn read(&self, read: &TableRead, frame: &mut [Value], emit: &mut Emit) -> Result<Flow> {
        if read.index().is_log_fed() {
            return self.read_log_fed(read, frame, emit);
        }
        self.read_ranges(read, &self.ranges(read, frame)?, frame, emit)
    }

    pub fn read_ranges(
        &self,
        read: &TableRead,
        ranges: &[KeyRange],
        frame: &mut [Value],
        emit: &mut Emit,
    ) -> Result<Flow> {
        // A lone table's row is the start of its frame.
        let may_match: &RowFilter = &|row| self.passes(read, row);
        let may_match = (read.skips_mismatches && read.first_slot == 0).then_some(may_match);
        let mut flow = Flow::More;
        self.scan(read, ranges, may_match, &mut |row| {
            load(&read.wanted, row, &mut frame[read.first_slot..]);
            if !self.passes(read, frame)? {
                return Ok(Visit::Rejected);
            }
            flow = emit(frame)?;
            Ok(if flow == Flow::More { Visit::Matched } else { Visit::Stop })
        })?;
        Ok(flow)
    }

    pub fn ranges(&self, read: &TableRead, frame: &[Value]) -> Result<Vec<KeyRange>> {
        let (table, index, columns) = (&read.table, read.index(), &read.path.narrowed);
        RangeBuilder { table, index, columns, frame, env: &self.env }.ranges(&read.restriction)
    }

    #[inline]
    pub fn passes(&self, read: &TableRead, frame: &[Value]) -> Result<bool> {
        passes(read.condition.as_ref(), frame, &self.env)
    }

    /// A log-fed index only finds keys, so its `ranges` are those of the primary key.
    pub fn scan_of<'s>(&self, read: &'s TableRead, ranges: &'s [KeyRange]) -> Scan<'s> {
        Scan {
            table: &read.table,
            index: if read.index().is_log_fed() { read.table.primary_key() } else { read.index() },
            ranges,
            reverse: read.path.reverse,
            columns: &read.wanted,
            lock: read.lock.or(self.reader.execution.default_lock),
            may_match: None,
        }
    }

    pub fn scan(
        &self,
        read: &TableRead,
        ranges: &[KeyRange],
        may_match: Option<&RowFilter>,
        visit: &mut impl FnMut(&mut [Value]) -> Result<Visit>,
    ) -> Result<()> {
        let scan = Scan { may_match, ..self.scan_of(read, ranges) };
        let mut examined = 0;
        let visit = &mut |row: &mut [Value]| {
            examined += 1;
            visit(row)
        };
        match read.takes_candidates {
            true => self.reader.transaction.scan_candidates(&scan, visit)?,
            false => self.reader.transaction.scan(&scan, visit)?,
        }
        self.reader.execution.rows_examined.update(|before| before + examined);
        Ok(())
    }
}

/// Moves the wanted values of a stored row into its slots.
#[inline]
pub fn load(wanted: &[bool], row: &mut [Value], slots: &mut [Value]) {
    for ((slot, value), _) in slots.iter_mut().zip(row).zip(wanted).filter(|(_, it)| **it) {
        mem::swap(slot, value);
    }
}

#[inline]
pub fn passes(condition: Option<&Expr>, frame: &[Value], env: &Env) -> Result<bool> {
    condition.map_or(Ok(true), |condition| Ok(condition.test(frame, env)? == Some(true)))
}
