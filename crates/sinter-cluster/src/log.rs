//! The partitions' logs as one, which cannot be read yet.

use std::ops::RangeInclusive;

use sinter_store::ChangeRecord;
use sinter_types::Result;
use sinter_types::errors::unsupported;

use crate::Node;

pub fn closed_position(_: &Node) -> u64 {
    0
}

pub fn changes_after(_: &Node, _: u64, _: usize) -> Result<Vec<ChangeRecord>> {
    Err(unsupported("the change log of a cluster"))
}

pub fn last_change_within(node: &Node, _: RangeInclusive<u64>) -> Result<Option<ChangeRecord>> {
    changes_after(node, 0, 1).map(|mut records| records.pop())
}
