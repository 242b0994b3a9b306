//! How far each feed has come. Field names are part of the disk format.

use serde::{Deserialize, Serialize};
use sinter_catalog::{FeedId, IndexId, TableId};
use sinter_types::{Result, Row};

use crate::{Binlog, Point, ledger};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    /// The broker has acknowledged every change before it.
    pub point: Point,
    /// `None` if none was asked for, or once it is sent.
    pub snapshot: Option<Snapshot>,
    /// Why the feed is held up.
    pub error: Option<String>,
    /// The node that runs it, or last did.
    pub node: Option<String>,
}

/// Tables are sent in order of id, and their rows in that of the primary key.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    /// Some rows may have been sent, so later changes can no longer be passed over.
    pub has_begun: bool,
    /// The last row that is acknowledged: its table, its primary key and that key's values.
    pub after: Option<(TableId, IndexId, Row)>,
}

impl Binlog {
    pub fn progress(&self, feed: FeedId) -> Result<Option<Progress>> {
        self.ledger().last_value(&ledger::under("feed", &[feed.0]))
    }

    pub fn set_progress(&self, feed: FeedId, progress: &Progress) -> Result<()> {
        self.ledger().put(&ledger::name("feed", &[feed.0]), progress)
    }

    pub fn forget_progress(&self, feed: FeedId) -> Result<()> {
        self.ledger().delete(&ledger::under("feed", &[feed.0]))
    }
}
