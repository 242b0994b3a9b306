//! Progress, PAUSE, RESUME and CANCEL, and what a job's failure tells.

use std::thread::{self, JoinHandle};

use mysql::Conn;
use mysql::prelude::Queryable;
use rustix::process::Signal;

use crate::jobs::{Stalled, await_phase};
use crate::support::{Server, Sql, error_code, eventually, is_on_cluster};

const LOCK_WAIT_TIMEOUT: u16 = 1205;
const DEADLOCK: u16 = 1213;
const INTERRUPTED: u16 = 1317;
const WRONG_STATE: u16 = 9003;

pub const ROWS: u64 = 1 << 14;

pub fn last_change(column: &str, connection: &mut Conn) -> String {
    let changes = "information_schema.schema_changes";
    connection.row(&format!("SELECT {column} FROM {changes} ORDER BY id DESC LIMIT 1"))
}

pub fn control(action: &str, connection: &mut Conn) -> mysql::Result<()> {
    let id = last_change("id", connection);
    connection.query_drop(format!("{action} SCHEMA CHANGE {id}"))
}

fn alter(change: &str, server: &Server) -> JoinHandle<mysql::Result<()>> {
    let (mut connection, sql) = (server.connect(), format!("ALTER TABLE t {change}"));
    thread::spawn(move || connection.query_drop(sql))
}

/// The throttle makes a job crawl for as long as the returned session is in its statement.
pub fn start_with_slow_jobs() -> (Server, Conn, String) {
    let server = Server::start();
    let (mut admin, mut busy) = (server.connect(), server.connect());
    admin.run("CREATE TABLE t (id INT PRIMARY KEY, v INT, parent INT)");
    admin.run("INSERT INTO t VALUES (1, 1, 1)");
    for rows in (0..ROWS.ilog2()).map(|doublings| 1 << doublings) {
        admin.run(&format!("INSERT INTO t SELECT id + {rows}, v + {rows}, id FROM t"));
    }
    admin.run("SET GLOBAL sinter_job_cpu_percent = 1");
    let id = busy.row("SELECT CONNECTION_ID()");
    thread::spawn(move || busy.query_drop("DO SLEEP(1000)"));
    (server, admin, id)
}

#[test]
fn a_job_pauses_in_each_phase_and_goes_on_after_a_kill_or_a_stop() {
    let second_phase =
        if is_on_cluster() { "looking for duplicates: " } else { "writing a sorted index: " };
    for (change, phase, stop) in [
        ("MODIFY v SMALLINT", "checking rows: ", None),
        ("MODIFY v CHAR(5), ADD KEY (v)", "converting rows: ", Some(Signal::KILL)),
        ("ADD KEY (v)", "building an index: ", Some(Signal::TERM)),
        ("ADD UNIQUE (v), ADD KEY (parent)", second_phase, Some(Signal::KILL)),
        ("DROP PRIMARY KEY, ADD PRIMARY KEY (id DESC)", "building an index: ", None),
        ("ADD FOREIGN KEY (parent) REFERENCES t (id)", "checking foreign keys: ", None),
    ] {
        let (mut server, mut admin, _) = start_with_slow_jobs();
        let before = admin.row("SHOW CREATE TABLE t");
        let statement = alter(change, &server);
        await_phase(phase, &mut admin);
        let shown = "SELECT state FROM information_schema.processlist WHERE info LIKE 'ALTER%'";
        assert!(admin.row(shown).contains(" of about "), "{change}");
        control("PAUSE", &mut admin).unwrap();
        assert_eq!(error_code(control("PAUSE", &mut admin)), WRONG_STATE);
        admin.run("UPDATE t SET v = -v WHERE id % 16 = 0 AND id < 9000");
        admin.run(&format!("DELETE FROM t WHERE id = {ROWS}"));
        if let Some(signal) = stop {
            server.stop(signal);
            server.restart();
            admin = server.connect();
        }
        assert_eq!(last_change("state", &mut admin), "paused", "{change}");
        assert_eq!(admin.row("SHOW CREATE TABLE t"), before);
        admin.run("SET GLOBAL sinter_job_cpu_percent = 100");
        control("RESUME", &mut admin).unwrap();
        assert_eq!(statement.join().unwrap().is_ok(), stop.is_none(), "{change}");
        eventually("the change is done", || last_change("state", &mut admin) == "done");
        assert_ne!(admin.row("SHOW CREATE TABLE t"), before);
        let summary = "SELECT COUNT(*), SUM(v = IF(id % 16 = 0 AND id < 9000, -id, id)) FROM t";
        assert_eq!(admin.row(summary), format!("{0}|{0}", ROWS - 1), "{change}");
        assert_eq!(admin.row("CHECK TABLE t"), "test.t|check|status|OK", "{change}");
    }
}

#[test]
fn a_job_rests_only_while_other_statements_run() {
    let (server, mut admin, busy) = start_with_slow_jobs();
    let statement = alter("MODIFY v CHAR(5)", &server);
    await_phase("converting rows: ", &mut admin);
    admin.run(&format!("KILL {busy}"));
    statement.join().unwrap().unwrap();
}

#[test]
fn a_cancelled_job_leaves_the_table_as_it_was() {
    for pauses_first in [false, true] {
        let Stalled { server: _server, mut open, mut other, change } =
            Stalled::start("MODIFY v CHAR(2), ADD KEY (v)", "2", "100");
        assert_eq!(error_code(control("RESUME", &mut other)), WRONG_STATE);
        if pauses_first {
            control("PAUSE", &mut other).unwrap();
        }
        control("CANCEL", &mut other).unwrap();
        assert_eq!(last_change("state, progress", &mut other), "cancelled|NULL");
        assert_eq!(error_code(control("CANCEL", &mut other)), WRONG_STATE);
        assert_eq!(error_code(change.join().unwrap()), INTERRUPTED);
        open.run("INSERT INTO t (id, v) VALUES (3, 100)");
        open.run("COMMIT");
        assert_eq!(other.rows("SELECT v FROM t"), ["1", "2", "100"]);
    }
}

#[test]
fn a_running_job_outlives_a_stop_and_its_outcome_reaches_the_history() {
    for (v, outcome) in [(3, "done|NULL"), (1, "failed|1062")] {
        let Stalled { mut server, open: _open, mut other, change } =
            Stalled::start("MODIFY v CHAR(2), ADD UNIQUE (v)", "2", "100");
        other.run(&format!("INSERT INTO t (id, v) VALUES (3, {v})"));
        // Paused, it cannot end between the transaction's rollback and its own interrupt.
        control("PAUSE", &mut other).unwrap();
        assert!(server.stop(Signal::TERM).success());
        assert!(change.join().unwrap().is_err());
        server.restart();
        let mut other = server.connect();
        control("RESUME", &mut other).unwrap();
        eventually("the job ends", || last_change("ended", &mut other) != "NULL");
        assert_eq!(last_change("state, error_code", &mut other), outcome);
    }
    let (mut server, mut admin, _) = start_with_slow_jobs();
    let _statement = alter("MODIFY v CHAR(5)", &server);
    await_phase("converting rows: ", &mut admin);
    admin.run("SET GLOBAL sinter_job_cpu_percent = 20");
    assert!(server.stop(Signal::TERM).success());
    server.restart();
    let mut admin = server.connect();
    eventually("the change is done", || last_change("state", &mut admin) == "done");
}

#[test]
fn a_table_lock_does_not_wait_for_a_job_but_holds_its_end_back() {
    let Stalled { server: _server, mut open, mut other, change } =
        Stalled::start("MODIFY v TINYINT", "2", "300");
    control("PAUSE", &mut other).unwrap();
    open.run("COMMIT");
    open.run("LOCK TABLES t WRITE");
    control("RESUME", &mut other).unwrap();
    await_phase("publishing", &mut other);
    assert!(open.row("SHOW CREATE TABLE t").contains("`v` int"));
    assert_eq!(open.error("ALTER TABLE t COMMENT 'never'"), DEADLOCK);
    open.run("UNLOCK TABLES");
    change.join().unwrap().unwrap();
}

#[test]
fn a_job_waits_for_an_older_snapshot_that_has_read_the_table() {
    let server = Server::start();
    let (mut reader, mut admin) = (server.connect(), server.connect());
    admin.run("CREATE TABLE t (id INT PRIMARY KEY, v INT)");
    reader.run("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ");
    reader.run("BEGIN");
    reader.run("SELECT * FROM t");
    admin.run("INSERT INTO t VALUES (1, 1)");
    admin.run("SET lock_wait_timeout = 2");
    assert_eq!(admin.error("ALTER TABLE t MODIFY v TEXT"), LOCK_WAIT_TIMEOUT);
    assert_eq!(reader.row("SELECT COUNT(v) FROM t"), "0");
}

#[test]
fn a_failure_names_the_row() {
    let server = Server::start();
    let mut admin = server.connect();
    admin.run("CREATE TABLE parent (id INT PRIMARY KEY)");
    admin.run("INSERT INTO parent VALUES (1)");
    admin.run("CREATE TABLE t (a CHAR(1), b INT, v INT, w INT, x INT, PRIMARY KEY (a, b))");
    admin.run("INSERT INTO t VALUES ('p', 5, 1, 1, 0), ('q', 7, 300, NULL, 0)");
    admin.run("CREATE TABLE heap AS SELECT * FROM t");
    let (keyed, unkeyed) = ("the row with primary key 'q-7'", "the row 'q-7-300-NULL-0'");
    for (change, code, row) in [
        ("t MODIFY v TINYINT", 1264, keyed),
        ("t MODIFY v CHAR(2)", 1406, keyed),
        ("t MODIFY w INT NOT NULL", 1138, keyed),
        ("t ADD CHECK (v < 100)", 3819, keyed),
        ("t ADD FOREIGN KEY (v) REFERENCES parent (id)", 1452, keyed),
        ("t ADD UNIQUE (x)", 1062, keyed),
        ("t DROP PRIMARY KEY, ADD PRIMARY KEY (x)", 1062, keyed),
        ("heap MODIFY v TINYINT", 1264, unkeyed),
    ] {
        let Err(mysql::Error::MySqlError(error)) =
            admin.query_drop(format!("ALTER TABLE {change}"))
        else {
            panic!("{change} did not fail");
        };
        assert_eq!((error.code, error.message.contains(row)), (code, code != 1062), "{error}");
        let note = format!("Note|9043|The change failed at {row}");
        assert!(admin.rows("SHOW WARNINGS").contains(&note), "{change}");
        assert!(last_change("error", &mut admin).ends_with(&format!("(in {row})")), "{change}");
    }
}
