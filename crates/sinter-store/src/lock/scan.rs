//! Locking reads, of the latest committed rows.
//!
//! Each step takes the next entry that the store knows of as its candidate, and then:
//!
//! 1. passes the gap before it: waits for any uncommitted insert there, and under REPEATABLE READ
//!    extends the locked range over it;
//! 2. locks the candidate's row;
//! 3. takes in what has been committed meanwhile, and starts over unless the same entry still comes
//!    next and leads to the same row.
//!
//! A commit makes itself known before it releases its locks. So after step 3 the row is the latest,
//! and nothing is missing before it.

use sinter_types::{Result, Row, Value};

use super::{Grant, Locker};
use crate::format::keys::{self, Key};
use crate::format::row;
use crate::{
    Isolation, KeyRange, Lock, LockMode, LockWait, RowFilter, Scan, Visit, Visitor, errors,
};

/// The keys from one up to, and without, another.
type Stretch<'a> = (&'a [u8], &'a [u8]);

/// A place among the committed entries of a scan's index, merged with the transaction's own.
pub trait Walk {
    /// Goes to the start of the scan's next range.
    fn enter(&mut self, range: &KeyRange) -> Result<()>;

    /// The key of the entry here, unless the range has ended. Appends the key of its row.
    fn entry(&self, row_key: &mut Vec<u8>) -> Result<Option<Key>>;

    /// Takes in what has been committed to `unread`, at least up to the entry here, and goes to its
    /// start again. False if there was nothing.
    fn refresh(&mut self, unread: &KeyRange) -> Result<bool>;

    fn read_row(&self, row_key: &[u8], row: &mut [Value]) -> Result<()>;

    /// The row here has been given out, and stays locked.
    fn keep(&mut self) {}

    fn advance(&mut self) -> Result<()>;
}

pub struct LockingScan<'a, W> {
    locks: &'a Locker<'a>,
    scan: &'a Scan<'a>,
    lock: Lock,
    keeps_ranges: bool,
    walk: &'a mut W,
    row: Row,
    /// The candidate's row.
    row_key: Vec<u8>,
}

impl<'a, W: Walk> LockingScan<'a, W> {
    pub fn new(
        locks: &'a Locker<'a>,
        isolation: Isolation,
        scan: &'a Scan<'a>,
        lock: Lock,
        walk: &'a mut W,
    ) -> Self {
        let keeps_ranges = isolation == Isolation::RepeatableRead;
        let (row, row_key) = (row::blank(scan.table), Vec::with_capacity(keys::USUAL_BYTES));
        Self { locks, scan, lock, keeps_ranges, walk, row, row_key }
    }

    pub fn run(mut self, visit: &mut Visitor<'_>) -> Result<()> {
        self.locks.join(self.scan.table.id);
        for range in self.scan.ranges_in_order() {
            if self.read_range(range, visit)? == Visit::Stop {
                break;
            }
        }
        Ok(())
    }

    fn read_range(&mut self, range: &KeyRange, visit: &mut Visitor<'_>) -> Result<Visit> {
        let mut unread = range.clone();
        self.walk.enter(range)?;
        loop {
            self.locks.interrupt.check()?;
            self.row_key.clear();
            let candidate = self.walk.entry(&mut self.row_key)?;
            if let Some(claim) = self.pass_gap(range, &unread, candidate.as_deref()) {
                self.wait_for_insert(&claim)?;
                self.walk.refresh(&unread)?;
                continue;
            }
            let Some(key) = candidate else {
                if self.walk.refresh(&unread)? && self.walk.entry(&mut self.row_key)?.is_some() {
                    continue;
                }
                return Ok(Visit::Matched);
            };
            let grant = self.lock_row(range)?;
            if self.walk.refresh(&unread)? && !self.still_leads_to_row(&key)? {
                if let Some(grant) = grant {
                    self.locks.release(&self.row_key, grant);
                }
                continue;
            }
            if let Some(grant) = grant
                && self.give_row(grant, visit)? == Visit::Stop
            {
                return Ok(Visit::Stop);
            }
            if range.is_point {
                return Ok(Visit::Matched);
            }
            match self.scan.reverse {
                true => unread.end = key,
                false => unread.start = keys::successor(&key),
            }
            self.walk.advance()?;
        }
    }

    fn give_row(&mut self, grant: Grant, visit: &mut Visitor<'_>) -> Result<Visit> {
        self.walk.read_row(&self.row_key, &mut self.row)?;
        let verdict = visit(&mut self.row)?;
        match verdict {
            Visit::Rejected if !self.keeps_ranges => self.locks.release(&self.row_key, grant),
            _ => self.walk.keep(),
        }
        Ok(verdict)
    }

    fn still_leads_to_row(&self, key: &[u8]) -> Result<bool> {
        let mut row_key = Vec::new();
        Ok(self.walk.entry(&mut row_key)?.as_deref() == Some(key) && row_key == self.row_key)
    }

    /// Returns the claim to wait for, if there is one before the candidate.
    fn pass_gap(
        &self,
        range: &KeyRange,
        unread: &KeyRange,
        candidate: Option<&[u8]>,
    ) -> Option<Key> {
        let past_candidate;
        let (gap, passed): (Stretch<'_>, Stretch<'_>) = match candidate {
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
    fn lock_row(&mut self, range: &KeyRange) -> Result<Option<Grant>> {
        if let Some(grant) = self.locks.try_lock(&self.row_key, self.lock.mode) {
            return Ok(Some(grant));
        }
        if let Some(may_match) = self.filter(range) {
            self.walk.read_row(&self.row_key, &mut self.row)?;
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
        let is_semi_consistent = !self.keeps_ranges && !range.is_point && self.scan.is_primary();
        self.scan.may_match.filter(|_| is_semi_consistent)
    }
}
