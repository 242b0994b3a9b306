//! Copying rows to a new primary key.
//!
//! A commit writes the copies of its rows itself, and leaves a tombstone where a copy must not come.
//! If another row's copy has the key, it locks that instead. So whoever changes a row touches the
//! cell of its copy, and a check of that cell's version covers the row too:
//!
//! - An absent cell has seen no commit since the row was read, if the batch is admitted.
//! - For any other, the row is read again after it. The cell is then the row's own copy, or free, or
//!   the copy of a duplicate.
//!
//! The rows from before a TRUNCATE come last. They never change, and each copy remembers where it is
//! from, because a row that was written since may be just like it.

use std::collections::BTreeSet;
use std::time::Duration;

use sinter_catalog::Table;
use sinter_store::naming::duplicate_in_build;
use sinter_types::{Error, Result};

use super::{Build, ROWS_PER_STEP};
use crate::backend::{Address, Batch, Check};
use crate::format::{AttemptId, RowVersion, row_key_of};
use crate::read::{self, Found};
use crate::walk::Walk;
use crate::{Link, Placement};

const PAUSE: Duration = Duration::from_millis(5);
/// An attempt that keeps the copy waiting for this long is taken for dead.
const PATIENCE: Duration = Duration::from_secs(3);

pub struct Copier<'a> {
    build: &'a Build<'a>,
    link: &'a Link,
    from: &'a Table,
    placement: Placement,
}

/// A row that may still need its copy.
struct Task {
    row: Address,
    version: RowVersion,
    copy: Address,
    /// The copy's cell, read after `version`.
    occupant: Found,
}

impl<'a> Copier<'a> {
    pub fn new(build: &'a Build<'a>, from: &'a Table) -> Self {
        let link = &build.errand.node.link;
        Self { build, link, from, placement: Placement::of(build.table, build.index, link.layout) }
    }

    /// Never from a replica, which may show a row whose tombstone is cleaned away.
    pub fn step(&self, walk: &mut Walk<'_>) -> Result<usize> {
        let base = self.build.errand.node.hold_base();
        let (rows, mut tasks) = (walk.rows(ROWS_PER_STEP)?, Vec::new());
        let count = rows.len();
        for (row, found) in rows {
            let Some((version, copy)) = self.place(found)? else { continue };
            tasks.push(Task { row, version, copy, occupant: Found::default() });
        }
        tasks.sort_by(|left, right| left.copy.key.cmp(&right.copy.key));

        let (mut is_first, started) = (true, self.link.time.elapsed());
        while !tasks.is_empty() {
            self.build.throttle.interrupt().check()?;
            let later_base = (!is_first).then(|| self.build.errand.node.hold_base());
            let (due, mut waiting) = self.sort_out(tasks, is_first)?;
            let steps = due.into_iter().map(|task| (task.copy.partition, task));
            let writer = AttemptId::of_build(self.link.tick());
            let add = |task: &Task, batch: &mut Batch| self.add(task, writer, batch);
            tasks = self.build.errand.write(later_base.as_ref().unwrap_or(&base), steps, add)?;
            self.outlast(&waiting, started)?;
            tasks.append(&mut waiting);
            is_first = false;
        }
        Ok(count)
    }

    /// Returns the tasks whose copy can be written, and those that must be looked at again.
    fn sort_out(&self, tasks: Vec<Task>, is_first: bool) -> Result<(Vec<Task>, Vec<Task>)> {
        let copies: Vec<_> = tasks.iter().map(|task| task.copy.clone()).collect();
        let (mut free, mut doubtful, mut waiting) = (Vec::new(), Vec::new(), Vec::new());
        for (task, occupant) in tasks.into_iter().zip(read::latest(self.link, &copies)?) {
            let task = Task { occupant, ..task };
            match task.occupant.stored_version {
                None if is_first => free.push(task),
                _ if self.has_own_copy(&task)? => {}
                _ => doubtful.push(task),
            }
        }
        let rows: Vec<_> = doubtful.iter().map(|task| task.row.clone()).collect();
        for (task, found) in doubtful.into_iter().zip(read::latest(self.link, &rows)?) {
            // Whoever gave the row another key wrote its copy.
            let Some((version, _)) = self.place(found)?.filter(|(_, copy)| *copy == task.copy)
            else {
                continue;
            };
            let is_same = version.committed == task.version.committed;
            let task = Task { version, ..task };
            match task.occupant.image() {
                _ if task.occupant.is_contested => waiting.push(task),
                None => free.push(task),
                Some(_) if is_same => return Err(self.duplicate(&task)?),
                Some(_) => waiting.push(task),
            }
        }
        let mut taken = BTreeSet::new();
        let (due, rivals): (Vec<_>, Vec<_>) =
            free.into_iter().partition(|it| taken.insert(it.copy.clone()));
        waiting.extend(rivals);
        Ok((due, waiting))
    }

    /// A row's version, and where its copy belongs.
    fn place(&self, found: Found) -> Result<Option<(RowVersion, Address)>> {
        let Some(image) = found.image() else { return Ok(None) };
        let copy = self.placement.address(row_key_of(self.build.table, image)?)?;
        Ok(found.visible.map(|version| (version, copy)))
    }

    fn has_own_copy(&self, task: &Task) -> Result<bool> {
        let Some(copy) = task.occupant.visible.as_ref() else { return Ok(false) };
        match copy.image.as_deref() {
            None => Ok(false),
            Some(_) if self.is_from_old_rows() => Ok(copy.image == task.version.image
                && copy.writer(self.from.primary_key().id) != AttemptId::BACKFILL),
            Some(image) => Ok(row_key_of(self.from, image)? == task.row.key),
        }
    }

    fn is_from_old_rows(&self) -> bool {
        self.from.id != self.build.source.id
    }

    /// The hints get a writer of their own, because those of an earlier occupant may yet be deleted.
    fn add(&self, task: &Task, writer: AttemptId, batch: &mut Batch) {
        let (key, mut cell) = (&task.copy.key, task.occupant.cell.clone());
        batch.checks.push(Check::Unchanged(key.clone(), task.occupant.stored_version));
        batch.writes.extend(task.occupant.fate.and_then(|fate| cell.settle(key, fate)));
        let origin = self.is_from_old_rows().then(|| self.from.primary_key());
        let indexes = self.build.table.secondary_indexes().chain(origin);
        // An earlier occupant's past versions must stay before it.
        let freed = cell.current.as_ref().map(|tombstone| tombstone.committed);
        cell.current = Some(RowVersion {
            committed: task.version.committed.max(freed.unwrap_or_default()),
            writers: indexes.map(|index| (index.id, writer)).collect(),
            image: task.version.image.clone(),
        });
        batch.writes.push(cell.write(key));
    }

    fn outlast(&self, waiting: &[Task], started: Duration) -> Result<()> {
        let rivals = BTreeSet::from_iter(waiting.iter().filter_map(|task| task.occupant.rival()));
        if self.link.time.since(started) >= PATIENCE {
            return rivals.into_iter().try_for_each(|rival| self.link.abort(rival).map(drop));
        }
        if !rivals.is_empty() {
            self.link.time.sleep(PAUSE);
        }
        Ok(())
    }

    fn duplicate(&self, task: &Task) -> Result<Error> {
        let Build { source, table, index, .. } = self.build;
        duplicate_in_build(source, table, index, task.version.image.as_deref().unwrap_or_default())
    }
}
