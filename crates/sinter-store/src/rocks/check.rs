//! Comparing a table's indexes with its rows.

use rocksdb::DB;
use sinter_catalog::{Index, Table};
use sinter_types::{Interrupt, Result};

use super::view::View;
use crate::format::entry::{self, Entries};
use crate::format::row;
use crate::{KeyRange, errors};

/// Further faulty rows go unreported.
const MAX_FAULTS: usize = 100;

pub fn check_table(
    db: &DB,
    view: &View,
    table: &Table,
    interrupt: &Interrupt,
) -> Result<Vec<String>> {
    let table = view.catalog.table_by_id(table.id).ok_or_else(errors::definition_changed)?;
    let is_ready = |index: &&Index| view.catalog.is_ready(index.id);
    let indexes: Vec<_> = table.secondary_indexes().iter().filter(is_ready).collect();
    let (mut faults, mut entries) = (Vec::new(), Entries::default());
    let mut expected_counts = vec![0; indexes.len()];

    view.sweep(&KeyRange::whole(table.primary_key().id), |key, image| {
        interrupt.check()?;
        let row = row::read_whole(table, image)?;
        let mut report = |index: &Index, fault: &str| {
            if faults.len() < MAX_FAULTS {
                let row =
                    entry::describe_key(table, table.primary_key(), &row, &Default::default());
                faults.push(format!("Index '{}' has {fault} for the row '{row}'", index.name));
            }
        };
        if entry::row_key(table, &row) != key {
            report(table.primary_key(), "a wrong key");
        }
        for (index, expected_count) in indexes.iter().zip(&mut expected_counts) {
            for expected in entries.set(table, index, &row)? {
                *expected_count += 1;
                match view.get(db, expected.key())? {
                    Some(value) if *value == *expected.value() => {}
                    Some(_) => report(index, "a wrong entry"),
                    None => report(index, "no entry"),
                }
            }
        }
        Ok(())
    })?;

    for (index, expected_count) in indexes.into_iter().zip(expected_counts) {
        let mut entry_count = 0_u64;
        view.sweep(&KeyRange::whole(index.id), |_, _| {
            entry_count += 1;
            interrupt.check()
        })?;
        if entry_count != expected_count {
            faults.push(format!(
                "Index '{}' contains {entry_count} entries, should be {expected_count}",
                index.name
            ));
        }
    }
    Ok(faults)
}
