//! Records in memory, and the order of one or several buffers of them.

use std::cmp::Ordering;
use std::hint::black_box;
use std::ops::Range;

/// In order, each record is a cache miss. Touched together, this many wait for memory only once.
const READ_AHEAD_RECORDS: usize = 32;
const READ_AHEAD_BYTES: usize = 256;
const CACHE_LINE_BYTES: usize = 64;
const HEAD_BYTES: usize = size_of::<u128>();
/// How many keys of a buffer are looked at to cut the order evenly.
const SAMPLED_KEYS: usize = 64;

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
        let mut head = [0; HEAD_BYTES];
        let shared = key.len().min(HEAD_BYTES);
        head[..shared].copy_from_slice(&key[..shared]);
        let slot = Slot {
            head,
            start: self.bytes.len(),
            key_length: key.len().try_into()?,
            value_length: value.len().try_into()?,
        };
        self.bytes.extend_from_slice(&key[..slot.buffered_key_length()]);
        self.bytes.extend_from_slice(value);
        self.slots.push(slot);
        Ok(())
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

    pub fn sort(&mut self) {
        let bytes = &self.bytes;
        self.slots.sort_unstable_by(|left, right| {
            left.rank().cmp(&right.rank()).then_with(|| break_tie(left, right, bytes))
        });
    }
}

/// Place in the buffer is order of arrival. A record shares it with the next only if it has no value.
#[inline(never)]
fn break_tie(left: &Slot, right: &Slot, bytes: &[u8]) -> Ordering {
    let (left_rest, right_rest) =
        ((left.start, left.value_length), (right.start, right.value_length));
    left.key(bytes).cmp(right.key(bytes)).then(left_rest.cmp(&right_rest))
}

/// The records that some sorted buffers have in one stretch of keys, in order.
pub struct Stretch<'a>(Vec<(&'a Buffer, Range<usize>)>);

impl<'a> Stretch<'a> {
    /// Cuts all the records into `count` stretches of about one length.
    pub fn all(buffers: &'a [Buffer], count: usize) -> Vec<Self> {
        let step = buffers.iter().map(|it| it.slots.len()).sum::<usize>() / SAMPLED_KEYS + 1;
        let sampled = |it: &'a Buffer| it.slots.iter().step_by(step).map(|at| at.key(&it.bytes));
        let mut sample: Vec<_> = buffers.iter().flat_map(sampled).collect();
        sample.sort_unstable();
        let edge = |buffer: &Buffer, number: usize| match sample.get(number * sample.len() / count)
        {
            Some(&key) => buffer.slots.partition_point(|slot| slot.key(&buffer.bytes) < key),
            None => buffer.slots.len(),
        };
        let stretch = |number| {
            Self(buffers.iter().map(|it| (it, edge(it, number)..edge(it, number + 1))).collect())
        };
        (0..count).map(stretch).collect()
    }
}

impl<'a> Iterator for Stretch<'a> {
    type Item = (&'a [u8], &'a [u8]);

    fn next(&mut self) -> Option<Self::Item> {
        let mut lowest: Option<(usize, &Buffer, &Slot)> = None;
        for (number, (buffer, places)) in self.0.iter().enumerate() {
            let Some(slot) = buffer.slots.get(places.clone()).and_then(<[_]>::first) else {
                continue;
            };
            let is_lowest = lowest.is_none_or(|(_, its, other)| {
                let by_key = || slot.key(&buffer.bytes).cmp(other.key(&its.bytes));
                slot.rank().cmp(&other.rank()).then_with(by_key).is_lt()
            });
            lowest = if is_lowest { Some((number, buffer, slot)) } else { lowest };
        }
        let (buffer, places) = self.0.get_mut(lowest?.0)?;
        buffer.record(places.next()?)
    }
}
