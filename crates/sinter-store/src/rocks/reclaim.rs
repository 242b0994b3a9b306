//! Giving back the disk space of dropped indexes and stripped rows, which writes only hide.
//!
//! A compaction also rewrites whatever shares files with the range, so it can cost far more than it
//! frees. A dropped index therefore first loses the files that it has to itself.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use rocksdb::{BottommostLevelCompaction, CompactOptions, DB, Range, WriteBatch, properties};
use sinter_catalog::IndexId;
use sinter_types::Result;

use super::instance::{self, Durability};
use super::writer::Writer;
use crate::{Compaction, KeyRange, errors};

/// Less is left to ordinary compaction.
const MIN_RECLAIMED_BYTES: u64 = 1 << 20;
/// So are the remains of dropped indexes, until they are this share of all data.
const MAX_REMAINS_PERCENT: u64 = 10;
const SNAPSHOT_POLL_INTERVAL: Duration = Duration::from_millis(50);

/// About how much of the store's files the range takes.
pub fn file_bytes(db: &DB, range: &KeyRange) -> u64 {
    db.get_approximate_sizes(&[Range::new(&range.start, &range.end)]).iter().sum()
}

/// Works on one index at a time, in the background. Should its thread be gone, ordinary compaction
/// gets there in the end.
pub struct Reclaimer(Option<(mpsc::Sender<Request>, JoinHandle<()>)>);

enum Request {
    /// With the other end of its [`Compaction`].
    Compact(IndexId, mpsc::Sender<()>),
    /// With the first catalog version that lacks it.
    Discard(IndexId, u64),
}

impl Reclaimer {
    pub fn start(db: Arc<DB>, writer: Arc<Writer>) -> std::io::Result<Self> {
        let (sender, requests) = mpsc::channel();
        let worker = Worker { db, writer, dropped: VecDeque::new(), remains: Vec::new() };
        let thread = thread::Builder::new().name("reclaimer".into());
        Ok(Self(Some((sender, thread.spawn(move || worker.run(&requests))?))))
    }

    pub fn compact(&self, index: IndexId) -> Compaction {
        let (running, done) = mpsc::channel();
        self.send(Request::Compact(index, running));
        Compaction(done)
    }

    pub fn discard(&self, index: IndexId, dropped_in_version: u64) {
        self.send(Request::Discard(index, dropped_in_version));
    }

    fn send(&self, request: Request) {
        if let Some((sender, _)) = &self.0 {
            let _ = sender.send(request);
        }
    }
}

struct Worker {
    db: Arc<DB>,
    writer: Arc<Writer>,
    /// Deleting a file takes it from snapshots too, so these wait for the older ones.
    dropped: VecDeque<(IndexId, u64)>,
    /// The bytes that dropped indexes have in files with other data.
    remains: Vec<(IndexId, u64)>,
}

impl Worker {
    fn run(mut self, requests: &mpsc::Receiver<Request>) {
        loop {
            let patience =
                if self.dropped.is_empty() { Duration::MAX } else { SNAPSHOT_POLL_INTERVAL };
            match requests.recv_timeout(patience) {
                Ok(Request::Compact(index, _dropped_when_done)) => self.compact(index),
                Ok(Request::Discard(index, version)) => self.dropped.push_back((index, version)),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
            while let Some(&(index, version)) = self.dropped.front()
                && !self.writer.has_views_before(version)
            {
                self.dropped.pop_front();
                if let Err(error) = self.discard(index) {
                    tracing::warn!("a dropped index keeps its space for now: {error}");
                }
            }
        }
    }

    fn discard(&mut self, index: IndexId) -> Result<()> {
        let range = KeyRange::whole(index);
        if file_bytes(&self.db, &range) < MIN_RECLAIMED_BYTES {
            return Ok(());
        }
        // The first deletion may by now be in one of the files that go.
        let mut batch = WriteBatch::new();
        instance::add_index_deletion(index, &mut batch);
        instance::write(&self.db, batch, Durability::WithNextSync)?;
        self.db.delete_file_in_range(&range.start, &range.end).map_err(errors::storage)?;

        let left = Some(file_bytes(&self.db, &range)).filter(|&it| it >= MIN_RECLAIMED_BYTES);
        self.remains.extend(left.map(|bytes| (index, bytes)));
        let all = self.db.property_int_value(properties::LIVE_SST_FILES_SIZE);
        let tolerated = all.map_err(errors::storage)?.unwrap_or(0) / 100 * MAX_REMAINS_PERCENT;
        if self.remains.iter().map(|(_, bytes)| bytes).sum::<u64>() > tolerated {
            std::mem::take(&mut self.remains).into_iter().for_each(|(it, _)| self.compact(it));
        }
        Ok(())
    }

    fn compact(&self, index: IndexId) {
        let (range, mut options) = (KeyRange::whole(index), CompactOptions::default());
        options.set_bottommost_level_compaction(BottommostLevelCompaction::ForceOptimized);
        if file_bytes(&self.db, &range) >= MIN_RECLAIMED_BYTES {
            self.db.compact_range_opt(Some(range.start), Some(range.end), &options);
        }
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
