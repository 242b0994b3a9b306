//! Ending the sessions of clients that have stalled or left, and of all clients before a stop.

use std::thread;
use std::time::{Duration, Instant};

use sinter_store::errors::shutting_down;

use crate::Engine;
use crate::process::Process;
use crate::process::StatementKind::{Read, Write};

/// A younger statement will end by itself soon enough.
const YOUNG_STATEMENT: Duration = Duration::from_millis(500);
const DRAIN_POLL_INTERVAL: Duration = Duration::from_millis(5);

impl Engine {
    /// Frees the locks and snapshots of those that will not come back for them.
    pub fn dismiss_absent_clients(&self) {
        for process in self.processes.list() {
            let Some(client) = &process.client else { continue };
            let activity = process.activity.lock();
            let is_overdue = activity.deadline.is_some_and(|deadline| deadline <= Instant::now());
            // As in MySQL, a write that commits by itself or a schema change goes on unattended.
            let is_futile = !activity.sql.is_empty()
                && activity.since.elapsed() >= YOUNG_STATEMENT
                && (activity.kind == Read
                    || (activity.kind == Write && activity.is_in_transaction));
            drop(activity);
            if is_overdue {
                let connection = process.id;
                tracing::warn!(connection, "rolling back past sinter_idle_transaction_timeout");
            }
            if is_overdue || (is_futile && client.has_left()) {
                process.kill_connection();
            }
        }
    }

    /// Admits no more clients, and lets those that are there finish their statement or transaction.
    /// Returns once they have gone, or after `limit`.
    pub fn drain(&self, limit: Duration) {
        self.processes.refuse_more(shutting_down());
        let began = Instant::now();
        while began.elapsed() < limit
            && self.processes.list().iter().filter(|process| ask_to_leave(process)).count() > 0
        {
            thread::sleep(DRAIN_POLL_INTERVAL);
        }
    }
}

/// Tells whether it is worth waiting for. A job goes on at the next start, and a reader of the log
/// would never end.
fn ask_to_leave(process: &Process) -> bool {
    let Some(client) = &process.client else { return false };
    let mut activity = process.activity.lock();
    activity.is_draining = true;
    if activity.sql.is_empty() && !activity.is_in_transaction {
        client.stop_reading();
        return activity.log_reader.is_none();
    }
    activity.is_in_transaction || matches!(activity.kind, Read | Write)
}
