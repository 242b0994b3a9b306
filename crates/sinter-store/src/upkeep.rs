//! The part of the contract that keeps stored data sound and small.
//!
//! None of it changes a row as statements see it. So it takes no row lock, and leaves no change
//! record. A long walk is cut into short steps, between which the caller holds only a [`Bookmark`].
//! It ends at the row that was last when it began.

use std::ops::RangeInclusive;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use sinter_catalog::{Bookmark, Index, IndexId, Table, TableId};
use sinter_types::{Interrupt, Result};

use crate::Throttle;

/// How soon a wait notices an interrupt.
const POLL_INTERVAL: Duration = Duration::from_millis(50);

pub trait Upkeep {
    /// Those of the table's `indexes` that disagree with its rows. It is quicker than a walk of
    /// `verify` for each, and tells nothing more.
    fn unsound_indexes(
        &self,
        table: TableId,
        indexes: &[IndexId],
        throttle: &Throttle,
    ) -> Result<Vec<IndexId>>;

    /// One step of comparing an index with the rows. An index that is gone has no faults.
    fn verify(
        &self,
        table: TableId,
        index: IndexId,
        from: Option<&Bookmark>,
        remedy: Remedy,
    ) -> Result<Step>;

    /// How far the change log is known to reach. It costs nothing.
    fn known_position(&self) -> u64;

    /// Takes the last change record among `numbers`, and returns its number. Verifies and mends all
    /// indexes for the rows that it wrote, as they are now. Of a large record, only the first rows.
    fn mend_last_change(&self, numbers: RangeInclusive<u64>) -> Result<Option<(u64, Step)>>;

    /// One step of taking the table's purged fields out of its rows. A bookmark in another primary
    /// key counts as none. Fails with `DEFINITION_CHANGED` if the rows have left that of `table`.
    fn strip(&self, table: &Table, from: Option<&Bookmark>) -> Result<Step>;

    /// Begins to give back the space of what an index no longer holds.
    fn compact(&self, index: IndexId) -> Compaction;
}

/// It goes on whether or not anybody waits. Its sender is dropped when it is done.
pub struct Compaction(pub Receiver<()>);

impl Compaction {
    pub fn wait(self, interrupt: &Interrupt) -> Result<()> {
        while self.0.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
            interrupt.check()?;
        }
        Ok(())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy {
    Report,
    /// Make the index agree with the row as it is at that instant. No row is changed or removed.
    Mend,
}

#[derive(Debug, Default)]
pub struct Step {
    /// How many rows or index entries it passed.
    pub entries: u64,
    pub faults: Vec<Fault>,
    /// `None` at the end of the walk.
    pub rest: Option<Bookmark>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// With its database.
    pub table: String,
    pub index: String,
    /// Its primary key, as messages show it.
    pub row: String,
    pub kind: FaultKind,
    pub is_mended: bool,
}

impl Fault {
    pub fn new(table: &Table, index: &Index, kind: FaultKind, row: String) -> Self {
        Self { table: table.full_name(), index: index.name.clone(), row, kind, is_mended: false }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FaultKind {
    MissingEntry,
    WrongEntry,
    /// The row is gone, or has other values.
    StrayEntry,
    /// Another row has the same value in a unique index, and has the entry.
    Duplicate {
        other_row: String,
    },
    /// It cannot be read, or is not where its primary key says.
    DamagedRow,
}
