//! What a log-fed index keeps of a row.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Pattern;
use crate::format::keys::Key;

/// A word under its collation: the start of its key.
pub type Term = Key;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Document {
    /// The key of each value field, NULL's too. For an ASYNC index, the key of the row's entry.
    pub values: Vec<Key>,
    /// One for each text field.
    pub texts: Vec<Words>,
}

impl Document {
    /// The key of a value field is cut to this length. One that has it may stand for several values.
    pub const MAX_VALUE_BYTES: usize = 128;
    /// Longer words count as equal if they start alike.
    pub const MAX_TERM_BYTES: usize = 120;

    pub fn is_cut(value: &[u8]) -> bool {
        value.len() >= Self::MAX_VALUE_BYTES
    }
}

/// The terms of a text in their order as bytes, with repeats.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Words(Vec<Term>);

impl Words {
    pub fn new(mut terms: Vec<Term>) -> Self {
        terms.sort_unstable();
        Self(terms)
    }

    pub fn terms(&self) -> &[Term] {
        &self.0
    }

    pub fn length(&self) -> u64 {
        self.0.len() as u64
    }

    /// A prefix counts once, however many terms have it.
    pub fn frequency(&self, pattern: &Pattern) -> u32 {
        let onwards = &self.0[self.0.partition_point(|term| *term < pattern.term)..];
        match pattern.is_prefix {
            true => onwards.first().is_some_and(|term| term.starts_with(&pattern.term)).into(),
            false => onwards.partition_point(|term| *term == pattern.term) as u32,
        }
    }
}

/// One row's change. A side is `None` where the index has nothing for the row.
#[derive(Clone, Debug)]
pub struct DocumentChange {
    pub position: u64,
    pub row: Key,
    pub old: Option<Arc<Document>>,
    pub new: Option<Arc<Document>>,
}

impl DocumentChange {
    pub fn memory_bytes(&self) -> usize {
        let documents = self.old.iter().chain(&self.new);
        let keys =
            documents.flat_map(|it| it.values.iter().chain(it.texts.iter().flat_map(Words::terms)));
        let key_bytes = |key: &Key| size_of::<Key>() + if key.spilled() { key.len() } else { 0 };
        size_of::<Self>()
            + 2 * size_of::<Document>()
            + keys.chain([&self.row]).map(key_bytes).sum::<usize>()
    }
}

/// Every entry of an ASYNC index that the changes touch, and whether it is there after them.
pub fn net_entries(changes: &[DocumentChange]) -> BTreeMap<&[u8], bool> {
    let sides = changes.iter().flat_map(|change| [(&change.old, false), (&change.new, true)]);
    let mut entries = BTreeMap::new();
    for (document, is_there) in sides {
        let keys = document.iter().flat_map(|it| &it.values);
        entries.extend(keys.map(|key| (key.as_slice(), is_there)));
    }
    entries
}
