//! Deleting the debris of the attempts behind the horizon, and then their outcomes.
//!
//! An outcome goes last, so whoever finds none knows that no committed intent is left. Tombstones
//! wait for a second pass: without one, a snapshot would find a past version of the deleted row.

use sinter_types::Result;

use crate::backend::{Address, Check, Item, Scan, Write};
use crate::backlog::Backlog;
use crate::format::{AttemptId, Cell, Debris, keys};
use crate::settle::{discard, settle_all};
use crate::{Fate, Link, Timestamp};

const OUTCOMES_PER_PAGE: usize = 2048;
const TOMBSTONES_AT_ONCE: usize = 2048;

/// One page of what is due.
#[derive(Default)]
struct Due {
    /// Each piece with its commit.
    debris: Vec<(Debris, AttemptId, Timestamp)>,
    /// The outcomes, and the parts of their debris, that no later page needs.
    spent: Vec<Address>,
}

pub fn has_outcomes(link: &Link) -> Result<bool> {
    let (partitions, keys) = (&link.layout.homes(), keys::starting_with(keys::OUTCOME));
    Ok(!link.first_items(Scan { partitions, keys, reverse: false, limit: 1 })?.is_empty())
}

/// Every partition must have the horizon.
pub fn collect(link: &Link, horizon: Timestamp) -> Result<()> {
    for_each_page(link, horizon, |due| {
        let (mut intents, mut obsolete) = (Vec::new(), Vec::new());
        for (piece, attempt, committed) in due.debris {
            match piece {
                Debris::Intent(row) => intents.push((row, attempt, Fate::Committed(committed))),
                Debris::Obsolete(address) => obsolete.push(address),
                Debris::Tombstone(_) => {}
            }
        }
        settle_all(link, &intents)?;
        discard(link, &obsolete)
    })?;
    for_each_page(link, horizon, |due| {
        let rows = due.debris.into_iter().filter_map(|(piece, ..)| match piece {
            Debris::Tombstone(row) => Some(row),
            _ => None,
        });
        remove_tombstones(link, &rows.collect::<Vec<_>>(), horizon)?;
        discard(link, &due.spent)
    })
}

/// Deletes those of the rows that are bare tombstones behind the horizon. One that is written
/// meanwhile stays, with its batch, for the sweep.
pub fn remove_tombstones(link: &Link, rows: &[Address], horizon: Timestamp) -> Result<()> {
    for rows in rows.chunks(TOMBSTONES_AT_ONCE) {
        let mut steps = Vec::new();
        for (row, stored) in rows.iter().zip(link.get(rows)?) {
            if Cell::read(stored.as_ref())?.bare_tombstone().is_some_and(|time| time <= horizon) {
                steps.push((row.partition, (&row.key, stored.map(|it| it.version))));
            }
        }
        let mut backlog = Backlog::from_iter(steps);
        while !backlog.is_empty() {
            let (batches, _) = backlog.next_round(|&(key, version), batch| {
                batch.checks.push(Check::Unchanged(key.clone(), version));
                batch.writes.push(Write::Delete(key.clone()));
            });
            for verdict in link.write(batches) {
                verdict.has_landed()?;
            }
        }
    }
    Ok(())
}

/// No attempt that began below the horizon can still be decided, so both passes see the same.
fn for_each_page(
    link: &Link,
    horizon: Timestamp,
    mut visit: impl FnMut(Due) -> Result<()>,
) -> Result<()> {
    let partitions = &link.layout.homes();
    let mut rest = Some(keys::begun_before(keys::OUTCOME, horizon));
    let mut current = None;
    while let Some(keys) = rest {
        let page =
            link.page(Scan { partitions, keys, reverse: false, limit: OUTCOMES_PER_PAGE })?;
        let mut due = Due::default();
        page.items.iter().try_for_each(|item| due.add(item, &mut current, horizon))?;
        rest = page.rest;
        if rest.is_none() {
            due.end_attempt(current.take(), horizon);
        }
        visit(due)?;
    }
    Ok(())
}

impl Due {
    /// `current` is the last outcome that the scan has met. The parts of its debris follow it.
    fn add(
        &mut self,
        item: &Item,
        current: &mut Option<(AttemptId, Fate)>,
        horizon: Timestamp,
    ) -> Result<()> {
        let (attempt, is_part) = keys::split_outcome(&item.address.key)?;
        if !is_part {
            let ended = current.replace((attempt, Fate::of_outcome(&item.stored)?));
            self.end_attempt(ended, horizon);
        }
        match current.filter(|(own, _)| *own == attempt) {
            Some((_, Fate::Committed(committed))) if committed > horizon => return Ok(()),
            Some((_, Fate::Committed(committed))) => {
                let pieces = Debris::read_all(item)?.into_iter();
                self.debris.extend(pieces.map(|piece| (piece, attempt, committed)));
            }
            _ => {}
        }
        self.spent.extend(is_part.then(|| item.address.clone()));
        Ok(())
    }

    fn end_attempt(&mut self, ended: Option<(AttemptId, Fate)>, horizon: Timestamp) {
        match ended {
            Some((_, Fate::Committed(committed))) if committed > horizon => {}
            Some((attempt, _)) => self.spent.push(keys::outcome_address(attempt)),
            None => {}
        }
    }
}
