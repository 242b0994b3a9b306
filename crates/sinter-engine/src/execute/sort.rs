//! ORDER BY.

use std::collections::BinaryHeap;

use sinter_store::{Allowance, Sorted, Sorter};
use sinter_types::{Result, Value};

use super::record::{LastKey, restore, save, write_key_part};
use super::{Emit, Flow, Runner};
use crate::plan::{Slice, Sort};

impl Runner<'_> {
    pub fn sort(&self, sort: &Sort, frame: &mut [Value], emit: &mut Emit) -> Result<Flow> {
        let execution = self.reader.execution;
        let slice = sort.limit.map(|limit| Slice::of(limit, &self.env)).transpose()?;
        let mut best = slice.map(|slice| Best::new(slice.end(), execution.allowance()));
        let mut sorter = execution.sorter();
        let (mut key, mut saved) = (Vec::new(), Vec::new());
        self.run(&sort.input, frame, &mut |frame| {
            key.clear();
            for part in &sort.keys {
                write_key_part(&part.expr, part.descending, frame, &self.env, &mut key)?;
            }
            if best.as_ref().is_some_and(|best| !best.admits(&key)) {
                return Ok(Flow::More);
            }
            saved.clear();
            save(&sort.carried, frame, &mut saved);
            match &mut best {
                Some(best) => best.push(&key, &saved),
                None => sorter.push(&key, &saved)?,
            }
            if let Some(outgrown) = best.take_if(|best| !best.allowance.admits(best.bytes)) {
                outgrown.drain_into(&mut sorter)?;
            }
            Ok(Flow::More)
        })?;
        best.map_or(Ok(()), |best| best.drain_into(&mut sorter))?;
        self.emit_sorted(execution.sorted(sorter)?, &sort.carried, sort.unique, frame, emit)
    }

    /// Emits saved rows in order; if `unique`, only the first of each key.
    pub fn emit_sorted(
        &self,
        mut sorted: Sorted,
        slots: &[usize],
        unique: bool,
        frame: &mut [Value],
        emit: &mut Emit,
    ) -> Result<Flow> {
        let mut last_key = LastKey::default();
        while let Some((key, saved)) = sorted.next_record()? {
            self.env.host.interrupt().check()?;
            if unique && !last_key.changes_to(key) {
                continue;
            }
            restore(slots, saved, frame)?;
            if emit(frame)? == Flow::Enough {
                return Ok(Flow::Enough);
            }
        }
        Ok(Flow::More)
    }
}

/// The first rows in key order, of those seen so far.
struct Best {
    /// Key, number of arrival and saved row. The worst is on top.
    rows: BinaryHeap<(Vec<u8>, u64, Vec<u8>)>,
    wanted: u64,
    arrivals: u64,
    bytes: usize,
    allowance: Allowance,
}

impl Best {
    const BYTES_PER_ROW: usize = size_of::<(Vec<u8>, u64, Vec<u8>)>();

    fn new(wanted: u64, allowance: Allowance) -> Self {
        Self { rows: BinaryHeap::new(), wanted, arrivals: 0, bytes: 0, allowance }
    }

    fn admits(&self, key: &[u8]) -> bool {
        (self.rows.len() as u64) < self.wanted
            || self.rows.peek().is_some_and(|(worst, ..)| key < worst.as_slice())
    }

    fn push(&mut self, key: &[u8], saved: &[u8]) {
        self.arrivals += 1;
        self.bytes += Self::BYTES_PER_ROW + key.len() + saved.len();
        self.rows.push((key.to_vec(), self.arrivals, saved.to_vec()));
        if self.rows.len() as u64 > self.wanted
            && let Some((key, _, saved)) = self.rows.pop()
        {
            self.bytes -= Self::BYTES_PER_ROW + key.len() + saved.len();
        }
    }

    fn drain_into(self, sorter: &mut Sorter) -> Result<()> {
        self.rows.into_sorted_vec().iter().try_for_each(|(key, _, saved)| sorter.push(key, saved))
    }
}
