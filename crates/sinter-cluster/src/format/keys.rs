//! The keys of a partition.
//!
//! | Key | Value |
//! |---|---|
//! | A row key, as on RocksDB | The row's [`Cell`](super::Cell) |
//! | A *hint*: index id, the entry's parts, the attempt that wrote it | Empty |
//! | `0 'p'`, row key, commit time | A past [`RowVersion`](super::RowVersion), for snapshots |
//! | `0 'o'`, attempt | Its outcome, at its home. The item's stamp is the time of the commit. |
//! | `0 'l'`, commit time, partition | A log record, at its attempt's home |
//!
//! No index id starts with a zero byte. Numbers in keys have their highest byte first.

use std::ops::Range;

use sinter_store::errors::damaged;
use sinter_types::Result;

use super::AttemptId;
use crate::Timestamp;
use crate::backend::{Address, Key, Partition};

pub const PAST: &[u8] = b"\0p";
pub const OUTCOME: &[u8] = b"\0o";
pub const LOG: &[u8] = b"\0l";

/// `entry` is an index id and all of the entry's parts.
pub fn hint_key(entry: &[u8], writer: AttemptId) -> Key {
    let mut key = entry.to_vec();
    writer.write(&mut key);
    key
}

/// The reverse of [`hint_key`].
pub fn split_hint(key: &[u8]) -> Result<(&[u8], AttemptId)> {
    let length = key.len().checked_sub(AttemptId::BYTES).ok_or_else(|| damaged("hint"))?;
    let (entry, mut writer) = key.split_at(length);
    Ok((entry, AttemptId::read(&mut writer)?))
}

pub fn past_key(row_key: &[u8], committed: Timestamp) -> Key {
    [PAST, row_key, &committed.0.to_be_bytes()].concat()
}

pub fn outcome_address(attempt: AttemptId) -> Address {
    let mut key = OUTCOME.to_vec();
    attempt.write(&mut key);
    Address { partition: attempt.home, key }
}

/// Backends make this key themselves, because only they know the time.
pub fn log_key(committed: Timestamp, home: Partition) -> Key {
    [LOG, &committed.0.to_be_bytes(), &home.0.to_be_bytes()].concat()
}

pub fn starting_with(prefix: &[u8]) -> Range<Key> {
    prefix.to_vec()..sinter_store::format::keys::past_prefix(prefix).to_vec()
}
