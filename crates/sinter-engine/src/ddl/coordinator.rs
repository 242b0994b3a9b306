//! Keeps schema changes that touch the same names apart. Others run side by side.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};
pub use sinter_catalog::Subject;
use sinter_store::errors::lock_wait_timeout;
use sinter_types::{Interrupt, Result};

const INTERRUPT_CHECK_INTERVAL: Duration = Duration::from_millis(50);

#[derive(Default)]
pub struct Coordinator {
    /// The claimed tables of each database, where `None` is all of them. No set is empty.
    claimed: Mutex<HashMap<String, HashSet<Option<String>>>>,
    released: Condvar,
    /// Held while a default gains a sequence, or a sequence loses its name.
    pub(super) sequence_uses: Mutex<()>,
}

pub struct Claim<'a> {
    coordinator: &'a Coordinator,
    subjects: Vec<Subject>,
}

impl Coordinator {
    /// Takes all the subjects at once, and holds none while it waits, so it cannot deadlock.
    pub(super) fn claim(
        &self,
        subjects: Vec<Subject>,
        timeout: Duration,
        interrupt: &Interrupt,
    ) -> Result<Claim<'_>> {
        let started = Instant::now();
        let mut claimed = self.claimed.lock();
        while subjects.iter().any(|Subject { database, table }| {
            claimed.get(database).is_some_and(|tables| {
                table.is_none() || tables.contains(&None) || tables.contains(table)
            })
        }) {
            interrupt.check()?;
            if started.elapsed() >= timeout {
                return Err(lock_wait_timeout());
            }
            self.released.wait_for(&mut claimed, INTERRUPT_CHECK_INTERVAL);
        }
        for Subject { database, table } in &subjects {
            claimed.entry(database.clone()).or_default().insert(table.clone());
        }
        Ok(Claim { coordinator: self, subjects })
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        let mut claimed = self.coordinator.claimed.lock();
        for Subject { database, table } in &self.subjects {
            if let Some(tables) = claimed.get_mut(database) {
                tables.remove(table);
            }
        }
        claimed.retain(|_, tables| !tables.is_empty());
        self.coordinator.released.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_overlapping_claims_wait() {
        let coordinator = Coordinator::default();
        let claim =
            |subject| coordinator.claim(vec![subject], Duration::ZERO, &Interrupt::default());
        let table = claim(Subject::table("shop", "orders")).unwrap();
        assert!(claim(Subject::table("shop", "items")).is_ok());
        assert!(claim(Subject::database("blog")).is_ok());
        assert!(claim(Subject::table("shop", "orders")).is_err());
        assert!(claim(Subject::database("shop")).is_err());
        drop(table);
        let _database = claim(Subject::database("shop")).unwrap();
        assert!(claim(Subject::table("shop", "items")).is_err());
    }
}
