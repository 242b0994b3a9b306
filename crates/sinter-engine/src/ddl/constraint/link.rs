//! Keeps foreign keys and constraint names true as tables are dropped, created and renamed.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use sinter_catalog::{Catalog, CatalogEdit, ForeignKey, Parent, Subject, Table, TableId};
use sinter_types::Result;

use super::{errors, foreign_key, names};
use crate::foreign_key_text::ParentNames;
use crate::state::State;
use crate::table_name::subject;

/// The tables whose foreign keys refer to the subjects, whether or not those exist.
pub fn dependents(subjects: &[Subject], catalog: &Catalog) -> Vec<Subject> {
    let mut found = Vec::new();
    for Subject { database, table } in subjects {
        let parents: Vec<_> = match table {
            Some(name) => catalog.table(database, name).into_iter().collect(),
            None => catalog.tables(database).collect(),
        };
        found.extend(parents.into_iter().flat_map(|parent| catalog.children(parent.id)));
        found.extend(table.iter().flat_map(|name| catalog.orphans(database, name)));
    }
    found.into_iter().map(|child| subject(child)).collect()
}

/// Adds to the edit what follows from it: the children of a dropped table become orphans, and
/// orphans get the table that takes their parent's name.
pub fn relink(edit: &mut CatalogEdit, state: &State) -> Result<()> {
    let (base, touched) = (edit.base().clone(), edit.tables().clone());
    let arriving: HashMap<_, _> =
        touched.values().flatten().map(|table| ((&*table.database, &*table.name), table)).collect();
    let mut affected = BTreeMap::new();
    for (id, table) in &touched {
        let Some(table) = table else {
            affected.extend(base.children(*id).map(|child| (child.id, child)));
            continue;
        };
        affected.extend(base.orphans(&table.database, &table.name).map(|child| (child.id, child)));
    }
    affected.retain(|id, _| !touched.contains_key(id));

    let linker = Linker { base: &base, touched: &touched, arriving, state };
    for table in touched.values().flatten().chain(affected.into_values()) {
        if table.constraint_names().next().is_some() {
            edit.put_table(linker.follow(table)?);
        }
    }
    let tables: Vec<&Table> = edit.tables().values().flatten().map(AsRef::as_ref).collect();
    names::check_unique(&tables, |id| edit.tables().contains_key(&id), &base)
}

struct Linker<'a> {
    base: &'a Catalog,
    touched: &'a BTreeMap<TableId, Option<Arc<Table>>>,
    /// The tables that the edit puts, by database and name.
    arriving: HashMap<(&'a str, &'a str), &'a Arc<Table>>,
    state: &'a State<'a>,
}

impl Linker<'_> {
    fn follow(&self, table: &Table) -> Result<Table> {
        let mut linked = table.clone();
        for key in &mut linked.foreign_keys {
            if let Parent::Present { table: parent, .. } = key.parent
                && matches!(self.touched.get(&parent), Some(None))
            {
                key.parent = self.orphan(key, table)?;
            }
            if let Parent::Missing { database, table: name, columns } = &key.parent
                && let Some(parent) = self.arriving.get(&(database.as_str(), name.as_str()))
            {
                key.parent = foreign_key::link(key, columns, table, parent, self.state)?;
            }
        }
        if let Some(old) = self.base.table_by_id(table.id).filter(|old| old.name != table.name) {
            names::follow_table(&old.name, &mut linked)?;
        }
        Ok(linked)
    }

    /// TRUNCATE drops a table and puts another in its place, which may be its own child.
    fn orphan(&self, key: &ForeignKey, child: &Table) -> Result<Parent> {
        let names @ ParentNames { database, table, .. } = &ParentNames::of(key, self.base);
        let successor = self.arriving.get(&(*database, *table));
        if self.state.settings().foreign_key_checks {
            match successor {
                None => return Err(errors::dropping_parent(table, &key.name, &child.name)),
                Some(successor) if successor.id != child.id => {
                    return Err(errors::truncating_parent(&child.database, &child.name, &key.name));
                }
                Some(_) => {}
            }
        }
        Ok(names.missing())
    }
}
