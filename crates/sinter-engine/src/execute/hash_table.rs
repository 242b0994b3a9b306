//! Saved rows by key: the stored side of a hash join, and the result of an IN subquery.
//!
//! Past the memory budget the rows are sorted into a file, and the first key of each block stays
//! in memory. A lookup then costs one read, and a join still keeps the order of its outer side.

use std::fs::File;
use std::io::Write;
use std::os::unix::fs::FileExt;
use std::rc::Rc;

use foldhash::HashMap;
use sinter_store::errors::storage;
use sinter_store::{Allowance, Sorted, Sorter};
use sinter_types::{Result, Value};

use super::record::{
    ENTRY_BYTES, LENGTH_BYTES, fields, restore, save, write_field, write_match_key,
};
use super::run::until_enough;
use super::{Emit, Execution, Flow, Runner};
use crate::plan::HashLookup;

const BLOCK_BYTES: usize = 4096;

pub enum HashTable {
    /// Each value is a run of fields.
    Memory { rows: HashMap<Box<[u8]>, Vec<u8>>, _allowance: Allowance },
    /// A block is a run of fields, keys and rows in turn.
    Disk { file: File, blocks: Vec<Block> },
}

pub struct Block {
    first_key: Box<[u8]>,
    start: u64,
    length: usize,
}

pub struct HashTableBuilder<'a> {
    execution: &'a Execution<'a>,
    rows: HashMap<Box<[u8]>, Vec<u8>>,
    bytes: usize,
    allowance: Allowance,
    spill: Option<Sorter>,
}

impl<'a> HashTableBuilder<'a> {
    pub fn new(execution: &'a Execution<'a>) -> Self {
        let allowance = execution.allowance();
        Self { execution, rows: HashMap::default(), bytes: 0, allowance, spill: None }
    }

    pub fn push(&mut self, key: &[u8], row: &[u8]) -> Result<()> {
        if let Some(sorter) = &mut self.spill {
            return sorter.push(key, row);
        }
        self.bytes += LENGTH_BYTES + row.len();
        match self.rows.get_mut(key) {
            Some(rows) => write_field(row, rows),
            None => {
                self.bytes += key.len() + ENTRY_BYTES;
                write_field(row, self.rows.entry(key.into()).or_default());
            }
        }
        if !self.allowance.admits(self.bytes) {
            let sorter = self.spill.insert(self.execution.sorter());
            for (key, rows) in std::mem::take(&mut self.rows) {
                fields(&rows).try_for_each(|row| sorter.push(&key, row))?;
            }
            self.allowance = self.execution.allowance();
        }
        Ok(())
    }

    pub fn finish(self) -> Result<HashTable> {
        let Some(sorter) = self.spill else {
            return Ok(HashTable::Memory { rows: self.rows, _allowance: self.allowance });
        };
        write_blocks(sorter.finish()?, self.execution.scratch_file()?)
    }
}

fn write_blocks(mut sorted: Sorted, mut file: File) -> Result<HashTable> {
    let (mut blocks, mut block, mut start) = (Vec::new(), Vec::new(), 0);
    loop {
        let record = sorted.next_record()?;
        if let Some((key, row)) = record {
            write_field(key, &mut block);
            write_field(row, &mut block);
        }
        if (record.is_none() && !block.is_empty()) || block.len() >= BLOCK_BYTES {
            file.write_all(&block).map_err(storage)?;
            let first_key = fields(&block).next().unwrap_or_default().into();
            blocks.push(Block { first_key, start, length: block.len() });
            start += block.len() as u64;
            block.clear();
        }
        if record.is_none() {
            return Ok(HashTable::Disk { file, blocks });
        }
    }
}

impl HashTable {
    /// Visits the rows saved under `key`, in the order of their arrival.
    pub fn find(&self, key: &[u8], mut visit: impl FnMut(&[u8]) -> Result<Flow>) -> Result<Flow> {
        let (file, blocks) = match self {
            Self::Memory { rows, .. } => {
                return until_enough(
                    rows.get(key).into_iter().flat_map(|rows| fields(rows)),
                    visit,
                );
            }
            Self::Disk { file, blocks } => (file, blocks),
        };
        let first = blocks.partition_point(|block| *block.first_key < *key).saturating_sub(1);
        let mut bytes = Vec::new();
        until_enough(blocks[first..].iter().take_while(|block| *block.first_key <= *key), |block| {
            bytes.resize(block.length, 0);
            file.read_exact_at(&mut bytes, block.start).map_err(storage)?;
            let mut fields = fields(&bytes);
            let records = std::iter::from_fn(|| fields.next().zip(fields.next()));
            until_enough(records.filter(|(found, _)| *found == key), |(_, row)| visit(row))
        })
    }
}

impl Runner<'_> {
    pub fn hash_lookup(
        &self,
        lookup: &HashLookup,
        frame: &mut [Value],
        emit: &mut Emit,
    ) -> Result<Flow> {
        let known = self.reader.execution.hash_tables.borrow().get(&lookup.id).cloned();
        let table = known.map_or_else(|| self.build_hash_table(lookup, frame), Ok)?;
        let mut key = Vec::new();
        if !write_match_key(&lookup.sought_keys, frame, &self.env, &mut key)? {
            return Ok(Flow::More);
        }
        table.find(&key, |saved| {
            restore(&lookup.carried, saved, frame)?;
            emit(frame)
        })
    }

    fn build_hash_table(&self, lookup: &HashLookup, frame: &mut [Value]) -> Result<Rc<HashTable>> {
        let execution = self.reader.execution;
        let mut builder = HashTableBuilder::new(execution);
        let (mut key, mut saved) = (Vec::new(), Vec::new());
        self.run(&lookup.input, frame, &mut |frame| {
            if write_match_key(&lookup.stored_keys, frame, &self.env, &mut key)? {
                saved.clear();
                save(&lookup.carried, frame, &mut saved);
                builder.push(&key, &saved)?;
            }
            Ok(Flow::More)
        })?;
        let table = Rc::new(builder.finish()?);
        execution.hash_tables.borrow_mut().insert(lookup.id, Rc::clone(&table));
        Ok(table)
    }
}
