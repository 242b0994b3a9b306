//! DISTINCT, EXCEPT and INTERSECT.

use foldhash::HashSet;
use sinter_expr::Expr;
use sinter_sql::ast::SetOperator;
use sinter_types::{Result, Value};

use super::record::{ENTRY_BYTES, LastKey, restore, save, write_key};
use super::{Emit, Flow, Runner};
use crate::plan::{Operator, SetComparison};

impl Runner<'_> {
    /// Emits the first row of each key, in the order of the input.
    pub fn distinct(
        &self,
        input: &Operator,
        keys: &[Expr],
        carried: &[usize],
        frame: &mut [Value],
        emit: &mut Emit,
    ) -> Result<Flow> {
        let execution = self.reader.execution;
        let (mut seen, mut seen_bytes) = (HashSet::<Box<[u8]>>::default(), 0);
        let mut allowance = execution.allowance();
        let (mut overflow, mut arrivals) = (execution.sorter(), 0_u64);
        let (mut key, mut saved) = (Vec::new(), Vec::new());
        let flow = self.run(input, frame, &mut |frame| {
            write_key(keys, frame, &self.env, &mut key)?;
            if seen.contains(key.as_slice()) {
                return Ok(Flow::More);
            }
            if arrivals == 0 && allowance.admits(seen_bytes) {
                seen_bytes += key.len() + ENTRY_BYTES;
                seen.insert(key.as_slice().into());
                return emit(frame);
            }
            arrivals += 1;
            saved.clear();
            saved.extend(arrivals.to_be_bytes());
            save(carried, frame, &mut saved);
            overflow.push(&key, &saved).map(|()| Flow::More)
        })?;
        if flow == Flow::Enough || arrivals == 0 {
            return Ok(flow);
        }
        drop((seen, allowance));
        let (mut by_key, mut by_arrival) = (execution.sorted(overflow)?, execution.sorter());
        let mut last_key = LastKey::default();
        while let Some((key, saved)) = by_key.next_record()? {
            if last_key.changes_to(key) {
                let (arrival, row) = saved.split_at(size_of::<u64>());
                by_arrival.push(arrival, row)?;
            }
        }
        self.emit_sorted(execution.sorted(by_arrival)?, carried, false, frame, emit)
    }

    pub fn compare_sets(
        &self,
        sets: &SetComparison,
        frame: &mut [Value],
        emit: &mut Emit,
    ) -> Result<Flow> {
        // The right side's rows go in first and empty, so within a key they are counted first.
        let mut sorter = self.reader.execution.sorter();
        let (mut key, mut saved) = (Vec::new(), Vec::new());
        for (side, slots) in [(&sets.right, &[][..]), (&sets.left, &sets.slots)] {
            self.run(side, frame, &mut |frame| {
                write_key(&sets.keys, frame, &self.env, &mut key)?;
                saved.clear();
                save(slots, frame, &mut saved);
                sorter.push(&key, &saved).map(|()| Flow::More)
            })?;
        }
        let (mut sorted, mut last_key) =
            (self.reader.execution.sorted(sorter)?, LastKey::default());
        let (mut on_left, mut on_right) = (0_u64, 0_u64);
        while let Some((key, saved)) = sorted.next_record()? {
            if last_key.changes_to(key) {
                (on_left, on_right) = (0, 0);
            }
            if saved.is_empty() {
                on_right += 1;
                continue;
            }
            on_left += 1;
            let is_matched = on_left <= on_right;
            if is_matched == (sets.operator == SetOperator::Intersect) && (sets.all || on_left == 1)
            {
                restore(&sets.slots, saved, frame)?;
                if emit(frame)? == Flow::Enough {
                    return Ok(Flow::Enough);
                }
            }
        }
        Ok(Flow::More)
    }
}
