//! A node's way to the partitions. It carries the node's clock out with each batch, and brings the
//! marks of each reply back.

mod fates;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;
use sinter_catalog::{Index, Table};
use sinter_store::{KeyRange, Remote, Spread, Traffic};
use sinter_types::Result;

use crate::backend::{
    Address, Backend, Batch, Item, Key, Marks, Page, Partition, Scan, Status, Stored, Verdict,
};
use crate::format::AttemptId;
use crate::traffic::{self, Meter};
use crate::{Fate, Layout, Placement, Time, Timestamp};

const RECORDS_PER_PAGE: usize = 1000;

pub struct Link {
    backend: Arc<dyn Backend>,
    pub time: Arc<dyn Time>,
    pub layout: Layout,
    marks: Mutex<Marks>,
    meter: Meter,
    own_fates: Mutex<BTreeMap<AttemptId, Fate>>,
}

impl Link {
    pub fn new(backend: Arc<dyn Backend>, time: Arc<dyn Time>, layout: Layout) -> Self {
        Self {
            backend,
            time,
            layout,
            marks: Mutex::default(),
            meter: Meter::default(),
            own_fates: Mutex::default(),
        }
    }

    /// The node's clock, and the highest horizon and fence that any reply has carried. So a reader
    /// looks at them after it has read.
    pub fn marks(&self) -> Marks {
        *self.marks.lock()
    }

    /// Until the next reply.
    pub(crate) fn forget_fence(&self) {
        self.marks.lock().fence = 0;
    }

    /// A time that this node has not given before, above all that it has seen.
    pub fn tick(&self) -> Timestamp {
        let wall = self.time.wall();
        let mut marks = self.marks.lock();
        marks.clock = marks.clock.next().max(wall);
        marks.clock
    }

    pub fn get(&self, addresses: &[Address]) -> Result<Vec<Option<Stored>>> {
        if addresses.is_empty() {
            return Ok(Vec::new());
        }
        self.meter.count_get(addresses);
        self.backend.get(addresses).map(|reply| self.learn(reply))
    }

    pub fn get_one(&self, address: Address) -> Result<Option<Stored>> {
        Ok(self.get(&[address])?.pop().flatten())
    }

    /// Those that exist.
    pub fn get_items(&self, addresses: Vec<Address>) -> Result<Vec<Item>> {
        let stored = self.get(&addresses)?;
        let item = |(address, stored): (_, Option<_>)| Some(Item { address, stored: stored? });
        Ok(addresses.into_iter().zip(stored).filter_map(item).collect())
    }

    pub fn scan(&self, scans: &[Scan<'_>]) -> Result<Vec<Page>> {
        if scans.is_empty() {
            return Ok(Vec::new());
        }
        self.meter.count_scan(scans);
        self.backend.scan(scans).map(|reply| self.learn(reply))
    }

    pub fn page(&self, scan: Scan<'_>) -> Result<Page> {
        Ok(self.scan(&[scan])?.pop().unwrap_or_default())
    }

    /// Those of the first page that has any.
    pub fn first_items(&self, mut scan: Scan<'_>) -> Result<Vec<Item>> {
        while !scan.keys.is_empty() {
            match self.page(scan.clone())? {
                Page { items, rest: Some(rest) } if items.is_empty() => scan.keys = rest,
                page => return Ok(page.items),
            }
        }
        Ok(Vec::new())
    }

    /// Those of all pages, which are of different moments.
    pub fn all_items(&self, mut scan: Scan<'_>) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        loop {
            let page = self.page(scan.clone())?;
            items.extend(page.items);
            let Some(rest) = page.rest else { return Ok(items) };
            scan.keys = rest;
        }
    }

    /// Every item in a range of the first partition.
    pub(crate) fn read_records(&self, keys: Range<Key>) -> Result<Vec<Item>> {
        let partitions = &[Partition::FIRST];
        self.all_items(Scan { partitions, keys, reverse: false, limit: RECORDS_PER_PAGE })
    }

    /// See [`Backend::scan_replica`].
    pub fn scan_replica(&self, scans: &[Scan<'_>], fence: u64) -> Result<Vec<Page>> {
        self.meter.count_scan(scans);
        self.backend.scan_replica(scans, fence).map(|reply| self.learn(reply))
    }

    pub fn write(&self, mut batches: Vec<Batch>) -> Vec<Verdict> {
        if batches.is_empty() {
            return Vec::new();
        }
        self.meter.count_write(batches.len());
        let clock = self.tick();
        // A batch that only raises marks must not leave the other partitions behind in its turn.
        for batch in batches.iter_mut().filter(|it| !it.writes.is_empty() || it.decision.is_some())
        {
            batch.raise.clock = batch.raise.clock.max(clock);
        }
        self.learn(self.backend.write(&batches))
    }

    pub fn raise(&self, partitions: impl Iterator<Item = Partition>, raise: Marks) -> Result<()> {
        let batches = partitions.map(|partition| Batch { raise, ..Batch::new(partition) });
        self.write(batches.collect()).into_iter().try_for_each(|it| it.has_landed().map(drop))
    }

    pub fn status(&self, partitions: &[Partition]) -> Result<Vec<Status>> {
        self.meter.count_read(partitions.len());
        let statuses = self.backend.status(partitions)?;
        statuses.iter().for_each(|status| self.learn(((), status.marks)));
        Ok(statuses)
    }

    pub fn delete_range(&self, partitions: &[Partition], keys: &Range<Key>) -> Result<()> {
        self.meter.count_write(partitions.len());
        self.backend.delete_range(partitions, keys)
    }

    fn learn<T>(&self, (reply, marks): (T, Marks)) -> T {
        self.marks.lock().raise(marks);
        reply
    }
}

impl Remote for Link {
    fn spread(&self, table: &Table, index: &Index, ranges: &[KeyRange], pinned: usize) -> Spread {
        Placement::of(table, index, self.layout).spread(ranges, pinned)
    }

    fn traffic(&self) -> Traffic {
        self.meter.total()
    }

    fn traffic_of_thread(&self) -> Traffic {
        traffic::of_thread()
    }
}
