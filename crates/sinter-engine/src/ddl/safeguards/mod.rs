//! What an undo checks before it is published, be it by one edit or by a job.

mod discard;
mod old_rows;
mod rows;

pub mod needs;
pub mod returning;

use sinter_catalog::ChangeId;
use sinter_types::Result;

pub use self::discard::Watch;
pub use self::old_rows::verify_old_rows;
use super::change::Change;
use crate::claim::{Claim, Mode, Resource, Term};

/// Waits for the sessions that have locked the undo's tables, and keeps others from locking them.
pub fn respect_locks(id: ChangeId, change: &Change) -> Result<()> {
    let (state, subjects) = (change.state, needs::subjects(id, &change.store().catalog()));
    let tables =
        subjects.iter().filter_map(|it| Some(Resource::table(&it.database, it.table.as_ref()?)));
    let claims: Vec<_> =
        tables.map(|it| it.claim(Mode::Write, Term::Statement)).chain([Claim::CHANGES]).collect();
    state.locks.acquire(&claims, state.settings().metadata_lock_timeout).map(drop)
}
