//! The last step of every schema change.

use sinter_catalog::{CatalogEdit, ChangeState};
use sinter_types::Result;

use super::change::Change;
use super::effects::Proposal;
use super::{constraint, retention, sequel, sequence_defaults};

impl Change<'_> {
    /// Makes `edit` the statement's outcome, and records and logs the statement with it.
    pub fn publish(&self, mut edit: CatalogEdit) -> Result<()> {
        if edit.is_private() {
            self.propose(Proposal { edit: &edit, plan: None })?;
            return self.store().change_catalog(edit, Vec::new()).map(drop);
        }
        let asked = edit.clone();
        constraint::relink(&mut edit, self.state)?;
        let _exclusion = sequence_defaults::check_uses(&edit, self.state)?;
        self.propose(Proposal { edit: &edit, plan: None })?;
        retention::retain(&asked, &mut edit, self)?;
        self.mark(ChangeState::Done, &mut edit)?;
        let sequels = sequel::of(&asked, &mut edit, self)?;
        self.store().change_catalog(edit, sequels).map(drop)
    }
}
