//! Records in memory, and the order of one or several buffers of them.

use std::hint::black_box;
use std::ops::Range;

/// In order, each record is a cache miss. Touched together, this many wait for memory only once.
const READ_AHEAD_RECORDS: usize = 32;
const READ_AHEAD_BYTES: usize = 256;
const CACHE_LINE_BYTES: usize = 64;
/// How many keys of a buffer are looked at to cut the order evenly.
const SAMPLED_KEYS: usize = 64;

#[derive(Default)]
pub struct Buffer {
    bytes: Vec<u8>,
    slots: Vec<Slot>,
}

struct Slot {
    /// The key's first bytes, which settle most comparisons without a visit to the buffer.
    head: u128,
    start: usize,
    key_length: u32,
    value_length: u32,
}

impl Slot {
    fn key<'a>(&self, bytes: &'a [u8]) -> &'a [u8] {
        &bytes[self.start..][..self.key_length as usize]
    }

    fn value<'a>(&self, bytes: &'a [u8]) -> &'a [u8] {
        &bytes[self.start + self.key_length as usize..][..self.value_length as usize]
    }
}

impl Buffer {
    pub fn push(&mut self, key: &[u8], value: &[u8]) -> Result<(), std::num::TryFromIntError> {
        let mut head = [0; size_of::<u128>()];
        let shared = key.len().min(head.len());
        head[..shared].copy_from_slice(&key[..shared]);
        self.slots.push(Slot {
            head: u128::from_be_bytes(head),
            start: self.bytes.len(),
            key_length: key.len().try_into()?,
            value_length: value.len().try_into()?,
        });
        self.bytes.extend_from_slice(key);
        self.bytes.extend_from_slice(value);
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
        let length = slot.key_length as usize + slot.value_length as usize;
        let start = &self.bytes[slot.start..][..length.min(READ_AHEAD_BYTES)];
        start.iter().step_by(CACHE_LINE_BYTES).chain(start.last()).fold(0, |sum, byte| sum ^ byte)
    }

    pub fn sort(&mut self) {
        let bytes = &self.bytes;
        // Place in the buffer is order of arrival. Only an empty record shares its place with the next.
        let rest = |slot: &Slot| (slot.key(bytes), slot.start, slot.value_length);
        self.slots.sort_unstable_by(|left, right| {
            left.head.cmp(&right.head).then_with(|| rest(left).cmp(&rest(right)))
        });
    }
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
                slot.head.cmp(&other.head).then_with(by_key).is_lt()
            });
            lowest = if is_lowest { Some((number, buffer, slot)) } else { lowest };
        }
        let (buffer, places) = self.0.get_mut(lowest?.0)?;
        buffer.record(places.next()?)
    }
}
