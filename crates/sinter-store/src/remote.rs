//! The part of the contract for a store whose rows are on other servers.

use std::fmt;

use sinter_catalog::{Index, Table};

use crate::KeyRange;

/// Each scan of such a store costs round trips, and no index answers without the rows.
pub trait Remote {
    /// For a read of the ranges. It may also give the index's first `pinned` parts one value each,
    /// which is not known yet.
    fn spread(&self, table: &Table, index: &Index, ranges: &[KeyRange], pinned: usize) -> Spread;

    /// All since the start.
    fn traffic(&self) -> Traffic;

    /// What the calling thread has waited for.
    fn traffic_of_thread(&self) -> Traffic;
}

/// How many of an index's partitions a read touches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spread {
    pub touched: usize,
    pub partitions: usize,
}

impl fmt::Display for Spread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {}", self.touched, self.partitions)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traffic {
    /// Requests that are sent side by side count as one.
    pub round_trips: u64,
    /// Those that wait for a sync.
    pub durable_round_trips: u64,
    /// One for each batch, for each partition of a scan, and for each partition that keys are got from.
    pub requests: u64,
    /// Those of threads that run no statements, which the other counts leave out.
    pub background_requests: u64,
}
