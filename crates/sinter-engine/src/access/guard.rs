//! Asks a session's rights about the names in a statement, and keeps what it has asked for.

use std::cell::RefCell;

use sinter_catalog::{Catalog, Need, Privileges, Subject};
use sinter_sql::ast::TableName;
use sinter_types::Result;

use crate::rights::Rights;
use crate::state::State;

pub(super) struct Guard<'a> {
    pub state: &'a State<'a>,
    pub catalog: &'a Catalog,
    pub rights: Rights<'a>,
    /// What it has asked for so far.
    needs: RefCell<Vec<Need>>,
}

impl<'a> Guard<'a> {
    pub fn new(state: &'a State, catalog: &'a Catalog) -> Self {
        Self { state, catalog, rights: state.identity.rights(catalog), needs: RefCell::default() }
    }

    pub fn into_needs(self) -> Vec<Need> {
        self.needs.into_inner()
    }

    pub fn require(&self, privileges: Privileges, subject: Subject) -> Result<()> {
        self.meet(Need { subject, privileges, is_choice: false })
    }

    pub fn meet(&self, need: Need) -> Result<()> {
        self.rights.require(&need)?;
        self.needs.borrow_mut().push(need);
        Ok(())
    }

    pub fn subject(&self, table: &TableName) -> Result<Subject> {
        Ok(Subject::table(self.state.database_of(table)?, &table.name))
    }

    pub fn table(&self, wanted: Privileges, table: &TableName) -> Result<()> {
        self.require(wanted, self.subject(table)?)
    }

    /// A session may do anything with its temporary tables.
    pub fn unless_temporary(
        &self,
        table: &TableName,
        check: impl FnOnce(&TableName) -> Result<()>,
    ) -> Result<()> {
        if self.state.is_temporary(self.catalog, table) { Ok(()) } else { check(table) }
    }

    pub fn tables(&self, wanted: Privileges, tables: &[TableName]) -> Result<()> {
        tables.iter().try_for_each(|table| self.table(wanted, table))
    }

    pub fn some_on_table(
        &self,
        choices: Privileges,
        command: &str,
        table: &TableName,
    ) -> Result<()> {
        let database = self.state.database_of(table)?;
        self.unless_temporary(table, |table| {
            self.rights.require_some_on_table(choices, command, database, &table.name)
        })
    }
}
