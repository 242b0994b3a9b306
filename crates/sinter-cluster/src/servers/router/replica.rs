//! A server's replica, which spares it the reads of a backfill.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use sinter_types::Result;

use crate::backend::{Marks, Page, Scan, Server, ServerUrl};
use crate::servers::errors;
use crate::servers::manifest::Label;

/// A replica that is down would otherwise cost a wait for each page.
const REST_AFTER_FAILURE: Duration = Duration::from_secs(30);

pub struct Replica {
    url: ServerUrl,
    server: Arc<dyn Server>,
    cluster: u64,
    failed_at: Mutex<Option<Instant>>,
}

impl Replica {
    pub fn new(url: ServerUrl, server: Arc<dyn Server>, cluster: u64) -> Self {
        Self { url, server, cluster, failed_at: Mutex::default() }
    }

    /// `None` if it is down, or has not come as far as `fence`.
    pub fn scan(&self, scans: &[Scan<'_>], fence: u64) -> Option<(Vec<Page>, Marks)> {
        if self.failed_at.lock().is_some_and(|at| at.elapsed() < REST_AFTER_FAILURE) {
            return None;
        }
        self.try_scan(scans, fence).unwrap_or_else(|error| {
            tracing::warn!("not reading from the replica {}: {}", self.url, error.message());
            *self.failed_at.lock() = Some(Instant::now());
            None
        })
    }

    fn try_scan(&self, scans: &[Scan<'_>], fence: u64) -> Result<Option<(Vec<Page>, Marks)>> {
        let label = Label::read(&self.url, &self.server.survey()?)?;
        if label.is_none_or(|label| label.manifest.cluster != self.cluster) {
            return Err(errors::not_a_member(&self.url));
        }
        let partitions: Vec<_> = scans.iter().flat_map(|scan| scan.partitions).copied().collect();
        let has_caught_up =
            self.server.status(&partitions)?.iter().all(|it| it.marks.fence >= fence);
        has_caught_up.then(|| self.server.scan(scans)).transpose()
    }
}
