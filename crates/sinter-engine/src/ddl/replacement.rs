//! Swapping a table's whole contents. A copy without a name is filled, and then takes its place.
//!
//! To an undo and to followers, one table is dropped and another comes with its rows.

use std::sync::Arc;

use sinter_catalog::{Table, Tenure};
use sinter_store::errors::definition_changed;
use sinter_types::Result;
use sinter_types::errors::unsupported;

use super::change::Change;
use super::table::empty_copy;
use crate::state::State;

/// The caller has claimed the table.
pub fn create_successor(table: &Table, state: &State) -> Result<Arc<Table>> {
    let mut edit = state.engine.store.catalog().edit();
    if !table.foreign_keys.is_empty() || edit.base().children(table.id).next().is_some() {
        return Err(unsupported("replacing a table that has foreign keys, or that one refers to"));
    }
    let successor = state.unnamed(empty_copy(table, &mut edit));
    let id = successor.id;
    edit.put_table(successor);
    let catalog = state.engine.store.change_catalog(edit, Vec::new())?;
    catalog.table_by_id(id).cloned().ok_or_else(definition_changed)
}

pub fn replace(table: &Table, successor: &Table, change: &Change) -> Result<()> {
    change.wait_for_writers([table.id])?;
    let mut edit = change.store().catalog().edit();
    edit.table(successor.id).ok_or_else(definition_changed)?;
    edit.drop_table(table.id);
    edit.put_table(Table { tenure: Tenure::Permanent, ..successor.clone() });
    change.publish(edit)
}
