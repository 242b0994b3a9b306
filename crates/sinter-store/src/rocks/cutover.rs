//! Finding the moment to publish a definition that open transactions could not carry on with.

use std::thread;
use std::time::{Duration, Instant};

use sinter_catalog::TableId;
use sinter_types::{Interrupt, Result};

use super::RocksStore;
use crate::Store;
use crate::lock::Closure;

/// New writers are held back for this long at most, while the present ones finish.
const DRAIN_TIME: Duration = Duration::from_millis(50);
/// Writers then have the table to themselves for this long.
const RETRY_PAUSE: Duration = Duration::from_millis(200);

pub fn between_writers(
    store: &RocksStore,
    tables: &[TableId],
    timeout: Duration,
    interrupt: &Interrupt,
    action: &dyn Fn() -> Result<()>,
) -> Result<()> {
    let started = Instant::now();
    loop {
        // A long transaction is waited for here, where the wait holds nobody up.
        store.wait_for_writers(tables, timeout.saturating_sub(started.elapsed()), interrupt)?;
        let closures: Vec<_> =
            tables.iter().map(|&table| Closure::new(&store.locks, table)).collect();
        if store.wait_for_writers(tables, DRAIN_TIME, interrupt).is_ok() {
            return action();
        }
        drop(closures);
        thread::sleep(RETRY_PAUSE);
    }
}
