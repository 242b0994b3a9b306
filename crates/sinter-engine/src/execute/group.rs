//! GROUP BY, and aggregates over a whole result.

use foldhash::HashMap;
use sinter_expr::Env;
use sinter_store::Sorter;
use sinter_types::{Result, Row, Value};

use super::aggregation::Groups;
use super::parallel::{Gatherer, Summary};
use super::record::{ENTRY_BYTES, LastKey, restore, save, write_key};
use super::{Emit, Flow, Runner};
use crate::plan::Group;

/// Aggregates rows whose groups come one after another.
struct Streak<'a> {
    last_key: LastKey,
    current: Groups<'a>,
    /// A finished group goes out in a frame of its own, since the input's holds the next row.
    result: Row,
}

/// Aggregates rows that come in any order.
struct Hashed<'a, 'g> {
    group: &'a Group,
    env: &'a Env<'a>,
    groups: Groups<'g>,
    places: HashMap<Box<[u8]>, usize>,
    /// The rows of the groups that find no room in memory. They are aggregated afterwards.
    overflow: Sorter,
    key: Vec<u8>,
    saved: Vec<u8>,
}

impl Runner<'_> {
    pub fn group(&self, group: &Group, frame: &mut [Value], emit: &mut Emit) -> Result<Flow> {
        if let Some(rollup) = &group.grouping.rollup {
            return self.rollup(group, rollup, frame, emit);
        }
        if let Some(flow) = self.count_in_index(group, frame, emit)? {
            return Ok(flow);
        }
        if let Some(flow) = self.count_table(group, frame, emit)? {
            return Ok(flow);
        }
        if group.grouping.keys.is_empty() {
            return self.whole_group(group, frame, emit);
        }
        let groups = Groups::new(self, group, self.reader.execution.allowance());
        if !group.is_presorted {
            return self.hashed_groups(group, groups, frame, emit);
        }
        let mut streak = Streak::new(groups, frame.len());
        let mut key = Vec::new();
        let flow = self.run(&group.input, frame, &mut |frame| {
            write_key(&group.grouping.keys, frame, &self.env, &mut key)?;
            streak.add(&key, frame, emit)
        })?;
        if flow == Flow::Enough { Ok(flow) } else { streak.end_group(emit) }
    }

    /// Without keys there is one group, also when there are no rows.
    pub fn whole_group(&self, group: &Group, frame: &mut [Value], emit: &mut Emit) -> Result<Flow> {
        let mut groups = Groups::new(self, group, self.reader.execution.allowance());
        self.gather(group, frame, &mut groups)?;
        if groups.is_empty() {
            group.carried.iter().for_each(|&slot| frame[slot] = Value::Null);
            groups.start(frame, 0);
        }
        groups.finish(frame, emit)
    }

    fn hashed_groups(
        &self,
        group: &Group,
        groups: Groups,
        frame: &mut [Value],
        emit: &mut Emit,
    ) -> Result<Flow> {
        let (places, key, saved) = Default::default();
        let overflow = self.reader.execution.sorter();
        let mut hashed = Hashed { group, env: &self.env, groups, places, overflow, key, saved };
        self.gather(group, frame, &mut hashed)?;
        let Hashed { mut groups, places, overflow, .. } = hashed;
        drop(places);
        match groups.finish(frame, emit)? {
            Flow::Enough => Ok(Flow::Enough),
            Flow::More => self.spilled_groups(group, groups, overflow, frame, emit),
        }
    }

    fn spilled_groups(
        &self,
        group: &Group,
        groups: Groups,
        rows: Sorter,
        frame: &mut [Value],
        emit: &mut Emit,
    ) -> Result<Flow> {
        let mut sorted = self.reader.execution.sorted(rows)?;
        let mut streak = Streak::new(groups, frame.len());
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

impl Gatherer for Hashed<'_, '_> {
    fn add(&mut self, frame: &[Value]) -> Result<()> {
        let Self { group, groups, places, key, saved, .. } = self;
        write_key(&group.grouping.keys, frame, self.env, key)?;
        if let Some(&place) = places.get(key.as_slice()) {
            return groups.add(place, frame);
        }
        if groups.has_room() {
            let place = groups.start(frame, key.len() + ENTRY_BYTES);
            places.insert(key.as_slice().into(), place);
            return groups.add(place, frame);
        }
        saved.clear();
        save(&group.carried, frame, saved);
        save(&group.argument_slots, frame, saved);
        self.overflow.push(key, saved)
    }

    fn merge(&mut self, summary: Summary) -> Result<bool> {
        if !self.groups.has_room_for(summary.bytes) {
            return Ok(false);
        }
        for (key, partial) in summary.groups {
            if let Some(&place) = self.places.get(&key) {
                self.groups.merge_into(place, &partial)?;
            } else {
                let place = self.groups.keep(partial, key.len() + ENTRY_BYTES);
                self.places.insert(key, place);
            }
        }
        Ok(true)
    }
}

impl<'a> Streak<'a> {
    fn new(current: Groups<'a>, width: usize) -> Self {
        Self { last_key: LastKey::default(), current, result: vec![Value::Null; width] }
    }

    fn add(&mut self, key: &[u8], frame: &[Value], emit: &mut Emit) -> Result<Flow> {
        if self.last_key.changes_to(key) && self.end_group(emit)? == Flow::Enough {
            return Ok(Flow::Enough);
        }
        self.current.add_to_only(frame).map(|()| Flow::More)
    }

    fn end_group(&mut self, emit: &mut Emit) -> Result<Flow> {
        self.current.finish(&mut self.result, emit)
    }
}
