//! A weighted sample of a table's rows, which takes a few rounds at any size.
//!
//! Each round reads the first few rows of some stretches of keys, and their last key. What is left of
//! each is split into even parts, and if those are too many, a few stand for them all in the next
//! round. The first stretches are the partitions. A small table is read whole.

use std::collections::BTreeMap;
use std::ops::Range;

use sinter_catalog::{IndexId, Table};
use sinter_store::KeyRange;
use sinter_store::format::entry::{self, Entries};
use sinter_store::format::row;
use sinter_types::Result;

use crate::Link;
use crate::backend::{Item, Key, Partition, Scan, successor};
use crate::format::Cell;

const STRETCHES_AT_ONCE: usize = 64;
const ROWS_PER_STRETCH: usize = 8;
const PARTS_PER_STRETCH: u128 = 16;
const MAX_ROUNDS: usize = 12;
/// The guess for a range in which an incomplete sample has nothing.
const ROWS_PER_UNSEEN_RANGE: f64 = 10.0;

type Stretch = (Partition, Range<Key>);

#[derive(Default)]
pub struct Sample {
    pub rows: f64,
    is_complete: bool,
    /// For each index, keys in order, each with the weight of those up to it.
    entries: BTreeMap<IndexId, Vec<(Key, f64)>>,
}

impl Sample {
    pub fn take(link: &Link, table: &Table) -> Result<Self> {
        let whole = KeyRange::whole(table.primary_key().id).to_bytes();
        let mut stretches: Vec<Stretch> =
            (0..link.layout.row_partitions).map(|it| (Partition(it), whole.clone())).collect();
        let (mut sample, mut weight) = (Self::of_nothing(table), 1.0);
        for _ in 0..MAX_ROUNDS {
            weight *= thin(&mut stretches);
            stretches = sample.read(link, table, &stretches, weight)?;
        }
        sample.is_complete = weight <= 1.0 && stretches.is_empty();
        for entries in sample.entries.values_mut() {
            entries.sort_by(|left, right| left.0.cmp(&right.0));
            let mut sum = 0.0;
            for (_, weight) in entries {
                sum += *weight;
                *weight = sum;
            }
        }
        Ok(sample)
    }

    pub fn of_nothing(table: &Table) -> Self {
        let entries = table.indexes.iter().map(|index| (index.id, Vec::new())).collect();
        Self { entries, ..Self::default() }
    }

    pub fn has(&self, index: IndexId) -> bool {
        self.entries.contains_key(&index)
    }

    pub fn entries_in(&self, index: IndexId, range: &KeyRange) -> f64 {
        let entries = self.entries.get(&index).map_or(&[][..], Vec::as_slice);
        let below = |edge: &[u8]| {
            let count = entries.partition_point(|(key, _)| **key < *edge);
            entries[..count].last().map_or(0.0, |(_, sum)| *sum)
        };
        let seen = below(&range.end) - below(&range.start);
        if seen > 0.0 || self.is_complete { seen.max(0.0) } else { ROWS_PER_UNSEEN_RANGE }
    }

    /// Returns the parts of the stretches that are still unread.
    fn read(
        &mut self,
        link: &Link,
        table: &Table,
        stretches: &[Stretch],
        weight: f64,
    ) -> Result<Vec<Stretch>> {
        let scans = stretches.iter().flat_map(|(partition, keys)| {
            let partitions = std::slice::from_ref(partition);
            let ends = [(false, ROWS_PER_STRETCH), (true, 1)];
            ends.map(|(reverse, limit)| Scan { partitions, keys: keys.clone(), reverse, limit })
        });
        let (pages, mut unread) = (link.scan(&scans.collect::<Vec<_>>())?, Vec::new());
        for ((partition, _), [first, last]) in stretches.iter().zip(pages.as_chunks().0) {
            first.items.iter().try_for_each(|item| self.add(table, item, weight))?;
            let Some(rest) = &first.rest else { continue };
            let last_key = last.items.first().map(|item| successor(&item.address.key));
            let parts = split(&rest.start, last_key.as_ref().unwrap_or(&rest.end));
            unread.extend(parts.into_iter().map(|keys| (*partition, keys)));
        }
        Ok(unread)
    }

    /// Most intents commit.
    fn add(&mut self, table: &Table, item: &Item, weight: f64) -> Result<()> {
        let Cell { current, intent } = Cell::read(Some(&item.stored))?;
        let version = intent.and_then(|intent| intent.next).or(current);
        let Some(image) = version.and_then(|version| version.image) else { return Ok(()) };
        let (mut row, mut entries) = (row::blank(table), Entries::default());
        row::read(table, &entry::columns_of(table, &table.indexes), &image, &mut row)?;
        self.rows += weight;
        for index in table.indexes.iter().filter(|index| index.is_ordered()) {
            let keys =
                entries.set(table, index, &row)?.iter().map(|it| (it.key().to_vec(), weight));
            self.entries.entry(index.id).or_default().extend(keys);
        }
        Ok(())
    }
}

/// Keeps one of each run of stretches. Returns how many each stands for.
fn thin(stretches: &mut Vec<Stretch>) -> f64 {
    let run = stretches.len().div_ceil(STRETCHES_AT_ONCE).max(1);
    let mut number = 0..;
    // The place in the run varies, or it would be the same part of every stretch that was split.
    stretches.retain(|_| number.next().is_some_and(|it: usize| it % run == it / run % run));
    run as f64
}

/// Into parts that are even by the first bytes in which the two keys differ.
fn split(start: &[u8], end: &[u8]) -> Vec<Range<Key>> {
    let shared = start.iter().zip(end).take_while(|(left, right)| left == right).count();
    let number = |key: &[u8]| {
        let bytes = std::array::from_fn(|place| key.get(shared + place).copied().unwrap_or(0));
        u128::from(u64::from_be_bytes(bytes))
    };
    let (low, width) = (number(start), number(end).saturating_sub(number(start)));
    let inner = (1..PARTS_PER_STRETCH).map(|part| {
        let edge = (low + width * part / PARTS_PER_STRETCH) as u64;
        [&start[..shared], &edge.to_be_bytes()].concat()
    });
    let mut edges = vec![start.to_vec()];
    edges.extend(inner.filter(|edge| start < edge.as_slice() && edge.as_slice() < end));
    edges.push(end.to_vec());
    let parts = edges.iter().zip(&edges[1..]).map(|(start, end)| start.clone()..end.clone());
    parts.filter(|part| !part.is_empty()).collect()
}
