//! Indexes on properties, against a schemaless table that has none.

use mysql::Conn;
use mysql::prelude::Queryable;
use rand::prelude::*;

use crate::support::{Server, Sql};

/// Of every kind, with many that are equal or nearly so. NULL leaves the property out.
const VALUES: &[&str] = &[
    "NULL",
    "NULL",
    "0",
    "-0e0",
    "1",
    "1.0",
    "1e0",
    "-1.5",
    "12",
    "1e-300",
    "1e300",
    "9007199254740992e0",
    "9007199254740993",
    "18446744073709551615",
    "-9223372036854775808",
    "123456789012345678901234567890.5",
    "''",
    "'1'",
    "'a'",
    "'A'",
    "'a '",
    "'ab'",
    "'é'",
    "'true'",
    "CONCAT(REPEAT('a', 5000), 'x')",
    "CONCAT(REPEAT('a', 5000), 'y')",
    "X'61'",
    "X'6100'",
    "X'6101'",
    "X'61FF'",
    "TRUE",
    "FALSE",
    "DATE '2024-01-31'",
    "'2024-01-31'",
    "TIMESTAMP '2024-01-31 00:00:00.5'",
    "TIME '-10:00:00'",
    "TIME '-09:00:00'",
    "TIME '10:00:00'",
    "TIME '100:00:00'",
    "JSON_ARRAY()",
    "JSON_ARRAY(1)",
    "JSON_ARRAY(1.0, 'a')",
    "JSON_OBJECT('a', 1)",
    "JSON_OBJECT('a', 1e0)",
];

/// Clauses, each with the index that must serve it, if one can. `#` is any of the values.
const SEARCHES: &[(Option<&str>, &str)] = &[
    (Some("by_a"), "WHERE a = # ORDER BY id"),
    (Some("by_a"), "WHERE a IN (#, #, #) ORDER BY id"),
    (Some("by_a"), "WHERE a > # ORDER BY id"),
    (Some("by_a"), "WHERE NOT a = # ORDER BY id"),
    (Some("by_a"), "WHERE a BETWEEN # AND # ORDER BY a, b DESC, id"),
    (Some("by_a"), "WHERE a = # ORDER BY b DESC, id LIMIT 3"),
    (Some("by_a"), "WHERE a = # AND b <= # ORDER BY id"),
    (Some("by_a"), "WHERE a = # AND b IS NULL ORDER BY id"),
    (Some("by_a"), "WHERE a IS NOT NULL ORDER BY a DESC, b, id DESC LIMIT 90"),
    (Some("by_a"), "WHERE (a, b) > (1, 'a') ORDER BY id"),
    (Some("by_a"), "WHERE (a, b) IN ((#, #), (#, #)) ORDER BY id"),
    (Some("by_a"), "WHERE a LIKE 'a%' ORDER BY id"),
    (Some("by_a"), "WHERE a LIKE '1%' OR a LIKE '[1%' OR a LIKE 'tr_e' ORDER BY a, id"),
    (Some("by_b"), "WHERE b < # ORDER BY b DESC, id LIMIT 40"),
    (Some("by_b"), "WHERE b LIKE '2024-%' OR b LIKE '-%' ORDER BY id"),
    (Some("mixed"), "WHERE c = 1 ORDER BY b, id"),
    (Some("mixed"), "WHERE c = 2 AND b >= # ORDER BY id"),
    (None, "WHERE (a, b) > (#, #) ORDER BY id"),
    (None, "WHERE a IS NULL ORDER BY id"),
    (None, "WHERE a <=> # ORDER BY id"),
    (None, "WHERE a = # OR a IS NULL ORDER BY id"),
    (None, "WHERE a = # OR b = # ORDER BY id"),
    (None, "ORDER BY a, b DESC, id LIMIT 30"),
];

fn filled(template: &str, random: &mut StdRng) -> String {
    let pieces = template.split('#').map(str::to_owned);
    pieces.reduce(|text, piece| text + VALUES.choose(random).unwrap() + &piece).unwrap()
}

/// The key and the remarks that EXPLAIN gives for a table.
fn access(client: &mut Conn, query: &str, table: &str) -> (String, String) {
    let lines = client.rows(&format!("EXPLAIN {query}"));
    let mut lines = lines.iter().map(|line| line.split('|').collect::<Vec<_>>());
    let line = lines.find(|line| line[2] == table).unwrap();
    (line[6].to_owned(), line[11].to_owned())
}

fn change_both(client: &mut Conn, round: u32, random: &mut StdRng) {
    let row = |_| filled(&format!("({}, {round} % 3, #, #)", random.random_range(0..400)), random);
    let rows = [(); 80].map(row).join(",");
    for change in [
        format!("REPLACE INTO TABLE_NAME (id, c, a, b) VALUES {rows}"),
        filled("UPDATE TABLE_NAME SET a = b, b = # WHERE a = # OR b = #", random),
        filled("DELETE FROM TABLE_NAME WHERE a = #", random),
    ] {
        let [expected, counted] =
            ["plain", "indexed"].map(|table| client.run(&change.replace("TABLE_NAME", table)));
        assert_eq!(counted, expected, "{change}");
    }
}

#[test]
fn indexes_on_properties_are_used_and_change_no_answer() {
    let server = Server::start();
    let (mut client, mut random) = (server.connect(), StdRng::seed_from_u64(4));
    client.run("CREATE TABLE plain (id INT PRIMARY KEY, c INT, body JSON) PROPERTIES = body");
    client.run("CREATE TABLE indexed LIKE plain");
    client.run("CREATE INDEX by_a ON indexed (a, b DESC)");
    change_both(&mut client, 0, &mut random);
    client.run("ALTER TABLE indexed ADD INDEX by_b (b DESC), ADD INDEX mixed (c, b)");
    for round in 1..12 {
        client.run("BEGIN");
        change_both(&mut client, round, &mut random);
        for (index, clauses) in SEARCHES {
            let clauses = filled(clauses, &mut random);
            let forced = format!("FORCE INDEX ({})", index.unwrap_or("by_a, by_b"));
            let query = |table: &str| format!("SELECT id FROM {table} {clauses}");
            let expected = client.rows(&query("plain"));
            for table in ["indexed".to_owned(), format!("indexed {forced}")] {
                assert_eq!(client.rows(&query(&table)), expected, "{table} {clauses}");
            }
            if let Some(index) = index {
                let (key, _) = access(&mut client, &query(&format!("indexed {forced}")), "indexed");
                assert_eq!(key, *index, "{clauses}");
            }
        }
        for query in [
            "SELECT COUNT(*), MIN(a) <=> (SELECT MIN(a) FROM plain) FROM TABLE_NAME",
            "SELECT MAX(b) <=> (SELECT MAX(b) FROM plain) FROM TABLE_NAME",
            "SELECT MIN(id), COUNT(*) FROM TABLE_NAME WHERE a IS NOT NULL GROUP BY a ORDER BY a",
            "SELECT p.id, t.id FROM plain p LEFT JOIN TABLE_NAME t ON t.a = p.b WHERE p.id < 30 ORDER BY 1, 2",
        ] {
            let [expected, found] =
                ["plain", "indexed"].map(|table| client.rows(&query.replace("TABLE_NAME", table)));
            assert_eq!(found, expected, "{query}");
        }
        client.run("COMMIT");
    }
    assert!(client.row("CHECK TABLE indexed").ends_with("OK"));
}

#[test]
fn a_feed_is_read_in_order_from_its_index() {
    let server = Server::start();
    let mut client = server.connect();
    client.run("CREATE TABLE entries (id BINARY(16) PRIMARY KEY DEFAULT (UUID_V7()), body JSON) PROPERTIES = body");
    client.run("INSERT INTO entries (user_id, title, published) VALUES (7, 'Hello', 1235697046)");
    client.run("CREATE INDEX by_user ON entries (user_id, published) SHARD BY (user_id)");
    client.run(
        "INSERT INTO entries (user_id, title) VALUES (7, 'Draft'), (8, 'Other'), (NULL, 'None')",
    );
    let feed = "SELECT title FROM entries WHERE user_id = 7 ORDER BY published DESC LIMIT 20";
    assert_eq!(client.rows(feed), ["Hello", "Draft"]);
    let (key, remarks) = access(&mut client, feed, "entries");
    assert!(key == "by_user" && !remarks.contains("filesort"), "{key}: {remarks}");
    let tree = client.row(&format!("EXPLAIN FORMAT=TREE {feed}"));
    assert!(tree.contains("using by_user (user_id)"), "{tree}");

    // A driver's string is text if it happens to be UTF-8, and otherwise binary.
    for link in [&b"plain"[..], b"\xFF\x00"] {
        client.exec_drop("INSERT INTO entries (link, n) VALUES (?, ?)", (link, u64::MAX)).unwrap();
        let found: Vec<(Vec<u8>, u64)> =
            client.exec("SELECT link, n FROM entries WHERE link = ?", (link,)).unwrap();
        assert_eq!(found, [(link.to_vec(), u64::MAX)]);
    }
}

#[test]
fn a_property_finds_the_rows_of_a_typed_column_through_its_index() {
    let server = Server::start();
    let mut client = server.connect();
    client.run("CREATE TABLE bag (id INT AUTO_INCREMENT PRIMARY KEY, body JSON) PROPERTIES = body");
    client.run(&format!("INSERT INTO bag (a) VALUES ({})", VALUES.join("), (")));
    for (column, values) in [
        (
            "BIGINT UNSIGNED",
            "(0), (1), (9007199254740992), (9007199254740993), (18446744073709551615)",
        ),
        ("DECIMAL(40,2)", "(1), (-1.5), (123456789012345678901234567890.5)"),
        ("VARCHAR(20)", "('a'), ('A'), ('e'), ('é'), ('1'), ('2024-01-31'), ('10:00:00')"),
        ("CHAR(3) CHARSET latin1", "('a'), ('é'), ('')"),
        ("VARBINARY(3)", "('a'), (X'61FF'), ('1')"),
        ("DATE", "('2024-01-31'), ('2024-02-01')"),
        ("DATETIME(1)", "('2024-01-31'), ('2024-01-31 00:00:00.5')"),
    ] {
        client.run(&format!(
            "CREATE TABLE typed (v {column}, n INT AUTO_INCREMENT PRIMARY KEY, KEY (v))"
        ));
        // A table of a few rows would be hashed instead.
        client.run(&format!("INSERT INTO typed (v) VALUES {values}{}", ", (NULL)".repeat(2000)));
        let [scanned, searched] = ["IGNORE", "FORCE"].map(|hint| {
            format!(
                "SELECT id, n FROM bag STRAIGHT_JOIN typed {hint} INDEX (v) ON v = a ORDER BY id, n"
            )
        });
        let expected = client.rows(&scanned);
        assert!(!expected.is_empty(), "{column}");
        assert_eq!(client.rows(&searched), expected, "{column}");
        let plan = client.row(&format!("EXPLAIN FORMAT=TREE {searched}"));
        assert!(plan.contains("Index lookup on typed using v"), "{column}: {plan}");
        client.run("DROP TABLE typed");
    }
}

#[test]
fn an_index_that_is_added_together_with_the_properties_is_sparse() {
    let server = Server::start();
    let mut client = server.connect();
    client.run("CREATE TABLE t (id INT PRIMARY KEY, body JSON)");
    client.run(r#"INSERT INTO t VALUES (1, '{"a": 1}'), (2, '{}'), (3, NULL)"#);
    client.run("ALTER TABLE t PROPERTIES = body, ADD INDEX (a)");
    assert!(client.row("CHECK TABLE t").ends_with("OK"));
}

#[test]
fn a_statement_sets_no_more_properties_than_a_table_has_columns() {
    let server = Server::start();
    let mut client = server.connect();
    client.run("CREATE TABLE t (body JSON) PROPERTIES = body");
    let set = |count| (0..count).map(|n| format!("p{n} = {n}")).collect::<Vec<_>>().join(",");
    for verb in ["INSERT", "UPDATE"] {
        client.run(&format!("{verb} t SET {}", set(1017)));
        assert_eq!(client.error(&format!("{verb} t SET {}", set(1018))), 1117);
    }
    assert_eq!(client.row("SELECT JSON_LENGTH(body), p1016 FROM t"), "1017|1016");
}

#[test]
fn an_entry_stays_right_when_its_property_changes_to_an_equal_value() {
    let server = Server::start();
    let mut client = server.connect();
    client.run("CREATE TABLE t (body JSON, UNIQUE KEY (a)) PROPERTIES = body");
    client.run("INSERT INTO t (a, n) VALUES (0e0, 0)");
    for value in ["-0e0", "0", "0.00"] {
        assert_eq!(client.run(&format!("UPDATE t SET a = {value}, n = n + 1 WHERE a = 0")), 1);
        assert!(client.row("CHECK TABLE t").ends_with("OK"), "{value}");
    }
}
