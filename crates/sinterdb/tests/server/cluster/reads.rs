//! What reads cost on a cluster, what EXPLAIN says of that, and what they see of another node's writes.

use std::thread;

use mysql::Conn;

use crate::support::{Server, Sql};

/// 1,000 photos of 100 users, in 50 albums.
fn gallery() -> (Server, Conn) {
    let server = Server::start();
    let mut connection = server.connect();
    for sql in [
        "CREATE TABLE users (id INT PRIMARY KEY, name VARCHAR(20), UNIQUE KEY name (name))",
        "CREATE TABLE photos (user INT, id INT, album INT, taken INT, PRIMARY KEY (user, id),
           KEY album (album), KEY taken (user, taken)) SHARD BY (user)",
        "INSERT INTO photos WITH RECURSIVE n (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 999)
           SELECT i % 100, i, i % 50, -i FROM n",
        "INSERT INTO users SELECT id, CONCAT('u', id) FROM photos WHERE id < 100",
        // The planner takes its samples.
        "EXPLAIN SELECT * FROM users, photos",
    ] {
        connection.run(sql);
    }
    (server, connection)
}

/// The statement's durable round trips, requests and round trips.
fn cost(connection: &mut Conn, sql: &str) -> Vec<u64> {
    let counts = |connection: &mut Conn| -> Vec<u64> {
        let rows = connection.rows("SHOW SESSION STATUS LIKE 'Sinter_store_%'");
        let own = rows.iter().filter(|row| !row.contains("background"));
        own.map(|row| row.split_once('|').unwrap().1.parse().unwrap()).collect()
    };
    let before = counts(connection);
    assert!(!connection.rows(sql).is_empty(), "{sql}");
    counts(connection).iter().zip(before).map(|(after, before)| after - before).collect()
}

#[test]
#[ignore = "needs storage servers: scripts/test-cluster runs it"]
fn a_row_takes_one_round_trip_by_its_primary_key_and_two_by_an_index() {
    let (_server, mut connection) = gallery();
    let point = "SELECT * FROM users WHERE id = 7";
    for (sql, expected) in [
        (point, [0, 1, 1]),
        ("SELECT * FROM users WHERE name = 'u7'", [0, 2, 2]),
        ("SELECT * FROM photos WHERE user = 7", [0, 1, 1]),
        ("SELECT * FROM photos WHERE user = 7 ORDER BY taken DESC LIMIT 3", [0, 2, 2]),
    ] {
        assert_eq!(cost(&mut connection, sql), expected, "{sql}");
    }
    for (sql, round_trips) in [
        ("SELECT * FROM users WHERE id IN (1, 3, 5, 7, 9, 11, 13, 15)", 1),
        ("SELECT * FROM photos WHERE album = 7", 2),
        ("SELECT * FROM photos WHERE album IN (7, 9, 11)", 2),
        ("SELECT * FROM photos ORDER BY album DESC LIMIT 10", 2),
        // Ten photos are looked up in batches of one, two, four and three.
        ("SELECT * FROM photos p STRAIGHT_JOIN users u ON u.id = p.id DIV 100 WHERE p.user = 0", 5),
    ] {
        assert_eq!(cost(&mut connection, sql)[2], round_trips, "{sql}");
    }
}

#[test]
#[ignore = "needs storage servers: scripts/test-cluster runs it"]
fn explain_shows_partitions_and_round_trips() {
    let (_server, mut connection) = gallery();
    for (sql, partitions) in [
        ("SELECT * FROM users WHERE id = 7", &["1 of 5"][..]),
        ("SELECT * FROM users WHERE id > 7", &["5 of 5"]),
        ("SELECT * FROM photos WHERE user = 7 AND id > 100", &["1 of 5"]),
        ("SELECT * FROM photos WHERE album = 7", &["1 of 5"]),
        ("SELECT * FROM photos WHERE album BETWEEN 7 AND 8", &["5 of 5"]),
        ("SELECT * FROM users u STRAIGHT_JOIN photos p ON p.user = u.id", &["5 of 5", "1 of 5"]),
    ] {
        let lines = connection.rows(&format!("EXPLAIN {sql}"));
        let shown: Vec<_> = lines.iter().map(|line| line.split('|').nth(3).unwrap()).collect();
        assert_eq!(shown, partitions, "{sql}");
    }
    let plan = connection.row("EXPLAIN ANALYZE SELECT album FROM photos WHERE album = 7");
    assert!(plan.contains("using album (album), in 1 of 5 partitions, where"), "{plan}");
    assert!(plan.contains("rows=20 loops=1 round_trips=2)"), "{plan}");
}

#[test]
#[ignore = "needs storage servers: scripts/test-cluster runs it"]
fn a_snapshot_has_what_another_node_committed_before_it_and_nothing_later() {
    let (server, mut reader) = gallery();
    let peer = server.start_peer();
    let mut writer = peer.connect();
    writer.run("UPDATE photos SET album = 70 WHERE album = 7");
    reader.run("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ");
    reader.run("START TRANSACTION WITH CONSISTENT SNAPSHOT");
    writer.run("UPDATE photos SET album = 71 WHERE album = 70");
    writer.run("DELETE FROM photos WHERE user < 50");
    writer.run("CREATE TABLE later (id INT PRIMARY KEY)");
    let counts =
        "SELECT (SELECT COUNT(*) FROM photos), (SELECT COUNT(*) FROM photos WHERE album = 70)";
    assert_eq!(reader.row(counts), "1000|20");
    assert_eq!(reader.error("SELECT * FROM later"), 1412);
    reader.run("COMMIT");
    assert_eq!(reader.row(counts), "500|0");
}

#[test]
#[ignore = "needs storage servers: scripts/test-cluster runs it"]
fn a_row_that_moves_between_the_indexes_of_an_or_comes_once() {
    let (server, mut reader) = gallery();
    reader.run("ALTER TABLE photos ADD cover INT, ADD KEY cover (cover)");
    let query = "SELECT COUNT(*), COUNT(DISTINCT id) FROM photos WHERE album = 7 OR cover = 7";
    assert!(reader.row(&format!("EXPLAIN FORMAT=TREE {query}")).contains("Index union"));
    let mut writer = server.connect();
    let writing = thread::spawn(move || {
        for _ in 0..30 {
            writer.run("UPDATE photos SET cover = 7, album = NULL WHERE user = 7");
            writer.run("UPDATE photos SET album = 7, cover = NULL WHERE user = 7");
        }
    });
    while !writing.is_finished() {
        assert_eq!(reader.row(query), "20|20");
    }
    writing.join().unwrap();
}
