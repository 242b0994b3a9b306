//! The events of version 4 of the binary log, as MySQL 8.4 writes them. Integers are little-endian.
//!
//! An event is a header (time in seconds, type, server id, size, the offset of its end, flags), a
//! body and a CRC-32. A file is four magic bytes, a format description, the GTIDs before it, its
//! transactions and a rotation. A transaction is a GTID and then either one statement, or BEGIN,
//! table maps with their rows, and an XID.

mod control;
mod listing;
mod query;
mod rows;

use sinter_types::{MICROSECONDS_PER_SECOND, Result, Uuid};

pub use self::control::header_bytes;
pub use self::listing::Listed;
use crate::packing::Put;
use crate::{Content, RowEdit, Transaction};

pub const MAGIC: &[u8] = b"\xFEbin";
pub const CHECKSUM_BYTES: usize = 4;
const HEADER_BYTES: usize = 19;
const TYPE_AT: usize = 4;
const SIZE_AT: usize = 9;
const END_AT: usize = 13;

mod kind {
    pub const QUERY: u8 = 2;
    pub const ROTATE: u8 = 4;
    pub const FORMAT_DESCRIPTION: u8 = 15;
    pub const XID: u8 = 16;
    pub const TABLE_MAP: u8 = 19;
    pub const HEARTBEAT: u8 = 27;
    pub const WRITE_ROWS: u8 = 30;
    pub const UPDATE_ROWS: u8 = 31;
    pub const DELETE_ROWS: u8 = 32;
    pub const GTID: u8 = 33;
    pub const PREVIOUS_GTIDS: u8 = 35;
    pub const NEW_HEARTBEAT: u8 = 41;
}

/// The server, as its events name it. All nodes of a cluster are the same one.
#[derive(Clone, Copy)]
pub struct Source {
    pub uuid: Uuid,
    pub version: &'static str,
}

impl Source {
    /// Far above the numbers that people give their replicas, and within a signed integer.
    pub fn server_id(&self) -> u32 {
        1 << 30 | self.uuid.as_fields().0 >> 2
    }

    /// A file that has nothing but the change of one row.
    pub fn file_of_row(&self, edit: &RowEdit, time: u64) -> Result<Vec<u8>> {
        let mut events = Events::new(*self);
        events.restart(time);
        events.format_description();
        events.row_changes(std::slice::from_ref(edit), 0)?;
        Ok(events.into_file())
    }

    /// A file that has nothing but the statement.
    pub fn file_of_statement(&self, statement: &sinter_store::LoggedStatement) -> Vec<u8> {
        let mut events = Events::new(*self);
        events.format_description();
        events.statement(statement);
        events.into_file()
    }
}

/// Events in a row. They get their offsets and checksums when they are sealed.
pub struct Events {
    pub source: Source,
    bytes: Vec<u8>,
    /// That of the events to come, in microseconds.
    time: u64,
}

impl Events {
    /// What one transaction has made it grow beyond this is given back.
    const KEPT_BYTES: usize = 4 << 20;

    pub fn new(source: Source) -> Self {
        Self { source, bytes: Vec::new(), time: 0 }
    }

    pub fn restart(&mut self, time: u64) {
        self.bytes.clear();
        self.bytes.shrink_to(Self::KEPT_BYTES);
        self.time = time;
    }

    pub fn size(&self) -> u64 {
        self.bytes.len() as u64
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u8]> {
        let mut rest = &self.bytes[..];
        std::iter::from_fn(move || rest.split_off(..size_of_event(rest)?))
    }

    /// Replaces all others.
    pub fn set_transaction(&mut self, transaction: &Transaction) -> Result<()> {
        self.restart(transaction.time);
        match &transaction.content {
            Content::Rows(edits) => self.row_changes(edits, transaction.number())?,
            Content::Statement(statement) => self.statement(statement),
        }
        // It comes first, and tells the size of the rest.
        let rest = self.bytes.len();
        self.gtid(transaction);
        self.bytes.rotate_left(rest);
        self.seal(transaction.start.offset);
        Ok(())
    }

    /// The first event starts at `offset`.
    pub fn seal(&mut self, mut offset: u64) {
        self.seal_with(|size| {
            offset += size;
            offset
        });
    }

    /// For events that are in no file, and claim to end at `offset`.
    pub fn seal_outside_file(&mut self, offset: u64) {
        self.seal_with(|_| offset);
    }

    fn seal_with(&mut self, mut end_of: impl FnMut(u64) -> u64) {
        let mut rest = &mut self.bytes[..];
        while let Some(event) = size_of_event(rest).and_then(|size| rest.split_off_mut(..size)) {
            // As in MySQL, an offset past 4 GiB wraps around.
            let end = end_of(event.len() as u64) as u32;
            event[END_AT..END_AT + 4].copy_from_slice(&end.to_le_bytes());
            let (summed, checksum) = event.split_at_mut(event.len() - CHECKSUM_BYTES);
            checksum.copy_from_slice(&crc32fast::hash(summed).to_le_bytes());
        }
    }

    fn into_file(mut self) -> Vec<u8> {
        self.seal(MAGIC.len() as u64);
        [MAGIC, &self.bytes].concat()
    }

    fn add(&mut self, kind: u8, flags: u16, write_body: impl FnOnce(&mut Vec<u8>)) {
        let start = self.begin(kind, flags);
        write_body(&mut self.bytes);
        self.end(start);
    }

    /// Returns where the event starts.
    fn begin(&mut self, kind: u8, flags: u16) -> usize {
        let (out, seconds) = (&mut self.bytes, self.time / MICROSECONDS_PER_SECOND as u64);
        out.put(seconds, 4);
        out.push(kind);
        out.put(self.source.server_id().into(), 4);
        out.put(0, 8);
        out.put(flags.into(), 2);
        out.len() - HEADER_BYTES
    }

    fn end(&mut self, start: usize) {
        self.bytes.put(0, CHECKSUM_BYTES);
        set_size(&mut self.bytes[start..]);
    }
}

/// For a reader that has yet to learn that events have checksums.
pub fn without_checksum(event: &[u8]) -> Vec<u8> {
    let mut event = event[..event.len() - CHECKSUM_BYTES].to_vec();
    set_size(&mut event);
    event
}

fn set_size(event: &mut [u8]) {
    let size = event.len() as u32;
    event[SIZE_AT..END_AT].copy_from_slice(&size.to_le_bytes());
}

fn size_of_event(events: &[u8]) -> Option<usize> {
    Some(u32::from_le_bytes(*events.get(SIZE_AT..)?.first_chunk()?) as usize)
}
