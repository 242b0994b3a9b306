//! The settings that all nodes share. Those that guard data outlive the server.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use sinter_types::{Uuid, Value};

use crate::Feed;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Policy {
    /// A schema change by an account without SCHEMA_APPROVE is only a request.
    pub schema_approval: bool,
    /// How long after its end a schema change can be undone.
    pub undo_retention: Duration,
    /// The share of one core that a job may take while other statements run.
    pub job_cpu_percent: u64,
    /// The share of one core that the cleaner may take. Zero turns it off.
    pub cleaner_cpu_percent: u64,
    /// Whether log-fed indexes are kept up.
    pub follows_indexes: bool,
    /// The source of all its GTIDs. It is nil until the first start.
    pub server_uuid: Uuid,
    /// A file of the binary log ends with the transaction that takes it to this size.
    pub binlog_file_bytes: u64,
    /// How long a file is kept after its end. Zero is for ever.
    pub binlog_retention: Duration,
    /// What all files may take together, whoever still needs them.
    pub binlog_space_bytes: u64,
    /// The GTIDs of other servers whose data came in by a dump.
    pub imported_gtids: String,
    /// In order of name.
    pub feeds: Vec<Feed>,
    /// The other variables that SET GLOBAL has set, in its order. A server that starts alone forgets them.
    pub globals: Vec<(String, Value)>,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            job_cpu_percent: 45,
            cleaner_cpu_percent: 1,
            follows_indexes: true,
            server_uuid: Uuid::nil(),
            binlog_file_bytes: 256 << 20,
            binlog_retention: Duration::from_secs(30 * 24 * 60 * 60),
            binlog_space_bytes: 20 << 30,
            imported_gtids: String::new(),
            feeds: Vec::new(),
            globals: Vec::new(),
            schema_approval: false,
            undo_retention: Duration::from_secs(24 * 60 * 60),
        }
    }
}
