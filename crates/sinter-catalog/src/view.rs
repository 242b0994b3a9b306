//! A view. Field and variant names are part of the disk format.

use serde::{Deserialize, Serialize};
use sinter_types::Collation;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ViewId(pub u64);

/// A query under a name. It refers to tables by name, so it may outlive them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct View {
    pub id: ViewId,
    pub database: String,
    pub name: String,
    /// Without `*`, and with the database of every table.
    pub query: String,
    /// The same without databases, if all are the view's own. A dump has this form, so that it can
    /// be restored under another name.
    pub local_query: Option<String>,
    /// Empty if the query names the columns.
    pub column_names: Vec<String>,
    pub algorithm: ViewAlgorithm,
    pub definer: crate::AccountName,
    /// SQL SECURITY INVOKER
    pub invoker_rights: bool,
    pub check_option: Option<CheckOption>,
    pub is_updatable: bool,
    pub client_charset: String,
    /// That of the query's literals.
    pub collation: Collation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ViewAlgorithm {
    Undefined,
    Merge,
    TempTable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CheckOption {
    Cascaded,
    Local,
}

impl ViewAlgorithm {
    pub fn name(self) -> &'static str {
        match self {
            Self::Undefined => "UNDEFINED",
            Self::Merge => "MERGE",
            Self::TempTable => "TEMPTABLE",
        }
    }
}

impl CheckOption {
    pub fn name(self) -> &'static str {
        match self {
            Self::Cascaded => "CASCADED",
            Self::Local => "LOCAL",
        }
    }
}

impl View {
    pub fn full_name(&self) -> String {
        format!("{}.{}", self.database, self.name)
    }

    pub fn security(&self) -> &'static str {
        if self.invoker_rights { "INVOKER" } else { "DEFINER" }
    }
}
