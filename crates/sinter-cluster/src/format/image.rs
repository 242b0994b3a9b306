//! Reading no more of a row's image than its keys need.

use sinter_catalog::{Index, Table};
use sinter_store::format::{entry, row};
use sinter_types::{Result, Row};

use crate::backend::Key;

/// A row, as far as the index's entries are made of it.
pub fn indexed_values(table: &Table, index: &Index, image: &[u8]) -> Result<Row> {
    let mut values = row::blank(table);
    row::read(table, &entry::columns_of(table, std::slice::from_ref(index)), image, &mut values)?;
    Ok(values)
}

pub fn row_key_of(table: &Table, image: &[u8]) -> Result<Key> {
    Ok(entry::row_key(table, &indexed_values(table, table.primary_key(), image)?))
}
