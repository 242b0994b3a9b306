//! The rows of which an index may have another version than a statement sees.

use std::sync::Arc;

use foldhash::HashMap;
use sinter_store::Visit;
use sinter_store::fed::{
    Document, DocumentChange, Filter, Hits, Mark, Order, VisitHits, page_sizes,
};
use sinter_store::format::keys::Key;
use sinter_types::Result;

type Version = Option<Arc<Document>>;

#[derive(Default)]
pub struct Overlay {
    rows: HashMap<Key, Versions>,
}

struct Versions {
    /// `None` if it is not known what the index has.
    indexed: Option<Version>,
    seen: Version,
}

impl Overlay {
    /// Takes the changes in the order of the log.
    pub fn add(&mut self, change: &DocumentChange, mark: &Mark, snapshot: u64) {
        let versions = (self.rows.entry(change.row.clone())).or_insert_with(|| Versions {
            indexed: Some(change.old.clone()),
            seen: change.old.clone(),
        });
        if change.position <= snapshot {
            versions.seen.clone_from(&change.new);
        }
        if change.position <= mark.reach {
            versions.indexed = (change.position <= mark.position).then(|| change.new.clone());
        }
    }

    pub fn add_own(&mut self, row: Key, seen: Version) {
        self.rows.insert(row, Versions { indexed: None, seen });
    }

    pub fn has(&self, row: &[u8]) -> bool {
        self.rows.contains_key(row)
    }

    /// As the statement sees them.
    pub fn seen(&self) -> impl Iterator<Item = (&Key, &Arc<Document>)> {
        self.rows.iter().filter_map(|(row, it)| Some((row, it.seen.as_ref()?)))
    }

    /// As the index is known to have them.
    pub fn indexed(&self) -> impl Iterator<Item = (&Key, &Arc<Document>)> {
        self.rows.iter().filter_map(|(row, it)| Some((row, it.indexed.as_ref()?.as_ref()?)))
    }

    /// The rows of which the index may have any version, sorted.
    pub fn uncertain(&self) -> Vec<Key> {
        let rows = self.rows.iter().filter(|(_, it)| it.indexed.is_none());
        let mut rows: Vec<_> = rows.map(|(row, _)| row.clone()).collect();
        rows.sort_unstable();
        rows
    }

    /// As a sink gives them.
    pub fn hits(
        &self,
        filter: &Filter,
        order: &Order,
        first_page: usize,
        visit: &mut VisitHits,
    ) -> Result<()> {
        let passing = self.seen().filter(|(row, document)| filter.admits(row, document));
        let mut hits: Vec<_> = passing.map(|(row, it)| (ordered_by(it, order), row)).collect();
        hits.sort_unstable_by(|left, right| {
            order.compare(&left.0, &right.0).then(left.1.cmp(right.1))
        });
        in_pages(&hits, first_page, visit)
    }
}

fn ordered_by(document: &Document, order: &Order) -> Vec<Key> {
    match order {
        Order::Any => Vec::new(),
        Order::Values(fields) => {
            fields.iter().filter_map(|(field, _)| document.values.get(*field).cloned()).collect()
        }
        Order::Rank(ranking) => {
            let score = |words| Order::key_of_score(ranking.score(words));
            document.texts.get(ranking.field).map(score).into_iter().collect()
        }
    }
}

/// `hits` are in order, each after what it is ordered by.
pub fn in_pages(
    mut hits: &[(Vec<Key>, &Key)],
    first_page: usize,
    visit: &mut VisitHits,
) -> Result<()> {
    for size in page_sizes(first_page) {
        let (page, rest) = hits.split_at(size.min(hits.len()));
        let Some((last, _)) = page.last() else { break };
        let rows = page.iter().map(|(_, row)| Key::clone(row)).collect();
        if visit(Hits { rows, last: last.clone() })? == Visit::Stop {
            break;
        }
        hits = rest;
    }
    Ok(())
}
