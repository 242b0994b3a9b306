//! The rows that a schema change brings, such as those of a dropped table that returns.
//!
//! The change itself does not wait for them. The head copies them when it comes to its record: it
//! reads the table in a snapshot, and takes back the writes that the log shows since. The table's
//! next change waits for that, so the rows are still there to be read.
//!
//! The chunks depend on the log alone. So a copy that was cut short is simply made again, and two
//! nodes may make one at once.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use sinter_catalog::Table;
use sinter_store::errors::{definition_changed, log_trimmed};
use sinter_store::format::{entry, row, varint};
use sinter_store::{Change, Isolation, KeyRange, RowCopy, RowImage, Scan, Store, Throttle, Visit};
use sinter_types::{Result, Row, Value};

use crate::ledger::{self, Ledger};
use crate::{Layout, RowEdit};

/// Each is one transaction.
const CHUNK_BYTES: usize = 512 << 10;
const RECORDS_PER_READ: usize = 256;

/// The record, and the place among its sequels.
#[derive(Clone, Copy)]
pub struct CopyId {
    pub position: u64,
    pub sequel: usize,
}

pub enum Chunk {
    /// None, if the follower's rows are right already.
    Rows(Vec<RowEdit>),
    End,
    /// The head has yet to come so far.
    Awaited,
}

impl CopyId {
    fn numbers(self, chunk: u64) -> [u64; 3] {
        [self.position, self.sequel as u64, chunk]
    }

    fn is_made(self, ledger: Ledger) -> Result<bool> {
        let last = ledger.last(&ledger::under("copy", &self.numbers(0)[..2]))?;
        Ok(last.is_some_and(|note| note.value.is_empty()))
    }

    pub fn read(self, chunk: u64, copy: &RowCopy, ledger: Ledger) -> Result<Chunk> {
        let note = match ledger.last(&ledger::under("copy", &self.numbers(chunk)))? {
            None => return Ok(Chunk::Awaited),
            Some(note) if note.value.is_empty() => return Ok(Chunk::End),
            Some(note) => note,
        };
        let layout = Arc::new(Layout::new(copy.table.clone()));
        let (mut rest, mut edits) = (&note.value[..], Vec::new());
        while !rest.is_empty() {
            let new = RowImage(varint::read_bytes(&mut rest)?.into());
            let old = (!copy.missing.is_empty()).then(|| blanked(&new, copy)).transpose()?;
            if old.as_ref() != Some(&new) {
                edits.push(RowEdit { layout: Arc::clone(&layout), old, new: Some(new) });
            }
        }
        Ok(Chunk::Rows(edits))
    }

    pub fn make(self, table: &Table, store: &dyn Store, throttle: &Throttle) -> Result<()> {
        let mut reader = store.begin(Isolation::RepeatableRead, throttle.interrupt().clone());
        let (snapshot, catalog) =
            (reader.start_snapshot()?, reader.begin_statement(Duration::ZERO));
        // Only now does a copy that is not made show that the snapshot is before the next change.
        if self.is_made(Ledger(store.notes()))? {
            return Ok(());
        }
        let present = catalog.table_by_id(table.id).ok_or_else(log_trimmed)?;
        let places: Option<Vec<_>> =
            table.columns.iter().map(|it| present.position(it.id)).collect();
        let places = places.ok_or_else(definition_changed)?;
        let mut earlier = self.rows_before_writes(table, snapshot, store)?;
        let mut chunks = Chunks { id: self, table, store, number: 0, bytes: Vec::new() };

        let ranges = [KeyRange::whole(present.primary_key().id)];
        let columns = vec![true; present.columns.len()];
        reader.scan(&Scan::of_rows(present, &ranges, &columns), &mut |row| {
            let row: Row = places.iter().map(|&place| std::mem::take(&mut row[place])).collect();
            let key = entry::row_key(table, &row);
            let is_written = earlier.contains_key(&key);
            while let Some(entry) = earlier.first_entry().filter(|it| *it.key() <= key) {
                entry.remove().map_or(Ok(()), |row| chunks.push(&row))?;
            }
            if !is_written {
                chunks.push(&row)?;
            }
            throttle.advance(1).map(|()| Visit::Matched)
        })?;
        earlier.values().flatten().try_for_each(|row| chunks.push(row))?;
        chunks.finish()
    }

    /// By key, the rows that were written up to `snapshot`, as they were. `None` if there was none.
    fn rows_before_writes(
        self,
        table: &Table,
        snapshot: u64,
        store: &dyn Store,
    ) -> Result<BTreeMap<Vec<u8>, Option<Row>>> {
        let (mut position, mut rows) = (self.position, BTreeMap::new());
        while position < snapshot {
            let records = store.changes_after(position, RECORDS_PER_READ)?;
            position = records.last().map_or(snapshot, |last| last.number);
            for record in records.iter().filter(|record| record.number <= snapshot) {
                let Change::Rows(changes) = &record.change else { continue };
                for change in changes.iter().filter(|change| change.table == table.id) {
                    for (image, was_there) in [(&change.old, true), (&change.new, false)] {
                        if let Some(row) = image.as_ref().map(|it| it.decode(table)).transpose()? {
                            rows.entry(entry::row_key(table, &row))
                                .or_insert(was_there.then_some(row));
                        }
                    }
                }
            }
        }
        Ok(rows)
    }
}

/// Deletes the copies of the records up to this one.
pub fn forget_up_to(position: u64, ledger: Ledger) -> Result<()> {
    ledger.delete(&ledger::between("copy", &[0], &[position]))
}

fn blanked(image: &RowImage, copy: &RowCopy) -> Result<RowImage> {
    let (mut values, mut blanked) = (image.decode(&copy.table)?, Vec::new());
    for place in copy.missing.iter().filter_map(|&id| copy.table.position(id)) {
        values[place] = Value::Null;
    }
    row::write(&copy.table, &values, &mut blanked);
    Ok(RowImage(blanked))
}

struct Chunks<'a> {
    id: CopyId,
    table: &'a Table,
    store: &'a dyn Store,
    number: u64,
    bytes: Vec<u8>,
}

impl Chunks<'_> {
    fn push(&mut self, values: &[Value]) -> Result<()> {
        let mut image = Vec::new();
        row::write(self.table, values, &mut image);
        varint::write_bytes(&image, &mut self.bytes);
        if self.bytes.len() < CHUNK_BYTES { Ok(()) } else { self.put() }
    }

    fn finish(mut self) -> Result<()> {
        if !self.bytes.is_empty() {
            self.put()?;
        }
        self.put()
    }

    fn put(&mut self) -> Result<()> {
        let name = ledger::name("copy", &self.id.numbers(self.number));
        self.number += 1;
        self.store.notes().put(&name, std::mem::take(&mut self.bytes))
    }
}
