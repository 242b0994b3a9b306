//! Named locks, table locks and KILL, between two nodes.

use std::thread;

use mysql::prelude::Queryable;

use super::two_nodes;
use crate::support::{Sql, error_code, eventually, wait_until_running};

const UNKNOWN_THREAD: u16 = 1094;
const LOCK_WAIT_TIMEOUT: u16 = 1205;
const INTERRUPTED: u16 = 1317;
const NAMED_LOCK_DEADLOCK: u16 = 3058;

#[test]
#[ignore = "needs storage servers: scripts/test-cluster runs it"]
fn a_named_lock_has_one_holder_until_its_session_ends() {
    let (_nodes, [mut here, mut there]) = two_nodes();
    let id = here.row("SELECT CONNECTION_ID()");
    assert_ne!(there.row("SELECT CONNECTION_ID()"), id);
    assert_eq!(here.row("SELECT GET_LOCK('a', 0), GET_LOCK('a', 0), RELEASE_LOCK('a')"), "1|1|1");
    let seen = there
        .row("SELECT GET_LOCK('A', 0), RELEASE_LOCK('a'), IS_USED_LOCK('a'), GET_LOCK('ab', 0)");
    assert_eq!(seen, format!("0|0|{id}|1"));
    drop(here);
    assert_eq!(there.row("SELECT GET_LOCK('a', 50)"), "1");
}

#[test]
#[ignore = "needs storage servers: scripts/test-cluster runs it"]
fn a_named_lock_keeps_the_updates_of_two_nodes_apart() {
    let (nodes, [mut here, _]) = two_nodes();
    here.run("CREATE TABLE t (n INT) SELECT 0 AS n");
    thread::scope(|scope| {
        for mut connection in nodes.iter().chain(&nodes).map(|node| node.connect()) {
            scope.spawn(move || {
                for _ in 0..10 {
                    assert_eq!(connection.row("SELECT GET_LOCK('n', 50)"), "1");
                    let seen = connection.row("SELECT n FROM t");
                    connection.run(&format!("UPDATE t SET n = {seen} + 1"));
                    connection.run("DO RELEASE_LOCK('n')");
                }
            });
        }
    });
    assert_eq!(here.row("SELECT n FROM t"), "40");
}

#[test]
#[ignore = "needs storage servers: scripts/test-cluster runs it"]
fn a_deadlock_of_named_locks_has_one_victim() {
    let (_nodes, [mut here, mut there]) = two_nodes();
    here.run("DO GET_LOCK('a', 0)");
    there.run("DO GET_LOCK('b', 0)");
    let waits = [(here, "b"), (there, "a")].map(|(mut connection, name)| {
        thread::spawn(move || connection.query_drop(format!("DO GET_LOCK('{name}', -1)")))
    });
    let failures = waits.into_iter().map(|wait| wait.join().unwrap()).filter(Result::is_err);
    assert_eq!(failures.map(error_code).collect::<Vec<_>>(), [NAMED_LOCK_DEADLOCK]);
}

#[test]
#[ignore = "needs storage servers: scripts/test-cluster runs it"]
fn table_locks_and_the_global_read_lock_hold_on_every_node() {
    let ([first, _second], [mut here, mut there]) = two_nodes();
    here.run("CREATE TABLE t (id INT PRIMARY KEY)");
    here.run("CREATE TABLE other LIKE t");
    for (lock, allowed, refused) in [
        ("LOCK TABLES t READ", "SELECT * FROM t", "DELETE FROM t"),
        ("LOCK TABLES t READ", "LOCK TABLES t READ", "LOCK TABLES t WRITE"),
        ("LOCK TABLES t WRITE", "DELETE FROM other", "FLUSH TABLES WITH READ LOCK"),
        ("FLUSH TABLES WITH READ LOCK", "SELECT * FROM t", "CREATE TABLE u (a INT)"),
        ("LOCK TABLES t WRITE", "DELETE FROM other", "SELECT * FROM t"),
    ] {
        here.run("UNLOCK TABLES");
        here.run(lock);
        there.run(allowed);
        there.run("SET lock_wait_timeout = 1");
        assert_eq!(there.error(refused), LOCK_WAIT_TIMEOUT, "{lock}");
        there.run("SET lock_wait_timeout = DEFAULT");
    }
    let third = first.start_peer();
    let mut late = third.connect();
    late.run("SET lock_wait_timeout = 1");
    assert_eq!(late.error("SELECT * FROM t"), LOCK_WAIT_TIMEOUT);
}

#[test]
#[ignore = "needs storage servers: scripts/test-cluster runs it"]
fn a_table_lock_waits_for_the_other_nodes_transaction() {
    let (_nodes, [mut here, mut there]) = two_nodes();
    here.run("CREATE TABLE t (id INT PRIMARY KEY)");
    there.run("BEGIN");
    there.run("INSERT INTO t VALUES (1)");
    here.run("SET lock_wait_timeout = 2");
    assert_eq!(here.error("LOCK TABLES t READ"), LOCK_WAIT_TIMEOUT);
    there.run("COMMIT");
    here.run("SET lock_wait_timeout = DEFAULT");
    here.run("LOCK TABLES t WRITE");
    for renaming in ["t RENAME u", "u RENAME t"] {
        here.run(&format!("ALTER TABLE {renaming}"));
    }
    here.run("UNLOCK TABLES");
    assert_eq!(there.row("SELECT * FROM t"), "1");
}

#[test]
#[ignore = "needs storage servers: scripts/test-cluster runs it"]
fn kill_reaches_a_session_of_the_other_node() {
    let ([first, _second], [mut here, mut there]) = two_nodes();
    let (id, sql) = (here.row("SELECT CONNECTION_ID()"), "SELECT SLEEP(50) FROM t");
    here.run("CREATE TABLE t SELECT 1 AS a");
    thread::scope(|scope| {
        let sleeper = scope.spawn(|| here.error(sql));
        wait_until_running(&mut first.connect(), sql);
        there.run(&format!("KILL QUERY {id}"));
        assert_eq!(sleeper.join().unwrap(), INTERRUPTED);
    });
    there.run(&format!("KILL {id}"));
    assert!(here.query_drop("DO 1").is_err());
    eventually("the session is gone", || there.query_drop(format!("KILL {id}")).is_err());
    assert_eq!(there.error(&format!("KILL {id}")), UNKNOWN_THREAD);
}

#[test]
#[ignore = "needs storage servers: scripts/test-cluster runs it"]
fn a_name_with_a_quote_is_a_lock_of_its_own() {
    let (_nodes, [mut here, mut there]) = two_nodes();
    assert_eq!(here.row("SELECT GET_LOCK('a\"b', 0)"), "1");
    assert_eq!(there.row("SELECT IS_FREE_LOCK('a'), GET_LOCK('a', 0)"), "1|1");
}

#[test]
#[ignore = "needs storage servers: scripts/test-cluster runs it"]
fn another_node_knows_which_of_many_waiters_got_a_named_lock() {
    let ([first, second], _connections) = two_nodes();
    thread::scope(|scope| {
        for _ in 0..6 {
            let (mut here, mut there) = (first.connect(), second.connect());
            scope.spawn(move || {
                let id = here.row("SELECT CONNECTION_ID()");
                for _ in 0..10 {
                    assert_eq!(here.row("SELECT GET_LOCK('n', 50)"), "1");
                    assert_eq!(there.row("SELECT IS_USED_LOCK('n')"), id);
                    here.run("DO RELEASE_LOCK('n')");
                }
            });
        }
    });
}

#[test]
#[ignore = "needs storage servers: scripts/test-cluster runs it"]
fn one_of_the_tries_for_a_free_named_lock_gets_it() {
    let (_nodes, [mut here, mut there]) = two_nodes();
    for _ in 0..100 {
        assert_eq!(here.row("SELECT GET_LOCK('n', 0)"), "1");
        let tries = thread::scope(|scope| {
            let other = scope.spawn(|| there.row("SELECT GET_LOCK('n', 0)"));
            [here.row("SELECT RELEASE_LOCK('n') AND GET_LOCK('n', 0)"), other.join().unwrap()]
        });
        assert_ne!(tries[0], tries[1]);
        here.run("DO RELEASE_ALL_LOCKS()");
        there.run("DO RELEASE_ALL_LOCKS()");
    }
}

#[test]
#[ignore = "needs storage servers: scripts/test-cluster runs it"]
fn a_table_lock_does_not_queue_behind_one_that_waits_for_its_session() {
    let ([_first, second], [mut here, mut there]) = two_nodes();
    let sql = "LOCK TABLES t WRITE";
    here.run("CREATE TABLE t (id INT PRIMARY KEY)");
    here.run("FLUSH TABLES WITH READ LOCK");
    here.run("SET lock_wait_timeout = 20");
    let mut observer = second.connect();
    thread::scope(|scope| {
        scope.spawn(|| there.run(sql));
        wait_until_running(&mut observer, sql);
        let outcome = (0..3).try_for_each(|_| here.query_drop("LOCK TABLES t READ"));
        here.run("UNLOCK TABLES");
        outcome.unwrap();
    });
}
