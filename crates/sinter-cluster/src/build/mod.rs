//! Building an index while writes go on.
//!
//! Commits maintain and enforce an index from the catalog version that adds it.
//!
//! 1. Wait for the table's writers, and fence. Every later commit knows the index.
//! 2. **Backfill**: give each row the hints that it remembers. If the row has changed since it was
//!    read, its commit wrote others, and these are only stale.
//! 3. For a unique index, fence again. That stops the attempts which found a value free because the
//!    backfill had not reached its row.
//! 4. **Verify** that no value has two live hints. No later commit can give it a second.
//!
//! A new primary key gets a [`copy`] of the rows instead, and its indexes are built from that.
//!
//! Each step can be repeated. A [`Milestone`] spares whichever node goes on most of that.

mod copy;
mod milestone;

use std::sync::Arc;
use std::time::Duration;

use sinter_catalog::{Index, IndexId, Table};
use sinter_store::errors::definition_changed;
use sinter_store::naming::duplicate_in_build;
use sinter_store::{KeyRange, Stage, Throttle};
use sinter_types::Result;

use self::copy::Copier;
use self::milestone::Milestone;
use crate::duplicates::Duplicates;
use crate::errand::Errand;
use crate::hints::hints_of_version;
use crate::walk::Walk;
use crate::{Node, read};

/// Enough for batches of a useful size in every partition.
const ROWS_PER_STEP: usize = 4096;
const MILESTONE_INTERVAL: Duration = Duration::from_secs(2);

struct Build<'a> {
    errand: Errand<'a>,
    /// The definition whose primary key holds the rows now.
    source: &'a Table,
    /// The definition that the entries follow.
    table: &'a Table,
    index: &'a Index,
    /// Every partition has reached it. `None` for a table that only one session knows.
    fence: Option<u64>,
    throttle: &'a Throttle<'a>,
}

/// A walk through one index. A build takes those that it needs, in this order.
#[derive(Clone, Copy)]
enum Pass<'a> {
    Copy(&'a Table),
    Backfill,
    Verify,
}

pub fn build_index(
    node: &Node,
    table: &Table,
    index: IndexId,
    timeout: Duration,
    throttle: &Throttle,
) -> Result<()> {
    let errand = Errand::in_building(node, table.id, index);
    let fence = (!table.is_private()).then(|| node.catalog().version() + 1);
    throttle.begin("waiting for open transactions", 0);
    node.wait_for_writers(&[table.id], timeout, throttle.interrupt())?;
    let source = errand.table(&node.catalog())?;
    let (table, index) = source.building(index).ok_or_else(definition_changed)?;
    let build = Build { errand, source: &source, table, index, fence, throttle };
    let mut milestone = Milestone::load(&node.link, index.id)?;
    for pass in build.passes().into_iter().skip(milestone.passes) {
        build.run(pass, &mut milestone)?;
        milestone = Milestone { passes: milestone.passes + 1, ..Milestone::default() };
        milestone.save(&build.errand, index.id)?;
    }
    Ok(())
}

impl<'a> Build<'a> {
    fn passes(&self) -> Vec<Pass<'a>> {
        if self.index.id == self.table.primary_key().id {
            let old_rows = self.source.old_rows().map(Arc::as_ref);
            return [self.source].into_iter().chain(old_rows).map(Pass::Copy).collect();
        }
        [Pass::Backfill].into_iter().chain(self.index.unique.then_some(Pass::Verify)).collect()
    }

    fn run(&self, pass: Pass<'_>, milestone: &mut Milestone) -> Result<()> {
        let node = self.errand.node;
        let (phase, walked) = match pass {
            Pass::Copy(from) => ("building an index", from.primary_key().id),
            Pass::Backfill => ("building an index", self.table.primary_key().id),
            Pass::Verify => ("looking for duplicates", self.index.id),
        };
        if matches!(pass, Pass::Verify) && self.fence.is_some() {
            node.fence_anew()?;
        }
        let counted = if let Pass::Copy(from) = pass { from } else { self.source };
        let whole = [KeyRange::whole(counted.primary_key().id)];
        let expected_rows = read::estimate_rows(node, counted, counted.primary_key(), &whole);
        self.throttle.resume(Stage { phase, rows: milestone.rows, expected_rows });

        let mut walk = Walk::resume(&node.link, walked, milestone.rest.as_ref())?;
        let mut saved_at = node.link.time.elapsed();
        while walk.rest.is_some() {
            let rows = self.step(pass, &mut walk)? as u64;
            milestone.rows += rows;
            let paced = self.throttle.advance(rows).and_then(|()| self.throttle.pace());
            let is_due = node.link.time.since(saved_at) >= MILESTONE_INTERVAL;
            if walk.rest.is_some() && (is_due || paced.is_err()) {
                milestone.rest.clone_from(&walk.rest);
                milestone.save(&self.errand, self.index.id)?;
                saved_at = node.link.time.elapsed();
            }
            paced?;
        }
        Ok(())
    }

    /// Returns how many rows or hints it passed.
    fn step(&self, pass: Pass<'_>, walk: &mut Walk<'_>) -> Result<usize> {
        match pass {
            Pass::Copy(from) => Copier::new(self, from).step(walk),
            Pass::Backfill => self.backfill(walk),
            Pass::Verify => self.verify(walk),
        }
    }

    fn backfill(&self, walk: &mut Walk<'_>) -> Result<usize> {
        walk.replica_fence = self.fence;
        let (rows, mut hints) = (walk.rows(ROWS_PER_STEP)?, Vec::new());
        for version in rows.iter().filter_map(|(_, found)| found.visible.as_ref()) {
            hints.extend(hints_of_version(
                self.table,
                self.index,
                version,
                self.errand.node.link.layout,
            )?);
        }
        self.errand.put_hints(hints).map(|()| rows.len())
    }

    fn verify(&self, walk: &mut Walk<'_>) -> Result<usize> {
        let duplicates = Duplicates::new(&self.errand.node.link, self.table, self.index);
        let hints = duplicates.stretch(walk, ROWS_PER_STEP)?;
        let count = hints.len();
        match duplicates.among(hints)?.first() {
            Some(found) => {
                Err(duplicate_in_build(self.source, self.table, self.index, &found.second)?)
            }
            None => Ok(count),
        }
    }
}
