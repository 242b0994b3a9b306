//! Rewriting rows without locking them.
//!
//! The new images are made from one view. Between two commits, the change log since that view then
//! tells which of the rows have been written meanwhile, and the others are overwritten.

use foldhash::HashSet;
use sinter_catalog::Table;
use sinter_types::{Interrupt, Result};

use super::instance::{self, Durability};
use super::view::View;
use super::writer::Overwrite;
use super::{RocksStore, change_log};
use crate::format::keys::Key;
use crate::format::log::{self, LoggedRow};
use crate::format::{entry, retained, row};
use crate::{KeyRange, Visit, Visitor, errors};

pub fn rewrite_rows(
    store: &RocksStore,
    table: &Table,
    range: &KeyRange,
    interrupt: &Interrupt,
    visit: &mut Visitor<'_>,
) -> Result<()> {
    instance::yield_to_compaction(&store.db, interrupt)?;
    let view = store.latest();
    let mut writes = new_images(&view, table, range, visit)?;
    if writes.is_empty() {
        return Ok(());
    }
    store.writer.overwrite(Durability::WithNextSync, |latest| {
        latest.require(table.primary_key().id)?;
        let written = rows_written(store, table, view.position, latest.position)?;
        writes.retain(|write| !written.contains(write.key.as_slice()));
        Ok(writes)
    })
}

fn new_images(
    view: &View,
    table: &Table,
    range: &KeyRange,
    visit: &mut Visitor<'_>,
) -> Result<Vec<Overwrite>> {
    let (mut row, columns) = (row::blank(table), vec![true; table.columns.len()]);
    let (mut images, mut writes) = (view.sweeper(range), Vec::new());
    while let Some((key, image)) = images.item() {
        row::read(table, &columns, image, &mut row)?;
        let verdict = visit(&mut row)?;
        if let Some(new) = retained::rewritten(table, &row, image)? {
            writes.push(Overwrite { key: Key::from_slice(key), value: Some(new) });
        }
        if verdict == Visit::Stop {
            break;
        }
        images.next();
    }
    images.status().map(|()| writes).map_err(errors::storage)
}

/// The keys of the table's rows that the records after `after`, up to `last`, changed or deleted.
fn rows_written(
    store: &RocksStore,
    table: &Table,
    after: u64,
    last: u64,
) -> Result<HashSet<Vec<u8>>> {
    let columns = entry::columns_of(table, &table.indexes[..1]);
    let (mut keys, mut row) = (HashSet::default(), row::blank(table));
    change_log::read(&store.db, table.id, after, last, |number, record| {
        for change in LoggedRow::all(log::rows_body(number, record)?) {
            let change = change?;
            if let Some(image) = change.old.filter(|_| change.table == table.id) {
                row::read(table, &columns, image, &mut row)?;
                keys.insert(entry::row_key(table, &row));
            }
        }
        Ok(())
    })?;
    Ok(keys)
}
