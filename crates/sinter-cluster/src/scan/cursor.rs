//! A place in a scan: in its window of stored rows, merged with the transaction's own.

use std::collections::{BTreeSet, VecDeque};

use sinter_store::{KeyRange, OwnPairs};
use sinter_types::Result;

use super::pager::Pager;
use super::source::{Position, Source};
use crate::backend::Key;

/// A stored row, in whatever form the scan needs it.
pub struct Placed<T> {
    pub position: Position,
    pub row: T,
}

pub struct OwnRow<'a> {
    pub entry: &'a [u8],
    pub row_key: Key,
    pub image: &'a [u8],
}

pub enum Next<'c, T> {
    Own(&'c OwnRow<'c>),
    Stored(&'c Placed<T>),
}

pub struct Cursor<'a, T> {
    source: &'a Source<'a>,
    pub pager: Pager<'a>,
    /// In order. They may reach into later ranges.
    pub window: VecDeque<Placed<T>>,
    /// The edge at which the present range ends.
    pub range_end: Key,
    own: Option<OwnPairs<'a>>,
    next_own: Option<OwnRow<'a>>,
    /// For a multi-valued index: the own rows that have come.
    own_rows_met: Option<BTreeSet<Key>>,
}

impl<'a, T> Cursor<'a, T> {
    pub fn new(source: &'a Source<'a>) -> Self {
        let scan = source.scan;
        Self {
            source,
            pager: Pager::new(source.link, scan),
            window: VecDeque::new(),
            range_end: Key::new(),
            own: None,
            next_own: None,
            own_rows_met: scan.table.is_multi_valued(scan.index).then(BTreeSet::new),
        }
    }

    pub fn enter(&mut self, range: &KeyRange) -> Result<()> {
        self.range_end = self.source.direction.far(&range.start, &range.end).to_vec();
        self.own = self.source.own.entries_in(range);
        self.advance_own()
    }

    /// Whether the next window must be added before the next row is known.
    pub fn needs_window(&self) -> bool {
        self.window.is_empty()
            && self.source.direction.order(&self.pager.reach, &self.range_end).is_lt()
    }

    pub fn add(&mut self, rows: Vec<Placed<T>>) {
        let direction = self.source.direction;
        self.window.extend(rows);
        let window = self.window.make_contiguous();
        window.sort_by(|left, right| direction.order(&left.position.key, &right.position.key));
    }

    /// `None` at the end of the range.
    pub fn current(&self) -> Option<Next<'_, T>> {
        let direction = self.source.direction;
        let is_inside = |it: &&Placed<T>| direction.is_before(&it.position.key, &self.range_end);
        let stored = self.window.front().filter(is_inside);
        let is_first = |own: &&OwnRow<'_>| {
            stored.is_none_or(|stored| direction.order(own.entry, &stored.position.key).is_lt())
        };
        self.next_own.as_ref().filter(is_first).map(Next::Own).or(stored.map(Next::Stored))
    }

    /// Returns the row that it leaves, if that is a stored one.
    pub fn advance(&mut self) -> Result<Option<Placed<T>>> {
        match self.current() {
            Some(Next::Stored(_)) => Ok(self.window.pop_front()),
            _ => self.advance_own().map(|()| None),
        }
    }

    fn advance_own(&mut self) -> Result<()> {
        let source = self.source;
        self.next_own = None;
        while self.next_own.is_none()
            && let Some(own) = &mut self.own
            && let Some((entry, value)) =
                if source.direction.reverse { own.next_back() } else { own.next() }
        {
            let row_key = source.row_key(entry, value)?;
            let is_new = self.own_rows_met.as_mut().is_none_or(|met| met.insert(row_key.clone()));
            let image = source.own.row(&row_key).flatten().filter(|_| is_new);
            self.next_own = image.map(|image| OwnRow { entry, row_key, image });
        }
        Ok(())
    }
}
