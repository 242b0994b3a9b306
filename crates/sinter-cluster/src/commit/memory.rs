//! What a node remembers of its own commits.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;

use foldhash::quality::FixedState;
use parking_lot::Mutex;

use super::leftovers::Leftovers;
use crate::backend::Partition;

const STRIPE_BITS: u32 = 17;
const STRIPES: usize = 1 << STRIPE_BITS;
const STRIPES_PER_KEY: u32 = 3;

pub struct Commits {
    count: AtomicU64,
    /// A Bloom filter over time. Each has the number of the last commit that wrote one of its keys.
    stripes: Vec<AtomicU64>,
    /// The fences that these commits have raised.
    fences: Mutex<BTreeMap<Partition, u64>>,
    pub(super) leftovers: Leftovers,
}

/// A moment among the node's commits.
#[derive(Clone, Copy, Debug)]
pub struct Mark(u64);

impl Default for Commits {
    fn default() -> Self {
        let (count, fences, leftovers) = Default::default();
        let stripes = std::iter::repeat_with(AtomicU64::default).take(STRIPES).collect();
        Self { count, stripes, fences, leftovers }
    }
}

impl Commits {
    /// Taken before a read.
    pub fn mark(&self) -> Mark {
        Mark(self.count.load(SeqCst))
    }

    /// Whether the node may have written a row key, or added a unique key, since the mark. A commit
    /// shows here before it releases its locks. So if this is false for a key that has been locked
    /// since, what was read before the lock is as good as a read after it.
    pub fn has_written(&self, since: Mark, key: &[u8]) -> bool {
        self.stripes_of(key).all(|stripe| stripe.load(SeqCst) > since.0)
    }

    pub(super) fn note_written<'k>(&self, keys: impl Iterator<Item = &'k [u8]>) {
        let number = self.count.fetch_add(1, SeqCst) + 1;
        for stripe in keys.flat_map(|key| self.stripes_of(key)) {
            stripe.fetch_max(number, SeqCst);
        }
    }

    pub(super) fn has_fenced(&self, partition: Partition, version: u64) -> bool {
        self.fences.lock().get(&partition).is_some_and(|&fence| fence >= version)
    }

    pub(super) fn note_fenced(&self, partition: Partition, version: u64) {
        let mut fences = self.fences.lock();
        let fence = fences.entry(partition).or_default();
        *fence = version.max(*fence);
    }

    fn stripes_of(&self, key: &[u8]) -> impl Iterator<Item = &AtomicU64> {
        let hash = FixedState::default().hash_one(key);
        (0..STRIPES_PER_KEY)
            .map(move |it| &self.stripes[(hash >> (it * STRIPE_BITS)) as usize % STRIPES])
    }
}
