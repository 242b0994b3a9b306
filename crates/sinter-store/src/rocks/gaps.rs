//! Stretches of ready indexes that are known to be empty, so that a seek need not walk them.
//!
//! RocksDB steps over each deleted key until a compaction drops it, and the head of a queue is nothing else.
//!
//! 1. The `Writer` announces each generation, and shows its puts, before it publishes the view.
//! 2. A slow seek has a stretch *watched*. A put ends the watch at its key.
//! 3. A later seek, in a view that the watch is no younger than, *proves* the part that it found empty.

use std::collections::VecDeque;

use parking_lot::RwLock;

use crate::KeyRange;
use crate::format::keys::Key;

/// Each put is compared with all of them.
const MAX_GAPS: usize = 16;

#[derive(Default)]
pub struct Gaps(RwLock<State>);

#[derive(Default)]
struct State {
    /// The one that was last reported is last.
    gaps: VecDeque<Gap>,
    announced: u64,
}

struct Gap {
    start: Key,
    /// No view from its generation on has a key before its end.
    proven: Stretch,
    /// No generation after its own has put a key before its end.
    watched: Stretch,
}

#[derive(Clone)]
struct Stretch {
    end: Key,
    generation: u64,
}

impl Gaps {
    /// The view of `generation` has nothing from `start` up to the key that is returned.
    pub fn end_of(&self, start: &[u8], generation: u64) -> Option<Key> {
        let state = self.0.read();
        let holding = state.gaps.iter().filter(|Gap { start: first, proven, .. }| {
            proven.generation <= generation && **first <= *start && *start < *proven.end
        });
        holding.map(|gap| &gap.proven.end).max().cloned()
    }

    /// The view of `generation` has nothing in the range before `found`, and took long to tell.
    pub fn report(&self, range: &KeyRange, found: &[u8], generation: u64) {
        let state = &mut *self.0.write();
        let watch = Stretch { end: range.end.clone(), generation: state.announced };
        let known = state.gaps.iter().position(|gap| gap.start == range.start);
        let mut gap = known.and_then(|place| state.gaps.remove(place)).unwrap_or_else(|| Gap {
            start: range.start.clone(),
            proven: Stretch { end: range.start.clone(), generation: 0 },
            watched: watch.clone(),
        });
        if generation >= gap.watched.generation.max(gap.proven.generation) {
            gap.proven = Stretch { end: found.min(&gap.watched.end).into(), generation };
            if gap.proven.end == gap.watched.end {
                gap.watched = watch;
            }
        }
        if state.gaps.len() == MAX_GAPS {
            state.gaps.pop_front();
        }
        state.gaps.push_back(gap);
    }

    pub fn announce(&self, generation: u64) {
        self.0.write().announced = generation;
    }

    pub fn follow_put(&self, key: &[u8]) {
        for gap in self.0.write().gaps.iter_mut().filter(|gap| *gap.start <= *key) {
            for Stretch { end, .. } in [&mut gap.proven, &mut gap.watched] {
                if *key < **end {
                    *end = key.into();
                }
            }
        }
    }

    /// Announces a generation whose puts are unknown.
    pub fn forget(&self, generation: u64) {
        *self.0.write() = State { gaps: VecDeque::new(), announced: generation };
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use rand::prelude::*;

    use super::*;

    #[test]
    fn no_view_skips_a_key_that_it_has() {
        let mut random = StdRng::seed_from_u64(1);
        let (gaps, mut views, mut skips) = (Gaps::default(), vec![BTreeSet::<u8>::new()], 0);
        let mut read = |views: &[BTreeSet<u8>], random: &mut StdRng| {
            let generation = (views.len() - 1).saturating_sub(random.random_range(0..3));
            let (start, end) = (random.random_range(0..4) * 5, random.random_range(20..40));
            let found = views[generation].range(start..end).next().copied().unwrap_or(end);
            if let Some(skipped) = gaps.end_of(&[start], generation as u64) {
                assert_eq!(views[generation].range(start..skipped[0]).next(), None);
                skips += 1;
            }
            let range = KeyRange::spanning([start][..].into(), [end][..].into());
            gaps.report(&range, &[found], generation as u64);
        };
        for _ in 0..5000 {
            let mut next = views[views.len() - 1].clone();
            next.retain(|_| random.random_ratio(2, 3));
            let is_load = random.random_ratio(1, 50);
            (if is_load { Gaps::forget } else { Gaps::announce })(&gaps, views.len() as u64);
            for _ in 0..random.random_range(0..3) {
                let key = random.random_range(0..40);
                next.insert(key);
                if !is_load {
                    gaps.follow_put(&[key]);
                }
                read(&views, &mut random);
            }
            views.push(next);
            read(&views, &mut random);
        }
        assert!(skips > 1000, "{skips} skips");
    }
}
