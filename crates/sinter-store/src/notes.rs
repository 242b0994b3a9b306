//! The part of the contract that keeps what is derived from the change log.

use std::ops::Range;

use sinter_types::Result;

/// Named values outside any transaction, which all nodes share and the log does not tell of.
///
/// A crash may take the last few, but none that came before a commit or a note that it leaves.
pub trait Notes {
    fn put(&self, name: &str, value: Vec<u8>) -> Result<()>;

    /// The first in order of name, or the last. At least one if there is any, and about `limit`.
    fn list(&self, names: Range<&str>, reverse: bool, limit: usize) -> Result<Vec<Note>>;

    /// Nobody may put these again, except with the values that they had.
    fn delete(&self, names: Range<&str>) -> Result<()>;
}

pub struct Note {
    pub name: String,
    pub value: Vec<u8>,
}

/// Where both stores keep notes, which no other key starts with.
const PREFIX: &[u8] = b"\0m";

impl Note {
    pub fn key(name: &str) -> Vec<u8> {
        [PREFIX, name.as_bytes()].concat()
    }

    pub fn stored(key: &[u8], value: Vec<u8>) -> Self {
        let name = String::from_utf8_lossy(key.strip_prefix(PREFIX).unwrap_or_default());
        Self { name: name.into_owned(), value }
    }
}
