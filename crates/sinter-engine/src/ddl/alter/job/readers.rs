//! Waiting for the snapshots that a job's outcome would make unreadable.

use std::time::Duration;

use sinter_catalog::Table;
use sinter_store::errors::lock_wait_timeout;
use sinter_types::{Result, clock};

use super::POLL_INTERVAL;
use crate::claim::Resource;
use crate::ddl::change::Change;

/// A transaction that has not used the table has this long to end, or to use it.
const STRANGER_PATIENCE: Duration = Duration::from_secs(1);

/// Waits until no snapshot is older than the catalog `version`, or until the only such snapshots
/// are of transactions that have not used the table. As in MySQL, those get error 1412 if they do.
pub fn wait(table: &Table, version: u64, change: &Change) -> Result<()> {
    let (state, started) = (change.state, clock::now());
    let users = || state.locks.transactions_using(&Resource::table(&table.database, &table.name));
    let mut awaited = None;
    while change.store().has_snapshots_before(version) {
        state.process.interrupt.check()?;
        if clock::since(started) >= STRANGER_PATIENCE {
            let present = users()?;
            let awaited = awaited.get_or_insert_with(|| present.clone());
            awaited.retain(|transaction| present.contains(transaction));
            if awaited.is_empty() {
                break;
            }
            if clock::since(started) >= state.settings().metadata_lock_timeout {
                return Err(lock_wait_timeout());
            }
        }
        clock::sleep(POLL_INTERVAL);
    }
    Ok(())
}
