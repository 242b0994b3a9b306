//! Any amount of work, cut into rounds of bounded batches.

use std::collections::{BTreeMap, VecDeque};

use crate::backend::{Batch, Partition, Write};

/// A step has at most one check and three writes, and a decision adds a few of its own.
pub const STEPS_PER_BATCH: usize = Batch::MAX_KEYS / 3 - 3;

/// A batch takes no further step once it has this much.
const FULL_BYTES: usize = Batch::USUAL_BYTES / 2;

pub struct Backlog<Step>(BTreeMap<Partition, VecDeque<Step>>);

impl<Step> Backlog<Step> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A batch for each partition that has work, and the steps that `add` has put in each.
    pub fn next_round(
        &mut self,
        mut add: impl FnMut(&Step, &mut Batch),
    ) -> (Vec<Batch>, Vec<(Partition, Vec<Step>)>) {
        let (mut batches, mut contents) = (Vec::new(), Vec::new());
        for (&partition, waiting) in &mut self.0 {
            let (mut batch, mut steps, mut bytes) = (Batch::new(partition), Vec::new(), 0);
            while steps.len() < STEPS_PER_BATCH
                && bytes < FULL_BYTES
                && let Some(step) = waiting.pop_front()
            {
                let earlier = batch.writes.len();
                add(&step, &mut batch);
                bytes += bytes_of(&batch.writes[earlier..]);
                steps.push(step);
            }
            batches.push(batch);
            contents.push((partition, steps));
        }
        self.0.retain(|_, waiting| !waiting.is_empty());
        (batches, contents)
    }
}

impl<Step> Extend<(Partition, Step)> for Backlog<Step> {
    fn extend<I: IntoIterator<Item = (Partition, Step)>>(&mut self, steps: I) {
        for (partition, step) in steps {
            self.0.entry(partition).or_default().push_back(step);
        }
    }
}

impl<Step> FromIterator<(Partition, Step)> for Backlog<Step> {
    fn from_iter<I: IntoIterator<Item = (Partition, Step)>>(steps: I) -> Self {
        let mut backlog = Self(BTreeMap::new());
        backlog.extend(steps);
        backlog
    }
}

pub fn bytes_of(writes: &[Write]) -> usize {
    let bytes = |write: &Write| match write {
        Write::Put(key, value) => key.len() + value.len(),
        Write::Delete(key) => key.len(),
    };
    writes.iter().map(bytes).sum()
}
