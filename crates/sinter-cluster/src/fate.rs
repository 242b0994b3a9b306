//! What became of an attempt.
//!
//! One rule resolves every doubt: anyone may record that an attempt aborted if its home has no
//! outcome for it, and must obey whichever outcome is there.

use std::collections::{BTreeMap, BTreeSet};

use sinter_store::errors::damaged;
use sinter_types::Result;

use crate::backend::{Admission, Batch, Check, Stored, Verdict, Write};
use crate::format::{AttemptId, keys};
use crate::{Link, Timestamp};

const COMMITTED: u8 = 1;
const ABORTED: u8 = 0;

const MAX_REMEMBERED: usize = 1 << 14;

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
    /// Never waits for the attempts. One round at most, unless one of them is older than some horizon.
    pub fn fates(&self, attempts: &[AttemptId]) -> Result<Vec<Fate>> {
        let own = self.own_fates.lock();
        let remembered = |attempt| own.get(attempt).copied().unwrap_or(Fate::Undecided);
        let mut fates: Vec<_> = attempts.iter().map(remembered).collect();
        drop(own);
        let mut open: Vec<_> = attempts.iter().copied().zip(&mut fates).collect();
        open.retain(|(_, fate)| **fate == Fate::Undecided);
        self.read_outcomes(&mut open)?;

        // The horizon that this node has seen may be another partition's. Only the home's own rules
        // out a commit, and the outcome must be looked for after that.
        let horizon = self.marks().horizon;
        open.retain(|(attempt, fate)| **fate == Fate::Undecided && attempt.begun < horizon);
        if !open.is_empty() {
            let homes = Vec::from_iter(BTreeSet::from_iter(open.iter().map(|(it, _)| it.home)));
            let statuses: BTreeMap<_, _> = homes.iter().zip(self.status(&homes)?).collect();
            open.retain(|(attempt, _)| {
                statuses.get(&attempt.home).is_some_and(|home| attempt.begun < home.marks.horizon)
            });
            open.iter_mut().for_each(|(_, fate)| **fate = Fate::Forgotten);
            self.read_outcomes(&mut open)?;
        }
        Ok(fates)
    }

    /// Spares this node a round when it meets what its own attempt has announced.
    pub(crate) fn remember(&self, attempt: AttemptId, fate: Fate) {
        let mut own = self.own_fates.lock();
        own.insert(attempt, fate);
        if own.len() > MAX_REMEMBERED {
            own.pop_first();
        }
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

    fn read_outcomes(&self, attempts: &mut [(AttemptId, &mut Fate)]) -> Result<()> {
        let addresses: Vec<_> = attempts.iter().map(|(it, _)| keys::outcome_address(*it)).collect();
        for ((_, fate), outcome) in attempts.iter_mut().zip(self.get(&addresses)?) {
            **fate = outcome.map_or(Ok(**fate), |outcome| Fate::of_outcome(&outcome))?;
        }
        Ok(())
    }
}
