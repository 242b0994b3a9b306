//! How many rows the tables have in one view, so that a table is counted only once.
//!
//! Each view knows how much commits have made each table grow since the census began. So a count in
//! one view gives the count in all the others. Any other kind of write begins a new census.

use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::Mutex;
use rpds::RedBlackTreeMapSync;
use sinter_catalog::TableId;
use sinter_types::Result;

#[derive(Clone, Default)]
pub struct Census {
    growth: RedBlackTreeMapSync<TableId, i64>,
    /// The rows at the beginning, of the tables that some view has counted.
    beginnings: Arc<Mutex<HashMap<TableId, i64>>>,
}

impl Census {
    pub fn grow(&mut self, table: TableId, rows: i64) {
        match self.growth.get_mut(&table) {
            Some(growth) => *growth += rows,
            None => self.growth.insert_mut(table, rows),
        }
    }

    /// `count` is called unless the rows are known, and must count them in this view.
    pub fn rows(&self, table: TableId, count: impl FnOnce() -> Result<u64>) -> Result<u64> {
        let growth = self.growth.get(&table).copied().unwrap_or(0);
        if let Some(beginning) = self.beginnings.lock().get(&table) {
            return Ok((beginning + growth).cast_unsigned());
        }
        let rows = count()?;
        self.beginnings.lock().insert(table, rows.cast_signed() - growth);
        Ok(rows)
    }
}
