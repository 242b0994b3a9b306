//! How far the build of an index has come, so that it can go on after a pause or a crash.
//!
//! A milestone is written with the entries that it tells of, or after them. It is never synced: if
//! a crash takes it, it takes all later writes too, and the one before it holds.

use std::ops::Range;

use rocksdb::{DB, WriteBatch};
use serde::{Deserialize, Serialize};
use sinter_catalog::IndexId;
use sinter_types::Result;

use super::metadata::{self, MILESTONE};
use crate::errors;
use crate::format::json;

#[derive(Serialize, Deserialize)]
pub struct Milestone {
    /// The change records after this one have yet to be applied.
    pub position: u64,
    pub unread: Unread,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Unread {
    /// The keys of the rows that have no entries yet.
    pub ranges: Vec<Range<Vec<u8>>>,
    pub rows_before: u64,
}

impl Milestone {
    pub fn load(db: &DB, index: IndexId) -> Result<Option<Self>> {
        let stored = db.get_pinned(key(index)).map_err(errors::storage)?;
        stored.map(|stored| json::read("milestone of an index build", stored)).transpose()
    }

    pub fn add(&self, index: IndexId, batch: &mut WriteBatch) -> Result<()> {
        batch.put(key(index), metadata::to_json(self)?);
        Ok(())
    }

    pub fn add_removal(index: IndexId, batch: &mut WriteBatch) {
        batch.delete(key(index));
    }
}

fn key(index: IndexId) -> Vec<u8> {
    [MILESTONE, &index.0.to_be_bytes()].concat()
}
