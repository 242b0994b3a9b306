//! The catalog, as one entry for each object.
//!
//! An entry's key is a letter for the object's kind, then its id or name. That and the value are JSON.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde::de::DeserializeOwned;
use sinter_catalog::{Catalog, Difference, IndexId};
use sinter_types::Result;

use super::json;
use crate::errors::damaged;

/// Holds the catalog's version and its last ids.
const VERSION: char = 'v';
const POLICY: char = 'p';
const DATABASE: char = 'd';
const TABLE: char = 't';
const RETAINED_TABLE: char = 'r';
const VIEW: char = 'w';
const ACCOUNT: char = 'a';
const HISTORY: char = 'h';

/// `None` stands for an object that is dropped.
pub type Entries = BTreeMap<String, Option<String>>;

pub fn write(difference: &Difference) -> Result<Entries> {
    let Difference { version, last_id, last_change_id, .. } = difference;
    let mut entries = Entries::new();
    entries.insert(VERSION.into(), Some(json::write(&(version, last_id, last_change_id))?));
    if let Some(policy) = &difference.policy {
        entries.insert(POLICY.into(), Some(json::write(policy)?));
    }
    write_objects(DATABASE, &difference.databases, &mut entries)?;
    write_objects(TABLE, &difference.tables, &mut entries)?;
    write_objects(RETAINED_TABLE, &difference.retained_tables, &mut entries)?;
    write_objects(VIEW, &difference.views, &mut entries)?;
    write_objects(ACCOUNT, &difference.accounts, &mut entries)?;
    write_objects(HISTORY, &difference.history, &mut entries)?;
    Ok(entries)
}

pub fn read_entry(key: &[u8], value: &[u8]) -> Result<(String, Option<String>)> {
    let text = |bytes| str::from_utf8(bytes).map(str::to_owned).map_err(|_| damaged("catalog"));
    Ok((text(key)?, Some(text(value)?)))
}

/// The version that `entries` make of `base`.
pub fn apply(entries: &Entries, base: &Catalog) -> Result<Catalog> {
    let value = |key: char| entries.get(&key.to_string()).and_then(Option::as_ref);
    let numbers = value(VERSION).map(|it| json::read("catalog", it)).transpose()?;
    let (version, last_id, last_change_id) = numbers.unwrap_or_default();
    let difference = Difference {
        version,
        last_id,
        last_change_id,
        policy: value(POLICY).map(|it| json::read("catalog", it)).transpose()?,
        databases: read_objects(DATABASE, entries)?,
        tables: read_objects(TABLE, entries)?,
        retained_tables: read_objects(RETAINED_TABLE, entries)?,
        views: read_objects(VIEW, entries)?,
        accounts: read_objects(ACCOUNT, entries)?,
        history: read_objects(HISTORY, entries)?,
    };
    base.apply(&difference).ok_or_else(|| damaged("catalog"))
}

/// The indexes that no table has after the step, be it in use or retained.
pub fn dropped_indexes(before: &Catalog, step: &Difference, after: &Catalog) -> Vec<IndexId> {
    let stored = |catalog: &Catalog| -> BTreeSet<IndexId> {
        let touched = step.tables.keys().chain(step.retained_tables.keys());
        let tables = touched.flat_map(|&id| catalog.keepers(id));
        tables.flat_map(|table| table.stored_indexes()).map(|index| index.id).collect()
    };
    stored(before).difference(&stored(after)).copied().collect()
}

fn write_objects(
    kind: char,
    objects: &BTreeMap<impl Serialize, Option<impl Serialize>>,
    entries: &mut Entries,
) -> Result<()> {
    for (id, object) in objects {
        let key = format!("{kind}{}", json::write(id)?);
        entries.insert(key, object.as_ref().map(json::write).transpose()?);
    }
    Ok(())
}

fn read_objects<Id: DeserializeOwned + Ord, Object: DeserializeOwned>(
    kind: char,
    entries: &Entries,
) -> Result<BTreeMap<Id, Option<Object>>> {
    let own = entries.iter().filter_map(|(key, value)| Some((key.strip_prefix(kind)?, value)));
    own.map(|(id, value)| {
        let object = value.as_ref().map(|it| json::read("catalog", it)).transpose()?;
        Ok((json::read("catalog", id)?, object))
    })
    .collect()
}
