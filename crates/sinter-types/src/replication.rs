//! What a reader of the binary log asks for, and how it is answered.

use serde::{Deserialize, Serialize};

use crate::{GtidSet, Result};

/// How a replica introduces itself.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Replica {
    pub server_id: u32,
    pub host: String,
    pub port: u16,
}

pub struct DumpRequest {
    pub start: DumpStart,
    /// At the end of the log it waits for more.
    pub follows: bool,
    /// It knows the heartbeat of MySQL 8.0.28.
    pub takes_new_heartbeats: bool,
}

pub enum DumpStart {
    /// An empty name means the first file.
    At { file: String, offset: u64 },
    /// It has these transactions, and wants all others.
    Lacking(GtidSet),
}

pub trait EventSink {
    fn event(&mut self, event: &[u8]) -> Result<()>;

    /// Sends what is buffered. Fails if the reader has hung up.
    fn flush(&mut self) -> Result<()>;
}
