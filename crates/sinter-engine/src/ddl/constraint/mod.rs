//! The definitions of foreign keys and CHECK constraints. `write` enforces them.
//!
//! A foreign key is part of its child's definition, and names a parent that exists by id. So a
//! change to a table claims its children too, and a new foreign key claims its parent. Whatever
//! drops, creates or renames a table passes through [`relink`] as it is published.

mod check;
mod errors;
mod foreign_key;
mod kept;
mod link;
mod names;

use sinter_catalog::{Catalog, CatalogEdit, ConstraintKind, Table, same_name};
use sinter_sql::ast::{self, AlterAction, TableElement};
use sinter_types::Result;

pub use self::foreign_key::add_index;
pub use self::kept::{adopted, keep, restore};
pub use self::link::{dependents, relink};
use self::names::Namer;
pub use self::names::{rename_table, renamed};
use crate::state::State;
use crate::table_name::FullName;

/// The parents of the foreign keys that a CREATE TABLE declares.
pub fn parents_in<'a>(elements: &'a [TableElement], child: FullName<'a>) -> Vec<FullName<'a>> {
    let parent = |element: &'a TableElement| match element {
        TableElement::ForeignKey(key) => Some(foreign_key::parent_name(key, child.database)),
        _ => None,
    };
    elements.iter().filter_map(parent).collect()
}

/// The parents of the foreign keys that an ALTER TABLE adds.
pub fn parents<'a>(actions: &'a [AlterAction], child: FullName<'a>) -> Vec<FullName<'a>> {
    let parent = |action: &'a AlterAction| match action {
        AlterAction::AddForeignKey(key) => Some(foreign_key::parent_name(key, child.database)),
        _ => None,
    };
    actions.iter().filter_map(parent).collect()
}

/// Gives its constraints to a new table that has all its columns and indexes.
pub fn define(
    elements: &[TableElement],
    table: &mut Table,
    edit: &CatalogEdit,
    state: &State,
) -> Result<()> {
    let (mut keys, mut checks) = (Vec::new(), Vec::new());
    for element in elements {
        match element {
            TableElement::ForeignKey(key) => keys.push(key),
            TableElement::Check(check) => checks.push(check),
            _ => {}
        }
    }
    add(&keys, &checks, Namer::after(table), table, edit, state)
}

/// Carries out the actions on constraints, once `new` has had all the others. Refuses what the
/// constraints of the table and of its children do not allow.
pub fn redefine(
    old: &Table,
    new: &mut Table,
    actions: &[AlterAction],
    edit: &mut CatalogEdit,
    state: &State,
) -> Result<()> {
    let (mut keys, mut checks) = (Vec::new(), Vec::new());
    for action in actions {
        match action {
            AlterAction::AddForeignKey(key) => keys.push(key),
            AlterAction::AddCheck(check) => checks.push(check),
            AlterAction::DropForeignKey(name) => foreign_key::drop(name, new)?,
            AlterAction::DropCheck(name) => check::drop(name, new)?,
            AlterAction::DropConstraint(name) => match kind_of(name, "DROP", old)? {
                Some(ConstraintKind::ForeignKey) => foreign_key::drop(name, new)?,
                Some(ConstraintKind::Check) => check::drop(name, new)?,
                // It is dropped with the other indexes.
                None => {}
            },
            AlterAction::SetCheckEnforced { name, enforced } => {
                if !old.checks.iter().any(|check| same_name(&check.name, name))
                    && kind_of(name, "ALTER", old).is_ok()
                {
                    return Err(errors::enforcement_is_fixed(name));
                }
                check::set_enforced(name, *enforced, new)?;
            }
            _ => {}
        }
    }
    for key in &keys {
        add_index(key, new, edit, state)?;
    }
    check::follow_columns(old, new, state)?;
    foreign_key::follow_change(old, new, edit.base(), state)?;
    add(&keys, &checks, Namer::after(old), new, edit, state)
}

/// Whether DROP CONSTRAINT takes the name for that of a unique or primary key.
pub fn is_index(name: &str, table: &Table) -> bool {
    kind_of(name, "DROP", table) == Ok(None)
}

/// The constraints of `CREATE TABLE .. LIKE`: no foreign keys, and checks under new names.
pub fn copy(table: &mut Table) -> Result<()> {
    table.foreign_keys.clear();
    let mut checks = std::mem::take(&mut table.checks);
    let mut namer = Namer::after(table);
    for check in &mut checks {
        check.name = namer.name(ConstraintKind::Check, None)?;
    }
    table.checks = checks;
    names::sort(table);
    Ok(())
}

fn add(
    keys: &[&ast::ForeignKey],
    checks: &[&ast::Check],
    mut namer: Namer,
    table: &mut Table,
    edit: &CatalogEdit,
    state: &State,
) -> Result<()> {
    for key in keys {
        let name = namer.name(ConstraintKind::ForeignKey, key.name.as_deref())?;
        table.foreign_keys.push(foreign_key::define(key, name, table, edit.base(), state)?);
    }
    for check in checks {
        let name = namer.name(ConstraintKind::Check, check.name.as_deref())?;
        table.checks.push(check::define(check, name, table, state)?);
    }
    check_all(table, edit.base())
}

/// Puts the constraints in order, and checks the rules that span them.
pub fn check_all(table: &mut Table, catalog: &Catalog) -> Result<()> {
    names::sort(table);
    names::check_unique(&[table], |_| false, catalog)?;
    table.foreign_keys.iter().try_for_each(|key| foreign_key::check_child(key, table))?;
    check::check_columns(table)
}

/// `None` for a unique or primary key.
fn kind_of(name: &str, clause: &str, table: &Table) -> Result<Option<ConstraintKind>> {
    let index = table.index_named(name).filter(|index| index.unique).map(|_| None);
    let others = table.constraint_names().filter(|(_, other)| same_name(other, name));
    match others.map(|(kind, _)| Some(kind)).chain(index).collect::<Vec<_>>()[..] {
        [] => Err(errors::unknown_constraint(name)),
        [kind] => Ok(kind),
        _ => Err(errors::ambiguous_constraint(name, clause)),
    }
}
