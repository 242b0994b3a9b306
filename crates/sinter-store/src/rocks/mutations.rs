//! From a transaction's row changes to the puts and deletes that carry them out.
//!
//! Index entries are worked out at commit, by the catalog of that moment. So every ready index is
//! exact, whichever definitions the transaction's statements used.

use std::sync::Arc;

use sinter_catalog::{Catalog, IndexId, IndexState, Table, TableId};
use sinter_types::Result;
use smallvec::SmallVec;

use crate::errors;
use crate::format::entry::{self, EntryChanges};
use crate::format::log::LoggedRow;
use crate::format::varint;
use crate::writes::{WriteSet, definitions};

const DELETE: u8 = 0;
const PUT_ENTRY: u8 = 1;
const PUT_ROW: u8 = 2;

pub struct Mutation<'a> {
    pub key: &'a [u8],
    /// `None` deletes the key.
    pub value: Option<&'a [u8]>,
    /// The value is a row's image.
    pub is_row: bool,
}

type Growth = SmallVec<[(TableId, i64); 1]>;

/// A transaction that is ready for the log.
pub struct Commit {
    /// The kind and the body of its change record.
    pub kind: u8,
    pub body: Vec<u8>,
    /// The rows that it adds to tables, or takes from them.
    pub growth: Growth,
    /// The definitions that `mutations` follows.
    tables: Vec<Arc<Table>>,
    /// Each is an operation, a key and, unless it deletes, a value.
    mutations: Vec<u8>,
}

impl Commit {
    pub fn prepare(writes: WriteSet, catalog: &Catalog) -> Result<Self> {
        let tables = definitions(catalog, writes.tables())?;
        let (kind, body) = (writes.kind(), writes.into_body());
        let mutations = mutations(&tables, &body)?;
        Ok(Self { kind, growth: growth(&body)?, body, tables, mutations })
    }

    /// Prepares again if a table has been altered meanwhile.
    pub fn follow(&mut self, catalog: &Catalog) -> Result<()> {
        let is_current = |table: &Arc<Table>| {
            catalog.table_by_id(table.id).is_some_and(|current| Arc::ptr_eq(current, table))
        };
        if !self.tables.iter().all(is_current) {
            self.tables = definitions(
                catalog,
                self.tables.iter().map(|table| (table.id, table.primary_key().id)),
            )?;
            self.mutations = mutations(&self.tables, &self.body)?;
        }
        Ok(())
    }

    /// About how much of a batch the commit takes.
    pub fn batch_bytes(&self) -> usize {
        self.body.len() + self.mutations.len()
    }

    pub fn for_each_mutation(&self, mut visit: impl FnMut(Mutation<'_>)) -> Result<()> {
        let mut input = self.mutations.as_slice();
        while let Some(&operation) = input.split_off_first() {
            let key = varint::read_bytes(&mut input)?;
            let value =
                (operation != DELETE).then(|| varint::read_bytes(&mut input)).transpose()?;
            visit(Mutation { key, value, is_row: operation == PUT_ROW });
        }
        Ok(())
    }
}

fn growth(body: &[u8]) -> Result<Growth> {
    let mut tables = Growth::new();
    for row in LoggedRow::all(body) {
        let row = row?;
        match tables.iter_mut().find(|(table, _)| *table == row.table) {
            Some((_, rows)) => *rows += row.growth(),
            None => tables.push((row.table, row.growth())),
        }
    }
    tables.retain(|(_, rows)| *rows != 0);
    Ok(tables)
}

fn mutations(tables: &[Arc<Table>], body: &[u8]) -> Result<Vec<u8>> {
    let mut out = Vec::with_capacity(body.len() + 128);
    let mut tables: SmallVec<[_; 1]> =
        tables.iter().map(|table| EntryChanges::new(table, table.ordinary_indexes())).collect();
    for row in LoggedRow::all(body) {
        let row = row?;
        let changes = tables.iter_mut().find(|changes| changes.table.id == row.table);
        for_each_of_row(changes.ok_or_else(errors::definition_changed)?, row, |_, mutation, _| {
            mutation.write(&mut out);
            Ok(())
        })?;
    }
    Ok(out)
}

/// Visits what a row change does to each ready index, and whether it takes a unique key anew.
pub fn for_each_of_row(
    changes: &mut EntryChanges<'_>,
    row: LoggedRow<'_>,
    mut visit: impl FnMut(IndexId, Mutation<'_>, bool) -> Result<()>,
) -> Result<()> {
    changes.load(row.old, row.new)?;
    let table = changes.table;
    for index in table.ordinary_indexes().filter(|index| index.state == IndexState::Ready) {
        let is_row = index.id == table.primary_key().id;
        if !is_row && !changes.affects(index) {
            continue;
        }
        let (removed, added) = changes.entries(index)?;
        for removed in entry::lacking(removed, added) {
            visit(index.id, Mutation { key: removed.key(), value: None, is_row: false }, false)?;
        }
        let Some(image) = row.new else { continue };
        for added in added.chunks(1) {
            let is_new = entry::lacking(added, removed).any(|entry| entry.is_unique());
            let value = Some(if is_row { image } else { added[0].value() });
            visit(index.id, Mutation { key: added[0].key(), value, is_row }, is_new)?;
        }
    }
    Ok(())
}

impl Mutation<'_> {
    fn write(&self, out: &mut Vec<u8>) {
        out.push(match self.value {
            None => DELETE,
            Some(_) if self.is_row => PUT_ROW,
            Some(_) => PUT_ENTRY,
        });
        varint::write_bytes(self.key, out);
        self.value.inspect(|value| varint::write_bytes(value, out));
    }
}
