//! Keeps schema changes that touch the same names apart, on all nodes. Others run side by side.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use sinter_catalog::Subject;
use sinter_store::errors::lock_wait_timeout;
use sinter_store::{Peers, Posted};
use sinter_types::{Interrupt, Result, clock};

use crate::peers::Queue;
use crate::state::State;

const INTERRUPT_CHECK_INTERVAL: Duration = Duration::from_millis(50);
const TOPIC: &str = "schema";

/// The tables of each database, where `None` is all of them. No set is empty.
type Claimed = HashMap<String, HashSet<Option<String>>>;

#[derive(Default)]
pub struct Coordinator {
    claimed: Mutex<Claimed>,
    released: Condvar,
}

pub struct Claim<'a> {
    coordinator: &'a Coordinator,
    subjects: Vec<Subject>,
    turn: Option<Posted<'a>>,
}

impl Coordinator {
    /// Takes all the subjects at once on this node, and then waits only for claims that other nodes
    /// had taken before, so it cannot deadlock. The catalog then has all that those published.
    pub(super) fn claim<'a>(
        &'a self,
        peers: &'a dyn Peers,
        subjects: Vec<Subject>,
        timeout: Duration,
        interrupt: &Interrupt,
    ) -> Result<Claim<'a>> {
        let started = clock::now();
        let mut claim = self.claim_here(subjects, timeout, interrupt)?;
        if !claim.subjects.is_empty() {
            let (queue, left) =
                (Queue { peers, topic: TOPIC }, timeout.saturating_sub(clock::since(started)));
            let is_in_the_way = |others: &Vec<Subject>| {
                let mut claimed = Claimed::new();
                add(others, &mut claimed);
                Ok(claim.subjects.iter().any(|subject| is_among(subject, &claimed)))
            };
            claim.turn = Some(queue.await_turn(&claim.subjects, left, interrupt, is_in_the_way)?);
        }
        Ok(claim)
    }

    /// Keeps apart the work that goes by one name. Its holder claims nothing more.
    pub fn take_turn<'a>(
        &'a self,
        peers: &'a dyn Peers,
        name: &str,
        timeout: Duration,
        interrupt: &Interrupt,
    ) -> Result<Claim<'a>> {
        // No database has an empty name.
        self.claim(peers, vec![Subject::table("", name)], timeout, interrupt)
    }

    fn claim_here(
        &self,
        subjects: Vec<Subject>,
        timeout: Duration,
        interrupt: &Interrupt,
    ) -> Result<Claim<'_>> {
        let started = clock::now();
        let mut claimed = self.claimed.lock();
        while subjects.iter().any(|subject| is_among(subject, &claimed)) {
            interrupt.check()?;
            if clock::since(started) >= timeout {
                return Err(lock_wait_timeout());
            }
            clock::wait_for(&self.released, &mut claimed, INTERRUPT_CHECK_INTERVAL);
        }
        add(&subjects, &mut claimed);
        Ok(Claim { coordinator: self, subjects, turn: None })
    }
}

/// [`Coordinator::take_turn`] for a statement.
pub fn take_turn<'a>(name: &str, state: &State<'a>) -> Result<Claim<'a>> {
    let (engine, timeout) = (state.engine, state.settings().metadata_lock_timeout);
    engine.schema_changes.take_turn(engine.store.peers(), name, timeout, &state.process.interrupt)
}

fn add(subjects: &[Subject], claimed: &mut Claimed) {
    for Subject { database, table } in subjects {
        claimed.entry(database.clone()).or_default().insert(table.clone());
    }
}

fn is_among(Subject { database, table }: &Subject, claimed: &Claimed) -> bool {
    claimed
        .get(database)
        .is_some_and(|tables| table.is_none() || tables.contains(&None) || tables.contains(table))
}

impl Claim<'_> {
    pub fn subjects(&self) -> &[Subject] {
        &self.subjects
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        drop(self.turn.take());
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
            |subject| coordinator.claim_here(vec![subject], Duration::ZERO, &Interrupt::default());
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
