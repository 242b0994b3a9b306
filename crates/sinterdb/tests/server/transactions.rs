//! What concurrent transactions see of one another, and what they wait for.

use std::thread;

use mysql::Conn;
use mysql::prelude::Queryable;
use rand::prelude::*;

use crate::support::{Server, Sql, error_code, wait_until_running};

const TIMEOUT: u16 = 1205;
const DEADLOCK: u16 = 1213;
const NOT_AT_ONCE: u16 = 3572;

/// On a cluster this level is not the default.
const REPEATABLE_READ: &str = "SET GLOBAL TRANSACTION ISOLATION LEVEL REPEATABLE READ";

/// Two connections to a table of three rows. The second gives up a lock wait after a second.
fn two_clients(server: &Server) -> (Conn, Conn) {
    server.connect().run(REPEATABLE_READ);
    let (mut first, mut second) = (server.connect(), server.connect());
    first.run("CREATE TABLE t (id INT PRIMARY KEY, k INT, v INT, KEY (k))");
    first.run("INSERT INTO t VALUES (10, 1, 0), (20, 2, 0), (30, 3, 0)");
    second.run("SET innodb_lock_wait_timeout = 1");
    (first, second)
}

#[test]
fn repeatable_read_keeps_its_snapshot_but_writes_to_the_latest_row() {
    let server = Server::start();
    let (mut reader, mut writer) = two_clients(&server);
    reader.run("BEGIN");
    writer.run("UPDATE t SET v = 1 WHERE id = 10");
    assert_eq!(reader.row("SELECT v FROM t WHERE id = 10"), "1", "the first read starts it");
    writer.run("UPDATE t SET v = 2, k = 5 WHERE id = 10");
    writer.run("DELETE FROM t WHERE id = 20");
    writer.run("INSERT INTO t VALUES (40, 4, 0)");
    assert_eq!(reader.rows("SELECT id, k FROM t ORDER BY k"), ["10|1", "20|2", "30|3"]);
    assert_eq!(reader.row("SELECT v FROM t WHERE id = 10 FOR SHARE"), "2");
    assert_eq!(reader.run("UPDATE t SET v = v + 10 WHERE id IN (10, 20)"), 1);
    assert_eq!(reader.rows("SELECT id, k FROM t ORDER BY k"), ["20|2", "30|3", "10|5"]);
    reader.run("COMMIT");
    assert_eq!(reader.rows("SELECT id, v FROM t"), ["10|12", "30|0", "40|0"]);
}

#[test]
fn a_consistent_snapshot_starts_at_once() {
    let server = Server::start();
    let (mut reader, mut writer) = two_clients(&server);
    reader.run("START TRANSACTION WITH CONSISTENT SNAPSHOT");
    writer.run("DELETE FROM t");
    assert_eq!(reader.row("SELECT COUNT(*) FROM t"), "3");
}

#[test]
fn read_committed_sees_each_commit_and_locks_only_what_matches() {
    let server = Server::start();
    let (mut first, mut second) = two_clients(&server);
    first.run("SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED");
    second.run("SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED");
    first.run("BEGIN");
    assert_eq!(first.row("SELECT SUM(v) FROM t"), "0");
    second.run("UPDATE t SET v = 7 WHERE id = 20");
    assert_eq!(first.run("UPDATE t SET v = 8 WHERE v = 7"), 1);
    assert_eq!(second.row("SELECT SUM(v) FROM t"), "7", "nothing uncommitted shows");
    second.run("INSERT INTO t VALUES (15, 1, 0)");
    assert_eq!(second.run("UPDATE t SET v = 1 WHERE v = 0"), 3, "it passes the locked row");
    assert_eq!(first.row("SELECT SUM(v) FROM t"), "11");
}

#[test]
fn a_locked_range_keeps_rows_out() {
    let server = Server::start();
    let (mut holder, mut other) = two_clients(&server);
    holder.run("BEGIN");
    assert_eq!(holder.rows("SELECT id FROM t WHERE k BETWEEN 2 AND 2 FOR UPDATE"), ["20"]);
    assert!(holder.rows("SELECT id FROM t WHERE id = 25 FOR UPDATE").is_empty());
    thread::scope(|scope| {
        for blocked in [
            "INSERT INTO t VALUES (99, 2, 0)",
            "INSERT INTO t VALUES (25, 9, 0)",
            "UPDATE t SET k = 2 WHERE id = 10",
        ] {
            let mut client = server.connect();
            client.run("SET innodb_lock_wait_timeout = 1");
            scope.spawn(move || assert_eq!(client.error(blocked), TIMEOUT, "{blocked}"));
        }
    });
    other.run("INSERT INTO t VALUES (50, 5, 0)");
    holder.run("ROLLBACK");
    other.run("INSERT INTO t VALUES (25, 2, 0)");
}

#[test]
fn a_timeout_undoes_only_its_statement() {
    let server = Server::start();
    let (mut holder, mut waiter) = two_clients(&server);
    holder.run("BEGIN");
    holder.run("UPDATE t SET v = 1 WHERE id = 30");
    waiter.run("BEGIN");
    waiter.run("UPDATE t SET v = 2 WHERE id = 10");
    assert_eq!(waiter.error("INSERT INTO t VALUES (5, 0, 0), (30, 0, 0)"), TIMEOUT);
    waiter.run("COMMIT");
    assert_eq!(waiter.rows("SELECT id, v FROM t"), ["10|2", "20|0", "30|0"]);
}

#[test]
fn nowait_fails_and_skip_locked_passes() {
    let server = Server::start();
    let (mut first, mut second) = two_clients(&server);
    let take = "SELECT id FROM t ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED";
    first.run("BEGIN");
    second.run("BEGIN");
    assert_eq!(first.row(take), "10");
    assert_eq!(second.row(take), "20");
    assert_eq!(second.error("SELECT * FROM t WHERE k = 1 FOR SHARE NOWAIT"), NOT_AT_ONCE);
    assert_eq!(first.row("SELECT v FROM t WHERE id = 30 FOR SHARE"), "0");
    assert_eq!(second.row("SELECT v FROM t WHERE id = 30 FOR SHARE NOWAIT"), "0");
    assert_eq!(second.error("SELECT v FROM t WHERE id = 30 FOR UPDATE NOWAIT"), NOT_AT_ONCE);
}

#[test]
fn a_locking_clause_reaches_into_parentheses() {
    let server = Server::start();
    let (mut first, mut second) = two_clients(&server);
    for query in [
        "(SELECT id FROM t ORDER BY id LIMIT 1) FOR UPDATE",
        "((SELECT id FROM t LIMIT 2) LIMIT 1) FOR SHARE",
        "SELECT 0 UNION (SELECT id FROM t LIMIT 1) FOR UPDATE OF t",
    ] {
        first.run("BEGIN");
        first.run(query);
        let rival = "SELECT * FROM t WHERE id = 10 FOR UPDATE NOWAIT";
        assert_eq!(second.error(rival), NOT_AT_ONCE, "{query}");
    }
    assert_eq!(first.error("(SELECT * FROM t LIMIT 1 FOR SHARE) FOR UPDATE"), 3569);
}

#[test]
fn the_deleted_head_of_a_queue_hides_no_row_from_any_snapshot() {
    let server = Server::start_embedded();
    let (mut worker, mut reader) = (server.connect(), server.connect());
    worker.run(
        "CREATE TABLE jobs (id INT PRIMARY KEY);
         SET cte_max_recursion_depth = 5000;
         INSERT INTO jobs WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5000)
         SELECT i FROM n",
    );
    let head = |client: &mut Conn| {
        let answers = [(); 3].map(|()| client.row("SELECT id FROM jobs ORDER BY id LIMIT 1"));
        assert!(answers[0] == answers[1] && answers[1] == answers[2], "{answers:?}");
        answers[0].clone()
    };
    reader.run("START TRANSACTION WITH CONSISTENT SNAPSHOT");
    worker.run("DELETE FROM jobs WHERE id < 4000");
    assert_eq!([head(&mut worker), head(&mut reader)], ["4000", "1"]);

    reader.run("START TRANSACTION WITH CONSISTENT SNAPSHOT");
    worker.run("INSERT INTO jobs VALUES (2000)");
    assert_eq!([head(&mut reader), head(&mut worker)], ["4000", "2000"]);
    worker.run("UPDATE jobs SET id = 1000 WHERE id = 4500");
    assert_eq!(head(&mut worker), "1000");
}

#[test]
fn a_deadlock_rolls_one_transaction_back_whole() {
    let server = Server::start();
    let (first, mut second) = two_clients(&server);
    second.run("SET innodb_lock_wait_timeout = DEFAULT");
    let mut clients = [(first, 10, 20), (second, 20, 10)];
    for (client, own, _) in &mut clients {
        client.run("BEGIN");
        client.run(&format!("UPDATE t SET v = {own} WHERE id = {own}"));
    }
    let outcomes = thread::scope(|scope| {
        let crossing = clients.map(|(mut client, own, other)| {
            scope.spawn(move || {
                let outcome =
                    client.query_drop(format!("UPDATE t SET v = {own} WHERE id = {other}"));
                client.run("COMMIT");
                outcome.map(|()| own)
            })
        });
        crossing.map(|thread| thread.join().unwrap())
    });
    let ([Ok(winner), lost] | [lost, Ok(winner)]) = outcomes else { panic!("{outcomes:?}") };
    assert_eq!(error_code(lost), DEADLOCK);
    assert_eq!(
        server.connect().rows("SELECT v FROM t WHERE id < 30"),
        [winner.to_string(), winner.to_string()]
    );
}

#[test]
fn a_duplicate_waits_to_learn_whether_it_is_one() {
    let server = Server::start();
    let (mut first, _) = two_clients(&server);
    for (id, ending, is_duplicate) in [(1, "COMMIT", true), (2, "ROLLBACK", false)] {
        let insert = format!("INSERT INTO t VALUES ({id}, 0, 0)");
        first.run("BEGIN");
        first.run(&insert);
        let outcome = thread::scope(|scope| {
            let second = scope.spawn(|| server.connect().query_drop(&insert));
            wait_until_running(&mut first, &insert);
            first.run(ending);
            second.join().unwrap()
        });
        assert_eq!(outcome.is_err().then(|| error_code(outcome)), is_duplicate.then_some(1062));
    }
}

#[test]
fn serializable_reads_lock() {
    let server = Server::start();
    let (mut reader, mut writer) = two_clients(&server);
    reader.run("SET TRANSACTION ISOLATION LEVEL SERIALIZABLE");
    reader.run("BEGIN");
    reader.run("SELECT * FROM t WHERE id = 10");
    assert_eq!(writer.error("SELECT * FROM t WHERE id = 10 FOR UPDATE NOWAIT"), NOT_AT_ONCE);
    reader.run("BEGIN");
    reader.run("SELECT * FROM t WHERE id = 10");
    writer.run("SELECT * FROM t WHERE id = 10 FOR UPDATE NOWAIT");
}

#[test]
fn a_client_that_leaves_is_rolled_back() {
    let server = Server::start();
    let (mut leaver, mut other) = two_clients(&server);
    leaver.run("BEGIN");
    leaver.run("DELETE FROM t");
    drop(leaver);
    other.run("SET innodb_lock_wait_timeout = DEFAULT");
    assert_eq!(other.row("SELECT COUNT(*) FROM t FOR UPDATE"), "3");
}

#[test]
fn transfers_keep_the_total_in_every_snapshot() {
    let server = Server::start();
    server.connect().run(REPEATABLE_READ);
    let mut auditor = server.connect();
    auditor.run("CREATE TABLE account (id INT PRIMARY KEY, balance INT NOT NULL, KEY (balance))");
    auditor.run("INSERT INTO account VALUES (0, 0), (1, 0), (2, 0), (3, 0), (4, 0)");
    thread::scope(|scope| {
        let tellers: Vec<_> = (0..4)
            .map(|seed| (seed, server.connect()))
            .map(|(seed, client)| scope.spawn(move || transfer(client, seed)))
            .collect();
        while !tellers.iter().all(|teller| teller.is_finished()) {
            for index in ["PRIMARY", "balance"] {
                let audit =
                    format!("SELECT COUNT(*), SUM(balance) FROM account FORCE INDEX ({index})");
                assert_eq!(auditor.row(&audit), "5|0");
            }
        }
    });
    assert_eq!(auditor.row("SELECT SUM(balance), MAX(balance) > 0 FROM account"), "0|1");
}

fn transfer(mut client: Conn, seed: u64) {
    let mut random = StdRng::seed_from_u64(seed);
    for _ in 0..100 {
        let amount = random.random_range(1..100);
        client.run("BEGIN");
        let moved = [amount, -amount].into_iter().try_for_each(|change| {
            let id = random.random_range(0..5);
            client.query_drop(format!(
                "UPDATE account SET balance = balance + {change} WHERE id = {id}"
            ))
        });
        assert!(moved.is_ok() || error_code(moved) == DEADLOCK);
        client.run("COMMIT");
    }
}

#[test]
fn concurrent_tickets_and_upserts_lose_nothing() {
    let server = Server::start();
    let mut client = server.connect();
    client.run(
        "CREATE TABLE ticket (id BIGINT AUTO_INCREMENT PRIMARY KEY, stub CHAR(1) NOT NULL UNIQUE)",
    );
    client.run("CREATE TABLE counter (name CHAR(1) PRIMARY KEY, hits INT)");
    let draw = || {
        let mut client = server.connect();
        let draws = (0..50).map(|_| {
            client
                .run("INSERT INTO counter VALUES ('a', 1) ON DUPLICATE KEY UPDATE hits = hits + 1");
            client.run("REPLACE INTO ticket (stub) VALUES ('a')");
            client.last_insert_id()
        });
        draws.collect::<Vec<u64>>()
    };
    let mut ids = thread::scope(|scope| {
        [(); 4].map(|()| scope.spawn(draw)).map(|thread| thread.join().unwrap())
    })
    .concat();
    ids.sort_unstable();
    assert_eq!(ids, (1..=200).collect::<Vec<u64>>());
    assert_eq!(client.row("SELECT hits FROM counter"), "200");
    assert_eq!(client.row("SELECT COUNT(*) FROM ticket"), "1");
}

#[test]
fn an_old_snapshot_does_without_a_newer_index() {
    let server = Server::start();
    let (mut reader, mut writer) = two_clients(&server);
    reader.run("START TRANSACTION WITH CONSISTENT SNAPSHOT");
    writer.run("UPDATE t SET v = 1");
    writer.run("CREATE INDEX by_v ON t (v)");
    writer.run("DROP INDEX k ON t");
    assert_eq!(reader.rows("SELECT id FROM t WHERE v = 0 AND k > 1"), ["20", "30"]);
}
