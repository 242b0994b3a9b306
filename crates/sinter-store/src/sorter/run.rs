//! Sorted records that wait to be merged, in memory or in a file.
//!
//! In a file, a record is two lengths, the key and the value.
//!
//! A large file is kept out of the system's cache. It would displace the store's files there, and
//! be written back in bursts that commits must wait for.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::num::NonZero;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::Arc;

use rustix::fs::{Advice, fadvise};
use sinter_types::Result;

use super::Pause;
use super::buffer::Buffer;
use crate::errors;

const WRITE_BYTES: usize = 256 << 10;
/// So much of a file may stay in the system's cache.
const CACHED_BYTES: u64 = 16 << 20;
const MARKS_PER_RUN: usize = 32;
const MIN_RECORDS_BETWEEN_MARKS: usize = 256;
const LENGTHS_BYTES: usize = 2 * size_of::<u32>();

pub struct Run {
    medium: Medium,
    /// Places in a buffer, or offsets in a file.
    span: Range<u64>,
    /// Evenly spaced keys with their positions, at which reading can begin.
    marks: Vec<(Vec<u8>, u64)>,
}

enum Medium {
    Memory(Arc<Buffer>),
    File(Arc<File>),
}

impl Run {
    /// The buffer is sorted.
    pub fn in_memory(buffer: Buffer) -> Self {
        let marks = (0..buffer.len()).step_by(records_between_marks(&buffer)).skip(1);
        let marks = marks.filter_map(|at| Some((buffer.record(at)?.0.to_vec(), at as u64)));
        let (marks, span) = (marks.collect(), 0..buffer.len() as u64);
        Self { medium: Medium::Memory(Arc::new(buffer)), span, marks }
    }

    pub fn new_file(directory: &Path) -> io::Result<Arc<File>> {
        let file = tempfile::tempfile_in(directory)?;
        // Reading ahead in each of many runs would fill the cache after all.
        fadvise(&file, 0, None, Advice::Random)?;
        Ok(Arc::new(file))
    }

    /// Writes a sorted buffer to the end of the file.
    pub fn spill(buffer: &Buffer, file: &Arc<File>, pause: Pause) -> Result<Self> {
        let mut out = BufWriter::with_capacity(WRITE_BYTES, &**file);
        let start = out.stream_position().map_err(errors::storage)?;
        let (mut end, mut marks, step) = (start, Vec::new(), records_between_marks(buffer));
        for first in (0..buffer.len()).step_by(step) {
            if first > 0 {
                marks.extend(buffer.record(first).map(|(key, _)| (key.to_vec(), end)));
            }
            for (key, value) in (first..first + step).map_while(|place| buffer.record(place)) {
                end += write_record(key, value, &mut out).map_err(errors::storage)?;
            }
            pause.map_or(Ok(()), |rest| rest())?;
        }
        // With the run before, which could not be dropped until it was written.
        let written = start.saturating_sub(2 * (end - start))..end;
        out.flush().and_then(|()| evict(file, written)).map_err(errors::storage)?;
        Ok(Self { medium: Medium::File(Arc::clone(file)), span: start..end, marks })
    }

    pub fn is_spilled(&self) -> bool {
        matches!(self.medium, Medium::File(_))
    }

    pub fn marked_keys(&self) -> impl Iterator<Item = &[u8]> {
        self.marks.iter().map(|(key, _)| key.as_slice())
    }

    /// Begins shortly before the first record whose key is `key` or more.
    pub fn reader_before(&self, key: &[u8], read_bytes: usize) -> RunReader {
        let earlier = &self.marks[..self.marks.partition_point(|(it, _)| it.as_slice() < key)];
        let unread = earlier.last().map_or(self.span.start, |&(_, at)| at)..self.span.end;
        match &self.medium {
            Medium::Memory(buffer) => RunReader::Memory(Arc::clone(buffer), unread.start as usize),
            Medium::File(file) => {
                let section = Section { file: Arc::clone(file), start: unread.start, unread };
                RunReader::File(BufReader::with_capacity(read_bytes, section))
            }
        }
    }
}

/// Returns its length.
fn write_record(key: &[u8], value: &[u8], out: &mut impl Write) -> io::Result<u64> {
    out.write_all(&(key.len() as u32).to_le_bytes())?;
    out.write_all(&(value.len() as u32).to_le_bytes())?;
    out.write_all(key)?;
    out.write_all(value)?;
    Ok((LENGTHS_BYTES + key.len() + value.len()) as u64)
}

fn records_between_marks(buffer: &Buffer) -> usize {
    (buffer.len() / MARKS_PER_RUN).max(MIN_RECORDS_BETWEEN_MARKS)
}

pub enum RunReader {
    /// With the place of the next record.
    Memory(Arc<Buffer>, usize),
    File(BufReader<Section>),
}

impl RunReader {
    /// False at the end of the run.
    pub fn read(&mut self, key: &mut Vec<u8>, value: &mut Vec<u8>) -> io::Result<bool> {
        match self {
            Self::Memory(buffer, next) => {
                let Some(record) = buffer.record(*next) else { return Ok(false) };
                record.0.clone_into(key);
                record.1.clone_into(value);
                *next += 1;
            }
            Self::File(reader) => {
                if reader.buffer().is_empty() && reader.get_ref().unread.is_empty() {
                    return Ok(false);
                }
                for field in [&mut *key, &mut *value] {
                    let mut length = [0; size_of::<u32>()];
                    reader.read_exact(&mut length)?;
                    field.resize(u32::from_le_bytes(length) as usize, 0);
                }
                reader.read_exact(key)?;
                reader.read_exact(value)?;
            }
        }
        Ok(true)
    }
}

/// Reads by offset, so that all runs can share a file descriptor.
pub struct Section {
    file: Arc<File>,
    start: u64,
    unread: Range<u64>,
}

impl Read for Section {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let wanted = (self.unread.end - self.unread.start).min(out.len() as u64) as usize;
        let count = self.file.read_at(&mut out[..wanted], self.unread.start)?;
        self.unread.start += count as u64;
        evict(&self.file, self.start..self.unread.start)?;
        Ok(count)
    }
}

/// Starts to write the pages that are dirty, and drops the others.
fn evict(file: &File, Range { start, end }: Range<u64>) -> io::Result<()> {
    let start = start.max(CACHED_BYTES);
    match NonZero::new(end.saturating_sub(start)) {
        None => Ok(()),
        length => Ok(fadvise(file, start, length, Advice::DontNeed)?),
    }
}
