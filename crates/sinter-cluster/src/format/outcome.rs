//! What became of an attempt, and how its home records that.

use sinter_store::errors::damaged;
use sinter_types::Result;

use super::{AttemptId, keys};
use crate::Timestamp;
use crate::backend::{Batch, Check, Stored, Write};

const COMMITTED: u8 = 1;
const ABORTED: u8 = 0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Committed(Timestamp),
    Aborted,
    /// It had no outcome when this was asked.
    Undecided,
    /// It can no longer commit, but may have done so. If so, all its intents were settled before
    /// this was learned. So an intent that a later read still finds has aborted.
    Forgotten,
}

impl Fate {
    pub fn of_outcome(outcome: &Stored) -> Result<Self> {
        match outcome.value.first() {
            Some(&COMMITTED) => Ok(Self::Committed(outcome.stamp)),
            Some(&ABORTED) => Ok(Self::Aborted),
            _ => Err(damaged("outcome")),
        }
    }
}

impl Batch {
    /// A batch that records the attempt's outcome, unless it has one. That is its first check.
    pub fn concluding(attempt: AttemptId, commits: bool) -> Self {
        let key = keys::outcome_address(attempt).key;
        let mut batch = Self::new(attempt.home);
        batch.checks.push(Check::Unchanged(key.clone(), None));
        batch.writes.push(Write::Put(key, vec![if commits { COMMITTED } else { ABORTED }]));
        batch
    }
}
