//! Giving each feed a thread, on the one node that is the leader.

use std::collections::HashMap;
use std::thread::{self, ScopedJoinHandle};
use std::time::Duration;

use sinter_catalog::{Feed, FeedId};
use sinter_store::errors::shutting_down;

use crate::host::{Host, TICK};
use crate::runner::Runner;

/// `rest` waits for a while, and tells whether to go on. If not, this returns when all feeds have ended.
pub fn supervise(host: &Host<'_>, rest: impl Fn(Duration) -> bool) {
    thread::scope(|scope| {
        let mut running = HashMap::<FeedId, ScopedJoinHandle<()>>::new();
        while rest(TICK) {
            running.retain(|_, thread| !thread.is_finished());
            for feed in &host.store.catalog().policy().feeds {
                if !running.contains_key(&feed.id) && host.is_to_run(feed.id) {
                    let (own, thread) =
                        (Feed::clone(feed), thread::Builder::new().name("feed".into()));
                    match thread.spawn_scoped(scope, move || Runner::run(host, &own)) {
                        Ok(thread) => drop(running.insert(feed.id, thread)),
                        Err(error) => {
                            tracing::error!("cannot start feed {}: {error}", feed.name)
                        }
                    }
                }
            }
        }
        host.stop.raise(shutting_down());
    });
}
