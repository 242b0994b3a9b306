//! WITH ROLLUP, over rows that are sorted by all the keys.

use sinter_types::{Result, Row, Value, key};

use super::aggregation::Groups;
use super::record::LastKey;
use super::run::until_enough;
use super::{Emit, Flow, Runner};
use crate::logical::Rollup;
use crate::plan::Group;

struct Totals<'a> {
    rollup: &'a Rollup,
    /// The current group of no keys, of the first key, of the first two, and so on.
    levels: Vec<Groups<'a>>,
    result: Row,
}

impl Runner<'_> {
    pub fn rollup(
        &self,
        group: &Group,
        rollup: &Rollup,
        frame: &mut [Value],
        emit: &mut Emit,
    ) -> Result<Flow> {
        let keys = &group.grouping.keys;
        let allowance = || self.reader.execution.share_of_allowance(keys.len() + 1);
        let levels = (0..=keys.len()).map(|_| Groups::new(self, group, allowance())).collect();
        let mut totals = Totals { rollup, levels, result: vec![Value::Null; frame.len()] };
        let mut last_keys: Vec<LastKey> = keys.iter().map(|_| LastKey::default()).collect();
        let mut bytes = Vec::new();
        let flow = self.run(&group.input, frame, &mut |frame| {
            let mut unchanged = keys.len();
            for (place, (expr, last_key)) in keys.iter().zip(&mut last_keys).enumerate() {
                let value = self.evaluate(expr, frame)?;
                bytes.clear();
                key::encode(&value, expr.data_type.collation(), false, &mut bytes);
                if last_key.changes_to(&bytes) {
                    unchanged = unchanged.min(place);
                }
                frame[rollup.first_slot + place] = value;
            }
            let flow = totals.finish_from(unchanged + 1, emit)?;
            totals.levels.iter_mut().try_for_each(|level| level.add_to_only(frame))?;
            Ok(flow)
        })?;
        if flow == Flow::Enough { Ok(flow) } else { totals.finish_from(0, emit) }
    }
}

impl Totals<'_> {
    /// Emits the groups of at least this many keys, the finest first.
    fn finish_from(&mut self, fewest_keys: usize, emit: &mut Emit) -> Result<Flow> {
        let (Rollup { first_slot, masks }, keys) = (self.rollup, self.levels.len() - 1);
        until_enough((fewest_keys..=keys).rev(), |level| {
            self.levels[level].finish(&mut self.result, &mut |frame| {
                frame[first_slot + level..first_slot + keys].fill(Value::Null);
                for (places, slot) in masks {
                    let mask =
                        places.iter().fold(0, |mask, &place| mask << 1 | i64::from(place >= level));
                    frame[*slot] = Value::Int(mask.into());
                }
                emit(frame)
            })
        })
    }
}
