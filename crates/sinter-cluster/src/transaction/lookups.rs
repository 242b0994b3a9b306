//! Finding the row that has a primary or unique key.
//!
//! What storage shows of a key is kept for the statement, as a *sighting*. So many keys can be looked
//! up at once, before they are locked. A sighting is good until the node itself writes the key or its
//! row. What other nodes write is for the commit to find.

use std::collections::BTreeMap;
use std::sync::Arc;

use sinter_catalog::{Index, Table};
use sinter_store::format::entry::{self, Entries, EntryReader};
use sinter_store::format::row;
use sinter_store::staging::Occupant;
use sinter_store::{KeyRange, Outlook, RowOutlook};
use sinter_types::errors::internal;
use sinter_types::{Result, Value};

use super::ClusterTransaction;
use crate::Placement;
use crate::backend::{Address, Key, Version};
use crate::read::{self, Found};
use crate::survey::{Search, survey};
use crate::written::{Mark, Written};

/// A statement that looks keys up one by one keeps no more.
const MAX_SIGHTINGS: usize = 1 << 16;

pub type Sightings = BTreeMap<Key, Sighting>;

pub struct Sighting {
    before: Mark,
    /// The rows that have the key. For a row key, its cell in any case.
    rows: Vec<(Address, Found)>,
    /// For a unique key that has only stale hints.
    free_up_to: Option<Version>,
}

type Wanted<'a> = BTreeMap<Key, (&'a Table, &'a Index)>;

impl Sighting {
    fn is_good(&self, key: &[u8], written: &Written) -> bool {
        let mut keys = self.rows.iter().map(|(row, _)| row.key.as_slice()).chain([key]);
        !keys.any(|key| written.may_include(self.before, key))
    }
}

impl ClusterTransaction<'_> {
    pub(crate) fn sight_ahead(&self, outlook: &Outlook<'_>) -> Result<()> {
        let (mut wanted, mut entries) = (Wanted::new(), Entries::default());
        for &RowOutlook { table, old, new } in outlook.rows {
            let Some(new) = new else { continue };
            let is_claimed = |index: &&Index| {
                index.unique && old.is_none_or(|old| entry::differs(table, index, old, new))
            };
            for index in table.indexes.iter().filter(is_claimed) {
                let keys = entries.set(table, index, new)?.iter().filter(|entry| entry.is_unique());
                wanted.extend(keys.map(|entry| (entry.key().to_vec(), (table, index))));
            }
        }
        for parent in outlook.parents {
            let keys = parent.ranges().into_iter().filter(|range| range.is_point);
            wanted.extend(keys.map(|key| (key.start.to_vec(), (&**parent.table, parent.index))));
        }
        self.sightings.borrow_mut().clear();
        self.sight(wanted)
    }

    /// Not if the key is locked. The insert may then have to fail without waiting.
    pub(crate) fn presume_vacant(&self, table: &Table, row: &[Value]) -> Result<()> {
        self.locks.join(table.id);
        let (key, before) = (entry::row_key(table, row), self.node.written.mark());
        if self.locks.try_claim(table.id, &key).is_some() {
            let rows = vec![(self.row_address(table, &key)?, Found::default())];
            self.sightings.borrow_mut().insert(key, Sighting { before, rows, free_up_to: None });
        }
        Ok(())
    }

    pub(super) fn row_address(&self, table: &Table, row_key: &[u8]) -> Result<Address> {
        Placement::of(table, table.primary_key(), self.node.link.layout).address(row_key.to_vec())
    }

    /// The stored row that has the key, unless the transaction has written that row.
    pub(super) fn stored_holder<T>(
        &self,
        table: &Table,
        index: &Index,
        key: &[u8],
        read: impl FnOnce(&Address, &Found) -> Result<T>,
    ) -> Result<Option<T>> {
        if !self.sightings.borrow().get(key).is_some_and(|it| it.is_good(key, &self.node.written)) {
            self.sight(Wanted::from([(key.to_vec(), (table, index))]))?;
        }
        let sightings = self.sightings.borrow();
        let sighting = sightings.get(key).ok_or_else(|| internal("a key was not looked up"))?;
        if let Some(version) = sighting.free_up_to {
            self.grounds.borrow_mut().free_keys.insert(key.to_vec(), version);
        }
        match sighting.rows.iter().find(|(row, _)| !self.has_written(table, row)) {
            Some((row, found)) if found.image().is_some() => return read(row, found).map(Some),
            Some((row, found)) => self.note_vacant(row.clone(), found),
            None => {}
        }
        Ok(None)
    }

    /// The outer `None`: only storage can tell. The inner: the transaction has deleted the row.
    pub(super) fn own_holder(
        &self,
        table: &Arc<Table>,
        index: &Index,
        key: &[u8],
    ) -> Result<Option<Option<Occupant>>> {
        let Some(writes) = self.writes.of_table(table) else { return Ok(None) };
        let mut row_key = Vec::new();
        if index.id == table.primary_key().id {
            row_key.extend(key);
        } else if let Some(value) = self.writes.entries(writes, table, index)?.entries.get(key) {
            EntryReader::new(table, index).write_row_key(key, value, &mut row_key)?;
        }
        let Some(image) = self.writes.row(table, &row_key) else { return Ok(None) };
        let row = image.map(|image| row::read_whole(table, image)).transpose()?;
        Ok(Some(row.map(|row| Occupant { row_key, row })))
    }

    fn sight(&self, wanted: Wanted<'_>) -> Result<()> {
        let (link, before) = (&self.node.link, self.node.written.mark());
        let (row_keys, unique_keys): (Vec<_>, Vec<_>) =
            wanted.into_iter().partition(|(_, (table, index))| index.id == table.primary_key().id);
        let address = |(key, (table, _)): &(Key, (&Table, _))| self.row_address(table, key);
        let rows = row_keys.iter().map(address).collect::<Result<Vec<_>>>()?;
        let found = read::latest(link, &rows)?;
        let searches = unique_keys
            .iter()
            .map(|(key, (table, index))| Search::new(link, table, index, &KeyRange::point(key)));
        let surveys = survey(link, &searches.collect::<Vec<_>>(), &|_, _| false)?;
        if link.marks().fence > self.node.catalog().version() {
            self.node.refresh_catalog()?;
        }

        let mut sightings = self.sightings.borrow_mut();
        if sightings.len() >= MAX_SIGHTINGS {
            sightings.clear();
        }
        for (row, found) in rows.into_iter().zip(found) {
            sightings.insert(
                row.key.clone(),
                Sighting { before, rows: vec![(row, found)], free_up_to: None },
            );
        }
        for ((key, _), survey) in unique_keys.into_iter().zip(surveys) {
            let is_free = survey.holders.is_empty() && survey.undecided.is_empty();
            let rows = survey.holders.into_iter().map(|it| (it.row, it.found)).collect();
            sightings.insert(
                key,
                Sighting { before, rows, free_up_to: is_free.then_some(survey.version) },
            );
        }
        Ok(())
    }
}
