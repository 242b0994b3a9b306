//! The recent changes to one index, which its readers share so that each record is decoded once.

use std::collections::VecDeque;
use std::ops::Range;
use std::time::{Duration, Instant};

use sinter_store::errors::{LOG_TRIMMED, index_unavailable};
use sinter_store::fed::DocumentChange;
use sinter_store::{Change, ChangeRecord, Store};
use sinter_types::Result;

use super::documents::Documenter;

/// Past either, a scan is no worse.
const MAX_CHANGE_BYTES: usize = 32 << 20;
const MAX_LOG_BYTES_PER_READ: usize = 32 << 20;
/// Up to this size, changes are kept that the latest reader has no need of.
const SLACK_BYTES: usize = 2 << 20;
const RECORDS_PER_READ: u64 = 1024;
const IDLE_TIME: Duration = Duration::from_secs(10);

const TOO_FAR: &str = "it is too far from the statement's snapshot";

/// A *stretch* is the records after its start, up to and including its end.
#[derive(Default)]
pub struct Tail {
    covered: Range<u64>,
    changes: VecDeque<DocumentChange>,
    bytes: usize,
    /// A stretch that could not be read, and why. Nor can any that holds it.
    impassable: Option<(Range<u64>, &'static str)>,
    last_use: Option<Instant>,
}

impl Tail {
    pub fn changes(
        &mut self,
        store: &dyn Store,
        documenter: &Documenter,
        stretch: Range<u64>,
    ) -> Result<impl Iterator<Item = &DocumentChange>> {
        self.last_use = Some(Instant::now());
        if !stretch.is_empty()
            && let Some(cause) = self.cover(store, documenter, &stretch)?
        {
            return Err(index_unavailable(&documenter.index.index.name, cause));
        }
        let after = |position| self.changes.partition_point(|it| it.position <= position);
        Ok(self.changes.range(after(stretch.start)..after(stretch.end.max(stretch.start))))
    }

    pub fn forget_if_idle(&mut self) {
        if self.last_use.is_some_and(|time| time.elapsed() >= IDLE_TIME) {
            *self = Self::default();
        }
    }

    /// Returns what is in the way, if anything.
    fn cover(
        &mut self,
        store: &dyn Store,
        documenter: &Documenter,
        wanted: &Range<u64>,
    ) -> Result<Option<&'static str>> {
        if let Some((stretch, cause)) = &self.impassable
            && wanted.start <= stretch.start
            && stretch.end <= wanted.end
        {
            return Ok(Some(cause));
        }
        if wanted.start > self.covered.end || wanted.end < self.covered.start {
            (self.covered, self.changes, self.bytes) =
                (wanted.start..wanted.start, VecDeque::new(), 0);
        } else if self.bytes > SLACK_BYTES && wanted.start > self.covered.start {
            let passed = self.changes.partition_point(|it| it.position <= wanted.start);
            self.bytes -= self.changes.drain(..passed).map(|it| it.memory_bytes()).sum::<usize>();
            self.covered.start = wanted.start;
        }
        let gaps = [wanted.start..self.covered.start, self.covered.end..wanted.end];
        for gap in gaps.into_iter().filter(|gap| !gap.is_empty()) {
            let mut read =
                Read { changes: Vec::new(), bytes: self.bytes, log_bytes: 0, position: gap.start };
            if let Some(cause) = read.up_to(store, documenter, gap.end)? {
                let reached = if gap.end == wanted.end { read.position } else { wanted.end };
                self.impassable = Some((wanted.start..reached, cause));
                return Ok(Some(cause));
            }
            match gap.start < self.covered.start {
                true => read.changes.into_iter().rev().for_each(|it| self.changes.push_front(it)),
                false => self.changes.extend(read.changes),
            }
            self.covered = self.covered.start.min(gap.start)..self.covered.end.max(gap.end);
            self.bytes = read.bytes;
        }
        Ok(None)
    }
}

struct Read {
    changes: Vec<DocumentChange>,
    /// Theirs, and those that the tail has already.
    bytes: usize,
    log_bytes: usize,
    position: u64,
}

impl Read {
    fn up_to(
        &mut self,
        store: &dyn Store,
        documenter: &Documenter,
        last: u64,
    ) -> Result<Option<&'static str>> {
        // Another node's follower may know more of the log than this node does.
        if last > store.upkeep().known_position() && last > store.position()? {
            self.position = last;
            return Ok(Some("it is ahead of the change log"));
        }
        while self.position < last {
            let limit = RECORDS_PER_READ.min(last - self.position) as usize;
            let records = match store.changes_after(self.position, limit) {
                Err(error) if error.code() == LOG_TRIMMED => {
                    self.position += 1;
                    return Ok(Some("the changes that it lacks have been purged"));
                }
                records => records?,
            };
            let end = records.last().map_or(last, |record| record.number);
            for record in records.iter().take_while(|record| record.number <= last) {
                self.position = record.number;
                if let cause @ Some(_) = self.add(record, documenter)? {
                    return Ok(cause);
                }
            }
            self.position = end;
        }
        Ok(None)
    }

    fn add(
        &mut self,
        record: &ChangeRecord,
        documenter: &Documenter,
    ) -> Result<Option<&'static str>> {
        self.log_bytes += record.stored_bytes;
        if self.log_bytes > MAX_LOG_BYTES_PER_READ {
            return Ok(Some(TOO_FAR));
        }
        // Rows that were logged without the index need not have the fields that it reads.
        if let Change::Schema(schema) = &record.change
            && let Some(Some(table)) = schema.difference.tables.get(&documenter.index.table.id)
            && !table.log_fed_indexes().any(|(_, index)| index.id == documenter.index.index.id)
        {
            return Ok(Some("the table has changed since the statement's snapshot"));
        }
        let known = self.changes.len();
        documenter.add_changes(record, &mut self.changes)?;
        self.bytes += self.changes[known..].iter().map(DocumentChange::memory_bytes).sum::<usize>();
        Ok((self.bytes > MAX_CHANGE_BYTES).then_some(TOO_FAR))
    }
}
