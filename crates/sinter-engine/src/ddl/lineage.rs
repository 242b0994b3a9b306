//! Edits of a table's lineage that no statement asked for, and that none can see.

use std::sync::Arc;
use std::time::Duration;

use sinter_catalog::{Catalog, Lineage, Table};
use sinter_store::errors::{definition_changed, lock_wait_timeout};
use sinter_types::{Interrupt, Result};

use crate::Engine;
use crate::table_name::subject;

/// Fails with `DEFINITION_CHANGED` if the rows are no longer where `table` has them, and with
/// `LOCK_WAIT_TIMEOUT` if a schema change is under way.
pub fn amend_lineage(
    engine: &Engine,
    table: &Table,
    timeout: Duration,
    interrupt: &Interrupt,
    amend: impl FnOnce(&mut Lineage),
) -> Result<()> {
    let current = |catalog: &Catalog| {
        let is_same = |it: &&Arc<Table>| {
            (it.primary_key().id, it.tenure) == (table.primary_key().id, table.tenure)
        };
        catalog.table_by_id(table.id).filter(is_same).cloned().ok_or_else(definition_changed)
    };
    let claimed = current(&engine.store.catalog())?;
    let subject = (!claimed.is_private()).then(|| subject(&claimed));
    let (peers, subjects) = (engine.store.peers(), Vec::from_iter(subject));
    let _claim = engine.schema_changes.claim(peers, subjects, timeout, interrupt)?;
    let catalog = engine.store.catalog();
    let mut table = Table::clone(&*current(&catalog)?);
    if table.job.is_some() || (&table.database, &table.name) != (&claimed.database, &claimed.name) {
        return Err(lock_wait_timeout());
    }
    amend(&mut table.lineage);
    let mut edit = catalog.edit();
    edit.put_table(table);
    engine.store.change_catalog(edit, Vec::new()).map(drop)
}
