//! The names of constraints. One that has none is called `table_ibfk_N` or `table_chk_N`.

use std::collections::HashSet;

use sinter_catalog::{Catalog, ConstraintKind, Table, TableId};
use sinter_types::Result;
use sinter_types::limits::MAX_NAME_CHARS;

use super::errors;

pub struct Namer {
    table: String,
    last_foreign_key: u64,
    last_check: u64,
}

impl Namer {
    /// Its numbers follow those that the table has.
    pub fn after(table: &Table) -> Self {
        let last = |kind| {
            let stem = stem(&table.name, kind);
            let names = table.constraint_names().filter(|(other, _)| *other == kind);
            let numbers = names.filter_map(|(_, name)| name.strip_prefix(&stem)?.parse().ok());
            numbers.max().map_or(0, |number: u32| number.into())
        };
        Self {
            table: table.name.clone(),
            last_foreign_key: last(ConstraintKind::ForeignKey),
            last_check: last(ConstraintKind::Check),
        }
    }

    pub fn name(&mut self, kind: ConstraintKind, given: Option<&str>) -> Result<String> {
        if let Some(given) = given.filter(|name| !name.is_empty()) {
            return check_length(given.to_owned());
        }
        let last = match kind {
            ConstraintKind::ForeignKey => &mut self.last_foreign_key,
            ConstraintKind::Check => &mut self.last_check,
        };
        *last += 1;
        check_length(format!("{}{last}", stem(&self.table, kind)))
    }
}

fn stem(table: &str, kind: ConstraintKind) -> String {
    match kind {
        ConstraintKind::ForeignKey => format!("{table}_ibfk_"),
        ConstraintKind::Check => format!("{table}_chk_"),
    }
}

fn check_length(name: String) -> Result<String> {
    if name.chars().count() > MAX_NAME_CHARS {
        return Err(sinter_sql::errors::name_too_long(name));
    }
    Ok(name)
}

/// The names that were made from a table's name change with it.
pub fn follow_table(old_name: &str, table: &mut Table) -> Result<()> {
    let keys = table.foreign_keys.iter_mut().map(|key| (ConstraintKind::ForeignKey, &mut key.name));
    let checks = table.checks.iter_mut().map(|check| (ConstraintKind::Check, &mut check.name));
    for (kind, name) in keys.chain(checks) {
        *name = check_length(renamed(kind, name, old_name, &table.name))?;
    }
    sort(table);
    Ok(())
}

/// Gives `table` the name of `model`, as MySQL's RENAME TABLE would.
pub fn rename_table(table: &mut Table, model: &Table) {
    let old_name = std::mem::replace(&mut table.name, model.name.clone());
    table.database.clone_from(&model.database);
    // A name that would be too long belongs to a constraint that the same statement drops.
    let _ = follow_table(&old_name, table);
}

/// What a constraint is called once its table is.
pub fn renamed(kind: ConstraintKind, name: &str, old_table: &str, table: &str) -> String {
    let number = name.strip_prefix(&stem(old_table, kind));
    number.map_or_else(|| name.to_owned(), |number| stem(table, kind) + number)
}

/// MySQL shows and evaluates constraints in the order of their names.
pub fn sort(table: &mut Table) {
    table.foreign_keys.sort_by_cached_key(|key| key.name.to_uppercase());
    table.checks.sort_by_cached_key(|check| check.name.to_uppercase());
}

/// Refuses a name that `tables` repeat, or that the catalog has for another table which `is_gone`
/// does not excuse.
pub fn check_unique(
    tables: &[&Table],
    is_gone: impl Fn(TableId) -> bool,
    catalog: &Catalog,
) -> Result<()> {
    let mut seen = HashSet::new();
    for table in tables {
        for (kind, name) in table.constraint_names() {
            let owner = catalog.constraint_owner(&table.database, kind, name);
            if owner.is_some_and(|owner| owner != table.id && !is_gone(owner))
                || !seen.insert((&table.database, kind, name.to_lowercase()))
            {
                return Err(match kind {
                    ConstraintKind::ForeignKey => errors::duplicate_foreign_key(name),
                    ConstraintKind::Check => errors::duplicate_check(name),
                });
            }
        }
    }
    Ok(())
}
