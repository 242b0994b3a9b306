//! What a schema change or a feed is about. Field names are part of the disk format.

use serde::{Deserialize, Serialize};

/// The name of a table, or of a database with all its tables.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Subject {
    pub database: String,
    pub table: Option<String>,
}

impl Subject {
    pub fn database(name: &str) -> Self {
        Self { database: name.to_owned(), table: None }
    }

    pub fn table(database: &str, name: &str) -> Self {
        Self { database: database.to_owned(), table: Some(name.to_owned()) }
    }
}
