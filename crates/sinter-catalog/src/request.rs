//! A schema change that awaits approval. Field names are part of the disk format.

use serde::{Deserialize, Serialize};
use sinter_types::{Charset, Value};

use crate::Table;

/// With its record's account and database, it is all that it takes to run the statement later.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChangeRequest {
    /// As the client sent it.
    pub text: Vec<u8>,
    /// The two settings by which it was parsed. Those of a prepared statement are not its session's.
    pub charset: Charset,
    pub sql_mode: String,
    /// The session's system variables.
    pub variables: Vec<(String, Value)>,
    /// In order.
    pub premises: Vec<Premise>,
}

/// Something that a request acts on, as it was when the request was made.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Premise {
    /// The name of a database, a table or a view.
    pub object: String,
    /// What tells a table or a view from a later one of its name. `None` for any other object.
    pub id: Option<u64>,
    /// The definition of the part that it changes, or of a table that it creates. It may be empty.
    pub definition: String,
}

impl Premise {
    /// That the table has its name.
    pub fn of(table: &Table) -> Self {
        Self { object: table.full_name(), id: Some(table.id.0), definition: String::new() }
    }
}
