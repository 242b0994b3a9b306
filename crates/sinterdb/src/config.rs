//! What a server is started with.

use std::path::PathBuf;

use bytesize::ByteSize;
use serde::Deserialize;

/// Also the form of the `--config` file, in which every key is optional.
#[derive(Clone, Debug, Deserialize, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// The directory that holds the databases. It is created if it is missing.
    pub data: PathBuf,
    /// `HOST:PORT` for MySQL clients. Port 0 picks a free one.
    pub listen: String,
    /// The budget for caches and write buffers.
    pub memory: ByteSize,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            data: "./sinter-data".into(),
            listen: "127.0.0.1:3306".to_owned(),
            memory: ByteSize::gib(1),
        }
    }
}
