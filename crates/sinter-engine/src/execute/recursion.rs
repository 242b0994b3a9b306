//! Recursive common table expressions: each round reads the rows of the one before.

use std::rc::Rc;

use foldhash::HashSet;
use sinter_types::{Result, Row, Target, Value, assign, key};

use super::record::ENTRY_BYTES;
use super::run::until_enough;
use super::{Emit, Flow, Runner};
use crate::errors;
use crate::plan::{Query, Recursive};

sinter_types::mysql_errors! {
    out_of_memory(bytes) = 3170 "HY000" "Memory capacity of {bytes} bytes for the rows of running \
        statements exceeded by a recursive query. A larger --memory raises it.";
}

impl Runner<'_> {
    pub fn recursive(
        &self,
        plan: &Recursive,
        frame: &mut [Value],
        emit: &mut Emit,
    ) -> Result<Flow> {
        let execution = self.reader.execution;
        let mut seen = HashSet::default();
        let mut queries = std::slice::from_ref(&plan.anchor);
        let (mut round, mut seen_bytes, mut previous_bytes) = (0, 0, 0);
        // These rows cannot spill, so they may take all that statements have.
        let pool = &execution.session.engine.work_memory;
        let mut allowance = pool.allowance(usize::MAX);
        loop {
            self.env.host.interrupt().check()?;
            let (mut produced, mut produced_bytes) = (Vec::new(), 0);
            let flow = until_enough(queries, |query| {
                self.reader.run(query, self.env.outer, &mut |row| {
                    let row = self.fit(row, query, plan, produced.len())?;
                    if plan.distinct && !seen.insert(row_key(&row, plan)) {
                        return Ok(Flow::More);
                    }
                    let bytes = ENTRY_BYTES + row.iter().map(Value::memory_bytes).sum::<usize>();
                    produced_bytes += bytes;
                    seen_bytes += if plan.distinct { bytes } else { 0 };
                    if !allowance.admits(seen_bytes + previous_bytes + produced_bytes) {
                        return Err(out_of_memory(pool.capacity()));
                    }
                    frame[plan.first_slot..][..row.len()].clone_from_slice(&row);
                    produced.push(row);
                    emit(frame)
                })
            })?;
            if flow == Flow::Enough || produced.is_empty() {
                return Ok(flow);
            }
            round += 1;
            if round > execution.session.settings().cte_max_recursion_depth {
                return Err(errors::recursion_too_deep(round));
            }
            execution.previous_rounds.borrow_mut().insert(plan.id, Rc::new(produced));
            (queries, previous_bytes) = (&plan.steps, produced_bytes);
        }
    }

    /// The anchor alone decides the column types. A later value that does not fit is an error in
    /// strict mode, as if it were stored.
    fn fit(&self, row: &mut [Value], query: &Query, plan: &Recursive, place: usize) -> Result<Row> {
        let context = self.env.context;
        let strict = sinter_types::Context {
            sql_mode: context.sql_mode,
            time_zone: context.time_zone.clone(),
            strict: context.sql_mode.is_strict(),
            ..Default::default()
        };
        let columns = query.columns.iter().zip(&plan.anchor.columns);
        let values = row.iter_mut().map(std::mem::take).zip(columns);
        values
            .map(|(value, (from, to))| {
                if from.data_type == to.data_type {
                    return Ok(value);
                }
                let target = Target { table: "", column: &to.name, row: place as u64 + 1 };
                assign(value, &from.data_type, &to.data_type, target, &strict)
            })
            .collect()
    }
}

fn row_key(row: &[Value], plan: &Recursive) -> Vec<u8> {
    let mut bytes = Vec::new();
    for (value, column) in row.iter().zip(&plan.anchor.columns) {
        key::encode(value, column.data_type.collation(), false, &mut bytes);
    }
    bytes
}
