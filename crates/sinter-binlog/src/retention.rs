//! Which files to keep, and discarding the others.
//!
//! A file is *purged* at once: no reader can start in it. Its records are *trimmed* apart from that,
//! because a schema change that is under way may still read them.

use std::time::Duration;

use sinter_types::{Result, clock};

use crate::{Binlog, FileNumber, LogFile, Point, copy, tables};

/// Only whole files expire, so one that fills slowly ends after this long.
const MAX_FILE_AGE: Duration = Duration::from_secs(24 * 60 * 60);

impl Binlog {
    /// The first of `files` that the policy keeps. Age spares those from `wanted` on, and size none.
    pub fn first_to_keep(
        &self,
        files: &[LogFile],
        wanted: Option<FileNumber>,
    ) -> Option<FileNumber> {
        let catalog = self.store.catalog();
        let (retention, limit) =
            (catalog.policy().binlog_retention, catalog.policy().binlog_space_bytes);
        let mut bytes: u64 = files.iter().map(|file| file.end.weight()).sum();
        let (last, closed) = files.split_last()?;
        let is_kept = |file: &&LogFile| {
            let is_expired = !retention.is_zero() && clock::age_of(file.end.time) >= retention;
            let fits = bytes <= limit;
            bytes -= file.end.weight();
            fits && (!is_expired || wanted.is_some_and(|wanted| file.start.file >= wanted))
        };
        Some(closed.iter().find(is_kept).unwrap_or(last).start.file)
    }

    pub fn is_due_to_rotate(&self, head: &Point) -> bool {
        let retention = self.store.catalog().policy().binlog_retention;
        !retention.is_zero()
            && head.first_time.is_some_and(|it| clock::age_of(it) >= retention.min(MAX_FILE_AGE))
    }

    /// The head has reached `first`.
    pub fn purge_before(&self, first: FileNumber) -> Result<()> {
        if first > self.ledger().first_file()? { self.ledger().purge_before(first) } else { Ok(()) }
    }

    /// Frees what the purged files take, but no record after `limit`. Tells whether that was all.
    pub fn trim(&self, limit: u64) -> Result<bool> {
        let position = self.first_point()?.position();
        self.store.trim_log(position.min(limit))?;
        copy::forget_up_to(position, self.ledger())?;
        tables::forget_before(position, self.ledger())?;
        Ok(position <= limit)
    }
}

impl LogFile {
    /// Of its last record, in microseconds since the Unix epoch.
    pub fn end_time(&self) -> u64 {
        self.end.time
    }
}
