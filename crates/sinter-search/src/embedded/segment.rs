//! A segment, with its columns open: its keys, and the documents that have a term.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use sinter_store::fed::{Filter, Pattern, ValueRange};
use sinter_store::format::keys::{Key, past_prefix};
use tantivy::columnar::{BytesColumn, Cardinality, Column, ColumnValues};
use tantivy::error::DataCorruption;
use tantivy::postings::{SegmentPostings, TermInfo};
use tantivy::query::BitSetDocSet;
use tantivy::schema::{Field, IndexRecordOption};
use tantivy::{BitSet, DocId, DocSet, Result, SegmentReader, TantivyError};

use super::schema::{Fields, ROW};
use crate::fields::{length_name, value_name};

const RECENT_WORDS: usize = 16;

/// A text field and a term, and where its documents are listed if it has any.
type Word = ((usize, Key), Option<TermInfo>);

pub struct Segment {
    pub reader: SegmentReader,
    pub fields: Arc<Fields>,
    pub rows: Keys,
    pub values: Vec<Keys>,
    pub lengths: Vec<Lengths>,
    /// A statement asks for each of its words to plan, to count, to sift and to rank.
    recent_words: Mutex<VecDeque<Word>>,
}

/// A key for each document, as its *ordinal*: its place among the segment's distinct keys.
pub struct Keys {
    column: BytesColumn,
    pub ordinals: Arc<dyn ColumnValues>,
}

pub struct Lengths {
    pub of_documents: Arc<dyn ColumnValues>,
    total: OnceLock<u64>,
}

impl Segment {
    pub fn new(reader: SegmentReader, fields: &Arc<Fields>) -> Result<Self> {
        let columns = reader.fast_fields();
        let keys = |name: &str| {
            let column = columns.bytes(name)?.ok_or_else(|| damage("a column is missing"))?;
            Ok(Keys { ordinals: by_document(column.ords())?, column })
        };
        let lengths = |field| {
            let of_documents = by_document(&columns.u64(&length_name(field))?)?;
            Ok(Lengths { of_documents, total: OnceLock::new() })
        };
        Ok(Self {
            rows: keys(ROW)?,
            values: (0..fields.values.len())
                .map(|it| keys(&value_name(it)))
                .collect::<Result<_>>()?,
            lengths: (0..fields.texts.len()).map(lengths).collect::<Result<_>>()?,
            fields: Arc::clone(fields),
            recent_words: Mutex::default(),
            reader,
        })
    }

    fn find_word(&self, field: usize, term: &[u8]) -> Result<Option<TermInfo>> {
        let word = (field, Key::from_slice(term));
        if let Some((_, found)) = self.recent_words.lock().iter().find(|(it, _)| *it == word) {
            return Ok(found.clone());
        }
        let inverted = self.reader.inverted_index(self.fields.texts[field])?;
        let found = inverted.terms().get(hex::encode(term))?;
        let mut recent = self.recent_words.lock();
        recent.push_front((word, found.clone()));
        recent.truncate(RECENT_WORDS);
        Ok(found)
    }

    /// With the frequencies of a whole term.
    pub fn postings(&self, field: usize, term: &[u8]) -> Result<SegmentPostings> {
        let Some(found) = self.find_word(field, term)? else { return Ok(SegmentPostings::empty()) };
        let inverted = self.reader.inverted_index(self.fields.texts[field])?;
        Ok(inverted.read_postings_from_terminfo(&found, IndexRecordOption::WithFreqs)?)
    }

    pub fn having(&self, field: usize, pattern: &Pattern) -> Result<Box<dyn DocSet>> {
        if !pattern.is_prefix {
            return Ok(Box::new(self.postings(field, &pattern.term)?));
        }
        let start = Key::from_slice(hex::encode(&pattern.term).as_bytes());
        let end = past_prefix(&start);
        self.with_terms(self.fields.texts[field], &[start..end])
    }

    pub fn with_terms(&self, field: Field, ranges: &[ValueRange]) -> Result<Box<dyn DocSet>> {
        let (inverted, mut found) = (self.reader.inverted_index(field)?, Vec::<TermInfo>::new());
        for range in ranges {
            if let Some(term) = Filter::only_value(range) {
                found.extend(inverted.terms().get(term)?);
                continue;
            }
            let mut terms =
                inverted.terms().range().ge(&range.start).lt(&range.end).into_stream()?;
            while terms.advance() {
                found.push(terms.value().clone());
            }
        }
        let postings = |term| inverted.read_postings_from_terminfo(term, IndexRecordOption::Basic);
        match &found[..] {
            [] => Ok(Box::new(SegmentPostings::empty())),
            [only] => Ok(Box::new(postings(only)?)),
            several => {
                let mut union = BitSet::with_max_value(self.reader.max_doc());
                for term in several {
                    let mut documents = postings(term)?;
                    while documents.doc() != tantivy::TERMINATED {
                        union.insert(documents.doc());
                        documents.advance();
                    }
                }
                Ok(Box::new(BitSetDocSet::from(union)))
            }
        }
    }

    /// In any order.
    pub fn add_rows(&self, documents: &[DocId], out: &mut Vec<Key>) -> Result<()> {
        let mut ordinals = values_of(&*self.rows.ordinals, documents);
        ordinals.sort_unstable();
        let dictionary = self.rows.column.dictionary();
        let are_known =
            dictionary.sorted_ords_to_term_cb(&ordinals, |row| out.push(Key::from_slice(row)))?;
        if are_known { Ok(()) } else { Err(damage("a row has no key")) }
    }

    /// Over the documents that are not deleted.
    pub fn total_length(&self, field: usize) -> u64 {
        let Lengths { of_documents, total } = &self.lengths[field];
        *total.get_or_init(|| self.reader.doc_ids_alive().map(|it| of_documents.get_val(it)).sum())
    }
}

impl Keys {
    pub fn count(&self) -> u64 {
        self.column.num_terms() as u64
    }

    pub fn key(&self, ordinal: u64) -> Result<Key> {
        let mut key = Vec::new();
        let is_known = self.column.ord_to_bytes(ordinal, &mut key)?;
        if is_known { Ok(key.into()) } else { Err(damage("a value has no key")) }
    }

    /// How many keys are lower.
    pub fn ordinal_from(&self, key: &[u8]) -> Result<u64> {
        use tantivy::columnar::TermOrdHit::{Exact, Next};
        let (Exact(ordinal) | Next(ordinal)) = self.column.dictionary().term_ord_or_next(key)?;
        Ok(ordinal.min(self.count()))
    }
}

fn by_document(column: &Column) -> Result<Arc<dyn ColumnValues>> {
    let is_full = column.get_cardinality() == Cardinality::Full;
    if is_full { Ok(Arc::clone(&column.values)) } else { Err(damage("a column has gaps")) }
}

pub fn values_of(column: &dyn ColumnValues, documents: &[DocId]) -> Vec<u64> {
    let mut values = vec![0; documents.len()];
    column.get_vals(documents, &mut values);
    values
}

pub fn damage(what: &str) -> TantivyError {
    DataCorruption::comment_only(what).into()
}
