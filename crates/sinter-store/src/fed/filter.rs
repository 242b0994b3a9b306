//! Conditions on documents. They have two truth values, because NULL is a value like any other here.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Document, Term};
use crate::format::keys::{self, Key, PAST_ALL_PARTS};

pub type ValueRange = Range<Key>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pattern {
    pub term: Term,
    pub is_prefix: bool,
}

/// Build it with its functions, which keep it flat and join the ranges of each field.
#[derive(Clone, Debug, PartialEq)]
pub enum Filter {
    All(Vec<Filter>),
    Any(Vec<Filter>),
    Not(Box<Filter>),
    /// The ranges are sorted and disjoint.
    Values {
        field: usize,
        ranges: Vec<ValueRange>,
    },
    Text {
        field: usize,
        pattern: Pattern,
    },
    /// Sorted row keys.
    Rows(Vec<Key>),
}

impl Filter {
    pub const EVERYTHING: Self = Self::All(Vec::new());
    pub const NOTHING: Self = Self::Any(Vec::new());

    pub fn values(field: usize, mut ranges: Vec<ValueRange>) -> Self {
        ranges.retain(|range| !range.is_empty());
        ranges.sort_unstable_by(|left, right| left.start.cmp(&right.start));
        ranges.dedup_by(|next, kept| {
            let touches = next.start <= kept.end;
            if touches && next.end > kept.end {
                kept.end = std::mem::take(&mut next.end);
            }
            touches
        });
        match &ranges[..] {
            [] => Self::NOTHING,
            [only] if *only == Self::all_values() => Self::EVERYTHING,
            _ => Self::Values { field, ranges },
        }
    }

    pub fn all_values() -> ValueRange {
        Key::new()..Key::from_slice(&[PAST_ALL_PARTS])
    }

    /// The only value in the range, if it was made for one.
    pub fn only_value(range: &ValueRange) -> Option<&[u8]> {
        (range.end == keys::successor(&range.start)).then_some(&range.start)
    }

    pub fn any(filters: impl IntoIterator<Item = Self>) -> Self {
        let (mut others, mut by_field) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        let flat = filters.into_iter().flat_map(|filter| match filter {
            Self::Any(inner) => inner,
            other => vec![other],
        });
        for filter in flat {
            match filter {
                Self::Values { field, ranges } => by_field.entry(field).or_default().extend(ranges),
                other => others.push(other),
            }
        }
        others.extend(by_field.into_iter().map(|(field, ranges)| Self::values(field, ranges)));
        match others.len() {
            _ if others.contains(&Self::EVERYTHING) => Self::EVERYTHING,
            1 => others.swap_remove(0),
            _ => Self::Any(others),
        }
    }

    pub fn all(filters: impl IntoIterator<Item = Self>) -> Self {
        Self::any(filters.into_iter().map(Self::negated)).negated()
    }

    pub fn negated(self) -> Self {
        match self {
            Self::All(inner) => Self::Any(inner.into_iter().map(Self::negated).collect()),
            Self::Any(inner) => Self::All(inner.into_iter().map(Self::negated).collect()),
            Self::Not(inner) => *inner,
            Self::Values { field, ranges } => Self::values(field, Self::gaps(&ranges)),
            leaf => Self::Not(Box::new(leaf)),
        }
    }

    /// The values that lie outside the ranges.
    pub fn gaps(ranges: &[ValueRange]) -> Vec<ValueRange> {
        let all = Self::all_values();
        let starts = [all.start].into_iter().chain(ranges.iter().map(|it| it.end.clone()));
        let ends = ranges.iter().map(|it| it.start.clone()).chain([all.end]);
        starts.zip(ends).map(|(start, end)| start..end).filter(|gap| !gap.is_empty()).collect()
    }

    pub fn except(self, mut rows: Vec<Key>) -> Self {
        rows.sort_unstable();
        if rows.is_empty() { self } else { Self::all([self, Self::Rows(rows).negated()]) }
    }

    pub fn admits(&self, row: &[u8], document: &Document) -> bool {
        match self {
            Self::All(inner) => inner.iter().all(|filter| filter.admits(row, document)),
            Self::Any(inner) => inner.iter().any(|filter| filter.admits(row, document)),
            Self::Not(inner) => !inner.admits(row, document),
            Self::Values { field, ranges } => document.values.get(*field).is_some_and(|value| {
                let next = ranges.get(ranges.partition_point(|range| range.end <= *value));
                next.is_some_and(|range| range.start <= *value)
            }),
            Self::Text { field, pattern } => {
                document.texts.get(*field).is_some_and(|words| words.frequency(pattern) > 0)
            }
            Self::Rows(rows) => rows.binary_search_by(|it| it.as_slice().cmp(row)).is_ok(),
        }
    }

    /// Whether a sink finds its documents by some terms or values, without a look at all others.
    pub fn is_lookup(&self) -> bool {
        match self {
            Self::All(inner) => inner.iter().any(Self::is_lookup),
            Self::Any(inner) => inner.iter().all(Self::is_lookup),
            Self::Not(_) => false,
            Self::Values { ranges, .. } => ranges.iter().all(|it| Self::only_value(it).is_some()),
            Self::Text { .. } | Self::Rows(_) => true,
        }
    }
}
