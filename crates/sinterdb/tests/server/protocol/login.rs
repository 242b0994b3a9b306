//! Logging in, and starting afresh on the same connection.

use mysql::Conn;
use mysql::prelude::Queryable;

use super::{AUTOCOMMIT, PING};
use crate::support::raw::{Client, Handshake, Reply};
use crate::support::{Server, Sql, error_code, eventually};

#[test]
fn the_greeting_names_the_version_the_session_and_a_new_challenge() {
    let server = Server::start_capped();
    let challenges = [(); 2].map(|()| {
        let mut client = Client::open(server.address);
        let greeting = client.packet();
        client.send(&Handshake::default().payload());
        client.reply().ok();
        let version = client.query("SELECT VERSION()").value();
        assert!(version.starts_with(b"8.4."));
        let rest = greeting.strip_prefix(&[b"\x0a", &version[..], b"\0"].concat()[..]).unwrap();
        let id = u32::from_le_bytes(rest[..4].try_into().unwrap());
        assert_eq!(client.query("SELECT CONNECTION_ID()").value(), id.to_string().as_bytes());
        assert_eq!(&rest[43..], b"\0caching_sha2_password\0");
        [&rest[4..12], &rest[31..43]].concat()
    });
    assert_ne!(challenges[0], challenges[1]);
}

#[test]
fn a_client_with_another_plugin_is_switched() {
    let server = Server::start_capped();
    let handshake = Handshake { plugin: "mysql_native_password", ..Handshake::default() };
    let mut client = Client::answer_greeting(server.address, &handshake.payload());
    let switch = client.packet();
    assert_eq!(switch.strip_prefix(b"\xfecaching_sha2_password\0").unwrap().len(), 21);
    client.send(b"");
    assert_eq!(client.reply().ok().status, AUTOCOMMIT);
}

#[test]
fn a_refused_login_ends_the_connection() {
    let server = Server::start_capped();
    let valid = Handshake::default().payload();
    for (payload, code) in [
        (Handshake { database: "missing", ..Handshake::default() }.payload(), 1049),
        (Handshake { user: "nobody", ..Handshake::default() }.payload(), 1045),
        (valid[..20].to_vec(), 1043),
        (b"\x05\0\0\0\0root\0\0".to_vec(), 1251),
    ] {
        let mut client = Client::answer_greeting(server.address, &payload);
        assert_eq!([client.reply(), client.reply()], [Reply::Error(code), Reply::Closed]);
    }
}

#[test]
fn a_client_that_trickles_its_login_runs_out_of_time() {
    let server = Server::start_capped();
    let mut settled = server.connect_raw();
    let mut client = Client::open(server.address);
    client.packet();
    client.send_bytes(b"\xff\0\0\x01", 2);
    // No single silence is near the limit, and the last byte is sent well before it.
    for _ in 0..4 {
        std::thread::sleep(sinter_types::limits::LOGIN_TIMEOUT / 5);
        client.send_bytes(b"x", 2);
    }
    assert_eq!([client.reply(), client.reply()], [Reply::Error(1159), Reply::Closed]);
    settled.command(PING).reply().ok();
}

#[test]
fn a_silent_client_is_told_why_it_is_dropped() {
    let server = Server::start_capped();
    let mut client = server.connect_raw();
    client.ok("SET wait_timeout = 1");
    client.send_bytes(b"", 0);
    assert_eq!([client.reply(), client.reply()], [Reply::Error(4031), Reply::Closed]);
}

#[test]
fn one_connection_too_many_gets_an_error_for_a_greeting() {
    let server = Server::start_capped();
    let mut first = server.connect_raw();
    first.ok("SET GLOBAL max_connections = 1");
    assert_eq!(Client::open(server.address).packet(), b"\xff\x10\x04Too many connections");
    drop(first);
    eventually("the place is free again", || Client::open(server.address).packet()[0] == 10);
}

#[test]
fn the_handshake_sets_the_collation() {
    let server = Server::start_capped();
    let handshake = Handshake { collation_id: 8, ..Handshake::default() };
    let mut client = Client::log_in(server.address, &handshake);
    assert_eq!(client.query("SELECT @@collation_connection").value(), b"latin1_swedish_ci");
    client.command(b"\x03CREATE DATABASE caf\xe9").reply().ok();
    client.command(b"\x02caf\xe9").reply().ok();
    assert_eq!(client.query("SELECT HEX(DATABASE())").value(), b"636166C3A9");
}

#[test]
fn reset_and_change_user_leave_nothing_of_the_session() {
    let server = Server::start_capped();
    server.connect().run("CREATE TABLE t (id INT PRIMARY KEY)");
    let ways: [fn(&mut Conn) -> mysql::Result<()>; 2] =
        [Conn::reset, |connection| connection.change_user(Default::default())];
    for start_afresh in ways {
        let mut connection = server.connect();
        let id = connection.row("SELECT CONNECTION_ID()");
        connection.run("SET @mine = 1, autocommit = 0, time_zone = '+01:00'");
        connection.run("INSERT INTO t VALUES (1)");
        let statement = connection.prep("SELECT 1").unwrap();

        start_afresh(&mut connection).unwrap();
        let state = "SELECT @mine, @@autocommit, @@time_zone, DATABASE(), CONNECTION_ID()";
        assert_eq!(connection.row(state), format!("NULL|1|SYSTEM|test|{id}"));
        assert_eq!(connection.row("SELECT COUNT(*) FROM t FOR UPDATE NOWAIT"), "0");
        assert_eq!(error_code(connection.exec_drop(statement, ())), 1243);
    }
}

#[test]
fn a_refused_change_of_user_ends_the_connection() {
    let server = Server::start_capped();
    let mut client = server.connect_raw();
    let switch = client.command(b"\x11root\0\0missing\0\xff\0caching_sha2_password\0").packet();
    assert_eq!(switch[0], 0xFE);
    client.send(b"");
    assert_eq!([client.reply(), client.reply()], [Reply::Error(1049), Reply::Closed]);
}
