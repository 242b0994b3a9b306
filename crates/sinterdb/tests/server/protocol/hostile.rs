//! Damaged packets and monstrous statements get an answer, and harm nobody else.
//!
//! A connection whose thread panics makes the server's exit status a failure, so these tests end by
//! stopping the server and looking at that.

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rustix::process::Signal;

use super::prepared::Statement;
use crate::support::Server;
use crate::support::raw::{Client, Handshake, Reply};

fn damage(original: &[u8], random: &mut StdRng) -> Vec<u8> {
    let mut bytes = original.to_vec();
    for _ in 0..random.random_range(1..4) {
        let place = random.random_range(0..=bytes.len());
        let byte =
            *[random.random(), random.random_range(0..16), 0, 0xFC, 0xFE].choose(random).unwrap();
        match random.random_range(0..8) {
            0 => bytes.truncate(place),
            1 | 2 => bytes.insert(place, byte),
            _ => bytes.get_mut(place).into_iter().for_each(|old| *old = byte),
        }
    }
    bytes
}

/// Skips the replies to a damaged command, up to the answer to a query that is sent after it.
fn is_still_served(client: &mut Client) -> bool {
    client.start_query("SELECT 'served' AS s");
    std::iter::from_fn(|| client.packet_of_any_exchange()).any(|packet| packet == b"\x06served")
}

#[test]
fn damaged_commands_are_survived() {
    let mut server = Server::start_capped();
    server
        .connect_raw()
        .ok("CREATE TABLE t (n INT, d DECIMAL(9,2), at DATETIME, span TIME, s TEXT)");
    let parameters = b"\0\x01\x03\0\xf6\0\x0c\0\x0b\0\xfd\0\x07\0\0\0\x041.25\
        \x0b\xe4\x07\x01\x02\x03\x04\x05\x06\0\0\0\x08\0\x01\0\0\0\x02\x03\x04\x02hi";
    let others: [&[u8]; 7] = [
        b"\x03SELECT n + 1, CONCAT(s, 'x') FROM t WHERE at > '2020-01-01' ORDER BY d LIMIT 1",
        b"\x16SELECT ? FROM t",
        b"\x18\x01\0\0\0\x04\0piece",
        b"\x1a\x01\0\0\0",
        b"\x04t\0%",
        b"\x02test",
        b"\x11root\0\0test\0\xff\0caching_sha2_password\0",
    ];
    let mut random = StdRng::seed_from_u64(2);
    let mut served = 0;
    for _ in 0..100 {
        let mut client = server.connect_raw();
        let insert = Statement::prepare(&mut client, "INSERT INTO t VALUES (?, ?, ?, ?, ?)");
        insert.execute(&mut client, parameters).reply().ok();
        for _ in 0..20 {
            insert.execute(&mut client, &damage(parameters, &mut random));
            assert!(is_still_served(&mut client));
        }
        for original in others {
            client.command(&damage(original, &mut random));
            served += usize::from(is_still_served(&mut client));
        }
    }
    // Only a command that became QUIT or CHANGE_USER may end its connection.
    assert!(served > 500, "{served}");
    assert!(server.stop(Signal::TERM).success());
}

#[test]
fn damaged_logins_and_frames_are_survived() {
    let mut server = Server::start_capped();
    let mut random = StdRng::seed_from_u64(3);
    let login = Handshake { database: "test", ..Handshake::default() }.payload();
    for _ in 0..300 {
        let damaged = damage(&login, &mut random);
        let mut client = Client::answer_greeting(server.address, &damaged);
        let asks_for_tls = damaged.len() >= 4 && damaged[1] & 0x08 != 0;
        if asks_for_tls {
            client.send(&login);
            assert!(!client.bytes_until_closed().is_empty(), "no alert");
        } else {
            client.packet();
        }
        let frames = damage(b"\x09\0\0\0\x03SELECT 1\x01\0\0\0\x0e", &mut random);
        server.connect_raw().send_bytes(&frames, 1);
    }
    let mut client = server.connect_raw();
    client.send_bytes(b"\x01\0\0\x03\x0e", 0);
    assert_eq!([client.reply(), client.reply()], [Reply::Error(1156), Reply::Closed]);
    assert!(server.stop(Signal::TERM).success());
}

#[test]
fn nesting_is_answered_or_refused_at_any_depth() {
    let mut server = Server::start_capped();
    let mut client = server.connect_raw();
    client.ok("CREATE TABLE t (n INT, KEY (n))");
    client.ok("INSERT INTO t VALUES (1)");
    for (before, after) in [
        ("(", ")"),
        ("- - ", ""),
        ("NOT NOT ", ""),
        ("ABS(", ")"),
        ("CAST(", " AS SIGNED)"),
        ("CASE WHEN n THEN ", " END"),
        ("n AND (0 OR ", ")"),
        ("n IN (", ", 7)"),
        ("n BETWEEN 0 AND (", ")"),
        ("(SELECT ", ")"),
        ("EXISTS (SELECT 1 FROM t WHERE ", ")"),
        ("", " * 1"),
        ("", " = 1"),
        ("", " IS NOT NULL"),
    ] {
        // Ends on the deepest statement that is accepted, which is the one that needs most stack.
        let (mut accepted, mut refused) = (0, 20_000);
        while accepted + 1 < refused {
            let depth = usize::midpoint(accepted, refused);
            let nested = format!("{}n{}", before.repeat(depth), after.repeat(depth));
            match client.query(&format!("SELECT {nested} AS a FROM t WHERE {nested} ORDER BY a")) {
                Reply::Error(_) => refused = depth,
                reply => {
                    assert_eq!(reply.value(), b"1", "{before}n{after} at depth {depth}");
                    accepted = depth;
                }
            }
        }
        assert!(accepted >= 50, "{before}n{after} nests only {accepted} deep");
    }
    let deep_json = format!("SELECT CAST('{}' AS JSON)", "[".repeat(100_000));
    assert!(matches!(client.query(&deep_json), Reply::Error(3141 | 3157)));
    assert!(server.stop(Signal::TERM).success());
}

#[test]
fn long_flat_expressions_are_answered() {
    let server = Server::start_capped();
    let mut client = server.connect_raw();
    client.ok("CREATE TABLE t (n INT, KEY (n))");
    client.ok("INSERT INTO t VALUES (-1), (49999)");
    let list =
        |term: fn(u32) -> String, between| (0..50_000).map(term).collect::<Vec<_>>().join(between);
    for (condition, expected) in [
        (list(|n| format!("n = {n}"), " OR "), "49999"),
        (list(|n| format!("n <> {n}"), " AND "), "-1"),
        (format!("n IN ({})", list(|n| n.to_string(), ",")), "49999"),
        (format!("CASE n {} END", list(|n| format!("WHEN {n} THEN 1"), " ")), "49999"),
    ] {
        let sum = client.query(&format!("SELECT SUM(n) FROM t WHERE {condition}")).value();
        assert_eq!(sum, expected.as_bytes(), "{condition:.40}");
    }
}
