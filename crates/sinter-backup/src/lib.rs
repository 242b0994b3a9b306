//! Backups: taking them from a server, and restoring them into a store.
//!
//! A directory holds numbered backups (`archive`). Each has the catalog and the counters of its moment,
//! and the change log since the one before. It has a copy of a table's rows only if those cannot be
//! worked out from an earlier copy and the log (`chain`).

mod archive;
mod chain;
mod errors;
mod files;
mod restore;
mod rows;
mod take;

pub use restore::{Moment, Restoration};
pub use take::{Taken, take};

/// Is told of the table or the stage that is under way, and of bytes as they pass.
pub type Progress<'a> = dyn Fn(&str, u64) + 'a;
