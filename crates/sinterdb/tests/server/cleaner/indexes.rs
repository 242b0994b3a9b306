//! Indexes that were damaged on purpose: they are set back to an earlier state of their table.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use mysql::Conn;
use mysql::prelude::Queryable;
use rustix::process::Signal;

use super::disk::{Disk, Pairs, ROW_MARK, with_disk};
use super::{await_round, numbers, set_pace, start_without_cleaner, status, without_cleaner};
use crate::support::{Server, Sql, error_code, eventually};

const DUPLICATE_ENTRY: u16 = 1062;
const COMMAND_DENIED: u16 = 1142;
const INTERRUPTED: u16 = 1317;

/// Makes the table `t`, and runs `seen` and then `unseen`. The indexes miss the latter.
fn damaged(definition: &str, seen: &str, unseen: &[&str]) -> (Server, Conn) {
    let (mut server, mut admin) = start_without_cleaner();
    admin.run(&format!(
        "CREATE TABLE t ({definition}, mark VARCHAR(40) INVISIBLE DEFAULT '{ROW_MARK}')"
    ));
    admin.run(seen);
    let (entries, mut admin) = with_disk(&mut server, Disk::entries);
    for sql in unseen {
        admin.run(sql);
    }
    let ((), admin) = with_disk(&mut server, |disk| disk.set_entries(&entries));
    (server, admin)
}

/// Each row's type and text.
fn messages(connection: &mut Conn, sql: &str) -> Vec<String> {
    let rows = connection.rows(sql);
    rows.iter().map(|row| row.splitn(3, '|').last().unwrap().to_owned()).collect()
}

#[test]
fn repair_mends_missing_stray_and_wrong_entries() {
    let (mut server, mut admin) = damaged(
        "id INT PRIMARY KEY, n INT, name VARCHAR(9), u INT, KEY (n), KEY (name), UNIQUE (u)",
        "INSERT INTO t VALUES (1, 10, 'ann', 100), (2, 20, 'bob', 200), (3, 30, 'cy', 300)",
        &[
            "UPDATE t SET n = 11, name = 'ANN', u = 101 WHERE id = 1",
            "UPDATE t SET u = 100 WHERE id = 2",
            "DELETE FROM t WHERE id = 3",
        ],
    );
    let answers = |admin: &mut Conn| {
        ["id, n FROM t FORCE INDEX (n) WHERE n > 0", "name FROM t WHERE name = 'ann'"]
            .into_iter()
            .chain([
                "id FROM t WHERE u = 100",
                "id FROM t WHERE u = 200",
                "id FROM t WHERE u = 101",
            ])
            .map(|query| admin.rows(&format!("SELECT {query}")).join(" "))
            .collect::<Vec<_>>()
    };
    assert_eq!(answers(&mut admin), ["1|10 2|20 3|30", "ann", "1", "2", ""]);
    assert_eq!(
        admin.rows("CHECK TABLE t"),
        [
            "test.t|check|Warning|Index 'u' has no entry for the row '1'",
            "test.t|check|Warning|Index 'u' has a wrong entry for the row '2'",
            "test.t|check|Warning|Index 'u' has a stray entry for the row '1'",
            "test.t|check|Warning|Index 'u' has a stray entry for the row '2'",
            "test.t|check|Warning|Index 'u' has a stray entry for the row '3'",
            "test.t|check|Warning|Index 'n' has no entry for the row '1'",
            "test.t|check|Warning|Index 'n' has a stray entry for the row '1'",
            "test.t|check|Warning|Index 'n' has a stray entry for the row '3'",
            "test.t|check|Warning|Index 'name' has a wrong entry for the row '1'",
            "test.t|check|Warning|Index 'name' has a stray entry for the row '3'",
            "test.t|check|error|Corrupt",
        ]
    );
    assert_eq!(
        admin.rows("REPAIR TABLE t INDEX name"),
        [
            "test.t|repair|info|Mended: Index 'name' has a wrong entry for the row '1'",
            "test.t|repair|info|Mended: Index 'name' has a stray entry for the row '3'",
            "test.t|repair|status|OK",
        ]
    );
    assert_eq!(messages(&mut admin, "CHECK TABLE t INDEX name"), ["status|OK"]);
    assert_eq!(messages(&mut admin, "CHECK TABLE t INDEX n").len(), 4);
    assert_eq!(messages(&mut admin, "REPAIR TABLE t").pop().unwrap(), "status|OK");

    let right = ["1|11 2|20", "ANN", "2", "", "1"];
    assert_eq!(answers(&mut admin), right);
    server.stop(Signal::KILL);
    server.restart();
    let mut admin = server.connect();
    assert_eq!(answers(&mut admin), right);
    assert_eq!(messages(&mut admin, "CHECK TABLE t"), ["status|OK"]);
}

#[test]
fn repair_restores_every_kind_of_index_byte_for_byte() {
    let columns = "code VARCHAR(9), n INT, s VARCHAR(20), f DOUBLE, j JSON, UNIQUE (s(3), n),
         KEY (s(2) DESC), KEY (f, n DESC), KEY ((n * 2)), KEY ((CAST(j AS UNSIGNED ARRAY))),
         KEY hidden (n) INVISIBLE";
    for key in [", PRIMARY KEY (code DESC, n)", ""] {
        let (mut server, mut admin) = start_without_cleaner();
        admin.run(&format!("CREATE TABLE t ({columns}, mark TEXT DEFAULT ('{ROW_MARK}'){key})"));
        admin.run(
            "INSERT INTO t (code, n, s, f, j) VALUES ('a', 1, 'straße', 0, '[1, 2]'),
             ('b', 2, NULL, 1.5, '[]'), ('c', 3, 'x', NULL, '[2, 3, 3]')",
        );
        let (earlier, mut admin) = with_disk(&mut server, Disk::entries);
        admin.run("UPDATE t SET code = 'A', s = NULL, f = -0e0, j = '[2, 4]' WHERE n = 1");
        admin.run("UPDATE t SET n = 5, s = 'strasse', j = '[7]' WHERE n = 2");
        admin.run("DELETE FROM t WHERE n = 3");
        let (sound, _) = with_disk(&mut server, Disk::entries);
        let garbled = sound.keys().flat_map(|key| [key.clone(), key[..3].to_vec()]);
        let garbled: Pairs = garbled.map(|key| (key, vec![0xFF; 3])).collect();
        for damage in [earlier, garbled, Pairs::new()] {
            let ((), mut admin) = with_disk(&mut server, |disk| disk.set_entries(&damage));
            for index in ["s", "s_2", "f", "functional_index", "functional_index_2", "hidden"] {
                let verdict = messages(&mut admin, &format!("CHECK TABLE t INDEX {index}")).pop();
                assert_eq!(verdict.unwrap(), "error|Corrupt", "{index}");
            }
            assert_eq!(messages(&mut admin, "REPAIR TABLE t").pop().unwrap(), "status|OK");
            assert_eq!(with_disk(&mut server, Disk::entries).0, sound);
        }
    }
}

#[test]
fn repair_removes_neither_of_two_rows_with_one_unique_value() {
    let (mut server, mut admin) =
        damaged("id INT PRIMARY KEY, u INT UNIQUE", "DO 0", &["INSERT INTO t VALUES (1, 7)"]);
    admin.run("INSERT INTO t VALUES (2, 7)");
    let ((), mut admin) = with_disk(&mut server, |disk| disk.set_entries(&Pairs::new()));
    let duplicate = "Index 'u' is unique, but the rows '1' and '2' have the same value";
    assert_eq!(
        messages(&mut admin, "REPAIR TABLE t"),
        [
            "info|Mended: Index 'u' has no entry for the row '1'",
            &format!("Error|{duplicate}"),
            "status|Operation failed",
        ]
    );
    let report = messages(&mut admin, "CHECK TABLE t");
    assert_eq!(report, [&format!("Warning|{duplicate}"), "error|Corrupt"]);
    assert_eq!(admin.rows("SELECT * FROM t FORCE INDEX (PRIMARY)"), ["1|7", "2|7"]);

    admin.run("UPDATE t SET u = 8 WHERE id = 1");
    assert_eq!(messages(&mut admin, "REPAIR TABLE t").pop().unwrap(), "status|OK");
    assert_eq!(admin.error("INSERT INTO t VALUES (3, 7)"), DUPLICATE_ENTRY);
}

#[test]
fn a_damaged_row_is_named_and_keeps_its_entries() {
    let (mut server, mut admin) = start_without_cleaner();
    admin.run("CREATE TABLE t (id INT PRIMARY KEY, n INT, note TEXT, KEY (n))");
    admin.run("INSERT INTO t VALUES (1, 10, 'sound'), (2, 20, 'doomed')");
    let ((), mut admin) = with_disk(&mut server, |disk| disk.garble("doomed"));
    assert_eq!(
        messages(&mut admin, "REPAIR TABLE t"),
        ["Error|The row '2' is damaged", "status|Operation failed"]
    );
    assert_eq!(admin.rows("SELECT id, n FROM t FORCE INDEX (n) WHERE n > 0"), ["1|10", "2|20"]);
}

#[test]
fn repair_waits_for_no_writer_and_undoes_no_write() {
    let (server, mut admin) = damaged(
        "id INT PRIMARY KEY, n INT, KEY (n)",
        &format!("INSERT INTO t {} SELECT i, i FROM n", numbers(3000)),
        &["UPDATE t SET n = -n"],
    );
    let report = messages(&mut admin, "CHECK TABLE t");
    assert_eq!(report[100..], ["Warning|5900 more are not listed", "error|Corrupt"]);
    let (mut open, mut writer) = (server.connect(), server.connect());
    open.run("BEGIN");
    open.run("UPDATE t SET n = id WHERE id = 3000");
    let finished = AtomicBool::new(false);
    let repair = thread::scope(|scope| {
        // Makes stray entries right again, and missing ones needless, as REPAIR is about to mend them.
        scope.spawn(|| {
            for first in (0..50).cycle().take_while(|_| !finished.load(Ordering::Relaxed)) {
                let ids: Vec<_> = (first..3000).step_by(50).map(|id| id.to_string()).collect();
                writer.run(&format!("UPDATE t SET n = -n WHERE id IN ({})", ids.join(",")));
            }
        });
        let repair = admin.query_drop("REPAIR TABLE t");
        finished.store(true, Ordering::Relaxed);
        repair
    });
    repair.unwrap();
    open.run("COMMIT");
    assert_eq!(messages(&mut admin, "CHECK TABLE t"), ["status|OK"]);
    let pairs = |hint| format!("SELECT n, id FROM t FORCE INDEX ({hint}) ORDER BY n, id");
    assert_eq!(admin.rows(&pairs("n")), admin.rows(&pairs("PRIMARY")));
}

#[test]
fn check_names_rows_only_to_those_who_may_read_them() {
    let (server, mut admin) =
        damaged("id INT PRIMARY KEY, n INT, KEY (n)", "DO 0", &["INSERT INTO t VALUES (1, 7)"]);
    admin.run("CREATE USER clerk");
    admin.run("GRANT INSERT ON test.t TO clerk");
    let mut clerk = Conn::new(server.driver_options().user(Some("clerk"))).unwrap();
    assert_eq!(
        messages(&mut clerk, "CHECK TABLE t"),
        ["Warning|Index 'n' has no entry for the row (not shown)", "error|Corrupt"]
    );
    assert_eq!(clerk.error("REPAIR TABLE t"), COMMAND_DENIED);
}

#[test]
fn what_cannot_be_checked_or_repaired_is_a_row_of_the_result() {
    let (_server, mut admin) = without_cleaner(Server::start());
    admin.run("CREATE TEMPORARY TABLE t (id INT PRIMARY KEY, n INT, KEY (n))");
    admin.run("CREATE VIEW v AS SELECT 1");
    assert_eq!(messages(&mut admin, "CHECK TABLE t INDEX PRIMARY"), ["status|OK"]);
    assert_eq!(
        messages(&mut admin, "CHECK TABLE t INDEX m"),
        ["Error|Key 'm' doesn't exist in table 't'", "status|Operation failed"]
    );
    for verb in ["REPAIR", "OPTIMIZE"] {
        assert_eq!(
            messages(&mut admin, &format!("{verb} TABLE v, x, t")),
            [
                "Error|'test.v' is not BASE TABLE",
                "status|Operation failed",
                "Error|Table 'test.x' doesn't exist",
                "status|Operation failed",
                "status|OK",
            ]
        );
    }
}

#[test]
fn kill_query_ends_check_and_repair() {
    let (server, mut admin) = without_cleaner(Server::start());
    admin.run("CREATE TABLE t (id INT PRIMARY KEY, n INT, KEY (n))");
    admin.run(&format!("INSERT INTO t {} SELECT i, i FROM n", numbers(3000)));
    for verb in ["CHECK", "REPAIR"] {
        let mut victim = server.connect();
        let id = victim.connection_id();
        let sql = format!("{verb} TABLE t{}", ", t".repeat(20_000));
        let statement = thread::spawn(move || victim.query_drop(sql));
        let working = format!(
            "SELECT 1 FROM information_schema.processlist WHERE id = {id} AND state LIKE 'compar%'"
        );
        eventually("the statement is at work", || !admin.rows(&working).is_empty());
        admin.run(&format!("KILL QUERY {id}"));
        assert_eq!(error_code(statement.join().unwrap()), INTERRUPTED);
    }
}

#[test]
fn the_cleaner_mends_the_latest_changes_first_and_then_all_the_rest() {
    let (mut server, mut admin) = start_without_cleaner();
    let mark = format!("mark VARCHAR(9) INVISIBLE DEFAULT '{ROW_MARK}'");
    admin.run(&format!("CREATE TABLE t (id INT PRIMARY KEY, n INT, KEY (n), {mark})"));
    admin.run(&format!("INSERT INTO t {} SELECT i, i FROM n", numbers(3000)));
    let (mut entries, mut admin) = with_disk(&mut server, Disk::entries);
    for id in [2800, 2900, 2700] {
        admin.run(&format!("DELETE FROM t WHERE id = {id}"));
    }
    // Far into a large commit, where only the round looks.
    entries.remove(&entries.keys().nth(1999).unwrap().clone());
    let ((), mut admin) = with_disk(&mut server, |disk| disk.set_entries(&entries));
    assert_eq!(status(&mut admin, "entries_verified"), 0);

    set_pace(&mut admin, 100);
    await_round(&mut admin);
    assert_eq!(status(&mut admin, "faults_mended"), 4);
    assert_eq!(messages(&mut admin, "CHECK TABLE t"), ["status|OK"]);
    server.stop(Signal::TERM);
    let log = server.log();
    let rows = log.split("for the row '").skip(1).map(|rest| &rest[..4]);
    assert_eq!(rows.collect::<Vec<_>>(), ["2700", "2900", "2800", "2000"]);
    assert!(log.contains("the cleaner found in test.t: Mended: Index 'n' has no entry"), "{log}");
}

#[test]
fn verifying_sound_indexes_writes_nothing() {
    let (mut server, mut admin) = start_without_cleaner();
    admin.run("CREATE TABLE t (id INT PRIMARY KEY, n INT, KEY (n))");
    admin.run(&format!("INSERT INTO t {} SELECT i, i FROM n", numbers(1000)));
    set_pace(&mut admin, 100);
    // Otherwise the binary log would have notes left to write.
    admin.run("SHOW BINARY LOG STATUS");
    let ((), mut admin) = with_disk(&mut server, |_| ());
    await_round(&mut admin);
    assert!(status(&mut admin, "entries_verified") >= 3000);
    let files = server.directory().join("rocksdb").read_dir().unwrap().map(Result::unwrap);
    let logs = files.filter(|file| file.path().extension().is_some_and(|it| it == "log"));
    assert_eq!(logs.map(|log| log.metadata().unwrap().len()).max(), Some(0));
}
