//! Sequences and AUTO_INCREMENT under concurrency, crashes and privileges.

use std::collections::HashSet;
use std::sync::Mutex;
use std::thread;

use mysql::Conn;
use mysql::prelude::Queryable;
use rustix::process::Signal;

use crate::support::{Server, Sql, eventually};

/// An id that a client was shown, with the counter that it came from.
type Shown = (&'static str, u64);

fn draw(connection: &mut Conn, turn: u64) -> mysql::Result<Vec<Shown>> {
    let (counter, table) = match turn % 4 {
        0 | 1 => {
            let sequence = if turn.is_multiple_of(4) { "shared" } else { "uncached" };
            let query = format!("SELECT NEXTVAL({sequence})");
            return connection.query_map(query, |id| (sequence, id));
        }
        2 => ("shared", "numbered"),
        _ => ("counted", "counted"),
    };
    connection.query_drop("BEGIN")?;
    connection.query_drop(format!("INSERT INTO {table} VALUES (), (), ()"))?;
    let first = connection.last_insert_id();
    connection.query_drop(if turn.is_multiple_of(5) { "COMMIT" } else { "ROLLBACK" })?;
    Ok((first..first + 3).map(|id| (counter, id)).collect())
}

#[test]
fn no_id_is_shown_twice_across_kills() {
    let mut server = Server::start();
    server.connect().run(
        "CREATE SEQUENCE shared CACHE 20; CREATE SEQUENCE uncached NOCACHE;
         CREATE TABLE numbered (id BIGINT PRIMARY KEY DEFAULT (NEXTVAL(shared)));
         CREATE TABLE counted (id BIGINT PRIMARY KEY AUTO_INCREMENT)",
    );
    let shown = Mutex::new(Vec::new());
    for round in 1..=6 {
        let goal = shown.lock().unwrap().len() + 130 * round;
        thread::scope(|scope| {
            for client in 0..4 {
                let (mut connection, shown) = (server.connect(), &shown);
                scope.spawn(move || {
                    for ids in (client..).map_while(|turn| draw(&mut connection, turn).ok()) {
                        shown.lock().unwrap().extend(ids);
                    }
                });
            }
            eventually("ids are drawn", || shown.lock().unwrap().len() >= goal);
            server.stop(Signal::KILL);
        });
        server.restart();
    }
    let mut seen = HashSet::new();
    shown.into_inner().unwrap().into_iter().for_each(|id| assert!(seen.insert(id), "{id:?} twice"));
}

#[test]
fn a_crash_skips_one_cache_at_most_and_a_clean_stop_nothing() {
    let mut server = Server::start();
    let mut after = |signal, sql: &str| {
        server.connect().run(sql);
        server.stop(signal);
        server.restart();
        server.connect().row("SELECT NEXTVAL(s)").parse::<u64>().unwrap()
    };
    assert_eq!(after(Signal::TERM, "CREATE SEQUENCE s CACHE 10; DO NEXTVAL(s)"), 2);
    assert!((4..=14).contains(&after(Signal::KILL, "DO NEXTVAL(s)")));
    assert_eq!(after(Signal::KILL, "DO SETVAL(s, 500)"), 501);
    assert_eq!(after(Signal::KILL, "ALTER SEQUENCE s RESTART WITH 7"), 7);
    let short = "ALTER SEQUENCE s CACHE 1000 MAXVALUE 100 RESTART WITH 20; DO NEXTVAL(s)";
    assert!((21..=31).contains(&after(Signal::KILL, short)));
    let explicit = "ALTER SEQUENCE s NO MAXVALUE;
        CREATE TABLE t (id INT DEFAULT (NEXTVAL(s))); INSERT INTO t VALUES (900)";
    assert!(after(Signal::KILL, explicit) > 900);
}

const ID_COLUMNS: [&str; 2] = ["AUTO_INCREMENT", "DEFAULT (NEXTVAL(s))"];

#[test]
fn the_ids_of_one_insert_are_consecutive_beside_other_inserts() {
    for id in ID_COLUMNS {
        let server = Server::start();
        server.connect().run(&format!(
            "CREATE SEQUENCE s; CREATE TABLE t (id INT PRIMARY KEY {id}, batch INT);
             CREATE TABLE seven (n INT); INSERT INTO seven VALUES (), (), (), (), (), (), ()"
        ));
        thread::scope(|scope| {
            for client in 0..4 {
                let mut connection = server.connect();
                scope.spawn(move || {
                    for batch in client * 100..client * 100 + 20 {
                        let rows = match batch % 2 {
                            0 => format!("SELECT {batch} FROM seven, seven AS again"),
                            _ => format!("VALUES {}", vec![format!("({batch})"); 49].join(",")),
                        };
                        connection.run(&format!("INSERT INTO t (batch) {rows}"));
                    }
                });
            }
        });
        let spans = "SELECT DISTINCT COUNT(*), MAX(id) - MIN(id) FROM t GROUP BY batch";
        assert_eq!(server.connect().rows(spans), ["49|48"], "{id}");
    }
}

#[test]
fn an_id_that_is_inserted_explicitly_after_it_was_drawn_is_drawn_again() {
    // A cluster works out all rows before it draws an id, so nothing can come between.
    let server = Server::start_embedded();
    let (mut drawer, mut rival) = (server.connect(), server.connect());
    let forms = [
        ("INSERT", ""),
        ("INSERT IGNORE", ""),
        ("REPLACE", ""),
        ("INSERT", "ON DUPLICATE KEY UPDATE who = 'overwritten'"),
    ];
    for (id, (verb, ending)) in ID_COLUMNS.iter().flat_map(|id| forms.map(|form| (id, form))) {
        rival.run(&format!(
            "DROP TABLE IF EXISTS t, s; CREATE SEQUENCE s;
             CREATE TABLE t (id INT PRIMARY KEY {id}, who TEXT); DO GET_LOCK('gate', 0)"
        ));
        // The statement has ids for both rows when its second row stops at the gate.
        let gated = "IF(GET_LOCK('gate', -1) AND RELEASE_LOCK('gate'), 'second', NULL)";
        let insert = format!("{verb} INTO t (who) VALUES ('first'), ({gated}) {ending}");
        thread::scope(|scope| {
            scope.spawn(|| drawer.run(&insert));
            let counters = "SELECT MAX(AUTO_INCREMENT) FROM information_schema.TABLES";
            eventually("the ids are drawn", || rival.row(counters) == "3");
            rival.run("INSERT INTO t VALUES (2, 'rival'); DO RELEASE_LOCK('gate')");
        });
        let rows = rival.rows("SELECT * FROM t ORDER BY id");
        assert_eq!(rows, ["1|first", "2|rival", "3|second"], "{insert} with {id}");
    }
}

#[test]
fn a_sequence_is_drawn_from_only_with_a_grant_on_it_or_on_what_uses_it() {
    let server = Server::start();
    let mut root = server.connect();
    root.run(
        "CREATE DATABASE vault; CREATE SEQUENCE vault.s; CREATE USER ann; GRANT ALL ON test.* TO ann;
         CREATE TABLE t (id INT DEFAULT (NEXTVAL(vault.s)), n INT);
         CREATE VIEW as_definer AS SELECT NEXTVAL(vault.s);
         CREATE SQL SECURITY INVOKER VIEW as_invoker AS SELECT NEXTVAL(vault.s)",
    );
    let mut ann = Conn::new(server.driver_options().user(Some("ann"))).unwrap();
    let drawing = [
        "SELECT NEXTVAL(vault.s)",
        "SELECT SETVAL(vault.s, 1)",
        "CREATE VIEW own AS SELECT NEXTVAL(vault.s)",
        "CREATE TABLE copied LIKE t",
        "CREATE TEMPORARY TABLE brief (id INT DEFAULT (1 + NEXTVAL(vault.s)))",
        "ALTER TABLE t ADD other INT DEFAULT (NEXTVAL(vault.s))",
        "ALTER TABLE t ALTER n SET DEFAULT (NEXTVAL(vault.s))",
    ];
    let others = [
        "SELECT LASTVAL(vault.s)",
        "SELECT NEXTVAL(vault.missing)",
        "ALTER SEQUENCE vault.s RESTART",
        "DROP SEQUENCE vault.s",
        "CREATE SEQUENCE vault.own",
    ];
    for sql in drawing.iter().chain(&others).chain(&["SHOW CREATE SEQUENCE vault.s"]) {
        assert_eq!(ann.error(sql), 1142, "{sql}");
    }
    assert_eq!(ann.error("SELECT * FROM as_invoker"), 1356);
    assert!(ann.rows("SELECT * FROM information_schema.SEQUENCES").is_empty());
    assert_eq!(ann.row("SELECT * FROM as_definer"), "1");
    ann.run("CREATE TABLE selected SELECT * FROM t; INSERT INTO selected (n) VALUES (0)");
    ann.run("INSERT INTO t (n) VALUES (0)");
    assert_eq!(ann.last_insert_id(), 2);

    root.run("GRANT INSERT ON vault.s TO ann");
    assert_eq!(ann.row("SELECT * FROM as_invoker"), "3");
    for sql in drawing {
        ann.run(sql);
    }
    others.iter().for_each(|sql| assert_eq!(ann.error(sql), 1142, "{sql}"));
    assert_eq!(root.error("DROP DATABASE vault"), 9052);
}

#[test]
fn of_a_new_default_and_the_drop_of_its_sequence_only_one_succeeds() {
    let server = Server::start();
    let (mut creator, mut dropper) = (server.connect(), server.connect());
    for _ in 0..30 {
        creator.run("DROP TABLE IF EXISTS t, s; CREATE SEQUENCE s");
        thread::scope(|scope| {
            let dropped = scope.spawn(|| dropper.query_drop("DROP SEQUENCE s").is_ok());
            let created = creator.query_drop("CREATE TABLE t (id INT DEFAULT (NEXTVAL(s)))");
            assert_ne!(created.is_ok(), dropped.join().unwrap());
        });
    }
}
