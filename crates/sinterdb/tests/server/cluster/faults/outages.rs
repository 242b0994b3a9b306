//! What clients see while a storage server is down.

use std::collections::BTreeSet;

use rustix::process::Signal;

use super::*;

const ROWS: usize = 20;

/// Whether it worked. If not, it must have named the server.
#[track_caller]
fn works(connection: &mut Conn, sql: &str, down: &StorageServer) -> bool {
    match connection.query_drop(sql) {
        Ok(()) => true,
        Err(mysql::Error::MySqlError(error)) => {
            let is_named = error.message.contains(&format!("127.0.0.1:{}/{NAME}", down.port));
            assert!(error.code == UNAVAILABLE && is_named, "{sql}: {error}");
            false
        }
        Err(error) => panic!("{sql}: {error}"),
    }
}

/// Row by row, so that no row waits to be settled by another server's word.
fn create_tables(connection: &mut Conn) {
    connection.run("CREATE TABLE IF NOT EXISTS t (id INT PRIMARY KEY, n INT)");
    connection.run("CREATE TABLE IF NOT EXISTS numbered (id BIGINT AUTO_INCREMENT PRIMARY KEY)");
    for id in 0..ROWS {
        connection.run(&format!("REPLACE INTO t VALUES ({id}, 0)"));
    }
}

fn assert_partly_served(node: &Server, down: &StorageServer, ids: &mut BTreeSet<u64>) {
    // New clients are admitted too.
    let mut connection = node.connect();
    let mut served = |sql: &str| -> Vec<_> {
        let is_served =
            |id: &usize| works(&mut connection, &sql.replace('?', &id.to_string()), down);
        (0..ROWS).filter(is_served).collect()
    };
    let readable = served("SELECT n FROM t WHERE id = ?");
    assert!((1..ROWS).contains(&readable.len()), "{readable:?}");
    assert_eq!(served("UPDATE t SET n = n + 1 WHERE id = ?"), readable);
    assert!(!works(&mut connection, "SELECT COUNT(*) FROM t", down));

    let before = ids.len();
    for _ in 0..ROWS {
        if works(&mut connection, "INSERT INTO numbered VALUES ()", down) {
            assert!(ids.insert(connection.last_insert_id()));
        }
    }
    assert!(ids.len() > before);
}

#[test]
#[ignore = "needs real servers"]
fn what_needs_a_dead_server_names_it_and_the_rest_goes_on() {
    let mut servers = [(); 2].map(|()| StorageServer::start());
    let cluster = cluster_on(&servers, 4);
    let mut ids = BTreeSet::new();
    for down in [1, 0] {
        // It has leased no ids yet.
        let mut node = Server::start_on(&cluster);
        create_tables(&mut node.connect());

        servers[down].kill();
        assert_partly_served(&node, &servers[down], &mut ids);
        let status = cluster.command("status").output().unwrap();
        let table = String::from_utf8(status.stdout).unwrap();
        let line = table.lines().find(|line| line.contains(&format!(":{}/", servers[down].port)));
        assert!(!status.status.success() && line.unwrap().contains(" down "), "{table}");
        if down != 0 {
            let mut late = Server::start_on(&cluster);
            assert_partly_served(&late, &servers[down], &mut ids);
            assert!(late.stop(Signal::TERM).success());
        }

        servers[down].restart();
        let mut connection = once_it_serves(&node, "UPDATE t SET n = 0");
        let stored: Vec<u64> = connection.query("SELECT id FROM numbered ORDER BY id").unwrap();
        assert_eq!(stored, Vec::from_iter(ids.clone()));
        node.stop(Signal::TERM);
    }
}

#[test]
#[ignore = "needs real servers"]
fn a_server_that_hangs_is_given_up_and_taken_back() {
    let servers = [(); 2].map(|()| StorageServer::start());
    let node = Server::start_on(&cluster_on(&servers, 4));
    create_tables(&mut node.connect());
    servers[1].signal(Signal::STOP);
    assert_partly_served(&node, &servers[1], &mut BTreeSet::new());
    servers[1].signal(Signal::CONT);
    once_it_serves(&node, "UPDATE t SET n = 0");
}
