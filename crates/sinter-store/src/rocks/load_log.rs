//! The change records of loads.
//!
//! They lie beside the rows, so that one ingest takes both. Their numbers are not known until then.
//! So each *chunk* of row changes goes by its place in the load, and a [`LoggedLoad`], which is
//! ingested with them, gives the chunks their numbers.
//!
//! A change that has to be withdrawn after its chunk was written is listed beside the chunk.

use rocksdb::{DB, PrefixRange, ReadOptions, WriteBatch};
use serde::{Deserialize, Serialize};
use sinter_catalog::TableId;
use sinter_types::Result;

use super::files::{FileWriter, Files};
use super::instance::{self, Durability};
use super::metadata::{self, CHUNK, LOAD};
use crate::errors;
use crate::format::log::{self, LoggedRow};
use crate::format::{json, keys, varint};

/// Followers get each as one transaction.
const CHUNK_BYTES: usize = 512 << 10;

/// The loads of a table take turns, and each moves the log on.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct LoadId {
    pub table: TableId,
    pub began_at: u64,
}

#[derive(Serialize, Deserialize)]
pub struct LoggedLoad {
    pub id: LoadId,
    /// The number of its first record.
    pub first: u64,
    pub time_microseconds: u64,
    pub schema_version: u64,
    /// How many chunks each stretch has.
    pub stretches: Vec<u32>,
}

/// Where a row change is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub stretch: u32,
    pub chunk: u32,
    pub change: u32,
}

impl LoadId {
    fn prefix(self) -> Vec<u8> {
        [CHUNK, &self.table.0.to_be_bytes(), &self.began_at.to_be_bytes()].concat()
    }

    fn chunk_key(self, stretch: u32, chunk: u32) -> Vec<u8> {
        [&self.prefix()[..], &stretch.to_be_bytes(), &chunk.to_be_bytes()].concat()
    }

    /// Writes the lists of `withdrawn`, which is in order.
    pub fn write_withdrawals(self, withdrawn: &[Place], files: &mut FileWriter) -> Result<()> {
        for places in withdrawn.chunk_by(|a, b| (a.stretch, a.chunk) == (b.stretch, b.chunk)) {
            let (Place { stretch, chunk, .. }, mut list) = (places[0], Vec::new());
            places.iter().for_each(|place| varint::write(place.change.into(), &mut list));
            files.set(&keys::successor(&self.chunk_key(stretch, chunk)), Some(&list))?;
        }
        Ok(())
    }
}

impl LoggedLoad {
    /// The last one whose first record is not after this one.
    pub fn latest_from(db: &DB, number: u64) -> Result<Option<Self>> {
        let mut options = ReadOptions::default();
        options.set_iterate_range(PrefixRange(LOAD));
        let mut loads = db.raw_iterator_opt(options);
        loads.seek_for_prev(key(number));
        loads.status().map_err(errors::storage)?;
        loads.value().map(|value| json::read("load", value)).transpose()
    }

    pub fn last(&self) -> u64 {
        self.first + self.stretches.iter().copied().map(u64::from).sum::<u64>() - 1
    }

    pub fn write(&self, files: &mut FileWriter) -> Result<()> {
        files.set(&key(self.first), Some(&metadata::to_json(self)?))
    }

    pub fn read_record(&self, db: &DB, number: u64, record: &mut Vec<u8>) -> Result<()> {
        let stretches = (0..).zip(&self.stretches);
        let mut chunks =
            stretches.flat_map(|(it, &count)| (0..count).map(move |chunk| (it, chunk)));
        let found = chunks.nth((number - self.first) as usize);
        let (stretch, chunk) = found.ok_or_else(errors::log_trimmed)?;
        let (key, mut options) = (self.id.chunk_key(stretch, chunk), ReadOptions::default());
        options.fill_cache(false);
        let get = |key: &[u8]| db.get_pinned_opt(key, &options).map_err(errors::storage);
        // In this order, a trim in between cannot pass for an empty list.
        let list = get(&keys::successor(&key))?;
        let chunk = get(&key)?.ok_or_else(errors::log_trimmed)?;
        log::write_header(log::ROWS, self.time_microseconds, self.schema_version, record);
        let (mut list, mut rest, mut next) = (list.as_deref().unwrap_or_default(), &*chunk, 0);
        while !list.is_empty() {
            let withdrawn = varint::read(&mut list)?;
            for _ in next..withdrawn {
                LoggedRow::read(&mut rest)?.write(record);
            }
            LoggedRow::read(&mut rest)?;
            next = withdrawn + 1;
        }
        record.extend_from_slice(rest);
        Ok(())
    }
}

/// Deletes the loads whose records are all before this one.
pub fn delete_before(db: &DB, number: u64) -> Result<()> {
    let loads = metadata::load(db, LOAD, |_, value| json::read::<LoggedLoad>("load", value))?;
    for load in loads.iter().take_while(|load| load.last() < number) {
        let (start, mut batch) = (load.id.prefix(), WriteBatch::new());
        let end = keys::past_prefix(&start).to_vec();
        batch.delete(key(load.first));
        batch.delete_range(&start, &end);
        instance::write(db, batch, Durability::Synced)?;
        db.delete_file_in_range(&start, &end).map_err(errors::storage)?;
    }
    Ok(())
}

fn key(first: u64) -> Vec<u8> {
    [LOAD, &first.to_be_bytes()].concat()
}

/// Writes the chunks of one stretch.
pub struct ChunkWriter<'a> {
    id: LoadId,
    files: FileWriter<'a>,
    next: Place,
    chunk: Vec<u8>,
}

impl<'a> ChunkWriter<'a> {
    pub fn new(id: LoadId, stretch: u32, files: FileWriter<'a>) -> Self {
        Self { id, files, next: Place { stretch, chunk: 0, change: 0 }, chunk: Vec::new() }
    }

    pub fn add(&mut self, change: LoggedRow<'_>) -> Result<Place> {
        let place = self.next;
        self.next.change += 1;
        change.write(&mut self.chunk);
        if self.chunk.len() >= CHUNK_BYTES {
            self.end_chunk()?;
        }
        Ok(place)
    }

    /// Also returns how many chunks there are.
    pub fn finish(mut self) -> Result<(Files, u32)> {
        if !self.chunk.is_empty() {
            self.end_chunk()?;
        }
        Ok((self.files.finish()?, self.next.chunk))
    }

    fn end_chunk(&mut self) -> Result<()> {
        let Place { stretch, chunk, .. } = self.next;
        self.files.set(&self.id.chunk_key(stretch, chunk), Some(&self.chunk))?;
        self.chunk.clear();
        self.next = Place { stretch, chunk: chunk + 1, change: 0 };
        Ok(())
    }
}
