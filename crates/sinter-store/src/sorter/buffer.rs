//! Records in memory, and their order.

use std::cmp::Ordering;
use std::hint::black_box;

use sinter_types::Result;

use super::Pause;

/// In order, each record is a cache miss. Touched together, this many wait for memory only once.
const READ_AHEAD_RECORDS: usize = 32;
const READ_AHEAD_BYTES: usize = 256;
/// Sorting these takes about three milliseconds.
const RECORDS_BETWEEN_PAUSES: usize = 40_000;
const CACHE_LINE_BYTES: usize = 64;
const HEAD_BYTES: usize = size_of::<u128>();

#[derive(Default)]
pub struct Buffer {
    bytes: Vec<u8>,
    slots: Vec<Slot>,
}

/// A key that fits in the head is kept nowhere else.
struct Slot {
    /// The key's first bytes, which settle most comparisons without a visit to the buffer.
    head: [u8; HEAD_BYTES],
    start: usize,
    key_length: u32,
    value_length: u32,
}

impl Slot {
    fn rank(&self) -> u128 {
        u128::from_be_bytes(self.head)
    }

    fn key<'a>(&'a self, bytes: &'a [u8]) -> &'a [u8] {
        let length = self.key_length as usize;
        self.head.get(..length).unwrap_or_else(|| &bytes[self.start..][..length])
    }

    fn value<'a>(&self, bytes: &'a [u8]) -> &'a [u8] {
        &self.buffered(bytes)[self.buffered_key_length()..]
    }

    fn buffered<'a>(&self, bytes: &'a [u8]) -> &'a [u8] {
        &bytes[self.start..][..self.buffered_key_length() + self.value_length as usize]
    }

    fn buffered_key_length(&self) -> usize {
        Some(self.key_length as usize).filter(|&length| length > HEAD_BYTES).unwrap_or(0)
    }
}

impl Buffer {
    pub fn push(&mut self, key: &[u8], value: &[u8]) -> Result<(), std::num::TryFromIntError> {
        let slot = Slot {
            head: head_of(key),
            start: self.bytes.len(),
            key_length: key.len().try_into()?,
            value_length: value.len().try_into()?,
        };
        self.bytes.extend_from_slice(&key[..slot.buffered_key_length()]);
        self.bytes.extend_from_slice(value);
        self.slots.push(slot);
        Ok(())
    }

    pub fn len(&self) -> usize {
        self.slots.len()
    }

    pub fn memory_bytes(&self) -> usize {
        self.bytes.len() + size_of_val(self.slots.as_slice())
    }

    pub fn clear(&mut self) {
        self.bytes.clear();
        self.slots.clear();
    }

    /// The key and value at a place in the order. It is quickest when the places ascend.
    pub fn record(&self, place: usize) -> Option<(&[u8], &[u8])> {
        let (slot, later) = self.slots.get(place..)?.split_first()?;
        if place.is_multiple_of(READ_AHEAD_RECORDS) {
            black_box(
                later.iter().take(READ_AHEAD_RECORDS).fold(0, |sum, it| sum ^ self.touch(it)),
            );
        }
        Some((slot.key(&self.bytes), slot.value(&self.bytes)))
    }

    /// Reads from each cache line at the start of a record.
    fn touch(&self, slot: &Slot) -> u8 {
        let buffered = slot.buffered(&self.bytes);
        let start = &buffered[..buffered.len().min(READ_AHEAD_BYTES)];
        start.iter().step_by(CACHE_LINE_BYTES).chain(start.last()).fold(0, |sum, byte| sum ^ byte)
    }

    pub fn sort(&mut self, pause: Pause) -> Result<()> {
        sort(&mut self.slots, &self.bytes, pause)
    }
}

fn sort(slots: &mut [Slot], bytes: &[u8], pause: Pause) -> Result<()> {
    let compare = |left: &Slot, right: &Slot| {
        left.rank().cmp(&right.rank()).then_with(|| break_tie(left, right, bytes))
    };
    match pause {
        Some(rest) if slots.len() > RECORDS_BETWEEN_PAUSES => {
            let (lower, _, upper) = slots.select_nth_unstable_by(slots.len() / 2, compare);
            rest()?;
            sort(lower, bytes, pause)?;
            sort(upper, bytes, pause)
        }
        _ => {
            slots.sort_unstable_by(compare);
            pause.map_or(Ok(()), |rest| rest())
        }
    }
}

/// The key's first bytes, padded with zeros.
pub fn head_of(key: &[u8]) -> [u8; HEAD_BYTES] {
    key.first_chunk().copied().unwrap_or_else(|| {
        let mut head = [0; HEAD_BYTES];
        head[..key.len()].copy_from_slice(key);
        head
    })
}

/// Place in the buffer is order of arrival. A record shares it with the next only if it has no value.
#[inline(never)]
fn break_tie(left: &Slot, right: &Slot, bytes: &[u8]) -> Ordering {
    let (left_rest, right_rest) =
        ((left.start, left.value_length), (right.start, right.value_length));
    left.key(bytes).cmp(right.key(bytes)).then(left_rest.cmp(&right_rest))
}
