//! The documents that pass a filter, in an order.
//!
//! Within a segment, ordinals order as their keys do. So each segment keeps its next few documents by
//! ordinals, and is sifted again if those run out. Only the segments' heads are compared by their keys.

use sinter_store::fed::{Filter, Order, Ranking};
use sinter_store::format::keys::Key;
use smallvec::{SmallVec, smallvec};
use tantivy::postings::{Postings, SegmentPostings};
use tantivy::{DocId, DocSet, Result};

use super::segment::{Segment, values_of};
use super::sieve::seek;

const MAX_KEPT_HITS: usize = 32 << 10;
const GROWTH: usize = 8;

/// What a document is ordered by, lowest first, and then the document.
type Hit = (SmallVec<[u64; 2]>, DocId);

pub struct Queue<'a> {
    pub segment: &'a Segment,
    filter: &'a Filter,
    order: &'a Order,
    /// The next is last.
    kept: Vec<Hit>,
    /// How many to keep the next time. Zero once none is left to find.
    room: usize,
    given: Option<Hit>,
    /// The keys of the next, unless there is none.
    pub head: Option<Vec<Key>>,
}

impl<'a> Queue<'a> {
    pub fn new(
        segment: &'a Segment,
        filter: &'a Filter,
        order: &'a Order,
        wanted: usize,
    ) -> Result<Self> {
        // Enough for a second page, and for the head after it.
        let room = wanted.saturating_mul(3).saturating_add(1).min(MAX_KEPT_HITS);
        let mut queue =
            Self { segment, filter, order, kept: Vec::new(), room, given: None, head: None };
        queue.find_head().map(|()| queue)
    }

    pub fn pop(&mut self) -> Result<Option<(DocId, Vec<Key>)>> {
        self.given = self.kept.pop();
        let popped = self.given.as_ref().map(|(_, document)| *document).zip(self.head.take());
        self.find_head().map(|()| popped)
    }

    fn find_head(&mut self) -> Result<()> {
        if self.kept.is_empty() && self.room > 0 {
            self.refill()?;
        }
        let Some((numbers, _)) = self.kept.last() else { return Ok(()) };
        self.head = Some(match self.order {
            Order::Any => Vec::new(),
            Order::Rank(_) => vec![Order::key_of_score(f32::from_bits(!numbers[0] as u32))],
            Order::Values(fields) => {
                let key = |((field, descends), number): (&(usize, bool), &u64)| {
                    self.segment.values[*field].key(directed(*number, *descends))
                };
                fields.iter().zip(numbers).map(key).collect::<Result<_>>()?
            }
        });
        Ok(())
    }

    fn refill(&mut self) -> Result<()> {
        let (segment, order, room, kept) = (self.segment, self.order, self.room, &mut self.kept);
        let mut scorer = match order {
            Order::Rank(ranking) => Some(Scorer::new(segment, ranking)?),
            _ => None,
        };
        let fields = if let Order::Values(fields) = order { &fields[..] } else { &[] };
        let mut worst = None::<Hit>;
        segment.sift(self.filter, |documents| {
            let firsts = match (&mut scorer, fields.first()) {
                (Some(scorer), _) => {
                    scorer.scores(documents).map(|it| !u64::from(it.to_bits())).collect()
                }
                (None, Some((field, descends))) => {
                    let ordinals = values_of(&*segment.values[*field].ordinals, documents);
                    ordinals.into_iter().map(|it| directed(it, *descends)).collect()
                }
                (None, None) => vec![0; documents.len()],
            };
            for (&document, first) in documents.iter().zip(firsts) {
                if worst.as_ref().is_some_and(|(worst, _)| first > worst[0]) {
                    continue;
                }
                let mut hit: Hit = (smallvec![first], document);
                hit.0.extend(fields.iter().skip(1).map(|(field, descends)| {
                    directed(segment.values[*field].ordinals.get_val(document), *descends)
                }));
                if self.given.as_ref().is_none_or(|given| hit > *given)
                    && worst.as_ref().is_none_or(|worst| hit < *worst)
                {
                    kept.push(hit);
                }
                if kept.len() >= 2 * room {
                    worst = Some(kept.select_nth_unstable(room - 1).1.clone());
                    kept.truncate(room);
                }
            }
            Ok(true)
        })?;
        kept.sort_unstable_by(|left, right| right.cmp(left));
        self.room = if worst.is_some() { MAX_KEPT_HITS.min(room * GROWTH) } else { 0 };
        Ok(())
    }
}

/// Its own inverse.
fn directed(ordinal: u64, descends: bool) -> u64 {
    if descends { !ordinal } else { ordinal }
}

struct Scorer<'a> {
    segment: &'a Segment,
    ranking: &'a Ranking,
    terms: Vec<Occurrences>,
}

#[expect(clippy::large_enum_variant, reason = "nearly all are of the larger kind")]
enum Occurrences {
    OfTerm(SegmentPostings),
    OfPrefix(Box<dyn DocSet>),
}

impl<'a> Scorer<'a> {
    fn new(segment: &'a Segment, ranking: &'a Ranking) -> Result<Self> {
        let terms = ranking.weights.iter().map(|(pattern, _)| match pattern.is_prefix {
            true => segment.having(ranking.field, pattern).map(Occurrences::OfPrefix),
            false => segment.postings(ranking.field, &pattern.term).map(Occurrences::OfTerm),
        });
        Ok(Self { segment, ranking, terms: terms.collect::<Result<_>>()? })
    }

    fn scores(&mut self, documents: &[DocId]) -> impl Iterator<Item = f32> + use<> {
        let lengths = values_of(&*self.segment.lengths[self.ranking.field].of_documents, documents);
        let mut sums = vec![0.0; documents.len()];
        for (occurrences, (_, weight)) in self.terms.iter_mut().zip(&self.ranking.weights) {
            for ((&document, length), sum) in documents.iter().zip(&lengths).zip(&mut sums) {
                let frequency = match occurrences {
                    Occurrences::OfTerm(it) => {
                        (seek(it, document) == document).then(|| it.term_freq())
                    }
                    Occurrences::OfPrefix(it) => (seek(it, document) == document).then_some(1),
                };
                *sum += frequency
                    .map_or(0.0, |frequency| self.ranking.share(*weight, frequency, *length));
            }
        }
        sums.into_iter().map(Ranking::score_of_sum)
    }
}
