//! A place between two transactions, with all that it takes to go on from there.

use std::fmt;

use serde::{Deserialize, Serialize};
use sinter_catalog::Policy;

/// Field names are part of the disk format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Point {
    pub file: FileNumber,
    pub offset: u64,
    /// How many came before, which is the number in the last one's GTID.
    pub transactions: u64,
    /// Of the last record that was read, in microseconds since the Unix epoch.
    pub time: u64,
    pub(crate) place: Place,
    /// Of the file's first transaction.
    pub(crate) first_time: Option<u64>,
    /// What the file's records take that show nothing, such as those of temporary tables.
    pub(crate) unseen_bytes: u64,
    /// The policy's, as of this place.
    pub(crate) file_bytes: u64,
    /// The file ends here, whatever its size.
    pub(crate) is_flushed: bool,
}

/// How far the change log is read: all of one record, and some of the sequels of the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Place {
    pub position: u64,
    pub sequel: usize,
    /// Of the rows of that sequel, if it is a copy.
    pub chunk: u64,
}

/// It shows as the file's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FileNumber(pub u32);

impl Point {
    pub(crate) fn origin(header_bytes: u64) -> Self {
        Self {
            file: FileNumber(1),
            offset: header_bytes,
            transactions: 0,
            time: 0,
            place: Place::default(),
            first_time: None,
            unseen_bytes: 0,
            file_bytes: Policy::default().binlog_file_bytes,
            is_flushed: false,
        }
    }

    /// The last change record that lies wholly before it.
    pub fn position(&self) -> u64 {
        self.place.position
    }

    /// About what the file has made the store keep so far.
    pub(crate) fn weight(&self) -> u64 {
        self.offset + self.unseen_bytes
    }

    pub(crate) fn ends_file(&self) -> bool {
        self.is_flushed || self.weight() >= self.file_bytes
    }

    pub(crate) fn start_of_next_file(&self, header_bytes: u64) -> Self {
        Self {
            file: self.file.next(),
            offset: header_bytes,
            first_time: None,
            unseen_bytes: 0,
            is_flushed: false,
            ..*self
        }
    }

    pub(crate) fn is_before(&self, other: &Self) -> bool {
        (self.place, self.file) < (other.place, other.file)
    }
}

impl Place {
    pub fn after(position: u64) -> Self {
        Self { position, sequel: 0, chunk: 0 }
    }

    pub fn next_sequel(self) -> Self {
        Self { sequel: self.sequel + 1, chunk: 0, ..self }
    }
}

impl FileNumber {
    pub(crate) fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

impl fmt::Display for FileNumber {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "binlog.{:06}", self.0)
    }
}
