//! Views, temporary tables and foreign keys, through which one table leads to another.

use mysql::prelude::Queryable;

use super::privileges::start;
use super::{log_in, refusal};
use crate::support::{Sql, error_code};

#[test]
fn a_view_has_the_rights_that_its_definer_has_now() {
    let (_server, mut root, mut ann) = start();
    root.run("CREATE USER owner");
    root.run("GRANT SELECT ON t TO owner");
    root.run("CREATE DEFINER = owner VIEW v AS SELECT id, n FROM t");
    root.run("CREATE DEFINER = owner SQL SECURITY INVOKER VIEW own AS SELECT id, n FROM t");
    root.run("CREATE DEFINER = owner VIEW who AS SELECT CURRENT_USER() AS name");
    ["v", "own", "who"]
        .iter()
        .for_each(|view| _ = root.run(&format!("GRANT ALL ON {view} TO ann")));
    ann.run("USE test");
    assert_eq!(ann.row("SELECT * FROM v"), "1|1");
    assert_eq!(ann.row("SELECT name, CURRENT_USER() FROM who"), "owner@%|ann@%");
    // The definer's rights end with the view.
    assert_eq!(ann.error("SELECT * FROM v, t"), 1142);
    assert_eq!(ann.error("SELECT (SELECT n FROM t) FROM v"), 1142);
    for sql in [
        "SELECT * FROM own",
        "UPDATE own SET n = 2",
        "UPDATE v SET n = 2",
        "DELETE FROM v",
        "INSERT INTO v VALUES (2, 2)",
        "INSERT INTO own VALUES (2, 2)",
    ] {
        assert_eq!(ann.error(sql), 1356, "{sql}");
    }
    root.run("GRANT INSERT, UPDATE ON t TO owner");
    assert_eq!(ann.error("UPDATE v SET n = (SELECT n FROM (TABLE t) AS d)"), 1142);
    ann.run("INSERT INTO v VALUES (2, 2)");
    assert_eq!(ann.error("REPLACE INTO v VALUES (1, 2)"), 1356);

    let statement = ann.prep("SELECT n FROM v").unwrap();
    assert_eq!(ann.exec::<i32, _, _>(&statement, ()).unwrap(), [1, 2]);
    root.run("REVOKE SELECT ON t FROM owner");
    assert_eq!(error_code(ann.exec_drop(&statement, ())), 1356);
}

#[test]
fn nobody_takes_over_a_view_through_its_definers_name() {
    let (_server, mut root, mut ann) = start();
    root.run("CREATE DEFINER = gone VIEW v AS SELECT 1");
    root.run("CREATE DEFINER = ann VIEW w AS SELECT 1");
    root.run("GRANT CREATE USER ON *.* TO ann");
    for sql in ["CREATE USER gone", "DROP USER ann", "RENAME USER ann TO anna"] {
        assert_eq!(ann.error(sql), 4006, "{sql}");
    }
    root.run("CREATE USER gone");
}

#[test]
fn a_view_is_no_way_to_lock_a_table() {
    let (_server, mut root, mut ann) = start();
    root.run("GRANT ALL ON test.* TO ann");
    root.run("GRANT SELECT ON vault.gold TO ann");
    ann.run("CREATE VIEW test.v AS SELECT n FROM vault.gold");
    ann.run("LOCK TABLES test.v WRITE");
    root.run("SET lock_wait_timeout = 1");
    root.run("INSERT INTO vault.gold VALUES (1, 1)");
}

#[test]
fn the_text_of_a_view_takes_show_view() {
    let (_server, mut root, mut ann) = start();
    root.run("CREATE VIEW v AS SELECT n FROM vault.gold");
    root.run("CREATE VIEW unseen AS SELECT 1");
    root.run("GRANT SELECT ON v TO ann");
    let views = "SELECT table_name, view_definition LIKE '%gold%' FROM information_schema.views";
    assert_eq!(ann.rows(views), ["v|0"]);
    root.run("GRANT SHOW VIEW ON v TO ann");
    assert_eq!(ann.rows(views), ["v|1"]);
}

#[test]
fn a_temporary_table_is_its_sessions_and_opens_no_other() {
    let (_server, mut root, mut ann) = start();
    root.run("GRANT CREATE TEMPORARY TABLES ON test.* TO ann");
    ann.run("USE test");
    ann.run("CREATE TEMPORARY TABLE t (id INT PRIMARY KEY, n INT)");
    for sql in [
        "INSERT INTO t VALUES (7, 7)",
        "UPDATE t SET n = n + 1",
        "SELECT * FROM t FOR UPDATE",
        "ALTER TABLE t ADD m INT",
        "DESCRIBE t",
        "ANALYZE TABLE t",
        "SHOW CREATE TABLE t",
    ] {
        ann.run(sql);
    }
    assert_eq!(ann.error("ALTER TABLE t RENAME TO vault.gold"), 1044);
    let statement = ann.prep("SELECT n FROM t").unwrap();
    assert_eq!(ann.exec::<i32, _, _>(&statement, ()).unwrap(), [8]);
    // None of these may reach the permanent table of the same name.
    for sql in [
        "RENAME TABLE t TO taken",
        "DROP VIEW t",
        "CREATE TABLE t (a INT)",
        "CREATE VIEW t AS SELECT 1",
        "DROP TABLE t, t",
        "GRANT SELECT ON t TO ann",
    ] {
        ann.error(sql);
    }
    ann.run("DROP TABLE t");
    assert_eq!(error_code(ann.exec_drop(&statement, ())), 1142);
    assert_eq!(ann.error("DROP TABLE t"), 1142);
    assert_eq!(root.row("SELECT * FROM t"), "1|1");
}

#[test]
fn a_foreign_keys_error_names_no_forbidden_table() {
    let (server, mut root, mut ann) = start();
    root.run("CREATE TABLE vault.claims (id INT, FOREIGN KEY (id) REFERENCES test.t (id))");
    root.run("INSERT INTO vault.claims VALUES (1)");
    root.run("CREATE USER bob");
    root.run("GRANT ALL ON test.* TO ann");
    root.run("GRANT ALL ON vault.* TO bob");
    let mut bob = log_in(&server, "bob", "").unwrap();
    assert_eq!(
        refusal(ann.query_drop("DELETE FROM test.t")),
        "1451: Cannot delete or update a parent row: a foreign key constraint fails"
    );
    assert_eq!(
        refusal(bob.query_drop("INSERT INTO vault.claims VALUES (2)")),
        "1452: Cannot add or update a child row: a foreign key constraint fails"
    );
}
