//! The events that frame files and transactions.

use sinter_types::Uuid;

use super::{CHECKSUM_BYTES, Events, HEADER_BYTES, MAGIC, Source, kind};
use crate::packing::{Put, packed_size};
use crate::{Content, FileNumber, Point, Transaction};

const FORMAT_VERSION: u64 = 4;
const VERSION_BYTES: usize = 50;
/// Of the fixed part of each type's body, from type 1 on.
const FIXED_BYTES: [u8; 42] = [
    0, 13, 0, 8, 0, 0, 0, 0, 4, 0, 4, 0, 0, 0, 99, 0, 4, 26, 8, 0, 0, 0, 0, 0, 0, 2, 0, 0, 0, 10,
    10, 10, 42, 42, 0, 18, 52, 0, 10, 40, 0, 0,
];
const CRC_32: u8 = 1;
/// Replicas choose how to read a transaction by this.
const SERVER_VERSION: u64 = 80402;
const LOGICAL_CLOCK: u8 = 2;
/// A GTID event without its transaction's size.
const GTID_BYTES: u64 = (HEADER_BYTES + 42 + 7 + 4 + CHECKSUM_BYTES) as u64;

const IS_ARTIFICIAL: u16 = 0x20;
const IS_IGNORABLE: u16 = 0x80;

/// Where the first transaction starts in a file that follows so many.
pub fn header_bytes(transactions: u64) -> u64 {
    let mut events = Events::new(Source { uuid: Uuid::nil(), version: "" });
    events.format_description();
    events.previous_gtids(transactions);
    MAGIC.len() as u64 + events.size()
}

impl Events {
    /// Replaces all others.
    pub fn set_header(&mut self, start: &Point) {
        self.restart(start.time);
        self.format_description();
        self.previous_gtids(start.transactions);
        self.seal(MAGIC.len() as u64);
    }

    /// Replaces all others with the last event of a file.
    pub fn set_rotation(&mut self, end: &Point) {
        self.restart(end.time);
        self.rotation(end.file.next(), MAGIC.len() as u64, 0);
        self.seal(end.offset);
    }

    /// Replaces all others with one that tells a reader where the next comes from.
    pub fn set_announcement(&mut self, file: FileNumber, offset: u64) {
        self.restart(0);
        self.rotation(file, offset, IS_ARTIFICIAL);
        self.seal_outside_file(0);
    }

    /// Replaces all others with one for a reader that starts in the middle of a file.
    pub fn set_format_description(&mut self, start: &Point) {
        self.restart(start.time);
        self.format_description();
        self.seal_outside_file(0);
    }

    /// Replaces all others.
    pub fn set_heartbeat(&mut self, point: &Point, is_new: bool) {
        const FILE: u8 = 1;
        const OFFSET: u8 = 2;
        const END: u8 = 0;
        let name = point.file.to_string();
        self.restart(0);
        if is_new {
            self.add(kind::NEW_HEARTBEAT, 0, |out| {
                out.push(FILE);
                out.put_counted(name.as_bytes());
                out.push(OFFSET);
                out.put_packed(packed_size(point.offset));
                out.put_packed(point.offset);
                out.push(END);
            });
        } else {
            self.add(kind::HEARTBEAT, 0, |out| out.extend_from_slice(name.as_bytes()));
        }
        self.seal_outside_file(point.offset);
    }

    pub(super) fn format_description(&mut self) {
        let version = self.source.version.bytes().chain(std::iter::repeat(0)).take(VERSION_BYTES);
        self.add(kind::FORMAT_DESCRIPTION, 0, |out| {
            out.put(FORMAT_VERSION, 2);
            out.extend(version);
            // A time here would tell a replica that the server has just started.
            out.put(0, 4);
            out.push(HEADER_BYTES as u8);
            out.extend(FIXED_BYTES);
            out.push(CRC_32);
        });
    }

    /// For a transaction whose other events are all that there are so far.
    pub(super) fn gtid(&mut self, transaction: &Transaction) {
        let (uuid, number, known) =
            (self.source.uuid, transaction.number(), self.size() + GTID_BYTES);
        // The size counts its own bytes.
        let size = known + packed_size(known + packed_size(known));
        self.add(kind::GTID, 0, |out| {
            out.push(matches!(transaction.content, Content::Statement(_)).into());
            out.extend(uuid.as_bytes());
            out.put(number, 8);
            out.push(LOGICAL_CLOCK);
            // Each depends on the one before, so a replica applies them one at a time.
            out.put(number - 1, 8);
            out.put(number, 8);
            out.put(transaction.time, 7);
            out.put_packed(size);
            out.put(SERVER_VERSION, 4);
        });
    }

    fn previous_gtids(&mut self, transactions: u64) {
        let uuid = self.source.uuid;
        self.add(kind::PREVIOUS_GTIDS, IS_IGNORABLE, |out| {
            out.put(transactions.min(1), 8);
            if transactions > 0 {
                let (ranges, first, end) = (1, 1, transactions + 1);
                out.extend(uuid.as_bytes());
                [ranges, first, end].into_iter().for_each(|number| out.put(number, 8));
            }
        });
    }

    fn rotation(&mut self, file: FileNumber, offset: u64, flags: u16) {
        self.add(kind::ROTATE, flags, |out| {
            out.put(offset, 8);
            out.extend_from_slice(file.to_string().as_bytes());
        });
    }
}
