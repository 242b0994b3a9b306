//! A stable sort of byte strings, in bounded memory.
//!
//! Records gather in one buffer. When that outgrows the budget it is sorted and appended, as a run,
//! to an anonymous file. The runs are merged as they are read back.

mod buffer;
mod merge;
mod run;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sinter_types::Result;

use self::buffer::Buffer;
pub(crate) use self::merge::Merge;
pub(crate) use self::run::Run;
use crate::{Allowance, errors};

/// What throttled work calls every few milliseconds of a sort.
pub(crate) type Pause<'a> = Option<&'a dyn Fn() -> Result<()>>;

/// Sorts (key, value) records by key. Those with equal keys keep their order.
pub struct Sorter {
    directory: PathBuf,
    memory_bytes: usize,
    allowance: Option<Allowance>,
    buffer: Buffer,
    file: Option<Arc<File>>,
    spilled: Vec<Run>,
}

impl Sorter {
    /// Touches `directory` only if the records outgrow `memory_bytes`.
    pub fn new(directory: &Path, memory_bytes: usize) -> Self {
        let (buffer, file, spilled) = Default::default();
        Self { directory: directory.into(), memory_bytes, allowance: None, buffer, file, spilled }
    }

    /// It also spills when the allowance cannot grow.
    pub fn within(directory: &Path, allowance: Allowance) -> Self {
        let memory_bytes = allowance.limit();
        Self { allowance: Some(allowance), ..Self::new(directory, memory_bytes) }
    }

    pub fn push(&mut self, key: &[u8], value: &[u8]) -> Result<()> {
        self.push_with(None, key, value)
    }

    pub(crate) fn push_with(&mut self, pause: Pause, key: &[u8], value: &[u8]) -> Result<()> {
        self.buffer.push(key, value).map_err(errors::storage)?;
        let bytes = self.buffer.memory_bytes();
        if bytes >= self.memory_bytes || self.allowance.as_mut().is_some_and(|it| !it.admits(bytes))
        {
            self.spill_buffer(pause)?;
        }
        Ok(())
    }

    /// Makes a run of the records since the last one, which is quick if they are in order. Runs stay
    /// in memory while there is room for one more.
    pub(crate) fn end_run(&mut self) -> Result<()> {
        let bytes = self.buffer.memory_bytes();
        if 3 * bytes > self.memory_bytes {
            return self.spill_buffer(None);
        }
        self.buffer.sort(None)?;
        self.memory_bytes -= bytes;
        self.spilled.push(Run::in_memory(std::mem::take(&mut self.buffer)));
        Ok(())
    }

    pub fn has_spilled(&self) -> bool {
        !self.spilled.is_empty()
    }

    pub(crate) fn spilled_runs(&self) -> usize {
        self.spilled.len()
    }

    pub fn finish(mut self) -> Result<Sorted> {
        let allowance = self.allowance.take();
        let memory_bytes = allowance.as_ref().map_or(self.memory_bytes, Allowance::granted_bytes);
        let source = if self.has_spilled() {
            Source::Runs(Merge::whole(&self.into_runs(None)?, memory_bytes)?)
        } else {
            self.buffer.sort(None)?;
            Source::Memory { buffer: self.buffer, next: 0 }
        };
        Ok(Sorted { source, _allowance: allowance })
    }

    /// For a [`Merge`] with the records of other sorters.
    pub(crate) fn into_runs(mut self, pause: Pause) -> Result<Vec<Run>> {
        if !self.has_spilled() {
            self.buffer.sort(pause)?;
            return Ok(vec![Run::in_memory(self.buffer)]);
        }
        self.spill_buffer(pause)?;
        Ok(self.spilled)
    }

    fn spill_buffer(&mut self, pause: Pause) -> Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(Run::new_file(&self.directory).map_err(errors::storage)?),
        };
        self.buffer.sort(pause)?;
        self.spilled.push(Run::spill(&self.buffer, file, pause)?);
        self.buffer.clear();
        Ok(())
    }
}

/// The records of a [`Sorter`], in order.
pub struct Sorted {
    source: Source,
    _allowance: Option<Allowance>,
}

enum Source {
    Memory { buffer: Buffer, next: usize },
    Runs(Merge),
}

impl Sorted {
    /// The next key and value.
    pub fn next_record(&mut self) -> Result<Option<(&[u8], &[u8])>> {
        match &mut self.source {
            Source::Memory { buffer, next } => {
                *next += 1;
                Ok(buffer.record(*next - 1))
            }
            Source::Runs(merge) => merge.next_record(),
        }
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

            let runs = records.chunks(1000).flat_map(|records| {
                let mut sorter = Sorter::new(directory.path(), budget * 5);
                records.iter().for_each(|(key, value)| sorter.push(key, value).unwrap());
                sorter.into_runs(None).unwrap()
            });
            let stretches = Merge::stretches(&runs.collect::<Vec<_>>(), 4, budget).unwrap();
            assert_eq!(stretches.len() > 1, budget > 0);
            found.clear();
            for mut stretch in stretches {
                while let Some((key, value)) = stretch.next_record().unwrap() {
                    found.push((key.to_vec(), value.to_vec()));
                }
            }
            assert_eq!(found, expected, "in stretches, budget {budget}");
        }
    }

    #[test]
    fn a_long_sort_pauses_and_stays_stable() {
        let (directory, pauses) = (tempfile::tempdir().unwrap(), std::cell::Cell::new(0));
        let records =
            (0..100_000_u32).map(|it| ((it * 7919 % 1000).to_be_bytes(), it.to_be_bytes()));
        let mut sorter = Sorter::new(directory.path(), usize::MAX);
        records.clone().for_each(|(key, value)| sorter.push(&key, &value).unwrap());
        let pause = || {
            pauses.update(|count| count + 1);
            Ok(())
        };
        let mut sorted = Merge::whole(&sorter.into_runs(Some(&pause)).unwrap(), 0).unwrap();
        assert!(pauses.get() > 2);
        let mut expected = Vec::from_iter(records);
        expected.sort();
        for (key, value) in expected {
            assert_eq!(sorted.next_record().unwrap(), Some((&key[..], &value[..])));
        }
        assert_eq!(sorted.next_record().unwrap(), None);
    }
}
