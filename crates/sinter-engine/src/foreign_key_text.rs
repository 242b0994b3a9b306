//! A foreign key in words. Clients parse both SHOW CREATE TABLE and the errors.

use sinter_catalog::{Catalog, ColumnId, ForeignKey, Parent, ReferenceAction, Table};
use sinter_sql::quote_identifier;

use crate::state::State;

#[derive(Default)]
pub struct ParentNames<'a> {
    pub database: &'a str,
    pub table: &'a str,
    pub columns: Vec<&'a str>,
}

impl<'a> ParentNames<'a> {
    /// `key` is from the same version of the catalog.
    pub fn of(key: &'a ForeignKey, catalog: &'a Catalog) -> Self {
        match &key.parent {
            Parent::Missing { database, table, columns } => {
                Self { database, table, columns: columns.iter().map(String::as_str).collect() }
            }
            Parent::Present { table, columns } => {
                catalog.table_by_id(*table).map_or_else(Self::default, |parent| Self {
                    database: &parent.database,
                    table: &parent.name,
                    columns: names_of(parent, columns),
                })
            }
        }
    }

    pub fn missing(&self) -> Parent {
        let columns = self.columns.iter().map(|&name| name.to_owned()).collect();
        Parent::Missing {
            database: self.database.to_owned(),
            table: self.table.to_owned(),
            columns,
        }
    }
}

/// Whether `catalog` has all that the key refers to.
pub fn has_parent(key: &ForeignKey, catalog: &Catalog) -> bool {
    ParentNames::of(key, catalog).columns.len() == key.columns.len()
}

fn names_of<'a>(table: &'a Table, columns: &[ColumnId]) -> Vec<&'a str> {
    columns.iter().filter_map(|id| table.column(*id)).map(|(_, column)| &*column.name).collect()
}

/// As CREATE TABLE has it.
pub fn describe(
    child: &Table,
    key: &ForeignKey,
    catalog: &Catalog,
    quote: impl Fn(&str) -> String,
) -> String {
    let list = |names: Vec<&str>| names.into_iter().map(&quote).collect::<Vec<_>>().join(", ");
    let ParentNames { database, table, columns } = ParentNames::of(key, catalog);
    let mut text = format!(
        "CONSTRAINT {} FOREIGN KEY ({}) REFERENCES {}{} ({})",
        quote(&key.name),
        list(names_of(child, &key.columns)),
        if database == child.database { String::new() } else { quote(database) + "." },
        quote(table),
        list(columns),
    );
    for (event, action) in [("DELETE", key.on_delete), ("UPDATE", key.on_update)] {
        if action != ReferenceAction::NoAction {
            text += &format!(" ON {event} {}", action.keywords());
        }
    }
    text
}

pub fn describe_in_error(child: &Table, key: &ForeignKey, catalog: &Catalog) -> String {
    let quote = |name: &str| quote_identifier(name).to_string();
    let known = |action| match action {
        ReferenceAction::SetDefault => ReferenceAction::NoAction,
        other => other,
    };
    let (on_delete, on_update) = (known(key.on_delete), known(key.on_update));
    let clause =
        describe(child, &ForeignKey { on_delete, on_update, ..key.clone() }, catalog, quote);
    format!(" ({:.190})", format!("{}.{}, {clause}", quote(&child.database), quote(&child.name)))
}

/// Nothing, for an account that may not see both tables.
pub fn describe_to_session(
    child: &Table,
    key: &ForeignKey,
    catalog: &Catalog,
    state: &State,
) -> String {
    let (rights, parent) = (state.identity.rights(catalog), ParentNames::of(key, catalog));
    let sees_both = rights.sees_table(&child.database, &child.name)
        && rights.sees_table(parent.database, parent.table);
    if sees_both { describe_in_error(child, key, catalog) } else { String::new() }
}
