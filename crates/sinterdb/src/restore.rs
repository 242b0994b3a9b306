//! Restoring a backup into a data directory or a cluster that no server has open.

use sinter_backup::{Progress, Restoration};

use crate::budget::Budget;
use crate::storage::Storage;
use crate::{Config, Database, StartError};

/// Returns how many tables and rows there are.
pub fn restore(
    restoration: &Restoration,
    config: &Config,
    progress: &Progress,
) -> Result<(usize, u64), StartError> {
    let storage = Storage::open(config, Budget::of(config)?)?;
    let counts = restoration.run(&*storage.store(), progress).map_err(StartError::Restore)?;
    let database = Database::over(storage)?;
    // A follower that began with the first file would miss all that is restored.
    let outcome = database.engine().begin_new_binlog().and_then(|()| database.close());
    outcome.map(|()| counts).map_err(StartError::Restore)
}
