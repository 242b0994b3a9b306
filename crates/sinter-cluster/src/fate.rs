//! What became of an attempt.
//!
//! One rule resolves every doubt: anyone may record that an attempt aborted if its home has no
//! outcome for it, and must obey whichever outcome is there.

use sinter_store::errors::damaged;
use sinter_types::Result;

use crate::backend::{Admission, Batch, Check, Stored, Verdict, Write};
use crate::format::{AttemptId, keys};
use crate::{Link, Timestamp};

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

impl Link {
    /// Never waits for the attempts. One round, unless one of them is older than some horizon.
    pub fn fates(&self, attempts: &[AttemptId]) -> Result<Vec<Fate>> {
        let addresses: Vec<_> = attempts.iter().map(|&it| keys::outcome_address(it)).collect();
        let outcomes = self.get(&addresses)?;
        let horizon = self.marks().horizon;
        let fate = |(&attempt, outcome): (&AttemptId, Option<Stored>)| match outcome {
            Some(outcome) => Fate::of_outcome(&outcome),
            None if attempt.begun < horizon => self.fate_of_old(attempt),
            None => Ok(Fate::Undecided),
        };
        attempts.iter().zip(outcomes).map(fate).collect()
    }

    /// Aborts the attempt unless it is decided. The result is never `Undecided`.
    pub fn abort(&self, attempt: AttemptId) -> Result<Fate> {
        loop {
            // Without the admission, this could record an abort where a commit has been forgotten.
            let admission =
                Admission { begun: attempt.begun, schema_version: Admission::ANY_SCHEMA };
            let batch = Batch { admission: Some(admission), ..Batch::concluding(attempt, false) };
            match self.write(vec![batch]).pop() {
                Some(Verdict::Committed { .. }) => return Ok(Fate::Aborted),
                Some(Verdict::Failed(error) | Verdict::Unknown(error)) => return Err(error),
                _ => match self.fates(&[attempt])?.pop() {
                    Some(Fate::Undecided) | None => {}
                    Some(fate) => return Ok(fate),
                },
            }
        }
    }

    /// The horizon that this node has seen may be another partition's. Only the home's own rules
    /// out a commit, and the outcome must be looked for after that.
    fn fate_of_old(&self, attempt: AttemptId) -> Result<Fate> {
        if self.status(&[attempt.home])?.iter().any(|home| home.marks.horizon <= attempt.begun) {
            return Ok(Fate::Undecided);
        }
        let outcome = self.get(&[keys::outcome_address(attempt)])?.pop().flatten();
        outcome.map_or(Ok(Fate::Forgotten), |outcome| Fate::of_outcome(&outcome))
    }
}
