//! The deciding batch, with the log record and the debris.

use std::borrow::Cow;
use std::sync::Arc;

use sinter_catalog::{Table, Tenure};
use sinter_store::errors::outcome_unknown;
use sinter_store::format::log::{self, LoggedRow};
use sinter_types::errors::internal;
use sinter_types::{Error, Result};

use super::Setback;
use super::attempt::{Attempt, Phase, Step};
use crate::backend::{Address, Batch, Verdict, Write};

use crate::format::{Debris, Record, keys};
use crate::{Fate, Timestamp};

/// The most that the steps, the record and the debris may each take of the batch.
pub const SHARE_BYTES: usize = Batch::USUAL_BYTES / 3;

/// Readers fetch outcomes, so longer debris lies apart.
const DEBRIS_IN_OUTCOME_BYTES: usize = 512;

impl<'a> Attempt<'a> {
    /// Everything but `steps` is announced.
    pub fn decide(&mut self, steps: &[Step<'a, '_>], body: &[u8]) -> Result<Timestamp, Setback> {
        loop {
            let batch = self.deciding_batch(steps, body)?;
            self.transaction.locks.interrupt.check()?;
            match self.link.write(vec![batch]).pop() {
                Some(Verdict::Committed { stamp, .. }) => return Ok(stamp),
                // The first check is that of the outcome, which a rival has recorded.
                Some(Verdict::Conflict(0) | Verdict::Expired) => return Err(Setback::Again),
                Some(Verdict::Conflict(_)) => self.look_again(steps)?,
                Some(Verdict::Fenced) => self.follow_catalog()?,
                Some(Verdict::Failed(error)) => return Err(error.into()),
                Some(Verdict::Unknown(cause)) => return self.resolve_doubt(cause),
                None => return self.resolve_doubt(internal("a batch has no verdict")),
            }
        }
    }

    fn resolve_doubt(&self, cause: Error) -> Result<Timestamp, Setback> {
        match self.link.abort(self.plan.attempt) {
            Ok(Fate::Committed(committed)) => Ok(committed),
            Ok(Fate::Aborted) => Err(cause.into()),
            Ok(Fate::Forgotten | Fate::Undecided) | Err(_) => {
                Err(Setback::InDoubt(outcome_unknown(cause.message())))
            }
        }
    }

    fn deciding_batch(&mut self, steps: &[Step<'a, '_>], body: &[u8]) -> Result<Batch, Setback> {
        let attempt = self.plan.attempt;
        let mut parts = self.debris();
        let is_short = matches!(&parts[..], [part] if part.len() <= DEBRIS_IN_OUTCOME_BYTES);
        let in_outcome = parts.pop_if(|_| is_short).unwrap_or_default();
        let parts: Vec<_> =
            (0..).map(|number| keys::debris_address(attempt, number)).zip(parts).collect();
        let mut parts: Vec<_> =
            parts.iter().map(|(address, part)| Step::Put(address, part)).collect();
        let last_part = parts.pop();
        self.announce(parts)?;

        let mut batch = Batch::concluding(attempt, true);
        if let Some(Write::Put(_, outcome)) = batch.writes.first_mut() {
            outcome.extend(in_outcome);
        }
        self.add_record(body, &mut batch)?;
        steps
            .iter()
            .copied()
            .chain(last_part)
            .for_each(|it| self.add(it, Phase::Decide, &mut batch));
        self.admit(&mut batch);
        Ok(batch)
    }

    /// The record's header has the catalog version, so that is in the one chunk that the deciding batch
    /// writes itself.
    fn add_record(&mut self, body: &[u8], batch: &mut Batch) -> Result<(), Setback> {
        if body.is_empty() {
            return Ok(());
        }
        let attempt = self.plan.attempt;
        let (first, rest) = body.split_at(body.len().min(SHARE_BYTES));
        let addresses: Vec<_> = (1..)
            .take(rest.len().div_ceil(SHARE_BYTES))
            .map(|number| keys::chunk_address(attempt, number))
            .collect();
        let chunks = addresses.iter().zip(rest.chunks(SHARE_BYTES));
        let unsent = chunks.filter(|(address, _)| !self.has_announced(address));
        self.announce(unsent.map(|(address, chunk)| Step::Put(address, chunk)).collect())?;

        let mut start = Vec::with_capacity(first.len() + LoggedRow::MAX_FRAME_BYTES);
        log::write_header(self.transaction.writes.kind(), 0, self.schema_version, &mut start);
        start.extend(first);
        if rest.is_empty() {
            batch.decision = Some(start);
            return Ok(());
        }
        batch.writes.push(Write::Put(keys::chunk_address(attempt, 0).key, start));
        batch.writes.push(Write::Put(keys::chunks_address(attempt).key, Vec::new()));
        let count = addresses.len() as u32 + 1;
        batch.decision = Some(Record::Chunked { attempt, count }.to_bytes());
        Ok(())
    }

    /// In parts of about [`SHARE_BYTES`].
    fn debris(&self) -> Vec<Vec<u8>> {
        let mut parts = Vec::<Vec<u8>>::new();
        let mut add = |piece: Debris| {
            let mut part = parts.pop_if(|part| part.len() < SHARE_BYTES).unwrap_or_default();
            piece.write(&mut part);
            parts.push(part);
        };
        self.intents.iter().for_each(|&row| add(Debris::Intent(row.clone())));
        self.plan.obsolete.iter().for_each(|hint| add(Debris::Obsolete(hint.clone())));
        for row in &self.plan.rows {
            let (Address { partition, key }, Some(next)) = (&row.address, &row.next) else {
                continue;
            };
            if let Some(past) = self.found(&row.address).and_then(|found| found.visible.as_ref()) {
                let key = keys::past_key(key, past.committed);
                add(Debris::Obsolete(Address { partition: *partition, key }));
            }
            if next.image.is_none() {
                add(Debris::Tombstone(row.address.clone()));
            }
        }
        parts
    }
}

/// The row changes, without those of temporary tables.
pub fn logged_body<'a>(body: &'a [u8], tables: &[Arc<Table>]) -> Result<Cow<'a, [u8]>> {
    let is_temporary = |table: &&Arc<Table>| matches!(table.tenure, Tenure::Temporary(_));
    let unlogged: Vec<_> = tables.iter().filter(is_temporary).map(|table| table.id).collect();
    if unlogged.is_empty() {
        return Ok(Cow::Borrowed(body));
    }
    let mut logged = Vec::new();
    for row in LoggedRow::all(body) {
        let row = row?;
        if !unlogged.contains(&row.table) {
            row.write(&mut logged);
        }
    }
    Ok(Cow::Owned(logged))
}
