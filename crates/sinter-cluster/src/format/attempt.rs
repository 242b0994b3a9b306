//! The id of one attempt to commit.

use serde::{Deserialize, Serialize};
use sinter_store::errors::damaged;
use sinter_types::Result;

use crate::Timestamp;
use crate::backend::Partition;

/// Names one lease of one node, and is never reused. The first is 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct NodeId(pub u32);

/// Ids sort by age, and so do their bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AttemptId {
    /// A tick of the node's clock. The attempt commits later than this, if at all.
    pub begun: Timestamp,
    pub node: NodeId,
    /// Where its outcome is recorded.
    pub home: Partition,
}

impl AttemptId {
    pub const BYTES: usize = 14;

    /// Stands for the writer of the hints that a row was given by an index build.
    pub const BACKFILL: Self = Self { begun: Timestamp(0), node: NodeId(0), home: Partition(0) };

    /// Stands for the writer of the hints of rows that a build copied at that time.
    pub fn of_build(begun: Timestamp) -> Self {
        Self { begun, ..Self::BACKFILL }
    }

    /// A build has no outcome. It writes a hint only after the row that remembers it.
    pub fn is_build(self) -> bool {
        self.node == Self::BACKFILL.node
    }

    pub fn write(self, out: &mut Vec<u8>) {
        out.extend(self.begun.0.to_be_bytes());
        out.extend(self.node.0.to_be_bytes());
        out.extend(self.home.0.to_be_bytes());
    }

    pub fn read(input: &mut &[u8]) -> Result<Self> {
        Ok(Self {
            begun: Timestamp(u64::from_be_bytes(take(input)?)),
            node: NodeId(u32::from_be_bytes(take(input)?)),
            home: Partition(u16::from_be_bytes(take(input)?)),
        })
    }
}

fn take<const N: usize>(input: &mut &[u8]) -> Result<[u8; N]> {
    let (bytes, rest) = input.split_first_chunk().ok_or_else(|| damaged("attempt id"))?;
    *input = rest;
    Ok(*bytes)
}
