//! Publishing a catalog version, and putting it in force.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use sinter_catalog::{Catalog, CatalogEdit, ChangeId, Difference, Table};
use sinter_store::errors::{definition_changed, outcome_unknown};
use sinter_store::format::{catalog as objects, json, log};
use sinter_store::{SchemaChange, Sequel};
use sinter_types::{Error, Result};

use super::catalog::{Head, Loaded, Step};
use super::records::{self, HEAD, LAST_CHANGE, step_key};
use super::{Node, WAIT_INTERVAL};
use crate::backend::{Batch, Check, Marks, Status, Verdict, landed};

/// One try at the next version.
pub struct Proposal {
    base: Loaded,
    next: Loaded,
    step: Step,
    /// A caller may add checks and writes.
    pub batch: Batch,
}

impl Node {
    /// Returns once every node that is not expelled has the new version. A server that is down is
    /// fenced when it is back: until then, it holds only attempts that began before the change.
    pub fn change_catalog(&self, edit: CatalogEdit, sequels: Vec<Sequel>) -> Result<Arc<Catalog>> {
        let is_private = edit.is_private();
        let catalog = self.publish(edit, sequels)?;
        if !is_private {
            let _left_to_the_leader = self.fence_as_due();
            self.await_loading(catalog.version()).map_err(|it| outcome_unknown(it.message()))?;
        }
        Ok(catalog)
    }

    /// Neither fences nor waits for other nodes.
    pub fn publish(&self, edit: CatalogEdit, sequels: Vec<Sequel>) -> Result<Arc<Catalog>> {
        loop {
            if let Some(catalog) = self.submit(self.propose(edit.clone(), sequels.clone())?)? {
                return Ok(catalog);
            }
        }
    }

    /// From its return on, nothing commits under an older version.
    pub fn fence(&self, version: u64) -> Result<()> {
        if self.fenced.load(Ordering::Relaxed) >= version {
            return Ok(());
        }
        let partitions = self.link.layout.partitions();
        let is_first_try = self.fence_tried.fetch_max(version, Ordering::Relaxed) < version;
        let statuses = match self.link.status(&partitions) {
            // Those that can be reached are fenced all the same.
            Err(_) if is_first_try => vec![Status::default(); partitions.len()],
            statuses => statuses?,
        };
        let behind = partitions.into_iter().zip(statuses).filter(|it| it.1.marks.fence < version);
        let marks = Marks { fence: version, ..Marks::default() };
        self.link.raise(behind.map(|(partition, _)| partition), marks)?;
        self.fenced.fetch_max(version, Ordering::Relaxed);
        Ok(())
    }

    pub fn new_change_id(&self) -> Result<ChangeId> {
        loop {
            let (last, version) = self.read_number(LAST_CHANGE)?;
            let id = last.saturating_add(1);
            let check = Check::Unchanged(LAST_CHANGE.into(), version);
            if self.write(vec![check], vec![records::put(LAST_CHANGE, &id)?])?.is_some() {
                return Ok(ChangeId(id));
            }
        }
    }

    pub(super) fn fence_as_due(&self) -> Result<()> {
        let due = self.loaded.read().due_fence;
        self.fence(due)
    }

    pub(super) fn propose(&self, edit: CatalogEdit, sequels: Vec<Sequel>) -> Result<Proposal> {
        let base = self.loaded.read().clone();
        self.require_lease(self.id())?;
        let difference = edit.into_difference(&base.catalog).ok_or_else(definition_changed)?;
        // Other nodes draw their ids from other blocks.
        let difference = Difference { last_id: 0, ..difference };
        let catalog = Arc::new(base.catalog.apply(&difference).ok_or_else(definition_changed)?);
        let version = catalog.version();
        let due_fence =
            if concerns_writers(&difference, &base.catalog) { version } else { base.due_fence };
        let touched = difference.tables.keys().chain(difference.retained_tables.keys()).copied();
        let step = Step {
            version,
            author: (self.id(), self.link.tick()),
            entries: objects::write(&difference)?,
            dropped_indexes: objects::dropped_indexes(&base.catalog, &difference, &catalog),
            dropped_tables: touched.filter(|&id| catalog.keepers(id).next().is_none()).collect(),
        };
        let mut batch = base.rewriting_head(&Head { version, due_fence })?;
        batch.writes.push(records::put(step_key(version), &step)?);
        batch.decision = Some(self.log_record(SchemaChange { sequels, difference })?);
        Ok(Proposal { base, next: Loaded { catalog, head: None, due_fence }, step, batch })
    }

    /// `None` if it is not published and never will be. The node's catalog is then up to date.
    pub(super) fn submit(&self, proposal: Proposal) -> Result<Option<Arc<Catalog>>> {
        let Proposal { base, next, step, batch } = proposal;
        let catalog = Arc::clone(&next.catalog);
        match self.link.write(vec![batch]).pop() {
            Some(Verdict::Unknown(cause)) => {
                let is_published = self.has_published(&step, &base, &cause)?;
                Ok(is_published.then_some(catalog))
            }
            verdict => match landed(verdict)? {
                None => self.refresh_catalog().map(|_| None),
                head => {
                    self.install(Loaded { head, ..next });
                    Ok(Some(catalog))
                }
            },
        }
    }

    /// Rewrites the head as it was, after which the step's batch has landed or never will.
    fn has_published(&self, step: &Step, base: &Loaded, cause: &Error) -> Result<bool> {
        let head = Head { version: base.catalog.version(), due_fence: base.due_fence };
        let find_out = || {
            landed(self.link.write(vec![base.rewriting_head(&head)?]).pop())?;
            let found = self.read::<Step>(&step_key(step.version))?;
            let is_taken = self.refresh_catalog()?.version() >= step.version;
            match found {
                Some((found, _)) => Ok(found.author == step.author),
                // It may be folded already.
                None if is_taken => Err(cause.clone()),
                None => Ok(false),
            }
        };
        find_out().map_err(|_| outcome_unknown(cause.message()))
    }

    fn log_record(&self, change: SchemaChange) -> Result<Vec<u8>> {
        let (mut record, now) = (Vec::new(), self.link.time.wall());
        log::write_header(log::SCHEMA, now.0, change.difference.version, &mut record);
        record.extend(json::write(&change)?.into_bytes());
        Ok(record)
    }

    fn await_loading(&self, version: u64) -> Result<()> {
        while self.others()?.iter().any(|it| !it.is_expelled && it.catalog_version < version) {
            self.link.time.sleep(WAIT_INTERVAL);
            self.beat_if_due()?;
        }
        Ok(())
    }
}

impl Proposal {
    /// Has whoever loads the version see to its fence.
    pub fn with_fence(mut self) -> Result<Self> {
        let version = self.step.version;
        self.next.due_fence = version;
        self.batch.writes.push(records::put(HEAD, &Head { version, due_fence: version })?);
        Ok(self)
    }
}

impl Loaded {
    fn rewriting_head(&self, head: &Head) -> Result<Batch> {
        let check = Check::Unchanged(HEAD.into(), self.head);
        Ok(records::batch(vec![check], vec![records::put(HEAD, head)?]))
    }
}

/// Whether an attempt of another session, made under `before`, could break a rule of the change.
fn concerns_writers(change: &Difference, before: &Catalog) -> bool {
    let has_parents = |table: &Arc<Table>| !table.foreign_keys.is_empty();
    change.tables.iter().any(|(&id, new)| {
        before.table_by_id(id).is_some_and(|old| !old.is_private())
            || new.as_ref().is_some_and(has_parents)
    })
}
