//! A transaction's writes, which stay in memory until it commits.
//!
//! The one copy of the data is the body of the transaction's change record, which grows with each
//! write. Each table has a map from row key to the row's newest image in that body. A secondary
//! index gets a map of these rows' entries when it is first read, so most transactions build none.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use sinter_catalog::{Catalog, Index, IndexId, Table, TableId, Tenure};
use sinter_types::limits::MAX_TRANSACTION_BYTES;
use sinter_types::{Result, heap};

use crate::errors;
use crate::format::entry::EntryChanges;
use crate::format::keys::Key;
use crate::format::log::{self, LoggedRow};

/// A commit makes the rows, and puts them and the record into a batch and then into memtables.
const COPIES_IN_COMMIT: usize = 5;

/// Where a row's image is in the body. Empty if the row is deleted.
pub type Span = Range<usize>;

#[derive(Default)]
pub struct WriteSet {
    body: Vec<u8>,
    tables: Vec<TableWrites>,
    undo: Vec<Undo>,
    pub room_to_commit: heap::Reservation,
    pub is_withheld: bool,
}

pub struct TableWrites {
    table: TableId,
    primary_key: IndexId,
    pub rows: BTreeMap<Key, Span>,
    indexes: RefCell<Vec<Rc<OwnEntries>>>,
}

/// The entries that the written rows have in one index, whether or not the writes changed them.
#[derive(Clone)]
pub struct OwnEntries {
    table: Arc<Table>,
    index: Index,
    pub entries: BTreeMap<Key, Key>,
}

/// How to take one step back.
struct Undo {
    table: usize,
    key: Key,
    previous: Option<Span>,
    body_length: usize,
}

impl WriteSet {
    pub fn len(&self) -> usize {
        self.undo.len()
    }

    pub fn is_empty(&self) -> bool {
        self.undo.is_empty()
    }

    /// The outer `None`: the transaction has not written the row. The inner: it has deleted it.
    pub fn row(&self, table: &Table, row_key: &[u8]) -> Option<Option<&[u8]>> {
        self.of_table(table)?.rows.get(row_key).map(|span| self.image(span))
    }

    pub fn image(&self, span: &Span) -> Option<&[u8]> {
        image(&self.body, span)
    }

    /// Those that the transaction has given rows of the table, and then changed or deleted.
    pub fn replaced_images<'a>(
        &'a self,
        table: &Table,
    ) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        let place = self.place(table);
        let steps = self.undo.iter().filter(move |undo| Some(undo.table) == place);
        steps.filter_map(|undo| self.image(undo.previous.as_ref()?))
    }

    /// `None` if no row of the table is written.
    pub fn of_table(&self, table: &Table) -> Option<&TableWrites> {
        self.place(table).map(|place| &self.tables[place]).filter(|writes| !writes.rows.is_empty())
    }

    pub fn entries(
        &self,
        writes: &TableWrites,
        table: &Arc<Table>,
        index: &Index,
    ) -> Result<Rc<OwnEntries>> {
        let mut indexes = writes.indexes.borrow_mut();
        if let Some(own) = indexes.iter().find(|own| own.index.id == index.id) {
            return Ok(own.clone());
        }
        let mut own =
            OwnEntries { table: table.clone(), index: index.clone(), entries: BTreeMap::new() };
        for span in writes.rows.values() {
            own.replace(None, self.image(span))?;
        }
        let own = Rc::new(own);
        indexes.push(own.clone());
        Ok(own)
    }

    /// Records one change. `old` and `new` are each a row key with its image.
    pub fn stage(
        &mut self,
        table: &Table,
        old: Option<(&[u8], &[u8])>,
        new: Option<(&[u8], &[u8])>,
    ) -> Result<()> {
        let (old_image, new_image) = (old.map(|(_, image)| image), new.map(|(_, image)| image));
        let new_length = new_image.map_or(0, <[u8]>::len);
        let added_bytes = old_image.map_or(0, <[u8]>::len) + new_length;
        let body_length = self.body.len();
        if body_length + added_bytes > MAX_TRANSACTION_BYTES {
            return Err(errors::transaction_too_large(MAX_TRANSACTION_BYTES));
        }
        heap::check()?;
        self.room_to_commit.resize(COPIES_IN_COMMIT * (body_length + added_bytes))?;
        reserve_sparingly(&mut self.body, added_bytes + LoggedRow::MAX_FRAME_BYTES);
        reserve_sparingly(&mut self.undo, 2);
        LoggedRow { table: table.id, old: old_image, new: new_image }.write(&mut self.body);

        let table = self.place(table).unwrap_or_else(|| self.add_table(table));
        let new_key = new.map(|(key, _)| key);
        let vacated = old.map(|(key, _)| (key, 0..0)).filter(|&(key, _)| Some(key) != new_key);
        let filled = new_key.map(|key| (key, self.body.len() - new_length..self.body.len()));
        for (key, span) in vacated.into_iter().chain(filled) {
            let previous = self.tables[table].set(&self.body, key, Some(span));
            self.undo.push(Undo { table, key: Key::from_slice(key), previous, body_length });
        }
        Ok(())
    }

    /// Goes back to when [`len`](Self::len) was `length`.
    pub fn truncate(&mut self, length: usize) {
        let mut body_length = self.body.len();
        for undo in self.undo.drain(length.min(self.undo.len())..).rev() {
            self.tables[undo.table].set(&self.body, &undo.key, undo.previous);
            body_length = undo.body_length;
        }
        self.body.truncate(body_length);
        self.body.shrink_to(2 * body_length);
        self.undo.shrink_to(2 * length);
        let _shrinking_cannot_fail = self.room_to_commit.resize(COPIES_IN_COMMIT * body_length);
    }

    /// The written tables, each with the primary key that its rows belong in.
    pub fn tables(&self) -> impl Iterator<Item = (TableId, IndexId)> {
        let written = self.tables.iter().filter(|writes| !writes.rows.is_empty());
        written.map(|writes| (writes.table, writes.primary_key))
    }

    /// The kind of its change record.
    pub fn kind(&self) -> u8 {
        if self.is_withheld { log::WITHHELD_ROWS } else { log::ROWS }
    }

    pub fn body(&self) -> &[u8] {
        &self.body
    }

    pub fn into_body(self) -> Vec<u8> {
        self.body
    }

    fn place(&self, table: &Table) -> Option<usize> {
        self.tables.iter().position(|writes| writes.primary_key == table.primary_key().id)
    }

    fn add_table(&mut self, table: &Table) -> usize {
        let (rows, indexes) = Default::default();
        self.tables.push(TableWrites {
            table: table.id,
            primary_key: table.primary_key().id,
            rows,
            indexes,
        });
        self.tables.len() - 1
    }
}

/// Fails if a table has a new primary key, or was dropped or truncated and has not yet returned.
pub fn definitions(
    catalog: &Catalog,
    written: impl Iterator<Item = (TableId, IndexId)>,
) -> Result<Vec<Arc<Table>>> {
    let definition = |(table, primary_key)| {
        let current = catalog.table_by_id(table).filter(|table| {
            table.primary_key().id == primary_key && table.tenure != Tenure::Returning
        });
        current.cloned().ok_or_else(errors::definition_changed)
    };
    written.map(definition).collect()
}

/// Spare room counts against the bound on memory, so a large list grows by less than doubling.
fn reserve_sparingly<T>(list: &mut Vec<T>, more: usize) {
    const LARGE_BYTES: usize = 1 << 20;
    if size_of_val(&list[..]) < LARGE_BYTES {
        list.reserve(more);
    } else if list.capacity() - list.len() < more {
        list.reserve_exact(more.max(list.len() / 4));
    }
}

fn image<'a>(body: &'a [u8], span: &Span) -> Option<&'a [u8]> {
    body.get(span.clone()).filter(|image| !image.is_empty())
}

impl TableWrites {
    /// Sets or forgets the transaction's version of a row, and returns the one before.
    fn set(&mut self, body: &[u8], key: &[u8], span: Option<Span>) -> Option<Span> {
        let new = span.as_ref().and_then(|span| image(body, span));
        let previous = match span {
            Some(span) => self.rows.insert(Key::from_slice(key), span),
            None => self.rows.remove(key),
        };
        let old = previous.as_ref().and_then(|span| image(body, span));
        // A map that cannot be kept up is dropped. Its next reader rebuilds it, and meets the error.
        self.indexes.get_mut().retain_mut(|own| Rc::make_mut(own).replace(old, new).is_ok());
        previous
    }
}

impl OwnEntries {
    fn replace(&mut self, old: Option<&[u8]>, new: Option<&[u8]>) -> Result<()> {
        let mut changes = EntryChanges::new(&self.table, std::slice::from_ref(&self.index));
        changes.load(old, new)?;
        let (removed, added) = changes.entries(&self.index)?;
        for entry in removed {
            self.entries.remove(entry.key());
        }
        for entry in added {
            self.entries.insert(Key::from_slice(entry.key()), Key::from_slice(entry.value()));
        }
        Ok(())
    }
}
