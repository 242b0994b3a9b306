//! Temporary tables and views beside other sessions, and across a crash.

use mysql::Conn;
use mysql::prelude::Queryable;
use rustix::process::Signal;

use crate::support::{Server, Sql};

const UNKNOWN_TABLE: u16 = 1146;

#[test]
fn a_temporary_table_is_private_and_ends_with_its_session() {
    let mut server = Server::start();
    let (mut first, mut second) = (server.connect(), server.connect());
    first.run("CREATE TABLE t SELECT 'real' AS kind");
    first.run("CREATE VIEW v AS SELECT * FROM t");
    let prepared = first.prep("SELECT * FROM t").unwrap();
    assert_eq!(first.exec::<String, _, _>(&prepared, ()).unwrap(), ["real"]);
    first.run("CREATE TEMPORARY TABLE t SELECT 'first' AS kind");
    assert_eq!(first.exec::<String, _, _>(&prepared, ()).unwrap(), ["first"]);
    assert_eq!(second.row("SELECT * FROM t"), "real");
    second.run("CREATE TEMPORARY TABLE t SELECT 'second' AS kind");
    first.reset().unwrap();
    assert_eq!([first.row("TABLE t"), second.row("TABLE t")], ["real", "second"]);

    // The sessions after the crash get the same ids again.
    first.run("CREATE TEMPORARY TABLE own (a INT)");
    second.run("CREATE TEMPORARY TABLE own (a INT)");
    server.stop(Signal::KILL);
    server.restart();
    for mut session in [server.connect(), server.connect(), server.connect()] {
        assert_eq!(session.error("TABLE own"), UNKNOWN_TABLE);
        assert_eq!(session.row("TABLE v"), "real");
    }
}

#[test]
fn a_view_acts_with_its_definers_rights_unless_it_asks_for_the_invokers() {
    let server = Server::start();
    let mut root = server.connect();
    for statement in [
        "CREATE TABLE t SELECT 1 AS shown, 2 AS secret",
        "CREATE USER author, reader",
        "GRANT SELECT ON t TO author",
        "CREATE DEFINER = author VIEW lent AS SELECT shown FROM t",
        "CREATE SQL SECURITY INVOKER VIEW own AS SELECT shown FROM t",
        "CREATE VIEW blind AS SELECT shown FROM t",
        "GRANT SELECT, UPDATE ON lent TO reader",
        "GRANT SELECT ON own TO reader",
        "GRANT UPDATE ON blind TO reader",
        "GRANT CREATE TEMPORARY TABLES ON test.* TO reader",
    ] {
        root.run(statement);
    }
    let mut reader = Conn::new(server.driver_options().user(Some("reader"))).unwrap();
    assert_eq!(reader.row("TABLE lent"), "1");
    assert_eq!(reader.run("UPDATE blind SET shown = 3"), 1);
    reader.run("CREATE TEMPORARY TABLE t SELECT 4 AS shown");
    assert_eq!([reader.row("TABLE t"), reader.row("TABLE lent")], ["4", "3"]);
    reader.run("DROP TABLE t");
    for (statement, code) in [
        ("TABLE t", 1142),
        ("TABLE own", 1356),
        ("UPDATE lent SET shown = 5", 1356),
        ("UPDATE blind SET shown = 5 WHERE shown = 3", 1143),
        ("DELETE FROM blind", 1142),
        ("INSERT INTO blind VALUES (5)", 1142),
        ("SHOW CREATE TABLE lent", 1142),
    ] {
        assert_eq!(reader.error(statement), code, "{statement}");
    }
    assert_eq!(reader.rows("SELECT DISTINCT view_definition FROM information_schema.views"), [""]);
    root.run("REVOKE SELECT ON t FROM author");
    assert_eq!(reader.error("TABLE lent"), 1356);
}

#[test]
fn views_that_double_an_expression_stay_cheap() {
    let server = Server::start();
    let mut session = server.connect();
    session.run("CREATE TABLE v0 SELECT 1 AS a");
    for level in 1..=40 {
        session.run(&format!("CREATE VIEW v{level} AS SELECT a + a AS a FROM v{}", level - 1));
    }
    assert_eq!(session.row("TABLE v40"), (1_u64 << 40).to_string());
    assert_eq!(session.error("DELETE FROM v40"), 1235);
}

#[test]
fn locks_reach_the_tables_behind_a_view() {
    let server = Server::start();
    let (mut holder, mut other) = (server.connect(), server.connect());
    holder.run("CREATE TABLE t (PRIMARY KEY (a)) SELECT 1 AS a");
    holder.run("CREATE VIEW v AS SELECT * FROM t");
    holder.run("BEGIN");
    holder.run("SELECT * FROM v FOR UPDATE");
    assert_eq!(other.error("SELECT * FROM t FOR UPDATE NOWAIT"), 3572);
    holder.run("LOCK TABLES v READ");
    other.run("SET lock_wait_timeout = 1");
    assert_eq!(other.error("DELETE FROM t"), 1205);
}
