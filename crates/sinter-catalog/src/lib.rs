//! Immutable, versioned definitions of databases, tables and indexes.
//!
//! A statement works with one [`Catalog`] from start to end. A schema change describes what it wants
//! in a [`CatalogEdit`], which the store turns into the next version. Stored data refers to tables,
//! columns and indexes by ids that are never reused, so that names and positions are free to change.

mod account;
mod catalog;
mod change_id;
mod constraint;
mod database;
mod difference;
mod edit;
mod fed;
mod feed;
mod history;
mod job;
mod lineage;
mod policy;
mod properties;
mod references;
mod request;
mod reversal;
mod sequence;
mod subject;
mod table;
mod view;

pub use account::{Account, AccountId, AccountName, Grants, PasswordHash, Privileges};
pub use catalog::Catalog;
pub use change_id::ChangeId;
pub use constraint::{Check, ConstraintKind, ConstraintState, ForeignKey, Parent, ReferenceAction};
pub use database::Database;
pub use difference::Difference;
pub use edit::CatalogEdit;
pub use fed::{IndexMethod, TextParser};
pub use feed::{Feed, FeedFormat, FeedId};
pub use history::{ChangeState, Failure, Need, SchemaChange};
pub use job::{ColumnWork, Job, JobState, Origin, Plan, Progress, Undoing};
pub use lineage::{Bookmark, Lineage, RetainedField, Retirement, Stripping};
pub use policy::Policy;
pub use request::{ChangeRequest, Premise};
pub use reversal::{
    Alteration, ColumnEdit, Edited, KeptKey, Place, Retention, Reversal, TableEvent, TableOption,
    Trace,
};
pub use sequence::Sequence;
pub use subject::Subject;
pub use table::{
    Column, ColumnDefault, ColumnId, Generated, Index, IndexId, IndexPart, IndexState, Sharding,
    StoredExpr, Table, TableId, Tenure, Visibility, same_name,
};
pub use view::{CheckOption, View, ViewAlgorithm, ViewId};
