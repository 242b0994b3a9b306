//! An embedded import into a table that others are writing.
//!
//! An open transaction holds the import between the writing of its files and their ingest.

use std::process::{Output, Stdio};

use rand::prelude::*;

use super::{Bench, csv};
use crate::backup::{Shelf, contents};
use crate::support::{Finish, Server, Sql, eventually};

const KEYS: u64 = 600;

impl Bench {
    fn import_around(
        &mut self,
        text: &str,
        flags: &str,
        meanwhile: impl FnOnce(&mut Self),
    ) -> Output {
        let mut holder = self.server.connect();
        holder.run("BEGIN");
        holder.run("SELECT * FROM t WHERE id = -1 FOR SHARE");
        let import =
            self.import_text(text, flags).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let waiting = "SELECT 1 FROM information_schema.processlist WHERE state = 'waiting for open transactions'";
        eventually("the import waits", || !self.sql.rows(waiting).is_empty());
        meanwhile(self);
        holder.run("COMMIT");
        import.unwrap().wait_with_output().unwrap()
    }
}

/// `twin` gets the same writes, and then the file's rows as statements.
#[test]
fn it_takes_effect_after_the_writes_that_it_has_met() {
    for (seed, flags, by) in
        [(1, "update", "id"), (2, "skip", "id"), (3, "update", "code"), (4, "error", "id")]
    {
        let mut random = StdRng::seed_from_u64(seed);
        let mut bench = Bench::on(
            Server::start_embedded(),
            "CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, code INT UNIQUE, mine INT, theirs INT, pad TEXT, \
             KEY both_ (mine, theirs)); CREATE TABLE twin LIKE t",
        );
        let on_both = |bench: &mut Bench, sql: &str| {
            let _ = ["t", "twin"].map(|table| bench.sql.run(&sql.replace('$', table)));
        };
        let stored = (1..KEYS).step_by(2).map(|key| format!("({key}, {key}, 0, 0, '')"));
        on_both(&mut bench, &format!("INSERT INTO $ VALUES {}", Vec::from_iter(stored).join(",")));
        on_both(&mut bench, "ALTER TABLE $ AUTO_INCREMENT = 100000");
        let shelf = Shelf::new();
        shelf.back_up(&bench.server, "");

        let mut keys = Vec::from_iter((1..KEYS).filter(|key| key % 3 > 0));
        keys.shuffle(&mut random);
        // Long enough for the change records to fill several chunks.
        let pad = "x".repeat(4000);
        let (header, line): (_, &dyn Fn(u64) -> String) = match by {
            "id" => ("id,code,mine,pad", &|key| format!("{key},{key},1,'{pad}'")),
            _ => ("code,mine,pad", &|key| format!("{key},1,'{pad}'")),
        };
        let text = csv(header, keys.clone(), line).replace('\'', "");
        let output =
            bench.import_around(&text, &format!("--on-duplicate {flags} --rejects out"), |bench| {
                for _ in 0..400 {
                    let key = random.random_range(1..KEYS);
                    let write = match random.random_range(0..if flags == "update" { 4 } else { 3 })
                    {
                        0 => format!("UPDATE $ SET theirs = theirs + 1 WHERE code = {key}"),
                        1 => format!("INSERT IGNORE INTO $ VALUES ({key}, {key}, 0, 7, '')"),
                        2 => format!("INSERT IGNORE INTO $ VALUES ({key} + 1000, {key}, 0, 8, '')"),
                        // A row that is refused for a code stays refused when that is free again.
                        _ => format!("DELETE FROM $ WHERE id = {key}"),
                    };
                    on_both(bench, &write);
                }
            });
        assert!(output.status.success(), "{output:?}");

        let mut refused = 0;
        for key in keys {
            let insert = format!("INSERT IGNORE INTO twin ({header}) VALUES ({})", line(key));
            let update = format!("UPDATE twin SET mine = 1, pad = '{pad}' WHERE {by} = {key}");
            let is_loaded =
                bench.sql.run(&insert) == 1 || (flags == "update" && bench.sql.run(&update) == 1);
            refused += usize::from(!is_loaded && flags != "skip");
        }
        let rows = |table| {
            format!(
                "SELECT IF(id < 100000, id, 0), code, mine, theirs, LENGTH(pad) FROM {table} ORDER BY code"
            )
        };
        assert_eq!(bench.sql.rows(&rows("t")), bench.sql.rows(&rows("twin")), "seed {seed}");
        assert_eq!(bench.read("out").lines().count(), refused, "seed {seed}");
        bench.require_sound();
        // This state is worked out from the change log.
        assert!(shelf.back_up(&bench.server, "").contains("incremental"));
        assert_eq!(contents(&shelf.restore("")), contents(&bench.server), "seed {seed}");
    }
}

#[test]
fn a_key_that_is_taken_meanwhile_fails_it_whole() {
    let mut bench =
        Bench::on(Server::start_embedded(), "CREATE TABLE t (id INT PRIMARY KEY, code INT UNIQUE)");
    let output = bench.import_around("id,code\n1,1\n2,2\n", "", |bench| {
        _ = bench.sql.run("INSERT INTO t VALUES (9, 2)")
    });
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(
        message.contains("line 3: Duplicate entry '2' for key 't.code'. Nothing was loaded."),
        "{message}"
    );
    assert_eq!(bench.rows(), ["9|2"]);
}

#[test]
fn a_parent_that_goes_meanwhile_fails_it_whole() {
    let mut bench = Bench::on(
        Server::start_embedded(),
        "CREATE TABLE parents (id INT PRIMARY KEY); INSERT INTO parents VALUES (1), (2), (3); \
         CREATE TABLE t (id INT PRIMARY KEY, up INT, FOREIGN KEY (up) REFERENCES parents (id))",
    );
    for (parent, rows) in [(1, 0), (3, 1)] {
        let removal = format!("DELETE FROM parents WHERE id = {parent}");
        let output = bench.import_around(&format!("id,up\n5,{}\n", parent.min(2)), "", |bench| {
            _ = bench.sql.run(&removal)
        });
        assert_eq!((output.status.success(), bench.rows().len()), (rows == 1, rows), "{output:?}");
    }
}

#[test]
fn a_snapshot_from_before_sees_none_of_it() {
    let mut bench = Bench::on(
        Server::start_embedded(),
        "CREATE TABLE t (id INT PRIMARY KEY, n INT); INSERT INTO t VALUES (1, 0)",
    );
    let mut old = bench.server.connect();
    old.run("START TRANSACTION WITH CONSISTENT SNAPSHOT");
    let look_up = |sql: &mut mysql::Conn| {
        [1, 2].map(|id| sql.rows(&format!("SELECT n FROM t WHERE id = {id}")).concat())
    };
    assert_eq!(look_up(&mut bench.sql), ["0", ""]);
    bench.import_text("id,n\n2,2\n", "").succeeds();
    assert_eq!(
        (look_up(&mut bench.sql), look_up(&mut old)),
        (["0", "2"].map(String::from), ["0", ""].map(String::from))
    );
    bench.import_text("id,n\n1,1\n", "--on-duplicate update").succeeds();
    assert_eq!(
        (look_up(&mut bench.sql), look_up(&mut old)),
        (["1", "2"].map(String::from), ["0", ""].map(String::from))
    );
}

#[test]
fn a_schema_change_waits_for_it() {
    let mut bench =
        Bench::on(Server::start_embedded(), "CREATE TABLE t (id INT PRIMARY KEY, n INT)");
    let output = bench.import_around("id,n\n1,1\n", "", |bench| {
        bench.sql.run("SET lock_wait_timeout = 1");
        assert_eq!(bench.sql.error("ALTER TABLE t ADD KEY (n)"), 1205);
    });
    assert!(output.status.success(), "{output:?}");
}
