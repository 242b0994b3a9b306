//! One index, as one statement sees it.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use sinter_store::errors::index_unavailable;
use sinter_store::fed::{
    Document, DocumentChange, FedIndex, Filter, Mark, Order, SearchView, Tally, VisitHits,
};
use sinter_store::format::keys::Key;
use sinter_store::{Store, Transaction};
use sinter_types::{Error, Result};

use super::documents::Documenter;
use super::overlay::Overlay;
use super::{FedIndexes, Status, is_built};

/// Each statement makes their documents anew.
const MAX_OWN_ROWS: usize = 10_000;
const MAX_TALLIES: usize = 10_000;

pub struct Reading {
    store: Arc<dyn Store>,
    pub(super) documenter: Documenter,
    status: Arc<Status>,
    snapshot: u64,
    view: OnceCell<Box<dyn SearchView>>,
    /// With the mark and the number of the transaction's writes that it was made for.
    overlay: RefCell<Option<(Rc<Overlay>, Mark, usize)>>,
}

/// A search index, and what sets it apart from the statement's snapshot.
pub struct Searcher<'a> {
    pub view: &'a dyn SearchView,
    pub overlay: Rc<Overlay>,
}

impl Reading {
    /// Takes the snapshot.
    pub fn new(fed: &FedIndexes, index: FedIndex, transaction: &dyn Transaction) -> Result<Self> {
        Ok(Self {
            store: Arc::clone(&fed.store),
            status: fed.status(index.index.id),
            documenter: Documenter::new(index),
            snapshot: transaction.start_snapshot()?,
            view: OnceCell::new(),
            overlay: RefCell::default(),
        })
    }

    pub fn searcher(
        &self,
        fed: &FedIndexes,
        transaction: &dyn Transaction,
    ) -> Result<Searcher<'_>> {
        let view = match self.view.get() {
            Some(view) => view,
            None => {
                let index = &self.documenter.index;
                let view =
                    fed.search_sink(&index.index)?.open(index)?.ok_or_else(|| self.unbuilt())?;
                self.view.get_or_init(|| view)
            }
        };
        Ok(Searcher { view: &**view, overlay: self.overlay(view.mark(), transaction)? })
    }

    pub(super) fn overlay(
        &self,
        mark: &Mark,
        transaction: &dyn Transaction,
    ) -> Result<Rc<Overlay>> {
        let (writes, index) = (transaction.writes(), &self.documenter.index);
        if let Some((overlay, own, count)) = &*self.overlay.borrow()
            && (own, *count) == (mark, writes.len())
        {
            return Ok(Rc::clone(overlay));
        }
        if !is_built(index, mark) {
            return Err(self.unbuilt());
        }
        let own_rows = writes.of_table(&index.table).map(|own| &own.rows);
        if own_rows.is_some_and(|rows| rows.len() > MAX_OWN_ROWS) {
            let cause = "the transaction has written too many of the table's rows";
            return Err(index_unavailable(&index.index.name, cause));
        }
        let (mut overlay, snapshot) = (Overlay::default(), self.snapshot);
        let stretch = mark.position.min(snapshot)..mark.reach.max(snapshot);
        self.visit_changes(stretch, |change| overlay.add(change, mark, snapshot))?;
        for (row, span) in own_rows.into_iter().flatten() {
            let document = |image| self.documenter.document(&self.documenter.decode(image)?);
            overlay.add_own(row.clone(), writes.image(span).map(document).transpose()?.flatten());
        }
        let overlay = Rc::new(overlay);
        if self.overlay.replace(Some((Rc::clone(&overlay), mark.clone(), writes.len()))).is_none() {
            self.status.reads.fetch_add(1, Relaxed);
        }
        Ok(overlay)
    }

    pub(super) fn visit_changes(
        &self,
        stretch: Range<u64>,
        visit: impl FnMut(&DocumentChange),
    ) -> Result<()> {
        if !stretch.is_empty() {
            self.status
                .tail
                .lock()
                .changes(&*self.store, &self.documenter, stretch)?
                .for_each(visit);
        }
        Ok(())
    }

    pub(super) fn unbuilt(&self) -> Error {
        index_unavailable(&self.documenter.index.index.name, "it is being built")
    }
}

impl Searcher<'_> {
    /// The hits that the index has as the statement sees them. A page may be empty.
    pub fn indexed_hits(
        &self,
        filter: &Filter,
        order: &Order,
        first_page: usize,
        visit: &mut VisitHits,
    ) -> Result<()> {
        self.view.hits(filter, order, first_page, &mut |mut hits| {
            hits.rows.retain(|row| !self.overlay.has(row));
            visit(hits)
        })
    }

    /// How many rows pass each filter.
    pub fn counts(&self, filters: &[Filter]) -> Result<Vec<u64>> {
        let uncertain = self.overlay.uncertain();
        let certain: Vec<_> =
            filters.iter().map(|it| it.clone().except(uncertain.clone())).collect();
        let counts = self.view.counts(&certain)?.into_iter().zip(filters);
        let corrected = |(count, filter): (u64, &Filter)| {
            self.corrected(count, |row, document| filter.admits(row, document).into())
        };
        Ok(counts.map(corrected).collect())
    }

    /// The number of words in a text field, over all rows.
    pub fn length(&self, field: usize) -> Result<u64> {
        let length = self.view.length(field, &self.overlay.uncertain())?;
        Ok(self.corrected(length, |_, it| it.texts.get(field).map_or(0, |words| words.length())))
    }

    /// `None` if they are too many, or if the index does not tell some values apart.
    pub fn tallies(&self, filter: &Filter, fields: &[usize]) -> Result<Option<Vec<Tally>>> {
        // Not corrected afterwards, since the row that stands for a tally must still belong to it.
        let outdated = self.overlay.indexed().filter(|(row, it)| filter.admits(row, it));
        let left_out = outdated.map(|(row, _)| row.clone()).chain(self.overlay.uncertain());
        let certain = filter.clone().except(left_out.collect());
        let Some(indexed) = self.view.tallies(&certain, fields, MAX_TALLIES)? else {
            return Ok(None);
        };
        let recent =
            self.overlay.seen().filter(|(row, it)| filter.admits(row, it)).map(|(row, it)| {
                let values =
                    fields.iter().filter_map(|field| it.values.get(*field).cloned()).collect();
                Tally { values, count: 1, row: row.clone() }
            });
        let mut tallies = BTreeMap::<Vec<Key>, Tally>::new();
        for tally in indexed.into_iter().chain(recent) {
            tallies
                .entry(tally.values.clone())
                .and_modify(|it| it.count += tally.count)
                .or_insert(tally);
        }
        let is_exact = !tallies.keys().flatten().any(|value| Document::is_cut(value));
        Ok(is_exact.then(|| tallies.into_values().collect()))
    }

    /// From a sum over the index's certain documents to that over the statement's rows.
    fn corrected(&self, sum: u64, share: impl Fn(&Key, &Document) -> u64) -> u64 {
        let seen: u64 = self.overlay.seen().map(|(row, it)| share(row, it)).sum();
        (sum + seen).saturating_sub(self.overlay.indexed().map(|(row, it)| share(row, it)).sum())
    }
}
