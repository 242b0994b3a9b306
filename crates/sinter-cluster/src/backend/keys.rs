//! The kinds of keys that a backend must know: the log's, and those that are deleted in bulk.

use std::ops::Range;

use super::{Key, Partition};
use crate::Timestamp;

pub const PAST: &[u8] = b"\0p";
pub const OUTCOME: &[u8] = b"\0o";
pub const LOG: &[u8] = b"\0l";
pub const CHUNKS: &[u8] = b"\0k";

/// Backends make this key themselves, because only they know the time.
pub fn log_key(committed: Timestamp, home: Partition) -> Key {
    [LOG, &committed.0.to_be_bytes(), &home.0.to_be_bytes()].concat()
}

pub fn starting_with(prefix: &[u8]) -> Range<Key> {
    prefix.to_vec()..sinter_store::format::keys::past_prefix(prefix).to_vec()
}
