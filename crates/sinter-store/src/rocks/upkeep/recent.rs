//! Verifying what one commit wrote.
//!
//! Its record only says where to look: at the rows that it left, and at the entries that it should
//! have removed. They are judged by what they hold now.

use std::collections::BTreeMap;

use sinter_catalog::{Index, Table, TableId, Tenure};
use sinter_types::Result;

use super::examiner::Examiner;
use crate::Step;
use crate::format::entry::{self, EntryChanges};
use crate::format::keys::Key;
use crate::format::log::{self, LoggedRow};
use crate::format::row;
use crate::rocks::{RocksStore, change_log};

const MAX_ROWS: usize = 1024;
/// Each entry of a multi-valued index leads to the whole row again.
const MAX_BYTES_READ: usize = 1 << 20;

pub fn mend_change(store: &RocksStore, number: u64) -> Result<Step> {
    let (view, mut step) = (store.latest(), Step::default());
    let Some(record) = change_log::first_part(&store.db, number)? else { return Ok(step) };
    for (table, changes) in by_table(log::rows_body(number, &record)?) {
        let table = view.catalog.table_by_id(table);
        let Some(table) = table.filter(|it| it.tenure == Tenure::Permanent) else { continue };
        step.entries += changes.len() as u64;
        for index in table.secondary_indexes() {
            let Some(mut examiner) = Examiner::new(&store.db, &view, table.id, index.id) else {
                continue;
            };
            let (mut suspects, mut bytes) = (Vec::new(), 0);
            for key in touched_keys(table, index, &changes)? {
                if !examiner.examine_key(&key)?.is_empty() {
                    suspects.push(key);
                }
                bytes += examiner.take_bytes_read();
                if bytes > MAX_BYTES_READ {
                    break;
                }
            }
            step.faults.extend(store.mend(table.id, index.id, suspects)?);
        }
    }
    Ok(step)
}

/// The body may end in the middle of a row.
fn by_table(body: &[u8]) -> BTreeMap<TableId, Vec<LoggedRow<'_>>> {
    let mut tables = BTreeMap::<_, Vec<_>>::new();
    for change in LoggedRow::all(body).flatten().take(MAX_ROWS) {
        tables.entry(change.table).or_default().push(change);
    }
    tables
}

fn touched_keys(table: &Table, index: &Index, changes: &[LoggedRow<'_>]) -> Result<Vec<Key>> {
    let (mut keys, mut entries) = (Vec::new(), EntryChanges::new(table, &table.indexes));
    for change in changes {
        if let Some(new) = change.new {
            keys.push(entry::row_key(table, &row::read_whole(table, new)?).into());
        }
        entries.load(change.old, change.new)?;
        let (removed, added) = entries.entries(index)?;
        keys.extend(entry::lacking(removed, added).map(|entry| Key::from_slice(entry.key())));
    }
    keys.sort_unstable();
    keys.dedup();
    Ok(keys)
}
