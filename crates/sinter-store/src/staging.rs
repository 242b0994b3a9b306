//! Inserting, updating and deleting a row: the locks, the unique checks, then the write set.
//!
//! A write claims every key that it adds to any index. That makes it wait for locked ranges, makes
//! locking scans wait for it, and orders the transactions that want one unique key.

use std::sync::Arc;

use sinter_catalog::{Catalog, Index, IndexId, Table};
use sinter_types::{Result, Row, Value};

use crate::format::entry::{self, Entries};
use crate::format::{retained, row};
use crate::lock::Locker;
use crate::writes::WriteSet;
use crate::{LockMode, errors, naming};

/// Room for most row images.
const USUAL_IMAGE_BYTES: usize = 256;

/// The row that has a unique key.
pub struct Occupant {
    pub row_key: Vec<u8>,
    pub row: Row,
}

/// The write side of a transaction. A store supplies the reads, which also see its own writes.
pub trait Staging: Sized {
    /// What is committed at some moment.
    type View;

    fn locks(&self) -> &Locker<'_>;

    fn writes_mut(&mut self) -> &mut WriteSet;

    fn latest(&self) -> Self::View;

    fn catalog_of(view: &Self::View) -> &Catalog;

    /// Whether writers must respect the index.
    fn enforces(&self, view: &Self::View, table: &Table, index: IndexId) -> bool;

    /// As of the view or later. There is none in an index that is not enforced.
    fn occupant(
        &self,
        view: &Self::View,
        table: &Arc<Table>,
        index: &Index,
        key: &[u8],
    ) -> Result<Option<Occupant>>;

    /// The latest, now that the row which the view showed is locked.
    fn occupant_once_locked(
        &self,
        view: &Self::View,
        table: &Arc<Table>,
        index: &Index,
        key: &[u8],
        earlier: Occupant,
    ) -> Result<Option<Occupant>>;

    /// A locked row with its retained fields, which no statement sees.
    fn locked_image(
        &self,
        view: &Self::View,
        table: &Arc<Table>,
        row_key: &[u8],
    ) -> Result<Vec<u8>>;

    /// [`Transaction::find_conflict`](crate::Transaction::find_conflict).
    fn lock_conflict(
        &self,
        table: &Arc<Table>,
        row: &[Value],
        except: Option<&[Value]>,
    ) -> Result<Option<Row>> {
        self.locks().join(table.id);
        let view = view_with_rows(self, table)?;
        let except_key = except.map(|row| entry::row_key(table, row));
        let (catalog, mut entries) = (Self::catalog_of(&view), Entries::default());
        // A key that is being built may yet be refused, so no row is replaced or updated for it.
        for index in table.indexes.iter().filter(|it| it.unique && catalog.is_ready(it.id)) {
            for entry in entries.set(table, index, row)?.iter().filter(|it| it.is_unique()) {
                if let Some(occupant) =
                    reserve(self, table, index, entry.key(), LockMode::Exclusive)?
                    && Some(&occupant.row_key) != except_key.as_ref()
                {
                    return Ok(Some(occupant.row));
                }
            }
        }
        Ok(None)
    }

    fn write(
        &mut self,
        table: &Arc<Table>,
        old: Option<&[Value]>,
        new: Option<&[Value]>,
    ) -> Result<()> {
        // Joining comes first: an index build either waits for us, or has published a view that we see.
        self.locks().join(table.id);
        let old_key = old.map(|row| entry::row_key(table, row));
        let was_unlocked = match &old_key {
            Some(key) => self.locks().lock(key, LockMode::Exclusive)?.is_new(),
            None => false,
        };
        let view = view_with_rows(self, table)?;
        let latest = successor(Self::catalog_of(&view), table)?;
        if Arc::ptr_eq(latest, table) && !was_unlocked {
            return claim_and_stage(self, &view, table, old_key.as_deref().zip(old), new);
        }

        // The caller's `old` may not be the whole truth, so the write is restated on the stored row.
        let locked_row = |key| row::read_whole(latest, &self.locked_image(&view, latest, key)?);
        let old = old_key.as_deref().map(locked_row).transpose()?;
        let new = new.map(|new| restate(table, new, latest, old.as_deref()));
        claim_and_stage(self, &view, latest, old_key.as_deref().zip(old.as_deref()), new.as_deref())
    }
}

/// The catalog's own definition of the table, unless it has fenced the given one.
pub fn successor<'c>(catalog: &'c Catalog, table: &Table) -> Result<&'c Arc<Table>> {
    let own = catalog.table_by_id(table.id);
    own.filter(|own| own.lineage.fence <= table.lineage.fence)
        .ok_or_else(errors::definition_changed)
}

fn view_with_rows<S: Staging>(staging: &S, table: &Table) -> Result<S::View> {
    let view = staging.latest();
    let has_rows = staging.enforces(&view, table, table.primary_key().id);
    if has_rows { Ok(view) } else { Err(errors::definition_changed()) }
}

fn claim_and_stage<S: Staging>(
    staging: &mut S,
    view: &S::View,
    table: &Arc<Table>,
    old: Option<(&[u8], &[Value])>,
    new: Option<&[Value]>,
) -> Result<()> {
    let mark = staging.locks().claim_mark();
    let claim = |new| claim_keys(staging, view, table, old.map(|(_, row)| row), new);
    let staged = new.map_or(Ok(()), claim).and_then(|()| stage(staging, view, table, old, new));
    match staged {
        Ok(()) => staging.locks().count_write(),
        Err(_) => staging.locks().release_claims_since(mark),
    }
    staged
}

fn claim_keys<S: Staging>(
    staging: &S,
    view: &S::View,
    table: &Arc<Table>,
    old: Option<&[Value]>,
    new: &[Value],
) -> Result<()> {
    let (mut removed, mut added) = (Entries::default(), Entries::default());
    for index in table.ordinary_indexes() {
        if old.is_some_and(|old| !entry::differs(table, index, old, new))
            || !staging.enforces(view, table, index.id)
        {
            continue;
        }
        let removed = old.map_or(Ok(&[][..]), |old| removed.set(table, index, old))?;
        for added in entry::lacking(added.set(table, index, new)?, removed) {
            if !added.is_unique() {
                staging.locks().claim(table.id, added.key())?;
            } else if reserve(staging, table, index, added.key(), LockMode::Shared)?.is_some() {
                return Err(naming::duplicate(table, index, new));
            }
        }
    }
    Ok(())
}

fn stage<S: Staging>(
    staging: &mut S,
    view: &S::View,
    table: &Arc<Table>,
    old: Option<(&[u8], &[Value])>,
    new: Option<&[Value]>,
) -> Result<()> {
    let stored = match old {
        Some((key, _)) if !table.lineage.retained_fields.is_empty() => {
            staging.locked_image(view, table, key)?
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
    staging.writes_mut().stage(
        table,
        old.map(|(key, _)| (key, old_image)),
        new.map(|_| (new_key, new_image)),
    )
}

/// Claims a unique key if it is free. Otherwise locks, in `mode`, the row that has it.
///
/// It never waits for a row while it holds a new claim, because the row's holder may want the
/// key next. So transactions that contend for one key do not deadlock.
fn reserve(
    staging: &impl Staging,
    table: &Arc<Table>,
    index: &Index,
    key: &[u8],
    mode: LockMode,
) -> Result<Option<Occupant>> {
    let locks = staging.locks();
    // Those who may replace the row queue on the key, which outlives it.
    let queues_on_key = mode == LockMode::Exclusive && index.id != table.primary_key().id;
    let mut claim = locks.try_claim(table.id, key);
    loop {
        let view = staging.latest();
        let found = match staging.occupant(&view, table, index, key)? {
            None if claim.is_some() => return Ok(None),
            Some(found) if claim.is_some() || !queues_on_key => found,
            _ => {
                claim = Some(locks.claim(table.id, key)?);
                continue;
            }
        };
        let grant = match locks.try_lock(&found.row_key, mode) {
            Some(grant) => grant,
            None => {
                if let Some(claim) = claim.take() {
                    locks.release(key, claim);
                }
                locks.lock(&found.row_key, mode)?
            }
        };
        let row_key = found.row_key.clone();
        let found = staging.occupant_once_locked(&view, table, index, key, found)?;
        if found.as_ref().is_some_and(|found| found.row_key == row_key) {
            if let Some(claim) = claim {
                locks.keep_as(key, claim, mode);
            }
            return Ok(found);
        }
        locks.release(&row_key, grant);
    }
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
