//! Packets that need several frames, and the limit on them.

use mysql::prelude::Queryable;

use super::PING;
use super::prepared::Statement;
use crate::support::raw::{Client, MAX_FRAME_BYTES, Reply};
use crate::support::{Server, Sql};

fn digits(length: usize) -> String {
    let mut digits = "0123456".repeat(length / 7 + 1);
    digits.truncate(length);
    digits
}

#[test]
fn packets_around_the_frame_size_travel_both_ways() {
    let server = Server::start_capped();
    let mut client = server.connect_raw();
    let command_overhead = "\x03SELECT '' AS a".len();
    let row_overhead = 4;
    for overhead in [command_overhead + 1, command_overhead, row_overhead + 1, row_overhead, 0] {
        let text = digits(MAX_FRAME_BYTES - overhead);
        let echoed = client.query(&format!("SELECT '{text}' AS a")).value();
        assert!(echoed == text.as_bytes(), "{overhead} bytes short of a frame");
    }
}

#[test]
fn a_driver_stores_and_fetches_a_value_of_three_frames() {
    let server = Server::start_capped();
    let mut connection = server.connect();
    connection.run("CREATE TABLE t (id INT PRIMARY KEY, body LONGBLOB)");
    let body = digits(2 * MAX_FRAME_BYTES + 1000).into_bytes();
    connection.exec_drop("INSERT INTO t VALUES (1, ?), (2, 'after')", (&body,)).unwrap();
    let fetched: Vec<Vec<u8>> = connection.exec("SELECT body FROM t ORDER BY id", ()).unwrap();
    assert!(fetched == [body, b"after".to_vec()]);
}

#[test]
fn many_rows_stream_and_an_error_may_end_them() {
    let server = Server::start_capped();
    let mut client = server.connect_raw();
    client.ok("CREATE TABLE t (id BIGINT PRIMARY KEY)");
    let rows: Vec<_> = (1..=3000).map(|id| format!("({id})")).collect();
    client.ok(&format!("INSERT INTO t VALUES {}", rows.join(",")));
    assert_eq!(client.query("SELECT id, REPEAT('x', 300) FROM t").result_set().rows.len(), 3000);
    let overflows_late = format!("SELECT id + {}, REPEAT('x', 300) FROM t", i64::MAX - 2900);
    assert_eq!(client.query(&overflows_late), Reply::Error(1690));
    client.command(PING).reply().ok();
}

#[test]
fn a_packet_past_the_limit_is_refused() {
    const LIMIT: usize = 1 << 20;
    let server = Server::start_capped();
    server.connect().run(&format!("SET GLOBAL max_allowed_packet = {LIMIT}"));
    let padded = |length: usize| format!("DO 1{}", " ".repeat(length - "\x03DO 1".len()));
    server.connect_raw().ok(&padded(LIMIT - 1));
    for length in [LIMIT + 1, MAX_FRAME_BYTES + 10] {
        let mut client = server.connect_raw();
        assert_eq!(client.query(&padded(length)), Reply::Error(1153));
        assert_eq!(client.reply(), Reply::Closed);
    }

    let mut client = server.connect_raw();
    let statement = Statement::prepare(&mut client, "DO ?");
    (0..3).for_each(|_| statement.send_long_data(&mut client, 0, &vec![0; LIMIT / 2]));
    assert_eq!(statement.execute(&mut client, b"\0\x01\xfc\0").reply(), Reply::Error(1105));
}

#[test]
fn a_stranger_that_announces_a_huge_packet_is_refused() {
    let server = Server::start_capped();
    let mut client = Client::open(server.address);
    client.packet();
    client.send_bytes(b"\xff\xff\xff\x01", 2);
    assert_eq!([client.reply(), client.reply()], [Reply::Error(1153), Reply::Closed]);
}
