//! The reads that a write needs.

use std::sync::Arc;

use sinter_catalog::{Catalog, Index, IndexId, Table};
use sinter_store::errors::{definition_changed, overtaken};
use sinter_store::format::row;
use sinter_store::lock::Locker;
use sinter_store::staging::{Occupant, Staging};
use sinter_store::writes::WriteSet;
use sinter_types::Result;
use sinter_types::errors::internal;

use super::ClusterTransaction;

impl Staging for ClusterTransaction<'_> {
    type View = Arc<Catalog>;

    fn locks(&self) -> &Locker<'_> {
        &self.locks
    }

    fn writes_mut(&mut self) -> &mut WriteSet {
        &mut self.writes
    }

    fn latest(&self) -> Arc<Catalog> {
        self.node.catalog()
    }

    fn catalog_of(view: &Arc<Catalog>) -> &Catalog {
        view
    }

    /// Commits maintain an index from the start of its build.
    fn enforces(&self, view: &Arc<Catalog>, table: &Table, index: IndexId) -> bool {
        view.is_ready(index)
            || view.table_by_id(table.id).is_some_and(|it| it.index(index).is_some())
    }

    fn occupant(
        &self,
        _: &Arc<Catalog>,
        table: &Arc<Table>,
        index: &Index,
        key: &[u8],
    ) -> Result<Option<Occupant>> {
        self.holder(table, index, key, None)
    }

    fn occupant_once_locked(
        &self,
        _: &Arc<Catalog>,
        table: &Arc<Table>,
        index: &Index,
        key: &[u8],
        earlier: Occupant,
    ) -> Result<Option<Occupant>> {
        self.holder(table, index, key, Some(&earlier.row_key))
    }

    fn locked_image(
        &self,
        view: &Arc<Catalog>,
        table: &Arc<Table>,
        row_key: &[u8],
    ) -> Result<Vec<u8>> {
        if let Some(own) = self.writes.row(table, row_key) {
            return own.map(<[u8]>::to_vec).ok_or_else(|| internal("the row to change is gone"));
        }
        let row = self.row_address(table, row_key)?;
        let image = || {
            let grounds = self.grounds.borrow();
            grounds
                .rows
                .get(&row)
                .filter(|known| known.is_locked)?
                .found
                .image()
                .map(<[u8]>::to_vec)
        };
        if let Some(image) = image() {
            return Ok(image);
        }
        self.holder(table, table.primary_key(), row_key, Some(row_key))?;
        if self.node.catalog().version() > view.version() {
            return Err(definition_changed());
        }
        image().ok_or_else(overtaken)
    }
}

impl ClusterTransaction<'_> {
    /// Notes the row as locked if it has `locked_key`.
    fn holder(
        &self,
        table: &Arc<Table>,
        index: &Index,
        key: &[u8],
        locked_key: Option<&[u8]>,
    ) -> Result<Option<Occupant>> {
        // The index may have been dropped during a wait.
        if !self.enforces(&self.node.catalog(), table, index.id) {
            return Ok(None);
        }
        if let Some(own) = self.own_holder(table, index, key)? {
            return Ok(own);
        }
        self.stored_holder(table, index, key, |address, found| {
            if locked_key == Some(&address.key) {
                self.note_locked(address.clone(), found);
            }
            let row = row::read_whole(table, found.image().unwrap_or_default())?;
            Ok(Occupant { row_key: address.key.clone(), row })
        })
    }
}
