//! The nodes, as an operator sees them.

use std::time::Duration;

use sinter_types::Result;

use super::Node;
use super::records::{self, LEASE, Lease};
use crate::format::keys;
use crate::{Link, Timestamp};

pub struct NodeSummary {
    pub id: u32,
    /// Empty for a program that takes no connections.
    pub address: String,
    pub catalog_version: u64,
    pub is_expelled: bool,
    pub renewed: Timestamp,
}

impl NodeSummary {
    pub fn silence(&self, link: &Link) -> Duration {
        Duration::from_micros(link.time.wall().0.saturating_sub(self.renewed.0))
    }
}

impl Node {
    /// Tells operators where clients reach this node.
    pub fn set_address(&self, address: String) -> Result<()> {
        self.address.get_or_init(|| address);
        self.renew()
    }

    /// It takes no lease itself.
    pub fn list(link: &Link) -> Result<Vec<NodeSummary>> {
        let mut nodes = Vec::new();
        for item in link.read_records(keys::starting_with(LEASE))? {
            let Lease { node: id, address, catalog_version, is_expelled, .. } =
                records::decode(&item.stored.value)?;
            let renewed = item.stored.stamp;
            nodes.push(NodeSummary { id, address, catalog_version, is_expelled, renewed });
        }
        Ok(nodes)
    }
}
