//! Puts packets in [frames](crate::frame), and sends them in few writes.

use std::io::Write;
use std::mem;
use std::net::Shutdown;
use std::time::Duration;

use sinter_types::Result;

use crate::errors;
use crate::frame::{HEADER_BYTES, MAX_FRAME_BYTES, MAX_IDLE_BUFFER_BYTES};
use crate::transport::Transport;

/// A longer reply is sent in pieces of about this size.
const SEND_THRESHOLD_BYTES: usize = 64 << 10;

pub struct PacketWriter<'a> {
    pub transport: &'a Transport<'a>,
    buffer: Vec<u8>,
    socket_timeout: Option<Duration>,
    /// The number of the next frame, in either direction.
    pub sequence: u8,
}

impl<'a> PacketWriter<'a> {
    pub fn new(transport: &'a Transport<'a>) -> Self {
        Self { transport, buffer: Vec::new(), socket_timeout: None, sequence: 0 }
    }

    pub fn set_timeout(&mut self, timeout: Duration) -> Result<()> {
        if self.socket_timeout.replace(timeout) != Some(timeout) {
            self.transport
                .socket
                .set_write_timeout(Some(timeout))
                .map_err(|_| errors::write_failed())?;
        }
        Ok(())
    }

    /// Adds a packet to the reply. `write_payload` appends to a buffer that holds earlier packets.
    pub fn packet(&mut self, write_payload: impl FnOnce(&mut Vec<u8>)) -> Result<()> {
        let start = self.buffer.len();
        self.buffer.extend_from_slice(&[0; HEADER_BYTES]);
        write_payload(&mut self.buffer);
        let length = self.buffer.len() - start - HEADER_BYTES;
        if length >= MAX_FRAME_BYTES {
            return self.send_in_frames(start);
        }
        let header = self.header(length);
        self.buffer[start..start + HEADER_BYTES].copy_from_slice(&header);
        if self.buffer.len() >= SEND_THRESHOLD_BYTES { self.send_buffer() } else { Ok(()) }
    }

    /// Sends the rest of the reply.
    pub fn flush(&mut self) -> Result<()> {
        self.send_buffer()?;
        if self.buffer.capacity() > MAX_IDLE_BUFFER_BYTES {
            self.buffer = Vec::new();
        }
        Ok(())
    }

    fn header(&mut self, length: usize) -> [u8; HEADER_BYTES] {
        let [low, middle, high, ..] = length.to_le_bytes();
        let header = [low, middle, high, self.sequence];
        self.sequence = self.sequence.wrapping_add(1);
        header
    }

    /// Sends the buffer, whose last packet begins at `start` and is too long for one frame.
    #[cold]
    fn send_in_frames(&mut self, start: usize) -> Result<()> {
        let buffer = mem::take(&mut self.buffer);
        self.send(&buffer[..start])?;
        let frames = buffer[start + HEADER_BYTES..].chunks_exact(MAX_FRAME_BYTES);
        // The last frame is always a short one, even if that leaves it empty.
        let last = frames.remainder();
        for frame in frames.chain([last]) {
            let header = self.header(frame.len());
            self.send(&header)?;
            self.send(frame)?;
        }
        Ok(())
    }

    fn send_buffer(&mut self) -> Result<()> {
        let sent = self.send(&self.buffer);
        self.buffer.clear();
        sent
    }

    fn send(&self, bytes: &[u8]) -> Result<()> {
        let mut transport = self.transport;
        transport.write_all(bytes).map_err(|_| {
            // Part of a packet may have gone out, so nothing else may follow it.
            let _ = transport.socket.shutdown(Shutdown::Both);
            errors::write_failed()
        })
    }
}
