//! One scan's index: from its keys to rows, and from a row back to its places there.

use std::collections::BTreeSet;

use sinter_catalog::{Catalog, Table};
use sinter_store::errors::definition_changed;
use sinter_store::format::entry::{self, Entries, Entry, EntryReader};
use sinter_store::{OwnIndex, Scan};
use sinter_types::Result;

use super::direction::Direction;
use super::errors::read_too_old;
use super::pager::Pager;
use crate::backend::{Address, Key};
use crate::format::{RowVersion, indexed_values, keys};
use crate::read::{Found, latest, resolve_items};
use crate::{ClusterTransaction, Link, Placement, Timestamp};

pub struct Source<'a> {
    pub transaction: &'a ClusterTransaction<'a>,
    pub link: &'a Link,
    pub scan: &'a Scan<'a>,
    pub direction: Direction,
    pub own: OwnIndex<'a>,
    /// `None` for the primary key.
    reader: Option<EntryReader<'a>>,
    /// The scan needs the hints and the versions that were replaced after this.
    pub base: Option<Timestamp>,
}

/// Where a version of a row is in the index.
pub struct Position {
    /// Its row key, or its hint.
    pub key: Key,
    entry_length: usize,
}

impl Position {
    /// The key of the entry that the hint stands for. Claims and range locks go by these.
    pub fn entry(&self) -> &[u8] {
        &self.key[..self.entry_length]
    }
}

impl<'a> Source<'a> {
    pub fn new(
        transaction: &'a ClusterTransaction<'a>,
        scan: &'a Scan<'a>,
        base: Option<Timestamp>,
    ) -> Result<Self> {
        Ok(Self {
            transaction,
            link: &transaction.node.link,
            scan,
            direction: Direction { reverse: scan.reverse },
            own: OwnIndex::new(&transaction.writes, scan.table, scan.index)?,
            reader: (!scan.is_primary()).then(|| EntryReader::new(scan.table, scan.index)),
            base,
        })
    }

    /// The rows that the pager's next stretch leads to, each once. Those that the transaction has
    /// written are left out, and so are those that are done.
    pub fn next_rows(
        &self,
        pager: &mut Pager<'_>,
        is_done: impl Fn(&[u8]) -> bool,
    ) -> Result<Vec<(Address, Found)>> {
        self.transaction.locks.interrupt.check()?;
        let is_wanted = |row_key: &[u8]| self.own.row(row_key).is_none() && !is_done(row_key);
        let rows = if self.scan.is_primary() {
            let rows = resolve_items(self.link, pager.next_cells(is_wanted)?)?;
            self.require_sound()?;
            rows
        } else {
            let mut row_keys = BTreeSet::new();
            for hint in pager.next_hints()? {
                row_keys.insert(self.row_key(keys::split_hint(&hint.address.key)?.0, &[])?);
            }
            self.fetch(row_keys.into_iter().filter(|key| is_wanted(key)))?
        };
        let bytes = rows.iter().filter_map(|(_, found)| found.image()).map(<[u8]>::len).sum();
        pager.weigh(rows.len(), bytes);
        Ok(rows)
    }

    pub fn fetch(&self, row_keys: impl Iterator<Item = Key>) -> Result<Vec<(Address, Found)>> {
        let table = self.scan.table;
        let placement = Placement::of(table, table.primary_key(), self.link.layout);
        let addresses = row_keys.map(|key| placement.address(key)).collect::<Result<Vec<_>>>()?;
        let found = latest(self.link, &addresses)?;
        self.require_sound()?;
        Ok(addresses.into_iter().zip(found).collect())
    }

    /// Of the row that an entry leads to.
    pub fn row_key(&self, key: &[u8], value: &[u8]) -> Result<Key> {
        let Some(reader) = &self.reader else { return Ok(key.to_vec()) };
        let mut row_key = Vec::new();
        reader.write_row_key(key, value, &mut row_key).map(|()| row_key)
    }

    /// Those in the scan's ranges, in its order. Only a multi-valued index gives a version several.
    pub fn positions(&self, row_key: &[u8], version: &RowVersion) -> Result<Vec<Position>> {
        let Some(image) = &version.image else { return Ok(Vec::new()) };
        if self.scan.is_primary() {
            return Ok(vec![Position { key: row_key.to_vec(), entry_length: row_key.len() }]);
        }
        let writer = version.writer(self.scan.index.id);
        self.map_entries(image, |entry| Position {
            key: keys::hint_key(entry.parts(), writer),
            entry_length: entry.key().len(),
        })
    }

    /// Maps the entries that an image has in the scan's ranges, in its order.
    pub fn map_entries<T>(&self, image: &[u8], map: impl FnMut(&Entry) -> T) -> Result<Vec<T>> {
        let Scan { table, index, ranges, reverse, .. } = self.scan;
        let is_inside = |entry: &&Entry| {
            let key = entry.parts();
            let next = ranges.get(ranges.partition_point(|range| *range.end <= *key));
            next.is_some_and(|range| *range.start <= *key)
        };
        let (row, mut entries) = (indexed_values(table, index, image)?, Entries::default());
        let mut mapped: Vec<_> =
            entries.set(table, index, &row)?.iter().filter(is_inside).map(map).collect();
        if *reverse {
            mapped.reverse();
        }
        Ok(mapped)
    }

    /// Fails unless all that has been read so far was whole, and is read rightly by the scan's
    /// definition. Whatever would break that raises the fence or the horizon first.
    pub fn require_sound(&self) -> Result<()> {
        let (node, marks) = (self.transaction.node, self.link.marks());
        let mut catalog = node.catalog();
        if catalog.version() < marks.fence {
            catalog = node.refresh_catalog()?;
        }
        if !self.suits(&catalog) {
            return Err(definition_changed());
        }
        match self.base {
            Some(base) if base < marks.horizon => Err(read_too_old()),
            _ => Ok(()),
        }
    }

    /// As from a snapshot, a plain read goes on in a table that is dropped but retained, and past a
    /// change to columns that it does not read.
    fn suits(&self, catalog: &Catalog) -> bool {
        let Scan { table, index, lock, .. } = self.scan;
        let is_newer = catalog.version() > self.transaction.reading.statement_version;
        let has_index = |latest: &Table| latest.stored_indexes().any(|it| it.id == index.id);
        let is_fenced = |latest: &Table| is_newer && latest.lineage.fence > table.lineage.fence;
        match lock {
            Some(_) => {
                catalog.table_by_id(table.id).is_some_and(|it| has_index(it) && !is_fenced(it))
            }
            None => (catalog.keepers(table.id))
                .any(|it| has_index(it) && (!is_fenced(it) || self.reads_alike(it))),
        }
    }

    fn reads_alike(&self, latest: &Table) -> bool {
        let Scan { table, index, columns, .. } = self.scan;
        let indexed = entry::columns_of(table, [*index]);
        let is_read = columns.iter().zip(indexed).map(|(&is_wanted, is_key)| is_wanted || is_key);
        table.columns.iter().zip(is_read).all(|(column, is_read)| {
            !is_read || latest.column(column.id).is_some_and(|(_, now)| now == column)
        })
    }
}
