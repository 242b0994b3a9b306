//! Verifying and mending indexes, and stripping rows, while writes go on.
//!
//! Each step has two halves:
//!
//! 1. It reads a stretch of keys in the latest view, and notes those that need a write.
//! 2. If there are any, it looks at them again between two commits, and writes what is still
//!    needed (`Writer::overwrite`). So it never undoes a commit, and never waits for a transaction.
//!
//! A transaction that is open meanwhile writes whole rows and their entries when it commits, which
//! are right whatever it overwrites.

mod examiner;
mod fingerprint;
mod recent;
mod walk;

use std::ops::RangeInclusive;

use foldhash::HashSet;
use sinter_catalog::{Bookmark, IndexId, Table, TableId};
use sinter_types::Result;

use self::examiner::Examiner;
use self::walk::Walk;
use super::RocksStore;
use super::instance::Durability;
use super::view::View;
use super::writer::Overwrite;
use crate::format::keys::Key;
use crate::format::row;
use crate::{Compaction, Fault, Remedy, Step, Throttle, Upkeep, errors};

/// Commits wait while this many keys are looked at again.
const MENDED_AT_ONCE: usize = 256;

impl Upkeep for RocksStore {
    fn unsound_indexes(
        &self,
        table: TableId,
        indexes: &[IndexId],
        throttle: &Throttle,
    ) -> Result<Vec<IndexId>> {
        fingerprint::unsound_indexes(&self.latest(), table, indexes, throttle)
    }

    /// Walks the rows to find what the index lacks, and then the index to find what it has in excess.
    fn verify(
        &self,
        table: TableId,
        index: IndexId,
        from: Option<&Bookmark>,
        remedy: Remedy,
    ) -> Result<Step> {
        let view = self.latest();
        let Some(mut examiner) = Examiner::new(&self.db, &view, table, index) else {
            return Ok(Step::default());
        };
        let rows = examiner.table.primary_key().id;
        let walked = if from.is_some_and(|from| Walk::is_in(index, from)) { index } else { rows };
        let (mut step, mut suspects) = (Step::default(), Vec::new());
        step.rest = Walk::new(&self.db, &view, walked, from)?.step(|key, value| {
            let findings = examiner.examine(key, value)?;
            suspects.extend((!findings.is_empty()).then(|| Key::from_slice(key)));
            step.faults.extend(findings.into_iter().map(|finding| finding.fault));
            step.entries += 1;
            Ok(examiner.take_bytes_read())
        })?;
        if step.rest.is_none() && walked != index {
            step.rest = Some(Walk::new(&self.db, &view, index, None)?.bookmark());
        }
        if remedy == Remedy::Mend {
            step.faults = self.mend(table, index, suspects)?;
        }
        Ok(step)
    }

    fn known_position(&self) -> u64 {
        self.latest().position
    }

    fn mend_last_change(&self, numbers: RangeInclusive<u64>) -> Result<Option<(u64, Step)>> {
        numbers.last().map(|number| Ok((number, recent::mend_change(self, number)?))).transpose()
    }

    fn strip(&self, table: &Table, from: Option<&Bookmark>) -> Result<Step> {
        let (view, rows) = (self.latest(), table.primary_key().id);
        let table = holder_of_rows(&view, table)?;
        let (mut step, mut keys) = (Step::default(), Vec::new());
        step.rest = Walk::new(&self.db, &view, rows, from)?.step(|key, image| {
            keys.extend(row::stripped(table, image).map(|_| Key::from_slice(key)));
            step.entries += 1;
            Ok(0)
        })?;
        if !keys.is_empty() {
            // Whoever records that the rows are stripped syncs these writes.
            self.writer.overwrite(Durability::WithNextSync, |latest| {
                self.stripped_rows(latest, holder_of_rows(latest, table)?, keys)
            })?;
        }
        Ok(step)
    }

    fn compact(&self, index: IndexId) -> Compaction {
        self.reclaimer.compact(index)
    }
}

impl RocksStore {
    /// Returns the faults that the suspects, which are keys of rows or entries, still had.
    fn mend(&self, table: TableId, index: IndexId, mut suspects: Vec<Key>) -> Result<Vec<Fault>> {
        let mut faults = Vec::new();
        while !suspects.is_empty() {
            let batch: Vec<_> = suspects.drain(..suspects.len().min(MENDED_AT_ONCE)).collect();
            self.writer.overwrite(Durability::Synced, |latest| {
                let Some(mut examiner) = Examiner::new(&self.db, latest, table, index) else {
                    return Ok(Vec::new());
                };
                let (mut writes, mut written) = (Vec::new(), HashSet::default());
                for suspect in batch {
                    let findings = examiner.examine_key(&suspect)?;
                    let mut mends = findings.iter().flat_map(|finding| &finding.mend);
                    // Two rows may want one unique key. The second must see what the first wrote.
                    if mends.any(|mend| written.contains(&mend.key)) {
                        suspects.push(suspect);
                        continue;
                    }
                    for finding in findings {
                        faults.push(Fault { is_mended: finding.mend.is_some(), ..finding.fault });
                        written.extend(finding.mend.iter().map(|mend| mend.key.clone()));
                        writes.extend(finding.mend);
                    }
                }
                Ok(writes)
            })?;
        }
        Ok(faults)
    }

    fn stripped_rows(&self, view: &View, table: &Table, keys: Vec<Key>) -> Result<Vec<Overwrite>> {
        let mut writes = Vec::new();
        for key in keys {
            if let Some(image) = view.get(&self.db, &key)?
                && let Some(stripped) = row::stripped(table, &image)
            {
                writes.push(Overwrite { key, value: Some(stripped) });
            }
        }
        Ok(writes)
    }
}

/// The view's definition of the table, which alone says what is purged from these rows.
fn holder_of_rows<'v>(view: &'v View, table: &Table) -> Result<&'v Table> {
    let own = view.catalog.table_by_id(table.id).map(AsRef::as_ref);
    own.filter(|own| own.primary_key().id == table.primary_key().id)
        .ok_or_else(errors::definition_changed)
}
