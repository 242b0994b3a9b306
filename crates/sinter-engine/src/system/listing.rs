//! The databases and tables that a session may see. Every system table and SHOW statement finds
//! them here.

use std::borrow::Cow;
use std::sync::Arc;

use sinter_catalog::{Account, Catalog, Column, ColumnId, Database, Privileges, Table, View};

use sinter_types::Result;

use super::{DATABASES, SYSTEM_TABLES};
use crate::bind::Binder;
use crate::ddl::derived_column;
use crate::rights::Rights;
use crate::state::State;
use crate::system_database::MYSQL;
use crate::system_table::{Only, SystemTable};

pub struct Listing<'a> {
    pub(super) state: &'a State<'a>,
    pub(super) catalog: Arc<Catalog>,
    database: Option<&'a str>,
    table: Option<&'a str>,
}

#[derive(Clone, Copy)]
pub enum ListedTable<'a> {
    Stored(&'a Table),
    View(&'a Arc<View>),
    System(&'static SystemTable),
}

impl<'a> Listing<'a> {
    pub fn new(state: &'a State, only: &'a Only) -> Self {
        // The columns that hold names compare as if padded with spaces.
        let unpadded = |name: &'a Option<String>| Some(name.as_ref()?.trim_end_matches(' '));
        let catalog = state.engine.store.catalog();
        Self { state, catalog, database: unpadded(&only.database), table: unpadded(&only.table) }
    }

    pub(super) fn rights(&self) -> Rights<'_> {
        self.state.identity.rights(&self.catalog)
    }

    /// For a table that takes a privilege to read.
    pub(super) fn all_accounts(&self) -> impl Iterator<Item = &Account> {
        self.catalog.accounts().map(Arc::as_ref)
    }

    pub(super) fn accounts(&self) -> impl Iterator<Item = &Account> {
        let rights = self.rights();
        let sees_all = rights.sees_accounts();
        self.all_accounts().filter(move |account| sees_all || account.id == rights.account.id)
    }

    /// In order of name.
    pub fn databases(&self) -> Vec<Database> {
        let system = DATABASES
            .iter()
            .filter(|known| self.database.is_none_or(|name| known.name.eq_ignore_ascii_case(name)))
            .map(|known| Database { name: known.name.to_owned(), collation: known.collation });
        let stored: Vec<_> = match self.database {
            Some(name) => self.catalog.database(name).into_iter().collect(),
            None => self.catalog.databases().collect(),
        };
        let mut databases: Vec<_> =
            stored.into_iter().map(|database| Database::clone(database)).chain(system).collect();

        databases.retain(|Database { name, .. }| self.rights().sees_database(name));
        databases.sort_by(|left, right| left.name.cmp(&right.name));
        databases
    }

    /// In order of database, then name.
    pub fn tables(&self) -> Vec<ListedTable<'_>> {
        let mut tables = Vec::new();
        for Database { name: database, .. } in &self.databases() {
            match (SYSTEM_TABLES.database(database), self.table) {
                // A dump of all databases needs `mysql`, but its tables could not be restored.
                (Some(system), None) if system.name == MYSQL => {}
                (Some(system), None) => {
                    tables.extend(system.tables.iter().copied().map(ListedTable::System));
                }
                (Some(_), Some(name)) => {
                    tables.extend(SYSTEM_TABLES.find(database, name).map(ListedTable::System));
                }
                (None, None) => {
                    let first = tables.len();
                    tables.extend(self.catalog.tables(database).map(ListedTable::from));
                    tables.extend(self.catalog.views(database).map(ListedTable::View));
                    tables[first..].sort_by_key(|table| table.name());
                }
                (None, Some(name)) => {
                    let temporary = self
                        .state
                        .temporary_table(&self.catalog, database, name)
                        .filter(|_| self.state.describes_table.get());
                    let stored =
                        temporary.or(self.catalog.table(database, name)).map(ListedTable::from);
                    tables.extend(
                        stored.or(self.catalog.view(database, name).map(ListedTable::View)),
                    );
                }
            }
        }
        tables.retain(|table| {
            table.stored().is_some_and(Table::is_private)
                || self.rights().sees_table(table.database(), table.name())
        });
        tables
    }

    pub(super) fn shows_definition(&self, view: &View) -> bool {
        let (rights, wanted) = (self.rights(), Privileges::SELECT | Privileges::SHOW_VIEW);
        rights.account.name == view.definer
            || rights.on_table(&view.database, &view.name).contains(wanted)
    }

    pub fn view_columns(&self, view: &Arc<View>) -> Result<Vec<Column>> {
        let columns = Binder::new(self.state, &self.catalog, &[]).view_columns(view)?;
        Ok(columns.iter().map(|it| derived_column::column(it, &self.catalog, self.state)).collect())
    }

    pub(super) fn stored_tables(&self) -> impl Iterator<Item = &Table> {
        self.tables().into_iter().filter_map(ListedTable::stored)
    }
}

impl<'a> From<&'a Arc<Table>> for ListedTable<'a> {
    fn from(table: &'a Arc<Table>) -> Self {
        Self::Stored(table)
    }
}

impl<'a> ListedTable<'a> {
    pub fn stored(self) -> Option<&'a Table> {
        match self {
            Self::Stored(table) => Some(table),
            Self::View(_) | Self::System(_) => None,
        }
    }

    pub fn view(self) -> Option<&'a Arc<View>> {
        match self {
            Self::View(view) => Some(view),
            Self::Stored(_) | Self::System(_) => None,
        }
    }

    pub fn database(self) -> &'a str {
        match self {
            Self::Stored(table) => &table.database,
            Self::View(view) => &view.database,
            Self::System(table) => table.database,
        }
    }

    pub fn name(self) -> &'a str {
        match self {
            Self::Stored(table) => &table.name,
            Self::View(view) => &view.name,
            Self::System(table) => table.name,
        }
    }

    /// Without the hidden ones.
    pub(super) fn columns(self, listing: &Listing) -> Vec<Cow<'a, Column>> {
        match self {
            Self::Stored(table) => {
                let declared = table.columns.iter().filter(|column| column.is_declared());
                declared.map(Cow::Borrowed).collect()
            }
            Self::View(view) => {
                let columns =
                    listing.view_columns(view).map_err(|error| listing.state.context.warn(error));
                columns.into_iter().flatten().map(Cow::Owned).collect()
            }
            Self::System(table) => (table.columns.iter().zip(0..))
                .map(|(column, id)| Column {
                    nullable: column.is_nullable(),
                    ..Column::new(ColumnId(id), column.name, column.data_type())
                })
                .map(Cow::Owned)
                .collect(),
        }
    }
}
