//! CREATE, DROP, TRUNCATE and RENAME TABLE.

use std::collections::HashMap;

use sinter_catalog::{Catalog, CatalogEdit, Lineage, Table, View};
use sinter_sql::ast::{CreateTable, TableElement, TableName, TableOptions, TableSource};
use sinter_store::Shift;
use sinter_types::Result;

use super::change::Change;
use super::{constraint, definition, errors, fed};
use crate::sequence::require_base_table;
use crate::table_name::FullName;

/// Hidden row ids go on after TRUNCATE, so that an undo can put old rows beside new ones. They skip
/// this many, which writers may draw from the old counter until the statement is published.
const ROW_ID_MARGIN: u64 = 1 << 20;

pub fn create(creation: &CreateTable, change: &Change) -> Result<()> {
    let state = change.state;
    let name = FullName::created(creation, state)?;
    let exists = || change.state.excuse(creation.if_not_exists, errors::table_exists(name.table));
    if let TableSource::Like(model) = &creation.source
        && FullName::new(model, state)? == name
    {
        return Err(crate::errors::duplicate_alias(name.table));
    }
    // Applications send IF NOT EXISTS at every start, and it must not wait for an index build.
    if name.is_taken(&change.store().catalog()) {
        return exists();
    }
    let parents = match &creation.source {
        TableSource::Definition { elements, .. } => constraint::parents_in(elements, name),
        TableSource::Like(_) => Vec::new(),
    };
    let (_claim, catalog) = change.claim_tables(parents.into_iter().chain([name]))?;
    name.require_database(&catalog)?;
    if name.is_taken(&catalog) {
        return exists();
    }
    let mut edit = catalog.edit();
    let table = match &creation.source {
        TableSource::Like(model) => {
            let model = FullName::new(model, state)?.require(&catalog)?;
            require_base_table(model)?;
            let mut table = empty_copy(&name.given_to(model), &mut edit);
            fed::check_tenure(&table)?;
            constraint::copy(&mut table).map(|()| table)?
        }
        TableSource::Definition { elements, options, .. } => {
            define(name, elements, options, &mut edit, change)?
        }
    };
    edit.put_table(table);
    change.publish(edit)
}

/// A new table, with its AUTO_INCREMENT counter set.
pub fn define(
    name: FullName,
    elements: &[TableElement],
    options: &TableOptions,
    edit: &mut CatalogEdit,
    change: &Change,
) -> Result<Table> {
    let database = name.require_database(edit.base())?.clone();
    let table = definition::table(name, &database, elements, options, edit, change.state)?;
    if let (Some((_, column)), Some(next)) = (table.auto_increment(), options.auto_increment)
        && !change.is_rehearsal()
    {
        change.store().counters().shift((table.id, column.id), Shift::UpTo(next))?;
    }
    Ok(table)
}

/// The same definition under new ids, which no rows and no counter belong to.
pub(super) fn empty_copy(model: &Table, edit: &mut CatalogEdit) -> Table {
    let (id, lineage) = (edit.new_table_id(), Lineage::default());
    let mut table = Table { id, lineage, ..model.without_job() };
    for index in &mut table.indexes {
        index.id = edit.new_index_id();
    }
    table
}

pub fn truncate(name: &TableName, change: &Change) -> Result<()> {
    let name = FullName::new(name, change.state)?;
    let (_claim, catalog) = change.claim_tables([name])?;
    let table = name.find(&catalog).ok_or_else(|| name.unknown())?;
    require_base_table(table)?;
    change.wait_for_writers([table.id])?;
    let mut edit = catalog.edit();
    replace_by_empty(table, &mut edit, change)?;
    change.publish(edit)
}

/// The successor has the table's past, so that an undo of an earlier change finds it.
pub fn replace_by_empty(table: &Table, edit: &mut CatalogEdit, change: &Change) -> Result<()> {
    let mut empty = empty_copy(table, edit);
    empty.lineage.first_id = Some(table.first_id());
    empty.lineage.retained_fields.clone_from(&table.lineage.retained_fields);
    if let Some((_, column)) =
        table.row_id().filter(|_| table.is_permanent() && !change.is_rehearsal())
    {
        let counters = change.store().counters();
        let next = counters.peek((table.id, column.id)).saturating_add(ROW_ID_MARGIN);
        counters.shift((empty.id, column.id), Shift::UpTo(next))?;
    }
    edit.drop_table(table.id);
    edit.put_table(empty);
    Ok(())
}

pub fn drop(names: &[TableName], if_exists: bool, change: &Change) -> Result<()> {
    let names = names.iter().map(|name| FullName::new(name, change.state));
    let names = names.collect::<Result<Vec<_>>>()?;
    let (_claim, catalog) = change.claim_tables(names.iter().copied())?;
    drop_claimed(&names, if_exists, &catalog, change)
}

pub fn drop_claimed(
    names: &[FullName],
    if_exists: bool,
    catalog: &Catalog,
    change: &Change,
) -> Result<()> {
    if !change.has_some_to_drop(names, if_exists, |name| name.find(catalog).is_some())? {
        return Ok(());
    }
    let mut edit = catalog.edit();
    for table in names.iter().filter_map(|name| name.find(catalog)) {
        edit.drop_table(table.id);
    }
    change.wait_for_writers(edit.tables().keys().copied())?;
    change.publish(edit)
}

/// The open transaction may have written to the tables, so for now they only lose their names.
pub fn drop_temporary(names: &[TableName], if_exists: bool, change: &Change) -> Result<()> {
    let (state, catalog) = (change.state, change.store().catalog());
    let own = |name| {
        Ok(FullName { session: Some(state.process.id), ..FullName::permanent(name, state)? })
    };
    let names = names.iter().map(own).collect::<Result<Vec<_>>>()?;
    if !change.has_some_to_drop(&names, if_exists, |name| name.find(&catalog).is_some())? {
        return Ok(());
    }
    let mut edit = catalog.edit();
    for table in names.iter().filter_map(|name| name.find(&catalog)) {
        edit.put_table(state.unnamed(Table::clone(table)));
    }
    change.publish(edit)
}

/// The renamings apply from left to right, and take effect together.
pub fn rename(renamings: &[(TableName, TableName)], change: &Change) -> Result<()> {
    let full = |name| FullName::permanent(name, change.state);
    let renamings = renamings.iter().map(|(from, to)| Ok([full(from)?, full(to)?]));
    let renamings = renamings.collect::<Result<Vec<_>>>()?;
    let names = renamings.iter().flatten().copied();
    let (_claim, catalog) = change.claim_tables(names.clone())?;
    let mut tables: HashMap<_, _> =
        names.clone().filter_map(|name| Some((name, name.find(&catalog)?))).collect();
    let mut views: HashMap<_, _> =
        names.filter_map(|name| Some((name, name.find_view(&catalog)?))).collect();
    for &[from, to] in &renamings {
        from.require_database(&catalog)?;
        to.require_database(&catalog)?;
        if tables.contains_key(&to) || views.contains_key(&to) {
            return Err(errors::table_exists(to.table));
        }
        if let Some(view) = views.remove(&from) {
            if from.database != to.database {
                return Err(errors::view_moved(from.database, to.database));
            }
            views.insert(to, view);
            continue;
        }
        let table = tables.remove(&from).ok_or_else(|| from.unknown())?;
        tables.insert(to, table);
    }
    let mut edit = catalog.edit();
    for (name, view) in views {
        edit.put_view(View { name: name.table.to_owned(), ..View::clone(view) });
    }
    for (name, table) in tables {
        edit.put_table(name.given_to(table));
    }
    change.wait_for_writers(edit.tables().keys().copied())?;
    change.publish(edit)
}
