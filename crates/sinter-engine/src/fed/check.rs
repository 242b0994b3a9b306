//! Comparing an index with its table, for CHECK TABLE. It adds up hashes, in constant memory.

use std::hash::{BuildHasher, RandomState};
use std::num::Wrapping;
use std::time::Duration;

use sinter_store::errors::definition_changed;
use sinter_store::fed::{FedIndex, Filter, Hits, Order};
use sinter_store::{Isolation, KeyRange, Scan, Throttle, Visit};
use sinter_types::Result;

use super::{FedIndexes, Reading, indexes_of};

/// Whether the index leads to each of its rows once, and to no other. Values are not compared.
pub fn is_sound(fed: &FedIndexes, index: &FedIndex, throttle: &Throttle) -> Result<bool> {
    let mut transaction = fed.store.begin(Isolation::RepeatableRead, throttle.interrupt().clone());
    let catalog = transaction.begin_statement(Duration::ZERO);
    let table = catalog.table_by_id(index.table.id).ok_or_else(definition_changed)?;
    let current = indexes_of(table, &catalog).find(|it| it.index.id == index.index.id);
    let reading = Reading::new(fed, current.ok_or_else(definition_changed)?, &*transaction)?;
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
    let (documenter, primary) = (&reading.documenter, table.primary_key());
    let (ranges, columns) = (&[KeyRange::whole(primary.id)], &documenter.columns);
    let scan = Scan {
        table,
        index: primary,
        ranges,
        reverse: false,
        columns,
        lock: None,
        may_match: None,
    };
    transaction.scan(&scan, &mut |row| {
        if !index.index.is_ordered() || documenter.document(row)?.is_some() {
            balance -= hasher.hash_one(documenter.row_key(row));
        }
        throttle.advance(1).map(|()| Visit::Matched)
    })?;
    Ok(balance.0 == 0)
}
