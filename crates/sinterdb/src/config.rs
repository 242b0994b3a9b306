//! What a server is started with.

use std::fmt;
use std::path::PathBuf;

use bytesize::ByteSize;
use serde::Deserialize;
use sinter_cluster::backend::ServerUrl;
use sinter_feed::Queue;
use sinter_search::SearchUrl;

/// Also the form of the `--config` file, in which every key is optional.
#[derive(Clone, Debug, Deserialize, PartialEq)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    /// The directory that holds the databases. It is created if it is missing. A node of a cluster
    /// keeps only its keys, scratch files and search indexes there.
    pub data: PathBuf,
    /// Storage servers of the cluster to join. One that is up is enough to find the others.
    pub store: Vec<ServerUrl>,
    /// The same, for servers that hold only global indexes.
    pub index_store: Vec<ServerUrl>,
    /// Of a cluster that is being made.
    pub partitions: u16,
    /// `HOST:PORT` for MySQL clients. Port 0 picks a free one.
    pub listen: String,
    /// `HOST:PORT` for the console and the metrics, or `off`. Without it they are on 127.0.0.1:3380,
    /// or on a free port if that is taken.
    pub http: Option<String>,
    /// Names by which browsers reach the console, other than `localhost` and the machine's own.
    pub http_host: Vec<String>,
    /// For how many seconds a stop waits for statements and transactions to end.
    pub drain: u64,
    /// How the `sinter` command writes its log.
    pub log: LogFormat,
    /// The memory budget, by default half of the machine's. The `sinter` command holds itself to it.
    /// In another program it sizes the caches and the sorts.
    pub memory: Option<ByteSize>,
    /// The part of it for caches and write buffers: by default half, and without `memory` at most 1 GiB.
    pub cache: Option<ByteSize>,
    /// Where feeds may be sent.
    pub queue: Vec<Queue>,
    /// The OpenSearch that holds SEARCH and FULLTEXT indexes. Without it they are in `data`.
    pub search: Option<SearchUrl>,
    /// A PEM file with the server's certificate, then those of its issuers. Without it, the server
    /// makes a self-signed certificate and keeps it in `data`.
    pub tls_cert: Option<PathBuf>,
    /// A PEM file with the key of `tls_cert`.
    pub tls_key: Option<PathBuf>,
    /// The server that `sinter import` and `sinter backup` connect to.
    pub url: Option<ServerUrl>,
    /// For the root account of a new data directory, which can then log in from any host.
    #[serde(skip)]
    pub root_password: Password,
}

/// The form of a line of the log.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum LogFormat {
    #[default]
    Text,
    Json,
}

impl Config {
    /// All storage servers that are named. With none, the databases are in `data`.
    pub fn servers(&self) -> Vec<ServerUrl> {
        [&self.store[..], &self.index_store].concat()
    }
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
            store: Vec::new(),
            index_store: Vec::new(),
            partitions: 64,
            listen: "127.0.0.1:3306".to_owned(),
            http: None,
            http_host: Vec::new(),
            drain: 10,
            log: LogFormat::Text,
            memory: None,
            cache: None,
            queue: Vec::new(),
            search: None,
            tls_cert: None,
            tls_key: None,
            url: None,
            root_password: Password::default(),
        }
    }
}
