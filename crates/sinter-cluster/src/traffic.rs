//! Counts what a link sends, and tells the engine what a read costs.

use std::cell::Cell;
use std::collections::BTreeSet;

use parking_lot::Mutex;
use sinter_catalog::{Index, Table};
use sinter_store::{KeyRange, Remote, Spread, Traffic};

use crate::backend::{Address, Scan};
use crate::{Link, Placement};

thread_local! {
    static OF_THREAD: Cell<Traffic> = Cell::default();
    static RUNS_STATEMENTS: Cell<bool> = Cell::default();
}

/// What any other thread sends is background work.
pub fn note_thread_runs_statements() {
    RUNS_STATEMENTS.set(true);
}

#[derive(Default)]
pub struct Meter(Mutex<Traffic>);

impl Meter {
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

impl Remote for Link {
    fn spread(&self, table: &Table, index: &Index, ranges: &[KeyRange], pinned: usize) -> Spread {
        Placement::of(table, index, self.layout).spread(ranges, pinned)
    }

    fn traffic(&self) -> Traffic {
        *self.meter.0.lock()
    }

    fn traffic_of_thread(&self) -> Traffic {
        OF_THREAD.get()
    }
}
