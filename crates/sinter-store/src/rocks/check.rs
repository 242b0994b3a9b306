//! Comparing a table's indexes with its rows.

use rocksdb::DB;
use sinter_catalog::{Index, Table};
use sinter_types::{Interrupt, Result};

use super::view::View;
use crate::format::entry::{self, Entry};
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
    let (mut faults, mut row_count, mut expected) = (Vec::new(), 0_u64, Entry::default());

    view.sweep(&KeyRange::whole(table.primary_key().id), |key, image| {
        interrupt.check()?;
        row_count += 1;
        let row = row::read_whole(table, image)?;
        let mut report = |index: &Index, fault: &str| {
            if faults.len() < MAX_FAULTS {
                let row = entry::describe_key(table, table.primary_key(), &row);
                faults.push(format!("Index '{}' has {fault} for the row '{row}'", index.name));
            }
        };
        if expected.set(table, table.primary_key(), &row).key() != key {
            report(table.primary_key(), "a wrong key");
        }
        for index in &indexes {
            match view.get(db, expected.set(table, index, &row).key())? {
                Some(value) if *value == *expected.value() => {}
                Some(_) => report(index, "a wrong entry"),
                None => report(index, "no entry"),
            }
        }
        Ok(())
    })?;

    for index in indexes {
        let mut entry_count = 0;
        view.sweep(&KeyRange::whole(index.id), |_, _| {
            entry_count += 1;
            interrupt.check()
        })?;
        if entry_count != row_count {
            faults.push(format!(
                "Index '{}' contains {entry_count} entries, should be {row_count}",
                index.name
            ));
        }
    }
    Ok(faults)
}
