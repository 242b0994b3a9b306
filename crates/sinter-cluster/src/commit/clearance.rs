//! Making sure that the checks of an attempt's steps stand for what they should.
//!
//! A row is clear if what is known of its cell shows the version that the transaction read, and no
//! undecided intent. A unique key is clear if each of its hints up to some version is stale, or is
//! given up by the attempt.

use std::collections::BTreeSet;

use sinter_store::errors::overtaken;

use super::attempt::{Attempt, Step};
use super::plan::{RowWrite, UniqueKey};
use super::{ROWS_AT_ONCE, Setback};
use crate::backend::Address;
use crate::format::{AttemptId, RowVersion};
use crate::read::{self, Found};
use crate::survey::{Search, survey};

impl Attempt<'_> {
    pub fn found(&self, row: &Address) -> Option<&Found> {
        self.grounds.rows.get(row).map(|known| &known.found)
    }

    /// Reads nothing if the statements have found the way clear.
    pub fn clear_way(&mut self, steps: &[Step<'_, '_>]) -> Result<(), Setback> {
        self.clear_rows(rows_among(steps).collect())?;
        self.clear_keys(keys_among(steps).collect())
    }

    /// After one of the steps' checks has failed.
    pub fn look_again(&mut self, steps: &[Step<'_, '_>]) -> Result<(), Setback> {
        self.patience.spend()?;
        self.read_again(&rows_among(steps).collect::<Vec<_>>())?;
        for key in keys_among(steps) {
            self.grounds.free_keys.remove(key.range.start.as_slice());
        }
        self.clear_way(steps)
    }

    fn clear_rows(&mut self, mut rows: Vec<&RowWrite<'_>>) -> Result<(), Setback> {
        loop {
            rows.retain(|row| self.rival_on(row).is_some());
            if rows.is_empty() {
                return Ok(());
            }
            let rivals = rows.iter().filter_map(|row| self.rival_on(row)).collect();
            self.patience.outlast(self.plan.attempt, rivals)?;
            self.read_again(&rows)?;
        }
    }

    fn rival_on(&self, row: &RowWrite<'_>) -> Option<AttemptId> {
        self.found(&row.address)?.rival()
    }

    fn read_again(&mut self, rows: &[&RowWrite<'_>]) -> Result<(), Setback> {
        let mut is_plan_current = true;
        for rows in rows.chunks(ROWS_AT_ONCE) {
            let addresses: Vec<_> = rows.iter().map(|row| row.address.clone()).collect();
            for (row, latest) in rows.iter().zip(read::latest(self.link, &addresses)?) {
                let Some(known) = self.grounds.rows.get_mut(&row.address) else { continue };
                if !row.is_copy && !known.is_same_version(&latest) {
                    return Err(overtaken().into());
                }
                // A job has rewritten the row, or made the copy.
                let is_only_locked = row.next.is_none() && !row.is_copy;
                is_plan_current &= is_only_locked || live(&known.found) == live(&latest);
                known.found = latest;
            }
        }
        if is_plan_current { Ok(()) } else { Err(Setback::Again) }
    }

    fn clear_keys(&mut self, mut keys: Vec<&UniqueKey<'_>>) -> Result<(), Setback> {
        loop {
            keys.retain(|key| !self.grounds.free_keys.contains_key(key.range.start.as_slice()));
            if keys.is_empty() {
                return Ok(());
            }
            let searches: Vec<_> = keys
                .iter()
                .map(|key| Search::new(self.link, key.table, key.index, &key.range))
                .collect();
            let (mut rivals, mut duplicate) = (BTreeSet::new(), None);
            for (key, survey) in keys.iter().zip(survey(self.link, &searches, &|_, _| false)?) {
                if survey.holders.iter().any(|holder| !self.plan.obsolete.contains(&holder.hint)) {
                    if key.is_ready {
                        return Err(overtaken().into());
                    }
                    duplicate = duplicate.or(Some(key));
                } else if survey.undecided.is_empty() {
                    self.grounds.free_keys.insert(key.range.start.to_vec(), survey.version);
                }
                rivals.extend(survey.undecided);
            }
            if let Some(key) = duplicate {
                // The holder may be one of its own rows, which another node has changed since the plan.
                let plan = self.plan;
                self.read_again(&plan.rows.iter().collect::<Vec<_>>())?;
                return Err(key.duplicate().into());
            }
            self.patience.outlast(self.plan.attempt, rivals)?;
        }
    }
}

fn live(found: &Found) -> Option<&RowVersion> {
    found.visible.as_ref().filter(|version| version.image.is_some())
}

fn rows_among<'a>(steps: &[Step<'a, '_>]) -> impl Iterator<Item = &'a RowWrite<'a>> {
    steps.iter().filter_map(|step| if let Step::Row(row) = *step { Some(row) } else { None })
}

fn keys_among<'a>(steps: &[Step<'a, '_>]) -> impl Iterator<Item = &'a UniqueKey<'a>> {
    steps
        .iter()
        .filter_map(|step| if let Step::Hint(hint) = *step { hint.unique.as_ref() } else { None })
}
