//! One attempt to commit: its announcements, and what it leaves behind.

use std::collections::BTreeSet;

use sinter_types::Result;

use super::Setback;
use super::leftovers::Leftover;
use super::patience::Patience;
use super::plan::{HintWrite, Plan, RowWrite};
use super::rules::Rules;
use crate::backend::{Address, Admission, Batch, Check, Partition, Verdict, Write};
use crate::backlog::Backlog;
use crate::format::Intent;
use crate::transaction::Grounds;
use crate::{ClusterTransaction, Fate, Link, Timestamp};

pub struct Attempt<'a> {
    pub transaction: &'a ClusterTransaction<'a>,
    pub link: &'a Link,
    pub rules: &'a Rules,
    pub plan: &'a Plan<'a>,
    pub grounds: &'a mut Grounds,
    pub patience: &'a Patience<'a>,
    pub base: Timestamp,
    /// That of `rules`, or a later one that agrees with them.
    pub schema_version: u64,
    /// The rows that may have its intent.
    pub intents: BTreeSet<&'a Address>,
    /// The other keys that it may have announced.
    announced: BTreeSet<Address>,
}

/// A piece of a batch.
#[derive(Clone, Copy)]
pub enum Step<'a, 'v> {
    Row(&'a RowWrite<'a>),
    Hint(&'a HintWrite<'a>),
    Put(&'v Address, &'v [u8]),
    /// It adds nothing, but every batch raises its partition's fence.
    Fence(Partition),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    Announce,
    Decide,
}

impl<'a> Attempt<'a> {
    pub fn new(
        transaction: &'a ClusterTransaction<'a>,
        rules: &'a Rules,
        plan: &'a Plan<'a>,
        grounds: &'a mut Grounds,
        patience: &'a Patience<'a>,
        base: Timestamp,
    ) -> Self {
        let (link, schema_version) = (&transaction.node.link, rules.catalog.version());
        let (intents, announced) = Default::default();
        Self {
            transaction,
            link,
            rules,
            plan,
            grounds,
            patience,
            base,
            schema_version,
            intents,
            announced,
        }
    }

    /// Returns once every batch is acknowledged. The way of the steps is clear.
    pub fn announce<'v>(&mut self, steps: Vec<Step<'a, 'v>>) -> Result<(), Setback> {
        let mut backlog: Backlog<_> = steps.into_iter().map(|it| (it.partition(), it)).collect();
        while !backlog.is_empty() {
            self.transaction.locks.interrupt.check()?;
            let (mut batches, contents) =
                backlog.next_round(|step, batch| self.add(*step, Phase::Announce, batch));
            batches.iter_mut().for_each(|batch| self.admit(batch));
            let (mut conflicting, mut fenced, mut setback) = (Vec::new(), Vec::new(), None);
            for (verdict, (_, steps)) in self.link.write(batches).into_iter().zip(contents) {
                match verdict {
                    Verdict::Committed { .. } => self.note_acknowledged(&steps),
                    Verdict::Conflict(_) => conflicting.extend(steps),
                    Verdict::Fenced => fenced.extend(steps),
                    Verdict::Expired => setback = setback.or(Some(Setback::Again)),
                    Verdict::Failed(error) => setback = Some(Setback::Failed(error)),
                    Verdict::Unknown(error) => {
                        self.note_sent(&steps);
                        setback = Some(Setback::Failed(error));
                    }
                }
            }
            setback.map_or(Ok(()), Err)?;
            if !fenced.is_empty() {
                self.follow_catalog()?;
            }
            if !conflicting.is_empty() {
                self.look_again(&conflicting)?;
            }
            backlog.extend(conflicting.into_iter().chain(fenced).map(|it| (it.partition(), it)));
        }
        Ok(())
    }

    pub fn has_announced(&self, address: &Address) -> bool {
        self.announced.contains(address)
    }

    pub fn admit(&self, batch: &mut Batch) {
        let schema_version = self.schema_version;
        batch.admission = Some(Admission { begun: self.plan.attempt.begun, schema_version });
        batch.raise.fence = schema_version;
    }

    /// Goes on under the latest catalog version, unless that asks for another plan. Otherwise changes
    /// to other tables would keep a large transaction from ever committing.
    pub fn follow_catalog(&mut self) -> Result<(), Setback> {
        self.patience.spend()?;
        let latest = Rules::of(self.transaction, self.transaction.node.refresh_catalog()?)?;
        self.schema_version = latest.catalog.version();
        let holds = latest.agree_with(self.rules) && !self.plan.has_unfinished_keys();
        if holds { Ok(()) } else { Err(Setback::Again) }
    }

    pub fn add(&self, step: Step<'a, '_>, phase: Phase, batch: &mut Batch) {
        match step {
            Step::Row(row) => self.add_row(row, phase, batch),
            Step::Hint(HintWrite { address, unique }) => {
                if let Some(unique) = unique {
                    let keys = unique.range.to_bytes();
                    let examined =
                        self.grounds.free_keys.get(&keys.start).copied().unwrap_or_default();
                    batch.checks.push(Check::NoneNewer(keys, examined));
                }
                batch.writes.push(Write::Put(address.key.clone(), Vec::new()));
            }
            Step::Put(address, value) => {
                batch.writes.push(Write::Put(address.key.clone(), value.into()))
            }
            Step::Fence(_) => {}
        }
    }

    /// Settles the intent that the cell may have, in the same write.
    fn add_row(&self, row: &RowWrite<'_>, phase: Phase, batch: &mut Batch) {
        let (key, found) = (&row.address.key, self.found(&row.address));
        batch.checks.push(Check::Unchanged(key.clone(), found.and_then(|it| it.stored_version)));
        if phase == Phase::Decide && row.next.is_none() {
            return;
        }
        let mut cell = found.map(|found| found.cell.clone()).unwrap_or_default();
        batch.writes.extend(found.and_then(|found| cell.settle(key, found.fate?)));
        match (phase, row.next.as_ref().map(|next| next.undecided())) {
            (Phase::Decide, Some(next)) => batch.writes.extend(cell.advance(key, next)),
            (_, next) => cell.intent = Some(Intent { attempt: self.plan.attempt, next }),
        }
        batch.writes.push(cell.write(key));
    }

    fn note_acknowledged(&mut self, steps: &[Step<'a, '_>]) {
        self.patience.note_progress();
        self.note_sent(steps);
        for step in steps {
            if let Step::Fence(partition) = step {
                self.transaction.node.commits.note_fenced(*partition, self.schema_version);
            }
        }
    }

    fn note_sent(&mut self, steps: &[Step<'a, '_>]) {
        for step in steps {
            match *step {
                Step::Row(row) => {
                    self.intents.insert(&row.address);
                }
                Step::Hint(HintWrite { address, .. }) | Step::Put(address, _) => {
                    self.announced.insert(address.clone());
                }
                Step::Fence(_) => {}
            }
        }
    }

    /// No deciding batch is under way, and none will be. So the attempt has aborted even if that
    /// cannot be recorded, which only spares its rivals a wait.
    pub fn withdraw(&mut self, leftovers: &mut Vec<Leftover>) {
        if self.intents.is_empty() && self.announced.is_empty() {
            return;
        }
        if let Err(error) = self.link.abort(self.plan.attempt) {
            tracing::debug!("an abort is not recorded: {}", error.message());
        }
        self.leave(Fate::Aborted, leftovers);
        leftovers.extend(std::mem::take(&mut self.announced).into_iter().map(Leftover::Garbage));
    }

    pub fn leave(&self, fate: Fate, leftovers: &mut Vec<Leftover>) {
        let attempt = self.plan.attempt;
        if !self.intents.is_empty() || !self.announced.is_empty() {
            self.link.remember(attempt, fate);
        }
        let intent = |&row: &&Address| Leftover::Intent((row.clone(), attempt, fate));
        leftovers.extend(self.intents.iter().map(intent));
    }
}

impl Step<'_, '_> {
    pub fn partition(&self) -> Partition {
        match self {
            Self::Row(RowWrite { address, .. }) | Self::Hint(HintWrite { address, .. }) => {
                address.partition
            }
            Self::Put(address, _) => address.partition,
            Self::Fence(partition) => *partition,
        }
    }
}
