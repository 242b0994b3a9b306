//! Reads packets from the socket.
//!
//! The buffer grows with the bytes that arrive, never with the length that a header claims.

use std::io::{ErrorKind, Read};
use std::sync::Arc;
use std::time::{Duration, Instant};

use sinter_types::{Error, Result, heap};

use crate::errors;
use crate::frame::{HEADER_BYTES, MAX_FRAME_BYTES, MAX_IDLE_BUFFER_BYTES};
use crate::transport::Transport;

const INITIAL_BUFFER_BYTES: usize = 8 << 10;
/// How long a client may go on sending a packet that is refused.
const DISCARD_TIMEOUT: Duration = Duration::from_secs(1);

/// How long to wait for a packet.
#[derive(Clone, Copy)]
pub enum Patience {
    /// For all of it, however it trickles in.
    Until(Instant),
    /// For each read, which takes no look at the clock.
    Silence(Duration),
}

pub struct PacketReader<'a> {
    pub transport: &'a Transport<'a>,
    buffer: Vec<u8>,
    /// `buffer[start..end]` has arrived and is not yet handed out.
    start: usize,
    end: usize,
    socket_timeout: Option<Duration>,
}

impl<'a> PacketReader<'a> {
    pub fn new(transport: &'a Transport<'a>) -> Self {
        let buffer = vec![0; INITIAL_BUFFER_BYTES];
        Self { transport, buffer, start: 0, end: 0, socket_timeout: None }
    }

    /// The next packet's payload. After an error, the connection can only report it and close.
    pub fn read(
        &mut self,
        sequence: &mut u8,
        max_bytes: usize,
        patience: Patience,
    ) -> Result<&[u8]> {
        self.reclaim();
        let mut frame = self.header(0, sequence, patience)?;
        self.start += HEADER_BYTES;
        let mut length = 0;
        loop {
            let refusal = match length + frame > max_bytes {
                true => Some(errors::packet_too_large()),
                false => match self.fill(length + frame, patience) {
                    Err(error) if heap::is_exhausted(&error) => Some(error),
                    outcome => outcome.map(|()| None)?,
                },
            };
            if let Some(refusal) = refusal {
                self.start += length;
                // Whether or not the rest arrives, the answer is the same.
                let _ = self.discard(frame, sequence);
                return Err(refusal);
            }
            length += frame;
            if frame < MAX_FRAME_BYTES {
                break;
            }
            frame = self.header(length, sequence, patience)?;
            let seam = self.start + length;
            self.buffer.copy_within(seam + HEADER_BYTES..self.end, seam);
            self.end -= HEADER_BYTES;
        }
        self.start += length;
        Ok(&self.buffer[self.start - length..self.start])
    }

    /// What has arrived after the last packet goes to TLS, so none of it can pass for protected.
    pub fn start_tls(&mut self, config: Arc<rustls::ServerConfig>) -> Result<()> {
        let started = self.transport.start_tls(config, &self.buffer[self.start..self.end]);
        self.start = self.end;
        started.map_err(|_| errors::read_failed())
    }

    fn reclaim(&mut self) {
        if self.start == self.end {
            (self.start, self.end) = (0, 0);
            if self.buffer.len() > MAX_IDLE_BUFFER_BYTES {
                self.buffer = vec![0; INITIAL_BUFFER_BYTES];
            }
        }
    }

    /// The length in the header that lies `offset` bytes into the pending input.
    fn header(&mut self, offset: usize, sequence: &mut u8, patience: Patience) -> Result<usize> {
        self.fill(offset + HEADER_BYTES, patience)?;
        let header = &self.buffer[self.start + offset..];
        if header[3] != *sequence {
            return Err(errors::packets_out_of_order());
        }
        *sequence = sequence.wrapping_add(1);
        Ok(u32::from_le_bytes([header[0], header[1], header[2], 0]) as usize)
    }

    /// Skips the rest of a packet. A client reads no reply until it has sent everything.
    fn discard(&mut self, mut frame: usize, sequence: &mut u8) -> Result<()> {
        let patience = Patience::Until(Instant::now() + DISCARD_TIMEOUT);
        loop {
            let mut left = frame;
            while left > 0 {
                self.fill(1, patience)?;
                let skipped = left.min(self.end - self.start);
                self.start += skipped;
                left -= skipped;
            }
            if frame < MAX_FRAME_BYTES {
                return Ok(());
            }
            frame = self.header(0, sequence, patience)?;
            self.start += HEADER_BYTES;
        }
    }

    /// Reads until `wanted` bytes are pending.
    fn fill(&mut self, wanted: usize, patience: Patience) -> Result<()> {
        while self.end - self.start < wanted {
            if self.end == self.buffer.len() {
                self.make_room(wanted)?;
            }
            self.set_timeout(patience)?;
            match self.transport.read(&mut self.buffer[self.end..]) {
                Ok(0) => return Err(errors::read_failed()),
                Ok(count) => self.end += count,
                Err(error) => match error.kind() {
                    ErrorKind::Interrupted => {}
                    ErrorKind::WouldBlock | ErrorKind::TimedOut => return Err(patience.exhausted()),
                    _ => return Err(errors::read_failed()),
                },
            }
        }
        Ok(())
    }

    fn make_room(&mut self, wanted: usize) -> Result<()> {
        self.buffer.copy_within(self.start..self.end, 0);
        (self.start, self.end) = (0, self.end - self.start);
        if wanted > self.buffer.len() {
            // With some to spare, so that the next header, or a similar packet, fits too.
            let more = self.buffer.len().min(wanted + INITIAL_BUFFER_BYTES - self.buffer.len());
            heap::admit(more)?;
            self.buffer.reserve_exact(more);
            self.buffer.resize(self.buffer.len() + more, 0);
        }
        Ok(())
    }

    fn set_timeout(&mut self, patience: Patience) -> Result<()> {
        let timeout = match patience {
            Patience::Until(deadline) => deadline.saturating_duration_since(Instant::now()),
            Patience::Silence(timeout) => timeout,
        };
        if self.socket_timeout != Some(timeout) {
            // A timeout of zero is refused, and means that the time is up.
            self.transport
                .socket
                .set_read_timeout(Some(timeout))
                .map_err(|_| patience.exhausted())?;
            self.socket_timeout = Some(timeout);
        }
        Ok(())
    }
}

impl Patience {
    fn exhausted(self) -> Error {
        match self {
            Self::Until(_) => errors::read_timed_out(),
            Self::Silence(_) => errors::inactive(),
        }
    }
}
