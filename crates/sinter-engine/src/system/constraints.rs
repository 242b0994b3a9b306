//! TABLE_CONSTRAINTS, KEY_COLUMN_USAGE, REFERENTIAL_CONSTRAINTS and CHECK_CONSTRAINTS.

use sinter_catalog::{Check, ColumnId, ConstraintState, ForeignKey, Index, Parent, Table};

use super::declaration::*;
use super::keys::declared_indexes;
use super::{CATALOG, Listing};
use crate::ddl::PRIMARY;
use crate::ddl::show_create::{escaped, expression};
use crate::foreign_key_text::ParentNames;
use crate::report::yes_or_no;

const RULE: Type = one_of(&["NO ACTION", "RESTRICT", "CASCADE", "SET NULL", "SET DEFAULT"]);

system_table! {
    TABLE_CONSTRAINTS for (table, name, kind, enforced) in constraints {
        CONSTRAINT_CATALOG: NAME => CATALOG;
        CONSTRAINT_SCHEMA: NAME => table.database.as_str();
        CONSTRAINT_NAME: WORD.or_null() => name;
        TABLE_SCHEMA: DATABASE => table.database.as_str();
        TABLE_NAME: TABLE => table.name.as_str();
        CONSTRAINT_TYPE: exact(11) => kind;
        ENFORCED: exact(3) => yes_or_no(enforced);
    }
}

system_table! {
    KEY_COLUMN_USAGE for KeyColumn { table, constraint, column, number, parent } in key_columns {
        CONSTRAINT_CATALOG: NAME => CATALOG;
        CONSTRAINT_SCHEMA: NAME => table.database.as_str();
        CONSTRAINT_NAME: WORD.or_null() => constraint;
        TABLE_CATALOG: NAME => CATALOG;
        TABLE_SCHEMA: DATABASE => table.database.as_str();
        TABLE_NAME: TABLE => table.name.as_str();
        COLUMN_NAME: WORD.or_null() => column;
        ORDINAL_POSITION: INT_UNSIGNED => number;
        POSITION_IN_UNIQUE_CONSTRAINT: INT_UNSIGNED.or_null() => parent.map(|_| number);
        REFERENCED_TABLE_SCHEMA: NAME.or_null() => parent.map(|[database, _, _]| database);
        REFERENCED_TABLE_NAME: NAME.or_null() => parent.map(|[_, table, _]| table);
        REFERENCED_COLUMN_NAME: WORD.or_null() => parent.map(|[_, _, column]| column);
    }
}

system_table! {
    REFERENTIAL_CONSTRAINTS for (table, key, parent, unique_key) in references {
        CONSTRAINT_CATALOG: NAME => CATALOG;
        CONSTRAINT_SCHEMA: DATABASE => table.database.as_str();
        CONSTRAINT_NAME: WORD.or_null() => key.name.as_str();
        UNIQUE_CONSTRAINT_CATALOG: NAME => CATALOG;
        UNIQUE_CONSTRAINT_SCHEMA: NAME => parent.database;
        UNIQUE_CONSTRAINT_NAME: WORD.or_null() => unique_key.map(|index| index.name.as_str());
        MATCH_OPTION: one_of(&["NONE", "PARTIAL", "FULL"]) => "NONE";
        UPDATE_RULE: RULE => key.on_update.keywords();
        DELETE_RULE: RULE => key.on_delete.keywords();
        TABLE_NAME: TABLE => table.name.as_str();
        REFERENCED_TABLE_NAME: NAME => parent.table;
    }
}

system_table! {
    CHECK_CONSTRAINTS for (table, check) in checks {
        CONSTRAINT_CATALOG: NAME => CATALOG;
        CONSTRAINT_SCHEMA: DATABASE => table.database.as_str();
        CONSTRAINT_NAME: WORD => check.name.as_str();
        CHECK_CLAUSE: LONGTEXT => escaped(&expression(&check.condition));
    }
}

struct KeyColumn<'a> {
    table: &'a Table,
    constraint: &'a str,
    column: &'a str,
    /// From 1.
    number: usize,
    /// The database, table and column that it refers to.
    parent: Option<[&'a str; 3]>,
}

fn unique_keys(table: &Table) -> impl Iterator<Item = &Index> {
    declared_indexes(table).into_iter().filter(|index| index.unique)
}

fn foreign_keys(table: &Table) -> impl Iterator<Item = &ForeignKey> {
    table.foreign_keys.iter().filter(|key| key.state == ConstraintState::Ready)
}

fn constraints<'a>(
    listing: &'a Listing,
) -> impl Iterator<Item = (&'a Table, &'a str, &'a str, bool)> {
    listing.stored_tables().flat_map(|table| {
        let kind = |index: &Index| if index.name == PRIMARY { "PRIMARY KEY" } else { "UNIQUE" };
        (unique_keys(table).map(move |index| (table, &*index.name, kind(index), true)))
            .chain(foreign_keys(table).map(move |key| (table, &*key.name, "FOREIGN KEY", true)))
            .chain(table.checks.iter().map(move |it| (table, &*it.name, "CHECK", it.enforced)))
    })
}

fn key_columns<'a>(listing: &'a Listing) -> Vec<KeyColumn<'a>> {
    let mut found = Vec::new();
    for table in listing.stored_tables() {
        let mut add = |constraint, id: ColumnId, number, parent| {
            let column = table.column(id).filter(|(_, it)| it.is_declared() || it.is_property());
            let column = column.map(|(_, column)| column.name.as_str());
            found.extend(column.map(|column| KeyColumn {
                table,
                constraint,
                column,
                number,
                parent,
            }));
        };
        for index in unique_keys(table) {
            for (part, number) in index.parts.iter().zip(1..) {
                add(index.name.as_str(), part.column, number, None);
            }
        }
        for key in foreign_keys(table) {
            let parent = ParentNames::of(key, &listing.catalog);
            for ((id, referenced), number) in key.columns.iter().zip(parent.columns).zip(1..) {
                add(&key.name, *id, number, Some([parent.database, parent.table, referenced]));
            }
        }
    }
    found
}

fn references<'a>(
    listing: &'a Listing,
) -> impl Iterator<Item = (&'a Table, &'a ForeignKey, ParentNames<'a>, Option<&'a Index>)> {
    let catalog = &listing.catalog;
    let unique_key = |key: &ForeignKey| match &key.parent {
        Parent::Present { table, columns } => catalog.table_by_id(*table)?.unique_key_on(columns),
        Parent::Missing { .. } => None,
    };
    listing.stored_tables().flat_map(move |table| {
        foreign_keys(table)
            .map(move |key| (table, key, ParentNames::of(key, catalog), unique_key(key)))
    })
}

fn checks<'a>(listing: &'a Listing) -> impl Iterator<Item = (&'a Table, &'a Check)> {
    listing.stored_tables().flat_map(|table| table.checks.iter().map(move |check| (table, check)))
}
