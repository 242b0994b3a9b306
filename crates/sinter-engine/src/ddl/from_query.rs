//! CREATE TABLE .. SELECT. The table is private and has no name until the session has filled it.

use sinter_catalog::{Table, TableId, same_name};
use sinter_sql::ast::{CreateTable, TableElement, TableSource};
use sinter_types::errors::{internal, unsupported};
use sinter_types::{Result, ResultColumn};

use super::change::Change;
use super::{column, derived_column, errors, table};
use crate::state::State;
use crate::table_name::FullName;

/// The empty table of CREATE TABLE .. SELECT. `None` if IF NOT EXISTS leaves nothing to do.
pub fn create_unnamed(
    creation: &CreateTable,
    selected: &[ResultColumn],
    sql: &[u8],
    state: &State,
) -> Result<Option<TableId>> {
    let TableSource::Definition { elements: declared, options, .. } = &creation.source else {
        return Err(internal("a copied definition has no query"));
    };
    if declared.iter().any(|element| matches!(element, TableElement::ForeignKey(_))) {
        return Err(unsupported("foreign keys in CREATE TABLE ... SELECT"));
    }
    let (change, catalog) = (Change { state, sql }, state.engine.store.catalog());
    let name = FullName::created(creation, state)?;
    if name.is_taken(&catalog) {
        return change
            .state
            .excuse(creation.if_not_exists, errors::table_exists(name.table))
            .map(|()| None);
    }
    // Columns that are only declared come first, and then the query's in its order.
    let (mut elements, mut derived) = (declared.clone(), Vec::new());
    let mut others = Vec::new();
    for result in selected {
        column::check_column_name(&result.name)
            .map_err(|_| errors::wrong_column_name(&result.name))?;
        let declares = |element: &TableElement| match element {
            TableElement::Column(it) => same_name(&it.name, &result.name),
            _ => false,
        };
        others.push(match elements.iter().position(declares) {
            Some(place) => elements.remove(place),
            None => {
                let column = derived_column::column(result, &catalog, state);
                let definition = derived_column::definition(&column);
                derived.push(column);
                TableElement::Column(definition)
            }
        });
    }
    elements.extend(others);
    let mut edit = catalog.edit();
    let mut table = table::define(name, &elements, options, &mut edit, &change)?;
    for model in derived {
        if let Some(column) = table.columns.iter_mut().find(|column| column.name == model.name) {
            column.names_collation = model.names_collation;
            if column.nullable == model.nullable {
                column.default = model.default;
            }
        }
    }
    let id = table.id;
    // A rehearsal ends here, so it proposes the table as it would be in the end.
    edit.put_table(if change.is_rehearsal() { table } else { state.unnamed(table) });
    change.publish(edit).map(|()| Some(id))
}

/// Ends CREATE TABLE .. SELECT.
pub fn name_table(id: TableId, creation: &CreateTable, sql: &[u8], state: &State) -> Result<()> {
    let (change, name) = (Change { state, sql }, FullName::created(creation, state)?);
    let (_claim, catalog) = change.claim_tables([name])?;
    name.require_database(&catalog)?;
    if name.is_taken(&catalog) {
        return Err(errors::table_exists(name.table));
    }
    let table = catalog.table_by_id(id).ok_or_else(|| name.unknown())?;
    let mut edit = catalog.edit();
    edit.put_table(Table { tenure: name.tenure(), ..Table::clone(table) });
    change.publish(edit)
}
