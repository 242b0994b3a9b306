//! ALTER TABLE, which also stands for CREATE INDEX and DROP INDEX.
//!
//! This module only plans. It works out the whole new definition and checks it against MySQL's
//! rules. `plan` then compares it with the old one, and lists what must be done to the rows. The
//! [`job`] module carries a plan out, with one catalog edit if the list is empty.

mod absent;
mod columns;
mod encoding;
mod errors;
mod indexes;
mod job;
mod merged;
mod plan;

use sinter_catalog::{Catalog, CatalogEdit, Plan, Table};
use sinter_sql::ast::{AlterAction, AlterTable};
use sinter_types::errors::unsupported;
use sinter_types::{Outcome, Result};

pub use self::job::{carry_out, control, release_jobs, resume_jobs};
pub use self::merged::settle;
pub use self::plan::between;
use super::change::Change;
use super::{constraint, definition, functional, index, properties, shard};
use crate::column_type::collation_of;
use crate::sequence::require_base_table;
use crate::state::State;
use crate::table_name::FullName;

pub fn table(alteration: &AlterTable, change: &Change) -> Result<Outcome> {
    let (state, actions) = (change.state, &alteration.actions[..]);
    let name = FullName::new(&alteration.table, state)?;
    let mut new_name = name;
    for action in actions {
        if let AlterAction::Rename(to) = action {
            new_name = FullName { session: name.session, ..FullName::permanent(to, state)? };
        }
    }
    let (_claim, catalog) = change
        .claim_tables(constraint::parents(actions, name).into_iter().chain([name, new_name]))?;
    let old = name.require(&catalog)?;
    new_name.require_database(&catalog)?;
    if new_name != name && new_name.is_taken(&catalog) {
        return Err(super::errors::table_exists(new_name.table));
    }
    let plan = plan(old, new_name, actions, &catalog, state)?;
    if alteration.must_be_instant && !plan.is_instant() {
        return Err(errors::not_instant());
    }
    let changes_nothing = plan.target == **old && plan.next_id.is_none();
    let rows = if changes_nothing { 0 } else { job::carry_out(plan, old, change)? };
    if actions.iter().all(is_minor) {
        return Ok(Outcome::default());
    }
    let warnings = state.context.warnings.count();
    let info = format!("Records: {rows}  Duplicates: 0  Warnings: {warnings}");
    Ok(Outcome { affected_rows: rows, info, ..Outcome::default() })
}

fn is_minor(action: &AlterAction) -> bool {
    matches!(action, AlterAction::Rename(_) | AlterAction::SetKeysEnabled(_))
}

/// Changes nothing, but draws the ids that the plan needs.
fn plan(
    old: &Table,
    new_name: FullName,
    actions: &[AlterAction],
    catalog: &Catalog,
    state: &State,
) -> Result<Plan> {
    if !actions.iter().all(is_minor) {
        require_base_table(old)?;
    }
    let mut ids = catalog.edit();
    let mut target = new_name.given_to(old);
    let mut next_id = None;
    for action in actions {
        match action {
            AlterAction::SetOptions(options) => {
                definition::apply_options(options, &mut target, state)?;
                next_id = options.auto_increment.or(next_id);
            }
            AlterAction::Convert(encoding) => {
                let inherited = new_name.require_database(catalog)?.collation;
                target.collation = collation_of(*encoding, inherited)?;
            }
            AlterAction::SetKeysEnabled(_) => {
                state.context.note(super::errors::option_without_effect(&target.name));
            }
            AlterAction::OrderBy(_) if old.row_id().is_some() => {
                return Err(unsupported("ORDER BY for a table without a primary key"));
            }
            AlterAction::OrderBy(_) => state.context.warn(errors::order_ignored(&target.name)),
            _ => {}
        }
    }
    redefine(old, &mut target, actions, &mut ids, state)?;
    Ok(Plan { next_id, ..between(old, target, state.context.sql_mode, &mut ids, state)? })
}

fn redefine(
    old: &Table,
    table: &mut Table,
    actions: &[AlterAction],
    ids: &mut CatalogEdit,
    state: &State,
) -> Result<()> {
    let sources = columns::edit(actions, old, table, state)?;
    if actions.iter().any(|action| matches!(action, AlterAction::Convert(_))) {
        encoding::convert(table, &sources, state)?;
    }
    indexes::edit(actions, old, table, state)?;
    let options = actions.iter().filter_map(|action| match action {
        AlterAction::SetOptions(options) => Some(options),
        _ => None,
    });
    options.clone().try_for_each(|options| properties::apply(options, table))?;
    let primary = indexes::primary_columns(actions, table);
    for column in table.columns.iter_mut().filter(|column| primary.contains(&column.id)) {
        sources.forbid_nulls(column)?;
    }
    sources.set(table, state)?;
    indexes::add(actions, table, ids, state)?;
    functional::follow_change(old, table, state)?;
    constraint::redefine(old, table, actions, ids, state)?;
    index::arrange(table)?;
    match options.into_iter().rfind(|options| options.shard_by.is_some()) {
        Some(options) => shard::apply(options, table)?,
        None => shard::keep(old, table)?,
    }
    properties::check(Some(old), table)?;
    definition::check_row_size(table)
}
