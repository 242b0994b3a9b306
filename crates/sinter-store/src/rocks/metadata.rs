//! The store's own records: the current catalog, one key for each object, and the counters.
//!
//! Their keys start with a zero byte, which no index id does. Definitions are JSON.

use rocksdb::{DB, IteratorMode, PrefixRange, ReadOptions, WriteBatch};
use serde::Serialize;
use sinter_catalog::{Catalog, ColumnId, Difference, TableId};
use sinter_types::Result;

use super::instance::set;
use crate::format::{catalog, json};
use crate::{CounterId, errors};

/// Then the key of an entry of the [`catalog`].
const CATALOG: &[u8] = b"\0k";
/// Then the table's id and the column's. Holds both again, and the lowest id that is surely free.
const COUNTER: &[u8] = b"\0c";
/// Then the id of an index that is being built.
pub const MILESTONE: &[u8] = b"\0b";
/// Then the id of an ASYNC index.
pub const MARK: &[u8] = b"\0f";

/// Then the number of a load's first change record.
pub const LOAD: &[u8] = b"\0l";
/// Then what names a chunk of a load's row changes.
pub const CHUNK: &[u8] = b"\0n";

pub fn to_json(value: &impl Serialize) -> Result<Vec<u8>> {
    json::write(value).map(String::into_bytes)
}

pub fn add_difference(difference: &Difference, batch: &mut WriteBatch) -> Result<()> {
    for (key, value) in catalog::write(difference)? {
        set(&[CATALOG, key.as_bytes()].concat(), value, batch);
    }
    Ok(())
}

pub fn load_catalog(db: &DB) -> Result<Catalog> {
    let entries = load(db, CATALOG, catalog::read_entry)?;
    catalog::apply(&entries.into_iter().collect(), &Catalog::default())
}

/// `None` removes the counter.
pub fn add_counter(
    counter: CounterId,
    free_from: Option<u64>,
    batch: &mut WriteBatch,
) -> Result<()> {
    let (TableId(table), ColumnId(column)) = counter;
    let key = [COUNTER, &table.to_be_bytes(), &column.to_be_bytes()].concat();
    set(&key, free_from.map(|free_from| json::write(&(counter, free_from))).transpose()?, batch);
    Ok(())
}

pub fn load_counters(db: &DB) -> Result<Vec<(CounterId, u64)>> {
    load(db, COUNTER, |_, value| json::read("counter", value))
}

/// `decode` gets the rest of each key, and its value.
pub fn load<T>(db: &DB, prefix: &[u8], decode: fn(&[u8], &[u8]) -> Result<T>) -> Result<Vec<T>> {
    let mut options = ReadOptions::default();
    options.set_iterate_range(PrefixRange(prefix));
    let items = db.iterator_opt(IteratorMode::Start, options);
    items
        .map(|item| {
            let (key, value) = item.map_err(errors::storage)?;
            decode(key.strip_prefix(prefix).unwrap_or_default(), &value)
        })
        .collect()
}
