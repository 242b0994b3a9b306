//! Bringing a staged load up to date with the commits since its view.
//!
//! A commit *contests* an edit if it writes a row that has one of the edit's unique keys. The edit is
//! then withdrawn: each key that it wrote gets back the value that it has in the store. A load that
//! updates makes the edit again, from the row as it now is. Any other has met a duplicate.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use sinter_catalog::{ForeignKey, IndexId};
use sinter_types::{Result, Row, Value};

use super::Job;
use super::edit::{Edit, NewRow};
use super::stage::{Staged, Trace};
use crate::format::entry::{Entries, EntryChanges};
use crate::format::keys::{self, Key};
use crate::format::log::{self, LoggedRow};
use crate::format::{row, varint};
use crate::rocks::load_log::{ChunkWriter, Place};
use crate::rocks::view::View;
use crate::rocks::{change_log, mutations};
use crate::{Interval, KeyRange, Update, errors};

pub struct Amendments<'a> {
    job: &'a Job<'a>,
    staged: &'a mut Staged,
    update: Option<&'a Update<'a>>,
    /// The commits up to here are taken in.
    position: u64,
    withdrawn: Vec<Place>,
    /// The keys that withdrawn edits wrote, with their values in the store.
    restored: BTreeMap<Key, Option<Vec<u8>>>,
    /// What has the place of each withdrawn edit, and the keys that this writes.
    edits: BTreeMap<Key, (Edit, Vec<Key>)>,
    /// Those keys, each with its value and the key of its edit.
    written: BTreeMap<Key, (Option<Vec<u8>>, Key)>,
}

/// What a stretch of the log means for the load.
#[derive(Default)]
struct News<'a> {
    /// By the key of each contested edit, an index in which it met a row, and that row's image.
    contested: BTreeMap<Key, (IndexId, Vec<u8>)>,
    /// The restored keys to read again.
    stale: BTreeSet<Key>,
    /// The values that parents have given up.
    lost_parents: Vec<(&'a ForeignKey, Row)>,
}

impl<'a> Amendments<'a> {
    pub(super) fn new(
        job: &'a Job<'a>,
        staged: &'a mut Staged,
        update: Option<&'a Update<'a>>,
    ) -> Self {
        let has_parents = job.foreign_keys().next().is_some();
        let position = if has_parents { job.id.began_at } else { staged.position };
        let (withdrawn, restored, edits, written) = Default::default();
        Self { job, staged, update, position, withdrawn, restored, edits, written }
    }

    pub fn staged_files(&self) -> usize {
        self.staged.files.iter().map(|files| files.paths.len()).sum()
    }

    /// Returns how many records there were to take in.
    pub fn catch_up(&mut self) -> Result<u64> {
        let view = &*self.job.store.latest();
        let News { contested, mut stale, lost_parents } = self.read_log(view)?;
        // All go first, so that none is in the way of another.
        let withdrawn = contested.into_iter().map(|(key, rival)| {
            self.withdraw(&key, &mut stale).map(|(origin, sources)| (key, rival, origin, sources))
        });
        for (key, (index, image), origin, sources) in withdrawn.collect::<Result<Vec<_>>>()? {
            if self.update.is_some() {
                self.redo(view, key, &sources)?;
            } else if !self.job.plan.skipping_keys.contains(&index) {
                self.staged.loaded.refusals.push((origin, self.job.duplicate(index, &image)?));
            }
        }
        for key in stale {
            let value = view.get(&self.job.store.db, &key)?.map(|value| value.to_vec());
            self.restored.insert(key, value);
        }
        for (key, values) in lost_parents {
            if self.refers_to(key, &values)? {
                self.job.missing_parent(view, key, &values)?.map_or(Ok(()), Err)?;
            }
        }
        Ok(view.position - mem::replace(&mut self.position, view.position))
    }

    /// Adds the files that override the first.
    pub fn finish(&mut self) -> Result<&Staged> {
        if self.edits.is_empty() {
            return Ok(self.staged);
        }
        let (job, mut files) = (self.job, self.job.file_writer(true)?);
        if job.plan.is_logged {
            let stretch = self.staged.chunks.len() as u32;
            let mut chunks = ChunkWriter::new(job.id, stretch, job.file_writer(false)?);
            for change in self.edits.values().filter_map(|(edit, _)| edit.change(job)) {
                chunks.add(change)?;
            }
            let (chunk_files, count) = chunks.finish()?;
            self.staged.files.push(chunk_files);
            self.staged.chunks.push(count);
            self.withdrawn.sort_unstable();
            job.id.write_withdrawals(&self.withdrawn, &mut files)?;
        }
        let written = mem::take(&mut self.written).into_iter();
        self.restored.extend(written.map(|(key, (value, _))| (key, value)));
        self.restored.iter().try_for_each(|(key, value)| files.set(key, value.as_deref()))?;
        self.staged.files.push(files.finish()?);
        Ok(self.staged)
    }

    fn read_log(&self, view: &View) -> Result<News<'a>> {
        let (job, mut news) = (self.job, News::default());
        let (db, table) = (&job.store.db, job.id.table);
        change_log::read(db, table, self.position, view.position, |number, record| {
            for change in LoggedRow::all(log::rows_body(number, record)?) {
                let change = change?;
                if change.table != table {
                    job.note_lost_parents(view, change, &mut news.lost_parents)?;
                } else if number > self.staged.position {
                    for image in change.old.into_iter().chain(change.new) {
                        self.note_row(image, &mut news)?;
                    }
                }
            }
            Ok(())
        })?;
        Ok(news)
    }

    fn note_row(&self, image: &[u8], news: &mut News) -> Result<()> {
        let (table, mut entries) = (self.job.table(), Entries::default());
        let row = row::read_whole(table, image)?;
        for index in table.ordinary_indexes() {
            for entry in entries.set(table, index, &row)? {
                if self.restored.contains_key(entry.key()) {
                    news.stale.insert(Key::from_slice(entry.key()));
                }
                if entry.is_unique()
                    && let Some(owner) = self.owner(index.id, entry.key())?
                {
                    news.contested.entry(owner).or_insert_with(|| (index.id, image.to_vec()));
                }
            }
        }
        Ok(())
    }

    /// The key of the edit that has a unique key.
    fn owner(&self, index: IndexId, key: &[u8]) -> Result<Option<Key>> {
        let is_plans_key = index == self.job.plan.key;
        if let Some((edit, _)) = self.edits.get(key).filter(|_| is_plans_key) {
            return Ok((!edit.sources.is_empty()).then(|| Key::from_slice(key)));
        }
        if let Some((Some(_), owner)) = self.written.get(key) {
            return Ok(Some(owner.clone()));
        }
        let found = self.registered(index, key, &keys::successor(key))?;
        let owner = found.map(|value| Key::from_slice(if is_plans_key { key } else { &value }));
        Ok(owner.filter(|owner| !self.edits.contains_key(owner)))
    }

    fn registered(&self, index: IndexId, start: &[u8], end: &[u8]) -> Result<Option<Vec<u8>>> {
        let registers = self.staged.registers.iter().filter(|(id, _)| *id == index);
        registers.filter_map(|(_, it)| it.first_in(start, end).transpose()).next().transpose()
    }

    /// Returns the edit's origin and sources.
    fn withdraw(&mut self, key: &Key, stale: &mut BTreeSet<Key>) -> Result<(u64, Vec<u8>)> {
        if let Some((edit, keys)) = self.edits.insert(key.clone(), Default::default()) {
            keys.iter().for_each(|key| drop(self.written.remove(key)));
            if let Some(change) = edit.change(self.job) {
                *self.staged.loaded.count_of(change.old.is_some()) -= 1;
            }
            return Ok((edit.origin, edit.sources));
        }
        let record = self.registered(self.job.plan.key, key, &keys::successor(key))?;
        let record = record.ok_or_else(|| errors::damaged("register of a load"))?;
        let Trace { origin, is_update, place, sources, mut keys } = Trace::read(&record)?;
        self.withdrawn.push(place);
        *self.staged.loaded.count_of(is_update) -= 1;
        while !keys.is_empty() {
            stale.insert(Key::from_slice(varint::read_bytes(&mut keys)?));
        }
        Ok((origin, sources.to_vec()))
    }

    fn redo(&mut self, view: &View, key: Key, sources: &[u8]) -> Result<()> {
        let (job, mut edit) = (self.job, Edit::default());
        edit.begin(job, view, &key, view.get(&job.store.db, &key)?.as_deref())?;
        for row in NewRow::read_all(sources)? {
            edit.add(job, row, self.update, &mut self.staged.loaded)?;
        }
        let mut writes = Vec::new();
        if let Some(change) = edit.change(job) {
            let changes = &mut EntryChanges::new(job.table(), job.table().ordinary_indexes());
            let mut refusal =
                job.first_missing_parent(view, &row::read_whole(job.table(), &edit.new)?)?;
            mutations::for_each_of_row(changes, change, |index, it, is_claim| {
                if is_claim
                    && (view.get(&job.store.db, it.key)?.is_some()
                        || self.owner(index, it.key)?.is_some())
                {
                    refusal = Some(job.duplicate(index, &edit.new)?);
                }
                writes.push((Key::from_slice(it.key), it.value.map(<[u8]>::to_vec)));
                Ok(())
            })?;
            if let Some(refusal) = refusal {
                let rows = NewRow::read_all(&edit.sources)?.into_iter();
                self.staged.loaded.refusals.extend(rows.map(|row| (row.origin, refusal.clone())));
                return Ok(());
            }
            *self.staged.loaded.count_of(change.old.is_some()) += 1;
        }
        self.edits.insert(key.clone(), (edit, writes.iter().map(|it| it.0.clone()).collect()));
        self.written.extend(writes.into_iter().map(|(own, value)| (own, (value, key.clone()))));
        Ok(())
    }

    /// Whether a row of the load may have these values in the foreign key.
    fn refers_to(&self, key: &ForeignKey, values: &[Value]) -> Result<bool> {
        let (table, mut ranges) = (self.job.table(), Vec::new());
        let index =
            table.index_starting_with(&key.columns).ok_or_else(errors::definition_changed)?;
        KeyRange::select(table, index, values, &Interval::All, &mut ranges);
        for KeyRange { start, end, .. } in ranges.into_iter().filter(|range| !range.is_empty()) {
            if self.registered(index.id, &start, &end)?.is_some()
                || self.written.range(start..end).any(|(_, (value, _))| value.is_some())
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
