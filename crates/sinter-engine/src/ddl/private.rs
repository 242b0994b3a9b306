//! Tables that belong to one session: temporary ones, and those that have no name.
//!
//! They are in the catalog and the store like any other, so transactions, indexes and ALTER TABLE
//! need know nothing of them. No name leads other sessions there, and no statement is logged for
//! them. A session drops its own when it ends; after a crash, the steward does.

use sinter_catalog::{CatalogEdit, Tenure};
use sinter_store::Store;
use sinter_types::Result;

use crate::peers::Whereabouts;

/// Drops those that are `unwanted`.
pub fn drop_private(store: &dyn Store, unwanted: impl Fn(Tenure) -> bool) -> Result<()> {
    let catalog = store.catalog();
    let mut tables = catalog.private_tables().filter(|table| unwanted(table.tenure)).peekable();
    if tables.peek().is_none() {
        return Ok(());
    }
    let mut edit = catalog.edit();
    tables.for_each(|table| edit.drop_table(table.id));
    store.change_catalog(edit, Vec::new()).map(drop)
}

/// Has `edit` drop those whose sessions are gone.
pub fn drop_abandoned(edit: &mut CatalogEdit, whereabouts: &Whereabouts) -> Result<()> {
    for table in edit.base().clone().private_tables() {
        if let Some(session) = table.tenure.session()
            && whereabouts.engine.processes.find(session).is_none()
            && !whereabouts.is_elsewhere(session)?
        {
            edit.drop_table(table.id);
        }
    }
    Ok(())
}
