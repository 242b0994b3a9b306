//! Giving back the disk space of dropped indexes and stripped rows, which writes only hide.

use std::collections::BTreeSet;
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};

use rocksdb::{BottommostLevelCompaction, CompactOptions, DB, Range, WriteBatch};
use sinter_catalog::{Catalog, Difference, IndexId};

use crate::{Compaction, KeyRange};

/// Less is left to ordinary compaction.
const MIN_RECLAIMED_BYTES: u64 = 1 << 20;

/// The indexes that no table has after the step, be it in use or retained.
pub fn dropped_indexes(before: &Catalog, step: &Difference, after: &Catalog) -> Vec<IndexId> {
    let stored = |catalog: &Catalog| -> BTreeSet<IndexId> {
        let touched = step.tables.keys().chain(step.retained_tables.keys());
        let tables = touched.flat_map(|&id| catalog.keepers(id));
        tables.flat_map(|table| table.stored_indexes()).map(|index| index.id).collect()
    };
    stored(before).difference(&stored(after)).copied().collect()
}

pub fn add_deletion(index: IndexId, batch: &mut WriteBatch) {
    let range = KeyRange::whole(index);
    batch.delete_range(range.start, range.end);
}

/// About how much of the store's files the range takes.
pub fn file_bytes(db: &DB, range: &KeyRange) -> u64 {
    db.get_approximate_sizes(&[Range::new(&range.start, &range.end)]).iter().sum()
}

/// Compacts indexes, one at a time, in the background.
pub struct Reclaimer(Option<(mpsc::Sender<Request>, JoinHandle<()>)>);

/// An index, and the other end of its [`Compaction`].
type Request = (IndexId, mpsc::Sender<()>);

impl Reclaimer {
    pub fn start(db: Arc<DB>) -> std::io::Result<Self> {
        let (sender, requests) = mpsc::channel::<Request>();
        let thread = thread::Builder::new().name("reclaimer".into()).spawn(move || {
            let mut options = CompactOptions::default();
            options.set_bottommost_level_compaction(BottommostLevelCompaction::ForceOptimized);
            for (index, _dropped_when_done) in requests {
                let range = KeyRange::whole(index);
                if file_bytes(&db, &range) >= MIN_RECLAIMED_BYTES {
                    db.compact_range_opt(Some(range.start), Some(range.end), &options);
                }
            }
        })?;
        Ok(Self(Some((sender, thread))))
    }

    pub fn reclaim(&self, index: IndexId) -> Compaction {
        let (running, done) = mpsc::channel();
        if let Some((sender, _)) = &self.0 {
            // Should the thread be gone, ordinary compaction gets there in the end.
            let _ = sender.send((index, running));
        }
        Compaction(done)
    }
}

impl Drop for Reclaimer {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.0.take() {
            drop(sender);
            let _ = thread.join();
        }
    }
}
