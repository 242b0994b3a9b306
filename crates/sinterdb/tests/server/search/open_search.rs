//! What can go wrong between a server and OpenSearch.

use std::io::{self, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use rustix::process::Signal;

use super::*;

/// Passes connections on, except while it is cut.
struct Relay {
    address: SocketAddr,
    /// `None` while it is cut.
    open: Arc<Mutex<Option<Vec<TcpStream>>>>,
}

impl Relay {
    fn to(target: String) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let relay = Self {
            address: listener.local_addr().unwrap(),
            open: Arc::new(Mutex::new(Some(Vec::new()))),
        };
        let open = Arc::clone(&relay.open);
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let mut open = open.lock().unwrap();
                let Some(streams) = &mut *open else { continue };
                let server = TcpStream::connect(&target).unwrap();
                for (from, to) in [(&client, &server), (&server, &client)] {
                    let (mut from, mut to) = (from.try_clone().unwrap(), to.try_clone().unwrap());
                    to.set_nodelay(true).unwrap();
                    thread::spawn(move || io::copy(&mut from, &mut to));
                }
                streams.push(client);
            }
        });
        relay
    }

    fn cut(&self) {
        for stream in self.open.lock().unwrap().take().unwrap() {
            let _ = stream.shutdown(Shutdown::Both);
        }
    }

    fn mend(&self) {
        *self.open.lock().unwrap() = Some(Vec::new());
    }
}

fn address(server: &Server) -> String {
    let url = server.search.as_ref().expect("scripts/test-search names an OpenSearch");
    url.trim_start_matches("http://").to_owned()
}

/// Sends a request about all of the server's indexes, and returns the body of the answer.
fn ask(server: &Server, method: &str, action: &str, body: &str) -> String {
    let uuid = server.connect().row("SELECT @@server_uuid");
    let mut stream = TcpStream::connect(address(server)).unwrap();
    let head = format!("content-type: application/json\r\ncontent-length: {}", body.len());
    write!(stream, "{method} /sinter-{uuid}-*{action} HTTP/1.0\r\n{head}\r\n\r\n{body}").unwrap();
    let mut answer = String::new();
    stream.read_to_string(&mut answer).unwrap();
    assert!(answer.contains(" 200 OK"), "{answer}");
    answer.split_once("\r\n\r\n").unwrap().1.to_owned()
}

#[test]
#[ignore = "needs OpenSearch"]
fn an_outage_stops_no_write_and_hides_no_row() {
    let mut server = Server::start();
    let relay = Relay::to(address(&server));
    server.stop(Signal::TERM);
    server.search = Some(format!("http://user:secret@{}", relay.address));
    server.restart();
    let mut session = with_orders(&server, 3000);
    session.run(FINDER);
    through(&mut session, "finder", SOME_DRIVERS);

    relay.cut();
    session.run("UPDATE orders SET driver = 200, note = 'rare' WHERE id <= 50");
    assert!(as_by_scan(&mut session, "finder", SOME_DRIVERS).contains(&"1".to_owned()));
    assert_eq!(session.rows("SELECT id FROM orders WHERE MATCH (note) AGAINST ('rare')").len(), 80);
    assert_eq!(
        status(&mut session, "finder", "state, fallbacks > 0, error LIKE '%does not answer%'"),
        "failing|1|1"
    );
    assert_eq!(session.error("CREATE FULLTEXT INDEX words ON orders (note)"), 9300);
    relay.mend();
    await_caught_up(&mut session);
    through(&mut session, "finder", SOME_DRIVERS);

    // A read that has sent rows cannot start again.
    let mut gatekeeper = server.connect();
    gatekeeper.run("DO GET_LOCK('gate', 0)");
    let sql = "SELECT id FROM orders FORCE INDEX (finder) 
               WHERE driver >= 0 AND GET_LOCK('begun', id) AND GET_LOCK('gate', 60 + id)";
    thread::scope(|scope| {
        let reader = scope.spawn(|| session.error(sql));
        eventually("the read has its first page", || {
            gatekeeper.row("SELECT IS_FREE_LOCK('begun')") == "0"
        });
        relay.cut();
        gatekeeper.run("DO RELEASE_LOCK('gate')");
        assert_eq!(reader.join().unwrap(), 9302);
    });
    let repair = session.rows("REPAIR TABLE orders");
    assert!(repair.iter().any(|row| row.contains("|note|")), "{repair:?}");
    server.stop(Signal::TERM);
    assert!(!server.log().contains("secret"));
}

#[test]
#[ignore = "needs OpenSearch"]
fn refused_writes_are_made_later_and_a_deleted_index_is_built_anew() {
    let server = Server::start();
    let mut session = with_orders(&server, 300);
    session.run(FINDER);
    // The mark can still be written, and each bulk request succeeds with every item refused.
    ask(
        &server,
        "PUT",
        "/_mapping",
        r#"{"dynamic": "strict", "properties": {"mark": {"type": "keyword"}}}"#,
    );
    session.run("UPDATE orders SET driver = 200 WHERE id < 50");
    await_all(&mut session, "state = 'failing' AND error LIKE '%400%' AND lag_milliseconds > 0");
    through(&mut session, "finder", SOME_DRIVERS);
    through(&mut session, "finder", "SELECT COUNT(*) FROM orders {hint} WHERE driver = 200");
    ask(&server, "PUT", "/_mapping", r#"{"dynamic": false}"#);
    await_caught_up(&mut session);
    let expected = through(&mut session, "finder", SOME_DRIVERS);

    ask(&server, "DELETE", "", "");
    assert_eq!(as_by_scan(&mut session, "finder", SOME_DRIVERS), expected);
    await_caught_up(&mut session);
    assert_eq!(through(&mut session, "finder", SOME_DRIVERS), expected);

    session.run("DROP INDEX finder ON orders");
    eventually("it is deleted there", || ask(&server, "GET", "/_alias", "") == "{}");
}
