//! Giving each feed a thread, on the one node that is the leader.

use std::collections::HashMap;
use std::thread::{self, ScopedJoinHandle};
use std::time::Duration;

use sinter_binlog::Binlog;
use sinter_catalog::{Feed, FeedId};
use sinter_store::Store;
use sinter_store::errors::shutting_down;
use sinter_types::Interrupt;

use crate::Queue;
use crate::runner::Runner;

pub const TICK: Duration = Duration::from_millis(100);

pub struct Supervisor<'a> {
    pub store: &'a dyn Store,
    pub binlog: &'a Binlog,
    pub queues: &'a [Queue],
    /// As SHOW FEEDS is to name it.
    pub node: &'a str,
    pub stop: &'a Interrupt,
}

impl Supervisor<'_> {
    /// `rest` waits for a while, and tells whether to go on. If not, this returns when all feeds have ended.
    pub fn run(&self, rest: impl Fn(Duration) -> bool) {
        thread::scope(|scope| {
            let mut running = HashMap::<FeedId, ScopedJoinHandle<()>>::new();
            while rest(TICK) {
                running.retain(|_, thread| !thread.is_finished());
                for feed in &self.store.catalog().policy().feeds {
                    if !running.contains_key(&feed.id) && self.is_to_run(feed.id) {
                        let (own, thread) =
                            (Feed::clone(feed), thread::Builder::new().name("feed".into()));
                        match thread.spawn_scoped(scope, move || Runner::run(self, &own)) {
                            Ok(thread) => drop(running.insert(feed.id, thread)),
                            Err(error) => {
                                tracing::error!("cannot start feed {}: {error}", feed.name)
                            }
                        }
                    }
                }
            }
            self.stop.raise(shutting_down());
        });
    }

    pub(crate) fn is_to_run(&self, feed: FeedId) -> bool {
        let (catalog, peers) = (self.store.catalog(), self.store.peers());
        self.stop.check().is_ok()
            && catalog.policy().feeds.iter().any(|it| it.id == feed && !it.is_paused)
            && peers.is_leader()
            && peers.require_membership().is_ok()
    }
}
