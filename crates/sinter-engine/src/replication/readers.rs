//! The connections that read the binary log.

use std::time::Duration;

use sinter_types::{Interrupt, Result};

use crate::Engine;
use crate::peers::Question;
use crate::process::LogReader;

/// Longer than it takes to expel a node that is silent.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(30);

pub fn on_all_nodes(engine: &Engine, interrupt: &Interrupt) -> Result<Vec<LogReader>> {
    let (others, _) = Question::LogReaders.ask(engine.store.peers(), ANSWER_TIMEOUT, interrupt)?;
    Ok([vec![engine.processes.log_readers()], others].concat().concat())
}
