//! Writes finished rows, each with all that its foreign keys lead to, or not at all.

use std::rc::Rc;
use std::sync::Arc;

use sinter_catalog::{Catalog, Index, Table};
use sinter_store::{Transaction, duplicate_in_zone};
use sinter_types::errors::DUPLICATE_ENTRY;
use sinter_types::{DataType, Error, Result, TimeZone, Value};

use super::children::Cause;
use super::errors::{CHECK_VIOLATED, NO_PARENT_ROW, OUTSIDE_VIEW, ROW_IS_REFERENCED, outside_view};
use super::{TableRules, ViewCheck, ids};
use crate::execute::Execution;

/// Under IGNORE, a row that meets one of these is skipped with a warning.
const IGNORABLE: [u16; 5] =
    [OUTSIDE_VIEW, DUPLICATE_ENTRY, ROW_IS_REFERENCED, NO_PARENT_ROW, CHECK_VIOLATED];

pub struct RowWriter<'a> {
    pub execution: &'a Execution<'a>,
    pub transaction: &'a mut dyn Transaction,
    ignore: bool,
    /// The changes that the current one cascades from, the statement's own first.
    pub(super) causes: Vec<Cause>,
    /// How many times children have been changed. A row that was read before one may be out of date.
    pub(super) cascades: u64,
    pub(super) child_rules: Vec<Rc<TableRules>>,
}

impl<'a> RowWriter<'a> {
    pub fn new(
        execution: &'a Execution<'a>,
        transaction: &'a mut dyn Transaction,
        ignore: bool,
    ) -> Self {
        let (causes, child_rules) = Default::default();
        Self { execution, transaction, ignore, causes, cascades: 0, child_rules }
    }

    /// The row has passed its checks, which come before it is given an id. The caller may try
    /// another id if this fails, so it is the caller who applies IGNORE.
    pub fn insert(&mut self, rules: &TableRules, row: &[Value]) -> Result<()> {
        let savepoint = self.transaction.savepoint();
        let result = self.check_view(rules, row).and_then(|()| self.write(rules, None, row));
        result.inspect_err(|_| self.transaction.rollback_to(savepoint))
    }

    /// Returns whether it wrote, as `delete` does.
    pub fn update(&mut self, rules: &TableRules, old: &[Value], new: &[Value]) -> Result<bool> {
        self.attempt(|writer| {
            writer.check_view(rules, new)?;
            rules.check(new, &writer.execution.session.env())?;
            writer.write(rules, Some(old), new)
        })
    }

    pub fn delete(&mut self, rules: &TableRules, old: &[Value]) -> Result<bool> {
        self.attempt(|writer| writer.remove(rules, old))
    }

    /// False if IGNORE passes over the failure.
    pub fn tolerate(&self, result: Result<()>) -> Result<bool> {
        match result {
            Err(error) if self.ignore && IGNORABLE.contains(&error.code()) => {
                self.execution.session.context.warn(error);
                Ok(false)
            }
            other => other.map(|()| true),
        }
    }

    fn check_view(&self, rules: &TableRules, row: &[Value]) -> Result<()> {
        let Some(ViewCheck { view, conditions }) = &rules.view_check else { return Ok(()) };
        let reader = self.execution.reader(self.transaction);
        for condition in conditions {
            if condition.test(row, &reader.env())? != Some(true) {
                return Err(outside_view(view));
            }
        }
        Ok(())
    }

    fn attempt(&mut self, change: impl FnOnce(&mut Self) -> Result<()>) -> Result<bool> {
        let savepoint = self.transaction.savepoint();
        let result = change(self);
        let is_written = self.tolerate(result)?;
        if !is_written {
            self.transaction.rollback_to(savepoint);
        }
        Ok(is_written)
    }

    /// Parents are locked before the row claims its keys. Otherwise it would deadlock with whoever
    /// holds a parent and is looking for children.
    pub(super) fn write(
        &mut self,
        rules: &TableRules,
        old: Option<&[Value]>,
        new: &[Value],
    ) -> Result<()> {
        let (session, table) = (self.execution.session, rules.table());
        session.process.interrupt.check()?;
        let new = &*rules.completed(old, new, session)?;
        let lacks_parent = self.hold_parents(table, old, new)?.is_some();
        let localize = |error| in_zone(error, table, new, &session.context.time_zone);
        match old {
            None => self.transaction.insert(table, new).map_err(localize)?,
            Some(old) => {
                self.transaction.update(table, old, new).map_err(localize)?;
                self.settle_children(table, old, Some(new))?;
            }
        }
        // A row may be its own parent.
        if lacks_parent && let Some(error) = self.hold_parents(table, old, new)? {
            return Err(error);
        }
        ids::observe(session, rules, new)
    }

    pub(super) fn remove(&mut self, rules: &TableRules, old: &[Value]) -> Result<()> {
        self.execution.session.process.interrupt.check()?;
        self.transaction.delete(rules.table(), old)?;
        self.settle_children(rules.table(), old, None)
    }

    pub(super) fn checks_foreign_keys(&self) -> bool {
        self.execution.session.settings().foreign_key_checks
    }

    pub(super) fn latest_catalog(&self) -> Arc<Catalog> {
        self.execution.session.engine.store.catalog()
    }
}

/// Restates a duplicate key, so that a TIMESTAMP in it reads as the session wrote it.
fn in_zone(error: Error, table: &Table, row: &[Value], zone: &TimeZone) -> Error {
    let has_timestamp = |index: &&Index| {
        let mut columns = index.parts.iter().filter_map(|part| table.column(part.column));
        columns.any(|(_, column)| matches!(column.data_type, DataType::Timestamp { .. }))
    };
    match violated_key(&error, table).filter(has_timestamp) {
        Some(index) => duplicate_in_zone(table, index, row, zone),
        None => error,
    }
}

/// The key that a duplicate is in.
pub fn violated_key<'t>(error: &Error, table: &'t Table) -> Option<&'t Index> {
    let is_named = |index: &&Index| {
        error.code() == DUPLICATE_ENTRY
            && error.message().ends_with(&format!("'{}.{}'", table.name, index.name))
    };
    table.indexes.iter().find(is_named)
}
