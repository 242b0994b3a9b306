//! The sinks of SEARCH and FULLTEXT indexes: Tantivy, in this process, and OpenSearch.
//!
//! Neither sees a user's text. Values and terms come as keys, whose order and equality are already
//! those of SQL, and nothing is ever given to a query parser or a language's analyzer.

mod embedded;
mod fields;
mod open_search;

pub use embedded::Tantivy;
pub use open_search::{OpenSearch, SearchUrl};
