//! Column definitions, and the character set of results.

use mysql::prelude::Queryable;
use mysql::{Column, Conn};

use crate::support::{Server, Sql};

/// The type, collation, length, flags and decimals.
type Shape = (u8, u16, u32, u16, u8);

const TABLE_COLUMNS: [(&str, Shape); 32] = [
    ("INT AUTO_INCREMENT PRIMARY KEY", (3, 63, 11, 0x4203, 0)),
    ("TINYINT(1) UNIQUE", (1, 63, 1, 0x4004, 0)),
    ("SMALLINT UNSIGNED, KEY (c2, c3)", (2, 63, 5, 0x4028, 0)),
    ("MEDIUMINT", (9, 63, 9, 0x4000, 0)),
    ("BIGINT NOT NULL", (8, 63, 20, 0x1001, 0)),
    ("INT(5) ZEROFILL", (3, 63, 5, 0x60, 0)),
    ("DECIMAL(10,2)", (246, 63, 12, 0, 2)),
    ("DECIMAL(10,0) UNSIGNED", (246, 63, 10, 0x20, 0)),
    ("FLOAT", (4, 63, 12, 0, 31)),
    ("FLOAT(7,3)", (4, 63, 7, 0, 3)),
    ("DOUBLE", (5, 63, 22, 0, 31)),
    ("BIT(10)", (16, 63, 10, 0x20, 0)),
    ("YEAR", (13, 63, 4, 0x60, 0)),
    ("CHAR(5)", (254, 255, 20, 0, 0)),
    ("VARCHAR(10) COLLATE utf8mb4_bin", (253, 255, 40, 0x80, 0)),
    ("VARCHAR(10) CHARSET latin1", (253, 255, 40, 0, 0)),
    ("BINARY(3)", (254, 63, 3, 0x80, 0)),
    ("VARBINARY(9)", (253, 63, 9, 0x80, 0)),
    ("TINYTEXT", (252, 255, 1020, 0x10, 0)),
    ("TEXT", (252, 255, 262_140, 0x10, 0)),
    ("LONGTEXT", (252, 255, u32::MAX, 0x10, 0)),
    ("BLOB", (252, 63, 65_535, 0x90, 0)),
    ("DATE", (10, 63, 10, 0x80, 0)),
    ("TIME(2)", (11, 63, 13, 0x80, 2)),
    ("DATETIME(3) DEFAULT NOW(3)", (12, 63, 23, 0x80, 3)),
    ("DATETIME ON UPDATE NOW()", (12, 63, 19, 0x80, 0)),
    ("TIMESTAMP NULL DEFAULT NOW() ON UPDATE NOW()", (7, 63, 19, 0x2480, 0)),
    ("TIMESTAMP NULL DEFAULT NOW()", (7, 63, 19, 0x480, 0)),
    ("TIMESTAMP(6) NULL", (7, 63, 26, 0x80, 6)),
    ("ENUM('a','bcd')", (254, 255, 12, 0x100, 0)),
    ("SET('a','bcd')", (254, 255, 20, 0x800, 0)),
    ("JSON", (245, 63, u32::MAX, 0x90, 0)),
];

const EXPRESSIONS: [(&str, Shape); 11] = [
    ("1", (8, 63, 2, 0x81, 0)),
    ("18446744073709551615", (8, 63, 20, 0xA1, 0)),
    ("1.50", (246, 63, 5, 0x81, 2)),
    ("'abc'", (253, 255, 12, 0x01, 31)),
    ("'a' COLLATE utf8mb4_bin IS NULL", (8, 63, 1, 0x81, 0)),
    ("NULL", (6, 63, 0, 0x80, 0)),
    ("NOW()", (12, 63, 19, 0x81, 0)),
    ("CURDATE()", (10, 63, 10, 0x81, 0)),
    ("COUNT(*)", (8, 63, 21, 0x81, 0)),
    ("SUM(c0)", (246, 63, 33, 0x80, 0)),
    ("JSON_ARRAY()", (245, 255, u32::MAX - 3, 0x80, 31)),
];

fn shape(column: &Column) -> Shape {
    let (code, flags) = (column.column_type() as u8, column.flags().bits());
    (code, column.character_set(), column.column_length(), flags, column.decimals())
}

fn result_columns(connection: &mut Conn, sql: &str) -> Vec<Column> {
    connection.query_iter(sql).unwrap().columns().as_ref().to_vec()
}

/// The columns of a query, which preparing it must announce too.
fn columns(connection: &mut Conn, sql: &str) -> Vec<Column> {
    let columns = result_columns(connection, sql);
    let statement = connection.prep(sql).unwrap();
    assert_eq!(statement.columns()[..], columns, "{sql}");
    connection.close(statement).unwrap();
    columns
}

#[test]
fn columns_are_described_as_mysql_describes_them() {
    let server = Server::start();
    let mut connection = server.connect();
    let definitions: Vec<_> =
        (0..).zip(TABLE_COLUMNS).map(|(number, (sql, _))| format!("c{number} {sql}")).collect();
    connection.run(&format!("CREATE TABLE t ({})", definitions.join(", ")));

    let mut described = columns(&mut connection, "SELECT * FROM t");
    assert_eq!(described.len(), TABLE_COLUMNS.len());
    for (expression, _) in EXPRESSIONS {
        described.extend(columns(&mut connection, &format!("SELECT {expression} FROM t")));
    }
    let differences: Vec<_> = (TABLE_COLUMNS.iter().chain(&EXPRESSIONS).zip(&described))
        .filter(|((_, expected), column)| shape(column) != *expected)
        .map(|((sql, expected), column)| format!("{sql}: {:?}, not {expected:?}", shape(column)))
        .collect();
    assert!(differences.is_empty(), "{differences:#?}");
}

#[test]
fn columns_name_their_origin() {
    let server = Server::start();
    let mut connection = server.connect();
    connection.run("CREATE TABLE t (id INT)");
    let names = |column: &Column| {
        let (table, alias) = (column.org_table_str(), column.table_str());
        [column.schema_str(), table, alias, column.org_name_str(), column.name_str()].join("/")
    };
    let described = columns(&mut connection, "SELECT id AS mine, ID, id  +  1 FROM t AS other");
    assert_eq!(
        described.iter().map(names).collect::<Vec<_>>(),
        ["test/t/other/id/mine", "test/t/other/id/ID", "////id  +  1"]
    );
}

#[test]
fn results_and_errors_arrive_in_the_character_set_asked_for() {
    let server = Server::start();
    let mut connection = server.connect();
    connection.run(
        "CREATE TABLE t (wide TEXT, narrow CHAR(2) CHARSET latin1, label ENUM('é'), raw BLOB)",
    );
    connection.run("INSERT INTO t VALUES ('é😀', 'é', 'é', 'é')");
    let (utf8, latin1, both): (&[u8], &[u8], _) = ("é".as_bytes(), b"\xe9", "é😀".as_bytes());
    for (charset, collations, values, name) in [
        ("latin1", [8, 8, 8, 63], [b"\xe9?", latin1, latin1, utf8], &b"\xe9\\0436"[..]),
        ("utf8mb4", [255, 255, 255, 63], [both, utf8, utf8, utf8], "éж".as_bytes()),
        ("NULL", [255, 8, 255, 63], [both, latin1, utf8, utf8], "éж".as_bytes()),
        ("binary", [63, 63, 63, 63], [both, latin1, utf8, utf8], "éж".as_bytes()),
    ] {
        let set = format!("SET character_set_results = {charset}");
        connection.run(&set);
        let described = result_columns(&mut connection, "SELECT * FROM t");
        assert!(described.iter().map(Column::character_set).eq(collations), "{charset}");
        let text: mysql::Row = connection.query_first("SELECT * FROM t").unwrap().unwrap();
        let binary: mysql::Row = connection.exec_first("SELECT * FROM t", ()).unwrap().unwrap();
        for row in [text, binary] {
            assert_eq!(row.unwrap(), values.map(mysql::Value::from), "{charset}");
        }

        let mut client = server.connect_raw();
        client.ok(&set);
        let error = client.start_query("SELECT `éж`").packet();
        assert_eq!(error[9..], [b"Unknown column '", name, b"' in 'field list'"].concat());
    }
}
