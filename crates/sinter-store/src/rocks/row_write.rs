//! Inserting, updating and deleting a row: the locks, the unique checks, then the write set.
//!
//! A write claims every key that it adds to any index. That makes it wait for locked ranges, makes
//! locking scans wait for it, and orders the transactions that want one unique key.

use std::sync::Arc;

use sinter_catalog::{Index, Table};
use sinter_types::{Result, Row, Value, errors::internal};

use super::cursor::IndexSource;
use super::transaction::RocksTransaction;
use super::view::View;
use crate::format::entry::{self, Entries};
use crate::format::{retained, row};
use crate::{KeyRange, LockMode};

/// Room for most row images.
const USUAL_IMAGE_BYTES: usize = 256;

/// The row that has a unique key.
struct Occupant {
    row_key: Vec<u8>,
    row: Row,
}

impl RocksTransaction<'_> {
    pub fn lock_conflict(
        &self,
        table: &Arc<Table>,
        row: &[Value],
        except: Option<&[Value]>,
    ) -> Result<Option<Row>> {
        self.locks.join(table.id);
        let view = self.store.latest();
        view.require(table.primary_key().id)?;
        let except_key = except.map(|row| entry::row_key(table, row));
        let mut entries = Entries::default();
        // A key that is being built may yet be refused, so no row is replaced or updated for it.
        for index in table.indexes.iter().filter(|it| it.unique && view.catalog.is_ready(it.id)) {
            for entry in entries.set(table, index, row)?.iter().filter(|it| it.is_unique()) {
                if let Some(occupant) =
                    self.reserve(table, index, entry.key(), LockMode::Exclusive)?
                    && Some(&occupant.row_key) != except_key.as_ref()
                {
                    return Ok(Some(occupant.row));
                }
            }
        }
        Ok(None)
    }

    pub fn write(
        &mut self,
        table: &Arc<Table>,
        old: Option<&[Value]>,
        new: Option<&[Value]>,
    ) -> Result<()> {
        // Joining comes first: an index build either waits for us, or has published a view that we see.
        self.locks.join(table.id);
        let old_key = old.map(|row| entry::row_key(table, row));
        let was_unlocked = match &old_key {
            Some(key) => self.locks.lock(key, LockMode::Exclusive)?.is_new(),
            None => false,
        };
        let view = self.store.latest();
        view.require(table.primary_key().id)?;
        let latest = view.successor(table)?;
        if Arc::ptr_eq(latest, table) && !was_unlocked {
            return self.claim_and_stage(&view, table, old_key.as_deref().zip(old), new);
        }

        // The caller's `old` may not be the whole truth, so the write is restated on the stored row.
        let old = old_key.as_deref().map(|key| self.locked_row(&view, latest, key)).transpose()?;
        let new = new.map(|new| restate(table, new, latest, old.as_deref()));
        self.claim_and_stage(&view, latest, old_key.as_deref().zip(old.as_deref()), new.as_deref())
    }

    fn locked_row(&self, view: &View, table: &Arc<Table>, row_key: &[u8]) -> Result<Row> {
        let occupant = occupant(&self.source(table, table.primary_key())?, view, table, row_key)?;
        occupant.map(|occupant| occupant.row).ok_or_else(|| internal("the row to change is gone"))
    }

    fn claim_and_stage(
        &mut self,
        view: &View,
        table: &Arc<Table>,
        old: Option<(&[u8], &[Value])>,
        new: Option<&[Value]>,
    ) -> Result<()> {
        let mark = self.locks.claim_mark();
        let claimed =
            new.map_or(Ok(()), |new| self.claim_keys(view, table, old.map(|(_, row)| row), new));
        let staged = claimed.and_then(|()| self.stage(view, table, old, new));
        match staged {
            Ok(()) => self.locks.count_write(),
            Err(_) => self.locks.release_claims_since(mark),
        }
        staged
    }

    fn claim_keys(
        &self,
        view: &View,
        table: &Arc<Table>,
        old: Option<&[Value]>,
        new: &[Value],
    ) -> Result<()> {
        let (mut removed, mut added) = (Entries::default(), Entries::default());
        for index in &table.indexes {
            if old.is_some_and(|old| !entry::differs(table, index, old, new))
                || !view.enforces(index.id)
            {
                continue;
            }
            let removed = old.map_or(Ok(&[][..]), |old| removed.set(table, index, old))?;
            for added in entry::lacking(added.set(table, index, new)?, removed) {
                if !added.is_unique() {
                    self.locks.claim(table.id, added.key())?;
                } else if self.reserve(table, index, added.key(), LockMode::Shared)?.is_some() {
                    return Err(entry::duplicate(table, index, new));
                }
            }
        }
        Ok(())
    }

    fn stage(
        &mut self,
        view: &View,
        table: &Arc<Table>,
        old: Option<(&[u8], &[Value])>,
        new: Option<&[Value]>,
    ) -> Result<()> {
        let stored = match old {
            Some((key, _)) if !table.lineage.retained_fields.is_empty() => {
                self.stored_image(view, table, key)?
            }
            _ => Vec::new(),
        };
        let mut bytes = Vec::with_capacity(2 * USUAL_IMAGE_BYTES);
        if let Some((_, old)) = old {
            row::write(table, old, &mut bytes);
            retained::copy(table, &stored, |_| false, &mut bytes)?;
        }
        let old_length = bytes.len();
        if let Some(new) = new {
            row::write(table, new, &mut bytes);
            match old {
                Some((_, old)) => retained::write_updated(table, &stored, (old, new), &mut bytes)?,
                None => retained::write_inserted(table, &mut bytes),
            }
        }
        let images_length = bytes.len();
        if let Some(new) = new {
            entry::write_row_key(table, new, &mut bytes);
        }
        let (images, new_key) = bytes.split_at(images_length);
        let (old_image, new_image) = images.split_at(old_length);
        self.writes.stage(
            table,
            old.map(|(key, _)| (key, old_image)),
            new.map(|_| (new_key, new_image)),
        )
    }

    /// A locked row with its retained fields, which no statement sees.
    fn stored_image(&self, view: &View, table: &Arc<Table>, row_key: &[u8]) -> Result<Vec<u8>> {
        let source = self.source(table, table.primary_key())?;
        let cursor = source.open(view, &KeyRange::point(row_key), false)?;
        Ok(cursor.current().map_or_else(Vec::new, |(_, image)| image.to_vec()))
    }

    /// Claims a unique key if it is free. Otherwise locks, in `mode`, the row that has it.
    ///
    /// It never waits for a row while it holds a new claim, because the row's holder may want the
    /// key next. So transactions that contend for one key do not deadlock.
    fn reserve(
        &self,
        table: &Arc<Table>,
        index: &Index,
        key: &[u8],
        mode: LockMode,
    ) -> Result<Option<Occupant>> {
        let source = self.source(table, index)?;
        // Those who may replace the row queue on the key, which outlives it.
        let queues_on_key = mode == LockMode::Exclusive && source.reader.is_some();
        let mut claim = self.locks.try_claim(table.id, key);
        loop {
            let view = self.store.latest();
            let found = occupant(&source, &view, table, key)?;
            let found = match found {
                None if claim.is_some() => return Ok(None),
                Some(found) if claim.is_some() || !queues_on_key => found,
                _ => {
                    claim = Some(self.locks.claim(table.id, key)?);
                    continue;
                }
            };
            let grant = match self.locks.try_lock(&found.row_key, mode) {
                Some(grant) => grant,
                None => {
                    if let Some(claim) = claim.take() {
                        self.locks.release(key, claim);
                    }
                    self.locks.lock(&found.row_key, mode)?
                }
            };
            let row_key = found.row_key.clone();
            let found = match self.store.is_latest(&view) {
                true => Some(found),
                false => occupant(&source, &self.store.latest(), table, key)?,
            };
            if found.as_ref().is_some_and(|found| found.row_key == row_key) {
                if let Some(claim) = claim {
                    self.locks.keep_as(key, claim, mode);
                }
                return Ok(found);
            }
            self.locks.release(&row_key, grant);
        }
    }
}

fn occupant(
    source: &IndexSource<'_>,
    view: &View,
    table: &Table,
    key: &[u8],
) -> Result<Option<Occupant>> {
    // The index may have been dropped, or its build may have failed, during a wait.
    if !view.enforces(source.index) {
        return Ok(None);
    }
    let cursor = source.open(view, &KeyRange::point(key), false)?;
    let Some(entry) = cursor.current() else { return Ok(None) };
    let mut row_key = Vec::new();
    source.write_row_key(entry, &mut row_key)?;
    let row = source.with_image(view, entry, &row_key, |image| row::read_whole(table, image))?;
    Ok(Some(Occupant { row_key, row }))
}

/// A row of definition `from` as a row of definition `to`. Columns that it lacks stay as in `base`.
fn restate(from: &Table, row: &[Value], to: &Table, base: Option<&[Value]>) -> Row {
    let columns = to.columns.iter().enumerate().map(|(position, column)| {
        let place = from.columns.iter().position(|own| own.field == column.field);
        let given = place.and_then(|place| row.get(place));
        given.or_else(|| base?.get(position)).unwrap_or(&column.absent_value).clone()
    });
    columns.collect()
}
