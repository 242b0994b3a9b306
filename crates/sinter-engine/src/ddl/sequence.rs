//! CREATE, ALTER and DROP SEQUENCE, and the rule that a default never loses its sequence.
//!
//! A default names its sequence with the database. As with a foreign key's parent, the sequence may
//! be missing only under `foreign_key_checks = 0`, because a dump drops and creates its objects in
//! the order of their names.

use std::collections::HashSet;

use sinter_catalog::{
    Catalog, CatalogEdit, Column, ColumnDefault, Sequence, StoredExpr, Table, TableId,
};
use sinter_sql::ast::{AlterSequence, Restart, SequenceOptions, TableName, TableOptions};
use sinter_sql::parse_expression;
use sinter_store::Shift;
use sinter_types::errors::unsupported;
use sinter_types::{DataType, Result};

use super::change::{Change, FullName};
use super::coordinator::{Claim, take_turn};
use super::errors::wrong_kind;
use super::table;
use crate::sequence::{Numbering, Source, errors};
use crate::session::State;

const DEFAULT_CACHE: u64 = 1000;
/// A crash skips a cache's worth of values, so this keeps it from ending a sequence.
const MAX_CACHE: u64 = 1_000_000_000;

/// What the options make of a new table. AUTO_INCREMENT says where a dumped sequence stood.
pub fn define(table: &Table, options: &TableOptions) -> Result<Option<Sequence>> {
    let Some(clauses) = options.sequence else { return Ok(None) };
    let is_counter = |it: &Column| it.auto_increment && it.data_type == DataType::BIGINT;
    if table.is_private() || !matches!(&table.columns[..], [column] if is_counter(column)) {
        return Err(errors::wrong_definition());
    }
    let start = clauses.min.unwrap_or(SequenceOptions::LOWEST);
    let (min, max) = (SequenceOptions::LOWEST, SequenceOptions::HIGHEST);
    let plain = Sequence { start, origin: start, increment: 1, min, max, cache: DEFAULT_CACHE };
    let sequence = with_options(plain, clauses, table)?;
    let origin = options.auto_increment.map_or(sequence.start, |next| next.max(sequence.min));
    Ok(Some(Sequence { origin, ..sequence }))
}

fn with_options(old: Sequence, options: SequenceOptions, table: &Table) -> Result<Sequence> {
    let (lowest, highest) = (SequenceOptions::LOWEST, SequenceOptions::HIGHEST);
    let min = within("MINVALUE", options.min.unwrap_or(old.min), lowest, highest, table)?;
    let max = within("MAXVALUE", options.max.unwrap_or(old.max), min, highest, table)?;
    let increment = options.increment.unwrap_or(old.increment);
    Ok(Sequence {
        start: within("START", options.start.unwrap_or(old.start), min, max, table)?,
        origin: old.origin,
        increment: within("INCREMENT", increment, 1, highest, table)?,
        min,
        max,
        cache: within("CACHE", options.cache.unwrap_or(old.cache), 0, MAX_CACHE, table)?,
    })
}

fn within(clause: &str, value: u64, low: u64, high: u64, table: &Table) -> Result<u64> {
    match (low..=high).contains(&value) {
        true => Ok(value),
        false => Err(errors::out_of_range(clause, full_name(table), low, high)),
    }
}

fn full_name(table: &Table) -> String {
    format!("{}.{}", table.database, table.name)
}

pub fn alter(alteration: &AlterSequence, change: &Change) -> Result<()> {
    let name = FullName::permanent(&alteration.name, change.state)?;
    let (_claim, catalog) = change.claim_tables([name])?;
    if !name.is_taken(&catalog) {
        return change.excuse(alteration.if_exists, name.unknown());
    }
    let source = Source::find(&catalog, name.database, name.table)?;
    let table = name.require(&catalog)?;
    let old = table.sequence.ok_or_else(|| name.unknown())?;
    let mut new = with_options(old, alteration.options, table)?;
    new.origin = match alteration.restart {
        Some(Restart::AtStart) => new.start,
        Some(Restart::With(value)) => within("RESTART", value, new.min, new.max, table)?,
        None => source.upcoming(change.store()).max(new.min),
    };
    let mut edit = catalog.edit();
    edit.put_table(Table { sequence: Some(new), ..Table::clone(table) });
    change.publish(edit)?;
    match alteration.restart {
        Some(_) => {
            change.store().counters().shift(source.counter, Shift::To(new.origin)).map(|_| ())
        }
        None => Ok(()),
    }
}

pub fn drop(names: &[TableName], if_exists: bool, change: &Change) -> Result<()> {
    let names = names.iter().map(|name| FullName::permanent(name, change.state));
    let names = names.collect::<Result<Vec<_>>>()?;
    let (_claim, catalog) = change.claim_tables(names.iter().copied())?;
    for name in names.iter().filter(|name| name.is_taken(&catalog)) {
        Source::find(&catalog, name.database, name.table)?;
    }
    table::drop_claimed(&names, if_exists, &catalog, change)
}

/// For the statements that would give a sequence rows, or change its table.
pub fn require_base_table(table: &Table) -> Result<()> {
    match table.sequence {
        Some(_) => Err(wrong_kind(full_name(table), "BASE TABLE")),
        None => Ok(()),
    }
}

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

/// A database, and a name in it.
pub type SequenceName = (String, String);

/// The sequences that the column's default draws from.
pub fn used_by(column: &Column) -> Vec<SequenceName> {
    let ColumnDefault::Expression(stored) = &column.default else { return Vec::new() };
    let Ok(default) = parse_expression(&stored.sql) else { return Vec::new() };
    let full = |name: &TableName| Some((name.database.clone()?, name.name.clone()));
    default.sequences().into_iter().filter_map(full).collect()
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
            true => (column.name.as_str(), full_name(table)),
            false => ("?", "?".to_owned()),
        };
    Err(errors::in_use(format_args!("{database}.{name}"), column, table))
}

/// The clauses that define the sequence.
pub fn clauses(sequence: &Sequence) -> String {
    let Sequence { start, increment, min, max, cache, .. } = sequence;
    format!(
        "START WITH {start} MINVALUE {min} MAXVALUE {max} INCREMENT BY {increment} CACHE {cache}"
    )
}
