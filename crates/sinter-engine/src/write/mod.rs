//! The one path by which rows change.
//!
//! Its first half, [`TableRules`], is pure: it assigns and coerces values, and adds defaults,
//! automatic timestamps and generated columns. Its second half, [`RowWriter`], hands the finished
//! row to the store, which keeps the keys unique and the indexes exact.

mod change;
mod ids;
mod insert;
mod rules;
mod transition;

use sinter_expr::Expr;
use sinter_store::Transaction;
use sinter_types::errors::DUPLICATE_ENTRY;
use sinter_types::{Result, Value};

pub use self::change::{Change, ChangeKind, Target};
pub use self::insert::{Insert, NewRows, OnConflict};
pub use self::rules::{TableRules, now_for};
pub use self::transition::Transition;
use crate::execute::Execution;

/// What a statement gives a column.
pub enum Given {
    Default,
    Value(Expr),
}

pub struct Assignment {
    pub position: usize,
    pub value: Given,
}

/// Each method returns whether it wrote. Under IGNORE, a row that breaks a key is a warning.
struct RowWriter<'a> {
    execution: &'a Execution<'a>,
    transaction: &'a mut dyn Transaction,
    ignore: bool,
}

impl RowWriter<'_> {
    fn insert(&mut self, rules: &TableRules, row: &[Value]) -> Result<bool> {
        let row = &*rules.completed(None, row, self.execution.session)?;
        let result = self.transaction.insert(rules.table(), row);
        self.settle(result, rules, row)
    }

    fn update(&mut self, rules: &TableRules, old: &[Value], new: &[Value]) -> Result<bool> {
        let new = &*rules.completed(Some(old), new, self.execution.session)?;
        let result = self.transaction.update(rules.table(), old, new);
        self.settle(result, rules, new)
    }

    fn delete(&mut self, rules: &TableRules, old: &[Value]) -> Result<bool> {
        self.execution.session.process.interrupt.check()?;
        self.transaction.delete(rules.table(), old).map(|()| true)
    }

    fn settle(&self, result: Result<()>, rules: &TableRules, row: &[Value]) -> Result<bool> {
        let session = self.execution.session;
        session.process.interrupt.check()?;
        match result {
            Ok(()) => ids::observe(session, rules.table(), row).map(|()| true),
            Err(error) if self.ignore && error.code() == DUPLICATE_ENTRY => {
                session.context.warn(error);
                Ok(false)
            }
            Err(error) => Err(error),
        }
    }
}
