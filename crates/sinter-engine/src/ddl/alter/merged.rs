//! MySQL's rules, for a definition that an undo has put together and no statement spells out.

use sinter_catalog::{CatalogEdit, Table};
use sinter_types::Result;

use super::{columns, indexes};
use crate::ddl::index::{self, PRIMARY};
use crate::ddl::widening::{Fit, fit, sorts_alike};
use crate::ddl::{constraint, definition, errors, expression, functional, properties};
use crate::state::State;

/// Checks `table`, which is to replace `old`, and gives it what follows from its other parts.
pub fn settle(old: &Table, table: &mut Table, ids: &mut CatalogEdit, state: &State) -> Result<()> {
    columns::check_names(table)?;
    properties::follow_undo(old, table)?;
    expression::check_references(table)?;
    if table.index_named(PRIMARY).is_some() {
        index::drop_row_id(table);
    }
    indexes::provide_primary_key(table, ids);
    check_indexes(table)?;
    // Expressions have followed their columns' names, so no renaming is left to refuse.
    let mut old = old.clone();
    for before in &mut old.columns {
        if let Some((_, column)) = table.column(before.id) {
            before.name.clone_from(&column.name);
        }
    }
    functional::follow_change(&old, table, state)?;
    // A foreign key does not mind a shorter string either, as each value is verified to fit.
    for before in &mut old.columns {
        if let Some((_, column)) =
            table.column(before.id).filter(|(_, it)| it.field == before.field)
            && fit(&before.data_type, &column.data_type) == Fit::IfSmallEnough
            && column.data_type.is_string()
            && sorts_alike(&before.data_type, &column.data_type)
        {
            before.data_type.clone_from(&column.data_type);
        }
    }
    constraint::redefine(&old, table, &[], ids, state)?;
    index::arrange(table)?;
    properties::check(Some(&old), table)?;
    definition::check_row_size(table)
}

fn check_indexes(table: &Table) -> Result<()> {
    index::check_count(table, 0)?;
    for index in &table.indexes {
        for part in index.parts.iter().filter(|_| index.is_ordered()) {
            let declared = table.column(part.column).filter(|(_, column)| column.is_declared());
            let Some((_, column)) = declared else { continue };
            if column.nullable && index.name == PRIMARY {
                return Err(errors::nullable_primary_key());
            }
            index::check_prefix(part.prefix, column)?;
        }
        index::check_size(index, table)?;
    }
    Ok(())
}
