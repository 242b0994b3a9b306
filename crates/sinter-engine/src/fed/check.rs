//! Comparing an index with its table, for CHECK TABLE. It adds up hashes, in constant memory.

use std::hash::{BuildHasher, RandomState};
use std::num::Wrapping;
use std::time::Duration;

use sinter_store::fed::{FedIndex, Filter, Hits, Order};
use sinter_store::{Isolation, KeyRange, Scan, Throttle, Visit};
use sinter_types::Result;

use super::{FedIndexes, Reading, as_of};

/// Whether the index leads to each of its rows once, and to no other. Values are not compared.
pub fn is_sound(fed: &FedIndexes, index: &FedIndex, throttle: &Throttle) -> Result<bool> {
    let mut transaction = fed.store.begin(Isolation::RepeatableRead, throttle.interrupt().clone());
    let catalog = transaction.begin_statement(Duration::ZERO);
    let (table, current) = as_of(index, &catalog)?;
    let reading = Reading::new(fed, current, &*transaction)?;
    let (hasher, mut balance) = (RandomState::new(), Wrapping(0));
    let add = &mut |Hits { rows, .. }| {
        rows.iter().for_each(|row| balance += hasher.hash_one(row));
        throttle.advance(rows.len() as u64).map(|()| Visit::Matched)
    };
    if index.index.is_ordered() {
        let whole = [KeyRange::whole(index.index.id)];
        let mut entries = reading.entries(&*transaction, &whole, false)?;
        entries.indexed_hits(usize::MAX, add)?;
        entries.recent_hits(usize::MAX, add)?;
    } else {
        let searcher = reading.searcher(fed, &*transaction)?;
        searcher.indexed_hits(&Filter::EVERYTHING, &Order::Any, usize::MAX, add)?;
        searcher.overlay.hits(&Filter::EVERYTHING, &Order::Any, usize::MAX, add)?;
    }
    let (documenter, ranges) = (&reading.documenter, &[KeyRange::whole(table.primary_key().id)]);
    transaction.scan(&Scan::of_rows(table, ranges, &documenter.columns), &mut |row| {
        if !index.index.is_ordered() || documenter.document(row)?.is_some() {
            balance -= hasher.hash_one(documenter.row_key(row));
        }
        throttle.advance(1).map(|()| Visit::Matched)
    })?;
    Ok(balance.0 == 0)
}
