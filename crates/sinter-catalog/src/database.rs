//! A database. Field names are part of the disk format.

use serde::{Deserialize, Serialize};
use sinter_types::Collation;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Database {
    pub name: String,
    pub collation: Collation,
}
