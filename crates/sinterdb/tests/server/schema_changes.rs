//! Schema changes beside other sessions, and across a crash.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use mysql::Conn;
use mysql::prelude::Queryable;
use rustix::process::Signal;

use crate::support::{Server, Sql, eventually, wait_until_running};

const DUPLICATE_KEY_NAME: u16 = 1061;
const LOCK_WAIT_TIMEOUT: u16 = 1205;
const DEFINITION_CHANGED: u16 = 1412;

/// Creates the table `t`, and returns a session whose open transaction has written to it.
fn open_writer(server: &Server) -> Conn {
    let mut writer = server.connect();
    writer.run("CREATE TABLE t (id INT PRIMARY KEY, v INT)");
    writer.run("INSERT INTO t VALUES (1, 1)");
    writer.run("BEGIN");
    writer.run("INSERT INTO t VALUES (2, 2)");
    writer
}

/// Waits until another session has claimed `t`, which makes a change of its comment time out.
fn await_claim(observer: &mut Conn) {
    observer.run("SET lock_wait_timeout = 1");
    eventually("the table is claimed", || observer.query_drop("ALTER TABLE t COMMENT ''").is_err());
}

#[test]
fn an_index_built_under_writes_equals_its_table() {
    let server = Server::start();
    let mut admin = server.connect();
    admin.run("CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, v INT)");
    admin.run("INSERT INTO t (v) VALUES (0)");
    for _ in 0..11 {
        admin.run("INSERT INTO t (v) SELECT id FROM t");
    }
    let (mut writer, finished) = (server.connect(), AtomicBool::new(false));
    thread::scope(|scope| {
        scope.spawn(|| {
            for round in (1..).take_while(|_| !finished.load(Ordering::Relaxed)) {
                writer.run(&format!("UPDATE t SET v = v + 1 WHERE id = {}", round * 7 % 2000));
                writer.run(&format!("DELETE FROM t WHERE id = {}", round * 13 % 2000));
                writer.run(&format!("INSERT INTO t (v) VALUES ({round})"));
            }
        });
        let built = (0..4).try_for_each(|_| admin.query_drop("ALTER TABLE t ADD INDEX (v)"));
        finished.store(true, Ordering::Relaxed);
        built.unwrap();
    });
    assert_eq!(admin.row("CHECK TABLE t"), "test.t|check|status|OK");
    let pairs = |hint| format!("SELECT v, id FROM t FORCE INDEX ({hint}) ORDER BY v, id");
    assert_eq!(admin.rows(&pairs("v_4")), admin.rows(&pairs("PRIMARY")));
}

#[test]
fn a_change_that_times_out_behind_a_writer_leaves_nothing() {
    let server = Server::start();
    let mut writer = open_writer(&server);
    let definition = writer.row("SHOW CREATE TABLE t");
    let mut admin = server.connect();
    admin.run("SET lock_wait_timeout = 1");
    assert_eq!(admin.error("DROP TABLE t"), LOCK_WAIT_TIMEOUT);
    assert_eq!(admin.error("CREATE UNIQUE INDEX v ON t (v)"), LOCK_WAIT_TIMEOUT);
    writer.run("INSERT INTO t VALUES (3, 2)");
    writer.run("COMMIT");
    assert_eq!(writer.row("SHOW CREATE TABLE t"), definition);
    assert_eq!(writer.row("SELECT COUNT(*) FROM t"), "3");
}

#[test]
fn a_transaction_does_not_go_on_in_a_table_that_has_replaced_the_one_it_locked() {
    for change in ["TRUNCATE t", "RENAME TABLE t TO old, new TO t"] {
        let server = Server::start();
        let mut writer = open_writer(&server);
        let (mut admin, mut latecomer) = (server.connect(), server.connect());
        admin.run("CREATE TABLE new LIKE t");
        let changed = thread::spawn(move || admin.run(change));
        wait_until_running(&mut latecomer, change);
        await_claim(&mut latecomer);
        latecomer.run("BEGIN");
        assert_eq!(latecomer.row("SELECT v FROM t WHERE id = 1 FOR UPDATE"), "1");
        writer.run("COMMIT");
        changed.join().unwrap();
        assert_eq!(latecomer.error("UPDATE t SET v = 2 WHERE id = 1"), DEFINITION_CHANGED);
        latecomer.run("ROLLBACK");
        assert_eq!(latecomer.row("SELECT COUNT(*) FROM t"), "0");
    }
}

#[test]
fn a_waiting_change_blocks_nobody_and_outlives_a_crash() {
    let mut server = Server::start();
    let _writer = open_writer(&server);
    let (mut admin, mut other) = (server.connect(), server.connect());
    let change = thread::spawn(move || admin.query_drop("CREATE UNIQUE INDEX v ON t (v)"));
    await_claim(&mut other);
    other.run("INSERT INTO t VALUES (3, 3)");
    other.run("CREATE TABLE u LIKE t");

    server.stop(Signal::KILL);
    assert!(change.join().unwrap().is_err());
    server.restart();
    let mut other = server.connect();
    assert_eq!(other.error("CREATE INDEX v ON t (v)"), DUPLICATE_KEY_NAME);
    assert_eq!(other.rows("SELECT id FROM t FORCE INDEX (v) WHERE v > 0"), ["1", "3"]);
}

/// Only a job reads rows, and a job would wait for the open writer and time out.
#[test]
fn instant_changes_wait_for_nobody() {
    let server = Server::start();
    let (mut writer, mut admin) = (server.connect(), server.connect());
    writer.run(
        "CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, n INT NOT NULL, s CHAR(4) UNIQUE,
         note VARCHAR(9) CHARACTER SET latin1, f FLOAT, day DATE, e ENUM('a'), gone INT,
         KEY (n), KEY (day, e, f), KEY (gone), CONSTRAINT positive CHECK (gone > 0))",
    );
    writer.run("BEGIN");
    writer.run("INSERT INTO t VALUES (1, 2, 's', 'é', 0.5, '2020-01-02', 'a', 3)");
    admin.run("SET lock_wait_timeout = 1");
    for change in [
        "ADD x INT NOT NULL DEFAULT 4 AFTER id",
        "DROP CHECK positive, DROP gone",
        "MODIFY id BIGINT AUTO_INCREMENT, MODIFY n DECIMAL(10) NULL, AUTO_INCREMENT = 50",
        "MODIFY n DECIMAL(14,2), MODIFY f DOUBLE, MODIFY day DATETIME(1), MODIFY e ENUM('a','b')",
        "CHANGE s code VARCHAR(40) FIRST, ALTER x SET DEFAULT 5",
        "MODIFY note TEXT CHARACTER SET latin1",
        "CONVERT TO CHARACTER SET utf8mb4",
        "MODIFY id BIGINT, RENAME INDEX s TO code, ALTER INDEX day INVISIBLE, COMMENT 'changed'",
        "DROP PRIMARY KEY, ADD PRIMARY KEY (id)",
        "ADD tags JSON DEFAULT (JSON_ARRAY(1 + 1)), ADD label TEXT NOT NULL DEFAULT ('none')",
        "ADD at TIMESTAMP DEFAULT CURRENT_TIMESTAMP, ADD today DATE DEFAULT (CURDATE())",
        "DROP at, DROP today, RENAME COLUMN f TO ratio, ALTER x DROP DEFAULT",
        "MODIFY id DECIMAL(22,1), MODIFY code VARCHAR(400) FIRST, MODIFY note LONGTEXT",
        "MODIFY id DECIMAL(30,2), MODIFY e ENUM('a','b','c'), DROP INDEX day",
    ] {
        admin.run(&format!("ALTER TABLE t {change}"));
    }
    writer.run("COMMIT");
    let row = "s|1.00|4|2.00|é|0.5|2020-01-02 00:00:00.0|a|[2]|none";
    assert_eq!(admin.row("SELECT * FROM t FORCE INDEX (n) WHERE n = 2"), row);
    assert_eq!(admin.row("SELECT * FROM t WHERE id = 1"), row);
    assert_eq!(admin.row("SELECT * FROM t WHERE code = 's'"), row);
    assert_eq!(admin.row("CHECK TABLE t"), "test.t|check|status|OK");
}

#[test]
fn a_column_is_added_and_dropped_any_number_of_times() {
    let server = Server::start();
    let mut admin = server.connect();
    admin.run("CREATE TABLE t (id INT PRIMARY KEY, v INT)");
    admin.run("INSERT INTO t VALUES (0, 0)");
    for cycle in 1..=300 {
        admin.run(&format!("ALTER TABLE t ADD x INT DEFAULT {cycle} FIRST"));
        admin.run(&format!("INSERT INTO t (id) VALUES ({cycle})"));
        admin.run("UPDATE t SET x = -x, v = v + 1 WHERE id = 0");
        assert_eq!(admin.row("SELECT SUM(x) FROM t"), (cycle * (cycle - 1)).to_string());
        admin.run("ALTER TABLE t DROP x");
    }
    assert_eq!(admin.row("SELECT * FROM t WHERE id = 0"), "0|300");
}
