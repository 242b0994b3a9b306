//! The rule that a default never loses its sequence.
//!
//! A default names its sequence with the database. As with a foreign key's parent, the sequence may
//! be missing only under `foreign_key_checks = 0`, because a dump drops and creates its objects in
//! the order of their names.

use std::collections::HashSet;

use sinter_catalog::{Catalog, CatalogEdit, Column, ColumnDefault, StoredExpr, Table, TableId};
use sinter_types::errors::unsupported;
use sinter_types::{DataType, Result};

use super::coordinator::{Claim, take_turn};
use crate::sequence::{Numbering, SequenceName, Source, errors, used_by};
use crate::state::State;

/// For a default that is being defined.
pub fn check_default(column: &Column, stored: &StoredExpr, state: &State) -> Result<()> {
    let column = Column { default: ColumnDefault::Expression(stored.clone()), ..column.clone() };
    if Numbering::of(&column).is_some() && !matches!(column.data_type, DataType::Int { .. }) {
        return Err(unsupported("a sequence as the default of a column that is no integer"));
    }
    require_present(used_by(&column), &state.engine.store.catalog(), state)
}

fn require_present(
    names: impl IntoIterator<Item = SequenceName>,
    catalog: &Catalog,
    state: &State,
) -> Result<()> {
    let mut needed = names.into_iter().filter(|_| state.settings().foreign_key_checks);
    needed.try_for_each(|(database, name)| Source::find(catalog, &database, &name).map(|_| ()))
}

/// Those of the table, and of the definition that its job is making.
fn uses(table: &Table) -> impl Iterator<Item = (SequenceName, &Column)> {
    let planned = table.job.iter().flat_map(|job| &job.plan.target.columns);
    let columns = table.columns.iter().chain(planned);
    columns.flat_map(|column| used_by(column).into_iter().map(move |name| (name, column)))
}

/// Fails if the edit would leave a default without its sequence. The answer holds for as long as
/// the result is kept, which must be until the edit is published.
pub fn check_uses<'s>(edit: &CatalogEdit, state: &State<'s>) -> Result<Option<Claim<'s>>> {
    let name_of = |table: &Table| {
        let is_named_sequence = table.sequence.is_some() && !table.is_private();
        is_named_sequence.then(|| (table.database.clone(), table.name.clone()))
    };
    let before = |id: &TableId| edit.base().table_by_id(*id).filter(|it| !it.is_private());
    let after = || edit.tables().values().flatten().filter(|table| !table.is_private());
    let kept: HashSet<_> = after().filter_map(|table| name_of(table)).collect();
    let lost = edit.tables().keys().filter_map(|id| name_of(before(id)?));
    let lost: HashSet<_> = lost.filter(|name| !kept.contains(name)).collect();
    let names = |table| uses(table).map(|(name, _)| name);
    let mut gained: HashSet<_> = after().flat_map(|table| names(table)).collect();
    for name in edit.tables().keys().filter_map(before).flat_map(|table| names(table)) {
        gained.remove(&name);
    }
    gained.retain(|name| !kept.contains(name));
    if (lost.is_empty() && gained.is_empty()) || !state.settings().foreign_key_checks {
        return Ok(None);
    }
    let exclusion = take_turn("sequences", state)?;
    let catalog = state.engine.store.catalog();
    require_present(gained, &catalog, state)?;
    if !lost.is_empty() {
        let all = catalog.databases().flat_map(|database| catalog.tables(&database.name));
        let untouched = all.filter(|table| !edit.tables().contains_key(&table.id));
        untouched.chain(after()).try_for_each(|table| require_none_of(&lost, table, state))?;
    }
    Ok(Some(exclusion))
}

fn require_none_of(lost: &HashSet<SequenceName>, table: &Table, state: &State) -> Result<()> {
    let Some(((database, name), column)) = uses(table).find(|(name, _)| lost.contains(name)) else {
        return Ok(());
    };
    let catalog = state.engine.store.catalog();
    let (column, table) =
        match state.identity.rights(&catalog).sees_table(&table.database, &table.name) {
            true => (column.name.as_str(), table.full_name()),
            false => ("?", "?".to_owned()),
        };
    Err(errors::in_use(format_args!("{database}.{name}"), column, table))
}
