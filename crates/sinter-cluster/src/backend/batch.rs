//! A partition's one write.

use std::ops::Range;

use sinter_types::errors::internal;
use sinter_types::{Error, Result};

use super::{Key, Marks, Partition, Status, Version};
use crate::Timestamp;

/// Happens whole and durably, or not at all:
///
/// 1. The admission and the checks must hold.
/// 2. The partition's marks rise to `raise`. A decision then ticks its clock by one.
/// 3. The writes are made in order, under the next version and stamped with the clock.
#[derive(Clone, Debug)]
pub struct Batch {
    pub partition: Partition,
    pub admission: Option<Admission>,
    pub checks: Vec<Check>,
    pub raise: Marks,
    pub writes: Vec<Write>,
    /// A log record. It is put at [`log_key`](crate::format::keys::log_key) of the ticked clock.
    pub decision: Option<Vec<u8>>,
}

impl Batch {
    /// Every backend takes this many checks, and as many writes.
    pub const MAX_KEYS: usize = 1000;
    /// A batch passes this size only for the sake of a single value.
    pub const USUAL_BYTES: usize = 1 << 20;

    pub fn new(partition: Partition) -> Self {
        let (admission, checks, raise, writes, decision) = Default::default();
        Self { partition, admission, checks, raise, writes, decision }
    }

    /// The keys and values that it stores. A log record has no key yet, so that is empty.
    pub fn puts(&self) -> impl Iterator<Item = (&[u8], &[u8])> {
        let puts = self.writes.iter().filter_map(|write| match write {
            Write::Put(key, value) => Some((&key[..], &value[..])),
            Write::Delete(_) => None,
        });
        puts.chain(self.decision.iter().map(|record| (&[][..], &record[..])))
    }

    pub fn put_bytes(&self) -> usize {
        self.puts().map(|(key, value)| key.len() + value.len()).sum()
    }
}

impl Status {
    /// Takes the first two steps of a batch, given the first of its checks that fails.
    pub(super) fn judge(&mut self, batch: &Batch, failing: Option<usize>) -> Verdict {
        match (batch.admission, failing) {
            (Some(admission), _) if admission.schema_version < self.marks.fence => Verdict::Fenced,
            (Some(admission), _) if admission.begun < self.marks.horizon => Verdict::Expired,
            (_, Some(position)) => Verdict::Conflict(position),
            (_, None) => {
                self.marks.raise(batch.raise);
                if batch.decision.is_some() {
                    self.marks.clock = self.marks.clock.next();
                }
                self.version.0 += 1;
                Verdict::Committed { version: self.version, stamp: self.marks.clock }
            }
        }
    }
}

/// Holds unless `begun` is below the partition's horizon, or `schema_version` below its fence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Admission {
    pub begun: Timestamp,
    pub schema_version: u64,
}

impl Admission {
    /// Passes every fence, and is exact in a backend that counts in doubles.
    pub const ANY_SCHEMA: u64 = 1 << 52;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Check {
    /// The key has this version, or is absent.
    Unchanged(Key, Option<Version>),
    /// No key in the range has a later version.
    NoneNewer(Range<Key>, Version),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Write {
    Put(Key, Vec<u8>),
    Delete(Key),
}

/// Only `Committed` and `Unknown` can have changed anything.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    Committed {
        version: Version,
        stamp: Timestamp,
    },
    /// The check at this position was the first to fail.
    Conflict(usize),
    /// The admission's catalog version is too old. This is tested first.
    Fenced,
    /// The admission is below the horizon. This is tested before the checks.
    Expired,
    /// It did not happen and never will, as when the partition has moved.
    Failed(Error),
    /// It may have happened, or may at any later time. It is never sent again.
    Unknown(Error),
}

impl Verdict {
    /// False if the partition refused the batch. After an error it may land at any time.
    pub fn has_landed(self) -> Result<bool> {
        match self {
            Self::Committed { .. } => Ok(true),
            Self::Conflict(_) | Self::Fenced | Self::Expired => Ok(false),
            Self::Failed(error) | Self::Unknown(error) => Err(error),
        }
    }
}

/// The version of a batch that has no admission, or `None` if a check failed. After an error it may
/// land at any time.
pub(crate) fn landed(verdict: Option<Verdict>) -> Result<Option<Version>> {
    match verdict {
        Some(Verdict::Committed { version, .. }) => Ok(Some(version)),
        Some(Verdict::Conflict(_)) => Ok(None),
        Some(Verdict::Failed(error) | Verdict::Unknown(error)) => Err(error),
        _ => Err(internal("a batch was refused for an admission that it does not have")),
    }
}
