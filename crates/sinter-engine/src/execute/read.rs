//! Reads a table into the frame.

use std::mem;

use sinter_store::{RowFilter, Scan, Visit};
use sinter_types::{Result, Value};

use super::{Emit, Flow, Runner};
use crate::plan::{RangeBuilder, TableRead};

impl Runner<'_> {
    pub fn read(&self, read: &TableRead, frame: &mut [Value], emit: &mut Emit) -> Result<Flow> {
        let (table, index, env) = (&read.table, read.index(), &self.env);
        let builder = RangeBuilder { table, index, columns: &read.path.narrowed, frame, env };
        let ranges = builder.ranges(&read.restriction)?;
        let passes = |frame: &[Value]| match &read.condition {
            Some(condition) => Ok(condition.test(frame, env)? == Some(true)),
            None => Ok(true),
        };
        // A lone table's row is the start of its frame.
        let may_match: &RowFilter = &passes;
        let execution = self.reader.execution;
        let scan = Scan {
            table,
            index,
            ranges: &ranges,
            reverse: read.path.reverse,
            columns: &read.wanted,
            lock: read.lock.or(execution.default_lock),
            may_match: (read.skips_mismatches && read.first_slot == 0).then_some(may_match),
        };
        let (mut flow, mut examined) = (Flow::More, 0);
        self.reader.transaction.scan(&scan, &mut |row| {
            examined += 1;
            let slots = frame[read.first_slot..].iter_mut().zip(row);
            for ((slot, value), _) in slots.zip(&read.wanted).filter(|(_, wanted)| **wanted) {
                mem::swap(slot, value);
            }
            if !passes(frame)? {
                return Ok(Visit::Rejected);
            }
            flow = emit(frame)?;
            Ok(if flow == Flow::More { Visit::Matched } else { Visit::Stop })
        })?;
        execution.rows_examined.update(|before| before + examined);
        Ok(flow)
    }
}
