//! Judging one row or one entry of an index, in one view. The rows are taken to be the truth.

use rocksdb::DB;
use sinter_catalog::{Index, IndexId, Table, TableId};
use sinter_types::{Result, Row, Value};

use crate::format::entry::{Entries, Entry, EntryReader, sound_row};
use crate::format::keys::{self, Key};
use crate::rocks::view::View;
use crate::rocks::writer::Overwrite;
use crate::{Fault, FaultKind, naming};

pub struct Examiner<'a> {
    db: &'a DB,
    view: &'a View,
    pub table: &'a Table,
    index: &'a Index,
    reader: EntryReader<'a>,
    bytes_read: usize,
}

pub struct Finding {
    pub fault: Fault,
    /// `None` if only the table's owner can decide what is right.
    pub mend: Option<Overwrite>,
}

/// What an entry leads to.
enum Target {
    /// A row that has an entry with this key.
    Owner(Row),
    Stranger(Row),
    /// A row that cannot tell. Its entries may be all that is left of it.
    Damaged,
    Nothing,
}

impl<'a> Examiner<'a> {
    /// `None` unless the index is ready in the view.
    pub fn new(db: &'a DB, view: &'a View, table: TableId, index: IndexId) -> Option<Self> {
        let table = view.catalog.table_by_id(table)?;
        let index = table.index(index).filter(|index| view.catalog.is_ready(index.id))?;
        let reader = EntryReader::new(table, index);
        Some(Self { db, view, table, index, reader, bytes_read: 0 })
    }

    /// How much it has read of the rows that entries lead to, since it was last asked.
    pub fn take_bytes_read(&mut self) -> usize {
        std::mem::take(&mut self.bytes_read)
    }

    /// Takes a row of the table, or an entry of the index.
    pub fn examine(&mut self, key: &[u8], value: &[u8]) -> Result<Vec<Finding>> {
        if keys::is_of_index(key, self.table.primary_key().id) {
            self.examine_row(key, value)
        } else {
            self.examine_entry(key, value).map(Vec::from_iter)
        }
    }

    pub fn examine_key(&mut self, key: &[u8]) -> Result<Vec<Finding>> {
        let value = self.view.get(self.db, key)?;
        value.map_or(Ok(Vec::new()), |value| self.examine(key, &value))
    }

    fn examine_row(&mut self, key: &[u8], image: &[u8]) -> Result<Vec<Finding>> {
        let is_primary = self.index.id == self.table.primary_key().id;
        let mut findings = Vec::new();
        match sound_row(self.table, key, image) {
            None if is_primary => {
                findings.push(self.finding(FaultKind::DamagedRow, self.name_in(key, &[]), None));
            }
            Some(row) if !is_primary => {
                for expected in Entries::default().set(self.table, self.index, &row)? {
                    findings.extend(self.look_for(expected, &row)?);
                }
            }
            _ => {}
        }
        Ok(findings)
    }

    fn look_for(&mut self, expected: &Entry, row: &[Value]) -> Result<Option<Finding>> {
        let key = expected.key();
        let kind = match self.view.get(self.db, key)? {
            Some(found) if *found == *expected.value() => return Ok(None),
            Some(found) => match self.follow(key, &found)? {
                Target::Owner(other) if other != row => {
                    let kind = FaultKind::Duplicate { other_row: self.name(&other) };
                    return Ok(Some(self.finding(kind, self.name(row), None)));
                }
                _ => FaultKind::WrongEntry,
            },
            None => FaultKind::MissingEntry,
        };
        let mend = Overwrite { key: Key::from_slice(key), value: Some(expected.value().to_vec()) };
        Ok(Some(self.finding(kind, self.name(row), Some(mend))))
    }

    /// A wrong value under a right key is left to the examination of its row.
    fn examine_entry(&mut self, key: &[u8], value: &[u8]) -> Result<Option<Finding>> {
        let name = match self.follow(key, value)? {
            Target::Owner(_) | Target::Damaged => return Ok(None),
            Target::Stranger(row) => self.name(&row),
            Target::Nothing => self.name_in(key, value),
        };
        let mend = Overwrite { key: Key::from_slice(key), value: None };
        Ok(Some(self.finding(FaultKind::StrayEntry, name, Some(mend))))
    }

    fn follow(&mut self, key: &[u8], value: &[u8]) -> Result<Target> {
        let mut row_key = Vec::new();
        if self.reader.write_row_key(key, value, &mut row_key).is_err() {
            return Ok(Target::Nothing);
        }
        let Some(image) = self.view.get(self.db, &row_key)? else { return Ok(Target::Nothing) };
        self.bytes_read += image.len();
        let Some(row) = sound_row(self.table, &row_key, &image) else { return Ok(Target::Damaged) };
        let mut entries = Entries::default();
        let owns = entries.set(self.table, self.index, &row)?.iter().any(|it| it.key() == key);
        Ok(if owns { Target::Owner(row) } else { Target::Stranger(row) })
    }

    fn name(&self, row: &[Value]) -> String {
        naming::describe_primary_key(self.table, row)
    }

    fn name_in(&self, key: &[u8], value: &[u8]) -> String {
        naming::describe_entry(self.table, self.index, key, value)
    }

    fn finding(&self, kind: FaultKind, row: String, mend: Option<Overwrite>) -> Finding {
        Finding { fault: Fault::new(self.table, self.index, kind, row), mend }
    }
}
