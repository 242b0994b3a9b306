//! The child's side of a foreign key: a row needs its parents.

use std::sync::Arc;

use sinter_catalog::{Catalog, ColumnId, ForeignKey, Index, Parent, Table};
use sinter_store::errors::definition_changed;
use sinter_store::{Lookup, Scan, Transaction, Visit, values_of};
use sinter_types::{Error, Result, Value};

use super::{RowWriter, errors};
use crate::foreign_key_text::{describe_in_error, describe_to_session};

impl RowWriter<'_> {
    /// Keeps the parents that the row newly refers to from going away. Returns the error for one
    /// that is missing.
    pub(super) fn hold_parents(
        &self,
        table: &Table,
        old: Option<&[Value]>,
        new: &[Value],
    ) -> Result<Option<Error>> {
        if table.foreign_keys.is_empty() || !self.checks_foreign_keys() {
            return Ok(None);
        }
        let catalog = self.latest_catalog();
        let mut broken = Vec::new();
        for key in &table.foreign_keys {
            // InnoDB checks whenever the row's entry in the key's index moves.
            let moves = |old| {
                differs(table, &key.columns, old, new)
                    || (self.causes.is_empty() && primary_key_differs(table, old, new))
            };
            let hold = |parent: &Lookup| self.transaction.hold_parent(parent);
            if old.is_none_or(moves) && !has_parent(table, key, new, &catalog, hold)? {
                broken.push(key);
            }
        }
        let first =
            broken.into_iter().min_by_key(|key| (index_rank(table, &key.columns), &key.name));
        Ok(first.map(|key| {
            errors::no_parent_row(describe_to_session(table, key, &catalog, self.execution.session))
        }))
    }
}

/// Checks a row that is older than its foreign key, at the transaction's snapshot.
pub fn verify_parent(
    child: &Table,
    key: &ForeignKey,
    row: &[Value],
    transaction: &dyn Transaction,
    catalog: &Catalog,
) -> Result<()> {
    let exists = |parent: &Lookup| {
        let scan = Scan {
            table: parent.table,
            index: parent.index,
            ranges: &parent.ranges(),
            reverse: false,
            columns: &vec![false; parent.table.columns.len()],
            lock: None,
            may_match: None,
        };
        let mut exists = false;
        transaction.scan(&scan, &mut |_| {
            exists = true;
            Ok(Visit::Stop)
        })?;
        Ok(exists)
    };
    if has_parent(child, key, row, catalog, exists)? {
        return Ok(());
    }
    Err(errors::no_parent_row(describe_in_error(child, key, catalog)))
}

/// A key with a NULL in it needs no parent.
fn has_parent(
    child: &Table,
    key: &ForeignKey,
    row: &[Value],
    catalog: &Catalog,
    exists: impl FnOnce(&Lookup) -> Result<bool>,
) -> Result<bool> {
    let values = values_of(child, &key.columns, row)?;
    if values.iter().any(Value::is_null) {
        return Ok(true);
    }
    let Some((table, index)) = parent_key(key, catalog)? else { return Ok(false) };
    exists(&Lookup { table, index, values: &values })
}

/// `None` if the parent table is missing.
pub fn parent_key<'c>(
    key: &ForeignKey,
    catalog: &'c Catalog,
) -> Result<Option<(&'c Arc<Table>, &'c Index)>> {
    let Parent::Present { table, columns } = &key.parent else { return Ok(None) };
    let table = catalog.table_by_id(*table).ok_or_else(definition_changed)?;
    Ok(Some((table, table.unique_key_on(columns).ok_or_else(definition_changed)?)))
}

/// As in InnoDB, a change of case is a change, whatever the collation.
pub fn differs<'a>(
    table: &Table,
    columns: impl IntoIterator<Item = &'a ColumnId>,
    old: &[Value],
    new: &[Value],
) -> bool {
    let mut positions = columns.into_iter().filter_map(|column| table.position(*column));
    positions.any(|position| old.get(position) != new.get(position))
}

pub fn primary_key_differs(table: &Table, old: &[Value], new: &[Value]) -> bool {
    differs(table, table.primary_key().parts.iter().map(|part| &part.column), old, new)
}

/// InnoDB meets foreign keys in the order of their indexes, and then of their names.
pub fn index_rank(table: &Table, columns: &[ColumnId]) -> Option<usize> {
    table.indexes.iter().position(|index| index.starts_with(columns))
}
