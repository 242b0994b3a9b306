//! Unique values that a transaction gives a row and takes away again.
//!
//! No row is left with one, but the log record has it. So it must be free at the commit, or a reader
//! that replays the record row by row would meet a duplicate. So would it if the transaction gave a row
//! a value before it took that from a row which another node had committed meanwhile.

use std::collections::{BTreeMap, BTreeSet};

use sinter_catalog::{Index, IndexState, Table};
use sinter_store::errors::overtaken;
use sinter_store::format::entry::{self, Entries};
use sinter_store::format::log::LoggedRow;
use sinter_store::writes::WriteSet;
use sinter_types::Result;

use super::net_change::NetChange;
use crate::backend::{Address, Key};
use crate::format::indexed_values;
use crate::transaction::Known;

pub struct PassingKey<'a> {
    pub index: &'a Index,
    pub key: Key,
    /// Of its entry.
    pub parts: Key,
    pub image: &'a [u8],
}

/// Without those that the changed rows had before, which nobody else can have taken since. The rows
/// may also end with some of them.
pub fn keys_of<'a>(
    writes: &'a WriteSet,
    table: &'a Table,
    changes: &[NetChange<'_>],
    known: &BTreeMap<Address, Known>,
) -> Result<Vec<PassingKey<'a>>> {
    let (mut passing, mut entries) = (Vec::new(), Entries::default());
    for index in checked_indexes(table) {
        let mut keys_in = |image| -> Result<Vec<(Key, Key)>> {
            let all = entries.set(table, index, &indexed_values(table, index, image)?)?.iter();
            Ok(all
                .filter(|it| it.is_unique())
                .map(|it| (it.key().into(), it.parts().into()))
                .collect())
        };
        let mut replaced = writes.replaced_images(table).peekable();
        if replaced.peek().is_none() {
            break;
        }
        let mut held = BTreeSet::new();
        for change in changes {
            if let Some(stored) = Known::of(known, &change.address)?.found.image() {
                held.extend(keys_in(stored)?.into_iter().map(|(key, _)| key));
            }
        }
        for image in replaced {
            let new = keys_in(image)?.into_iter().filter(|(key, _)| held.insert(key.clone()));
            passing.extend(new.map(|(key, parts)| PassingKey { index, key, parts, image }));
        }
    }
    Ok(passing)
}

/// Fails if a row that the transaction found stored has a value that it had given to another before.
pub fn require_replayable(writes: &WriteSet, table: &Table) -> Result<()> {
    let indexes: Vec<_> = checked_indexes(table).collect();
    if indexes.is_empty() || writes.len() < 2 {
        return Ok(());
    }
    let mut entries = Entries::default();
    let mut keys_in = |image| -> Result<(Key, Vec<Key>)> {
        let (row, mut keys) = (sinter_store::format::row::read_whole(table, image)?, Vec::new());
        for index in &indexes {
            let unique = entries.set(table, index, &row)?.iter().filter(|it| it.is_unique());
            keys.extend(unique.map(|it| it.key().to_vec()));
        }
        Ok((entry::row_key(table, &row), keys))
    };
    let (mut written_rows, mut given) = (BTreeSet::new(), BTreeSet::new());
    for change in LoggedRow::all(writes.body()) {
        let change = change?;
        if change.table != table.id {
            continue;
        }
        if let Some((row, keys)) = change.old.map(&mut keys_in).transpose()?
            && written_rows.insert(row)
            && keys.iter().any(|key| given.contains(key))
        {
            return Err(overtaken());
        }
        if let Some((row, keys)) = change.new.map(&mut keys_in).transpose()? {
            written_rows.insert(row);
            given.extend(keys);
        }
    }
    Ok(())
}

fn checked_indexes(table: &Table) -> impl Iterator<Item = &Index> {
    table.secondary_indexes().filter(|index| index.unique && index.state == IndexState::Ready)
}
