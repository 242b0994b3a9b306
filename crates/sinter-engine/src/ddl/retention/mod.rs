//! What a schema change keeps, so that it can be undone.
//!
//! As a change is published, its record gets a [`Reversal`]: the earlier and later form of each
//! thing that it touched (`record`, `difference`). Data that it takes away stays where it is. A
//! table moves to the catalog's retained ones. A column's field stays in the rows, as the table's
//! `Lineage` describes. `release` ends both.

mod record;
mod release;

pub mod difference;
pub mod errors;
pub mod scope;

use std::sync::Arc;

use sinter_catalog::{Catalog, ChangeId, ChangeState, Retention, Reversal, SchemaChange};
use sinter_types::Result;

pub use self::record::retain;
pub use self::release::{Families, discard_data, send_back, send_back_abandoned};
use super::history::errors::{unknown_change, wrong_state};

/// The change's record and reversal, or why it has none.
pub fn retained(id: ChangeId, catalog: &Catalog) -> Result<(&SchemaChange, &Arc<Reversal>)> {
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
