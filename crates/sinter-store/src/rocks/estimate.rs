//! Guessing how much some ranges hold.

use std::ptr;

use librocksdb_sys as ffi;
use rocksdb::{AsColumnFamilyRef, AsRawPtr, DB, properties};

use super::instance::data_family;
use super::reclaim::file_bytes;
use super::view::View;
use crate::KeyRange;

/// More ranges than this are taken to be like the first.
const SAMPLED_RANGES: usize = 16;
/// A range with more entries is judged by its share of the files and memtables.
const COUNTED_ENTRIES: u64 = 100;
const USUAL_COMPRESSION: u64 = 2;

pub fn estimate_entries(db: &DB, view: &View, ranges: &[KeyRange]) -> u64 {
    let sample = &ranges[..ranges.len().min(SAMPLED_RANGES)];
    let sampled: u64 = sample.iter().map(|range| estimate_range(db, view, range)).sum();
    sampled.saturating_mul(ranges.len() as u64).checked_div(sample.len() as u64).unwrap_or(0)
}

pub fn estimate_bytes(db: &DB, range: &KeyRange) -> Option<u64> {
    Some(file_bytes(db, range) + memtable_bytes(db, range)?)
}

fn estimate_range(db: &DB, view: &View, range: &KeyRange) -> u64 {
    if range.is_point {
        return 1;
    }
    let mut entries = view.iterate(db, range, false);
    let (mut count, mut bytes) = (0, 0);
    while let Some((key, value)) = entries.item() {
        count += 1;
        bytes += (key.len() + value.len()) as u64;
        if count == COUNTED_ENTRIES {
            let in_files = file_bytes(db, range).saturating_mul(USUAL_COMPRESSION * count) / bytes;
            return count.max(in_files + memtable_entries(db, range).unwrap_or(0));
        }
        entries.next();
    }
    count
}

/// RocksDB gives the range's size as its entries times the mean size of all, which this undoes.
fn memtable_entries(db: &DB, range: &KeyRange) -> Option<u64> {
    let property = |name| db.property_int_value(name).ok().flatten();
    let all_entries = property(properties::NUM_ENTRIES_ACTIVE_MEM_TABLE)?
        + property(properties::NUM_ENTRIES_IMM_MEM_TABLES)?;
    let all_bytes = property(properties::CUR_SIZE_ALL_MEM_TABLES)?;
    memtable_bytes(db, range)?.saturating_mul(all_entries).checked_div(all_bytes)
}

#[expect(unsafe_code, reason = "the rocksdb crate can measure only files")]
fn memtable_bytes(db: &DB, range: &KeyRange) -> Option<u64> {
    let family = data_family(db).ok()?;
    let (mut bytes, mut error) = (0, ptr::null_mut());
    // SAFETY: the handles and both keys are borrowed for the whole call, which keeps none of them.
    // Each array has the one element that is announced, and an error is ours to free.
    unsafe {
        ffi::rocksdb_approximate_sizes_cf_with_flags(
            db.as_raw_ptr(),
            family.inner(),
            1,
            &range.start.as_ptr().cast(),
            &range.start.len(),
            &range.end.as_ptr().cast(),
            &range.end.len(),
            ffi::rocksdb_size_approximation_flags_include_memtable as u8,
            &mut bytes,
            &mut error,
        );
        ffi::rocksdb_free(error.cast());
    }
    Some(bytes)
}
