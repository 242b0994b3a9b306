//! Finding the rows in ranges of an ASYNC index.
//!
//! On a cluster the index goes on changing during the read. So after each page, the rows that have
//! changed up to its reach are set aside too, unless the read has passed their entries already.

use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;
use sinter_store::fed::{Document, EntryView, Hits, VisitHits, page_sizes};
use sinter_store::format::entry::EntryReader;
use sinter_store::format::keys::Key;
use sinter_store::{KeyRange, Transaction, Visit};
use sinter_types::Result;

use super::Reading;
use super::overlay::{Overlay, in_pages};

pub struct EntryScan<'a> {
    reading: &'a Reading,
    view: Box<dyn EntryView + 'a>,
    overlay: Rc<Overlay>,
    /// Sorted and disjoint.
    ranges: &'a [KeyRange],
    reverse: bool,
    /// The rows that have changed during the read, each with its document if that is still to come.
    late: HashMap<Key, Option<Arc<Document>>>,
    reach: u64,
}

impl Reading {
    pub fn entries<'a>(
        &'a self,
        transaction: &'a dyn Transaction,
        ranges: &'a [KeyRange],
        reverse: bool,
    ) -> Result<EntryScan<'a>> {
        let view =
            transaction.open_entries(&self.documenter.index)?.ok_or_else(|| self.unbuilt())?;
        let overlay = self.overlay(view.mark(), transaction)?;
        let (reach, late) = (view.mark().reach, HashMap::default());
        Ok(EntryScan { reading: self, view, overlay, ranges, reverse, late, reach })
    }
}

impl EntryScan<'_> {
    /// The rows that the index has as the statement sees them, in its order.
    pub fn indexed_hits(&mut self, first_page: usize, visit: &mut VisitHits) -> Result<()> {
        let index = &self.reading.documenter.index;
        let (reader, mut row) = (EntryReader::new(&index.table, &index.index), Vec::new());
        let mut ranges: Vec<_> = self.ranges.to_vec();
        if !self.reverse {
            ranges.reverse();
        }
        for size in page_sizes(first_page) {
            let mut rows = Vec::new();
            while rows.len() < size
                && let Some(unread) = ranges.pop()
            {
                let page = self.view.page(&unread, self.reverse, size - rows.len())?;
                self.set_aside(page.reach, &unread)?;
                for key in &page.keys {
                    row.clear();
                    reader.write_row_key(key, &[], &mut row)?;
                    let is_current = !self.overlay.has(&row) && !self.late.contains_key(&row[..]);
                    rows.extend(is_current.then(|| Key::from_slice(&row)));
                }
                ranges.extend(page.rest);
            }
            if rows.is_empty() || visit(Hits { rows, last: Vec::new() })? == Visit::Stop {
                break;
            }
        }
        Ok(())
    }

    /// The others, in the same order.
    pub fn recent_hits(&self, first_page: usize, visit: &mut VisitHits) -> Result<()> {
        let late = self.late.iter().filter_map(|(row, it)| Some((row, it.as_ref()?)));
        let documents = self.overlay.seen().chain(late);
        let entries = documents.filter_map(|(row, it)| Some((it.values.first()?, row)));
        let mut entries: Vec<_> = entries.filter(|(key, _)| self.is_wanted(key)).collect();
        entries.sort_unstable();
        if self.reverse {
            entries.reverse();
        }
        let hits: Vec<_> = entries.into_iter().map(|(_, row)| (Vec::new(), row)).collect();
        in_pages(&hits, first_page, visit)
    }

    fn set_aside(&mut self, reach: u64, unread: &KeyRange) -> Result<()> {
        let is_ahead = |document: &Arc<Document>| {
            let is_ahead =
                |key: &Key| if self.reverse { *key < unread.end } else { *key >= unread.start };
            document.values.iter().any(is_ahead)
        };
        self.reading.visit_changes(self.reach..reach, |change| {
            if !self.overlay.has(&change.row) {
                let seen = || change.old.clone().filter(is_ahead);
                self.late.entry(change.row.clone()).or_insert_with(seen);
            }
        })?;
        self.reach = self.reach.max(reach);
        Ok(())
    }

    fn is_wanted(&self, key: &Key) -> bool {
        let next = self.ranges.get(self.ranges.partition_point(|range| range.end <= *key));
        next.is_some_and(|range| range.start <= *key)
    }
}
