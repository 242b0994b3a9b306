//! The names by which statements and claims refer to tables.

use std::fmt;
use std::sync::Arc;

use sinter_catalog::{Catalog, Database, Subject, Table, Tenure, View};
use sinter_sql::ast::{CreateTable, TableName};
use sinter_sql::quote_identifier;
use sinter_types::{Error, Result};

use crate::claim::{Mode, Resource, Term};
use crate::errors::{self, wrong_kind};
use crate::state::State;

/// A table's full name, whether or not the table exists.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FullName<'a> {
    pub database: &'a str,
    pub table: &'a str,
    /// The session, if the name is that of a temporary table.
    pub session: Option<u32>,
}

impl<'a> FullName<'a> {
    /// A temporary table hides any other of its name.
    pub fn new(name: &'a TableName, state: &'a State) -> Result<Self> {
        let is_temporary = state.is_temporary(&state.engine.store.catalog(), name);
        Ok(Self {
            session: is_temporary.then_some(state.process.id),
            ..Self::permanent(name, state)?
        })
    }

    pub fn permanent(name: &'a TableName, state: &'a State) -> Result<Self> {
        Ok(Self { database: state.database_of(name)?, table: &name.name, session: None })
    }

    pub fn created(creation: &'a CreateTable, state: &'a State) -> Result<Self> {
        let session = creation.temporary.then_some(state.process.id);
        Ok(Self { session, ..Self::permanent(&creation.name, state)? })
    }

    pub fn tenure(self) -> Tenure {
        self.session.map_or(Tenure::Permanent, Tenure::Temporary)
    }

    pub fn find(self, catalog: &Catalog) -> Option<&Arc<Table>> {
        match self.session {
            Some(session) => catalog.temporary_table(session, self.database, self.table),
            None => catalog.table(self.database, self.table),
        }
    }

    pub fn find_view(self, catalog: &Catalog) -> Option<&Arc<View>> {
        catalog.view(self.database, self.table).filter(|_| self.session.is_none())
    }

    pub fn is_taken(self, catalog: &Catalog) -> bool {
        self.find(catalog).is_some() || self.find_view(catalog).is_some()
    }

    pub fn require(self, catalog: &Catalog) -> Result<&Arc<Table>> {
        self.require_database(catalog)?;
        if self.find_view(catalog).is_some() {
            return Err(wrong_kind(self, "BASE TABLE"));
        }
        self.find(catalog).ok_or_else(|| self.unknown())
    }

    pub fn require_database(self, catalog: &Catalog) -> Result<&Database> {
        let database = catalog.database(self.database).map(AsRef::as_ref);
        database.ok_or_else(|| errors::unknown_database(self.database))
    }

    /// The table, once the statement may read it.
    pub fn open(self, state: &State) -> Result<Arc<Table>> {
        if self.session.is_none() {
            state.locks.permit(self.database, self.table, None, false)?;
            let claim =
                Resource::table(self.database, self.table).claim(Mode::Read, Term::Statement);
            state.locks.acquire(&[claim], state.settings().metadata_lock_timeout)?;
        }
        self.require(&state.engine.store.catalog()).cloned()
    }

    /// A copy of `table` with this name.
    pub fn given_to(self, table: &Table) -> Table {
        Table {
            database: self.database.to_owned(),
            name: self.table.to_owned(),
            tenure: self.tenure(),
            ..table.clone()
        }
    }

    pub fn unknown(self) -> Error {
        errors::unknown_table(self.database, self.table)
    }
}

impl fmt::Display for FullName<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.database, self.table)
    }
}

pub fn subject(table: &Table) -> Subject {
    Subject::table(&table.database, &table.name)
}

pub fn quoted_name(table: &Table) -> String {
    format!("{}.{}", quote_identifier(&table.database), quote_identifier(&table.name))
}
