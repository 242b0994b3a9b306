//! Counts what a link sends.

use std::cell::Cell;
use std::collections::BTreeSet;

use parking_lot::Mutex;
use sinter_store::Traffic;

use crate::backend::{Address, Scan};

thread_local! {
    static OF_THREAD: Cell<Traffic> = Cell::default();
    static RUNS_STATEMENTS: Cell<bool> = Cell::default();
}

/// What any other thread sends is background work.
pub fn note_thread_runs_statements() {
    RUNS_STATEMENTS.set(true);
}

pub fn of_thread() -> Traffic {
    OF_THREAD.get()
}

#[derive(Default)]
pub struct Meter(Mutex<Traffic>);

impl Meter {
    pub fn total(&self) -> Traffic {
        *self.0.lock()
    }

    pub fn count_get(&self, addresses: &[Address]) {
        self.count_read(BTreeSet::from_iter(addresses.iter().map(|it| it.partition)).len());
    }

    pub fn count_scan(&self, scans: &[Scan<'_>]) {
        self.count_read(scans.iter().map(|scan| scan.partitions.len()).sum());
    }

    pub fn count_read(&self, requests: usize) {
        self.add(requests as u64, false);
    }

    pub fn count_write(&self, requests: usize) {
        self.add(requests as u64, true);
    }

    fn add(&self, requests: u64, is_durable: bool) {
        let added = |sum: Traffic| match RUNS_STATEMENTS.get() {
            false => Traffic { background_requests: sum.background_requests + requests, ..sum },
            true => Traffic {
                round_trips: sum.round_trips + 1,
                durable_round_trips: sum.durable_round_trips + u64::from(is_durable),
                requests: sum.requests + requests,
                ..sum
            },
        };
        OF_THREAD.set(added(OF_THREAD.get()));
        let mut total = self.0.lock();
        *total = added(*total);
    }
}
