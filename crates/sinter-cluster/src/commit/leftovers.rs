//! What a node's own attempts have announced, and it tidies up after the client has its answer.
//!
//! Nothing depends on this. Whatever is dropped here is left to writers and to the cleaner.

use std::collections::{BTreeMap, VecDeque};

use parking_lot::Mutex;
use sinter_types::Result;

use crate::backend::{Address, Partition};
use crate::settle::{Unsettled, discard, settle_all};
use crate::{Link, Node};

/// Past this, a transaction tidies up by itself.
const MAX_QUEUED: usize = 1 << 16;
const TIDIED_AT_ONCE: usize = 2048;

#[derive(Clone)]
pub enum Leftover {
    Intent(Unsettled),
    /// A hint or a chunk of an attempt that aborted.
    Garbage(Address),
}

#[derive(Default)]
pub struct Leftovers(Mutex<VecDeque<Leftover>>);

impl Leftover {
    fn partition(&self) -> Partition {
        let (Self::Intent((address, ..)) | Self::Garbage(address)) = self;
        address.partition
    }
}

/// The transaction has released its locks.
pub fn leave(node: &Node, leftovers: Vec<Leftover>) {
    if leftovers.is_empty() {
        return;
    }
    let mut queue = node.commits.leftovers.0.lock();
    if queue.len() + leftovers.len() <= MAX_QUEUED {
        return queue.extend(leftovers);
    }
    drop(queue);
    tidy(node, leftovers);
}

/// One step of background work. True if it may have left some.
pub fn settle_some(node: &Node) -> bool {
    let mut queue = node.commits.leftovers.0.lock();
    let count = queue.len().min(TIDIED_AT_ONCE);
    let leftovers = queue.drain(..count).collect();
    drop(queue);
    tidy(node, leftovers);
    count == TIDIED_AT_ONCE
}

fn tidy(node: &Node, mut leftovers: Vec<Leftover>) {
    // A row's next writer settles it in passing, and would have to read it again if we came first.
    leftovers.retain(
        |it| !matches!(it, Leftover::Intent((row, ..)) if node.locks.is_exclusive(&row.key)),
    );
    if remove(&node.link, &leftovers).is_ok() {
        return;
    }
    // One server that is down must not keep the others from being tidied.
    let mut by_partition = BTreeMap::<_, Vec<_>>::new();
    leftovers.into_iter().for_each(|it| by_partition.entry(it.partition()).or_default().push(it));
    for (partition, leftovers) in by_partition {
        if let Err(error) = remove(&node.link, &leftovers) {
            tracing::debug!("partition {partition} is left to the cleaner: {}", error.message());
        }
    }
}

fn remove(link: &Link, leftovers: &[Leftover]) -> Result<()> {
    let (mut intents, mut garbage) = (Vec::new(), Vec::new());
    for leftover in leftovers.iter().cloned() {
        match leftover {
            Leftover::Intent(intent) => intents.push(intent),
            Leftover::Garbage(address) => garbage.push(address),
        }
    }
    settle_all(link, &intents)?;
    discard(link, &garbage)
}
