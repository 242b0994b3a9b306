//! UNDO SCHEMA CHANGE and PURGE SCHEMA CHANGE.
//!
//! **Retention.** As a change is published, its record gets a [`Reversal`]: the earlier and later
//! form of each thing that it touched (`record`, `difference`). Data that it takes away stays where
//! it is. A table moves to the catalog's retained ones. A column's field stays in the rows, as the
//! table's `Lineage` describes. `purge` ends both.
//!
//! **Undo** is a schema change like any other, so it has a reversal of its own. The edit that
//! publishes it also marks the original as undone. It takes one of three ways:
//!
//! - An altered table is merged with its reversal (`merge`), and goes through a plan and a job.
//! - A truncated table is rebuilt by a job, from both its old and its new rows (`refill`).
//! - Anything else is one edit (`objects`), after its foreign keys are verified (`returning`).
//!
//! Whichever the way, an undo that drops something is published only if that holds nothing that was
//! written since (`discard`).

mod columns;
mod difference;
mod discard;
mod errors;
mod merge;
mod needs;
mod objects;
mod purge;
mod record;
mod refill;
mod returning;
mod rows;
mod scope;

use std::sync::Arc;

use sinter_catalog::{
    Alteration, Catalog, ChangeId, ChangeState, Plan, Retention, Reversal, SchemaChange, Table,
    TableEvent, Trace, Undoing,
};

use sinter_types::{Outcome, Result};

pub use self::discard::Watch;
pub use self::errors::row_in_the_way;
pub use self::needs::needs_of;
pub use self::purge::{expire, purge};
pub use self::record::retain;
pub use self::refill::verify_old_rows;
pub use self::returning::{send_back, send_back_abandoned};
use self::scope::Undo;
use super::alter;
use super::change::Change;
use super::history::errors::{unknown_change, wrong_state};
use crate::locks::{Claim, Mode, Resource, Term};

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

/// The change's record and reversal, or why it has none.
fn retained(id: ChangeId, catalog: &Catalog) -> Result<(&SchemaChange, &Arc<Reversal>)> {
    let record = catalog.change(id).ok_or_else(|| unknown_change(id))?;
    match (&record.retention, record.state) {
        (Retention::Kept(reversal), _) => Ok((record, reversal)),
        (Retention::Expired, _) => Err(errors::expired(id)),
        (Retention::PurgedBy(by), _) => Err(errors::purged(id, by)),
        (Retention::Nothing, ChangeState::Done) => Err(errors::nothing_to_undo(id)),
        (Retention::Nothing, ChangeState::Undone) => {
            let took_effect = |state| matches!(state, ChangeState::Done | ChangeState::Undone);
            let undoer =
                catalog.changes().rfind(|it| it.undoes == Some(id) && took_effect(it.state));
            Err(errors::already_undone(id, scope::name_change(undoer.map(|it| it.id))))
        }
        (Retention::Nothing, state) => Err(wrong_state(id, state.name(), "done")),
    }
}

/// Waits for the sessions that have locked the undo's tables, and keeps others from locking them.
fn respect_locks(id: ChangeId, change: &Change) -> Result<()> {
    let (state, subjects) = (change.state, needs::subjects(id, &change.store().catalog()));
    let tables =
        subjects.iter().filter_map(|it| Some(Resource::table(&it.database, it.table.as_ref()?)));
    let claims: Vec<_> =
        tables.map(|it| it.claim(Mode::Write, Term::Statement)).chain([Claim::CHANGES]).collect();
    state.locks.acquire(&claims, state.settings().metadata_lock_timeout).map(drop)
}
