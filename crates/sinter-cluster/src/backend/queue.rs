//! Lets the batches that wait for one server share a write.
//!
//! A partition commits one write at a time, and each waits for a sync. So a caller whose batch can
//! go takes along all the others that can, writes them as one *group* on its own thread, and hands
//! out the verdicts. No two groups under way share a partition, and a partition's batches keep
//! their order.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ops::Range;

use parking_lot::{Condvar, Mutex, MutexGuard};

use super::{Batch, Marks, Partition, Verdict};

/// Groups under way at once. With more, each would be smaller and the syncs no fewer.
const MAX_GROUPS: usize = 4;
/// A group takes no further batch once it has this many checks and writes, or this many bytes.
const FULL_KEYS: usize = 4 * Batch::MAX_KEYS;
const FULL_BYTES: usize = 4 * Batch::USUAL_BYTES;

type Ticket = u64;

#[derive(Default)]
pub struct Queue {
    state: Mutex<State>,
    group_ended: Condvar,
}

#[derive(Default)]
struct State {
    next_ticket: Ticket,
    waiting: VecDeque<(Ticket, Batch)>,
    groups: usize,
    busy: BTreeSet<Partition>,
    answers: BTreeMap<Ticket, (Verdict, Marks)>,
}

impl Queue {
    /// `write_group` gives each batch a verdict, and the marks of its partition.
    pub fn write(
        &self,
        batches: &[Batch],
        write_group: impl Fn(&[Batch]) -> Vec<(Verdict, Marks)>,
    ) -> (Vec<Verdict>, Marks) {
        let copies = batches.to_vec();
        let mut state = self.state.lock();
        let own = state.next_ticket..state.next_ticket + batches.len() as Ticket;
        state.next_ticket = own.end;
        state.waiting.extend(own.clone().zip(copies));
        let (mut verdicts, mut marks) = (Vec::with_capacity(batches.len()), Marks::default());
        while verdicts.len() < batches.len() {
            if let Some(answer) = state.answers.remove(&(own.start + verdicts.len() as Ticket)) {
                verdicts.push(answer.0);
                marks.raise(answer.1);
            } else if state.can_start(&own) {
                let (tickets, group) = state.start_group();
                let answers = MutexGuard::unlocked(&mut state, || write_group(&group));
                state.end_group(&group, tickets.into_iter().zip(answers));
                self.group_ended.notify_all();
            } else {
                self.group_ended.wait(&mut state);
            }
        }
        (verdicts, marks)
    }
}

impl State {
    fn can_start(&self, own: &Range<Ticket>) -> bool {
        let first = self.waiting.partition_point(|(ticket, _)| *ticket < own.start);
        let mut own = self.waiting.range(first..).take_while(|(ticket, _)| *ticket < own.end);
        self.groups < MAX_GROUPS && own.any(|(_, batch)| !self.busy.contains(&batch.partition))
    }

    /// Takes the oldest batches whose partitions are free.
    fn start_group(&mut self) -> (Vec<Ticket>, Vec<Batch>) {
        let (mut tickets, mut group) = (Vec::new(), Vec::new());
        let (mut keys, mut bytes) = (0, 0);
        for (ticket, batch) in std::mem::take(&mut self.waiting) {
            if keys >= FULL_KEYS || bytes >= FULL_BYTES || self.busy.contains(&batch.partition) {
                self.waiting.push_back((ticket, batch));
                continue;
            }
            keys += batch.checks.len() + batch.writes.len();
            bytes += batch.put_bytes();
            tickets.push(ticket);
            group.push(batch);
        }
        self.groups += 1;
        self.busy.extend(group.iter().map(|batch| batch.partition));
        (tickets, group)
    }

    fn end_group(
        &mut self,
        group: &[Batch],
        answers: impl Iterator<Item = (Ticket, (Verdict, Marks))>,
    ) {
        self.groups -= 1;
        for batch in group {
            self.busy.remove(&batch.partition);
        }
        self.answers.extend(answers);
    }
}
