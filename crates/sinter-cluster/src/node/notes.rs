//! What the first partition keeps about the log: notes, and how far it is trimmed.

use std::ops::Range;

use sinter_store::{Note, Notes};
use sinter_types::Result;

use super::Node;
use super::records::{self, TRIMMED};
use crate::backend::{Check, Partition, Scan, Write};

impl Node {
    /// The records up to this position may be gone.
    pub(crate) fn trimmed_position(&self) -> Result<u64> {
        self.read_number(TRIMMED).map(|(position, _)| position)
    }

    pub(crate) fn raise_trimmed_position(&self, position: u64) -> Result<()> {
        loop {
            let (known, version) = self.read_number(TRIMMED)?;
            let (check, put) =
                (Check::Unchanged(TRIMMED.into(), version), records::put(TRIMMED, &position)?);
            if known >= position || self.write(vec![check], vec![put])?.is_some() {
                return Ok(());
            }
        }
    }
}

impl Notes for Node {
    fn put(&self, name: &str, value: Vec<u8>) -> Result<()> {
        self.write(Vec::new(), vec![Write::Put(Note::key(name), value)]).map(drop)
    }

    fn list(&self, names: Range<&str>, reverse: bool, limit: usize) -> Result<Vec<Note>> {
        let (partitions, keys) =
            (&[Partition::FIRST], Note::key(names.start)..Note::key(names.end));
        let items = self.link.first_items(Scan { partitions, keys, reverse, limit })?;
        Ok(items.into_iter().map(|it| Note::stored(&it.address.key, it.stored.value)).collect())
    }

    fn delete(&self, names: Range<&str>) -> Result<()> {
        self.link.delete_range(&[Partition::FIRST], &(Note::key(names.start)..Note::key(names.end)))
    }
}
