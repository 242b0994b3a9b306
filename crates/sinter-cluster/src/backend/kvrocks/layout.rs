//! What is stored, and where.
//!
//! | Key | Value |
//! |---|---|
//! | `sinter:{tag}:name` | A hash: the server's `label`, and the tag of each of its partitions |
//! | `sinter:{tag}:name:partition` | A hash: the partition |
//! | `sinter:{tag}` | The key of the one partition that has claimed this slot |
//!
//! A tag is a number that stands for its slot. Every 16th slot is kept for the first kind of key,
//! and never holds a partition. A server's *home* is the first of those tags that it owns.
//!
//! | Field of a partition | Value |
//! |---|---|
//! | `d`, key | Version, stamp, value. Or empty, which means absent. |
//! | `heading` | Version, clock, horizon, fence, [`Keeper`] |
//!
//! Numbers take eight bytes, the highest first.

use std::ops::Range;

use sinter_store::errors::damaged;
use sinter_types::Result;

use crate::Timestamp;
use crate::backend::keys::{CHUNKS, LOG, OUTCOME, PAST, starting_with};
use crate::backend::{Key, Marks, Partition, Status, Stored, Version};

pub const SLOTS: u16 = 16384;
pub const HEADING: &str = "heading";
pub const LABEL: &str = "label";
const DATA: u8 = b'd';

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tag(pub u32);

impl Tag {
    /// One for each slot: the lowest that hashes to it.
    pub fn all() -> impl Iterator<Item = Self> {
        let mut is_seen = vec![false; SLOTS.into()];
        let is_first =
            move |tag: &Self| !std::mem::replace(&mut is_seen[tag.slot() as usize], true);
        (0..).map(Self).filter(is_first).take(SLOTS.into())
    }

    /// The CRC-16 of its digits, as in Redis Cluster.
    pub fn slot(self) -> u16 {
        let shift = |crc: u16, _| if crc >> 15 == 0 { crc << 1 } else { (crc << 1) ^ 0x1021 };
        let absorb = |crc: u16, byte: u8| (0..8).fold(crc ^ (u16::from(byte) << 8), shift);
        self.0.to_string().bytes().fold(0, absorb) % SLOTS
    }

    pub fn is_for_homes(self) -> bool {
        is_for_homes(self.slot())
    }

    pub fn claim_key(self) -> String {
        format!("sinter:{{{}}}", self.0)
    }

    pub fn home_key(self, name: &str) -> String {
        format!("sinter:{{{}}}:{name}", self.0)
    }

    pub fn partition_key(self, name: &str, partition: Partition) -> String {
        format!("sinter:{{{}}}:{name}:{partition}", self.0)
    }
}

pub fn is_for_homes(slot: u16) -> bool {
    slot.is_multiple_of(16)
}

/// The one server that may serve a partition, wherever else a copy of it lies.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Keeper {
    /// A primary and its replicas have the same.
    pub home: Tag,
    /// The primary's Kvrocks node id.
    pub node: String,
}

impl Keeper {
    pub fn to_bytes(&self) -> Vec<u8> {
        [&number(self.home.0.into()), self.node.as_bytes()].concat()
    }
}

#[derive(Clone)]
pub struct Heading {
    pub status: Status,
    pub keeper: Keeper,
}

impl Heading {
    pub fn read(mut bytes: &[u8]) -> Result<Self> {
        let mut next = || take_number(&mut bytes);
        let version = Version(next()?);
        let marks =
            Marks { clock: Timestamp(next()?), horizon: Timestamp(next()?), fence: next()? };
        let home = Tag(next()?.try_into().map_err(|_| damaged("partition"))?);
        let node = String::from_utf8(bytes.to_vec()).map_err(|_| damaged("partition"))?;
        Ok(Self { status: Status { marks, version }, keeper: Keeper { home, node } })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let Status { marks, version } = self.status;
        [&number(version.0)[..], &marks_bytes(marks), &self.keeper.to_bytes()].concat()
    }
}

pub fn number(number: u64) -> [u8; 8] {
    number.to_be_bytes()
}

pub fn marks_bytes(marks: Marks) -> Vec<u8> {
    [marks.clock.0, marks.horizon.0, marks.fence].map(number).concat()
}

fn take_number(bytes: &mut &[u8]) -> Result<u64> {
    let (number, rest) = bytes.split_first_chunk().ok_or_else(|| damaged("partition"))?;
    *bytes = rest;
    Ok(u64::from_be_bytes(*number))
}

pub fn field(key: &[u8]) -> Vec<u8> {
    [&[DATA], key].concat()
}

pub fn key_of(mut field: Vec<u8>) -> Key {
    field.drain(..field.len().min(1));
    field
}

/// The start and the end, as `HRANGEBYLEX` takes them.
pub fn bounds(keys: &Range<Key>) -> [Vec<u8>; 2] {
    [[&[b'[', DATA], &keys.start[..]].concat(), [&[b'(', DATA], &keys.end[..]].concat()]
}

pub fn read_stored(mut value: Vec<u8>) -> Result<Option<Stored>> {
    if value.is_empty() {
        return Ok(None);
    }
    let mut rest = &value[..];
    let (version, stamp) = (Version(take_number(&mut rest)?), Timestamp(take_number(&mut rest)?));
    value.drain(..value.len() - rest.len());
    Ok(Some(Stored { version, stamp, value }))
}

/// A scan steps over deleted fields until it meets a live one, however far past its bound that is.
/// So empty fields, the *guards*, stay for good at both ends of the ranges where many are deleted.
pub fn guards() -> impl Iterator<Item = Vec<u8>> {
    let ranges = [CHUNKS, LOG, OUTCOME, PAST].map(starting_with).into_iter();
    ranges.flat_map(|keys| [keys.start, keys.end]).chain([Key::new()]).map(|key| field(&key))
}
