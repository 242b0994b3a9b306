//! Offsets and GTIDs mean the same at any time, on any node, and from wherever a reader starts.

use rustix::process::Signal;

use super::*;
use crate::support::{eventually, is_on_cluster};

/// Its files are long enough to have checkpoints within.
fn busy_log() -> (Server, Conn) {
    let (server, mut connection) = start_with_table();
    connection.run("SET GLOBAL max_binlog_size = 9000000");
    for id in 0..24 {
        connection.run(&format!("INSERT INTO t (id, note) VALUES ({id}, REPEAT('x', 700000))"));
        connection.run(&format!("ALTER TABLE t ADD c{id} INT DEFAULT {id}"));
        connection.run(&format!("CREATE TEMPORARY TABLE scrap{id} SELECT id FROM t"));
    }
    (server, connection)
}

#[test]
fn the_log_is_the_same_after_a_kill_and_on_every_node() {
    let (mut server, mut connection) = busy_log();
    let (log, status) = (whole_log(&server), connection.row("SHOW BINARY LOG STATUS"));
    let mut offset = 4;
    for event in &log {
        assert_eq!(end_of(event), offset + event.len() as u64);
        offset = if event[4] == ROTATE { 4 } else { end_of(event) };
    }
    assert_eq!(head(&mut connection), ("binlog.000002".to_owned(), offset));
    assert!(status.ends_with(":1-50"), "{status}");

    server.stop(Signal::KILL);
    server.restart();
    for node in is_on_cluster().then(|| server.start_peer()).iter().chain([&server]) {
        assert_eq!(node.connect().row("SHOW BINARY LOG STATUS"), status);
        assert!(whole_log(node) == log);
    }
}

#[test]
fn a_reader_can_start_at_any_event_and_nowhere_else() {
    let (server, mut connection) = busy_log();
    let log = whole_log(&server);
    let in_first_file = log.iter().take_while(|event| event[4] != ROTATE).count();
    for place in (0..in_first_file).step_by(11).chain([in_first_file - 1, in_first_file]) {
        let offset = end_of(&log[place]);
        let rest = Dump::at(&server, FIRST_FILE, offset, STOPS_AT_END).events();
        assert!(rest.as_deref() == Ok(&log[place + 1..]), "from {offset}");
        assert_eq!(Dump::at(&server, FIRST_FILE, offset - 1, STOPS_AT_END).events(), Err(1236));
    }
    let (file, offset) = head(&mut connection);
    assert_eq!(Dump::at(&server, &file, offset, STOPS_AT_END).events(), Ok(Vec::new()));
    for (file, offset) in [(&*file, offset + 1), (&*file, 3), ("binlog.000009", 4), ("other", 4)] {
        assert_eq!(Dump::at(&server, file, offset, STOPS_AT_END).events(), Err(1236));
    }
}

#[test]
fn a_reader_gets_just_the_transactions_that_it_lacks() {
    let (server, _) = busy_log();
    assert_eq!(Dump::lacking(&server, &[]).gtids(), Ok((1..=50).collect()));
    assert_eq!(Dump::lacking(&server, &[(1, 20), (22, 48)]).gtids(), Ok(vec![21, 49, 50]));
    assert_eq!(Dump::lacking(&server, &[(2, 50)]).gtids(), Ok(vec![1]));
    assert_eq!(Dump::lacking(&server, &[(1, 50)]).gtids(), Ok(Vec::new()));
    assert_eq!(Dump::lacking(&server, &[(1, 51)]).gtids(), Err(1236));
}

#[test]
fn a_reader_at_the_end_gets_heartbeats_commits_and_rotations() {
    let (server, mut connection) = start_with_table();
    let (file, offset) = head(&mut connection);
    let mut dump = Dump::at(&server, &file, offset, 0);
    assert_eq!(end_of(&dump.skip_to(HEARTBEAT)), offset);
    connection.run("INSERT INTO t VALUES (1, 'one')");
    assert_eq!(end_of(&dump.skip_to(XID)), head(&mut connection).1);
    connection.run("FLUSH BINARY LOGS");
    assert!(dump.skip_to(ROTATE)[27..].starts_with(b"binlog.000002"));

    let dumps = "SELECT id FROM information_schema.processlist WHERE command = 'Binlog Dump'";
    assert_eq!(connection.rows(dumps).len(), 1);
    drop(dump);
    eventually("the dump ends with its reader", || connection.rows(dumps).is_empty());
}

#[test]
fn events_are_listed_as_mysql_lists_them() {
    let (_server, mut connection) = start_with_table();
    let (_, offset) = head(&mut connection);
    connection.run("INSERT INTO t VALUES (1, 'one')");
    connection.run("FLUSH LOGS");
    let listed = connection.rows(&format!("SHOW BINLOG EVENTS IN '{FIRST_FILE}' FROM {offset}"));
    let field =
        |place| listed.iter().map(|row| row.split('|').nth(place).unwrap()).collect::<Vec<_>>();
    assert_eq!(field(2), ["Gtid", "Query", "Table_map", "Write_rows", "Xid", "Rotate"]);
    assert_eq!(field(1)[1..], field(4)[..5]);
    let infos =
        [":3'", "BEGIN", "(test.t)", "STMT_END_F", "COMMIT /* xid=3 */", "binlog.000002;pos=4"];
    assert!(field(5).iter().zip(infos).all(|(info, end)| info.ends_with(end)), "{listed:?}");
    let creation = connection.row("SHOW BINLOG EVENTS LIMIT 5, 1");
    assert!(creation.ends_with("|use `test`; CREATE TABLE t (id INT PRIMARY KEY, note LONGTEXT)"));
    assert_eq!(connection.error("SHOW BINLOG EVENTS IN 'other'"), 1220);
}

#[test]
fn a_session_can_keep_its_changes_out_of_the_log() {
    let (server, mut connection) = start_with_table();
    let before = head(&mut connection);
    connection.run("SET sql_log_bin = 0");
    connection.run("INSERT INTO t VALUES (1, 'one')");
    connection.run("CREATE TABLE quiet SELECT * FROM t");
    connection.run("BEGIN");
    assert_eq!(connection.error("SET sql_log_bin = 1"), 1694);
    assert_eq!(head(&mut connection), before);
    server.connect().run("DELETE FROM quiet");
    assert_eq!(Dump::lacking(&server, &[(1, 2)]).gtids(), Ok(vec![3]));
}

#[test]
fn reading_needs_its_privilege_for_as_long_as_it_lasts() {
    let (server, mut connection) = start_with_table();
    connection.run("CREATE USER admin");
    connection.run("GRANT ALL ON *.* TO admin WITH GRANT OPTION");
    let mut dump = Dump::at(&server, "", 4, 0);
    dump.skip_to(QUERY);
    connection.run("REVOKE REPLICATION SLAVE ON *.* FROM CURRENT_USER");
    assert_eq!(dump.events(), Err(1227));
    assert_eq!(Dump::at(&server, "", 4, STOPS_AT_END).next(), Err(1227));
}
