//! A feed: changes of tables, sent to a queue. Field and variant names are part of the disk format.

use serde::{Deserialize, Serialize};

use crate::Subject;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FeedId(pub u64);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Feed {
    pub id: FeedId,
    pub name: String,
    /// By name, so it follows whichever table has that name at the time of a change.
    pub subjects: Vec<Subject>,
    /// A name from the server's configuration.
    pub queue: String,
    pub format: FeedFormat,
    pub is_paused: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FeedFormat {
    Debezium,
    Canal,
    Binlog,
}

impl Feed {
    pub fn covers(&self, database: &str, table: &str) -> bool {
        let names_it = |it: &Subject| it.table.as_ref().is_none_or(|name| name == table);
        self.subjects.iter().any(|it| it.database == database && names_it(it))
    }
}

impl FeedFormat {
    pub fn name(self) -> &'static str {
        match self {
            Self::Debezium => "DEBEZIUM",
            Self::Canal => "CANAL",
            Self::Binlog => "BINLOG",
        }
    }
}
