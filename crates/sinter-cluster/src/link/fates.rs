//! Finding out what became of an attempt.
//!
//! One rule resolves every doubt: anyone may record that an attempt aborted if its home has no
//! outcome for it, and must obey whichever outcome is there.

use std::collections::{BTreeMap, BTreeSet};

use sinter_types::Result;

use super::Link;
use crate::backend::{Admission, Batch, Verdict};
use crate::format::{AttemptId, Fate, keys};

const MAX_REMEMBERED: usize = 1 << 14;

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
