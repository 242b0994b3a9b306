//! Writes on a cluster give what they give on RocksDB, in few round trips.

use mysql::Conn;
use mysql::prelude::Queryable;
use rand::prelude::*;

use crate::support::{Server, Sql};

const TABLES: [(&str, &str); 6] = [
    ("parents", "id INT PRIMARY KEY, code TINYINT UNIQUE, link INT"),
    ("plain", "id INT AUTO_INCREMENT PRIMARY KEY, code TINYINT, link INT, KEY (link)"),
    ("keyless", "id INT, code TINYINT UNIQUE, link INT CHECK (link <> 7)"),
    ("drawn", "id INT PRIMARY KEY DEFAULT (NEXTVAL(s)), code TINYINT UNIQUE, link INT"),
    (
        "children",
        "id INT AUTO_INCREMENT PRIMARY KEY, code TINYINT UNIQUE, link INT,
         FOREIGN KEY (link) REFERENCES parents (id) ON DELETE CASCADE ON UPDATE SET NULL",
    ),
    (
        "tree",
        "id INT PRIMARY KEY, code TINYINT UNIQUE, link INT,
         FOREIGN KEY (link) REFERENCES tree (code2) ON DELETE SET NULL, code2 INT AS (id) STORED UNIQUE",
    ),
];

fn with_tables(server: &Server) -> Conn {
    let mut session = server.connect();
    session.run("CREATE SEQUENCE s");
    for (name, body) in TABLES {
        session.run(&format!("CREATE TABLE {name} ({body})"));
    }
    session.run("SET @v = 0, transaction_isolation = 'READ-COMMITTED'");
    session
}

fn statement(random: &mut StdRng) -> String {
    let (table, _) = TABLES.choose(random).unwrap();
    let (kind, count) = (random.random_range(0..12), random.random_range(1..6));
    let mut value = |odd: &str| match random.random_range(0..24) {
        0..6 => "DEFAULT".to_owned(),
        6 => odd.to_owned(),
        _ => random.random_range(1..16).to_string(),
    };
    let mut row = |_| format!("({}, {}, {})", value("40"), value("300"), value("@v := @v + 1"));
    let rows = (0..count).map(&mut row).collect::<Vec<_>>().join(", ");
    let into = format!("INTO {table} (id, code, link)");
    match kind {
        0..3 => format!("INSERT {into} VALUES {rows}"),
        3..6 => format!("INSERT IGNORE {into} VALUES {rows}"),
        6 => format!("INSERT {into} VALUES {rows} ON DUPLICATE KEY UPDATE code = code + 1"),
        7 => format!("REPLACE {into} VALUES {rows}"),
        8 => format!("INSERT IGNORE INTO {table} (code) SELECT code * 9 FROM parents ORDER BY id"),
        9 => format!(
            "UPDATE IGNORE {table} SET id = id + 1, code = code - 1 WHERE code < 9 ORDER BY code, id"
        ),
        10 => format!(
            "DELETE FROM {table} WHERE id % 3 = {count} OR id > 50 OR code > 20 ORDER BY id, code"
        ),
        _ => ["BEGIN", "COMMIT", "COMMIT", "ROLLBACK", "SAVEPOINT p"][count - 1].to_owned(),
    }
}

/// All that a client can learn of the statement's effects.
fn outcome(session: &mut Conn, sql: &str) -> Vec<String> {
    let mut outcome = vec![match session.query_drop(sql) {
        Ok(()) => format!(
            "{} {} {}",
            session.affected_rows(),
            session.last_insert_id(),
            session.info_str()
        ),
        Err(error) => error.to_string(),
    }];
    outcome.extend(session.rows("SHOW WARNINGS"));
    outcome.extend(session.rows("SELECT @v, LAST_INSERT_ID(), LASTVAL(s)"));
    let contents = TABLES.map(|(name, _)| format!("SELECT '{name}', id, code, link FROM {name}"));
    outcome.extend(session.rows(&format!("{} ORDER BY 1, 2, 3, 4", contents.join(" UNION ALL "))));
    outcome
}

#[test]
#[ignore = "needs storage servers: scripts/test-cluster runs it"]
fn random_writes_have_the_outcomes_of_the_embedded_store() {
    let servers = [Server::start_embedded(), Server::start()];
    let mut sessions = servers.each_ref().map(with_tables);
    let mut random = StdRng::seed_from_u64(1);
    for _ in 0..400 {
        let sql = statement(&mut random);
        let [expected, actual] = sessions.each_mut().map(|session| outcome(session, &sql));
        assert_eq!(actual, expected, "{sql}");
    }
}

/// Those that are not durable, and those that are.
fn round_trips(session: &mut Conn, sql: &str) -> (u64, u64) {
    let counts = |session: &mut Conn| {
        ["round_trips", "durable_round_trips"].map(|name| {
            let status = format!("SHOW SESSION STATUS LIKE 'Sinter_store_{name}'");
            session.query_first::<(String, u64), _>(status).unwrap().unwrap().1
        })
    };
    let before = counts(session);
    session.run(sql);
    let after = counts(session);
    let [all, durable] = [0, 1].map(|kind| after[kind] - before[kind]);
    (all - durable, durable)
}

#[test]
#[ignore = "needs storage servers: scripts/test-cluster runs it"]
fn an_async_index_costs_a_write_no_round_trip() {
    let server = Server::start();
    let mut session = server.connect();
    let mut inserts = |table: &str, mode: &str| {
        let columns = "id INT AUTO_INCREMENT PRIMARY KEY, v INT";
        session.run(&format!("CREATE TABLE {table} ({columns}, KEY (v) {mode})"));
        session.run(&format!("INSERT INTO {table} (v) VALUES (0)"));
        let insert =
            |v| round_trips(&mut session, &format!("INSERT INTO {table} (v) VALUES ({v})"));
        (1..=20).map(insert).max()
    };
    assert_eq!(inserts("later", "ASYNC"), Some((0, 1)));
    assert!(inserts("now", "") > Some((0, 1)));
}

#[test]
#[ignore = "needs storage servers: scripts/test-cluster runs it"]
fn many_rows_share_their_looks_for_duplicates_parents_and_children() {
    let server = Server::start();
    let mut session = server.connect();
    session.run("CREATE TABLE p (id INT AUTO_INCREMENT PRIMARY KEY, v INT)");
    session.run(
        "CREATE TABLE c (id BINARY(16) PRIMARY KEY DEFAULT (UUID_V7()), code INT UNIQUE, p INT,
         FOREIGN KEY (p) REFERENCES p (id))",
    );
    session.run("INSERT INTO p (v) VALUES (0)");
    assert_eq!(round_trips(&mut session, "INSERT INTO p (v) VALUES (0)"), (0, 1));

    let rows = Vec::from_iter((1..=1000).map(|number| format!("({number})"))).join(", ");
    for sql in [
        &format!("INSERT INTO p (v) VALUES {rows}"),
        "INSERT INTO c (code, p) SELECT id, id FROM p",
        "INSERT INTO c (code) SELECT id FROM p ON DUPLICATE KEY UPDATE p = NULL",
        "INSERT INTO p (v) SELECT code FROM c",
        "UPDATE c SET code = code + 5000, p = code - 5000",
        "DELETE FROM p WHERE id > 1002",
    ] {
        let (reads, writes) = round_trips(&mut session, sql);
        assert!(reads <= 30 && writes <= 6, "{reads} and {writes} round trips for {sql:.60}");
    }
    assert_eq!(session.row("SELECT COUNT(*), COUNT(p) FROM c"), "1002|1002");
    assert_eq!(session.row("SELECT COUNT(*) FROM p"), "1002");
}
