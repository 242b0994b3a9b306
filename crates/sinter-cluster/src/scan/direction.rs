//! Keys in the order of a scan.
//!
//! An *edge* is a place between keys. It is written as the lowest key above it, in either direction.

use std::cmp::Ordering;
use std::ops::Range;

use sinter_store::KeyRange;

use crate::backend::{Key, successor};

/// Below and above the keys of every index.
const BOTTOM: &[u8] = &[];
const TOP: &[u8] = &[u8::MAX];

#[derive(Clone, Copy)]
pub struct Direction {
    pub reverse: bool,
}

impl Direction {
    /// Of two keys, or of two edges.
    pub fn order(self, left: &[u8], right: &[u8]) -> Ordering {
        if self.reverse { right.cmp(left) } else { left.cmp(right) }
    }

    pub fn is_before(self, key: &[u8], edge: &[u8]) -> bool {
        (key < edge) != self.reverse
    }

    /// The edge before all keys.
    pub fn origin(self) -> Key {
        self.near(BOTTOM, TOP).to_vec()
    }

    /// The edge after all keys.
    pub fn finish(self) -> Key {
        self.far(BOTTOM, TOP).to_vec()
    }

    /// The edge just after the key.
    pub fn past(self, key: &[u8]) -> Key {
        if self.reverse { key.to_vec() } else { successor(key) }
    }

    /// The end at which a scan enters a stretch.
    pub fn near<'k>(self, start: &'k [u8], end: &'k [u8]) -> &'k [u8] {
        if self.reverse { end } else { start }
    }

    /// The end at which it leaves.
    pub fn far<'k>(self, start: &'k [u8], end: &'k [u8]) -> &'k [u8] {
        self.near(end, start)
    }

    /// The part of the range that comes after the edge.
    pub fn rest(self, range: &KeyRange, edge: &[u8]) -> Range<Key> {
        match self.reverse {
            true => range.start.to_vec()..edge.min(&range.end).to_vec(),
            false => edge.max(&range.start).to_vec()..range.end.to_vec(),
        }
    }
}
