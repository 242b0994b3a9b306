//! Two nodes are one server: for definitions, accounts, schema changes and conflicts.

use std::thread;

use mysql::Conn;
use mysql::prelude::Queryable;
use rustix::process::Signal;

use super::two_nodes;
use crate::job_control::{control, last_change};
use crate::jobs::{await_phase, change_beside_writers};
use crate::support::{Server, Sql, error_code, eventually};

const ACCESS_DENIED: u16 = 1045;
const TABLE_EXISTS: u16 = 1050;
const DUPLICATE_ENTRY: u16 = 1062;
const TABLE_DENIED: u16 = 1142;
const NO_SUCH_TABLE: u16 = 1146;
const DEADLOCK: u16 = 1213;
const OUT_OF_RANGE: u16 = 1264;
const INTERRUPTED: u16 = 1317;
const INSECURE_TRANSPORT: u16 = 3159;
const AWAITS_APPROVAL: u16 = 9001;
const WOULD_DISCARD: u16 = 9023;

fn log_in(server: &Server, password: &str) -> mysql::Result<Conn> {
    Conn::new(server.driver_options().user(Some("ann")).pass(Some(password)))
}

/// Starts a job on `runner` that waits for the returned transaction of `writer`.
fn stall(
    change: &str,
    runner: &Server,
    writer: &Server,
) -> (Conn, thread::JoinHandle<mysql::Result<()>>) {
    let (mut open, mut altering) = (writer.connect(), runner.connect());
    open.run("CREATE TABLE t (id INT PRIMARY KEY, v INT)");
    open.run("INSERT INTO t VALUES (1, 1), (2, 2), (3, 3)");
    open.run("BEGIN");
    open.run("INSERT INTO t VALUES (4, 4)");
    let sql = format!("ALTER TABLE t {change}");
    let statement = thread::spawn(move || altering.query_drop(sql));
    await_phase("waiting for open transactions", &mut writer.connect());
    (open, statement)
}

#[test]
#[ignore = "needs storage servers: scripts/test-cluster runs it"]
fn a_schema_change_is_in_force_on_the_other_node_when_it_returns() {
    let ([_first, _second], [mut here, mut there]) = two_nodes();
    assert_eq!(here.row("SELECT @@transaction_isolation"), "READ-COMMITTED");
    for _ in 0..4 {
        here.run("CREATE TABLE t (id INT PRIMARY KEY)");
        there.run("INSERT INTO t VALUES (1), (2)");
        there.run("ALTER TABLE t ADD v INT DEFAULT 7");
        here.run("UPDATE t SET v = v + id");
        here.run("CREATE UNIQUE INDEX by_v ON t (v)");
        assert_eq!(there.error("INSERT INTO t VALUES (3, 9)"), DUPLICATE_ENTRY);
        there.run("RENAME TABLE t TO u");
        assert_eq!(here.rows("SELECT * FROM u ORDER BY v"), ["1|8", "2|9"]);
        here.run("DROP TABLE u");
        assert_eq!(there.error("SHOW CREATE TABLE u"), NO_SUCH_TABLE);
        (here, there) = (there, here);
    }
}

#[test]
#[ignore = "needs storage servers: scripts/test-cluster runs it"]
fn of_two_nodes_that_create_one_table_one_succeeds_and_both_are_in_the_history() {
    let (_nodes, connections) = two_nodes();
    let racers = connections.map(|mut connection| {
        thread::spawn(move || {
            let create = |number| connection.query_drop(format!("CREATE TABLE t{number} (a INT)"));
            let failures = (0..10).map(create).filter(Result::is_err).map(error_code);
            (failures.collect::<Vec<_>>(), connection)
        })
    });
    let [(failures, mut connection), (more, _)] = racers.map(|racer| racer.join().unwrap());
    assert_eq!([failures, more].concat(), [TABLE_EXISTS; 10]);
    let states = "SELECT state, COUNT(*) FROM information_schema.schema_changes
                  WHERE statement LIKE 'CREATE TABLE%' GROUP BY state ORDER BY state";
    assert_eq!(connection.rows(states), ["done|10", "failed|10"]);
}

#[test]
#[ignore = "needs storage servers: scripts/test-cluster runs it"]
fn accounts_and_approval_hold_on_the_other_node_at_once() {
    let ([_first, second], [mut admin, mut other_admin]) = two_nodes();
    admin.run("CREATE TABLE t (id INT PRIMARY KEY)");
    admin.run("CREATE USER ann IDENTIFIED BY 'old secret'");
    admin.run("GRANT SELECT, DROP ON test.t TO ann");
    let mut ann = log_in(&second, "old secret").unwrap();
    ann.run("SELECT * FROM t");
    admin.run("REVOKE SELECT ON test.t FROM ann");
    assert_eq!(ann.error("SELECT * FROM t"), TABLE_DENIED);
    admin.run("ALTER USER ann IDENTIFIED BY 'new secret'");
    assert_eq!(error_code(log_in(&second, "old secret")), ACCESS_DENIED);

    admin.run("SET GLOBAL sinter_schema_approval = ON");
    assert_eq!(ann.error("DROP TABLE t"), AWAITS_APPROVAL);
    control("APPROVE", &mut admin).unwrap();
    assert_eq!(other_admin.error("SELECT * FROM t"), NO_SUCH_TABLE);
}

#[test]
#[ignore = "needs storage servers: scripts/test-cluster runs it"]
fn set_global_holds_on_every_node_for_as_long_as_one_runs() {
    let ([mut first, mut second], [mut here, mut there]) = two_nodes();
    here.run("SET GLOBAL time_zone = '+03:00'");
    assert_eq!(there.row("SELECT @@time_zone, @@global.time_zone"), "SYSTEM|+03:00");
    first.stop(Signal::KILL);
    first.restart();
    assert_eq!(first.connect().row("SELECT @@time_zone"), "+03:00");

    there.run("SET GLOBAL require_secure_transport = ON");
    assert_eq!(error_code(Conn::new(first.driver_options())), INSECURE_TRANSPORT);
    second.stop(Signal::TERM);
    first.stop(Signal::KILL);
    first.restart();
    assert_eq!(first.connect().row("SELECT @@time_zone"), "SYSTEM");
}

#[test]
#[ignore = "needs storage servers: scripts/test-cluster runs it"]
fn a_node_that_restarts_frees_what_it_held_at_once() {
    let ([mut first, _second], [mut here, mut there]) = two_nodes();
    assert_eq!(here.row("SELECT GET_LOCK('turn', 0)"), "1");
    first.stop(Signal::KILL);
    first.restart();
    assert_eq!(there.row("SELECT GET_LOCK('turn', 0)"), "1");
}

#[test]
#[ignore = "needs storage servers: scripts/test-cluster runs it"]
fn a_change_is_undone_from_the_other_node_unless_that_discards_its_writes() {
    let (_nodes, [mut here, mut there]) = two_nodes();
    here.run("CREATE TABLE t (id INT PRIMARY KEY, note TEXT)");
    here.run("INSERT INTO t VALUES (1, 'kept')");
    for change in
        ["ALTER TABLE t DROP note", "DROP TABLE t", "ALTER TABLE t ADD n INT", "TRUNCATE t"]
    {
        here.run(change);
        control("UNDO", &mut there).unwrap();
        assert_eq!(here.rows("SELECT * FROM t"), ["1|kept"], "{change}");
    }
    here.run("ALTER TABLE t ADD n INT");
    here.run("UPDATE t SET n = 1");
    assert_eq!(error_code(control("UNDO", &mut there)), WOULD_DISCARD);
}

#[test]
#[ignore = "needs storage servers: scripts/test-cluster runs it"]
fn a_job_waits_for_the_other_nodes_writers_and_is_steered_from_there() {
    let ([runner, writer], [_, mut there]) = two_nodes();
    let (mut open, statement) = stall("MODIFY v TINYINT", &runner, &writer);
    assert_eq!(there.error("INSERT INTO t VALUES (5, 500)"), OUT_OF_RANGE);
    for (action, state) in [("PAUSE", "paused"), ("RESUME", "running"), ("CANCEL", "cancelled")] {
        control(action, &mut there).unwrap();
        assert_eq!(last_change("state", &mut there), state);
    }
    assert_eq!(error_code(statement.join().unwrap()), INTERRUPTED);
    open.run("INSERT INTO t VALUES (5, 500)");
    open.run("COMMIT");
}

#[test]
#[ignore = "needs storage servers: scripts/test-cluster runs it"]
fn another_node_finishes_the_job_and_drops_the_temporary_table_of_one_that_is_gone() {
    for signal in [Signal::TERM, Signal::KILL] {
        let ([mut runner, writer], [mut here, mut there]) = two_nodes();
        here.run("CREATE TEMPORARY TABLE scratch (a INT)");
        let (mut open, statement) = stall("MODIFY v CHAR(3), ADD KEY (v)", &runner, &writer);
        runner.stop(signal);
        assert!(statement.join().unwrap().is_err());
        open.run("COMMIT");
        // It waits for the job, which is not lost to it.
        there.run("ALTER TABLE t ADD w INT");
        let states =
            "SELECT state FROM information_schema.schema_changes WHERE statement LIKE 'ALTER%'";
        assert_eq!(there.rows(states), ["done", "done"]);
        assert_eq!(there.rows("SELECT id FROM t FORCE INDEX (v) WHERE v = '4'"), ["4"]);
        assert_eq!(there.row("CHECK TABLE t"), "test.t|check|status|OK");

        // The new node's sessions have the old one's ids.
        runner.restart();
        for _ in 0..4 {
            assert_eq!(runner.connect().error("SELECT * FROM scratch"), NO_SUCH_TABLE);
        }
    }
}

#[test]
#[ignore = "needs storage servers: scripts/test-cluster runs it"]
fn a_node_that_starts_takes_nothing_from_one_that_runs() {
    let first = Server::start();
    let mut here = first.connect();
    here.run("CREATE TEMPORARY TABLE scratch SELECT 7 AS a");
    let (mut open, statement) = stall("MODIFY v TINYINT", &first, &first);
    let second = first.start_peer();
    let mut there = second.connect();
    assert_eq!(
        there.rows("SELECT id FROM information_schema.processlist WHERE user <> 'root'"),
        [""; 0]
    );
    assert_eq!(there.error("SELECT * FROM scratch"), NO_SUCH_TABLE);
    open.run("COMMIT");
    statement.join().unwrap().unwrap();
    assert_eq!(here.row("SELECT * FROM scratch"), "7");
}

#[test]
#[ignore = "needs storage servers: scripts/test-cluster runs it"]
fn a_statement_that_loses_to_the_other_node_runs_again_and_a_transaction_is_told() {
    let (nodes, [mut here, mut there]) = two_nodes();
    here.run("CREATE TABLE t (id INT PRIMARY KEY, n INT)");
    here.run("INSERT INTO t VALUES (1, 0)");
    thread::scope(|scope| {
        for mut connection in nodes.iter().chain(&nodes).map(Server::connect) {
            scope.spawn(move || {
                connection.run("SET @runs = 0");
                for _ in 0..25 {
                    connection.run("UPDATE t SET n = n + SIGN(@runs := @runs + 1)");
                }
                assert_eq!(connection.row("SELECT @runs"), "25");
            });
        }
    });
    here.run("BEGIN");
    here.run("UPDATE t SET n = n * 2");
    there.run("UPDATE t SET n = n + 1");
    assert_eq!(here.error("COMMIT"), DEADLOCK);
    assert_eq!(here.row("SELECT n FROM t"), "101");
}

#[test]
#[ignore = "needs storage servers: scripts/test-cluster runs it"]
fn a_statement_misses_no_row_that_the_other_node_moves_behind_its_scan() {
    let (_nodes, [mut here, mut there]) = two_nodes();
    here.run("CREATE TABLE t (id INT PRIMARY KEY, k INT, n INT DEFAULT 0, KEY (k))");
    let rows = Vec::from_iter((1..=600).map(|id| format!("({id}, {id})"))).join(", ");
    here.run(&format!("INSERT INTO t (id, k) VALUES {rows}"));
    let mover = thread::spawn(move || {
        for id in 500..=600 {
            there.run(&format!("UPDATE t SET k = -k WHERE id = {id}"));
        }
    });
    for _ in 0..3 {
        here.run("UPDATE t FORCE INDEX (k) SET n = n + 1 WHERE k > -1000");
    }
    mover.join().unwrap();
    assert_eq!(here.row("SELECT MIN(n), MAX(n), SUM(k < 0) FROM t"), "3|3|101");
}

#[test]
#[ignore = "needs storage servers: scripts/test-cluster runs it"]
fn a_node_that_is_paused_past_its_lease_commits_nothing_and_rejoins() {
    let ([paused, _other], [mut here, mut there]) = two_nodes();
    there.run("CREATE TABLE t (id INT PRIMARY KEY)");
    assert_eq!(here.row("SELECT GET_LOCK('turn', 0)"), "1");
    here.run("BEGIN");
    here.run("INSERT INTO t VALUES (1)");
    paused.signal(Signal::STOP);
    assert_eq!(there.row("SELECT GET_LOCK('turn', 50)"), "1");
    there.run("ALTER TABLE t ADD v INT DEFAULT 7");
    paused.signal(Signal::CONT);
    assert!(here.query_drop("COMMIT").is_err());

    let insert = || Conn::new(paused.driver_options())?.query_drop("INSERT INTO t (id) VALUES (2)");
    eventually("the node rejoins", || insert().is_ok());
    assert!(here.query_drop("DO 1").is_err());
    assert_eq!(paused.connect().row("SELECT GET_LOCK('turn', 0)"), "0");
    assert_eq!(there.rows("SELECT * FROM t"), ["2|7"]);
}

#[test]
#[ignore = "needs storage servers: scripts/test-cluster runs it"]
fn every_kind_of_change_keeps_what_both_nodes_commit_meanwhile() {
    change_beside_writers(&two_nodes().0);
}
