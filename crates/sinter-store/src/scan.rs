//! The description of a scan: what it reads, how it locks, and who visits its rows.

use std::sync::Arc;

use sinter_catalog::{Index, Table};
use sinter_types::{Result, Value};

use crate::KeyRange;

#[derive(Clone, Copy)]
pub struct Scan<'a> {
    pub table: &'a Arc<Table>,
    pub index: &'a Index,
    /// Sorted and disjoint, as [`KeyRange::merge`] leaves them.
    pub ranges: &'a [KeyRange],
    pub reverse: bool,
    /// Which columns are wanted, by position.
    pub columns: &'a [bool],
    pub lock: Option<Lock>,
    /// UPDATE's filter. Under READ COMMITTED, a range of the primary key passes over a locked row
    /// whose committed version fails it, instead of waiting.
    pub may_match: Option<&'a RowFilter<'a>>,
}

impl<'a> Scan<'a> {
    /// A plain read of ranges of the primary key, in order.
    pub fn of_rows(table: &'a Arc<Table>, ranges: &'a [KeyRange], columns: &'a [bool]) -> Self {
        let index = table.primary_key();
        Self { table, index, ranges, reverse: false, columns, lock: None, may_match: None }
    }

    pub fn is_primary(&self) -> bool {
        self.index.id == self.table.primary_key().id
    }

    pub fn ranges_in_order(&self) -> impl Iterator<Item = &'a KeyRange> + use<'a> {
        let (mut ranges, reverse) = (self.ranges.iter(), self.reverse);
        std::iter::from_fn(move || if reverse { ranges.next_back() } else { ranges.next() })
    }
}

pub type RowFilter<'a> = dyn Fn(&[Value]) -> Result<bool> + 'a;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lock {
    pub mode: LockMode,
    pub wait: LockWait,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LockMode {
    Shared,
    Exclusive,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LockWait {
    Wait,
    NoWait,
    SkipLocked,
}

pub type Visitor<'a> = dyn FnMut(&mut [Value]) -> Result<Visit> + 'a;

pub type ScanPart<'a> = dyn Fn(&mut Visitor<'_>) -> Result<()> + Sync + 'a;

/// A visitor's verdict on a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visit {
    Matched,
    /// READ COMMITTED releases the row's lock.
    Rejected,
    /// Matched, and no more are wanted.
    Stop,
}
