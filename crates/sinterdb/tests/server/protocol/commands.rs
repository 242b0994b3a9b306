//! The text protocol and the small commands.

use std::thread;
use std::time::Duration;

use super::{AUTOCOMMIT, IN_TRANSACTION, MORE_RESULTS, PING};
use crate::support::raw::{Client, Handshake, Reply};
use crate::support::{Server, Sql, eventually};

const FOUND_ROWS: u32 = 1 << 1;
const MULTI_STATEMENTS: u32 = 1 << 16;
const DEPRECATE_EOF: u32 = 1 << 24;

fn connect_with(server: &Server, more_capabilities: u32) -> Client {
    let handshake = Handshake { more_capabilities, database: "test", ..Handshake::default() };
    Client::log_in(server.address, &handshake)
}

#[test]
fn ok_packets_carry_counts_ids_warnings_and_info() {
    let server = Server::start();
    let mut client = server.connect_raw();
    client.ok("CREATE TABLE t (id BIGINT UNSIGNED AUTO_INCREMENT PRIMARY KEY, n TINYINT)");
    for (sql, expected) in [
        ("INSERT INTO t (n) VALUES (1)", (1, 1, 0, "")),
        ("INSERT INTO t (n) VALUES (1), (2)", (2, 2, 0, "Records: 2  Duplicates: 0  Warnings: 0")),
        ("UPDATE t SET n = 2", (2, 0, 0, "Rows matched: 3  Changed: 2  Warnings: 0")),
        ("INSERT IGNORE INTO t VALUES (300, 999)", (1, 300, 1, "")),
        ("INSERT INTO t VALUES (18446744073709551614, 0)", (1, u64::MAX - 1, 0, "")),
        ("DELETE FROM t WHERE id > 3", (2, 0, 0, "")),
    ] {
        let ok = client.ok(sql);
        assert_eq!((ok.affected_rows, ok.insert_id, ok.warnings, &*ok.info), expected, "{sql}");
    }
    assert_eq!(client.ok("UPDATE t SET n = 2").affected_rows, 0);
    assert_eq!(connect_with(&server, FOUND_ROWS).ok("UPDATE t SET n = 2").affected_rows, 3);
    assert_eq!(client.query("SELECT 1 / 0, 'x' + 1").result_set().warnings, 2);
}

#[test]
fn status_flags_follow_the_session() {
    const NO_BACKSLASH_ESCAPES: u16 = 1 << 9;
    const READ_ONLY: u16 = 1 << 13;
    let server = Server::start();
    let mut client = server.connect_raw();
    for (sql, status) in [
        ("CREATE TABLE t (id INT PRIMARY KEY)", AUTOCOMMIT),
        ("BEGIN", AUTOCOMMIT | IN_TRANSACTION),
        ("COMMIT", AUTOCOMMIT),
        ("START TRANSACTION READ ONLY", AUTOCOMMIT | IN_TRANSACTION | READ_ONLY),
        ("ROLLBACK", AUTOCOMMIT),
        ("SET autocommit = 0", 0),
        ("INSERT INTO t VALUES (1)", IN_TRANSACTION),
        ("SET autocommit = 1", AUTOCOMMIT),
        ("SET sql_mode = 'NO_BACKSLASH_ESCAPES'", AUTOCOMMIT | NO_BACKSLASH_ESCAPES),
    ] {
        assert_eq!(client.ok(sql).status, status, "{sql}");
        assert_eq!(client.command(PING).reply().ok().status, status, "a ping after {sql}");
    }
}

#[test]
fn a_result_set_is_exact_with_and_without_eof_packets() {
    let server = Server::start();
    let column = b"\x03def\0\0\0\x01a\0\x0c\x3f\0\x02\0\0\0\x08\x81\0\0\0\0";
    let eof = b"\xfe\0\0\x02\0";
    let classic: &[&[u8]] = &[b"\x01", column, eof, b"\x011", eof];
    let modern: &[&[u8]] = &[b"\x01", column, b"\x011", b"\xfe\0\0\x02\0\0\0"];
    for (capability, packets) in [(0, classic), (DEPRECATE_EOF, modern)] {
        let mut client = connect_with(&server, capability);
        client.start_query("SELECT 1 AS a");
        for expected in packets {
            assert_eq!(client.packet(), *expected);
        }
        let error = client.start_query("SELECT * FROM nope").packet();
        assert_eq!(error, b"\xff\x7a\x04#42S02Table 'test.nope' doesn't exist");
    }
}

#[test]
fn several_statements_run_until_one_fails() {
    let server = Server::start();
    let mut client = connect_with(&server, MULTI_STATEMENTS);
    client.start_query(
        "CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1); SELECT ';';
         INSERT INTO t VALUES (1); INSERT INTO t VALUES (2)",
    );
    assert_eq!(client.reply().ok().status, AUTOCOMMIT | MORE_RESULTS);
    assert_eq!(client.reply().ok().affected_rows, 1);
    assert_eq!(client.reply().result_set().status, AUTOCOMMIT | MORE_RESULTS);
    assert_eq!(client.reply(), Reply::Error(1062));
    assert_eq!(client.query("SELECT MAX(id) FROM t").value(), b"1");
    assert_eq!(client.query("SELECT 1; ").result_set().status, AUTOCOMMIT);
}

#[test]
fn several_statements_need_the_option() {
    let server = Server::start();
    let mut client = server.connect_raw();
    let both = "SET @a = 1; SELECT @a";
    assert_eq!(client.query(both), Reply::Error(1064));
    assert_eq!(client.query("SELECT @a IS NULL").value(), b"1");
    assert_eq!(client.command(b"\x1b\0\0").packet(), b"\xfe\0\0\x02\0");
    client.ok(both);
    assert_eq!(client.reply().value(), b"1");
    client.command(b"\x1b\x01\0").packet();
    assert_eq!(client.query(both), Reply::Error(1064));
}

#[test]
fn a_bad_command_gets_an_error_and_the_connection_goes_on() {
    let server = Server::start();
    let mut client = server.connect_raw();
    let commands: [(&[u8], u16); 13] = [
        (b"", 1047),
        (b"\x63", 1047),
        (b"\x1b\x09\0", 1047),
        (b"\x1b", 1835),
        (b"\x02", 1046),
        (b"\x02missing", 1049),
        (b"\x03", 1065),
        (b"\x04missing\0", 1146),
        (b"\x04unterminated", 1835),
        (b"\x17\x01\0", 1835),
        (b"\x17\xff\0\0\0\0\x01\0\0\0", 1243),
        (b"\x1a\xff\0\0\0", 1243),
        (b"\x19", 1835),
    ];
    for (payload, code) in commands {
        assert_eq!(client.command(payload).reply(), Reply::Error(code), "{payload:x?}");
    }
    assert_eq!(client.query("SELECT DATABASE()").value(), b"test");
    assert_eq!(client.command(b"\x01").reply(), Reply::Closed);
}

#[test]
fn commands_may_arrive_together_or_in_pieces() {
    let server = Server::start();
    let mut client = server.connect_raw();
    let query = b"\x09\0\0\0\x03SELECT 7";
    // More than the server reads at once, so that one of them straddles two reads.
    client.send_bytes(&query.repeat(1000), 1);
    for _ in 0..1000 {
        assert_eq!(client.reply().value(), b"7");
        client.send_bytes(b"", 1);
    }
    for byte in query {
        client.send_bytes(&[*byte], 1);
        thread::sleep(Duration::from_millis(2));
    }
    assert_eq!(client.reply().value(), b"7");
}

#[test]
fn statistics_and_field_lists_are_answered() {
    let server = Server::start();
    let mut client = server.connect_raw();
    assert!(client.command(b"\x09").packet().starts_with(b"Uptime: "));
    client.ok("CREATE TABLE `a``b` (id INT, name INT, nick INT)");
    client.command(b"\x04a`b\0N%");
    for name in ["name", "nick"] {
        let field = client.packet();
        assert!(field.starts_with(format!("\x03def\x04test\x03a`b\x03a`b\x04{name}").as_bytes()));
        assert!(field.ends_with(b"\0\0\xfb"));
    }
    assert_eq!(client.packet()[0], 0xFE);
}

fn session_id(client: &mut Client) -> u32 {
    String::from_utf8(client.query("SELECT CONNECTION_ID()").value()).unwrap().parse().unwrap()
}

#[test]
fn kill_query_ends_a_statement_but_not_its_transaction() {
    let server = Server::start();
    let (mut holder, mut victim) = (server.connect(), server.connect_raw());
    holder.run("CREATE TABLE t (id INT PRIMARY KEY)");
    holder.run("BEGIN");
    holder.run("INSERT INTO t VALUES (1)");
    let kill = format!("KILL QUERY {}", session_id(&mut victim));
    victim.ok("BEGIN");
    victim.ok("INSERT INTO t VALUES (2)");
    thread::scope(|scope| {
        let waiting = scope.spawn(|| victim.query("INSERT INTO t VALUES (1)"));
        eventually("the statement ends", || holder.run(&kill) == 0 && waiting.is_finished());
        assert_eq!(waiting.join().unwrap(), Reply::Error(1317));
    });
    // A kill that finds the session idle must not strike its next statement.
    holder.run(&kill);
    assert_eq!(victim.query("SELECT SUM(id) FROM t").value(), b"2");
}

#[test]
fn a_connection_that_ends_rolls_back() {
    let server = Server::start();
    let mut killer = server.connect_raw();
    killer.ok("CREATE TABLE t (id INT PRIMARY KEY)");
    let ways: [fn(&mut Client, Client, u32); 3] = [
        |killer, mut victim, id| {
            killer.ok(&format!("KILL CONNECTION {id}"));
            assert_eq!(victim.reply(), Reply::Closed);
        },
        // MySQL 8.4 has dropped this command, which older clients still send.
        |killer, mut victim, id| {
            killer.command(&[b"\x0c", &id.to_le_bytes()[..]].concat()).reply().ok();
            assert_eq!(victim.reply(), Reply::Closed);
        },
        |_, victim, _| drop(victim),
    ];
    for (row, end) in ways.into_iter().enumerate() {
        let (mut victim, insert) = (server.connect_raw(), format!("INSERT INTO t VALUES ({row})"));
        let id = session_id(&mut victim);
        victim.ok("BEGIN");
        victim.ok(&insert);
        end(&mut killer, victim, id);
        assert_eq!(killer.ok(&insert).affected_rows, 1);
    }
    assert_eq!(killer.query("KILL 999999"), Reply::Error(1094));
    killer.ok("COMMIT RELEASE");
    assert_eq!(killer.reply(), Reply::Closed);
}
