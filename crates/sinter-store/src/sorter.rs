//! A stable sort of byte strings, in bounded memory.
//!
//! Records gather in one buffer. When that outgrows the budget it is sorted and appended, as a run,
//! to an anonymous file. The runs are merged as they are read back.

mod buffer;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sinter_types::Result;

pub(crate) use self::buffer::{Buffer, Stretch};
use crate::errors;

const MIN_READ_BYTES: usize = 1 << 10;
const MAX_READ_BYTES: usize = 256 << 10;
const WRITE_BYTES: usize = 64 << 10;

/// Sorts (key, value) records by key. Those with equal keys keep their order.
pub struct Sorter {
    directory: PathBuf,
    memory_bytes: usize,
    buffer: Buffer,
    spill: Option<Spill>,
}

impl Sorter {
    /// Touches `directory` only if the records outgrow `memory_bytes`.
    pub fn new(directory: &Path, memory_bytes: usize) -> Self {
        Self { directory: directory.into(), memory_bytes, buffer: Buffer::default(), spill: None }
    }

    pub fn push(&mut self, key: &[u8], value: &[u8]) -> Result<()> {
        self.buffer.push(key, value).map_err(errors::storage)?;
        if self.buffer.memory_bytes() > self.memory_bytes {
            self.spill_buffer().map_err(errors::storage)?;
        }
        Ok(())
    }

    pub fn has_spilled(&self) -> bool {
        self.spill.is_some()
    }

    pub fn finish(mut self) -> Result<Sorted> {
        let Some(mut spill) = self.spill else {
            self.buffer.sort();
            return Ok(Sorted(Source::Memory { buffer: self.buffer, next: 0 }));
        };
        spill.append_run(&mut self.buffer).map_err(errors::storage)?;
        drop(self.buffer);
        let merge = Merge::new(spill, self.memory_bytes).map_err(errors::storage)?;
        Ok(Sorted(Source::Runs(merge)))
    }

    fn spill_buffer(&mut self) -> io::Result<()> {
        let spill = match &mut self.spill {
            Some(spill) => spill,
            empty => {
                empty.insert(Spill { file: tempfile::tempfile_in(&self.directory)?, runs: vec![] })
            }
        };
        spill.append_run(&mut self.buffer)
    }
}

/// The records of a [`Sorter`], in order.
pub struct Sorted(Source);

enum Source {
    Memory { buffer: Buffer, next: usize },
    Runs(Merge),
}

impl Sorted {
    /// The next key and value.
    pub fn next_record(&mut self) -> Result<Option<(&[u8], &[u8])>> {
        match &mut self.0 {
            Source::Memory { buffer, next } => {
                *next += 1;
                Ok(buffer.record(*next - 1))
            }
            Source::Runs(merge) => merge.next_record().map_err(errors::storage),
        }
    }
}

/// Sorted runs, end to end. A record is two lengths, the key and the value.
struct Spill {
    file: File,
    runs: Vec<Range<u64>>,
}

impl Spill {
    /// Empties the buffer.
    fn append_run(&mut self, buffer: &mut Buffer) -> io::Result<()> {
        buffer.sort();
        let start = self.file.stream_position()?;
        let mut out = BufWriter::with_capacity(WRITE_BYTES, &self.file);
        for (key, value) in (0..).map_while(|place| buffer.record(place)) {
            out.write_all(&(key.len() as u32).to_le_bytes())?;
            out.write_all(&(value.len() as u32).to_le_bytes())?;
            out.write_all(key)?;
            out.write_all(value)?;
        }
        buffer.clear();
        self.runs.push(start..out.stream_position()?);
        Ok(())
    }
}

/// Reads one run, so that all runs can share a file descriptor.
struct RunReader {
    file: Arc<File>,
    unread: Range<u64>,
}

impl Read for RunReader {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let wanted = (self.unread.end - self.unread.start).min(out.len() as u64) as usize;
        let count = self.file.read_at(&mut out[..wanted], self.unread.start)?;
        self.unread.start += count as u64;
        Ok(count)
    }
}

/// The first unread record of a run. Among equal keys the earlier run comes first.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct Head {
    key: Vec<u8>,
    run: usize,
    value: Vec<u8>,
}

impl Head {
    /// False at the end of the run.
    fn refill(&mut self, reader: &mut BufReader<RunReader>) -> io::Result<bool> {
        if reader.buffer().is_empty() && reader.get_ref().unread.is_empty() {
            return Ok(false);
        }
        for field in [&mut self.key, &mut self.value] {
            let mut length = [0; size_of::<u32>()];
            reader.read_exact(&mut length)?;
            field.resize(u32::from_le_bytes(length) as usize, 0);
        }
        reader.read_exact(&mut self.key)?;
        reader.read_exact(&mut self.value)?;
        Ok(true)
    }
}

struct Merge {
    readers: Vec<BufReader<RunReader>>,
    heads: BinaryHeap<Reverse<Head>>,
    /// Whether the lowest head has been handed out.
    started: bool,
}

impl Merge {
    fn new(spill: Spill, memory_bytes: usize) -> io::Result<Self> {
        let read_bytes = (memory_bytes / spill.runs.len()).clamp(MIN_READ_BYTES, MAX_READ_BYTES);
        let file = Arc::new(spill.file);
        let mut merge = Self { readers: Vec::new(), heads: BinaryHeap::new(), started: false };
        for (run, unread) in spill.runs.into_iter().enumerate() {
            let mut reader =
                BufReader::with_capacity(read_bytes, RunReader { file: file.clone(), unread });
            let mut head = Head { run, ..Head::default() };
            if head.refill(&mut reader)? {
                merge.heads.push(Reverse(head));
            }
            merge.readers.push(reader);
        }
        Ok(merge)
    }

    fn next_record(&mut self) -> io::Result<Option<(&[u8], &[u8])>> {
        if std::mem::replace(&mut self.started, true)
            && let Some(mut lowest) = self.heads.peek_mut()
        {
            let reader = &mut self.readers[lowest.0.run];
            if !lowest.0.refill(reader)? {
                PeekMut::pop(lowest);
            }
        }
        Ok(self.heads.peek().map(|Reverse(head)| (head.key.as_slice(), head.value.as_slice())))
    }
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;

    use super::*;

    #[test]
    fn sorts_stably_under_any_budget() {
        let directory = tempfile::tempdir().unwrap();
        let mut random = StdRng::seed_from_u64(1);
        let mut bytes = |longest: usize, alphabet: u8| -> Vec<u8> {
            (0..random.random_range(0..=longest))
                .map(|_| random.random_range(0..alphabet))
                .collect()
        };
        let records: Vec<_> = (0..3000).map(|_| (bytes(20, 2), bytes(2, 255))).collect();
        let mut expected = records.clone();
        expected.sort_by(|left, right| left.0.cmp(&right.0));

        for (budget, spills) in [(0, true), (5000, true), (1 << 20, false)] {
            let mut sorter = Sorter::new(directory.path(), budget);
            records.iter().for_each(|(key, value)| sorter.push(key, value).unwrap());
            assert_eq!(sorter.has_spilled(), spills);
            let mut sorted = sorter.finish().unwrap();
            let mut found = Vec::new();
            while let Some((key, value)) = sorted.next_record().unwrap() {
                found.push((key.to_vec(), value.to_vec()));
            }
            assert_eq!(found, expected, "budget {budget}");
        }
    }
}
