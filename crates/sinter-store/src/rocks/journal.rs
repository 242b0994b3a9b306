//! A small file that makes commits durable sooner than RocksDB's write-ahead log does.
//!
//! To sync a file that grows is to write its metadata too, which takes more than twice as long as to
//! sync blocks that were there before. RocksDB can reuse its logs, but then cannot tell damage from
//! their end. So a batch of commits is synced here, and goes to RocksDB without a sync.
//!
//! 1. Every batch that RocksDB has not synced is here. A batch that finds no room is synced by
//!    RocksDB, which covers all before it, and the journal then starts over.
//! 2. So is a batch that follows any other write. What a crash leaves is thus a prefix of all writes.
//! 3. A start writes again the batches that follow RocksDB's last change record.
//!
//! An entry starts at a block, so that a torn write cannot harm the one before. It has a checksum, the
//! file's secret, the number of the batch's first change record, a length and the batch. The secret
//! keeps the bytes of a row from passing for an entry. The first block has an empty entry that gives it.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;

use rocksdb::{DB, WriteBatch};
use sinter_types::Result;

use super::change_log;
use super::instance::{self, Durability};
use crate::errors;

const BLOCK_BYTES: usize = 4 << 10;
/// RocksDB syncs about as much at a time, while commits wait.
const FILE_BYTES: usize = 1 << 20;
const CHECKSUM_BYTES: usize = size_of::<u32>();
const HEADER_BYTES: usize = CHECKSUM_BYTES + 3 * size_of::<u64>();

pub struct Journal {
    file: File,
    secret: u64,
    /// `None` until RocksDB has synced a batch, and after a failure.
    end: Option<End>,
    buffer: Vec<u8>,
}

#[derive(Clone, Copy)]
struct End {
    offset: usize,
    /// What RocksDB's sequence number is, unless something else has been written since.
    sequence: u64,
}

struct Entry<'a> {
    secret: u64,
    number: u64,
    batch: &'a [u8],
}

impl Journal {
    /// Does nothing if there is one.
    pub fn create(path: &Path, scratch: &Path) -> io::Result<()> {
        if path.try_exists()? {
            return Ok(());
        }
        let mut bytes = Vec::new();
        Entry { secret: rand::random(), number: 0, batch: &[] }.write(&mut bytes);
        bytes.resize(FILE_BYTES, 0);
        let mut file = tempfile::NamedTempFile::new_in(scratch)?;
        // One large write would get large pages, and each later sync would go through a whole one.
        bytes.chunks(BLOCK_BYTES).try_for_each(|block| file.write_all(block))?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        File::open(path.with_file_name("."))?.sync_all()
    }

    /// Gives `db` the commits that a power cut has taken from it.
    pub fn recover(path: &Path, db: &DB) -> Result<Self> {
        let damaged = || errors::damaged("journal of commits");
        let file = File::options().write(true).open(path).map_err(errors::storage)?;
        let bytes = fs::read(path).map_err(errors::storage)?;
        let secret = Entry::read(&bytes).ok_or_else(damaged)?.secret;
        let starts = (0..bytes.len()).step_by(BLOCK_BYTES);
        let entries = starts.filter_map(|start| Entry::read(&bytes[start..]));
        let batches: BTreeMap<_, _> =
            entries.filter(|it| it.secret == secret).map(|it| (it.number, it.batch)).collect();
        for (&number, batch) in batches.range(change_log::last_number(db)? + 1..) {
            if number != change_log::last_number(db)? + 1 {
                return Err(damaged());
            }
            instance::write(db, WriteBatch::from_data(batch), Durability::WithNextSync)?;
        }
        Ok(Self { file, secret, end: None, buffer: Vec::new() })
    }

    /// Writes a batch to `db`, durably. `number` is that of its first change record.
    pub fn commit(&mut self, db: &DB, number: u64, batch: WriteBatch) -> Result<()> {
        let (before, bytes) = (db.latest_sequence_number(), HEADER_BYTES + batch.size_in_bytes());
        let sequence = before + batch.len() as u64;
        let end = self.end.take();
        let room = end.filter(|end| end.sequence == before && end.offset + bytes <= FILE_BYTES);
        let written =
            room.map(|end| end.offset).filter(|&it| self.write(it, number, &batch).is_ok());
        let (durability, offset) = match written.filter(|_| self.file.sync_data().is_ok()) {
            Some(start) => (Durability::WithNextSync, start + bytes.next_multiple_of(BLOCK_BYTES)),
            None => (Durability::Synced, BLOCK_BYTES),
        };
        if let Err(error) = instance::write(db, batch, durability) {
            return Err(match written.map(|start| self.erase(start)) {
                Some(Err(_)) => errors::outcome_unknown(error.message()),
                _ => error,
            });
        }
        self.end = Some(End { offset, sequence });
        Ok(())
    }

    /// Fills its last block, which the system then need not read first.
    fn write(&mut self, offset: usize, number: u64, batch: &WriteBatch) -> io::Result<()> {
        Entry { secret: self.secret, number, batch: batch.data() }.write(&mut self.buffer);
        self.buffer.resize(self.buffer.len().next_multiple_of(BLOCK_BYTES), 0);
        self.file.write_all_at(&self.buffer, offset as u64)
    }

    fn erase(&self, offset: usize) -> io::Result<()> {
        self.file.write_all_at(&[0; HEADER_BYTES], offset as u64)?;
        self.file.sync_data()
    }
}

impl<'a> Entry<'a> {
    /// Replaces what `out` holds.
    fn write(&self, out: &mut Vec<u8>) {
        out.clear();
        out.resize(CHECKSUM_BYTES, 0);
        out.extend(
            [self.secret, self.number, self.batch.len() as u64].map(u64::to_le_bytes).concat(),
        );
        out.extend_from_slice(self.batch);
        let (checksum, checked) = out.split_at_mut(CHECKSUM_BYTES);
        checksum.copy_from_slice(&crc32fast::hash(checked).to_le_bytes());
    }

    fn read(bytes: &'a [u8]) -> Option<Self> {
        let (checksum, checked) = bytes.split_first_chunk()?;
        let (&[secret, number, length], _) = checked.as_chunks().0.split_first_chunk()?;
        let [secret, number, length] = [secret, number, length].map(u64::from_le_bytes);
        let batch = bytes.get(HEADER_BYTES..)?.get(..length.try_into().ok()?)?;
        let checked = &bytes[CHECKSUM_BYTES..HEADER_BYTES + batch.len()];
        (crc32fast::hash(checked).to_le_bytes() == *checksum).then_some(Self {
            secret,
            number,
            batch,
        })
    }
}
