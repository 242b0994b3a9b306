//! What the cluster asks of the servers that keep its partitions.
//!
//! A partition is an ordered map of byte strings, with three [`Marks`] that only rise. Its one write
//! is the [`Batch`]. Each call of a [`Backend`] is one *round*: its parts run side by side, in any
//! order. Keys and values have any length, and a value may be empty.

mod batch;
pub(crate) mod keys;
mod kvrocks;
mod memory;
mod mysql;
mod queue;
mod server;
mod server_url;

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use sinter_types::Result;

pub(crate) use self::batch::landed;
pub use self::batch::{Admission, Batch, Check, Verdict, Write};
pub use self::kvrocks::Kvrocks;
pub use self::memory::Memory;
pub use self::mysql::MySql;
pub use self::server::{Connector, Server, Survey};
pub use self::server_url::{Access, Kind, ServerUrl};
use crate::Timestamp;

/// A read fails whole if any of its partitions cannot be read. A missing one is never empty.
pub trait Backend: Send + Sync {
    /// One result for each address. The marks are the highest among the partitions, read with the
    /// keys or after them.
    fn get(&self, addresses: &[Address]) -> Result<(Vec<Option<Stored>>, Marks)>;

    /// One page for each scan, with marks as for `get`. Within a partition a page is of one moment.
    fn scan(&self, scans: &[Scan<'_>]) -> Result<(Vec<Page>, Marks)>;

    /// As `scan`, but a replica may answer for partitions whose fence has reached `fence` there.
    fn scan_replica(&self, scans: &[Scan<'_>], _fence: u64) -> Result<(Vec<Page>, Marks)> {
        self.scan(scans)
    }

    /// One verdict for each batch. Batches for one partition are checked in order, and fail alone.
    fn write(&self, batches: &[Batch]) -> (Vec<Verdict>, Marks);

    fn status(&self, partitions: &[Partition]) -> Result<Vec<Status>>;

    /// Neither atomic nor quick. It is for keys that nobody reads or writes any more.
    fn delete_range(&self, partitions: &[Partition], keys: &Range<Key>) -> Result<()>;
}

pub type Key = Vec<u8>;

/// The lowest key above `key`.
pub(crate) fn successor(key: &[u8]) -> Key {
    [key, &[0]].concat()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Partition(pub u16);

impl Partition {
    /// Also holds the catalog and the nodes' leases.
    pub const FIRST: Self = Self(0);
}

impl fmt::Display for Partition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address {
    pub partition: Partition,
    pub key: Key,
}

/// Numbers a partition's batches: its epoch in the high 16 bits, then a sequence. It never repeats,
/// and the default is below all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version(pub u64);

impl Version {
    pub const SEQUENCE_BITS: u32 = 48;

    pub fn epoch(self) -> u64 {
        self.0 >> Self::SEQUENCE_BITS
    }

    /// Below every version of the next epoch, and above all of this one.
    pub fn next_epoch(self) -> Result<Self> {
        let first = (self.epoch() + 1).checked_mul(1 << Self::SEQUENCE_BITS);
        first.map(Self).ok_or_else(crate::errors::out_of_epochs)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stored {
    /// Of the batch that wrote it.
    pub version: Version,
    /// The partition's clock just after that batch.
    pub stamp: Timestamp,
    pub value: Vec<u8>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Marks {
    /// Nothing will be decided here at or below it.
    pub clock: Timestamp,
    /// What only older reads would need may be gone, and older attempts are refused.
    pub horizon: Timestamp,
    /// Attempts that follow an older catalog version are refused.
    pub fence: u64,
}

impl Marks {
    pub fn raise(&mut self, other: Self) {
        self.clock = self.clock.max(other.clock);
        self.horizon = self.horizon.max(other.horizon);
        self.fence = self.fence.max(other.fence);
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Status {
    pub marks: Marks,
    /// Of the latest batch.
    pub version: Version,
}

/// A range of several partitions, merged. No key in it may be in two of them.
#[derive(Clone, Debug)]
pub struct Scan<'a> {
    pub partitions: &'a [Partition],
    pub keys: Range<Key>,
    pub reverse: bool,
    /// About how many items are wanted. A page may have more, and has fewer if they are large.
    pub limit: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Item {
    pub address: Address,
    pub stored: Stored,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Page {
    /// All that lie before `rest`, in the scan's order. There may be none.
    pub items: Vec<Item>,
    /// What is left of the range, which is less than before. `None` at its end.
    pub rest: Option<Range<Key>>,
}

impl Page {
    /// A page that has read the scan's range as far as `last`, or to its end.
    pub fn ending_at(items: Vec<Item>, last: Option<&[u8]>, scan: &Scan<'_>) -> Self {
        let rest = last.map(|last| match scan.reverse {
            true => scan.keys.start.clone()..last.to_vec(),
            false => successor(last)..scan.keys.end.clone(),
        });
        Self { items, rest }
    }

    /// Joins the pages that one scan got from different partitions, as far as all of them reach.
    pub fn merge(pages: Vec<Page>, reverse: bool) -> Self {
        let rests = pages.iter().filter_map(|page| page.rest.as_ref());
        let rest = match reverse {
            true => rests.max_by_key(|rest| &rest.end).cloned(),
            false => rests.min_by_key(|rest| &rest.start).cloned(),
        };
        let is_reached = |item: &Item| !rest.iter().any(|rest| rest.contains(&item.address.key));
        let mut items: Vec<_> =
            pages.into_iter().flat_map(|page| page.items).filter(is_reached).collect();
        items.sort_by(|left, right| left.address.key.cmp(&right.address.key));
        if reverse {
            items.reverse();
        }
        Self { items, rest }
    }
}
