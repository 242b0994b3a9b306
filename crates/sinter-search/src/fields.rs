//! What both sinks call an index's fields, and how they spell its words.

use sinter_store::fed::{FedIndex, Words};

/// The numbers of its value fields and of its text fields.
pub fn field_counts(FedIndex { table, index, .. }: &FedIndex) -> (usize, usize) {
    (table.value_fields(index).len(), table.text_fields(index).len())
}

pub fn value_name(field: usize) -> String {
    format!("value{field}")
}

pub fn text_name(field: usize) -> String {
    format!("text{field}")
}

pub fn length_name(field: usize) -> String {
    format!("length{field}")
}

/// The terms in hexadecimal, which keeps their prefixes, for a tokenizer that splits at spaces.
pub fn spelled(words: &Words) -> String {
    words.terms().iter().map(hex::encode).collect::<Vec<_>>().join(" ")
}
