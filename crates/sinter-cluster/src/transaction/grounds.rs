//! What a transaction has read under its locks, and its commit will check.

use std::collections::BTreeMap;

use sinter_types::Result;
use sinter_types::errors::internal;

use super::ClusterTransaction;
use crate::backend::{Address, Key, Version};
use crate::read::Found;

#[derive(Default)]
pub struct Grounds {
    /// Every row that it has locked or written, and some more.
    pub rows: BTreeMap<Address, Known>,
    /// Counts the times that it has noted one.
    pub reads: u64,
    /// Unique keys whose hints, up to a version, are all stale.
    pub free_keys: BTreeMap<Key, Version>,
    /// It has read two versions of a locked row, and may have built on either.
    pub is_overtaken: bool,
}

pub struct Known {
    pub found: Found,
    /// Otherwise the row matters only if it is written.
    pub is_locked: bool,
    /// Its place among the transaction's reads.
    pub read: u64,
}

impl Known {
    pub fn unlocked(found: Found) -> Self {
        Self { found, is_locked: false, read: 0 }
    }

    /// Settling a cell, rewriting it or cleaning its tombstone makes no new version.
    pub fn is_same_version(&self, other: &Found) -> bool {
        let committed = |it: &Found| it.image().and(it.visible.as_ref()).map(|it| it.committed);
        committed(&self.found) == committed(other)
    }

    pub fn of<'a>(rows: &'a BTreeMap<Address, Self>, row: &Address) -> Result<&'a Self> {
        rows.get(row).ok_or_else(|| internal("a row was written unread"))
    }
}

impl ClusterTransaction<'_> {
    /// The row was read after it was locked, and the transaction commits only if it stays so.
    pub fn note_locked(&self, row: Address, found: &Found) {
        self.note(row, found, true);
    }

    pub(super) fn note_vacant(&self, row: Address, found: &Found) {
        self.note(row, found, false);
    }

    fn note(&self, row: Address, found: &Found, is_locked: bool) {
        let grounds = &mut *self.grounds.borrow_mut();
        grounds.reads += 1;
        let read = grounds.reads;
        match grounds.rows.get(&row).filter(|known| known.is_locked) {
            Some(known) => grounds.is_overtaken |= !known.is_same_version(found),
            None => drop(grounds.rows.insert(row, Known { found: found.clone(), is_locked, read })),
        }
    }
}
