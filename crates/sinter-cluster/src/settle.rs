//! Turning the intents of decided attempts into row versions, or into nothing.
//!
//! Anyone may do it, at any time and any number of times: each write is checked against the version
//! of the cell that showed the intent. That also makes `Forgotten` safe to take for an abort.

use sinter_types::Result;

use crate::backend::{Address, Batch, Check, Version, Write};
use crate::backlog::Backlog;
use crate::format::{AttemptId, Cell};
use crate::{Fate, Link};

const ROWS_AT_ONCE: usize = 2048;

/// A row, an attempt that may have an intent on it, and a fate that was learned before the call.
pub type Unsettled = (Address, AttemptId, Fate);

/// Once it returns, none of the rows has its attempt's intent, unless that is undecided.
pub fn settle_all(link: &Link, intents: &[Unsettled]) -> Result<()> {
    for intents in intents.chunks(ROWS_AT_ONCE) {
        let mut open: Vec<_> =
            intents.iter().filter(|(.., fate)| *fate != Fate::Undecided).collect();
        while !open.is_empty() {
            open = try_to_settle(link, &open)?;
        }
    }
    Ok(())
}

/// Returns those in batches that lost to another writer.
fn try_to_settle<'a>(link: &Link, intents: &[&'a Unsettled]) -> Result<Vec<&'a Unsettled>> {
    let rows: Vec<_> = intents.iter().map(|(row, ..)| row.clone()).collect();
    let mut steps = Vec::new();
    for (&intent @ (row, attempt, _), stored) in intents.iter().zip(link.get(&rows)?) {
        let cell = Cell::read(stored.as_ref())?;
        if cell.intent.as_ref().is_some_and(|intent| intent.attempt == *attempt) {
            steps.push((row.partition, (intent, cell, stored.map(|it| it.version))));
        }
    }
    let (mut backlog, mut lost) = (Backlog::from_iter(steps), Vec::new());
    while !backlog.is_empty() {
        let (batches, contents) = backlog.next_round(add_settling);
        for (verdict, (_, steps)) in link.write(batches).into_iter().zip(contents) {
            if !verdict.has_landed()? {
                lost.extend(steps.into_iter().map(|(intent, ..)| intent));
            }
        }
    }
    Ok(lost)
}

fn add_settling(step: &(&Unsettled, Cell, Option<Version>), batch: &mut Batch) {
    let ((row, _, fate), mut cell, version) = step.clone();
    batch.checks.push(Check::Unchanged(row.key.clone(), version));
    batch.writes.extend(cell.settle(&row.key, *fate));
    batch.writes.push(cell.write(&row.key));
}

/// Deletes keys that nobody needs, and that nobody will write again.
pub fn discard(link: &Link, garbage: &[Address]) -> Result<()> {
    let mut backlog: Backlog<_> = garbage.iter().map(|it| (it.partition, &it.key)).collect();
    while !backlog.is_empty() {
        let (batches, _) =
            backlog.next_round(|key, batch| batch.writes.push(Write::Delete(key.to_vec())));
        for verdict in link.write(batches) {
            verdict.has_landed()?;
        }
    }
    Ok(())
}
