//! The two sides of a foreign key.
//!
//! They meet at the parent's row lock. A child shares it until its transaction ends, and whoever
//! takes the parent's key away holds it alone. So the children that the latter finds are all that
//! there can be, whatever the isolation level.

use std::mem;

use sinter_catalog::{ColumnId, Table};
use sinter_types::{Result, Row, Value};

use crate::errors::definition_changed;
use crate::{Lock, LockMode, LockWait, Lookup, Scan, Transaction, Visit, Visitor};

pub fn values_of(table: &Table, columns: &[ColumnId], row: &[Value]) -> Result<Row> {
    let value = |column: &ColumnId| row.get(table.position(*column)?).cloned();
    columns.iter().map(|column| value(column).ok_or_else(definition_changed)).collect()
}

impl Lookup<'_> {
    /// Whether there is a row.
    pub fn share_first(&self, transaction: &impl Transaction) -> Result<bool> {
        let mut exists = false;
        self.lock(transaction, LockMode::Shared, &mut |_| {
            exists = true;
            Ok(Visit::Stop)
        })?;
        Ok(exists)
    }

    pub fn lock_all(&self, transaction: &impl Transaction) -> Result<Vec<Row>> {
        let mut rows = Vec::new();
        self.lock(transaction, LockMode::Exclusive, &mut |row| {
            rows.push(row.iter_mut().map(mem::take).collect());
            Ok(Visit::Matched)
        })?;
        Ok(rows)
    }

    fn lock(
        &self,
        transaction: &impl Transaction,
        mode: LockMode,
        visit: &mut Visitor<'_>,
    ) -> Result<()> {
        let scan = Scan {
            table: self.table,
            index: self.index,
            ranges: &self.ranges(),
            reverse: false,
            columns: &vec![mode == LockMode::Exclusive; self.table.columns.len()],
            lock: Some(Lock { mode, wait: LockWait::Wait }),
            may_match: None,
        };
        transaction.scan(&scan, visit)
    }
}
