//! GROUP BY, and aggregates over a whole result.

use foldhash::HashMap;
use sinter_expr::Accumulator;
use sinter_store::Sorter;
use sinter_types::{Result, Row, Value};

use super::distinct::ENTRY_BYTES;
use super::record::{restore, save, write_key};
use super::run::until_enough;
use super::sort::LastKey;
use super::{Emit, Flow, Runner};
use crate::plan::Group;

/// One group, while its rows come in.
struct Partial {
    /// The carried slots of its first row.
    first_row: Row,
    accumulators: Vec<Accumulator>,
}

/// Aggregates rows whose groups come one after another.
struct Streak<'a> {
    runner: &'a Runner<'a>,
    group: &'a Group,
    last_key: LastKey,
    current: Option<Partial>,
    /// A finished group goes out in a frame of its own, since the input's holds the next row.
    result: Row,
}

impl Runner<'_> {
    pub fn group(&self, group: &Group, frame: &mut [Value], emit: &mut Emit) -> Result<Flow> {
        if group.grouping.keys.is_empty() {
            return self.whole_group(group, frame, emit);
        }
        if !group.is_presorted {
            return self.hashed_groups(group, frame, emit);
        }
        let mut streak = Streak::new(self, group, frame.len());
        let mut key = Vec::new();
        let flow = self.run(&group.input, frame, &mut |frame| {
            write_key(&group.grouping.keys, frame, &self.env, &mut key)?;
            streak.add(&key, frame, emit)
        })?;
        if flow == Flow::Enough { Ok(flow) } else { streak.end_group(emit) }
    }

    /// Without keys there is one group, also when there are no rows.
    fn whole_group(&self, group: &Group, frame: &mut [Value], emit: &mut Emit) -> Result<Flow> {
        let mut partial = None;
        self.run(&group.input, frame, &mut |frame| {
            let partial = partial.get_or_insert_with(|| Partial::start(group, frame));
            partial.add(group, frame, self).map(|()| Flow::More)
        })?;
        let partial = partial.unwrap_or_else(|| {
            group.carried.iter().for_each(|&slot| frame[slot] = Value::Null);
            Partial::start(group, frame)
        });
        partial.finish(group, frame, self)?;
        emit(frame)
    }

    /// Groups that find no room in memory have their rows sorted, and are aggregated afterwards.
    fn hashed_groups(&self, group: &Group, frame: &mut [Value], emit: &mut Emit) -> Result<Flow> {
        let execution = self.reader.execution;
        let mut places = HashMap::<Box<[u8]>, usize>::default();
        let (mut partials, mut bytes) = (Vec::<Partial>::new(), 0);
        let mut overflow = execution.sorter();
        let (mut key, mut saved) = (Vec::new(), Vec::new());
        self.run(&group.input, frame, &mut |frame| {
            write_key(&group.grouping.keys, frame, &self.env, &mut key)?;
            if let Some(&place) = places.get(key.as_slice()) {
                partials[place].add(group, frame, self)?;
            } else if bytes < execution.memory_bytes() {
                let mut partial = Partial::start(group, frame);
                partial.add(group, frame, self)?;
                bytes += key.len() + ENTRY_BYTES + partial.memory_bytes();
                places.insert(key.as_slice().into(), partials.len());
                partials.push(partial);
            } else {
                saved.clear();
                save(&group.carried, frame, &mut saved);
                save(&group.argument_slots, frame, &mut saved);
                overflow.push(&key, &saved)?;
            }
            Ok(Flow::More)
        })?;
        drop(places);
        let flow = until_enough(partials, |partial| {
            partial.finish(group, frame, self)?;
            emit(frame)
        })?;
        if flow == Flow::Enough { Ok(flow) } else { self.spilled_groups(group, overflow, frame, emit) }
    }

    fn spilled_groups(&self, group: &Group, rows: Sorter, frame: &mut [Value], emit: &mut Emit) -> Result<Flow> {
        let mut sorted = rows.finish()?;
        let mut streak = Streak::new(self, group, frame.len());
        while let Some((key, saved)) = sorted.next_record()? {
            self.env.host.interrupt().check()?;
            let arguments = restore(&group.carried, saved, frame)?;
            restore(&group.argument_slots, arguments, frame)?;
            if streak.add(key, frame, emit)? == Flow::Enough {
                return Ok(Flow::Enough);
            }
        }
        streak.end_group(emit)
    }
}

impl<'a> Streak<'a> {
    fn new(runner: &'a Runner<'a>, group: &'a Group, width: usize) -> Self {
        let result = vec![Value::Null; width];
        Self { runner, group, last_key: LastKey::default(), current: None, result }
    }

    fn add(&mut self, key: &[u8], frame: &[Value], emit: &mut Emit) -> Result<Flow> {
        if self.last_key.changes_to(key) && self.end_group(emit)? == Flow::Enough {
            return Ok(Flow::Enough);
        }
        let partial = self.current.get_or_insert_with(|| Partial::start(self.group, frame));
        partial.add(self.group, frame, self.runner).map(|()| Flow::More)
    }

    fn end_group(&mut self, emit: &mut Emit) -> Result<Flow> {
        let Some(partial) = self.current.take() else { return Ok(Flow::More) };
        partial.finish(self.group, &mut self.result, self.runner)?;
        emit(&mut self.result)
    }
}

impl Partial {
    fn start(group: &Group, frame: &[Value]) -> Self {
        Self {
            first_row: group.carried.iter().map(|&slot| frame[slot].clone()).collect(),
            accumulators: group.grouping.aggregates.iter().map(|(call, _)| call.start()).collect(),
        }
    }

    fn add(&mut self, group: &Group, frame: &[Value], runner: &Runner) -> Result<()> {
        let mut pairs = group.grouping.aggregates.iter().zip(&mut self.accumulators);
        pairs.try_for_each(|((call, _), accumulator)| call.add(accumulator, frame, &runner.env))
    }

    fn finish(self, group: &Group, frame: &mut [Value], runner: &Runner) -> Result<()> {
        group.carried.iter().zip(self.first_row).for_each(|(&slot, value)| frame[slot] = value);
        for ((call, slot), accumulator) in group.grouping.aggregates.iter().zip(self.accumulators) {
            frame[*slot] = call.finish(accumulator, &runner.env)?;
        }
        Ok(())
    }

    fn memory_bytes(&self) -> usize {
        let values: usize = self.first_row.iter().map(Value::memory_bytes).sum();
        size_of::<Self>() + values + size_of_val(self.accumulators.as_slice())
    }
}
