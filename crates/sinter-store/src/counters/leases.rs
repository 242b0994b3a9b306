//! The part of the contract that makes counters durable.

use std::ops::Range;

use sinter_catalog::{ColumnId, TableId};
use sinter_types::Result;

pub type CounterId = (TableId, ColumnId);

/// Each counter starts at 1. A node makes one call at a time for it, apart from `shift`.
pub trait Leases: Send + Sync {
    /// Above all ids that are leased or excluded, as far as the store can be reached.
    fn first_free(&self, counter: CounterId) -> u64;

    /// Durably reserves what `wish` asks for, given the first id that this node can have. That is
    /// `from`, unless other nodes are further on. An empty wish is returned as it is.
    fn lease(
        &self,
        counter: CounterId,
        from: u64,
        wish: &dyn Fn(u64) -> Wish,
    ) -> Result<Range<u64>>;

    /// Keeps the ids below the end of `spare` from other nodes, and from whoever leases after a
    /// crash. It is durable with the next commit at the latest. Returns what it has leased for that.
    fn exclude(&self, counter: CounterId, spare: Range<u64>) -> Result<Range<u64>>;

    /// Gives back the end of the last lease. The range starts at the next id, even if it is empty.
    fn release(&self, counter: CounterId, unused: Range<u64>) -> Result<()>;

    /// Moves the counter durably, while the other nodes have [suspended](super::Counters::suspend)
    /// it. Returns where it stood.
    fn shift(&self, counter: CounterId, shift: Shift) -> Result<u64>;

    /// Its table is gone for good.
    fn forget(&self, _: CounterId) {}

    /// Lets another thread get on with its call.
    fn pause(&self);
}

pub struct Wish {
    pub ids: Range<u64>,
    /// A lease that ends below this is of no use.
    pub needed_end: u64,
}

#[derive(Clone, Copy, Debug)]
pub enum Shift {
    UpTo(u64),
    To(u64),
    /// Unless the counter has moved.
    Back {
        from: u64,
        to: u64,
    },
}

impl Shift {
    pub fn apply(self, next: u64) -> u64 {
        match self {
            Self::UpTo(to) => to.max(next),
            Self::Back { from, .. } if from != next => next,
            Self::To(to) | Self::Back { to, .. } => to.max(1),
        }
    }
}
