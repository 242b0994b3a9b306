//! One batch of an import's rows, on each of the ways that it may take.

use std::sync::Arc;
use std::time::Duration;

use sinter_catalog::Table;
use sinter_store::errors::DEADLOCK;
use sinter_store::transfer::{ImportedRow, Receipt};
use sinter_store::{Load, Throttle, Transaction};
use sinter_types::{Error, Result, clock};

use super::begin_transaction;
use super::receipts::Slot;
use super::target::Target;
use crate::execute::Execution;
use crate::state::State;
use crate::write::{Importer, NewRow, violated_key};

/// Faults of a row that their SQLSTATE does not show as such.
const OTHER_FAULTS: [u16; 5] = [1364, 1366, 3819, 3905, 3908];
const RETRY_PAUSE: Duration = Duration::from_millis(20);

pub struct Batch<'a> {
    target: &'a Target,
    rows: Vec<ImportedRow<'a>>,
    execution: Execution<'a>,
    throttle: &'a Throttle<'a>,
}

/// Sets an error that refuses one row apart from those that end the import.
pub fn judge<T>(outcome: Result<T>) -> Result<Result<T>> {
    let is_fault = |error: &Error| {
        ["01", "22", "23"].iter().any(|class| error.sql_state().starts_with(class))
            || OTHER_FAULTS.contains(&error.code())
    };
    match outcome {
        Err(error) if !is_fault(&error) => Err(error),
        verdict => Ok(verdict),
    }
}

impl<'a> Batch<'a> {
    pub fn new(
        target: &'a Target,
        mut bytes: &'a [u8],
        state: &'a State<'a>,
        throttle: &'a Throttle<'a>,
    ) -> Result<Self> {
        let rows =
            std::iter::from_fn(|| (!bytes.is_empty()).then(|| ImportedRow::read(&mut bytes)));
        let rows: Vec<_> = rows.collect::<Result<_>>()?;
        throttle.begin("importing rows", rows.len() as u64);
        Ok(Self { target, rows, execution: Execution::bare(state), throttle })
    }

    pub fn rehearse(&self) -> Result<Receipt> {
        let mut transaction = begin_transaction(self.execution.session);
        let mut importer = self.importer(&mut *transaction);
        self.for_each_row(|row| importer.check(row.fields).map(drop))
    }

    pub fn gather(&self, load: &mut dyn Load) -> Result<Receipt> {
        let mut transaction = begin_transaction(self.execution.session);
        let (mut importer, updates) = (self.importer(&mut *transaction), self.target.updates());
        let receipt = self.for_each_row(|ImportedRow { origin, fields }| {
            let row = importer.build(fields)?.values;
            importer.verify_parents(&row)?;
            load.add(&row, origin, if updates { fields } else { &[] })
        })?;
        load.end_run().map(|()| receipt)
    }

    /// In a transaction of its own, which also writes the receipt for the digest.
    pub fn commit(&self, digest: Option<(&Arc<Table>, &[u8])>) -> Result<Receipt> {
        let (state, started) = (self.execution.session, clock::now());
        loop {
            match self.try_to_commit(digest) {
                Err(error)
                    if error.code() == DEADLOCK
                        && clock::since(started) < state.settings().lock_timeout =>
                {
                    clock::sleep(RETRY_PAUSE.mul_f64(rand::random()));
                }
                outcome => return outcome,
            }
        }
    }

    fn try_to_commit(&self, digest: Option<(&Arc<Table>, &[u8])>) -> Result<Receipt> {
        let (mut transaction, plan) =
            (begin_transaction(self.execution.session), &self.target.plan);
        let id = self.target.insert.rules.table().id;
        let slot = digest.map(|(table, digest)| Slot::lock(table, id, digest, &*transaction));
        let slot = slot.transpose()?;
        if let Some(earlier) =
            slot.as_ref().filter(|_| !plan.repeats).map(Slot::receipt).transpose()?.flatten()
        {
            let Receipt { inserted, updated, refusals, .. } = earlier;
            return Ok(Receipt { earlier: inserted + updated, refusals, ..Receipt::default() });
        }
        let receipt = self.write(&mut *transaction)?;
        if !plan.keeps_going && !receipt.refusals.is_empty() {
            return Ok(Receipt { refusals: receipt.refusals, ..Receipt::default() });
        }
        slot.map_or(Ok(()), |slot| slot.fill(&receipt, &mut *transaction))?;
        transaction.commit()?;
        self.throttle.pace().map(|()| receipt)
    }

    /// The rows are written in the order of their lines, so that a parent can precede its child.
    pub fn write(&self, transaction: &mut dyn Transaction) -> Result<Receipt> {
        transaction.begin_statement(self.execution.session.settings().lock_timeout);
        let (mut rows, mut receipt) = (self.rows.clone(), Receipt::default());
        rows.sort_by_key(|row| row.origin);
        let mut importer = self.importer(transaction);
        let built = rows.iter().map(|row| judge(importer.build(row.fields)));
        let built = built.collect::<Result<Vec<_>>>()?;
        importer.prefetch(built.iter().flatten())?;
        for (row, new) in rows.into_iter().zip(built) {
            let outcome = new.and_then(|new| self.store(&mut importer, new, row, &mut receipt));
            if !self.goes_on(row, outcome, &mut receipt)? {
                break;
            }
        }
        Ok(receipt)
    }

    fn store(
        &self,
        importer: &mut Importer,
        new: NewRow,
        row: ImportedRow,
        receipt: &mut Receipt,
    ) -> Result<()> {
        let Target { insert, key, skipping_keys, .. } = self.target;
        if self.target.updates()
            && let Some(has_changed) = importer.update(&new, row.fields, key)?
        {
            receipt.updated += u64::from(has_changed);
            return Ok(());
        }
        let is_skipped = |error: &Error| {
            violated_key(error, insert.rules.table())
                .is_some_and(|it| skipping_keys.contains(&it.id))
        };
        match importer.insert(new) {
            Ok(()) => receipt.inserted += 1,
            Err(error) if is_skipped(&error) => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }

    fn importer<'i>(&'i self, transaction: &'i mut dyn Transaction) -> Importer<'i> {
        self.target.insert.importer(self.rows.len(), &self.execution, transaction)
    }

    /// `take` holds no lock, so the throttle may rest in between.
    fn for_each_row(&self, mut take: impl FnMut(ImportedRow) -> Result<()>) -> Result<Receipt> {
        let mut receipt = Receipt::default();
        for &row in &self.rows {
            // The rows are sorted, so the first in its file may yet come.
            self.goes_on(row, take(row), &mut receipt)?;
            self.throttle.advance(1)?;
        }
        Ok(receipt)
    }

    fn goes_on(
        &self,
        row: ImportedRow,
        outcome: Result<()>,
        receipt: &mut Receipt,
    ) -> Result<bool> {
        let Err(refusal) = judge(outcome)? else { return Ok(true) };
        receipt.refusals.push((row.origin, refusal.message().to_owned()));
        Ok(self.target.plan.keeps_going)
    }
}
