//! An account cannot read, write or list what it was not granted.

use mysql::Conn;
use mysql::prelude::Queryable;

use super::{log_in, refusal};
use crate::support::{Server, Sql, error_code};

const SCHEMA: [&str; 6] = [
    "CREATE DATABASE vault",
    "CREATE TABLE vault.gold (id INT PRIMARY KEY, n INT)",
    "CREATE TABLE t (id INT PRIMARY KEY, n INT)",
    "CREATE TABLE u (id INT PRIMARY KEY, n INT)",
    "INSERT INTO t VALUES (1, 1)",
    "CREATE USER ann",
];

/// A server, root, and `ann`, who has no privilege.
pub fn start() -> (Server, Conn, Conn) {
    let server = Server::start();
    let mut root = server.connect();
    SCHEMA.iter().for_each(|sql| _ = root.run(sql));
    let ann = log_in(&server, "ann", "").unwrap();
    (server, root, ann)
}

/// Each statement is refused while any one of its privileges is missing, and runs with them all.
#[test]
fn a_statement_needs_exactly_its_privileges() {
    let (_server, mut root, mut ann) = start();
    for line in
        include_str!("needs.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        let (sql, needs) = line.split_once(" <- ").unwrap();
        let needs: Vec<_> = needs.split(", ").collect();
        needs.iter().for_each(|need| _ = root.run(&format!("GRANT {need} TO ann")));
        for need in &needs {
            root.run(&format!("REVOKE {need} FROM ann"));
            let code = ann.error(sql);
            assert!(
                [1044, 1045, 1142, 1143, 1227, 1345].contains(&code),
                "{sql} without {need}: {code}"
            );
            root.run(&format!("GRANT {need} TO ann"));
        }
        ann.run(sql);
        ann.run("UNLOCK TABLES");
        root.run("REVOKE ALL, GRANT OPTION FROM ann");
    }
}

#[test]
fn no_error_tells_whether_a_forbidden_table_exists() {
    let (_server, mut root, mut ann) = start();
    root.run("GRANT ALL ON test.* TO ann WITH GRANT OPTION");
    ann.run("USE test");
    for sql in [
        "SELECT missing FROM ?",
        "SELECT (SELECT 1 FROM ?) FROM t",
        "WITH c AS (TABLE ?) TABLE c",
        "EXPLAIN SELECT * FROM ?",
        "INSERT INTO ? (missing) VALUES (1)",
        "UPDATE ? SET missing = 1",
        "UPDATE t, ? SET t.missing = 1",
        "DELETE FROM ? WHERE missing",
        "PREPARE s FROM 'SELECT * FROM ?'",
        "DESCRIBE ?",
        "SHOW INDEX FROM ?",
        "SHOW CREATE TABLE ?",
        "SHOW CREATE VIEW ?",
        "CHECK TABLE ?",
        "CHECKSUM TABLE ?",
        "LOCK TABLES ? READ",
        "DROP TABLE IF EXISTS ?",
        "CREATE TABLE IF NOT EXISTS ? (a INT)",
        "CREATE TABLE c LIKE ?",
        "CREATE TABLE c (a INT, FOREIGN KEY (a) REFERENCES ? (id))",
        "RENAME TABLE t TO ?",
        "GRANT SELECT ON ? TO ann",
    ] {
        let [present, absent, nowhere] = [("vault", "gold"), ("vault", "lead"), ("vacuum", "lead")]
            .map(|(database, table)| {
                let message =
                    refusal(ann.query_drop(sql.replace('?', &format!("{database}.{table}"))));
                message.replace(database, "?").replace(table, "?")
            });
        assert!(
            present.contains("denied") && present == absent && present == nowhere,
            "{sql}: {present}, {absent}"
        );
    }
}

#[test]
fn listings_hold_only_what_the_account_may_see() {
    let (_server, mut root, mut ann) = start();
    root.run("GRANT INSERT ON test.t TO ann");
    assert_eq!(ann.rows("SHOW DATABASES"), ["information_schema", "performance_schema", "test"]);
    assert_eq!(ann.rows("SHOW TABLES FROM test"), ["t"]);
    assert_eq!(
        ann.rows(
            "SELECT DISTINCT privileges FROM information_schema.columns WHERE table_schema = 'test'"
        ),
        ["insert"]
    );
    assert_eq!(ann.rows("SELECT user FROM information_schema.processlist"), ["ann"]);
    assert_eq!(ann.rows("TABLE information_schema.user_privileges"), ["'ann'@'%'|def|USAGE|NO"]);

    root.run(
        "CREATE TABLE hidden (id INT, CHECK (id > 0), FOREIGN KEY (id) REFERENCES vault.gold (id))",
    );
    let mut everything = ann.rows("SHOW FULL PROCESSLIST");
    for table in ann.rows("SHOW TABLES FROM information_schema") {
        everything.extend(ann.rows(&format!("TABLE information_schema.{table}")));
    }
    everything
        .retain(|row| ["vault", "gold", "hidden", "root"].iter().any(|name| row.contains(name)));
    assert_eq!(everything, [""; 0]);

    root.run("GRANT SHOW DATABASES, PROCESS ON *.* TO ann");
    assert!(ann.rows("SHOW DATABASES").contains(&"vault".to_owned()));
    assert_eq!(ann.error("SHOW TABLES FROM vault"), 1044);
    assert_eq!(
        ann.rows("SELECT user FROM information_schema.processlist ORDER BY id"),
        ["root", "ann"]
    );
}

#[test]
fn a_revoke_reaches_prepared_statements_and_open_transactions() {
    let (_server, mut root, mut ann) = start();
    root.run("GRANT SELECT, CREATE ON test.* TO ann");
    let statement = ann.prep("SELECT n FROM test.t WHERE id = ?").unwrap();
    ann.run("PREPARE creation FROM 'CREATE TABLE test.c (a INT)'");
    ann.run("BEGIN");
    assert_eq!(ann.exec::<i32, _, _>(&statement, (1,)).unwrap(), [1]);
    root.run("REVOKE SELECT, CREATE ON test.* FROM ann");
    assert_eq!(error_code(ann.exec_drop(&statement, (1,))), 1142);
    assert_eq!(ann.error("EXECUTE creation"), 1142);
}

#[test]
fn a_session_follows_its_account_and_not_its_name() {
    let (_server, mut root, mut ann) = start();
    root.run("GRANT SELECT ON test.* TO ann");
    root.run("RENAME USER ann TO anna");
    assert_eq!(ann.row("SELECT n, CURRENT_USER() FROM test.t"), "1|anna@%");
    root.run("DROP USER anna");
    root.run("CREATE USER ann");
    root.run("GRANT ALL ON *.* TO ann");
    assert_eq!(ann.error("SELECT n FROM test.t"), 1142);
    assert_eq!(ann.error("ALTER USER CURRENT_USER IDENTIFIED BY 'mine'"), 1227);
}

#[test]
fn nobody_passes_on_more_than_they_have() {
    let (_server, mut root, mut ann) = start();
    root.run(r"GRANT SELECT ON `app\_1`.* TO ann WITH GRANT OPTION");
    root.run("GRANT CREATE USER, CONNECTION_ADMIN ON *.* TO ann");
    ann.run("CREATE USER bob");
    ann.run(r"GRANT SELECT ON `app\_1`.* TO bob");
    for (sql, code) in [
        ("GRANT SELECT ON `app_1`.* TO bob", 1044),
        ("GRANT SELECT ON `app%`.* TO bob", 1044),
        (r"GRANT INSERT ON `app\_1`.* TO bob", 1044),
        ("GRANT CREATE USER ON *.* TO bob", 1045),
        ("GRANT CONNECTION_ADMIN ON *.* TO bob", 1227),
        // Root has SYSTEM_USER.
        ("ALTER USER root@localhost IDENTIFIED BY 'mine'", 1227),
        ("SET PASSWORD FOR root@localhost = 'mine'", 1227),
        ("RENAME USER root@localhost TO gone", 1227),
        ("DROP USER root@localhost", 1227),
        (&format!("KILL {}", root.connection_id()), 1095),
    ] {
        assert_eq!(ann.error(sql), code, "{sql}");
    }
}

#[test]
fn a_user_kills_only_its_own_sessions() {
    let (server, mut root, mut ann) = start();
    root.run("CREATE USER bob");
    let (mut bob, mut twin) =
        (log_in(&server, "bob", "").unwrap(), log_in(&server, "ann", "").unwrap());
    assert_eq!(ann.error(&format!("KILL QUERY {}", bob.connection_id())), 1095);
    ann.run(&format!("KILL {}", twin.connection_id()));
    assert!(twin.ping().is_err() && bob.ping().is_ok());
    root.run("GRANT CONNECTION_ADMIN ON *.* TO ann");
    ann.run(&format!("KILL {}", bob.connection_id()));
    assert!(bob.ping().is_err());
}
