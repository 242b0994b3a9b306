//! The part of the contract that reads SEARCH and FULLTEXT indexes.

use std::cmp::Ordering;

use sinter_types::Result;

use super::{FedIndex, Filter, Mark, Ranking, Sink};
use crate::Visit;
use crate::format::keys::Key;

const MAX_PAGE_ROWS: usize = 2048;

pub trait SearchSink: Sink {
    /// `None` if the index is missing.
    fn open(&self, index: &FedIndex) -> Result<Option<Box<dyn SearchView>>>;

    /// About how many documents pass.
    fn estimate(&self, index: &FedIndex, filter: &Filter) -> Result<u64>;
}

/// An index at one moment. Every answer is exact and whole, or an error.
pub trait SearchView {
    fn mark(&self) -> &Mark;

    fn can_order(&self, _: &Order) -> bool {
        true
    }

    /// Gives the documents that pass, in [pages](page_sizes) that follow one another in the order.
    fn hits(
        &self,
        filter: &Filter,
        order: &Order,
        first_page: usize,
        visit: &mut VisitHits<'_>,
    ) -> Result<()>;

    /// How many documents pass each.
    fn counts(&self, filters: &[Filter]) -> Result<Vec<u64>>;

    /// The number of words in a text field, over all documents but those of some sorted rows.
    fn length(&self, field: usize, except: &[Key]) -> Result<u64>;

    /// One for each combination of values among the documents that pass. `None` if there are more
    /// than `limit`.
    fn tallies(
        &self,
        filter: &Filter,
        fields: &[usize],
        limit: usize,
    ) -> Result<Option<Vec<Tally>>>;
}

pub enum Order {
    Any,
    /// Value fields, and whether each descends.
    Values(Vec<(usize, bool)>),
    /// The highest score first.
    Rank(Ranking),
}

impl Order {
    /// Of two documents, by what they are ordered by.
    pub fn compare(&self, left: &[Key], right: &[Key]) -> Ordering {
        let Self::Values(fields) = self else { return left.cmp(right) };
        let parts = left.iter().zip(right).zip(fields);
        let orders = parts.map(|((left, right), (_, descends))| match descends {
            true => right.cmp(left),
            false => left.cmp(right),
        });
        orders.fold(Ordering::Equal, Ordering::then)
    }

    /// Scores are positive, so their bits order as they do.
    pub fn key_of_score(score: f32) -> Key {
        Key::from_slice(&(!score.to_bits()).to_be_bytes())
    }
}

pub type VisitHits<'a> = dyn FnMut(Hits) -> Result<Visit> + 'a;

/// A page that is not empty.
pub struct Hits {
    /// In any order.
    pub rows: Vec<Key>,
    /// What the page's last document is ordered by: its values, or the key of its score.
    pub last: Vec<Key>,
}

pub struct Tally {
    pub values: Vec<Key>,
    pub count: u64,
    /// One of its rows, since a key may not give its value back.
    pub row: Key,
}

/// They double, so that a read which stops early wastes little.
pub fn page_sizes(first: usize) -> impl Iterator<Item = usize> {
    let first = first.clamp(1, MAX_PAGE_ROWS);
    std::iter::successors(Some(first), |size| Some(MAX_PAGE_ROWS.min(size * 2)))
}
