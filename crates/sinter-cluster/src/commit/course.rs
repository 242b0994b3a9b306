//! The course of an attempt: announce, look, decide, and leave the rest to be settled.

use sinter_types::Result;

use super::attempt::{Attempt, Phase, Step};
use super::leftovers::Leftover;
use super::references::Look;
use super::{Setback, decision};
use crate::backend::Batch;
use crate::backlog::{STEPS_PER_BATCH, bytes_of};
use crate::{Fate, Timestamp};

impl<'a> Attempt<'a> {
    pub fn run(mut self, leftovers: &mut Vec<Leftover>) -> Result<(), Setback> {
        let result = self.announce_and_decide();
        // Some were free only because this plan gives up their hints.
        self.grounds.free_keys.clear();
        match result {
            Ok(committed) => self.leave(Fate::Committed(committed), leftovers),
            Err(Setback::InDoubt(_)) => {}
            Err(_) => self.withdraw(leftovers),
        }
        if matches!(result, Ok(_) | Err(Setback::InDoubt(_))) {
            self.transaction.node.written.note(self.plan.written_keys());
        }
        result.map(drop)
    }

    fn announce_and_decide(&mut self) -> Result<Timestamp, Setback> {
        let (plan, home) = (self.plan, self.plan.attempt.home);
        let mut steps: Vec<_> = plan.rows.iter().map(Step::Row).collect();
        steps.extend(plan.hints.iter().map(Step::Hint));
        self.clear_way(&steps)?;

        let references = self.transaction.references.borrow();
        let look =
            Look::new(self.transaction, &self.rules.catalog, &references, &plan.late_searches);
        let (mut at_home, mut announced): (Vec<_>, Vec<_>) =
            steps.into_iter().partition(|step| step.partition() == home);
        if !look.is_empty() || !self.fits_in_decision(&at_home) {
            announced.append(&mut at_home);
        }
        let unfenced =
            look.unfenced_partitions(&self.transaction.node.commits, self.schema_version);
        announced.extend(unfenced.into_iter().map(Step::Fence));
        let body = decision::logged_body(self.transaction.writes.body(), &self.rules.tables)?;
        self.announce(announced)?;
        look.run(self)?;
        self.decide(&at_home, &body)
    }

    fn fits_in_decision(&self, steps: &[Step<'a, '_>]) -> bool {
        let mut batch = Batch::new(self.plan.attempt.home);
        steps
            .iter()
            .take(STEPS_PER_BATCH)
            .for_each(|step| self.add(*step, Phase::Decide, &mut batch));
        steps.len() <= STEPS_PER_BATCH && bytes_of(&batch.writes) <= decision::SHARE_BYTES
    }
}
