//! How far a build has come. The record goes when its index does.

use serde::{Deserialize, Serialize};
use sinter_catalog::{Bookmark, IndexId};
use sinter_store::format::json;
use sinter_types::Result;

use crate::Link;
use crate::errand::Errand;
use crate::format::keys::milestone_address;

/// What it says stays true, so a late one only makes for work that is done twice.
#[derive(Default, Serialize, Deserialize)]
pub struct Milestone {
    /// How many are done.
    pub passes: usize,
    /// Of the next pass.
    pub rows: u64,
    pub rest: Option<Bookmark>,
}

impl Milestone {
    pub fn load(link: &Link, index: IndexId) -> Result<Self> {
        let stored = link.get_one(milestone_address(index))?;
        stored.map_or(Ok(Self::default()), |stored| json::read("milestone", &stored.value))
    }

    pub fn save(&self, errand: &Errand<'_>, index: IndexId) -> Result<()> {
        errand.put([(milestone_address(index), json::write(self)?.as_bytes())])
    }
}
