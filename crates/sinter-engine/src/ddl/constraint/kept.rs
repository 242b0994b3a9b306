//! Foreign keys that leave with a schema change, and come back with its undo.

use std::sync::Arc;

use sinter_catalog::{Catalog, ForeignKey, KeptKey, Parent, Table};
use sinter_types::Result;

use super::{errors, foreign_key};
use crate::foreign_key_text::ParentNames;
use crate::state::State;

pub fn keep(key: &ForeignKey, catalog: &Catalog) -> KeptKey {
    let parent = match &key.parent {
        Parent::Present { table, columns } => {
            catalog.table_by_id(*table).map(|parent| (parent.first_id(), columns.clone()))
        }
        Parent::Missing { .. } => None,
    };
    KeptKey {
        key: ForeignKey { parent: ParentNames::of(key, catalog).missing(), ..key.clone() },
        parent,
    }
}

/// The key, from `child` to `parent`. If that is the one it had, its columns may have new names.
pub fn restore(kept: &KeptKey, child: &Table, parent: &Table, state: &State) -> Result<ForeignKey> {
    let mut key = kept.key.clone();
    let Parent::Missing { columns: mut names, .. } = key.parent.clone() else { return Ok(key) };
    if let Some((_, ids)) = kept.parent.as_ref().filter(|(id, _)| *id == parent.first_id()) {
        for (name, id) in names.iter_mut().zip(ids) {
            if let Some((_, column)) = parent.column(*id) {
                name.clone_from(&column.name);
            }
        }
    }
    if child.index_starting_with(&key.columns).is_none() {
        return Err(errors::index_is_needed(&key.name));
    }
    key.parent = foreign_key::link(&key, &names, child, parent, state)?;
    Ok(key)
}

/// The keys that wait for a parent of this name, as they will be, each with its table.
pub fn adopted<'a>(
    parent: &Table,
    catalog: &'a Catalog,
    state: &State,
) -> Result<Vec<(&'a Arc<Table>, ForeignKey)>> {
    let mut adopted = Vec::new();
    for child in catalog.orphans(&parent.database, &parent.name) {
        for key in &child.foreign_keys {
            if let Parent::Missing { database, table, columns } = &key.parent
                && (database, table) == (&parent.database, &parent.name)
            {
                let parent = foreign_key::link(key, columns, child, parent, state)?;
                adopted.push((child, ForeignKey { parent, ..key.clone() }));
            }
        }
    }
    Ok(adopted)
}
