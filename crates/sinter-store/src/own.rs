//! A transaction's own writes, as a scan of one index sees them.

use std::ops::Bound::{Excluded, Included};
use std::rc::Rc;
use std::sync::Arc;

use sinter_catalog::{Index, Table};
use sinter_types::Result;

use crate::KeyRange;
use crate::writes::{OwnEntries, TableWrites, WriteSet};

/// The keys and values of entries, in key order.
pub type OwnPairs<'a> = Box<dyn DoubleEndedIterator<Item = (&'a [u8], &'a [u8])> + 'a>;

pub struct OwnIndex<'a> {
    writes: &'a WriteSet,
    rows: Option<&'a TableWrites>,
    /// `None` for the primary key, whose entries are the rows.
    entries: Option<Rc<OwnEntries>>,
}

impl<'a> OwnIndex<'a> {
    pub fn new(writes: &'a WriteSet, table: &Arc<Table>, index: &Index) -> Result<Self> {
        let rows = writes.of_table(table);
        let indexed = rows.filter(|_| index.id != table.primary_key().id);
        let entries = indexed.map(|rows| writes.entries(rows, table, index)).transpose()?;
        Ok(Self { writes, rows, entries })
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_none()
    }

    /// The outer `None`: the transaction has not written the row. The inner: it has deleted it.
    pub fn row(&self, row_key: &[u8]) -> Option<Option<&'a [u8]>> {
        self.rows?.rows.get(row_key).map(|span| self.writes.image(span))
    }

    pub fn entries_in(&self, range: &KeyRange) -> Option<OwnPairs<'_>> {
        let rows = self.rows.filter(|_| !range.is_empty())?;
        let bounds = (Included(range.start.as_slice()), Excluded(range.end.as_slice()));
        Some(match &self.entries {
            Some(own) => {
                let entries = own.entries.range::<[u8], _>(bounds);
                Box::new(entries.map(|(key, value)| (key.as_slice(), value.as_slice())))
            }
            None => {
                let rows = rows.rows.range::<[u8], _>(bounds);
                Box::new(
                    rows.filter_map(|(key, span)| Some((key.as_slice(), self.writes.image(span)?))),
                )
            }
        })
    }
}
