//! The keys of a partition.
//!
//! | Key | Value |
//! |---|---|
//! | A row key, as on RocksDB | The row's [`Cell`](super::Cell) |
//! | A *hint*: index id, the entry's parts, the attempt that wrote it | Empty |
//! | `0 'p'`, row key, commit time | A past [`RowVersion`](super::RowVersion), for snapshots |
//! | `0 'o'`, attempt | Its outcome, at its home. The item's stamp is the time of the commit. |
//! | `0 'o'`, attempt, number | A part of its [`Debris`](super::Debris) |
//! | `0 'l'`, commit time, partition | A log [`Record`](super::Record), at its attempt's home |
//! | `0 'k'`, attempt, number | A chunk of its record |
//! | `0 'k'`, attempt | Empty. It shows that the chunks were committed, and when. |
//! | `0 'i'`, table, column | The ceiling of an id counter in this stripe |
//! | `0 'b'`, index id | The milestone of its build, in the first partition |
//! | An entry of an ASYNC index, as on RocksDB | Empty |
//! | `0 'f'`, index id | The mark of an ASYNC index, in the first partition |
//! | `0 'g'`, index id, partition | Empty. It guards the index's entries against late batches. |
//!
//! No index id starts with a zero byte. Numbers in keys have their highest byte first.

use std::ops::Range;

use sinter_catalog::{IndexId, TableId};
use sinter_store::CounterId;
use sinter_store::errors::damaged;
use sinter_types::Result;

use super::AttemptId;
use crate::Timestamp;
pub use crate::backend::keys::{CHUNKS, LOG, OUTCOME, PAST, log_key, starting_with};
use crate::backend::{Address, Key, Partition};

pub const COUNTER: &[u8] = b"\0i";
pub const MILESTONE: &[u8] = b"\0b";
pub const MARK: &[u8] = b"\0f";
const GUARD: &[u8] = b"\0g";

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
    at_home(OUTCOME, attempt, &[])
}

pub fn debris_address(attempt: AttemptId, number: u32) -> Address {
    at_home(OUTCOME, attempt, &number.to_be_bytes())
}

/// The attempt of a key under [`OUTCOME`], and whether the key is that of a part of its debris.
pub fn split_outcome(key: &[u8]) -> Result<(AttemptId, bool)> {
    let mut rest = key.strip_prefix(OUTCOME).ok_or_else(|| damaged("outcome"))?;
    Ok((AttemptId::read(&mut rest)?, !rest.is_empty()))
}

pub fn chunks_address(attempt: AttemptId) -> Address {
    at_home(CHUNKS, attempt, &[])
}

pub fn chunk_address(attempt: AttemptId, number: u32) -> Address {
    at_home(CHUNKS, attempt, &number.to_be_bytes())
}

fn at_home(kind: &[u8], attempt: AttemptId, suffix: &[u8]) -> Address {
    let mut key = kind.to_vec();
    attempt.write(&mut key);
    key.extend(suffix);
    Address { partition: attempt.home, key }
}

pub fn milestone_address(index: IndexId) -> Address {
    Address { partition: Partition::FIRST, key: of_index(MILESTONE, index) }
}

pub fn mark_address(index: IndexId) -> Address {
    Address { partition: Partition::FIRST, key: of_index(MARK, index) }
}

pub fn guards(index: IndexId) -> Range<Key> {
    starting_with(&of_index(GUARD, index))
}

pub fn guard_address(index: IndexId, partition: Partition) -> Address {
    Address { partition, key: [&of_index(GUARD, index)[..], &partition.0.to_be_bytes()].concat() }
}

fn of_index(kind: &[u8], index: IndexId) -> Key {
    let mut key = kind.to_vec();
    sinter_store::format::keys::write_index_id(index, &mut key);
    key
}

pub fn counters_key(table: TableId) -> Key {
    [COUNTER, &table.0.to_be_bytes()].concat()
}

pub fn counter_key((table, column): CounterId) -> Key {
    [&counters_key(table)[..], &column.0.to_be_bytes()].concat()
}

/// The keys of this kind whose attempts began before `time`.
pub fn begun_before(kind: &[u8], time: Timestamp) -> Range<Key> {
    kind.to_vec()..[kind, &time.0.to_be_bytes()].concat()
}

/// All row keys and hints.
pub fn of_indexes() -> Range<Key> {
    vec![1]..vec![u8::MAX]
}
