//! What the recorded scripts cannot show of a statement: headings, messages, and being stopped.

use mysql::prelude::Queryable;

use crate::support::{Server, Sql, error_code, wait_until_running};

const TOO_MANY_COLUMNS: u16 = 1117;
const INTERRUPTED: u16 = 1317;

#[test]
fn a_merged_source_spells_the_headings_of_its_columns() {
    let server = Server::start();
    let mut session = server.connect();
    session.run("CREATE TABLE t (Abc INT)");
    session.run("CREATE VIEW v AS SELECT Abc FROM t");
    session.run("CREATE VIEW w AS SELECT abc FROM v");
    for (query, heading) in [
        ("SELECT table_name FROM information_schema.tables", "TABLE_NAME"),
        ("SELECT table_name AS table_name FROM information_schema.tables", "table_name"),
        ("SELECT * FROM (SELECT (table_name) FROM information_schema.tables) x", "TABLE_NAME"),
        ("SELECT id FROM information_schema.processlist", "id"),
        ("SELECT variable_name FROM performance_schema.session_variables", "variable_name"),
        ("SELECT ABC FROM t", "ABC"),
        ("SELECT v.ABC FROM v", "Abc"),
        ("SELECT * FROM w", "abc"),
        ("SELECT ABC FROM (SELECT * FROM t) x", "Abc"),
        ("SELECT ABC FROM (SELECT DISTINCT * FROM t) x", "ABC"),
    ] {
        let result = session.query_iter(query).unwrap();
        assert_eq!(result.columns().as_ref()[0].name_str(), heading, "{query}");
    }
}

#[test]
fn a_duplicate_timestamp_is_shown_in_the_time_zone_of_the_session() {
    let server = Server::start();
    let mut session = server.connect();
    session.run("SET time_zone = '+02:17'");
    session.run("CREATE TABLE t (at TIMESTAMP PRIMARY KEY)");
    session.run("INSERT INTO t VALUES ('2020-01-01 10:00:00'), ('2021-01-01')");
    for write in
        ["INSERT INTO t VALUES ('2020-01-01 10:00:00')", "UPDATE t SET at = 20200101100000"]
    {
        let error = session.query_drop(write).unwrap_err().to_string();
        assert!(error.contains("entry '2020-01-01 10:00:00' for key 't.PRIMARY'"), "{error}");
    }
}

#[test]
fn kill_stops_a_search_within_one_long_string() {
    let server = Server::start();
    let (mut searcher, mut killer) = (server.connect(), server.connect());
    searcher.run("SET @text = REPEAT('a', 4000000), @part = CONCAT(REPEAT('a', 2000000), 'b')");
    searcher.run("SET @pattern = CONCAT('%', @part), @mode = 'one'");
    let kill = format!("KILL QUERY {}", searcher.connection_id());
    for search in [
        "SELECT @text LIKE @pattern",
        "SELECT CAST(@text AS BINARY) LIKE @pattern",
        "SELECT JSON_SEARCH(JSON_ARRAY(@text), @mode, @pattern)",
        "SELECT LOCATE(@part, @text)",
    ] {
        std::thread::scope(|scope| {
            let running = scope.spawn(|| searcher.query_drop(search));
            wait_until_running(&mut killer, search);
            killer.run(&kill);
            assert_eq!(error_code(running.join().unwrap()), INTERRUPTED, "{search}");
        });
    }
}

#[test]
fn a_query_has_no_more_aggregates_than_it_may_have_columns() {
    let server = Server::start();
    let sums: Vec<_> = (0..=4096).map(|number| format!("SUM({number})")).collect();
    let query = format!("SELECT GREATEST({})", sums.join(", "));
    assert_eq!(server.connect().error(&query), TOO_MANY_COLUMNS);
}

#[test]
fn a_random_common_table_is_not_run_twice() {
    let server = Server::start();
    let mut client = server.connect();
    let with = "WITH draw AS (SELECT 1 AS n UNION ALL SELECT RAND())";
    assert_eq!(client.row(&format!("{with} SELECT COUNT(*) FROM draw")), "2");
    assert_eq!(client.error(&format!("{with} SELECT * FROM draw a JOIN draw b USING (n)")), 1235);
}
