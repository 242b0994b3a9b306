//! What a node remembers of its own commits.

use std::collections::BTreeMap;

use parking_lot::Mutex;

use super::leftovers::Leftovers;
use crate::backend::Partition;

#[derive(Default)]
pub struct Commits {
    /// The fences that these commits have raised.
    fences: Mutex<BTreeMap<Partition, u64>>,
    pub(super) leftovers: Leftovers,
}

impl Commits {
    pub(super) fn has_fenced(&self, partition: Partition, version: u64) -> bool {
        self.fences.lock().get(&partition).is_some_and(|&fence| fence >= version)
    }

    pub(super) fn note_fenced(&self, partition: Partition, version: u64) {
        let mut fences = self.fences.lock();
        let fence = fences.entry(partition).or_default();
        *fence = version.max(*fence);
    }
}
