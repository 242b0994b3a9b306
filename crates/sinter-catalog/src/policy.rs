//! The settings that all nodes share. Those that guard data outlive the server.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use sinter_types::Value;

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
    /// The other variables that SET GLOBAL has set, in its order. A server that starts alone forgets them.
    pub globals: Vec<(String, Value)>,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            job_cpu_percent: 45,
            cleaner_cpu_percent: 1,
            globals: Vec::new(),
            schema_approval: false,
            undo_retention: Duration::from_secs(24 * 60 * 60),
        }
    }
}
