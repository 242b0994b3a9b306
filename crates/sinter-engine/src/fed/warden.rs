//! Seeing to it that a sink has the indexes of the catalog, and no others.
//!
//! It builds those that no job does: of new, truncated and returning tables, and any that is lost or
//! whose place in the log is gone. They take turns, so a large one holds up no other.

use std::cell::LazyCell;
use std::time::{Duration, Instant};

use foldhash::HashSet;
use sinter_catalog::{Catalog, IndexId};
use sinter_store::fed::{FedIndex, Sink};

use super::{FedIndexes, Listing, RETRY_INTERVAL, build};
use crate::Engine;

const TICK: Duration = Duration::from_millis(50);
const SURVEY_INTERVAL: Duration = Duration::from_secs(1);
/// One sweep serves all the catalog's changes in this time.
const SWEEP_DELAY: Duration = Duration::from_millis(250);

pub fn run(engine: &Engine, sink: &dyn Sink, mut listing: Listing) {
    let fed = &engine.fed;
    let throttle =
        engine.throttle(fed.stop.clone(), || fed.store.catalog().policy().job_cpu_percent);
    let mut unbuilt = Vec::<FedIndex>::new();
    let (mut next_survey, mut next_sweep) = (Instant::now(), Some(Instant::now()));
    while fed.rest(if unbuilt.is_empty() { TICK } else { Duration::ZERO }) {
        let (catalog, now) = (fed.store.catalog(), Instant::now());
        if listing.refresh(&catalog) {
            // Even if no index is missing: one may have come and gone since the last tick.
            next_sweep = next_sweep.or(Some(now + SWEEP_DELAY));
            next_survey = now;
            let kept = kept_indexes(&catalog);
            fed.statuses.lock().retain(|id, _| kept.contains(id));
        }
        if now >= next_survey {
            next_survey = now + SURVEY_INTERVAL;
            unbuilt =
                listing.indexes.iter().filter(|it| is_published(it, &catalog)).cloned().collect();
            forget_idle_tails(fed, &listing);
        }
        if !fed.is_in_charge(sink) {
            unbuilt.drain(..).for_each(|index| fed.note_success(&index));
            next_sweep = Some(now);
            continue;
        }
        if next_sweep.is_some_and(|time| now >= time) {
            let latest = LazyCell::new(|| kept_indexes(&fed.store.catalog()));
            let swept = sink.retain(catalog.policy().server_uuid, &|id| latest.contains(&id));
            next_sweep = swept.err().map(|_| now + RETRY_INTERVAL);
        }
        unbuilt.retain(|index| {
            let step = fed.stop.check().and_then(|()| build::step(fed, index, &throttle));
            match &step {
                // Only the follower can tell whether it fails.
                Ok(true) if catalog.policy().follows_indexes => {}
                Ok(_) => fed.note_success(index),
                Err(error) => fed.note_failure(index, error.clone()),
            }
            step == Ok(false)
        });
    }
}

/// Any other is its job's to build.
fn is_published(index: &FedIndex, catalog: &Catalog) -> bool {
    catalog
        .table_by_id(index.table.id)
        .is_some_and(|table| table.building(index.index.id).is_none())
}

/// With those of tables that an undo could bring back.
fn kept_indexes(catalog: &Catalog) -> HashSet<IndexId> {
    let tables = catalog.permanent_tables().chain(catalog.retained_tables());
    tables.flat_map(|table| table.log_fed_indexes()).map(|(_, index)| index.id).collect()
}

fn forget_idle_tails(fed: &FedIndexes, listing: &Listing) {
    for index in &listing.indexes {
        if let Some(mut tail) = fed.status(index.index.id).tail.try_lock() {
            tail.forget_if_idle();
        }
    }
}
