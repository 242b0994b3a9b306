//! Table locks, the global read lock and named locks, between sessions.

use std::thread::{self, JoinHandle};

use mysql::Conn;
use mysql::prelude::Queryable;

use crate::support::{Server, Sql, error_code, eventually};

const TIMED_OUT: u16 = 1205;
const INTERRUPTED: u16 = 1317;

/// A session that has made the table `t`, and one that waits for a second at most.
fn two_sessions(server: &Server) -> (Conn, Conn) {
    let (mut holder, mut other) = (server.connect(), server.connect());
    holder.run("CREATE TABLE t (id INT PRIMARY KEY)");
    holder.run("INSERT INTO t VALUES (1)");
    other.run("SET lock_wait_timeout = 1");
    (holder, other)
}

/// Returns once `observer` sees the statement running.
fn start(
    mut session: Conn,
    sql: &'static str,
    observer: &mut Conn,
) -> JoinHandle<mysql::Result<Conn>> {
    let running = thread::spawn(move || session.query_drop(sql).map(|()| session));
    let shown = |row: &String| row.ends_with(sql);
    eventually(sql, || observer.rows("SHOW FULL PROCESSLIST").iter().any(shown));
    running
}

#[test]
fn a_read_lock_stops_writers_and_a_write_lock_everybody() {
    let server = Server::start();
    let (mut holder, mut other) = two_sessions(&server);
    let prepared = other.prep("DELETE FROM t WHERE id = 9").unwrap();
    other.exec_drop(&prepared, ()).unwrap();
    holder.run("LOCK TABLES t READ");
    assert_eq!(other.row("SELECT * FROM t"), "1");
    assert_eq!(error_code(other.exec_drop(&prepared, ())), TIMED_OUT);
    assert_eq!(other.error("DROP DATABASE test"), TIMED_OUT);
    assert_eq!(other.error("TRUNCATE t"), TIMED_OUT);
    holder.run("LOCK TABLES t WRITE");
    assert_eq!(other.error("SELECT * FROM t"), TIMED_OUT);
    holder.reset().unwrap();
    other.run("LOCK TABLES t WRITE");
    drop(other);
    assert_eq!(holder.run("INSERT INTO t VALUES (2)"), 1);
}

#[test]
fn a_lock_waits_for_open_transactions_and_new_ones_queue_behind_it() {
    let server = Server::start();
    let (mut writer, mut other) = two_sessions(&server);
    writer.run("BEGIN");
    writer.run("INSERT INTO t VALUES (2)");
    let locking = start(server.connect(), "LOCK TABLES t READ", &mut other);
    eventually("a writer queues", || other.query_drop("DELETE FROM t WHERE id = 0").is_err());
    writer.run("INSERT INTO t VALUES (3)");
    writer.run("COMMIT");
    assert_eq!(locking.join().unwrap().unwrap().row("SELECT COUNT(*) FROM t"), "3");
}

#[test]
fn a_waiting_statement_can_be_killed_and_finds_the_table_that_has_the_name_afterwards() {
    let server = Server::start();
    let (mut holder, _) = two_sessions(&server);
    holder.run("CREATE TABLE fresh LIKE t");
    holder.run("LOCK TABLES t WRITE, fresh WRITE");
    let victim = server.connect();
    let kill = format!("KILL QUERY {}", victim.connection_id());
    let killed = start(victim, "INSERT INTO t VALUES (2)", &mut holder);
    let patient = start(server.connect(), "INSERT INTO t VALUES (3)", &mut holder);
    holder.run(&kill);
    assert_eq!(error_code(killed.join().unwrap()), INTERRUPTED);
    holder.run("RENAME TABLE t TO old, fresh TO t");
    holder.run("UNLOCK TABLES");
    patient.join().unwrap().unwrap();
    assert_eq!([holder.row("SELECT * FROM old"), holder.row("SELECT * FROM t")], ["1", "3"]);
}

#[test]
fn the_global_read_lock_stops_changes_and_commits() {
    let server = Server::start();
    let (mut holder, mut other) = two_sessions(&server);
    let mut writer = server.connect();
    writer.run("BEGIN");
    writer.run("INSERT INTO t VALUES (2)");
    holder.run("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ");
    holder.run("FLUSH TABLES WITH READ LOCK");
    let commit = start(writer, "COMMIT", &mut holder);
    holder.run("START TRANSACTION WITH CONSISTENT SNAPSHOT");
    assert_eq!(holder.error("DELETE FROM t"), 1223);
    assert_eq!(other.error("DELETE FROM t WHERE id = 1"), TIMED_OUT);
    assert_eq!(other.error("CREATE TABLE u (id INT)"), TIMED_OUT);
    assert_eq!(other.row("SELECT * FROM t"), "1");
    holder.run("UNLOCK TABLES");
    commit.join().unwrap().unwrap();
    assert_eq!(holder.row("SELECT * FROM t"), "1");
    assert_eq!(other.rows("SELECT * FROM t"), ["1", "2"]);
}

#[test]
fn named_locks_exclude_and_one_side_of_a_deadlock_fails() {
    let server = Server::start();
    let (mut first, mut second) = (server.connect(), server.connect());
    assert_eq!(first.row("SELECT GET_LOCK('a', 0)"), "1");
    let attempts =
        "SELECT GET_LOCK('A', 0), RELEASE_LOCK('a'), IS_USED_LOCK('a'), GET_LOCK('b', 0)";
    assert_eq!(second.row(attempts), format!("0|0|{}|1", first.connection_id()));
    let waits = [(first, "b"), (second, "a")].map(|(mut session, name)| {
        thread::spawn(move || match session.query_first(format!("SELECT GET_LOCK('{name}', -1)")) {
            Ok(Some(granted)) => granted,
            other => error_code(other),
        })
    });
    let mut outcomes = waits.map(|wait| wait.join().unwrap());
    outcomes.sort_unstable();
    assert_eq!(outcomes, [1, 3058]);
}

#[test]
fn a_cascade_waits_for_a_lock_on_the_child() {
    let server = Server::start();
    let (mut holder, mut other) = two_sessions(&server);
    holder.run("CREATE TABLE child (id INT, FOREIGN KEY (id) REFERENCES t (id) ON DELETE CASCADE)");
    holder.run("LOCK TABLES child READ");
    other.run("INSERT INTO t VALUES (2)");
    assert_eq!(other.error("DELETE FROM t"), TIMED_OUT);
}

#[test]
fn a_checksum_follows_the_contents_alone() {
    let server = Server::start();
    let mut session = server.connect();
    let mut checksum = |table: &str, key: &str, rows: &str| {
        session.run(&format!("CREATE TABLE {table} (id INT {key}, word TEXT)"));
        session.run(&format!("INSERT INTO {table} VALUES {rows}"));
        session.row(&format!("CHECKSUM TABLE {table}")).replace(&format!("test.{table}|"), "")
    };
    let original = checksum("a", "PRIMARY KEY", "(1, 'x'), (2, NULL)");
    assert_eq!(checksum("b", "", "(2, NULL), (1, 'x')"), original);
    assert_ne!(checksum("c", "", "(1, 'x'), (2, '')"), original);
}
