//! Foreign keys under concurrent transactions, and the wording of their errors.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use mysql::Conn;
use mysql::prelude::Queryable;
use rand::prelude::*;
use rustix::process::Signal;

use crate::support::{Server, Sql, error_code, eventually, server_error, wait_until_running};

const DUPLICATE: u16 = 1062;
const TIMEOUT: u16 = 1205;
const DEADLOCK: u16 = 1213;
const REFERENCED: u16 = 1451;
const NO_PARENT: u16 = 1452;
const LEVELS: [&str; 2] = ["READ COMMITTED", "REPEATABLE READ"];
const ORPHANS: &str = "SELECT COUNT(*) FROM c LEFT JOIN p ON p.id = c.p WHERE p.id IS NULL";

fn connect(server: &Server, level: &str) -> Conn {
    let mut client = server.connect();
    client.run(&format!("SET SESSION TRANSACTION ISOLATION LEVEL {level}"));
    client
}

fn create_family(client: &mut Conn, key: &str) {
    client.run("CREATE TABLE p (id INT PRIMARY KEY)");
    client.run(&format!("CREATE TABLE c (id INT PRIMARY KEY, p INT {key})"));
    client.run("INSERT INTO p VALUES (1), (2)");
}

/// Runs `sql` while `holder` has a transaction open, and then ends that with `ending`.
fn behind(holder: &mut Conn, ending: &str, waiter: &mut Conn, sql: &str) -> mysql::Result<()> {
    thread::scope(|scope| {
        let waiting = scope.spawn(|| waiter.query_drop(sql));
        wait_until_running(holder, sql);
        holder.run(ending);
        waiting.join().unwrap()
    })
}

#[test]
fn a_parent_and_its_new_child_wait_for_each_other() {
    for level in LEVELS {
        let server = Server::start();
        let (mut first, mut second) = (connect(&server, level), connect(&server, level));
        create_family(&mut first, ", FOREIGN KEY (p) REFERENCES p (id)");

        second.run("START TRANSACTION WITH CONSISTENT SNAPSHOT");
        first.run("BEGIN");
        first.run("INSERT INTO c VALUES (1, 1)");
        second.run("INSERT INTO c VALUES (2, 1)");
        second.run("DELETE FROM c WHERE id = 2");
        let deletion = behind(&mut first, "COMMIT", &mut second, "DELETE FROM p WHERE id = 1");
        assert_eq!(error_code(deletion), REFERENCED, "the child is newer than the snapshot");
        second.run("COMMIT");

        for (ending, children) in [("ROLLBACK", "2"), ("COMMIT", "1")] {
            first.run("BEGIN");
            first.run("DELETE FROM p WHERE id = 2");
            let insertion = behind(&mut first, ending, &mut second, "INSERT INTO c VALUES (3, 2)");
            assert_eq!(insertion.is_ok(), ending == "ROLLBACK");
            assert_eq!(first.row("SELECT COUNT(*) FROM c"), children);
            first.run("DELETE FROM c WHERE id = 3");
        }

        first.run("BEGIN");
        first.run("INSERT INTO p VALUES (5)");
        behind(&mut first, "COMMIT", &mut second, "INSERT INTO c VALUES (5, 5)").unwrap();
    }
}

/// Short transactions over few keys, until `stop`. Only a constraint or a lock may refuse them.
fn churn(mut client: Conn, seed: u64, stop: impl Fn(usize) -> bool) {
    let mut random = StdRng::seed_from_u64(seed);
    for _ in (0..).take_while(|&round| !stop(round)) {
        client.run("BEGIN");
        for _ in 0..2 {
            let [parent, other] = [(); 2].map(|()| random.random_range(1..8));
            let child = random.random_range(1..40);
            let sql = match random.random_range(0..7) {
                0 | 1 => format!("INSERT INTO p VALUES ({parent})"),
                2 => format!("DELETE FROM p WHERE id = {parent}"),
                3 => format!("UPDATE p SET id = {other} WHERE id = {parent}"),
                4 => format!("REPLACE INTO c VALUES ({child}, {parent})"),
                5 => format!("UPDATE c SET p = {other} WHERE id = {child}"),
                _ => format!("DELETE FROM c WHERE p = {parent}"),
            };
            if let failure @ Err(_) = client.query_drop(&sql) {
                let code = error_code(failure);
                assert!(
                    [DUPLICATE, DEADLOCK, REFERENCED, NO_PARENT].contains(&code),
                    "{sql}: {code}"
                );
            }
        }
        client.run(if random.random_ratio(1, 8) { "ROLLBACK" } else { "COMMIT" });
    }
}

#[test]
fn concurrent_writers_leave_no_orphan() {
    for actions in ["", "ON DELETE CASCADE ON UPDATE CASCADE"] {
        let server = Server::start();
        let mut observer = connect(&server, "REPEATABLE READ");
        create_family(&mut observer, &format!(", FOREIGN KEY (p) REFERENCES p (id) {actions}"));
        thread::scope(|scope| {
            let writers = [0, 1, 2, 3].map(|seed| {
                let client = connect(&server, LEVELS[seed % 2]);
                scope.spawn(move || churn(client, seed as u64, |round| round == 200))
            });
            while !writers.iter().all(|writer| writer.is_finished()) {
                assert_eq!(observer.row(ORPHANS), "0");
            }
        });
        assert!(observer.row("CHECK TABLE c").ends_with("OK"));
    }
}

#[test]
fn a_key_that_is_added_under_writes_is_refused_or_holds() {
    let server = Server::start();
    let mut admin = connect(&server, "REPEATABLE READ");
    create_family(&mut admin, "");
    let is_done = AtomicBool::new(false);
    let orphans = thread::scope(|scope| {
        for (seed, level) in (0..).zip(LEVELS) {
            let (client, is_done) = (connect(&server, level), &is_done);
            scope.spawn(move || churn(client, seed, |_| is_done.load(Ordering::Relaxed)));
        }
        let mut orphans = Vec::new();
        while orphans.len() < 10 {
            // It may lose a deadlock, and then the key is refused.
            drop(admin.query_drop("DELETE FROM c"));
            match admin
                .query_drop("ALTER TABLE c ADD CONSTRAINT k FOREIGN KEY (p) REFERENCES p (id)")
            {
                Ok(()) => {
                    orphans.push(admin.row(ORPHANS));
                    admin.run("ALTER TABLE c DROP FOREIGN KEY k, DROP INDEX k");
                }
                failure => assert_eq!(error_code(failure), NO_PARENT),
            }
        }
        is_done.store(true, Ordering::Relaxed);
        orphans
    });
    assert_eq!(orphans, ["0"; 10]);
}

#[test]
fn a_key_is_enforced_while_it_waits_to_be_verified_and_changes_no_row() {
    let server = Server::start();
    let [mut holder, mut admin, mut other] = [(); 3].map(|()| server.connect());
    create_family(&mut holder, ", KEY (p)");
    holder.run("INSERT INTO c VALUES (1, 1), (2, 2)");
    holder.run("BEGIN");
    holder.run("DELETE FROM p WHERE id = 2");
    let sql = "ALTER TABLE c ADD FOREIGN KEY (p) REFERENCES p (id) ON DELETE CASCADE";
    thread::scope(|scope| {
        let adding = scope.spawn(|| admin.query_drop(sql));
        eventually("the key is enforced", || {
            let is_refused = other.query_drop("INSERT INTO c VALUES (9, 9)").is_err();
            other.run("DELETE FROM c WHERE id = 9");
            is_refused
        });
        assert_eq!(other.error("DELETE FROM p WHERE id = 1"), REFERENCED);
        assert!(!other.row("SHOW CREATE TABLE c").contains("FOREIGN"));
        other.run("INSERT INTO c VALUES (3, 1)");
        holder.run("COMMIT");
        assert_eq!(error_code(adding.join().unwrap()), NO_PARENT);
    });
    other.run("DELETE FROM p");
    assert_eq!(other.rows("SELECT id FROM c ORDER BY id"), ["1", "2", "3"]);
}

#[test]
fn a_cascade_that_times_out_changes_nothing() {
    let server = Server::start();
    let (mut first, mut second) = (server.connect(), server.connect());
    create_family(&mut first, ", FOREIGN KEY (p) REFERENCES p (id) ON DELETE CASCADE");
    first.run("INSERT INTO c VALUES (1, 1), (2, 2)");
    first.run("BEGIN");
    first.run("SELECT * FROM c WHERE id = 2 FOR UPDATE");
    second.run("SET innodb_lock_wait_timeout = 1");
    second.run("BEGIN");
    assert_eq!(second.error("DELETE FROM p"), TIMEOUT);
    assert_eq!(second.row("SELECT COUNT(*) FROM p JOIN c ON c.p = p.id"), "2");
}

#[test]
fn a_statement_takes_a_row_as_a_cascade_has_left_it() {
    let server = Server::start();
    let mut client = server.connect();
    create_family(
        &mut client,
        ", n INT, FOREIGN KEY (p) REFERENCES p (id) ON UPDATE CASCADE ON DELETE CASCADE",
    );
    client.run("INSERT INTO c VALUES (1, 1, 0), (2, 2, 0)");
    client.run("UPDATE p JOIN c ON c.p = p.id SET p.id = p.id + 10, c.n = 7");
    assert_eq!(client.rows("SELECT * FROM c"), ["1|11|7", "2|12|7"]);
    client.run("DELETE p, c FROM p JOIN c ON c.p = p.id WHERE c.id = 1");
    assert_eq!(client.rows("SELECT * FROM c"), ["2|12|7"]);
    assert!(client.row("CHECK TABLE c").ends_with("OK"));
}

#[test]
fn a_key_reaches_across_databases_and_restarts_and_is_named_in_errors() {
    let mut server = Server::start();
    let mut client = server.connect();
    client.run("CREATE DATABASE home");
    client.run("CREATE DATABASE away");
    client.run("CREATE TABLE home.p (a INT, b INT, PRIMARY KEY (a, b))");
    client.run(
        "CREATE TABLE away.c (a INT, b INT, FOREIGN KEY (a, b) REFERENCES home.p (a, b) \
         ON DELETE RESTRICT ON UPDATE CASCADE)",
    );
    client.run("INSERT INTO home.p VALUES (1, 1)");
    client.run("INSERT INTO away.c VALUES (1, 1)");
    server.stop(Signal::KILL);
    server.restart();

    let mut client = server.connect();
    let key = "a foreign key constraint fails (`away`.`c`, CONSTRAINT `c_ibfk_1` FOREIGN KEY \
        (`a`, `b`) REFERENCES `home`.`p` (`a`, `b`) ON DELETE RESTRICT ON UPDATE CASCADE)";
    assert_eq!(
        server_error(client.query_drop("DELETE FROM home.p")).message,
        format!("Cannot delete or update a parent row: {key}")
    );
    assert_eq!(
        server_error(client.query_drop("INSERT INTO away.c VALUES (1, 2)")).message,
        format!("Cannot add or update a child row: {key}")
    );
    assert_eq!(client.error("DROP DATABASE home"), 3730);
    client.run("DROP DATABASE away");
    client.run("DROP DATABASE home");
}
