//! From rows and change records to what an index keeps of them.

use std::sync::Arc;

use foldhash::HashMap;
use sinter_store::fed::{Document, DocumentChange, FedIndex};
use sinter_store::format::entry::{self, Entries};
use sinter_store::format::keys::Key;
use sinter_store::format::row;
use sinter_store::{Change, ChangeRecord, RowImage};
use sinter_types::{Result, Row, Value, key};

use super::text::TextField;

pub struct Documenter {
    pub index: FedIndex,
    /// Those that a document and its row's key are made of.
    pub columns: Vec<bool>,
    value_fields: Vec<usize>,
    text_fields: Vec<TextField>,
}

impl Documenter {
    pub fn new(index: FedIndex) -> Self {
        let (table, own) = (&*index.table, &index.index);
        Self {
            columns: entry::columns_of(table, [own]).to_vec(),
            value_fields: table.value_fields(own),
            text_fields: TextField::all(table, own),
            index,
        }
    }

    pub fn row_key(&self, row: &[Value]) -> Key {
        Key::from_slice(&entry::row_key(&self.index.table, row))
    }

    /// `None` for a row that a sparse index lacks.
    pub fn document(&self, row: &[Value]) -> Result<Option<Arc<Document>>> {
        let FedIndex { table, index, .. } = &self.index;
        if index.is_ordered() {
            let mut entries = Entries::default();
            let key = entries.set(table, index, row)?.first().map(|it| Key::from_slice(it.key()));
            return Ok(key.map(|key| Arc::new(Document { values: vec![key], texts: Vec::new() })));
        }
        let mut bytes = Vec::new();
        let value = |&position: &usize| {
            bytes.clear();
            let collation = table.columns[position].data_type.collation();
            key::encode(&row[position], collation, false, &mut bytes);
            Key::from_slice(&bytes[..bytes.len().min(Document::MAX_VALUE_BYTES)])
        };
        let values = self.value_fields.iter().map(value).collect();
        let texts = self.text_fields.iter().map(|field| field.words(row)).collect();
        Ok(Some(Arc::new(Document { values, texts })))
    }

    pub fn decode(&self, image: &[u8]) -> Result<Row> {
        let mut values = row::blank(&self.index.table);
        row::read(&self.index.table, &self.columns, image, &mut values).map(|()| values)
    }

    /// Leaves out the writes that change nothing in the index.
    pub fn add_changes(&self, record: &ChangeRecord, out: &mut Vec<DocumentChange>) -> Result<()> {
        let document = |row: Option<Row>| row.map_or(Ok(None), |row| self.document(&row));
        self.visit_writes(record, |row, old, new| {
            let (position, old, new) = (record.number, document(old)?, document(new)?);
            out.extend((old != new).then_some(DocumentChange { position, row, old, new }));
            Ok(())
        })
    }

    /// One change for each row that the records touch. A search sink finds a document by its row, so
    /// an empty one stands for the old, and the versions in between are never split into words.
    pub fn last_changes(&self, records: &[ChangeRecord]) -> Result<Vec<DocumentChange>> {
        let (mut rows, some_version) = (HashMap::default(), Arc::new(Document::default()));
        for record in records {
            self.visit_writes(record, |row, old, new| {
                let (_, last) = rows.entry(row).or_insert((old.is_some(), (0, None)));
                *last = (record.number, new);
                Ok(())
            })?;
        }
        let mut rows: Vec<_> = rows.into_iter().collect();
        rows.sort_unstable_by_key(|(_, (_, (position, _)))| *position);
        let change = |(row, (was_there, (position, new))): (Key, (bool, (u64, Option<Row>)))| {
            let old = was_there.then(|| Arc::clone(&some_version));
            let new = new.map_or(Ok(None), |new| self.document(&new))?;
            Ok(DocumentChange { position, row, old, new })
        };
        rows.into_iter().map(change).collect()
    }

    /// Gives each row's key, with what its indexed columns were and are. A new key is another row.
    fn visit_writes(
        &self,
        record: &ChangeRecord,
        mut visit: impl FnMut(Key, Option<Row>, Option<Row>) -> Result<()>,
    ) -> Result<()> {
        let Change::Rows(writes) = &record.change else { return Ok(()) };
        let decode =
            |image: &Option<RowImage>| image.as_ref().map(|it| self.decode(&it.0)).transpose();
        let keyed = |row: Option<Row>| row.map(|row| (self.row_key(&row), row));
        for write in writes.iter().filter(|write| write.table == self.index.table.id) {
            let (old, new) = (decode(&write.old)?, decode(&write.new)?);
            if old == new {
                continue;
            }
            match (keyed(old), keyed(new)) {
                (Some((row, old)), Some((same, new))) if row == same => {
                    visit(row, Some(old), Some(new))?;
                }
                (old, new) => {
                    old.map_or(Ok(()), |(row, old)| visit(row, Some(old), None))?;
                    new.map_or(Ok(()), |(row, new)| visit(row, None, Some(new)))?;
                }
            }
        }
        Ok(())
    }
}
