//! A sequence. Field names are part of the disk format.

use serde::{Deserialize, Serialize};

/// What makes a table a sequence. Such a table has no rows. Its one column is AUTO_INCREMENT, and
/// that column's counter gives the values.
///
/// So a sequence is named, granted, renamed, dumped and dropped as any table is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sequence {
    /// Where RESTART goes, unless it names a value.
    pub start: u64,
    /// The values are `origin + n * increment`.
    pub origin: u64,
    pub increment: u64,
    pub min: u64,
    pub max: u64,
    /// How many values are leased ahead of need, which a crash may skip.
    pub cache: u64,
}
