//! SET and SET TRANSACTION.

use sinter_expr::{Host, as_user_variable};
use sinter_sql::ast::{self, IsolationLevel, SetItem, VariableScope};
use sinter_types::{Collation, DataType, Result, Value};

use super::Session;
use crate::errors;
use crate::program::Parameters;
use crate::variables::{Assignment, Field, Names};

const ISOLATION: &str = "transaction_isolation";
const READ_ONLY: &str = "transaction_read_only";

/// An item of SET that has been evaluated and checked.
enum Change<'a> {
    User(&'a str, Value, DataType),
    Global(Assignment),
    Session(Assignment),
    NextTransaction(Option<IsolationLevel>, Option<bool>),
    Names(Names),
}

impl Session<'_> {
    /// Every item sees the values from before the statement, and one bad item stops them all.
    pub(super) fn set(&mut self, items: &[SetItem], parameters: Parameters) -> Result<()> {
        let changes = items.iter().map(|item| self.check_item(item, parameters));
        changes.collect::<Result<Vec<_>>>()?.into_iter().try_for_each(|change| self.apply(change))
    }

    pub(super) fn set_transaction(
        &mut self,
        scope: Option<VariableScope>,
        isolation: Option<IsolationLevel>,
        read_only: Option<bool>,
    ) -> Result<()> {
        for (name, value) in [(ISOLATION, isolation.to_value()), (READ_ONLY, read_only.to_value())]
        {
            if !value.is_null() {
                let data_type = DataType::of(&value, Collation::default());
                let change = self.check_variable(name, scope, Some((value, data_type)))?;
                self.apply(change)?;
            }
        }
        Ok(())
    }

    fn check_item<'a>(&mut self, item: &'a SetItem, parameters: Parameters) -> Result<Change<'a>> {
        match item {
            SetItem::UserVariable { name, value } => {
                let (value, data_type) = self.evaluate(value, parameters)?;
                let (value, data_type) = as_user_variable(value, &data_type, &self.state.context)?;
                Ok(Change::User(name, value, data_type))
            }
            SetItem::SystemVariable { variable, value } => {
                let offered = match value {
                    ast::Expr::Default => None,
                    _ => Some(self.evaluate(value, parameters)?),
                };
                self.check_variable(&variable.name, variable.scope, offered)
            }
            SetItem::Names { charset, collation } => {
                Names::check(*charset, *collation, &self.state).map(Change::Names)
            }
            SetItem::CharacterSet(charset) => {
                Names::of_character_set(*charset, &self.state).map(Change::Names)
            }
        }
    }

    fn check_variable(
        &mut self,
        name: &str,
        scope: Option<VariableScope>,
        offered: Option<(Value, DataType)>,
    ) -> Result<Change<'static>> {
        let target = scope.unwrap_or(VariableScope::Session);
        let assignment = Assignment::check(name, target, offered, &self.state)?;
        if assignment.value_for::<bool>("sql_log_bin").is_some() && self.transaction.is_open() {
            return Err(errors::logging_changed_in_transaction());
        }
        let (isolation, read_only) = characteristics(&assignment);
        Ok(match scope {
            None if isolation.is_some() || read_only.is_some() => {
                // Fails now if a transaction is open.
                self.transaction.configure_next(None, None)?;
                Change::NextTransaction(isolation, read_only)
            }
            Some(VariableScope::Global) => Change::Global(assignment),
            _ => Change::Session(assignment),
        })
    }

    fn apply(&mut self, change: Change) -> Result<()> {
        match change {
            Change::User(name, value, data_type) => {
                self.state.set_user_variable(name, value, data_type);
            }
            Change::Global(assignment) => assignment.apply(&mut self.state)?,
            Change::Session(assignment) => {
                let turns_autocommit_on = assignment.value_for("autocommit") == Some(true);
                if turns_autocommit_on && !self.state.settings().autocommit {
                    self.transaction.commit()?;
                }
                if !self.transaction.is_open() {
                    // The session's new value overrides an earlier SET TRANSACTION.
                    let (isolation, read_only) = characteristics(&assignment);
                    self.transaction.configure_next(isolation, read_only)?;
                }
                assignment.apply(&mut self.state)?;
            }
            Change::NextTransaction(isolation, read_only) => {
                self.transaction.configure_next(isolation, read_only)?;
            }
            Change::Names(names) => names.apply(&mut self.state.variables),
        }
        Ok(())
    }
}

/// The isolation level and the access mode that `assignment` sets.
fn characteristics(assignment: &Assignment) -> (Option<IsolationLevel>, Option<bool>) {
    (assignment.value_for(ISOLATION), assignment.value_for(READ_ONLY))
}
