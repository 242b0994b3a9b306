//! The leader's chores: finishing what other nodes left, deleting what was dropped, and folding.
//!
//! A step is folded once no node reads at an older version. Until then it also serves as the
//! memory of the indexes that it dropped.

use sinter_catalog::IndexId;
use sinter_store::format::catalog::Entries;
use sinter_store::format::keys::write_index_id;
use sinter_types::Result;

use super::Node;
use super::catalog::Step;
use super::records::{self, FOLDED, OBJECT, step_key};
use crate::backend::{Batch, Check, Version, Write};
use crate::format::keys::{self, PAST};

const MAX_STEPS_AT_ONCE: u64 = 500;

impl Node {
    /// Sets the fence that a node or a server left undone, and frees what expelled nodes held.
    pub fn finish_fences(&self) -> Result<()> {
        if !self.is_leader() {
            return Ok(());
        }
        self.fence_as_due()?;
        self.remove_expelled(&self.others()?)
    }

    /// One turn. It can take as long as deleting a table does.
    pub fn tidy_catalog(&self) -> Result<()> {
        if !self.is_leader() {
            return Ok(());
        }
        let (folded, marker) = self.read_number(FOLDED)?;
        let last = self.oldest_version_of_all()?.min(folded.saturating_add(MAX_STEPS_AT_ONCE));
        if last <= folded {
            return Ok(());
        }
        let steps = self.read_steps(folded + 1..=last)?;
        for step in &steps {
            for &index in &step.dropped_indexes {
                self.fence(last)?;
                self.delete_index(index)?;
            }
            for &table in &step.dropped_tables {
                let counters = keys::starting_with(&keys::counters_key(table));
                self.link.delete_range(&self.link.layout.partitions(), &counters)?;
            }
        }
        self.fold(steps, (folded, marker), last)
    }

    /// Past versions go last, because settling a row can still add one.
    fn delete_index(&self, index: IndexId) -> Result<()> {
        let partitions = self.link.layout.partitions();
        for mut prefix in [Vec::new(), PAST.to_vec()] {
            write_index_id(index, &mut prefix);
            self.link.delete_range(&partitions, &keys::starting_with(&prefix))?;
        }
        self.write(Vec::new(), vec![Write::Delete(keys::milestone_address(index).key)]).map(drop)
    }

    /// Each batch checks and rewrites the marker, so that of two folds only one goes on.
    fn fold(
        &self,
        steps: Vec<Step>,
        (folded, mut marker): (u64, Option<Version>),
        last: u64,
    ) -> Result<()> {
        let removals = steps.iter().map(|step| Write::Delete(step_key(step.version))).collect();
        let entries = steps.into_iter().flat_map(|step| step.entries).collect();
        let objects = object_writes(entries).into_iter().map(|writes| (writes, folded));
        for (mut writes, reached) in objects.chain([(removals, last)]) {
            writes.push(records::put(FOLDED, &reached)?);
            marker = self.write(vec![Check::Unchanged(FOLDED.into(), marker)], writes)?;
            if marker.is_none() {
                break;
            }
        }
        Ok(())
    }
}

/// In groups that leave a batch room for one more.
fn object_writes(entries: Entries) -> Vec<Vec<Write>> {
    let (mut groups, mut group, mut bytes) = (Vec::new(), Vec::new(), 0);
    for (key, value) in entries {
        let size = key.len() + value.as_ref().map_or(0, String::len);
        if group.len() + 1 == Batch::MAX_KEYS || (bytes > 0 && bytes + size > Batch::USUAL_BYTES) {
            groups.push(std::mem::take(&mut group));
            bytes = 0;
        }
        bytes += size;
        let key = [OBJECT, key.as_bytes()].concat();
        group.push(match value {
            Some(value) => Write::Put(key, value.into_bytes()),
            None => Write::Delete(key),
        });
    }
    groups.push(group);
    groups
}
