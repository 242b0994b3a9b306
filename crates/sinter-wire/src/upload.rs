//! A client's file, for LOAD DATA LOCAL INFILE.
//!
//! The server answers the query with a packet that names the file. The client sends the contents
//! in packets of any size and then an empty one, and only then reads the statement's outcome.

use std::net::Shutdown;
use std::time::Duration;

use sinter_types::{ClientFile, Result};

use crate::reader::{PacketReader, Patience};
use crate::writer::PacketWriter;

const FILE_REQUEST: u8 = 0xFB;

pub struct Upload<'w, 'a> {
    writer: &'w mut PacketWriter<'a>,
    /// The connection's own reader still holds the query.
    reader: PacketReader<'a>,
    max_bytes: usize,
    timeout: Duration,
    has_ended: bool,
}

impl<'w, 'a> Upload<'w, 'a> {
    pub fn request(
        name: &str,
        writer: &'w mut PacketWriter<'a>,
        max_bytes: usize,
        timeout: Duration,
    ) -> Result<Self> {
        writer.packet(|out| {
            out.push(FILE_REQUEST);
            out.extend_from_slice(name.as_bytes());
        })?;
        writer.flush()?;
        let reader = PacketReader::new(writer.transport);
        Ok(Self { writer, reader, max_bytes, timeout, has_ended: false })
    }
}

impl ClientFile for Upload<'_, '_> {
    fn next_part(&mut self) -> Result<&[u8]> {
        let part = self.reader.read(
            &mut self.writer.sequence,
            self.max_bytes,
            Patience::Silence(self.timeout),
        );
        self.has_ended = !matches!(part, Ok([_, ..]));
        part.inspect_err(|_| {
            // The rest of the file must never be taken for commands.
            let _ = self.writer.transport.socket.shutdown(Shutdown::Both);
        })
    }
}

impl Drop for Upload<'_, '_> {
    /// A client cannot be stopped, so what a failed statement has left is read and thrown away.
    fn drop(&mut self) {
        while !self.has_ended && self.next_part().is_ok() {}
    }
}
