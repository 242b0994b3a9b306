//! Where change records are kept.
//!
//! They have a column family of their own. Its keys only ascend, so compaction moves its files
//! without rewriting them. A key is the record's number and a part number, both big-endian; a large
//! record is cut into parts so that no block of the store is huge. Those of loads are apart, in `load_log`.

use std::ops::ControlFlow;

use rocksdb::{DB, ReadOptions, WriteBatch};
use sinter_catalog::TableId;
use sinter_types::Result;

use super::instance::{self, Durability, log_family};
use super::load_log::{self, LoggedLoad};
use crate::errors;

const PART_BYTES: usize = 256 << 10;

fn key(number: u64, part: u32) -> [u8; 12] {
    let mut key = [0; 12];
    key[..8].copy_from_slice(&number.to_be_bytes());
    key[8..].copy_from_slice(&part.to_be_bytes());
    key
}

fn number_of(key: &[u8]) -> Result<u64> {
    key.first_chunk()
        .map(|bytes| u64::from_be_bytes(*bytes))
        .ok_or_else(|| errors::damaged("change log key"))
}

/// `header` is the start of the record, and is left holding its whole first part.
pub fn add(
    db: &DB,
    batch: &mut WriteBatch,
    number: u64,
    header: &mut Vec<u8>,
    body: &[u8],
) -> Result<()> {
    let family = log_family(db)?;
    let mut parts = body.chunks(PART_BYTES);
    header.extend_from_slice(parts.next().unwrap_or_default());
    for (part, bytes) in (0..).zip(std::iter::once(header.as_slice()).chain(parts)) {
        batch.put_cf(family, key(number, part), bytes);
    }
    Ok(())
}

/// The number of the last record, or zero.
pub fn last_number(db: &DB) -> Result<u64> {
    let mut iterator = db.raw_iterator_cf(log_family(db)?);
    iterator.seek_to_last();
    iterator.status().map_err(errors::storage)?;
    let loaded = LoggedLoad::latest_from(db, u64::MAX)?.map_or(0, |load| load.last());
    Ok(iterator.key().map_or(Ok(0), number_of)?.max(loaded))
}

/// The start of a record, which is all of it unless it is large. A load's have none.
pub fn first_part(db: &DB, number: u64) -> Result<Option<Vec<u8>>> {
    db.get_cf(log_family(db)?, key(number, 0)).map_err(errors::storage)
}

/// Visits the records after number `after`, up to number `last`, but for loads of other tables.
pub fn read(
    db: &DB,
    table: TableId,
    after: u64,
    last: u64,
    mut visit: impl FnMut(u64, &[u8]) -> Result<()>,
) -> Result<()> {
    let visit = |number, record: &[u8]| visit(number, record).map(ControlFlow::Continue);
    read_while(db, Some(table), after, last, visit)
}

pub fn read_while(
    db: &DB,
    table: Option<TableId>,
    after: u64,
    last: u64,
    mut visit: impl FnMut(u64, &[u8]) -> Result<ControlFlow<()>>,
) -> Result<()> {
    if after >= last {
        return Ok(());
    }
    let mut options = ReadOptions::default();
    options.fill_cache(false);
    let mut iterator = db.raw_iterator_cf_opt(log_family(db)?, options);
    iterator.seek(key(after + 1, 0));
    let (mut number, mut record) = (after, Vec::new());
    while number < last {
        number += 1;
        record.clear();
        while let Some((key, part)) = iterator.item()
            && number_of(key)? == number
        {
            record.extend_from_slice(part);
            iterator.next();
        }
        iterator.status().map_err(errors::storage)?;
        if record.is_empty() {
            let load = LoggedLoad::latest_from(db, number)?.filter(|load| load.last() >= number);
            let load = load.ok_or_else(errors::log_trimmed)?;
            if table.is_some_and(|table| table != load.id.table) {
                number = load.last();
                continue;
            }
            load.read_record(db, number, &mut record)?;
        }
        if visit(number, &record)?.is_break() {
            break;
        }
    }
    Ok(())
}

/// Deletes the records before this one. Whole files go at once, and the rest with compaction.
pub fn delete_before(db: &DB, number: u64) -> Result<()> {
    load_log::delete_before(db, number)?;
    let (family, mut batch) = (log_family(db)?, WriteBatch::new());
    let mut records = db.raw_iterator_cf(family);
    records.seek_to_first();
    if records.key().is_none_or(|first| first >= &key(number, 0)[..]) {
        return records.status().map_err(errors::storage);
    }
    drop(records);
    batch.delete_range_cf(family, key(0, 0), key(number, 0));
    instance::write(db, batch, Durability::Synced)?;
    let last = key(number.saturating_sub(1), u32::MAX);
    db.delete_file_in_range_cf(family, key(0, 0), last).map_err(errors::storage)
}
