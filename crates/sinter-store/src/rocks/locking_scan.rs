//! Locking reads, of the latest committed rows.
//!
//! Each step takes the next entry of some recent view as its candidate, and then:
//!
//! 1. passes the gap before it: waits for any uncommitted insert there, and under REPEATABLE READ
//!    extends the locked range over it;
//! 2. locks the candidate's row;
//! 3. if anything has been committed since the view, seeks again in the latest one, and starts over
//!    unless that shows the same entry leading to the same row.
//!
//! A commit publishes its view before it releases its locks. So after step 3 the row is the latest,
//! and nothing is missing before it.

use std::sync::Arc;

use sinter_types::{Result, Row};

use super::cursor::{Cursor, IndexSource, Pair};
use super::scan::ranges_in_order;
use super::transaction::RocksTransaction;
use super::view::View;
use crate::format::keys::{self, Key};
use crate::format::row;
use crate::lock::{Grant, Locker};
use crate::{
    Isolation, KeyRange, Lock, LockMode, LockWait, RowFilter, Scan, Visit, Visitor, errors,
};

pub struct LockingScan<'a> {
    transaction: &'a RocksTransaction<'a>,
    locks: &'a Locker<'a>,
    scan: &'a Scan<'a>,
    source: &'a IndexSource<'a>,
    lock: Lock,
    keeps_ranges: bool,
    is_covered: bool,
    row: Row,
    /// The candidate's row.
    row_key: Vec<u8>,
}

/// A place in one range.
struct Walk<'a> {
    cursor: Cursor<'a>,
    view: Arc<View>,
    unread: KeyRange,
}

impl<'a> LockingScan<'a> {
    pub fn new(
        transaction: &'a RocksTransaction<'a>,
        scan: &'a Scan<'a>,
        source: &'a IndexSource<'a>,
        lock: Lock,
    ) -> Self {
        Self {
            transaction,
            locks: &transaction.locks,
            scan,
            source,
            lock,
            keeps_ranges: transaction.isolation == Isolation::RepeatableRead,
            is_covered: source.reader.as_ref().is_some_and(|reader| reader.covers(scan.columns)),
            row: row::blank(scan.table),
            row_key: Vec::with_capacity(keys::USUAL_BYTES),
        }
    }

    pub fn run(mut self, visit: &mut Visitor<'_>) -> Result<()> {
        self.locks.join(self.scan.table.id);
        for range in ranges_in_order(self.scan) {
            if self.read_range(range, visit)? == Visit::Stop {
                break;
            }
        }
        Ok(())
    }

    fn read_range(&mut self, range: &KeyRange, visit: &mut Visitor<'_>) -> Result<Visit> {
        let mut walk = self.seek(range.clone())?;
        loop {
            self.locks.interrupt.check()?;
            let candidate = self.candidate(&walk)?;
            if let Some(claim) = self.pass_gap(range, &walk.unread, candidate.as_deref()) {
                self.wait_for_insert(&claim)?;
                walk = self.seek(walk.unread.clone())?;
                continue;
            }
            let Some(key) = candidate else {
                if self.refresh(&mut walk)? && walk.cursor.current().is_some() {
                    continue;
                }
                return Ok(Visit::Matched);
            };
            let grant = self.lock_row(range, &walk)?;
            if self.refresh(&mut walk)? && !self.still_leads_to_row(&walk, &key)? {
                if let Some(grant) = grant {
                    self.locks.release(&self.row_key, grant);
                }
                continue;
            }
            if let Some((grant, entry)) = grant.zip(walk.cursor.current()) {
                self.read_row(&walk.view, entry)?;
                match visit(&mut self.row)? {
                    Visit::Stop => return Ok(Visit::Stop),
                    Visit::Rejected if !self.keeps_ranges => {
                        self.locks.release(&self.row_key, grant)
                    }
                    Visit::Matched | Visit::Rejected => {}
                }
            }
            if range.is_point {
                return Ok(Visit::Matched);
            }
            match self.scan.reverse {
                true => walk.unread.end = key,
                false => walk.unread.start = keys::successor(&key),
            }
            walk.cursor.advance()?;
        }
    }

    fn seek(&self, unread: KeyRange) -> Result<Walk<'a>> {
        let view = self.transaction.store.latest();
        self.transaction.require_readable(self.scan, &view)?;
        Ok(Walk { cursor: self.source.open(&view, &unread, self.scan.reverse)?, view, unread })
    }

    /// Moves to the latest view, and tells whether that is another one.
    fn refresh(&self, walk: &mut Walk<'a>) -> Result<bool> {
        let is_stale = !self.transaction.store.is_latest(&walk.view);
        if is_stale {
            *walk = self.seek(walk.unread.clone())?;
        }
        Ok(is_stale)
    }

    /// The next entry's key. Sets `row_key`.
    fn candidate(&mut self, walk: &Walk<'_>) -> Result<Option<Key>> {
        let Some(entry) = walk.cursor.current() else { return Ok(None) };
        self.row_key.clear();
        self.source.write_row_key(entry, &mut self.row_key)?;
        Ok(Some(Key::from_slice(entry.0)))
    }

    fn still_leads_to_row(&self, walk: &Walk<'_>, key: &[u8]) -> Result<bool> {
        let Some(entry) = walk.cursor.current().filter(|entry| entry.0 == key) else {
            return Ok(false);
        };
        let mut row_key = Vec::new();
        self.source.write_row_key(entry, &mut row_key)?;
        Ok(row_key == self.row_key)
    }

    /// Returns the claim to wait for, if there is one before the candidate.
    fn pass_gap(
        &self,
        range: &KeyRange,
        unread: &KeyRange,
        candidate: Option<&[u8]>,
    ) -> Option<Key> {
        let past_candidate;
        let (gap, passed): (Pair<'_>, Pair<'_>) = match candidate {
            // The row's lock protects a point that is found.
            Some(_) if range.is_point => return None,
            None => ((&unread.start, &unread.end), (&range.start, &range.end)),
            Some(key) if self.scan.reverse => {
                past_candidate = keys::successor(key);
                ((&past_candidate, &unread.end), (&past_candidate, &range.end))
            }
            Some(key) => ((&unread.start, key), (&range.start, key)),
        };
        let waits = self.lock.wait != LockWait::SkipLocked && self.filter(range).is_none();
        self.locks.pass_gap(
            self.scan.table.id,
            waits.then_some(gap),
            self.keeps_ranges.then_some(passed),
        )
    }

    fn wait_for_insert(&self, claim: &[u8]) -> Result<()> {
        if self.lock.wait == LockWait::NoWait {
            return Err(errors::lock_not_available());
        }
        self.locks.release(claim, self.locks.lock(claim, LockMode::Shared)?);
        Ok(())
    }

    /// `None` if the row is to be passed over.
    fn lock_row(&mut self, range: &KeyRange, walk: &Walk<'_>) -> Result<Option<Grant>> {
        if let Some(grant) = self.locks.try_lock(&self.row_key, self.lock.mode) {
            return Ok(Some(grant));
        }
        if let Some((may_match, entry)) = self.filter(range).zip(walk.cursor.current()) {
            self.read_row(&walk.view, entry)?;
            if !may_match(&self.row)? {
                return Ok(None);
            }
        }
        match self.lock.wait {
            LockWait::Wait => self.locks.lock(&self.row_key, self.lock.mode).map(Some),
            LockWait::NoWait => Err(errors::lock_not_available()),
            LockWait::SkipLocked => Ok(None),
        }
    }

    /// The filter to ask before waiting, where InnoDB would make a semi-consistent read.
    fn filter(&self, range: &KeyRange) -> Option<&'a RowFilter<'a>> {
        self.scan
            .may_match
            .filter(|_| !self.keeps_ranges && !range.is_point && self.source.reader.is_none())
    }

    fn read_row(&mut self, view: &View, entry: Pair<'_>) -> Result<()> {
        let Scan { table, columns, .. } = self.scan;
        match &self.source.reader {
            Some(reader) if self.is_covered => {
                reader.read(columns, entry.0, entry.1, &mut self.row)
            }
            _ => self.source.with_image(view, entry, &self.row_key, |image| {
                row::read(table, columns, image, &mut self.row)
            }),
        }
    }
}
