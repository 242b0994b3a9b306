//! Results and transactions past the sizes at which an index pages, or gives up.

use mysql::prelude::Queryable;

use super::*;

const ROWS: usize = 13_000;

#[test]
fn large_results_are_whole_and_large_writes_take_another_path() {
    let server = Server::start();
    let mut session = with_orders(&server, ROWS);
    session.run(FINDER);
    session.run(BY_DRIVER);
    session
        .run("UPDATE orders SET fare = fare + 1, driver = driver + 1 WHERE id BETWEEN 500 AND 900");
    for index in ["finder", "by_driver"] {
        assert!(
            through(&mut session, index, "SELECT id FROM orders {hint} WHERE driver > 50").len()
                > 12_000
        );
        let deep = "SELECT driver, fare FROM orders {hint} WHERE driver > 5 ORDER BY driver DESC, fare DESC LIMIT 5 OFFSET 11000";
        assert_eq!(through(&mut session, index, deep).len(), 5);
        let sifted = "SELECT id FROM orders {hint} WHERE driver > 5 AND id % 999 = 0 ORDER BY driver, id LIMIT 12";
        assert_eq!(through(&mut session, index, sifted).len(), 12);
    }
    let many: Vec<_> = (0..3000).map(|number| (number * 3).to_string()).collect();
    for sql in [
        "SELECT id FROM orders {hint} WHERE driver IN (7, 14) AND city <> 'lima'".to_owned(),
        format!("SELECT COUNT(*) FROM orders {{hint}} WHERE driver IN ({})", many.join(",")),
        format!("SELECT COUNT(*) FROM orders {{hint}} WHERE driver NOT IN ({})", many.join(",")),
        "SELECT fare, COUNT(*) FROM orders {hint} GROUP BY fare".to_owned(),
        "SELECT fare, driver, COUNT(*) FROM orders {hint} GROUP BY fare, driver".to_owned(),
        "SELECT id FROM orders {hint} WHERE MATCH (note) AGAINST ('rare ride') ORDER BY MATCH (note) AGAINST ('rare ride') DESC, id LIMIT 200".to_owned(),
    ] {
        assert!(!through(&mut session, "finder", &sql).is_empty());
    }

    let rank = "SELECT MATCH (note) AGAINST ('rare ride') FROM orders WHERE id = 100";
    let ranked_by_index = session.row(rank);
    session.run("BEGIN");
    session.run("UPDATE orders SET driver = driver + 1");
    let used = uses(&mut session, "finder");
    assert!(!as_by_scan(&mut session, "finder", SOME_DRIVERS).is_empty());
    assert_eq!(session.row(rank), ranked_by_index);
    assert_eq!(status(&mut session, "finder", "uses, fallbacks > 0"), format!("{used}|1"));
}

#[test]
fn an_index_that_is_far_behind_is_passed_over_until_it_has_caught_up() {
    let server = Server::start();
    let mut session = with_orders(&server, 200);
    session.run("ALTER TABLE orders ADD photo MEDIUMBLOB");
    session.run(BY_DRIVER);
    session.run("SET GLOBAL sinter_index_followers = OFF");
    await_all(&mut session, "state = 'paused'");
    for id in 1..=40 {
        session.run(&format!(
            "UPDATE orders SET driver = 200, photo = REPEAT('x', 1000000) WHERE id = {id}"
        ));
    }
    assert!(as_by_scan(&mut session, "by_driver", SOME_DRIVERS).len() >= 40);
    assert_eq!(status(&mut session, "by_driver", "uses, fallbacks, lag_milliseconds > 0"), "0|1|1");
    session.run("SET GLOBAL sinter_index_followers = ON");
    await_caught_up(&mut session);
    through(&mut session, "by_driver", SOME_DRIVERS);
}

/// On a cluster, the entries that it has yet to read are then gone.
#[test]
fn a_slow_read_keeps_its_snapshot_while_the_index_moves_on() {
    let server = Server::start();
    let (mut session, mut writer) = (with_orders(&server, 1000), server.connect());
    session.run(BY_DRIVER);
    let mut expected = session.rows("SELECT id FROM orders");
    writer.run("DO GET_LOCK('gate', 0)");
    let sql =
        "SELECT id FROM orders FORCE INDEX (by_driver) WHERE driver >= 0 AND GET_LOCK('gate', 60)";
    let mut found: Vec<String> = std::thread::scope(|scope| {
        let reader = scope.spawn(|| session.query(sql).unwrap());
        eventually("the read begins", || uses(&mut writer, "by_driver") > 0);
        writer.run("UPDATE orders SET driver = 999 - driver WHERE id % 2");
        writer.run("DELETE FROM orders WHERE id % 10 = 0");
        await_caught_up(&mut writer);
        writer.run("DO RELEASE_LOCK('gate')");
        reader.join().unwrap()
    });
    found.sort();
    expected.sort();
    assert_eq!(found, expected);
}
