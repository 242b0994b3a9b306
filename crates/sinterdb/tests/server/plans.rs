//! What the planner chooses, as EXPLAIN shows it, and that no choice or spill changes an answer.

mod schema_changes;

use mysql::Conn;

use crate::support::{Server, Sql};

/// 2,000 orders of 200 customers. The customers from 190 on are missing.
fn shop(server: &Server) -> Conn {
    let mut connection = server.connect();
    for sql in [
        "SET cte_max_recursion_depth = 2000, sinter_batched_joins = ON",
        "CREATE TABLE customers (id INT PRIMARY KEY, code INT, name VARCHAR(20), UNIQUE KEY name (name))",
        "CREATE TABLE orders (id INT PRIMARY KEY, customer INT, day INT, total INT, note VARCHAR(40),
           KEY customer (customer, total), KEY day (day))",
        "INSERT INTO orders WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2000)
           SELECT i, NULLIF(i * 7 % 200, 0), i % 365, i * 7919 % 1009, MD5(i % 900) FROM n",
        "INSERT INTO customers SELECT id, id % 50, CONCAT('c', id) FROM orders WHERE id < 190",
    ] {
        connection.run(sql);
    }
    connection
}

/// Each query, with the lines of its plan. Each line has the fragments between `..` in order.
const PLANS: &[(&str, &[&str])] = &[
    (
        "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3) SELECT * FROM n",
        &[
            "Derived table",
            "Recursive union..rows=3 loops",
            "One row",
            "Filter: (i < 3)",
            "previous round..loops=3",
        ],
    ),
    (
        "SELECT * FROM orders WHERE id = 7",
        &["Single-row index lookup on orders using PRIMARY (id)..rows=1 loops"],
    ),
    (
        "SELECT * FROM orders WHERE id IN (7, 9, 1500)",
        &["Index range scan on orders using PRIMARY (id)..rows=3 loops"],
    ),
    (
        "SELECT * FROM orders WHERE day BETWEEN 3 AND 4",
        &[
            "Index range scan on orders using day (day), where (orders.day between 3 and 4)..rows=12 loops",
        ],
    ),
    (
        "SELECT total FROM orders WHERE customer = 7",
        &["Index lookup on orders using customer (customer), covering"],
    ),
    (
        "SELECT * FROM orders ORDER BY day DESC LIMIT 3",
        &["Limit: 3 row(s)", "Index scan on orders using day, backward..rows=3 loops=1"],
    ),
    (
        "SELECT * FROM orders ORDER BY note LIMIT 3",
        &[
            "Limit",
            "Sort: orders.note, keeping 3 row(s)",
            "Table scan on orders..rows=2000 loops=1",
        ],
    ),
    (
        "SELECT * FROM orders WHERE customer = 7 OR day = 1",
        &[
            "Index union..rows=15 loops",
            "using customer (customer)..rows=10 loops",
            "using day (day)..rows=5 loops",
        ],
    ),
    (
        "SELECT o.note FROM customers c JOIN orders o ON o.total = c.code",
        &["Nested loop inner join", "Table scan", "Hash lookup (", "Table scan..loops=1)"],
    ),
    (
        "SELECT * FROM orders o LEFT JOIN customers c ON c.id = o.customer ORDER BY o.id LIMIT 20",
        &[
            "Limit",
            "Batched lookup left join",
            "on o using PRIMARY..rows=20 loops=1",
            "lookup on c..loops=20",
        ],
    ),
    (
        "SELECT * FROM orders o LEFT JOIN customers c ON c.id = o.customer ORDER BY o.id LIMIT 20 FOR UPDATE",
        &[
            "Limit",
            "Nested loop left join",
            "on o using PRIMARY..rows=20 loops=1",
            "lookup on c..loops=20",
        ],
    ),
    (
        "SELECT customer, RANK() OVER (ORDER BY SUM(total)) FROM orders GROUP BY customer HAVING COUNT(*) > 9",
        &[
            "Window (order by sum(orders.total)): rank()",
            "Filter: (count(*) > 9)",
            "Group aggregate by orders.customer: sum(orders.total), count(*)..rows=200 loops",
            "Index scan on orders using customer, covering",
        ],
    ),
];

#[test]
fn explain_shows_the_choices() {
    let server = Server::start_embedded();
    let mut connection = shop(&server);
    for (query, expected) in PLANS {
        let plan = connection.row(&format!("EXPLAIN ANALYZE {query}"));
        let fits = |(line, expected): (&str, &&str)| {
            expected
                .split("..")
                .try_fold(line, |rest, fragment| Some(rest.split_once(fragment)?.1))
                .is_some()
        };
        assert!(
            plan.lines().count() == expected.len() && plan.lines().zip(*expected).all(fits),
            "{query}\n{plan}"
        );
    }
}

#[test]
fn explain_changes_no_row() {
    let server = Server::start();
    let mut connection = shop(&server);
    assert!(!connection.row("EXPLAIN FORMAT=TREE DELETE FROM orders").contains("actual"));
    assert!(connection.row("EXPLAIN ANALYZE DELETE FROM orders").contains("rows=2000 loops=1"));
    assert_eq!(connection.row("SELECT COUNT(*) FROM orders"), "2000");
}

/// Each query, after the operator of it that must spill.
const SPILLS: &[(&str, &str)] = &[
    ("Sort", "SELECT * FROM orders ORDER BY note, id"),
    ("Hash aggregate", "SELECT note, SUM(total), MAX(id) FROM orders GROUP BY note"),
    ("Remove duplicates", "SELECT DISTINCT note FROM orders"),
    ("Hash lookup", "SELECT a.id, b.id FROM orders a JOIN orders b ON a.note = b.note"),
    ("Except", "SELECT note FROM orders EXCEPT ALL SELECT note FROM orders WHERE id > 500"),
    ("Aggregate", "SELECT COUNT(DISTINCT note, total % 2), SUM(DISTINCT total), AVG(DISTINCT day) FROM orders"),
    (
        "Hash aggregate",
        "SELECT id % 3, COUNT(DISTINCT note), GROUP_CONCAT(DISTINCT total), JSON_ARRAYAGG(day), MIN(note)
         FROM orders GROUP BY 1",
    ),
    ("Group aggregate", "SELECT id % 2, COUNT(DISTINCT note) FROM orders GROUP BY 1 WITH ROLLUP"),
    (
        "Window",
        "SELECT id, MIN(note) OVER w, SUM(total) OVER w, LAG(note, 700) OVER w, CUME_DIST() OVER w FROM orders
         WINDOW w AS (PARTITION BY id % 2 ORDER BY day RANGE BETWEEN 120 PRECEDING AND 9 FOLLOWING)",
    ),
];

#[test]
fn spilling_changes_no_answer() {
    let server = Server::start();
    let mut connection = shop(&server);
    for (operator, query) in SPILLS {
        let [ample, scarce] = [("DEFAULT", false), ("16384", true)].map(|(bytes, must_spill)| {
            connection.run(&format!("SET sinter_work_memory = {bytes}"));
            let plan = connection.row(&format!("EXPLAIN ANALYZE {query}"));
            let spilled = plan
                .lines()
                .any(|line| line.contains(operator) && line.contains("spilled to disk"));
            assert_eq!(spilled, must_spill, "{query}\n{plan}");
            let mut rows = connection.rows(query);
            if *operator == "Hash aggregate" {
                rows.sort();
            }
            rows
        });
        assert!(ample == scarce, "{query}");
    }
}

#[test]
fn batches_give_the_rows_of_single_lookups_in_their_order() {
    let server = Server::start();
    let mut connection = shop(&server);
    for query in [
        "SELECT * FROM orders o LEFT JOIN customers c ON c.id = o.customer AND c.code > o.day WHERE o.id < 40",
        "SELECT * FROM customers c STRAIGHT_JOIN orders o ON o.customer = c.code WHERE c.id < 30 LIMIT 95",
        "SELECT * FROM orders o LEFT JOIN customers c ON c.name = CONCAT('C', o.total) WHERE o.id < 40",
        "SELECT * FROM customers c LEFT JOIN (orders o JOIN customers d ON d.id = o.day) ON o.customer = c.id
         WHERE c.id < 9",
    ] {
        let plan = connection.row(&format!("EXPLAIN FORMAT=TREE {query}"));
        assert!(plan.contains("Batched lookup"), "{query}\n{plan}");
        let single = connection.rows(&format!("{query} FOR SHARE"));
        for bytes in ["16384", "DEFAULT"] {
            connection.run(&format!("SET sinter_work_memory = {bytes}"));
            assert_eq!(connection.rows(query), single, "{query}");
        }
    }
}
