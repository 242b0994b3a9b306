//! Telling whether an index agrees with its rows, without a single lookup.
//!
//! The sum of the entries' hashes does not depend on their order. So the sum over the entries that
//! the rows should have is compared with the sum over the index.

use std::hash::BuildHasher;
use std::num::Wrapping;

use foldhash::quality::RandomState;
use sinter_catalog::{IndexId, TableId};
use sinter_types::Result;

use crate::format::entry::{Entries, sound_row};
use crate::rocks::view::View;
use crate::{KeyRange, Throttle, errors};

pub fn unsound_indexes(
    view: &View,
    table: TableId,
    indexes: &[IndexId],
    throttle: &Throttle,
) -> Result<Vec<IndexId>> {
    let table = view.catalog.table_by_id(table).ok_or_else(errors::definition_changed)?;
    let hasher = RandomState::default();
    let hash = |key: &[u8], value: &[u8]| Wrapping(hasher.hash_one((key, value)));
    let secondary = table.secondary_indexes();
    let chosen = secondary.filter(|it| indexes.contains(&it.id) && view.catalog.is_ready(it.id));
    let mut balances: Vec<_> = chosen.map(|index| (index, Wrapping(0))).collect();
    let (rows, mut entries, mut has_damaged_row) =
        (table.primary_key().id, Entries::default(), false);

    view.sweep(&KeyRange::whole(rows), |key, image| {
        throttle.advance(1)?;
        let Some(row) = sound_row(table, key, image) else {
            has_damaged_row = true;
            return Ok(());
        };
        for (index, balance) in &mut balances {
            for entry in entries.set(table, index, &row)? {
                *balance += hash(entry.key(), entry.value());
            }
        }
        Ok(())
    })?;

    let mut unsound = Vec::from_iter((has_damaged_row && indexes.contains(&rows)).then_some(rows));
    for (index, mut balance) in balances {
        view.sweep(&KeyRange::whole(index.id), |key, value| {
            balance -= hash(key, value);
            throttle.advance(1)
        })?;
        unsound.extend((balance.0 != 0).then_some(index.id));
    }
    Ok(unsound)
}
