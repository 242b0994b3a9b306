//! The fields of an index. A value is both a term, to look up, and a column, to sift and to sort by.

use sinter_store::fed::{Document, FedIndex};
use tantivy::TantivyDocument;
use tantivy::schema::{
    BytesOptions, FAST, Field, IndexRecordOption, Schema, TextFieldIndexing, TextOptions,
};

use crate::fields::{field_counts, length_name, spelled, text_name, value_name};

pub const ROW: &str = "row";

pub struct Fields {
    pub schema: Schema,
    pub row: Field,
    pub values: Vec<Field>,
    pub texts: Vec<Field>,
    lengths: Vec<Field>,
}

impl Fields {
    pub fn of(index: &FedIndex) -> Self {
        let (mut schema, (values, texts)) = (Schema::builder(), field_counts(index));
        let key = || BytesOptions::default().set_indexed().set_fast();
        let indexing =
            TextFieldIndexing::default().set_tokenizer("whitespace").set_fieldnorms(false);
        let indexing = indexing.set_index_option(IndexRecordOption::WithFreqs);
        let text = TextOptions::default().set_indexing_options(indexing);
        Self {
            row: schema.add_bytes_field(ROW, key()),
            values: (0..values).map(|it| schema.add_bytes_field(&value_name(it), key())).collect(),
            texts: (0..texts)
                .map(|it| schema.add_text_field(&text_name(it), text.clone()))
                .collect(),
            lengths: (0..texts).map(|it| schema.add_u64_field(&length_name(it), FAST)).collect(),
            schema: schema.build(),
        }
    }

    pub fn document(&self, row: &[u8], document: &Document) -> TantivyDocument {
        let mut stored = TantivyDocument::default();
        stored.add_bytes(self.row, row);
        for (field, value) in self.values.iter().zip(&document.values) {
            stored.add_bytes(*field, value);
        }
        for ((text, length), words) in self.texts.iter().zip(&self.lengths).zip(&document.texts) {
            stored.add_text(*text, spelled(words));
            stored.add_u64(*length, words.length());
        }
        stored
    }
}
