//! Building an index while writes go on.
//!
//! Commits never write to an index that is being built. It gets its entries in log order instead,
//! so none is missed or revived, and every duplicate shows.
//!
//! 1. Sort the entries of the rows, and ingest them as files (`backfill`).
//! 2. Apply the change records since that began, until few are left.
//! 3. Hand the rest to the [`Writer`](super::writer::Writer), which from then on updates the index
//!    before each commit is visible. Writers now check their rows against it.
//! 4. Wait for the transactions that wrote without checking. A duplicate of theirs fails the build,
//!    not the transaction.
//!
//! A new primary key is built in the same way, with whole rows for entries, and so are the indexes
//! that lead to it. Writers never check against those, so any duplicate fails the build.
//!
//! Steps 1 to 3 keep a [`Milestone`], from which a build that was cut short goes on.

use std::time::Duration;

use rocksdb::WriteBatch;
use sinter_catalog::{IndexId, Table};
use sinter_types::Result;

use super::RocksStore;
use super::backfill::Backfill;
use super::follower::IndexFollower;
use super::instance::{self, Durability};
use super::milestone::Milestone;
use crate::{KeyRange, Store, Throttle, errors};

/// Records are applied this many at a time. Commits wait while the writer applies the last few.
const RECORDS_AT_ONCE: u64 = 256;

pub fn build(
    store: &RocksStore,
    table: &Table,
    index: IndexId,
    timeout: Duration,
    throttle: &Throttle,
) -> Result<()> {
    if store.writer.require_following(index).is_err() {
        store.writer.forget_failure(index);
        let catalog = store.catalog();
        let source = catalog.table_by_id(table.id).ok_or_else(errors::definition_changed)?;
        let (table, index) = source.building(index).ok_or_else(errors::definition_changed)?;
        let position = fill(&Backfill { store, source, table, index }, throttle)?;
        let mut follower = IndexFollower::new(source, table, index, position);
        throttle.begin("applying recent writes to an index", 0);
        catch_up(store, &mut follower, throttle)?;
        store.writer.attach(follower)?;
    }
    throttle.begin("waiting for open transactions", 0);
    store.wait_for_writers(&[table.id], timeout, throttle.interrupt())?;
    store.writer.require_following(index)
}

/// Returns the position after which the log must be applied.
fn fill(backfill: &Backfill, throttle: &Throttle) -> Result<u64> {
    let (store, index) = (backfill.store, backfill.index.id);
    let mut milestone = match Milestone::load(&store.db, index)? {
        Some(milestone) => milestone,
        None => {
            // A crash may have come between the first files and their milestone.
            clear(store, index)?;
            Milestone { position: u64::MAX, unread: backfill.all_rows() }
        }
    };
    while !milestone.unread.ranges.is_empty() {
        let view = store.latest();
        milestone.position = milestone.position.min(view.position);
        milestone.unread = backfill.segment(&view, milestone.unread, throttle)?;
        let mut batch = WriteBatch::new();
        milestone.add(index, &mut batch)?;
        instance::write(&store.db, batch, Durability::WithNextSync)?;
    }
    Ok(milestone.position)
}

fn clear(store: &RocksStore, index: IndexId) -> Result<()> {
    let mut entries = store.db.raw_iterator();
    let range = KeyRange::whole(index);
    entries.seek(&range.start);
    entries.status().map_err(errors::storage)?;
    if entries.key().is_some_and(|key| key < range.end.as_slice()) {
        let mut batch = WriteBatch::new();
        instance::add_index_deletion(index, &mut batch);
        instance::write(&store.db, batch, Durability::WithNextSync)?;
        store.reclaimer.compact(index);
    }
    Ok(())
}

/// Rests only while it is gaining on the writers, so that it ends at any setting of the throttle.
fn catch_up(store: &RocksStore, follower: &mut IndexFollower, throttle: &Throttle) -> Result<()> {
    let mut least_backlog = u64::MAX;
    loop {
        let backlog = store.latest().position - follower.position;
        follower.catch_up(&store.db, follower.position + backlog.min(RECORDS_AT_ONCE))?;
        if backlog <= RECORDS_AT_ONCE {
            return Ok(());
        }
        if backlog < least_backlog { throttle.pace() } else { throttle.interrupt().check() }?;
        least_backlog = least_backlog.min(backlog);
    }
}
