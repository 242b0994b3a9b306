//! What a node gives to the feeds that it runs.

use std::time::Duration;

use sinter_binlog::Binlog;
use sinter_catalog::FeedId;
use sinter_store::Store;
use sinter_types::Interrupt;

use crate::Queue;

pub const TICK: Duration = Duration::from_millis(100);

pub struct Host<'a> {
    pub store: &'a dyn Store,
    pub binlog: &'a Binlog,
    pub queues: &'a [Queue],
    /// As SHOW FEEDS is to name it.
    pub node: &'a str,
    pub stop: &'a Interrupt,
}

impl Host<'_> {
    pub(crate) fn is_to_run(&self, feed: FeedId) -> bool {
        let (catalog, peers) = (self.store.catalog(), self.store.peers());
        self.stop.check().is_ok()
            && catalog.policy().feeds.iter().any(|it| it.id == feed && !it.is_paused)
            && peers.is_leader()
            && peers.require_membership().is_ok()
    }
}
