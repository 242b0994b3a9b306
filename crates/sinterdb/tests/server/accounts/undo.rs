//! What an account needs to undo a schema change.

use mysql::Conn;

use super::log_in;
use crate::support::{Server, Sql, change};

const TABLE_DENIED: u16 = 1142;
const PRIVILEGE_NEEDED: u16 = 1227;
const WAS_NO_READER: u16 = 9026;

fn start() -> (Server, Conn, Conn) {
    let server = Server::start();
    let mut root = server.connect();
    root.run("CREATE USER ann");
    root.run("CREATE TABLE t (id INT PRIMARY KEY, secret INT)");
    root.run("INSERT INTO t VALUES (1, 42)");
    let ann = log_in(&server, "ann", "").unwrap();
    (server, root, ann)
}

#[test]
fn data_returns_only_for_an_account_that_could_read_it() {
    for sql in ["ALTER TABLE t DROP secret", "TRUNCATE t", "DROP TABLE t", "DROP DATABASE test"] {
        let (_server, mut root, mut ann) = start();
        let undo = change(sql, &mut root);
        root.run("GRANT ALL ON test.* TO ann");
        assert_eq!(ann.error(&undo), WAS_NO_READER, "{sql}");
        root.run(&undo);
        root.run("USE test");
        ann.run(&change(sql, &mut root));
        assert_eq!(ann.row("SELECT secret FROM test.t"), "42");
    }
}

#[test]
fn an_undo_takes_privileges_on_the_name_that_the_table_has_now() {
    let (_server, mut root, mut ann) = start();
    root.run("GRANT ALL ON t TO ann");
    let undo = change("ALTER TABLE t DROP secret", &mut root);
    root.run("RENAME TABLE t TO u");
    assert_eq!(ann.error(&undo), TABLE_DENIED);
    root.run("GRANT ALTER ON u TO ann");
    ann.run(&undo);
}

#[test]
fn a_key_or_a_view_returns_only_for_an_account_that_could_make_it() {
    let (_server, mut root, mut ann) = start();
    root.run("CREATE TABLE child (id INT, FOREIGN KEY (id) REFERENCES t (id))");
    root.run("CREATE VIEW v AS SELECT secret FROM t");
    root.run("GRANT ALL ON child TO ann");
    root.run("GRANT ALL ON v TO ann");
    let undo = change("DROP TABLE child", &mut root);
    assert_eq!(ann.error(&undo), TABLE_DENIED);
    root.run("GRANT REFERENCES ON t TO ann");
    ann.run(&undo);
    assert_eq!(ann.error(&change("DROP VIEW v", &mut root)), PRIVILEGE_NEEDED);
}
