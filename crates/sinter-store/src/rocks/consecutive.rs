//! Short ranges of a primary key that ends in an integer, whose possible keys can be listed.
//!
//! Ids are mostly dense, so the point cache can serve such a range. An iterator must first seek on
//! every level, and then step over each old version of a busy row.

use std::ops::RangeInclusive;

use sinter_catalog::Table;
use sinter_types::{Collation, DataType, Value, key};

use crate::KeyRange;
use crate::format::keys::{self, PartFormat};

/// A longer range would push too much else out of the cache.
const MAX_KEYS: i128 = 512;

pub struct ConsecutiveKeys<'a> {
    range: &'a KeyRange,
    ids: RangeInclusive<i128>,
    reverse: bool,
    /// The parts before the integer, and then the present integer.
    key: Vec<u8>,
    prefix_bytes: usize,
}

impl<'a> ConsecutiveKeys<'a> {
    pub fn of(table: &Table, range: &'a KeyRange, reverse: bool) -> Option<Self> {
        let mut parts = PartFormat::all(table, table.primary_key());
        let (mut last, mut low) = (parts.next()?, keys::without_index_id(&range.start));
        for next in parts {
            key::skip(&mut low, last.part.descending).ok()?;
            last = next;
        }
        if last.part.descending || !last.column.data_type.is_integer() {
            return None;
        }
        let prefix = range.start.strip_suffix(low)?;
        let integer = |mut part| key::decode(&mut part, &DataType::BIGINT, false).ok()?.as_int();
        let ids = integer(low)?..=integer(range.end.strip_prefix(prefix)?)?;
        (ids.end() - ids.start() < MAX_KEYS).then(|| {
            let mut key = Vec::with_capacity(keys::USUAL_BYTES);
            key.extend_from_slice(prefix);
            Self { range, ids, reverse, key, prefix_bytes: prefix.len() }
        })
    }

    pub fn next(&mut self) -> Option<&[u8]> {
        loop {
            let id = if self.reverse { self.ids.next_back() } else { self.ids.next() }?;
            self.key.truncate(self.prefix_bytes);
            key::encode(&Value::Int(id), Collation::Binary, false, &mut self.key);
            // A bound may be exclusive.
            if self.range.start[..] <= self.key[..] && self.key[..] < self.range.end[..] {
                return Some(&self.key);
            }
        }
    }

    /// What is left of the range, with the key that was given last.
    pub fn rest(&self) -> KeyRange {
        match self.reverse {
            false => KeyRange::spanning(self.key[..].into(), self.range.end.clone()),
            true => KeyRange::spanning(self.range.start.clone(), keys::successor(&self.key)),
        }
    }
}
