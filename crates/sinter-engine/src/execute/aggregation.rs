//! Groups whose rows are coming in, under one memory budget.
//!
//! Most aggregates keep a fixed state. Those that grow (DISTINCT, GROUP_CONCAT, JSON) are counted,
//! and once the budget is spent their rows are deferred to a sorter. Each group takes its deferred
//! rows when its turn comes to be finished. Sorted, duplicates are adjacent and need no memory.

use sinter_store::{Allowance, Sorter};
use sinter_types::{Result, Value};

use super::parallel::{Gatherer, Summary};
use super::partial::Partial;
use super::record::{LastKey, restore, save};
use super::{Emit, Flow, Runner};
use crate::plan::Group;

pub struct Groups<'a> {
    runner: &'a Runner<'a>,
    group: &'a Group,
    partials: Vec<Partial>,
    bytes: usize,
    allowance: Allowance,
    is_full: bool,
    /// Keyed by the group's place, the aggregate's place and, under DISTINCT, the arguments.
    deferred: Option<Sorter>,
    key: Vec<u8>,
    saved: Vec<u8>,
}

/// Takes all rows as one group.
impl Gatherer for Groups<'_> {
    fn add(&mut self, frame: &[Value]) -> Result<()> {
        self.add_to_only(frame)
    }

    fn merge(&mut self, summary: Summary) -> Result<bool> {
        for (_, partial) in summary.groups {
            match self.is_empty() {
                true => _ = self.keep(partial, 0),
                false => self.merge_into(0, &partial)?,
            }
        }
        Ok(true)
    }
}

impl<'a> Groups<'a> {
    pub fn new(runner: &'a Runner<'a>, group: &'a Group, allowance: Allowance) -> Self {
        let (partials, deferred, key, saved) = Default::default();
        Self { runner, group, partials, bytes: 0, allowance, is_full: false, deferred, key, saved }
    }

    pub fn is_empty(&self) -> bool {
        self.partials.is_empty()
    }

    /// Once false, it stays so until the groups are finished.
    pub fn has_room(&mut self) -> bool {
        self.is_full = self.is_full || !self.allowance.admits(self.bytes);
        !self.is_full
    }

    pub fn has_room_for(&mut self, bytes: usize) -> bool {
        self.has_room() && self.allowance.admits(self.bytes + bytes)
    }

    /// Starts a group, for which the caller keeps `other_bytes`. Returns its place.
    pub fn start(&mut self, frame: &[Value], other_bytes: usize) -> usize {
        self.keep(Partial::new(&self.group.grouping, &self.group.carried, frame), other_bytes)
    }

    /// As `start`, for a group that has rows.
    pub fn keep(&mut self, partial: Partial, other_bytes: usize) -> usize {
        self.bytes += other_bytes + partial.bytes();
        self.partials.push(partial);
        self.partials.len() - 1
    }

    pub fn merge_into(&mut self, place: usize, later: &Partial) -> Result<()> {
        let pairs = self.partials[place].accumulators.iter_mut().zip(&later.accumulators);
        let mut calls = self.group.grouping.aggregates.iter().zip(pairs);
        calls.try_for_each(|((call, _), (accumulator, later))| call.merge(accumulator, later))
    }

    /// Adds a row to the only group, which it starts if need be.
    pub fn add_to_only(&mut self, frame: &[Value]) -> Result<()> {
        if self.is_empty() {
            self.start(frame, 0);
        }
        self.add(0, frame)
    }

    pub fn add(&mut self, place: usize, frame: &[Value]) -> Result<()> {
        let (group, env) = (self.group, &self.runner.env);
        for (number, (call, _)) in group.grouping.aggregates.iter().enumerate() {
            let has_room = self.has_room();
            let accumulator = &mut self.partials[place].accumulators[number];
            if !call.can_grow() {
                call.add(accumulator, frame, env)?;
            } else if has_room {
                self.bytes -= accumulator.heap_bytes();
                call.add(accumulator, frame, env)?;
                self.bytes += accumulator.heap_bytes();
            } else {
                self.key.clear();
                self.key.extend([place, number].into_iter().flat_map(usize::to_be_bytes));
                if call.is_new(accumulator, frame, env, &mut self.key)? {
                    self.saved.clear();
                    save(&group.argument_slots, frame, &mut self.saved);
                    let execution = self.runner.reader.execution;
                    self.deferred
                        .get_or_insert_with(|| execution.sorter())
                        .push(&self.key, &self.saved)?;
                }
            }
        }
        Ok(())
    }

    /// Emits the groups in the order of their starts, and forgets them.
    pub fn finish(&mut self, frame: &mut [Value], emit: &mut Emit) -> Result<Flow> {
        let (group, env, execution) = (self.group, &self.runner.env, self.runner.reader.execution);
        let mut deferred =
            self.deferred.take().map(|sorter| execution.sorted(sorter)).transpose()?;
        let mut record = deferred.as_mut().map_or(Ok(None), |sorted| sorted.next_record())?;
        let mut last_key = LastKey::default();
        (self.bytes, self.is_full) = (0, false);
        for (place, mut partial) in self.partials.drain(..).enumerate() {
            while let Some((key, saved)) = record
                && let Some((number, _)) =
                    key.strip_prefix(&place.to_be_bytes()).and_then(<[u8]>::split_first_chunk)
            {
                env.host.interrupt().check()?;
                let number = usize::from_be_bytes(*number);
                let (call, _) = &group.grouping.aggregates[number];
                if !call.is_distinct() || last_key.changes_to(key) {
                    restore(&group.argument_slots, saved, frame)?;
                    call.add_new(&mut partial.accumulators[number], frame, env)?;
                }
                record = deferred.as_mut().map_or(Ok(None), |sorted| sorted.next_record())?;
            }
            group
                .carried
                .iter()
                .zip(partial.first_row)
                .for_each(|(&slot, value)| frame[slot] = value);
            for ((call, slot), accumulator) in
                group.grouping.aggregates.iter().zip(partial.accumulators)
            {
                frame[*slot] = call.finish(accumulator, env)?;
            }
            if emit(frame)? == Flow::Enough {
                return Ok(Flow::Enough);
            }
        }
        Ok(Flow::More)
    }
}
