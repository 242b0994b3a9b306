//! Cutting the rows that are left to read into shares of about one size.

use std::slice;

use rocksdb::DB;

use super::estimate::estimate_entries;
use super::view::View;
use crate::KeyRange;
use crate::format::keys::Key;

/// Fewer are not worth another thread.
const MIN_HALVED_ROWS: u64 = 4096;

/// Halves the largest range until there are `count`, or all are small. They keep their order.
pub fn cut(db: &DB, view: &View, ranges: &mut Vec<KeyRange>, count: usize) {
    let rows = |range: &KeyRange| estimate_entries(db, view, slice::from_ref(range));
    if ranges.len() >= count {
        return;
    }
    let mut sizes: Vec<_> = ranges.iter().map(rows).collect();
    while ranges.len() < count
        && let Some(at) = (0..ranges.len()).max_by_key(|&at| sizes[at])
        && let Some(middle) = middle(db, view, &ranges[at], rows)
    {
        let end = std::mem::replace(&mut ranges[at].end, middle.clone());
        ranges.insert(at + 1, KeyRange::spanning(middle, end));
        sizes.splice(at..=at, ranges[at..at + 2].iter().map(rows));
    }
}

/// Searches the eight bytes after those that all keys of the range share.
fn middle(db: &DB, view: &View, range: &KeyRange, rows: impl Fn(&KeyRange) -> u64) -> Option<Key> {
    let all = Some(rows(range)).filter(|&all| all >= MIN_HALVED_ROWS)?;
    let (first, last) = (view.iterate(db, range, false), view.iterate(db, range, true));
    let (first, last) = (first.key()?, last.key()?);
    let shared = first.iter().zip(last).take_while(|(left, right)| left == right).count();
    let number = |key: &[u8]| {
        u64::from_be_bytes(std::array::from_fn(|at| key.get(shared + at).copied().unwrap_or(0)))
    };
    let (mut low, mut high) = (number(first), number(last));
    while high - low > 1 {
        let guess = low.midpoint(high);
        let key = Key::from_vec([&first[..shared], &guess.to_be_bytes()].concat());
        let before = rows(&KeyRange::spanning(range.start.clone(), key.clone()));
        if before.abs_diff(all / 2) <= all / 16 {
            return Some(key);
        }
        *(if before < all / 2 { &mut low } else { &mut high }) = guess;
    }
    None
}
