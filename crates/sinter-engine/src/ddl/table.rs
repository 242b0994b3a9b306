//! CREATE, DROP, TRUNCATE and RENAME TABLE.

use std::collections::{HashMap, HashSet};

use sinter_catalog::{CatalogEdit, Lineage, Table};
use sinter_sql::ast::{CreateTable, TableName, TableSource};
use sinter_types::Result;
use sinter_types::errors::unsupported;

use super::change::{Change, FullName};
use super::{constraint, definition, errors};

pub fn create(creation: &CreateTable, change: &Change) -> Result<()> {
    if creation.temporary {
        return Err(unsupported("temporary tables"));
    }
    let state = change.state;
    let name = FullName::new(&creation.name, state)?;
    let exists = || change.excuse(creation.if_not_exists, errors::table_exists(name.table));
    if let TableSource::Like(model) = &creation.source
        && FullName::new(model, state)? == name
    {
        return Err(crate::errors::duplicate_alias(name.table));
    }
    // Applications send IF NOT EXISTS at every start, and it must not wait for an index build.
    if name.find(&change.store().catalog()).is_some() {
        return exists();
    }
    let parents = match &creation.source {
        TableSource::Definition { elements, .. } => constraint::parents_in(elements, name),
        TableSource::Like(_) => Vec::new(),
    };
    let (_claim, catalog) = change.claim_tables(parents.into_iter().chain([name]))?;
    let database = name.require_database(&catalog)?;
    if name.find(&catalog).is_some() {
        return exists();
    }
    let mut edit = catalog.edit();
    let table = match &creation.source {
        TableSource::Like(model) => {
            let model = FullName::new(model, state)?.require(&catalog)?;
            let mut table = empty_copy(model, name, &mut edit);
            constraint::copy(&mut table).map(|()| table)?
        }
        TableSource::Definition { query: Some(_), .. } => {
            return Err(unsupported("CREATE TABLE ... SELECT"));
        }
        TableSource::Definition { elements, options, query: None } => {
            let table =
                definition::table(name.table, database, elements, options, &mut edit, state)?;
            if let (Some((_, column)), Some(next)) =
                (table.auto_increment(), options.auto_increment)
            {
                change.store().counters().observe((table.id, column.id), next.saturating_sub(1))?;
            }
            table
        }
    };
    edit.put_table(table);
    change.publish(edit)
}

/// The same definition under new ids, which no rows and no counter belong to.
fn empty_copy(model: &Table, name: FullName, edit: &mut CatalogEdit) -> Table {
    let (id, lineage) = (edit.new_table_id(), Lineage::default());
    let mut table = Table { id, lineage, ..name.given_to(&model.without_job()) };
    for index in &mut table.indexes {
        index.id = edit.new_index_id();
    }
    table
}

pub fn truncate(name: &TableName, change: &Change) -> Result<()> {
    let name = FullName::new(name, change.state)?;
    let (_claim, catalog) = change.claim_tables([name])?;
    let table = name.find(&catalog).ok_or_else(|| name.unknown())?;
    change.wait_for_writers(table)?;
    let mut edit = catalog.edit();
    let empty = empty_copy(table, name, &mut edit);
    edit.drop_table(table.id);
    edit.put_table(empty);
    change.publish(edit)
}

pub fn drop(names: &[TableName], if_exists: bool, change: &Change) -> Result<()> {
    let names = names.iter().map(|name| FullName::new(name, change.state));
    let names = names.collect::<Result<Vec<_>>>()?;
    let mut seen = HashSet::new();
    if let Some(repeated) = names.iter().find(|name| !seen.insert(*name)) {
        return Err(crate::errors::duplicate_alias(repeated.table));
    }
    let (_claim, catalog) = change.claim_tables(names.iter().copied())?;
    let missing = names.iter().filter(|name| name.find(&catalog).is_none());
    let missing: Vec<_> = missing.map(FullName::to_string).collect();
    if !missing.is_empty() && !if_exists {
        return Err(crate::errors::bad_table(missing.join(",")));
    }
    missing.iter().for_each(|name| change.state.context.note(crate::errors::bad_table(name)));
    if missing.len() == names.len() {
        return Ok(());
    }
    let mut edit = catalog.edit();
    for table in names.iter().filter_map(|name| name.find(&catalog)) {
        change.wait_for_writers(table)?;
        edit.drop_table(table.id);
    }
    change.publish(edit)
}

/// The renamings apply from left to right, and take effect together.
pub fn rename(renamings: &[(TableName, TableName)], change: &Change) -> Result<()> {
    let full = |name| FullName::new(name, change.state);
    let renamings = renamings.iter().map(|(from, to)| Ok([full(from)?, full(to)?]));
    let renamings = renamings.collect::<Result<Vec<_>>>()?;
    let names = renamings.iter().flatten().copied();
    let (_claim, catalog) = change.claim_tables(names.clone())?;
    let mut tables: HashMap<_, _> =
        names.filter_map(|name| Some((name, name.find(&catalog)?))).collect();
    for &[from, to] in &renamings {
        from.require_database(&catalog)?;
        to.require_database(&catalog)?;
        if tables.contains_key(&to) {
            return Err(errors::table_exists(to.table));
        }
        let table = tables.remove(&from).ok_or_else(|| from.unknown())?;
        tables.insert(to, table);
    }
    let mut edit = catalog.edit();
    for (name, table) in tables {
        change.wait_for_writers(table)?;
        edit.put_table(name.given_to(table));
    }
    change.publish(edit)
}
