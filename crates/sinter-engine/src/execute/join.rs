//! Joins that run their inner side for each outer row.
//!
//! Where the inner side is a lookup by equality, outer rows are gathered into batches, and one scan
//! fetches the matches of a whole batch. The inner side then runs as ever, row by row and in the
//! outer order, but reads what was fetched. Batches start at one row and double.

use std::mem;

use foldhash::HashMap;
use sinter_store::{KeyRange, Visit};
use sinter_types::{Result, Row, Value};

use super::record::write_match_key;
use super::run::{Fetched, until_enough};
use super::{Emit, Flow, Runner};
use crate::plan::{Batching, Operator, TableRead};

const MAX_BATCH_ROWS: usize = 256;
/// A batch with more matches is joined row by row, where a LIMIT can stop it at once.
const MAX_FETCHED_ROWS: usize = 4096;

struct Batch<'a> {
    runner: &'a Runner<'a>,
    inner: &'a Operator,
    read: &'a TableRead,
    batching: &'a Batching,
    /// The outer slots of the gathered rows, end to end.
    gathered: Vec<Value>,
    gathered_bytes: usize,
    ranges: Vec<KeyRange>,
    /// A batch goes out in a frame of its own, since the outer side still holds the other.
    frame: Row,
    size: usize,
    largest_size: usize,
    rows_in: usize,
    rows_out: usize,
}

impl Runner<'_> {
    pub fn join(
        &self,
        outer: &Operator,
        inner: &Operator,
        batching: Option<&Batching>,
        frame: &mut [Value],
        emit: &mut Emit,
    ) -> Result<Flow> {
        // Reading ahead would lock rows that a LIMIT might never reach.
        let batching = batching.filter(|_| self.reader.execution.default_lock.is_none());
        let mut batch = batching
            .zip(inner.only_read())
            .map(|(batching, read)| Batch::new(self, inner, read, batching));
        let flow = self.run(outer, frame, &mut |frame| {
            self.env.host.interrupt().check()?;
            match &mut batch {
                Some(batch) => batch.add(frame, emit),
                None => self.run(inner, frame, emit),
            }
        })?;
        match batch {
            Some(mut batch) if flow == Flow::More && !batch.gathered.is_empty() => batch.join(emit),
            _ => Ok(flow),
        }
    }

    /// Stands in for the read that the batch was fetched for.
    pub fn read_fetched(
        &self,
        read: &TableRead,
        fetched: &Fetched,
        frame: &mut [Value],
        emit: &mut Emit,
    ) -> Result<Flow> {
        let mut key = Vec::new();
        let is_whole = write_match_key(&fetched.batching.sought_keys, frame, &self.env, &mut key)?;
        let Some(rows) = fetched.rows.get(key.as_slice()).filter(|_| is_whole) else {
            return Ok(Flow::More);
        };
        until_enough(rows.chunks(read.wanted_positions().count()), |row| {
            for (position, value) in read.wanted_positions().zip(row) {
                frame[read.first_slot + position].clone_from(value);
            }
            if self.passes(read, frame)? { emit(frame) } else { Ok(Flow::More) }
        })
    }
}

impl<'a> Batch<'a> {
    fn new(
        runner: &'a Runner<'a>,
        inner: &'a Operator,
        read: &'a TableRead,
        batching: &'a Batching,
    ) -> Self {
        Self {
            runner,
            inner,
            read,
            batching,
            gathered: Vec::new(),
            gathered_bytes: 0,
            ranges: Vec::new(),
            frame: Row::new(),
            size: 1,
            largest_size: MAX_BATCH_ROWS,
            rows_in: 0,
            rows_out: 0,
        }
    }

    fn add(&mut self, frame: &mut [Value], emit: &mut Emit) -> Result<Flow> {
        self.rows_in += 1;
        if self.size == 1 {
            let flow = self.runner.run(self.inner, frame, &mut |frame| {
                self.rows_out += 1;
                emit(frame)
            });
            self.resize();
            return flow;
        }
        let slots = &self.batching.outer_slots;
        self.frame.resize(frame.len(), Value::Null);
        self.ranges.extend(self.runner.ranges(self.read, frame)?);
        self.gathered.extend(slots.iter().map(|&slot| frame[slot].clone()));
        self.gathered_bytes += slots.iter().map(|&slot| frame[slot].memory_bytes()).sum::<usize>();
        let has_room = self.gathered.len() < self.size * slots.len()
            && self.gathered_bytes < self.runner.reader.execution.memory_bytes() / 2;
        if has_room { Ok(Flow::More) } else { self.join(emit) }
    }

    fn join(&mut self, emit: &mut Emit) -> Result<Flow> {
        let fetched = self.fetch()?;
        if fetched.is_none() {
            self.largest_size = self.size / 2;
        }
        let runner = Runner { fetched: fetched.as_ref(), ..*self.runner };
        let slots = &self.batching.outer_slots;
        let flow = until_enough(self.gathered.chunks_mut(slots.len()), |row| {
            slots
                .iter()
                .zip(row)
                .for_each(|(&slot, value)| mem::swap(&mut self.frame[slot], value));
            runner.run(self.inner, &mut self.frame, &mut |frame| {
                self.rows_out += 1;
                emit(frame)
            })
        });
        self.gathered.clear();
        self.gathered_bytes = 0;
        self.resize();
        flow
    }

    /// `None` if the matches are too many to keep.
    fn fetch(&mut self) -> Result<Option<Fetched<'a>>> {
        let (runner, read, batching) = (self.runner, self.read, self.batching);
        let ranges = KeyRange::merge(mem::take(&mut self.ranges));
        let mut rows = HashMap::<Box<[u8]>, Vec<Value>>::with_capacity_and_hasher(
            ranges.len(),
            Default::default(),
        );
        let (mut key, mut count, mut bytes, mut fits) = (Vec::new(), 0, self.gathered_bytes, true);
        runner.scan(read, &ranges, None, &mut |row| {
            write_match_key(&batching.stored_keys, row, &runner.env, &mut key)?;
            bytes += key.len()
                + read
                    .wanted_positions()
                    .map(|position| row[position].memory_bytes())
                    .sum::<usize>();
            let values = read.wanted_positions().map(|position| mem::take(&mut row[position]));
            rows.entry(key.as_slice().into()).or_default().extend(values);
            count += 1;
            fits = count <= MAX_FETCHED_ROWS && bytes <= runner.reader.execution.memory_bytes();
            Ok(if fits { Visit::Matched } else { Visit::Stop })
        })?;
        Ok(fits.then_some(Fetched { batching, rows }))
    }

    /// Under a LIMIT, gathers no more outer rows than seem enough to reach it.
    fn resize(&mut self) {
        self.size = self.largest_size.min(2 * self.size);
        let missing = self.batching.rows_wanted.map_or(0.0, |wanted| wanted - self.rows_out as f64);
        if missing > 0.0 && self.rows_out > 0 {
            let enough = missing * self.rows_in as f64 / self.rows_out as f64;
            self.size = self.size.min(enough.ceil() as usize);
        }
    }
}
