//! Undo beside writers, open transactions, pauses and kills.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};

use mysql::Conn;
use mysql::prelude::Queryable;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use rustix::process::Signal;

use crate::job_control::{ROWS, control, last_change, start_with_slow_jobs};
use crate::jobs::await_phase;
use crate::support::{Server, Sql, change, error_code, eventually};

const DEFINITION_CHANGED: u16 = 1412;
const ROW_IS_REFERENCED: u16 = 1451;
const NOT_RETAINED: u16 = 9020;
const WOULD_DISCARD: u16 = 9023;
const ROW_IN_THE_WAY: u16 = 9024;

fn start(sql: &str, server: &Server) -> JoinHandle<mysql::Result<()>> {
    let (mut connection, sql) = (server.connect(), sql.to_owned());
    thread::spawn(move || connection.query_drop(sql))
}

fn kill(server: &mut Server) -> Conn {
    server.stop(Signal::KILL);
    server.restart();
    server.connect()
}

/// Runs a change at full speed, and leaves later jobs slow.
fn change_quickly(sql: &str, admin: &mut Conn) -> String {
    admin.run("SET GLOBAL sinter_job_cpu_percent = 100");
    let undo = change(sql, admin);
    admin.run("SET GLOBAL sinter_job_cpu_percent = 1");
    undo
}

#[test]
fn retained_data_and_counters_outlive_a_kill() {
    let mut server = Server::start();
    let mut admin = server.connect();
    admin.run("CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, v INT, KEY (v))");
    admin.run("INSERT INTO t VALUES (1, 1), (900, 2)");
    admin.run("DELETE FROM t WHERE id = 900");
    let undos =
        ["ALTER TABLE t DROP v", "TRUNCATE t", "DROP TABLE t"].map(|it| change(it, &mut admin));
    for undo in undos.iter().rev() {
        kill(&mut server).run(undo);
    }
    let mut admin = kill(&mut server);
    admin.run("INSERT INTO t (v) VALUES (3)");
    assert_eq!(admin.rows("SELECT id > 900, v FROM t FORCE INDEX (v) ORDER BY v"), ["0|1", "1|3"]);
    assert_eq!(admin.error(&undos[0]), NOT_RETAINED);
}

#[test]
fn an_undo_job_takes_writes_while_paused_and_goes_on_after_a_kill() {
    for (sql, phase) in [
        ("ALTER TABLE t MODIFY v FLOAT(9,0)", "converting rows: "),
        ("ALTER TABLE t DROP v", "building an index: "),
        ("TRUNCATE t", "building an index: "),
    ] {
        let (mut server, mut admin, _) = start_with_slow_jobs();
        change_quickly("ALTER TABLE t MODIFY v DECIMAL(12,2), ADD KEY (v)", &mut admin);
        admin.run("UPDATE t SET v = id + 0.25");
        let undo = change_quickly(sql, &mut admin);
        let before = admin.row("SELECT COUNT(*) FROM t");
        let statement = start(&undo, &server);
        await_phase(phase, &mut admin);
        control("PAUSE", &mut admin).unwrap();
        let id = last_change("id", &mut admin);
        assert_eq!(admin.error(&undo.replace("UNDO", "PURGE")), NOT_RETAINED, "{sql}");
        assert_eq!(admin.row("SELECT COUNT(*) FROM t"), before);
        admin.run("UPDATE t SET parent = 0 WHERE id % 8 = 0");
        admin.run("INSERT INTO t (id) VALUES (0)");
        admin = kill(&mut server);
        assert!(statement.join().unwrap().is_err());
        admin.run("INSERT INTO t (id) VALUES (-1)");
        admin.run(&format!("RESUME SCHEMA CHANGE {id}"));
        let state = format!("SELECT state FROM information_schema.schema_changes WHERE id = {id}");
        admin.run("SET GLOBAL sinter_job_cpu_percent = 100");
        eventually("the undo is done", || admin.row(&state) == "done");
        let summary = "SELECT COUNT(*), SUM(v = id + 0.25), COUNT(v) FROM t";
        assert_eq!(admin.row(summary), format!("{}|{ROWS}|{ROWS}", ROWS + 2), "{sql}");
        assert_eq!(admin.row("CHECK TABLE t"), "test.t|check|status|OK", "{sql}");
        assert_eq!(admin.error(&undo), NOT_RETAINED);
    }
}

#[test]
fn a_clash_that_is_written_during_the_job_fails_it_and_loses_nothing() {
    let (server, mut admin, _) = start_with_slow_jobs();
    let undo = change("TRUNCATE t", &mut admin);
    let statement = start(&undo, &server);
    await_phase("building an index: ", &mut admin);
    admin.run("INSERT INTO t (id) VALUES (77)");
    admin.run("SET GLOBAL sinter_job_cpu_percent = 100");
    assert_eq!(error_code(statement.join().unwrap()), ROW_IN_THE_WAY);
    assert_eq!(admin.row("SELECT id FROM t"), "77");
    admin.run("UPDATE t SET id = 0");
    admin.run(&undo);
    assert_eq!(admin.row("SELECT COUNT(*) - 1 FROM t"), ROWS.to_string());
}

#[test]
fn a_returning_child_holds_its_parents_only_until_a_cancel_or_a_kill() {
    let (mut server, mut admin, _) = start_with_slow_jobs();
    admin.run("CREATE TABLE p SELECT id FROM t");
    change_quickly("ALTER TABLE p ADD PRIMARY KEY (id)", &mut admin);
    change_quickly(
        "ALTER TABLE t ADD FOREIGN KEY (v) REFERENCES p (id) ON DELETE CASCADE",
        &mut admin,
    );
    let undo = change("DROP TABLE t", &mut admin);
    for kills in [false, true] {
        let statement = start(&undo, &server);
        await_phase("checking rows: ", &mut admin);
        assert_eq!(admin.error("DELETE FROM p WHERE id = 1"), ROW_IS_REFERENCED);
        assert_eq!(admin.rows("SHOW TABLES"), ["p"]);
        if kills {
            admin = kill(&mut server);
        } else {
            control("PAUSE", &mut admin).unwrap();
            control("RESUME", &mut admin).unwrap();
            control("CANCEL", &mut admin).unwrap();
        }
        assert!(statement.join().unwrap().is_err());
        assert_eq!(admin.run("DELETE FROM p WHERE id = 1"), 1);
        admin.run("INSERT INTO p VALUES (1)");
    }
    admin.run(&undo);
    assert_eq!(admin.row("SELECT COUNT(*) FROM t"), ROWS.to_string());
}

#[test]
fn a_write_that_commits_late_is_not_discarded() {
    for (sql, write) in [
        ("CREATE TABLE u (v INT)", "INSERT INTO u VALUES (1)"),
        ("ALTER TABLE t ADD v INT", "UPDATE t SET v = 1"),
    ] {
        let server = Server::start();
        let (mut admin, mut open) = (server.connect(), server.connect());
        admin.run("CREATE TABLE t SELECT 1 AS id");
        let undo = change(sql, &mut admin);
        open.run("BEGIN");
        open.run(write);
        let statement = start(&undo, &server);
        await_phase("checking the writes made since", &mut admin);
        open.run("COMMIT");
        assert_eq!(error_code(statement.join().unwrap()), WOULD_DISCARD, "{sql}");
    }
}

#[test]
fn older_snapshots_statements_and_transactions_do_not_misread() {
    let server = Server::start();
    let (mut admin, mut open, mut reader) = (server.connect(), server.connect(), server.connect());
    reader.run("SET transaction_isolation = 'REPEATABLE-READ'");
    admin.run("CREATE TABLE t (id INT PRIMARY KEY, v INT DEFAULT 7, w INT)");
    admin.run("INSERT INTO t VALUES (1, 1, 1)");
    let undo = change("ALTER TABLE t DROP v", &mut admin);
    open.run("PREPARE adding FROM 'INSERT INTO t (id) SELECT MAX(id) + 1 FROM t'");
    open.run("BEGIN");
    open.run("UPDATE t SET w = 2");
    open.run("EXECUTE adding");
    admin.run(&undo);
    open.run("EXECUTE adding");
    open.run("COMMIT");
    assert_eq!(admin.rows("SELECT * FROM t"), ["1|1|2", "2|7|NULL", "3|7|NULL"]);

    for sql in ["DROP TABLE t", "TRUNCATE t"] {
        let undo = change(sql, &mut admin);
        reader.run("START TRANSACTION WITH CONSISTENT SNAPSHOT");
        admin.run(&undo);
        assert_eq!(reader.error("SELECT * FROM t WHERE id = 1"), DEFINITION_CHANGED, "{sql}");
        reader.run("COMMIT");
        assert_eq!(reader.row("SELECT * FROM t WHERE id = 1"), "1|1|2");
    }
}

/// `fare` is written in whole numbers, so that every conversion keeps it. Rows that are not written
/// keep a fraction, and a `note` that no write names.
#[test]
fn writers_lose_nothing_while_changes_are_made_and_undone() {
    let server = Server::start();
    let mut admin = server.connect();
    admin.run(
        "CREATE TABLE t (id INT PRIMARY KEY, fare DECIMAL(9,2), hits INT DEFAULT 0,
            note VARCHAR(9) DEFAULT (CONCAT('n', 'ew')), flag INT DEFAULT 7, KEY (fare), KEY (note, flag))",
    );
    let mut model: BTreeMap<u32, _> =
        (0..900).map(|id| (id, (format!("{id}.25"), 0, "old|1"))).collect();
    let values: Vec<_> = model.keys().map(|id| format!("({id}, {id}.25, 0, 'old', 1)")).collect();
    admin.run(&format!("INSERT INTO t VALUES {}", values.join(",")));
    let is_over = AtomicBool::new(false);
    thread::scope(|scope| {
        scope.spawn(|| {
            let (mut writer, mut random) = (server.connect(), StdRng::seed_from_u64(1));
            for fare in (1000..).take_while(|_| !is_over.load(Ordering::Relaxed)) {
                let id = random.random_range(0..300) * 3;
                let row = model.get_mut(&id).unwrap();
                writer.run(&match random.random_range(0..8) {
                    0 => {
                        *row = (format!("{fare}.00"), 0, "new|7");
                        format!("REPLACE INTO t (id, fare) VALUES ({id}, {fare})")
                    }
                    1 => {
                        row.0 = format!("{fare}.00");
                        format!("UPDATE t SET fare = {fare} WHERE id = {id}")
                    }
                    _ => {
                        row.1 += 1;
                        format!("UPDATE t SET hits = hits + 1 WHERE id = {id}")
                    }
                });
            }
        });
        let changes = [
            "MODIFY fare INT",
            "DROP note, DROP flag",
            "MODIFY id CHAR(4)",
            "MODIFY fare TEXT, DROP KEY fare",
        ];
        let outcome = changes
            .iter()
            .try_for_each(|clause| admin.query_drop(format!("ALTER TABLE t {clause}")));
        let last: u64 = last_change("id", &mut admin).parse().unwrap();
        let outcome = outcome.and_then(|()| {
            [0, 2, 3, 1].iter().try_for_each(|back| {
                admin.query_drop(format!("UNDO SCHEMA CHANGE {}", last - back))
            })
        });
        is_over.store(true, Ordering::Relaxed);
        outcome.unwrap();
    });
    let expected =
        model.iter().map(|(id, (fare, hits, rest))| format!("{id}|{fare}|{hits}|{rest}"));
    assert_eq!(admin.rows("SELECT * FROM t ORDER BY id"), expected.collect::<Vec<_>>());
    assert_eq!(admin.row("CHECK TABLE t"), "test.t|check|status|OK");
}

#[test]
fn purge_and_a_retention_of_zero_give_the_disk_space_back() {
    for retention in [0, 1000] {
        let mut server = Server::start_embedded();
        let mut admin = server.connect();
        admin.run(&format!("SET GLOBAL sinter_undo_retention = {retention}"));
        admin.run("CREATE TABLE t (v BLOB)");
        let mut random = StdRng::seed_from_u64(1);
        let noise: Vec<u8> = (0..4 << 20).map(|_| random.random()).collect();
        admin.exec_batch("INSERT INTO t VALUES (?)", noise.chunks(60_000).map(|it| (it,))).unwrap();
        server.stop(Signal::TERM);
        server.restart();
        let file_bytes = || -> u64 {
            let files = server.directory().join("rocksdb").read_dir().unwrap();
            files.filter_map(|file| Some(file.ok()?.metadata().ok()?.len())).sum()
        };
        let (mut admin, before) = (server.connect(), file_bytes());
        let undo = change("DROP TABLE t", &mut admin);
        if retention > 0 {
            admin.run(&undo.replace("UNDO", "PURGE"));
        }
        eventually("the space is free", || file_bytes() < before - (3 << 20));
        assert_eq!(admin.error(&undo), NOT_RETAINED);
    }
}

/// The definitions and rows of the tables that `sql` may name. Counters are left out, as none goes back.
fn dump(sql: &str, connection: &mut Conn) -> Vec<String> {
    let mut lines = Vec::new();
    let listing = "SELECT table_name, table_type FROM information_schema.tables
        WHERE table_schema = DATABASE() ORDER BY 1";
    for (name, kind) in connection.query::<(String, String), _>(listing).unwrap() {
        if !sql.split(|it: char| !it.is_alphanumeric() && it != '_').any(|word| word == name) {
            continue;
        }
        let name = format!("`{}`", name.replace('`', "``"));
        let definition = connection.row(&format!("SHOW CREATE TABLE {name}"));
        let words = definition.split(' ').filter(|word| !word.starts_with("AUTO_INCREMENT="));
        lines.push(words.collect::<Vec<_>>().join(" "));
        if kind == "BASE TABLE" {
            let mut rows = connection.rows(&format!("SELECT * FROM {name}"));
            rows.sort();
            lines.extend(rows);
        }
    }
    lines
}

#[test]
fn every_change_of_the_recorded_scripts_can_be_undone_and_made_again() {
    let scripts = [
        include_str!("../cases/checks.sql"),
        include_str!("../cases/ddl-clauses.sql"),
        include_str!("../cases/ddl-columns.sql"),
        include_str!("../cases/ddl-indexes.sql"),
        include_str!("../cases/ddl-keys.sql"),
        include_str!("../cases/ddl-types.sql"),
        include_str!("../cases/foreign-key-definitions.sql"),
        include_str!("../cases/functional-indexes.sql"),
        include_str!("../cases/schemaless-definitions.sql"),
        include_str!("../cases/tables-implicit-key.sql"),
    ];
    let mut faults = Vec::new();
    for script in scripts {
        let server = Server::start();
        let mut connection = server.connect();
        let lines: Vec<_> = script.lines().filter(|line| !line.starts_with("--")).collect();
        for sql in lines.join("\n").split(";\n").map(str::trim) {
            faults.extend(
                run_back_and_forth(sql, &mut connection).err().map(|it| format!("{sql}\n{it}")),
            );
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

fn run_back_and_forth(sql: &str, connection: &mut Conn) -> Result<(), String> {
    let changes_schema =
        ["ALTER", "CREATE", "DROP", "RENAME", "TRUNCATE"].iter().any(|it| sql.starts_with(it));
    let before = changes_schema.then(|| dump(sql, connection));
    let succeeded = connection.query_drop(sql).is_ok();
    let Some(before) = before.filter(|_| succeeded && !sql.contains("TEMPORARY")) else {
        return Ok(());
    };
    let after = dump(sql, connection);
    if after == before {
        return Ok(());
    }
    for expected in [before, after] {
        let undo = connection.query_drop("UNDO SCHEMA CHANGE @@sinter_last_schema_change");
        undo.map_err(|error| error.to_string())?;
        let found = dump(sql, connection);
        if let Some((wanted, got)) = expected.iter().zip(&found).find(|(a, b)| a != b) {
            return Err(format!("wanted {wanted}\ngot {got}"));
        }
        assert_eq!(found.len(), expected.len(), "{sql}");
    }
    Ok(())
}
