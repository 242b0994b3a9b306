//! Which keys a node's own commits may have written since some moment.

use std::hash::BuildHasher;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;

use foldhash::quality::FixedState;

const STRIPE_BITS: u32 = 17;
const STRIPES: usize = 1 << STRIPE_BITS;
const STRIPES_PER_KEY: u32 = 3;

pub struct Written {
    count: AtomicU64,
    /// A Bloom filter over time. Each has the number of the last commit that wrote one of its keys.
    stripes: Vec<AtomicU64>,
}

/// A moment among the node's commits.
#[derive(Clone, Copy, Debug)]
pub struct Mark(u64);

impl Default for Written {
    fn default() -> Self {
        let stripes = std::iter::repeat_with(AtomicU64::default).take(STRIPES).collect();
        Self { count: AtomicU64::default(), stripes }
    }
}

impl Written {
    /// Taken before a read.
    pub fn mark(&self) -> Mark {
        Mark(self.count.load(SeqCst))
    }

    /// Whether the node may have written a row key, or added a unique key, since the mark. A commit
    /// shows here before it releases its locks. So if this is false for a key that has been locked
    /// since, what was read before the lock is as good as a read after it.
    pub fn may_include(&self, since: Mark, key: &[u8]) -> bool {
        self.stripes_of(key).all(|stripe| stripe.load(SeqCst) > since.0)
    }

    pub fn note<'k>(&self, keys: impl Iterator<Item = &'k [u8]>) {
        let number = self.count.fetch_add(1, SeqCst) + 1;
        for stripe in keys.flat_map(|key| self.stripes_of(key)) {
            stripe.fetch_max(number, SeqCst);
        }
    }

    fn stripes_of(&self, key: &[u8]) -> impl Iterator<Item = &AtomicU64> {
        let hash = FixedState::default().hash_one(key);
        (0..STRIPES_PER_KEY)
            .map(move |it| &self.stripes[(hash >> (it * STRIPE_BITS)) as usize % STRIPES])
    }
}
