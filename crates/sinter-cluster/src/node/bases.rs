//! The times and catalog versions that this node's statements and snapshots read at.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::Node;
use crate::Timestamp;

/// An older base no longer holds the horizon back.
const MAX_AGE: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Default)]
pub struct Bases {
    closed: Timestamp,
    held: BTreeMap<u64, Held>,
    last_number: u64,
}

struct Held {
    time: Timestamp,
    catalog_version: u64,
    since: Duration,
}

/// Keeps what a read at its time needs, until it is dropped.
pub struct Base {
    bases: Arc<Mutex<Bases>>,
    number: u64,
    time: Timestamp,
}

impl Base {
    pub fn time(&self) -> Timestamp {
        self.time
    }
}

impl Drop for Base {
    fn drop(&mut self) {
        self.bases.lock().held.remove(&self.number);
    }
}

impl Node {
    /// The latest time that this node knows to be closed.
    pub fn closed(&self) -> Timestamp {
        self.bases.lock().closed
    }

    pub fn learn_closed(&self, time: Timestamp) {
        let mut bases = self.bases.lock();
        bases.closed = bases.closed.max(time);
    }

    /// Its time is closed. It also stands for the catalog's present version.
    pub fn hold_base(&self) -> Base {
        self.learn_closed(self.link.marks().horizon);
        self.hold(|bases| bases.closed)
    }

    /// What the horizon has passed already is not brought back.
    pub fn hold_base_at(&self, time: Timestamp) -> Base {
        self.hold(|_| time)
    }

    /// The oldest time and catalog version that anything here reads at, or will.
    pub(super) fn oldest_base(&self) -> (Timestamp, u64) {
        let (now, bases) = (self.link.time.elapsed(), self.bases.lock());
        let held = bases.held.values().filter(|held| now.saturating_sub(held.since) < MAX_AGE);
        held.fold((bases.closed, self.catalog().version()), |(time, version), held| {
            (time.min(held.time), version.min(held.catalog_version))
        })
    }

    fn hold(&self, time: impl FnOnce(&Bases) -> Timestamp) -> Base {
        let (since, mut bases) = (self.link.time.elapsed(), self.bases.lock());
        bases.last_number += 1;
        let (number, time) = (bases.last_number, time(&bases));
        bases.held.insert(number, Held { time, catalog_version: self.catalog().version(), since });
        Base { bases: Arc::clone(&self.bases), number, time }
    }
}
