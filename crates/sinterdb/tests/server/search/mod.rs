//! ASYNC, SEARCH and FULLTEXT indexes. With `SINTER_TEST_SEARCH` the last two are in OpenSearch, and
//! with `SINTER_TEST_STORES` all are on a cluster.

mod large;
mod open_search;
mod plans;
mod predicates;
mod random;
mod recovery;

use mysql::Conn;

use crate::support::{Server, Sql, eventually};

/// Some columns of the index's row in `LOG_FED_INDEXES`.
#[track_caller]
fn status(session: &mut Conn, index: &str, columns: &str) -> String {
    session.row(&format!(
        "SELECT {columns} FROM information_schema.log_fed_indexes WHERE index_name = '{index}'"
    ))
}

#[track_caller]
fn uses(session: &mut Conn, index: &str) -> u64 {
    status(session, index, "uses").parse().unwrap()
}

#[track_caller]
fn await_all(session: &mut Conn, condition: &str) {
    let others =
        format!("SELECT 1 FROM information_schema.log_fed_indexes WHERE ({condition}) IS NOT TRUE");
    eventually(condition, || session.rows(&others).is_empty());
}

#[track_caller]
fn await_caught_up(session: &mut Conn) {
    await_all(session, "state = 'following' AND lag_milliseconds = 0");
}

/// The rows of a query that has `{hint}` after its table, once they are seen to come through the
/// index, and to be those of a scan.
#[track_caller]
fn through(session: &mut Conn, index: &str, sql: &str) -> Vec<String> {
    let before = status(session, index, "fallbacks");
    let used = uses(session, index);
    let rows = as_by_scan(session, index, sql);
    assert_eq!(status(session, index, "fallbacks"), before, "{sql}");
    assert!(uses(session, index) > used, "{index} was not read: {sql}");
    rows
}

/// The same, by whichever path.
#[track_caller]
fn as_by_scan(session: &mut Conn, index: &str, sql: &str) -> Vec<String> {
    let [found, scanned] = [&format!("FORCE INDEX ({index})"), "USE INDEX ()"].map(|hint| {
        let mut rows = session.rows(&sql.replace("{hint}", hint));
        if !sql.contains("ORDER BY") {
            rows.sort();
        }
        rows
    });
    assert!(
        found == scanned,
        "{index}: {sql}\nfound:   {:.2000}\nscanned: {:.2000}",
        found.join(" "),
        scanned.join(" ")
    );
    found
}

/// `rows` orders, of which one in a hundred has a "rare" note. Its indexes are yet to be made.
fn with_orders(server: &Server, rows: usize) -> Conn {
    let mut session = server.connect();
    session.run(
        "CREATE TABLE orders (id INT PRIMARY KEY, city VARCHAR(20), fare DECIMAL(8,2), driver INT, note TEXT)",
    );
    session.run("SET cte_max_recursion_depth = 1000000");
    session.run(&format!(
        "INSERT INTO orders WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {rows})
         SELECT i, ELT(1 + i % 3, 'Oslo', 'Zürich', 'Lima'), CRC32(i) % 10000 / 100, i * 7 % 1000,
                CONCAT(IF(i % 100, 'plain', 'rare'), REPEAT(' ride', i % 5)) FROM n"
    ));
    session
}

const FINDER: &str = "CREATE SEARCH INDEX finder ON orders (city, fare, driver, note)";
const BY_DRIVER: &str = "CREATE INDEX by_driver ON orders (driver, fare) ASYNC";
const SOME_DRIVERS: &str = "SELECT id FROM orders {hint} WHERE driver BETWEEN 100 AND 300";
