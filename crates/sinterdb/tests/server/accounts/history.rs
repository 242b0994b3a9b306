//! What the history of schema changes keeps, and who sees it.

use mysql::Conn;
use rustix::process::Signal;

use super::privileges::start;
use crate::support::Sql;

/// The column of SHOW SCHEMA CHANGES at `position`.
fn shown(session: &mut Conn, clauses: &str, position: usize) -> Vec<String> {
    let rows = session.rows(&format!("SHOW SCHEMA CHANGES {clauses}"));
    rows.iter().map(|row| row.split('|').nth(position).unwrap().to_owned()).collect()
}

#[test]
fn the_history_and_the_policy_outlive_a_crash() {
    let (mut server, mut root, _) = start();
    root.error("DROP TABLE missing");
    root.run("SET GLOBAL sinter_schema_approval = ON, GLOBAL sinter_undo_retention = 600");
    let history = root.rows("SHOW SCHEMA CHANGES");
    server.stop(Signal::KILL);
    server.restart();
    let (mut root, mut other) = (server.connect(), server.connect());
    assert_eq!(root.rows("SHOW SCHEMA CHANGES"), history);
    let policy = "SELECT @@sinter_schema_approval, @@sinter_undo_retention";
    assert_eq!(other.row(policy), "1|600");
    root.run("SET GLOBAL sinter_undo_retention = DEFAULT");
    assert_eq!(other.row(policy), "1|86400");

    root.run("DROP TABLE u");
    assert_eq!(shown(&mut root, "", 0), ["7", "6", "5", "4", "3", "2", "1"]);
    assert_eq!(shown(&mut root, "LIKE 'create table%' LIMIT 1, 5", 0), ["4", "3"]);
    assert_eq!(shown(&mut root, "WHERE state = 'done' LIMIT 2", 0), ["7", "5"]);
}

#[test]
fn an_account_sees_the_changes_of_what_it_has_rights_on() {
    let (_server, mut root, mut ann) = start();
    root.run("INSERT INTO t VALUES (2, 1)");
    root.error("ALTER TABLE t ADD UNIQUE (n)");
    root.run("RENAME TABLE u TO vault.u");
    root.run("CREATE VIEW v AS SELECT * FROM vault.gold");
    root.run("INSERT INTO vault.gold VALUES (1, 7), (2, 7)");
    root.error("CREATE TABLE c (UNIQUE (n)) SELECT n FROM vault.gold");
    assert_eq!(shown(&mut ann, "", 0), [""; 0]);
    assert_eq!(ann.error("PURGE SCHEMA CHANGE 4"), 9002);

    let seen = "SELECT id, account, error_code, LEFT(error, 19) \
        FROM information_schema.schema_changes WHERE id > 5 ORDER BY id";
    root.run("GRANT INSERT ON test.* TO ann");
    assert_eq!(ann.rows(seen), ["6|NULL|1062|NULL"]);
    assert_eq!(ann.error("PURGE SCHEMA CHANGE 4"), 1142);
    root.run("GRANT SELECT, ALTER ON test.* TO ann");
    assert_eq!(ann.rows(seen), ["6|root@localhost|1062|Duplicate entry '1'"]);
    root.run("GRANT SHOW VIEW ON test.* TO ann");
    assert_eq!(ann.rows(seen)[1..], ["8|NULL|NULL|NULL", "9|NULL|1062|NULL"]);

    ann.run("ALTER TABLE test.t ADD a INT");
    root.run("REVOKE ALL ON test.* FROM ann");
    assert_eq!(ann.rows(seen), ["10|ann@%|NULL|NULL"]);
}

#[test]
fn a_flood_of_failures_pushes_out_only_older_failures() {
    let (mut server, mut root, _) = start();
    for _ in 0..1010 {
        root.error("DROP TABLE missing");
    }
    root.error(&format!("DROP TABLE missing /* {} */", "é".repeat(100_000)));
    server.stop(Signal::TERM);
    server.restart();
    assert_eq!(
        server.connect().rows(
            "SELECT state, MIN(id), COUNT(*), MAX(LENGTH(statement)) BETWEEN 8000 AND 8192 \
             FROM information_schema.schema_changes GROUP BY state ORDER BY state"
        ),
        ["done|1|5|0", "failed|17|1000|1"]
    );
}
