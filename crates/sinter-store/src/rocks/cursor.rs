//! One index as a transaction sees it: stored entries, merged with its own.
//!
//! Any stored entry that leads to a row which the transaction has written is hidden, whichever
//! version of the row it came from. The entries of the transaction's own version take its place.

use std::sync::Arc;

use rocksdb::{DB, DBRawIterator};
use sinter_catalog::{Index, Table};
use sinter_types::Result;

use super::view::{Found, View};
use crate::format::entry::EntryReader;
use crate::format::keys::Key;
use crate::writes::WriteSet;
use crate::{KeyRange, OwnIndex, OwnPairs, errors};

/// A key and its value.
pub type Pair<'a> = (&'a [u8], &'a [u8]);

pub struct IndexSource<'a> {
    pub db: &'a DB,
    /// `None` for the primary key.
    pub reader: Option<EntryReader<'a>>,
    pub own: OwnIndex<'a>,
}

impl<'a> IndexSource<'a> {
    pub fn new(
        db: &'a DB,
        writes: &'a WriteSet,
        table: &'a Arc<Table>,
        index: &'a Index,
    ) -> Result<Self> {
        let reader = (index.id != table.primary_key().id).then(|| EntryReader::new(table, index));
        Ok(Self { db, reader, own: OwnIndex::new(writes, table, index)? })
    }

    /// The view must outlive the cursor.
    pub fn open(&self, view: &View, range: &KeyRange, reverse: bool) -> Result<Cursor<'_>> {
        let is_own_row = || self.reader.is_none() && self.own.row(&range.start).is_some();
        let stored = if range.is_empty() || (range.is_point && is_own_row()) {
            Stored::Point(None)
        } else if range.is_point {
            Stored::Point(
                view.look_up(self.db, &range.start)?.map(|value| (range.start.clone(), value)),
            )
        } else if reverse {
            Stored::Range(view.iterate(self.db, range, true))
        } else {
            Stored::Range(view.seek(self.db, range))
        };
        let own = self.own.entries_in(range);
        let mut cursor =
            Cursor { source: self, reverse, stored, own, next_own: None, row_key: Vec::new() };
        cursor.advance_own();
        cursor.skip_hidden()?;
        Ok(cursor)
    }

    /// Appends the key of the row that an entry leads to.
    pub fn write_row_key(&self, (key, value): Pair<'_>, out: &mut Vec<u8>) -> Result<()> {
        match &self.reader {
            Some(reader) => return reader.write_row_key(key, value, out),
            None => out.extend_from_slice(key),
        }
        Ok(())
    }

    /// Reads the image of the row that an entry of `view` leads to.
    pub fn with_image<T>(
        &self,
        view: &View,
        entry: Pair<'_>,
        row_key: &[u8],
        read: impl FnOnce(&[u8]) -> Result<T>,
    ) -> Result<T> {
        if self.reader.is_none() {
            return read(entry.1);
        }
        match self.own.row(row_key).flatten() {
            Some(image) => read(image),
            None => read(&view.look_up(self.db, row_key)?.ok_or_else(dangling_entry)?),
        }
    }
}

pub fn dangling_entry() -> sinter_types::Error {
    errors::damaged("index entry, which leads to no row")
}

enum Stored<'a> {
    Point(Option<(Key, Found<'a>)>),
    Range(DBRawIterator<'a>),
}

impl Stored<'_> {
    fn current(&self) -> Option<Pair<'_>> {
        match self {
            Self::Point(found) => found.as_ref().map(|(key, value)| (key.as_slice(), &**value)),
            Self::Range(iterator) => iterator.item(),
        }
    }

    fn advance(&mut self, reverse: bool) {
        match self {
            Self::Point(found) => *found = None,
            Self::Range(iterator) if reverse => iterator.prev(),
            Self::Range(iterator) => iterator.next(),
        }
    }
}

pub struct Cursor<'a> {
    source: &'a IndexSource<'a>,
    reverse: bool,
    stored: Stored<'a>,
    own: Option<OwnPairs<'a>>,
    next_own: Option<Pair<'a>>,
    row_key: Vec<u8>,
}

impl<'a> Cursor<'a> {
    pub fn current(&self) -> Option<Pair<'_>> {
        self.leading_own().or_else(|| self.stored.current())
    }

    pub fn advance(&mut self) -> Result<()> {
        if self.leading_own().is_some() {
            self.advance_own();
            return Ok(());
        }
        self.stored.advance(self.reverse);
        self.skip_hidden()
    }

    /// The next own entry, unless a stored one comes first.
    fn leading_own(&self) -> Option<Pair<'a>> {
        self.next_own.filter(|(own, _)| {
            self.stored.current().is_none_or(|(stored, _)| (*own < stored) != self.reverse)
        })
    }

    fn advance_own(&mut self) {
        self.next_own = self
            .own
            .as_mut()
            .and_then(|own| if self.reverse { own.next_back() } else { own.next() });
    }

    fn skip_hidden(&mut self) -> Result<()> {
        while !self.source.own.is_empty()
            && let Some(entry) = self.stored.current()
        {
            self.row_key.clear();
            self.source.write_row_key(entry, &mut self.row_key)?;
            if self.source.own.row(&self.row_key).is_none() {
                break;
            }
            self.stored.advance(self.reverse);
        }
        match &self.stored {
            Stored::Range(iterator) if !iterator.valid() => {
                iterator.status().map_err(errors::storage)
            }
            _ => Ok(()),
        }
    }
}
