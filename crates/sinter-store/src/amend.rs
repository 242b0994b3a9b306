//! Catalog edits that no claim protects.

use sinter_catalog::CatalogEdit;
use sinter_types::Result;

use crate::Store;
use crate::errors::DEFINITION_CHANGED;

impl dyn Store + '_ {
    /// Publishes what `amend` does to the latest catalog, if anything, with no sequels. When
    /// another edit to the same objects gets in first, it asks `amend` again.
    pub fn amend_catalog<T>(
        &self,
        amend: &mut dyn FnMut(&mut CatalogEdit) -> Result<T>,
    ) -> Result<T> {
        loop {
            let catalog = self.catalog();
            let mut edit = catalog.edit();
            let answer = amend(&mut edit)?;
            if edit.is_empty() {
                return Ok(answer);
            }
            let is_overtaken = || self.catalog().version() != catalog.version();
            match self.change_catalog(edit, Vec::new()) {
                Err(error) if error.code() == DEFINITION_CHANGED && is_overtaken() => {}
                outcome => return outcome.map(|_| answer),
            }
        }
    }
}
