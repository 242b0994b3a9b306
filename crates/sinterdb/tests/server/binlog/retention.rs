//! What is purged, what is spared, and that a gap is always an error.

use rustix::process::Signal;

use super::*;
use crate::support::eventually;

/// One row in each of three files, and a fourth that is empty.
fn four_files() -> (Server, Conn) {
    let (server, mut connection) = start_with_table();
    for id in 1..=3 {
        connection.run(&format!("INSERT INTO t (id, note) VALUES ({id}, REPEAT('x', 10000))"));
        connection.run(&format!("ALTER TABLE t ADD c{id} INT"));
        connection.run("FLUSH BINARY LOGS");
    }
    (server, connection)
}

#[test]
fn a_purged_position_is_an_error_and_the_rest_stays_as_it_was() {
    let (mut server, mut connection) = four_files();
    let rest = Dump::at(&server, "binlog.000003", 4, STOPS_AT_END).events();
    assert_eq!(connection.error("PURGE BINARY LOGS TO 'binlog.000009'"), 1373);
    connection.run("PURGE BINARY LOGS BEFORE NOW() - INTERVAL 1 DAY");
    assert_eq!(files(&mut connection).len(), 4);
    connection.run("PURGE BINARY LOGS TO 'binlog.000003'");
    server.stop(Signal::KILL);
    server.restart();

    let mut connection = server.connect();
    assert_eq!(files(&mut connection), ["binlog.000003", "binlog.000004"]);
    assert!(connection.row("SELECT @@GLOBAL.gtid_purged").ends_with(":1-6"));
    assert_eq!(Dump::at(&server, "binlog.000002", 4, STOPS_AT_END).events(), Err(1236));
    assert_eq!(Dump::lacking(&server, &[(1, 5)]).gtids(), Err(1236));
    assert_eq!(Dump::lacking(&server, &[(1, 6)]).gtids(), Ok(vec![7, 8]));
    assert!(Dump::at(&server, "binlog.000003", 4, STOPS_AT_END).events() == rest);

    connection.run("PURGE BINARY LOGS BEFORE NOW() + INTERVAL 1 DAY");
    server.stop(Signal::TERM);
    server.restart();
    server.connect().run("DELETE FROM t");
    assert_eq!(Dump::lacking(&server, &[(1, 8)]).gtids(), Ok(vec![9]));
}

#[test]
fn files_go_by_size_and_by_age() {
    let (_server, mut connection) = four_files();
    connection.run("SET GLOBAL sinter_binlog_space_limit = 18000");
    eventually("the oldest go", || files(&mut connection) == ["binlog.000003", "binlog.000004"]);
    connection.run("DELETE FROM t WHERE id = 1");
    connection.run("SET GLOBAL binlog_expire_logs_seconds = 1");
    eventually("even the last ends and goes", || files(&mut connection) == ["binlog.000005"]);
    assert_eq!(connection.row("SELECT @@GLOBAL.gtid_purged = @@GLOBAL.gtid_executed"), "1");
}

#[test]
fn a_stalled_reader_holds_up_no_writer_and_only_size_takes_its_files() {
    let (server, mut connection) = start_with_table();
    let mut dump = Dump::at(&server, "", 4, 0);
    dump.skip_to(HEARTBEAT);
    // Far more than the sockets between them hold.
    for id in 0..60 {
        connection.run(&format!("INSERT INTO t VALUES ({id}, REPEAT('x', 1000000))"));
    }
    connection.run("FLUSH BINARY LOGS");
    connection.run("PURGE BINARY LOGS TO 'binlog.000002'");
    assert!(connection.row("SHOW WARNINGS").starts_with("Warning|1867|file binlog.000001"));
    connection.run("SET GLOBAL sinter_binlog_space_limit = 1000000");
    eventually("the file goes", || files(&mut connection) == ["binlog.000002"]);
    // This returns once the records are gone too.
    connection.run("PURGE BINARY LOGS TO 'binlog.000002'");
    assert_eq!(dump.events(), Err(1236));
}

#[test]
fn a_job_keeps_the_records_that_it_has_yet_to_read() {
    let (server, mut connection) = start_with_table();
    let mut writer = server.connect();
    writer.run("BEGIN");
    writer.run("INSERT INTO t VALUES (1, 'one')");
    std::thread::scope(|scope| {
        let job = scope.spawn(|| server.connect().run("CREATE INDEX by_note ON t (note(9))"));
        eventually("the job begins", || {
            !connection.rows("SHOW SCHEMA CHANGES WHERE state = 'running'").is_empty()
        });
        connection.run("INSERT INTO t VALUES (2, 'two')");
        connection.run("FLUSH BINARY LOGS");
        connection.run("PURGE BINARY LOGS TO 'binlog.000002'");
        writer.run("COMMIT");
        job.join().unwrap();
    });
    assert_eq!(
        connection.rows("SELECT id FROM t FORCE INDEX (by_note) WHERE note > ''"),
        ["1", "2"]
    );
}

#[test]
fn an_undo_that_needs_purged_records_discards_nothing() {
    let (_server, mut connection) = four_files();
    connection.run("CREATE TABLE copied SELECT id FROM t");
    let creation = connection.row("SELECT @@sinter_last_schema_change");
    connection.run("INSERT INTO copied VALUES (9)");
    connection.run("FLUSH BINARY LOGS");
    connection.run("PURGE BINARY LOGS TO 'binlog.000005'");
    assert_eq!(connection.error(&format!("UNDO SCHEMA CHANGE {creation}")), 9023);
    assert_eq!(connection.row("SELECT COUNT(*) FROM copied"), "4");
}

#[test]
fn a_reader_must_have_what_a_dump_has_brought() {
    const OTHER: &str = "3e11fa47-71ca-11e1-9e33-c80aa9429562:1-5";
    let (server, mut connection) = start_with_table();
    connection.run(&format!("SET GLOBAL gtid_purged = '+{OTHER}'"));
    assert_eq!(connection.row("SELECT @@GLOBAL.gtid_purged"), OTHER);
    assert!(connection.row("SHOW VARIABLES LIKE 'gtid_exec%'").contains(OTHER));
    assert_eq!(Dump::lacking(&server, &[(1, 2)]).gtids(), Err(1236));
    assert_eq!(connection.error("SET GLOBAL gtid_purged = CONCAT('+', @@server_uuid, ':1')"), 3546);
}
