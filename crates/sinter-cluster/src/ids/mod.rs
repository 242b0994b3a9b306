//! Id counters, striped over the partitions of rows.
//!
//! The ids are cut into *blocks*, and each block belongs to one partition, its *stripe*. A stripe
//! keeps a *ceiling* for each counter, below which its ids are taken. Stripes are partitions and not
//! servers, so nothing here changes when servers come and go.
//!
//! 1. A lease starts at the highest ceiling. It holds once every stripe that it touches has raised
//!    its own, each under a check of the version that was read. So no id is leased twice, and a lone
//!    node skips none.
//! 2. A lease passes over the blocks of stripes that do not answer.
//! 3. To move a counter for all, a node *recalls* it: the others give their leases back, and take no
//!    new one until it is done.

mod blocks;
mod ledger;
mod stripes;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use sinter_store::{Counters, NoticeId, Shift, Suspension};
use sinter_types::Result;

use self::ledger::Ledger;
use self::stripes::Stripes;
use crate::Node;
use crate::backend::Partition;

/// Longer than a recall waits for a silent node. It ends one whose withdrawal cannot be read.
const MAX_SUSPENSION: Duration = Duration::from_secs(20);
/// If every stripe is lost, no other shows how far they had come.
const MAX_LOST_BLOCKS: usize = 64;

pub struct Ids {
    node: Arc<Node>,
    counters: Counters,
    /// The id under which the node took its leases.
    member: AtomicU32,
    recalls: Mutex<BTreeMap<NoticeId, (Duration, Option<Suspension>)>>,
}

impl Ids {
    pub fn new(node: &Arc<Node>) -> Self {
        let (member, recalls) = Default::default();
        let counters = Counters::new(Stripes(Arc::clone(node)));
        Self { node: Arc::clone(node), counters, member, recalls }
    }

    /// A node that joins has missed the recalls before, and may have found one standing.
    pub fn counters(&self) -> &Counters {
        let member = self.node.id().0;
        if self.member.load(Ordering::Acquire) != member {
            let _given_up_anyway = self.counters.release_all();
            self.serve_recalls();
            self.member.store(member, Ordering::Release);
        }
        &self.counters
    }

    pub fn forget_dropped(&self) {
        self.counters.forget_dropped(|table| self.node.catalog().keepers(table).next().is_some());
    }

    /// One background step: begins and ends what other nodes have asked for, and answers them.
    pub fn serve_recalls(&self) {
        let (asked, now) = (self.node.recalls(), self.node.link.time.elapsed());
        self.recalls.lock().retain(|id, (since, suspension)| {
            suspension.take_if(|_| now.saturating_sub(*since) > MAX_SUSPENSION);
            asked.iter().any(|(summons, _)| summons == id)
        });
        for (summons, counter) in asked {
            if !self.recalls.lock().contains_key(&summons) {
                let suspension = self.counters.suspend(counter);
                self.recalls.lock().insert(summons, (now, Some(suspension)));
            }
            // Each time, because a node that joins again has forgotten its answers.
            self.node.answer_recall(summons);
        }
    }

    /// Moves every counter past what the `lost` partitions may have leased and forgotten. A lease
    /// that touched any other stripe shows there, so that is the run of their blocks which comes next.
    pub fn advance_past(&self, lost: &[Partition]) -> Result<()> {
        let (link, catalog) = (&self.node.link, self.node.refresh_catalog()?);
        for table in catalog.permanent_tables().chain(catalog.retained_tables()) {
            let counted = table.columns.iter().filter(|column| column.auto_increment);
            for counter in counted.map(|column| (table.id, column.id)) {
                let ledger = Ledger::read(link, counter);
                ledger.outage.clone().map_or(Ok(()), Err)?;
                let is_all_lost = ledger.ceilings.keys().all(|stripe| lost.contains(stripe));
                let limit = if is_all_lost { MAX_LOST_BLOCKS } else { usize::MAX };
                let free = ledger.first_free();
                let blocks = blocks::from(free, counter, link.layout).take(limit);
                let last = blocks.take_while(|block| lost.contains(&block.stripe)).last();
                self.counters().shift(counter, Shift::UpTo(last.map_or(free, |it| it.ids.end)))?;
            }
        }
        Ok(())
    }
}
