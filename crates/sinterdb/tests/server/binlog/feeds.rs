//! Naming queues, and who may send what to them. `tests/replication` has real brokers.

use std::net::TcpListener;

use mysql::Conn;
use tempfile::TempDir;

use crate::lifecycle::{assert_refused, on_free_port};
use crate::support::raw::{Client, Handshake};
use crate::support::{Server, Sql};

#[test]
fn a_wrong_queue_is_refused_without_showing_its_password() {
    let directory = TempDir::new().unwrap();
    for (queues, cause) in [
        ("nats://ann:secret@127.0.0.1", "its name has only letters"),
        ("q=amqp://ann:secret@127.0.0.1", "'q' is of another kind"),
        ("q=nats://ann:secret@127.0.0.1:port", "invalid port number"),
        ("q=nats://ann:secret@127.0.0.1/orders", "has a path"),
        ("q=nats://127.0.0.1?password=secret", "only tls=on"),
        ("q=kafka://127.0.0.1?linger.ms=secret", "wrong property 'linger.ms'"),
        ("q=nats://ann:secret@127.0.0.1,q=kafka://127.0.0.1", "two queues have the name 'q'"),
    ] {
        let mut command = on_free_port(directory.path());
        assert_refused(command.args(["--queue", queues]), &[cause]);
        assert!(!String::from_utf8(command.output().unwrap().stderr).unwrap().contains("secret"));
    }
}

#[test]
fn a_feed_is_made_only_by_one_who_may_read_its_tables() {
    let silent_broker = TcpListener::bind("127.0.0.1:0").unwrap();
    let queue = format!("events=nats://{}", silent_broker.local_addr().unwrap());
    let server = Server::start_with(|command, directory| {
        command.args(["--listen", "127.0.0.1:0", "--queue", &queue, "--data"]).arg(directory);
    });
    Client::log_in(server.address, &Handshake::default()).ok("CREATE DATABASE test");
    let mut root = server.connect();
    root.run("CREATE TABLE orders (id INT PRIMARY KEY)");
    root.run("CREATE TABLE wages (id INT PRIMARY KEY)");
    root.run("CREATE USER ann");
    root.run("GRANT SELECT ON test.orders TO ann");
    let mut ann = Conn::new(server.driver_options().user(Some("ann"))).unwrap();
    let create = |tables: &str| format!("CREATE FEED f FOR {tables} INTO events FORMAT CANAL");
    assert_eq!(ann.error(&create("orders")), 1227);
    assert_eq!(ann.error("SHOW FEEDS"), 1227);

    root.run("GRANT REPLICATION_SLAVE_ADMIN ON *.* TO ann");
    assert_eq!(ann.error(&create("orders, wages")), 1142);
    assert_eq!(ann.error(&create("test.*")), 1044);
    ann.run(&create("orders"));
    assert_eq!(ann.rows("SHOW FEEDS").len(), 1);
}
