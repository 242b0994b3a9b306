//! A commit that reaches its server, whose answer never comes back.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use super::*;

/// Its bytes in hexadecimal have no letter, so each backend writes it in one of two ways.
const FATAL: [&str; 2] = ["dispute", "64697370757465"];

/// Passes on the first request that has the fatal word, and then nothing until it is mended.
struct Relay {
    port: u16,
    is_cut: AtomicBool,
    is_mended: AtomicBool,
}

impl Relay {
    fn to(server: u16) -> Arc<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let relay = Arc::new(Self { port, is_cut: false.into(), is_mended: false.into() });
        let shared = Arc::clone(&relay);
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let Ok(server) = TcpStream::connect(("127.0.0.1", server)) else { continue };
                let back = (server.try_clone().unwrap(), client.try_clone().unwrap());
                for (from, to) in [(client, server), back] {
                    let relay = Arc::clone(&shared);
                    thread::spawn(move || (relay.carry(&from, &to), to.shutdown(Shutdown::Both)));
                }
            }
        });
        relay
    }

    fn carry(&self, mut from: &TcpStream, mut to: &TcpStream) -> io::Result<()> {
        to.set_nodelay(true)?;
        let mut buffer = vec![0; 1 << 16];
        loop {
            let length = from.read(&mut buffer)?;
            let is_closed =
                self.is_cut.load(Ordering::SeqCst) && !self.is_mended.load(Ordering::SeqCst);
            if length == 0 || is_closed {
                return Ok(());
            }
            let text = String::from_utf8_lossy(&buffer[..length]);
            self.is_cut.fetch_or(FATAL.iter().any(|word| text.contains(word)), Ordering::SeqCst);
            to.write_all(&buffer[..length])?;
        }
    }
}

#[test]
#[ignore = "needs real servers"]
fn a_commit_in_doubt_closes_the_connection() {
    let server = StorageServer::start();
    let relay = Relay::to(server.port);
    let url = server.url(NAME).replace(&server.port.to_string(), &relay.port.to_string());
    let node = Server::start_on(&Cluster::init(vec![url], 1));
    let mut connection = node.connect();
    connection.run("CREATE TABLE t (id INT PRIMARY KEY, word TEXT)");

    let answer =
        connection.query_drop(format!("INSERT INTO t VALUES (1, '{0}'), (2, '{0}')", FATAL[0]));
    assert!(!matches!(answer, Ok(()) | Err(mysql::Error::MySqlError(_))), "{answer:?}");
    assert_eq!(node.connect().error("SELECT * FROM t"), UNAVAILABLE);

    relay.is_mended.store(true, Ordering::SeqCst);
    let mut connection = once_it_serves(&node, "SELECT * FROM t");
    eventually("the commit shows", || connection.rows("SELECT id FROM t").len() == 2);
}
