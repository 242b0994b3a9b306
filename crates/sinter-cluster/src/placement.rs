//! Which partition holds a row or a hint.
//!
//! The CRC-32 of a key's first parts decides, and that choice is part of the stored format. The
//! parts are hashed as they are encoded, so values that a collation holds equal stay together. The
//! index id is left out, so tables with equal shard keys do too.

use std::collections::BTreeSet;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use sinter_catalog::{Index, Sharding, Table};
use sinter_store::errors::damaged;
use sinter_store::format::keys::without_index_id;
use sinter_store::{KeyRange, Spread};
use sinter_types::{Result, key};

use crate::backend::{Address, Key, Partition};

/// Fixed when the cluster is made. The partitions of rows come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Layout {
    /// At least one.
    pub row_partitions: u16,
    /// If there are any, they hold the global indexes.
    pub index_partitions: u16,
}

impl Layout {
    pub const MAX_ROW_PARTITIONS: u16 = 4096;

    /// Those of rows, where attempts are decided.
    pub fn homes(self) -> Vec<Partition> {
        (0..self.row_partitions).map(Partition).collect()
    }

    pub fn partitions(self) -> Vec<Partition> {
        (0..self.row_partitions + self.index_partitions).map(Partition).collect()
    }

    fn of_global_indexes(self) -> Range<u16> {
        match self.index_partitions {
            0 => 0..self.row_partitions,
            count => self.row_partitions..self.row_partitions + count,
        }
    }
}

/// How the keys of one index are spread.
#[derive(Clone, Debug)]
pub struct Placement {
    /// For each hashed part, whether it descends.
    descending: Vec<bool>,
    partitions: Range<u16>,
}

impl Placement {
    /// An index that starts with the table's shard key is *local*: its hints lie beside their rows.
    pub fn of(table: &Table, index: &Index, layout: Layout) -> Self {
        let Sharding { parts, is_local } = table.sharding(index);
        let partitions =
            if is_local { 0..layout.row_partitions } else { layout.of_global_indexes() };
        let descending = index.parts.iter().take(parts).map(|part| part.descending).collect();
        Self { descending, partitions }
    }

    /// `key` is a row key or a hint of the index.
    pub fn address(&self, key: Key) -> Result<Address> {
        let (partition, _) = self.hash(&key).ok_or_else(|| damaged("key"))?;
        Ok(Address { partition, key })
    }

    /// The partitions that may hold keys from `start` up to `end`: one, or all.
    pub fn partitions(&self, start: &[u8], end: &[u8]) -> Vec<Partition> {
        match self.hash(start) {
            Some((partition, hashed)) if end.starts_with(hashed) => vec![partition],
            _ => self.partitions.clone().map(Partition).collect(),
        }
    }

    /// See [`Remote::spread`](sinter_store::Remote::spread).
    pub fn spread(&self, ranges: &[KeyRange], pinned: usize) -> Spread {
        let touched = ranges.iter().flat_map(|range| self.partitions(&range.start, &range.end));
        let touched =
            if pinned >= self.descending.len() { 1 } else { BTreeSet::from_iter(touched).len() };
        Spread { touched, partitions: self.partitions.len() }
    }

    /// Also returns the start of the key that decided. `None` if it lacks a part.
    fn hash<'k>(&self, key: &'k [u8]) -> Option<(Partition, &'k [u8])> {
        let mut hasher = crc32fast::Hasher::new();
        let mut rest = without_index_id(key);
        for &descending in &self.descending {
            let before = rest;
            key::skip(&mut rest, descending).ok()?;
            let part = &before[..before.len() - rest.len()];
            match descending {
                true => part.iter().for_each(|byte| hasher.update(&[!byte])),
                false => hasher.update(part),
            }
        }
        let offset = hasher.finalize().checked_rem(self.partitions.len() as u32)?;
        Some((Partition(self.partitions.start + offset as u16), &key[..key.len() - rest.len()]))
    }
}
