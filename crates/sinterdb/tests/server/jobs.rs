//! Changes that look at every row, beside writers, open transactions and kills.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};

use mysql::Conn;
use mysql::prelude::Queryable;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use rustix::process::Signal;

use crate::support::{Server, Sql, error_code, eventually, is_on_cluster};

const CANNOT_BE_NULL: u16 = 1048;
const DUPLICATE_ENTRY: u16 = 1062;
const INVALID_NULL: u16 = 1138;
const DEADLOCK: u16 = 1213;
const OUT_OF_RANGE: u16 = 1264;
const INTERRUPTED: u16 = 1317;
const DEFINITION_CHANGED: u16 = 1412;
const CHECK_VIOLATED: u16 = 3819;

const WRITERS: u64 = 3;
const ROWS_PER_WRITER: u64 = 400;

/// Each leaves `id`, `owner` and `v` fit for the writers' statements, and `twice` at twice `v`.
const CHANGES: [&str; 13] = [
    "MODIFY v BIGINT, ADD pad CHAR(3) DEFAULT 'pad' FIRST",
    "MODIFY v MEDIUMINT NOT NULL",
    "MODIFY v VARCHAR(12)",
    "DROP twice, ADD twice INT DEFAULT (v * 2), ADD token CHAR(36) DEFAULT (UUID()) UNIQUE",
    "DROP twice, DROP token, ADD twice INT AS (v * 2) STORED AFTER pad, ADD KEY (twice, pad)",
    "DROP PRIMARY KEY, ADD PRIMARY KEY (owner, id)",
    "CONVERT TO CHARACTER SET latin1",
    "MODIFY v INT, DROP pad",
    "DROP PRIMARY KEY, ADD UNIQUE KEY by_id (id)",
    "ADD serial_number INT AUTO_INCREMENT PRIMARY KEY",
    "MODIFY id DECIMAL(12,0) NOT NULL",
    "DROP serial_number, DROP INDEX by_id, MODIFY id INT PRIMARY KEY",
    "MODIFY id BIGINT",
];

/// Changes its own rows, and counts its commits in a row that all writers share.
struct Writer {
    connection: Conn,
    owner: u64,
    random: StdRng,
    /// `v` by `id`.
    rows: BTreeMap<u64, u64>,
    commits: u64,
}

impl Writer {
    fn new(server: &Server, owner: u64) -> Self {
        let ids = (1..=ROWS_PER_WRITER).map(|number| number * WRITERS + owner);
        let rows: BTreeMap<_, _> = ids.map(|id| (id, id)).collect();
        let values: Vec<_> = rows.keys().map(|id| format!("({id}, {owner}, {id})")).collect();
        let mut connection = server.connect();
        connection.run(&format!("INSERT INTO t (id, owner, v) VALUES {}", values.join(",")));
        Self { connection, owner, random: StdRng::seed_from_u64(owner), rows, commits: 0 }
    }

    /// No read or write may fail, except to a deadlock between the writers.
    fn transact(&mut self) {
        let mut rows = self.rows.clone();
        self.connection.run("BEGIN");
        let outcome = (0..3).try_for_each(|_| self.write(&mut rows)).and_then(|()| {
            self.connection.query_drop("UPDATE t SET v = v + 1 WHERE owner = 0 AND id = 0")
        });
        let commits = outcome.is_ok() && self.random.random_ratio(9, 10);
        let ending = self.connection.query_drop(if commits { "COMMIT" } else { "ROLLBACK" });
        match outcome.and(ending) {
            Ok(()) if commits => (self.rows, self.commits) = (rows, self.commits + 1),
            Ok(()) => {}
            Err(mysql::Error::MySqlError(error)) if error.code == DEADLOCK => {}
            Err(error) => panic!("{error} in {:?}", self.connection.rows("SHOW CREATE TABLE t")),
        }
    }

    fn write(&mut self, rows: &mut BTreeMap<u64, u64>) -> mysql::Result<()> {
        let owner = self.owner;
        let mut any_id = || self.random.random_range(1..ROWS_PER_WRITER + 50) * WRITERS + owner;
        let (id, other) = (any_id(), any_id());
        let filter = format!("WHERE owner = {owner} AND id = {id}");
        let seen = self.connection.query_first::<u64, _>(format!("SELECT v + 0 FROM t {filter}"));
        assert_eq!(seen.unwrap(), rows.get(&id).copied(), "row {id}");
        let sql = match (rows.remove(&id), self.random.random_range(0..4)) {
            (None, _) => {
                rows.insert(id, other);
                format!("INSERT INTO t (id, owner, v) VALUES ({id}, {owner}, {other})")
            }
            (Some(_), 0) => format!("DELETE FROM t {filter}"),
            (Some(v), 1) if !rows.contains_key(&other) => {
                rows.insert(other, v);
                format!("UPDATE t SET id = {other} {filter}")
            }
            (Some(v), _) => {
                rows.insert(id, v + 7);
                format!("UPDATE t SET v = v + 7 {filter}")
            }
        };
        self.connection.query_drop(sql)
    }
}

#[test]
fn every_kind_of_change_keeps_what_writers_commit_meanwhile() {
    change_beside_writers(&[Server::start()]);
}

/// The writers take turns at the nodes.
pub fn change_beside_writers(nodes: &[Server]) {
    let mut admin = nodes[0].connect();
    admin.run(
        "CREATE TABLE t (id INT PRIMARY KEY, owner INT NOT NULL, v INT, twice INT AS (v * 2) STORED,
         KEY by_v (v))",
    );
    admin.run("INSERT INTO t (id, owner, v) VALUES (0, 0, 0)");
    let mut writers: Vec<_> = (0..WRITERS)
        .zip(nodes.iter().cycle())
        .map(|(owner, node)| Writer::new(node, owner))
        .collect();
    for change in CHANGES {
        let finished = AtomicBool::new(false);
        thread::scope(|scope| {
            for writer in &mut writers {
                scope.spawn(|| {
                    while !finished.load(Ordering::Relaxed) {
                        writer.transact();
                    }
                });
            }
            let outcome = admin.query_drop(format!("ALTER TABLE t {change}"));
            finished.store(true, Ordering::Relaxed);
            assert!(outcome.is_ok(), "{change}: {outcome:?}");
        });
        let mut model = BTreeMap::from([(0, writers.iter().map(|it| it.commits).sum::<u64>())]);
        model.extend(writers.iter().flat_map(|writer| &writer.rows));
        let model: Vec<_> = model.iter().map(|(id, v)| format!("{id}|{v}")).collect();
        assert_eq!(admin.rows("SELECT id, v FROM t ORDER BY id"), model, "{change}");
        if !change.contains("DEFAULT (v") {
            assert_eq!(admin.row("SELECT SUM(twice <=> v * 2) = COUNT(*) FROM t"), "1", "{change}");
        }
        assert_eq!(admin.row("CHECK TABLE t"), "test.t|check|status|OK", "{change}");
    }
}

/// Tries a write, and leaves nothing of it.
fn is_refused(sql: &str, connection: &mut Conn) -> bool {
    connection.run("BEGIN");
    let outcome = connection.query_drop(sql);
    connection.run("ROLLBACK");
    outcome.is_err()
}

pub fn await_phase(phase: &str, connection: &mut Conn) {
    let sql = "SELECT progress FROM information_schema.schema_changes ORDER BY id DESC LIMIT 1";
    eventually(phase, || connection.row(sql).starts_with(phase));
}

/// A job that waits for an open transaction.
pub struct Stalled {
    pub server: Server,
    /// Has inserted the row 2, and not committed.
    pub open: Conn,
    pub other: Conn,
    pub change: JoinHandle<mysql::Result<()>>,
}

impl Stalled {
    /// `probe` is a value of `v` that the table takes until the job enforces its rule.
    pub fn start(change: &'static str, uncommitted: &str, probe: &str) -> Self {
        let server = Server::start();
        let (mut open, mut other, mut admin) =
            (server.connect(), server.connect(), server.connect());
        open.run("CREATE TABLE t (id INT PRIMARY KEY, v INT, note TEXT)");
        open.run("INSERT INTO t (id, v) VALUES (1, 1)");
        open.run("BEGIN");
        open.run(&format!("INSERT INTO t (id, v) VALUES (2, {uncommitted})"));
        let change = thread::spawn(move || admin.query_drop(format!("ALTER TABLE t {change}")));
        let probe = format!("INSERT INTO t (id, v) VALUES (99, {probe})");
        eventually("the job enforces its rule", || is_refused(&probe, &mut other));
        Self { server, open, other, change }
    }
}

#[test]
fn a_row_from_before_the_job_fails_it_and_a_later_one_is_refused() {
    for (change, misfit, refusal, failure) in [
        ("MODIFY v TINYINT", "300", OUT_OF_RANGE, OUT_OF_RANGE),
        ("MODIFY v INT NOT NULL", "NULL", CANNOT_BE_NULL, INVALID_NULL),
        ("ADD CHECK (v < 100), MODIFY v DOUBLE", "300", CHECK_VIOLATED, CHECK_VIOLATED),
        ("ADD w TINYINT AS (v) STORED, DROP note", "300", OUT_OF_RANGE, OUT_OF_RANGE),
    ] {
        let Stalled { server: _server, mut open, mut other, change } =
            Stalled::start(change, misfit, misfit);
        assert_eq!(other.error(&format!("UPDATE t SET v = {misfit} WHERE id = 1")), refusal);
        other.run("INSERT INTO t VALUES (3, 3, 'during')");
        open.run("UPDATE t SET note = 'unrelated' WHERE id = 2");
        open.run("COMMIT");
        assert_eq!(error_code(change.join().unwrap()), failure);
        other.run(&format!("UPDATE t SET v = {misfit} WHERE id = 1"));
        let expected =
            [format!("1|{misfit}|NULL"), format!("2|{misfit}|unrelated"), "3|3|during".into()];
        assert_eq!(other.rows("SELECT * FROM t ORDER BY id"), expected);
    }
}

#[test]
fn a_transaction_stays_open_across_a_conversion() {
    let Stalled { server, mut open, mut other, change } =
        Stalled::start("MODIFY v CHAR(2)", "2", "100");
    let mut reader = server.connect();
    reader.run("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ");
    reader.run("BEGIN");
    assert_eq!(reader.rows("SELECT v FROM t"), ["1"]);
    open.run("COMMIT");
    await_phase("waiting for older snapshots", &mut other);
    other.run("BEGIN");
    other.run("INSERT INTO t (id, v) VALUES (3, 33)");
    assert_eq!(reader.rows("SELECT v FROM t"), ["1"]);
    reader.run("COMMIT");
    change.join().unwrap().unwrap();
    other.run("INSERT INTO t (id, v) VALUES (4, 'ab')");
    other.run("COMMIT");
    assert_eq!(open.rows("SELECT id, v FROM t ORDER BY id"), ["1|1", "2|2", "3|33", "4|ab"]);
}

#[test]
fn a_snapshot_survives_an_instant_change_and_is_refused_after_a_rewrite() {
    let server = Server::start();
    let (mut reader, mut admin) = (server.connect(), server.connect());
    admin.run("CREATE TABLE t (id INT PRIMARY KEY, v INT)");
    admin.run("INSERT INTO t VALUES (1, 1)");
    reader.run("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ");
    reader.run("START TRANSACTION WITH CONSISTENT SNAPSHOT");
    reader.run("INSERT INTO t VALUES (2, 2)");
    admin.run("ALTER TABLE t MODIFY v DECIMAL(12,1), ADD w INT DEFAULT 5 FIRST");
    admin.run("UPDATE t SET v = 1.5, w = 6 WHERE id = 1");
    assert_eq!(reader.rows("SELECT * FROM t"), ["5|1|1.0", "5|2|2.0"]);
    reader.run("COMMIT");

    reader.run("START TRANSACTION WITH CONSISTENT SNAPSHOT");
    admin.run("ALTER TABLE t MODIFY v TEXT");
    assert_eq!(reader.error("SELECT * FROM t"), DEFINITION_CHANGED);
    reader.run("COMMIT");
    assert_eq!(reader.rows("SELECT * FROM t"), ["6|1|1.5", "5|2|2.0"]);
}

#[test]
fn a_killed_statement_takes_its_job_back() {
    let Stalled { server: _server, mut open, mut other, change } =
        Stalled::start("MODIFY v CHAR(2), ADD KEY (v)", "2", "100");
    let id = other.row("SELECT id FROM information_schema.processlist WHERE info LIKE 'ALTER%'");
    other.run(&format!("KILL QUERY {id}"));
    assert_eq!(error_code(change.join().unwrap()), INTERRUPTED);
    open.run("INSERT INTO t (id, v) VALUES (3, 100)");
    open.run("COMMIT");
    other.run("ALTER TABLE t ADD w INT DEFAULT 7");
    assert_eq!(other.rows("SELECT v, w FROM t"), ["1|7", "2|7", "100|7"]);
}

#[test]
fn an_upsert_changes_no_row_for_a_key_that_is_not_yet_published() {
    // A cluster gets to the old rows only after the open transaction, so no probe can repeat one.
    let (change, probe) = match is_on_cluster() {
        true => ("MODIFY v CHAR(2), ADD UNIQUE (v)", "100"),
        false => ("ADD UNIQUE (v)", "1"),
    };
    let Stalled { server: _server, mut open, mut other, change } =
        Stalled::start(change, "1", probe);
    other.run("INSERT INTO t (id, v) VALUES (4, 4)");
    assert_eq!(other.error("REPLACE INTO t (id, v) VALUES (3, 4)"), DUPLICATE_ENTRY);
    open.run("COMMIT");
    assert_eq!(error_code(change.join().unwrap()), DUPLICATE_ENTRY);
    assert_eq!(other.rows("SELECT id FROM t"), ["1", "2", "4"]);
}

#[test]
fn a_job_that_a_crash_cut_short_is_finished_or_taken_back() {
    let change = "MODIFY v CHAR(2), DROP PRIMARY KEY, ADD PRIMARY KEY (v), ADD UNIQUE (id)";
    for (v, key) in [(3, "v"), (1, "id")] {
        let Stalled { mut server, open: _open, mut other, change } =
            Stalled::start(change, "2", "100");
        other.run(&format!("INSERT INTO t (id, v) VALUES (3, {v})"));
        server.stop(Signal::KILL);
        assert!(change.join().unwrap().is_err());
        server.restart();
        let mut other = server.connect();
        // A change to the table waits for its job.
        other.run("ALTER TABLE t COMMENT 'later'");
        assert!(other.row("SHOW CREATE TABLE t").contains(&format!("PRIMARY KEY (`{key}`)")));
        assert_eq!(other.rows("SELECT id, v FROM t ORDER BY id"), ["1|1".into(), format!("3|{v}")]);
        assert_eq!(other.error("INSERT INTO t (id, v) VALUES (3, 4)"), DUPLICATE_ENTRY);
    }
}

#[test]
fn a_rewrite_survives_kills_at_any_stage() {
    let mut server = Server::start();
    let mut admin = server.connect();
    admin.run("CREATE TABLE t (id INT PRIMARY KEY, v INT, KEY (v))");
    admin.run("INSERT INTO t VALUES (1, 1)");
    for rows in (0..13).map(|doublings| 1 << doublings) {
        admin.run(&format!("INSERT INTO t SELECT id + {rows}, v + {rows} FROM t"));
    }
    let mut other = server.connect();
    let change = thread::spawn(move || {
        admin.query_drop(
            "ALTER TABLE t MODIFY v CHAR(5), ADD UNIQUE (id),
             ADD n INT AUTO_INCREMENT, DROP PRIMARY KEY, ADD PRIMARY KEY (n)",
        )
    });
    let probe = "INSERT INTO t (id, v) VALUES (0, 100000)";
    eventually("the job enforces its rule", || is_refused(probe, &mut other));
    let mut random = StdRng::seed_from_u64(1);
    for round in 1..=8 {
        for _ in 0..random.random_range(1..20 * round) {
            let id = random.random_range(1..=8192);
            other.run(&format!("UPDATE t SET v = id + 10000 WHERE id = {id}"));
        }
        other.run(&format!("INSERT INTO t (id, v) VALUES ({0}, {0})", 8192 + round));
        server.stop(Signal::KILL);
        server.restart();
        other = server.connect();
    }
    drop(change.join().unwrap());
    other.run("ALTER TABLE t COMMENT 'later'");
    let summary = "SELECT COUNT(*), COUNT(DISTINCT n), SUM(v % 10000 = id) FROM t";
    assert_eq!(other.row(summary), "8200|8200|8200");
    assert_eq!(other.row("CHECK TABLE t"), "test.t|check|status|OK");
}

#[test]
fn a_foreign_key_that_a_crash_cut_short_is_verified_again() {
    let mut server = Server::start();
    let (mut open, mut other, mut admin) = (server.connect(), server.connect(), server.connect());
    open.run("CREATE TABLE parent (id INT PRIMARY KEY)");
    open.run("CREATE TABLE child (id INT PRIMARY KEY, parent INT)");
    open.run("INSERT INTO parent VALUES (1), (2)");
    open.run("INSERT INTO child VALUES (1, 1)");
    open.run("BEGIN");
    open.run("DELETE FROM parent WHERE id = 2");
    let change = thread::spawn(move || {
        admin.query_drop(
            "ALTER TABLE child ADD FOREIGN KEY (parent) REFERENCES parent (id) ON DELETE CASCADE",
        )
    });
    eventually("the key is enforced", || is_refused("INSERT INTO child VALUES (2, 9)", &mut other));
    assert!(is_refused("DELETE FROM parent WHERE id = 1", &mut other));
    server.stop(Signal::KILL);
    assert!(change.join().unwrap().is_err());
    server.restart();
    let mut other = server.connect();
    other.run("ALTER TABLE child COMMENT 'later'");
    other.run("DELETE FROM parent WHERE id = 1");
    assert_eq!(other.row("SELECT COUNT(*) FROM child"), "0");
}
