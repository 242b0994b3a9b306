//! Nodes whose calls can be taken apart, so that others get in between their parts.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use parking_lot::Mutex;
use sinter_cluster::backend::{
    Address, Backend, Batch, Key, Marks, Memory, Page, Partition, Scan, Status, Stored, Verdict,
};
use sinter_cluster::format::keys;
use sinter_cluster::{ClusterTransaction, Layout, Link, Node};
use sinter_store::Isolation;
use sinter_types::{Interrupt, Result};

use super::model::{self, Session};
use crate::protocol::rig::Sleep;

pub struct Rig {
    memory: Arc<Memory>,
    layout: Layout,
}

pub struct Member {
    pub node: Node,
    pub tap: Arc<Tap>,
}

pub struct Tap {
    memory: Arc<Memory>,
    /// Runs before each key, each partition of a scan and each batch.
    pub pause: Mutex<Box<dyn FnMut() + Send>>,
    pub longest_page: AtomicUsize,
    pub decisions: AtomicUsize,
    pub scans_of_the_past: AtomicUsize,
}

impl Rig {
    pub fn new(row_partitions: u16) -> Self {
        let layout = Layout { row_partitions, index_partitions: 0 };
        let rig = Self { memory: Arc::new(Memory::new(&layout.partitions())), layout };
        let node = rig.join().node;
        node.publish(model::creation(&node.catalog()), Vec::new()).unwrap();
        rig
    }

    pub fn join(&self) -> Member {
        let tap = Arc::new(Tap {
            memory: self.memory.clone(),
            pause: Mutex::new(Box::new(|| ())),
            longest_page: AtomicUsize::new(usize::MAX),
            decisions: AtomicUsize::new(0),
            scans_of_the_past: AtomicUsize::new(0),
        });
        let link = Link::new(tap.clone(), Arc::new(Sleep::default()), self.layout);
        Member { node: Node::start(link, std::env::temp_dir()).unwrap(), tap }
    }
}

impl Member {
    pub fn begin(&self, isolation: Isolation) -> Session<'_> {
        Session::new(Box::new(ClusterTransaction::new(&self.node, isolation, Interrupt::default())))
    }

    pub fn session(&self) -> Session<'_> {
        self.begin(Isolation::ReadCommitted)
    }
}

impl Tap {
    fn part<T>(&self, marks: &mut Marks, call: impl FnOnce() -> Result<(T, Marks)>) -> Result<T> {
        (self.pause.lock())();
        let (reply, reply_marks) = call()?;
        marks.raise(reply_marks);
        Ok(reply)
    }
}

impl Backend for Tap {
    fn get(&self, addresses: &[Address]) -> Result<(Vec<Option<Stored>>, Marks)> {
        let (mut found, mut marks) = (Vec::new(), Marks::default());
        for address in addresses.chunks(1) {
            found.extend(self.part(&mut marks, || self.memory.get(address))?);
        }
        Ok((found, marks))
    }

    fn scan(&self, scans: &[Scan<'_>]) -> Result<(Vec<Page>, Marks)> {
        let (mut merged, mut marks) = (Vec::new(), Marks::default());
        for scan in scans {
            self.scans_of_the_past
                .fetch_add(scan.keys.start.starts_with(keys::PAST).into(), SeqCst);
            let (mut pages, limit) = (Vec::new(), scan.limit.min(self.longest_page.load(SeqCst)));
            for partitions in scan.partitions.chunks(1) {
                let part = Scan { partitions, limit, ..scan.clone() };
                pages.extend(self.part(&mut marks, || self.memory.scan(&[part]))?);
            }
            merged.push(Page::merge(pages, scan.reverse));
        }
        Ok((merged, marks))
    }

    fn write(&self, batches: &[Batch]) -> (Vec<Verdict>, Marks) {
        let (mut verdicts, mut marks) = (Vec::new(), Marks::default());
        for batch in batches.chunks(1) {
            verdicts.extend(self.part(&mut marks, || Ok(self.memory.write(batch))).unwrap());
            let is_committed = matches!(verdicts.last(), Some(Verdict::Committed { .. }));
            self.decisions.fetch_add((is_committed && batch[0].decision.is_some()).into(), SeqCst);
        }
        (verdicts, marks)
    }

    fn status(&self, partitions: &[Partition]) -> Result<Vec<Status>> {
        (self.pause.lock())();
        self.memory.status(partitions)
    }

    fn delete_range(&self, partitions: &[Partition], keys: &Range<Key>) -> Result<()> {
        self.memory.delete_range(partitions, keys)
    }
}
