//! What a system table is to the binder, the planner and the executor.

mod column;

use sinter_types::{Collation, ColumnOrigin, Result, ResultColumn, Row};

pub use self::column::{Form, Role, SystemColumn, Type};
use crate::state::State;

/// Every system table. `system` declares them, and the engine holds them for the binder.
pub struct SystemTables(pub &'static [SystemDatabase]);

pub struct SystemDatabase {
    pub name: &'static str,
    pub collation: Collation,
    pub tables: &'static [&'static SystemTable],
}

pub struct SystemTable {
    pub database: &'static str,
    pub name: &'static str,
    /// The columns whose values [`Only`] narrows.
    pub database_column: Option<usize>,
    pub table_column: Option<usize>,
    pub columns: &'static [SystemColumn],
    rows: fn(&State, &Only) -> Vec<Row>,
}

/// The reader will keep only the rows about this database and this table.
#[derive(Default)]
pub struct Only {
    pub database: Option<String>,
    pub table: Option<String>,
}

impl SystemTables {
    pub fn database(&self, name: &str) -> Option<&'static SystemDatabase> {
        self.0.iter().find(|database| database.name.eq_ignore_ascii_case(name))
    }

    pub fn find(&self, database: &str, name: &str) -> Option<&'static SystemTable> {
        let tables = self.database(database)?.tables;
        tables.iter().copied().find(|table| table.name.eq_ignore_ascii_case(name))
    }
}

impl SystemTable {
    pub const fn new(
        database: &'static str,
        name: &'static str,
        columns: &'static [SystemColumn],
        rows: fn(&State, &Only) -> Vec<Row>,
    ) -> Self {
        let (mut database_column, mut table_column) = (None, None);
        let mut position = 0;
        while position < columns.len() {
            match columns[position].declared.role {
                Role::Database => database_column = Some(position),
                Role::Table => table_column = Some(position),
                Role::Plain => {}
            }
            position += 1;
        }
        Self { database, name, database_column, table_column, columns, rows }
    }

    pub fn columns(&self) -> Vec<ResultColumn> {
        let describe = |column: &SystemColumn| ResultColumn {
            name: column.name.to_owned(),
            data_type: column.data_type(),
            nullable: column.is_nullable(),
            origin: Some(ColumnOrigin {
                database: self.database.to_owned(),
                table_alias: self.name.to_owned(),
                table: self.name.to_owned(),
                column: column.name.to_owned(),
                ..ColumnOrigin::default()
            }),
        };
        self.columns.iter().map(describe).collect()
    }

    pub fn rows(&self, state: &State, only: &Only) -> Result<Vec<Row>> {
        state.process.interrupt.check()?;
        Ok((self.rows)(state, only))
    }
}
