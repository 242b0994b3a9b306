//! Going on after the first partition has lost its last writes. What they gave out may be in use.

use sinter_types::Result;

use super::Node;
use super::records::{self, LAST_CHANGE, LAST_NODE};
use crate::Link;
use crate::backend::landed;

/// More nodes and schema changes than a replica can have missed.
const SKIPPED_IDS: u64 = 1000;

impl Node {
    /// For a time when no node can reach the first partition.
    pub fn skip_lost_ids(link: &Link) -> Result<()> {
        let keys = [LAST_NODE, LAST_CHANGE];
        let mut writes = Vec::new();
        for (key, stored) in keys.into_iter().zip(link.get(&keys.map(records::address))?) {
            let last = stored.map_or(Ok(0), |it| records::decode::<u64>(&it.value))?;
            writes.push(records::put(key, &last.saturating_add(SKIPPED_IDS))?);
        }
        landed(link.write(vec![records::batch(Vec::new(), writes)]).pop()).map(drop)
    }

    /// Publishes versions until the catalog has reached every fence, and expels the other nodes, so
    /// that they load it afresh. Returns how many versions had been lost, at least.
    pub fn outrun_lost_catalog(&self) -> Result<u64> {
        let fence = self.link.marks().fence;
        let lost = fence.saturating_sub(self.catalog().version());
        while self.catalog().version() < fence {
            self.publish(self.catalog().edit(), Vec::new())?;
        }
        for (lease, version) in self.read_leases()? {
            if lease.node != self.id().0 && !lease.is_expelled {
                self.expel(lease, version)?;
            }
        }
        self.fence_as_due().map(|()| lost)
    }
}
