//! Stretches of an index, from conditions on its parts.

use std::ops::{Bound, Range};

use sinter_catalog::{Index, IndexId, Table};
use sinter_types::Value;

use crate::format::entry;
use crate::format::keys::{self, Key, PAST_ALL_PARTS, PartFormat};

/// Longer forms of a text share one range.
const MAX_SHORTER_FORMS: usize = 64;

/// A condition on one part, in the order of values whatever the part's direction.
#[derive(Clone, Debug, PartialEq)]
pub enum Interval {
    All,
    /// NULL is the lowest value, so `> NULL` leaves it out.
    Between(Bound<Value>, Bound<Value>),
    StartsWith(Value),
}

/// The keys from `start` up to, and without, `end`. It may hold more rows than were asked for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KeyRange {
    pub start: Key,
    pub end: Key,
    /// `start` is a whole key, and the only one in the range.
    pub is_point: bool,
}

impl KeyRange {
    /// Adds to `ranges` those that hold every row where the first parts are `equal` (NULL means
    /// IS NULL) and the one after is within `next`. That is one range, unless it takes a prefix of text
    /// in a unique key. A non-unique index has all of [`Table::entry_parts`].
    ///
    /// Values have their column's representation, though integers and decimals are interchangeable.
    pub fn select(
        table: &Table,
        index: &Index,
        equal: &[Value],
        next: &Interval,
        ranges: &mut Vec<KeyRange>,
    ) {
        let part_limit = if index.unique { index.parts.len() } else { usize::MAX };
        let mut parts = PartFormat::all(table, index).take(part_limit).peekable();
        let mut prefix = Vec::with_capacity(keys::USUAL_BYTES);
        keys::write_index_id(index.id, &mut prefix);
        let identifies = !index.unique || !equal.iter().any(Value::is_null);
        for value in equal {
            let Some(part) = parts.next() else { break };
            if part.counts_characters(value) {
                let is_point = identifies && parts.peek().is_none();
                KeyRange::shorter_forms(&part, &prefix, value, is_point, ranges);
                return;
            }
            part.write_ordered(value, &mut prefix);
        }
        let range = match (parts.next(), next) {
            (None, _) => KeyRange { is_point: identifies, ..KeyRange::under(&prefix) },
            (Some(_), Interval::All) => KeyRange::under(&prefix),
            (Some(part), Interval::Between(low, high)) => {
                for value in [low, high].into_iter().filter_map(bound_value) {
                    KeyRange::shorter_forms(&part, &prefix, value, false, ranges);
                }
                KeyRange::between(&part, prefix, low, high)
            }
            (Some(part), Interval::StartsWith(value)) => {
                KeyRange::shorter_forms(&part, &prefix, value, false, ranges);
                part.write_start(value, &mut prefix);
                KeyRange::starting_with(&prefix)
            }
        };
        ranges.push(range);
    }

    /// Sorts the ranges, joins those that overlap and drops the empty ones.
    pub fn merge(mut ranges: Vec<KeyRange>) -> Vec<KeyRange> {
        ranges.retain(|range| !range.is_empty());
        ranges.sort_unstable_by(|left, right| left.start.cmp(&right.start));
        ranges.dedup_by(|next, kept| {
            let overlaps = next.start < kept.end;
            if overlaps && next.end > kept.end {
                kept.end = std::mem::take(&mut next.end);
                kept.is_point = false;
            }
            overlaps
        });
        ranges
    }

    /// Every entry of the index.
    pub fn whole(index: IndexId) -> KeyRange {
        let mut prefix = Vec::new();
        keys::write_index_id(index, &mut prefix);
        KeyRange::under(&prefix)
    }

    /// The rows of the primary key that follow `after`, up to and including `last`.
    pub fn rows(table: &Table, after: Option<&[Value]>, last: &[Value]) -> KeyRange {
        let past = |row| keys::successor(&entry::row_key(table, row));
        let start = after.map_or_else(|| KeyRange::whole(table.primary_key().id).start, past);
        KeyRange::spanning(start, past(last))
    }

    pub fn point(key: &[u8]) -> KeyRange {
        KeyRange { is_point: true, ..KeyRange::under(key) }
    }

    pub fn spanning(start: Key, end: Key) -> KeyRange {
        KeyRange { start, end, is_point: false }
    }

    pub fn is_empty(&self) -> bool {
        self.start >= self.end
    }

    pub fn to_bytes(&self) -> Range<Vec<u8>> {
        self.start.to_vec()..self.end.to_vec()
    }

    /// The keys whose first parts are `prefix`.
    fn under(prefix: &[u8]) -> KeyRange {
        KeyRange::spanning(Key::from_slice(prefix), keys::followed_by(prefix, PAST_ALL_PARTS))
    }

    fn starting_with(bytes: &[u8]) -> KeyRange {
        KeyRange::spanning(Key::from_slice(bytes), keys::past_prefix(bytes))
    }

    fn between(
        part: &PartFormat<'_>,
        mut prefix: Vec<u8>,
        low: &Bound<Value>,
        high: &Bound<Value>,
    ) -> KeyRange {
        let prefix_length = prefix.len();
        let mut edge = |bound: &Bound<Value>, is_end: bool| {
            prefix.truncate(prefix_length);
            if let Some(value) = bound_value(bound) {
                part.write_ordered(value, &mut prefix);
            }
            // On a prefix part, values beyond the bound can share its key.
            let excludes = matches!(bound, Bound::Excluded(value) if part.part.prefix.is_none() || value.is_null());
            if excludes != is_end {
                prefix.push(PAST_ALL_PARTS);
            }
            Key::from_slice(&prefix)
        };
        let (first, last) = if part.part.descending { (high, low) } else { (low, high) };
        KeyRange::spanning(edge(first, false), edge(last, true))
    }

    /// Where text equal to `value` may be found once it is cut by characters: at any start of its key.
    fn shorter_forms(
        part: &PartFormat<'_>,
        prefix: &[u8],
        value: &Value,
        is_point: bool,
        ranges: &mut Vec<KeyRange>,
    ) {
        if !part.counts_characters(value) {
            return;
        }
        let mut whole = prefix.to_vec();
        part.write_ordered(value, &mut whole);
        let Some(terminator) = whole.pop() else { return };
        let longest = whole.len().min(prefix.len() + MAX_SHORTER_FORMS);
        for length in prefix.len() + 1..=longest {
            let form = keys::followed_by(&whole[..length], terminator);
            ranges.push(KeyRange { is_point, ..KeyRange::under(&form) });
        }
        if longest < whole.len() {
            ranges.push(KeyRange::starting_with(&whole[..longest]));
        }
    }
}

fn bound_value(bound: &Bound<Value>) -> Option<&Value> {
    match bound {
        Bound::Included(value) | Bound::Excluded(value) => Some(value),
        Bound::Unbounded => None,
    }
}
