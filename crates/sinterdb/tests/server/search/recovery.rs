//! Indexes that are lost, damaged or cut short, and those that are dropped.

use std::fs;
use std::path::PathBuf;

use rustix::process::Signal;

use super::*;

fn on_tantivy() -> Server {
    let mut server = Server::start_embedded();
    if server.search.take().is_some() {
        server.stop(Signal::TERM);
        server.restart();
    }
    server
}

fn directories(server: &Server) -> Vec<PathBuf> {
    let entries = server.directory().join("search").read_dir().unwrap();
    entries.map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn a_lost_or_damaged_index_gives_no_wrong_answer_and_is_built_anew() {
    let mut server = on_tantivy();
    let mut session = with_orders(&server, 1000);
    session.run(FINDER);
    let expected = through(&mut session, "finder", SOME_DRIVERS);
    let directory = directories(&server).remove(0);

    fs::remove_dir_all(&directory).unwrap();
    eventually("it is back", || directory.exists());
    await_caught_up(&mut session);
    assert_eq!(through(&mut session, "finder", SOME_DRIVERS), expected);

    for extension in ["fast", "json"] {
        server.stop(Signal::TERM);
        for file in directory.read_dir().unwrap().map(|it| it.unwrap().path()) {
            if file.extension().is_some_and(|it| it == extension) {
                let mut bytes = fs::read(&file).unwrap();
                bytes.iter_mut().take(200).for_each(|byte| *byte = !*byte);
                fs::write(&file, bytes).unwrap();
            }
        }
        server.restart();
        session = server.connect();
        assert_eq!(as_by_scan(&mut session, "finder", SOME_DRIVERS), expected);
        await_caught_up(&mut session);
        assert_eq!(through(&mut session, "finder", SOME_DRIVERS), expected);
    }
}

#[test]
fn check_table_finds_an_index_of_other_rows_and_repair_mends_it() {
    let mut server = on_tantivy();
    let mut session = with_orders(&server, 100);
    session.run("CREATE TABLE others AS SELECT * FROM orders LIMIT 50");
    session.run(&FINDER.replace("finder ON orders", "other ON others"));
    let other = directories(&server).remove(0);
    session.run(FINDER);
    server.stop(Signal::TERM);
    let own = directories(&server).into_iter().find(|it| *it != other).unwrap();
    fs::remove_dir_all(&own).unwrap();
    fs::rename(&other, &own).unwrap();
    server.restart();

    let mut session = server.connect();
    await_all(&mut session, "state = 'following' AND lag_milliseconds = 0");
    assert_eq!(
        session.rows("CHECK TABLE orders").last().unwrap(),
        "test.orders|check|error|Corrupt"
    );
    assert_eq!(
        session.rows("REPAIR TABLE orders")[0],
        "test.orders|repair|info|Index 'finder' is built anew"
    );
    assert_eq!(session.rows("CHECK TABLE orders"), ["test.orders|check|status|OK"]);
    through(&mut session, "finder", SOME_DRIVERS);
}

#[test]
fn an_index_whose_place_in_the_log_is_purged_is_built_anew() {
    let server = Server::start();
    let mut session = with_orders(&server, 300);
    session.run(FINDER);
    session.run(BY_DRIVER);
    session.run("SET GLOBAL sinter_index_followers = OFF");
    let position = status(&mut session, "finder", "log_position");
    session.run("UPDATE orders SET driver = 200 WHERE id < 100");
    session.run("FLUSH BINARY LOGS");
    session.run("PURGE BINARY LOGS BEFORE NOW() + INTERVAL 1 DAY");
    for index in ["finder", "by_driver"] {
        assert!(as_by_scan(&mut session, index, SOME_DRIVERS).len() >= 99);
    }
    await_all(
        &mut session,
        &format!("state = 'paused' AND lag_milliseconds = 0 AND log_position > {position}"),
    );
    for index in ["finder", "by_driver"] {
        through(&mut session, index, SOME_DRIVERS);
    }
}

#[test]
fn a_purge_spares_what_a_follower_has_yet_to_apply() {
    let server = Server::start();
    let mut session = with_orders(&server, 300);
    session.run(FINDER);
    for driver in 200..205 {
        session.run(&format!("UPDATE orders SET driver = {driver} WHERE id < 100"));
        session.run("FLUSH BINARY LOGS");
        session.run("PURGE BINARY LOGS BEFORE NOW() + INTERVAL 1 DAY");
        assert_eq!(status(&mut session, "finder", "state, error"), "following|NULL");
    }
}

#[test]
fn a_build_goes_on_after_a_kill() {
    let mut server = Server::start();
    let mut session = with_orders(&server, 6000);
    // The job is throttled only while some statement runs.
    session.run("SET GLOBAL sinter_job_cpu_percent = 1");
    let (mut builder, mut sleeper) = (server.connect(), server.connect());
    std::thread::scope(|scope| {
        use mysql::prelude::Queryable;
        scope.spawn(move || sleeper.query_drop("DO SLEEP(100)"));
        scope.spawn(move || builder.query_drop(FINDER));
        let begun = "SELECT 1 FROM information_schema.log_fed_indexes WHERE rows_built > 0";
        eventually("a step of the build is done", || !session.rows(begun).is_empty());
        session.run("UPDATE orders SET driver = 200 WHERE id IN (1, 5999)");
        server.stop(Signal::KILL);
    });
    server.restart();
    let mut session = server.connect();
    let rows_built = status(&mut session, "finder", "IFNULL(rows_built, 6000)");
    assert_ne!(rows_built, "0");
    session.run("SET GLOBAL sinter_job_cpu_percent = 100");
    let is_published =
        |session: &mut Conn| session.row("SHOW CREATE TABLE orders").contains("finder");
    eventually("the job ends", || is_published(&mut session));
    assert!(through(&mut session, "finder", SOME_DRIVERS).contains(&"5999".to_owned()));
    assert_eq!(session.rows("CHECK TABLE orders"), ["test.orders|check|status|OK"]);
}

#[test]
fn the_files_of_an_index_go_once_no_undo_can_want_them() {
    let server = on_tantivy();
    let mut session = with_orders(&server, 10);
    session.run(FINDER);
    let kept = directories(&server);
    // Some of these are so short-lived that no background thread sees them.
    for _ in 0..8 {
        session.run("CREATE FULLTEXT INDEX words ON orders (note)");
        session.run("DROP INDEX words ON orders");
        eventually("the dropped index goes", || directories(&server) == kept);
    }
    session.run("CREATE FULLTEXT INDEX words ON orders (note)");
    session.run("DROP INDEX words ON orders");
    session.run("DROP TABLE orders");
    eventually("the dropped index goes", || directories(&server) == kept);
    session.run("PURGE SCHEMA CHANGE @@sinter_last_schema_change");
    eventually("the dropped table's goes", || directories(&server).is_empty());
}
