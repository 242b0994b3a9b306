//! Passwords, hosts, locks and TLS at login.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use mysql::ChangeUserOpts;
use mysql::prelude::Queryable;
use rustix::process::Signal;

use super::{log_in, refusal};
use crate::support::raw::{Client, Handshake, Reply};
use crate::support::{Server, Sql, error_code};

#[test]
fn only_the_current_password_lets_a_user_in() {
    let mut server = Server::start();
    for plugin in ["caching_sha2_password", "mysql_native_password"] {
        let mut root = server.connect();
        root.run(&format!("CREATE USER ann IDENTIFIED WITH {plugin} BY 'old'"));
        // With caching_sha2_password, the first login sends the password and the second a scramble.
        log_in(&server, "ann", "old").unwrap();
        let mut ann = log_in(&server, "ann", "old").unwrap();
        assert_eq!(ann.row("SELECT USER(), CURRENT_USER()"), "ann@localhost|ann@%");
        assert_eq!(ann.error("SET PASSWORD = 'new' REPLACE 'guess'"), 3891);
        ann.run("SET PASSWORD = 'new' REPLACE 'old'");
        for wrong in ["old", "", "new "] {
            assert_eq!(error_code(log_in(&server, "ann", wrong)), 1045, "{plugin} {wrong:?}");
        }

        server.stop(Signal::KILL);
        server.restart();
        log_in(&server, "ann", "new").unwrap();
        server.connect().run("DROP USER ann");
        assert_eq!(error_code(log_in(&server, "ann", "new")), 1045);
    }
    let mode = |name| fs::metadata(server.directory().join(name)).unwrap().permissions().mode();
    assert_eq!(
        ["tls-key.pem", "rsa-key.pem", "."].map(|name| mode(name) & 0o777),
        [0o600, 0o600, 0o700]
    );
}

#[test]
fn an_unknown_user_looks_like_a_wrong_password() {
    let server = Server::start();
    let mut root = server.connect();
    root.run("CREATE USER ann IDENTIFIED BY 'right', bare");
    root.run("CREATE USER locked IDENTIFIED BY 'right' ACCOUNT LOCK");
    root.run("CREATE USER far@'192.0.2.%' IDENTIFIED BY 'wrong'");
    root.run("CREATE USER wary IDENTIFIED BY 'wrong' REQUIRE SSL");
    for user in ["ann", "bare", "locked", "far", "wary", "nobody"] {
        let handshake = Handshake { user, proof: &[7; 32], ..Handshake::default() };
        let mut client = Client::answer_greeting(server.address, &handshake.payload());
        assert_eq!(client.packet(), [1, 4], "{user} is asked for the password");
        assert_eq!(
            refusal(log_in(&server, user, "wrong")),
            format!("1045: Access denied for user '{user}'@'localhost' (using password: YES)")
        );
    }
    assert_eq!(error_code(log_in(&server, "locked", "right")), 3118);

    // Without TLS, a password that is not encrypted is not taken.
    let handshake = Handshake { user: "ann", proof: &[7; 32], ..Handshake::default() };
    let mut client = Client::answer_greeting(server.address, &handshake.payload());
    client.packet();
    client.send(b"right\0");
    assert_eq!([client.reply(), client.reply()], [Reply::Error(1045), Reply::Closed]);
}

#[test]
fn the_closest_host_picks_the_account() {
    let server = Server::start();
    let mut root = server.connect();
    for host in ["%", "127.%", "127.0.0.0/8", "localhost"] {
        root.run(&format!("CREATE USER ann@'{host}'"));
        let current = log_in(&server, "ann", "").unwrap().row("SELECT CURRENT_USER()");
        assert_eq!(current, format!("ann@{host}"));
    }
}

#[test]
fn a_change_of_user_leaves_none_of_the_old_rights() {
    let server = Server::start();
    let mut connection = server.connect();
    connection.run("CREATE USER ann IDENTIFIED WITH mysql_native_password BY 'right'");
    let as_ann = |password: &str| {
        let options = ChangeUserOpts::default().with_user(Some("ann".into()));
        options.with_pass(Some(password.into())).with_db_name(None)
    };
    connection.change_user(as_ann("right")).unwrap();
    assert_eq!(connection.error("USE test"), 1044);
    connection.reset().unwrap();
    assert_eq!(connection.row("SELECT CURRENT_USER()"), "ann@%");

    let mut connection = server.connect();
    assert_eq!(error_code(connection.change_user(as_ann("wrong"))), 1045);
    assert!(connection.query_drop("SELECT 1").is_err());
}

#[test]
fn the_server_can_insist_on_tls() {
    let server = Server::start();
    server.connect().run("SET GLOBAL require_secure_transport = ON");
    assert_eq!(error_code(log_in(&server, "root", "")), 3159);
}

#[test]
fn plain_text_after_a_request_for_tls_is_no_login() {
    let server = Server::start();
    let payload = Handshake { more_capabilities: 1 << 11, ..Handshake::default() }.payload();
    let mut client = Client::open(server.address);
    client.packet();
    let frame =
        |sequence, payload: &[u8]| [&[payload.len() as u8, 0, 0, sequence], payload].concat();
    client.send_bytes(&[frame(1, &payload[..32]), frame(2, &payload)].concat(), 3);
    const TLS_ALERT: u8 = 21;
    assert_eq!(client.bytes_until_closed().first(), Some(&TLS_ALERT));
}
