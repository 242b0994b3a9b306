//! Writing the files of a load, as one view of the table would take it.
//!
//! The rows come in the order of the plan's key, so a duplicate in that shows at once. One in any
//! other key shows only when that index's entries are sorted. Then all begins again without the row.

use std::thread;

use foldhash::HashMap;
use rocksdb::perf::{PerfStatsLevel, set_perf_stats};
use sinter_catalog::{Index, IndexId};
use sinter_types::Result;

use super::edit::{Edit, NewRow, Occupants};
use super::register::Register;
use super::{Job, entries};
use crate::format::entry::EntryChanges;
use crate::format::varint;
use crate::rocks::files::{FileWriter, Files};
use crate::rocks::load_log::{ChunkWriter, Place};
use crate::rocks::mutations;
use crate::rocks::view::View;
use crate::sorter::{Merge, Pause, Run};
use crate::{Loaded, Sorter, Store, Throttle, Update};

const MAX_THREADS: usize = 8;
/// Longer runs would save no work, and miss the processor's caches more.
const MAX_RUN_BYTES: usize = 16 << 20;

#[derive(Default)]
pub struct Staged {
    /// Of the view.
    pub position: u64,
    pub files: Vec<Files>,
    /// How many chunks of change records each stretch has.
    pub chunks: Vec<u32>,
    /// The plan's key leads to a [`Trace`], and a key of another index to the plan's key.
    pub registers: Vec<(IndexId, Register)>,
    pub loaded: Loaded,
    /// The entries of the other indexes, until they are in files.
    runs: Vec<(IndexId, Run)>,
}

/// What it takes to withdraw a staged edit.
pub struct Trace<'a> {
    pub origin: u64,
    pub is_update: bool,
    pub place: Place,
    pub sources: &'a [u8],
    /// The keys that it puts or deletes, each after its length.
    pub keys: &'a [u8],
}

impl<'a> Trace<'a> {
    fn write(&self, out: &mut Vec<u8>) {
        let Place { stretch, chunk, change } = self.place;
        varint::write(self.origin, out);
        for number in [self.is_update.into(), stretch, chunk, change] {
            varint::write(number.into(), out);
        }
        varint::write_bytes(self.sources, out);
        out.extend_from_slice(self.keys);
    }

    pub fn read(mut input: &'a [u8]) -> Result<Self> {
        let origin = varint::read(&mut input)?;
        let mut number = || varint::read(&mut input).map(|number| number as u32);
        let is_update = number()? == 1;
        let place = Place { stretch: number()?, chunk: number()?, change: number()? };
        Ok(Self { origin, is_update, place, sources: varint::read_bytes(&mut input)?, keys: input })
    }
}

/// By origin, the rows that are duplicates in another index than the plan's key.
type Losers = HashMap<u64, IndexId>;

pub(super) fn all(
    job: &Job,
    runs: &[Run],
    rows: u64,
    update: Option<&Update<'_>>,
    throttle: &Throttle,
) -> Result<Staged> {
    let (view, mut losers) = (&*job.store.latest(), Losers::default());
    let threads = thread::available_parallelism().map_or(1, |cores| cores.get().min(MAX_THREADS));
    'attempt: loop {
        throttle.begin("writing sorted rows", rows);
        // An update evaluates expressions, which belong to the session's thread.
        let count = if update.is_some() { 1 } else { threads };
        let stretches = (0..).zip(Merge::stretches(runs, count, job.store.sort_bytes)?);
        let stage = |(number, rows), update: Option<&Update<'_>>, throttle: &Throttle| {
            Stretch::new(job, number, count)?.write(view, rows, &losers, update, throttle)
        };
        let parts = match update {
            Some(_) => stretches.map(|it| stage(it, update, throttle)).collect::<Result<_>>()?,
            None => throttle.in_parallel(stretches.collect(), |it, own| stage(it, None, own))?,
        };
        let mut staged = Staged { position: view.position, ..Staged::default() };
        parts.into_iter().for_each(|part| staged.add(part));
        if job.is_refused(&staged.loaded) {
            return Ok(staged);
        }
        let mut others: Vec<_> = job.other_indexes().collect();
        others.sort_by_key(|index| !index.unique);
        for index in others {
            throttle.begin("writing a sorted index", rows);
            let runs = staged.runs.extract_if(.., |(id, _)| *id == index.id).map(|(_, run)| run);
            let stretches = Merge::stretches(&Vec::from_iter(runs), threads, job.store.sort_bytes)?;
            let write = |it, own: &Throttle| entries::write(job, view, index, it, own);
            let known = losers.len();
            for part in throttle.in_parallel(stretches, write)? {
                staged.files.push(part.files);
                staged.registers.extend(part.register.map(|register| (index.id, register)));
                losers.extend(part.losers.into_iter().map(|origin| (origin, index.id)));
            }
            if losers.len() > known {
                continue 'attempt;
            }
        }
        return Ok(staged);
    }
}

impl Staged {
    fn add(&mut self, part: Self) {
        self.files.extend(part.files);
        self.chunks.extend(part.chunks);
        self.registers.extend(part.registers);
        self.loaded.add(part.loaded);
        self.runs.extend(part.runs);
    }
}

impl Job<'_> {
    fn other_indexes(&self) -> impl Iterator<Item = &Index> {
        self.table().ordinary_indexes().filter(|index| index.id != self.plan.key)
    }
}

/// The outputs for one range of the plan's key.
struct Stretch<'a> {
    job: &'a Job<'a>,
    files: FileWriter<'a>,
    chunks: ChunkWriter<'a>,
    register: Register,
    /// Each with whether its index gets a register.
    sorters: Vec<(IndexId, bool, Sorter)>,
    changes: EntryChanges<'a>,
    loaded: Loaded,
    keys: Vec<u8>,
    record: Vec<u8>,
}

impl<'a> Stretch<'a> {
    fn new(job: &'a Job<'a>, number: u32, count: usize) -> Result<Self> {
        let (scratch, table) = (job.store.scratch_directory(), job.table());
        let room = MAX_RUN_BYTES.min(job.store.sort_bytes / (count * table.indexes.len()));
        let sorter = |it: &Index| (it.id, job.registers(it), Sorter::new(scratch, room));
        Ok(Self {
            job,
            files: job.file_writer(true)?,
            chunks: ChunkWriter::new(job.id, number, job.file_writer(false)?),
            register: Register::new(scratch)?,
            sorters: job.other_indexes().map(sorter).collect(),
            changes: EntryChanges::new(table, table.ordinary_indexes()),
            loaded: Loaded::default(),
            keys: Vec::new(),
            record: Vec::new(),
        })
    }

    fn write(
        mut self,
        view: &View,
        mut rows: Merge,
        losers: &Losers,
        update: Option<&Update<'_>>,
        throttle: &Throttle,
    ) -> Result<Staged> {
        set_perf_stats(PerfStatsLevel::Disable);
        let (job, mut edit, pause): (_, _, Pause) =
            (self.job, Edit::default(), Some(&|| throttle.pace()));
        let mut occupants = Occupants::new(view, job.plan.key);
        while !job.is_refused(&self.loaded)
            && let Some((key, record)) = rows.next_record()?
        {
            if key != edit.key {
                self.add(&edit, pause)?;
                edit.begin(job, view, key, occupants.of(key)?)?;
            }
            let row = NewRow::read(record)?;
            match losers.get(&row.origin) {
                Some(&index) => job.leave_out(row, index, &mut self.loaded)?,
                None => edit.add(job, row, update, &mut self.loaded)?,
            }
            throttle.advance(1)?;
        }
        occupants.finish()?;
        self.add(&edit, pause)?;
        let (chunk_files, chunks) = self.chunks.finish()?;
        let mut runs = Vec::new();
        for (index, _, sorter) in self.sorters {
            runs.extend(sorter.into_runs(pause)?.into_iter().map(|run| (index, run)));
        }
        Ok(Staged {
            position: view.position,
            files: vec![self.files.finish()?, chunk_files],
            chunks: vec![chunks],
            registers: vec![(job.plan.key, self.register.finish()?)],
            loaded: self.loaded,
            runs,
        })
    }

    fn add(&mut self, edit: &Edit, pause: Pause) -> Result<()> {
        let Some(change) = edit.change(self.job) else { return Ok(()) };
        self.keys.clear();
        mutations::for_each_of_row(&mut self.changes, change, |index, mutation, is_claim| {
            varint::write_bytes(mutation.key, &mut self.keys);
            let Some((_, is_registered, sorter)) = self.sorters.iter_mut().find(|it| it.0 == index)
            else {
                return self.files.set(mutation.key, mutation.value);
            };
            self.record.clear();
            let owner = is_registered.then_some(edit);
            entries::write_record(mutation.value, owner, is_claim, &mut self.record);
            sorter.push_with(pause, mutation.key, &self.record)
        })?;
        let place = match self.job.plan.is_logged {
            true => self.chunks.add(change)?,
            false => Place { stretch: 0, chunk: 0, change: 0 },
        };
        let (origin, is_update) = (edit.origin, change.old.is_some());
        *self.loaded.count_of(is_update) += 1;
        self.record.clear();
        Trace { origin, is_update, place, sources: &edit.sources, keys: &self.keys }
            .write(&mut self.record);
        self.register.add(&edit.key, &self.record)
    }
}
