//! One pass over the files: a thread reads, all cores work on its chunks, and the caller takes the
//! results in their order. Only a few chunks are in flight, however large the files.

use std::sync::OnceLock;
use std::sync::mpsc::{self, SyncSender};
use std::thread;

use crate::cell::Record;
use crate::failure::{Failure, Result};
use crate::formula::{Formulas, Mapper};
use crate::read::{Chunk, LINE, Reading, Visit, named_place};
use crate::source::{self, Input};
use crate::target::Target;
use crate::{Options, Part};

/// A chunk is one transaction on a cluster, and one sorted run otherwise.
const CLUSTER_CHUNK_ROWS: usize = 2048;
const CHUNK_ROWS: usize = 32 << 10;
const MAX_WORKERS: usize = 16;
/// An origin is the number of a file, and then so many bits for a line.
const LINE_BITS: u32 = 40;

/// Who is told how an import is getting on.
pub trait Observer: Sync {
    /// A stage has so many bytes to read, or none if it is the server's.
    fn begin(&self, stage: &str, bytes: Option<u64>);

    fn advance(&self, bytes: u64, rows: u64);

    /// The same note may come with each pass.
    fn note(&self, text: String);
}

/// What all passes share.
pub struct Job<'a> {
    pub options: &'a Options,
    pub observer: &'a dyn Observer,
    pub target: Target,
    pub formulas: Formulas,
    pub inputs: Vec<Input>,
    /// By input, what the numbers of its records count.
    units: Vec<OnceLock<&'static str>>,
}

/// A chunk, and where it is from.
pub struct Piece<'a> {
    job: &'a Job<'a>,
    file: usize,
    chunk: Chunk,
    bytes_done: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    Whole,
    /// That of `--part`.
    OwnPart,
}

impl<'a> Job<'a> {
    pub fn new(options: &'a Options, observer: &'a dyn Observer, target: Target) -> Result<Self> {
        let (formulas, inputs) = (Formulas::new(options)?, source::list(&options.paths)?);
        let units = inputs.iter().map(|_| OnceLock::new()).collect();
        Ok(Self { options, observer, target, formulas, inputs, units })
    }

    /// `work` also counts a chunk's rows. `take` tells whether to go on.
    pub fn pass<T: Send>(
        &self,
        stage: &str,
        extent: Extent,
        work: impl Fn(&Piece) -> Result<(T, u64)> + Sync,
        mut take: impl FnMut(T) -> Result<bool>,
    ) -> Result<()> {
        let part = self.options.part.filter(|_| extent == Extent::OwnPart);
        // With a file for each, no part has to read those of another.
        let (by_file, by_chunk) = match part {
            Some(part) if self.inputs.len() >= part.count => (Some(part), None),
            _ => (None, part),
        };
        let files =
            (0..self.inputs.len()).filter(|&file| by_file.is_none_or(|part| part.has(file)));
        let files: Vec<_> = files.collect();
        self.observer.begin(stage, Some(files.iter().map(|&file| self.inputs[file].bytes).sum()));
        let workers = thread::available_parallelism().map_or(1, |it| it.get().min(MAX_WORKERS));
        thread::scope(|scope| {
            let start_worker = |_| {
                let ((to_worker, pieces), (to_caller, results)) =
                    (mpsc::sync_channel(1), mpsc::sync_channel(1));
                let work = |piece: Result<Piece>| {
                    let piece = piece?;
                    let at = &piece.input().name;
                    work(&piece)
                        .map(|done| (done, piece.bytes_done))
                        .map_err(|failure| failure.at(at))
                };
                scope.spawn(move || {
                    pieces.into_iter().try_for_each(|it| to_caller.send(work(it)).ok())
                });
                (to_worker, results)
            };
            let (to_workers, results): (Vec<_>, Vec<_>) = (0..workers).map(start_worker).unzip();
            scope.spawn(move || self.read(&files, by_chunk, &to_workers));
            let mut rows = 0;
            for result in results.iter().cycle().map_while(|results| results.recv().ok()) {
                let ((outcome, count), bytes) = result?;
                rows += count;
                if !take(outcome)? {
                    break;
                }
                self.observer.advance(bytes, rows);
            }
            Ok(())
        })
    }

    fn read<'j>(
        &'j self,
        files: &[usize],
        part: Option<Part>,
        workers: &[SyncSender<Result<Piece<'j>>>],
    ) {
        let (mut turns, mut bytes_before, mut chunks) = (workers.iter().cycle(), 0, 0..);
        let mut send = |piece| turns.next().is_some_and(|worker| worker.send(piece).is_ok());
        let (reading, mut is_wanted) = (self.reading(), true);
        for &file in files {
            let input = &self.inputs[file];
            let note = |text| self.observer.note(format!("{}: {text}", input.name));
            let outcome = reading.read(input, &note, &mut |chunk, share| {
                self.units[file].get_or_init(|| chunk.unit());
                let bytes_done = bytes_before + (share.min(1.0) * input.bytes as f64) as u64;
                if chunks.next().is_some_and(|number| part.is_none_or(|part| part.has(number))) {
                    is_wanted = send(Ok(Piece { job: self, file, chunk, bytes_done }));
                }
                is_wanted
            });
            if let Err(failure) = outcome {
                send(Err(failure.at(&input.name)));
                return;
            } else if !is_wanted {
                return;
            }
            bytes_before += input.bytes;
        }
    }

    fn reading(&self) -> Reading<'_> {
        let Self { options, target, formulas, .. } = self;
        let columns = target.table.iter().flat_map(|_| target.listed_columns());
        let columns: Vec<_> = columns.map(|column| column.name.clone()).collect();
        let hints = formulas.field_names().chain(&options.key);
        let known_names = columns.iter().chain(hints).cloned().collect();
        let chunk_rows = if target.is_cluster { CLUSTER_CHUNK_ROWS } else { CHUNK_ROWS };
        let chunk_rows = options.rate.map_or(chunk_rows, |_| CLUSTER_CHUNK_ROWS);
        Reading { options, columns, known_names, chunk_rows }
    }

    /// Whether any file that has been read so far is text.
    pub fn has_met_text(&self) -> bool {
        self.units.iter().any(|unit| unit.get() == Some(&LINE))
    }

    /// The file and the line of a row.
    pub fn place_of(&self, origin: u64) -> (&str, &str, u64) {
        let file = (origin >> LINE_BITS) as usize;
        let unit = self.units.get(file).and_then(OnceLock::get).unwrap_or(&LINE);
        let (unit, number) = named_place(unit, origin & ((1 << LINE_BITS) - 1));
        (self.inputs.get(file).map_or("", |it| &it.name), unit, number)
    }

    pub fn refusal(&self, origin: u64, reason: &str) -> Failure {
        let (file, unit, number) = self.place_of(origin);
        Failure(format!("{file}: {unit} {number}: {reason}"))
    }
}

impl Piece<'_> {
    pub fn input(&self) -> &Input {
        &self.job.inputs[self.file]
    }

    pub fn origin(&self, record: &Record) -> u64 {
        (self.file as u64) << LINE_BITS | record.line
    }

    /// The records as the file has them.
    pub fn for_each_original(&self, visit: &mut Visit) -> Result<()> {
        self.chunk.for_each(
            self.input(),
            self.job.formulas.columns.clone(),
            self.job.options,
            visit,
        )
    }

    /// The records with the fields of `--map`. Returns how many there are.
    pub fn for_each(&self, visit: &mut Visit) -> Result<u64> {
        let Job { formulas, target, .. } = self.job;
        let (mut mapper, mut count) = (Mapper::new(formulas, target, self.chunk.is_sparse()), 0);
        self.for_each_original(&mut |mut record| {
            count += 1;
            mapper.apply(&mut record)?;
            visit(record)
        })?;
        Ok(count)
    }
}
