//! Giving back the disk space of dropped indexes and stripped rows, which writes only hide.

use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};

use rocksdb::{BottommostLevelCompaction, CompactOptions, DB, Range, WriteBatch};
use sinter_catalog::IndexId;

use crate::{Compaction, KeyRange};

/// Less is left to ordinary compaction.
const MIN_RECLAIMED_BYTES: u64 = 1 << 20;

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
