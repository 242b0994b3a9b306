//! Which path the planner takes, and how many rows it then fetches.

use mysql::prelude::Queryable;

use super::*;
use crate::support::is_on_cluster;

/// The line of the table's read.
fn read_of(session: &mut Conn, sql: &str) -> String {
    let plan = session.row(&format!("EXPLAIN ANALYZE {sql}"));
    plan.lines().last().unwrap().trim_start().to_owned()
}

fn rows_given(read: &str) -> u64 {
    read.rsplit_once("rows=").unwrap().1.split(' ').next().unwrap().parse().unwrap()
}

#[test]
fn the_cheapest_index_is_chosen_and_does_what_it_can() {
    let server = Server::start();
    let mut session = with_orders(&server, 12_000);
    session.run(FINDER);
    session.run("CREATE INDEX by_fare ON orders (fare)");
    let ranges = "FROM orders WHERE fare > 70 AND driver < 100 AND city IN ('oslo', 'ZURICH')";
    // On a cluster, the sample that estimates come from is too rough for a table of this size.
    let hint = if is_on_cluster() || server.search.is_some() {
        "orders FORCE INDEX (finder)"
    } else {
        "orders"
    };
    let mut read = |sql: String| read_of(&mut session, &sql.replace("orders", hint));

    assert!(
        read(format!("SELECT * {ranges}"))
            .contains("Index search on orders using finder (city, fare, driver)")
    );
    for sql in [
        format!("SELECT COUNT(*) {ranges}"),
        format!("SELECT city, COUNT(id) {ranges} GROUP BY city"),
    ] {
        let line = read(sql);
        assert!(line.contains("counting") && line.ends_with("(never executed)"), "{line}");
    }
    for inexact in ["AND id % 2", "AND city LIKE 'os%'"] {
        assert!(!read(format!("SELECT COUNT(*) {ranges} {inexact}")).contains("counting"));
    }
    for sql in [
        format!("SELECT * {ranges} ORDER BY driver DESC, city LIMIT 5"),
        "SELECT * FROM orders WHERE MATCH (note) AGAINST ('rare ride') LIMIT 5".to_owned(),
    ] {
        let line = read(sql);
        assert!(line.contains("first rows only") && rows_given(&line) == 5, "{line}");
    }
    assert!(
        read_of(&mut session, "SELECT * FROM orders WHERE fare = 12.34 AND driver < 500")
            .contains("by_fare")
    );
    assert!(
        read_of(&mut session, "SELECT * FROM orders WHERE id = 5 AND driver < 500")
            .contains("PRIMARY")
    );
}

#[test]
fn only_read_committed_locks_through_a_log_fed_index() {
    let server = Server::start();
    let (mut session, mut other) = (with_orders(&server, 1000), server.connect());
    session.run(BY_DRIVER);
    let update = "UPDATE orders FORCE INDEX (by_driver) SET fare = fare + 1 WHERE driver = 7";
    let prepared = session.prep(update).unwrap();
    other.run("SET innodb_lock_wait_timeout = 1");

    session.run("SET transaction_isolation = 'READ-COMMITTED'");
    other.run("INSERT INTO orders (id, driver, fare) VALUES (2000, 7, 1)");
    session.exec_drop(&prepared, ()).unwrap();
    assert_eq!((session.affected_rows(), uses(&mut session, "by_driver")), (2, 1));

    session.run("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ");
    session.run("BEGIN");
    session.exec_drop(&prepared, ()).unwrap();
    assert_eq!((session.affected_rows(), uses(&mut session, "by_driver")), (2, 1));
    assert_eq!(other.error("INSERT INTO orders (id, driver) VALUES (2001, 7)"), 1205);
}

#[test]
fn joins_and_parameters_go_through_the_indexes() {
    let server = Server::start();
    let mut session = with_orders(&server, 1000);
    session.run(FINDER);
    session.run(BY_DRIVER);
    session.run("CREATE TABLE drivers (id INT PRIMARY KEY, wish TEXT)");
    session
        .run("INSERT INTO drivers VALUES (7, 'rare'), (700, 'rare'), (14, 'ride'), (5000, NULL)");
    for index in ["finder", "by_driver"] {
        let join = "SELECT d.id, o.id FROM drivers d LEFT JOIN orders o {hint} ON o.driver = d.id";
        assert_eq!(through(&mut session, index, join).len(), 4);
    }
    let wishes = "SELECT id, (SELECT COUNT(*) FROM orders {hint} WHERE MATCH (note) AGAINST (wish)) FROM drivers";
    assert_eq!(through(&mut session, "finder", wishes), ["14|800", "5000|0", "700|10", "7|10"]);

    let search = "SELECT id FROM orders FORCE INDEX (finder)
                  WHERE MATCH (note) AGAINST (? IN BOOLEAN MODE) AND id > ? ORDER BY driver LIMIT ?";
    let (search, used) = (session.prep(search).unwrap(), uses(&mut session, "finder"));
    assert_eq!(session.exec::<u32, _, _>(&search, ("rare", 0, 2)).unwrap(), [1000, 300]);
    assert_eq!(session.exec::<u32, _, _>(&search, ("+pl* -ride", 500, 1)).unwrap(), [715]);
    assert_eq!(uses(&mut session, "finder"), used + 2);
}

#[test]
fn a_required_index_is_suggested_and_then_serves() {
    let server = Server::start();
    let mut session = with_orders(&server, 10);
    session.run("CREATE TABLE entries (id INT PRIMARY KEY, body JSON) PROPERTIES = body");
    session.run("SET sinter_require_index = ON");
    for (sql, expected) in [
        (
            "SELECT * FROM orders WHERE fare > 5 AND city = 'Oslo'",
            "INDEX `by_city_fare` ON `test`.`orders` (`city`, `fare`)",
        ),
        (
            "SELECT * FROM orders WHERE fare > 5 AND driver < 9",
            "SEARCH INDEX `by_fare_driver` ON `test`.`orders` (`fare`, `driver`)",
        ),
        (
            "SELECT * FROM orders WHERE note = 'x' OR driver = 9",
            "SEARCH INDEX `by_driver_note` ON `test`.`orders` (`driver`, `note`)",
        ),
        ("DELETE FROM entries WHERE link = 'x'", "INDEX `by_link` ON `test`.`entries` (`link`)"),
        (
            "SELECT 1 FROM orders o LEFT JOIN entries e ON e.rider = o.id",
            "INDEX `by_rider` ON `test`.`entries` (`rider`)",
        ),
        (
            "SELECT (SELECT MAX(id) FROM (SELECT DISTINCT id FROM entries WHERE age > 1) d)",
            "INDEX `by_age` ON `test`.`entries` (`age`)",
        ),
    ] {
        let Err(mysql::Error::MySqlError(error)) = session.query_drop(sql) else { panic!("{sql}") };
        let (_, suggestion) = error.message.split_once("would: ").expect(&error.message);
        assert_eq!((error.code, suggestion), (9304, &*format!("CREATE {expected}")));
        session.run(suggestion);
        session.run(sql);
    }
    assert_eq!(session.error("SELECT * FROM orders WHERE fare + 1 = 5"), 9304);
    for served in [
        "SELECT * FROM orders",
        "SELECT * FROM orders WHERE fare + 1 = 5 AND id > 0",
        "SELECT * FROM orders WHERE id = 1 OR city = 'Lima'",
        "SELECT * FROM orders WHERE MATCH (note) AGAINST ('rare')",
        "SELECT 1 FROM entries e JOIN orders o ON o.id = e.id WHERE o.fare + 1 = 5 AND e.link = 'x'",
        "EXPLAIN SELECT * FROM orders WHERE fare + 1 = 5",
        "SELECT * FROM information_schema.tables WHERE engine = 'InnoDB'",
    ] {
        session.run(served);
    }
}
