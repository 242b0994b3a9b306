//! Sorted records in a scratch file, which can be looked up by key.

use std::fs::File;
use std::io::Write;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::Path;

use sinter_types::Result;

use crate::errors;
use crate::format::keys::Key;
use crate::format::varint;

const BLOCK_BYTES: usize = 16 << 10;

pub struct Register {
    file: File,
    first_key: Option<Key>,
    /// Each with its last key.
    blocks: Vec<(Key, Range<u64>)>,
    block: Vec<u8>,
    last_key: Key,
}

impl Register {
    pub fn new(scratch: &Path) -> Result<Self> {
        let file = tempfile::tempfile_in(scratch).map_err(errors::storage)?;
        let (first_key, blocks, block, last_key) = Default::default();
        Ok(Self { file, first_key, blocks, block, last_key })
    }

    /// Keys ascend.
    pub fn add(&mut self, key: &[u8], value: &[u8]) -> Result<()> {
        self.first_key.get_or_insert_with(|| Key::from_slice(key));
        self.last_key.clear();
        self.last_key.extend_from_slice(key);
        varint::write_bytes(key, &mut self.block);
        varint::write_bytes(value, &mut self.block);
        if self.block.len() < BLOCK_BYTES { Ok(()) } else { self.end_block() }
    }

    pub fn finish(mut self) -> Result<Self> {
        if !self.block.is_empty() {
            self.end_block()?;
        }
        Ok(self)
    }

    /// The value of the first key from `start` up to, and without, `end`.
    pub fn first_in(&self, start: &[u8], end: &[u8]) -> Result<Option<Vec<u8>>> {
        let place = self.blocks.partition_point(|(last, _)| last.as_slice() < start);
        let may_have_it = self.first_key.as_deref().is_some_and(|first| first < end);
        let Some((_, span)) = self.blocks.get(place).filter(|_| may_have_it) else {
            return Ok(None);
        };
        let mut block = vec![0; (span.end - span.start) as usize];
        self.file.read_exact_at(&mut block, span.start).map_err(errors::storage)?;
        let mut rest = block.as_slice();
        loop {
            let (key, value) = (varint::read_bytes(&mut rest)?, varint::read_bytes(&mut rest)?);
            if key >= start {
                return Ok((key < end).then(|| value.to_vec()));
            }
        }
    }

    fn end_block(&mut self) -> Result<()> {
        self.file.write_all(&self.block).map_err(errors::storage)?;
        let start = self.blocks.last().map_or(0, |(_, span)| span.end);
        self.blocks.push((self.last_key.clone(), start..start + self.block.len() as u64));
        self.block.clear();
        Ok(())
    }
}
