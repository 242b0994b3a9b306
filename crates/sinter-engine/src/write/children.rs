//! The parent's side of a foreign key: a row that loses its key must leave no children behind.
//!
//! As in InnoDB, this happens row by row and depth first. The parent is written before its children
//! are looked for, so a cycle of deletions ends. A cascade changes only the key's columns and what
//! is generated from them: it sets no automatic timestamp.

use std::borrow::Cow;
use std::rc::Rc;
use std::sync::Arc;

use sinter_catalog::{
    Catalog, Column, ColumnId, ConstraintState, ForeignKey, ReferenceAction, Table, TableId,
};
use sinter_store::Lookup;
use sinter_store::errors::definition_changed;
use sinter_store::values_of;
use sinter_types::errors::DUPLICATE_ENTRY;
use sinter_types::limits::MAX_CASCADE_DEPTH;
use sinter_types::{Context, DataType, Error, Result, Row, Target, Value, assign, text_of};

use super::parents::{differs, index_rank, primary_key_differs};
use super::rules::Occasion;
use super::{RowWriter, TableRules, errors};
use crate::foreign_key_text::describe_to_session;
use crate::state::State;

/// A change that has led to the one being made.
#[derive(PartialEq)]
pub enum Cause {
    Delete,
    Update(TableId),
}

/// One foreign key, whose parent row has been deleted or has a new key.
struct Loss<'a> {
    catalog: &'a Catalog,
    parent: &'a Table,
    parent_columns: &'a [ColumnId],
    old: &'a [Value],
    new: Option<&'a [Value]>,
    child: &'a Arc<Table>,
    key: &'a ForeignKey,
}

impl RowWriter<'_> {
    pub(super) fn settle_children(
        &mut self,
        parent: &Table,
        old: &[Value],
        new: Option<&[Value]>,
    ) -> Result<()> {
        if !self.checks_foreign_keys() {
            return Ok(());
        }
        // The row is locked by now, so a foreign key that is newer than this waits for us.
        let catalog = &*self.latest_catalog();
        let mut losses = Vec::new();
        for child in catalog.children(parent.id) {
            for key in &child.foreign_keys {
                if let Some(parent_columns) = key.columns_in(parent.id)
                    && new.is_none_or(|new| differs(parent, parent_columns, old, new))
                {
                    losses.push(Loss { catalog, parent, parent_columns, old, new, child, key });
                }
            }
        }
        losses.sort_by_key(|loss| {
            (index_rank(parent, loss.parent_columns), &loss.child.database, &loss.key.name)
        });
        losses.iter().try_for_each(|loss| self.settle(loss))
    }

    fn settle(&mut self, loss: &Loss) -> Result<()> {
        let values = values_of(loss.parent, loss.parent_columns, loss.old)?;
        if values.iter().any(Value::is_null) {
            return Ok(());
        }
        let index = loss.child.index_starting_with(&loss.key.columns);
        let index = index.ok_or_else(definition_changed)?;
        let children = Lookup { table: loss.child, index, values: &values };
        if self.restricts(loss) {
            let has_children =
                loss.was_own_child(&values)? || self.transaction.has_children(&children)?;
            return if has_children { Err(loss.refusal(self.execution.session)) } else { Ok(()) };
        }
        let rows = self.transaction.lock_children(&children)?;
        if rows.is_empty() {
            return Ok(());
        }
        if self.causes.len() + 1 >= MAX_CASCADE_DEPTH {
            return Err(errors::cascade_too_deep(MAX_CASCADE_DEPTH));
        }
        self.causes.push(loss.cause());
        let result = self.cascade(loss, rows);
        self.causes.pop();
        result
    }

    /// An update may not come back to a table that it has updated. A key that is being verified may
    /// yet be refused, so it changes nothing.
    fn restricts(&self, loss: &Loss) -> bool {
        let earlier = Cause::Update(loss.child.id);
        !loss.action().changes_children()
            || loss.key.state == ConstraintState::Verifying
            || (!loss.deletes_children()
                && (loss.cause() == earlier || self.causes.contains(&earlier)))
    }

    fn cascade(&mut self, loss: &Loss, rows: Vec<Row>) -> Result<()> {
        let (child, session) = (loss.child, self.execution.session);
        let rules = self.rules_of(child)?;
        let new_key = loss.new_key(session)?;
        self.cascades += 1;
        let found_at = self.cascades;
        for found in &rows {
            let Some(old) = self.current(child, found, found_at)? else { continue };
            if differs(child, &loss.key.columns, found, &old) {
                continue;
            }
            let Some(new_key) = &new_key else {
                self.remove(&rules, &old)?;
                continue;
            };
            let mut new = old.to_vec();
            new_key.iter().for_each(|(position, value)| new[*position].clone_from(value));
            rules.generate(
                &mut new,
                Occasion { env: &session.env(), row: 1, refuses_null: false },
            )?;
            let written = self.write(&rules, Some(&old), &new);
            written.map_err(|error| loss.explain(error, &session.context))?;
        }
        Ok(())
    }

    /// A row that was found after `found_at` cascades, as later ones have left it.
    pub(super) fn current<'r>(
        &self,
        table: &Arc<Table>,
        row: &'r [Value],
        found_at: u64,
    ) -> Result<Option<Cow<'r, [Value]>>> {
        if self.cascades == found_at {
            return Ok(Some(Cow::Borrowed(row)));
        }
        let current = self.transaction.find_conflict(table, row, None)?;
        Ok(current.filter(|current| !primary_key_differs(table, row, current)).map(Cow::Owned))
    }

    fn rules_of(&mut self, table: &Arc<Table>) -> Result<Rc<TableRules>> {
        if let Some(rules) = self.child_rules.iter().find(|it| Arc::ptr_eq(it.table(), table)) {
            return Ok(Rc::clone(rules));
        }
        let rules = Rc::new(TableRules::of(table, self.execution.session)?);
        self.child_rules.push(Rc::clone(&rules));
        Ok(rules)
    }
}

impl Loss<'_> {
    fn action(&self) -> ReferenceAction {
        if self.new.is_some() { self.key.on_update } else { self.key.on_delete }
    }

    fn cause(&self) -> Cause {
        if self.new.is_some() { Cause::Update(self.parent.id) } else { Cause::Delete }
    }

    fn deletes_children(&self) -> bool {
        self.new.is_none() && self.action() == ReferenceAction::Cascade
    }

    /// As in InnoDB, a row that refers to itself restricts its own change.
    fn was_own_child(&self, values: &[Value]) -> Result<bool> {
        Ok(self.child.id == self.parent.id
            && values_of(self.parent, &self.key.columns, self.old)? == values)
    }

    /// The positions and values that the children get, unless they are deleted.
    fn new_key(&self, session: &State) -> Result<Option<Vec<(usize, Value)>>> {
        if self.deletes_children() {
            return Ok(None);
        }
        let source = self.new.filter(|_| self.action() == ReferenceAction::Cascade);
        let pairs = self.key.columns.iter().zip(self.parent_columns).map(|(own, referenced)| {
            let columns = self.child.column(*own).zip(self.parent.column(*referenced));
            let ((position, to), (source_position, from)) =
                columns.ok_or_else(definition_changed)?;
            let value = source.map_or(Value::Null, |row| row[source_position].clone());
            Ok((
                position,
                carry(value, from, to, &session.context).ok_or_else(|| self.refusal(session))?,
            ))
        });
        pairs.collect::<Result<_>>().map(Some)
    }

    fn refusal(&self, session: &State) -> Error {
        errors::row_is_referenced(describe_to_session(self.child, self.key, self.catalog, session))
    }

    /// A duplicate that a cascade makes is not the statement's own, and IGNORE does not pass it.
    fn explain(&self, error: Error, context: &Context) -> Error {
        if error.code() != DUPLICATE_ENTRY {
            return error;
        }
        let mut names = self.child.indexes.iter().map(|index| index.name.as_str());
        let index = names.find(|name| error.message().ends_with(&format!(".{name}'")));
        let parts = self.parent.primary_key().parts.iter().filter_map(|part| {
            let (position, column) = self.parent.column(part.column)?;
            let value = &self.new.unwrap_or(self.old)[position];
            let text = text_of(value, &column.data_type, &context.time_zone);
            Some(String::from_utf8_lossy(&text).into_owned())
        });
        let record = parts.collect::<Vec<_>>().join("-");
        let (parent, child) = (&self.parent.name, &self.child.name);
        errors::cascade_makes_duplicate(parent, record, child, index.unwrap_or_default())
    }
}

/// The parent's value as the child's column holds it, if it can.
fn carry(value: Value, from: &Column, to: &Column, context: &Context) -> Option<Value> {
    if value.is_null() {
        return to.nullable.then_some(value);
    }
    let from = match &from.data_type {
        same if *same == to.data_type => return Some(value),
        // A foreign key compares members by number.
        DataType::Enum { .. } | DataType::Set { .. } => &DataType::BIGINT_UNSIGNED,
        other => other,
    };
    let time_zone = context.time_zone.clone();
    let strict = Context { strict: true, warnings: Default::default(), time_zone, ..*context };
    assign(value, from, &to.data_type, Target { table: "", column: &to.name, row: 1 }, &strict).ok()
}
