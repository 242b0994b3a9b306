//! Statement statistics, sizes and the slow log.

use mysql::Conn;
use mysql::prelude::Queryable;
use rustix::process::Signal;
use serde_json::Value;
use sinter_types::limits::MAX_STATEMENT_SHAPES;

use crate::support::{Server, Sql};

const STATISTICS: &str = "information_schema.statement_statistics";

#[test]
fn statements_that_differ_only_in_values_count_together() {
    let server = Server::start();
    let mut client = server.connect();
    client.run("CREATE TABLE t (id INT PRIMARY KEY, k INT, note TEXT, KEY by_k (k))");
    client.run("INSERT INTO t VALUES (1, 5, 'secret'), (2, -5, NULL), (3, 5, x'41')");
    client.run("insert into t values (4,NULL,'it''s')");
    client.error("INSERT INTO t VALUES (4, 0, N'again')");
    client.run("SELECT note FROM t WHERE k = 5 /* secret */");
    client.exec_drop("SELECT note FROM t WHERE k = ?", (-5,)).unwrap();
    client.run("SELECT id FROM t WHERE id IN (1, 2) AND note IS NOT NULL");
    client.run("SELECT id FROM t WHERE id IN (1,2,3,4) AND note IS NOT NULL");
    client.run(&format!("UPDATE t SET note = '{}' WHERE id = 1", "secret".repeat(9000)));
    let shapes = format!(
        "SELECT shape, runs, errors, result_rows FROM {STATISTICS}
         WHERE db = 'test' AND shape REGEXP '^(INSERT|UPDATE|SELECT [in])' ORDER BY shape"
    );
    assert_eq!(
        client.rows(&shapes),
        [
            "INSERT INTO t VALUES (?, ...)|3|1|4",
            "SELECT id FROM t WHERE id IN (?, ...) AND note IS NOT NULL|2|0|4",
            "SELECT note FROM t WHERE k = ?|2|0|3",
            "UPDATE t SET note = ...|1|0|1",
        ]
    );
    let plan =
        client.row(&format!("SELECT plan FROM {STATISTICS} WHERE shape LIKE 'SELECT note%'"));
    assert!(plan.contains("by_k"), "{plan}");

    client.run("SELECT SLEEP(0.3)");
    for number in 0..2 * MAX_STATEMENT_SHAPES {
        client.run(&format!("DO @v{number}"));
    }
    let kept = format!(
        "SELECT COUNT(*) <= {MAX_STATEMENT_SHAPES}, SUM(shape = 'SELECT SLEEP(?)') FROM {STATISTICS}"
    );
    assert_eq!(client.row(&kept), "1|1");
}

#[test]
fn statistics_show_no_password_no_other_user_and_no_table_behind_a_view() {
    let server = Server::start();
    let mut root = server.connect();
    root.run("CREATE TABLE behind (id INT); CREATE VIEW front AS SELECT * FROM behind");
    root.run("CREATE USER ann IDENTIFIED BY 'phrase'; GRANT SELECT ON front TO ann");
    let mut ann =
        Conn::new(server.driver_options().user(Some("ann")).pass(Some("phrase"))).unwrap();
    ann.run("SELECT * FROM front");
    let all = format!("SELECT shape, plan FROM {STATISTICS}");
    let seen = ann.rows(&all).join("\n");
    assert!(seen.contains("SELECT * FROM front|NULL") && !seen.contains("behind"), "{seen}");
    let seen = root.rows(&all).join("\n");
    assert!(seen.contains("SELECT * FROM front") && !seen.contains("phrase"), "{seen}");
}

#[test]
fn sizes_follow_the_data() {
    let mut server = Server::start_embedded();
    let mut client = server.connect();
    client.run("CREATE TABLE t (id INT PRIMARY KEY, k INT, noise BLOB, KEY (k)); CREATE TABLE bare (id INT)");
    client.run(
        "INSERT INTO t WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000)
         SELECT i, i, RANDOM_BYTES(1000) FROM n",
    );
    server.stop(Signal::TERM);
    server.restart();
    let sizes = "SELECT table_name, ROUND(data_length / 1e6), index_length BETWEEN 1 AND 50000,
            data_length + index_length = (SELECT SUM(size_bytes) FROM information_schema.index_sizes i
                WHERE i.table_name = t.table_name)
        FROM information_schema.tables t WHERE table_schema = 'test'";
    assert_eq!(server.connect().rows(sizes), ["bare|0|0|1", "t|1|1|1"]);
}

#[test]
fn a_slow_statement_is_logged_as_json_without_its_values() {
    let mut server = Server::start_embedded_with(|command, _| {
        command.args(["--log", "json"]);
    });
    let mut client = server.connect();
    client.run("SET long_query_time = 0.05");
    assert_eq!(client.row("SELECT @@long_query_time"), "0.050000");
    client.run("SELECT SLEEP(0.06) AS `one\nline`, 'secret'");
    client.run("SET GLOBAL slow_query_log = OFF");
    client.run("SELECT SLEEP(0.06)");
    server.stop(Signal::TERM);
    let log = server.log();
    let lines = log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let slow: Vec<_> = lines.filter(|line| line["message"] == "slow statement").collect();
    assert_eq!(slow.len(), 1, "{log}");
    assert_eq!(slow[0]["shape"], "SELECT SLEEP(?) AS `one\nline`, ?");
    assert!(slow[0]["seconds"].as_f64().unwrap() >= 0.06 && slow[0]["user"] == "root", "{log}");
}
