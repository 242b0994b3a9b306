//! A filter, made ready for one segment.
//!
//! It works on a window of documents at a time. The most selective part lists those that it passes,
//! and each further part sifts that list. So ranges that are each unselective cost a pass over one
//! packed column, and little more.

use std::ops::Range;
use std::sync::Arc;

use sinter_store::fed::Filter;
use sinter_store::format::keys::successor;
use tantivy::columnar::ColumnValues;
use tantivy::{DocId, DocSet, Result};

use super::segment::{Segment, values_of};

const WINDOW_DOCUMENTS: u32 = 16 << 10;
/// Looking up one term costs about as much as sifting so many documents.
const DOCUMENTS_PER_LOOKUP: u64 = 2000;
/// Values that are commoner than one in so many are sifted for, even if they are few.
const RARITY: u64 = 16;

pub struct Sieve {
    /// About what share of the documents pass.
    pub share: f64,
    test: Test,
}

/// Documents must come to each in rising order.
enum Test {
    All(Vec<Sieve>),
    Any(Vec<Sieve>),
    Not(Box<Sieve>),
    /// Sorted and disjoint.
    Ordinals(Arc<dyn ColumnValues>, Vec<Range<u64>>),
    Listed(Box<dyn DocSet>),
}

impl Segment {
    /// Gives the live documents that pass, a window at a time, until `visit` returns false.
    pub fn sift(
        &self,
        filter: &Filter,
        mut visit: impl FnMut(&[DocId]) -> Result<bool>,
    ) -> Result<bool> {
        let (mut sieve, mut documents, end) =
            (Sieve::new(filter, self)?, Vec::new(), self.reader.max_doc());
        for start in (0..end).step_by(WINDOW_DOCUMENTS as usize) {
            documents.clear();
            sieve.list(start..end.min(start + WINDOW_DOCUMENTS), &mut documents);
            if let Some(alive) = self.reader.alive_bitset() {
                documents.retain(|document| alive.is_alive(*document));
            }
            if !documents.is_empty() && !visit(&documents)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

impl Sieve {
    pub fn new(filter: &Filter, segment: &Segment) -> Result<Self> {
        let each = |filters: &[Filter]| {
            filters.iter().map(|it| Self::new(it, segment)).collect::<Result<Vec<_>>>()
        };
        let listed = |documents: Box<dyn DocSet>| {
            let share =
                f64::from(documents.size_hint()) / f64::from(segment.reader.max_doc().max(1));
            Self { share, test: Test::Listed(documents) }
        };
        Ok(match filter {
            Filter::All(filters) => {
                let mut parts = each(filters)?;
                parts.sort_by(|left, right| left.share.total_cmp(&right.share));
                Self { share: parts.iter().map(|it| it.share).product(), test: Test::All(parts) }
            }
            Filter::Any(filters) => {
                let parts = each(filters)?;
                Self {
                    share: parts.iter().map(|it| it.share).sum::<f64>().min(1.0),
                    test: Test::Any(parts),
                }
            }
            Filter::Not(filter) => {
                let inner = Self::new(filter, segment)?;
                Self { share: 1.0 - inner.share, test: Test::Not(Box::new(inner)) }
            }
            Filter::Text { field, pattern } => listed(segment.having(*field, pattern)?),
            Filter::Rows(rows) => {
                let ranges: Vec<_> = rows.iter().map(|row| row.clone()..successor(row)).collect();
                listed(segment.with_terms(segment.fields.row, &ranges)?)
            }
            Filter::Values { field, ranges } => {
                let (keys, mut ordinals, mut present) =
                    (&segment.values[*field], Vec::new(), Vec::new());
                for range in ranges {
                    let own = keys.ordinal_from(&range.start)?..keys.ordinal_from(&range.end)?;
                    if !own.is_empty() {
                        ordinals.push(own);
                        present.push(range.clone());
                    }
                }
                let count: u64 = ordinals.iter().map(|it| it.end - it.start).sum();
                let is_few = count * DOCUMENTS_PER_LOOKUP <= segment.reader.max_doc().into();
                if is_few && count * RARITY <= keys.count() {
                    return Ok(listed(
                        segment.with_terms(segment.fields.values[*field], &present)?,
                    ));
                }
                let share = count as f64 / keys.count().max(1) as f64;
                Self { share, test: Test::Ordinals(Arc::clone(&keys.ordinals), ordinals) }
            }
        })
    }

    /// `documents` is empty, and gets those of the window that pass.
    fn list(&mut self, window: Range<DocId>, documents: &mut Vec<DocId>) {
        match &mut self.test {
            Test::All(parts) if !parts.is_empty() => {
                parts[0].list(window, documents);
                parts[1..].iter_mut().for_each(|part| part.keep(documents));
            }
            Test::Any(parts) => {
                let mut own = Vec::new();
                for part in parts {
                    part.list(window.clone(), &mut own);
                    documents.append(&mut own);
                }
                documents.sort();
                documents.dedup();
            }
            Test::Ordinals(column, ranges) if ranges.len() == 1 => {
                column.get_row_ids_for_value_range(
                    ranges[0].start..=ranges[0].end - 1,
                    window,
                    documents,
                );
            }
            Test::Listed(listed) => {
                let mut next = seek(listed, window.start);
                while next < window.end {
                    documents.push(next);
                    next = listed.advance();
                }
            }
            _ => {
                documents.extend(window);
                self.keep(documents);
            }
        }
    }

    pub fn keep(&mut self, documents: &mut Vec<DocId>) {
        match &mut self.test {
            _ if documents.is_empty() => {}
            Test::All(parts) => parts.iter_mut().for_each(|part| part.keep(documents)),
            Test::Any(parts) => {
                let mut failing = documents.clone();
                parts.iter_mut().for_each(|part| part.drop_passing(&mut failing));
                subtract(documents, &failing);
            }
            Test::Not(inner) => inner.drop_passing(documents),
            Test::Ordinals(column, ranges) => {
                let ordinals = values_of(&**column, documents);
                match &ranges[..] {
                    [Range { start, end }] => {
                        keep_where(documents, &ordinals, |it| it.wrapping_sub(*start) < end - start)
                    }
                    ranges => keep_where(documents, &ordinals, |ordinal| {
                        let next = ranges.get(ranges.partition_point(|range| range.end <= ordinal));
                        next.is_some_and(|range| range.start <= ordinal)
                    }),
                }
            }
            Test::Listed(listed) => {
                documents.retain(|&document| seek(listed, document) == document)
            }
        }
    }

    fn drop_passing(&mut self, documents: &mut Vec<DocId>) {
        let mut passing = documents.clone();
        self.keep(&mut passing);
        subtract(documents, &passing);
    }
}

/// The first from `target` on.
pub fn seek(documents: &mut impl DocSet, target: DocId) -> DocId {
    if documents.doc() < target { documents.seek(target) } else { documents.doc() }
}

/// Without a branch, which would be mispredicted for an unselective test.
fn keep_where(documents: &mut Vec<DocId>, ordinals: &[u64], passes: impl Fn(u64) -> bool) {
    let mut kept = 0;
    for (place, ordinal) in ordinals.iter().enumerate() {
        documents[kept] = documents[place];
        kept += usize::from(passes(*ordinal));
    }
    documents.truncate(kept);
}

/// `some` are among the documents.
fn subtract(documents: &mut Vec<DocId>, some: &[DocId]) {
    let mut some = some.iter().peekable();
    documents.retain(|document| some.next_if_eq(&document).is_none());
}
