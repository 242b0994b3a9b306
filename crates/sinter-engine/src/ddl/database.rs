//! CREATE, ALTER and DROP DATABASE.

use sinter_catalog::{Catalog, Database, Subject};
use sinter_sql::ast::Encoding;
use sinter_types::{Collation, Outcome, Result};

use super::change::Change;
use super::errors;
use crate::column_type::collation_of;
use crate::system_database;

fn affecting(count: usize) -> Outcome {
    Outcome { affected_rows: count as u64, ..Outcome::default() }
}

fn publish(name: &str, collation: Collation, catalog: &Catalog, change: &Change) -> Result<()> {
    let mut edit = catalog.edit();
    edit.put_database(Database { name: name.to_owned(), collation });
    change.publish(edit)
}

pub fn create(
    name: &str,
    if_not_exists: bool,
    encoding: Encoding,
    change: &Change,
) -> Result<Outcome> {
    let collation = collation_of(encoding, change.state.settings().server_collation)?;
    // Applications send this at every start, and it must not wait for an index build.
    let exists = || {
        system_database::named(name).is_some() || change.store().catalog().database(name).is_some()
    };
    if if_not_exists && exists() {
        change.state.context.note(errors::database_exists(name));
        return Ok(affecting(1));
    }
    let (_claim, catalog) = change.claim(vec![Subject::database(name)])?;
    match catalog.database(name) {
        Some(_) => change.state.excuse(if_not_exists, errors::database_exists(name))?,
        None => publish(name, collation, &catalog, change)?,
    }
    Ok(affecting(1))
}

pub fn alter(name: Option<&str>, encoding: Encoding, change: &Change) -> Result<Outcome> {
    let name = change.state.database_or_current(name)?;
    let (_claim, catalog) = change.claim(vec![Subject::database(name)])?;
    let database = catalog.database(name).ok_or_else(|| errors::no_database_to_alter(name))?;
    publish(name, collation_of(encoding, database.collation)?, &catalog, change)?;
    Ok(affecting(1))
}

pub fn drop(name: &str, if_exists: bool, change: &Change) -> Result<Outcome> {
    let (_claim, catalog) = change.claim(vec![Subject::database(name)])?;
    if catalog.database(name).is_none() {
        return change
            .state
            .excuse(if_exists, errors::no_database_to_drop(name))
            .map(|()| affecting(0));
    }
    change.wait_for_writers(catalog.tables(name).map(|table| table.id))?;
    let mut edit = catalog.edit();
    edit.drop_database(name);
    change.publish(edit)?;
    Ok(affecting(catalog.tables(name).count() + catalog.views(name).count()))
}
