//! What a locking read walks: the entries of the latest view.
//!
//! A commit publishes its view before it releases its locks.

use std::sync::Arc;

use sinter_types::{Result, Value};

use super::RocksStore;
use super::cursor::{Cursor, IndexSource, Pair, dangling_entry};
use super::view::View;
use crate::format::keys::Key;
use crate::format::row;
use crate::lock::Walk;
use crate::{KeyRange, Scan};

pub struct LatestWalk<'a> {
    store: &'a RocksStore,
    statement_version: u64,
    scan: &'a Scan<'a>,
    source: &'a IndexSource<'a>,
    is_covered: bool,
    /// `None` before the first range. The view outlives its cursor.
    place: Option<(Cursor<'a>, Arc<View>)>,
}

impl<'a> LatestWalk<'a> {
    pub fn new(
        store: &'a RocksStore,
        statement_version: u64,
        scan: &'a Scan<'a>,
        source: &'a IndexSource<'a>,
    ) -> Self {
        let is_covered = source.reader.as_ref().is_some_and(|reader| reader.covers(scan.columns));
        Self { store, statement_version, scan, source, is_covered, place: None }
    }

    fn current(&self) -> Option<(Pair<'_>, &View)> {
        let (cursor, view) = self.place.as_ref()?;
        Some((cursor.current()?, view))
    }
}

impl Walk for LatestWalk<'_> {
    fn enter(&mut self, range: &KeyRange) -> Result<()> {
        let view = self.store.latest();
        view.require_readable(self.scan, self.statement_version)?;
        self.place = Some((self.source.open(&view, range, self.scan.reverse)?, view));
        Ok(())
    }

    fn entry(&self, row_key: &mut Vec<u8>) -> Result<Option<Key>> {
        let Some((entry, _)) = self.current() else { return Ok(None) };
        self.source.write_row_key(entry, row_key)?;
        Ok(Some(Key::from_slice(entry.0)))
    }

    fn refresh(&mut self, unread: &KeyRange) -> Result<bool> {
        if self.place.as_ref().is_some_and(|(_, view)| self.store.is_latest(view)) {
            return Ok(false);
        }
        self.enter(unread).map(|()| true)
    }

    fn read_row(&self, row_key: &[u8], row: &mut [Value]) -> Result<()> {
        let Scan { table, columns, .. } = self.scan;
        let (entry, view) = self.current().ok_or_else(dangling_entry)?;
        match &self.source.reader {
            Some(reader) if self.is_covered => reader.read(columns, entry.0, entry.1, row),
            _ => (self.source)
                .with_image(view, entry, row_key, |image| row::read(table, columns, image, row)),
        }
    }

    fn advance(&mut self) -> Result<()> {
        self.place.as_mut().map_or(Ok(()), |(cursor, _)| cursor.advance())
    }
}
