//! Aggregates over reads that are long enough to be shared between threads.

use mysql::Conn;

use crate::support::{Server, Sql};

const ROWS: u32 = 60_000;

fn with_rows(server: &Server) -> Conn {
    let mut session = server.connect();
    session.run(&format!(
        "CREATE TABLE t (id INT PRIMARY KEY, k INT, city VARCHAR(9), fare DECIMAL(8,2), ratio DOUBLE, KEY (k));
         SET cte_max_recursion_depth = {ROWS};
         INSERT INTO t WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {ROWS})
         SELECT i, NULLIF(i * 7919 % 1000, 3), CONCAT(IF(i % 3, 'c', 'C'), i DIV 7000), i % 977 / 4, 1e0 / i FROM n"
    ));
    session
}

#[test]
fn parts_add_up_to_what_one_pass_gives() {
    let server = Server::start_embedded();
    let mut session = with_rows(&server);
    session.run("SET @least = 500");
    for query in [
        "SELECT COUNT(*), COUNT(k), SUM(fare), AVG(k), MIN(ratio), MAX(fare), BIT_XOR(id) FROM t",
        "SELECT COUNT(*), SUM(fare) FROM t WHERE id > 59990 OR id % 50000 = 0",
        "SELECT COUNT(*), SUM(fare) FROM t WHERE id BETWEEN 5 AND 20000 OR id BETWEEN 30000 AND 55000",
        "SELECT COUNT(*), SUM(fare) FROM t WHERE fare < 0",
        "SELECT COUNT(*), SUM(fare) FROM t FORCE INDEX (k) WHERE k > 10",
        "SELECT city, COUNT(*), SUM(fare) FROM t GROUP BY city",
        "SELECT id % 20011 AS g, SUM(k) FROM t IGNORE INDEX (k) GROUP BY g",
        "SELECT SUM(ratio), STDDEV(k) FROM t",
        "SELECT COUNT(*) FROM t WHERE k + 0 > @least AND city <> DATABASE()",
        "SELECT COUNT(*) FROM t WHERE k + 0 > (SELECT 9 FROM t LIMIT 1)",
        "SELECT SUM(id DIV (id % 25000)), COUNT(*) FROM t",
    ] {
        // A locking read is never divided.
        let mut outcome = |clause| {
            let rows = session.rows(&format!("{query} {clause}"));
            (rows, session.rows("SHOW WARNINGS"))
        };
        assert_eq!(outcome(""), outcome("FOR SHARE"), "{query}");
    }
    assert_eq!(
        session.error("SELECT SUM(IF(id = 50000, 9223372036854775807, 0) + 1) FROM t"),
        1690
    );
}

#[test]
fn parts_see_the_snapshot_and_the_transactions_own_writes() {
    let server = Server::start_embedded();
    let (mut session, count) = (with_rows(&server), "SELECT COUNT(*) FROM t FORCE INDEX (k)");
    session.run("BEGIN");
    assert_eq!(session.row(count), "60000");
    server.connect().run("DELETE FROM t WHERE id % 1000 = 0");
    assert_eq!(session.row(count), "60000");
    session.run("DELETE FROM t WHERE id = 45001");
    assert_eq!(session.row(count), "59999");
    session.run("COMMIT");
    assert_eq!(session.row(count), "59939");
}
