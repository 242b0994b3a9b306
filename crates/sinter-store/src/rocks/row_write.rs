//! The reads that a write needs.

use std::sync::Arc;

use sinter_catalog::{Catalog, Index, IndexId, Table};
use sinter_types::{Result, errors::internal};

use super::transaction::RocksTransaction;
use super::view::View;
use crate::KeyRange;
use crate::format::row;
use crate::lock::Locker;
use crate::staging::{Occupant, Staging};
use crate::writes::WriteSet;

impl Staging for RocksTransaction<'_> {
    type View = Arc<View>;

    fn locks(&self) -> &Locker<'_> {
        &self.locks
    }

    fn writes_mut(&mut self) -> &mut WriteSet {
        &mut self.writes
    }

    fn latest(&self) -> Arc<View> {
        self.store.latest()
    }

    fn catalog_of(view: &Arc<View>) -> &Catalog {
        &view.catalog
    }

    fn enforces(&self, view: &Arc<View>, _: &Table, index: IndexId) -> bool {
        view.enforces(index)
    }

    fn occupant(
        &self,
        view: &Arc<View>,
        table: &Arc<Table>,
        index: &Index,
        key: &[u8],
    ) -> Result<Option<Occupant>> {
        // The index may have been dropped, or its build may have failed, during a wait.
        if !view.enforces(index.id) {
            return Ok(None);
        }
        let source = self.source(table, index)?;
        let cursor = source.open(view, &KeyRange::point(key), false)?;
        let Some(entry) = cursor.current() else { return Ok(None) };
        let mut row_key = Vec::new();
        source.write_row_key(entry, &mut row_key)?;
        let row = source.with_image(view, entry, &row_key, |it| row::read_whole(table, it))?;
        Ok(Some(Occupant { row_key, row }))
    }

    fn occupant_once_locked(
        &self,
        view: &Arc<View>,
        table: &Arc<Table>,
        index: &Index,
        key: &[u8],
        earlier: Occupant,
    ) -> Result<Option<Occupant>> {
        match self.store.is_latest(view) {
            true => Ok(Some(earlier)),
            false => self.occupant(&self.latest(), table, index, key),
        }
    }

    fn locked_image(
        &self,
        view: &Arc<View>,
        table: &Arc<Table>,
        row_key: &[u8],
    ) -> Result<Vec<u8>> {
        let source = self.source(table, table.primary_key())?;
        let cursor = source.open(view, &KeyRange::point(row_key), false)?;
        let image = cursor.current().map(|(_, image)| image.to_vec());
        image.ok_or_else(|| internal("the row to change is gone"))
    }
}
