//! With `sinter_schema_approval` on, a schema change is a request until it is approved.

use std::thread;

use mysql::Conn;
use mysql::prelude::Queryable;
use rustix::process::Signal;

use super::{log_in, refusal};
use crate::support::{Server, Sql, error_code, eventually};

const AWAITS_APPROVAL: u16 = 9001;
const WRONG_STATE: u16 = 9003;
const OUTDATED: u16 = 9005;

/// A server, root, and `dev`, who has every right in `test` and `spare`.
fn start() -> (Server, Conn, Conn) {
    let server = Server::start();
    let mut root = server.connect();
    for sql in [
        "CREATE TABLE t (id INT PRIMARY KEY AUTO_INCREMENT, n INT, KEY by_n (n))",
        "INSERT INTO t (n) VALUES (5), (5), (300)",
        "CREATE SEQUENCE s",
        "CREATE SEQUENCE idle",
        "CREATE SEQUENCE unused",
        "DO NEXTVAL(s)",
        "CREATE USER dev",
        "GRANT ALL ON test.* TO dev",
        "GRANT ALL ON spare.* TO dev",
        "CREATE DEFINER = dev VIEW v AS SELECT 1",
        "SET GLOBAL sinter_schema_approval = ON",
    ] {
        root.run(sql);
    }
    let dev = connect(&server, "dev");
    (server, root, dev)
}

fn connect(server: &Server, user: &str) -> Conn {
    let mut session = log_in(server, user, "").unwrap();
    session.run("USE test");
    session
}

/// Returns the id that the error names.
#[track_caller]
fn request(session: &mut Conn, sql: &str) -> String {
    let message = refusal(session.query_drop(sql));
    let id = session.row("SELECT @@sinter_last_schema_change");
    assert!(message.starts_with(&format!("9001: Schema change {id} awaits")), "{sql}: {message}");
    id
}

fn approve(id: &str) -> String {
    format!("APPROVE SCHEMA CHANGE {id}")
}

fn state(session: &mut Conn, id: &str) -> String {
    session.row(&format!("SELECT state FROM information_schema.schema_changes WHERE id = {id}"))
}

/// Definitions, rows and counters.
fn everything(root: &mut Conn) -> Vec<String> {
    let mut found = root.rows("SELECT * FROM information_schema.schemata");
    let tables = "SELECT table_name FROM information_schema.tables WHERE table_schema = 'test'";
    for table in root.rows(tables) {
        found.extend(root.rows(&format!("SHOW CREATE TABLE test.{table}")));
        found.extend(root.rows(&format!("TABLE test.{table}")));
    }
    found
}

const EVERY_KIND: [&str; 23] = [
    "CREATE SEQUENCE fresh",
    "CREATE TABLE drawn SELECT NEXTVAL(s) AS id",
    "ALTER TABLE t ADD serial BIGINT DEFAULT (NEXTVAL(s))",
    "ALTER SEQUENCE s RESTART",
    "RENAME TABLE idle TO resting",
    "DROP SEQUENCE unused",
    "CREATE DATABASE spare",
    "ALTER DATABASE test COLLATE latin1_bin",
    "CREATE TABLE a (id INT PRIMARY KEY AUTO_INCREMENT) AUTO_INCREMENT = 70",
    "CREATE TABLE b LIKE t",
    "CREATE TABLE c SELECT * FROM t",
    "ALTER TABLE t ADD note TEXT",
    "ALTER TABLE t AUTO_INCREMENT = 500",
    "ALTER TABLE t MODIFY n SMALLINT NOT NULL",
    "CREATE INDEX both_ways ON t (n, id)",
    "DROP INDEX by_n ON t",
    "/*!50001 CREATE */ /*!50001 VIEW w AS SELECT 1 */",
    "ALTER VIEW v AS SELECT 2",
    "DROP VIEW v",
    "TRUNCATE t",
    "RENAME TABLE t TO u",
    "DROP TABLE t",
    "DROP DATABASE test",
];

#[test]
fn an_unapproved_change_alters_nothing() {
    let (mut server, mut root, mut dev) = start();
    let before = everything(&mut root);
    let ids = EVERY_KIND.map(|sql| request(&mut dev, sql));
    assert_eq!(everything(&mut root), before);
    assert_eq!(dev.row("SELECT DATABASE()"), "test");

    server.stop(Signal::TERM);
    server.restart();
    let (mut root, mut dev) = (server.connect(), connect(&server, "dev"));
    assert_eq!(everything(&mut root), before);
    assert_eq!(EVERY_KIND.map(|sql| request(&mut dev, sql)), ids);
    assert_eq!(root.rows("SHOW SCHEMA CHANGES WHERE state = 'requested'").len(), ids.len());
    dev.run("INSERT INTO t (n) VALUES (1)");
    assert_eq!(dev.last_insert_id(), 4);
}

#[test]
fn an_approved_change_does_what_it_would_have_done() {
    let (_server, mut root, mut dev) = start();
    let (_other, mut other_root, mut unchecked) = start();
    other_root.run("SET GLOBAL sinter_schema_approval = OFF");
    for sql in EVERY_KIND.map(|sql| sql.replace("DROP TABLE t", "DROP TABLE u")) {
        let id = request(&mut dev, &sql);
        assert_eq!(root.run(&approve(&id)), unchecked.run(&sql), "{sql}");
        assert_eq!(
            root.row(&format!(
                "SELECT state, account, reviewer FROM information_schema.schema_changes \
                 WHERE id = {id} AND statement = '{sql}'"
            )),
            "done|dev@%|root@localhost"
        );
        assert_eq!(root.error(&approve(&id)), WRONG_STATE);
        assert_eq!(everything(&mut root), everything(&mut other_root), "{sql}");
    }
    assert_eq!(root.error("SHOW TABLES FROM test"), 1049);
}

#[test]
fn undo_and_purge_need_approval_too() {
    for sql in EVERY_KIND
        .iter()
        .filter(|sql| !sql.contains("AUTO_INCREMENT = 500") && !sql.contains("RESTART"))
    {
        let (_server, mut root, mut dev) = start();
        let changed = request(&mut dev, sql);
        root.run(&approve(&changed));
        let after = everything(&mut root);
        let undo = request(&mut dev, &format!("UNDO SCHEMA CHANGE {changed}"));
        let purge = request(&mut dev, &format!("PURGE SCHEMA CHANGE {changed}"));
        assert_eq!(request(&mut dev, &format!("undo schema change 0 + {changed}")), undo);
        assert_eq!(everything(&mut root), after, "{sql}");
        assert_eq!(state(&mut dev, &changed), "done");

        root.run(&approve(&undo));
        assert_ne!(everything(&mut root), after, "{sql}");
        assert_eq!([&changed, &undo].map(|id| state(&mut dev, id)), ["undone", "done"]);
        assert!(root.query_drop(approve(&purge)).is_err(), "{sql}");
        let purge = request(&mut dev, &format!("PURGE SCHEMA CHANGE {undo}"));
        root.run(&approve(&purge));
        assert!(root.query_drop(format!("UNDO SCHEMA CHANGE {undo}")).is_err(), "{sql}");
    }
}

#[test]
fn only_a_valid_change_to_something_shared_is_a_request() {
    let (_server, mut root, mut dev) = start();
    let history = root.rows("SHOW SCHEMA CHANGES");
    for sql in [
        "CREATE TABLE IF NOT EXISTS t (a INT)",
        "CREATE TABLE IF NOT EXISTS t SELECT 1",
        "CREATE DATABASE IF NOT EXISTS test",
        "DROP TABLE IF EXISTS missing",
        "ALTER TABLE t DISABLE KEYS",
        "ALTER TABLE t MODIFY n INT",
        "CREATE TEMPORARY TABLE scratch SELECT * FROM t",
        "ALTER TABLE scratch ADD KEY (n)",
        "TRUNCATE scratch",
        "EXPLAIN DROP TABLE t",
    ] {
        dev.run(sql);
    }
    let long = format!("DROP TABLE t /* {} */", "x".repeat(256 << 10));
    for (sql, code) in [
        ("ALTER TABLE t ADD n INT", 1060),
        ("DROP DATABASE other", 1044),
        ("CREATE TABLE c SELECT * FROM mysql.user", 1142),
        // Whoever approves could not see what these mean.
        ("CREATE TABLE c SELECT @secret", 1235),
        ("CREATE TABLE c SELECT * FROM scratch", 1235),
        ("CREATE TABLE c LIKE scratch", 1235),
        ("DROP TABLE scratch, t", 1235),
        (&long, 9008),
    ] {
        assert_eq!(dev.error(sql), code, "{sql:.50}");
    }
    assert_eq!(error_code(dev.exec_drop("CREATE TABLE c SELECT ? AS a", (1,))), 1235);
    dev.run("DROP TABLE IF EXISTS scratch, missing");
    assert_eq!(dev.error("TABLE scratch"), 1146);
    assert_eq!(root.rows("SHOW SCHEMA CHANGES"), history);
}

#[test]
fn a_request_runs_as_its_own_session_would_have() {
    let (_server, mut root, mut dev) = start();
    dev.run("SET NAMES latin1, sql_mode = 'ANSI_QUOTES', time_zone = '+05:00'");
    let narrowing = request(&mut dev, r#"ALTER TABLE "t" MODIFY n TINYINT"#);
    let default = request(&mut dev, "CREATE TABLE a (at TIMESTAMP DEFAULT '2020-01-01 05:00:00')");
    dev.run("SET NAMES utf8mb4");
    dev.run(r#"PREPARE later FROM 'CREATE TABLE "é" SELECT CURRENT_USER() AS who'"#);
    dev.run("SET NAMES latin1, sql_mode = ''");
    dev.run("USE information_schema");
    let prepared = request(&mut dev, "EXECUTE later");
    assert_eq!(error_code(dev.exec_drop("DROP VIEW test.v", ())), AWAITS_APPROVAL);

    root.run("SET time_zone = '+00:00'");
    root.run("CREATE TEMPORARY TABLE t (n INT)");
    root.run("USE mysql");
    root.run(&approve(&narrowing));
    assert_eq!(root.warnings(), 1);
    root.run(&approve(&default));
    root.exec_drop("APPROVE SCHEMA CHANGE ?", (prepared,)).unwrap();
    assert_eq!(dev.rows("SELECT n FROM test.t ORDER BY id"), ["5", "5", "127"]);
    assert!(root.row("SHOW CREATE TABLE test.a").contains("'2020-01-01 00:00:00'"));
    assert_eq!(root.row("TABLE test.é"), "dev@%");
    assert_eq!(
        root.row("SELECT CURRENT_USER(), DATABASE(), @@time_zone, COUNT(*) FROM test.t"),
        "root@localhost|mysql|+00:00|0"
    );
}

#[test]
fn a_request_needs_its_account_and_its_privileges_when_it_runs() {
    let (_server, mut root, mut dev) = start();
    let [first, second] = ["DROP TABLE t", "TRUNCATE t"].map(|sql| request(&mut dev, sql));
    root.run("REVOKE DROP ON test.* FROM dev");
    assert_eq!(root.error(&approve(&first)), 1142);
    root.run("DROP USER dev");
    root.run("CREATE USER dev");
    root.run("GRANT ALL ON test.* TO dev");
    assert_eq!(root.error(&approve(&second)), 9006);
    assert_eq!([first, second].map(|id| state(&mut root, &id)), ["failed"; 2]);
    assert_eq!(root.row("SELECT COUNT(*) FROM t"), "3");
}

#[test]
fn a_request_does_not_run_against_anything_but_what_it_was_made_for() {
    for (requested, meanwhile) in [
        ("DROP TABLE t", "RENAME TABLE t TO old; CREATE TABLE t LIKE old"),
        ("ALTER TABLE t ADD KEY (n, id)", "RENAME TABLE t TO old; CREATE TABLE t LIKE old"),
        ("ALTER TABLE t DROP n", "ALTER TABLE t RENAME COLUMN n TO m, ADD n INT"),
        ("CREATE INDEX k ON t (id, n)", "ALTER TABLE t RENAME COLUMN n TO m, ADD n INT"),
        (
            "CREATE TABLE c (a INT, FOREIGN KEY (a) REFERENCES t (id))",
            "RENAME TABLE t TO old; CREATE TABLE t LIKE old",
        ),
        ("ALTER TABLE t MODIFY n BIGINT", "ALTER TABLE t MODIFY n DECIMAL(30,5)"),
        ("DROP INDEX by_n ON t", "ALTER TABLE t DROP KEY by_n, ADD UNIQUE by_n (id, n)"),
        ("DROP DATABASE test", "CREATE TABLE precious (a INT)"),
        ("DROP TABLE IF EXISTS t, later", "CREATE TABLE later (a INT)"),
        ("CREATE OR REPLACE VIEW w AS SELECT 1", "CREATE VIEW w AS SELECT 2"),
    ] {
        let (_server, mut root, mut dev) = start();
        let id = request(&mut dev, requested);
        meanwhile.split("; ").for_each(|sql| _ = root.run(sql));
        let before = everything(&mut root);
        assert_eq!(root.error(&approve(&id)), OUTDATED, "{requested}");
        assert_eq!(everything(&mut root), before, "{requested}");
        assert_ne!(request(&mut dev, requested), id);
    }
}

#[test]
fn requests_that_do_not_meet_are_approved_in_any_order() {
    let (_server, mut root, mut dev) = start();
    let ids = [
        "ALTER TABLE t ADD a INT, ADD CHECK (a > 0)",
        "ALTER TABLE t ADD b INT, ADD CHECK (b > 0)",
        "ALTER TABLE t DROP n",
        "CREATE TABLE IF NOT EXISTS u (a INT)",
        "CREATE TABLE IF NOT EXISTS u (b INT)",
    ]
    .map(|sql| request(&mut dev, sql));
    for id in ids.iter().rev() {
        root.run(&approve(id));
        assert_eq!(state(&mut dev, id), "done");
    }
    assert_eq!(root.row("SELECT * FROM t WHERE id = 1"), "1|NULL|NULL");
}

#[test]
fn sessions_that_race_make_one_request_and_run_it_once() {
    let (server, mut root, _) = start();
    // Each run of this would add a key.
    let sql = "ALTER TABLE t ADD KEY (id, n)";
    for round in 1..=5 {
        let mut ids: Vec<_> = thread::scope(|scope| {
            let racers =
                [(); 4].map(|()| scope.spawn(|| request(&mut connect(&server, "dev"), sql)));
            racers.map(|racer| racer.join().unwrap()).into()
        });
        ids.dedup();
        assert_eq!(ids.len(), 1);
        let outcomes = thread::scope(|scope| {
            let racers =
                [(); 4].map(|()| scope.spawn(|| server.connect().query_drop(approve(&ids[0]))));
            racers.map(|racer| racer.join().unwrap())
        });
        let refusals: Vec<_> =
            outcomes.into_iter().filter(Result::is_err).map(error_code).collect();
        assert_eq!(refusals, [WRONG_STATE; 3]);
        assert_eq!(root.rows("SHOW KEYS FROM t WHERE Seq_in_index = 2").len(), round);
    }
}

#[test]
fn an_approval_that_is_cut_short_runs_once_or_not_at_all() {
    for (sql, after_restart) in
        [("ALTER TABLE t ADD KEY (id, n)", "done"), ("TRUNCATE t", "requested")]
    {
        let (mut server, mut root, mut dev) = start();
        let id = request(&mut dev, sql);
        dev.run("BEGIN");
        dev.run("UPDATE t SET n = 0");
        let mut reviewer = server.connect_raw();
        reviewer.start_query(&approve(&id));
        eventually("it waits for the writer", || {
            let has_job = !root.rows("SHOW SCHEMA CHANGES WHERE progress IS NOT NULL").is_empty();
            state(&mut root, &id) == "running" && has_job == (after_restart == "done")
        });
        server.stop(Signal::KILL);
        server.restart();
        let mut root = server.connect();
        eventually("it settles", || state(&mut root, &id) == after_restart);
        assert_eq!(root.row("SELECT SUM(n) FROM t"), "310");
        assert_eq!(root.query_drop(approve(&id)).is_ok(), after_restart == "requested");
        let keys = root.rows("SHOW KEYS FROM t WHERE Seq_in_index = 2").len();
        let expected = if after_restart == "done" { (1, 3) } else { (0, 0) };
        assert_eq!((keys, root.rows("TABLE t").len()), expected);
    }
}

#[test]
fn a_request_outlasts_a_timeout_but_not_a_failure() {
    let (_server, mut root, mut dev) = start();
    dev.run("SET lock_wait_timeout = 1");
    let id = request(&mut dev, "ALTER TABLE t MODIFY n TINYINT");
    root.run("LOCK TABLES t WRITE");
    assert_eq!(root.error(&approve(&id)), 1192);
    root.run("UNLOCK TABLES");
    dev.run("BEGIN");
    dev.run("UPDATE t SET n = id");
    assert_eq!(root.error(&approve(&id)), 1205);
    dev.run("ROLLBACK");
    assert_eq!(state(&mut root, &id), "requested");
    assert_eq!(root.error(&approve(&id)), 1264);
    assert_eq!(state(&mut root, &id), "failed");
}

#[test]
fn who_may_decide() {
    let (server, mut root, mut dev) = start();
    root.run("CREATE USER chief, peer, admin");
    root.run("GRANT ALL ON test.* TO peer");
    root.run("GRANT SCHEMA_APPROVE ON *.* TO chief");
    root.run("GRANT SUPER ON *.* TO admin");
    assert!(
        root.rows("SHOW GRANTS FOR chief")
            .contains(&"GRANT SCHEMA_APPROVE ON *.* TO `chief`@`%`".into())
    );
    let [mut chief, mut peer, mut admin] =
        ["chief", "peer", "admin"].map(|it| log_in(&server, it, "").unwrap());
    let id = request(&mut dev, "DROP TABLE t");
    let act = |action: &str, id: &str| format!("{action} SCHEMA CHANGE {id}");

    assert_eq!(["APPROVE", "REJECT"].map(|it| dev.error(&act(it, &id))), [1227; 2]);
    assert_eq!(["APPROVE", "REJECT", "CANCEL"].map(|it| peer.error(&act(it, &id))), [1227; 3]);
    assert_eq!(chief.error(&approve(&id)), 9002);
    root.run("GRANT SELECT ON test.t TO chief");
    assert_eq!(["APPROVE", "REJECT", "CANCEL"].map(|it| chief.error(&act(it, &id))), [1142; 3]);
    assert_eq!(admin.error(&approve(&id)), 9002);
    assert_eq!(admin.error("SET GLOBAL sinter_schema_approval = OFF"), 1227);
    assert_eq!(admin.error("SET @@global.SINTER_UNDO_RETENTION = 0"), 1227);
    assert_eq!(chief.error("SET GLOBAL sinter_schema_approval = OFF"), 1227);

    dev.run(&act("CANCEL", &id));
    assert_eq!(state(&mut dev, &id), "cancelled");
    root.run("GRANT DROP ON test.t TO chief");
    let id = request(&mut dev, "DROP TABLE t");
    chief.run(&act("REJECT", &id));
    assert_eq!(state(&mut dev, &id), "rejected");
    assert_eq!(chief.error(&approve(&id)), WRONG_STATE);
    assert_eq!(root.row("SELECT COUNT(*) FROM t"), "3");
    chief.run("TRUNCATE test.t");
    root.run("REVOKE SCHEMA_APPROVE ON *.* FROM chief");
    assert_eq!(chief.error("TRUNCATE test.t"), AWAITS_APPROVAL);
}

#[test]
fn a_reviewer_is_not_told_of_rows_that_it_cannot_read() {
    let (server, mut root, mut dev) = start();
    root.run("CREATE USER chief");
    root.run("GRANT SCHEMA_APPROVE, CREATE, INSERT ON *.* TO chief");
    let id = request(&mut dev, "CREATE TABLE c (UNIQUE (n)) SELECT 777 + n AS n FROM t");
    let message = refusal(connect(&server, "chief").query_drop(approve(&id)));
    assert!(message.starts_with("9009") && !message.contains("782"), "{message}");
    assert!(dev.row("SHOW SCHEMA CHANGES LIMIT 1").contains("Duplicate entry '782'"));
    assert_eq!(root.error("TABLE c"), 1146);
}

#[test]
fn an_account_has_a_limited_number_of_requests() {
    let (_server, mut root, mut dev) = start();
    let create = |number| format!("CREATE TABLE t{number} (a INT)");
    let ids: Vec<_> = (0..100).map(|number| request(&mut dev, &create(number))).collect();
    assert_eq!(dev.error(&create(100)), 9007);
    assert_eq!(request(&mut dev, &create(0)), ids[0]);
    root.run(&approve(&ids[0]));
    request(&mut dev, &create(100));
}
