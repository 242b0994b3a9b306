//! Loading the catalog, and keeping up with it.

use std::ops::RangeInclusive;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sinter_catalog::{Catalog, IndexId, TableId};
use sinter_store::errors::damaged;
use sinter_store::format::catalog::{self as objects, Entries};
use sinter_types::Result;

use super::Node;
use super::records::{self, BELL, FOLDED, HEAD, OBJECT, step_key};
use crate::Timestamp;
use crate::backend::{Item, Stored, Version};
use crate::format::{NodeId, keys};

/// A node draws the ids of tables, indexes, views and accounts from a block of its own.
const ID_BLOCK_BITS: u32 = 32;

#[derive(Clone, Default)]
pub struct Loaded {
    pub catalog: Arc<Catalog>,
    /// Of the head that named this catalog.
    pub head: Option<Version>,
    pub due_fence: u64,
}

#[derive(Serialize, Deserialize)]
pub struct Head {
    pub version: u64,
    /// The last version after which older attempts must not commit.
    pub due_fence: u64,
}

#[derive(Serialize, Deserialize)]
pub struct Step {
    pub version: u64,
    /// With a tick of its clock, by which it can tell its own step.
    pub author: (NodeId, Timestamp),
    pub entries: Entries,
    /// Their keys are deleted before the step is folded.
    pub dropped_indexes: Vec<IndexId>,
    /// So are their counters.
    pub dropped_tables: Vec<TableId>,
}

impl Node {
    pub fn catalog(&self) -> Arc<Catalog> {
        Arc::clone(&self.loaded.read().catalog)
    }

    pub fn refresh_catalog(&self) -> Result<Arc<Catalog>> {
        self.read_head().map(|_| self.catalog())
    }

    /// Brings the catalog up to date. Returns the version of the bell, which costs no other round.
    pub(super) fn read_head(&self) -> Result<Option<Version>> {
        let mut found = self.link.get(&[HEAD, BELL].map(records::address))?.into_iter();
        if let Some(head) = found.next().flatten() {
            self.follow(&head)?;
        }
        Ok(found.next().flatten().map(|bell| bell.version))
    }

    /// Reads it whole. The steps overrule the objects, which a fold may be changing.
    pub(super) fn load_catalog(&self) -> Result<()> {
        let mut entries = loop {
            let (folded, _) = self.read_number(FOLDED)?;
            let objects = self.link.read_records(keys::starting_with(OBJECT))?;
            let mut entries = objects.into_iter().map(entry).collect::<Result<Entries>>()?;
            let steps = self.read_steps(folded.saturating_add(1)..=u64::MAX)?;
            entries.extend(steps.into_iter().flat_map(|step| step.entries));
            if self.read_number(FOLDED)?.0 == folded {
                break entries;
            }
        };
        entries.retain(|_, value| value.is_some());
        let first_id = u64::from(self.id().0.saturating_sub(1)) << ID_BLOCK_BITS;
        let catalog = objects::apply(&entries, &Catalog::drawing_ids_above(first_id))?;
        *self.loaded.write() = Loaded { catalog: Arc::new(catalog), ..Loaded::default() };
        Ok(())
    }

    pub(super) fn read_steps(&self, versions: RangeInclusive<u64>) -> Result<Vec<Step>> {
        let keys = step_key(*versions.start())..step_key(versions.end().saturating_add(1));
        let items = self.link.read_records(keys)?;
        items.iter().map(|item| records::decode(&item.stored.value)).collect()
    }

    pub(super) fn install(&self, next: Loaded) {
        let mut loaded = self.loaded.write();
        if (next.catalog.version(), next.head) > (loaded.catalog.version(), loaded.head) {
            *loaded = next;
        }
    }

    fn follow(&self, stored: &Stored) -> Result<()> {
        let Head { version, due_fence } = records::decode(&stored.value)?;
        let mut catalog = self.catalog();
        while catalog.version() < version {
            let steps = self.read_steps(catalog.version() + 1..=version)?;
            self.read_own_lease()?;
            if steps.len() as u64 == version - catalog.version() {
                let entries = steps.into_iter().flat_map(|step| step.entries).collect();
                catalog = Arc::new(objects::apply(&entries, &catalog)?);
            } else if self.catalog().version() > catalog.version() {
                // A step is folded once the lease shows it, so another thread has loaded them.
                catalog = self.catalog();
            } else {
                return Err(damaged("catalog: a version is missing"));
            }
        }
        if catalog.version() == version {
            self.install(Loaded { catalog, head: Some(stored.version), due_fence });
        }
        Ok(())
    }
}

fn entry(Item { address, stored }: Item) -> Result<(String, Option<String>)> {
    objects::read_entry(address.key.strip_prefix(OBJECT).unwrap_or_default(), &stored.value)
}
