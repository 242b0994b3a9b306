//! Holding the server against the model.

use mysql::Conn;

use super::database::Database;
use super::definition::{Definition, ID, Index, Rule};
use super::table::Table;
use crate::support::Sql;

pub fn compare(database: &Database, server: &mut Conn) {
    let names = database.tables.values().map(|table| table.definition.name.clone());
    assert_eq!(server.rows("SHOW TABLES LIKE 't_'"), sorted(names), "tables");
    for table in database.tables.values() {
        compare_definition(&table.definition, server);
        compare_data(table, server);
    }
}

fn compare_data(table: &Table, server: &mut Conn) {
    let (definition, name) = (&table.definition, &table.definition.name);
    assert_eq!(stored_rows(table, server), modelled_rows(table), "rows of {name}");
    for index in definition.indexes.iter().filter(|index| index.visible) {
        compare_index(table, index, server);
    }
    assert_eq!(server.row(&format!("CHECK TABLE {name}")), format!("test.{name}|check|status|OK"));
}

pub fn stored_rows(table: &Table, server: &mut Conn) -> Vec<String> {
    sorted(server.rows(&format!("SELECT * FROM {} USE INDEX ()", table.definition.name)))
}

pub fn modelled_rows(table: &Table) -> Vec<String> {
    table.show(&table.definition.columns.iter().collect::<Vec<_>>())
}

/// Asks for the columns that the index covers, by a condition that every row meets.
fn compare_index(table: &Table, index: &Index, server: &mut Conn) {
    let identities = index.parts.iter().map(|part| part.column).chain([ID]);
    let columns: Vec<_> = identities.map(|identity| table.definition.column(identity)).collect();
    let list = columns.iter().map(|column| &*column.name).collect::<Vec<_>>().join(", ");
    let (first, name) = (&columns[0].name, &table.definition.name);
    let lowest = if columns[0].data_type.is_text() { "''" } else { "-100" };
    let query = format!(
        "SELECT {list} FROM {name} FORCE INDEX (`{}`) WHERE {first} IS NULL OR {first} >= {lowest}",
        index.name
    );
    assert_eq!(sorted(server.rows(&query)), table.show(&columns), "{query}");
    let plan = server.row(&format!("EXPLAIN {query}"));
    assert_eq!(plan.split('|').nth(6), Some(&*index.name), "the key in {plan}, for {query}");
}

fn compare_definition(definition: &Definition, server: &mut Conn) {
    let mut list = |what: &str, view: &str, rest: &str| {
        let table = format!("table_schema = 'test' AND table_name = '{}'", definition.name);
        server.rows(&format!("SELECT {what} FROM information_schema.{view} WHERE {table} {rest}"))
    };
    let columns = definition.columns.iter().map(|column| {
        let nullable = if column.nullable { "YES" } else { "NO" };
        let collation = column.data_type.collation().unwrap_or("NULL");
        format!("{}|{}|{collation}|{nullable}", column.name, column.data_type.name())
    });
    let what = "column_name, column_type, collation_name, is_nullable";
    assert_eq!(list(what, "columns", "ORDER BY ordinal_position"), columns.collect::<Vec<_>>());

    let indexes = definition.indexes.iter().map(|index| {
        let parts = definition.parts_sql(index);
        format!("{}|{}|{}|{parts}", index.name, u8::from(index.unique), u8::from(index.visible))
    });
    let what = "index_name, MIN(NOT non_unique), MIN(is_visible = 'YES'), GROUP_CONCAT(column_name,
         IFNULL(CONCAT('(', sub_part, ')'), ''), IF(collation = 'D', ' DESC', '')
         ORDER BY seq_in_index SEPARATOR ', ')";
    assert_eq!(sorted(list(what, "statistics", "GROUP BY index_name")), sorted(indexes));

    let constraints = definition.constraints.iter().map(|it| {
        format!("{}|{}", it.name, if it.rule == Rule::HasParent { "FOREIGN KEY" } else { "CHECK" })
    });
    let (what, own) = ("constraint_name, constraint_type", "AND constraint_name LIKE 'k%'");
    assert_eq!(sorted(list(what, "table_constraints", own)), sorted(constraints));
}

fn sorted(lines: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut lines: Vec<_> = lines.into_iter().collect();
    lines.sort();
    lines
}
