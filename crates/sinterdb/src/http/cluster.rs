//! The console's map of a cluster.

use std::sync::Arc;

use serde_json::{Value, json};
use sinter_cluster::backend::ServerUrl;
use sinter_cluster::servers::{Census, Contacts, ServerStatus};
use sinter_cluster::{Node, NodeSummary};
use sinter_types::{Error, Result};

pub struct ClusterMap {
    contacts: Contacts,
    node: Arc<Node>,
}

impl ClusterMap {
    pub fn new(servers: &[ServerUrl], node: &Arc<Node>) -> Self {
        Self { contacts: Contacts::new(servers), node: Arc::clone(node) }
    }

    pub(super) fn describe(&self) -> Result<Value> {
        let (census, link) = (Census::take(&self.contacts)?, &self.node.link);
        let server = |it: ServerStatus| {
            json!({
                "address": it.address,
                "role": it.role.to_string(),
                "state": it.state,
                "partitions": it.partitions,
                "problem": it.problem.as_ref().map(Error::message),
            })
        };
        let node = |it: NodeSummary| {
            json!({
                "id": it.id,
                "address": it.address,
                "state": if it.is_expelled { "expelled" } else { "up" },
                "silence": it.silence(link).as_secs(),
            })
        };
        // The list is on one of the servers, and the map matters most while one is down.
        let nodes =
            Node::list(link).ok().map(|nodes| Value::from_iter(nodes.into_iter().map(node)));
        Ok(json!({
            "partitions": census.manifest.layout.partitions(),
            "servers": Value::from_iter(census.status().into_iter().map(server)),
            "moving": census.manifest.moving,
            "nodes": nodes,
        }))
    }
}
