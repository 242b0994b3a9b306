//! Answering questions about one commit of an index.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;
use sinter_store::Visit;
use sinter_store::errors::index_unavailable;
use sinter_store::fed::{Filter, Hits, Mark, Order, SearchView, Tally, VisitHits, page_sizes};
use sinter_store::format::keys::Key;
use sinter_types::Result;
use smallvec::SmallVec;
use tantivy::{DocId, DocSet};

use super::hits::Queue;
use super::segment::{Segment, values_of};
use super::sieve::Sieve;
use super::stored::Generation;

/// An estimate looks at about this many documents, over all segments.
const SAMPLED_DOCUMENTS: u64 = 512;

pub struct View {
    pub name: String,
    pub generation: Arc<Generation>,
}

impl View {
    pub fn estimate(&self, filter: &Filter) -> Result<u64> {
        let all: u64 = self.segments().map(|it| u64::from(it.reader.max_doc())).sum();
        let step = (all / SAMPLED_DOCUMENTS) as usize | 1;
        let (mut by_shares, mut by_sample) = (0.0, 0);
        for segment in self.segments() {
            let mut sieve = self.checked(Sieve::new(filter, segment))?;
            by_shares += sieve.share * f64::from(segment.reader.num_docs());
            let documents = (step as DocId / 2..segment.reader.max_doc()).step_by(step);
            let mut sample = documents.filter(|it| !segment.reader.is_deleted(*it)).collect();
            sieve.keep(&mut sample);
            by_sample += sample.len() * step;
        }
        // What the sample misses is rarer than it can tell.
        Ok(if by_sample > 0 { by_sample } else { step.min(by_shares as usize) } as u64)
    }

    fn segments(&self) -> impl Iterator<Item = &Segment> {
        self.generation.segments.iter().map(Arc::as_ref)
    }

    fn checked<T>(&self, outcome: tantivy::Result<T>) -> Result<T> {
        outcome.map_err(|cause| index_unavailable(&self.name, cause))
    }

    fn unordered_hits(
        &self,
        filter: &Filter,
        first_page: usize,
        visit: &mut VisitHits,
    ) -> Result<()> {
        let (mut sizes, mut rows, mut verdict) =
            (page_sizes(first_page).peekable(), Vec::new(), Ok(Visit::Matched));
        for segment in self.segments() {
            let goes_on = self.checked(segment.sift(filter, |mut documents| {
                while let Some(&size) = sizes.peek().filter(|_| !documents.is_empty()) {
                    let (some, rest) = documents.split_at(documents.len().min(size - rows.len()));
                    segment.add_rows(some, &mut rows)?;
                    documents = rest;
                    if rows.len() >= size {
                        sizes.next();
                        verdict = visit(Hits { rows: std::mem::take(&mut rows), last: Vec::new() });
                    }
                    if matches!(verdict, Ok(Visit::Stop) | Err(_)) {
                        return Ok(false);
                    }
                }
                Ok(true)
            }))?;
            if !goes_on {
                return verdict.map(drop);
            }
        }
        if rows.is_empty() { Ok(()) } else { visit(Hits { rows, last: Vec::new() }).map(drop) }
    }

    fn count(&self, filter: &Filter) -> tantivy::Result<u64> {
        let mut count = 0;
        for segment in self.segments() {
            match filter {
                _ if *filter == Filter::EVERYTHING => count += u64::from(segment.reader.num_docs()),
                Filter::Text { field, pattern }
                    if !pattern.is_prefix && !segment.reader.has_deletes() =>
                {
                    count += u64::from(segment.postings(*field, &pattern.term)?.size_hint());
                }
                _ => drop(segment.sift(filter, |documents| {
                    count += documents.len() as u64;
                    Ok(true)
                })?),
            }
        }
        Ok(count)
    }
}

impl SearchView for View {
    fn mark(&self) -> &Mark {
        &self.generation.mark
    }

    fn hits(
        &self,
        filter: &Filter,
        order: &Order,
        first_page: usize,
        visit: &mut VisitHits,
    ) -> Result<()> {
        if matches!(order, Order::Any) {
            return self.unordered_hits(filter, first_page, visit);
        }
        let queues = self.segments().map(|segment| Queue::new(segment, filter, order, first_page));
        let mut queues: Vec<_> = self.checked(queues.collect())?;
        for size in page_sizes(first_page) {
            let page = self.checked(next_page(&mut queues, order, size))?;
            if page.rows.is_empty() || visit(page)? == Visit::Stop {
                break;
            }
        }
        Ok(())
    }

    fn counts(&self, filters: &[Filter]) -> Result<Vec<u64>> {
        self.checked(filters.iter().map(|filter| self.count(filter)).collect())
    }

    fn length(&self, field: usize, except: &[Key]) -> Result<u64> {
        let (mut length, left_out) = (0, Filter::Rows(except.to_vec()));
        for segment in self.segments() {
            length += segment.total_length(field);
            if !except.is_empty() {
                self.checked(segment.sift(&left_out, |documents| {
                    length -= values_of(&*segment.lengths[field].of_documents, documents)
                        .iter()
                        .sum::<u64>();
                    Ok(true)
                }))?;
            }
        }
        Ok(length)
    }

    fn tallies(
        &self,
        filter: &Filter,
        fields: &[usize],
        limit: usize,
    ) -> Result<Option<Vec<Tally>>> {
        let mut tallies = BTreeMap::new();
        for segment in self.segments() {
            if !self.checked(add_tallies(segment, filter, fields, limit, &mut tallies))? {
                return Ok(None);
            }
        }
        Ok(Some(
            tallies
                .into_iter()
                .map(|(values, (count, row))| Tally { values, count, row })
                .collect(),
        ))
    }
}

fn next_page(queues: &mut [Queue], order: &Order, size: usize) -> tantivy::Result<Hits> {
    let (mut documents, mut page) =
        (vec![Vec::new(); queues.len()], Hits { rows: Vec::new(), last: Vec::new() });
    for _ in 0..size {
        let heads =
            queues.iter().enumerate().filter_map(|(place, it)| Some((place, it.head.as_ref()?)));
        let Some((place, _)) = heads.min_by(|left, right| order.compare(left.1, right.1)) else {
            break;
        };
        let Some((document, keys)) = queues[place].pop()? else { break };
        documents[place].push(document);
        page.last = keys;
    }
    for (queue, documents) in queues.iter().zip(documents) {
        queue.segment.add_rows(&documents, &mut page.rows)?;
    }
    Ok(page)
}

/// Tells whether they are still within the limit.
fn add_tallies(
    segment: &Segment,
    filter: &Filter,
    fields: &[usize],
    limit: usize,
    tallies: &mut BTreeMap<Vec<Key>, (u64, Key)>,
) -> tantivy::Result<bool> {
    let mut own = HashMap::<SmallVec<[u64; 2]>, (u64, DocId)>::default();
    let fits = segment.sift(filter, |documents| {
        let columns: Vec<_> =
            fields.iter().map(|it| values_of(&*segment.values[*it].ordinals, documents)).collect();
        for (place, document) in documents.iter().enumerate() {
            own.entry(columns.iter().map(|column| column[place]).collect())
                .or_insert((0, *document))
                .0 += 1;
        }
        Ok(own.len() <= limit)
    })?;
    for (ordinals, (count, document)) in own.into_iter().filter(|_| fits) {
        let keys =
            fields.iter().zip(ordinals).map(|(field, ordinal)| segment.values[*field].key(ordinal));
        let (total, row) = tallies.entry(keys.collect::<tantivy::Result<_>>()?).or_default();
        if *total == 0 {
            *row = segment.rows.key(segment.rows.ordinals.get_val(document))?;
        }
        *total += count;
    }
    Ok(fits && tallies.len() <= limit)
}
