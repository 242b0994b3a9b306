//! Locking reads. They take the locks of [`LockingScan`], which exclude only this node's writers.
//!
//! Rows are fetched before they are locked, a window at a time. So the scan watches the node's
//! commits, and once it comes to a place that one of them has touched, it reads all such rows of the
//! window again. A lone row of the primary key is locked first instead.
//!
//! The transaction checks at its commit that no other node has changed a row that it keeps locked. A
//! row that another node moves to a place which the scan has passed is a conflict at once.

use std::collections::{BTreeMap, BTreeSet};

use sinter_store::errors::overtaken;
use sinter_store::format::keys::{self, PAST_ALL_PARTS};
use sinter_store::format::row;
use sinter_store::lock::{Grant, Locker, LockingScan, Walk};
use sinter_store::{KeyRange, Lock, LockWait, Scan, Visitor};
use sinter_types::errors::internal;
use sinter_types::{Result, Value};

use super::cursor::{Cursor, Next, Placed};
use super::source::Source;
use crate::ClusterTransaction;
use crate::backend::{Address, Key};
use crate::format::{RowVersion, row_key_of};
use crate::read::{Found, Watch, logged_rows};

pub fn scan(
    transaction: &ClusterTransaction<'_>,
    scan: &Scan<'_>,
    lock: Lock,
    visit: &mut Visitor<'_>,
) -> Result<()> {
    let ClusterTransaction { node, locks, isolation, .. } = transaction;
    locks.join(scan.table.id);
    let first_locked = lock_lone_row(locks, scan, lock)?;
    let held = (!scan.is_primary()).then(|| node.hold_base());
    let source = Source::new(transaction, scan, held.as_ref().map(|base| base.time()))?;
    let watch = first_locked.is_none().then(|| node.watches.watch(scan.table.id));
    let mut walk = WatchedWalk::new(&source, watch);
    LockingScan::new(locks, *isolation, scan, lock, &mut walk).run(visit)?;
    if let Some((row_key, grant)) = first_locked.filter(|_| !walk.has_kept) {
        locks.release(row_key, grant);
    }
    Ok(())
}

/// Returns its row key too. `None` for any other scan, and if the lock would take a forbidden wait.
fn lock_lone_row<'a>(
    locks: &Locker<'_>,
    scan: &Scan<'a>,
    lock: Lock,
) -> Result<Option<(&'a [u8], Grant)>> {
    let row_key = match scan.ranges {
        [point] if point.is_point && scan.is_primary() => point.start.as_slice(),
        _ => return Ok(None),
    };
    let grant = match lock.wait {
        LockWait::Wait => Some(locks.lock(row_key, lock.mode)?),
        LockWait::NoWait | LockWait::SkipLocked => locks.try_lock(row_key, lock.mode),
    };
    Ok(grant.map(|grant| (row_key, grant)))
}

struct WatchedWalk<'a> {
    source: &'a Source<'a>,
    cursor: Cursor<'a, (Address, Found)>,
    watch: Option<Watch<'a>>,
    /// The edge that the scan has come to.
    passed: Key,
    /// Rows of the window that the node has written since it was fetched, or has added to it.
    written: BTreeSet<Key>,
    /// The first key that they may have had, or have now.
    first_written: Option<Key>,
    /// Rows that a hint may lead to again, and whether they are kept. Of the others, it has only
    /// those that are newer than the base.
    met: BTreeMap<Key, bool>,
    has_kept: bool,
}

impl<'a> WatchedWalk<'a> {
    fn new(source: &'a Source<'a>, watch: Option<Watch<'a>>) -> Self {
        let (cursor, passed) = (Cursor::new(source), source.direction.origin());
        let (written, first_written, met, has_kept) = Default::default();
        Self { source, cursor, watch, passed, written, first_written, met, has_kept }
    }

    fn fill(&mut self) -> Result<()> {
        while self.cursor.needs_window() {
            let is_kept = |row_key: &[u8]| self.met.get(row_key) == Some(&true);
            let rows = self.source.next_rows(&mut self.cursor.pager, is_kept)?;
            self.place(rows)?;
        }
        Ok(())
    }

    /// Adds each row at its first position that is still to come, if the window reaches that. Fails
    /// if any has slipped past.
    fn place(&mut self, rows: Vec<(Address, Found)>) -> Result<()> {
        let (direction, mut placed) = (self.source.direction, Vec::with_capacity(rows.len()));
        for (address, found) in rows {
            let Some(version) = &found.visible else { continue };
            let positions = self.source.positions(&address.key, version)?;
            let is_inside = !positions.is_empty();
            match positions.into_iter().find(|it| !direction.is_before(&it.key, &self.passed)) {
                Some(position) if direction.is_before(&position.key, &self.cursor.pager.reach) => {
                    placed.push(Placed { position, row: (address, found) });
                }
                None if is_inside && self.has_slipped_past(&address.key, version) => {
                    return Err(overtaken());
                }
                _ => {}
            }
        }
        self.cursor.add(placed);
        Ok(())
    }

    /// Whether another node may have moved a row to its passed position since the scan was there.
    fn has_slipped_past(&self, row_key: &[u8], version: &RowVersion) -> bool {
        let mover = version.writer(self.source.scan.index.id);
        let is_foreign = !mover.is_build() && mover.node != self.source.transaction.lease;
        is_foreign && self.is_recent(version) && !self.met.contains_key(row_key)
    }

    /// Whether another node has handed the present unique value from row to row between their reads.
    /// A point gives only the first, and the other may have matched throughout in another range.
    fn has_two_holders(&self) -> bool {
        let entry = |place| self.cursor.window.get(place).map(|it: &Placed<_>| it.position.entry());
        self.source.scan.ranges.len() > 1 && entry(1).is_some_and(|next| Some(next) == entry(0))
    }

    fn is_recent(&self, version: &RowVersion) -> bool {
        self.source.base.is_some_and(|base| version.committed > base)
    }

    fn leave(&mut self, Placed { position, row: (address, found) }: Placed<(Address, Found)>) {
        self.passed = self.source.direction.past(&position.key);
        if found.visible.is_some_and(|version| self.is_recent(&version)) {
            self.met.entry(address.key).or_default();
        }
    }

    /// Takes in the node's commits, as far as the present row. False if none has touched that far.
    fn catch_up(&mut self) -> Result<bool> {
        let Some(watch) = &self.watch else { return Ok(false) };
        let Some(bodies) = watch.take() else {
            self.forget_window();
            return self.fill().map(|()| true);
        };
        let table = self.source.scan.table.id;
        for row in bodies.iter().flat_map(|body| logged_rows(body)).filter(|it| it.table == table) {
            [row.old, row.new].into_iter().flatten().try_for_each(|it| self.note_written(it))?;
        }
        if !self.has_come_to_written() {
            return Ok(false);
        }
        self.read_written_again()?;
        self.fill().map(|()| true)
    }

    /// A semi-consistent read looks at the next row without locking it first.
    fn find_next(&mut self) -> Result<()> {
        self.fill()?;
        self.catch_up().map(drop)
    }

    /// Notes the row, if this image of it has a place in the window.
    fn note_written(&mut self, image: &[u8]) -> Result<()> {
        let (Source { direction, scan, .. }, reach) = (self.source, &self.cursor.pager.reach);
        // The writer is not known here, so an entry stands for all of its hints.
        let hints = self.source.map_entries(image, |entry| {
            (entry.parts().to_vec(), keys::followed_by(entry.parts(), PAST_ALL_PARTS))
        })?;
        let is_inside = |(start, end): &&(Key, keys::Key)| {
            direction.is_before(direction.near(start, end), reach)
                && !direction.is_before(direction.far(start, end), &self.passed)
        };
        let Some((start, end)) = hints.iter().find(is_inside) else { return Ok(()) };
        let first = direction.near(start, end);
        if self.first_written.as_ref().is_none_or(|it| direction.order(first, it).is_lt()) {
            self.first_written = Some(first.to_vec());
        }
        self.written.insert(row_key_of(scan.table, image)?);
        Ok(())
    }

    /// Whether a written row may come before the present one, or be it.
    fn has_come_to_written(&self) -> bool {
        let here = match self.cursor.current() {
            Some(Next::Stored(stored)) => stored.position.key.as_slice(),
            Some(Next::Own(_)) | None => &self.cursor.range_end,
        };
        self.first_written.as_ref().is_some_and(|it| self.source.direction.order(it, here).is_le())
    }

    fn read_written_again(&mut self) -> Result<()> {
        let written = std::mem::take(&mut self.written);
        self.first_written = None;
        self.cursor.window.retain(|it| !written.contains(&it.row.0.key));
        let is_wanted =
            |key: &Key| self.source.own.row(key).is_none() && self.met.get(key) != Some(&true);
        let rows = self.source.fetch(written.into_iter().filter(is_wanted))?;
        self.place(rows)
    }

    fn forget_window(&mut self) {
        self.cursor.window.clear();
        self.cursor.pager.reach.clone_from(&self.passed);
        self.written.clear();
        self.first_written = None;
    }
}

impl Walk for WatchedWalk<'_> {
    fn enter(&mut self, range: &KeyRange) -> Result<()> {
        let direction = self.source.direction;
        let start = direction.near(&range.start, &range.end);
        // A point is left without advancing.
        let is_left = |it: &Placed<_>| direction.is_before(&it.position.key, start);
        while self.cursor.window.front().is_some_and(is_left)
            && let Some(left) = self.cursor.window.pop_front()
        {
            self.leave(left);
        }
        self.passed = start.to_vec();
        self.cursor.enter(range)?;
        self.find_next()
    }

    fn entry(&self, row_key: &mut Vec<u8>) -> Result<Option<keys::Key>> {
        Ok(self.cursor.current().map(|next| {
            let (entry, key) = match next {
                Next::Own(own) => (own.entry, &own.row_key),
                Next::Stored(stored) => (stored.position.entry(), &stored.row.0.key),
            };
            row_key.extend(key);
            keys::Key::from_slice(entry)
        }))
    }

    fn refresh(&mut self, _: &KeyRange) -> Result<bool> {
        self.catch_up()
    }

    fn read_row(&self, _: &[u8], row: &mut [Value]) -> Result<()> {
        if self.has_two_holders() {
            return Err(overtaken());
        }
        let image = self.cursor.current().and_then(|next| match next {
            Next::Own(own) => Some(own.image),
            Next::Stored(stored) => stored.row.1.image(),
        });
        let Scan { table, columns, .. } = self.source.scan;
        row::read(table, columns, image.ok_or_else(|| internal("a scan has no row"))?, row)
    }

    fn keep(&mut self) {
        self.has_kept = true;
        if let Some(Next::Stored(Placed { row: (address, found), .. })) = self.cursor.current() {
            self.source.transaction.note_locked(address.clone(), found);
            if !self.source.scan.is_primary() {
                self.met.insert(address.key.clone(), true);
            }
        }
    }

    fn advance(&mut self) -> Result<()> {
        if let Some(Next::Own(own)) = self.cursor.current() {
            self.passed = self.source.direction.past(own.entry);
        }
        if let Some(left) = self.cursor.advance()? {
            self.leave(left);
        }
        self.find_next()
    }
}
