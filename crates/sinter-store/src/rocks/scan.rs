//! Plain reads, at a snapshot.

use std::ops::Range;
use std::sync::Arc;

use sinter_types::{Interrupt, Result, Row};

use super::consecutive::ConsecutiveKeys;
use super::cursor::{IndexSource, Pair, dangling_entry};
use super::instance::data_family;
use super::point_cache::WARMED_ENTRIES;
use super::view::View;
use crate::format::row;
use crate::{KeyRange, Scan, Visit, Visitor, errors};

/// Rows are fetched in batches that double up to this, so that a scan which stops early wastes little.
const MAX_BATCH_ROWS: usize = 64;
/// A lookup in RocksDB costs as much as this many steps of an iterator.
const HITS_PER_MISS: usize = 8;

pub struct SnapshotScan<'a> {
    scan: &'a Scan<'a>,
    source: &'a IndexSource<'a>,
    view: &'a View,
    visit: &'a mut Visitor<'a>,
    row: Row,
    is_stopped: bool,
    /// The keys of rows that are due, end to end, and where each is.
    batch_bytes: Vec<u8>,
    batch: Vec<Range<usize>>,
    batch_limit: usize,
    /// It stops in the first long range at which it has read as many entries.
    entries_left: usize,
    unread: Vec<KeyRange>,
}

impl<'a> SnapshotScan<'a> {
    pub fn new(
        scan: &'a Scan<'a>,
        source: &'a IndexSource<'a>,
        view: &'a View,
        visit: &'a mut Visitor<'a>,
    ) -> Self {
        let row = row::blank(scan.table);
        let (batch_bytes, batch) = Default::default();
        Self {
            scan,
            source,
            view,
            visit,
            row,
            is_stopped: false,
            batch_bytes,
            batch,
            batch_limit: 1,
            entries_left: usize::MAX,
            unread: Vec::new(),
        }
    }

    /// Reads about so many entries of a forward scan, and returns the ranges that are left.
    pub fn run_for(mut self, entries: usize, interrupt: &Interrupt) -> Result<Vec<KeyRange>> {
        self.entries_left = entries;
        self.run(interrupt).map(|()| self.unread)
    }

    pub fn run(&mut self, interrupt: &Interrupt) -> Result<()> {
        let reader = self.source.reader.as_ref();
        let fetches_rows = reader.is_some_and(|reader| !reader.covers(self.scan.columns));
        let batches_points = reader.is_none() && self.scan.ranges.len() > 1;
        for range in self.scan.ranges_in_order() {
            interrupt.check()?;
            if batches_points && range.is_point {
                self.add_to_batch((&range.start, &[]))?;
            } else {
                if !fetches_rows {
                    self.fetch_batch()?;
                }
                match self.consecutive_keys(range) {
                    Some(keys) => self.read_consecutive(keys)?,
                    None => self.read_range(range, fetches_rows, interrupt)?,
                }
            }
            if self.is_stopped {
                return Ok(());
            }
        }
        self.fetch_batch()
    }

    /// Under another definition than the view's, the rows' keys may not be integers.
    fn consecutive_keys(&self, range: &'a KeyRange) -> Option<ConsecutiveKeys<'a>> {
        let (table, is_primary) = (self.scan.table, self.source.reader.is_none());
        if !is_primary || range.is_point {
            return None;
        }
        let keys = ConsecutiveKeys::of(table, range, self.scan.reverse)?;
        Arc::ptr_eq(self.view.catalog.table_by_id(table.id)?, table).then_some(keys)
    }

    /// Takes rows from the point cache for as long as that has most of them.
    fn read_consecutive(&mut self, mut keys: ConsecutiveKeys) -> Result<()> {
        let (Scan { table, columns, .. }, view) = (self.scan, self.view);
        let (mut credit, mut is_dense) = (2 * HITS_PER_MISS, true);
        // Many scans want only their first row.
        let mut is_due_to_warm = (0..).map(|count| count % WARMED_ENTRIES == 1);
        while !self.is_stopped
            && let Some(key) = keys.next()
        {
            if !self.scan.reverse && is_due_to_warm.next() == Some(true) {
                view.warm(key);
            }
            let read = |image: &[u8]| row::read(table, columns, image, &mut self.row);
            if let Some(own) = self.source.own.row(key) {
                own.map_or(Ok(()), |image| self.visit_image(image))?;
            } else if let Some(outcome) = view.read_cached(key, read) {
                credit += 1;
                outcome.and_then(|()| self.visit_row())?;
            } else if credit >= HITS_PER_MISS {
                credit -= HITS_PER_MISS;
                let found = view.look_up(self.source.db, key)?;
                is_dense &= found.is_some();
                found.map_or(Ok(()), |image| self.visit_image(&image))?;
            } else {
                return self.read_uncached(&keys.rest(), is_dense);
            }
        }
        Ok(())
    }

    fn read_uncached(&mut self, range: &KeyRange, is_worth_caching: bool) -> Result<()> {
        let mut cursor = self.source.open(self.view, range, self.scan.reverse)?;
        while !self.is_stopped
            && let Some((key, image)) = cursor.current()
        {
            if is_worth_caching && self.source.own.row(key).is_none() {
                self.view.remember(key, image);
            }
            self.visit_image(image)?;
            cursor.advance()?;
        }
        Ok(())
    }

    fn read_range(
        &mut self,
        range: &KeyRange,
        fetches_rows: bool,
        interrupt: &Interrupt,
    ) -> Result<()> {
        let mut cursor = self.source.open(self.view, range, self.scan.reverse)?;
        while !self.is_stopped
            && let Some((key, value)) = cursor.current()
        {
            if self.entries_left == 0 && !range.is_point {
                return self.pause(key, range);
            }
            self.entries_left = self.entries_left.saturating_sub(1);
            match &self.source.reader {
                None => self.visit_image(value)?,
                Some(_) if fetches_rows => self.add_to_batch((key, value))?,
                Some(reader) => {
                    reader.read(self.scan.columns, key, value, &mut self.row)?;
                    self.visit_row()?;
                }
            }
            if !self.is_stopped {
                interrupt.check()?;
                cursor.advance()?;
            }
        }
        Ok(())
    }

    fn pause(&mut self, key: &[u8], range: &KeyRange) -> Result<()> {
        self.fetch_batch()?;
        if !std::mem::replace(&mut self.is_stopped, true) {
            let later = self.scan.ranges.iter().filter(|it| it.start >= range.end).cloned();
            self.unread.push(KeyRange::spanning(key.into(), range.end.clone()));
            self.unread.extend(later);
        }
        Ok(())
    }

    fn add_to_batch(&mut self, entry: Pair<'_>) -> Result<()> {
        let start = self.batch_bytes.len();
        self.source.write_row_key(entry, &mut self.batch_bytes)?;
        self.batch.push(start..self.batch_bytes.len());
        if self.batch.len() < self.batch_limit {
            return Ok(());
        }
        self.batch_limit = MAX_BATCH_ROWS.min(self.batch_limit * 2);
        self.fetch_batch()
    }

    fn fetch_batch(&mut self) -> Result<()> {
        if self.batch.is_empty() {
            return Ok(());
        }
        let (mut bytes, mut batch) =
            (std::mem::take(&mut self.batch_bytes), std::mem::take(&mut self.batch));
        let db = self.source.db;
        let keys = batch.iter().map(|span| &bytes[span.clone()]);
        let found =
            db.batched_multi_get_cf_opt(data_family(db)?, keys.clone(), false, &self.view.options);
        for (key, stored) in keys.zip(found) {
            let stored = stored.map_err(errors::storage)?;
            match self.source.own.row(key).unwrap_or(stored.as_deref()) {
                Some(image) => self.visit_image(image)?,
                None if self.source.reader.is_some() => return Err(dangling_entry()),
                None => {}
            }
            if self.is_stopped {
                break;
            }
        }
        bytes.clear();
        batch.clear();
        (self.batch_bytes, self.batch) = (bytes, batch);
        Ok(())
    }

    fn visit_image(&mut self, image: &[u8]) -> Result<()> {
        row::read(self.scan.table, self.scan.columns, image, &mut self.row)?;
        self.visit_row()
    }

    fn visit_row(&mut self) -> Result<()> {
        self.is_stopped = (self.visit)(&mut self.row)? == Visit::Stop;
        Ok(())
    }
}
