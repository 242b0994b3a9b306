//! Holding the rows that an undo of TRUNCATE brings back against the table's present rules.

use std::sync::Arc;

use sinter_catalog::{Index, Plan, Table, Undoing};
use sinter_store::describe_row;
use sinter_types::{Context, Result};

use super::{returning, rows};
use crate::ddl::change::Change;
use crate::ddl::retention::errors;
use crate::write::{TableRules, check_stored};

/// A job's first step, if it brings old rows back to `table`.
pub fn verify_old_rows(table: &Table, plan: &Plan, change: &Change) -> Result<()> {
    let Some(Undoing { change: undone, old_rows: Some(old), .. }) = &plan.undoing else {
        return Ok(());
    };
    returning::admit(std::slice::from_ref(old), change)?;
    if (&old.columns, &old.checks) != (&table.columns, &table.checks) {
        let reading = Arc::new(Table {
            columns: table.columns.clone(),
            checks: table.checks.clone(),
            indexes: vec![Index { id: old.primary_key().id, ..table.primary_key().clone() }],
            ..Table::clone(old)
        });
        let rules = TableRules::of(&reading, change.state)?;
        let context = Context { sql_mode: Undoing::SQL_MODE, strict: true, ..Context::default() };
        let env = sinter_expr::Env { context: &context, ..change.state.env() };
        rows::any(&reading, change, |row, _| {
            check_stored(&rules, row, &env, change.state).map(|()| false).map_err(|error| {
                let row = describe_row(&reading, row, &change.state.context.time_zone);
                let rule = error.message().trim_end_matches('.');
                let cause = format_args!("of the old rows, {row} breaks a later rule: {rule}");
                errors::old_row_in_the_way(undone, cause)
            })
        })?;
    }
    returning::verify_keys(old, &old.foreign_keys, *undone, change)
}
