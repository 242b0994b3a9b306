//! Keeping an index that is being built in step with the change log.

use foldhash::HashMap;
use rocksdb::{DB, WriteBatch};
use sinter_catalog::{Catalog, Index, IndexId, Table};
use sinter_types::Result;

use super::change_log;
use super::instance::{self, Durability};
use super::milestone::{Milestone, Unread};
use crate::errors;
use crate::format::entry::EntryChanges;
use crate::format::keys::Key;
use crate::format::log::{self, LoggedRow};
use crate::naming;

const MAX_PENDING_ENTRIES: usize = 4096;

pub struct IndexFollower {
    /// The definition whose primary key holds the rows now.
    source: Table,
    /// The definition that the entries follow.
    table: Table,
    index: Index,
    /// The index is exact as of this record.
    pub position: u64,
}

/// Entries that are not yet written; `None` for those to delete.
type Pending = HashMap<Key, Option<Key>>;

impl IndexFollower {
    pub fn new(source: &Table, table: &Table, index: &Index, position: u64) -> Self {
        Self { source: source.clone(), table: table.clone(), index: index.clone(), position }
    }

    pub fn index(&self) -> IndexId {
        self.index.id
    }

    pub fn is_building_in(&self, catalog: &Catalog) -> bool {
        let table = catalog.table_by_id(self.table.id);
        let building = table.and_then(|table| table.building(self.index.id));
        building.is_some_and(|(table, _)| table.primary_key().id == self.table.primary_key().id)
    }

    /// Applies the records up to number `last`. Fails with 1062 if one of them makes a duplicate.
    pub fn catch_up(&mut self, db: &DB, last: u64) -> Result<()> {
        let mut changes = EntryChanges::new(&self.table, std::slice::from_ref(&self.index));
        let (mut pending, mut has_milestone) = (Pending::default(), true);
        change_log::read(db, self.table.id, self.position, last, |number, record| {
            for row in LoggedRow::all(log::rows_body(number, record)?) {
                let row = row?;
                if row.table == self.table.id {
                    self.apply(db, row, &mut changes, &mut pending)?;
                }
                if pending.len() >= MAX_PENDING_ENTRIES {
                    self.write(db, &mut pending, None)?;
                    has_milestone = false;
                }
            }
            Ok(())
        })?;
        if !pending.is_empty() || !has_milestone {
            self.write(
                db,
                &mut pending,
                Some(Milestone { position: last, unread: Unread::default() }),
            )?;
        }
        self.position = last;
        Ok(())
    }

    fn apply(
        &self,
        db: &DB,
        row: LoggedRow<'_>,
        changes: &mut EntryChanges<'_>,
        pending: &mut Pending,
    ) -> Result<()> {
        changes.load(row.old, row.new)?;
        let is_primary = self.index.id == self.table.primary_key().id;
        if !is_primary && !changes.affects(&self.index) {
            return Ok(());
        }
        let (removed, added) = changes.entries(&self.index)?;
        for removed in removed {
            pending.insert(Key::from_slice(removed.key()), None);
        }
        let Some(image) = row.new else { return Ok(()) };
        for added in added {
            let value = if is_primary { image } else { added.value() };
            let is_duplicate =
                match pending.insert(Key::from_slice(added.key()), Some(Key::from_slice(value))) {
                    Some(previous) => previous.is_some(),
                    None => {
                        added.is_unique()
                            && db.get_pinned(added.key()).map_err(errors::storage)?.is_some()
                    }
                };
            if is_duplicate {
                return Err(naming::duplicate_in_build(
                    &self.source,
                    &self.table,
                    &self.index,
                    image,
                )?);
            }
        }
        Ok(())
    }

    /// In the middle of a record there is no milestone. Publishing the index as ready is the sync
    /// that these writes need.
    fn write(&self, db: &DB, pending: &mut Pending, milestone: Option<Milestone>) -> Result<()> {
        let mut batch = WriteBatch::new();
        for (key, value) in pending.drain() {
            instance::set(&key, value, &mut batch);
        }
        match milestone {
            Some(milestone) => milestone.add(self.index.id, &mut batch)?,
            None => Milestone::add_removal(self.index.id, &mut batch),
        }
        instance::write(db, batch, Durability::WithNextSync)
    }
}
