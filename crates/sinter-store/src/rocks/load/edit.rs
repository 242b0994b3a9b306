//! What the new rows that share a key make of the stored row that has it.

use rocksdb::DBRawIterator;
use sinter_catalog::IndexId;
use sinter_types::errors::unsupported;
use sinter_types::{Error, Result, Row};

use super::Job;
use crate::format::entry::{Entries, EntryReader};
use crate::format::log::LoggedRow;
use crate::format::{retained, row, varint};
use crate::rocks::cursor::dangling_entry;
use crate::rocks::view::View;
use crate::{KeyRange, Loaded, Update, errors, naming};

/// To step over so many keys costs about as much as a seek.
const STEPS_BEFORE_SEEK: usize = 8;

/// A row as it waits in a run.
#[derive(Clone, Copy)]
pub struct NewRow<'a> {
    pub origin: u64,
    note: &'a [u8],
    image: &'a [u8],
    record: &'a [u8],
}

impl<'a> NewRow<'a> {
    /// The image follows.
    pub fn write_start(origin: u64, note: &[u8], out: &mut Vec<u8>) {
        varint::write(origin, out);
        varint::write_bytes(note, out);
    }

    pub fn read(record: &'a [u8]) -> Result<Self> {
        let mut image = record;
        let (origin, note) = (varint::read(&mut image)?, varint::read_bytes(&mut image)?);
        Ok(Self { origin, note, image, record })
    }

    /// The rows of an [`Edit::sources`].
    pub fn read_all(mut sources: &'a [u8]) -> Result<Vec<Self>> {
        let next = || (!sources.is_empty()).then(|| Self::read(varint::read_bytes(&mut sources)?));
        std::iter::from_fn(next).collect()
    }
}

/// An empty image stands for no row.
#[derive(Default)]
pub struct Edit {
    pub key: Vec<u8>,
    pub old: Vec<u8>,
    pub new: Vec<u8>,
    /// Of the last row that has changed it.
    pub origin: u64,
    /// In a load that updates: the rows that went into it, from which it can be made again.
    pub sources: Vec<u8>,
}

impl Edit {
    /// `stored` is the value that the view has for the key.
    pub(super) fn begin(
        &mut self,
        job: &Job,
        view: &View,
        key: &[u8],
        stored: Option<&[u8]>,
    ) -> Result<()> {
        key.clone_into(&mut self.key);
        self.new.clear();
        self.sources.clear();
        match stored {
            Some(value) if job.plan.key != job.table().primary_key().id => {
                let mut row_key = Vec::new();
                EntryReader::new(job.table(), job.key()?).write_row_key(
                    key,
                    value,
                    &mut row_key,
                )?;
                let image = view.get(&job.store.db, &row_key)?.ok_or_else(dangling_entry)?;
                (*image).clone_into(&mut self.old);
            }
            image => image.unwrap_or_default().clone_into(&mut self.old),
        }
        Ok(())
    }

    pub(super) fn add(
        &mut self,
        job: &Job,
        row: NewRow<'_>,
        update: Option<&Update<'_>>,
        loaded: &mut Loaded,
    ) -> Result<()> {
        let (table, present) =
            (job.table(), if self.new.is_empty() { &self.old } else { &self.new });
        if present.is_empty() {
            self.origin = row.origin;
            row.image.clone_into(&mut self.new);
        } else if let Some(update) = update {
            let old = row::read_whole(table, present)?;
            match update(&old, row.note)?.and_then(|new| self.keeping_key(job, new)) {
                Ok(new) if new == old => {}
                Ok(new) => {
                    let mut image = Vec::with_capacity(present.len());
                    row::write(table, &new, &mut image);
                    retained::write_updated(table, present, (&old, &new), &mut image)?;
                    (self.origin, self.new) = (row.origin, image);
                }
                Err(refusal) => {
                    loaded.refusals.push((row.origin, refusal));
                    return Ok(());
                }
            }
        } else {
            return job.leave_out(row, job.plan.key, loaded);
        }
        if update.is_some() {
            varint::write_bytes(row.record, &mut self.sources);
        }
        Ok(())
    }

    /// `None` if it leaves the table as it is.
    pub(super) fn change(&self, job: &Job) -> Option<LoggedRow<'_>> {
        let old = Some(&self.old[..]).filter(|image| !image.is_empty());
        let new = Some(&self.new[..]).filter(|image| !image.is_empty() && old != Some(image));
        new.map(|_| LoggedRow { table: job.id.table, old, new })
    }

    /// A generated part of the key may follow from columns that the new row lacks.
    fn keeping_key(&self, job: &Job, row: Row) -> Result<Row> {
        match Entries::default().set(job.table(), job.key()?, &row)? {
            [entry] if entry.key() == self.key => Ok(row),
            _ => Err(unsupported("a load that changes the key by which it finds a row")),
        }
    }
}

impl Job<'_> {
    /// Skips or refuses a row whose key in the index is taken.
    pub fn leave_out(&self, row: NewRow<'_>, index: IndexId, loaded: &mut Loaded) -> Result<()> {
        if !self.plan.skipping_keys.contains(&index) {
            loaded.refusals.push((row.origin, self.duplicate(index, row.image)?));
        }
        Ok(())
    }

    pub fn duplicate(&self, index: IndexId, image: &[u8]) -> Result<Error> {
        let index = self.table().index(index).ok_or_else(errors::definition_changed)?;
        Ok(naming::duplicate(self.table(), index, &row::read_whole(self.table(), image)?))
    }
}

impl Loaded {
    pub(super) fn count_of(&mut self, is_update: bool) -> &mut u64 {
        if is_update { &mut self.updated } else { &mut self.inserted }
    }
}

/// Looks ascending keys up in one index. Those that fall into a gap cost no read.
pub struct Occupants<'a>(DBRawIterator<'a>);

impl<'a> Occupants<'a> {
    pub fn new(view: &'a View, index: IndexId) -> Self {
        Self(view.sweeper(&KeyRange::whole(index)))
    }

    pub fn of(&mut self, key: &[u8]) -> Result<Option<&[u8]>> {
        let mut steps = 0;
        while self.0.key().is_some_and(|stored| stored < key) {
            steps += 1;
            if steps < STEPS_BEFORE_SEEK { self.0.next() } else { self.0.seek(key) }
        }
        if steps > 0 {
            self.0.status().map_err(errors::storage)?;
        }
        Ok(self.0.item().filter(|(stored, _)| *stored == key).map(|(_, value)| value))
    }

    /// Fails if a read did, which would have passed for the end of the index.
    pub fn finish(self) -> Result<()> {
        self.0.status().map_err(errors::storage)
    }
}
