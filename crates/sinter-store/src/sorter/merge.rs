//! The records of several runs in one order, whole or cut into stretches for several threads.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::io;

use sinter_types::Result;

use super::buffer::head_of;
use super::run::{Run, RunReader};
use crate::errors;

const MIN_READ_BYTES: usize = 1 << 10;
const MAX_READ_BYTES: usize = 64 << 10;

pub struct Merge {
    readers: Vec<RunReader>,
    heads: BinaryHeap<Reverse<Head>>,
    /// The first key of the next stretch.
    end: Option<Vec<u8>>,
    /// Whether the lowest head has been handed out.
    started: bool,
}

/// The first unread record of a run. Among equal keys the earlier run comes first.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct Head {
    rank: u128,
    key: Vec<u8>,
    run: usize,
    value: Vec<u8>,
}

impl Merge {
    pub fn whole(runs: &[Run], memory_bytes: usize) -> Result<Self> {
        Self::between(runs, &[], None, memory_bytes)
    }

    /// Up to `count` stretches of about one length, in order. Equal keys are in one stretch.
    pub fn stretches(runs: &[Run], count: usize, memory_bytes: usize) -> Result<Vec<Self>> {
        let mut sample: Vec<_> = runs.iter().flat_map(Run::marked_keys).collect();
        sample.sort_unstable();
        let cuts = (1..count).filter_map(|number| sample.get(number * sample.len() / count));
        let mut starts: Vec<&[u8]> = [&[][..]].into_iter().chain(cuts.copied()).collect();
        starts.dedup();
        let ends = starts.iter().skip(1).map(|end| Some(end.to_vec())).chain([None]);
        let stretch =
            |(start, end): (&&[u8], _)| Self::between(runs, start, end, memory_bytes / count);
        starts.iter().zip(ends).map(stretch).collect()
    }

    fn between(
        runs: &[Run],
        start: &[u8],
        end: Option<Vec<u8>>,
        memory_bytes: usize,
    ) -> Result<Self> {
        let read_bytes = (memory_bytes / runs.len().max(1)).clamp(MIN_READ_BYTES, MAX_READ_BYTES);
        let mut readers: Vec<_> =
            runs.iter().map(|run| run.reader_before(start, read_bytes)).collect();
        let mut heads = BinaryHeap::with_capacity(runs.len());
        for (run, reader) in readers.iter_mut().enumerate() {
            let mut head = Head { run, ..Head::default() };
            while head.refill(reader).map_err(errors::storage)? {
                if head.key.as_slice() >= start {
                    heads.push(Reverse(head));
                    break;
                }
            }
        }
        Ok(Self { readers, heads, end, started: false })
    }

    /// The next key and value.
    pub fn next_record(&mut self) -> Result<Option<(&[u8], &[u8])>> {
        if std::mem::replace(&mut self.started, true)
            && let Some(mut lowest) = self.heads.peek_mut()
        {
            let reader = &mut self.readers[lowest.0.run];
            if !lowest.0.refill(reader).map_err(errors::storage)? {
                PeekMut::pop(lowest);
            }
        }
        let lowest = self.heads.peek().map(|Reverse(head)| head);
        let lowest = lowest.filter(|head| self.end.as_ref().is_none_or(|end| head.key < *end));
        Ok(lowest.map(|head| (head.key.as_slice(), head.value.as_slice())))
    }
}

impl Head {
    /// False at the end of the run.
    fn refill(&mut self, reader: &mut RunReader) -> io::Result<bool> {
        let is_read = reader.read(&mut self.key, &mut self.value)?;
        self.rank = u128::from_be_bytes(head_of(&self.key));
        Ok(is_read)
    }
}
