//! Which stripe owns an id. This is part of the stored format.

use std::ops::Range;

use sinter_store::CounterId;

use crate::Layout;
use crate::backend::Partition;

/// Blocks grow with their ids, eight to each doubling, so that even a short series has many.
const BITS_PER_DOUBLING: u32 = 3;
const MIN_BITS: u32 = 3;
const MAX_BITS: u32 = 16;
/// 2^64 over the golden ratio. Its multiples spread evenly, however servers share the partitions.
const SPREAD: u64 = 0x9E37_79B9_7F4A_7C15;

pub struct Block {
    pub ids: Range<u64>,
    pub stripe: Partition,
}

/// The blocks from `id` on, of which the first is cut to start there.
pub fn from(id: u64, counter: CounterId, layout: Layout) -> impl Iterator<Item = Block> {
    let block = move |start: u64| {
        let bits = start.max(1).ilog2().saturating_sub(BITS_PER_DOUBLING).clamp(MIN_BITS, MAX_BITS);
        let number = (u64::from(bits - MIN_BITS) << BITS_PER_DOUBLING) + (start >> bits);
        let fraction = number.wrapping_add(counter.0.0).wrapping_mul(SPREAD) >> 32;
        let stripe = Partition(((fraction * u64::from(layout.row_partitions)) >> 32) as u16);
        Block { ids: start..(start | ((1 << bits) - 1)).saturating_add(1), stripe }
    };
    std::iter::successors(Some(block(id)), move |last| Some(block(last.ids.end)))
        .take_while(|block| !block.ids.is_empty())
}
