//! One node's connection to the partitions, which counts its rounds and can spoil its batches.

use std::mem;
use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;
use sinter_cluster::backend::{
    Address, Backend, Batch, Key, Marks, Memory, Page, Partition, Scan, Status, Stored, Verdict,
};
use sinter_cluster::errors::server_unavailable;
use sinter_types::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    None,
    Refused,
    /// It happens, and its verdict is lost.
    Unanswered,
    /// It is unanswered, and arrives only with [`Wire::deliver_late`].
    Delayed,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rounds {
    pub reads: usize,
    pub writes: usize,
    pub batches: usize,
}

type Rule = Box<dyn FnMut(&Batch) -> Fault + Send>;

pub struct Wire {
    memory: Arc<Memory>,
    rule: Mutex<Rule>,
    delayed: Mutex<Vec<Batch>>,
    rounds: Mutex<Rounds>,
    down: Mutex<Vec<u16>>,
    after_scan: Mutex<Option<Box<dyn FnOnce() + Send>>>,
}

impl Wire {
    pub fn new(memory: &Arc<Memory>) -> Self {
        let (delayed, rounds, down, after_scan) = Default::default();
        Self {
            memory: memory.clone(),
            rule: Mutex::new(Box::new(|_| Fault::None)),
            delayed,
            rounds,
            down,
            after_scan,
        }
    }

    /// The rule is asked before each batch. It may use the other node.
    pub fn spoil(&self, rule: impl FnMut(&Batch) -> Fault + Send + 'static) {
        *self.rule.lock() = Box::new(rule);
    }

    pub fn mend(&self) {
        self.spoil(|_| Fault::None);
    }

    /// Runs `action` just before the next deciding batch.
    pub fn before_decision(&self, action: impl FnOnce() + Send + 'static) {
        self.before(|batch| batch.decision.is_some(), action);
    }

    pub fn before(
        &self,
        is_due: impl Fn(&Batch) -> bool + Send + 'static,
        action: impl FnOnce() + Send + 'static,
    ) {
        let mut action = Some(action);
        self.spoil(move |batch| {
            action.take_if(|_| is_due(batch)).into_iter().for_each(|action| action());
            Fault::None
        });
    }

    /// Runs `action` while the reply to the next scan is on its way.
    pub fn after_scan(&self, action: impl FnOnce() + Send + 'static) {
        *self.after_scan.lock() = Some(Box::new(action));
    }

    /// These partitions refuse gets and batches, until the next call.
    pub fn take_down(&self, partitions: &[u16]) {
        *self.down.lock() = partitions.to_vec();
    }

    fn is_down(&self, partition: Partition) -> bool {
        self.down.lock().contains(&partition.0)
    }

    /// The next deciding batch meets the fault, and the node then reaches no server.
    pub fn cut_at_decision(&self, fault: Fault) {
        let mut is_cut = false;
        self.spoil(move |batch| match is_cut {
            true => Fault::Refused,
            false => {
                is_cut = batch.decision.is_some();
                if is_cut { fault } else { Fault::None }
            }
        });
    }

    pub fn deliver_late(&self) -> Vec<Verdict> {
        self.memory.write(&mem::take(&mut *self.delayed.lock())).0
    }

    /// Since the last call.
    pub fn rounds(&self) -> Rounds {
        mem::take(&mut self.rounds.lock())
    }
}

impl Backend for Wire {
    fn get(&self, addresses: &[Address]) -> Result<(Vec<Option<Stored>>, Marks)> {
        self.rounds.lock().reads += 1;
        std::thread::yield_now();
        if addresses.iter().any(|address| self.is_down(address.partition)) {
            return Err(server_unavailable("test", "down"));
        }
        self.memory.get(addresses)
    }

    fn scan(&self, scans: &[Scan<'_>]) -> Result<(Vec<Page>, Marks)> {
        self.rounds.lock().reads += 1;
        std::thread::yield_now();
        let (reply, action) = (self.memory.scan(scans), self.after_scan.lock().take());
        action.into_iter().for_each(|action| action());
        reply
    }

    fn write(&self, batches: &[Batch]) -> (Vec<Verdict>, Marks) {
        self.rounds.lock().writes += 1;
        let mut marks = Marks::default();
        let send = |batch: &Batch| {
            assert!(batch.checks.len().max(batch.writes.len()) <= Batch::MAX_KEYS);
            self.rounds.lock().batches += 1;
            std::thread::yield_now();
            let (fault, error) = (self.rule.lock()(batch), server_unavailable("test", "cut"));
            match fault {
                _ if self.is_down(batch.partition) => return Verdict::Failed(error),
                Fault::Refused => return Verdict::Failed(error),
                Fault::Delayed => self.delayed.lock().push(batch.clone()),
                Fault::Unanswered => drop(self.memory.write(std::slice::from_ref(batch))),
                Fault::None => {
                    let (mut verdicts, reply) = self.memory.write(std::slice::from_ref(batch));
                    marks.raise(reply);
                    return verdicts.remove(0);
                }
            }
            Verdict::Unknown(error)
        };
        (batches.iter().map(send).collect(), marks)
    }

    fn status(&self, partitions: &[Partition]) -> Result<Vec<Status>> {
        self.rounds.lock().reads += 1;
        self.memory.status(partitions)
    }

    fn delete_range(&self, partitions: &[Partition], keys: &Range<Key>) -> Result<()> {
        self.memory.delete_range(partitions, keys)
    }
}
