//! The two sides of a foreign key.
//!
//! They meet at the parent's row lock. A child shares it until its transaction ends, and whoever
//! takes the parent's key away holds it alone. So the children that the latter finds are all that
//! there can be, whatever the isolation level.

use std::mem;

use sinter_types::{Result, Row};

use super::transaction::RocksTransaction;
use crate::{Lock, LockMode, LockWait, Lookup, Scan, Transaction, Visit, Visitor};

impl RocksTransaction<'_> {
    pub fn share_first(&self, lookup: &Lookup<'_>) -> Result<bool> {
        let mut exists = false;
        self.look_up(lookup, LockMode::Shared, &mut |_| {
            exists = true;
            Ok(Visit::Stop)
        })?;
        Ok(exists)
    }

    pub fn lock_all(&self, lookup: &Lookup<'_>) -> Result<Vec<Row>> {
        let mut rows = Vec::new();
        self.look_up(lookup, LockMode::Exclusive, &mut |row| {
            rows.push(row.iter_mut().map(mem::take).collect());
            Ok(Visit::Matched)
        })?;
        Ok(rows)
    }

    fn look_up(&self, lookup: &Lookup<'_>, mode: LockMode, visit: &mut Visitor<'_>) -> Result<()> {
        let scan = Scan {
            table: lookup.table,
            index: lookup.index,
            ranges: &lookup.ranges(),
            reverse: false,
            columns: &vec![mode == LockMode::Exclusive; lookup.table.columns.len()],
            lock: Some(Lock { mode, wait: LockWait::Wait }),
            may_match: None,
        };
        self.scan(&scan, visit)
    }
}
