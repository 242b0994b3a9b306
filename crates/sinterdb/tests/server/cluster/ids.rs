//! AUTO_INCREMENT and sequences on two nodes.

use std::collections::BTreeSet;
use std::thread;

use super::two_nodes;
use crate::support::Sql;

#[test]
#[ignore = "needs storage servers: scripts/test-cluster runs it"]
fn two_nodes_share_no_id_and_those_of_one_insert_are_consecutive() {
    let (_servers, mut sessions) = two_nodes();
    sessions[0].run("CREATE SEQUENCE s NOCACHE");
    sessions[0]
        .run("CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, first INT, n INT, drawn INT)");
    thread::scope(|scope| {
        for session in &mut sessions {
            scope.spawn(|| {
                for _ in 0..30 {
                    session.run("INSERT INTO t (n, drawn) VALUES (0, NEXTVAL(s)), (1, NEXTVAL(s))");
                    let first = session.last_insert_id();
                    session.run(&format!(
                        "UPDATE t SET first = {first} WHERE id IN ({first}, {first} + 1)"
                    ));
                }
            });
        }
    });
    let summary = "SELECT COUNT(DISTINCT drawn), SUM(id = first + n) FROM t";
    assert_eq!(sessions[0].row(summary), "120|120");
}

#[test]
#[ignore = "needs storage servers: scripts/test-cluster runs it"]
fn a_counter_that_one_node_sets_holds_on_the_other() {
    let (_servers, [mut first, mut second]) = two_nodes();
    first.run("CREATE SEQUENCE s");
    assert_eq!(second.row("SELECT NEXTVAL(s)"), "1");
    assert_eq!(first.row("SELECT SETVAL(s, 50), SETVAL(s, 20)"), "50|NULL");
    assert_eq!(second.row("SELECT NEXTVAL(s)"), "51");
    first.run("ALTER SEQUENCE s RESTART WITH 7");
    assert_eq!(second.row("SELECT NEXTVAL(s)"), "7");

    first.run("CREATE TABLE t (id TINYINT AUTO_INCREMENT PRIMARY KEY) AUTO_INCREMENT = 10");
    let insert = "INSERT INTO t VALUES ()";
    second.run(insert);
    first.run("ALTER TABLE t AUTO_INCREMENT = 13");
    second.run(insert);
    second.run(insert);
    second.run("DELETE FROM t WHERE id > 10");
    first.run("ALTER TABLE t AUTO_INCREMENT = 1");
    second.run(insert);
    assert_eq!(first.rows("SELECT id FROM t"), ["10", "11"]);
    first.run("ALTER TABLE t AUTO_INCREMENT = 13");
    second.run(insert);
    assert_eq!(second.last_insert_id(), 13);
}

#[test]
#[ignore = "needs storage servers: scripts/test-cluster runs it"]
fn a_generated_id_passes_the_explicit_ones_of_another_node() {
    let (_servers, [mut first, mut second]) = two_nodes();
    first.run(
        "CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, who TEXT) AUTO_INCREMENT = 100000",
    );
    let mut ids = BTreeSet::new();
    for statement in [
        "INSERT INTO t (who) VALUES ('drawn')",
        "INSERT IGNORE INTO t (who) VALUES ('drawn'), ('drawn')",
        "REPLACE INTO t (who) VALUES ('drawn')",
        "INSERT INTO t (who) VALUES ('drawn') ON DUPLICATE KEY UPDATE who = 'overwritten'",
    ] {
        second.run("INSERT INTO t (who) VALUES ('drawn')");
        let taken = (1..=200).map(|offset| second.last_insert_id() + offset);
        let values: Vec<_> = taken.map(|id| format!("({id}, 'explicit')")).collect();
        first.run(&format!("INSERT INTO t VALUES {}", values.join(",")));
        second.run(statement);
        assert!(ids.insert(second.last_insert_id()));
    }
    assert_eq!(
        first.rows("SELECT who, COUNT(*) FROM t GROUP BY who ORDER BY who"),
        ["drawn|9", "explicit|800"]
    );
}
