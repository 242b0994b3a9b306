//! The pieces that keys are made of.
//!
//! A key of an index is the index's id, then its parts as [`sinter_types::key`] encodes them. The id
//! is a count of bytes (1 to 8) and then those bytes, highest first. That leaves keys that start
//! with zero to the store's own records.
//!
//! Equal text need not have equal first characters: 'ß' equals 'ss'. So a prefix part cuts the
//! collation key instead of the text, which keeps order and equality. Only a unique or primary key
//! counts characters, because they decide what is a duplicate. A search there must try every shorter
//! form of the text that it looks for.

use std::borrow::Cow;

use sinter_catalog::{Column, Index, IndexId, IndexPart, Table};
use sinter_types::{Value, key};
use smallvec::SmallVec;

/// A key that is kept for a while. Most fit without an allocation.
pub type Key = SmallVec<[u8; 24]>;

/// Room for most keys.
pub const USUAL_BYTES: usize = 64;

/// No encoded part starts with this byte, so it sorts after whatever parts follow a key.
pub const PAST_ALL_PARTS: u8 = 0xFF;

/// What an ideograph takes in a collation key.
const KEY_BYTES_PER_CHARACTER: usize = 3;

pub fn write_index_id(index: IndexId, out: &mut Vec<u8>) {
    let bytes = index.0.to_be_bytes();
    let significant = &bytes[(index.0 | 1).leading_zeros() as usize / 8..];
    out.push(significant.len() as u8);
    out.extend_from_slice(significant);
}

pub fn index_of(key: &[u8]) -> Option<IndexId> {
    let id = key.get(1..=usize::from(*key.first()?)).filter(|id| !id.is_empty())?;
    Some(IndexId(id.iter().fold(0, |high, &byte| high << 8 | u64::from(byte))))
}

pub fn is_of_index(key: &[u8], index: IndexId) -> bool {
    index_of(key) == Some(index)
}

/// The encoded parts of a key.
pub fn without_index_id(key: &[u8]) -> &[u8] {
    key.first().and_then(|&count| key.get(usize::from(count) + 1..)).unwrap_or_default()
}

/// How the values of one part become key bytes.
#[derive(Clone, Copy)]
pub struct PartFormat<'a> {
    pub part: &'a IndexPart,
    pub column: &'a Column,
    /// The column's place in a row.
    pub position: usize,
    /// Whether the part belongs to a unique or primary key.
    identifies: bool,
}

impl<'a> PartFormat<'a> {
    /// One for each of [`Table::entry_parts`].
    pub fn all(table: &'a Table, index: &'a Index) -> impl Iterator<Item = Self> {
        table.entry_parts(index).enumerate().filter_map(|(number, part)| {
            let (position, column) = table.column(part.column)?;
            let identifies = index.unique || number >= index.parts.len();
            Some(Self { part, column, position, identifies })
        })
    }

    /// This part of a row. A short row has none.
    pub fn of<'v>(&self, row: &'v [Value]) -> &'v Value {
        row.get(self.position).unwrap_or(&Value::Null)
    }

    /// The part as an entry holds it.
    pub fn write_stored(&self, value: &Value, out: &mut Vec<u8>) {
        if self.counts_characters(value) {
            key::encode(
                &cut(self.part, value),
                self.column.data_type.collation(),
                self.part.descending,
                out,
            );
        } else {
            self.write_ordered(value, out);
        }
    }

    /// As `write_stored`, but never against the order of values: text is not cut by characters.
    pub fn write_ordered(&self, value: &Value, out: &mut Vec<u8>) {
        let start = out.len();
        key::encode(
            &self.cut_bytes(value),
            self.column.data_type.collation(),
            self.part.descending,
            out,
        );
        if let Some(length) = self.kept_key_bytes(value)
            && let Some(terminator) = out.pop()
        {
            out.truncate(start + length);
            out.push(terminator);
        }
    }

    /// What `write_ordered` starts with for every string that starts with `value`.
    pub fn write_start(&self, value: &Value, out: &mut Vec<u8>) {
        let start = out.len();
        key::encode_prefix(
            &self.cut_bytes(value),
            self.column.data_type.collation(),
            self.part.descending,
            out,
        );
        if let Some(length) = self.kept_key_bytes(value) {
            out.truncate(start + length);
        }
    }

    pub fn counts_characters(&self, value: &Value) -> bool {
        self.identifies && self.part.prefix.is_some() && matches!(value, Value::Text(_))
    }

    /// With the tag, and without the terminator.
    fn kept_key_bytes(&self, value: &Value) -> Option<usize> {
        let characters = self.part.prefix? as usize;
        let cuts_key = !self.identifies && matches!(value, Value::Text(_));
        cuts_key.then_some(1 + characters * KEY_BYTES_PER_CHARACTER)
    }

    fn cut_bytes<'v>(&self, value: &'v Value) -> Cow<'v, Value> {
        if matches!(value, Value::Bytes(_)) { cut(self.part, value) } else { Cow::Borrowed(value) }
    }
}

/// The value up to the part's declared length.
pub fn cut<'a>(part: &IndexPart, value: &'a Value) -> Cow<'a, Value> {
    let shortened = part.prefix.and_then(|length| match value {
        Value::Text(text) => {
            let (end, _) = text.char_indices().nth(length as usize)?;
            Some(Value::Text(text[..end].into()))
        }
        Value::Bytes(bytes) => Some(Value::Bytes(bytes.get(..length as usize)?.into())),
        _ => None,
    });
    shortened.map_or(Cow::Borrowed(value), Cow::Owned)
}

pub fn followed_by(key: &[u8], byte: u8) -> Key {
    let mut longer = Key::from_slice(key);
    longer.push(byte);
    longer
}

/// The lowest byte string above `key`.
pub fn successor(key: &[u8]) -> Key {
    followed_by(key, 0)
}

/// The lowest byte string above all that start with `prefix`, which starts with an index id.
pub fn past_prefix(prefix: &[u8]) -> Key {
    let mut end = Key::from_slice(prefix);
    while let Some(last) = end.pop() {
        if last < u8::MAX {
            end.push(last + 1);
            break;
        }
    }
    end
}
