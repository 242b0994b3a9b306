//! The sinks of SEARCH and FULLTEXT indexes: Tantivy, in this process, and OpenSearch.
//!
//! Neither sees a user's text. Values and terms come as keys, whose order and equality are already
//! those of SQL, and nothing is ever given to a query parser or a language's analyzer.

mod embedded;
mod open_search;

pub use embedded::Tantivy;
pub use open_search::{OpenSearch, SearchUrl};
use sinter_store::fed::{FedIndex, Words};

/// The numbers of its value fields and of its text fields.
fn field_counts(FedIndex { table, index, .. }: &FedIndex) -> (usize, usize) {
    (table.value_fields(index).len(), table.text_fields(index).len())
}

fn value_name(field: usize) -> String {
    format!("value{field}")
}

fn text_name(field: usize) -> String {
    format!("text{field}")
}

fn length_name(field: usize) -> String {
    format!("length{field}")
}

/// The terms in hexadecimal, which keeps their prefixes, for a tokenizer that splits at spaces.
fn spelled(words: &Words) -> String {
    words.terms().iter().map(hex::encode).collect::<Vec<_>>().join(" ")
}
