//! Index entries.
//!
//! The primary key's entry is the row: its key is the *row key*, and its value the row image.
//!
//! A secondary entry holds the index's parts, then those of the primary key that it lacks, then
//! fields (as in a row image) for the parts that a key cannot give back, such as collated text. So
//! it leads to its row, and answers for its own columns without it. The entry's key takes all the
//! parts, and its value the rest. A unique entry without NULLs is split after the index's own parts
//! instead, so that a duplicate is found with one get.
//!
//! A multi-valued index has an entry for each distinct element of its array, and one with NULL in
//! the element's place if there is none. A sparse index has none for a row whose first part is NULL.

use sinter_catalog::{Index, Table};
use sinter_types::{Result, Row, Value, codec, errors, key};
use smallvec::{SmallVec, smallvec};

use super::keys::{self, PartFormat};
use super::row::{self, ColumnSet};

pub fn write_row_key(table: &Table, row: &[Value], out: &mut Vec<u8>) {
    keys::write_index_id(table.primary_key().id, out);
    for part in PartFormat::all(table, table.primary_key()) {
        part.write_stored(part.of(row), out);
    }
}

pub fn row_key(table: &Table, row: &[Value]) -> Vec<u8> {
    let mut key = Vec::with_capacity(keys::USUAL_BYTES);
    write_row_key(table, row, &mut key);
    key
}

/// `None` if the image is damaged, or belongs under another key.
pub fn sound_row(table: &Table, key: &[u8], image: &[u8]) -> Option<Row> {
    row::read_whole(table, image).ok().filter(|row| row_key(table, row) == key)
}

/// Whether the two rows may have different entries.
pub fn differs(table: &Table, index: &Index, old: &[Value], new: &[Value]) -> bool {
    PartFormat::all(table, index).any(|part| match (part.of(old), part.of(new)) {
        // An entry carries the sign of zero.
        (Value::Double(old), Value::Double(new)) => old.to_bits() != new.to_bits(),
        (old, new) => old != new,
    })
}

/// The columns that entries of the indexes are made of.
pub fn columns_of<'a>(table: &'a Table, indexes: impl IntoIterator<Item = &'a Index>) -> ColumnSet {
    let mut columns: ColumnSet = smallvec![false; table.columns.len()];
    for part in indexes.into_iter().flat_map(|index| PartFormat::all(table, index)) {
        columns[part.position] = true;
    }
    columns
}

/// A reusable buffer for the entries that one row has in one index.
#[derive(Default)]
pub struct Entries(SmallVec<[Entry; 1]>);

impl Entries {
    /// Returns them in key order.
    pub fn set(&mut self, table: &Table, index: &Index, row: &[Value]) -> Result<&[Entry]> {
        let parts: SmallVec<[_; 4]> = PartFormat::all(table, index).collect();
        self.set_by_parts(table, index, &parts, row)
    }

    /// As `set`, for a caller that has many rows and keeps [`PartFormat::all`].
    pub fn set_by_parts(
        &mut self,
        table: &Table,
        index: &Index,
        parts: &[PartFormat<'_>],
        row: &[Value],
    ) -> Result<&[Entry]> {
        self.0.resize_with(1, Entry::default);
        let array = self.0[0].set(index, parts, row, &Value::Null);
        if self.0[0].starts_with_null && table.is_sparse(index) {
            return Ok(&[]);
        }
        if !array.is_empty() {
            self.0.clear();
            for element in elements(array)? {
                let mut entry = Entry::default();
                entry.set(index, parts, row, &element);
                self.0.push(entry);
            }
            self.0.sort_unstable_by(|left, right| left.key().cmp(right.key()));
            self.0.dedup_by(|left, right| left.key() == right.key());
        }
        Ok(&self.0)
    }
}

pub(crate) fn elements(mut array: &[u8]) -> Result<Vec<Value>> {
    std::iter::from_fn(|| (!array.is_empty()).then(|| codec::decode(&mut array))).collect()
}

/// The entries of `these` whose keys `others` lacks. Both are in key order.
pub fn lacking<'a>(these: &'a [Entry], others: &'a [Entry]) -> impl Iterator<Item = &'a Entry> {
    these.iter().filter(|entry| others.binary_search_by(|it| it.key().cmp(entry.key())).is_err())
}

/// For the primary key, only `key` is of use.
#[derive(Default)]
pub struct Entry {
    bytes: Vec<u8>,
    key_length: usize,
    parts_length: usize,
    is_unique: bool,
    starts_with_null: bool,
}

impl Entry {
    /// A multi-valued part gets `element`. Returns the row's array for that part, if there is one.
    fn set<'r>(
        &mut self,
        index: &Index,
        parts: &[PartFormat<'_>],
        row: &'r [Value],
        element: &'r Value,
    ) -> &'r [u8] {
        let value_of =
            |part: &PartFormat<'_>| if part.column.is_array { element } else { part.of(row) };
        let mut array: &[u8] = &[];
        self.bytes.clear();
        self.bytes.reserve(keys::USUAL_BYTES);
        keys::write_index_id(index.id, &mut self.bytes);
        self.is_unique = index.unique;
        let mut carries_fields = false;
        for (number, part) in parts.iter().enumerate() {
            let is_own = number < index.parts.len();
            if part.column.is_array {
                array = part.of(row).as_bytes().unwrap_or_default();
            }
            if number == 0 {
                self.starts_with_null = value_of(part).is_null();
            }
            self.is_unique &= !(is_own && value_of(part).is_null());
            part.write_stored(value_of(part), &mut self.bytes);
            if is_own || !self.is_unique {
                self.key_length = self.bytes.len();
            }
            carries_fields |= is_carried(part);
        }
        self.parts_length = self.bytes.len();
        if carries_fields {
            for part in parts.iter().filter(|part| is_carried(part)) {
                row::write_field(part.column.field, value_of(part), &mut self.bytes);
            }
        }
        array
    }

    pub fn key(&self) -> &[u8] {
        &self.bytes[..self.key_length]
    }

    /// The index id and all the parts, wherever the key ends.
    pub fn parts(&self) -> &[u8] {
        &self.bytes[..self.parts_length]
    }

    pub fn value(&self) -> &[u8] {
        &self.bytes[self.key_length..]
    }

    /// Whether another row with the same key would be a duplicate.
    pub fn is_unique(&self) -> bool {
        self.is_unique
    }
}

fn is_carried(part: &PartFormat<'_>) -> bool {
    is_given_back(part) && !key::is_decodable(&part.column.data_type)
}

/// Queries read a property from the body, so its entries need not have it twice.
fn is_given_back(part: &PartFormat<'_>) -> bool {
    part.part.prefix.is_none() && !part.column.is_property()
}

/// The rows of one row change, as far as some indexes need them, and the entries that follow.
pub struct EntryChanges<'a> {
    pub table: &'a Table,
    columns: ColumnSet,
    old: Option<Row>,
    new: Option<Row>,
    removed: Entries,
    added: Entries,
}

impl<'a> EntryChanges<'a> {
    pub fn new(table: &'a Table, indexes: impl IntoIterator<Item = &'a Index>) -> Self {
        let columns = columns_of(table, indexes);
        let (removed, added) = Default::default();
        Self { table, columns, old: None, new: None, removed, added }
    }

    pub fn load(&mut self, old: Option<&[u8]>, new: Option<&[u8]>) -> Result<()> {
        for (row, image) in [(&mut self.old, old), (&mut self.new, new)] {
            match image {
                Some(image) => {
                    let row = row.get_or_insert_with(|| row::blank(self.table));
                    row::read(self.table, &self.columns, image, row)?;
                }
                None => *row = None,
            }
        }
        Ok(())
    }

    /// Whether the change may touch the index.
    pub fn affects(&self, index: &Index) -> bool {
        let rows = self.old.as_ref().zip(self.new.as_ref());
        rows.is_none_or(|(old, new)| differs(self.table, index, old, new))
    }

    /// The row's entries before the change, and after it.
    pub fn entries(&mut self, index: &Index) -> Result<(&[Entry], &[Entry])> {
        let removed = self.old.as_ref().map(|row| self.removed.set(self.table, index, row));
        let added = self.new.as_ref().map(|row| self.added.set(self.table, index, row));
        Ok((removed.transpose()?.unwrap_or_default(), added.transpose()?.unwrap_or_default()))
    }
}

/// Takes the entries of a secondary index apart.
pub struct EntryReader<'a> {
    table: &'a Table,
    parts: Vec<PartFormat<'a>>,
}

/// The encoded parts of an entry, and its fields.
type Pieces<'e> = (SmallVec<[&'e [u8]; 4]>, &'e [u8]);

impl<'a> EntryReader<'a> {
    pub fn new(table: &'a Table, index: &'a Index) -> Self {
        Self { table, parts: PartFormat::all(table, index).collect() }
    }

    pub fn covers(&self, wanted: &[bool]) -> bool {
        let holds = |position| {
            let is_whole = |part: &&PartFormat<'_>| is_given_back(part) && !part.column.is_array;
            self.parts.iter().filter(is_whole).any(|part| part.position == position)
        };
        wanted.iter().enumerate().all(|(position, &is_wanted)| !is_wanted || holds(position))
    }

    /// Decodes columns that the index [covers](Self::covers).
    pub fn read(&self, wanted: &[bool], key: &[u8], value: &[u8], row: &mut [Value]) -> Result<()> {
        if !wanted.contains(&true) {
            return Ok(());
        }
        let (pieces, fields) = self.split(key, value)?;
        if !fields.is_empty() {
            row::read(self.table, wanted, fields, row)?;
        }
        for (part, mut piece) in self.parts.iter().zip(pieces) {
            if wanted.get(part.position) == Some(&true) && is_given_back(part) && !is_carried(part)
            {
                row[part.position] =
                    key::decode(&mut piece, &part.column.data_type, part.part.descending)?;
            }
        }
        Ok(())
    }

    pub fn write_row_key(&self, key: &[u8], value: &[u8], out: &mut Vec<u8>) -> Result<()> {
        let (pieces, _) = self.split(key, value)?;
        let primary = self.table.primary_key();
        keys::write_index_id(primary.id, out);
        for wanted in &primary.parts {
            // From the end: a prefix of the same length among the index's own parts may be cut otherwise.
            let (part, piece) = (self.parts.iter().zip(&pieces))
                .rfind(|(part, _)| {
                    part.part.column == wanted.column && part.part.prefix == wanted.prefix
                })
                .ok_or_else(|| errors::internal("an index lacks a part of the primary key"))?;
            let inversion = if part.part.descending == wanted.descending { 0 } else { u8::MAX };
            out.extend(piece.iter().map(|byte| byte ^ inversion));
        }
        Ok(())
    }

    /// The index id and the index's own parts, if another entry with those would be a duplicate.
    /// `parts` starts with all the parts of an entry.
    pub fn unique_key<'e>(&self, parts: &'e [u8], index: &Index) -> Option<&'e [u8]> {
        let (pieces, _) = index.unique.then(|| self.split(parts, &[]))?.ok()?;
        let mut length = parts.len() - keys::without_index_id(parts).len();
        for (part, piece) in index.parts.iter().zip(pieces) {
            length += Some(piece).filter(|piece| !key::is_null(piece, part.descending))?.len();
        }
        parts.get(..length)
    }

    fn split<'e>(&self, key: &'e [u8], mut value: &'e [u8]) -> Result<Pieces<'e>> {
        let mut key = keys::without_index_id(key);
        let mut pieces = SmallVec::new();
        for part in &self.parts {
            let input = if key.is_empty() { &mut value } else { &mut key };
            let before = *input;
            key::skip(input, part.part.descending)?;
            pieces.push(&before[..before.len() - input.len()]);
        }
        Ok((pieces, value))
    }
}
