//! Rows that any number of cursors read forward. Past the memory budget they go to a file.

use std::fs::File;
use std::os::unix::fs::FileExt;

use sinter_store::Allowance;
use sinter_store::errors::storage;
use sinter_types::Result;

use crate::execute::Execution;
use crate::execute::record::{LENGTH_BYTES, write_field};

const BLOCK_BYTES: usize = 8 << 10;

/// Each row is two fields: its key in the window's order, and its saved slots.
pub struct Tape<'a> {
    execution: &'a Execution<'a>,
    rows: u64,
    file: Option<File>,
    file_bytes: usize,
    /// The rows that follow those in the file.
    tail: Vec<u8>,
    allowance: Allowance,
}

#[derive(Clone, Default)]
pub struct Cursor {
    row: u64,
    offset: usize,
    /// The last read from the file, and where that began.
    block: Vec<u8>,
    block_offset: usize,
}

impl<'a> Tape<'a> {
    pub fn new(execution: &'a Execution<'a>) -> Self {
        let allowance = execution.allowance();
        Self { execution, rows: 0, file: None, file_bytes: 0, tail: Vec::new(), allowance }
    }

    pub fn rows(&self) -> u64 {
        self.rows
    }

    pub fn push(&mut self, key: &[u8], saved: &[u8]) -> Result<()> {
        write_field(key, &mut self.tail);
        write_field(saved, &mut self.tail);
        self.rows += 1;
        if !self.allowance.admits(self.tail.len()) {
            let file = self.file.take().map_or_else(|| self.execution.scratch_file(), Ok)?;
            self.file
                .insert(file)
                .write_all_at(&self.tail, self.file_bytes as u64)
                .map_err(storage)?;
            self.file_bytes += self.tail.len();
            self.tail.clear();
        }
        Ok(())
    }

    pub fn clear(&mut self) {
        (self.rows, self.file_bytes) = (0, 0);
        self.tail.clear();
    }
}

impl Cursor {
    /// Moves forward to a row of the tape, and returns its key and its saved slots.
    pub fn seek<'a>(&'a mut self, tape: &'a Tape, row: u64) -> Result<(&'a [u8], &'a [u8])> {
        loop {
            let key_bytes = self.length_at(tape, self.offset)?;
            let saved_start = 2 * LENGTH_BYTES + key_bytes;
            let row_bytes =
                saved_start + self.length_at(tape, self.offset + LENGTH_BYTES + key_bytes)?;
            if self.row >= row {
                let bytes = self.read(tape, self.offset, row_bytes)?;
                return Ok((&bytes[LENGTH_BYTES..][..key_bytes], &bytes[saved_start..]));
            }
            self.row += 1;
            self.offset += row_bytes;
        }
    }

    fn length_at(&mut self, tape: &Tape, offset: usize) -> Result<usize> {
        Ok(usize::from_le_bytes(
            self.read(tape, offset, LENGTH_BYTES)?.try_into().map_err(storage)?,
        ))
    }

    fn read<'a>(&'a mut self, tape: &'a Tape, offset: usize, length: usize) -> Result<&'a [u8]> {
        let Some(file) = tape.file.as_ref().filter(|_| offset < tape.file_bytes) else {
            return Ok(&tape.tail[offset - tape.file_bytes..][..length]);
        };
        if offset < self.block_offset || offset + length > self.block_offset + self.block.len() {
            self.block.resize(length.max(BLOCK_BYTES).min(tape.file_bytes - offset), 0);
            file.read_exact_at(&mut self.block, offset as u64).map_err(storage)?;
            self.block_offset = offset;
        }
        Ok(&self.block[offset - self.block_offset..][..length])
    }
}
