//! The end of a change's retention, by PURGE or by age.

use std::sync::Arc;
use std::time::Duration;

use sinter_catalog::{Catalog, ChangeId, Retention, SchemaChange, Subject, Table};
use sinter_store::errors::lock_wait_timeout;
use sinter_types::{Interrupt, Outcome, Result, clock};

use crate::Engine;
use crate::ddl::change::Change;
use crate::ddl::retention::scope::Undo;
use crate::ddl::retention::{Families, discard_data, errors, retained};
use crate::table_name::subject;

/// How many changes expire in one edit.
const MAX_EXPIRED_AT_ONCE: usize = 256;

pub fn purge(id: ChangeId, change: &Change) -> Result<Outcome> {
    loop {
        // Asked first, because a running undo holds the claim.
        let wanted = purgeable(id, &change.store().catalog())?;
        let (_claim, catalog) = change.claim(wanted.clone())?;
        if purgeable(id, &catalog)? != wanted {
            continue;
        }
        let (record, reversal) = retained(id, &catalog)?;
        if meets_job(record, &catalog) {
            return Err(lock_wait_timeout());
        }
        let mut edit = catalog.edit();
        discard_data(reversal, &Families::of(&catalog), &mut edit);
        let retention = Retention::PurgedBy(change.record(&mut edit)?.id);
        edit.put_change(SchemaChange { retention, ..record.clone() });
        return change.publish(edit).map(|()| Outcome::default());
    }
}

/// Returns what a purge must claim.
fn purgeable(id: ChangeId, catalog: &Catalog) -> Result<Vec<Subject>> {
    let (record, _) = retained(id, catalog)?;
    match running_undo(id, catalog) {
        Some(by) => Err(errors::being_undone(id, by)),
        None => Ok(claims(record, catalog)),
    }
}

/// Ends the retention of some changes that are past it. One whose table is busy is left for the
/// next call.
pub fn expire(engine: &Engine) -> Result<()> {
    let catalog = engine.store.catalog();
    let due = catalog.retained_changes().take_while(|record| is_due(record, &catalog));
    let (mut held, mut subjects, mut expiring) = (Vec::new(), Vec::new(), Vec::new());
    for record in due.filter(|record| running_undo(record.id, &catalog).is_none()) {
        let wanted = claims(record, &catalog);
        let lacking: Vec<_> = wanted.into_iter().filter(|it| !subjects.contains(it)).collect();
        let (peers, interrupt) = (engine.store.peers(), &Interrupt::default());
        let claim = engine.schema_changes.claim(peers, lacking.clone(), Duration::ZERO, interrupt);
        let Ok(claim) = claim else { continue };
        held.push(claim);
        subjects.extend(lacking);
        expiring.push(record.id);
        if expiring.len() == MAX_EXPIRED_AT_ONCE {
            break;
        }
    }
    engine.store.amend_catalog(&mut |edit| {
        let catalog = edit.base().clone();
        let families = Families::of(&catalog);
        for (record, reversal) in expiring.iter().filter_map(|&id| retained(id, &catalog).ok()) {
            let is_claimed = claims(record, &catalog).iter().all(|it| subjects.contains(it));
            if is_claimed && is_due(record, &catalog) && !meets_job(record, &catalog) {
                discard_data(reversal, &families, edit);
                edit.put_change(SchemaChange { retention: Retention::Expired, ..record.clone() });
            }
        }
        Ok(())
    })
}

pub fn is_due(record: &SchemaChange, catalog: &Catalog) -> bool {
    let age = record.ended_at.and_then(|ended_at| clock::wall().duration_since(ended_at).ok());
    age.is_some_and(|age| age >= catalog.policy().undo_retention)
}

fn running_undo(id: ChangeId, catalog: &Catalog) -> Option<ChangeId> {
    catalog.begun_changes().find(|record| record.undoes == Some(id)).map(|record| record.id)
}

fn claims(record: &SchemaChange, catalog: &Catalog) -> Vec<Subject> {
    edited_tables(record, catalog).iter().map(|table| subject(table)).collect()
}

/// A job that awaits a new runner holds no claim, and its end would retain the fields again.
fn meets_job(record: &SchemaChange, catalog: &Catalog) -> bool {
    edited_tables(record, catalog).iter().any(|table| table.job.is_some())
}

/// The tables in use whose definitions a purge edits.
fn edited_tables(record: &SchemaChange, catalog: &Catalog) -> Vec<Arc<Table>> {
    let Some(reversal) = record.reversal() else { return Vec::new() };
    let undo = Undo::new(record, reversal, catalog);
    let altered = reversal.tables.iter().filter(|(_, it)| it.retained_fields().next().is_some());
    altered.filter_map(|(trace, _)| undo.table(trace.first_id).cloned()).collect()
}
