//! Prepared statements and the binary protocol.

use mysql::prelude::Queryable;
use mysql::{Row, Value};

use crate::support::raw::{Client, Reply};
use crate::support::{Server, Sql, error_code};

const LONG_LONG: u8 = 8;
const BLOB: u8 = 252;

/// A statement at the level of packets.
pub struct Statement([u8; 4]);

impl Statement {
    pub fn prepare(client: &mut Client, sql: &str) -> Self {
        let header = client.command(&[b"\x16", sql.as_bytes()].concat()).packet();
        assert_eq!((header[0], header.len()), (0, 12), "{sql}");
        // Parameters, then columns: each a list of definitions with an EOF, unless it is empty.
        for count in [header[7], header[5]].into_iter().filter(|&count| count > 0) {
            (0..=count).for_each(|_| drop(client.packet()));
        }
        Self(header[1..5].try_into().unwrap())
    }

    pub fn send<'a>(&self, client: &'a mut Client, command: u8, rest: &[u8]) -> &'a mut Client {
        client.command(&[&[command], &self.0[..], rest].concat())
    }

    /// `parameters` is the NULL bitmap, the types and the values.
    pub fn execute<'a>(&self, client: &'a mut Client, parameters: &[u8]) -> &'a mut Client {
        self.send(client, 0x17, &[b"\0\x01\0\0\0", parameters].concat())
    }

    pub fn send_long_data(&self, client: &mut Client, position: u8, piece: &[u8]) {
        self.send(client, 0x18, &[&[position, 0], piece].concat());
    }
}

fn typed_values() -> Vec<(&'static str, Value, &'static str)> {
    vec![
        ("TINYINT", Value::Int(-128), "-128"),
        ("TINYINT UNSIGNED", Value::Int(255), "255"),
        ("SMALLINT", Value::Int(-32_768), "-32768"),
        ("MEDIUMINT", Value::Int(-8_388_608), "-8388608"),
        ("INT UNSIGNED", Value::Int(4_294_967_295), "4294967295"),
        ("BIGINT", Value::Int(i64::MIN), "-9223372036854775808"),
        ("BIGINT UNSIGNED", Value::UInt(u64::MAX), "18446744073709551615"),
        ("YEAR", Value::Int(2155), "2155"),
        ("FLOAT", Value::Float(1.1), "1.1"),
        ("DOUBLE", Value::Double(-2.5e300), "-2.5e300"),
        (
            "DECIMAL(30,3)",
            "123456789012345678901234567.500".into(),
            "123456789012345678901234567.500",
        ),
        ("BIT(16)", "AB".into(), "AB"),
        ("VARCHAR(9)", "Zürich 😀".into(), "Zürich 😀"),
        ("VARCHAR(9)", "".into(), ""),
        ("BLOB", b"\0\xfb".into(), "\0\u{fffd}"),
        ("ENUM('a','b')", "b".into(), "b"),
        ("SET('a','b')", "a,b".into(), "a,b"),
        ("JSON", r#"{"a": [1, 2.5]}"#.into(), r#"{"a": [1, 2.5]}"#),
        ("DATE", Value::Date(2024, 2, 29, 0, 0, 0, 0), "2024-02-29"),
        ("DATETIME", Value::Date(9999, 12, 31, 23, 59, 59, 0), "9999-12-31 23:59:59"),
        ("DATETIME(6)", Value::Date(2000, 1, 1, 0, 0, 0, 1), "2000-01-01 00:00:00.000001"),
        ("TIMESTAMP(3)", Value::Date(2024, 1, 1, 1, 2, 3, 4000), "2024-01-01 01:02:03.004"),
        ("TIME", Value::Time(false, 0, 0, 0, 0, 0), "00:00:00"),
        ("TIME(1)", Value::Time(true, 34, 22, 59, 58, 500_000), "-838:59:58.5"),
    ]
}

#[test]
fn every_type_travels_both_ways() {
    let server = Server::start();
    let mut connection = server.connect();
    connection.run("SET time_zone = '+05:30'");
    let cases = typed_values();
    let columns: Vec<_> = (0..).zip(&cases).map(|(n, (sql, ..))| format!("c{n} {sql}")).collect();
    connection.run(&format!("CREATE TABLE t ({})", columns.join(", ")));
    let insert = format!("INSERT INTO t VALUES ({})", vec!["?"; cases.len()].join(", "));

    // With no NULLs, then with one at every third place, which reaches every bit of the bitmaps.
    for null_places in [3, 0, 1, 2] {
        let (values, texts): (Vec<_>, Vec<_>) = (cases.iter().cloned().enumerate())
            .map(|(place, (_, value, text))| match place % 3 == null_places {
                true => (Value::NULL, "NULL"),
                false => (value, text),
            })
            .unzip();
        connection.exec_drop(&insert, values.clone()).unwrap();
        assert_eq!(connection.row("SELECT * FROM t"), texts.join("|"));
        let row: Row = connection.exec_first("SELECT * FROM t", ()).unwrap().unwrap();
        assert_eq!(row.unwrap(), values);
        connection.run("DELETE FROM t");
    }
}

#[test]
fn every_parameter_encoding_is_read() {
    let server = Server::start();
    let mut client = server.connect_raw();
    client.ok("SET time_zone = '+00:00'");
    let cases: [(&str, &[u8], Result<&str, u16>); 20] = [
        ("BIGINT", b"\x01\0\xff", Ok("-1")),
        ("BIGINT", b"\x01\x80\xff", Ok("255")),
        ("BIGINT", b"\x02\0\0\x80", Ok("-32768")),
        ("BIGINT", b"\x03\0\xfe\xff\xff\xff", Ok("-2")),
        ("BIGINT", b"\x03\x80\xfe\xff\xff\xff", Ok("4294967294")),
        ("DOUBLE", b"\x04\0\xcd\xcc\x8c\x3f", Ok("1.100000023841858")),
        ("DECIMAL(22,2)", b"\xf6\0\x1612345678901234567890.5", Ok("12345678901234567890.50")),
        ("DATETIME", b"\x0a\0\x07\xe4\x07\x01\x02\x03\x04\x05", Ok("2020-01-02 00:00:00")),
        ("DATETIME", b"\x07\0\x07\xe4\x07\x01\x02\x03\x04\x05", Ok("2020-01-02 03:04:05")),
        (
            "DATETIME",
            b"\x0c\0\x0d\xe4\x07\x01\x02\x03\x04\x05\0\0\0\0\x3c\0",
            Ok("2020-01-02 02:04:05"),
        ),
        ("DATETIME", b"\x0c\0\x04\xe4\x07\x02\x1f", Err(1292)),
        ("DATE", b"\x0a\0\x04\xe4\x07\x0d\x01", Err(1292)),
        ("TIME", b"\x0b\0\x08\x01\x01\0\0\0\x02\x03\x04", Ok("-26:03:04")),
        ("TEXT", b"\x0f\0\x01a", Ok("a")),
        ("TEXT", b"\xfb\0\x01a", Ok("a")),
        ("JSON", b"\xf5\0\x03[1]", Ok("[1]")),
        ("TEXT", b"\x63\0\x01a", Err(1210)),
        ("TEXT", b"\xfe\0\x05a", Err(1835)),
        ("TEXT", b"\xfe\0\xfe\xff\xff\xff\xff\xff\xff\xff\xff", Err(1835)),
        ("BIGINT", b"\x08\0\x01", Err(1835)),
    ];
    for (number, (column, parameter, expected)) in cases.into_iter().enumerate() {
        client.ok(&format!("CREATE TABLE t{number} (c {column})"));
        let insert = Statement::prepare(&mut client, &format!("INSERT INTO t{number} VALUES (?)"));
        let stored = match insert.execute(&mut client, &[b"\0\x01", parameter].concat()).reply() {
            Reply::Error(code) => Err(code),
            _ => Ok(client.query(&format!("SELECT c FROM t{number}")).value()),
        };
        assert_eq!(stored, expected.map(Vec::from), "{parameter:x?}");
    }
}

#[test]
fn types_are_remembered_until_the_client_names_others() {
    let server = Server::start();
    let mut client = server.connect_raw();
    client.ok("CREATE TABLE t (n INT)");
    let insert = Statement::prepare(&mut client, "INSERT INTO t VALUES (?)");
    assert_eq!(insert.execute(&mut client, b"\0\0\x01").reply(), Reply::Error(1210));
    for parameters in [&b"\0\x01\x01\0\x01"[..], b"\0\0\x02", b"\0\x01\xfe\0\x0240", b"\0\0\x0280"]
    {
        insert.execute(&mut client, parameters).reply().ok();
    }
    assert_eq!(client.query("SELECT SUM(n) FROM t").value(), b"123");

    assert_eq!(insert.send(&mut client, 0x1C, b"\x01\0\0\0").reply(), Reply::Error(1421));
    insert.send(&mut client, 0x19, b"");
    assert_eq!(insert.execute(&mut client, b"\0\0\x011").reply(), Reply::Error(1243));
}

#[test]
fn long_data_serves_one_execution() {
    let server = Server::start();
    let mut client = server.connect_raw();
    client.ok("CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, a BLOB, b BLOB)");
    let insert = Statement::prepare(&mut client, "INSERT INTO t (a, b) VALUES (?, ?)");
    let types = [0, 1, BLOB, 0, BLOB, 0];
    let with = |values: &[u8]| [&types, values].concat();
    let reset = |client: &mut Client| insert.send(client, 0x1A, b"").reply().ok();

    insert.send_long_data(&mut client, 0, b"in ");
    insert.send_long_data(&mut client, 0, b"pieces");
    insert.execute(&mut client, &with(b"\x01x")).reply().ok();
    insert.execute(&mut client, &with(b"\x01y\x01z")).reply().ok();

    insert.send_long_data(&mut client, 1, b"forgotten");
    reset(&mut client);
    insert.send_long_data(&mut client, 1, b"");
    insert.execute(&mut client, &with(b"\x01w")).reply().ok();

    insert.send_long_data(&mut client, 2, b"no such parameter");
    assert_eq!(insert.execute(&mut client, &with(b"\0\0")).reply(), Reply::Error(1210));
    reset(&mut client);
    insert.send_long_data(&mut client, 0, b"not a number");
    let as_integer = [0, 1, LONG_LONG, 0, BLOB, 0, 0];
    assert_eq!(insert.execute(&mut client, &as_integer).reply(), Reply::Error(1835));

    let rows = server.connect().rows("SELECT a, b FROM t ORDER BY id");
    assert_eq!(rows, ["in pieces|x", "y|z", "w|"]);
}

#[test]
fn a_statement_follows_its_table_and_its_arguments() {
    let server = Server::start();
    let mut connection = server.connect();
    assert_eq!(error_code(connection.prep("SELECT * FROM t")), 1146);
    assert_eq!(error_code(connection.prep("SELECT 1; SELECT 2")), 1064);
    connection.run("CREATE TABLE t (id INT PRIMARY KEY)");
    connection.run("INSERT INTO t VALUES (1), (2), (3)");
    assert_eq!(connection.error("SELECT * FROM t WHERE id > ?"), 1064);
    let select = connection.prep("SELECT * FROM t WHERE id > ? ORDER BY id LIMIT ?").unwrap();
    assert_eq!(connection.exec::<i32, _, _>(&select, (1, 5)).unwrap(), [2, 3]);
    assert_eq!(connection.exec::<i32, _, _>(&select, ("0", "1")).unwrap(), [1]);
    assert_eq!(connection.exec::<i32, _, _>(&select, (1.5, 1)).unwrap(), [2]);
    assert!(connection.exec::<i32, _, _>(&select, (Value::NULL, 1)).unwrap().is_empty());

    connection.run("DROP TABLE t");
    assert_eq!(error_code(connection.exec_drop(&select, (1, 1))), 1146);
    connection.run("CREATE TABLE t (name TEXT, id BIGINT)");
    connection.run("INSERT INTO t VALUES ('new', 9)");
    assert_eq!(connection.exec_first(&select, (1, 1)).unwrap(), Some(("new".to_owned(), 9)));
}

#[test]
fn bytes_that_are_no_text_match_no_null() {
    let server = Server::start();
    let mut client = server.connect();
    client.run("CREATE TABLE t (name VARCHAR(9))");
    client.run("INSERT INTO t VALUES (NULL)");
    let found = client.exec::<mysql::Row, _, _>("SELECT 1 FROM t WHERE name <=> ?", (b"\xFFA",));
    assert_eq!(error_code(found), 3988);
}
