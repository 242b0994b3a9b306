//! Matching the parts of a definition with those of its successor.

use std::collections::HashMap;
use std::hash::Hash;

/// The items of two lists, side by side where they have the same key.
pub fn pairs<'a, T, K: Eq + Hash>(
    old: &'a [T],
    new: &'a [T],
    key: impl Fn(&'a T) -> K,
) -> Vec<(Option<&'a T>, Option<&'a T>)> {
    let mut unmatched: HashMap<_, _> = new.iter().map(|item| (key(item), item)).collect();
    let mut pairs: Vec<_> = old.iter().map(|it| (Some(it), unmatched.remove(&key(it)))).collect();
    let added = new.iter().filter(|item| unmatched.contains_key(&key(item)));
    pairs.extend(added.map(|item| (None, Some(item))));
    pairs
}
