//! The store's own records: the current catalog, one key for each object, and the counters.
//!
//! Their keys start with a zero byte, which no index id does. Definitions are JSON.

use std::sync::Arc;

use rocksdb::{DB, IteratorMode, PrefixRange, ReadOptions, WriteBatch};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sinter_catalog::{
    Account, Catalog, ColumnId, Database, Difference, SchemaChange, Table, TableId, View,
};
use sinter_types::Result;

use crate::{CounterId, errors};

/// Holds the catalog's version and its last ids.
const VERSION: &[u8] = b"\0v";
/// Then the database's name.
const DATABASE: &[u8] = b"\0d";
/// Then the table's id.
const TABLE: &[u8] = b"\0t";
/// Then the id of a retained table.
const RETAINED_TABLE: &[u8] = b"\0r";
/// Then the view's id.
const VIEW: &[u8] = b"\0w";
/// Then the account's id.
const ACCOUNT: &[u8] = b"\0a";
/// Then the id of the schema change.
const HISTORY: &[u8] = b"\0h";
const POLICY: &[u8] = b"\0p";
/// Then the table's id and the column's. Holds both again, and the lowest id that is surely free.
const COUNTER: &[u8] = b"\0c";
/// Then the id of an index that is being built.
pub const MILESTONE: &[u8] = b"\0b";

pub fn to_json(value: &impl Serialize) -> Result<Vec<u8>> {
    serde_json::to_vec(value).map_err(sinter_types::errors::internal)
}

pub fn add_difference(difference: &Difference, batch: &mut WriteBatch) -> Result<()> {
    let Difference { version, last_id, last_change_id, .. } = difference;
    batch.put(VERSION, to_json(&(version, last_id, last_change_id))?);
    if let Some(policy) = &difference.policy {
        batch.put(POLICY, to_json(policy)?);
    }
    for (id, record) in &difference.history {
        set(&[HISTORY, &id.0.to_be_bytes()].concat(), record.as_ref(), batch)?;
    }
    for (name, database) in &difference.databases {
        set(&[DATABASE, name.as_bytes()].concat(), database.as_ref(), batch)?;
    }
    for (id, account) in &difference.accounts {
        set(&[ACCOUNT, &id.0.to_be_bytes()].concat(), account.as_ref(), batch)?;
    }
    for (id, view) in &difference.views {
        set(&[VIEW, &id.0.to_be_bytes()].concat(), view.as_ref(), batch)?;
    }
    for (id, table) in &difference.retained_tables {
        set(&[RETAINED_TABLE, &id.0.to_be_bytes()].concat(), table.as_ref(), batch)?;
    }
    for (id, table) in &difference.tables {
        set(&[TABLE, &id.0.to_be_bytes()].concat(), table.as_ref(), batch)?;
    }
    Ok(())
}

pub fn load_catalog(db: &DB) -> Result<Catalog> {
    let (version, last_id, last_change_id) = load(db, VERSION)?.pop().unwrap_or_default();
    let databases = load::<Arc<Database>>(db, DATABASE)?.into_iter();
    let tables = load::<Arc<Table>>(db, TABLE)?.into_iter();
    let accounts = load::<Arc<Account>>(db, ACCOUNT)?.into_iter();
    let views = load::<Arc<View>>(db, VIEW)?.into_iter();
    let history = load::<Arc<SchemaChange>>(db, HISTORY)?.into_iter();
    let retained = load::<Arc<Table>>(db, RETAINED_TABLE)?.into_iter();
    let everything = Difference {
        version,
        last_id,
        last_change_id,
        history: history.map(|record| (record.id, Some(record))).collect(),
        policy: load(db, POLICY)?.pop(),
        databases: databases.map(|database| (database.name.clone(), Some(database))).collect(),
        accounts: accounts.map(|account| (account.id, Some(account))).collect(),
        views: views.map(|view| (view.id, Some(view))).collect(),
        retained_tables: retained.map(|table| (table.id, Some(table))).collect(),
        tables: tables.map(|table| (table.id, Some(table))).collect(),
    };
    Catalog::default().apply(&everything).ok_or_else(|| errors::damaged("catalog"))
}

/// `None` removes the counter.
pub fn add_counter(
    counter: CounterId,
    free_from: Option<u64>,
    batch: &mut WriteBatch,
) -> Result<()> {
    let (TableId(table), ColumnId(column)) = counter;
    let key = [COUNTER, &table.to_be_bytes(), &column.to_be_bytes()].concat();
    set(&key, free_from.map(|free_from| (counter, free_from)), batch)
}

pub fn load_counters(db: &DB) -> Result<Vec<(CounterId, u64)>> {
    load(db, COUNTER)
}

fn set(key: &[u8], value: Option<impl Serialize>, batch: &mut WriteBatch) -> Result<()> {
    match value {
        Some(value) => batch.put(key, to_json(&value)?),
        None => batch.delete(key),
    }
    Ok(())
}

fn load<T: DeserializeOwned>(db: &DB, prefix: &[u8]) -> Result<Vec<T>> {
    let mut options = ReadOptions::default();
    options.set_iterate_range(PrefixRange(prefix));
    let decode = |item: Result<(_, Box<[u8]>), _>| {
        let (_, value) = item.map_err(errors::storage)?;
        serde_json::from_slice(&value)
            .map_err(|error| errors::damaged(format_args!("catalog: {error}")))
    };
    db.iterator_opt(IteratorMode::Start, options).map(decode).collect()
}
