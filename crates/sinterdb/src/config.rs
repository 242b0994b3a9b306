//! What a server is started with.

use std::fmt;
use std::path::PathBuf;

use bytesize::ByteSize;
use serde::Deserialize;

/// Also the form of the `--config` file, in which every key is optional.
#[derive(Clone, Debug, Deserialize, PartialEq)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    /// The directory that holds the databases. It is created if it is missing.
    pub data: PathBuf,
    /// `HOST:PORT` for MySQL clients. Port 0 picks a free one.
    pub listen: String,
    /// The budget for caches and write buffers.
    pub memory: ByteSize,
    /// A PEM file with the server's certificate, then those of its issuers. Without it, the server
    /// makes a self-signed certificate and keeps it in `data`.
    pub tls_cert: Option<PathBuf>,
    /// A PEM file with the key of `tls_cert`.
    pub tls_key: Option<PathBuf>,
    /// For the root account of a new data directory, which can then log in from any host.
    #[serde(skip)]
    pub root_password: Password,
}

/// Text that debugging output leaves out. Empty for no password.
#[derive(Clone, Default, PartialEq)]
pub struct Password(pub String);

impl fmt::Debug for Password {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Password").finish_non_exhaustive()
    }
}

impl Default for Config {
    fn default() -> Self {
        Self {
            data: "./sinter-data".into(),
            listen: "127.0.0.1:3306".to_owned(),
            memory: ByteSize::gib(1),
            tls_cert: None,
            tls_key: None,
            root_password: Password::default(),
        }
    }
}
