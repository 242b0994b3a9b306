//! Memory that all statements share for the rows that they keep.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// An operator has this much without asking, so that it gets on however busy the pool is.
const OWN_BYTES: usize = 256 << 10;

pub struct MemoryPool {
    capacity: usize,
    lent: AtomicUsize,
}

/// What one operator may hold. It grows on demand, and goes back to the pool when it is dropped.
pub struct Allowance {
    pool: Arc<MemoryPool>,
    limit: usize,
    borrowed: usize,
}

impl MemoryPool {
    pub fn new(capacity: usize) -> Arc<Self> {
        Arc::new(Self { capacity, lent: AtomicUsize::new(0) })
    }

    pub fn allowance(self: &Arc<Self>, limit: usize) -> Allowance {
        Allowance { pool: Arc::clone(self), limit, borrowed: 0 }
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    pub fn lent_bytes(&self) -> usize {
        self.lent.load(Relaxed)
    }
}

impl Allowance {
    pub fn limit(&self) -> usize {
        self.limit
    }

    pub fn granted_bytes(&self) -> usize {
        self.limit.min(OWN_BYTES + self.borrowed)
    }

    /// Whether it may hold `bytes` in all. After a refusal, a later call may find room.
    #[inline]
    pub fn admits(&mut self, bytes: usize) -> bool {
        bytes <= self.granted_bytes() || (bytes <= self.limit && self.borrow_for(bytes))
    }

    fn borrow_for(&mut self, bytes: usize) -> bool {
        let more = (bytes - self.granted_bytes()).next_multiple_of(OWN_BYTES);
        let lend = |lent: usize| lent.checked_add(more).filter(|sum| *sum <= self.pool.capacity);
        let is_lent = self.pool.lent.fetch_update(Relaxed, Relaxed, lend).is_ok();
        self.borrowed += if is_lent { more } else { 0 };
        is_lent
    }
}

impl Drop for Allowance {
    fn drop(&mut self) {
        if self.borrowed > 0 {
            self.pool.lent.fetch_sub(self.borrowed, Relaxed);
        }
    }
}
