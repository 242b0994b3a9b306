//! UNDO SCHEMA CHANGE and PURGE SCHEMA CHANGE.
//!
//! An undo is a schema change like any other, so `retention` keeps a reversal of it too. The edit
//! that publishes it also marks the original as undone. It takes one of three ways:
//!
//! - An altered table is merged with its reversal (`merge`), and goes through a plan and a job.
//! - A truncated table is rebuilt by a job, from both its old and its new rows (`refill`).
//! - Anything else is one edit (`objects`), after its foreign keys are verified.
//!
//! Whichever the way, an undo that drops something is published only if that holds nothing that was
//! written since. That and the other checks are in `safeguards`.

mod columns;
mod merge;
mod objects;
mod purge;
mod refill;

use sinter_catalog::{Alteration, ChangeId, Plan, Table, TableEvent, Trace, Undoing};
use sinter_types::{Outcome, Result};

pub use self::purge::{expire, purge};
use super::alter;
use super::change::Change;
use super::retention::scope::Undo;
use super::retention::{errors, retained};
use super::safeguards::{needs, respect_locks};

pub fn undo(id: ChangeId, change: &Change) -> Result<Outcome> {
    change.state.schema_change.undoes.set(Some(id));
    loop {
        respect_locks(id, change)?;
        let wanted = needs::subjects(id, &change.store().catalog());
        let (_claim, catalog) = change.claim(wanted.clone())?;
        if needs::subjects(id, &catalog) != wanted {
            continue;
        }
        let (record, reversal) = retained(id, &catalog)?;
        if purge::is_due(record, &catalog) {
            return Err(errors::expired(id));
        }
        let undo = Undo::new(record, reversal, &catalog);
        needs::authorize(&undo, change.state)?;

        let outcome = match &reversal.tables[..] {
            [(trace, TableEvent::Altered(alteration))] => alter(trace, alteration, &undo, change),
            [(trace, TableEvent::Truncated)] => refill::run(trace, &undo, change),
            _ => objects::run(&undo, change),
        };
        return outcome.map(|()| Outcome::default());
    }
}

fn alter(trace: &Trace, alteration: &Alteration, undo: &Undo, change: &Change) -> Result<()> {
    let table = undo.require_table(trace)?;
    let target = merge::table(table, trace, alteration, undo, change.state)?;
    let mut edit = undo.catalog.edit();
    edit.put_table(target.clone());
    objects::check_names(&edit, undo)?;
    // A column that becomes AUTO_INCREMENT again goes on from where its counter stopped.
    let counted = |table: &Table| table.auto_increment().map(|(_, it)| it.id);
    let revived_counter = counted(&target).filter(|&id| Some(id) != counted(table));
    let next_id = revived_counter.map(|id| change.store().counters().peek((table.id, id)));
    let plan = alter::between(table, target, Undoing::SQL_MODE, &mut edit, change.state)?;
    let plan = Plan { next_id, undoing: Some(undo.undoing()), ..plan };
    alter::carry_out(plan, table, change).map(drop)
}
