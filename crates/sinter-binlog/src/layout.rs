//! A table as followers know it: without its hidden columns.

use sinter_catalog::{Column, Table};
use sinter_types::Value;

use crate::packing::table_map::{TableMap, key_parts};

pub struct Layout {
    pub table: Table,
    pub(crate) map: TableMap,
}

impl Layout {
    pub fn new(table: Table) -> Self {
        Self { map: TableMap::of(&table), table }
    }

    /// The declared columns, each with its value in a whole row.
    pub fn values<'a>(&'a self, row: &'a [Value]) -> impl Iterator<Item = (&'a Column, &'a Value)> {
        self.table.columns.iter().zip(row).filter(|(column, _)| column.is_declared())
    }

    /// The columns of the primary key, with their places in a whole row. There may be none.
    pub fn key(&self) -> impl Iterator<Item = (usize, &Column)> {
        key_parts(&self.table).iter().filter_map(|part| self.table.column(part.column))
    }
}
