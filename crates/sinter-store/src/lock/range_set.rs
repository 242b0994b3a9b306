//! A union of key ranges.

use std::collections::BTreeMap;
use std::ops::Bound::{Excluded, Included, Unbounded};

use crate::format::keys::Key;

/// Disjoint ranges, each from its start up to, and without, its end.
#[derive(Default)]
pub struct RangeSet {
    ends: BTreeMap<Key, Key>,
}

impl RangeSet {
    pub fn contains(&self, key: &[u8]) -> bool {
        let last = self.ends.range::<[u8], _>((Unbounded, Included(key))).next_back();
        last.is_some_and(|(_, end)| key < end.as_slice())
    }

    pub fn insert(&mut self, start: &[u8], end: &[u8]) {
        if start >= end {
            return;
        }
        let mut end = Key::from_slice(end);
        while let Some((inner, _)) =
            self.ends.range::<[u8], _>((Excluded(start), Included(end.as_slice()))).next()
        {
            let inner = inner.clone();
            end = end.max(self.ends.remove(&inner).unwrap_or_default());
        }
        match self.ends.range_mut::<[u8], _>((Unbounded, Included(start))).next_back() {
            Some((_, earlier_end)) if earlier_end.as_slice() >= start => {
                *earlier_end = end.max(std::mem::take(earlier_end));
            }
            _ => drop(self.ends.insert(Key::from_slice(start), end)),
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;

    use super::*;

    #[test]
    fn holds_the_union_of_its_ranges() {
        let mut random = StdRng::seed_from_u64(1);
        for _ in 0..200 {
            let (mut set, mut expected) = (RangeSet::default(), [false; 40]);
            for _ in 0..8 {
                let start = random.random_range(0..30);
                let end = start + random.random_range(0..10);
                set.insert(&[start], &[end]);
                expected[start.into()..end.into()].fill(true);
                assert_eq!(std::array::from_fn(|key| set.contains(&[key as u8])), expected);
            }
        }
    }
}
