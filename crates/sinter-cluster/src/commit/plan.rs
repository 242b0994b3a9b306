//! From a transaction's rows to the cells and hints of one attempt.
//!
//! Hints follow from the difference between a row's stored image and its last new one. If that
//! changes any of the row's entries in an index, the attempt writes all its hints there anew.

use std::collections::{BTreeMap, BTreeSet};

use sinter_catalog::{Index, IndexId, IndexState, Table};
use sinter_store::KeyRange;
use sinter_store::format::entry::{Entry, EntryChanges};
use sinter_types::errors::internal;
use sinter_types::{Error, Result};

use super::copies::Copies;
use super::net_change::{NetChange, duplicate, net_changes};
use super::passing::{self, PassingKey};
use super::rules::{self, Rules};
use super::{copies, late_searches, locked_rows};
use crate::backend::{Address, Key};
use crate::format::{AttemptId, RowVersion, keys};
use crate::survey::Search;
use crate::transaction::Known;
use crate::{ClusterTransaction, Layout, Placement};

pub struct Plan<'a> {
    pub attempt: AttemptId,
    pub rows: Vec<RowWrite<'a>>,
    pub hints: Vec<HintWrite<'a>>,
    /// The hints that the rows give up.
    pub obsolete: BTreeSet<Address>,
    /// For children under foreign keys that the statements did not know.
    pub late_searches: Vec<Search<'a>>,
    unique_keys: BTreeSet<Key>,
    layout: Layout,
}

pub struct RowWrite<'a> {
    pub address: Address,
    /// `None` if the row is only locked.
    pub next: Option<NextVersion<'a>>,
    /// A copy follows its row, whatever its own version is.
    pub is_copy: bool,
}

pub struct NextVersion<'a> {
    writers: Vec<(IndexId, AttemptId)>,
    pub image: Option<&'a [u8]>,
}

pub struct HintWrite<'a> {
    pub address: Address,
    pub unique: Option<UniqueKey<'a>>,
}

pub struct UniqueKey<'a> {
    pub table: &'a Table,
    pub index: &'a Index,
    /// All hints with the same values.
    pub range: KeyRange,
    /// The statement has looked for duplicates in a finished index.
    pub is_ready: bool,
    image: &'a [u8],
}

impl<'a> Plan<'a> {
    /// Adds to `known` what it reads of copies.
    pub fn new(
        transaction: &'a ClusterTransaction<'_>,
        rules: &'a Rules,
        known: &mut BTreeMap<Address, Known>,
    ) -> Result<Self> {
        let (node, link) = (transaction.node, &transaction.node.link);
        let of_table = |table| net_changes(transaction, table);
        let changes = rules.tables.iter().map(|it| of_table(it)).collect::<Result<Vec<_>>>()?;
        let first = changes.iter().flatten().next().ok_or_else(|| internal("nothing to commit"))?;
        let attempt =
            AttemptId { begun: link.tick(), node: node.id(), home: first.address.partition };
        let (rows, hints, obsolete, late_searches, unique_keys) = Default::default();
        let layout = link.layout;
        let mut plan = Self { attempt, rows, hints, obsolete, late_searches, unique_keys, layout };
        for (table, changes) in rules.tables.iter().zip(changes) {
            let late = late_searches::of(transaction, &rules.catalog, table, &changes, known)?;
            plan.late_searches.extend(late);
            let target = rules::target_of(table);
            let copies = target.map(|target| copies::of(link, table, target, &changes, known));
            passing::require_replayable(&transaction.writes, table)?;
            let passing = passing::keys_of(&transaction.writes, table, &changes, known)?;
            plan.add_rows(table, changes, known, false)?;
            passing.into_iter().try_for_each(|key| plan.add_passing(table, key))?;
            if let Some((target, copies)) = target.zip(copies) {
                let Copies { changes, in_the_way } = copies?;
                plan.add_rows(target, changes, known, true)?;
                let lock = |address| RowWrite { address, next: None, is_copy: true };
                plan.rows.extend(in_the_way.into_iter().map(lock));
            }
        }
        plan.add_locks(locked_rows(known, &rules.catalog).map(|(address, _)| address));
        Ok(plan)
    }

    /// The row keys and unique keys that a lookup may find changed once the attempt is decided.
    pub fn written_keys(&self) -> impl Iterator<Item = &[u8]> {
        let rows = self.rows.iter().filter(|row| row.next.is_some()).map(|row| &row.address.key);
        rows.chain(&self.unique_keys).map(Vec::as_slice)
    }

    /// Whether it was checked against a unique key that is being built. A job fences such attempts
    /// off before it verifies the key, because their checks may be older than its hints.
    pub fn has_unfinished_keys(&self) -> bool {
        self.rows.iter().any(|row| row.is_copy)
            || self.hints.iter().filter_map(|hint| hint.unique.as_ref()).any(|key| !key.is_ready)
    }

    fn add_rows(
        &mut self,
        table: &'a Table,
        changes: Vec<NetChange<'a>>,
        known: &BTreeMap<Address, Known>,
        is_copy: bool,
    ) -> Result<()> {
        let mut entries = EntryChanges::new(table, table.ordinary_indexes());
        for NetChange { address, new } in changes {
            let found = &Known::of(known, &address)?.found;
            // A copy that the job has yet to make needs a tombstone, to keep it from being made.
            if found.image().is_none() && new.is_none() && !is_copy {
                self.rows.push(RowWrite { address, next: None, is_copy });
                continue;
            }
            let mut writers = Vec::new();
            if table.secondary_indexes().next().is_some() {
                entries.load(found.image(), new)?;
            }
            for index in table.secondary_indexes() {
                let stored = found.visible.as_ref().filter(|it| it.image.is_some());
                let earlier = stored.map(|version| version.writer(index.id));
                let writer = self.add_hints(index, &mut entries, earlier, new, is_copy)?;
                let is_remembered = new.is_some() && writer != AttemptId::BACKFILL;
                writers.extend(is_remembered.then_some((index.id, writer)));
            }
            let next = Some(NextVersion { writers, image: new });
            self.rows.push(RowWrite { address, next, is_copy });
        }
        Ok(())
    }

    /// Returns the writer of the hints that the row will have. `earlier` is that of those it has.
    fn add_hints(
        &mut self,
        index: &'a Index,
        entries: &mut EntryChanges<'a>,
        earlier: Option<AttemptId>,
        new: Option<&'a [u8]>,
        is_copy: bool,
    ) -> Result<AttemptId> {
        if let Some(earlier) = earlier.filter(|_| !entries.affects(index)) {
            return Ok(earlier);
        }
        let table = entries.table;
        let placement = Placement::of(table, index, self.layout);
        let hint = |entry: &Entry, writer| placement.address(keys::hint_key(entry.parts(), writer));
        let (removed, added) = entries.entries(index)?;
        if let Some(earlier) = earlier {
            if removed.iter().map(Entry::parts).eq(added.iter().map(Entry::parts)) {
                return Ok(earlier);
            }
            for entry in removed {
                self.obsolete.insert(hint(entry, earlier)?);
            }
        }
        let is_ready = index.state == IndexState::Ready && !is_copy;
        for entry in added {
            let unique = new.filter(|_| entry.is_unique()).map(|image| UniqueKey {
                table,
                index,
                range: KeyRange::point(entry.key()),
                is_ready,
                image,
            });
            if let Some(unique) = &unique
                && !self.unique_keys.insert(entry.key().to_vec())
            {
                return Err(unique.duplicate());
            }
            self.hints.push(HintWrite { address: hint(entry, self.attempt)?, unique });
        }
        Ok(self.attempt)
    }

    /// Its hint keeps rivals off until the attempt is decided, and is stale from then on.
    fn add_passing(&mut self, table: &'a Table, passing: PassingKey<'a>) -> Result<()> {
        let PassingKey { index, key, parts, image } = passing;
        let range = KeyRange::point(&key);
        if self.unique_keys.insert(key) {
            let hint = keys::hint_key(&parts, self.attempt);
            let address = Placement::of(table, index, self.layout).address(hint)?;
            self.obsolete.insert(address.clone());
            let unique = Some(UniqueKey { table, index, range, is_ready: true, image });
            self.hints.push(HintWrite { address, unique });
        }
        Ok(())
    }

    fn add_locks<'k>(&mut self, locked: impl Iterator<Item = &'k Address>) {
        let written: BTreeSet<_> = self.rows.iter().map(|row| &row.address).collect();
        let lock =
            |address: &Address| RowWrite { address: address.clone(), next: None, is_copy: false };
        let locks: Vec<_> = locked.filter(|address| !written.contains(address)).map(lock).collect();
        self.rows.extend(locks);
    }
}

impl NextVersion<'_> {
    pub fn undecided(&self) -> RowVersion {
        let (writers, image) = (self.writers.clone(), self.image.map(<[u8]>::to_vec));
        RowVersion { committed: RowVersion::UNDECIDED, writers, image }
    }
}

impl UniqueKey<'_> {
    pub fn duplicate(&self) -> Error {
        duplicate(self.table, self.index, self.image)
    }
}
