//! The `Store` contract on one node.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use sinter_types::Result;

use crate::background::Background;
use crate::{Link, Node};

/// Dropping it without [`close`](Self::close) is a crash: the others wait until they expel it.
pub struct ClusterStore {
    node: Arc<Node>,
    background: Mutex<Option<Background>>,
}

impl ClusterStore {
    /// Joins the cluster. Until its background work starts, the node answers no other.
    pub fn open(link: Link, scratch: PathBuf) -> Result<Self> {
        let node = Arc::new(Node::start(link, scratch)?);
        Ok(Self { node, background: Mutex::default() })
    }

    pub fn node(&self) -> &Arc<Node> {
        &self.node
    }

    pub fn start_background_work(&self) -> io::Result<()> {
        *self.background.lock() = Some(Background::start(&self.node)?);
        Ok(())
    }

    /// Ends the background work, and leaves the cluster.
    pub fn close(&self) -> Result<()> {
        drop(self.background.lock().take());
        self.node.leave()
    }
}
