//! Guessing how many entries some ranges hold.

use rocksdb::DB;

use super::reclaim::file_bytes;
use super::view::View;
use crate::KeyRange;

/// More ranges than this are taken to be like the first.
const SAMPLED_RANGES: usize = 16;
/// A range with more entries is judged by its share of the files.
const COUNTED_ENTRIES: u64 = 100;
/// Memtables cannot be measured so, and counting goes on where the files hold nothing.
const COUNTED_MEMTABLE_ENTRIES: u64 = 2000;
const USUAL_COMPRESSION: u64 = 2;

pub fn estimate_entries(db: &DB, view: &View, ranges: &[KeyRange]) -> u64 {
    let sample = &ranges[..ranges.len().min(SAMPLED_RANGES)];
    let sampled: u64 = sample.iter().map(|range| estimate_range(db, view, range)).sum();
    sampled.saturating_mul(ranges.len() as u64).checked_div(sample.len() as u64).unwrap_or(0)
}

fn estimate_range(db: &DB, view: &View, range: &KeyRange) -> u64 {
    if range.is_point {
        return 1;
    }
    let mut entries = view.iterate(db, range, false);
    let (mut count, mut bytes) = (0, 0);
    while let Some((key, value)) = entries.item().filter(|_| count < COUNTED_MEMTABLE_ENTRIES) {
        count += 1;
        bytes += (key.len() + value.len()) as u64;
        if count == COUNTED_ENTRIES {
            let in_files = file_bytes(db, range).saturating_mul(USUAL_COMPRESSION * count) / bytes;
            if in_files > 0 {
                return in_files.max(count);
            }
        }
        entries.next();
    }
    count
}
