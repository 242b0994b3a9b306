//! A client that sends exactly the bytes that it is given, and checks the framing of what it gets.

use std::io::{BufReader, ErrorKind, Read, Write};
use std::net::{SocketAddr, TcpStream};

use super::HANG;

pub const MAX_FRAME_BYTES: usize = 0xFF_FFFF;

/// CONNECT_WITH_DB, PROTOCOL_41, TRANSACTIONS, SECURE_CONNECTION, MULTI_RESULTS and PLUGIN_AUTH.
const BASIC_CAPABILITIES: u32 = 1 << 3 | 1 << 9 | 1 << 13 | 1 << 15 | 1 << 17 | 1 << 19;

/// The answer to the greeting.
pub struct Handshake {
    pub more_capabilities: u32,
    pub collation_id: u8,
    pub user: &'static str,
    pub proof: &'static [u8],
    pub database: &'static str,
    pub plugin: &'static str,
}

impl Default for Handshake {
    fn default() -> Self {
        Self {
            more_capabilities: 0,
            collation_id: 255,
            user: "root",
            proof: b"",
            database: "",
            plugin: "caching_sha2_password",
        }
    }
}

impl Handshake {
    pub fn payload(&self) -> Vec<u8> {
        let mut payload = (BASIC_CAPABILITIES | self.more_capabilities).to_le_bytes().to_vec();
        payload.extend([0, 0, 0, 1, self.collation_id]);
        payload.extend([0; 23]);
        write!(payload, "{}\0", self.user).unwrap();
        payload.push(self.proof.len() as u8);
        payload.extend(self.proof);
        write!(payload, "{}\0{}\0", self.database, self.plugin).unwrap();
        payload
    }
}

#[derive(Debug, PartialEq)]
pub enum Reply {
    Ok(Outcome),
    Error(u16),
    Rows(ResultSet),
    Closed,
}

#[derive(Debug, PartialEq)]
pub struct Outcome {
    pub affected_rows: u64,
    pub insert_id: u64,
    pub status: u16,
    pub warnings: u16,
    pub info: String,
}

#[derive(Debug, PartialEq)]
pub struct ResultSet {
    pub rows: Vec<Vec<Option<Vec<u8>>>>,
    pub status: u16,
    pub warnings: u16,
}

pub struct Client {
    socket: BufReader<TcpStream>,
    sequence: u8,
}

impl Client {
    /// Connects, and leaves the greeting to be read.
    pub fn open(address: SocketAddr) -> Self {
        let socket = TcpStream::connect(address).unwrap();
        socket.set_read_timeout(Some(HANG)).unwrap();
        socket.set_nodelay(true).unwrap();
        Self { socket: BufReader::new(socket), sequence: 0 }
    }

    /// Answers the greeting, and leaves the server's verdict to be read.
    pub fn answer_greeting(address: SocketAddr, payload: &[u8]) -> Self {
        let mut client = Self::open(address);
        client.packet();
        client.send(payload);
        client
    }

    pub fn log_in(address: SocketAddr, handshake: &Handshake) -> Self {
        let mut client = Self::answer_greeting(address, &handshake.payload());
        client.reply().ok();
        client
    }

    /// Sends bytes with no framing. The server may hang up meanwhile, which the next read shows.
    pub fn send_bytes(&mut self, bytes: &[u8], next_sequence: u8) {
        let _ = self.socket.get_mut().write_all(bytes);
        self.sequence = next_sequence;
    }

    /// Sends the next packet of an exchange.
    pub fn send(&mut self, payload: &[u8]) {
        let frames = payload.chunks_exact(MAX_FRAME_BYTES);
        let last = frames.remainder();
        for frame in frames.chain([last]) {
            let bytes = [&frame.len().to_le_bytes()[..3], &[self.sequence], frame].concat();
            self.send_bytes(&bytes, self.sequence.wrapping_add(1));
        }
    }

    /// All that the server still sends, with no regard to framing.
    pub fn bytes_until_closed(&mut self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.socket.read_to_end(&mut bytes).unwrap();
        bytes
    }

    /// Starts an exchange.
    pub fn command(&mut self, payload: &[u8]) -> &mut Self {
        self.sequence = 0;
        self.send(payload);
        self
    }

    pub fn start_query(&mut self, sql: &str) -> &mut Self {
        self.command(&[b"\x03", sql.as_bytes()].concat())
    }

    pub fn query(&mut self, sql: &str) -> Reply {
        self.start_query(sql).reply()
    }

    #[track_caller]
    pub fn ok(&mut self, sql: &str) -> Outcome {
        self.query(sql).ok()
    }

    /// The next packet, or `None` if the server has hung up.
    pub fn try_packet(&mut self) -> Option<Vec<u8>> {
        let mut payload = Vec::new();
        loop {
            let mut header = [0; 4];
            self.read(&mut header)?;
            assert_eq!(header[3], self.sequence, "sequence number");
            self.sequence = self.sequence.wrapping_add(1);
            let (start, length) = (payload.len(), Fields(&header).integer(3) as usize);
            payload.resize(start + length, 0);
            self.read(&mut payload[start..])?;
            if length < MAX_FRAME_BYTES {
                return Some(payload);
            }
        }
    }

    /// The next packet, for a caller that has sent several commands without reading their replies.
    pub fn packet_of_any_exchange(&mut self) -> Option<Vec<u8>> {
        let mut header = [0; 4];
        self.read(&mut header)?;
        let mut payload = vec![0; Fields(&header).integer(3) as usize];
        self.read(&mut payload).map(|()| payload)
    }

    #[track_caller]
    pub fn packet(&mut self) -> Vec<u8> {
        self.try_packet().expect("the server hung up")
    }

    /// Reads a reply in the text protocol, with EOF packets.
    pub fn reply(&mut self) -> Reply {
        self.try_reply().unwrap_or(Reply::Closed)
    }

    fn try_reply(&mut self) -> Option<Reply> {
        let first = self.try_packet()?;
        let column_count = match first[0] {
            0x00 => return Some(Reply::Ok(Fields(&first[1..]).outcome())),
            0xFF => return Some(Reply::Error(Fields(&first[1..]).integer(2) as u16)),
            _ => Fields(&first).length(),
        };
        for _ in 0..column_count {
            assert!(self.try_packet()?.starts_with(b"\x03def"), "a column definition");
        }
        assert_eq!(self.try_packet()?[0], 0xFE, "an EOF after the columns");
        let mut rows = Vec::new();
        loop {
            match self.try_packet()?[..] {
                [0xFF, low, high, ..] => {
                    return Some(Reply::Error(u16::from_le_bytes([low, high])));
                }
                [0xFE, warnings_low, warnings_high, low, high] => {
                    let warnings = u16::from_le_bytes([warnings_low, warnings_high]);
                    let status = u16::from_le_bytes([low, high]);
                    return Some(Reply::Rows(ResultSet { rows, status, warnings }));
                }
                ref row => {
                    let mut fields = Fields(row);
                    rows.push((0..column_count).map(|_| fields.value()).collect());
                    assert!(fields.0.is_empty(), "bytes after a row's last value");
                }
            }
        }
    }

    fn read(&mut self, buffer: &mut [u8]) -> Option<()> {
        let read = self.socket.read_exact(buffer);
        let timed_out = read.as_ref().is_err_and(|error| error.kind() == ErrorKind::WouldBlock);
        assert!(!timed_out, "the server does not answer");
        read.ok()
    }
}

impl Reply {
    #[track_caller]
    pub fn ok(self) -> Outcome {
        match self {
            Self::Ok(outcome) => outcome,
            other => panic!("expected OK, got {other:?}"),
        }
    }

    #[track_caller]
    pub fn result_set(self) -> ResultSet {
        match self {
            Self::Rows(result_set) => result_set,
            other => panic!("expected rows, got {other:?}"),
        }
    }

    /// The first value of the first row.
    #[track_caller]
    pub fn value(self) -> Vec<u8> {
        self.result_set().rows.swap_remove(0).swap_remove(0).expect("not NULL")
    }
}

struct Fields<'a>(&'a [u8]);

impl Fields<'_> {
    fn integer(&mut self, width: usize) -> u64 {
        let bytes = self.0.split_off(..width).unwrap();
        bytes.iter().rev().fold(0, |high, &byte| high << 8 | u64::from(byte))
    }

    fn length(&mut self) -> u64 {
        match self.integer(1) {
            0xFC => self.integer(2),
            0xFD => self.integer(3),
            0xFE => self.integer(8),
            short => short,
        }
    }

    fn value(&mut self) -> Option<Vec<u8>> {
        if let [0xFB, rest @ ..] = self.0 {
            self.0 = rest;
            return None;
        }
        let length = self.length() as usize;
        Some(self.0.split_off(..length).unwrap().to_vec())
    }

    fn outcome(mut self) -> Outcome {
        let (affected_rows, insert_id) = (self.length(), self.length());
        let (status, warnings) = (self.integer(2) as u16, self.integer(2) as u16);
        let info = if self.0.is_empty() { Vec::new() } else { self.value().unwrap() };
        Outcome { affected_rows, insert_id, status, warnings, info: info.try_into().unwrap() }
    }
}
