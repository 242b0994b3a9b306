//! Which of the standard anomalies each isolation level lets happen. `docs/reliability.md` has the table.

use mysql::Conn;
use mysql::prelude::Queryable;

use crate::support::{Server, Sql, error_code};

/// Steps of two transactions on the rows (1, 0) and (2, 0), and then a query of the first session.
/// The anomaly has happened if no step was refused, and the query gives 1.
const ANOMALIES: [(&str, &str, &str); 7] = [
    (
        "dirty write",
        "a: UPDATE t SET n = 1 WHERE id = 1; b: UPDATE t SET n = 2 WHERE id = 1; b: UPDATE t SET n = 2 WHERE id = 2;
         a: UPDATE t SET n = 1 WHERE id = 2; a: COMMIT; b: COMMIT",
        "SELECT MIN(n) <> MAX(n) FROM t",
    ),
    (
        "dirty read",
        "b: UPDATE t SET n = 1 WHERE id = 1; a: SELECT n INTO @seen FROM t WHERE id = 1; b: ROLLBACK",
        "SELECT @seen",
    ),
    (
        "read skew",
        "a: SELECT n INTO @seen FROM t WHERE id = 1; b: UPDATE t SET n = 1; b: COMMIT",
        "SELECT n <> @seen FROM t WHERE id = 2",
    ),
    (
        "phantom",
        "a: SELECT COUNT(*) INTO @seen FROM t; b: INSERT INTO t VALUES (3, 0); b: COMMIT",
        "SELECT COUNT(*) <> @seen FROM t",
    ),
    (
        "lost update",
        "a: SELECT n INTO @seen FROM t WHERE id = 1; b: SELECT n INTO @seen FROM t WHERE id = 1;
         a: UPDATE t SET n = @seen + 1 WHERE id = 1; a: COMMIT; b: UPDATE t SET n = @seen + 2 WHERE id = 1; b: COMMIT",
        "SELECT n <> 3 FROM t WHERE id = 1",
    ),
    (
        "write skew",
        "a: SELECT n INTO @seen FROM t WHERE id = 2; b: SELECT n INTO @seen FROM t WHERE id = 1;
         a: UPDATE t SET n = 1 - @seen WHERE id = 1; b: UPDATE t SET n = 1 - @seen WHERE id = 2; a: COMMIT; b: COMMIT",
        "SELECT SUM(n) = 2 FROM t",
    ),
    (
        "predicate write skew",
        "a: SELECT COUNT(*) INTO @seen FROM t; b: SELECT COUNT(*) INTO @seen FROM t;
         a: INSERT INTO t VALUES (3, @seen); b: INSERT INTO t VALUES (4, @seen); a: COMMIT; b: COMMIT",
        "SELECT SUM(n) = 4 FROM t",
    ),
];

/// Under READ COMMITTED, REPEATABLE READ and SERIALIZABLE.
fn anomalies(mut first: Conn, mut second: Conn) -> [String; 3] {
    first.run("CREATE TABLE t (id INT PRIMARY KEY, n INT)");
    ["READ COMMITTED", "REPEATABLE READ", "SERIALIZABLE"].map(|level| {
        let happens = |(_, steps, verdict): &&(&str, &str, &str)| {
            first.run("DELETE FROM t; INSERT INTO t VALUES (1, 0), (2, 0)");
            for session in [&mut first, &mut second] {
                session.run(&format!("SET innodb_lock_wait_timeout = 1; SET TRANSACTION ISOLATION LEVEL {level}; BEGIN"));
            }
            let ran = steps.split(';').filter_map(|step| step.trim().split_once(": ")).try_for_each(|(who, sql)| {
                if who == "a" { &mut first } else { &mut second }.query_drop(sql)
            });
            let has_happened = ran.is_ok() && first.row(verdict) == "1" && first.query_drop("COMMIT").is_ok();
            assert!(ran.is_ok() || [1205, 1213].contains(&error_code(ran)));
            second.run("ROLLBACK");
            first.run("ROLLBACK");
            has_happened
        };
        ANOMALIES.iter().filter(happens).map(|(name, ..)| *name).collect::<Vec<_>>().join(", ")
    })
}

#[test]
fn on_one_server() {
    let server = Server::start();
    assert_eq!(
        anomalies(server.connect(), server.connect()),
        [
            "read skew, phantom, lost update, write skew, predicate write skew",
            "lost update, write skew, predicate write skew",
            "",
        ]
    );
}

#[test]
#[ignore = "needs storage servers"]
fn between_two_nodes() {
    let first = Server::start();
    let second = first.start_peer();
    assert_eq!(
        anomalies(first.connect(), second.connect()),
        [
            "read skew, phantom, lost update, write skew, predicate write skew",
            "lost update, write skew, predicate write skew",
            "phantom, predicate write skew",
        ]
    );
}
