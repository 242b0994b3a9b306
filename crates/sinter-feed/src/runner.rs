//! One feed, for as long as it is this node's to run.

use std::thread;
use std::time::{Duration, Instant};

use sinter_binlog::{Content, Item, Progress, Reader, Transaction};
use sinter_catalog::Feed;
use sinter_store::errors::log_trimmed;
use sinter_types::Result;
use sinter_types::errors::interrupted;

use crate::errors;
use crate::format::{Formatter, Origin};
use crate::host::{Host, TICK};
use crate::outbox::Outbox;

/// A crash repeats about this much.
const SAVE_INTERVAL: Duration = Duration::from_millis(200);
const MAX_RETRY_PAUSE: Duration = Duration::from_secs(3);
/// A feed whose tables are quiet still moves on, or it would keep the log from expiring.
const ITEMS_PER_DELIVERY: usize = 10_000;

pub struct Runner<'a> {
    pub host: &'a Host<'a>,
    pub feed: &'a Feed,
    pub formatter: Formatter<'a>,
    pub outbox: Outbox,
    /// What the progress will be once the outbox is empty.
    pub queued: Progress,
    acknowledged: Progress,
    saved: (Progress, Instant),
}

impl<'a> Runner<'a> {
    pub fn run(host: &'a Host<'a>, feed: &'a Feed) {
        // The supervisor tries again.
        let Ok(Some(saved)) = host.binlog.progress(feed.id) else { return };
        let acknowledged = Progress { node: Some(host.node.to_owned()), ..saved.clone() };
        let mut runner = Self {
            host,
            feed,
            formatter: Formatter { feed, source: host.binlog.source() },
            outbox: Outbox::default(),
            queued: Progress { error: None, ..acknowledged.clone() },
            acknowledged,
            saved: (saved, Instant::now()),
        };
        runner.persevere();
    }

    fn persevere(&mut self) {
        let mut pause = TICK;
        while let Err(error) = self.follow() {
            if !self.host.is_to_run(self.feed.id) {
                break;
            }
            if self.acknowledged.error.replace(error.message().to_owned()).is_none() {
                tracing::warn!("feed {} is held up: {}", self.feed.name, error.message());
                pause = TICK;
            }
            // The store may be what has failed.
            let _ = self.save();
            let resumption = Instant::now() + pause;
            while Instant::now() < resumption && self.host.is_to_run(self.feed.id) {
                thread::sleep(TICK);
            }
            pause = MAX_RETRY_PAUSE.min(pause * 2);
        }
        let catalog = self.host.store.catalog();
        if catalog.policy().feeds.iter().any(|it| it.id == self.feed.id)
            && self.host.store.peers().is_leader()
        {
            let _repeats_some_otherwise = self.save();
        }
    }

    /// Returns only with an error.
    fn follow(&mut self) -> Result<()> {
        let binlog = self.host.binlog;
        if binlog.has_purged(&self.acknowledged.point)? {
            return Err(log_trimmed());
        }
        if !self.outbox.is_empty() {
            self.deliver()?;
        }
        let mut reader = binlog.resume(self.queued.point, self.host.stop)?;
        self.send_snapshot(&mut reader)?;
        loop {
            self.send_changes(&mut reader, u64::MAX)?;
            reader.wait(TICK)?;
        }
    }

    /// Those that there are now, up to this position of the change log.
    pub fn send_changes(&mut self, reader: &mut Reader, position: u64) -> Result<()> {
        let mut items = 0;
        while let Some(item) = reader.next_item_up_to(position)? {
            if let Item::Transaction(transaction) = item {
                self.queue(&transaction)?;
            }
            self.queued.point = *reader.point();
            items += 1;
            if self.outbox.is_full() || items % ITEMS_PER_DELIVERY == 0 {
                self.deliver()?;
            }
        }
        self.deliver()
    }

    fn queue(&mut self, transaction: &Transaction) -> Result<()> {
        let origin = |row| Origin {
            point: transaction.start,
            time: transaction.time,
            row,
            is_snapshot: false,
        };
        match &transaction.content {
            Content::Statement(statement) => {
                self.outbox.add(self.formatter.statement(statement, origin(0))?)
            }
            Content::Rows(edits) => {
                for (row, edit) in (0..).zip(edits) {
                    if self.feed.covers(&edit.layout.table.database, &edit.layout.table.name) {
                        self.outbox.add(self.formatter.row(edit, origin(row))?);
                    }
                    if self.outbox.is_full() {
                        self.deliver()?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Sends nothing that was read after the feed was paused or dropped.
    pub fn deliver(&mut self) -> Result<()> {
        let Self { host, feed, .. } = *self;
        let may_go_on = || if host.is_to_run(feed.id) { Ok(()) } else { Err(interrupted()) };
        may_go_on()?;
        let queue = host.queues.iter().find(|queue| queue.name == feed.queue);
        self.outbox.deliver(queue.ok_or_else(|| errors::missing_queue(&feed.queue))?, may_go_on)?;
        if self.acknowledged.error.is_some() {
            tracing::info!("feed {} goes on", feed.name);
        }
        self.acknowledged.clone_from(&self.queued);
        if self.saved.1.elapsed() >= SAVE_INTERVAL { self.save() } else { Ok(()) }
    }

    pub fn save(&mut self) -> Result<()> {
        if self.saved.0 != self.acknowledged {
            self.host.binlog.set_progress(self.feed.id, &self.acknowledged)?;
            self.saved = (self.acknowledged.clone(), Instant::now());
        }
        Ok(())
    }
}
